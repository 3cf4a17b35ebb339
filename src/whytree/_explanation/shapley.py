"""Exact Shapley values of trees, with a column's absence judged by the rows on each path.

These are the values of TreeSHAP (Lundberg and others 2020). For one leaf, a column's value is an
integral over t from 0 to 1, of a polynomial with a factor `z + t (o - z)` for each column on the
path: `z` is the share of the training rows that pass its splits, and `o` the share of this row that
does. Gauss-Legendre points give that integral exactly. As in Linear TreeSHAP (Yu and others 2022),
products go down the tree and sums come back up, so a node costs one step for each point.
"""

import numpy as np

from whytree._engine import Routes, add_shapley_values
from whytree._model.joining import join
from whytree._model.model import Model
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._runtime.progress import report_progress
from whytree._runtime.threads import thread_map

_MOST_LANES, _MOST_SCRATCH = 64, 1 << 24  # rows that go together; numbers of scratch space


def shapley_values(model: Model, matrix: Array) -> tuple[Array, Array]:
    """[row, column, output] and [output], which add up to the outputs, or boosting's scores."""
    start, joined = getattr(model, "start", None), join(model.all_trees)
    cover, values, base = _figures(joined, start)
    is_mirrored = start is None and len(model.target.categories) == 2  # so one class tells both
    values = np.ascontiguousarray(values[:, int(is_mirrored) :])
    routes, (n_points, points) = Routes(joined), _points(joined, int(model.is_used.sum()))
    n_columns, n_outputs = matrix.shape[1], len(base) - is_mirrored
    row_scratch = (joined.depth + 1) * points.shape[2] * (3 + values.shape[1])
    n_lanes = max(1, min(_MOST_LANES, _MOST_SCRATCH // row_scratch))
    found = np.empty((len(matrix), n_columns, n_outputs))

    def do_block(at: int) -> None:
        block = np.ascontiguousarray(matrix[at : at + n_lanes].T, np.float64)
        n_rows = block.shape[1]
        added = np.zeros((n_columns, n_outputs, n_rows))
        add_shapley_values(routes, cover, values, n_points, points, block, added)
        found[at : at + n_rows] = added.transpose(2, 0, 1)

    starts = range(0, len(matrix), n_lanes)
    with thread_map(model.learner.n_threads) as each:
        for done, _ in enumerate(each(do_block, starts), 1):
            report_progress(done / len(starts))
    return np.concatenate([0.0 - found, found], axis=2) if is_mirrored else found, base


def _figures(joined: Tree, start: Array | None) -> tuple[Array, Array, Array]:
    """Each node's share of its parent's training rows, its part of the outputs, and their mean.

    Boosting's weights are hessians, so there sampling weights count.
    """
    amounts = joined.weight if start is None else joined.weighted_rows.astype(np.float64)
    roots = np.flatnonzero(is_root := joined.parent < 0)
    cover = amounts / np.where(is_root, amounts, joined.sum_children(amounts)[joined.parent])
    values = joined.value / (len(roots) if start is None else 1)

    at_leaves = amounts * joined.is_leaf
    means = np.add.reduceat(at_leaves[:, np.newaxis] * values, roots)
    means /= np.add.reduceat(at_leaves, roots)[:, np.newaxis]
    if start is None:
        return cover, values, means.sum(axis=0)
    return cover, values, start + np.bincount(np.arange(len(roots)) % len(start), means[:, 0])


def _points(joined: Tree, n_used_columns: int) -> tuple[Array, Array]:
    """How many Gauss-Legendre points each tree needs, and [tree, (place, weight), point]."""
    # n points are exact to degree 2n - 1, and a path's columns but one each add a degree.
    depths = np.maximum.reduceat(joined.layout.depth, np.flatnonzero(joined.parent < 0))
    n_points = (np.minimum(depths, n_used_columns).clip(1) + 1) // 2
    points = np.zeros((len(depths), 2, n_points.max()))
    for count in np.unique(n_points).tolist():
        places, weights = np.polynomial.legendre.leggauss(count)
        points[n_points == count, :, :count] = (places + 1) / 2, weights / 2
    return n_points, points
