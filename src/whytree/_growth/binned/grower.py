"""Growing a binned tree level by level, from the histograms of any source of rows.

A cluster's workers are asked once for each level, and not once for each node.
"""

import math
from collections.abc import Iterator

import numpy as np

from whytree._engine import NODE, SLOTS, WEIGHT, Grown, LevelSearch, Team, line_width
from whytree._growth.binary.assembly import assemble
from whytree._growth.binary.histograms import Bins
from whytree._growth.binary.options import GrowthOptions, Units, scale
from whytree._growth.binary.records import Level, Settings, count_slots
from whytree._growth.binned.best_first import LeafBudget, cut_to_budget
from whytree._growth.binned.bins import BinnedTable, bin_sample
from whytree._growth.binned.rows import LocalRows, RowSource
from whytree._model.sample import Sample
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array, Record
from whytree._runtime.progress import report_progress
from whytree._runtime.threads import thread_map
from whytree._table.schema import Schema

BATCH_BYTES = 1 << 25  # of histograms added up at once; as much again is kept for subtraction
_ROWS_PER_THREAD = 1 << 12
# Subtraction keeps the rounding errors of the whole, so a rest far smaller than that is added up.
_LEAST_REST = 1e-3
_FEWEST_TO_SUBTRACT = 64  # rows; among fewer, many splits tie, and rounding must not decide


def grow_binned(sample: Sample, options: GrowthOptions, max_bins: int) -> Tree:
    with thread_map(options.n_threads) as each:
        table = bin_sample(sample, max_bins, each)
    return grow_from_bins(sample, table, options)


def grow_from_bins(sample: Sample, table: BinnedTable, options: GrowthOptions) -> Tree:
    scaled, order = scale(sample, options), np.flatnonzero(sample.weights).astype(np.uint32)
    facts = sample.schema, sample.n_classes, options, scaled.units, scaled.settings
    with Team(options.n_threads) as team:
        source = LocalRows(table, order, scaled, sample.n_classes, team)
        return BinnedGrower(source, table.bins, *facts, team).grow()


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
        team: Team,
    ) -> None:
        self.schema, self.options, self.units = schema, options, units
        self.source, self.bins, self.n_classes, self.team = source, bins, n_classes, team
        self.n_slots, self.n_lines = count_slots(n_classes), int(bins.layout.starts[-1])
        self.batch_size = max(2, BATCH_BYTES // (8 * self.n_lines * line_width(self.n_slots)))
        self.kept: dict[int, tuple[Array, Record]] = {}  # by pair of children: their parent

        draws_few = (options.n_drawn_columns or len(schema)) <= len(schema) / 2
        self.least_for_histogram = np.inf if draws_few else 2 * self.n_lines / len(schema)
        codes, rows = source.at_hand(by_column=draws_few) or (None, None)
        if rows is None:
            self.least_for_histogram = 0.0
        self.searches = [
            LevelSearch(bins.layout, n_classes, settings, options, codes, rows)
            for _ in range(team.size)
        ]

    def grow(self) -> Tree:
        limits, grown = self.options.limits, Grown(self.n_classes)
        budget = LeafBudget(int(limits.max_leaves)) if limits.max_leaves < math.inf else None
        max_depth = min(limits.max_depth, limits.max_leaves - 1)
        level, above, depth = self.source.root(), [], 0
        level.nodes["seed"] = self.options.seed
        while depth < max_depth:
            children, listed = self._descend(level, depth)
            if children is None:
                break
            self.searches[0].hand_down(level.nodes, len(grown), children.nodes)
            grown.add_level(level, listed)
            if budget:
                children.nodes["open"] &= budget.admit_children(level.nodes)
                above.append(level.nodes)
            level, depth = children, depth + 1
            report_progress(min(depth / min(max_depth, depth + 9), 1))
        grown.add_level(level, np.empty((0, 3), np.int32))
        tree = assemble(self.schema, grown, self.bins, self.options, self.units)
        if not budget:
            return tree
        # As bytes, since NumPy is slow to join records.
        nodes = np.concatenate([own.view(np.uint8) for own in (*above, level.nodes)]).view(NODE)
        return cut_to_budget(tree, nodes, budget.n_splits)

    def _descend(self, level: Level, depth: int) -> tuple[Level | None, Array]:
        """Split the open nodes. Returns their children, if any, and the listed categories."""
        nodes = level.nodes
        is_large = nodes["stop"] - nodes["start"] >= self.least_for_histogram
        small, none = np.flatnonzero(nodes["open"] & ~is_large), np.empty((0, 0, 0))
        listings = self._choose(level, small, none)
        kept: dict[int, Array] = {}
        for indices, histograms in self._histograms(nodes, nodes["open"] & is_large):
            listings += self._choose(level, indices, histograms)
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
        np.subtract(whole, part, out=rest)
        if self.n_slots == 1:  # each was about its own mean
            rest[:, SLOTS] += (parent["mean"] - means[index]) * whole[:, WEIGHT]
            rest[:, SLOTS] -= (means[_sibling(index)] - means[index]) * part[:, WEIGHT]

    def _choose(self, level: Level, indices: Array, histograms: Array) -> list[Array]:
        """Give these nodes their splits, and return the categories that those list."""
        n_columns, sizes = len(self.schema), (level.nodes["stop"] - level.nodes["start"])[indices]
        work = np.full(len(indices), self.n_lines / n_columns) if len(histograms) else sizes
        n_shares = min(len(self.searches), 1 + int(work.sum()) // _ROWS_PER_THREAD)
        bounds = [0, len(indices)]
        if n_shares > 1:
            bounds[1:1] = np.searchsorted(
                np.cumsum(work), np.arange(1, n_shares) * work.sum() / n_shares
            )
        listings: dict[int, Array] = {}

        def choose_share(share: int) -> None:
            own = slice(*bounds[share : share + 2])
            listings[share] = self.searches[share].choose(level, indices[own], histograms[own])

        self.team.each(choose_share, n_shares)
        return [listings[share] for share in range(n_shares)]


def _sibling(index: int) -> int:
    return index ^ 1
