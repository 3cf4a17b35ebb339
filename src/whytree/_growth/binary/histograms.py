"""Adding rows up into histograms. Nothing here chooses a split, so sums can come from anywhere."""

from typing import NamedTuple

import numpy as np

from whytree._growth.binary.records import ROWS, SLOTS, WEIGHT
from whytree._runtime.arrays import Array
from whytree._runtime.jit import add_four, helper, inlined, kernel, prefetch

SQUARES = SLOTS + 1  # a line with one slot has room for weight x (target - centre)^2
_NARROW = SQUARES + 1
_CACHE_LINE = 8  # floats
_ROWS_AHEAD = 16


class BinLayout(NamedTuple):
    starts: Array  # each column's first line in a histogram, and then the number of lines
    is_category: Array


def bin_layout(n_bins: Array, is_category: Array) -> BinLayout:
    """The layout of columns with so many bins, besides the one for blanks."""
    return BinLayout(np.concatenate([[0], (n_bins + 1).cumsum()]), is_category)


@helper
def line_width(n_slots: int) -> int:
    return -(-(SLOTS + n_slots) // _NARROW) * _NARROW  # whole vectors


def new_lines(n_lines: int, n_slots: int) -> Array:
    """Zeros by [line, field], placed so that no narrow line spans two cache lines."""
    size = n_lines * line_width(n_slots)
    spare = np.zeros(size + _CACHE_LINE)
    first = -spare.ctypes.data // spare.itemsize % _CACHE_LINE
    return spare[first : first + size].reshape(n_lines, line_width(n_slots))


def new_histograms(count: int, layout: BinLayout, n_slots: int) -> Array:
    n_lines = int(layout.starts[-1])
    return new_lines(count * n_lines, n_slots).reshape(count, n_lines, line_width(n_slots))


def pair_up(weights: Array, target: Array) -> Array:
    """[row]: (weight, target), side by side so that one fetch brings both."""
    pairs = np.empty((len(target), 2))
    pairs[:, 0], pairs[:, 1] = weights, target
    return pairs


@inlined
def add_row(
    codes: Array, starts: Array, pair: Array, centre: float, sign: float, histogram: Array
) -> None:
    """Add one row, whose bins are `codes`, or take it out again if `sign` is -1."""
    weight = sign * pair[0]
    if histogram.shape[1] == _NARROW:
        distance = pair[1] - centre
        amounts = sign, weight, weight * distance, weight * distance * distance
        for column in range(len(codes)):
            add_four(histogram, _NARROW * (starts[column] + codes[column]), amounts)
        return
    field = np.uint32(SLOTS + int(pair[1]))
    for column in range(len(codes)):
        line = np.uint32(starts[column] + codes[column])
        histogram[line, ROWS] += sign
        histogram[line, WEIGHT] += weight
        histogram[line, field] += weight


@kernel
def add_rows(
    codes: Array, starts: Array, pairs: Array, rows: Array, centre: float, histogram: Array
) -> None:
    n_columns = codes.shape[1]
    for position in range(len(rows)):
        if position + _ROWS_AHEAD < len(rows):
            later = np.int64(rows[position + _ROWS_AHEAD])
            prefetch(codes, later * n_columns)
            prefetch(codes, (later + 1) * n_columns - 1)
            prefetch(pairs, 2 * later)
        row = rows[position]
        add_row(codes[row], starts, pairs[row], centre, 1.0, histogram)


@inlined
def clear(histogram: Array) -> None:
    for at in range(histogram.size):
        histogram.flat[at] = 0.0


@inlined
def clear_line(lines: Array, code: int, width: int) -> None:
    if width == _NARROW:  # a loop of known length is one vector instruction
        for field in range(_NARROW):
            lines[code, field] = 0.0
    else:
        for field in range(width):
            lines[code, field] = 0.0


@kernel
def subtract(whole: Array, part: Array, rest: Array) -> None:
    """Write the histogram of the rows that `part` leaves of `whole`. Both have the same centre."""
    for at in range(whole.size):
        rest.flat[at] = whole.flat[at] - part.flat[at]
