"""CART, with scikit-learn's arguments."""

from typing import Any

from whytree._estimators.rates import RateTree
from whytree._estimators.tree_estimator import TreeClassifier, TreeEstimator
from whytree._growth.cart import Cart
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._wording.docstrings import documented, documented_like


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


@documented
class DecisionTreeClassifier(TreeClassifier, _Cart):
    """A CART classification tree for tables with numbers, text, dates and missing values.

    It takes the arguments of scikit-learn's class, and needs no encoding or imputation.

    Parameters
    ----------
    criterion : {"gini", "entropy", "log_loss"}
        The impurity that each split lowers. The last two are the same.

    Notes
    -----
    Each split tries missing values on both sides, and "is missing" can itself be the split. If a
    node saw no missing value in training, one follows the heavier child. So does an unseen
    category.

    For two classes or squared error, a column's categories are sorted by their mean and the best
    prefix is taken. That is exact unless a leaf limit rules the subset out. Otherwise every subset
    of up to 12 categories is tried. Above 12, they are sorted by their mean, or by each class's
    share in turn, and the best prefix is improved by moving one category at a time.

    A split that gains nothing is still made, since a gain may lie below it. After 16 such splits on
    one path, a node without gain is split as evenly as its first column allows, so that rows are
    not peeled off one by one. Binned trees do not do this.

    A split on a constrained column must have its sides in order, and bounds everything below each
    side at the middle of their two values. The constraint says nothing about what a missing value
    predicts. In training, missing values count with their side, and "is missing" counts as higher.

    With `max_bins`, a common value gets a bin to itself, and so do missing values and each
    category. If no column has more distinct values than bins, the tree is the exact one. It does
    not go with `splitter="random"` or absolute error.

    With `merge_categories`, an analysis of variance first estimates how much a column's values
    really differ, beyond two standard errors of chance. The values whose mean is noisier than that
    form one group. A tree on that column alone puts the rest into at most 12 groups, or two for
    each class. A column with 100 rows for each value is left alone if its values differ overall, or
    within one of the tree's first four leaves. Splits still list the real values.

    A weight of k acts as k copies of a row, except in the size limits, the bins and `"balanced"`,
    which count rows. Scaling all weights changes no split. Each node's seed follows from its
    parent's, so a shallower random tree is the top of a deeper one.

    y can have a column for each of several targets. The tree then lowers the mean of their
    impurities, and `class_weight` is "balanced" or a list with a dict for each. `max_bins`,
    `monotonic_cst` and absolute error take one target only.

    Examples
    --------
    >>> import whytree
    >>> X = {"sky": ["sun", "rain", "snow"], "wind": [3, None, 20]}
    >>> tree = whytree.DecisionTreeClassifier().fit(X, ["go", "stay", "stay"])
    >>> tree.predict({"sky": "sun", "wind": 5}).tolist()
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


@documented_like(DecisionTreeClassifier)
class DecisionTreeRegressor(RateTree, _Cart):
    """A CART regression tree for tables with numbers, text, dates and missing values.

    It grows as `DecisionTreeClassifier` does. Given an `exposure` in `fit`, it predicts rates.

    Parameters
    ----------
    criterion : {"squared_error", "absolute_error", "poisson"}
        With "absolute_error", a leaf predicts its weighted median. "poisson" needs a target that is
        not negative, and makes no leaf whose mean is zero.

    Examples
    --------
    >>> import whytree
    >>> X, y = {"age": [21, 34, 47, 60]}, [1, 2, 7, 9]
    >>> tree = whytree.DecisionTreeRegressor(max_depth=1).fit(X, y)
    >>> tree.predict({"age": 50}).tolist()
    [8.0]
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
