"""Sending rows down many trees, whose steps are joined into one array, and adding up the leaves."""

from typing import NamedTuple

from whytree._model.routing import Routes, walk_block
from whytree._runtime.arrays import Array
from whytree._runtime.jit import kernel, sized


class JoinedTrees(NamedTuple):
    routes: Routes  # in which a tree's number is the place of its root
    first_outputs: Array  # by tree: the first of the outputs that its values are added to
    values: Array  # [node, output of the tree]


@kernel
@sized(lambda matrix, joined, *_: len(matrix) * len(joined.first_outputs))
def add_leaves(
    matrix: Array, joined: JoinedTrees, scratch: Array, stops: Array, totals: Array
) -> None:
    """All rows go down one tree before the next, which keeps that tree in the cache."""
    values = joined.values
    for tree in range(len(joined.first_outputs)):
        first = joined.first_outputs[tree]
        for start in range(0, len(matrix), len(stops)):
            block, block_totals = matrix[start : start + len(stops)], totals[start:, first:]
            walk_block(block, joined.routes, tree, scratch, stops)
            for row in range(len(block)):
                for output in range(values.shape[1]):
                    block_totals[row, output] += values[stops[row], output]


@kernel
@sized(lambda matrix, _routes, n_trees, *_: len(matrix) * n_trees)
def weigh_leaves(
    matrix: Array,
    routes: Routes,
    n_trees: int,
    weights: Array,
    scratch: Array,
    stops: Array,
    sums: Array,
) -> None:
    """Add each row's weight, and its square, to `sums[leaf]` in every tree."""
    for tree in range(n_trees):
        for start in range(0, len(matrix), len(stops)):
            block = matrix[start : start + len(stops)]
            walk_block(block, routes, tree, scratch, stops)
            for row in range(len(block)):
                weight = weights[start + row]
                sums[stops[row], 0] += weight
                sums[stops[row], 1] += weight * weight
