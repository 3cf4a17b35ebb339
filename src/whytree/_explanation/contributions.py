"""What each column added to a model's answer: its Shapley value."""

from typing import NamedTuple

import numpy as np

from whytree._explanation.shapley import shapley_values
from whytree._model.model import Model
from whytree._runtime.arrays import Array


class Contributions(NamedTuple):
    outputs: Array
    chosen: Array  # by row: the output that is explained
    baselines: Array  # its value before any question; for boosting, its score
    added: Array  # [row, column]


def contributions(model: Model, matrix: Array) -> Contributions:
    outputs, chosen = model.outputs(matrix), model.target.output_behind(model.predict_codes(matrix))
    values, base = shapley_values(model, matrix)
    if len(base) < model.target.n_outputs:  # the one score is the second class's log-odds
        values, base = np.concatenate([0.0 - values, values], axis=2), np.append(0.0 - base, base)
    return Contributions(outputs, chosen, base[chosen], values[np.arange(len(matrix)), :, chosen])
