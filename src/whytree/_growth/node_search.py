"""Searching one node again, with the growers' own kernels, to show their working."""

from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from whytree._growth.binary.options import GrowthOptions
from whytree._growth.criteria import POISSON
from whytree._growth.exact.grower import grow_exact
from whytree._growth.multiway import branch_scan
from whytree._growth.multiway.grower import MultiwayGrower, MultiwayOptions
from whytree._growth.sample import Sample
from whytree._model.router import Router
from whytree._runtime.arrays import Array


class Obstacle(Enum):
    """Why a column is out of the running, or why a node is not split."""

    ONE_VALUE = auto()
    SMALL_BRANCHES = auto()
    NOT_ALLOWED = auto()
    BELOW_MDL_COST = auto()
    BELOW_AVERAGE = auto()
    PURE = auto()
    MAX_DEPTH = auto()
    SMALL_NODE = auto()
    NO_CANDIDATE = auto()
    SMALL_GAIN = auto()


@dataclass(frozen=True)
class ColumnScore:
    """A column's best split. One that is ruled out may still have a split to show."""

    obstacle: Obstacle | None = None
    branch: Array | None = None  # for each of the node's rows; -1 if it is spread
    threshold: float = np.nan
    split_info: float | None = None  # where the learner has its own definition
    mdl_cost: float = 0.0
    many_valued: bool = False
    gain: float = np.nan  # in CART, by its criterion


@dataclass(frozen=True)
class NodeScores:
    rows: Array
    weights: Array
    columns: list[ColumnScore]
    winner: int  # -1 if the grower stops here
    stop: Obstacle | None
    average_gain: float | None = None
    error: float = np.nan  # in CART, the node's impurity by its criterion


def score_cart_node(
    sample: Sample, options: GrowthOptions, shares: Array, depth: int, only: int | None
) -> NodeScores:
    rows = np.flatnonzero(shares * sample.weights)
    weights, target = sample.weights[rows], sample.target[rows]
    # The limits that are shares of the whole table are restated as shares of this node.
    scale = sample.weights.sum() / weights.sum()
    stump = replace(
        options,
        max_depth=1,
        n_drawn_columns=None,
        draws_splits=False,
        n_threads=1,
        min_leaf_weight_share=options.min_leaf_weight_share * scale,
        min_impurity_decrease=options.min_impurity_decrease * scale,
    )
    here = Sample(sample.schema, sample.matrix[rows], target, sample.n_classes, weights)

    columns = []
    any_split = replace(stump, min_split_rows=2, min_impurity_decrease=0.0)
    for index, column in enumerate(sample.schema):
        if only not in (None, index):
            columns.append(ColumnScore())
            continue
        values = here.matrix[:, index : index + 1]
        alone = replace(here, schema=replace(sample.schema, columns=(column,)), matrix=values)
        directions = None if options.directions is None else options.directions[index : index + 1]
        tree = grow_exact(alone, replace(any_split, directions=directions))
        if len(tree) > 1:
            branch = Router(tree).arrive(values).leaves - 1
            columns.append(ColumnScore(None, branch, tree.threshold[0], gain=tree.gain[0]))
        elif len(np.unique(values)) == 1:
            columns.append(ColumnScore(Obstacle.ONE_VALUE))
        else:
            is_pure = target.min() == target.max()
            is_bound = options.criterion == POISSON or (directions is not None and directions[0])
            obstacle = Obstacle.NOT_ALLOWED if is_bound else Obstacle.SMALL_BRANCHES
            columns.append(ColumnScore(Obstacle.PURE if is_pure else obstacle))

    best = grow_exact(here, stump)
    winner = int(best.feature[0])
    is_small = len(rows) < max(options.min_split_rows, 2 * options.min_leaf_rows)
    stop = _stop(
        target.min() == target.max(), depth >= options.max_depth, is_small, winner, columns
    )
    return NodeScores(rows, weights, columns, -1 if stop else winner, stop, error=best.impurity[0])


_OBSTACLES = {
    branch_scan.ONE_VALUE: Obstacle.ONE_VALUE,
    branch_scan.TOO_SMALL: Obstacle.SMALL_BRANCHES,
    branch_scan.BELOW_MDL_COST: Obstacle.BELOW_MDL_COST,
    branch_scan.BELOW_AVERAGE: Obstacle.BELOW_AVERAGE,
}


def score_multiway_node(
    sample: Sample, options: MultiwayOptions, shares: Array, depth: int
) -> NodeScores:
    grower = MultiwayGrower(sample, options)  # J48's rules look at the whole table
    batch, sums = grower.node_batch(sample.weights * shares)
    (candidates,), (average,), (winner,) = grower.search(batch, sums)
    thresholds = grower.thresholds(np.arange(len(candidates)), candidates)
    rows = np.flatnonzero(batch.weights)

    columns = []
    for index, candidate in enumerate(candidates):
        values, obstacle = sample.matrix[rows, index], _OBSTACLES.get(candidate["status"])
        is_categorical = grower.columns.categorical[index]
        if obstacle is Obstacle.ONE_VALUE or not (is_categorical or thresholds[index] < np.inf):
            columns.append(ColumnScore(obstacle))
            continue
        branch = values if is_categorical else values > thresholds[index]
        columns.append(
            ColumnScore(
                obstacle,
                np.where(np.isnan(values), -1, branch).astype(np.int64),
                thresholds[index],
                candidate["split_info"],
                candidate["mdl_cost"],
                grower.columns.many_valued[index],
            )
        )

    is_pure = sums.sum() - sums.max() < branch_scan.J48_EPSILON
    is_small = sums.sum() < options.min_node_weight
    stop = _stop(is_pure, depth >= options.max_depth, is_small, winner, columns)
    average_gain = float(average) if options.by_ratio else None
    return NodeScores(
        rows, batch.weights[rows], columns, -1 if stop else winner, stop, average_gain
    )


def _stop(
    is_pure: bool, is_deep: bool, is_small: bool, winner: int, columns: list[ColumnScore]
) -> Obstacle | None:
    if is_pure:
        return Obstacle.PURE
    if is_deep:
        return Obstacle.MAX_DEPTH
    if is_small:
        return Obstacle.SMALL_NODE
    if winner >= 0:
        return None
    has_candidate = any(column.obstacle is None for column in columns)
    return Obstacle.SMALL_GAIN if has_candidate else Obstacle.NO_CANDIDATE
