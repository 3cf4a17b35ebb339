"""The rows at one node of the search."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from whytree._growth.binary.records import Settings
from whytree._growth.cells import select_rows
from whytree._growth.criteria import ERRORS, GINI_SHARE, NOISE, TIE, VARIANCE, impurities
from whytree._growth.lookahead.plans import Plan, Split
from whytree._runtime.arrays import Array


@dataclass(frozen=True, eq=False)
class Objective:
    """What is to be minimised, in the kernels' units."""

    matrix: Array
    is_category: Array
    most_categories: int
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
        return split.sides(self.values(split.column))

    def halves(self, goes_right: Array) -> list["Part"]:
        """The two sides, or nothing if the limits rule this split out."""
        settings, halves = self.objective.settings, []
        for side in (~goes_right, goes_right):
            pairs = self.pairs.compress(side, axis=0)
            if len(pairs) < settings.min_leaf_rows or pairs[:, 0].sum() < settings.min_leaf_weight:
                return []
            halves.append(Part(self.objective, self.rows[side], pairs, (self, side)))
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
        is_category = self.objective.is_category[column]
        return Split.of_sides(column, self.values(column), goes_right, is_category)
