"""What `explain` returns."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Step(NamedTuple):
    """What a row's route asked about one column.

    Attributes
    ----------
    column : str
        The column's name.
    value : object
        The row's own value, or None if it is missing.
    condition : str
        The condition of the branch that the row took.
    text : str
        Both in words, with how a missing or unseen value was routed.

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.DecisionTreeClassifier().fit({"x": [1, 9]}, ["ok", "ill"])
    >>> whytree.explain(tree, {"x": 7})[0].steps[0].condition
    'x > 5'
    """

    column: str
    value: Any
    condition: str
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Reason:
    """One row's prediction and how it came about. It prints as a sentence.

    Attributes
    ----------
    prediction : class label or float
        As `predict` gives it.
    steps : list of Step
        One for each column that the row's route asked about. For an ensemble, the five columns that
        contributed most. For a rule set, each condition of the rules that cover the row.
    leaf : int
        The leaf's number, or -1 for an ensemble or a rule set. If a missing value spread the row
        over several leaves, it is the one that got most.
    shares : dict
        By leaf, the share of the row that reached it.
    baseline : float or None
        With Shapley values: the output that is expected of any row.
    contributions : dict
        With Shapley values: each column's. With `baseline`, they add up to the predicted number
        (its logarithm for a log link), a forest's probability of the predicted class, or boosting's
        score for that class.

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.DecisionTreeClassifier().fit({"x": [1, 9]}, ["ok", "ill"])
    >>> reason = whytree.explain(tree, {"x": 7})[0]
    >>> reason.prediction, reason.leaf
    ('ill', 2)
    """

    prediction: Any
    steps: list[Step]
    leaf: int
    shares: dict[int, float]
    _sentence: str = field(repr=False)
    baseline: float | None = None
    contributions: dict[str, float] = field(default_factory=dict)

    def __str__(self) -> str:
        return self._sentence


Reason.__module__ = "whytree"
