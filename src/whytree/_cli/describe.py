"""Printing a fitted model: its columns, its tree and its importances."""

import numpy as np

from whytree._cli.terminal import print_table
from whytree._model.model import Model, TreeModel
from whytree._table.schema import Column
from whytree._text.column_kinds import kind_name
from whytree._text.formats import figure, printable, shown
from whytree._text.tree_text import tree_text
from whytree._text.wording import Wording
from whytree._words import Translator

_MOST_LEAVES_SHOWN = 64
_MOST_COLUMNS_SHOWN = 60
_MOST_IMPORTANCES_SHOWN = 20


def print_task(model: Model, say: Translator) -> None:
    name = printable(model.target.name)
    if not model.target.is_classes:
        print(say("Task: regression of {name}", name=name))
    else:
        classes = _examples(model.target, 8)
        print(say("Task: classification of {name} into {classes}", name=name, classes=classes))


def print_columns(model: Model, n_blanks: list[int], say: Translator) -> None:
    rows = [[say("column"), say("read as"), say("blanks"), say("values")]]
    for column, count in zip(model.schema.columns[:_MOST_COLUMNS_SHOWN], n_blanks, strict=False):
        rows.append([column.name, kind_name(column, say), f"{count:,}", _examples(column, 4)])
    print_table(rows, "<<><")
    if len(model.schema) > _MOST_COLUMNS_SHOWN:
        print(
            "  "
            + say("and {n:,} more; --json lists all", n=len(model.schema) - _MOST_COLUMNS_SHOWN)
        )


def _examples(column: Column, most: int) -> str:
    text = ", ".join(shown(column, value) for value in column.categories[:most])
    return text + (f", ... ({len(column.categories):,})" if len(column.categories) > most else "")


def size_of(model: Model) -> dict[str, int]:
    trees = model.all_trees
    leaves, depth = sum(tree.n_leaves for tree in trees), max(tree.depth for tree in trees)
    return {"trees": len(trees), "leaves": leaves, "depth": depth}


def print_trees(
    model: Model, max_depth: float | None, say: Translator, shows_nodes: bool = False
) -> None:
    """A single tree to `max_depth`, or as deep as is readable. Of an ensemble, only its size."""
    if not isinstance(model, TreeModel):
        print(
            say("Trees: {trees:,}, with {leaves:,} leaves in all, depth {depth}", **size_of(model))
        )
        return
    tree = model.tree
    max_depth = max_depth or tree.readable_depth(_MOST_LEAVES_SHOWN)
    print(say("Tree: {n:,} {n:leaf/leaves}, depth {depth}", n=tree.n_leaves, depth=tree.depth))
    wording = Wording(model, say, mean_digits=6)
    print(tree_text(wording, max_depth, shows_nodes=shows_nodes), end="")
    if note := wording.estimates_note():
        print(note)
    if max_depth < tree.depth:
        print(
            say("Shown to depth {depth}. `whytree show MODEL` prints all of it.", depth=max_depth)
        )


def print_importances(model: Model, say: Translator) -> None:
    importances = model.importances()
    ranked = np.argsort(-importances, kind="stable")[:_MOST_IMPORTANCES_SHOWN]
    rows = [
        [model.schema[at].name, figure(importances[at]), "#" * round(30 * importances[at])]
        for at in ranked
        if importances[at]
    ]
    if rows:
        print("\n" + say("Importances: each column's share of the fall in impurity"))
        print_table([[say("column"), say("importance"), ""], *rows], "<><")
