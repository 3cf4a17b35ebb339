"""Exact Shapley values of trees, with a column's absence judged by the rows on each path.

These are the values of TreeSHAP (Lundberg and others 2020). For one leaf, a column's value is an
integral over t from 0 to 1, of a polynomial with a factor `z + t (o - z)` for each column on the
path: `z` is the share of the training rows that pass its splits, and `o` the share of this row that
does. Gauss-Legendre points give that integral exactly. As in Linear TreeSHAP (Yu and others 2022),
products go down the tree and sums come back up, so a node costs one step for each point.
"""

from typing import NamedTuple

import numpy as np

from whytree._model.joining import join
from whytree._model.model import Model
from whytree._model.router import Router
from whytree._model.routing import Routes, branch_of
from whytree._model.split import SPREAD
from whytree._runtime.arrays import Array
from whytree._runtime.jit import inlined, kernel
from whytree._runtime.progress import report_progress
from whytree._runtime.threads import thread_map

_MOST_LANES, _MOST_SCRATCH = 64, 1 << 24  # rows that go together; numbers of scratch space


class Nodes(NamedTuple):
    """Of joined trees, by node."""

    routes: Routes
    place: Array  # among the steps of `routes`
    depth: Array
    branch: Array
    cover: Array  # its share of its parent's training rows
    values: Array  # [node, output of the tree]
    roots: Array  # by tree, and then the end
    first_outputs: Array  # by tree
    n_points: Array  # by tree
    points: Array  # [tree, point]
    point_weights: Array


class Path(NamedTuple):
    """By level of the path from the root. A last axis is that of the rows."""

    column: Array  # of the split that leads here
    earlier: Array  # the level of the last split above on that column, or 0
    latest: Array  # by column: its deepest level so far, or 0
    zero: Array  # z, over all of that column's splits so far
    one: Array  # o, likewise
    taken: Array  # the branch that each row takes from here
    inverse: Array  # [level, point]: 1 over the column's factor
    slope: Array  # (o - z) over that factor
    product: Array  # of the factors of all columns
    sums: Array  # [level, output, point]: of the leaves below, their value times their product


