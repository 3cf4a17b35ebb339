"""Checking trees from a file. Kernels check no bounds, so every index is checked here."""

from dataclasses import fields
from typing import Any

import numpy as np

from whytree._model.joining import join
from whytree._model.split import SPREAD
from whytree._model.tree import Mark, Tree
from whytree._table.schema import Schema


def check_trees(trees: list[Tree], schema: Schema, n_classes: int) -> None:
    for tree in trees:
        _check_shape(tree, n_classes)
    joined = join(trees)
    require(joined.layout.preorder == np.arange(len(joined)), "the nodes are out of order")
    _check_splits(joined, schema, n_classes > 0)
    _check_figures(joined, n_classes > 0)


def check_marks(marks: dict[int, Mark], tree: Tree, n_classes: int) -> None:
    for node, mark in marks.items():
        is_valid = 0 <= node < len(tree) and (mark.how == "decided") == (mark.answer is not None)
        if is_valid and mark.answer is not None:
            is_valid = mark.answer in (range(n_classes) if n_classes else [tree.value[node, 0]])
        require(is_valid, "a mark of an edit is not valid")


def require(holds: Any, problem: str) -> None:
    if holds is not True and not np.all(holds):
        raise ValueError(f"it is damaged: {problem}")


def _check_shape(tree: Tree, n_classes: int) -> None:
    size = len(tree)
    shapes = {"value": (size, n_classes or 1), "tally": (size, n_classes or 2)}
    for field in fields(Tree):
        usual = tree.listed_node.shape if field.name.startswith("listed_") else (size,)
        is_right = getattr(tree, field.name).shape == shapes.get(field.name, usual)
        require(is_right, f"the list {field.name!r} has the wrong length")
    # A parent comes before its child, so there is no cycle and `layout` is safe to compute.
    nodes = np.arange(size)
    require(tree.parent[0] == -1, "the root has a parent")
    require((tree.parent[1:] >= 0) & (tree.parent[1:] < nodes[1:]), "a node's parent is not valid")
    require((tree.listed_node >= 0) & (tree.listed_node < size), "a category's node is not valid")


def _check_splits(tree: Tree, schema: Schema, is_classifier: bool) -> None:
    n_children, splits = tree.layout.n_children, ~tree.is_leaf
    require((tree.feature >= -1) & (tree.feature < len(schema)), "a split's column is not valid")
    require(np.where(splits, n_children >= 2, n_children == 0), "a node has wrong children")
    by_category = splits & schema.is_kind("category", "ordered")[tree.feature]
    cuts = splits & ~by_category
    require(np.isnan(tree.threshold) == ~cuts, "a threshold is missing or out of place")
    require(n_children[cuts] == 2, "a cut does not have two children")
    for node in np.flatnonzero(cuts & schema.is_time[tree.feature] & (tree.threshold < np.inf)):
        try:
            schema[tree.feature[node]].decode(tree.threshold[node])
        except OverflowError:
            require(False, "a date is out of range")

    for branch, lowest in (tree.blank_branch, SPREAD * is_classifier), (tree.unseen_branch, 0):
        require(((branch >= lowest) & (branch < n_children))[splits], "a branch is not valid")

    owner, code, branch = tree.listed_node, tree.listed_code, tree.listed_branch
    require(
        (np.bincount(owner, minlength=len(tree)) > 0) == by_category,
        "a split's categories are wrong",
    )
    require((code >= 0) & (code < schema.n_categories[tree.feature[owner]]), "a bad category")
    require((branch >= 0) & (branch < n_children[owner]), "a category's branch is not valid")
    step = np.diff(owner)
    require((step > 0) | ((step == 0) & (np.diff(code) > 0)), "the categories are out of order")


def _check_figures(tree: Tree, is_classifier: bool) -> None:
    splits = ~tree.is_leaf
    for name in ("weight", "value", "impurity", "tally"):
        require(np.isfinite(getattr(tree, name)), f"the list {name!r} holds a bad number")
    for name in ("weight", "impurity", "rows", "spread_rows"):
        require(getattr(tree, name) >= 0, f"the list {name!r} holds a negative number")
    weight_below, rows_below = map(tree.sum_children, (tree.weight, tree.rows))
    require(((tree.weight > 0) & (tree.rows > 0))[tree.parent < 0], "the tree holds no rows")
    require((tree.weight * weight_below.astype(bool))[splits] > 0, "a split has no weight")
    require((rows_below == tree.rows)[splits], "the row counts do not add up")
    if is_classifier:
        require((tree.value >= 0) & (tree.tally >= 0), "a class has a negative share")
        require(abs(tree.value.sum(axis=1) - 1) < 1e-6, "the class shares do not add up")
        require(tree.tally.sum(axis=1) == tree.rows, "the class counts do not add up")
    else:
        require(tree.tally[:, 1] >= 0, "a variance is negative")
