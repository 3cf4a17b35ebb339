"""One level of a CART tree: summing up its nodes, and splitting them."""

import math
from typing import NamedTuple

import numpy as np

from whytree._engine.cells import BLANK_RANK, ROW_MASK
from whytree._engine.criteria import ENTROPY, EPSILON, NOISE, TIE, class_impurity
from whytree._engine.jit import Array, Record, helper, kernel

NO_GAIN = -1.0

NODE = np.dtype(
    [
        ("weight", "f8"),
        ("impurity", "f8"),
        ("tie", "f8"),  # gains within tie x gain + noise are equal
        ("noise", "f8"),
        ("leader", "f8"),  # the best gain in any column so far
        ("start", "i4"),
        ("stop", "i4"),
        ("feature", "i4"),  # -1 for a leaf
        ("low_row", "i4"),  # rows that hold the values on either side of an ordered cut
        ("high_row", "i4"),
        ("blank_side", "i1"),  # -1 if the node saw no blank in its column
        ("open", "?"),  # whether it may be split
    ],
    align=True,
)

# A column's best split at a node. An ordered cut sends the first `n_left` cells left; a subset's
# sides are kept apart (see `subset_scan`).
CANDIDATE = np.dtype([("gain", "f8"), ("n_left", "i4"), ("blank_side", "i1")], align=True)


class Rows(NamedTuple):
    """What each row adds to a node's sums. Indexed by row."""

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


@helper
def bar_above(node: Record, gain: float) -> float:
    """The gain that is better than `gain` by more than rounding."""
    return gain + gain * node["tie"] + node["noise"]


@helper
def opening_bar(node: Record) -> float:
    """Where a column's scan starts: just under the best of the other columns.

    Threads race to raise `leader`. Whichever value is read, it is a gain that some column
    reaches, and the margin is far wider than a tie, so the chosen split is the same.
    """
    return node["leader"] * 0.999 - 4 * node["noise"]


@helper
def _open_if_splittable(node: Record, mixed: bool, settings: Settings) -> None:
    node["feature"], node["leader"] = -1, NO_GAIN
    node["open"] = (
        mixed
        and node["stop"] - node["start"] >= settings.min_split_rows
        and node["weight"] >= 2 * settings.min_leaf_weight
    )


@kernel
def sum_classes(
    level: Array,
    order: Array,
    classes: Array,
    rows: Rows,
    settings: Settings,
    values: Array,
    tallies: Array,
    sums: Array,
) -> None:
    """Fill in class shares (`values`), real row counts (`tallies`) and the scans' `sums`."""
    weights, amounts = rows.weights, rows.amounts
    n_classes = values.shape[1]
    for index in range(len(level)):
        node, shares, counts = level[index], values[index], tallies[index]
        node_rows = order[node["start"] : node["stop"]]
        for cell in node_rows:
            row = cell & ROW_MASK
            shares[classes[row]] += weights[row]
            counts[classes[row]] += 1
        weight = 0.0
        n_present = 0
        for label in range(n_classes):
            weight += shares[label]
            n_present += counts[label] > 0
        node["weight"] = weight
        node["impurity"] = class_impurity(shares, weight, settings.criterion)
        node["tie"] = TIE
        node["noise"] = NOISE * weight * (1 if settings.criterion == ENTROPY else node["impurity"])
        _open_if_splittable(node, n_present > 1, settings)

        for label in range(n_classes):
            if sums.shape[1] == n_classes:
                sums[index, label] = shares[label]
            shares[label] /= weight
        if sums.shape[1] != n_classes and node["open"]:
            # Two-class Gini is twice the variance of a 0/1 target, and is scanned as one.
            if_first, if_second = -math.sqrt(2) * shares[1], math.sqrt(2) * shares[0]
            for cell in node_rows:
                row = cell & ROW_MASK
                amounts[row] = weights[row] * (if_second if classes[row] else if_first)


