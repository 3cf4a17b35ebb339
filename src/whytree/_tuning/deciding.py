"""Giving a model a cut-off."""

from dataclasses import replace
from typing import Any

from whytree._model.cut_off import CutOffGoal
from whytree._model.model import Model
from whytree._model.rows import Rows
from whytree._model.sample import Sample
from whytree._model.tree_model import TreeModel
from whytree._model.widening import with_unused_values
from whytree._tuning.cut_offs import cut_off_for, threshold_of
from whytree._wording.findings import WhytreeError, warn


def decided(model: Model, positive: Any, goal: CutOffGoal, rows: Rows | None) -> Model:
    """By a user's rows, if there are any."""
    if rows is None or rows.y is None:
        return decided_on(
            model, positive, goal, rows and model.unlabelled_sample(rows.X, rows.design)
        )
    model = with_unused_values(model, rows.X)  # as its learner may have to grow it again
    return decided_on(
        model, positive, goal, replace(model.sample(*rows), table=model.table(rows.X))
    )


def decided_on(model: Model, positive: Any, goal: CutOffGoal, sample: Sample | None) -> Model:
    code = model.target.index_of(positive)
    if model.target.n_outputs < 2:
        raise WhytreeError(
            "constant_target", "A decision needs two classes or more, but the model has only one."
        )
    if goal.kind == "cost" and model.learner.class_weight is not None:
        warn(
            "cost_on_class_weights",
            "The model's class weights have already bent its probabilities, so the cost counts on "
            "top of them. For true probabilities, fit without class weights.",
        )
    model = model.with_cut_off(cut_off_for(model, code, goal, sample))
    if (
        isinstance(model, TreeModel)
        and threshold_of(goal) is None
        and (model.node_answers[model.tree.is_leaf] == code).all()
    ):
        warn(
            "every_row_flagged",
            "This can be met only by flagging every row, as no leaf is safe enough to pass.",
        )
    return model
