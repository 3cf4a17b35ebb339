"""From the page's edits and its picked node to everything that it shows."""

from itertools import pairwise
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct

from whytree._description.tree_wording import TreeWording
from whytree._editing.candidates import ranked_candidates, rows_at
from whytree._editing.history import words_of
from whytree._evaluation.score_tables import score_names
from whytree._fit.edit_session import compared_scores
from whytree._model.cut_off import CLASS_TIE, roundest_between
from whytree._pages.node_detail import NodeDetails
from whytree._pages.tree_data import TreeData
from whytree._pictures.cards import CardMaker
from whytree._pictures.colouring import colouring_of
from whytree._split_scores.searched_node import SearchedNode
from whytree._split_scores.table import figure_names, figure_text
from whytree._wording.formats import (
    class_name,
    fine_percent,
    percent,
    printable,
    score,
)
from whytree._workbench.column_view import ColumnView
from whytree._workbench.workbench import Edits, Stage, Workbench

_MOST_LEAVES, _MOST_VALUES, _MOST_CANDIDATES, _TREE_WIDTH = 100, 6, 60, 760
_LOWER_IS_BETTER = "brier", "rmse", "mae", "cost", "rps", "deviance", "integrated_brier"

Index = Annotated[int, Meta(ge=0, le=10**9)]


class Question(Struct, forbid_unknown_fields=True):
    edits: Edits = []
    node: Index = 0
    column: Index | None = None


def answer(question: Question, workbench: Workbench) -> dict[str, Any]:
    stages, say = workbench.stages(question.edits), workbench.say
    workbench.latest = stage = stages[-1]
    model = stage.editor._model
    maker = CardMaker(TreeWording(model, say, mean_digits=4), colouring_of(model), _MOST_VALUES)
    node = min(question.node, len(model.tree) - 1)
    route = frozenset(model.tree.path_to(node)[:-1])
    cards = maker.cards(0, model.tree.readable_depth(_MOST_LEAVES), route | {node})
    return {
        "tree": TreeData(cards).for_screen(_TREE_WIDTH),
        "nNodes": len(model.tree),
        "legend": maker.colouring.legend(say),
        "node": _node(maker, stage, node, question.column),
        "scores": _scores(workbench, stage),
        "history": [_step(workbench, *pair) for pair in pairwise(stages)],
        "notices": stage.notices,
        "gains": _gains(maker, stage),
        "roundable": [
            (model.schema[at].name, model.schema[at].kind == "number")
            for at in np.unique(model.tree.feature[np.isfinite(model.tree.threshold)]).tolist()
        ],
        "isSaved": stage is workbench.saved,
    }


def _node(maker: CardMaker, stage: Stage, node: int, column: int | None) -> dict[str, Any]:
    model, say, sample = maker.model, maker.say, stage.editor._sample
    tree, target, searched = model.tree, model.target, SearchedNode(model, sample, node)
    merit, heading = list(figure_names(model.learner, say).items())[-1]
    ranked = ranked_candidates(searched, say).head(_MOST_CANDIDATES)
    positions = list(map(model.schema.names.index, ranked.index))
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
        "depth": int(tree.layout.depth[node : node + tree.layout.size[node]].max()),
        "limits": {name: limits[name] for name in limits if name in model.learner.arguments},
        "answer": model.node_answers[node].item(),
        "classes": [
            (value, class_name(target, code)) for code, value in enumerate(target.categories)
        ],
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
        "canKeep": bool(is_own and tree.layout.n_children[node] == 2),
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
    for part, evaluation in stage.evaluations.items():
        old, new = compared_scores(workbench.first.evaluations[part]), compared_scores(evaluation)
        cells = {n: (score(n, new[n]), _change(n, new[n], old.get(n, np.nan))) for n in new}
        n_rows = len(workbench.session.samples[part].y)
        training, held_out = say("training ({n:,})", n=n_rows), say("held out ({n:,})", n=n_rows)
        rows.append((part, training if part == "training" else held_out, cells))
    return {"names": score_names(say), "rows": rows}


def _step(workbench: Workbench, before: Stage, after: Stage) -> dict[str, Any]:
    """An edit, and what it did to the main score on the rows that judge it."""
    if after.editor is before.editor:
        return {"words": " ".join(after.notices), "score": "", "text": "", "look": ""}
    old, new = (compared_scores(list(each.evaluations.values())[-1]) for each in (before, after))
    name = "cost" if "cost" in old and "cost" in new else after.editor._model.scoring.judged_by[0]
    words = words_of(after.editor._model.history[-1], workbench.say)
    return {
        "words": words,
        "score": score_names(workbench.say)[name],
        **_change(name, new[name], old[name]),
    }


def _gains(maker: CardMaker, stage: Stage) -> dict[str, Any] | None:
    """Each place at which the cut-off can lie, from flagging no row to flagging all."""
    model, say, positive = maker.model, maker.say, maker.colouring.positive
    evaluation = list(stage.evaluations.values())[-1]
    if positive is None or evaluation.gains.empty:
        return None
    gains = evaluation.gains.fillna({"caught": 0.0})
    risks = np.concatenate([[1.0], gains["predicted"], [0.0]])
    shares, caught = (np.append(0, gains[name]) for name in ("cumulative_share", "caught"))
    now = model.target.cut_off.threshold if model.target.cut_off else 0.5
    points: list[tuple[float, float, float, str]] = []
    current = 0
    for at, (above, below) in enumerate(pairwise(risks.tolist())):
        if above - below > 4 * CLASS_TIE or not at:
            current = len(points) if above > now else current
            threshold = now if below <= now < above else roundest_between(below, above)
            words = say(
                "Above {threshold}: flags {share}, catches {caught}",
                threshold=fine_percent(threshold),
                share=percent(shares[at]),
                caught=percent(caught[at]),
            )
            points.append((shares[at], caught[at], threshold, words))
    return {"points": points, "current": current, "positive": model.target.decode(positive)}
