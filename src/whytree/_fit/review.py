"""What `fit` says of a model that may not be what its user wanted."""

import re
from itertools import compress

import numpy as np

from whytree._estimators.unwrap import tree_model_of
from whytree._evaluation.held_out import warn_of_poor_scores
from whytree._fit.procedure import Trained
from whytree._fit.training import ScoredModel
from whytree._growth.fitting import grow_tree
from whytree._model.model import Model
from whytree._model.tree_model import TreeModel
from whytree._table.ordering import in_natural_order, looks_ordered
from whytree._table.schema import Column
from whytree._wording.findings import collect_findings, notify, warn
from whytree._wording.phrases import Message
from whytree._wording.shell import shell_line

_MOST_TEXTBOOK_ROWS = 1000  # nobody checks a larger table against a book
_WEIGHT_NAME = re.compile(
    r"(?i)freq|(?:sampl(?:e|ing)|survey|case)[ _.]?(?:weight|wt)s?|[pf]weight|频数|权重"
)


def review_fit(scored: ScoredModel) -> None:
    model = scored.trained.model
    if isinstance(model, TreeModel):
        _warn_of_trivial_tree(model)
    if model.target.is_several:
        _warn_of_scales(model)
    else:
        _suggest_ordered_target(model)
    for part in scored.parts:
        _review_target(part)


def suggest_textbook_variant(trained: Trained) -> None:
    if len(trained.rows.y) > _MOST_TEXTBOOK_ROWS:
        return
    learner = tree_model_of(trained.model).learner
    with collect_findings():
        sample = learner.prepare(*trained.rows)
        own, other = (
            grow_tree(learner.with_arguments(variant=each), sample) for each in ("j48", "textbook")
        )
    ours, theirs = ([tree.parent, tree.feature, tree.threshold] for tree in (own, other))
    if not np.array_equal(ours, theirs, equal_nan=True):
        notify(
            "differs_from_textbook",
            "This is the tree of Weka's J48, whose extra rules give another tree here than the "
            "textbook's C4.5. For that one, pass --variant textbook. To match a tree grown by "
            "hand, also pass --prune none --min-cases 1.",
        )


def _warn_of_scales(model: Model) -> None:
    if model.target.parts[0].categories or model.learner.estimates_by == "teacher":
        return
    variances = {part.target.name: part.training_tally[1] for part in model.parts}
    if small := [name for name, own in variances.items() if 10 * own < max(variances.values())]:
        warn(
            "targets_on_other_scales",
            "CART and forests add up the targets' variances, so the splits all but ignore "
            "{columns:some}. Put the targets on one scale, or pass --algorithm distilled, which "
            "does.",
            columns=small,
        )


def _review_target(scored: ScoredModel) -> None:
    model, scores = scored.trained.model, scored.scores
    if directions := model.learner.arguments.get("monotonic_cst"):
        _report_directions(model, directions)
    if scores["scored_on"] != "train":
        warn_of_poor_scores(model, scored.score_table)
    if not model.design.columns.names.keys() & {"weight", "count"}:
        _suggest_weights(model)
    if not model.learner.is_multiway:
        for column in compress(model.schema, model.is_used):
            _suggest_order(column)


def _suggest_ordered_target(model: Model) -> None:
    if (
        model.target.ranks is None
        and model.target.n_outputs > 2
        and looks_ordered(model.target.categories)
    ):
        notify(
            "looks_ordered",
            "The target {column!r} looks like grades, but is taken as classes with no order. For "
            "the order {values:some6}, pass --ordered {flag}.",
            column=model.target.name,
            values=in_natural_order(model.target.categories),
            flag=shell_line(model.target.name),
        )


def _suggest_weights(model: Model) -> None:
    for column in (*model.schema, model.target):
        if _WEIGHT_NAME.fullmatch(column.name):
            warn(
                "looks_like_weights",
                "Each row was counted once. If {column!r} tells how many identical rows a line is, "
                "pass it as --count. If it tells how many of the population, pass it as --weight.",
                column=column.name,
            )


def _suggest_order(column: Column) -> None:
    values = column.categories
    if column.kind == "category" and len(values) > 2 and looks_ordered(values):
        notify(
            "looks_ordered",
            "Column {column!r} looks like grades, but is split as if its values had no order. To "
            "cut it only in the order {values:some6}, pass --ordered {flag}.",
            column=column.name,
            values=in_natural_order(values),
            flag=shell_line(column.name),
        )


def _warn_of_trivial_tree(model: TreeModel) -> None:
    if len(model.tree) == 1:
        warn("single_leaf", "The tree is a single leaf: no split was worth making or keeping.")
    if not model.target.is_several and len(set(model.node_answers[model.tree.is_leaf])) == 1:
        model.scoring.warn_if_constant()


def _report_directions(model: Model, directions: dict[str, int]) -> None:
    """Say what each sign of --monotonic means, and whether the signs shut their columns out."""
    target = model.target
    label = target.label(target.categories[-1]) if target.categories else target.name
    rising, falling = ([n for n, given in directions.items() if given == sign] for sign in (1, -1))
    for columns, way in (rising, Message("rise")), (falling, Message("fall")):
        if columns and target.categories:
            notify(
                "monotonic_direction",
                "--monotonic: the probability of {label!r} can only {way} with {columns:some}.",
                label=label,
                way=way,
                columns=columns,
            )
    constrained = np.isin(model.schema.names, rising + falling)
    if constrained.any() and not model.is_used[constrained].any():
        warn(
            "monotonic_unused",
            "None of the --monotonic columns is used, as happens when their signs are reversed. 1 "
            "means that the prediction of {label!r} rises with a column, and -1 that it falls.",
            label=label,
        )
