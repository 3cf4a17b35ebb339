"""How some rows are spread over a column: a small summary, which holds none of their values.

A model keeps one for each column that it uses, to tell later whether new rows are like its own.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import starmap

import numpy as np

from whytree._engine import count_columns, profile_columns
from whytree._model.sample import Sample
from whytree._runtime.arrays import Array
from whytree._table.schema import Column, Schema


@dataclass(frozen=True, slots=True)
class Profile:
    # Of an ordered column: its lowest value, the edges between its bins, and its highest value.
    edges: tuple[float, ...]
    rows: tuple[int, ...]  # in each bin or category, and lastly the blanks
    # Where the lowest value is 0, which often stands for "not measured": just below the next one.
    above_zero: float | None = None
    weighted_rows: tuple[float, ...] | None = None  # as `rows`, if their weights were unequal

    def suits(self, column: Column) -> bool:
        n_bins = len(column.categories) if column.is_categorical else len(self.edges) - 1
        return (
            (not self.edges if column.is_categorical else n_bins > 0)
            and len(self.rows) == n_bins + 1
            and min(self.rows) >= 0 < sum(self.rows) < 2**53
            and len(weighted := self.weighted_rows or self.rows) == n_bins + 1
            and min(weighted) >= 0 < sum(weighted) < 2**53
            and list(self.edges[1:-1]) == sorted(self.edges[1:-1])
        )


def profiles_of(sample: Sample, is_wanted: Array) -> dict[int, Profile]:
    """By column. Bins hold about a tenth of the rows each. A common value has one to itself, or
    it would hide how any rare value beside it has grown."""
    if sample.is_sparse:  # of whose many columns these would outweigh the model
        return {}
    columns, n_categories = is_wanted.nonzero()[0], sample.schema.n_categories
    found = profile_columns(sample.matrix, sample.weights, columns, n_categories)
    profiles = dict(zip(columns.tolist(), starmap(Profile, found), strict=True))
    if (weights := sample.design.relative_weights) is None:
        return profiles
    weights = weights * (sample.weights > 0)
    weighed = count_by(profiles, sample.schema, sample.matrix, list(profiles), weights=weights)[0]
    return {
        at: replace(profiles[at], weighted_rows=tuple(e[1:].tolist())) for at, e in weighed.items()
    }


def count_by(
    profiles: Mapping[int, Profile],
    schema: Schema,
    matrix: Array,
    columns: list[int],
    more_bounds: Mapping[int, Sequence[float]] | None = None,
    weights: Array | None = None,
) -> tuple[dict[int, Array], dict[int, dict[float, float]]]:
    """By column: the `rows` of another matrix, after those of categories that training lacked; and
    how many of its values do not exceed each of `more_bounds`. A row counts as its weight."""
    inner = [profiles[at].edges[1:-1] for at in columns]
    wanted = [
        [*own, *(more_bounds or {}).get(at, ())] for at, own in zip(columns, inner, strict=True)
    ]
    bounds = np.full((len(columns), 1 + max(map(len, wanted), default=0)), np.inf)
    for place, listed in enumerate(wanted):
        bounds[place, : len(listed)] = listed
    chosen, total = np.array(columns, np.int64), len(matrix) if weights is None else weights.sum()
    counted = count_columns(matrix, weights, chosen, schema.n_categories, bounds)
    rows, below = dict[int, Array](), {}
    for at, own, ends, found in zip(columns, inner, bounds.tolist(), counted, strict=True):
        counts = np.array(found, np.int64 if weights is None else np.float64)
        if schema.n_categories[at]:
            rows[at], below[at] = counts, dict.fromkeys(ends, 0.0)
            continue
        rows[at] = np.diff([0, 0, *counts[: len(own)], counts[-1], total])
        rows[at][rows[at] < 1e-12 * total] = 0  # what rounding leaves of an empty bin
        below[at] = dict(zip(ends, counts.tolist(), strict=True))
    return rows, below
