"""Monotonic constraints, by scikit-learn's method.

A split on a constrained column must have its sides in order. It then bounds all that lies below
each side at the middle of their two values, so that no later split can undo the order.
"""

import numpy as np

from whytree._growth.binary.assembly import Level
from whytree._runtime.arrays import Array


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
