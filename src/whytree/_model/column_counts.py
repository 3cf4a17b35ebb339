"""Counting the values of several columns in one pass over a matrix."""

import math
from typing import NamedTuple

import numpy as np

from whytree._runtime.arrays import Array, read_only
from whytree._runtime.jit import inlined, kernel

_BLOCK_ROWS = 256  # so that a matrix that is stored by rows is read from memory only once


class Counts(NamedTuple):
    at_most: Array  # [column, bound]: the rows whose value does not exceed it
    by_code: Array  # for each categorical column in turn: unseen, each category, and blank
    extremes: Array  # [column]: the lowest value, the highest, and the lowest above 0


def count_columns(
    matrix: Array,
    rows: Array,
    columns: Array,
    n_categories: Array,
    bounds: Array,
    with_extremes: bool = False,
) -> Counts:
    """Of these `rows`. `n_categories` and `bounds` have an entry for each of the `columns`."""
    counts = Counts(
        np.zeros(bounds.shape, np.int64),
        np.zeros(n_categories.sum() + 2 * np.count_nonzero(n_categories), np.int64),
        np.empty((len(columns) * with_extremes, 3)),
    )
    counts.extremes[:] = np.inf, -np.inf, np.inf
    block = np.empty(min(len(rows), _BLOCK_ROWS), matrix.dtype)
    bounds = bounds if matrix.dtype == np.float64 else _narrowed(bounds)
    _count(*_flat(matrix), rows, columns, n_categories, bounds, block, *counts)
    return counts


def weigh_columns(
    matrix: Array, weights: Array, columns: Array, n_categories: Array, bounds: Array
) -> Counts:
    """As `count_columns` does for all the rows, but it adds up their weights."""
    n_codes = n_categories.sum() + 2 * np.count_nonzero(n_categories)
    counts = Counts(np.zeros(bounds.shape), np.zeros(n_codes), np.empty((0, 3)))
    _weigh(*_flat(matrix), weights, columns, n_categories, bounds, counts.at_most, counts.by_code)
    return counts


def _flat(matrix: Array) -> tuple[Array, tuple[int, int]]:
    """The cells, and the steps from one row and from one column to the next."""
    matrix = matrix if matrix.flags.forc else np.ascontiguousarray(matrix)
    steps = matrix.strides[0] // matrix.itemsize, matrix.strides[1] // matrix.itemsize
    return read_only(matrix.ravel("K")), steps


def _narrowed(bounds: Array) -> Array:
    """The float32 bounds that the same values pass. Twice as many fit in one instruction."""
    with np.errstate(over="ignore"):
        nearest = bounds.astype(np.float32)
        return np.where(nearest > bounds, np.nextafter(nearest, np.float32(-np.inf)), nearest)


@kernel
def _count(
    cells: Array,
    steps: tuple[int, int],
    rows: Array,
    columns: Array,
    n_categories: Array,
    bounds: Array,
    block: Array,
    at_most: Array,
    by_code: Array,
    extremes: Array,
) -> None:
    for first in range(0, len(rows), len(block)):
        chosen = rows[first : first + len(block)]
        values, first_code = block[: len(chosen)], 1
        for at in range(len(columns)):
            start, n_codes = columns[at] * steps[1], n_categories[at]
            for row in range(len(chosen)):
                values[row] = cells[np.uint64(start + chosen[row] * steps[0])]
            if n_codes:
                for row in range(len(values)):
                    code = int(values[row]) if values[row] == values[row] else n_codes
                    by_code[np.uint64(first_code + code)] += 1
                first_code += n_codes + 2
                continue
            _count_at_most(values, bounds[at], at_most[at])
            if len(extremes):
                _widen(values, extremes[at])


@kernel
def _weigh(
    cells: Array,
    steps: tuple[int, int],
    weights: Array,
    columns: Array,
    n_categories: Array,
    bounds: Array,
    at_most: Array,
    by_code: Array,
) -> None:
    for first in range(0, len(weights), _BLOCK_ROWS):
        first_code = 1
        for at in range(len(columns)):
            n_codes, own_bounds, totals = n_categories[at], bounds[at], at_most[at]
            for row in range(first, min(first + _BLOCK_ROWS, len(weights))):
                value, weight = float(cells[columns[at] * steps[1] + row * steps[0]]), weights[row]
                if n_codes:
                    by_code[first_code + (int(value) if value == value else n_codes)] += weight
                    continue
                for place in range(len(own_bounds)):
                    totals[place] += weight if value <= own_bounds[place] else 0.0
            first_code += n_codes + 2 if n_codes else 0


@inlined
def _count_at_most(values: Array, bounds: Array, at_most: Array) -> None:
    """A pass for each bound, since those run as vector instructions and a search would not."""
    n_rows = np.int32(0)
    for place in range(len(bounds)):
        bound = bounds[place]
        if place == 0 or bound != bounds[place - 1]:
            n_rows = np.int32(0)
            for row in range(len(values)):
                n_rows = np.int32(n_rows + (values[row] <= bound))
        at_most[place] += n_rows


@inlined
def _widen(values: Array, extremes: Array) -> None:
    """Most blocks hold no new extreme, which vector instructions can tell at once."""
    low, high, above_zero, n_beyond = extremes[0], extremes[1], extremes[2], 0
    for row in range(len(values)):
        value = values[row]
        n_beyond += (value < low) | (value > high) | ((value > 0) & (value < above_zero))
    for row in range(len(values) if n_beyond else 0):
        value = values[row]
        low, high = value if value < low else low, value if value > high else high
        positive = value if value > 0 else math.inf
        above_zero = positive if positive < above_zero else above_zero
    extremes[0], extremes[1], extremes[2] = low, high, above_zero
