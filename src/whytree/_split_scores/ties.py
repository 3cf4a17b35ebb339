"""The ties at a node, which are why a tree made by hand can differ from ours and still be right."""

import numpy as np

from whytree._description.tree_wording import TreeWording
from whytree._split_scores.searched_node import SearchedNode
from whytree._split_scores.table import figure_names
from whytree._wording.formats import class_name, printable
from whytree._wording.phrases import Translator

_ROUNDING, _MOST_NAMED = 1e-9, 6


def ties_at(searched: SearchedNode, say: Translator) -> list[str]:
    model, scores, column = searched.model, searched.scores, searched.chosen
    if scores is None or model.learner.measure.is_tested:
        return []
    if column < 0:
        return _of_classes(searched, say)
    if not searched.is_best:
        return []
    merit, name = list(figure_names(model.learner, say).items())[-1]
    merits = searched.figures()[merit].to_numpy()
    tied = [
        printable(model.schema[at].name)
        for at in np.flatnonzero(np.isclose(merits, merits[column], _ROUNDING, 0)).tolist()
        if scores.columns[at].stop_reason is None
    ]
    lines = []
    if len(tied) > 1:
        lines.append(
            say(
                "Tie: the same {figure} for {columns:list}. The first column wins.",
                columns=_few(tied),
                figure=name,
            )
        )
    return lines + _of_thresholds(searched, "gain" if merit == "gain_ratio" else merit, say)


def _of_thresholds(searched: SearchedNode, merit: str, say: Translator) -> list[str]:
    model, column = searched.model, searched.model.schema[searched.chosen]
    # The detail of a number is in squared error, whatever the criterion.
    if column.is_categorical or model.learner.criterion in ("absolute_error", "poisson"):
        return []
    cuts = searched.detail(searched.chosen)
    cuts = cuts[cuts["chosen"].cummax()]
    if cuts.empty:
        return []
    tied = cuts["threshold"][np.isclose(cuts[merit], cuts[merit].iloc[0], _ROUNDING, 0)]
    if len(tied) < 2:
        return []
    return [
        say(
            "Tie: {column} gains as much at {thresholds:list}. The lowest threshold wins.",
            column=printable(column.name),
            thresholds=_few([TreeWording(model, say).threshold(column, each) for each in tied]),
        )
    ]


def _of_classes(searched: SearchedNode, say: Translator) -> list[str]:
    model, node = searched.model, searched.node
    if not model.target.is_categorical or model.target.cut_off or node in model.tree.decided:
        return []
    shares = model.tree.value[node]
    tied = np.flatnonzero(np.isclose(shares, shares.max(), 0, _ROUNDING)).tolist()
    if len(tied) < 2:
        return []
    return [
        say(
            "Tie: the same count for {classes:list}. The class that sorts first wins.",
            classes=_few([class_name(model.target, code) for code in tied]),
        )
    ]


def _few(names: list[str]) -> list[str]:
    return names[:_MOST_NAMED] + ["…"] * (len(names) > _MOST_NAMED)