def shapley_values(model: Model, matrix: Array) -> tuple[Array, Array]:
    """[row, column, output] and [output], which add up to the outputs, or boosting's scores."""
    start = getattr(model, "start", None)
    nodes, base = _nodes_of(model, start)
    is_mirrored = start is None and model.target.n_outputs == 2  # so one class tells both
    nodes = nodes._replace(values=np.ascontiguousarray(nodes.values[:, int(is_mirrored) :]))
    n_outputs, width = len(base) - is_mirrored, nodes.values.shape[1]
    n_levels = int(nodes.depth.max()) + 1
    n_points = nodes.points.shape[1]
    n_columns = matrix.shape[1]
    n_lanes = max(1, min(_MOST_LANES, _MOST_SCRATCH // (n_levels * n_points * (3 + width))))
    found = np.empty((len(matrix), n_columns, n_outputs))

    def do_block(at: int) -> None:
        block = np.ascontiguousarray(matrix[at : at + n_lanes].T, np.float64)
        n_rows = block.shape[1]
        added = np.zeros((n_columns, n_outputs, n_rows))
        _add_trees(block, nodes, _new_path(n_levels, n_points, n_columns, width, n_rows), added)
        found[at : at + n_rows] = added.transpose(2, 0, 1)

    starts = range(0, len(matrix), n_lanes)
    with thread_map(model.learner.n_threads) as each:
        for done, _ in enumerate(each(do_block, starts), 1):
            report_progress(done / len(starts))
    return np.concatenate([0.0 - found, found], axis=2) if is_mirrored else found, base


def _new_path(n_levels: int, n_points: int, n_columns: int, width: int, n_rows: int) -> Path:
    """Level 0, the root, stands for no split: its factor is 1."""
    return Path(
        column=np.zeros(n_levels, np.int64),
        earlier=np.zeros(n_levels, np.int64),
        latest=np.zeros(n_columns, np.int64),
        zero=np.ones(n_levels),
        one=np.ones((n_levels, n_rows)),
        taken=np.empty((n_levels, n_rows), np.int64),
        inverse=np.ones((n_levels, n_points, n_rows)),
        slope=np.zeros((n_levels, n_points, n_rows)),
        product=np.ones((n_levels, n_points, n_rows)),
        sums=np.zeros((n_levels, width, n_points, n_rows)),
    )


def _nodes_of(model: Model, start: Array | None) -> tuple[Nodes, Array]:
    """With the expected outputs. Boosting's weights are hessians, so there sampling weights count."""
    trees, joined = model.all_trees, join(model.all_trees)
    amounts = joined.weight if start is None else joined.weighted_rows.astype(np.float64)
    is_root, routes = joined.parent < 0, Router(joined).routes
    cover = amounts / np.where(is_root, amounts, joined.sum_children(amounts)[joined.parent])
    roots = np.flatnonzero(is_root)
    values = joined.value / (len(trees) if start is None else 1)
    first_outputs = np.arange(len(trees)) % (1 if start is None else len(start))

    at_leaves = amounts * joined.is_leaf
    means = np.add.reduceat(at_leaves[:, np.newaxis] * values, roots)
    means /= np.add.reduceat(at_leaves, roots)[:, np.newaxis]
    base = means.sum(axis=0) if start is None else start + np.bincount(first_outputs, means[:, 0])

    # n points are exact to degree 2n - 1, and a path's columns but one each add a degree.
    depths = np.maximum.reduceat(joined.layout.depth, roots)
    n_points = (np.minimum(depths, np.count_nonzero(model.is_used)).clip(1) + 1) // 2
    points, point_weights = np.zeros((2, len(trees), n_points.max()))
    for count in np.unique(n_points).tolist():
        places, weights = np.polynomial.legendre.leggauss(count)
        points[n_points == count, :count] = (places + 1) / 2
        point_weights[n_points == count, :count] = weights / 2
    shape = np.argsort(routes.steps["node"]), joined.layout.depth, joined.layout.branch
    by_tree = np.append(roots, len(joined)), first_outputs, n_points, points, point_weights
    return Nodes(routes, *shape, cover, values, *by_tree), base


@kernel
def _add_trees(block: Array, nodes: Nodes, path: Path, added: Array) -> None:
    """`block` is [column, row], and `added` [column, output, row]."""
    for tree in range(len(nodes.first_outputs)):
        level = 0
        for node in range(nodes.roots[tree], nodes.roots[tree + 1] + 1):
            is_end = node == nodes.roots[tree + 1]
            while level >= (1 if is_end else max(1, nodes.depth[node])):
                _go_up(nodes, tree, level, path, added)
                level -= 1
            if is_end:
                break
            level = nodes.depth[node]
            if level:
                _go_down(nodes, tree, node, level, path)
            _visit(block, nodes, tree, node, level, path)


@inlined
def _go_down(nodes: Nodes, tree: int, node: int, level: int, path: Path) -> None:
    column, branch, cover = path.column[level], nodes.branch[node], nodes.cover[node]
    path.earlier[level] = earlier = path.latest[column]
    path.latest[column] = level
    path.zero[level] = zero = path.zero[earlier] * cover
    one, before, taken = path.one[level], path.one[earlier], path.taken[level - 1]
    for row in range(len(one)):
        passes = cover if taken[row] == SPREAD else np.float64(taken[row] == branch)
        one[row] = before[row] * passes
    for point in range(nodes.n_points[tree]):
        t = nodes.points[tree, point]
        inverse = path.inverse[level, point]
        slope = path.slope[level, point]
        product, above = path.product[level, point], path.product[level - 1, point]
        replaced = path.inverse[earlier, point]
        for row in range(len(one)):
            factor = zero + t * (one[row] - zero)
            inverse[row] = own = 1 / (factor + 1e-300)  # a branch with no rows has no factor
            slope[row] = (one[row] - zero) * own
            product[row] = above[row] * replaced[row] * factor


@inlined
def _visit(block: Array, nodes: Nodes, tree: int, node: int, level: int, path: Path) -> None:
    step = nodes.routes.steps[nodes.place[node]]
    is_leaf = step["feature"] < 0
    for output in range(nodes.values.shape[1]):
        value = nodes.values[node, output] if is_leaf else 0.0
        for point in range(nodes.n_points[tree]):
            sums, product = path.sums[level, output, point], path.product[level, point]
            for row in range(len(sums)):
                sums[row] = value * product[row]
    if not is_leaf:
        path.column[level + 1] = step["feature"]
        taken, values = path.taken[level], block[step["feature"]]
        for row in range(len(taken)):
            taken[row] = branch_of(step, values[row], nodes.routes)


@inlined
def _go_up(nodes: Nodes, tree: int, level: int, path: Path, added: Array) -> None:
    """A column that is asked about again is credited with the change since it last was."""
    column, earlier = path.column[level], path.earlier[level]
    path.latest[column] = earlier
    for output in range(nodes.values.shape[1]):
        own = added[column, nodes.first_outputs[tree] + output]
        for point in range(nodes.n_points[tree]):
            weight, sums = nodes.point_weights[tree, point], path.sums[level, output, point]
            slope, before = path.slope[level, point], path.slope[earlier, point]
            above = path.sums[level - 1, output, point]
            for row in range(len(own)):
                own[row] += weight * sums[row] * (slope[row] - before[row])
                above[row] += sums[row]
