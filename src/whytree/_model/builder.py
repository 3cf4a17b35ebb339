"""The one place where arrays become a `Tree`: for every grower, for a file and for scikit-learn."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from whytree._engine import finish_splits
from whytree._model.split import Split
from whytree._model.tree import LISTED_FIELDS, NODE_FIELDS, OPTIONAL_NODE_FIELDS, Tree
from whytree._runtime.arrays import Array
from whytree._table.schema import Schema

_FLOATS = {"threshold", "weight", "value", "impurity", "tally", "life_table"}
_FLOATS |= {*OPTIONAL_NODE_FIELDS}
_DTYPES = {
    name: np.float64 if name in _FLOATS else bool if name == "saw_blank" else np.int64
    for name in (*NODE_FIELDS, *LISTED_FIELDS, *_FLOATS)
}
_SPLIT_FIELDS = "parent", "feature", "threshold", "blank_branch", "unseen_branch", "weight"


def tree_from_arrays(**arrays: Any) -> Tree:
    """A tree of these lists or arrays as they stand. Without `rows`, it has counted none yet."""
    return Tree(**_typed(arrays))


def _typed(arrays: dict[str, Any]) -> dict[str, Array]:
    if "rows" not in arrays:
        arrays["tally"] = np.zeros_like(arrays["value"])
    for counts in {"rows", "spread_rows"} - arrays.keys():
        arrays[counts] = np.zeros(len(arrays["parent"]), np.int64)
    return {name: np.asarray(array, _DTYPES[name], "C") for name, array in arrays.items()}


def build_tree(
    schema: Schema, listing: Array, given: Mapping[int, Split] | None = None, **arrays: Any
) -> Tree:
    """Finish a tree whose nodes are in any order that has parents before their children.

    `listing` has a (node, code, branch) for each listed category. The `given` splits replace what
    the arrays say of their nodes. With several roots, the result is joined trees.
    """
    if given:
        listing = np.concatenate([listing, *(_impose(*each, arrays) for each in given.items())])
    grown, listing = _typed(arrays), np.ascontiguousarray(listing, np.int64)
    splits = [grown[name] for name in _SPLIT_FIELDS]
    order, parent, listed = finish_splits(schema.n_categories, listing, *splits)
    in_order = [grown[name].take(order, 0) for name in NODE_FIELDS[1:]]
    optional = {name: grown[name].take(order, 0) for name in OPTIONAL_NODE_FIELDS if name in grown}
    return Tree(parent, *in_order, *listed, **optional)


def _impose(node: int, split: Split, arrays: dict[str, Any]) -> Array:
    """Write a split into the arrays, and return its listing."""
    for name in ("threshold", "blank_branch", "unseen_branch", "saw_blank"):
        arrays[name][node] = getattr(split, name)
    return np.column_stack([np.full_like(split.codes, node), split.codes, split.branches])
