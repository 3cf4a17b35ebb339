"""Searching a part one or two levels deep, on histograms."""

import copy
import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from whytree._growth.binary import histograms
from whytree._growth.binary.histogram_scan import scratch_scan
from whytree._growth.binary.records import NODE, count_slots
from whytree._growth.cells import BLANK_RANK, ROW_MASK
from whytree._growth.criteria import VARIANCE
from whytree._growth.lookahead.part import Part
from whytree._growth.lookahead.two_levels import (
    GAP,
    Problem,
    best_first_cut,
    bin_cells,
    score_stumps,
)
from whytree._model.split import Split
from whytree._runtime.arrays import Array, read_only

# Thousands of columns or classes get fewer bins, to keep a histogram small.
_MOST_FLOATS, _FEWEST_BINS = 1 << 22, 8


class Detail(NamedTuple):
    """How closely a search of two levels looks."""

    columns: float  # that are tried for the first split: the best by a greedy score
    cuts: float  # of each such column
    subsets: float  # of its categories; if it has more, they are tried in one order
    bins: float  # of each column, for the second split

    def at(self, effort: float) -> "Detail":
        return Detail(*(max(2.0, usual * effort**0.25) for usual in self))


class Cut(NamedTuple):
    """A first split, as a position in an order of a column's cells."""

    cost: float
    column: int
    sweep: Array
    position: int

    def split(self, part: Part) -> Split:
        goes_right = np.ones(len(part.rows), bool)
        goes_right[self.sweep[: self.position] & ROW_MASK] = False
        return part.split_of(self.column, goes_right)

    def positions(self) -> Array:
        """Every position at which the sweep can be cut."""
        return np.flatnonzero(np.diff(self.sweep >> 32)) + 1


