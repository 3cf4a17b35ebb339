"""`decide`: from a model's probabilities to a decision."""

from typing import Any

from whytree._estimators.unwrap import model_of, with_model
from whytree._model.given_rows import rows_given
from whytree._tuning.cut_offs import goal_from
from whytree._tuning.deciding import decided
from whytree._wording.findings import WhytreeError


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
    """A copy of a classifier that gives a row `positive` if its probability is above a cut-off.

    Any other row gets the likeliest other class. The copy has `positive_` and `threshold_`, and
    every output follows them. `predict_proba` does not change. Fitting the copy again, or a clone
    of it, sets its cut-off anew in the same way. Set the cut-off in one way:

    Parameters
    ----------
    cost : float
        How many false alarms one missed positive costs. The cut-off is 1 / (1 + cost).
    threshold : float
        The cut-off itself. With none of these arguments, it is 0.5.
    flag_share : float
        Flag at most this share of X or, without X, of a tree's training rows.
    min_sensitivity, min_specificity : float
        A rate that must hold on new rows, with `confidence`. X and y are either held-out rows, or
        just the training rows, which are then predicted out of fold.
    sample_weight, frequency, groups
        How X was sampled, as for `evaluate`.
    """
    if model_of(model).learner.is_rule_set:
        raise WhytreeError(
            "rules_decide",
            "A rule set flags the rows that any rule hits, so it takes no other cut-off. Fit it "
            "with cost, flag_share or min_sensitivity.",
        )
    fitted = model_of(model)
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
