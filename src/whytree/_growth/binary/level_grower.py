"""Growing a binary tree one level at a time, however its splits are found.

Python only sequences the levels, which is where threads, progress and Ctrl-C come in.
"""

import math
from abc import ABC, abstractmethod

import numpy as np

from whytree._growth.binary import draws
from whytree._growth.binary.assembly import assemble, cut_thresholds
from whytree._growth.binary.best_first import LeafBudget, cut_to_budget
from whytree._growth.binary.excess import sum_deviances
from whytree._growth.binary.monotonic import bound_children
from whytree._growth.binary.node_sums import sum_classes, sum_numbers
from whytree._growth.binary.options import GrowthOptions, Scaled, Units
from whytree._growth.binary.records import NODE, Level, Rows, new_level
from whytree._growth.criteria import POISSON
from whytree._model.split import Split
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._runtime.progress import report_progress
from whytree._runtime.threads import Map
from whytree._table.schema import Schema


class LevelGrower(ABC):
    def __init__(self, schema: Schema, options: GrowthOptions, units: Units) -> None:
        self.schema, self.options, self.units = schema, options, units
        self.seeds = [np.array([options.seed], np.uint64)]  # by level, if the tree is random
        self.given: dict[int, Split] = {}  # by node: the splits that a prefix gave

    @abstractmethod
    def _root(self) -> Level: ...

    @abstractmethod
    def _descend(self, level: Level, depth: int, each: Map) -> tuple[Level | None, Array]:
        """Split the level's open nodes.

        Returns their children, if any, and each category of their splits as (node, code, side).
        """

    @abstractmethod
    def _values_around(self, cuts: Array) -> tuple[Array, Array]:
        """The highest value on the left of each of these nodes, and the lowest on its right."""

    def _follows_prefix(self) -> bool:
        """Whether the next level has splits that are given."""
        return False

    def _release(self) -> None:  # noqa: B027
        """Free what only the search needed, before the tree is put together."""

    def grow(self, each: Map) -> Tree:
        limits = self.options.limits
        budget = LeafBudget(int(limits.max_leaves)) if limits.max_leaves < math.inf else None
        max_depth = min(limits.max_depth, limits.max_leaves - 1)
        levels, listed = [self._root()], [np.empty((0, 3), np.int64)]
        n_before = 0
        while len(levels) <= max_depth or self._follows_prefix():
            nodes = levels[-1].nodes
            if len(levels) > max_depth:
                nodes["open"] = False
            children, level_listed = self._descend(levels[-1], len(levels) - 1, each)
            if children is None:
                break
            if len(level_listed):
                listed.append(level_listed + np.array([n_before, 0, 0]))
            n_before += len(nodes)
            if budget:
                children.nodes["open"] &= budget.admit_children(nodes)
            self._hand_down(nodes, children)
            levels[-1] = levels[-1]._replace(sums=levels[-1].sums[:0].copy())  # no longer needed
            levels.append(children)
            report_progress(min((len(levels) - 1) / min(max_depth, len(levels) + 8), 1))
        self._release()
        return self._assemble(levels, np.concatenate(listed))

    def _hand_down(self, nodes: Array, children: Level) -> None:
        """Give the children their parents' seeds and bounds."""
        if self.options.is_random:
            parent_seeds = self.seeds[-1][nodes["feature"] >= 0]
            self.seeds.append(np.empty(len(children.nodes), np.uint64))
            draws.seed_children(parent_seeds, self.seeds[-1])
        if self.options.directions is not None:
            bound_children(nodes[nodes["feature"] >= 0], children, self.options.directions)

    def _assemble(self, levels: list[Level], listing: Array) -> Tree:
        # As bytes, since NumPy is slow to join records.
        nodes = np.concatenate([level.nodes.view(np.uint8) for level in levels]).view(NODE)
        tallies = np.concatenate([level.tallies for level in levels])
        figures, shares = (np.concatenate([level.values for level in levels]), tallies), None
        levels.clear()  # with many classes, their figures are most of the memory
        if self.options.draws_splits:
            shares = np.empty(len(nodes))
            draws.draw_shares(np.concatenate(self.seeds), shares)
        threshold = cut_thresholds(self.schema, nodes, self._values_around, shares)
        tree = assemble(self.schema, nodes, figures, threshold, listing, self.units, self.given)
        if (max_leaves := self.options.limits.max_leaves) == math.inf:
            return tree
        return cut_to_budget(tree, nodes, max(int(max_leaves) - 1, len(self.given)))


def root_node(n_rows: int) -> Array:
    nodes = np.zeros(1, NODE)
    nodes["stop"], nodes["open"] = n_rows, True
    nodes["lowest"], nodes["highest"] = -np.inf, np.inf
    return nodes


def new_rows(n_rows: int, n_classes: int) -> Rows:
    weights = np.ones(n_rows)
    return Rows(
        np.zeros(n_rows, np.uint16), weights if n_classes > 2 else np.empty(n_rows), weights
    )


def sum_up(nodes: Array, order: Array, rows: Rows, scaled: Scaled, n_classes: int) -> Level:
    """Fill in the nodes' figures from their rows, and lay out `rows` for the scans."""
    level = new_level(nodes, n_classes)
    weights, target, _, settings = scaled
    add_up = sum_classes if n_classes else sum_numbers
    add_up(nodes, order, target, weights, rows, settings, *level[1:])
    if settings.criterion == POISSON:
        sum_deviances(nodes, rows)
    return level
