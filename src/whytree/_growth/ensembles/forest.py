"""Random forests (Breiman 2001): CART trees on resamples of a table that is prepared once."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from whytree._growth.binary.options import GrowthOptions
from whytree._growth.binned.bins import bin_sample
from whytree._growth.binned.grower import grow_from_bins
from whytree._growth.exact.grower import grow_exact
from whytree._growth.sample import Sample
from whytree._model.router import Router
from whytree._model.tree import Tree
from whytree._pruning.cost_complexity import prune_at
from whytree._runtime.arrays import Array
from whytree._runtime.progress import progress_to, report_progress
from whytree._runtime.threads import Map, thread_map


@dataclass(frozen=True)
class ForestOptions:
    tree: GrowthOptions  # whose seed and threads are the forest's
    n_trees: int
    n_draws: int | None  # rows for each tree; None for all, without resampling
    max_bins: int | None
    ccp_alpha: float
    balances_each_tree: bool
    scores_out_of_bag: bool


class Forest(NamedTuple):
    trees: list[Tree]
    out_of_bag: Array | None  # [row, output]: the mean over the trees that lack the row, or NaN


def grow_forest(sample: Sample, options: ForestOptions) -> Forest:
    draw_weights = _row_drawer(sample, options)
    trees, n_rows = [], len(sample.weights)
    totals, counts = np.zeros((n_rows, sample.n_classes or 1)), np.zeros((n_rows, 1))
    with thread_map(options.tree.n_threads) as each:
        grow = _grower(sample, options, each)

        def grow_member(number: int) -> tuple[Tree, Array, Array]:
            rng = np.random.default_rng([options.tree.seed, number])
            weights = draw_weights(rng)
            tree_options = replace(options.tree, seed=int(rng.integers(2**63)), n_threads=1)
            with progress_to(None):
                tree = prune_at(grow(weights, tree_options), options.ccp_alpha)
            if not options.scores_out_of_bag:
                return tree, np.empty(0, np.int64), totals[:0]
            left_out = np.flatnonzero(weights == 0)
            return tree, left_out, Router(tree).outputs(sample.matrix[left_out])

        for tree, left_out, outputs in each(grow_member, range(options.n_trees)):
            trees.append(tree)
            totals[left_out] += outputs
            counts[left_out] += 1
            report_progress(len(trees) / options.n_trees)
    means = totals / np.where(counts, counts, np.nan) if options.scores_out_of_bag else None
    return Forest(trees, means)


def _grower(
    sample: Sample, options: ForestOptions, each: Map
) -> Callable[[Array, GrowthOptions], Tree]:
    """A function from a tree's weights and options to the tree."""
    if options.max_bins is None:
        shared = sample.shared(options.tree.n_threads)
        return lambda weights, own: grow_exact(replace(shared, weights=weights), own)
    table = bin_sample(sample, options.max_bins, each)
    return lambda weights, own: grow_from_bins(replace(sample, weights=weights), table, own, map)


def _row_drawer(sample: Sample, options: ForestOptions) -> Callable[[np.random.Generator], Array]:
    """A function that draws one tree's weights.

    A heavier row is drawn more often, and then counts once for each draw. Weighing an even draw
    instead would do nothing for a class: a leaf that is pure predicts the same at any weight.
    """
    present, weights = np.flatnonzero(sample.weights), sample.weights
    if options.balances_each_tree:
        weights = weights * _balancing(sample, weights > 0)
    if options.n_draws is None:
        return lambda _: weights
    chances = weights[present] / weights.sum() if np.ptp(weights[present]) else None

    def draw(rng: np.random.Generator) -> Array:
        drawn = rng.choice(present, options.n_draws, p=chances)
        times = np.bincount(drawn, minlength=len(weights)).astype(np.float64)
        return times * _balancing(sample, times) if options.balances_each_tree else times

    return draw


def _balancing(sample: Sample, times: Array) -> Array:
    """Each row's factor that makes the classes equal, when the rows count so many `times`."""
    by_class = np.bincount(sample.target, times, sample.n_classes)
    return (times.sum() / np.count_nonzero(by_class) / np.maximum(by_class, 1))[sample.target]
