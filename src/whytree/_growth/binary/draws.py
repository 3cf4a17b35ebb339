"""Random columns (`max_features`) and random splits (`splitter="random"`).

Each node has its own seed, which follows from its parent's. So a draw depends on neither the
threads nor the rest of the tree, and a shallower tree is the top of a deeper one.
"""

import math

import numpy as np

from whytree._growth.cells import ROW_MASK, count_known, is_constant
from whytree._runtime.arrays import Array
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


@helper
def child_seed(node_seed: np.uint64, side: int) -> np.uint64:
    return _mix(node_seed, side)


@helper
def column_seed(node_seed: np.uint64, column: int) -> np.uint64:
    return _mix(node_seed, _FIRST_COLUMN + column)


@helper
def shuffle_seed(node_seed: np.uint64) -> np.uint64:
    return _mix(node_seed, _SHUFFLE)


@inlined
def next_column(seed: np.uint64, turn: int, shuffled: Array) -> int:
    """One step of a Fisher-Yates shuffle."""
    pick = turn + int(_uniform(seed, turn) * (len(shuffled) - turn))
    shuffled[turn], shuffled[pick] = shuffled[pick], shuffled[turn]
    return shuffled[turn]


@inlined
def unshuffle(shuffled: Array, n_turns: int) -> None:
    """Put the columns back in order, in time that depends only on how many were drawn."""
    for turn in range(n_turns):
        if shuffled[turn] >= n_turns:
            shuffled[shuffled[turn]] = shuffled[turn]
        shuffled[turn] = turn


@helper
def draw_cut(cells: Array, values: Array, order: Array, seed: np.uint64) -> tuple[int, int]:
    """The cells below a threshold that is uniform over the node's range, and a side for blanks."""
    known = cells[: count_known(cells)]
    if is_constant(known):
        return len(known), 1  # "is missing"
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
    return high, int(_uniform(seed, 1) < 0.5)


@helper
def draw_subset(seed: np.uint64, sides: Array) -> None:
    n_runs = len(sides)
    n_draws = n_right = 0
    while n_right in (0, n_runs):
        n_right = 0
        for run in range(n_runs):
            sides[run] = _uniform(seed, n_draws + run) < 0.5
            n_right += int(sides[run])
        n_draws += n_runs


@kernel
def draw_shares(seeds: Array, shares: Array) -> None:
    """Where in the gap between two values each node's random threshold lies."""
    for index in range(len(seeds)):
        shares[index] = _uniform(~seeds[index], 0)
