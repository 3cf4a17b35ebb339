"""Searching one node again, with CART's own kernels, to show its working."""

from dataclasses import replace

import numpy as np

from whytree._engine import POISSON
from whytree._growth.binary.options import GrowthOptions
from whytree._growth.exact.grower import grow_exact
from whytree._model.limits import StopReason
from whytree._model.node_scores import ColumnScore, NodeScores
from whytree._model.sample import Sample
from whytree._runtime.arrays import Array


def search_binary_node(
    sample: Sample, options: GrowthOptions, shares: Array, depth: int, only: int | None
) -> NodeScores:
    rows = np.flatnonzero(shares * sample.weights)
    here, limits = sample.take(rows), options.limits
    is_pure = here.y.min() == here.y.max()
    # The limits that are shares of the whole table are restated as shares of this node.
    scale = sample.weights.sum() / here.weights.sum()
    share, min_gain = limits.min_leaf_share * scale, limits.min_gain * scale
    one_split = replace(limits, max_depth=1, min_leaf_share=share, min_gain=min_gain)
    any_split = replace(one_split, min_split_size=2, min_gain=0.0).for_two_branches()

    columns = []
    for index, column in enumerate(sample.schema):
        if only not in (None, index):
            columns.append(ColumnScore())
            continue
        values = here.matrix[:, index : index + 1]
        alone = replace(here, schema=replace(sample.schema, columns=(column,)), matrix=values)
        directions = None if options.directions is None else options.directions[index : index + 1]
        tree = grow_exact(alone, GrowthOptions(options.criterion, any_split, directions=directions))
        if len(tree) > 1:
            columns.append(
                ColumnScore(None, replace(tree.split(0), column=index), gain=tree.gain[0])
            )
        elif len(np.unique(values)) == 1:
            columns.append(ColumnScore(StopReason.ONE_VALUE))
        else:
            is_bound = options.criterion == POISSON or (directions is not None and directions[0])
            stop_reason = StopReason.NOT_ALLOWED if is_bound else StopReason.SMALL_BRANCHES
            columns.append(ColumnScore(StopReason.PURE if is_pure else stop_reason))

    best = grow_exact(
        here, GrowthOptions(options.criterion, one_split, directions=options.directions)
    )
    limit = limits.stop_reason(depth, len(rows), is_pure)
    return NodeScores(
        rows, here.weights, columns, int(best.feature[0]), limit, error=best.impurity[0]
    )
