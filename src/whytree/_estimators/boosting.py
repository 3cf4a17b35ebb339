"""Gradient-boosted trees, with scikit-learn's names for LightGBM's defaults."""

from collections.abc import Iterator
from functools import partial
from typing import Any, Self

import numpy as np

from whytree._estimators.ensemble_estimator import EnsembleClassifier, EnsembleEstimator
from whytree._estimators.rates import RateRegressor
from whytree._growth.ensembles.boosting import Boosting
from whytree._model.ensemble import Ensemble
from whytree._model.given_rows import with_exposure
from whytree._runtime.arrays import Array
from whytree._wording.findings import WhytreeError


class _Boosting(EnsembleEstimator):
    _learner_class = Boosting

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        X_val: Any = None,
        y_val: Any = None,
        sample_weight_val: Any = None,
    ) -> Self:
        """Grow the trees. With `X_val` and `y_val`, those rows decide when to stop early."""
        if (X_val is None) != (y_val is None) or (X_val is None and sample_weight_val is not None):
            raise WhytreeError("needs_rows", "Pass both X_val and y_val, or neither.")
        learner, validation = self._learner(), None
        given = learner.prepare(X, y, sample_weight)
        sample = learner.weigh(given)
        if X_val is not None:
            validation = sample.of_other_rows(X_val, y_val, sample_weight_val, learner.name)
            if sample.target.has_unseen(validation.y):
                raise WhytreeError("unknown_class", "y_val holds a class that y lacks.")
            validation = learner.weigh(validation)
        with self._progress():
            return self._adopt_grown(learner.grow(sample, validation).profiled(sample), given)

    def staged_predict(self, X: Any) -> Iterator[Array]:
        """What `predict` would give after each round."""
        model = self._fitted()
        for outputs in model.staged_outputs(model.encode(X)):
            yield model.target.decode_all(model.target.choose(outputs))

    @property
    def n_estimators_(self) -> int:
        """The rounds that were kept, which early stopping makes fewer than `n_estimators`."""
        model = self._fitted()
        return len(model.trees) // model.n_outputs

    @property
    def validation_loss_(self) -> Array:
        """With early stopping: the held-out loss before any round, and after each that was run."""
        return np.array(self._fitted().validation_losses)


class BoostedTreesClassifier(EnsembleClassifier, _Boosting):
    """Gradient boosting of the log loss, on histograms, with second-order steps.

    Parameters
    ----------
    n_estimators : int
        Rounds. Each adds a tree or, with three or more classes, a tree for each class.
    learning_rate : float
        What each tree is shrunk by.
    max_leaf_nodes, max_depth, min_samples_leaf
        The limits of each tree, which grows best first.
    l2_regularization : float
        Added to a leaf's sum of hessians, which shrinks small leaves most.
    subsample : float
        The share of the rows that each round draws, without replacement.
    max_features : int, float, "sqrt", "log2" or None
        How many columns, or what share of them, each tree draws.
    max_bins : int
    early_stopping : bool
        Hold out `validation_fraction` of the rows, stop when their loss has not fallen for
        `n_iter_no_change` rounds, and keep the rounds up to the best.
    random_state : int, RandomState or None
        Seeds the draws and the held-out rows. A number gives the same model for every `n_jobs`.
    verbose : int
        Whether to print progress.

    The other arguments are those of `DecisionTreeClassifier`.

    Examples
    --------
    >>> rows = [{"sky": "sun"}, {"sky": "rain"}] * 50
    >>> BoostedTreesClassifier().fit(rows, ["go", "stay"] * 50).predict({"sky": "sun"}).tolist()
    ['go']
    """

    __module__ = "whytree"

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        learning_rate: float = 0.1,
        max_leaf_nodes: int | None = 31,
        max_depth: int | None = None,
        min_samples_leaf: float = 20,
        l2_regularization: float = 0.0,
        subsample: float = 1.0,
        max_features: Any = None,
        max_bins: int = 255,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 10,
        class_weight: Any = None,
        categorical_features: Any = "from_dtype",
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: int = 0,
        monotonic_cst: Any = None,
    ) -> None:
        self._keep(locals())

    def apply(self, X: Any) -> Array:
        """[row, round, score]: each row's leaf."""
        leaves = super().apply(X)
        return leaves.reshape(len(leaves), -1, self._fitted().n_outputs)

    def staged_predict_proba(self, X: Any) -> Iterator[Array]:
        """What `predict_proba` would give after each round."""
        model = self._fitted()
        return model.staged_outputs(model.encode(X))

    def decision_function(self, X: Any) -> Array:
        """The second class's log-odds or, with more classes, each one's score before softmax."""
        scores = self._over_rows(X, partial(self._fitted().totals, n_threads=self._n_threads))
        return scores[:, 0] if scores.shape[1] == 1 else scores


class BoostedTreesRegressor(RateRegressor[Ensemble], _Boosting):
    """`BoostedTreesClassifier` for numbers.

    Parameters
    ----------
    loss : "squared_error", "absolute_error", "quantile", "poisson", "tweedie" or "gamma"
        With the last three, the trees add up to the logarithm of the prediction.
    quantile : float
        The one to predict, if that is the loss.
    power : float
        Of the Tweedie loss: between Poisson's 1 and the gamma's 2.
    """

    __module__ = "whytree"

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        learning_rate: float = 0.1,
        max_leaf_nodes: int | None = 31,
        max_depth: int | None = None,
        min_samples_leaf: float = 20,
        l2_regularization: float = 0.0,
        subsample: float = 1.0,
        max_features: Any = None,
        max_bins: int = 255,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 10,
        categorical_features: Any = "from_dtype",
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: int = 0,
        loss: str = "squared_error",
        quantile: float = 0.5,
        power: float = 1.5,
        monotonic_cst: Any = None,
    ) -> None:
        self._keep(locals())

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        exposure: Any = None,
        X_val: Any = None,
        y_val: Any = None,
        sample_weight_val: Any = None,
        exposure_val: Any = None,
    ) -> Self:
        """Grow the trees. With each row's `exposure`, y is a total, and they predict rates."""
        held = {"X_val": X_val, "y_val": y_val}
        held["sample_weight_val"] = with_exposure(sample_weight_val, y_val, exposure_val)
        return super().fit(X, y, with_exposure(sample_weight, y, exposure), **held)
