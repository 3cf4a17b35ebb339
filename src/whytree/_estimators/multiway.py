"""ID3 and C4.5."""

from typing import Any

from whytree._estimators.tree_estimator import TreeClassifier
from whytree._growth.multiway.learners import C45, ID3


class ID3Classifier(TreeClassifier):
    """Quinlan's ID3: information gain, and a branch for each category.

    Numbers are cut at midpoints. A row with a blank goes down every branch in proportion.

    Parameters
    ----------
    criterion : "entropy" or "gini"
        With "gini", this is the multiway "CART" of many tutorials.
    min_gain : float
        A split needs a gain above this.

    The other arguments are those of `DecisionTreeClassifier`, but a weight counts as cases.
    """

    __module__ = "whytree"
    _learner_class = ID3

    def __init__(
        self,
        *,
        criterion: str = "entropy",
        min_gain: float = 0.0,
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        class_weight: Any = None,
        ccp_alpha: float = 0.0,
        categorical_features: Any = "from_dtype",
    ) -> None:
        self._keep(locals())


class C45Classifier(TreeClassifier):
    """Quinlan's C4.5: gain ratio, fractional blanks and error-based pruning.

    Parameters
    ----------
    variant : "j48" or "textbook"
        "j48" grows the tree of Weka's J48. "textbook" leaves out its refinements, and with
        `pruned=False, min_cases=1` grows the tree that a student gets by hand.
    pruned : bool
        Whether to prune by estimated errors.
    confidence : float
        Above 0 and at most 0.5. A smaller value prunes more.
    min_cases : int
        A split needs at least two branches with this many cases.
    subtree_raising : bool
        Whether pruning may replace a node by its largest child.

    The other arguments are those of `DecisionTreeClassifier`, but a weight counts as cases.
    """

    __module__ = "whytree"
    _learner_class = C45

    def __init__(
        self,
        *,
        variant: str = "j48",
        pruned: bool = True,
        confidence: float = 0.25,
        min_cases: int = 2,
        subtree_raising: bool = True,
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        class_weight: Any = None,
        ccp_alpha: float = 0.0,
        categorical_features: Any = "from_dtype",
    ) -> None:
        self._keep(locals())
