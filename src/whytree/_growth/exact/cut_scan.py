"""CART's search for the best cut of an ordered column."""

import math

import numpy as np

from whytree._growth.binary.excess import best_cut_by_excess
from whytree._growth.binary.histogram_scan import Scan
from whytree._growth.binary.medians import Medians, best_cut_by_medians
from whytree._growth.binary.records import (
    NO_GAIN,
    Rows,
    Settings,
    bar_above,
    bar_below,
    beats,
    has_heavy_sides,
)
from whytree._growth.cells import ROW_MASK, count_known
from whytree._growth.criteria import ENTROPY, binary_gain, entropy_gain_ceiling, steepest_slope
from whytree._runtime.arrays import Array, Record
from whytree._runtime.jit import helper, inlined

ANY_CUT = 0, 0


@inlined
def scan_cuts(
    cells: Array,
    column: int,
    given: tuple[int, int],
    node: Record,
    sums: Array,
    rows: Rows,
    settings: Settings,
    scan: Scan,
    pending: Array,
    medians: Medians | None,
) -> None:
    """Write the column's best cut, unless it cannot be the winner.

    The only cut tried may be `given`, as the known cells on its left and the side of blanks.
    `medians` is None unless the criterion needs it, which spares Numba from compiling its code.
    """
    best, direction = scan.choices[column], scan.directions[column]
    n_rows, n_known = len(cells), count_known(cells)

    # Blanks go left, then right. The cut after the last known value is "is missing".
    for blank_side in range(0 if n_known < n_rows else 1, 2):
        blanks = cells[n_rows if blank_side else n_known :]
        fewest = settings.min_leaf_rows - len(blanks)
        most = min(n_known, n_rows - len(blanks) - settings.min_leaf_rows)
        if given[0]:
            if n_known < n_rows and blank_side != given[1]:
                continue
            fewest, most = max(fewest, given[0]), min(most, given[0])
        scanned = cells[: max(most, 0) + 1]
        if medians is not None:
            gain, n_left = best_cut_by_medians(
                scanned, blanks, fewest, direction, node, settings, medians
            )
        elif len(sums) == 1:
            gain, n_left = best_cut_by_excess(
                scanned, blanks, fewest, direction, node, rows, settings, pending
            )
        else:
            gain, n_left = _best_cut_of_classes(
                scanned, blanks, fewest, node, rows, settings, scan.left[: len(sums)], sums
            )
        if gain >= 0 and beats(node, gain, best["gain"], cells[n_left - 1] >> 32 < best["low"]):
            best["gain"], best["low"] = gain, cells[n_left - 1] >> 32
            best["blank_side"] = blank_side if n_known < n_rows else -1
            node["leader"] = max(node["leader"], gain)


@helper
def even_cut(cells: Array) -> tuple[int, int]:
    """The cut that is nearest to the middle, with the blanks on the right."""
    n_left = 0
    for position in range(1, min(count_known(cells) + 1, len(cells))):
        is_nearer = abs(2 * position - len(cells)) < abs(2 * n_left - len(cells))
        if is_nearer and cells[position] >> 32 != cells[position - 1] >> 32:
            n_left = position
    return n_left, 1


@inlined
def _best_cut_of_classes(
    cells: Array,
    blanks: Array,
    fewest: int,
    node: Record,
    rows: Rows,
    settings: Settings,
    left: Array,
    sums: Array,
) -> tuple[float, int]:
    classes, weights = rows.slots, rows.weights
    weighted, weight, impurity = settings.weighted, node["weight"], node["impurity"]
    criterion, table = settings.criterion, settings.xlogx
    for slot in range(len(left)):
        left[slot] = 0.0
    left_weight = 0.0
    for cell in blanks:
        left[classes[cell & ROW_MASK]] += weights[cell & ROW_MASK]
        left_weight += weights[cell & ROW_MASK]

    needs_logs = criterion == ENTROPY and weighted
    weight_per_gain = 1 / steepest_slope(criterion, weight, settings.lightest_row)
    next_chance = settings.min_leaf_weight  # no lighter left side can pass the bar
    gain, n_left = NO_GAIN, 0
    bar = bar_below(node, node["leader"])
    for position in range(len(cells) - 1):
        cell = cells[position]
        row_weight = weights[cell & ROW_MASK] if weighted else 1.0
        left[np.uint32(classes[cell & ROW_MASK])] += row_weight
        left_weight += row_weight
        if left_weight < next_chance or cell >> 32 == cells[position + 1] >> 32:
            continue
        if position + 1 < fewest or not has_heavy_sides(node, left_weight, settings):
            continue
        here = entropy_gain_ceiling(left, left_weight, sums, weight) if needs_logs else math.inf
        if here > bar:
            here = binary_gain(left, left_weight, sums, weight, impurity, criterion, table)
        if here > bar:
            gain, n_left = here, position + 1
            bar = bar_above(node, gain)
        next_chance = left_weight + (bar - here) * weight_per_gain
    return gain, n_left
