"""Impurity and gain, for every learner.

Gini impurity is the variance of a one-hot class, so it shares its formula with squared error.
Entropy is in bits. Sources: Breiman et al. (1984), chapters 4 and 8; Quinlan (1993), chapter 2.
"""

import math

import numpy as np

from whytree._runtime.arrays import Array
from whytree._runtime.jit import helper, inlined, kernel

# ERRORS is the weight outside the commonest class. RIDGE is squared error with leaves shrunk by L2.
VARIANCE, ENTROPY, POISSON, ABSOLUTE, ERRORS, RIDGE = range(6)

# Many splits make equally many errors, so ERRORS counts this much of Gini impurity to part them.
GINI_SHARE = 1e-8

# Two gains tie when they differ by no more than TIE x the gain + NOISE x the terms summed.
TIE = 1e-10
NOISE = 2e-14
EPSILON = float(np.finfo(np.float64).eps)

NO_TABLE = np.empty(0)


def xlogx_table(n_rows: int) -> Array:
    """x log2 x for every count up to `n_rows`, which spares unweighted fits all logarithms."""
    counts = np.arange(n_rows + 1.0)
    return counts * np.log2(np.maximum(counts, 1))


@helper
def xlogx(x: float, table: Array) -> float:
    if len(table):
        return table[np.uint32(x + 0.5)]
    return x * math.log2(x) if x > 0 else 0.0


@helper
def class_impurity(sums: Array, weight: float, criterion: int) -> float:
    """The impurity of class weights that add up to `weight`."""
    impurity = most = 0.0
    for class_weight in sums:
        most = max(most, class_weight)
        if 0 < class_weight < weight:
            share = class_weight / weight
            impurity += share * (-math.log2(share) if criterion == ENTROPY else 1 - share)
    return max(1 - most / weight, 0.0) + GINI_SHARE * impurity if criterion == ERRORS else impurity


@helper
def binary_gain(
    left: Array,
    left_weight: float,
    sums: Array,
    weight: float,
    impurity: float,
    criterion: int,
    table: Array,
) -> float:
    """The gain from cutting a node with `sums` into `left` and the rest."""
    right_weight = max(weight - left_weight, weight * EPSILON)
    if criterion == ENTROPY:
        remaining = xlogx(left_weight, table) + xlogx(right_weight, table)
        for slot in range(len(sums)):
            remaining -= xlogx(left[slot], table) + xlogx(sums[slot] - left[slot], table)
        return max(weight * impurity - remaining, 0.0)
    # The between-groups form subtracts before it squares, so a small gain keeps its digits.
    share = left_weight / weight
    excess = 0.0
    for slot in range(len(sums)):
        excess += (left[slot] - share * sums[slot]) ** 2
    gain = excess / (share * right_weight)
    return errors_saved(left, sums) + GINI_SHARE * gain if criterion == ERRORS else gain


@inlined
def errors_saved(left: Array, sums: Array) -> float:
    most = most_left = most_right = 0.0
    for slot in range(len(sums)):
        most, most_left = max(most, sums[slot]), max(most_left, left[slot])
        most_right = max(most_right, sums[slot] - left[slot])
    return max(most_left + most_right - most, 0.0)


@helper
def entropy_gain_ceiling(left: Array, left_weight: float, sums: Array, weight: float) -> float:
    """An upper bound on `binary_gain` for entropy that needs no logarithm, and is nearly tight.

    The gain is the sum of O ln(O/E) - (O - E) over the observed and expected weights of each side
    and class, and each such term is at most (O - E)^2 / (E + min(O, E)).
    """
    share = left_weight / weight
    ceiling = 0.0
    for slot in range(len(sums)):
        expected = share * sums[slot]
        excess = left[slot] - expected
        on_left = 2 * expected + min(excess, 0.0)
        on_right = 2 * (sums[slot] - expected) - max(excess, 0.0)
        if on_left * on_right > 0:
            ceiling += excess * excess * (on_left + on_right) / (on_left * on_right)
        elif sums[slot] > 0:  # lost to rounding
            return math.inf
    return ceiling / math.log(2) * (1 + 1e-9)


@helper
def steepest_slope(criterion: int, weight: float, lightest_row: float) -> float:
    """The most that a class gain can rise per unit of weight that crosses the cut.

    A scan that is far below its bar uses this to pass over cuts without scoring them.
    """
    if criterion == ENTROPY:
        return math.log2(math.e * weight / lightest_row)
    return 1 + 2 * GINI_SHARE if criterion == ERRORS else 2.0


def impurities(sums: Array, criterion: int) -> Array:
    """The impurity of each row of class weights."""
    result = np.empty(len(sums))
    _impurities(np.array(sums, np.float64, order="C"), criterion, result)
    return result


@kernel
def _impurities(sums: Array, criterion: int, result: Array) -> None:
    for index in range(len(sums)):
        weight = 0.0
        for class_weight in sums[index]:
            weight += class_weight
        result[index] = class_impurity(sums[index], weight, criterion)
