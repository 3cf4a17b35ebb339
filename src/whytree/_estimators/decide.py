"""`decide`: from a model's probabilities to a decision."""

from dataclasses import replace
from typing import Any

from whytree._estimators.unwrap import model_of, with_model
from whytree._model.model import Model, TreeModel
from whytree._model.target import Aim
from whytree._tuning.cut_offs import aim_from, cut_off_for, threshold_of
from whytree._words import notify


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
) -> Any:
    """A copy of a classifier that gives a row `positive` if its probability is above a cut-off.

    Any other row gets the likeliest other class. The copy has `positive_` and `threshold_`, and
    every output follows them. `predict_proba` does not change. Set the cut-off in one way:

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
    """
    fitted = model_of(model)
    fitted.target.require_classes("A decision")
    aim = aim_from(
        {
            "cost": cost,
            "threshold": threshold,
            "flag_share": flag_share,
            "min_sensitivity": min_sensitivity,
            "min_specificity": min_specificity,
        },
        confidence,
    )
    return with_model(model, decided(fitted, positive, aim, X, y))


def decided(model: Model, positive: Any, aim: Aim, X: Any, y: Any) -> Model:
    code = model.target.index_of(positive)
    if model.target.n_classes < 2:
        raise ValueError("A decision needs two classes or more, but the model has only one.")
    if X is None and y is not None:
        raise ValueError("y was given without X.")
    sample = None if y is None else replace(model.sample(X, y), table=model.table(X))
    matrix = sample.matrix if sample else None if X is None else model.encode(X)
    if aim.kind == "cost" and model.learner.class_weight is not None:
        notify(
            "The model's class weights have already bent its probabilities, so the cost counts on "
            "top of them. For true probabilities, fit without class weights."
        )
    model = model.with_cut_off(cut_off_for(model, code, aim, matrix, sample))
    if isinstance(model, TreeModel) and threshold_of(aim) is None:
        _warn_if_all_are_flagged(model, code)
    return model


def _warn_if_all_are_flagged(model: TreeModel, positive: int) -> None:
    if (model.node_classes[model.tree.is_leaf] == positive).all():
        notify("This can be met only by flagging every row, as no leaf is safe enough to pass.")
