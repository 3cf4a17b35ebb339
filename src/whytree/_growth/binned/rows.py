"""Binned rows in this process: where each is in the tree, and their histograms."""

from functools import cached_property
from typing import Protocol

from whytree._engine import Adder, Mover, PlacedRows, Team
from whytree._growth.binary.histograms import new_histograms, pair_up
from whytree._growth.binary.options import Scaled
from whytree._growth.binary.records import Level, count_slots, new_level, root_node
from whytree._growth.binned.bins import BinnedTable
from whytree._runtime.arrays import Array

# Less takes no longer than a thread that sleeps takes to wake.
SHARED_CELLS, SHARED_ROWS = 1 << 17, 1 << 15


class RowSource(Protocol):
    """All that the grower asks of the rows, wherever they are."""

    def root(self) -> Level: ...

    def descend(self, nodes: Array, listed: Array) -> Level:
        """Move the rows of the level's split nodes to their children, and sum those up."""

    def add_up(self, nodes: Array, indices: Array) -> Array:
        """The histograms of these nodes of the current level, each about its node's mean."""

    def at_hand(self, by_column: bool) -> tuple[Array, PlacedRows] | None:
        """The codes and the rows, if they are in this process to be searched directly."""


class LocalRows:
    """`order` keeps each node's rows together."""

    def __init__(
        self, table: BinnedTable, order: Array, scaled: Scaled, n_classes: int, team: Team
    ) -> None:
        self.table, self.layout, self.order = table, table.bins.layout, order
        self.scaled, self.n_classes, self.team = scaled, n_classes, team

    @cached_property
    def placed(self) -> PlacedRows:
        return PlacedRows(self.order, self.scaled, self.n_classes)

    @cached_property
    def mover(self) -> Mover:
        return Mover(self.table.by_column, self.layout, self.order, self.team, SHARED_ROWS)

    @cached_property
    def adder(self) -> Adder:
        pairs = pair_up(self.scaled.weights, self.scaled.target)
        rows = self.table.codes, self.layout, pairs, self.order
        return Adder(*rows, count_slots(self.n_classes), self.team, SHARED_CELLS)

    def root(self) -> Level:
        return self.sum_up(root_node(len(self.order)))

    def descend(self, nodes: Array, listed: Array) -> Level:
        return self.sum_up(self.mover.move_level(nodes, listed))

    def at_hand(self, by_column: bool) -> tuple[Array, PlacedRows]:
        return self.table.by_column if by_column else self.table.codes, self.placed

    def sum_up(self, nodes: Array) -> Level:
        level = new_level(nodes, self.n_classes)
        self.placed.sum_level(level)
        return level

    def add_up(self, nodes: Array, indices: Array) -> Array:
        histograms = new_histograms(len(indices), self.layout, count_slots(self.n_classes))
        ranges = nodes[["start", "stop", "mean"]][indices].tolist()
        for (start, stop, mean), histogram in zip(ranges, histograms, strict=True):
            self.adder.add_up(start, stop, mean, histogram)
        return histograms
