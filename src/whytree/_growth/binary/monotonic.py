"""Monotonic constraints, by scikit-learn's method.

A split on a constrained column must have its sides in order. It then bounds all that lies below
each side at the middle of their two values, so that no later split can undo the order.
"""

from typing import Any

import numpy as np

from whytree._model.tree import Tree
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._table.schema import Schema
from whytree._wording.findings import WhytreeError
from whytree._wording.phrases import Message


def held_in_order(tree: Tree, values: Array, directions: Array) -> Array:
    """Estimates that were made after the tree was grown, within the bounds that they set."""
    levels, bounds = values[:, -1].copy(), np.tile([-np.inf, np.inf], (len(tree), 1))
    for node in np.flatnonzero(~tree.is_leaf).tolist():
        children, direction = tree.children(node), directions[tree.feature[node]]
        bounds[children] = bounds[node]
        if direction:
            lower, upper = children[::direction]
            bounds[lower, 1] = bounds[upper, 0] = levels[children].mean().clip(*bounds[node])
    levels = levels.clip(*bounds.T)
    return np.column_stack([1 - levels, levels][-values.shape[1] :])


def directions_of(monotonic_cst: Any, schema: Schema, n_outputs: int) -> Array | None:
    """Each column's constraint, or None if there is none."""
    if monotonic_cst is None:
        return None
    given = monotonic_cst
    if hasattr(given, "items"):
        by_position = {schema.position(column): value for column, value in given.items()}
        given = [by_position.get(position, 0) for position in range(len(schema))]
    given = np.asarray(given)
    if given.shape != (len(schema),) or not np.isin(given, (-1, 0, 1)).all():
        expected = Message(
            "-1, 0 or 1 for each of the {n} columns, or a dict of them by name", n=len(schema)
        )
        arguments.refuse("monotonic_cst", monotonic_cst, expected)
    if n_outputs > 2:
        raise WhytreeError(
            "bad_monotonic", "monotonic_cst needs two classes or a number, not a multiclass target."
        )
    if len(unordered := np.flatnonzero(schema.is_kind("category") & (given != 0))):
        raise WhytreeError(
            "bad_monotonic",
            "monotonic_cst constrains {column!r}, whose categories have no order. Make it an "
            "ordered categorical, or a number.",
            column=schema.names[unordered[0]],
        )
    return given.astype(np.int64) if given.any() else None
