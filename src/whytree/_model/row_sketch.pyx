# Hashing rows into the counters of a `RowSketch`. Saved models depend on every constant here.

cpdef enum:
    SKETCH_COUNTERS = 512
    SKETCH_COLUMNS = 8  # at most
    SKETCH_ROWS = 100_000  # at most; of more, an evenly spaced part is taken


cdef inline uint32_t single_bits(double value) noexcept nogil:
    """Values count to the precision of float32, which a file's digits keep."""
    cdef float single = <float>value
    cdef uint32_t bits
    memcpy(&bits, &single, sizeof(bits))
    if isnan(value):  # which has many forms
        return 0x7FC0_0000
    return 0 if single == 0 else bits  # and zero has two


def sketch_rows(matrix, weights, columns):
    """The counters of the rows that have weight, or of all without `weights`; and their number."""
    cdef Memory memory = Memory()
    cdef EncodedRows rows = encoded_rows(memory, matrix, 0)
    cdef intp at, n_columns = len(columns), n_rows = rows.n_rows
    require(n_columns <= SKETCH_COLUMNS, "fewer columns")
    cdef intp column[SKETCH_COLUMNS]
    for at in range(n_columns):
        column[at] = columns[at]
        require(0 <= column[at] < rows.n_columns, "columns that exist")
    cdef uint64_t factors[SKETCH_COLUMNS + 1]
    factors[0] = <uint64_t>0x9E37_79B9 << 32 | 0x7F4A_7C15
    for at in range(SKETCH_COLUMNS):
        factors[at + 1] = factors[at] * factors[0]
    cdef int64_t* present = NULL
    if weights is not None:
        present = <int64_t*>memory.empty(n_rows, sizeof(int64_t))
        n_rows = list_present(
            <const double*>read_any(memory, weights, FLOAT64, n_rows), n_rows, present
        )

    cdef int32_t* counts = <int32_t*>memory.zeros(2 * SKETCH_COUNTERS, sizeof(int32_t))
    cdef intp row, turn = 0, step = 1 + max(n_rows - 1, 0) // SKETCH_ROWS
    cdef uint64_t mixed
    with nogil:
        while turn < n_rows:
            row, mixed = present[turn] if present else turn, 0
            for at in range(n_columns):
                mixed += factors[at] * single_bits(value_at(&rows, row, column[at]))
            counts[(mixed ^ mixed >> 29) * factors[SKETCH_COLUMNS] >> 54] += 1
            turn += step
    cdef const int32_t* taken = counts + SKETCH_COUNTERS
    return tuple([counts[at] - taken[at] for at in range(SKETCH_COUNTERS)]), n_rows
