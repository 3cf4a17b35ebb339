"""The rows at one node of the search."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from whytree._engine import ERRORS, GINI_SHARE, NOISE, TIE, VARIANCE, impurities, select_rows
from whytree._growth.binary.records import Settings
from whytree._growth.lookahead.plans import Plan
from whytree._model.split import Split
from whytree._runtime.arrays import Array


@dataclass(frozen=True, eq=False)
class Objective:
    """What is to be minimised, in the kernels' units."""

    matrix: Array
    is_category: Array
    n_classes: int
    settings: Settings
    leaf_cost: float


@dataclass(frozen=True, eq=False)
class Part:
    objective: Objective
    rows: Array
    pairs: Array  # by place in `rows`: (weight, target)
    source: tuple["Part", Array] | Array  # the sorted cells, or a part and which of its rows

    @cached_property
    def cells(self) -> Array:
        if not isinstance(self.source, tuple):
            return self.source
        whole, is_kept = self.source
        return select_rows(whole.cells, np.where(is_kept, np.cumsum(is_kept) - 1, -1))

    @cached_property
    def leaf(self) -> Plan:
        objective, (weights, target) = self.objective, self.pairs.T
        if not objective.n_classes:
            mean = target[0] + weights @ (target - target[0]) / weights.sum()
            loss = weights @ (target - mean) ** 2
            return Plan(loss + objective.leaf_cost, loss, mean)
        sums = np.bincount(target.astype(np.intp), weights)
        gini = sums.sum() * impurities(sums[np.newaxis], VARIANCE)[0]
        loss = np.sort(sums)[:-1].sum() if objective.settings.criterion == ERRORS else gini
        return Plan(loss + objective.leaf_cost, gini, float(sums.argmax()))

    @cached_property
    def size(self) -> float:
        """What the rounding errors of these rows' histograms are in proportion to."""
        return float(self.pairs[:, 0].sum() if self.objective.n_classes else self.leaf.impurity)

    @property
    def least_gain(self) -> float:
        """What the kernels add to the price of a leaf, so that every split has to be of use."""
        return self.size * (2 * GINI_SHARE if self.objective.settings.criterion == ERRORS else TIE)

    @property
    def noise(self) -> float:
        return 8 * NOISE * self.size

    def ranked(self, costs: Array) -> Array:
        """The positions of the finite costs, lowest first. Of equal ones, the first leads."""
        order = np.argsort(costs, kind="stable")[: np.count_nonzero(np.isfinite(costs))]
        ranks = np.cumsum(np.diff(costs[order], prepend=-np.inf) > self.noise)
        return order[np.lexsort((order, ranks))]

    @property
    def can_gain(self) -> bool:
        """Whether any split is allowed, and could pay for its leaf."""
        is_large = len(self.rows) >= self.objective.settings.min_split_rows
        return is_large and self.leaf.cost > 2 * self.objective.leaf_cost

    def values(self, column: int) -> Array:
        return self.objective.matrix[self.rows, column].astype(np.float64)

    def sides(self, split: Split) -> Array:
        return split.route(self.values(split.column)) > 0

    def among(self, is_kept: Array) -> "Part":
        pairs = self.pairs.compress(is_kept, axis=0)
        return Part(self.objective, self.rows[is_kept], pairs, (self, is_kept))

    def halves(self, goes_right: Array) -> list["Part"]:
        """The two sides, or nothing if the limits rule this split out."""
        settings, halves = self.objective.settings, []
        for half in map(self.among, (~goes_right, goes_right)):
            is_small = len(half.rows) < settings.min_leaf_rows
            if is_small or half.pairs[:, 0].sum() < settings.min_leaf_weight:
                return []
            halves.append(half)
        return halves

    def joined(self, split: Split, left: Plan, right: Plan) -> Plan:
        """The tree of these parts, or a leaf if that is as good."""
        figures = left.cost + right.cost, left.impurity + right.impurity, self.leaf.prediction
        return self.leaf.or_better(Plan(*figures, split, (left, right)))

    def with_wishes(self, pairs: Array) -> "Part":
        """The same rows under the same limits, as two classes whose weights add up to about 1."""
        settings = self.objective.settings._replace(
            criterion=ERRORS, min_leaf_weight=0.0, weighted=True
        )
        objective = replace(self.objective, n_classes=2, settings=settings, leaf_cost=0.0)
        return Part(objective, self.rows, pairs, self.cells)

    def split_of(self, column: int, goes_right: Array) -> Split:
        """The split that sends the rows to these sides, or to the opposite ones."""
        values = self.values(column)
        is_blank = np.isnan(values)
        if np.all(goes_right | is_blank):  # "is missing" always has its blanks on the right
            goes_right = is_blank
        left, blank_branch = values[~goes_right & ~is_blank], int(goes_right[is_blank].any())
        if not self.objective.is_category[column]:
            return Split(column, left.max(), blank_branch=blank_branch)
        codes = np.unique(left)
        return Split(column, np.nan, codes, np.zeros(len(codes), int), blank_branch, 1)
