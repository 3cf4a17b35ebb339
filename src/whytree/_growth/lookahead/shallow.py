"""Searching a part one or two levels deep, on histograms."""

import copy
import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from whytree._engine import BLANK_RANK, ROW_MASK, TwoLevels, bin_cells, line_width
from whytree._growth.binary.histograms import BinLayout, bin_layout
from whytree._growth.binary.records import Settings, count_slots
from whytree._growth.lookahead.part import Part
from whytree._model.split import Split
from whytree._runtime.arrays import Array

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


class Problem(NamedTuple):
    """A node's rows in bins of their own."""

    codes: Array  # [row, column]
    layout: BinLayout
    pairs: Array
    n_classes: int
    centre: float
    leaf_cost: float
    noise: float  # costs that are closer than this are equal
    settings: Settings


class Binned:
    """A part's rows in at most so many bins for each column."""

    def __init__(self, part: Part, most_bins: float) -> None:
        self.part, self.objective = part, (objective := part.objective)
        self.is_kept: Array | None = None  # if this is one side of the part
        n_columns, n_rows = part.cells.shape
        n_slots = count_slots(objective.n_classes)
        if most_bins < math.inf:
            affordable = _MOST_FLOATS // (n_columns * line_width(n_slots))
            most_bins = min(most_bins, max(affordable, _FEWEST_BINS))
        weights = part.pairs[:, 0].copy() if objective.settings.weighted else None
        codes, n_bins = bin_cells(part.cells, weights, objective.is_category, most_bins)
        self.problem = Problem(
            np.ascontiguousarray(codes.T, np.min_scalar_type(n_bins.max())),
            bin_layout(n_bins, objective.is_category),
            part.pairs,
            objective.n_classes,
            0.0 if objective.n_classes else float(part.leaf.prediction),
            objective.leaf_cost + part.least_gain,
            part.noise,
            objective.settings,
        )
        self.n_columns, self.search = n_columns, TwoLevels(self.problem)
        self.search.add_rows(np.arange(n_rows, dtype=np.uint32))

    def halves(self, goes_right: Array) -> tuple[Self, Self]:
        """Both sides in these same bins, which is coarser than binning each but far quicker."""
        halves = copy.copy(self), copy.copy(self)
        for half, is_kept in zip(halves, (~goes_right, goes_right), strict=True):
            half.is_kept, half.search = is_kept, TwoLevels(self.problem)
        is_left_smaller = goes_right.mean() > 0.5
        smaller, larger = halves[:: 1 if is_left_smaller else -1]
        smaller.search.add_rows(np.flatnonzero(goes_right ^ is_left_smaller).astype(np.uint32))
        larger.search.take_rest(self.search, smaller.search)
        return halves

    def best_split(self) -> Split | None:
        return next(map(self.split_on, self.part.ranked(self.search.stump_costs())), None)

    def greedy_columns(self) -> Array:
        """The columns that can be split, best first by Gini impurity or squared error."""
        return self.part.ranked(self.search.stump_costs(is_greedy=True))

    def split_on(self, column: int) -> Split:
        """The column's split that `stump_costs` last went by."""
        sides = self.search.sides(column)
        return self.part.split_of(column, sides[self.problem.codes[:, column]])

    def first_cuts(self, detail: Detail, bound: float = math.inf) -> Iterator[Cut]:
        """The best cut of each sweep for a tree of two levels, if it can beat those before it."""
        columns: Array = np.arange(self.n_columns)
        if len(columns) > detail.columns:
            columns = np.sort(self.greedy_columns()[: int(detail.columns)])
        n_rows = len(self.part.rows) if self.is_kept is None else int(self.is_kept.sum())
        finest = int(n_rows / detail.cuts)
        # A cut is tried at once if that costs no more than the rows that crossed since the last.
        worth = 2 * self.search.n_floats // self.n_columns
        stride = max(finest, min(n_rows // 4, worth), 1)
        # Under a size limit, more rows can cost less. Bounds are then a guide, but not a proof.
        settings = self.problem.settings
        has_limits = settings.min_split_rows > 2 or settings.min_leaf_weight > 0
        uses_bounds = detail.cuts < math.inf or not has_limits
        bound = min(bound, self.part.leaf.cost) + 5 * self.part.least_gain  # as the kernel counts
        for column in columns.tolist():
            for sweep in self.sweeps(column, detail.subsets):
                limit = bound if uses_bounds else math.inf
                cost, position = self.search.best_first_cut(sweep, stride, finest, limit)
                bound = min(bound, cost)
                yield Cut(cost, column, sweep, position)

    def every_split(self) -> Iterator[Split]:
        for column in range(self.n_columns):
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
