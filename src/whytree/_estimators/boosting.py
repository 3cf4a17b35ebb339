"""Gradient-boosted trees, with scikit-learn's names for LightGBM's defaults."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import RegressorMixin

from whytree._estimators.base import TreeEstimator
from whytree._estimators.cart import DecisionTreeRegressor
from whytree._estimators.ensemble import MAX_TREES, EnsembleClassifier, EnsembleEstimator, tally_of
from whytree._growth.binary.options import GrowthOptions
from whytree._growth.criteria import VARIANCE
from whytree._growth.ensembles.boosting import BoostingOptions, grow_boosted
from whytree._growth.sample import MANY_CLASSES, Sample
from whytree._model.ensemble import Ensemble
from whytree._model.folds import hold_out
from whytree._model.target import Target
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._words import notify


class _Boosting(EnsembleEstimator):
    _is_boosted = True

    learning_rate: float
    max_leaf_nodes: int | None
    max_depth: int | None
    min_samples_leaf: float
    l2_regularization: float
    subsample: float
    max_features: Any
    max_bins: int
    early_stopping: bool
    validation_fraction: float
    n_iter_no_change: int

    @property
    def n_estimators_(self) -> int:
        """The rounds that were kept, which early stopping makes fewer than `n_estimators`."""
        model = self._fitted()
        return len(model.trees) // model.n_outputs

    @property
    def validation_loss_(self) -> Array:
        """With early stopping: the held-out loss before any round, and after each that was run."""
        return np.array(self._fitted().validation_losses)

    def _member(self) -> TreeEstimator:
        names = (
            "max_leaf_nodes",
            "max_depth",
            "min_samples_leaf",
            "max_bins",
            "categorical_features",
        )
        return DecisionTreeRegressor(**{name: getattr(self, name) for name in names})

    def _options(self, sample: Sample | None) -> BoostingOptions:
        n_rows, n_columns = (sample.n_rows, len(sample.schema)) if sample else (1, 1)
        arguments.one_of("early_stopping", self.early_stopping, (True, False))
        arguments.number("validation_fraction", self.validation_fraction, high=0.9)
        return BoostingOptions(
            tree=GrowthOptions(
                criterion=VARIANCE,
                max_depth=arguments.limit("max_depth", self.max_depth),
                max_leaves=arguments.limit("max_leaf_nodes", self.max_leaf_nodes, 2),
                min_leaf_rows=arguments.size("min_samples_leaf", self.min_samples_leaf, 1, n_rows),
                n_threads=arguments.thread_count(self.n_jobs),
            ),
            n_rounds=self.n_estimators,
            learning_rate=arguments.positive("learning_rate", self.learning_rate),
            l2=arguments.number("l2_regularization", self.l2_regularization),
            max_bins=arguments.bin_count(self.max_bins),
            row_share=arguments.share("subsample", self.subsample),
            n_drawn_columns=arguments.column_count(self.max_features, n_columns),
            patience=arguments.count("n_iter_no_change", self.n_iter_no_change),
        )

    def _grow(self, sample: Sample, target: Target) -> None:
        if sample.n_classes == 1:
            raise ValueError("Boosting needs two or more classes, but y has only one class.")
        options, seed = self._options(sample), arguments.seed(self.random_state)
        n_trees = options.n_rounds * sample.n_classes
        if sample.n_classes > MANY_CLASSES and n_trees > MAX_TREES:
            raise ValueError(
                f"Boosting grows a tree for each of the {sample.n_classes:,} classes in each "
                f"round, {n_trees:,} in all; the limit is {MAX_TREES:,}. Merge rare classes."
            )
        options = replace(options, tree=replace(options.tree, seed=seed))
        start, trees, losses = grow_boosted(sample, self._held_out(sample, seed), options)
        if sample.n_rows < 2 * options.tree.min_leaf_rows:
            notify(
                "Two leaves of min_samples_leaf={least} need more than these {n} rows, so no tree "
                "has a split. Lower it.",
                least=options.tree.min_leaf_rows,
                n=sample.n_rows,
            )
        figures = start, tally_of(sample), None, tuple(losses)
        self._adopt(Ensemble(sample.schema, target, tuple(trees), *figures))

    def _held_out(self, sample: Sample, seed: int) -> Array:
        is_held, present = np.zeros(len(sample.weights), bool), np.flatnonzero(sample.weights)
        if self.early_stopping:
            y = pd.Series(sample.target[present])
            is_held[present] = hold_out(y, self.validation_fraction, sample.n_classes > 0, seed)
            if not is_held.any():
                raise ValueError(
                    f"early_stopping has no rows to go by: validation_fraction is "
                    f"{self.validation_fraction} of {len(present)} samples. Raise it."
                )
        return is_held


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
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_leaf_nodes = max_leaf_nodes
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.l2_regularization = l2_regularization
        self.subsample = subsample
        self.max_features = max_features
        self.max_bins = max_bins
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.class_weight = class_weight
        self.categorical_features = categorical_features
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def decision_function(self, X: Any) -> Array:
        """The second class's log-odds or, with more classes, each one's score before softmax."""
        model, n_threads = self._fitted(), arguments.thread_count(self.n_jobs)
        scores = self._over_rows(X, lambda matrix: model.totals(matrix, n_threads))
        return scores[:, 0] if model.n_outputs == 1 else scores


class BoostedTreesRegressor(RegressorMixin, _Boosting):
    """`BoostedTreesClassifier` for numbers. The loss is squared error."""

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
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_leaf_nodes = max_leaf_nodes
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.l2_regularization = l2_regularization
        self.subsample = subsample
        self.max_features = max_features
        self.max_bins = max_bins
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.categorical_features = categorical_features
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose
