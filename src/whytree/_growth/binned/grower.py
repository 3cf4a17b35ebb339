"""Choosing a binned tree's splits, level by level, from the histograms of any source of rows."""

from collections.abc import Iterator

import numpy as np

from whytree._growth.binary.level_grower import LevelGrower, new_rows
from whytree._growth.binary.options import GrowthOptions, Units, scale
from whytree._growth.binary.records import SLOTS, WEIGHT, Level, Settings, count_slots
from whytree._growth.binned.bins import BinnedTable, Bins, bin_sample
from whytree._growth.binned.histogram_scan import scratch_scan
from whytree._growth.binned.histograms import line_width, subtract
from whytree._growth.binned.rows import LocalRows, Placement, RowSource
from whytree._growth.binned.splitting import Direct, Draw, choose_splits
from whytree._model.sample import Sample
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array, Record, read_only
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
    placement = Placement(table, order, options.n_threads)
    source = LocalRows(placement, scaled, sample.n_classes)
    facts = sample.schema, sample.n_classes, options, scaled.units, scaled.settings
    return BinnedGrower(source, table.bins, *facts).grow(each)


class BinnedGrower(LevelGrower):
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
        super().__init__(schema, options, units)
        self.source, self.bins, self.settings = source, bins, settings
        self.n_slots, self.n_lines = count_slots(n_classes), int(bins.layout.starts[-1])
        self.batch_size = max(2, BATCH_BYTES // (8 * self.n_lines * line_width(self.n_slots)))
        self.kept: dict[int, tuple[Array, Record]] = {}  # by pair of children: their parent
        self.most_listed = int(schema.n_categories.max())

        draws_few = (options.n_drawn_columns or len(schema)) <= len(schema) / 2
        self.least_for_histogram = np.inf if draws_few else 2 * self.n_lines / len(schema)
        if (places := source.at_hand(by_column=draws_few)) is None:
            self.least_for_histogram = 0.0
            places = read_only(np.empty((0, 0), np.uint8)), np.empty(0, np.uint32), new_rows(0, 0)
        most_lines = int(np.diff(bins.layout.starts).max())
        self.scratch = [
            (
                Direct(
                    *places,
                    np.zeros((most_lines, line_width(self.n_slots))),
                    np.zeros(most_lines // 64 + 1, np.uint64),
                ),
                scratch_scan(bins.layout, self.n_slots, options.directions),
            )
            for _ in range(options.n_threads)
        ]

    def _root(self) -> Level:
        return self.source.root()

    def _descend(self, level: Level, depth: int, each: Map) -> tuple[Level | None, Array]:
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
        seeds = self.seeds[-1] if self.options.is_random else self.seeds[0][:0]
        work = np.full(len(indices), self.n_lines / n_columns) if len(histograms) else sizes
        n_shares = min(len(self.scratch), 1 + int(work.sum()) // _ROWS_PER_THREAD)
        bounds = [0, len(indices)]
        if n_shares > 1:
            bounds[1:1] = np.searchsorted(
                np.cumsum(work), np.arange(1, n_shares) * work.sum() / n_shares
            )

        def choose_share(share: int) -> Array:
            own, (direct, scan) = slice(*bounds[share : share + 2]), self.scratch[share]
            draw = Draw(self.options.n_drawn_columns or n_columns, seeds, np.empty(n_columns, int))
            listed = np.empty((np.minimum(sizes[own], self.most_listed).sum(), 3), np.int64)
            nodes = level.nodes, level.sums, indices[own], histograms[own]
            return listed[: choose_splits(*nodes, direct, draw, self.settings, scan, listed)]

        return list((each if n_shares > 1 else map)(choose_share, range(n_shares)))

    def _values_around(self, cuts: Array) -> tuple[Array, Array]:
        return self.bins.around(cuts)


def _sibling(index: int) -> int:
    return index ^ 1
