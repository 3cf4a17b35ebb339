"""Growing a binned tree level by level, from the histograms of any source of rows.

A cluster's workers are asked once for each level, and not once for each node.
"""

import math
from collections.abc import Iterator

import numpy as np

from whytree._growth.binary.assembly import assemble
from whytree._growth.binary.histogram_scan import scratch_scan
from whytree._growth.binary.histograms import line_width, subtract
from whytree._growth.binary.options import GrowthOptions, Units, scale
from whytree._growth.binary.records import (
    NODE,
    SLOTS,
    WEIGHT,
    Grown,
    Level,
    Settings,
    count_slots,
    new_rows,
)
from whytree._growth.binned.best_first import LeafBudget, cut_to_budget
from whytree._growth.binned.bins import BinnedTable, Bins, bin_sample
from whytree._growth.binned.rows import LocalRows, RowSource
from whytree._growth.binned.splitting import choose_splits, hand_down_level, scratch_direct
from whytree._model.sample import Sample
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array, Record, read_only
from whytree._runtime.progress import report_progress
from whytree._runtime.threads import Map, thread_map
from whytree._table.schema import Schema

BATCH_BYTES = 1 << 25  # of histograms added up at once; as much again is kept for subtraction
_ROWS_PER_THREAD = 1 << 12
# Subtraction keeps the rounding errors of the whole, so a rest far smaller than that is added up.
_LEAST_REST = 1e-3
_FEWEST_TO_SUBTRACT = 64  # rows; among fewer, many splits tie, and rounding must not decide


def grow_binned(sample: Sample, options: GrowthOptions, max_bins: int) -> Tree:
    with thread_map(options.n_threads) as each:
        return grow_from_bins(sample, bin_sample(sample, max_bins, each), options, each)


def grow_from_bins(sample: Sample, table: BinnedTable, options: GrowthOptions, each: Map) -> Tree:
    scaled, order = scale(sample, options), np.flatnonzero(sample.weights).astype(np.uint32)
    source = LocalRows(table, order, scaled, sample.n_classes, each)
    facts = sample.schema, sample.n_classes, options, scaled.units, scaled.settings
    return BinnedGrower(source, table.bins, *facts).grow(each)


