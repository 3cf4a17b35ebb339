"""CART's search for the best cut of an ordered column."""

import math

from whytree._engine.cells import BLANK_RANK, ROW_MASK
from whytree._engine.criteria import (
    ENTROPY,
    EPSILON,
    binary_gain,
    entropy_gain_ceiling,
    steepest_slope,
)
from whytree._engine.jit import Array, Record, helper, kernel
from whytree._engine.level import NO_GAIN, Rows, Settings, bar_above, opening_bar


@kernel
def scan_cuts(
    cells: Array,
    columns: Array,
    level: Array,
    sums: Array,
    rows: Rows,
    settings: Settings,
    left: Array,
    candidates: Array,
) -> None:
    """Write each column's best cut at each open node, or NO_GAIN if it cannot be the winner."""
    for column in columns:
        for index in range(len(level)):
            node = level[index]
            if not node["open"]:
                continue
            best = candidates[column, index]
            best["gain"] = NO_GAIN
            node_cells = cells[column, node["start"] : node["stop"]]
            if node_cells[0] >> 32 == node_cells[-1] >> 32:
                continue
            n_rows = n_known = len(node_cells)
            while node_cells[n_known - 1] >> 32 == BLANK_RANK:
                n_known -= 1

            # Blanks go left, then right. The cut after the last known value is "is missing".
            for blank_side in range(0 if n_known < n_rows else 1, 2):
                n_blanks_left = 0 if blank_side else n_rows - n_known
                for slot in range(len(left)):
                    left[slot] = 0.0
                left_weight = 0.0
                for cell in node_cells[n_rows - n_blanks_left :]:
                    row = cell & ROW_MASK
                    left[rows.slots[row]] += rows.amounts[row]
                    left_weight += rows.weights[row]

                fewest = settings.min_leaf_rows - n_blanks_left
                most = min(n_known, n_rows - n_blanks_left - settings.min_leaf_rows)
                scanned = node_cells[: max(most, 0) + 1]
                if len(left) == 1:
                    gain, n_left = _best_cut_of_numbers(
                        scanned, fewest, node, rows, settings, left[0], left_weight
                    )
                else:
                    gain, n_left = _best_cut_of_classes(
                        scanned, fewest, node, rows, settings, left, left_weight, sums[index]
                    )
                if gain >= 0 and (
                    gain > bar_above(node, best["gain"])
                    or (bar_above(node, gain) >= best["gain"] and n_left < best["n_left"])
                ):
                    best["gain"] = gain
                    best["n_left"] = n_left
                    best["blank_side"] = blank_side if n_known < n_rows else -1
                    node["leader"] = max(node["leader"], gain)


@helper
def _best_cut_of_numbers(
    cells: Array,
    fewest: int,
    node: Record,
    rows: Rows,
    settings: Settings,
    left_sum: float,
    left_weight: float,
) -> tuple[float, int]:
    """The hot loop: `binary_gain` for one centred slot, compared without a division."""
    amounts, weights = rows.amounts, rows.weights
    weighted, weight = settings.weighted, node["weight"]
    gain, n_left = NO_GAIN, 0
    bar = opening_bar(node) / weight
    for position in range(len(cells) - 1):
        cell = cells[position]
        left_sum += amounts[cell & ROW_MASK]
        left_weight += weights[cell & ROW_MASK] if weighted else 1.0
        if left_sum * left_sum > bar * left_weight * (weight - left_weight):
            right_weight = max(weight - left_weight, weight * EPSILON)
            if (
                cell >> 32 != cells[position + 1] >> 32
                and position + 1 >= fewest
                and min(left_weight, right_weight) >= settings.min_leaf_weight
            ):
                per_weight = left_sum * left_sum / (left_weight * right_weight)
                if per_weight > bar:
                    gain, n_left = per_weight * weight, position + 1
                    bar = bar_above(node, gain) / weight
    return gain, n_left


@helper
def _best_cut_of_classes(
    cells: Array,
    fewest: int,
    node: Record,
    rows: Rows,
    settings: Settings,
    left: Array,
    left_weight: float,
    sums: Array,
) -> tuple[float, int]:
    classes, weights = rows.slots, rows.weights
    weighted, weight, impurity = settings.weighted, node["weight"], node["impurity"]
    criterion, table = settings.criterion, settings.xlogx
    needs_logs = criterion == ENTROPY and weighted
    weight_per_gain = 1 / steepest_slope(criterion, weight, settings.lightest_row)
    next_chance = settings.min_leaf_weight  # no lighter left side can pass the bar
    gain, n_left = NO_GAIN, 0
    bar = opening_bar(node)
    for position in range(len(cells) - 1):
        cell = cells[position]
        row_weight = weights[cell & ROW_MASK] if weighted else 1.0
        left[classes[cell & ROW_MASK]] += row_weight
        left_weight += row_weight
        if left_weight < next_chance or cell >> 32 == cells[position + 1] >> 32:
            continue
        if position + 1 < fewest or max(weight - left_weight, 0.0) < settings.min_leaf_weight:
            continue
        here = entropy_gain_ceiling(left, left_weight, sums, weight) if needs_logs else math.inf
        if here > bar:
            here = binary_gain(left, left_weight, sums, weight, impurity, criterion, table)
        if here > bar:
            gain, n_left = here, position + 1
            bar = bar_above(node, gain)
        next_chance = left_weight + (bar - here) * weight_per_gain
    return gain, n_left
