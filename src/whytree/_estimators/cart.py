"""CART, with scikit-learn's arguments."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from sklearn.base import RegressorMixin

from whytree._estimators.base import TreeClassifier, TreeEstimator
from whytree._growth.binary.options import GrowthOptions
from whytree._growth.binary.records import MOST_IDLE
from whytree._growth.criteria import ABSOLUTE, ENTROPY, POISSON, VARIANCE
from whytree._growth.exact.grower import grow_exact
from whytree._growth.node_search import NodeScores, score_cart_node
from whytree._growth.sample import Outline, Sample, check_room
from whytree._model.target import LeafRule, Target
from whytree._model.tree import Tree
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._words import Translator


def size_limits(estimator: TreeEstimator, criterion: int, sample: Outline | None) -> GrowthOptions:
    """The options that follow from the arguments which every single tree has."""
    n_rows = sample.n_rows if sample else 1
    return GrowthOptions(
        criterion=criterion,
        max_depth=arguments.limit("max_depth", estimator.max_depth),
        min_split_rows=arguments.size("min_samples_split", estimator.min_samples_split, 2, n_rows),
        min_leaf_rows=arguments.size("min_samples_leaf", estimator.min_samples_leaf, 1, n_rows),
        min_leaf_weight_share=arguments.number(
            "min_weight_fraction_leaf", estimator.min_weight_fraction_leaf, high=0.5
        ),
    )


class _Cart(TreeEstimator):
    _criteria: ClassVar[dict[str, int]]

    criterion: str
    splitter: str
    max_features: Any
    random_state: Any
    max_leaf_nodes: int | None
    min_impurity_decrease: float
    monotonic_cst: Any
    n_jobs: int | None
    max_bins: int | None

    @property
    def max_features_(self) -> int:
        """How many columns are searched at each node."""
        return arguments.column_count(self.max_features, len(self._fitted().schema))

    @property
    def is_categorical_(self) -> Array | None:
        """Which columns are categorical, or None if none is."""
        mask = self._fitted().schema.is_kind("category", "ordered")
        return mask if mask.any() else None

    @property
    def _depth_is_a_cut(self) -> bool:
        return self.max_leaf_nodes is None

    @property
    def _leaf_rule(self) -> LeafRule:
        if self.criterion == "absolute_error":
            return "median"
        return "mean" if self.monotonic_cst is None else "constrained"

    def _departure(self, node: int, say: Translator) -> str:
        if self.splitter == "random" or self.max_features_ < self.n_features_in_:
            return say("the search was a random draw")
        if self._model.tree.is_leaf[node] and self.max_leaf_nodes is not None:
            return say("max_leaf_nodes went to better splits")
        if self.monotonic_cst is not None:
            return say("constraints above ruled out better splits")
        if self.max_bins is not None:
            return say("only cuts between bins were tried")
        tree = self._model.tree
        if not tree.gain[node] and np.sum(tree.gain[tree.path_to(node)] == 0) > MOST_IDLE:
            return say("after many splits without gain, nodes are halved")
        return ""

    def _options(self, sample: Outline | None) -> GrowthOptions:
        n_columns = len(sample.schema) if sample else 1
        n_drawn = arguments.column_count(self.max_features, n_columns)
        arguments.one_of("splitter", self.splitter, ("best", "random"))
        arguments.check_seed(self.random_state)
        arguments.one_of("criterion", self.criterion, self._criteria)
        if self.max_bins is not None:
            arguments.bin_count(self.max_bins)
            if self.criterion == "absolute_error" or self.splitter == "random":
                raise ValueError(
                    "max_bins does not go with absolute_error or the random splitter, which need "
                    "the values themselves. Leave it at None."
                )
        return replace(
            size_limits(self, self._criteria[self.criterion], sample),
            max_leaves=arguments.limit("max_leaf_nodes", self.max_leaf_nodes, 2),
            min_impurity_decrease=arguments.number(
                "min_impurity_decrease", self.min_impurity_decrease
            ),
            n_drawn_columns=n_drawn if n_drawn < n_columns else None,
            draws_splits=self.splitter == "random",
            directions=arguments.directions(self.monotonic_cst, sample) if sample else None,
            n_threads=arguments.thread_count(self.n_jobs),
        )

    def _seeded_options(self, sample: Outline) -> GrowthOptions:
        options = self._options(sample)
        check_room(options.most_nodes(sample.n_rows), sample.n_classes)
        return (
            replace(options, seed=arguments.seed(self.random_state))
            if options.is_random
            else options
        )

    def _grow(self, sample: Sample) -> Tree:
        options = self._seeded_options(sample)
        if self.max_bins is None:
            return grow_exact(sample, options)
        from whytree._growth.binned.grower import grow_binned  # which exact trees never load

        return grow_binned(sample, options, self.max_bins)

    def _score_node(
        self, sample: Sample, shares: Array, depth: int, only: int | None = None
    ) -> NodeScores:
        return score_cart_node(sample, self._options(sample), shares, depth, only)


class DecisionTreeClassifier(TreeClassifier, _Cart):
    """A CART classifier for tables with numbers, text, dates and blanks.

    Parameters
    ----------
    criterion : "gini", "entropy" or "log_loss"
    splitter : "best" or "random"
        "random" tries one random split for each column.
    max_depth : int or None
    min_samples_split, min_samples_leaf : int or float
        The fewest rows in a node that is split, and in a leaf. A float is a share of all rows.
    min_weight_fraction_leaf : float
        The least share of the total weight in a leaf.
    max_features : int, float, "sqrt", "log2" or None
        How many columns, or what share of them, are drawn at each node.
    random_state : int, RandomState or None
        Seeds `max_features` and `splitter`. Without those, nothing depends on chance.
    max_leaf_nodes : int or None
        Grow best first, up to this many leaves.
    min_impurity_decrease : float
        The least fall in the whole tree's impurity for which a node is split.
    class_weight : dict, "balanced" or None
    ccp_alpha : float
        The price of a leaf in cost-complexity pruning.
    monotonic_cst : a list, a dict by column name, or None
        1 or -1 where the second class's probability must rise or fall with a column, else 0.
    categorical_features : "from_dtype", "all", names, positions or a mask
        Columns to treat as categories, besides those that hold text or booleans.
    n_jobs : int or None
        Threads, or -1 for one per core. The tree is the same for every value.
    max_bins : int or None
        Cut each ordered column only between so many quantile bins, which is quicker on large
        tables. None tries every cut.

    Examples
    --------
    >>> rows = [{"sky": "sun"}, {"sky": "rain"}, {"sky": "snow"}]
    >>> DecisionTreeClassifier().fit(rows, ["go", "stay", "stay"]).predict({"sky": "sun"}).tolist()
    ['go']
    """

    __module__ = "whytree"  # pickles name the public path, which never moves
    _criteria: ClassVar = {"gini": VARIANCE, "entropy": ENTROPY, "log_loss": ENTROPY}

    def __init__(
        self,
        *,
        criterion: str = "gini",
        splitter: str = "best",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: Any = None,
        random_state: Any = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        class_weight: Any = None,
        ccp_alpha: float = 0.0,
        monotonic_cst: Any = None,
        categorical_features: Any = "from_dtype",
        n_jobs: int | None = None,
        max_bins: int | None = None,
    ) -> None:
        self.criterion = criterion
        self.splitter = splitter
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_features = max_features
        self.random_state = random_state
        self.max_leaf_nodes = max_leaf_nodes
        self.min_impurity_decrease = min_impurity_decrease
        self.class_weight = class_weight
        self.ccp_alpha = ccp_alpha
        self.monotonic_cst = monotonic_cst
        self.categorical_features = categorical_features
        self.n_jobs = n_jobs
        self.max_bins = max_bins


class DecisionTreeRegressor(RegressorMixin, _Cart):
    """A CART regressor for tables with numbers, text, dates and blanks.

    `criterion` is "squared_error", "absolute_error" (leaves predict medians) or "poisson". The
    other arguments are those of `DecisionTreeClassifier`. `min_impurity_decrease` and `ccp_alpha`
    are in the criterion's units.
    """

    __module__ = "whytree"
    _criteria: ClassVar = {
        "squared_error": VARIANCE,
        "friedman_mse": VARIANCE,  # scikit-learn's older name for the same splits
        "absolute_error": ABSOLUTE,
        "poisson": POISSON,
    }

    def __init__(
        self,
        *,
        criterion: str = "squared_error",
        splitter: str = "best",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: Any = None,
        random_state: Any = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: float = 0.0,
        monotonic_cst: Any = None,
        categorical_features: Any = "from_dtype",
        n_jobs: int | None = None,
        max_bins: int | None = None,
    ) -> None:
        self.criterion = criterion
        self.splitter = splitter
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_features = max_features
        self.random_state = random_state
        self.max_leaf_nodes = max_leaf_nodes
        self.min_impurity_decrease = min_impurity_decrease
        self.ccp_alpha = ccp_alpha
        self.monotonic_cst = monotonic_cst
        self.categorical_features = categorical_features
        self.n_jobs = n_jobs
        self.max_bins = max_bins

    def _weigh(self, sample: Sample, target: Target) -> Sample:
        if self.criterion == "poisson":
            present = sample.target[sample.weights > 0]
            if present.min() < 0:
                raise ValueError("Some value(s) of y are negative, which Poisson does not allow.")
            if not np.any(present):
                raise ValueError("Sum of y is not positive, which Poisson regression needs.")
        return sample

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = self.criterion == "poisson"
        return tags
