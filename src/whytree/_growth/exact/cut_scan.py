"""CART's search for the best cut of an ordered column."""

import math
from typing import NamedTuple

import numpy as np

from whytree._growth.binary.excess import BLOCK, PENDING_FIELDS, best_cut_by_excess
from whytree._growth.binary.medians import Medians, best_cut_by_medians
from whytree._growth.binary.records import (
    GIVEN,
    NO_GAIN,
    SKIP,
    Rows,
    Settings,
    bar_above,
    bar_below,
    beats,
    has_heavy_sides,
)
from whytree._growth.cells import ROW_MASK, count_known, is_constant
from whytree._growth.criteria import ENTROPY, binary_gain, entropy_gain_ceiling, steepest_slope
from whytree._runtime.arrays import Array, Record
from whytree._runtime.jit import helper, kernel


class CutScratch(NamedTuple):
    """What the scan needs besides the level: constraints, and scratch space."""

    directions: Array  # by column: whether the prediction must rise (1) or fall (-1) with it
    left: Array
    pending: Array


def scratch_cuts(directions: Array, n_rows: int, n_slots: int) -> CutScratch:
    return CutScratch(
        directions, np.empty(n_slots), np.empty((n_rows // BLOCK + 1, PENDING_FIELDS))
    )


@kernel
def scan_cuts(
    cells: Array,
    columns: Array,
    level: Array,
    sums: Array,
    rows: Rows,
    settings: Settings,
    cuts: CutScratch,
    medians: Medians | None,
    candidates: Array,
) -> None:
    """Write each column's best cut at each open node, or NO_GAIN if it cannot be the winner.

    `medians` is None unless the criterion needs it, which spares Numba from compiling its code.
    """
    for index in range(len(level)):
        node = level[index]
        if not node["open"]:
            continue
        is_settled = False
        for column in columns:
            best, direction = candidates[column, index], cuts.directions[column]
            best["gain"] = NO_GAIN
            node_cells = cells[column, node["start"] : node["stop"]]
            if is_settled or best["plan"] == SKIP or is_constant(node_cells):
                continue
            n_rows, n_known = len(node_cells), count_known(node_cells)

            # Blanks go left, then right. The cut after the last known value is "is missing".
            for blank_side in range(0 if n_known < n_rows else 1, 2):
                blanks = node_cells[n_rows if blank_side else n_known :]
                fewest = settings.min_leaf_rows - len(blanks)
                most = min(n_known, n_rows - len(blanks) - settings.min_leaf_rows)
                if best["plan"] == GIVEN:
                    if n_known < n_rows and blank_side != best["blank_side"]:
                        continue
                    fewest, most = max(fewest, best["n_left"]), min(most, best["n_left"])
                scanned = node_cells[: max(most, 0) + 1]
                if medians is not None:
                    gain, n_left = best_cut_by_medians(
                        scanned, blanks, fewest, direction, node, settings, medians
                    )
                elif len(cuts.left) == 1:
                    gain, n_left = best_cut_by_excess(
                        scanned, blanks, fewest, direction, node, rows, settings, cuts.pending
                    )
                else:
                    gain, n_left = _best_cut_of_classes(
                        scanned, blanks, fewest, node, rows, settings, cuts.left, sums[index]
                    )
                if beats(node, gain, best["gain"], n_left < best["n_left"]):
                    best["gain"] = gain
                    best["n_left"] = n_left
                    best["blank_side"] = blank_side if n_known < n_rows else -1
                    node["leader"] = max(node["leader"], gain)
                    is_settled = n_rows == 2  # later columns can only tie


@helper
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