class Binned:
    """A part's rows in at most so many bins for each column."""

    def __init__(self, part: Part, most_bins: float) -> None:
        self.part, self.objective = part, (objective := part.objective)
        self.is_kept: Array | None = None  # if this is one side of the part
        n_columns, n_rows = part.cells.shape
        n_slots = count_slots(objective.n_classes)
        if most_bins < math.inf:
            affordable = _MOST_FLOATS // (n_columns * histograms.line_width(n_slots))
            most_bins = min(most_bins, max(affordable, _FEWEST_BINS))
        is_narrow = min(n_rows, max(most_bins, objective.most_categories)) < 1 << 16
        codes = np.empty((n_columns, n_rows), np.uint16 if is_narrow else np.uint32)
        n_bins = np.empty(n_columns, np.int64)
        weights = part.pairs[: n_rows * objective.settings.weighted, 0].copy()
        bin_cells(part.cells, weights, objective.is_category, float(most_bins), codes, n_bins)
        layout = histograms.bin_layout(n_bins, objective.is_category)
        self.problem = Problem(
            read_only(codes.T),
            part.pairs,
            0.0 if objective.n_classes else float(part.leaf.prediction),
            objective.n_classes > 0,
            objective.leaf_cost + part.least_gain,
            part.noise,
            objective.settings,
            histograms.new_histograms(3, layout, n_slots),
            np.arange(n_columns),
            np.zeros(1, NODE),
            np.zeros(n_slots),
            scratch_scan(layout, n_slots),
        )
        self._add_up(np.arange(n_rows))

    def _add_up(self, rows: Array) -> None:
        codes, pairs, centre = self.problem[:3]
        starts, whole = self.problem.scan.layout.starts, self.problem.histograms[0]
        histograms.add_rows(codes, starts, pairs, rows.astype(np.uint32), centre, whole)

    def halves(self, goes_right: Array) -> tuple[Self, Self]:
        """Both sides in these same bins, which is coarser than binning each but far quicker."""
        halves = copy.copy(self), copy.copy(self)
        for half, is_kept in zip(halves, (~goes_right, goes_right), strict=True):
            zeros = histograms.new_histograms(3, self.problem.scan.layout, len(self.problem.sums))
            half.is_kept, half.problem = is_kept, self.problem._replace(histograms=zeros)
        is_left_smaller = goes_right.mean() > 0.5
        smaller, larger = halves[:: 1 if is_left_smaller else -1]
        smaller._add_up(np.flatnonzero(goes_right ^ is_left_smaller))
        histograms.subtract(*(each.problem.histograms[0] for each in (self, smaller, larger)))
        return halves

    def stump_costs(self, problem: Problem | None = None) -> Array:
        """The cost with each column's best split, or infinity where none pays for its leaf."""
        costs = np.empty(len(self.problem.columns))
        score_stumps(problem or self.problem, costs)
        return costs

    def best_split(self) -> Split | None:
        return next(map(self.split_on, self.part.ranked(self.stump_costs())), None)

    def greedy_columns(self) -> Array:
        """The columns that can be split, best first by Gini impurity or squared error."""
        settings = self.problem.settings._replace(criterion=VARIANCE)
        greedy = self.problem._replace(settings=settings, leaf_cost=0.0)
        return self.part.ranked(self.stump_costs(greedy))

    def split_on(self, column: int) -> Split:
        """The column's split that `stump_costs` last went by."""
        scan = self.problem.scan
        choice, (first, stop) = scan.choices[column], scan.layout.starts[column : column + 2]
        sides = np.arange(stop - first) > choice["low"]
        if scan.layout.is_category[column]:
            runs = slice(first, first + choice["n_filled"])
            sides[scan.filled[runs]] = scan.sides[runs]
        sides[-1] = choice["blank_side"] == 1
        return self.part.split_of(column, sides[self.problem.codes[:, column]])

    def first_cuts(self, detail: Detail, bound: float = math.inf) -> Iterator[Cut]:
        """The best cut of each sweep for a tree of two levels, if it can beat those before it."""
        columns = self.problem.columns
        if len(columns) > detail.columns:
            columns = np.sort(self.greedy_columns()[: int(detail.columns)])
        n_rows = len(self.part.rows) if self.is_kept is None else int(self.is_kept.sum())
        finest = int(n_rows / detail.cuts)
        # A cut is tried at once if that costs no more than the rows that crossed since the last.
        worth = 2 * self.problem.histograms[0].size // len(self.problem.columns)
        stride, gaps = max(finest, min(n_rows // 4, worth), 1), np.empty(n_rows + 2, GAP)
        # Under a size limit, more rows can cost less. Bounds are then a guide, but not a proof.
        settings = self.problem.settings
        has_limits = settings.min_split_rows > 2 or settings.min_leaf_weight > 0
        uses_bounds = detail.cuts < math.inf or not has_limits
        bound = min(bound, self.part.leaf.cost) + 5 * self.part.least_gain  # as the kernel counts
        for column in columns.tolist():
            for sweep in self.sweeps(column, detail.subsets):
                limit = bound if uses_bounds else math.inf
                cost, position = best_first_cut(self.problem, sweep, stride, finest, limit, gaps)
                bound = min(bound, cost)
                yield Cut(cost, column, sweep, position)

    def every_split(self) -> Iterator[Split]:
        for column in self.problem.columns.tolist():
            for sweep in self.sweeps(column, math.inf):
                cut = Cut(math.nan, column, sweep, 0)
                yield from (cut._replace(position=at).split(self.part) for at in cut.positions())

    def sweeps(self, column: int, most_subsets: float) -> Iterator[Array]:
        """The column's cells in each order that is worth cutting. Equal ranks stay together."""
        cells = self.part.cells[column]
        cells = cells if self.is_kept is None else cells.compress(self.is_kept[cells & ROW_MASK])
        if cells[0] >> 32 == cells[-1] >> 32:
            return
        if not self.objective.is_category[column]:
            yield cells
            if cells[-1] >> 32 == BLANK_RANK:
                yield np.roll(cells, -np.searchsorted(cells, BLANK_RANK << 32))
            return
        starts = np.append(0, np.flatnonzero(np.diff(cells >> 32)) + 1)
        rows, lengths = cells & ROW_MASK, np.diff(starts, append=len(cells))
        for ranks in self._category_orders(rows, starts, most_subsets):
            yield np.sort(np.repeat(ranks, lengths) << 32 | rows)

    def _category_orders(self, rows: Array, starts: Array, most_subsets: float) -> Iterator[Array]:
        if len(starts) - 1 <= math.log2(most_subsets + 1):
            subsets = product((0, 1), repeat=len(starts) - 1)
            yield from (np.array((0, *sides)) for sides in subsets if any(sides))
            return
        weights, target = self.part.pairs.take(rows, axis=0).T
        leading = self.part.leaf.prediction
        amounts = weights * (target == leading if self.objective.n_classes else target - leading)
        means = np.add.reduceat(amounts, starts) / np.add.reduceat(weights, starts)
        # Rounded, so that equal means keep the order of their categories.
        yield np.argsort(np.argsort((means / (abs(means).max() or 1)).round(9), kind="stable"))
