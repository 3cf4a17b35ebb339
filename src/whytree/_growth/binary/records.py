"""The records that CART's kernels share: nodes, rows and settings."""

from typing import NamedTuple

import numpy as np

from whytree._growth.criteria import EPSILON
from whytree._runtime.arrays import Array, Record
from whytree._runtime.jit import helper

NO_GAIN = -1.0
MOST_IDLE = 16  # splits without gain on one path, after which such nodes are halved
SAFE_SHARE, SAFE_NOISES = 0.999, 4  # a gain this far below another cannot tie with it

# The fields of a run's or a bin's line of sums: its rows, its weight, and then its slots.
ROWS, WEIGHT, SLOTS = 0, 1, 2

NODE = np.dtype(
    [
        ("weight", "f8"),
        ("impurity", "f8"),
        ("mean", "f8"),  # of the target or of the second class; for absolute error, the median
        ("curvature", "f8"),  # a gain is at most curvature x excess^2 x (1/left + 1/right weight)
        ("lowest", "f8"),  # monotonic constraints keep the mean from `lowest` to `highest`
        ("highest", "f8"),
        ("tie", "f8"),  # gains within tie x gain + noise are equal
        ("noise", "f8"),
        ("leader", "f8"),  # the best gain in any column so far
        ("seed", "u8"),
        ("parent", "i4"),  # -1 for a root
        ("depth", "i4"),
        ("start", "i4"),
        ("stop", "i4"),
        ("feature", "i4"),  # -1 for a leaf
        ("low", "i4"),  # the bins, ranks or rows that hold the values on either side of a cut
        ("high", "i4"),
        ("first_listed", "i4"),  # the categories of a subset, as a range of the listed ones
        ("n_listed", "i4"),
        ("blank_side", "i1"),  # -1 if the node saw no blank in its column
        ("idle", "u1"),  # how many splits above it had no gain, up to MOST_IDLE
        ("open", "?"),  # whether it may be split
        ("is_prepared", "?"),  # whether threads have done the bulk of its search
    ],
    align=True,
)

# A column's best split. A cut falls between the bins or ranks `low` and `high`; a subset's sides
# are in `Scan.sides`, for the first `n_filled` of `Scan.filled`.
CHOICE = np.dtype(
    [("gain", "f8"), ("low", "i4"), ("high", "i4"), ("n_filled", "i4"), ("blank_side", "i1")],
    align=True,
)


class Rows(NamedTuple):
    """What each row adds to its node's sums. Indexed by place."""

    slots: Array
    amounts: Array
    weights: Array


class Settings(NamedTuple):
    criterion: int
    min_split_rows: int
    min_leaf_rows: int
    min_leaf_weight: float
    min_gain: float
    weighted: bool
    lightest_row: float
    xlogx: Array
    l2: float = 0.0
    rare_rows: float = 0.0  # categories with fewer rows in a node stay together
    category_cost: float = 0.0  # taken off a subset's gain for each category, in rows' variances
    tries_every_subset: bool = False  # even where sorting is exact but for the leaf limits


@helper
def bar_above(node: Record, gain: float) -> float:
    """The gain that is better than `gain` by more than rounding."""
    return gain + gain * node["tie"] + node["noise"]


@helper
def ties_with(node: Record, gain: float, best: float) -> bool:
    return gain >= 0 and bar_above(node, gain) >= best


@helper
def beats(node: Record, gain: float, best: float, is_lower_cut: bool) -> bool:
    return ties_with(node, gain, best) and (is_lower_cut or gain > bar_above(node, best))


@helper
def bar_below(node: Record, gain: float) -> float:
    """Where a scan can start, once some split is known to reach `gain`.

    Threads race to raise a node's `leader`. Whichever value is read, some column reaches it, and
    this margin is far wider than a tie, so the chosen split is the same.
    """
    return gain * SAFE_SHARE - SAFE_NOISES * node["noise"]


@helper
def right_weight_of(node: Record, left_weight: float) -> float:
    return max(node["weight"] - left_weight, node["weight"] * EPSILON)


@helper
def has_heavy_sides(node: Record, left_weight: float, settings: Settings) -> bool:
    return min(left_weight, right_weight_of(node, left_weight)) >= settings.min_leaf_weight


@helper
def is_monotonic(node: Record, left_value: float, right_value: float, direction: int) -> bool:
    """Whether both sides keep to the node's bounds, and rise (1) or fall (-1) as they must."""
    slack = node["tie"] * (abs(right_value - left_value) + 1e-4 * abs(node["mean"]))
    return (
        direction * (right_value - left_value) >= -slack
        and min(left_value, right_value) >= node["lowest"] - slack
        and max(left_value, right_value) <= node["highest"] + slack
    )


class Level(NamedTuple):
    """Nodes with their figures. The i-th split has the children 2i and 2i + 1 in the next level."""

    nodes: Array
    values: Array  # each class's weight, or the mean
    tallies: Array  # each class's real rows, or their mean and variance


class Grown(NamedTuple):
    """All nodes of a tree, or of many, with each listed category as (node, code, side)."""

    level: Level
    listing: Array


def new_level(nodes: Array, n_classes: int) -> Level:
    widths = n_classes or 1, n_classes or 2
    return Level(nodes, *(np.zeros((len(nodes), width)) for width in widths))


def root_node(n_rows: int, seed: int = 0) -> Array:
    nodes = np.zeros(1, NODE)
    root = nodes[0]
    root["parent"], root["stop"], root["seed"], root["open"] = -1, n_rows, seed, True
    root["lowest"], root["highest"] = -np.inf, np.inf
    return nodes


def new_rows(n_rows: int, n_classes: int) -> Rows:
    weights = np.ones(n_rows)
    amounts = weights if n_classes > 2 else np.empty(n_rows)
    return Rows(np.zeros(n_rows, np.uint16), amounts, weights)


@helper
def count_slots(n_classes: int) -> int:
    return n_classes if n_classes > 2 else 1
