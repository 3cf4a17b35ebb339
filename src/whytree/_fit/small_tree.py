"""The tree that `fit` grows when it is given no learner: the best that is small enough to read.

On most tables that is a distilled tree. Cross-validated CART is grown first, and stands wherever
there is plain evidence for it. Simply taking the better score picks worse trees: both are noisy.
"""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from sklearn.base import clone

from whytree._estimators.algorithms import estimator_for
from whytree._estimators.tuning import TunedTreeCV
from whytree._estimators.unwrap import model_of
from whytree._fit.score_choice import checked_score
from whytree._fit.sizing import Sizing, tuned
from whytree._model.rows import Rows
from whytree._model.sample import Sample
from whytree._model.targets.classes.target import Classes
from whytree._model.targets.kinds import widened
from whytree._model.targets.number.target import Number
from whytree._model.targets.several.target import SeveralNumbers
from whytree._model.targets.target import Target
from whytree._runtime.arrays import Array
from whytree._runtime.progress import progress_to, progress_within
from whytree._wording.findings import collect_findings

_MOST_LEAVES_IF_RICH, _RICH_ROWS = 32, 10_000
_MOST_TAUGHT_ROWS, _MOST_TAUGHT_CELLS, _MOST_TAUGHT_CLASSES = 100_000, 5_000_000, 100
# These are falls in the summed squared error, in units of one row's, as in Mallows' Cp.
_PRICE_OF_A_LEAF = 1.5  # less than Cp's 2, since a teacher has smoothed much of the noise away
_LUCK_OF_A_LEAF = 5.0  # on pure noise it is about 8, but real leaves often gain no more
_LUCK_OF_A_SEARCH = 8.0  # what the best of all candidates seems to gain there
_FEW_ROWS, _SURE_OF_SIGNAL = 1000, 2.4  # standard errors, which noise passes once in a hundred
_SHARED_ARGUMENTS = "categorical_features", "n_jobs", "monotonic_cst", "class_weight"
_SQUARED_ERRORS = "neg_brier_score", "neg_mean_squared_error", "r2"

Reason = Literal["taught", "no_signal", "as_good", "many_rows"]


@dataclass(frozen=True)
class SmallTree:
    reason: Reason  # CART stands for all but the first
    search: TunedTreeCV  # of CART
    estimator: Any  # the one that was chosen, fitted
    budget: int = 0  # of a distilled tree's leaves


def most_leaves(kind: type[Target], n_rows: int) -> int:
    """A great many rows can fill more leaves with something to say."""
    return kind.small_tree_leaves if n_rows < _RICH_ROWS else _MOST_LEAVES_IF_RICH


def small_tree(cart: Any, rows: Rows, folds: Any, sizing: Sizing) -> SmallTree:
    """`cart` is not fitted, and has the user's settings."""
    scoring = sizing.scoring and checked_score(sizing.scoring, cart._learner().kind)
    choice = _chosen(cart, rows, folds, sizing)
    if scoring in (None, *_SQUARED_ERRORS) and sizing.rule == "one_se":
        return choice
    # Another score or rule picks the size of the same learner.
    search = clone(choice.search).set_params(
        rule=sizing.rule, scoring=scoring or choice.search.scoring
    )
    if choice.reason == "taught":
        search.set_params(estimator=choice.estimator, param_grid={"ccp_alpha": "auto"})
    return replace(choice, estimator=search.fit(*rows))


