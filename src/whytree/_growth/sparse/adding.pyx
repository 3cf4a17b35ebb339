# Adding sparse rows up into histograms of one slot, and finding their bins in one column.

cdef struct SparseCodes:
    const int64_t* row_starts  # NULL for a dense table
    const int32_t* lines  # of the stored cells, which ascend in each row
    const int64_t* zero_lines  # by column


cdef int read_sparse_codes(
    SparseCodes* codes, given, intp n_rows, const BinLayout* layout, Memory memory
) except -1:
    row_starts, lines, zero_lines = given
    require(len(row_starts) == n_rows + 1 and len(zero_lines) == layout.n_columns, "its table")
    codes.row_starts = read_indices(memory, row_starts, 0, len(lines) + 1)
    codes.lines = <const int32_t*>memory.read(lines, INT32, len(lines))
    codes.zero_lines = read_indices(memory, zero_lines, 0, layout.n_lines)
    return 0


cdef void add_sparse_rows(const Addition* addition) noexcept nogil:
    """To lines that are zeros."""
    cdef const SparseCodes* codes = addition.sparse
    cdef const int64_t* starts = addition.starts
    cdef double* histogram = addition.histogram
    cdef intp turn, row, at, stop, column
    cdef intp first_line = starts[addition.first_column], stop_line = starts[addition.stop_column]
    cdef double weight, amount, squares
    cdef double whole[NARROW]
    cdef double rest[NARROW]
    clear_floats(whole, NARROW)
    for turn in range(addition.n_rows):
        row = addition.rows[turn]
        weight = addition.pairs[row].weight
        amount = weight * (addition.pairs[row].target - addition.centre)
        squares = amount * (addition.pairs[row].target - addition.centre)
        add_four(whole, 1, weight, amount, squares)
        stop = codes.row_starts[row + 1]
        at = first_from(codes.lines, codes.row_starts[row], stop, first_line)
        while at < stop and codes.lines[at] < stop_line:
            add_four(histogram + NARROW * <intp>codes.lines[at], 1, weight, amount, squares)
            at += 1
    for column in range(addition.first_column, addition.stop_column):
        copy_line(rest, whole)
        for at in range(starts[column], starts[column + 1]):
            subtract_four(rest, rest, histogram + NARROW * at)
        if rest[ROWS] > 0:
            add_line(histogram + NARROW * codes.zero_lines[column], 1, rest, NARROW)


cdef void spread_codes(
    const Stored* stored, intp column, intp first_line, const Moving* moving
) noexcept nogil:
    """Write the column's bin for each row that moves."""
    cdef uint32_t* codes = <uint32_t*>moving.codes.data
    cdef intp at
    for at in range(moving.n_rows):
        codes[moving.rows[at]] = stored.zero_lines[column] - first_line
    for at in range(stored.firsts[column], stored.firsts[column + 1]):
        codes[row_of(stored.cells[at])] = rank_of(stored.cells[at]) - first_line
