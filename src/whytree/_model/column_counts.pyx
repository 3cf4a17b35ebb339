# Counting the values of several columns in one pass over a matrix.

from libc.math cimport nextafterf

cdef enum:
    COUNTED_ROWS = 256  # at once, so that a matrix that is stored by rows is read only once


cdef struct Extremes:
    double low
    double high
    double above_zero  # the lowest value that is


cdef struct ColumnCounts:
    intp column
    intp n_categories
    # Of a categorical column: the unseen, each category, and the blanks. Of any other: for each of
    # its bounds, the values that do not exceed it.
    double* counts
    const double* bounds
    intp n_bounds
    Extremes extremes


cdef ColumnCounts* new_column_counts(
    Memory memory, const EncodedRows* matrix, columns, n_categories, intp most_bounds
) except NULL:
    """`n_categories` is of all the matrix's columns. The bounds are for the caller to set."""
    require(len(n_categories) == matrix.n_columns, "the categories of each column")
    cdef const int64_t* column = read_indices(memory, columns, 0, matrix.n_columns)
    cdef const int64_t* n_codes = read_indices(memory, n_categories, 0, INT32_MAX)
    cdef intp at, n_counts = 0, n_columns = len(columns)
    cdef ColumnCounts* found = <ColumnCounts*>memory.zeros(n_columns, sizeof(ColumnCounts))
    for at in range(n_columns):
        n_counts += max(n_codes[column[at]] + 2, most_bounds)
    cdef double* counts = <double*>memory.zeros(n_counts, sizeof(double))
    for at in range(n_columns):
        found[at].column, found[at].n_categories = column[at], n_codes[column[at]]
        found[at].counts, found[at].extremes = counts, Extremes(INFINITY, -INFINITY, INFINITY)
        counts += max(n_codes[column[at]] + 2, most_bounds)
    return found


def count_columns(matrix, weights, columns, n_categories, bounds):
    """The `counts` of each of `columns`, which has a row of `bounds`, as a list.

    A row counts as its weight, or as 1 if `weights` is None.
    """
    cdef Memory memory = Memory()
    cdef EncodedRows rows = encoded_rows(memory, np.asarray(matrix), 0)
    cdef intp at, n_counts, n_columns = len(columns), n_bounds = bounds.shape[1]
    cdef const double* bound = <const double*>read_any(
        memory, bounds, FLOAT64, n_columns * n_bounds
    )
    cdef ColumnCounts* found = new_column_counts(memory, &rows, columns, n_categories, n_bounds)
    cdef const double* weight = NULL
    if weights is not None:
        weight = <const double*>read_any(memory, weights, FLOAT64, rows.n_rows)
    for at in range(n_columns):
        found[at].bounds, found[at].n_bounds = bound + at * n_bounds, n_bounds
    with nogil:
        count_rows_by_column(&rows, NULL, rows.n_rows, weight, found, n_columns)
    cdef const ColumnCounts* own
    lists = []
    for own in found[:n_columns]:
        n_counts = own.n_categories + 2 if own.n_categories else n_bounds
        lists.append([own.counts[at] for at in range(n_counts)])
    return lists


cdef struct CountedBlock:
    const EncodedRows* matrix
    const int64_t* rows  # NULL for all of them
    const double* weights  # NULL if each counts as 1
    intp first
    intp n_rows


cdef int count_rows_by_column(
    const EncodedRows* matrix,
    const int64_t* rows,
    intp n_rows,
    const double* weights,
    ColumnCounts* columns,
    intp n_columns,
) except -1 nogil:
    cdef CountedBlock block = CountedBlock(matrix, rows, weights, 0, 0)
    cdef ColumnCounts* own
    cdef int64_t work = 0
    while block.first < n_rows:
        block.n_rows = min(n_rows - block.first, COUNTED_ROWS)
        for own in columns[:n_columns]:
            if uses_avx2:
                count_block_by_avx2(&block, own)
            else:
                count_block(&block, own)
        block.first += block.n_rows
        count_work(&work, block.n_rows * n_columns)
    return 0


cdef avx2_void count_block_by_avx2(const CountedBlock* block, ColumnCounts* own) noexcept nogil:
    count_block(block, own)


cdef inline void count_block(const CountedBlock* block, ColumnCounts* own) noexcept nogil:
    cdef intp start = own.column * block.matrix.column_step
    if block.matrix.is_single:
        count_cells(block, <const float*>block.matrix.cells + start, own)
    else:
        count_cells(block, <const double*>block.matrix.cells + start, own)


cdef inline void count_cells(
    const CountedBlock* block, const encoded_t* cells, ColumnCounts* own
) noexcept nogil:
    cdef encoded_t values[COUNTED_ROWS]
    cdef intp row, at, n_rows = block.n_rows, row_step = block.matrix.row_step
    cdef const double* weights = block.weights + block.first if block.weights else NULL
    if block.rows:
        for row in range(n_rows):
            values[row] = cells[block.rows[block.first + row] * row_step]
    else:
        for row in range(n_rows):
            values[row] = cells[(block.first + row) * row_step]

    if own.n_categories:
        for row in range(n_rows):
            at = 0
            if 0 <= values[row] < <double>own.n_categories:
                at = 1 + <intp>values[row]
            elif isnan(values[row]):
                at = 1 + own.n_categories
            own.counts[at] += weights[row] if weights else 1
    elif weights:
        for row in range(n_rows):
            for at in range(own.n_bounds):
                own.counts[at] += weights[row] if values[row] <= own.bounds[at] else 0.0
    else:
        count_at_most(&values[0], n_rows, own)
        widen_extremes(&values[0], n_rows, &own.extremes)


cdef inline void count_at_most(
    const encoded_t* values, intp n_rows, ColumnCounts* own
) noexcept nogil:
    """A pass for each bound, since those run as vector instructions and a search would not."""
    cdef intp at
    cdef double count = 0
    for at in range(own.n_bounds):
        if at == 0 or own.bounds[at] != own.bounds[at - 1]:
            count = count_up_to(values, n_rows, own.bounds[at])
        own.counts[at] += count


cdef inline intp count_up_to(const encoded_t* values, intp n_rows, double bound) noexcept nogil:
    """The counter is as wide as a value, so that the two fill the same lanes."""
    cdef int32_t n_singles = 0
    cdef int64_t n_doubles = 0
    cdef encoded_t own_bound = <encoded_t>bound
    cdef intp row
    if encoded_t is float and own_bound > bound:
        own_bound = nextafterf(own_bound, -INFINITY)  # which the same values pass
    for row in range(n_rows):
        if encoded_t is float:
            n_singles += values[row] <= own_bound
        else:
            n_doubles += values[row] <= own_bound
    return n_singles + n_doubles


cdef inline void widen_extremes(
    const encoded_t* values, intp n_rows, Extremes* extremes
) noexcept nogil:
    """Most blocks hold no new extreme, which vector instructions can tell at once."""
    cdef encoded_t value, low = extremes.low, high = extremes.high, least = extremes.above_zero
    cdef int32_t n_beyond = 0
    cdef intp row
    for row in range(n_rows):
        value = values[row]
        n_beyond += (value < low) | (value > high) | ((value > 0) & (value < least))
    if not n_beyond:
        return
    for row in range(n_rows):
        value = values[row]
        low, high = min(low, value), max(high, value)
        least = min(least, value if value > 0 else least)
    extremes[0] = Extremes(low, high, least)