def _chosen(cart: Any, rows: Rows, folds: Any, sizing: Sizing) -> SmallTree:
    top, (X, y, _) = cart._top, rows
    kind = widened(cart._learner().kind, y)
    shared = {name: getattr(cart, name) for name in _SHARED_ARGUMENTS if hasattr(cart, name)}
    budget = min(most_leaves(kind, len(y)), sizing.max_leaves or len(y))
    has_many_classes = kind is Classes and y.nunique() > 2  # which may need many more leaves
    with progress_within(0, 0.3):
        search = shrunk_cart(kind, None if has_many_classes else budget, **shared)
        search.set_params(cv=folds, max_leaves=sizing.max_leaves if has_many_classes else None)
        search.estimator._under(top)
        search.fit(*rows)
    sample = model_of(search, takes_several=True).training_sample(*rows)
    n_rows = _rows_in_effect(sample)
    errors, n_leaves = -search.cv_results_["mean_test_score"], search.cv_results_["n_leaves"]
    errors = errors + (search.scoring == "r2")
    least, unsplit = np.nanmin(errors), np.nanmin(errors[n_leaves == n_leaves.min()])
    is_bare = search.get_n_leaves() == n_leaves.min()
    sees_nothing = is_bare and n_rows * (unsplit - least) <= _LUCK_OF_A_SEARCH * unsplit
    if sees_nothing and not _forest_sees_signal(sample, sizing.seed):
        return SmallTree("no_signal", search, search)
    n_cells = max(X.size, len(y) * sample.target.n_outputs)
    if (
        len(y) > _MOST_TAUGHT_ROWS
        or n_cells > _MOST_TAUGHT_CELLS
        or sample.n_classes > _MOST_TAUGHT_CLASSES
    ):
        return SmallTree("many_rows", search, search)

    if has_many_classes:
        budget = min(max(budget, search.get_n_leaves()), sizing.max_leaves or len(y))
    unit = 1 / (2 * math.log(2)) if kind.likelihood_criterion == "entropy" else least  # in bits
    alpha = float(f"{_PRICE_OF_A_LEAF * unit / n_rows:.2g}")
    taught = estimator_for("distilled", kind)(
        max_leaf_nodes=budget, random_state=sizing.seed, ccp_alpha=alpha, **shared
    )
    with progress_within(0.3, 1):
        taught._under(top).fit(*rows)
    own, plain = _squared_error(taught, sample), _squared_error(search, sample)
    n_more = taught.get_n_leaves() - search.get_n_leaves()
    is_far_simpler = n_more >= 2 * search.get_n_leaves() and not sees_nothing
    if least <= own or (is_far_simpler and n_rows * (plain - own) < _LUCK_OF_A_LEAF * n_more * own):
        return SmallTree("as_good", search, search)
    return SmallTree("taught", search, taught, budget)


def shrunk_cart(kind: type[Target], budget: int | None, **shared: Any) -> TunedTreeCV:
    """CART of at most so many leaves, to be tuned."""
    cart = estimator_for("cart", kind)(max_leaf_nodes=budget, merge_categories=True, **shared)
    return tuned(cart, kind).set_params(n_jobs=shared.get("n_jobs"))


def _forest_sees_signal(sample: Sample, seed: int) -> bool:
    """On few rows, single trees vary so much that their cross-validation misses a fair signal.

    A forest's out-of-bag predictions are steadier. They would know a group by its other rows.
    """
    if sample.n_rows > _FEW_ROWS or sample.design.groups is not None:
        return False
    from whytree._estimators.forest import RandomForestRegressor  # which one tree never loads

    forest = RandomForestRegressor(
        60, min_samples_leaf=0.05, max_features=1 / 3, oob_score=True, random_state=seed
    )._learner()
    y = _as_numbers(sample)
    target = SeveralNumbers.of_outputs(y.shape[1]) if y.shape[1] > 1 else Number("y", "number")
    rows = Sample.of(
        sample.schema, target, sample.matrix, y.squeeze() if y.shape[1] == 1 else y, None
    )
    with progress_to(None), collect_findings(), np.errstate(all="ignore"):
        found = forest.grow(rows).out_of_bag
        correlation = np.corrcoef((found - found.mean(0)).ravel(), (y - y.mean(0)).ravel())[0, 1]
    return bool(correlation * math.sqrt(sample.n_rows) > _SURE_OF_SIGNAL)


def _rows_in_effect(sample: Sample) -> float:
    """How many plain rows would tell the target's mean as well.

    Kish's figure would not do: dropping most of the common class loses far less than it says.
    """
    weights, y = sample.weights / sample.weights.max(), _as_numbers(sample)[:, -1]
    distances = y - np.average(y, weights=weights)
    terms = weights * distances / (abs(distances).max() or 1)
    if not terms.any():
        return sample.n_rows
    n_rows = np.sum(terms**2 / np.where(weights, weights, 1)) * weights.sum() / (terms @ terms)
    return float(n_rows / sample.weighting.design_effect(y))


def _as_numbers(sample: Sample) -> Array:
    """[row, output], with all targets on one scale. Of two classes, the second says all."""
    target = sample.target
    outputs = target.as_outputs(sample.y) / target.output_scales(sample.y, sample.weights)
    return outputs[:, int(sample.n_classes == 2) :].copy()


def _squared_error(estimator: Any, sample: Sample) -> float:
    """As the search scores it: the mean over the targets, each of a number or of Brier's score."""
    model, errors = model_of(estimator, takes_several=True), []
    scales = sample.target.split_outputs(sample.target.output_scales(sample.y, sample.weights))
    for part, rows, scale in zip(model.parts, sample.parts, scales, strict=True):
        squares = ((part.outputs(rows.matrix) - rows.target.as_outputs(rows.y)) / scale) ** 2
        errors.append(squares[:, int(rows.n_classes == 2) :].sum(axis=1))
    return float(np.average(np.mean(errors, axis=0), weights=sample.weights))
