# Ranking the columns that have few values, which takes no sort.

cpdef enum:
    MOST_CODES = 255  # and then that of blanks, in a byte


def code_columns(values, n_categories, intp most_codes):
    """The codes of those of `values[column, row]` that have few, and each one's count or else -1.

    The other columns are moved to the front of `values`.
    """
    cdef Memory memory = Memory()
    cdef intp column, row, count, n_columns, n_rows, n_coded = 0
    n_columns, n_rows = values.shape
    require(0 <= most_codes <= MOST_CODES, "codes that fit a byte")
    codes, n_codes = np.empty((n_columns, n_rows), np.uint8), np.empty(n_columns, np.int64)
    cdef double* own = <double*>memory.write(values, FLOAT64, n_columns * n_rows)
    cdef const int64_t* known = <const int64_t*>memory.read(n_categories, INT64, n_columns)
    cdef uint8_t* own_codes = <uint8_t*>memory.write(codes, UINT8, n_columns * n_rows)
    cdef int64_t* counts = <int64_t*>memory.write(n_codes, INT64, n_columns)
    with nogil:
        for column in range(n_columns):
            count = known[column]
            if not count:
                count = code_numbers(own, n_rows, most_codes, own_codes)
            elif count <= most_codes:
                for row in range(n_rows):
                    own_codes[row] = <intp>(own[row] if 0 <= own[row] < count else count)
            else:
                for row in range(n_rows):
                    own[row] = own[row] if 0 <= own[row] < count else NAN
                count = -1
            counts[column] = count
            if count >= 0:
                n_coded += 1
                own_codes += n_rows
            elif n_coded:
                memcpy(own - n_coded * n_rows, own, n_rows * sizeof(double))
            own += n_rows
    return codes[:n_coded], n_codes


cdef intp code_numbers(
    const double* values, intp n_rows, intp most_codes, uint8_t* codes
) noexcept nogil:
    """Write each value's rank. Returns that of blanks, or -1 if there are too many values."""
    cdef int16_t table[4 * (MOST_CODES + 1)]  # by hash: the value's number, as it first occurred
    cdef int64_t found[MOST_CODES]
    cdef uint8_t ranks[MOST_CODES]
    cdef uint64_t bits, slot, n_slots = 4
    cdef intp row, number, other, n_below, n_found = 0, n_known = 0
    while <intp>n_slots <= 4 * most_codes:  # so that few values collide
        n_slots *= 2
    memset(table, -1, n_slots * sizeof(int16_t))
    for row in range(n_rows):
        memcpy(&bits, &values[row], sizeof(double))
        slot = (bits ^ (bits >> 32)) * 0x9E37_79B9_7F4A_7C15ULL >> 48 & (n_slots - 1)
        while table[slot] >= 0 and <uint64_t>found[table[slot]] != bits:
            slot = (slot + 1) & (n_slots - 1)
        if table[slot] < 0:
            if n_found == most_codes:
                return -1
            table[slot], found[n_found] = n_found, bits
            n_found += 1
            n_known += not isnan(values[row])
        codes[row] = table[slot]

    for number in range(n_found):
        n_below = 0
        for other in range(n_found):
            n_below += float_of(found[other]) < float_of(found[number])
        ranks[number] = n_known if isnan(float_of(found[number])) else n_below
    for row in range(n_rows):
        codes[row] = ranks[codes[row]]
    return n_known
