"""A fitted model as paragraphs of text: its columns, its tree and its importances."""

import numpy as np

from whytree._description.column_kinds import kind_name
from whytree._description.rule_list import rule_section, training_table
from whytree._description.tree_text import tree_text
from whytree._description.tree_wording import TreeWording
from whytree._model.model import Model, is_rule_set
from whytree._model.tree_model import TreeModel
from whytree._wording.formats import examples, figure
from whytree._wording.phrases import Translator
from whytree._wording.tables import lined_up

_MOST_LEAVES_SHOWN = 64
_MOST_COLUMNS_SHOWN = 60
_MOST_IMPORTANCES_SHOWN = 20


def columns_text(model: Model, n_blanks: list[int], say: Translator) -> str:
    rows = [[say("column"), say("read as"), say("missing"), say("values")]]
    for column, count in zip(model.schema.columns[:_MOST_COLUMNS_SHOWN], n_blanks, strict=False):
        rows.append([column.name, kind_name(column, say), f"{count:,}", examples(column, 4)])
    lines = [lined_up(rows, "<<><")]
    if (n_more := len(model.schema) - _MOST_COLUMNS_SHOWN) > 0:
        lines.append("  " + say("and {n:,} more; --json lists all", n=n_more))
    return "\n".join(lines)


def size_of(model: Model) -> dict[str, int]:
    trees = model.all_trees
    leaves, depth = sum(tree.n_leaves for tree in trees), max(tree.depth for tree in trees)
    return {"trees": len(trees), "leaves": leaves, "depth": depth}


def trees_text(
    model: Model, max_depth: float | None, say: Translator, shows_nodes: bool = False
) -> str:
    """A single tree to `max_depth`, or as deep as is readable. Of an ensemble, only its size."""
    if is_rule_set(model):
        return str(rule_section(model, training_table(model, say), say))
    if not isinstance(model, TreeModel):
        return say(
            "Trees: {trees:,}, with {leaves:,} leaves in all, depth {depth}", **size_of(model)
        )
    tree, wording = model.tree, TreeWording(model, say, mean_digits=6)
    max_depth = max_depth or tree.readable_depth(_MOST_LEAVES_SHOWN)
    lines = [
        say("Tree: {n:,} {n:leaf/leaves}, depth {depth}", n=tree.n_leaves, depth=tree.depth),
        tree_text(wording, max_depth, shows_nodes=shows_nodes).removesuffix("\n"),
        wording.estimates_note(),
    ]
    if max_depth < tree.depth:
        lines.append(
            say("Shown to depth {depth}. `whytree show MODEL` prints all of it.", depth=max_depth)
        )
    return "\n".join(filter(None, lines))


def importances_text(model: Model, say: Translator) -> str:
    importances = model.importances()
    ranked = np.argsort(-importances, kind="stable")[:_MOST_IMPORTANCES_SHOWN]
    rows = [
        [model.schema[at].name, figure(importances[at]), "#" * round(30 * importances[at])]
        for at in ranked
        if importances[at]
    ]
    title = say("Importances: each column's share of the fall in impurity")
    table = lined_up([[say("column"), say("importance"), ""], *rows], "<><")
    return f"{title}\n{table}" if rows else ""
