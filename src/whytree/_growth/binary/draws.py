"""Random columns (`max_features`) and random splits (`splitter="random"`).

Each node has its own seed, which follows from its parent's. So a draw depends on neither the
threads nor the rest of the tree, and a shallower tree is the top of a deeper one.
"""

import math

import numpy as np

from whytree._growth.binary.records import GIVEN, SEARCH, SKIP
from whytree._growth.cells import ROW_MASK, count_known, is_constant
from whytree._runtime.arrays import Array, Record
from whytree._runtime.jit import helper, inlined, kernel

_GOLDEN = np.uint64(0x9E37_79B9_7F4A_7C15)


@helper
def _mix(seed: np.uint64, number: int) -> np.uint64:
    """The `number`-th output of SplitMix64 (Steele, Lea and Flood 2014) from `seed`."""
    bits = seed + np.uint64(number + 1) * _GOLDEN
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58_476D_1CE4_E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D0_49BB_1331_11EB)
    return bits ^ (bits >> np.uint64(31))


@helper
def _uniform(seed: np.uint64, number: int) -> float:
    return (_mix(seed, number) >> np.uint64(11)) * 2.0**-53


# A node's seed gives those of its two children, then that of its shuffle, then one per column.
_SHUFFLE, _FIRST_COLUMN = 2, 3


@kernel
def seed_children(parent_seeds: Array, seeds: Array) -> None:
    for child in range(len(seeds)):
        seeds[child] = _mix(parent_seeds[child >> 1], child & 1)


@helper
def shuffle_seed(node_seed: np.uint64) -> np.uint64:
    return _mix(node_seed, _SHUFFLE)


@inlined
def next_column(seed: np.uint64, turn: int, shuffled: Array) -> int:
    """One step of a Fisher-Yates shuffle."""
    pick = turn + int(_uniform(seed, turn) * (len(shuffled) - turn))
    shuffled[turn], shuffled[pick] = shuffled[pick], shuffled[turn]
    return shuffled[turn]


@kernel
def draw_columns(
    cells: Array, level: Array, seeds: Array, n_drawn: int, shuffled: Array, candidates: Array
) -> None:
    """Leave `n_drawn` columns to each node or, as in scikit-learn, more until one can be split."""
    n_columns = len(cells)
    for index in range(len(level)):
        node, seed = level[index], shuffle_seed(seeds[index])
        if not node["open"]:
            continue
        for column in range(n_columns):
            shuffled[column] = column
            candidates[column, index]["plan"] = SKIP
        has_varied = False
        for turn in range(n_columns):
            if turn >= n_drawn and has_varied:
                break
            column = next_column(seed, turn, shuffled)
            candidates[column, index]["plan"] = SEARCH
            has_varied |= not is_constant(cells[column, node["start"] : node["stop"]])


@kernel
def draw_splits(
    cells: Array,
    level: Array,
    seeds: Array,
    matrix: Array,
    order: Array,
    category_index: Array,
    run_sides: Array,
    candidates: Array,
) -> None:
    """Give each column that is to be searched one random split instead."""
    for column in range(len(cells)):
        for index in range(len(level)):
            node, candidate = level[index], candidates[column, index]
            node_cells = cells[column, node["start"] : node["stop"]]
            if not node["open"] or candidate["plan"] == SKIP or is_constant(node_cells):
                continue
            seed = _mix(seeds[index], _FIRST_COLUMN + column)
            candidate["plan"] = GIVEN
            if category_index[column] < 0:
                _draw_cut(node_cells, matrix[:, column], order, seed, candidate)
            else:
                _draw_subset(node_cells, seed, run_sides[category_index[column], node["start"] :])


@helper
def _draw_cut(cells: Array, values: Array, order: Array, seed: np.uint64, cut: Record) -> None:
    """A threshold that is uniform over the node's range, and a side for blanks."""
    known = cells[: count_known(cells)]
    if is_constant(known):
        cut["n_left"], cut["blank_side"] = len(known), 1  # "is missing"
        return
    share = _uniform(seed, 0)
    lowest, highest = values[order[known[0] & ROW_MASK]], values[order[known[-1] & ROW_MASK]]
    threshold = lowest * (1 - share) + highest * share
    if not math.isfinite(threshold):  # an infinite range has no uniform draw, so take a row's value
        threshold = values[order[known[int(share * len(known))] & ROW_MASK]]
    threshold = max(threshold, lowest)
    low, high = 0, len(known) - 1
    while high - low > 1:
        middle = (low + high) // 2
        value = values[order[known[middle] & ROW_MASK]]
        if value <= threshold and value < highest:
            low = middle
        else:
            high = middle
    cut["n_left"], cut["blank_side"] = high, _uniform(seed, 1) < 0.5


@helper
def _draw_subset(cells: Array, seed: np.uint64, sides: Array) -> None:
    n_runs = 1
    for position in range(1, len(cells)):
        n_runs += cells[position] >> 32 != cells[position - 1] >> 32
    n_draws = n_right = 0
    while n_right in (0, n_runs):
        n_right = 0
        for run in range(n_runs):
            sides[run] = _uniform(seed, n_draws + run) < 0.5
            n_right += sides[run]
        n_draws += n_runs


@kernel
def draw_shares(seeds: Array, shares: Array) -> None:
    """Where in the gap between two values each node's random threshold lies."""
    for index in range(len(seeds)):
        shares[index] = _uniform(~seeds[index], 0)
