"""CART's search for the best subset of a categorical column. Blanks are one more category.

For squared error or two classes, the best subset is a prefix of the categories sorted by their
mean (Breiman et al. 1984, theorem 4.5). Otherwise every subset of up to EXHAUSTIVE_LIMIT
categories is tried. Above that, the categories are sorted by each slot's mean in turn, and the
best prefix is improved by moving one category at a time.
"""

import math
from typing import NamedTuple

import numpy as np

from whytree._growth.binary.excess import excess_gain
from whytree._growth.binary.medians import Medians, clear_left, median_gain, move_left
from whytree._growth.binary.records import (
    NO_GAIN,
    ROWS,
    SLOTS,
    WEIGHT,
    Settings,
    bar_above,
    has_heavy_sides,
)
from whytree._growth.cells import ROW_MASK
from whytree._growth.criteria import ABSOLUTE, POISSON, binary_gain
from whytree._runtime.arrays import Array, Record
from whytree._runtime.jit import helper, inlined

EXHAUSTIVE_LIMIT = 12
_MAX_SWEEPS = 8


class Runs(NamedTuple):
    """Scratch space for one node's categories."""

    totals: Array
    left: Array  # the same figures, for the subset being tried
    order: Array  # `sort key << 32 | run`
    trial: Array  # each run's side in the subset being tried


def scratch_runs(max_runs: int, n_slots: int) -> Runs:
    return Runs(
        np.empty((max_runs, SLOTS + n_slots)),
        np.empty(SLOTS + n_slots),
        np.empty(max_runs, np.int64),
        np.empty(max_runs, np.uint8),
    )


@helper
def best_subset(
    runs: Runs,
    has_blanks: bool,
    node: Record,
    sums: Array,
    settings: Settings,
    medians: Medians | None,
    sides: Array,
) -> float:
    """Write the best subset of the runs in `runs.totals` to `sides`, and return its gain."""
    n_present = 0
    for slot_sum in sums:
        n_present += slot_sum > 0
    is_sortable = n_present <= 2 and settings.criterion not in (POISSON, ABSOLUTE)
    is_few = len(sides) - has_blanks <= EXHAUSTIVE_LIMIT
    if is_few and (settings.tries_every_subset or not is_sortable):
        return _try_all(runs, node, sums, settings, medians, sides)
    gain = NO_GAIN
    for slot in range(len(sums)):
        if sums[slot] > 0 or len(sums) == 1:
            gain = _try_prefixes(runs, slot, gain, node, sums, settings, medians, sides)
            if is_sortable:
                return gain
    return _try_moves(runs, gain, node, sums, settings, medians, sides) if gain >= 0 else gain


@helper
def subset_gain(
    runs: Runs, node: Record, sums: Array, settings: Settings, medians: Medians | None, sides: Array
) -> float:
    _arrange(runs, sides, node, medians)
    return _gain(runs.left, node, sums, settings, medians)


@inlined
def _clear(runs: Runs, n_runs: int, node: Record, medians: Medians | None) -> None:
    """Put every run on the right."""
    for field in range(len(runs.left)):
        runs.left[field] = 0.0
    for run in range(n_runs):
        runs.trial[run] = 1
    if medians is not None:
        clear_left(medians, node)


@inlined
def _flip(runs: Runs, run: int, node: Record, medians: Medians | None) -> None:
    sign = 1.0 if runs.trial[run] else -1.0
    runs.trial[run] ^= 1
    for field in range(len(runs.left)):
        runs.left[field] += sign * runs.totals[run, field]
    if medians is not None:
        for place in medians.places[medians.run_starts[run] : medians.run_starts[run + 1]]:
            move_left(medians, node, place, sign)


@helper
def _arrange(runs: Runs, sides: Array, node: Record, medians: Medians | None) -> None:
    _clear(runs, len(sides), node, medians)
    for run in range(len(sides)):
        if not sides[run]:
            _flip(runs, run, node, medians)


