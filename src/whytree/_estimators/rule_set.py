"""A short list of rules as a classifier."""

from typing import Any, Self

from whytree._estimators.ensemble_estimator import EnsembleClassifier
from whytree._growth.fitting import fit_model
from whytree._growth.rule_set.learner import USUAL_LIFT, RuleLearner
from whytree._model.rule_set import RuleSet
from whytree._runtime.arrays import Array
from whytree._wording.docstrings import documented


@documented
class RuleSetClassifier(EnsembleClassifier):
    """A short list of independent rules. A row that any of them covers gets the positive class.

    A rule covers only what its words say: never a new category, and a missing value only if it says
    "or missing". `whytree.rules` lists and checks the rules. A limit that no list can meet is
    refused, with the nearest that one can.

    Parameters
    ----------
    max_rules : int
        The most rules.
    max_conditions : int
        The most conditions in a rule.
    min_support : float
        The least share of the rows that a rule covers.
    min_lift : float
        The least positive rate of a rule, and of the rows that it adds, over that of all rows.
    flag_share : float or None
        The greatest share of the training rows that the whole list flags.
    positive : class label or None
        The class to flag. By default, of two classes, 1 or the rarer.
    cost : float or None
        How many false alarms a missed positive costs. A rule must pay for the rows that it adds.
    min_sensitivity : float or None
        The list ends once it catches this share of the training positives. Unlike in `decide`, that
        promises nothing about new rows.
    round_to : "auto", dict or None
        Round the thresholds before the rules are tested, by a step for each column.

    Notes
    -----
    The candidates are the nodes of 80 shallow trees. Each grows on half of the rows or groups, of
    at most 100,000 rows. A candidate stays only if its rate on the other half is above the table's,
    at a false discovery rate of 5%. So pure noise nearly always gives an empty list, with a
    warning.

    Rules are then chosen in order, by the positives that each adds for the rows that it flags. What
    a rule adds must be at least a fifth of its rows, and reach `min_lift` on its other half too.

    `predict_proba` is a logistic regression on which rules cover a row. `decide` does not take a
    rule set.

    Examples
    --------
    >>> import whytree
    >>> late = list(range(10)) * 20
    >>> model = whytree.RuleSetClassifier().fit({"late": late}, [n > 7 for n in late])
    >>> print(whytree.export_text(model))
    1. late > 7.5
    """

    __module__ = "whytree"
    _learner_class = RuleLearner
    _decision = None  # as its own arguments decide
    n_jobs = None

    def __init__(
        self,
        max_rules: int = 10,
        max_conditions: int = 3,
        min_support: float = 0.01,
        min_lift: float = USUAL_LIFT,
        flag_share: float | None = None,
        positive: Any = None,
        random_state: Any = 0,
        *,
        cost: float | None = None,
        min_sensitivity: float | None = None,
        round_to: Any = None,
        categorical_features: Any = "from_dtype",
    ) -> None:
        self._keep(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Mine and choose the rules.

        Returns
        -------
        self
        """
        learner = self._learner()
        model: Any = fit_model(learner, learner.prepare(X, y, sample_weight))
        return self._adopt(model)

    def fired(self, X: Any) -> Array:
        """Find which rules cover each row.

        Returns
        -------
        ndarray of bool, of shape (rows, rules)
        """
        model = self._fitted()
        assert isinstance(model, RuleSet)
        return self._over_rows(X, model.fired).T

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class, tags.classifier_tags.poor_score = False, True
        return tags
