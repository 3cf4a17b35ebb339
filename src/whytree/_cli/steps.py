"""`--steps`: the working at each node, as a textbook sets it out."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from whytree._cli.terminal import print_table
from whytree._growth.cells import presorted
from whytree._model.model import TreeModel
from whytree._text.candidates_table import candidates_table, impurity_name
from whytree._text.split_scores import Working
from whytree._text.wording import printable, rounded, shown
from whytree._words import Translator

_MOST_NODES = 200


def workings(model: TreeModel, X: pd.DataFrame, y: pd.Series, say: Translator) -> Iterator[Working]:
    sample = presorted(model.training_sample(X, y))
    nodes = np.flatnonzero(~model.tree.is_other).tolist()
    return (Working(model, sample, node, say) for node in islice(nodes, _MOST_NODES))


def steps_as_data(
    model: TreeModel, X: pd.DataFrame, y: pd.Series, say: Translator
) -> list[dict[str, Any]]:
    return [
        {
            "node": working.node,
            "rule": working.wording.rule(working.rule),
            "columns": working.table().reset_index().to_dict("records"),
        }
        for working in workings(model, X, y, say)
    ]


def print_steps(model: TreeModel, X: pd.DataFrame, y: pd.Series, say: Translator) -> None:
    for working in workings(model, X, y, say):
        table, fitted = working.table(), working.model
        rule = working.wording.rule(working.rule)
        print(say("Node {node}: {rule}", node=working.node, rule=rule))
        print("  " + _contents(working, table))
        if working.chosen >= 0:
            rows = candidates_table(working, table)
            print_table(rows, "<<" + ">" * (len(rows[0]) - 3) + "<")
            name = printable(fitted.schema[working.chosen].name)
            print("  => " + say("split on {name}", name=name) + "\n")
        else:
            prediction = working.wording.prediction(fitted.node_prediction(working.node))
            outcome = say("{why}; predict {label}", why=working.outcome(), label=prediction)
            print(f"  => {outcome}\n")
    if np.count_nonzero(~model.tree.is_other) > _MOST_NODES:
        print(
            say("The working stops after {n} nodes; split_scores gives any other.", n=_MOST_NODES)
        )
        print()


def _contents(working: Working, table: pd.DataFrame) -> str:
    say, target, first = working.say, working.model.target, table.iloc[0]
    total = rounded(working.weights.sum())
    if not target.categories:
        name = impurity_name(working.model.learner, say)
        return say("cases: {n}; {name} {error}", n=total, name=name, error=rounded(first["error"]))
    weights = np.bincount(working.target, working.weights, target.n_classes)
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
