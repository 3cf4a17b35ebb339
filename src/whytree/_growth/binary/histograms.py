"""The shapes of histograms, and of the bins that they count."""

from typing import NamedTuple

import numpy as np

from whytree._engine import line_width
from whytree._runtime.arrays import Array

_CACHE_LINE = 8  # floats


class BinLayout(NamedTuple):
    starts: Array  # each column's first line in a histogram, and then the number of lines
    is_category: Array


class Bins(NamedTuple):
    """Where each column's bins lie in a histogram, and the range of the values in each."""

    layout: BinLayout
    lowest: Array  # by line; NaN for blanks
    highest: Array


def bin_layout(n_bins: Array, is_category: Array) -> BinLayout:
    """The layout of columns with so many bins, besides the one for blanks."""
    return BinLayout(np.concatenate([[0], (n_bins + 1).cumsum()]), is_category)


def new_histograms(count: int, layout: BinLayout, n_slots: int) -> Array:
    """Zeros by [histogram, line, field], placed so that no narrow line spans two cache lines."""
    n_lines, width = int(layout.starts[-1]), line_width(n_slots)
    spare = np.zeros(count * n_lines * width + _CACHE_LINE)
    first = -spare.ctypes.data // spare.itemsize % _CACHE_LINE
    return spare[first : first - _CACHE_LINE].reshape(count, n_lines, width)


def pair_up(weights: Array, target: Array) -> Array:
    """[row]: (weight, target), side by side so that one fetch brings both."""
    pairs = np.empty((len(target), 2))
    pairs[:, 0], pairs[:, 1] = weights, target
    return pairs
