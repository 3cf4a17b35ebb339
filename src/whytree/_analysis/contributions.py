"""What each column added to an ensemble's answer, along the row's routes (Saabas 2014)."""

from typing import NamedTuple

import numpy as np

from whytree._model.ensemble import Ensemble
from whytree._runtime.arrays import Array


class Contributions(NamedTuple):
    outputs: Array
    chosen: Array  # by row: the output that is explained
    baselines: Array  # its value at the roots; for boosted classes, its score
    added: Array  # [row, column]


def contributions(model: Ensemble, matrix: Array) -> Contributions:
    outputs = model.outputs(matrix)
    chosen = model.target.choose(outputs) if model.target.is_classes else np.zeros(len(matrix), int)
    has_one_score = model.start is not None and len(model.start) == 1
    baselines, added = model.contributions(matrix, chosen * (not has_one_score))
    if has_one_score and model.target.is_classes:  # the score is the second class's log-odds
        signs = np.where(chosen, 1, -1)
        baselines, added = baselines * signs + 0.0, added * signs[:, np.newaxis] + 0.0
    return Contributions(outputs, chosen, baselines, added)
