"""`--steps`: the working at each node, as a textbook sets it out."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from whytree._description.tree_wording import TreeWording
from whytree._model.conditions import rule_of
from whytree._model.rows import Rows
from whytree._model.tree_model import TreeModel
from whytree._split_scores.searched_node import SearchedNode
from whytree._split_scores.split_scores import choice_note, scores_table, without_leaf_note
from whytree._split_scores.table import candidates_table
from whytree._split_scores.ties import ties_at
from whytree._wording.formats import figure, printable
from whytree._wording.phrases import Translator
from whytree._wording.tables import lined_up, paragraphs

_MOST_NODES = 200


def _searched_nodes(
    model: TreeModel, rows: Rows, say: Translator
) -> Iterator[tuple[SearchedNode, str, pd.DataFrame]]:
    """The first nodes, each with its rule and its table."""
    sample, wording = model.training_sample(*rows).for_many_fits(), TreeWording(model, say)
    for node in np.flatnonzero(~model.tree.is_other)[:_MOST_NODES].tolist():
        searched = SearchedNode(model, sample, node)
        yield searched, wording.rule(rule_of(model.tree, node)), scores_table(searched, say)


def steps_as_data(model: TreeModel, rows: Rows, say: Translator) -> list[Any]:
    return [
        {
            "node": searched.node,
            "rule": rule,
            "columns": table.reset_index().to_dict("records"),
            "ties": ties_at(searched, say),
        }
        for searched, rule, table in _searched_nodes(model, rows, say)
    ]


def steps_text(model: TreeModel, rows: Rows, say: Translator) -> str:
    texts = [_node_text(*each, say) for each in _searched_nodes(model, rows, say)]
    if np.count_nonzero(~model.tree.is_other) > _MOST_NODES:
        texts.append(
            say("The steps stop after {n} nodes; split_scores gives any other.", n=_MOST_NODES)
        )
    return paragraphs(*texts)


def _node_text(searched: SearchedNode, rule: str, table: pd.DataFrame, say: Translator) -> str:
    model, lines = searched.model, [say("Node {node}: {rule}", node=searched.node, rule=rule)]
    if searched.scores is not None:
        lines.append("  " + searched.working.contents(table.iloc[0], model.learner, say))
    if searched.chosen >= 0 or searched.has_rejected_split:
        rows = candidates_table(model.learner, without_leaf_note(table, searched, say), say)
        lines.append(lined_up(rows, "<<" + ">" * (len(rows[0]) - 3) + "<"))
    lines += ("  " + line for line in [*_rejection(searched, rule, say), *ties_at(searched, say)])
    if searched.chosen >= 0:
        result = say("split on {name}", name=printable(model.schema[searched.chosen].name))
    else:
        label = TreeWording(model, say).prediction(model.node_prediction(searched.node))
        result = say("{why}; predict {label}", why=choice_note(searched, say), label=label)
    return "\n".join([*lines, f"  => {result}"])


def _rejection(searched: SearchedNode, rule: str, say: Translator) -> list[str]:
    """The split that a leaf would have had, and what the validation rows said of it."""
    model, scores, steps = searched.model, searched.scores, searched.model.pruning_steps
    if not searched.has_rejected_split or scores is None or scores.best < 0 or searched.deviation:
        return []
    name = printable(model.schema[scores.best].name)
    if steps is not None:
        for step in steps[(steps["rule"] == rule) & (steps["decision"] == "stop")].itertuples():
            return [
                say(
                    "Rejected: the split on {name}. The validation score is {before} without it, "
                    "and {after} with it.",
                    name=name,
                    before=figure(step.score_before),
                    after=figure(step.score_after),
                )
            ]
    return [say("Rejected: the split on {name}.", name=name)]
