"""Growing a CART tree, one level at a time.

For each level: partition the cells, scan every column of every open node, split, and sum up the
children. Python only sequences these steps, which is where threads, progress and Ctrl-C come in.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from whytree._engine import criteria
from whytree._engine.cells import partition
from whytree._engine.cut_scan import scan_cuts
from whytree._engine.jit import Array
from whytree._engine.level import (
    CANDIDATE,
    NODE,
    Rows,
    Settings,
    split_level,
    sum_classes,
    sum_numbers,
)
from whytree._engine.subset_scan import scan_subsets, scratch_runs
from whytree._engine.workers import Map, thread_map
from whytree._growth.sample import Sample
from whytree._growth.thresholds import midpoints
from whytree._progress import report_progress
from whytree._tree.tree import Tree

_BLOCK_CELLS = 1 << 19  # columns are scanned right after their partition, while still cached
_CELLS_PER_THREAD = 1 << 15  # below this, handing work to a thread costs more than it saves
_ONLY_COLUMN = np.zeros(1, np.int64)


@dataclass(frozen=True)
class CartOptions:
    criterion: int
    max_depth: float
    min_split_rows: int
    min_leaf_rows: int
    min_leaf_weight_share: float
    min_impurity_decrease: float
    n_threads: int


class _Level(NamedTuple):
    nodes: Array
    values: Array
    tallies: Array
    sums: Array


def grow_cart(sample: Sample, options: CartOptions) -> Tree:
    with thread_map(options.n_threads) as each:
        return CartGrower(sample, options).grow(each)


class CartGrower:
    def __init__(self, sample: Sample, options: CartOptions) -> None:
        self.sample, self.options = sample, options
        self.cells = sample.take_cells(options.n_threads)
        present = np.flatnonzero(sample.weights)
        self.order = ((present << 32) | present)[np.newaxis]  # each node's rows, as one column
        self.side = np.empty(len(sample.weights), np.uint8)

        # Weights and targets are brought near 1 by a power of two, which loses nothing and
        # keeps their squares from overflowing.
        lightest, heaviest = sample.weights[present].min(), sample.weights.max()
        weighted = bool(lightest != heaviest)
        self.weight_unit = _power_of_two(heaviest) if weighted else float(heaviest)
        weights = sample.weights / self.weight_unit
        self.target_unit = 1.0 if sample.n_classes else _power_of_two(abs(sample.target).max())
        self.target = sample.target if sample.n_classes else sample.target / self.target_unit

        self.n_slots = sample.n_classes
        if options.criterion == criteria.VARIANCE and sample.n_classes <= 2:
            self.n_slots = 1
        if self.n_slots == 1:
            self.rows = Rows(np.zeros(len(weights), np.int32), np.empty(len(weights)), weights)
        else:
            self.rows = Rows(sample.target, weights, weights)

        total = float(weights.sum())
        use_table = options.criterion == criteria.ENTROPY and not weighted
        self.settings = Settings(
            criterion=options.criterion,
            min_split_rows=max(options.min_split_rows, 2 * options.min_leaf_rows),
            min_leaf_rows=options.min_leaf_rows,
            min_leaf_weight=options.min_leaf_weight_share * total * (1 - criteria.TIE),
            min_gain=options.min_impurity_decrease * total / self.target_unit / self.target_unit,
            weighted=weighted,
            lightest_row=float(lightest / self.weight_unit),
            xlogx=criteria.xlogx_table(len(present)) if use_table else criteria.NO_TABLE,
        )

        by_subset = sample.schema.is_kind("category")
        self.category_index = np.where(by_subset, np.cumsum(by_subset) - 1, -1)
        self.run_sides = np.empty((np.count_nonzero(by_subset), len(present)), np.uint8)
        self.listed = np.empty((len(present) if by_subset.any() else 0, 3), np.int64)
        self.searchers = [_Searcher(self, share, by_subset) for share in self._share_columns()]

    def _share_columns(self) -> Iterator[Array]:
        n_columns = len(self.cells)
        n_shares = min(self.options.n_threads, n_columns, 1 + self.cells.size // _CELLS_PER_THREAD)
        return (np.arange(first, n_columns, n_shares) for first in range(n_shares))

    def grow(self, each: Map) -> Tree:
        levels = [self._root()]
        listed = [np.empty((0, 3), np.int64)]  # the splits' categories, as (node, row, side)
        n_before = 0
        while len(levels) <= self.options.max_depth:
            level = levels[-1]
            candidates = self._search(level, each, is_root=len(levels) == 1)
            children, level_listed = self._split(level, candidates)
            if not len(children):
                break
            if len(level_listed):
                listed.append(level_listed + np.array([n_before, 0, 0]))
            n_before += len(level.nodes)
            partition(self.order, _ONLY_COLUMN, children, self.side, self.searchers[0].spare)
            levels.append(self._sum_up(children))
            expected_depth = min(self.options.max_depth, len(levels) + 8)
            report_progress((len(levels) - 1) / expected_depth)
        del self.cells, self.searchers  # the tree is put together without them
        return self._assemble(levels, listed)

    def _root(self) -> _Level:
        nodes = np.zeros(1, NODE)
        nodes["stop"] = self.order.size
        return self._sum_up(nodes)

    def _sum_up(self, nodes: Array) -> _Level:
        n_classes, count = self.sample.n_classes, len(nodes)
        level = _Level(
            nodes,
            np.zeros((count, n_classes or 1)),
            np.zeros((count, n_classes or 2)),
            np.zeros((count, self.n_slots)),
        )
        add_up = sum_classes if n_classes else sum_numbers
        add_up(nodes, self.order[0], self.target, self.rows, self.settings, *level[1:])
        return level

    def _search(self, level: _Level, each: Map, is_root: bool) -> Array:
        candidates = np.empty((len(self.cells), len(level.nodes)), CANDIDATE)
        if len(self.searchers) > 1:
            nodes = level.nodes
            n_cells = len(self.cells) * np.dot(nodes["stop"] - nodes["start"], nodes["open"])
            each = each if n_cells > _CELLS_PER_THREAD else map
        list(each(lambda searcher: searcher.search(level, is_root, candidates), self.searchers))
        return candidates

    def _split(self, level: _Level, candidates: Array) -> tuple[Array, Array]:
        children = np.zeros(2 * len(level.nodes), NODE)
        n_children, n_listed = split_level(
            level.nodes,
            candidates,
            self.cells,
            self.category_index,
            self.run_sides,
            self.settings.min_gain,
            self.side,
            children,
            self.listed,
        )
        return children[:n_children].copy(), self.listed[:n_listed]

    def _assemble(self, levels: list[_Level], listed: list[Array]) -> Tree:
        sample = self.sample
        # Joined as bytes, since NumPy is slow to join records.
        nodes = np.concatenate([level.nodes.view(np.uint8) for level in levels]).view(NODE)
        feature = nodes["feature"].astype(np.int64)
        splits = np.flatnonzero(feature >= 0)  # the children of the i-th are 2i + 1 and 2i + 2
        weight = nodes["weight"] * self.weight_unit
        heavier = np.zeros(len(nodes), np.int64)
        heavier[splits] = weight[2::2] > weight[1::2] * (1 + criteria.TIE)
        saw_blank = (feature >= 0) & (nodes["blank_side"] >= 0)

        cuts = splits[self.category_index[feature[splits]] < 0]
        low = sample.matrix[nodes["low_row"][cuts], feature[cuts]]
        high = sample.matrix[nodes["high_row"][cuts], feature[cuts]]
        threshold = np.full(len(nodes), np.nan)
        between = midpoints(low, high, sample.schema.is_time[feature[cuts]])
        threshold[cuts] = np.where(np.isnan(high), np.inf, between)  # inf: "is missing"

        listing = np.concatenate(listed)
        listing[:, 1] = sample.matrix[listing[:, 1], feature[listing[:, 0]]]
        ordered = cuts[sample.schema.is_kind("ordered")[feature[cuts]]]
        if len(ordered):
            listing = np.concatenate([listing, self._list_levels(ordered, feature, threshold)])
            threshold[ordered] = np.nan

        tally = np.concatenate([level.tallies for level in levels])
        if not sample.n_classes:
            tally *= [self.target_unit, self.target_unit**2]
        return Tree(
            parent=np.append(-1, np.repeat(splits, 2)),
            feature=feature,
            threshold=threshold,
            blank_branch=np.where(saw_blank, nodes["blank_side"], heavier),
            saw_blank=saw_blank,
            unseen_branch=heavier,
            weight=weight,
            value=np.concatenate([level.values for level in levels]) * self.target_unit,
            impurity=nodes["impurity"] * self.target_unit**2,
            rows=(nodes["stop"] - nodes["start"]).astype(np.int64),
            spread_rows=np.zeros(len(nodes), np.int64),
            tally=tally,
            listed_node=listing[:, 0],
            listed_code=listing[:, 1],
            listed_branch=listing[:, 2],
        ).in_preorder()

    def _list_levels(self, nodes: Array, feature: Array, threshold: Array) -> Array:
        """Restate cuts of ordered categories as lists of (node, code, side), like any other."""
        counts = self.sample.schema.n_categories[feature[nodes]]
        owner = np.repeat(nodes, counts)
        code = np.arange(len(owner)) - np.repeat(np.cumsum(counts) - counts, counts)
        return np.column_stack([owner, code, code > threshold[owner]])


class _Searcher:
    """One thread's share of the columns, with its own scratch space."""

    def __init__(self, grower: CartGrower, columns: Array, by_subset: Array) -> None:
        self.cells, self.side = grower.cells, grower.side
        self.scan_input = grower.rows, grower.settings
        self.subset_output = grower.category_index, grower.run_sides
        n_rows = self.cells.shape[1]
        self.spare = np.empty(n_rows, np.int64)
        self.left = np.empty(grower.n_slots)
        most_runs = grower.sample.schema.n_categories[columns].max() + 1
        self.runs = scratch_runs(most_runs, grower.n_slots)
        width = max(1, _BLOCK_CELLS // n_rows)
        self.blocks = [
            (is_subset, alike[at : at + width])
            for is_subset in (True, False)
            for alike in [columns[by_subset[columns] == is_subset]]
            for at in range(0, len(alike), width)
        ]

    def search(self, level: _Level, is_root: bool, candidates: Array) -> None:
        for is_subset, columns in self.blocks:
            if not is_root:
                partition(self.cells, columns, level.nodes, self.side, self.spare)
            scanned = self.cells, columns, level.nodes, level.sums, *self.scan_input
            if is_subset:
                scan_subsets(*scanned, self.runs, *self.subset_output, candidates)
            else:
                scan_cuts(*scanned, self.left, candidates)


def _power_of_two(size: float) -> float:
    return math.ldexp(1.0, math.frexp(size)[1] - 1)
