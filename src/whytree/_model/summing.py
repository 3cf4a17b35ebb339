"""Sending rows down many trees, whose steps are joined into one array, and adding up the leaves."""

from typing import NamedTuple

from whytree._model.routing import Routes, branch_of, walk_block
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
def add_contributions(
    matrix: Array, joined: JoinedTrees, outputs: Array, contributions: Array
) -> None:
    """Credit each step's change in a row's output to the column that the step asked about."""
    routes, values = joined.routes, joined.values
    for tree in range(len(joined.first_outputs)):
        for row in range(len(matrix)):
            place, output = tree, outputs[row] - joined.first_outputs[tree]
            while 0 <= output < values.shape[1] and routes.steps[place]["feature"] >= 0:
                step = routes.steps[place]
                child = step["first_child"] + branch_of(step, matrix[row, step["feature"]], routes)
                below, above = routes.steps[child]["node"], step["node"]
                contributions[row, step["feature"]] += values[below, output] - values[above, output]
                place = child
