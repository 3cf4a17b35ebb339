"""Counting the real rows that reach each node."""

from dataclasses import replace

import numpy as np

from whytree._model.router import Router
from whytree._model.sample import Sample
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array


def class_sums(
    groups: Array, n_groups: int, classes: Array, n_classes: int, weights: Array | None = None
) -> Array:
    """[group, class]: the rows, or their weight."""
    sums = np.bincount(groups * n_classes + classes, weights, n_groups * n_classes)
    return sums.reshape(n_groups, n_classes)


def count_rows(tree: Tree, sample: Sample) -> Tree:
    """The tree with the `rows`, `spread_rows` and `tally` of these rows.

    A class that the tree lacks counts in `rows` but in no column of `tally`.
    """
    sample = sample if sample.weights.all() else sample.take(np.flatnonzero(sample.weights))
    (leaves, spread), target = Router(tree).leaves(sample.matrix), sample.y
    rows = tree.sum_subtrees(np.bincount(leaves, minlength=len(tree)))
    if not sample.n_classes:
        tally = _moments(tree, leaves, target, rows)
    else:
        counts = class_sums(leaves, len(tree), target.clip(0), sample.n_classes, target >= 0)
        tally = tree.sum_subtrees(counts)
    spread_rows = tree.sum_subtrees(np.bincount(leaves[spread], minlength=len(tree)))
    return replace(tree, rows=rows, spread_rows=spread_rows, tally=tally)


def _moments(tree: Tree, leaves: Array, target: Array, rows: Array) -> Array:
    """Each node's mean and variance, measured from its own prediction so as to keep digits."""
    centre = tree.value[:, 0]
    first, second = np.zeros((2, len(tree)))
    nodes = leaves
    while len(nodes):
        distance = target - centre[nodes]
        first += np.bincount(nodes, distance, len(tree))
        second += np.bincount(nodes, distance**2, len(tree))
        nodes, target = tree.parent[nodes[nodes > 0]], target[nodes > 0]
    shift = first / np.maximum(rows, 1)
    return np.column_stack([centre + shift, np.maximum(second / np.maximum(rows, 1) - shift**2, 0)])


def tally_of(sample: Sample) -> Array:
    """The real rows by class, or their mean and variance."""
    target = sample.y[sample.weights > 0]
    if sample.n_classes:
        return np.bincount(target, minlength=sample.n_classes).astype(np.float64)
    return np.array([target.mean(), target.var()])
