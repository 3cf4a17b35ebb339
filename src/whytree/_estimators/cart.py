"""CART, with scikit-learn's arguments."""

from typing import Any

from whytree._estimators.rates import RateTree
from whytree._estimators.tree_estimator import TreeClassifier, TreeEstimator
from whytree._growth.cart import Cart
from whytree._runtime import arguments
from whytree._runtime.arrays import Array


class _Cart(TreeEstimator):
    _learner_class = Cart
    _takes_several = True
    criterion: str
    max_features: Any

    @property
    def max_features_(self) -> int:
        """How many columns are searched at each node."""
        return arguments.column_count(self.max_features, len(self._fitted().schema))

    @property
    def is_categorical_(self) -> Array | None:
        """Which columns are categorical, or None if none is."""
        mask = self._fitted().schema.is_kind("category", "ordered")
        return mask if mask.any() else None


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
    shrinkage : float
        Pulls each estimate towards those above it: the step from a node to its child is divided
        by 1 + shrinkage / the node's rows. It changes no split.
    merge_categories : bool
        Whether to merge the values of a column with many categories into a few groups first, so
        that it cannot win by chance.

    Examples
    --------
    >>> rows = [{"sky": "sun"}, {"sky": "rain"}, {"sky": "snow"}]
    >>> DecisionTreeClassifier().fit(rows, ["go", "stay", "stay"]).predict({"sky": "sun"}).tolist()
    ['go']
    """

    __module__ = "whytree"  # pickles name the public path, which never moves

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
        shrinkage: float = 0.0,
        merge_categories: bool = False,
    ) -> None:
        self._keep(locals())


class DecisionTreeRegressor(RateTree, _Cart):
    """A CART regressor for tables with numbers, text, dates and blanks.

    `criterion` is "squared_error", "absolute_error" (leaves predict medians) or "poisson". The
    other arguments are those of `DecisionTreeClassifier`. `min_impurity_decrease` and `ccp_alpha`
    are in the criterion's units.
    """

    __module__ = "whytree"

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
        shrinkage: float = 0.0,
        merge_categories: bool = False,
    ) -> None:
        self._keep(locals())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = self.criterion == "poisson"
        return tags
