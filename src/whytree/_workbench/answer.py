"""From the page's edits and its picked node to everything that it shows."""

from itertools import pairwise
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct

from whytree._description.tree_wording import TreeWording
from whytree._editing.candidates import ranked_candidates, rows_at
from whytree._editing.history import words_of
from whytree._evaluation.score_tables import score_names
from whytree._model.tree_model import TreeModel
from whytree._pages.node_detail import NodeDetails
from whytree._pages.templates import quoting_code
from whytree._pages.tree_data import TreeData
from whytree._pictures.cards import CardMaker
from whytree._pictures.colouring import colouring_of
from whytree._split_scores.searched_node import SearchedNode
from whytree._split_scores.table import figure_names, figure_text
from whytree._wording.formats import (
    class_name,
    printable,
    score,
)
from whytree._workbench.column_view import ColumnView
from whytree._workbench.cut_offs import cut_offs
from whytree._workbench.workbench import Edits, Stage, Workbench

_MOST_LEAVES, _MOST_VALUES, _MOST_NOTICES, _TREE_WIDTH = 100, 6, 3, 760
_LOWER_IS_BETTER = "brier", "rmse", "mae", "cost", "rps", "deviance", "integrated_brier"

Index = Annotated[int, Meta(ge=0, le=10**9)]


class Question(Struct, forbid_unknown_fields=True):
    edits: Edits = []
    node: Index = 0
    seen: str | None = None  # the fingerprint of the tree in which the node has that number
    column: Index | None = None
    positive: Index | None = None  # the class whose cut-off is shown


def answer(question: Question, workbench: Workbench) -> dict[str, Any]:
    stages, say = workbench.stages(question.edits), workbench.say
    workbench.latest = stage = stages[-1]
    model, target = stage.editor._model, stage.editor._model.target
    maker = CardMaker(TreeWording(model, say, mean_digits=4), colouring_of(model), _MOST_VALUES)
    node = min(question.node, len(model.tree) - 1)
    if question.seen:
        node = workbench.followed(question.node, question.seen, stage)
    steps = [pair for pair in pairwise(stages) if pair[0].editor is not pair[1].editor]
    return {
        "fingerprint": stage.fingerprint,
        "tree": TreeData(maker.cards_around(node, _MOST_LEAVES)).for_screen(_TREE_WIDTH),
        "nNodes": len(model.tree),
        "legend": maker.colouring.legend(say),
        "node": _node(maker, stage, node, question.column),
        "scores": _scores(workbench, stage),
        "history": [_step(workbench, *pair) for pair in steps],
        "notices": _notices(workbench, stage),
        "classes": [
            (value, class_name(target, code)) for code, value in enumerate(target.categories)
        ],
        "cutOffs": _cut_offs(workbench, model, question.positive),
        "roundable": [
            (model.schema[at].name, model.schema[at].kind == "number")
            for at in np.unique(model.tree.feature[np.isfinite(model.tree.threshold)]).tolist()
        ],
    }


def _notices(workbench: Workbench, stage: Stage) -> list[str]:
    say, notices = workbench.say, stage.notices[:_MOST_NOTICES]
    if n_more := len(stage.notices) - len(notices):
        notices.append(say("The terminal has {n:,} more {n:note/notes}.", n=n_more))
    if stage is workbench.first and stage.fingerprint != workbench.in_model_file.fingerprint:
        path = workbench.origin.model_file
        notices.append(say("This is the tree from before {path} was saved over.", path=path))
    return list(map(quoting_code, notices))


def _cut_offs(workbench: Workbench, model: TreeModel, wanted: int | None) -> dict[str, Any] | None:
    if (n_classes := len(model.target.categories)) < 2:
        return None
    positive = model.positive_class() or 0 if wanted is None else min(wanted, n_classes - 1)
    return cut_offs(model, list(workbench.session.samples.values())[-1], positive, workbench.say)


def _node(maker: CardMaker, stage: Stage, node: int, column: int | None) -> dict[str, Any]:
    model, say, sample = maker.model, maker.say, stage.editor._sample
    tree, searched = model.tree, SearchedNode(model, sample, node)
    merit, heading = list(figure_names(model.learner, say).items())[-1]
    ranked = ranked_candidates(searched, say)
    position_of = {name: at for at, name in enumerate(model.schema.names)}
    positions = [position_of[name] for name in ranked.index]
    if column is None or column >= len(model.schema):
        column = positions[0] if tree.is_leaf[node] else int(tree.feature[node])
    is_own = column == tree.feature[node]
    best = searched.scores.columns[column].split if searched.scores else None
    split = tree.split(node) if is_own else best
    here = rows_at(model, sample, node)
    limits = {"max_leaf_nodes": None, "ccp_alpha": 0.0}  # which would hold back any growth
    return {
        "id": node,
        "detail": NodeDetails(maker, sample).facts(node),
        "isLeaf": bool(tree.is_leaf[node]),
        "limits": {name: limits[name] for name in limits if name in model.learner.arguments},
        "answer": model.node_answers[node].item(),
        "merit": heading,
        "candidates": [
            (
                at,
                printable(row.Index),
                figure_text(merit, getattr(row, merit)),
                row.split or row.note,
            )
            for at, row in zip(
                positions, ranked.fillna({"split": "", "note": ""}).itertuples(), strict=True
            )
        ],
        "column": column,
        "canKeep": bool(is_own),
        "canBeSet": bool(tree.is_leaf[node]) and tree.life_table is None,
        "spreads": model.learner.spreads_blanks,
        "view": ColumnView(maker, here, node, column, split).as_data() if len(here.y) else None,
    }


def _change(name: str, new: float, old: float) -> dict[str, str]:
    text = score(name, new - old, is_change=True)
    is_better = (new < old) == (name in _LOWER_IS_BETTER)
    return {
        "text": text,
        "look": "" if not text.strip("-0.") else "holds" if is_better else "fails",
    }


def _scores(workbench: Workbench, stage: Stage) -> dict[str, Any]:
    """Beside each is its change since before the first edit."""
    say, rows = workbench.say, []
    for part, new in stage.scores(stage.positive).items():
        old = workbench.first.scores(stage.positive)[part]
        cells = {n: (score(n, new[n]), _change(n, new[n], old.get(n, np.nan))) for n in new}
        n_rows = len(workbench.session.samples[part].y)
        training, held_out = say("training ({n:,})", n=n_rows), say("held out ({n:,})", n=n_rows)
        rows.append((part, training if part == "training" else held_out, cells))
    return {"names": score_names(say), "rows": rows}


def _step(workbench: Workbench, before: Stage, after: Stage) -> dict[str, Any]:
    """An edit, and what it did to the main score on the rows that judge it."""
    old, new = (list(each.scores(after.positive).values())[-1] for each in (before, after))
    name = "cost" if "cost" in old and "cost" in new else after.editor._model.scoring.judged_by[0]
    words = words_of(after.editor._model.history[-1], workbench.say)
    return {
        "words": words,
        "score": score_names(workbench.say)[name],
        **_change(name, new[name], old[name]),
    }
