"""Monotonic constraints, by scikit-learn's method.

A split on a constrained column must have its sides in order. It then bounds all that lies below
each side at the middle of their two values, so that no later split can undo the order.
"""

from typing import Any

import numpy as np

from whytree._growth.binary.records import Level
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._table.schema import Schema


def bound_children(parents: Array, children: Level, directions: Array) -> None:
    """Give the children of these splits their bounds, and hold their values within them."""
    nodes = children.nodes
    lowest, highest = np.repeat(parents["lowest"], 2), np.repeat(parents["highest"], 2)
    middle = np.repeat((nodes["mean"][::2] + nodes["mean"][1::2]) / 2, 2).clip(lowest, highest)
    is_above = np.outer(directions[parents["feature"]], [-1, 1]).ravel()  # -1, 0 or 1
    nodes["lowest"] = np.where(is_above > 0, middle, lowest)
    nodes["highest"] = np.where(is_above < 0, middle, highest)

    held = nodes["mean"].clip(nodes["lowest"], nodes["highest"])
    moved = held != nodes["mean"]
    children.values[moved, -1] = held[moved]
    if children.values.shape[1] == 2:
        children.values[moved, 0] = 1 - held[moved]


def directions_of(monotonic_cst: Any, schema: Schema, n_classes: int) -> Array | None:
    """Each column's constraint, or None if there is none."""
    if monotonic_cst is None:
        return None
    given = monotonic_cst
    if hasattr(given, "items"):
        by_position = {schema.position(column): value for column, value in given.items()}
        given = [by_position.get(position, 0) for position in range(len(schema))]
    given = np.asarray(given)
    if given.shape != (len(schema),) or not np.isin(given, (-1, 0, 1)).all():
        expected = f"-1, 0 or 1 for each of the {len(schema)} columns, or a dict of them by name"
        arguments.refuse("monotonic_cst", monotonic_cst, expected)
    if n_classes > 2:
        raise ValueError("monotonic_cst needs two classes or a number, not a multiclass target.")
    if len(unordered := np.flatnonzero(schema.is_kind("category") & (given != 0))):
        raise ValueError(
            f"monotonic_cst constrains {schema.names[unordered[0]]!r}, whose categories have no "
            "order. Make it an ordered categorical, or a number."
        )
    return given.astype(np.int64) if given.any() else None
