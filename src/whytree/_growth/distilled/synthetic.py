"""Made-up rows that lie among the real ones, on which a teacher can be asked what it would say.

Each is a real row with some of its cells taken from a near neighbour, much as in MUNGE (Bucila,
Caruana and Niculescu-Mizil 2006). So every value is real, and the columns stay related.
"""

import numpy as np
import pandas as pd

from whytree._model.sample import Sample
from whytree._runtime.arrays import Array

_POOL = 100  # the neighbour is the nearest of so many rows, drawn anew for as many made-up ones
_RANKS = 16  # whole numbers keep distances exact, and so the same on every machine
_MOST_CATEGORIES, _CATEGORY_DISTANCE = 12, 6


def draw_sources(sample: Sample, n_rows: int, rng: np.random.Generator) -> Array:
    """[row, column]: the real row from which each made-up cell comes."""
    steps = (np.arange(n_rows) + rng.random()) / n_rows * sample.weights.sum()
    bases = np.searchsorted(sample.weights.cumsum()[:-1], rng.permutation(steps))
    places, partners = _places(sample), np.empty(n_rows, np.int64)
    sizes = np.einsum("ij,ij->i", places, places)
    for first in range(0, n_rows, _POOL):
        own, pool = bases[first : first + _POOL], rng.choice(bases, _POOL)
        distances = sizes[pool] - 2 * places[own] @ places[pool].T  # but for a constant in each row
        distances[own[:, np.newaxis] == pool] = np.inf
        partners[first : first + _POOL] = pool[distances.argmin(axis=1)]
    is_swapped = rng.random((n_rows, len(sample.schema))) < rng.random((n_rows, 1))
    return np.where(is_swapped, partners[:, np.newaxis], bases[:, np.newaxis])


def _places(sample: Sample) -> Array:
    """Each row as a point: by its rank in an ordered column, and its category in any other."""
    is_unordered = sample.schema.is_kind("category") & (sample.schema.n_categories > 2)
    ranks = pd.DataFrame(sample.matrix[:, ~is_unordered]).rank(pct=True).fillna(0.5).to_numpy()
    parts = [np.rint(_RANKS * ranks)]
    for column in np.flatnonzero(is_unordered):
        codes = np.nan_to_num(sample.matrix[:, column] + 1).astype(np.int64)
        commonest = np.argsort(-np.bincount(codes), kind="stable")[:_MOST_CATEGORIES]
        parts.append(_CATEGORY_DISTANCE * (codes[:, np.newaxis] == commonest))
    return np.hstack(parts, dtype=np.float32)
