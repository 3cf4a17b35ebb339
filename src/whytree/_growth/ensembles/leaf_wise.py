"""Growing one boosted tree: the leaf whose split gains most is split next."""

import heapq
from typing import NamedTuple

import numpy as np

from whytree._growth.binary.assembly import assemble, cut_thresholds
from whytree._growth.binary.best_first import priority
from whytree._growth.binary.options import GrowthOptions, Units
from whytree._growth.binary.records import NODE, WEIGHT, Settings
from whytree._growth.binned.bins import BinnedTable
from whytree._growth.binned.histogram_scan import scratch_scan
from whytree._growth.binned.histograms import new_histograms, subtract
from whytree._growth.binned.rows import Placement
from whytree._growth.criteria import TIE
from whytree._growth.ensembles.newton import add_to_scores, search_leaf
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._table.schema import Schema

_KEPT_BYTES = 1 << 28  # of histograms that wait for subtraction
_LEAST_REST = 1e-6


class _Sums(NamedTuple):
    histogram: Array
    summed: float  # the weight that was added up for it, on which its rounding errors depend


class _Leaf(NamedTuple):
    """A leaf that waits to be split. Of equal gains, the older goes first."""

    priority: float
    node: int
    depth: int
    listed: Array  # its split's categories
    sums: _Sums | None  # if there was room to keep them


class LeafWiseGrower:
    """Grows any number of trees on one table, and reuses its scratch space."""

    def __init__(
        self,
        schema: Schema,
        table: BinnedTable,
        options: GrowthOptions,
        settings: Settings,
        units: Units,
    ) -> None:
        self.schema, self.bins, self.limits = schema, table.bins, options.limits
        self.settings, self.units = settings, units
        layout, n_rows = table.bins.layout, len(table.codes)
        self.placement = Placement(table, np.empty(n_rows, np.uint32), options.n_threads)
        self.pairs = np.empty((n_rows, 2))  # by row: the hessian, and the step to fit
        self.threads = self.placement.threads(self.pairs, 1)
        self.max_leaves = max(int(self.limits.most_leaves(n_rows)), 1)
        self.scan, self.sums = scratch_scan(layout, 1), np.zeros(1)
        self.listed = np.empty((schema.n_categories.max(), 3), np.int64)
        self.free: list[Array] = []  # histograms that can be used again

    def grow(self, rows: Array, columns: Array, rate: float, scores: Array) -> Tree:
        """A tree of the steps in `pairs`, shrunk by `rate`. It is added to `scores` of `rows`."""
        self.columns = columns
        self.placement.order[: len(rows)] = rows
        self.nodes = np.zeros(2 * self.max_leaves - 1, NODE)
        self.nodes["stop"][0] = len(rows)
        self.waiting: list[_Leaf] = []
        self._search(0, 0, self._add_up(0), is_last=False)
        splits: dict[int, tuple[int, Array]] = {}  # each one's left child and categories
        while self.waiting and len(splits) + 1 < self.max_leaves:
            leaf, left = heapq.heappop(self.waiting), 2 * len(splits) + 1
            splits[leaf.node] = left, leaf.listed
            self.placement.move(
                self.nodes[leaf.node : leaf.node + 1], leaf.listed, self.nodes[left:]
            )
            for child, sums in self._add_up_children(leaf, left):
                self._search(child, leaf.depth + 1, sums, len(splits) + 1 == self.max_leaves)
        self.free += [leaf.sums.histogram for leaf in self.waiting if leaf.sums]
        return self._finish(splits, rate, scores)

    def _histogram(self) -> Array:
        return self.free.pop() if self.free else new_histograms(1, self.bins.layout, 1)[0]

    def _add_up(self, index: int) -> _Sums:
        histogram, node = self._histogram(), self.nodes[index]
        self.threads.add_up(int(node["start"]), int(node["stop"]), 0.0, histogram)
        return _Sums(histogram, histogram[: self.bins.layout.starts[1], WEIGHT].sum())

    def _add_up_children(self, leaf: _Leaf, left: int) -> list[tuple[int, _Sums]]:
        """The larger child is its parent less the smaller, unless rounding would swamp it."""
        starts, stop = self.nodes["start"], self.nodes["stop"][left + 1]
        is_left_smaller = starts[left + 1] - starts[left] < stop - starts[left + 1]
        smaller, larger = (left, left + 1) if is_left_smaller else (left + 1, left)
        part, whole = self._add_up(smaller), leaf.sums
        if whole and self.nodes["weight"][leaf.node] - part.summed > _LEAST_REST * whole.summed:
            rest = _Sums(self._histogram(), whole.summed)
            subtract(whole.histogram, part.histogram, rest.histogram)
        else:
            rest = self._add_up(larger)
        self.free += [whole.histogram] if whole else []
        return [(smaller, part), (larger, rest)]

    def _search(self, index: int, depth: int, sums: _Sums, is_last: bool) -> None:
        histogram = sums.histogram
        self.nodes["open"][index] = depth < self.limits.max_depth and not is_last
        gain, n_listed = search_leaf(
            self.nodes,
            index,
            histogram,
            self.columns,
            self.settings,
            self.scan,
            self.sums,
            self.listed,
        )
        is_kept = gain > 0 and len(self.waiting) * histogram.nbytes < _KEPT_BYTES
        if not is_kept:
            self.free.append(histogram)
        if gain > 0:
            listed = self.listed[:n_listed].copy()
            leaf = _Leaf(priority(gain), index, depth, listed, sums if is_kept else None)
            heapq.heappush(self.waiting, leaf)

    def _finish(self, splits: dict[int, tuple[int, Array]], rate: float, scores: Array) -> Tree:
        by_level, listings = [0], [self.listed[:0]]
        for position, index in enumerate(by_level):  # which grows as it is walked
            if index in splits:
                left, listed = splits[index]
                by_level += left, left + 1
                listings.append(listed + np.array([position, 0, 0]))
        nodes = self.nodes[by_level]
        is_leaf = np.array([index not in splits for index in by_level])
        nodes["feature"][is_leaf] = -1
        is_rounding = abs(nodes["mean"]) < TIE * np.sqrt(nodes["impurity"])
        nodes["mean"][is_rounding] = 0.0  # so that classes which tie stay tied
        values = rate * nodes["mean"] * (nodes["weight"] / (nodes["weight"] + self.settings.l2))
        add_to_scores(nodes[is_leaf], values[is_leaf], self.placement.order, scores)
        nodes["impurity"] *= rate**2
        figures = values[:, np.newaxis], np.column_stack([values, nodes["impurity"]])
        threshold = cut_thresholds(self.schema, nodes, self.bins.around)
        return assemble(
            self.schema, nodes, figures, threshold, np.concatenate(listings), self.units
        )
