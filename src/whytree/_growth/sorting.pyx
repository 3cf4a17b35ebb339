# Sorting by radix. NumPy's own sort is five times slower on some processors than on others.

cdef enum:
    MOST_DIGIT_BITS = 11


cdef int64_t* radix_sort(
    int64_t* cells, intp n_cells, int64_t lowest, int64_t highest, int64_t* spare
) noexcept nogil:
    """Sort cells by their upper halves, which lie in this range, and keep the order of equal ones.

    Each pass moves them between `cells` and `spare`. Returns the one in which they end.
    """
    cdef uint32_t counts[1 << MOST_DIGIT_BITS]
    cdef uint32_t n_before
    cdef int n_bits = 1, most_bits = 1, shift = 32
    cdef intp at, digit
    while (highest - lowest) >> n_bits:
        n_bits += 1
    while most_bits < MOST_DIGIT_BITS and 2 << most_bits <= 4 * n_cells:
        most_bits += 1
    cdef int n_passes = (n_bits + most_bits - 1) // most_bits
    cdef int digit_bits = (n_bits + n_passes - 1) // n_passes
    cdef int64_t cell, origin = lowest << 32, mask = (1 << digit_bits) - 1
    while shift < 32 + n_bits:
        memset(counts, 0, (mask + 1) * sizeof(uint32_t))
        for at in range(n_cells):
            counts[(cells[at] - origin) >> shift & mask] += 1
        n_before = 0
        for digit in range(mask + 1):
            counts[digit], n_before = n_before, n_before + counts[digit]
        for at in range(n_cells):
            cell = cells[at]
            digit = (cell - origin) >> shift & mask
            spare[counts[digit]] = cell
            counts[digit] += 1
        cells, spare = spare, cells
        shift += digit_bits
    return cells


cdef void shell_sort(int64_t* keys, intp n_keys) noexcept nogil:
    """For a few keys of any range, in place."""
    cdef intp start, at, gap = n_keys
    cdef int64_t key
    while gap > 1:
        gap = 1 if gap < 12 else (gap * 4 // 9) | 1
        for start in range(gap, n_keys):
            key, at = keys[start], start
            while at >= gap and keys[at - gap] > key:
                keys[at] = keys[at - gap]
                at -= gap
            keys[at] = key
