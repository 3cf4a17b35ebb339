"""ID3 and C4.5 below given splits, which may group categories or send blanks one way.

The kernels know only a branch for each category, with blanks spread. So the given splits are
followed here, and each open end is grown as a tree of its own on the weights that reach it.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from whytree._engine import J48_EPSILON, impurities
from whytree._model.builder import build_tree
from whytree._model.prefix import OPEN, Prefix
from whytree._model.sample import Sample
from whytree._model.split import SPREAD, Split
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array


def follow(
    sample: Sample, prefix: Prefix, criterion: int, grow_at: Callable[[Array, int], Tree]
) -> Tree:
    """`grow_at` takes every row's weight at an open end, and its depth."""
    parents: list[int] = []
    sums, splits = [], dict[int, Split]()
    everyone = np.flatnonzero(sample.weights)
    pending = [(prefix, -1, 0, everyone, sample.weights[everyone])]
    while pending:
        prefix, parent, depth, rows, weights = pending.pop()
        if prefix is OPEN and len(rows):
            prefix = Prefix.of(grow_at(np.bincount(rows, weights, len(sample.y)), depth))
        below = []
        if (split := prefix.split) is not None:
            branches = split.route(sample.matrix[rows, split.column])
            is_spread = branches == SPREAD
            known = np.bincount(branches[~is_spread], weights[~is_spread], len(prefix.children))
            if np.count_nonzero(known) < 2:
                pending.append((prefix.children[int(known.argmax())], parent, depth, rows, weights))
                continue
            splits[len(parents)] = split
            for branch, child in enumerate(prefix.children):
                shares = np.where(is_spread, known[branch] / known.sum(), branches == branch)
                own = np.flatnonzero(shares)
                below.append(
                    (child, len(parents), depth + 1, rows[own], weights[own] * shares[own])
                )
        parents.append(parent)
        sums.append(np.bincount(sample.y[rows], weights, sample.n_classes))
        pending += reversed(below)
    return _assembled(sample, np.array(parents), np.array(sums, np.float64), splits, criterion)


def _assembled(
    sample: Sample, parent: Array, sums: Array, splits: dict[int, Split], criterion: int
) -> Tree:
    size, weight = len(parent), sums.sum(axis=1)
    value = sums / np.where(weight > 0, weight, 1)[:, np.newaxis]
    for node in np.flatnonzero(weight[1:] < J48_EPSILON) + 1:  # as the grower has it
        value[node] = value[parent[node]]
    feature = np.full(size, -1)
    feature[list(splits)] = [split.column for split in splits.values()]
    arrays: dict[str, Any] = {
        "threshold": np.full(size, np.nan),
        "blank_branch": np.full(size, SPREAD),
        "saw_blank": np.zeros(size, bool),
        "unseen_branch": np.zeros(size, np.int64),
    }
    figures = {"weight": weight, "value": value, "impurity": impurities(value, criterion)}
    listing = np.empty((0, 3), np.int64)
    return build_tree(
        sample.schema, listing, splits, parent=parent, feature=feature, **arrays, **figures
    )
