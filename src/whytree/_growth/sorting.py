"""Sorting by radix. NumPy's own sort is five times slower on some processors than on others."""

import numpy as np

from whytree._runtime.arrays import Array
from whytree._runtime.jit import helper

_MOST_DIGITS = 1 << 11


def scratch_counts(n_cells: int) -> Array:
    return np.empty(min(n_cells + 4, _MOST_DIGITS), np.uint32)


@helper
def radix_sort(cells: Array, lowest: int, highest: int, spare: Array, counts: Array) -> int:
    """Sort cells by their upper halves, which lie in this range, and keep the order of equal ones.

    Returns the number of passes, each of which moves the cells to the other array.
    """
    n_bits = most_bits = 1
    while (highest - lowest) >> n_bits:
        n_bits += 1
    while 2 << most_bits <= min(4 * len(cells), len(counts)):
        most_bits += 1
    n_passes = -(-n_bits // most_bits)
    digit_bits = -(-n_bits // n_passes)
    origin, mask = lowest << 32, (1 << digit_bits) - 1
    for shift in range(32, 32 + n_bits, digit_bits):
        for digit in range(mask + 1):
            counts[digit] = 0
        for at in range(len(cells)):
            counts[np.uint64((cells[at] - origin) >> shift & mask)] += 1
        n_before = 0
        for digit in range(mask + 1):
            counts[digit], n_before = n_before, n_before + counts[digit]
        for at in range(len(cells)):
            own = np.uint64((cells[at] - origin) >> shift & mask)
            spare[counts[own]] = cells[at]
            counts[own] += 1
        cells, spare = spare, cells
    return n_passes
