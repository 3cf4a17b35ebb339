"""Conditional inference trees and CHAID."""

from typing import Any

from sklearn.base import RegressorMixin

from whytree._estimators.rates import RateTree
from whytree._estimators.tree_estimator import TreeClassifier, TreeEstimator
from whytree._growth.tested.learners import Chaid, Conditional
from whytree._wording.docstrings import documented, documented_like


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


@documented
class ConditionalTreeClassifier(TreeClassifier, _Conditional):
    """A conditional inference tree, as partykit's `ctree` grows it. Each split has a p-value.

    It follows Hothorn, Hornik and Zeileis (2006). An ordered categorical y is tested as ordered.

    Parameters
    ----------
    alpha : float
        The significance level. A p-value is first adjusted for k columns, as 1 - (1 - p)^k.

    Notes
    -----
    A node takes the column with the least p-value, by a chi-square test of its association with the
    target, and then that column's best cut or subset. Each side needs 1% of the node. If that
    allows no split, the second column is tried, and its p-value is shown.

    The statistics and leaves are partykit's, with four differences. A threshold is the midpoint
    between two values. A column is tested on the rows that have a value, and missing values then go
    to the side that suits them, not to a random one. A constant column never counts among the k.
    Above 16 categories, only the subsets along one order are tried; for a number or two classes,
    the best is among those unless a size limit rules it out.

    A `sample_weight` counts as that many cases, unless there is an exposure. With an exposure, or
    with the `weight` or `group` of `whytree.fit`, each statistic is divided by its design effect
    (Rao and Scott, 1981), and the size limits count rows. The evidence is then the rows and not the
    events, so a table that is summed to a few cells shows little. Use CART for that.

    Examples
    --------
    >>> import whytree
    >>> X, y = {"sky": ["sun", "rain"] * 20}, ["go", "stay"] * 20
    >>> print(whytree.export_text(whytree.ConditionalTreeClassifier().fit(X, y)))
    |--- sky = rain  [χ²(1) = 39, p = 4.24e-10]
    |   |--- class: stay (20 rows, 100% stay)
    |--- sky = sun
    |   |--- class: go (20 rows, 100% go)
    """

    __module__ = "whytree"


@documented_like(ConditionalTreeClassifier)
class ConditionalTreeRegressor(RateTree, _Conditional):
    """A conditional inference tree for a number or, given an `exposure` in `fit`, for a rate.

    See `ConditionalTreeClassifier` for the method.

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.ConditionalTreeRegressor().fit({"sky": ["sun", "rain"] * 20}, [10, 4] * 20)
    >>> tree.predict({"sky": "rain"}).tolist()
    [4.0]
    """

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


@documented
class CHAIDClassifier(TreeClassifier, _Chaid):
    """CHAID (Kass, 1980): merges a column's categories until all differ, and gives each group a
    branch.

    The test is Pearson's chi-square, or an F test of the ranks if y is an ordered categorical.
    Weights count as in `ConditionalTreeClassifier`.

    Parameters
    ----------
    alpha_split : float
        The significance level of a split. Its p-value is first adjusted for the merging and for the
        number of columns, by Bonferroni's method.
    alpha_merge : float
        Two categories are merged if the p-value of their difference is above this.

    Notes
    -----
    Each number is first cut into tenths of the training rows. At each node, the two most alike
    categories are merged until all pairs differ, or two groups are left. Tenths and ordered
    categories merge only with their neighbours. Missing values can join any group, or stay apart. A
    group that is too small then joins the one most like it. Merged groups are not split again. A
    column with over 200 categories at a node has its rarest pooled first.

    SPSS does not adjust for the number of columns, and so splits more often on noise.

    Examples
    --------
    >>> import whytree
    >>> X, y = {"sky": ["sun", "rain", "snow"] * 20}, ["go", "stay", "ski"] * 20
    >>> whytree.CHAIDClassifier().fit(X, y).get_n_leaves()
    3
    """

    __module__ = "whytree"


@documented_like(CHAIDClassifier)
class CHAIDRegressor(RegressorMixin, _Chaid):
    """CHAID for a number, with F tests. See `CHAIDClassifier` for the method.

    Examples
    --------
    >>> import whytree
    >>> X, y = {"sky": ["sun", "rain", "snow"] * 20}, [10, 4, 1, 11, 5, 0] * 10
    >>> whytree.CHAIDRegressor().fit(X, y).predict({"sky": "rain"}).tolist()
    [4.5]
    """

    __module__ = "whytree"
