"""Binned rows in this process: where each is in the tree, and their histograms."""

from functools import cached_property
from typing import Protocol

import numpy as np

from whytree._growth.binary.level_grower import new_rows, root_node, sum_up
from whytree._growth.binary.options import Scaled
from whytree._growth.binary.records import NODE, Level, Rows, count_slots
from whytree._growth.binned.bins import BinnedTable
from whytree._growth.binned.histogram_threads import HistogramThreads
from whytree._growth.binned.histograms import new_histograms, pair_up
from whytree._growth.binned.splitting import move_rows
from whytree._runtime.arrays import Array


class RowSource(Protocol):
    """All that the grower asks of the rows, wherever they are."""

    def root(self) -> Level: ...

    def descend(self, nodes: Array, listed: Array) -> Level:
        """Move the rows of the level's split nodes to their children, and sum those up."""

    def add_up(self, nodes: Array, indices: Array) -> Array:
        """The histograms of these nodes of the current level, each about its node's mean."""

    def at_hand(self, by_column: bool) -> tuple[Array, Array, Rows] | None:
        """The codes, order and amounts, if they are in this process to be searched directly."""


class Placement:
    """Rows in an order that keeps each node's together."""

    def __init__(self, table: BinnedTable, order: Array, n_threads: int = 1) -> None:
        self.table, self.layout, self.order = table, table.bins.layout, order
        self.n_threads = n_threads
        self.spare = np.empty_like(order)
        self.sides = np.empty(np.diff(self.layout.starts).max(), np.int8)

    def move(self, nodes: Array, listed: Array, children: Array) -> None:
        move_rows(
            nodes,
            listed,
            self.table.by_column,
            self.layout,
            self.order,
            self.spare,
            self.sides,
            children,
        )

    def threads(self, pairs: Array, n_slots: int) -> HistogramThreads:
        return HistogramThreads(
            self.table.codes, self.layout, pairs, self.order, n_slots, self.n_threads
        )


class LocalRows:
    def __init__(self, placement: Placement, scaled: Scaled, n_classes: int) -> None:
        self.placement, self.scaled, self.n_classes = placement, scaled, n_classes
        self.rows = new_rows(len(placement.order), n_classes)

    @cached_property
    def threads(self) -> HistogramThreads:
        pairs = pair_up(self.scaled.weights, self.scaled.target)
        return self.placement.threads(pairs, count_slots(self.n_classes))

    def root(self) -> Level:
        return self.sum_up(root_node(len(self.placement.order)))

    def descend(self, nodes: Array, listed: Array) -> Level:
        return self.sum_up(self.move(nodes, listed))

    def at_hand(self, by_column: bool) -> tuple[Array, Array, Rows]:
        table = self.placement.table
        return table.by_column if by_column else table.codes, self.placement.order, self.rows

    def move(self, nodes: Array, listed: Array) -> Array:
        children = np.zeros(2 * np.count_nonzero(nodes["feature"] >= 0), NODE)
        self.placement.move(nodes, listed, children)
        return children

    def sum_up(self, nodes: Array) -> Level:
        return sum_up(nodes, self.placement.order, self.rows, self.scaled, self.n_classes)

    def add_up(self, nodes: Array, indices: Array) -> Array:
        histograms = new_histograms(
            len(indices), self.placement.layout, count_slots(self.n_classes)
        )
        ranges = nodes[["start", "stop", "mean"]][indices].tolist()
        for (start, stop, mean), histogram in zip(ranges, histograms, strict=True):
            self.threads.add_up(start, stop, mean, histogram)
        return histograms
