"""`decide`: from a model's probabilities to a decision."""

from typing import Any

from whytree._estimators.unwrap import model_of, with_model
from whytree._model.given_rows import rows_given
from whytree._tuning.cut_offs import goal_from
from whytree._tuning.deciding import decided
from whytree._wording.docstrings import documented
from whytree._wording.findings import WhytreeError


@documented
def decide(
    model: Any,
    X: Any = None,
    y: Any = None,
    *,
    positive: Any,
    cost: float | None = None,
    threshold: float | None = None,
    flag_share: float | None = None,
    min_sensitivity: float | None = None,
    min_specificity: float | None = None,
    confidence: float = 0.9,
    sample_weight: Any = None,
    frequency: bool = False,
    groups: Any = None,
) -> Any:
    """Give a classifier a cut-off, above which a row gets the positive class.

    Any other row gets the likeliest other class. Pass one of `cost`, `threshold`, `flag_share`,
    `min_sensitivity` and `min_specificity`. With none, the cut-off is 0.5.

    Parameters
    ----------
    X : table or None
        The rows on which to choose the cut-off, for the last three of those.
    y : array-like or None
        Their target.
    positive : class label
        The class to flag.
    cost : float or None
        How many false alarms one missed positive costs. The cut-off is 1 / (1 + cost).
    threshold : float or None
        The cut-off itself.
    flag_share : float or None
        Flag at most this share of X or, without X, of a tree's training rows. The rows of a leaf go
        together.
    min_sensitivity : float or None
        Catch at least this share of new positives.
    min_specificity : float or None
        Leave at least this share of new negatives unflagged.
    confidence : float
        How sure to be of either of those two.

    Returns
    -------
    estimator
        A copy with `positive_` and `threshold_`. Its predictions, rules, pictures, file and exports
        follow the cut-off, and `predict_proba` is unchanged. Fitting it again, or a clone of it,
        sets the cut-off anew in the same way.

    Notes
    -----
    A minimum is a promise about new rows. Its cut-off is an order statistic, by the Neyman-Pearson
    umbrella algorithm (Tong, Feng and Li, 2018). Promising 90% takes at least 22 positives, and 95%
    takes 45; with weights or groups, those are effective rows. On independent, unweighted held-out
    rows, the guarantee is exact. If X includes training rows, they are predicted out of five folds
    instead, which holds about as often.

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.DecisionTreeClassifier().fit([[0]] * 4, ["bad", "good", "good", "good"])
    >>> policy = whytree.decide(tree, positive="bad", cost=4)
    >>> policy.threshold_, policy.predict([[0]]).tolist()
    (0.2, ['bad'])
    """
    fitted = model_of(model)
    if fitted.learner.is_rule_set:
        raise WhytreeError(
            "rules_decide",
            "A rule set flags the rows that any rule hits, so it takes no other cut-off. Fit it "
            "with cost, flag_share or min_sensitivity.",
        )
    fitted.target.require_classes("A decision")
    goal = goal_from(
        {
            "cost": cost,
            "threshold": threshold,
            "flag_share": flag_share,
            "min_sensitivity": min_sensitivity,
            "min_specificity": min_specificity,
        },
        confidence,
    )
    if X is None and y is not None:
        raise WhytreeError("needs_rows", "y was given without X.")
    rows = None if X is None else rows_given(fitted, X, y, sample_weight, frequency, groups)[0]
    return with_model(model, decided(fitted, positive, goal, rows))
