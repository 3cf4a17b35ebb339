"""Conditional inference trees and CHAID."""

from typing import Any

from sklearn.base import RegressorMixin

from whytree._estimators.rates import RateTree
from whytree._estimators.tree_estimator import TreeClassifier, TreeEstimator
from whytree._growth.tested.learners import Chaid, Conditional


class _Conditional(TreeEstimator):
    _learner_class = Conditional

    def __init__(
        self,
        alpha: float = 0.05,
        min_samples_split: float = 20,
        min_samples_leaf: float = 7,
        max_depth: int | None = None,
        *,
        ccp_alpha: float = 0.0,
        categorical_features: Any = "from_dtype",
    ) -> None:
        self._keep(locals())


class ConditionalTreeClassifier(TreeClassifier, _Conditional):
    """A conditional inference tree, as partykit's `ctree` grows it. Each split has a p-value.

    Parameters
    ----------
    alpha : float
        A split's p-value, adjusted for the number of columns, must be below this.

    The other arguments are those of `DecisionTreeClassifier`, but a weight counts as cases.
    If y is an ordered categorical, it is tested as ordered.

    Examples
    --------
    >>> rows = [{"sky": "sun"}, {"sky": "rain"}] * 20
    >>> ConditionalTreeClassifier().fit(rows, ["go", "stay"] * 20).predict({"sky": "sun"}).tolist()
    ['go']
    """

    __module__ = "whytree"


class ConditionalTreeRegressor(RateTree, _Conditional):
    """`ConditionalTreeClassifier` for numbers or, with an exposure, for rates."""

    __module__ = "whytree"


class _Chaid(TreeEstimator):
    _learner_class = Chaid

    def __init__(
        self,
        alpha_split: float = 0.05,
        alpha_merge: float = 0.05,
        min_samples_split: float = 20,
        min_samples_leaf: float = 7,
        max_depth: int | None = None,
        *,
        ccp_alpha: float = 0.0,
        categorical_features: Any = "from_dtype",
    ) -> None:
        self._keep(locals())


class CHAIDClassifier(TreeClassifier, _Chaid):
    """Kass's CHAID: categories are merged until all differ, and each group gets a branch.

    Numbers are first cut into tenths. Each split has a p-value.

    Parameters
    ----------
    alpha_split : float
        A split's p-value, adjusted for the merging and for the columns, must be below this.
    alpha_merge : float
        Two categories are merged if the p-value of their difference is above this.

    The other arguments are those of `DecisionTreeClassifier`, but a weight counts as cases.

    Examples
    --------
    >>> rows = [{"sky": "sun"}, {"sky": "rain"}, {"sky": "snow"}] * 20
    >>> CHAIDClassifier().fit(rows, ["go", "stay", "ski"] * 20).get_n_leaves()
    3
    """

    __module__ = "whytree"


class CHAIDRegressor(RegressorMixin, _Chaid):
    """`CHAIDClassifier` for numbers, with F tests."""

    __module__ = "whytree"
