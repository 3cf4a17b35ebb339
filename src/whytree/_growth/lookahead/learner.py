"""The learner of lookahead trees: it starts from CART's tree, and searches for a better one."""

import time
from dataclasses import replace
from typing import ClassVar

import numpy as np

from whytree._engine import ERRORS, VARIANCE
from whytree._growth.binary.histograms import pair_up
from whytree._growth.binary.options import GrowthOptions, scale
from whytree._growth.cells import take_cells
from whytree._growth.exact.grower import grow_exact
from whytree._growth.exact.node_search import search_binary_node
from whytree._growth.lookahead.part import Objective, Part
from whytree._growth.lookahead.plans import plan_of, prefix_of
from whytree._growth.lookahead.search import Search
from whytree._model.learner import TreeLearner
from whytree._model.node_scores import Deviation, NodeScores
from whytree._model.prefix import OPEN, Prefix
from whytree._model.sample import Sample
from whytree._model.tree import Tree
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._runtime.progress import progress_to

MAX_DEPTH = 12


_CRITERIA = {"gini": ("errors", "gini"), "squared_error": ("squared_error",)}  # by CART's usual one


class Lookahead(TreeLearner):
    tuning_grid: ClassVar = {}  # each candidate is a search of its own, so the grid is small
    alpha_is_a_cut = False

    effort: float | str
    time_limit: float | None

    @property
    def depth_is_a_cut(self) -> bool:
        return False

    def check(self) -> None:
        criteria = _CRITERIA[self.kind.criteria[0]]
        arguments.one_of("criterion", self.criterion, criteria)
        arguments.count("max_depth", self.max_depth, 1, MAX_DEPTH)
        super().check()
        self._budget()

    def _budget(self) -> tuple[float, float]:
        """The effort, which is infinite for an exact search, and the deadline."""
        effort = arguments.positive("effort", self.effort, "full")
        return effort, time.monotonic() + arguments.positive("time_limit", self.time_limit, None)

    def _greedy(self, sample: Sample) -> GrowthOptions:
        return GrowthOptions(VARIANCE, self.limits(sample.n_rows).for_two_branches())

    def grow(self, sample: Sample, prefix: Prefix = OPEN) -> Tree:
        budget, options, sample = self._budget(), self._greedy(sample), sample.for_many_fits()

        def search(part: Part, depth: int) -> Prefix:
            weights = np.zeros(len(sample.weights))
            weights[part.rows] = sample.weights[part.rows]
            shallower = replace(options, limits=replace(options.limits, max_depth=depth))
            with progress_to(None):
                greedy = plan_of(grow_exact(replace(sample, weights=weights), shallower))
            return prefix_of(Search(part, depth, *budget).best(greedy), sample, part.rows)

        def complete(top: Prefix, part: Part, depth: int) -> Prefix:
            if not (top.has_open_end and depth and len(part.rows)):
                return top
            if top.split is None:
                return search(part, depth)
            goes_right = part.sides(top.split)
            below = zip(top.children, map(part.among, (~goes_right, goes_right)), strict=True)
            return Prefix.under(top.split, [complete(*each, depth - 1) for each in below])

        whole = complete(prefix, self._root(sample, options), int(options.limits.max_depth))
        with progress_to(None):
            return grow_exact(sample, options, whole)

    def _root(self, sample: Sample, options: GrowthOptions) -> Part:
        weights, target, units, settings = scale(sample, options)
        settings = settings._replace(
            criterion=ERRORS if self.criterion == "errors" else VARIANCE,
            tries_every_subset=self.effort == "full",
        )
        rows, total = np.flatnonzero(weights), float(weights.sum())
        is_category = sample.schema.is_kind("category")
        # No target is above 2 in the kernels' units, so a higher price could only overflow.
        leaf_cost = min(float(self.ccp_alpha) * total / units.target / units.target, 4 * total)
        objective = Objective(sample.matrix, is_category, sample.n_classes, settings, leaf_cost)
        return Part(objective, rows, pair_up(weights[rows], target[rows]), take_cells(sample, rows))

    def priced(self, tree: Tree) -> Tree:
        # The tree itself keeps Gini impurity: a split that only prepares others saves no error,
        # and its column would seem unimportant.
        is_errors = self.criterion == "errors"
        return replace(tree, impurity=1 - tree.value.max(axis=1)) if is_errors else tree

    def search_node(
        self, sample: Sample, shares: Array, depth: int, only: int | None = None
    ) -> NodeScores:
        return search_binary_node(sample, self._greedy(sample), shares, depth, only)

    def deviation(self, tree: Tree, node: int, n_columns: int) -> Deviation | None:
        if tree.is_leaf[node]:
            return Deviation.NOT_WORTH_A_LEAF
        if tree.leaves_below[node] == 2:
            return Deviation.FEWER_ERRORS if self.criterion == "errors" else None
        return Deviation.FOR_LATER_SPLITS
