"""CART's learner, which hands its arguments to the exact or the binned grower."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from whytree._engine import ABSOLUTE, ENTROPY, MOST_IDLE, POISSON, VARIANCE
from whytree._growth.binary.monotonic import directions_of
from whytree._growth.binary.options import GrowthOptions
from whytree._growth.exact.grower import grow_exact
from whytree._growth.exact.node_search import search_binary_node
from whytree._growth.merging import Merging
from whytree._model.learner import Learner, TreeLearner
from whytree._model.limits import StopReason, check_room
from whytree._model.node_scores import Deviation, NodeScores
from whytree._model.prefix import LEAF, OPEN, Prefix
from whytree._model.sample import Outline, Sample
from whytree._model.split import Split
from whytree._model.tree import Tree
from whytree._pruning.shrinkage import shrunk
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._wording.findings import WhytreeError

_CRITERIA = {
    "gini": VARIANCE,
    "entropy": ENTROPY,
    "log_loss": ENTROPY,
    "squared_error": VARIANCE,
    "friedman_mse": VARIANCE,  # scikit-learn's older name for the same splits
    "absolute_error": ABSOLUTE,
    "poisson": POISSON,
}


class Cart(TreeLearner):
    splitter = "best"
    max_features: Any = None
    random_state: Any = None
    monotonic_cst: Any = None
    max_bins: int | None = None
    merge_categories = False
    can_shrink = True

    def __init__(self, name: str, given: Mapping[str, Any]) -> None:
        super().__init__(name, given)
        if "criterion" not in given:
            self.criterion = self.kind.likelihood_criterion

    @property
    def is_constrained(self) -> bool:
        return self.monotonic_cst is not None and self.criterion != "absolute_error"

    @property
    def takes_sparse(self) -> bool:
        return self.max_bins is None

    def check(self) -> None:
        super().check()
        arguments.number("shrinkage", self.shrinkage)
        arguments.column_count(self.max_features, 1)
        arguments.one_of("splitter", self.splitter, ("best", "random"))
        arguments.check_seed(self.random_state)
        arguments.one_of("criterion", self.criterion, self.kind.criteria)
        arguments.thread_count(self.n_jobs)
        arguments.one_of("merge_categories", self.merge_categories, (True, False))
        if self.max_bins is not None:
            arguments.bin_count(self.max_bins)
            if self.criterion == "absolute_error" or self.splitter == "random":
                raise WhytreeError(
                    "conflicting_settings",
                    "max_bins does not go with absolute_error or the random splitter, which need "
                    "the values themselves. Leave it at None.",
                )

    def options(self, outline: Outline) -> GrowthOptions:
        schema, n_rows, n_outputs = outline
        n_drawn = arguments.column_count(self.max_features, len(schema))
        return GrowthOptions(
            _CRITERIA[self.criterion],
            self.limits(n_rows).for_two_branches(),
            n_drawn_columns=n_drawn if n_drawn < len(schema) else None,
            draws_splits=self.splitter == "random",
            directions=directions_of(self.monotonic_cst, schema, n_outputs),
            n_threads=self.n_threads,
        )

    def seeded_options(self, outline: Outline) -> GrowthOptions:
        options = self.options(outline)
        check_room(2 * options.limits.most_leaves(outline.n_rows), outline.n_outputs)
        if not options.is_random:  # a user's generator is left as it is
            return options
        return replace(options, seed=arguments.seed(self.random_state))

    def weigh(self, sample: Sample) -> Sample:
        if self.criterion == "poisson":
            present = sample.y[sample.weights > 0]
            if present.min() < 0:
                raise WhytreeError(
                    "target_out_of_range",
                    "Some value(s) of y are negative, which Poisson does not allow.",
                )
            if not np.any(present):
                raise WhytreeError(
                    "target_out_of_range",
                    "Sum of y is not positive, which Poisson regression needs.",
                )
        return super().weigh(sample)

    def grow(self, sample: Sample, prefix: Prefix = OPEN) -> Tree:
        merging = self.merging(sample).keeping_apart(prefix)
        tree = merging.unmerged_tree(self._grow_raw(merging.sample(sample), prefix))
        return shrunk(tree, self.shrinkage)

    def merging(self, sample: Sample) -> Merging:
        return Merging.of(sample) if self.merge_categories else Merging({})

    def _grow_raw(self, sample: Sample, prefix: Prefix) -> Tree:
        options = self.seeded_options(sample.outline)
        if self.max_bins is None or prefix is not OPEN:  # whose cuts need not lie between bins
            return grow_exact(sample, options, prefix)
        from whytree._growth.binned.grower import grow_binned  # which exact trees never load

        return grow_binned(sample, options, self.max_bins)

    def search_node(
        self, sample: Sample, shares: Array, depth: int, only: int | None = None
    ) -> NodeScores:
        merging, options = self.merging(sample), self.options(sample.outline)
        scores = search_binary_node(merging.sample(sample), options, shares, depth, only)
        for at in merging.leaders:
            score, values = scores.columns[at], sample.matrix[scores.rows, at]
            if score.split is not None:
                scores.columns[at] = replace(score, split=merging.unmerged_split(score.split))
            elif score.stop_reason is StopReason.ONE_VALUE and len(np.unique(values)) > 1:
                scores.columns[at] = replace(score, stop_reason=StopReason.MERGED)
        return scores

    def deviation(self, tree: Tree, node: int, n_columns: int) -> Deviation | None:
        n_drawn = arguments.column_count(self.max_features, n_columns)
        if self.splitter == "random" or n_drawn < n_columns:
            return Deviation.RANDOM_DRAW
        if tree.is_leaf[node] and self.max_leaf_nodes is not None:
            return Deviation.LEAF_BUDGET
        if self.monotonic_cst is not None:
            return Deviation.CONSTRAINTS
        if self.max_bins is not None:
            return Deviation.BINS
        if not tree.gain[node] and np.sum(tree.gain[tree.path_to(node)] == 0) > MOST_IDLE:
            return Deviation.HALVED
        return None


def plain_cart(like: Learner) -> Cart:
    """With no limits, and with that learner's criterion if CART has it."""
    learner = Cart(like.name, {"max_depth": None, "min_samples_leaf": 1})
    criteria = like.kind.criteria
    learner.criterion = like.criterion if like.criterion in criteria else criteria[0]
    return learner


def gain_of(split: Split, sample: Sample, like: Learner) -> float:
    """How much a split in two lowers the impurity of these rows."""
    return float(plain_cart(like).grow(sample, Prefix.under(split, [LEAF, LEAF])).gain[0])
