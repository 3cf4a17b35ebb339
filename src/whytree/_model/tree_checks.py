"""Checking trees from a file. Every index that a kernel follows is checked here."""

import numpy as np

from whytree._model.damage import damaged, require
from whytree._model.joining import join
from whytree._model.split import SPREAD
from whytree._model.targets.target import Target
from whytree._model.tree import LISTED_FIELDS, NODE_FIELDS, Mark, Tree
from whytree._statistics.life_table import is_life_table
from whytree._table.schema import Schema


def check_trees(trees: list[Tree], schema: Schema, target: Target) -> None:
    for tree in trees:
        _check_shape(tree, target)
    joined = join(trees)
    require(joined.layout.preorder == np.arange(len(joined)), "parent")
    _check_splits(joined, schema)
    _check_figures(joined)
    target.check_figures(joined)


def with_checked_marks(tree: Tree, marks: dict[int, Mark], target: Target) -> Tree:
    for node, mark in marks.items():
        is_whole = (mark.how == "decided") == (mark.answer is not None)
        require(0 <= node < len(tree) and is_whole, "marks")
    target.check_figures(marked := tree.marked(marks))
    return marked


def _check_shape(tree: Tree, target: Target) -> None:
    size = len(tree)
    shapes = {"value": (size, target.n_outputs), "tally": (size, target.tally_width)}
    for name in (*NODE_FIELDS, *LISTED_FIELDS):
        usual = tree.listed_node.shape if name in LISTED_FIELDS else (size,)
        require(getattr(tree, name).shape == shapes.get(name, usual), name)
    for name, shape in {"design_rows": (size, 2), "later_cut": (size,), "tests": (size, 4)}.items():
        require(getattr(tree, name) is None or getattr(tree, name).shape == shape, name)
    if (pairs := tree.design_rows) is not None:
        require(np.isfinite(pairs) & (pairs >= 0) & (pairs[0] > 0), "design_rows")
    if (tests := tree.tests) is not None:
        require(np.isfinite(tests) & (tests * [1, 1, 1, -1] >= 0), "tests")
    if (entries := tree.life_table) is not None:
        require(is_life_table(entries, tree.rows[tree.is_leaf]), "life_table")
    # A parent comes before its child, so there is no cycle and `layout` is safe to compute.
    require(tree.parent[0] == -1, "parent")
    require((tree.parent[1:] >= 0) & (tree.parent[1:] < np.arange(1, size)), "parent")
    require((tree.listed_node >= 0) & (tree.listed_node < size), "listed_node")


def _check_splits(tree: Tree, schema: Schema) -> None:
    n_children, splits = tree.layout.n_children, ~tree.is_leaf
    require((tree.feature >= -1) & (tree.feature < len(schema)), "feature")
    require(np.where(splits, n_children >= 2, n_children == 0), "parent")
    by_category = splits & schema.is_kind("category", "ordered")[tree.feature]
    cuts = splits & ~by_category
    require(np.isnan(tree.threshold) == ~cuts, "threshold")
    for node in np.flatnonzero(cuts & ((n_children > 2) | schema.is_time[tree.feature])).tolist():
        own = np.array(tree.split(node).cuts)
        require(len(own) + 1 == n_children[node] and (own[1:] > own[:-1]).all(), "parent")
        try:
            list(map(schema[tree.feature[node]].decode, own[own < np.inf]))
        except OverflowError:
            raise damaged("threshold") from None
    for key, lowest in ("blank_branch", SPREAD), ("unseen_branch", 0):
        branch = getattr(tree, key)
        require(((branch >= lowest) & (branch < n_children))[splits], key)

    owner, code, branch = tree.listed_node, tree.listed_code, tree.listed_branch
    require((np.bincount(owner, minlength=len(tree)) > 0) == by_category, "listed_node")
    require((code >= 0) & (code < schema.n_categories[tree.feature[owner]]), "listed_code")
    require((branch >= 0) & (branch < n_children[owner]), "listed_branch")
    step = np.diff(owner)
    require((step > 0) | ((step == 0) & (np.diff(code) > 0)), "listed_code")


def _check_figures(tree: Tree) -> None:
    splits, roots = ~tree.is_leaf, tree.parent < 0
    for key in ("weight", "value", "impurity", "tally"):
        require(np.isfinite(getattr(tree, key)), key)
    for key in ("weight", "impurity", "rows", "spread_rows"):
        require(getattr(tree, key) >= 0, key)
    weight_below, rows_below = map(tree.sum_children, (tree.weight, tree.rows))
    require(tree.weight[roots | splits] > 0, "weight")
    require(((weight_below > 0) & (weight_below < np.inf))[splits], "weight")
    require(tree.rows[roots] > 0, "rows")
    require((rows_below == tree.rows)[splits], "rows")
