"""`--steps`: the working at each node, as a textbook sets it out."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from whytree._analysis.searched_node import SearchedNode
from whytree._cli.terminal import print_table
from whytree._model.conditions import rule_of
from whytree._model.model import TreeModel
from whytree._text.candidates_table import candidates_table, impurity_name
from whytree._text.formats import printable, rounded, shown
from whytree._text.split_scores import outcome, scores_table
from whytree._text.wording import Wording
from whytree._words import Translator

_MOST_NODES = 200


def _searched_nodes(
    model: TreeModel, X: pd.DataFrame, y: pd.Series, say: Translator
) -> Iterator[tuple[SearchedNode, str, pd.DataFrame]]:
    """The first nodes, each with its rule and its table."""
    sample, wording = model.training_sample(X, y).for_many_fits(), Wording(model, say)
    for node in np.flatnonzero(~model.tree.is_other)[:_MOST_NODES].tolist():
        searched = SearchedNode(model, sample, node)
        yield searched, wording.rule(rule_of(model.tree, node)), scores_table(searched, say)


def steps_as_data(model: TreeModel, X: pd.DataFrame, y: pd.Series, say: Translator) -> list[Any]:
    return [
        {"node": searched.node, "rule": rule, "columns": table.reset_index().to_dict("records")}
        for searched, rule, table in _searched_nodes(model, X, y, say)
    ]


def print_steps(model: TreeModel, X: pd.DataFrame, y: pd.Series, say: Translator) -> None:
    for searched, rule, table in _searched_nodes(model, X, y, say):
        print(say("Node {node}: {rule}", node=searched.node, rule=rule))
        print("  " + _contents(searched, table, say))
        if searched.chosen >= 0:
            rows = candidates_table(model.learner, table, say)
            print_table(rows, "<<" + ">" * (len(rows[0]) - 3) + "<")
            result = say("split on {name}", name=printable(model.schema[searched.chosen].name))
        else:
            label = Wording(model, say).prediction(model.node_prediction(searched.node))
            result = say("{why}; predict {label}", why=outcome(searched, say), label=label)
        print(f"  => {result}\n")
    if np.count_nonzero(~model.tree.is_other) > _MOST_NODES:
        print(
            say("The working stops after {n} nodes; split_scores gives any other.", n=_MOST_NODES)
        )
        print()


def _contents(searched: SearchedNode, table: pd.DataFrame, say: Translator) -> str:
    target, first = searched.model.target, table.iloc[0]
    total = rounded(searched.weights.sum())
    if not target.categories:
        name = impurity_name(searched.model.learner, say)
        return say("cases: {n}; {name} {error}", n=total, name=name, error=rounded(first["error"]))
    weights = np.bincount(searched.target, searched.weights, target.n_classes)
    counts = ", ".join(
        f"{shown(target, label)} {rounded(weight)}"
        for label, weight in zip(target.categories, weights, strict=True)
        if weight
    )
    return say(
        "cases: {n} ({counts}); entropy {entropy:.4f}; Gini {gini:.4f}",
        n=total,
        counts=counts,
        entropy=first["entropy"],
        gini=first["gini"],
    )
