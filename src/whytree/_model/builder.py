"""The one place where arrays become a `Tree`: for every grower, for a file and for scikit-learn."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np

from whytree._model.split import HEAVIER, Split
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._table.schema import Schema

_SAME_WEIGHT = 1 + 1e-10
_FLOATS = {"threshold", "weight", "value", "impurity", "tally"}
_DTYPES = {
    each.name: np.float64
    if each.name in _FLOATS
    else bool
    if each.name == "saw_blank"
    else np.int64
    for each in fields(Tree)
}


def tree_from_arrays(**arrays: Any) -> Tree:
    """A tree of these lists or arrays as they stand. Without `rows`, it has counted none yet."""
    if "rows" not in arrays:
        arrays["tally"] = np.zeros_like(arrays["value"])
    for counts in ("rows", "spread_rows"):
        arrays.setdefault(counts, np.zeros(len(arrays["parent"]), np.int64))
    return Tree(**{name: np.asarray(arrays[name], dtype) for name, dtype in _DTYPES.items()})


def build_tree(
    schema: Schema, listing: Array, given: Mapping[int, Split] | None = None, **arrays: Any
) -> Tree:
    """Finish a tree whose nodes are in any order that has parents before their children.

    `listing` has a (node, code, branch) for each listed category. The `given` splits replace what
    the arrays say of their nodes.
    """
    listings = [listing]
    for node, split in (given or {}).items():
        for name in ("threshold", "blank_branch", "unseen_branch", "saw_blank"):
            arrays[name][node] = getattr(split, name)
        listings.append(
            np.column_stack([np.full_like(split.codes, node), split.codes, split.branches])
        )
    listings.append(_list_ordered_cuts(schema, arrays["feature"], arrays["threshold"]))
    node, code, branch = np.concatenate(listings).T
    tree = tree_from_arrays(**arrays, listed_node=node, listed_code=code, listed_branch=branch)

    signed = np.where(tree.layout.branch, tree.weight, -_SAME_WEIGHT * tree.weight)
    heavier = np.bincount(tree.parent[1:], signed[1:], len(tree)) > 0
    for branches in (tree.blank_branch, tree.unseen_branch):
        np.copyto(branches, heavier, where=branches == HEAVIER)
    return tree.in_preorder()


def _list_ordered_cuts(schema: Schema, feature: Array, threshold: Array) -> Array:
    """Restate the cuts of ordered categories as lists, like the splits of any other categories."""
    if not (is_ordered := schema.is_kind("ordered")).any():
        return np.empty((0, 3), np.int64)
    cuts = np.flatnonzero(is_ordered[feature] & ~np.isnan(threshold))
    counts = schema.n_categories[feature[cuts]]
    owner = np.repeat(cuts, counts)
    code = np.arange(len(owner)) - np.repeat(np.cumsum(counts) - counts, counts)
    listing = np.column_stack([owner, code, code > threshold[owner]])
    threshold[cuts] = np.nan
    return listing
