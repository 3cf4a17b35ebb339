"""Many trees as one `Tree` with many roots, so that an array operation serves them all."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from whytree._model.tree import LISTED_FIELDS, NODE_FIELDS, Tree
from whytree._runtime.arrays import Array
from whytree._statistics.life_table import entries_before


def join(trees: Sequence[Tree]) -> Tree:
    arrays = {
        name: np.concatenate([getattr(tree, name) for tree in trees])
        for name in (*NODE_FIELDS, *LISTED_FIELDS)
    }
    roots = np.flatnonzero(arrays["parent"] < 0)
    arrays["parent"] += _roots_by_node(roots, len(arrays["parent"]))
    arrays["listed_node"] += np.repeat(roots, [len(tree.listed_node) for tree in trees])
    if any(tree.design_rows is not None for tree in trees):
        pairs = [np.column_stack([tree.weighted_rows, tree.effective_rows]) for tree in trees]
        arrays["design_rows"] = np.concatenate(pairs)
    for name in "later_cut", "life_table":
        if all(getattr(tree, name) is not None for tree in trees):
            arrays[name] = np.concatenate([getattr(tree, name) for tree in trees])
    return Tree(**arrays)


def separate(joined: Tree) -> list[Tree]:
    """The trees, whose arrays are views of the joined ones."""
    roots = np.flatnonzero(joined.parent < 0)
    if len(roots) == 1:
        return [joined]
    bounds = np.append(roots, len(joined))
    listed_bounds = np.searchsorted(joined.listed_node, bounds)
    arrays = vars(joined) | {
        "parent": joined.parent - _roots_by_node(roots, len(joined)),
        "listed_node": joined.listed_node - np.repeat(roots, np.diff(listed_bounds)),
    }
    parts = [
        [arrays[name][start:stop] for start, stop in pairwise(own.tolist())]
        for names, own in ((NODE_FIELDS, bounds), (LISTED_FIELDS, listed_bounds))
        for name in names
    ]
    trees = list(map(Tree, *parts))
    if (entries := joined.life_table) is not None:
        starts = entries_before(entries, joined.rows[roots].cumsum()[:-1])
        trees = [
            replace(t, life_table=e) for t, e in zip(trees, np.split(entries, starts), strict=True)
        ]
    return trees if joined.design_rows is None else with_design_rows(trees, joined.design_rows)


def with_design_rows(trees: Sequence[Tree], of_joined: Array) -> list[Tree]:
    parts = np.split(of_joined, np.cumsum(list(map(len, trees))))
    return [replace(tree, design_rows=own) for tree, own in zip(trees, parts, strict=False)]


def _roots_by_node(roots: Array, n_nodes: int) -> Array:
    """What joining adds to each node's parent."""
    offsets = np.repeat(roots, np.diff(roots, append=n_nodes))
    offsets[roots] = 0
    return offsets
