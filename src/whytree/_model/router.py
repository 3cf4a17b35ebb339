"""Where encoded rows end up in a tree, and what it predicts for them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from whytree._engine import Routes, blend_leaves, find_heaviest, find_stops, trace_visits
from whytree._model.split import SPREAD
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_VISITED_ROWS = 1024  # at once


class Arrival(NamedTuple):
    leaves: Array  # each row's leaf; for a spread row, its heaviest
    spread: Array  # the rows that were spread
    blended: Array  # their outputs


class Router:
    def __init__(self, tree: Tree) -> None:
        self.tree, self.routes = tree, Routes(tree)

    def stops(self, matrix: Array) -> tuple[Array, Array]:
        """Where each row ends or is first spread, and the rows that are."""
        stops = find_stops(self.routes, matrix)
        is_spreading = self.tree.spreads_blanks
        return stops, np.flatnonzero(~self.tree.is_leaf[stops]) if is_spreading else stops[:0]

    def leaves(self, matrix: Array) -> tuple[Array, Array]:
        """The `leaves` and the `spread` of `arrive`, which is slower as it blends the outputs."""
        leaves, spread = self.stops(matrix)
        if len(spread):
            blanks = np.packbits(np.isnan(matrix[spread]), axis=1)
            as_one = np.ascontiguousarray(blanks).view(f"V{blanks.shape[1]}")[:, 0]
            patterns = np.unique(as_one, return_inverse=True)[1]
            order = np.argsort(patterns, kind="stable")
            rows, patterns = spread[order], patterns[order].astype(np.int64, copy=False)
            leaves[rows] = find_heaviest(self.routes, matrix, rows, patterns)
        return leaves, spread

    def arrive(self, matrix: Array) -> Arrival:
        (leaves, spread), values = self.stops(matrix), self.tree.value
        if not len(spread):
            return Arrival(leaves, spread, values[:0])
        leaves[spread], blended = blend_leaves(self.routes, matrix, spread, values)
        return Arrival(leaves, spread, blended)

    def outputs(self, matrix: Array) -> Array:
        """Each row's class shares, or its mean in a column of its own."""
        arrival = self.arrive(matrix)
        outputs = self.tree.value.take(arrival.leaves, axis=0)
        outputs[arrival.spread] = arrival.blended
        return outputs

    def visits(self, matrix: Array) -> "csr_array":
        """[row, node]: the share of the row that reaches the node."""
        from scipy.sparse import csr_array

        visits = csr_array(trace_visits(self.routes, matrix), shape=(len(matrix), len(self.tree)))
        visits.sort_indices()
        return visits

    def visits_in_blocks(self, matrix: Array) -> Iterator[tuple[int, "csr_array"]]:
        """Each block's first row and its visits, since a spread row can reach every node."""
        for at in range(0, len(matrix), _VISITED_ROWS):
            yield at, self.visits(matrix[at : at + _VISITED_ROWS])

    def unseen(self, matrix: Array) -> Array:
        """[row, column]: whether a split met a category there that it did not see in training."""
        tree = self.tree
        found = np.zeros(matrix.shape, bool)
        if not len(tree.listed_node):
            return found
        listed = tree.listed_node << 32 | tree.listed_code  # ascending
        by_category = np.diff(tree.listed_bounds) > 0
        for first_row, visits in self.visits_in_blocks(matrix):
            rows, nodes = visits.tocoo().coords
            rows, nodes = rows[by_category[nodes]] + first_row, nodes[by_category[nodes]]
            columns = tree.feature[nodes]
            values = matrix[rows, columns]
            keys = nodes.astype(np.int64) << 32 | np.nan_to_num(values).astype(np.int64)
            is_listed = listed.take(np.searchsorted(listed, keys), mode="clip") == keys
            is_new = ~is_listed & ~np.isnan(values)
            found[rows[is_new], columns[is_new]] = True
        return found


def shares_reaching(tree: Tree, node: int, matrix: Array) -> Array:
    """The share of each row that reaches one node."""
    shares, rows = np.ones(len(matrix)), np.arange(len(matrix))
    for above, below in pairwise(tree.path_to(node)):
        split = tree.split(above)
        of_blanks = tree.weight[below] / tree.weight[tree.children(above)].sum()
        branches = split.route(matrix[rows, split.column])
        taken = np.where(branches == SPREAD, of_blanks, branches == tree.layout.branch[below])
        shares[rows] *= taken
        rows = rows[taken > 0]
    return shares
