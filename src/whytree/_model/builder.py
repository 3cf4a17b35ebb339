"""The one place where arrays become a `Tree`: for every grower, for a file and for scikit-learn."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from whytree._model.split import HEAVIER, Split
from whytree._model.tree import LISTED_FIELDS, NODE_FIELDS, Tree
from whytree._runtime.arrays import Array, read_only
from whytree._runtime.jit import inlined, kernel
from whytree._table.schema import Schema

_SAME_WEIGHT = 1 + 1e-10
_UNLISTED = dict.fromkeys(LISTED_FIELDS, np.empty(0, np.int64))
_FLOATS = {"threshold", "weight", "value", "impurity", "tally"}
_DTYPES = {
    name: np.float64 if name in _FLOATS else bool if name == "saw_blank" else np.int64
    for name in (*NODE_FIELDS, *LISTED_FIELDS)
}


def tree_from_arrays(design_rows: Array | None = None, **arrays: Any) -> Tree:
    """A tree of these lists or arrays as they stand. Without `rows`, it has counted none yet."""
    if "rows" not in arrays:
        arrays["tally"] = np.zeros_like(arrays["value"])
    for counts in {"rows", "spread_rows"} - arrays.keys():
        arrays[counts] = np.zeros(len(arrays["parent"]), np.int64)
    typed = [np.asarray(arrays[name], dtype, "C") for name, dtype in _DTYPES.items()]
    return Tree(*typed, design_rows=design_rows)


def build_tree(
    schema: Schema, listing: Array, given: Mapping[int, Split] | None = None, **arrays: Any
) -> Tree:
    """Finish a tree whose nodes are in any order that has parents before their children.

    `listing` has a (node, code, branch) for each listed category. The `given` splits replace what
    the arrays say of their nodes. With several roots, the result is joined trees.
    """
    if given:
        listing = np.concatenate([listing, *(_impose(*each, arrays) for each in given.items())])
    grown = tree_from_arrays(**arrays, **_UNLISTED)
    layout, (order, parent, firsts) = grown.layout, np.empty((3, len(grown)), np.int64)
    branches, balance = (grown.blank_branch, grown.unseen_branch), np.zeros(len(grown))
    _settle_heavier(grown.parent, grown.weight, layout.branch, balance, *branches)

    splits = (
        grown.feature,
        grown.threshold,
        read_only(schema.n_categories),
        read_only(listing.astype(np.int64, copy=False)),
    )
    n_listed = _renumber(grown.parent, layout.preorder, *splits, order, parent, firsts)
    listed = np.empty((3, n_listed), np.int64)
    if n_listed:
        _list_categories(layout.preorder, *splits, firsts, listed)
    return Tree(parent, *[getattr(grown, name).take(order, 0) for name in NODE_FIELDS[1:]], *listed)


def _impose(node: int, split: Split, arrays: dict[str, Any]) -> Array:
    """Write a split into the arrays, and return its listing."""
    for name in ("threshold", "blank_branch", "unseen_branch", "saw_blank"):
        arrays[name][node] = getattr(split, name)
    return np.column_stack([np.full_like(split.codes, node), split.codes, split.branches])


@kernel
def _settle_heavier(
    parent: Array, weight: Array, branch: Array, balance: Array, blank: Array, unseen: Array
) -> None:
    for node in range(len(parent) - 1, -1, -1):  # children first
        heavier = int(balance[node] > 0)
        blank[node] = heavier if blank[node] == HEAVIER else blank[node]
        unseen[node] = heavier if unseen[node] == HEAVIER else unseen[node]
        if parent[node] >= 0:
            balance[parent[node]] += weight[node] * (1.0 if branch[node] else -_SAME_WEIGHT)


@inlined
def _count_cut_categories(column: int, threshold: float, n_categories: Array) -> int:
    """A cut of ordered or two categories is restated as a list, like the splits of any others."""
    return n_categories[column] * ((column >= 0) & (threshold == threshold))


@kernel
def _renumber(
    parent: Array,
    preorder: Array,
    feature: Array,
    threshold: Array,
    n_categories: Array,
    listing: Array,
    order: Array,
    new_parent: Array,
    firsts: Array,
) -> int:
    """By place in preorder, write the node, its parent's place and where its categories start.

    Returns how many categories there are.
    """
    for node in range(len(parent)):
        place = preorder[node]
        order[place], new_parent[place] = node, preorder[parent[node]] if parent[node] >= 0 else -1
        firsts[place] = _count_cut_categories(feature[node], threshold[node], n_categories)
    for at in range(len(listing)):
        firsts[preorder[listing[at, 0]]] += feature[listing[at, 0]] >= 0
    n_listed = 0
    for place in range(len(firsts)):
        firsts[place], n_listed = n_listed, n_listed + firsts[place]
    return n_listed


@kernel
def _list_categories(
    preorder: Array,
    feature: Array,
    threshold: Array,
    n_categories: Array,
    listing: Array,
    firsts: Array,
    listed: Array,
) -> None:
    for node in range(len(preorder)):
        cut = threshold[node]
        for code in range(_count_cut_categories(feature[node], cut, n_categories)):
            _append(listed, firsts, preorder[node], code, int(code > cut))
            threshold[node] = np.nan
    for at in range(len(listing)):
        if feature[listing[at, 0]] >= 0:
            _append(listed, firsts, preorder[listing[at, 0]], listing[at, 1], listing[at, 2])


@inlined
def _append(listed: Array, firsts: Array, node: int, code: int, branch: int) -> None:
    at = firsts[node]
    listed[0, at], listed[1, at], listed[2, at] = node, code, branch
    firsts[node] += 1
