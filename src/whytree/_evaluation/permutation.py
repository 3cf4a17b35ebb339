"""How much a model depends on each column."""

import numpy as np

from whytree._model.model import Model
from whytree._model.sample import Sample
from whytree._runtime.arrays import Array

_N_SHUFFLES, _MOST_SHUFFLED_ROWS = 3, 20_000


def permutation_importances(model: Model, sample: Sample) -> Array:
    """How much the accuracy, or the share of the baseline's loss that is removed, falls when each
    column is shuffled."""
    rng = np.random.default_rng(0)
    rows = rng.permutation(len(sample.y))[:_MOST_SHUFFLED_ROWS]
    matrix, actual = sample.matrix[rows], sample.y[rows]

    weights = None if sample.real_weights is None else sample.real_weights[rows]

    def score() -> float:
        return model.scoring.skill(actual, model.predict_codes(matrix), weights)

    falls, unshuffled = np.zeros(len(model.schema)), score()
    for column in np.flatnonzero(model.is_used):
        values = matrix[:, column].copy()
        for _ in range(_N_SHUFFLES):
            matrix[:, column] = rng.permutation(values)
            falls[column] += (unshuffled - score()) / _N_SHUFFLES
        matrix[:, column] = values
    return np.nan_to_num(falls)