@inlined
def _gain(
    left: Array, node: Record, sums: Array, settings: Settings, medians: Medians | None
) -> float:
    """The gain of the subset being tried, or NO_GAIN if a side is too small."""
    n_left, left_weight = left[ROWS], left[WEIGHT]
    if (
        min(n_left, node["stop"] - node["start"] - n_left) < settings.min_leaf_rows
        or not has_heavy_sides(node, left_weight, settings)
        or left_weight <= 0
    ):
        return NO_GAIN
    if medians is not None:
        return median_gain(medians, node)
    if len(sums) == 1:
        return excess_gain(left[SLOTS], left_weight, node, settings)
    return binary_gain(
        left[SLOTS:],
        left_weight,
        sums,
        node["weight"],
        node["impurity"],
        settings.criterion,
        settings.xlogx,
    )


@helper
def _try_prefixes(
    runs: Runs,
    slot: int,
    gain: float,
    node: Record,
    sums: Array,
    settings: Settings,
    medians: Medians | None,
    sides: Array,
) -> float:
    """Sort the runs by their mean in `slot`. Write `sides` if a prefix beats `gain`."""
    n_runs = len(sides)
    order = runs.order[:n_runs]
    widest = math.sqrt(node["impurity"]) if len(sums) == 1 else 1.0
    for run in range(n_runs):
        widest = max(widest, abs(runs.totals[run, SLOTS + slot]) / runs.totals[run, WEIGHT])
    # Means are rounded to 30 bits, so that equal ones keep the order of their categories.
    scale = 2.0**30 / widest if widest > 0 else 0.0
    for run in range(n_runs):
        mean = runs.totals[run, SLOTS + slot] / runs.totals[run, WEIGHT]
        order[run] = math.floor(mean * scale + 0.5) << 32 | run
    _shell_sort(order)

    _clear(runs, n_runs, node, medians)
    n_left = 0
    for position in range(n_runs - 1):
        _flip(runs, order[position] & ROW_MASK, node, medians)
        here = _gain(runs.left, node, sums, settings, medians)
        if here >= 0 and here > bar_above(node, gain):
            gain, n_left = here, position + 1
    if n_left:
        for position in range(n_runs):
            sides[order[position] & ROW_MASK] = position >= n_left
    return gain


@helper
def _try_all(
    runs: Runs, node: Record, sums: Array, settings: Settings, medians: Medians | None, sides: Array
) -> float:
    """Visit the subsets in Gray-code order, in which each differs from the last by one run."""
    _clear(runs, len(sides), node, medians)
    gain = NO_GAIN
    for step in range(1, 1 << (len(sides) - 1)):
        run = 0
        while not (step >> run) & 1:
            run += 1
        _flip(runs, run, node, medians)
        here = _gain(runs.left, node, sums, settings, medians)
        if here >= 0 and here > bar_above(node, gain):
            gain = here
            for run in range(len(sides)):
                sides[run] = runs.trial[run]
    return gain


@helper
def _try_moves(
    runs: Runs,
    gain: float,
    node: Record,
    sums: Array,
    settings: Settings,
    medians: Medians | None,
    sides: Array,
) -> float:
    """Move single runs to the other side for as long as that helps."""
    _arrange(runs, sides, node, medians)
    for _ in range(_MAX_SWEEPS):
        before = gain
        for run in range(len(sides)):
            _flip(runs, run, node, medians)
            here = _gain(runs.left, node, sums, settings, medians)
            if here > bar_above(node, gain):
                gain = here
                sides[run] ^= 1
            else:
                _flip(runs, run, node, medians)
        if gain == before:
            break
    return gain


@helper
def _shell_sort(keys: Array) -> None:
    # Numba's own sort takes seconds to compile.
    gap = len(keys)
    while gap > 1:
        gap = 1 if gap < 12 else (gap * 4 // 9) | 1
        for start in range(gap, len(keys)):
            key, position = keys[start], start
            while position >= gap and keys[position - gap] > key:
                keys[position] = keys[position - gap]
                position -= gap
            keys[position] = key
