"""A short list of rules as a classifier."""

from typing import Any, Self

from whytree._estimators.ensemble_estimator import EnsembleClassifier
from whytree._growth.fitting import fit_model
from whytree._growth.rule_set.learner import USUAL_LIFT, RuleLearner
from whytree._model.rule_set import RuleSet
from whytree._runtime.arrays import Array


class RuleSetClassifier(EnsembleClassifier):
    """A few independent rules, any of which gives a row the `positive` class.

    The rules are mined from many shallow trees, tested on the rows that did not grow them, and
    chosen in order by what each adds. `whytree.rules` lists them.

    Parameters
    ----------
    max_rules, max_conditions : int
    min_support : float
        The least share of the rows that a rule hits.
    min_lift : float
        The least rate of a rule, and of the rows that it adds, over that of all rows.
    flag_share : float or None
        The greatest share of the training rows that the whole list flags.
    positive : a class
        By default, of two classes, 1 or the rarer.
    random_state : int, RandomState or None
    cost : float or None
        How many false alarms a missed positive costs. A rule must pay for the rows that it adds.
    min_sensitivity : float or None
        The list ends once it catches this share of the training positives.
    round_to : None, "auto" or a dict of each column's step
        Rounds the thresholds, before the rules are tested.

    Examples
    --------
    >>> rows = [{"late": late} for late in range(10)] * 20
    >>> model = RuleSetClassifier().fit(rows, [row["late"] > 7 for row in rows])
    >>> model.fired([{"late": 1}, {"late": 9}]).tolist()
    [[False], [True]]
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
        """Mine and choose the rules. X may hold numbers, text, dates and blanks."""
        learner = self._learner()
        model: Any = fit_model(learner, learner.prepare(X, y, sample_weight))
        return self._adopt(model)

    def fired(self, X: Any) -> Array:
        """[row, rule]: whether the rule hits the row."""
        model = self._fitted()
        assert isinstance(model, RuleSet)
        return self._over_rows(X, model.fired).T

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class, tags.classifier_tags.poor_score = False, True
        return tags
