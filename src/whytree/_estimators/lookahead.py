"""Trees of a given depth whose splits are chosen together."""

from typing import Any

from sklearn.base import RegressorMixin

from whytree._estimators.tree_estimator import TreeClassifier, TreeEstimator
from whytree._growth.lookahead.learner import Lookahead
from whytree._wording.docstrings import documented, documented_like


@documented
class LookaheadTreeClassifier(TreeClassifier):
    """A shallow tree whose splits are chosen together, and not one at a time.

    It minimises the training loss plus `ccp_alpha` for each leaf, and on that objective is never
    worse than CART under the same limits.

    Parameters
    ----------
    max_depth : int
        From 1 to 12. The search gains most at depths 2 to 5.
    criterion : {"errors", "gini"}
        The loss: the share of the weight that is misclassified, with Gini impurity to break ties;
        or Gini impurity. With rare classes, use "gini" or `class_weight`.
    effort : float or "full"
        How hard to search. Time grows about in proportion, and the result is the same on every run.
        "full" finds the optimum to about eight digits, and suits only small tables or depth 2.
        Where CART's search of category subsets is a heuristic, that of a last split is too.
    time_limit : float or None
        Seconds after which the best tree so far is kept. The result then depends on the machine.
    ccp_alpha : float
        The cost of a leaf, in units of the loss. With "errors", 0.01 asks each leaf to correct 1%
        of the rows.

    Notes
    -----
    The search starts from CART's tree, and solves two levels exactly: a cut moves along a column,
    each side's best split is read from its histogram, and a bound rules out most cuts unseen. At
    the usual effort this covers the 32 most promising columns, or 128 in a tree of depth 2. Higher
    nodes try several first splits, each with a rough search below it, and the leaders get a close
    one. Last, with both subtrees fixed, the split that best sends each row to the side that suits
    it replaces the old one, for as long as that helps.

    `tree_.impurity` and the importances use Gini impurity even with "errors", since a split that
    prepares others may correct no error itself.

    Examples
    --------
    >>> import whytree
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], ["same", "other", "other", "same"]
    >>> whytree.LookaheadTreeClassifier(max_depth=2).fit(X, y).score(X, y)
    1.0
    """

    __module__ = "whytree"
    _learner_class = Lookahead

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
        self._keep(locals())


@documented_like(LookaheadTreeClassifier)
class LookaheadTreeRegressor(RegressorMixin, TreeEstimator):
    """A shallow regression tree whose splits are chosen together, as in `LookaheadTreeClassifier`.

    Parameters
    ----------
    criterion : {"squared_error"}
        The loss is the mean squared error.
    ccp_alpha : float
        The cost of a leaf, in units of the loss.

    Examples
    --------
    >>> import whytree
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 5, 5, 0]
    >>> whytree.LookaheadTreeRegressor(max_depth=2).fit(X, y).predict(X).tolist()
    [0.0, 5.0, 5.0, 0.0]
    """

    __module__ = "whytree"
    _learner_class = Lookahead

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
        self._keep(locals())
