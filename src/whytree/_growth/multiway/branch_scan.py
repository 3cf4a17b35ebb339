"""The split search of ID3 and C4.5: a branch per category, or a cut of an ordered column.

Scores come from the items whose value is known, and are divided by the weight of all items.
Unlike CART's, these gains are therefore per unit of weight, as textbooks print them.
"""

import math
from typing import NamedTuple

import numpy as np

from whytree._growth.cells import BLANK_RANK, ROW_MASK, is_constant
from whytree._growth.criteria import (
    ENTROPY,
    NO_TABLE,
    NOISE,
    TIE,
    binary_gain,
    class_impurity,
    entropy_gain_ceiling,
    steepest_slope,
)
from whytree._pruning.error_based import J48_EPSILON
from whytree._runtime.arrays import Array, Record
from whytree._runtime.jit import helper, kernel

J48_GAP = 1e-5  # J48 does not cut between values that are closer than this
J48_ALLOWANCE = 1e-3  # below the average gain, which a column may still be

# Why a column is, or is not, in the running.
ELIGIBLE, ONE_VALUE, TOO_SMALL, BELOW_MDL_COST, BELOW_AVERAGE = range(5)

BRANCH_CANDIDATE = np.dtype(
    [
        ("gain", "f8"),
        ("split_info", "f8"),
        ("mdl_cost", "f8"),  # already taken off the gain
        ("low", "f8"),  # the values on either side of a cut; NaN without one
        ("high", "f8"),
        ("status", "i8"),
    ]
)


class Batch(NamedTuple):
    """Nodes that are searched together. Node i owns the cells `bounds[i]:bounds[i + 1]`."""

    cells: Array  # `rank << 32 | item`
    bounds: Array
    classes: Array  # by item
    weights: Array
    parts: Array  # how much of its row an item is


class Columns(NamedTuple):
    categorical: Array
    many_valued: Array
    values: Array  # a column's value of rank r is at `offsets[column] + r`
    offsets: Array


class BranchSettings(NamedTuple):
    criterion: int
    by_ratio: bool  # C4.5; otherwise ID3
    j48: bool
    n_classes: int
    two_branches: float  # the weight that at least two branches must reach
    every_branch: float  # the weight that each branch must reach
    min_gain: float


@helper
def _bits(share: float) -> float:
    return -share * math.log2(share) if 0 < share < 1 else 0.0


@helper
def _margin(gain: float, settings: BranchSettings) -> float:
    return J48_EPSILON if settings.j48 else TIE * abs(gain) + NOISE


@kernel
def scan_branches(
    batch: Batch,
    columns: Columns,
    sums: Array,
    settings: BranchSettings,
    known: Array,
    left: Array,
    candidates: Array,
) -> None:
    """Score every column at every node of the batch. `known` and `left` are scratch space."""
    for column in range(len(batch.cells)):
        values = columns.values[columns.offsets[column] :]
        for node in range(len(sums)):
            best = candidates[node, column]
            best["gain"] = best["split_info"] = best["mdl_cost"] = 0.0
            best["low"] = best["high"] = math.nan
            best["status"] = ONE_VALUE
            cells = batch.cells[column, batch.bounds[node] : batch.bounds[node + 1]]
            if is_constant(cells):
                continue

            weight = known_weight = 0.0
            for label in range(len(known)):
                weight += sums[node, label]
                known[label] = 0.0
            n_known, lightest = 0, weight
            for cell in cells:
                if cell >> 32 == BLANK_RANK:
                    break
                item_weight = batch.weights[cell & ROW_MASK]
                known[batch.classes[cell & ROW_MASK]] += item_weight
                known_weight += item_weight
                lightest = min(lightest, item_weight)
                n_known += 1
            cells = cells[:n_known]
            if is_constant(cells):
                continue

            # J48 counts the blanks as one more branch of the split information.
            whole = weight if settings.j48 else known_weight
            best["split_info"] = _bits(1 - known_weight / whole) if settings.j48 else 0.0
            figures = (weight, known_weight, whole, lightest)
            if columns.categorical[column]:
                _score_categories(cells, batch, known, figures, settings, left, best)
            else:
                _score_cuts(cells, batch, values, known, figures, settings, left, best)


