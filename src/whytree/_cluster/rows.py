"""The rows on a cluster, as a source of sums for the binned grower."""

import numpy as np

from whytree._cluster import parts
from whytree._cluster.tasks import Task, for_each, keep, merged
from whytree._engine import describe_level
from whytree._growth.binary.records import Level, new_level, root_node
from whytree._runtime.arrays import Array


class ClusterRows:
    def __init__(self, binned: list[Task], setup: parts.Setup) -> None:
        self.binned, self.setup = binned, setup
        self.positions: list[Task] = []

    def root(self) -> Level:
        return self._move_to(for_each(parts.start, self.binned, shared=(self.setup,)))

    def descend(self, nodes: Array, listed: Array) -> Level:
        shared = self.setup, nodes, listed
        return self._move_to(for_each(parts.descend, self.binned, self.positions, shared=shared))

    def add_up(self, nodes: Array, indices: Array) -> Array:
        shared = self.setup, nodes[indices], indices
        histograms = for_each(parts.add_up, self.binned, self.positions, shared=shared)
        return np.require(merged(histograms, sum), requirements=["C", "A", "W"])

    def at_hand(self, by_column: bool) -> None:
        return None

    def _move_to(self, positions: list[Task]) -> Level:
        self.positions, n_classes = keep(positions), self.setup.n_classes
        figures = [position.figures for position in self.positions]
        weighted, plain = merged(figures, sum if n_classes else parts.merge_moments)
        n_rows = plain.sum(axis=1) if n_classes else plain[:, 0]
        level = new_level(root_node(0).repeat(len(plain)), n_classes)
        nodes = level.nodes
        nodes["stop"] = n_rows
        if n_classes:
            level.values[:], level.tallies[:] = weighted, plain
        else:
            nodes["weight"], nodes["mean"], nodes["impurity"] = weighted.T
            level.values[:, 0], level.tallies[:] = nodes["mean"], plain[:, 1:]
        describe_level(level, n_classes, self.setup.settings)
        return level
