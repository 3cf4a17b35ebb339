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
from whytree._wording.docstrings import documented, documented_like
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
        """Grow the trees.

        Returns
        -------
        self
        """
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
        """Give what `predict` would after each round.

        Returns
        -------
        iterator of ndarray
        """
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


@documented
class BoostedTreesClassifier(EnsembleClassifier, _Boosting):
    """Gradient boosting of the log loss, with binned trees and second-order steps.

    The defaults are LightGBM's. Where its name for an argument differs, that is given below.

    Parameters
    ----------
    n_estimators : int
        The number of rounds (`num_iterations`). Each adds a tree or, with three or more classes, a
        tree for each class.
    learning_rate : float
        The factor on each tree's contribution.
    max_leaf_nodes : int or None
        The most leaves in a tree, which grows best leaf first (`num_leaves`).
    min_samples_leaf : int or float
        The fewest rows in a leaf (`min_data_in_leaf`). A leaf also needs hessians of 0.001.
    l2_regularization : float
        Added to a leaf's sum of hessians, which shrinks small leaves most (`lambda_l2`).
    subsample : float
        The share of the rows that each round draws, without replacement (`bagging_fraction`).
    max_features : int, float, {"sqrt", "log2"} or None
        How many columns, or what share of them, each tree draws (`feature_fraction`).
    max_bins : int
        The most bins of an ordered column (`max_bin`).
    early_stopping : bool
        Whether to hold out some rows, stop when their loss no longer falls, and keep the rounds up
        to the best.
    validation_fraction : float
        The share of the rows that early stopping holds out.
    n_iter_no_change : int
        How many rounds without improvement end the fit.
    class_weight : dict, "balanced" or None
        The weight of each class.

    Attributes
    ----------
    estimators_ : list
        Regression trees, by round and then by class. Each predicts what it adds to the score, and
        its weights are hessians.
    n_estimators_ : int
        The number of rounds that were kept.
    validation_loss_ : ndarray
        With early stopping: the held-out loss before any round, and after each.

    Notes
    -----
    A second-order step can overshoot where a class is rare. So one tree changes a score by at most
    2, or by 1 with three or more classes.

    Over many rounds, the best subsets of many categories would fit noise. So in a node, the
    categories with fewer rows than `min_samples_leaf` (at most 20) stay together, and a subset's
    gain is reduced by what so many categories would gain by chance.

    Examples
    --------
    >>> import whytree
    >>> X, y = {"sky": ["sun", "rain"] * 50}, ["go", "stay"] * 50
    >>> whytree.BoostedTreesClassifier().fit(X, y).predict({"sky": "sun"}).tolist()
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
        """Find each row's leaf in each tree.

        Returns
        -------
        ndarray of shape (rows, rounds, scores)
        """
        leaves = super().apply(X)
        return leaves.reshape(len(leaves), -1, self._fitted().n_outputs)

    def staged_predict_proba(self, X: Any) -> Iterator[Array]:
        """Give what `predict_proba` would after each round.

        Returns
        -------
        iterator of ndarray
        """
        model = self._fitted()
        return model.staged_outputs(model.encode(X))

    def decision_function(self, X: Any) -> Array:
        """Give the scores behind the probabilities.

        Returns
        -------
        ndarray
            The second class's log-odds or, with more classes, each one's input to the softmax.
        """
        scores = self._over_rows(X, partial(self._fitted().totals, n_threads=self._n_threads))
        return scores[:, 0] if scores.shape[1] == 1 else scores


@documented_like(BoostedTreesClassifier)
class BoostedTreesRegressor(RateRegressor[Ensemble], _Boosting):
    """Gradient boosting for a number or, given an `exposure` in `fit`, for a rate.

    Its attributes and its treatment of categories are those of `BoostedTreesClassifier`.

    Parameters
    ----------
    n_estimators : int
        The number of rounds, each of which adds a tree.
    loss : {"squared_error", "absolute_error", "quantile", "poisson", "tweedie", "gamma"}
        "poisson" suits counts, "tweedie" amounts that are often 0, and "gamma" amounts above 0.
        With those three, the trees add up to the logarithm of the prediction. An exposure needs
        "poisson" or "tweedie".
    quantile : float
        The quantile to predict, if that is the loss.
    power : float
        The power of the Tweedie loss, between Poisson's 1 and the gamma's 2.

    Notes
    -----
    With the last three losses, one tree changes a score by at most 2. "poisson" takes half steps,
    as in LightGBM, and so needs twice the rounds. With "absolute_error" and "quantile", a tree is
    grown on the signs of the residuals, and each leaf takes their quantile.

    Examples
    --------
    >>> import whytree
    >>> X, y = {"sky": ["sun", "rain"] * 50}, [10, 4] * 50
    >>> whytree.BoostedTreesRegressor().fit(X, y).predict({"sky": "sun"}).round(2).tolist()
    [10.0]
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
        """Grow the trees.

        Returns
        -------
        self
        """
        held = {"X_val": X_val, "y_val": y_val}
        held["sample_weight_val"] = with_exposure(sample_weight_val, y_val, exposure_val)
        return super().fit(X, y, with_exposure(sample_weight, y, exposure), **held)
