"""The small trees that the search passes around, and the way from and to a `Tree`."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from whytree._growth.binary.assembly import Level
from whytree._growth.binary.options import GrowthOptions
from whytree._growth.binary.records import CANDIDATE, NO_GAIN
from whytree._growth.criteria import TIE
from whytree._growth.exact.grower import ExactGrower
from whytree._model.sample import Sample
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._runtime.threads import Map

_SAME_COST = 1e-13


@dataclass(frozen=True, eq=False)
class Split:
    column: int
    left: float | Array  # the highest value that goes left, or the categories that do
    blanks_go_right: bool

    @classmethod
    def of_sides(cls, column: int, values: Array, goes_right: Array, is_category: bool) -> Self:
        """The split that sends these values to these sides, or to the opposite ones."""
        is_blank = np.isnan(values)
        if np.all(goes_right | is_blank):  # "is missing" always has its blanks on the right
            goes_right = is_blank
        left = values[~goes_right & ~is_blank]
        return cls(
            column, np.unique(left) if is_category else left.max(), bool(goes_right[is_blank].any())
        )

    def sides(self, values: Array) -> Array:
        """Whether each value goes right."""
        if isinstance(self.left, np.ndarray):
            goes_right = ~np.isin(values, self.left)
        else:
            goes_right = values > self.left
        return np.where(np.isnan(values), self.blanks_go_right, goes_right)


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
        if not math.isclose(self.cost, rival.cost, rel_tol=_SAME_COST):
            return rival if rival.cost < self.cost else self
        is_ahead = (rival.n_leaves, rival.impurity) < (self.n_leaves, self.impurity * (1 - TIE))
        return rival if is_ahead else self

    def predict(self, matrix: Array, rows: Array) -> Array:
        predicted = np.full(len(rows), self.prediction)
        if self.split is not None:
            goes_right = self.split.sides(matrix[rows, self.split.column])
            for child, side in zip(self.children, (~goes_right, goes_right), strict=True):
                predicted[side] = child.predict(matrix, rows[side])
        return predicted


def plan_of(tree: Tree, sample: Sample, node: int = 0) -> Plan:
    """The splits of a CART tree, with no costs yet."""
    if tree.is_leaf[node]:
        return Plan(np.nan, np.nan, np.nan)
    column, left = int(tree.feature[node]), tree.threshold[node]
    if np.isnan(left):
        codes, branches = tree.listed(node)
        left = codes[branches == 0]
        left = left if sample.schema[column].kind == "category" else left.max()
    children = tuple(plan_of(tree, sample, child) for child in tree.children(node))
    return Plan(
        np.nan, np.nan, np.nan, Split(column, left, bool(tree.blank_branch[node])), children
    )


def tree_of(plan: Plan, sample: Sample, options: GrowthOptions) -> Tree:
    return _Follower(plan, sample, replace(options, n_threads=1)).grow(map)


class _Follower(ExactGrower):
    """Grows a CART tree whose splits are given, so that all else about it is as in CART."""

    def __init__(self, plan: Plan, sample: Sample, options: GrowthOptions) -> None:
        super().__init__(sample, options)
        self.plans = [plan]  # for the nodes of the current level

    def _search(self, level: Level, each: Map, must_partition: bool) -> Array:
        self.search.run(each, level, must_partition, None)
        candidates = np.zeros((len(self.space.cells), len(level.nodes)), CANDIDATE)
        candidates["gain"] = NO_GAIN
        below: list[Plan] = []
        for index, (node, plan) in enumerate(zip(level.nodes, self.plans, strict=True)):
            if (split := plan.split) is None:
                continue
            values = self.sample.matrix[
                self.places.order[node["start"] : node["stop"]], split.column
            ]
            distinct, counts = np.unique(values, return_counts=True)  # with blanks last
            sides, is_blank = split.sides(distinct), np.isnan(distinct)
            # The first category or the lowest value names the first branch.
            below += plan.children[:: -1 if sides[0] else 1]
            sides ^= sides[0]
            candidate = candidates[split.column, index]
            candidate["gain"], candidate["n_left"] = 1.0, counts[~sides & ~is_blank].sum()
            candidate["blank_side"] = sides[-1] if is_blank[-1] else -1
            if (line := self.space.category_index[split.column]) >= 0:
                self.space.run_sides[line, node["start"] : node["start"] + len(sides)] = sides
        self.plans = below
        return candidates
