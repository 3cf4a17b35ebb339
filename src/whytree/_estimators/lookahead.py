"""Trees of a given depth whose splits are chosen together."""

from typing import Any

from sklearn.base import RegressorMixin

from whytree._estimators.tree_estimator import TreeClassifier, TreeEstimator
from whytree._growth.lookahead.learner import Lookahead


class LookaheadTreeClassifier(TreeClassifier):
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


class LookaheadTreeRegressor(RegressorMixin, TreeEstimator):
    """`LookaheadTreeClassifier` for numbers. The loss is the mean squared error."""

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
