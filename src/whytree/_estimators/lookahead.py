"""Trees of a given depth whose splits are chosen together."""

from dataclasses import replace
from typing import Any, ClassVar

from sklearn.base import RegressorMixin

from whytree._estimators.base import TreeClassifier, TreeEstimator
from whytree._estimators.cart import size_limits
from whytree._growth.criteria import VARIANCE
from whytree._growth.lookahead.search import LookaheadOptions, grow_lookahead
from whytree._growth.node_search import NodeScores, score_cart_node
from whytree._growth.sample import Sample
from whytree._model.tree import Tree
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._words import Translator

MAX_DEPTH = 12


class _Lookahead(TreeEstimator):
    _criteria: ClassVar[tuple[str, ...]]
    _tuning_grid: ClassVar = {}  # each candidate is a search of its own, so the grid is small
    _alpha_is_a_cut = False

    criterion: str
    effort: float | str
    time_limit: float | None

    @property
    def _depth_is_a_cut(self) -> bool:
        return False

    def _departure(self, node: int, say: Translator) -> str:
        n_leaves = self._model.tree.leaves_below[node]
        if n_leaves == 1:
            return say("the search found no split worth another leaf")
        if n_leaves == 2:
            return say("it makes fewer errors") if self.criterion == "errors" else ""
        return say("it was chosen for the splits that follow it")

    def _options(self, sample: Sample | None) -> LookaheadOptions:
        arguments.one_of("criterion", self.criterion, self._criteria)
        arguments.count("max_depth", self.max_depth, 1, MAX_DEPTH)
        return LookaheadOptions(
            greedy=size_limits(self, VARIANCE, sample),
            counts_errors=self.criterion == "errors",
            leaf_cost=arguments.number("ccp_alpha", self.ccp_alpha),
            effort=arguments.positive("effort", self.effort, "full"),
            time_limit=arguments.positive("time_limit", self.time_limit, None),
        )

    def _grow(self, sample: Sample) -> Tree:
        return grow_lookahead(sample, self._options(sample))

    def _priced(self, tree: Tree) -> Tree:
        # The tree itself keeps Gini impurity: a split that only prepares others saves no error,
        # and its column would seem unimportant.
        is_errors = self.criterion == "errors"
        return replace(tree, impurity=1 - tree.value.max(axis=1)) if is_errors else tree

    def _score_node(
        self, sample: Sample, shares: Array, depth: int, only: int | None = None
    ) -> NodeScores:
        return score_cart_node(sample, self._options(sample).greedy, shares, depth, only)


class LookaheadTreeClassifier(TreeClassifier, _Lookahead):
    """A shallow tree that is searched for as a whole, and is never worse in training than CART's.

    It minimises the training loss plus `ccp_alpha` for each leaf.

    Parameters
    ----------
    max_depth : int, from 1 to 12
    criterion : "errors" or "gini"
        The loss: the share of the weight that is misclassified, or Gini impurity.
    effort : float or "full"
        Trades time for quality. "full" finds the optimum, and suits only small tables.
    time_limit : float or None
        Seconds after which the best tree so far is kept. The result then depends on the machine.
    ccp_alpha : float
        The price of a leaf, in units of the loss.

    The other arguments are those of `DecisionTreeClassifier`.

    Examples
    --------
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], ["same", "other", "other", "same"]
    >>> LookaheadTreeClassifier(max_depth=2).fit(X, y).score(X, y)
    1.0
    """

    __module__ = "whytree"
    _criteria: ClassVar = ("errors", "gini")

    def __init__(
        self,
        *,
        max_depth: int = 3,
        criterion: str = "errors",
        effort: float | str = 1.0,
        time_limit: float | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        class_weight: Any = None,
        ccp_alpha: float = 0.0,
        categorical_features: Any = "from_dtype",
    ) -> None:
        self.max_depth = max_depth
        self.criterion = criterion
        self.effort = effort
        self.time_limit = time_limit
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.class_weight = class_weight
        self.ccp_alpha = ccp_alpha
        self.categorical_features = categorical_features


class LookaheadTreeRegressor(RegressorMixin, _Lookahead):
    """`LookaheadTreeClassifier` for numbers. The loss is the mean squared error."""

    __module__ = "whytree"
    _criteria: ClassVar = ("squared_error",)

    def __init__(
        self,
        *,
        max_depth: int = 3,
        criterion: str = "squared_error",
        effort: float | str = 1.0,
        time_limit: float | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        ccp_alpha: float = 0.0,
        categorical_features: Any = "from_dtype",
    ) -> None:
        self.max_depth = max_depth
        self.criterion = criterion
        self.effort = effort
        self.time_limit = time_limit
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.ccp_alpha = ccp_alpha
        self.categorical_features = categorical_features
