"""Searching one node again, with the kernels of ID3 and C4.5, to show their working."""

import numpy as np

from whytree._engine import BELOW_AVERAGE, BELOW_MDL_COST, J48_EPSILON, ONE_VALUE, TOO_SMALL
from whytree._growth.multiway.grower import MultiwayGrower, MultiwayOptions
from whytree._model.limits import StopReason
from whytree._model.node_scores import ColumnScore, NodeScores
from whytree._model.sample import Sample
from whytree._model.split import SPREAD, Split
from whytree._runtime.arrays import Array

_OBSTACLES = {
    ONE_VALUE: StopReason.ONE_VALUE,
    TOO_SMALL: StopReason.SMALL_BRANCHES,
    BELOW_MDL_COST: StopReason.BELOW_MDL_COST,
    BELOW_AVERAGE: StopReason.BELOW_AVERAGE,
}


def search_multiway_node(
    sample: Sample, options: MultiwayOptions, shares: Array, depth: int
) -> NodeScores:
    grower = MultiwayGrower(sample, options)  # J48's rules look at the whole table
    weights = sample.weights * shares
    batch, rows = grower.node_batch(weights), np.flatnonzero(weights)
    sums, (candidates, average, winner) = batch.class_sums, batch.working()
    low, high = (np.array([each[side] for each in candidates]) for side in ("low", "high"))
    thresholds = grower.thresholds(np.arange(len(candidates)), low, high)

    columns = []
    for index, candidate in enumerate(candidates):
        values, stop_reason = sample.matrix[rows, index], _OBSTACLES.get(candidate["status"])
        is_categorical = grower.categorical[index]
        if stop_reason is StopReason.ONE_VALUE or not (
            is_categorical or thresholds[index] < np.inf
        ):
            columns.append(ColumnScore(stop_reason))
            continue
        if is_categorical:
            codes = np.unique(values[~np.isnan(values)]).astype(np.int64)
            split = Split(index, np.nan, codes, np.arange(len(codes)), SPREAD, len(codes))
        else:
            split = Split(index, thresholds[index], blank_branch=SPREAD)
        figures = candidate["split_info"], candidate["mdl_cost"], grower.many_valued[index]
        columns.append(ColumnScore(stop_reason, split, *figures))

    is_pure = sums.sum() - sums.max() < J48_EPSILON
    limit = options.limits.stop_reason(depth, sums.sum(), is_pure)
    average_gain = average if options.by_ratio else None
    return NodeScores(rows, weights[rows], columns, winner, limit, average_gain)