@kernel
def sum_numbers(
    level: Array,
    order: Array,
    target: Array,
    rows: Rows,
    settings: Settings,
    values: Array,
    tallies: Array,
    sums: Array,
) -> None:
    """Fill in means (`values`), the real rows' mean and variance (`tallies`), and amounts.

    `sums` stays zero, since amounts are measured from the node's mean.
    """
    weights, amounts = rows.weights, rows.amounts
    for index in range(len(level)):
        node = level[index]
        node_rows = order[node["start"] : node["stop"]]
        # Measuring from one of the node's own targets removes any offset exactly.
        origin = target[node_rows[0] & ROW_MASK]
        weight = mean = plain_mean = 0.0
        mixed = False
        for cell in node_rows:
            row = cell & ROW_MASK
            distance = target[row] - origin
            weight += weights[row]
            mean += weights[row] * distance
            plain_mean += distance
            mixed |= distance != 0
        mean /= weight
        plain_mean /= len(node_rows)

        error = plain_error = 0.0
        for cell in node_rows:
            row = cell & ROW_MASK
            distance = target[row] - origin
            amounts[row] = weights[row] * (distance - mean)
            error += amounts[row] * (distance - mean)
            plain_error += (distance - plain_mean) ** 2

        values[index, 0] = origin + mean
        tallies[index, 0] = origin + plain_mean
        tallies[index, 1] = plain_error / len(node_rows)
        node["weight"] = weight
        node["impurity"] = error / weight
        # A target far from zero was itself rounded, and that must not decide a tie.
        rounding = 8 * EPSILON * abs(origin) / math.sqrt(error / weight) if error > 0 else 0.0
        node["tie"] = min(max(TIE, rounding), 1e-6)
        node["noise"] = NOISE * error
        _open_if_splittable(node, mixed, settings)


@helper
def _best_column(node: Record, candidates: Array, index: int, min_gain: float) -> int:
    """The first column that ties with the best, or -1."""
    best = NO_GAIN
    for column in range(len(candidates)):
        best = max(best, candidates[column, index]["gain"])
    if best >= 0 and bar_above(node, best) >= min_gain:
        for column in range(len(candidates)):
            gain = candidates[column, index]["gain"]
            if gain >= 0 and bar_above(node, gain) >= best:
                return column
    return -1


@kernel
def split_level(
    level: Array,
    candidates: Array,
    cells: Array,
    category_index: Array,
    run_sides: Array,
    min_gain: float,
    side: Array,
    children: Array,
    listed: Array,
) -> tuple[int, int]:
    """Give each open node its best split, and each of its rows a `side`.

    Each category of a categorical split is `listed` as (node, a row that holds it, side).
    Returns how many children and how many categories were written.
    """
    n_children = n_listed = 0
    for index in range(len(level)):
        node = level[index]
        column = _best_column(node, candidates, index, min_gain) if node["open"] else -1
        node["feature"] = column
        if column < 0:
            continue
        best = candidates[column, index]
        node["blank_side"] = best["blank_side"]
        node_cells = cells[column, node["start"] : node["stop"]]
        n_right = 0
        if category_index[column] < 0:
            n_left, blank_side = best["n_left"], best["blank_side"]
            node["low_row"] = node_cells[n_left - 1] & ROW_MASK
            node["high_row"] = node_cells[n_left] & ROW_MASK
            for position in range(len(node_cells)):
                cell = node_cells[position]
                goes_right = blank_side == 1 if cell >> 32 == BLANK_RANK else position >= n_left
                side[cell & ROW_MASK] = goes_right
                n_right += goes_right
        else:
            sides = run_sides[category_index[column], node["start"] :]
            run = rank = -1
            for cell in node_cells:
                if cell >> 32 != rank:
                    rank = cell >> 32
                    run += 1
                    if rank != BLANK_RANK:
                        listed[n_listed, 0] = index
                        listed[n_listed, 1] = cell & ROW_MASK
                        listed[n_listed, 2] = sides[run]
                        n_listed += 1
                side[cell & ROW_MASK] = sides[run]
                n_right += sides[run]

        left, right = children[n_children], children[n_children + 1]
        left["start"] = node["start"]
        left["stop"] = right["start"] = node["stop"] - n_right
        right["stop"] = node["stop"]
        left["open"] = right["open"] = True
        n_children += 2
    return n_children, n_listed
