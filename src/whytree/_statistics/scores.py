"""The scores of predictions, each worked out in one place."""

from typing import Any

import numpy as np
from scipy.special import kl_div

from whytree._runtime.arrays import Array


def r2(squared_error: Any, spread: float, n_rows: int) -> Any:
    """R² from the errors' and the target's sum, or mean, of squares. It takes arrays of errors.

    As in scikit-learn, it is NaN for one row. For a constant target, whose `spread` is 0, it is 1
    if there is no error and else 0.
    """
    if n_rows < 2:
        return squared_error * np.nan
    return 1 - squared_error / spread if spread else 1.0 * (squared_error == 0)


def spread_of(values: Array, weights: Array | None = None) -> float:
    """The variance, which is exactly 0 for equal values."""
    distances = values - values[0]
    distances -= np.average(distances, weights=weights)
    return float(np.average(distances**2, weights=weights))


def pinball_losses(errors: Array, quantile: float) -> Array:
    """Of actual less predicted values. That quantile is the prediction with the least mean."""
    return errors * (quantile - (errors < 0))


def deviances(actual: Array, predicted: Any, power: float = 1) -> Array:
    """Poisson's or, with a power between 1 and 2, Tweedie's."""
    if power == 1:
        return 2 * kl_div(actual, predicted)
    one, two = 1 - power, 2 - power
    halves = actual**two / (one * two) - actual * predicted**one / one + predicted**two / two
    return 2 * halves.clip(0)


def squared_error_skill(
    truths: Array, outputs: Array, usual: Array, weights: Array | None = None
) -> float:
    """1 minus the outputs' squared error over that of the `usual` ones: for classes, Brier's."""
    error, spread = (
        np.average(np.sum((each - truths) ** 2, axis=1), weights=weights)
        for each in (outputs, usual)
    )
    return float(r2(error, spread, 2))


def area_under_roc(scores: Array | None, negative: Array, positive: Array) -> float:
    """The chance that a positive outscores a negative, with a tie counting as half.

    Without `scores`, the counts are already those of each distinct score, ascending.
    """
    if not negative.any() or not positive.any():
        return np.nan
    if scores is not None:
        ranks = np.unique(scores, return_inverse=True)[1]
        negative, positive = np.bincount(ranks, negative), np.bincount(ranks, positive)
    return float(positive @ (np.cumsum(negative) - negative / 2) / negative.sum() / positive.sum())


def class_sums(
    groups: Array, n_groups: int, classes: Array, n_classes: int, weights: Array | None = None
) -> Array:
    """[group, class]: the rows, or their weight."""
    sums = np.bincount(groups * n_classes + classes, weights, n_groups * n_classes)
    return sums.reshape(n_groups, n_classes)
