"""The small trees that the search passes around, and the way from a `Tree` and to a `Prefix`."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import inf, isclose

import numpy as np

from whytree._engine import TIE, midpoints
from whytree._model.prefix import LEAF, Prefix
from whytree._model.sample import Sample
from whytree._model.split import Split
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array

_SAME_COST = 1e-13


@dataclass(frozen=True, eq=False)
class Plan:
    """A subtree, with its cost on the rows that it was made for."""

    cost: float  # the loss, and the price of the leaves
    impurity: float  # which settles a tie between trees of one size
    prediction: float  # as a leaf
    split: Split | None = None
    children: tuple["Plan", ...] = ()

    @cached_property
    def n_leaves(self) -> int:
        return sum(child.n_leaves for child in self.children) or 1

    def or_better(self, rival: "Plan") -> "Plan":
        """The rival if it costs less; or, at the same cost, is smaller or else purer."""
        if not isclose(self.cost, rival.cost, rel_tol=_SAME_COST):
            return rival if rival.cost < self.cost else self
        is_ahead = (rival.n_leaves, rival.impurity) < (self.n_leaves, self.impurity * (1 - TIE))
        return rival if is_ahead else self

    def predict(self, matrix: Array, rows: Array) -> Array:
        predicted = np.full(len(rows), self.prediction)
        if self.split is not None:
            goes_right = self.split.route(matrix[rows, self.split.column]) > 0
            for child, side in zip(self.children, (~goes_right, goes_right), strict=True):
                predicted[side] = child.predict(matrix, rows[side])
        return predicted


def plan_of(tree: Tree, node: int = 0) -> Plan:
    """The splits of a CART tree, with no costs yet."""
    if tree.is_leaf[node]:
        return Plan(np.nan, np.nan, np.nan)
    children = tuple(plan_of(tree, child) for child in tree.children(node))
    return Plan(np.nan, np.nan, np.nan, replace(tree.split(node), unseen_branch=1), children)


def prefix_of(plan: Plan, sample: Sample, rows: Array) -> Prefix:
    """The plan's division of these rows, in the splits that CART would make of it."""
    if plan.split is None:
        return LEAF
    column, values = plan.split.column, sample.matrix[rows, plan.split.column]
    distinct, branches = np.unique(values), plan.split.route(values)  # with blanks last
    below = [prefix_of(each, sample, rows[branches == at]) for at, each in enumerate(plan.children)]
    sides = plan.split.route(distinct)
    if sides[0]:  # the first category or the lowest value names the first branch
        sides, below = 1 - sides, below[::-1]
    is_known = ~np.isnan(distinct)
    split = Split(column) if is_known[-1] else Split(column, blank_branch=sides[-1], saw_blank=True)
    if sample.schema[column].kind == "category":
        codes = distinct[is_known].astype(np.int64)
        return Prefix.under(replace(split, codes=codes, branches=sides[is_known]), below)
    n_left = np.count_nonzero(is_known & (sides == 0))
    low, high = distinct[n_left - 1 : n_left + 1, np.newaxis]
    (threshold,) = midpoints(low, high, sample.schema.is_time[[column]])
    return Prefix.under(replace(split, threshold=threshold if is_known[n_left] else inf), below)
