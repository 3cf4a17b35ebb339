"""Counting the real rows that reach each node."""

from dataclasses import replace

import numpy as np

from whytree._model.router import Router
from whytree._model.sample import Sample
from whytree._model.targets.target import Target
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._statistics.life_table import SQUARES, parts_of
from whytree._statistics.weighting import Clusters, kish_correction, kish_rows


def count_rows(tree: Tree, sample: Sample) -> Tree:
    """The tree with the `rows`, `spread_rows`, `tally`, `design_rows` and life table of these rows.

    A class that the tree lacks counts in `rows` but in no column of `tally`.
    """
    sample = sample.present()
    (leaves, spread), design = Router(tree).leaves(sample.matrix), sample.design
    sums = leaf_sums(tree, leaves, sample, design.relative_weights)
    spread_rows = tree.sum_subtrees(np.bincount(leaves[spread], minlength=len(tree)))
    entries = sample.target.life_table(sample, leaves, design.relative_weights)
    tree = replace(
        with_sums(tree, sample.target, sums), spread_rows=spread_rows, life_table=entries
    )
    if design.groups is None:
        return tree
    clusters = Clusters.of(design.groups, design.relative_weights)
    parts = zip(sample.target.split_tree(tree), sample.parts, strict=True)
    effects = np.max([_design_effects(*each, leaves, clusters) for each in parts], axis=0)
    if entries is not None:
        entries[:, SQUARES] *= effects[parts_of(entries, tree.rows * tree.is_leaf)]
    effective = np.maximum(tree.effective_rows / effects, tree.rows > 0)
    return replace(tree, design_rows=np.column_stack([tree.weighted_rows, effective]))


def leaf_sums(tree: Tree, leaves: Array, sample: Sample, weights: Array | None) -> Array:
    """[power, node, sum]: by weight and, if there are any, by squared weight. The sums are the
    rows, the weights and the target's own. Those of the parts of a table add up."""
    rows = np.bincount(leaves, minlength=len(tree))
    return np.array(
        [
            np.column_stack(
                [
                    rows,
                    np.bincount(leaves, each, len(tree)),
                    sample.target.leaf_sums(tree, leaves, sample, each),
                ]
            )
            for each in ([None] if weights is None else [weights, weights**2])
        ],
        np.float64,
    )


def with_sums(tree: Tree, target: Target, sums: Array) -> Tree:
    rows, *totals = tree.sum_upwards(np.column_stack([sums[0, :, 0], *sums[:, :, 1]])).T
    tallies = [
        target.tally_nodes(tree, *each, rows) for each in zip(sums[:, :, 2:], totals, strict=True)
    ]
    tree = replace(tree, rows=rows.astype(np.int64), tally=tallies[0], design_rows=None)
    if len(sums) == 1:
        return tree
    (weights, squares), divisors = totals, rows.clip(1)
    figures = target.observed(tree.tally, divisors)
    variances = (target.mean_squared_error(each, divisors, figures) for each in tallies)
    effective = kish_rows(weights, squares, squares[0] / weights[0]) * kish_correction(*variances)
    pairs = weights * (rows[0] / weights[0]), np.maximum(effective, rows > 0)
    return replace(tree, design_rows=np.column_stack(pairs))


def _design_effects(tree: Tree, sample: Sample, leaves: Array, clusters: Clusters) -> Array:
    """By node, for the figure that its rows give: their mean, or their commonest class's rate."""
    target, depth, effects = sample.target, tree.layout.depth, np.ones(len(tree))
    observed = target.observed(tree.tally, tree.rows.clip(1))
    rated, figures = observed.argmax(axis=1), observed.max(axis=1)
    nodes, y = leaves[clusters.entries], sample.y[clusters.entries]
    exposure = 1 if sample.design.exposure is None else sample.design.exposure[clusters.entries]
    for level in range(tree.depth, -1, -1):
        nodes = np.where(depth[nodes] > level, tree.parent[nodes], nodes)
        residuals = exposure * (target.output_of(y, rated[nodes]) - figures[nodes])
        found = clusters.design_effects(residuals, nodes, len(tree))
        effects = np.where(depth == level, found, effects)
    return effects
