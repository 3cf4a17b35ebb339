"""Searching every column at every node of a level, on threads."""

from typing import NamedTuple

import numpy as np

from whytree._growth.binary.medians import scratch_medians
from whytree._growth.binary.options import GrowthOptions
from whytree._growth.binary.records import Level, Rows, Settings, count_slots
from whytree._growth.binary.subset_scan import scan_subsets, scratch_runs
from whytree._growth.exact.cut_scan import scan_cuts, scratch_cuts
from whytree._growth.exact.splitting import partition
from whytree._model.sample import Sample
from whytree._runtime.arrays import Array
from whytree._runtime.threads import Map

_BLOCK_CELLS = 1 << 16  # columns are scanned right after their partition, while still cached
# A small node is taken across many columns at once, since the processor then learns its length.
_SMALL_NODE_ROWS, _SMALL_NODE_WIDTH = 32, 20
_CELLS_PER_THREAD = 1 << 15  # below this, handing work to a thread costs more than it saves


class Workspace(NamedTuple):
    """The arrays that growth keeps up to date, and that every thread reads."""

    cells: Array
    rows: Rows
    settings: Settings
    moves: Array
    category_index: Array  # each column's line in `run_sides`; -1 for an ordered column
    run_sides: Array
    distances: Array | None  # for absolute error


class Search:
    def __init__(self, sample: Sample, options: GrowthOptions, space: Workspace) -> None:
        self.n_columns = len(space.cells)
        n_shares = min(options.n_threads, self.n_columns, 1 + space.cells.size // _CELLS_PER_THREAD)
        alike = np.argsort(space.category_index < 0, kind="stable")  # so the shares are even
        self.shares = [_Share(sample, options, space, alike[n::n_shares]) for n in range(n_shares)]

    def run(self, each: Map, level: Level, must_partition: bool, candidates: Array | None) -> None:
        """Bring the cells down from the level above, and fill in `candidates`; either or both."""
        if len(self.shares) > 1:
            nodes = level.nodes
            n_cells = self.n_columns * int(np.dot(nodes["stop"] - nodes["start"], nodes["open"]))
            each = each if n_cells > _CELLS_PER_THREAD else map
        list(each(lambda share: share.run(level, must_partition, candidates), self.shares))


class _Share:
    """One thread's columns, with its own scratch space."""

    def __init__(
        self, sample: Sample, options: GrowthOptions, space: Workspace, columns: Array
    ) -> None:
        self.space = space
        n_columns, n_rows = space.cells.shape
        n_slots = count_slots(sample.n_classes)
        most_runs = int(sample.schema.n_categories[columns].max()) + 1
        self.spare = np.empty(n_rows, np.int64)
        self.runs = scratch_runs(most_runs, n_slots)
        free = np.zeros(n_columns, np.int64)
        directions = free if options.directions is None else options.directions
        self.cuts = scratch_cuts(directions, n_rows, n_slots)
        self.medians = None
        if space.distances is not None:
            self.medians = scratch_medians(space.distances, space.rows.weights, most_runs)
        is_subset = space.category_index[columns] >= 0
        self.by_subset, self.by_cut = columns[is_subset], columns[~is_subset]

    def run(self, level: Level, must_partition: bool, candidates: Array | None) -> None:
        space, nodes = self.space, level.nodes
        n_rows = np.dot(nodes["stop"] - nodes["start"], nodes["open"])
        width = 1 + _BLOCK_CELLS // (1 + int(n_rows))
        if n_rows < _SMALL_NODE_ROWS * len(nodes):
            width = max(width, _SMALL_NODE_WIDTH)
        if candidates is None or not must_partition:  # no step is left to profit from the cache
            width = len(space.cells)
        for alike in (self.by_subset, self.by_cut):
            for at in range(0, len(alike), width):
                columns = alike[at : at + width]
                if must_partition:
                    partition(space.cells, columns, nodes, space.moves, self.spare)
                if candidates is None:
                    continue
                scanned = space.cells, columns, nodes, level.sums, space.rows, space.settings
                if alike is self.by_cut:
                    scan_cuts(*scanned, self.cuts, self.medians, candidates)
                else:
                    sides = space.category_index, space.run_sides
                    scan_subsets(*scanned, self.runs, *sides, self.medians, candidates)
