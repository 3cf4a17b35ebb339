"""Ranking the columns that have few values, which takes no sort."""

import numpy as np

from whytree._runtime.arrays import Array
from whytree._runtime.jit import helper, inlined, kernel

MOST_CODES = 255  # and then that of blanks, in a byte
_SCRAMBLE = np.uint64(0x9E37_79B9_7F4A_7C15)


def code_columns(values: Array, n_categories: Array, most_codes: int) -> tuple[Array, Array]:
    """The codes of those of `values[column, row]` that have few, and each one's count or else -1.

    The other columns are moved to the front of `values`.
    """
    codes, n_codes = np.empty(values.shape, np.uint8), np.empty(len(values), np.int64)
    table = np.empty(4 << most_codes.bit_length(), np.int64)  # so that few values collide
    found = np.empty(most_codes, np.uint64)
    scratch = table, found, found.view(np.float64)
    n_coded = _code_columns(values, values.view(np.uint64), n_categories, scratch, codes, n_codes)
    return codes[:n_coded], n_codes


@kernel
def _code_columns(
    values: Array,
    bits: Array,
    n_categories: Array,
    scratch: tuple[Array, Array, Array],
    codes: Array,
    n_codes: Array,
) -> int:
    table, found_bits, found = scratch
    n_coded = 0
    for column in range(len(values)):
        own, own_codes, count = values[column], codes[n_coded], n_categories[column]
        if not count:
            count = _number_values(bits[column], table, found_bits, own_codes)
            if count >= 0:
                count = _rank_numbers(found[:count], table, own_codes)
        elif count <= len(found):
            for row in range(len(own)):
                own_codes[row] = np.int32(own[row] if own[row] == own[row] else count)
        else:
            count = -1
        n_codes[column] = count
        if count >= 0:
            n_coded += 1
        elif n_coded:
            earlier = values[column - n_coded]
            for row in range(len(own)):
                earlier[row] = own[row]
    return n_coded


@inlined
def _number_values(bits: Array, table: Array, found: Array, numbers: Array) -> int:
    """Number the values as they first occur, by a hash table. Returns how many, or -1: too many."""
    for slot in range(len(table)):
        table[slot] = -1
    n_found, last_slot = 0, np.uint64(len(table) - 1)
    for row in range(len(bits)):
        value = bits[row]
        slot = ((value ^ (value >> np.uint64(32))) * _SCRAMBLE >> np.uint64(48)) & last_slot
        while table[slot] >= 0 and found[np.uint64(table[slot])] != value:
            slot = (slot + np.uint64(1)) & last_slot
        if table[slot] < 0:
            if n_found == len(found):
                return -1
            table[slot], found[n_found] = n_found, value
            n_found += 1
        numbers[row] = table[slot]
    return n_found


@helper
def _rank_numbers(found: Array, ranks: Array, numbers: Array) -> int:
    """Replace each row's number by the rank of its value. Returns that of blanks."""
    n_known = 0
    for value in found:
        n_known += value == value
    for number in range(len(found)):
        n_below = 0
        for other in range(len(found)):
            n_below += found[other] < found[number]
        ranks[number] = n_below if found[number] == found[number] else n_known
    for row in range(len(numbers)):
        numbers[row] = ranks[numbers[row]]
    return n_known
