"""CART, with scikit-learn's arguments."""

from typing import Any, ClassVar

from sklearn.base import RegressorMixin

from whytree._engine.criteria import ENTROPY, VARIANCE
from whytree._engine.jit import Array
from whytree._estimators import parameters
from whytree._estimators.base import TreeClassifier, TreeEstimator
from whytree._growth.cart import CartOptions, grow_cart
from whytree._growth.sample import Sample
from whytree._growth.scoring import NodeScores, score_cart_node
from whytree._tree.tree import Tree


class _Cart(TreeEstimator):
    _criteria: ClassVar[dict[str, int]]

    criterion: str
    min_impurity_decrease: float
    n_jobs: int | None

    def _options(self, sample: Sample | None) -> CartOptions:
        n_rows = sample.n_rows if sample else 1
        parameters.one_of("criterion", self.criterion, self._criteria)
        return CartOptions(
            criterion=self._criteria[self.criterion],
            max_depth=parameters.limit("max_depth", self.max_depth),
            min_split_rows=parameters.size("min_samples_split", self.min_samples_split, 2, n_rows),
            min_leaf_rows=parameters.size("min_samples_leaf", self.min_samples_leaf, 1, n_rows),
            min_leaf_weight_share=parameters.number(
                "min_weight_fraction_leaf", self.min_weight_fraction_leaf, high=0.5
            ),
            min_impurity_decrease=parameters.number(
                "min_impurity_decrease", self.min_impurity_decrease
            ),
            n_threads=parameters.thread_count(self.n_jobs),
        )

    def _grow(self, sample: Sample) -> Tree:
        return grow_cart(sample, self._options(sample))

    def _score_node(
        self, sample: Sample, shares: Array, depth: int, only: int | None = None
    ) -> NodeScores:
        return score_cart_node(sample, self._options(sample), shares, depth, only)


class DecisionTreeClassifier(TreeClassifier, _Cart):
    """A CART classifier for tables with numbers, text, dates and blanks.

    Parameters
    ----------
    criterion : "gini", "entropy" or "log_loss"
    max_depth : int or None
    min_samples_split, min_samples_leaf : int or float
        The fewest rows in a node that is split, and in a leaf. A float is a share of all rows.
    min_weight_fraction_leaf : float
        The least share of the total weight in a leaf.
    min_impurity_decrease : float
        The least fall in the whole tree's impurity for which a node is split.
    class_weight : dict, "balanced" or None
    ccp_alpha : float
        The price of a leaf in cost-complexity pruning.
    categorical_features : "from_dtype", "all", names, positions or a mask
        Columns to treat as categories, besides those that hold text or booleans.
    random_state : ignored
        The tree never depends on chance: of equal splits, the first column's wins.
    n_jobs : int or None
        Threads, or -1 for one per core. The tree is the same for every value.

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
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        min_impurity_decrease: float = 0.0,
        class_weight: Any = None,
        ccp_alpha: float = 0.0,
        categorical_features: Any = "from_dtype",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.min_impurity_decrease = min_impurity_decrease
        self.class_weight = class_weight
        self.ccp_alpha = ccp_alpha
        self.categorical_features = categorical_features
        self.random_state = random_state
        self.n_jobs = n_jobs


class DecisionTreeRegressor(RegressorMixin, _Cart):
    """A CART regressor for tables with numbers, text, dates and blanks.

    `criterion` is "squared_error". The other arguments are those of `DecisionTreeClassifier`;
    `min_impurity_decrease` and `ccp_alpha` are in the target's units, squared.
    """

    __module__ = "whytree"
    _criteria: ClassVar = {"squared_error": VARIANCE}

    def __init__(
        self,
        *,
        criterion: str = "squared_error",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: float = 0.0,
        categorical_features: Any = "from_dtype",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.min_impurity_decrease = min_impurity_decrease
        self.ccp_alpha = ccp_alpha
        self.categorical_features = categorical_features
        self.random_state = random_state
        self.n_jobs = n_jobs
