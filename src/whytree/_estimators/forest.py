"""Random forests, with scikit-learn's arguments."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.metrics import accuracy_score, r2_score

from whytree._estimators.base import TreeEstimator
from whytree._estimators.cart import DecisionTreeClassifier, DecisionTreeRegressor
from whytree._estimators.ensemble import EnsembleClassifier, EnsembleEstimator, tally_of
from whytree._growth.ensembles.forest import ForestOptions, grow_forest
from whytree._growth.sample import Sample, check_room
from whytree._model.ensemble import Ensemble
from whytree._model.target import Target
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._words import notify


class _Forest(EnsembleEstimator):
    _tree: ClassVar[type[TreeEstimator]]
    _optional_attributes: ClassVar = (
        *EnsembleEstimator._optional_attributes,
        "oob_decision_function_",
        "oob_prediction_",
    )

    bootstrap: bool
    oob_score: Any
    max_samples: float | None
    max_bins: int | None
    ccp_alpha: float

    @property
    def oob_score_(self) -> float:
        """The score on the training rows, each judged by the trees that did not draw it."""
        if (score := self._fitted().oob_score) is None:
            raise AttributeError("oob_score_ needs oob_score=True, and some rows out of bag.")
        return score

    @property
    def _balances_each_tree(self) -> bool:
        given = getattr(self, "class_weight", None)
        return isinstance(given, str) and given == "balanced_subsample"

    def _member(self) -> TreeEstimator:
        names = self._tree._get_param_names()
        settings = {name: value for name, value in self.get_params().items() if name in names}
        if self._balances_each_tree:
            settings["class_weight"] = "balanced"
        return self._tree(**settings)

    @property
    def _is_resampled(self) -> bool:
        return bool(self.bootstrap) and not self._balances_each_tree

    def _weigh(self, sample: Sample, target: Target) -> Sample:
        return sample if self._balances_each_tree else self._member()._weigh(sample, target)

    def _options(self, sample: Sample | None) -> ForestOptions:
        arguments.one_of("bootstrap", self.bootstrap, (True, False))
        if not callable(self.oob_score) and self.oob_score not in (True, False):
            arguments.refuse("oob_score", self.oob_score, "True, False or a metric(y, predicted)")
        if not self.bootstrap and (self.oob_score or self.max_samples is not None):
            raise ValueError("oob_score and max_samples need bootstrap=True.")
        n_rows = sample.n_rows if sample else 1
        n_draws = 1.0 if self.max_samples is None else self.max_samples
        return ForestOptions(
            tree=self._member()._options(sample),
            n_trees=self.n_estimators,
            n_draws=min(arguments.size("max_samples", n_draws, 1, n_rows), n_rows)
            if self.bootstrap
            else None,
            max_bins=self.max_bins,
            ccp_alpha=arguments.number("ccp_alpha", self.ccp_alpha),
            balances_each_tree=self._balances_each_tree,
            scores_out_of_bag=bool(self.oob_score),
        )

    def _grow(self, sample: Sample, target: Target) -> None:
        options = self._options(sample)
        most_nodes = options.tree.most_nodes(options.n_draws or sample.n_rows)
        check_room(most_nodes, sample.n_classes, options.n_trees)
        seeded = replace(options.tree, seed=arguments.seed(self.random_state))
        trees, outputs = grow_forest(sample, replace(options, tree=seeded))
        score = None if outputs is None else self._score_out_of_bag(sample, target, outputs)
        self._adopt(Ensemble(sample.schema, target, tuple(trees), None, tally_of(sample), score))
        if outputs is not None and not target.is_classes:
            self.oob_prediction_ = outputs[:, 0]
        elif outputs is not None:
            self.oob_decision_function_ = outputs

    def _score_out_of_bag(self, sample: Sample, target: Target, outputs: Array) -> float | None:
        is_scored = ~np.isnan(outputs[:, 0]) & (sample.weights > 0)
        if n_unscored := sample.n_rows - int(is_scored.sum()):
            notify(
                "Every tree drew {n:,} of the rows, so the out-of-bag score leaves them out. "
                "Grow more trees.",
                n=n_unscored,
            )
        if is_scored.sum() < 2:
            return None
        actual, outputs = sample.target[is_scored], outputs[is_scored]
        metric = accuracy_score if sample.n_classes else r2_score
        metric = self.oob_score if callable(self.oob_score) else metric
        # As in scikit-learn, a metric gets class numbers, so f1_score works on any labels.
        return float(metric(actual, target.choose(outputs)))


class RandomForestClassifier(_Forest, EnsembleClassifier):
    """The mean probabilities of CART trees, each grown on a resample with random columns.

    Parameters
    ----------
    n_estimators : int
    bootstrap : bool
        Whether each tree draws its rows, with replacement and in proportion to their weights.
    max_samples : int, float or None
        How many rows, or what share of them, each tree draws. None means as many as there are.
    oob_score : bool or callable
        Whether to work out `oob_score_` and `oob_decision_function_`. A callable is the
        `metric(y, predicted)` to use in place of accuracy.
    class_weight : dict, "balanced", "balanced_subsample" or None
    random_state : int, RandomState or None
        A number gives the same forest for every `n_jobs`.
    verbose : int
        Whether to print progress.

    The other arguments are those of `DecisionTreeClassifier`.

    Examples
    --------
    >>> rows = [{"sky": "sun"}, {"sky": "rain"}] * 10
    >>> forest = RandomForestClassifier(random_state=0).fit(rows, ["go", "stay"] * 10)
    >>> forest.predict({"sky": "sun"}).tolist(), len(forest.estimators_)
    (['go'], 100)
    """

    __module__ = "whytree"
    _tree = DecisionTreeClassifier

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: Any = "sqrt",
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = True,
        oob_score: bool | Callable[..., float] = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
        class_weight: Any = None,
        ccp_alpha: float = 0.0,
        max_samples: float | None = None,
        monotonic_cst: Any = None,
        categorical_features: Any = "from_dtype",
        max_bins: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_features = max_features
        self.max_leaf_nodes = max_leaf_nodes
        self.min_impurity_decrease = min_impurity_decrease
        self.bootstrap = bootstrap
        self.oob_score = oob_score
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
        self.class_weight = class_weight
        self.ccp_alpha = ccp_alpha
        self.max_samples = max_samples
        self.monotonic_cst = monotonic_cst
        self.categorical_features = categorical_features
        self.max_bins = max_bins


class RandomForestRegressor(RegressorMixin, _Forest):
    """`RandomForestClassifier` for numbers. With `oob_score`, it has `oob_prediction_`."""

    __module__ = "whytree"
    _tree = DecisionTreeRegressor

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "squared_error",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: Any = 1.0,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = True,
        oob_score: bool | Callable[..., float] = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
        ccp_alpha: float = 0.0,
        max_samples: float | None = None,
        monotonic_cst: Any = None,
        categorical_features: Any = "from_dtype",
        max_bins: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_features = max_features
        self.max_leaf_nodes = max_leaf_nodes
        self.min_impurity_decrease = min_impurity_decrease
        self.bootstrap = bootstrap
        self.oob_score = oob_score
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
        self.ccp_alpha = ccp_alpha
        self.max_samples = max_samples
        self.monotonic_cst = monotonic_cst
        self.categorical_features = categorical_features
        self.max_bins = max_bins
