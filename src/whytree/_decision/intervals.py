"""`with_intervals`: split conformal prediction (Lei and others 2018; Vovk 2012)."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from whytree._estimators.unwrap import model_of, with_model
from whytree._model.given_rows import rows_given
from whytree._model.intervals import Intervals
from whytree._model.model import AnyModel, Model
from whytree._model.sample import Sample
from whytree._model.targets.number.target import Number
from whytree._model.tree import Tree
from whytree._model.tree_model import TreeModel
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._wording.docstrings import documented
from whytree._wording.findings import WhytreeError, notify
from whytree._wording.phrases import Message

_MISSES_IN_A_LEAF = 10  # that its rows must expect, for it to be calibrated by itself
_PARENTS_ROWS = 20  # what a parent's spread is worth, beside a node's own rows


@documented
def with_intervals(
    model: Any,
    X: Any,
    y: Any,
    coverage: float = 0.9,
    *,
    sample_weight: Any = None,
    frequency: bool = False,
    groups: Any = None,
) -> Any:
    """Give a regressor prediction intervals, by split conformal prediction (Lei and others, 2018).

    Parameters
    ----------
    X : table
        Rows that did not grow the model. New rows must be like them.
    coverage : float
        The share of new rows that the intervals should cover. 0.9 needs 9 rows, and 0.99 needs 99.
        Weighted rows count as effective rows, and a group counts once.

    Returns
    -------
    estimator
        A copy with `predict_interval`. Pruning or editing it drops the intervals, with a warning.

    Notes
    -----
    An interval reaches equally far on both sides of the prediction, so it can pass a natural bound
    such as 0. A leaf with enough rows to expect ten misses takes the quantile of its own errors.
    Smaller leaves share one quantile of the errors divided by each leaf's spread in training, so a
    noisy leaf still gets a wider interval. An ensemble has one width for all rows.

    The coverage is an average over new rows, and no promise about each. With 100 calibrating rows,
    one model's true coverage can be about 6 points off, and with 1,000 about 2.

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.DecisionTreeRegressor().fit([[0], [1]], [0, 10])
    >>> tree = whytree.with_intervals(tree, [[1]] * 9, [8, 9, 9, 10, 10, 10, 11, 11, 11])
    >>> tree.predict_interval([[1]]).round(9).tolist()
    [[8.0, 12.0]]
    """
    fitted = model_of(model)
    check_intervals(type(fitted.target), coverage)
    sample = fitted.sample(*rows_given(fitted, X, y, sample_weight, frequency, groups)[0])
    if fitted.was_grown_on(sample):
        raise WhytreeError(
            "needs_other_rows",
            "The model was grown from these very rows, or some, so its intervals would be too "
            "narrow. Pass rows that were held out.",
        )
    fitted.warn_of_known_groups(sample.design)
    return with_model(model, calibrated(fitted, sample, coverage))


def without_intervals(model: AnyModel) -> AnyModel:
    """For a tree that is about to change."""
    if model.intervals is None:
        return model
    notify(
        "intervals_dropped",
        "The intervals do not hold for a changed tree, so it has none. Calibrate it again with "
        "with_intervals.",
    )
    return replace(model, intervals=None)


def check_intervals(kind: type[Any], coverage: float, name: str = "coverage") -> None:
    if not 0 < arguments.number(name, coverage) < 1:
        arguments.refuse(name, coverage, Message("a share between 0 and 1, such as 0.9"))
    if kind is not Number:
        raise WhytreeError(
            "needs_a_number", "Intervals are for a model of one number, with no event or exposure."
        )


def rows_needed(coverage: float) -> int:
    """With fewer, even the largest error is passed too often."""
    return math.ceil(coverage / (1 - coverage) - 1e-9)


def calibrated(model: AnyModel, sample: Sample, coverage: float) -> AnyModel:
    """A leaf that has enough rows takes the quantile of its own errors. The others share one, of
    the errors over each leaf's spread in training."""
    sample = sample.present()
    errors, weights = abs(sample.y - model.predict_codes(sample.matrix)), sample.weights
    if (n_rows := _count(sample)) < rows_needed(coverage) - 1e-9:
        raise WhytreeError(
            "too_few_rows",
            "To promise a coverage of {coverage:g}, the intervals need {needed:,} independent rows "
            "that did not grow the model, but there are {n:,}.",
            coverage=coverage,
            needed=rows_needed(coverage),
            n=int(n_rows),
        )
    regions, spreads = model.regions(sample.matrix), _spreads(model)
    enough, own = _MISSES_IN_A_LEAF / (1 - coverage) - 1e-9, {}
    for leaf in np.flatnonzero(np.bincount(regions) >= enough).tolist():
        rows = np.flatnonzero(regions == leaf)
        if (n_own := _count(sample, rows)) >= enough:
            own[leaf] = _conformal_quantile(errors[rows], weights[rows], n_own, coverage)
    rest = np.flatnonzero(~np.isin(regions, list(own)))
    if not len(rest) or _count(sample, rest) < enough / 2:
        rest = np.arange(len(errors))
    scores = errors[rest] / spreads[regions[rest]]
    margins = spreads * _conformal_quantile(scores, weights[rest], _count(sample, rest), coverage)
    margins[list(own)] = list(own.values())
    margins *= 1 + 1e-12  # so that rounding leaves out no value that ties with an end
    return replace(model, intervals=Intervals(float(coverage), tuple(margins.tolist())))


def _count(sample: Sample, rows: Any = slice(None)) -> float:
    """Of independent draws, by Kish's formula."""
    weights, groups = sample.weights[rows], sample.design.groups
    weights = weights if groups is None else np.bincount(groups[rows], weights)
    shares = weights / weights.sum()
    return float(1 / (shares @ shares))


def _conformal_quantile(scores: Array, weights: Array, n_rows: float, coverage: float) -> float:
    """A new row is as likely to take any place among these, the last one included."""
    level = min(coverage * (n_rows + 1) / n_rows - 1e-9, 1.0)
    return float(np.quantile(scores, level, weights=weights, method="inverted_cdf"))


def _spreads(model: Model) -> Array:
    """By region. A node's few rows say little, so each leans on its parent's."""
    if not isinstance(model, TreeModel):
        return np.ones(1)
    tree: Tree = model.tree
    rows, errors = tree.rows, model.target.mean_squared_error(tree.tally, tree.rows, tree.value)
    # What is left within the leaves below a node, with a row used up by each.
    sums = tree.sum_upwards(errors * rows * tree.is_leaf)
    free = tree.sum_subtrees((rows - 1).clip(0) * tree.is_leaf)
    variances = np.full(len(tree), sums[0] / max(free[0], 1) or errors[0] or 1.0)
    for depth in range(1, tree.depth + 1):
        own = np.flatnonzero(tree.layout.depth == depth)
        prior = _PARENTS_ROWS * variances[tree.parent[own]]
        variances[own] = (sums[own] + prior) / (free[own] + _PARENTS_ROWS)
    return np.sqrt(np.maximum(variances, 1e-6 * variances[0]))
