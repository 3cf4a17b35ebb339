"""What Python hands to CART's kernels: their settings, and levels of nodes."""

from typing import NamedTuple

import numpy as np

from whytree._engine import NODE
from whytree._runtime.arrays import Array


class Settings(NamedTuple):
    criterion: int
    min_split_rows: int
    min_leaf_rows: int
    min_leaf_weight: float
    min_gain: float
    weighted: bool
    lightest_row: float
    xlogx: Array  # x log2 x for every count, or empty
    l2: float = 0.0
    rare_rows: float = 0.0  # categories with fewer rows in a node stay together
    category_cost: float = 0.0  # taken off a subset's gain for each category, in rows' variances
    tries_every_subset: bool = False  # even where sorting is exact but for the leaf limits


class Level(NamedTuple):
    """Nodes with their figures. The i-th split has the children 2i and 2i + 1 in the next level."""

    nodes: Array
    values: Array  # each class's weight, or the mean
    tallies: Array  # each class's real rows, or their mean and variance


def new_level(nodes: Array, n_classes: int) -> Level:
    widths = n_classes or 1, n_classes or 2
    return Level(nodes, *(np.zeros((len(nodes), width)) for width in widths))


def root_node(n_rows: int) -> Array:
    nodes = np.zeros(1, NODE)
    root = nodes[0]
    root["parent"], root["stop"], root["open"] = -1, n_rows, True
    root["lowest"], root["highest"] = -np.inf, np.inf
    return nodes


def count_slots(n_classes: int) -> int:
    return n_classes if n_classes > 2 else 1