class BinnedGrower:
    def __init__(
        self,
        source: RowSource,
        bins: Bins,
        schema: Schema,
        n_classes: int,
        options: GrowthOptions,
        units: Units,
        settings: Settings,
    ) -> None:
        self.schema, self.options, self.units = schema, options, units
        self.source, self.bins, self.settings = source, bins, settings
        self.n_slots, self.n_lines = count_slots(n_classes), int(bins.layout.starts[-1])
        self.batch_size = max(2, BATCH_BYTES // (8 * self.n_lines * line_width(self.n_slots)))
        self.kept: dict[int, tuple[Array, Record]] = {}  # by pair of children: their parent
        self.most_listed = schema.most_in_subsets

        draws_few = (options.n_drawn_columns or len(schema)) <= len(schema) / 2
        self.least_for_histogram = np.inf if draws_few else 2 * self.n_lines / len(schema)
        if (places := source.at_hand(by_column=draws_few)) is None:
            self.least_for_histogram = 0.0
            places = read_only(np.empty((0, 0), np.uint8)), np.empty(0, np.uint32), new_rows(0, 0)
        self.scratch = [
            (
                scratch_direct(*places, bins.layout, self.n_slots),
                scratch_scan(bins.layout, self.n_slots, options.directions),
            )
            for _ in range(options.n_threads)
        ]

    def grow(self, each: Map) -> Tree:
        limits, directions = self.options.limits, self.scratch[0][1].directions
        budget = LeafBudget(int(limits.max_leaves)) if limits.max_leaves < math.inf else None
        max_depth = min(limits.max_depth, limits.max_leaves - 1)
        levels, listed = [self.source.root()], [np.empty((0, 3), np.int64)]
        levels[0].nodes["seed"], n_before = self.options.seed, 0
        while len(levels) <= max_depth:
            nodes = levels[-1].nodes
            children, level_listed = self._descend(levels[-1], len(levels) - 1, each)
            if children is None:
                break
            listed.append(level_listed + np.array([n_before, 0, 0]))
            hand_down_level(nodes, n_before, children.nodes, directions)
            n_before += len(nodes)
            if budget:
                children.nodes["open"] &= budget.admit_children(nodes)
            levels.append(children)
            report_progress(min((len(levels) - 1) / min(max_depth, len(levels) + 8), 1))
        return self._assemble(levels, np.concatenate(listed))

    def _assemble(self, levels: list[Level], listing: Array) -> Tree:
        # As bytes, since NumPy is slow to join records.
        nodes = np.concatenate([level.nodes.view(np.uint8) for level in levels]).view(NODE)
        grown = Level(nodes, *(np.concatenate([level[at] for level in levels]) for at in (1, 2)))
        levels.clear()  # with many classes, their figures are most of the memory
        tree = assemble(
            self.schema, Grown(grown, listing), self.bins.around, self.options, self.units
        )
        max_leaves = self.options.limits.max_leaves
        return tree if max_leaves == math.inf else cut_to_budget(tree, nodes, int(max_leaves) - 1)

    def _descend(self, level: Level, depth: int, each: Map) -> tuple[Level | None, Array]:
        """Split the open nodes. Returns their children, if any, and the listed categories."""
        nodes = level.nodes
        is_large = nodes["stop"] - nodes["start"] >= self.least_for_histogram
        small, none = np.flatnonzero(nodes["open"] & ~is_large), np.empty((0, 0, 0))
        listings = self._choose(level, small, none, each)
        kept: dict[int, Array] = {}
        for indices, histograms in self._histograms(nodes, nodes["open"] & is_large):
            listings += self._choose(level, indices, histograms, each)
            if not kept and depth + 1 < self.options.limits.max_depth:
                kept = dict(zip(indices.tolist(), histograms, strict=True))
        splits = np.flatnonzero(nodes["feature"] >= 0)
        self.kept = {
            int(np.searchsorted(splits, index)): (histogram, nodes[index])
            for index, histogram in kept.items()
            if nodes["feature"][index] >= 0
        }
        listed = np.concatenate(listings)
        listed = listed[np.argsort(listed[:, 0], kind="stable")]
        return self.source.descend(nodes, listed) if len(splits) else None, listed

    def _histograms(self, nodes: Array, is_wanted: Array) -> Iterator[tuple[Array, Array]]:
        """The wanted nodes in batches. The larger of two siblings is its parent less the other."""
        wanted = np.flatnonzero(is_wanted)
        for at in range(0, len(wanted), self.batch_size):
            batch = wanted[at : at + self.batch_size].tolist()
            rests = [index for index in batch if self._is_rest(nodes, index)]
            added = sorted({*batch, *map(_sibling, rests)} - {*rests})
            found = dict(zip(added, self.source.add_up(nodes, np.array(added)), strict=True))
            histograms = np.empty((len(batch), *found[added[0]].shape))
            for index, histogram in zip(batch, histograms, strict=True):
                if index in found:
                    histogram[:] = found[index]
                else:
                    self._subtract(nodes["mean"], index, found[_sibling(index)], histogram)
            yield np.array(batch), histograms

    def _is_rest(self, nodes: Array, index: int) -> bool:
        if index // 2 not in self.kept:
            return False
        node, sibling, parent = nodes[index], nodes[_sibling(index)], self.kept[index // 2][1]
        n_rows = node["stop"] - node["start"]
        is_larger = (n_rows, index) > (sibling["stop"] - sibling["start"], _sibling(index))
        share = node["weight"] / parent["weight"]
        is_sizeable = min(share, share * node["impurity"] / parent["impurity"]) > _LEAST_REST
        return bool(is_larger and is_sizeable and n_rows >= _FEWEST_TO_SUBTRACT)

    def _subtract(self, means: Array, index: int, part: Array, rest: Array) -> None:
        whole, parent = self.kept[index // 2]
        subtract(whole, part, rest)
        if self.n_slots == 1:  # each was about its own mean
            rest[:, SLOTS] += (parent["mean"] - means[index]) * whole[:, WEIGHT]
            rest[:, SLOTS] -= (means[_sibling(index)] - means[index]) * part[:, WEIGHT]

    def _choose(self, level: Level, indices: Array, histograms: Array, each: Map) -> list[Array]:
        """Give these nodes their splits, and return the categories that those list."""
        n_columns, sizes = len(self.schema), (level.nodes["stop"] - level.nodes["start"])[indices]
        n_drawn = self.options.n_drawn_columns or n_columns
        work = np.full(len(indices), self.n_lines / n_columns) if len(histograms) else sizes
        n_shares = min(len(self.scratch), 1 + int(work.sum()) // _ROWS_PER_THREAD)
        bounds = [0, len(indices)]
        if n_shares > 1:
            bounds[1:1] = np.searchsorted(
                np.cumsum(work), np.arange(1, n_shares) * work.sum() / n_shares
            )

        def choose_share(share: int) -> Array:
            own, (direct, scan) = slice(*bounds[share : share + 2]), self.scratch[share]
            listed = np.empty((np.minimum(sizes[own], self.most_listed).sum(), 3), np.int64)
            nodes = level, indices[own], histograms[own], n_drawn, np.arange(n_columns)
            return listed[: choose_splits(*nodes, direct, self.settings, scan, listed)]

        return list((each if n_shares > 1 else map)(choose_share, range(n_shares)))


def _sibling(index: int) -> int:
    return index ^ 1