@helper
def _score_categories(
    cells: Array,
    batch: Batch,
    known: Array,
    figures: tuple[float, float, float, float],
    settings: BranchSettings,
    branch: Array,
    best: Record,
) -> None:
    weight, known_weight, whole, _ = figures
    gain = known_weight * class_impurity(known, known_weight, settings.criterion)
    n_large, smallest = 0, weight
    position = 0
    while position < len(cells):
        for label in range(len(branch)):
            branch[label] = 0.0
        branch_weight = 0.0
        rank = cells[position] >> 32
        while position < len(cells) and cells[position] >> 32 == rank:
            item = cells[position] & ROW_MASK
            branch[batch.classes[item]] += batch.weights[item]
            branch_weight += batch.weights[item]
            position += 1
        gain -= branch_weight * class_impurity(branch, branch_weight, settings.criterion)
        best["split_info"] += _bits(branch_weight / whole)
        n_large += branch_weight >= settings.two_branches
        smallest = min(smallest, branch_weight)
    best["gain"] = _per_weight(gain, weight, known_weight, settings)
    best["status"] = ELIGIBLE if n_large >= 2 and smallest >= settings.every_branch else TOO_SMALL


@helper
def _per_weight(gain: float, weight: float, known_weight: float, settings: BranchSettings) -> float:
    gain /= weight
    negligible = gain * known_weight < J48_EPSILON if settings.j48 else gain < NOISE
    return 0.0 if negligible else gain


@helper
def _score_cuts(
    cells: Array,
    batch: Batch,
    values: Array,
    known: Array,
    figures: tuple[float, float, float, float],
    settings: BranchSettings,
    left: Array,
    best: Record,
) -> None:
    weight, known_weight, whole, lightest = figures
    criterion, classes, weights = settings.criterion, batch.classes, batch.weights
    least_side = max(settings.two_branches, settings.every_branch)
    if settings.j48:
        share = min(25.0, 0.1 * known_weight / settings.n_classes)
        least_side = max(least_side, share - J48_EPSILON)
    impurity = class_impurity(known, known_weight, criterion)
    weight_per_gain = weight / steepest_slope(criterion, known_weight, lightest)

    for label in range(len(left)):
        left[label] = 0.0
    left_weight = next_chance = best_weight = gain = 0.0
    bar = J48_EPSILON if settings.j48 else -1.0
    n_cuts = 0
    for position in range(len(cells) - 1):
        cell = cells[position]
        left[classes[cell & ROW_MASK]] += weights[cell & ROW_MASK]
        left_weight += weights[cell & ROW_MASK]
        rank, next_rank = cell >> 32, cells[position + 1] >> 32
        if rank == next_rank or min(left_weight, known_weight - left_weight) < least_side:
            continue
        if settings.j48 and not values[rank] + J48_GAP < values[next_rank]:
            continue
        n_cuts += 1
        if left_weight < next_chance:
            continue
        here = math.inf
        if criterion == ENTROPY:
            here = entropy_gain_ceiling(left, left_weight, known, known_weight) / weight
        if here > bar:
            gained = binary_gain(
                left, left_weight, known, known_weight, impurity, criterion, NO_TABLE
            )
            here = _per_weight(gained, weight, known_weight, settings)
        if here > bar:
            gain, best_weight = here, left_weight
            bar = gain + _margin(gain, settings)
            best["low"], best["high"] = values[rank], values[next_rank]
        next_chance = left_weight + (bar - here) * weight_per_gain

    if n_cuts == 0:
        best["status"] = TOO_SMALL
        return
    best["split_info"] += _bits(best_weight / whole) + _bits((known_weight - best_weight) / whole)
    if settings.j48:  # the price of choosing among the cuts (Quinlan 1996)
        best["mdl_cost"] = math.log2(n_cuts) / weight
    best["gain"] = gain - best["mdl_cost"]
    best["status"] = BELOW_MDL_COST if settings.j48 and best["gain"] < J48_EPSILON else ELIGIBLE


@kernel
def choose_columns(
    candidates: Array, columns: Columns, settings: BranchSettings, averages: Array, chosen: Array
) -> None:
    """Pick each node's column, or -1. For C4.5, also write the average gain."""
    for node in range(len(candidates)):
        least_gain = -math.inf
        if settings.by_ratio:
            total, count = 0.0, 0
            for column, candidate in enumerate(candidates[node]):
                if candidate["status"] == ELIGIBLE and not columns.many_valued[column]:
                    total += candidate["gain"]
                    count += 1
            average = averages[node] = total / count if count else math.inf
            least_gain = average - (J48_ALLOWANCE if settings.j48 else _margin(total, settings))

        chosen[node], best = -1, settings.min_gain
        for column, candidate in enumerate(candidates[node]):
            if candidate["status"] != ELIGIBLE:
                continue
            score = candidate["gain"]
            if score < least_gain:
                candidate["status"] = BELOW_AVERAGE
                continue
            if settings.by_ratio:
                score = score / candidate["split_info"] if candidate["split_info"] > 0 else 0.0
            if score > best + _margin(best, settings):
                chosen[node], best = column, score
