"""What each column added to a model's answer: its Shapley value or, in an ensemble, the steps along
the row's routes that asked about it (Saabas 2014)."""

from typing import Any, NamedTuple

import numpy as np

from whytree._runtime.arrays import Array


class Contributions(NamedTuple):
    outputs: Array
    chosen: Array  # by row: the output that is explained
    baselines: Array  # its value before any question; for boosting, its score
    added: Array  # [row, column]


def contributions(model: Any, matrix: Array, is_shapley: bool) -> Contributions:
    outputs, start = model.outputs(matrix), getattr(model, "start", None)
    chosen = model.predict_codes(matrix) if model.target.is_classes else np.zeros(len(matrix), int)
    has_one_score = start is not None and len(start) == 1
    explained = chosen * (not has_one_score)
    if is_shapley:
        from whytree._analysis.shapley import shapley_values  # whose kernel is compiled on its own

        values, base = shapley_values(model, matrix)
        baselines, added = base[explained], values[np.arange(len(matrix)), :, explained]
    else:
        baselines, added = model.contributions(matrix, explained)
    if has_one_score and model.target.is_classes:  # the score is the second class's log-odds
        signs = np.where(chosen, 1, -1)
        baselines, added = baselines * signs + 0.0, added * signs[:, np.newaxis] + 0.0
    return Contributions(outputs, chosen, baselines, added)
