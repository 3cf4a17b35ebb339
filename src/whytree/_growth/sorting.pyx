# Sorting by radix. NumPy's own sort is five times slower on some processors than on others.

cdef enum:
    MOST_DIGIT_BITS = 11


cdef int64_t* radix_sort(
    int64_t* cells, intp n_cells, int64_t lowest, int64_t highest, int64_t* spare
) noexcept nogil:
    """Sort cells by their upper halves, which lie in this range, and keep the order of equal ones.

    Each pass moves them between `cells` and `spare`. Returns the one in which they end.
    """
    cdef uint32_t both[2][1 << MOST_DIGIT_BITS]
    cdef uint32_t* counts = both[0]
    cdef uint32_t* later = both[1]  # a pass counts the digits of the next
    cdef uint32_t n_before, place
    cdef int n_bits = 1, most_bits = 1, shift = 32
    cdef intp at, digit
    while (highest - lowest) >> n_bits:
        n_bits += 1
    while most_bits < MOST_DIGIT_BITS and 2 << most_bits <= 4 * n_cells:
        most_bits += 1
    cdef int n_passes = (n_bits + most_bits - 1) // most_bits
    cdef int digit_bits = (n_bits + n_passes - 1) // n_passes
    cdef int64_t cell, digits, origin = lowest << 32, mask = (1 << digit_bits) - 1
    cdef bint is_last = False
    memset(counts, 0, (mask + 1) * sizeof(uint32_t))
    for at in range(n_cells):
        counts[(cells[at] - origin) >> shift & mask] += 1
    while not is_last:
        is_last, n_before = shift + digit_bits >= 32 + n_bits, 0
        for digit in range(mask + 1):
            counts[digit], n_before = n_before, n_before + counts[digit]
        if not is_last:
            memset(later, 0, (mask + 1) * sizeof(uint32_t))
        for at in range(n_cells):
            cell = cells[at]
            digits = (cell - origin) >> shift
            place = counts[digits & mask]
            counts[digits & mask], spare[place] = place + 1, cell
            if not is_last:
                later[digits >> digit_bits & mask] += 1
        cells, spare, counts, later = spare, cells, later, counts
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
