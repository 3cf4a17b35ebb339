# Adding rows up into histograms. Nothing here chooses a split, so sums can come from anywhere.

cdef enum:
    SQUARES = 3  # a line with one slot has room for weight x (target - centre)^2
    NARROW = 4  # the width of such a line
    CACHE_LINE = 64  # bytes
    ROWS_AHEAD = 16

ctypedef fused Code:
    uint8_t
    uint16_t
    uint32_t


cdef struct BinLayout:
    intp n_columns, n_lines
    const int64_t* starts  # each column's first line in a histogram, and then the number of lines
    const uint8_t* is_category


# A row's weight and target, side by side so that one fetch brings both.
cdef struct Pair:
    double weight, target


# Some rows, to be added to the lines of some columns.
cdef struct Addition:
    const Strided* codes  # [row, column], with the columns in question side by side
    const SparseCodes* sparse  # in their place, or else NULL
    const int64_t* starts
    const Pair* pairs
    intp width
    intp first_column, stop_column
    const uint32_t* rows
    intp n_rows
    double centre
    double sign  # -1 takes the rows out again
    double* histogram


cpdef intp line_width(intp n_slots) noexcept nogil:
    return (SLOTS + n_slots + NARROW - 1) // NARROW * NARROW  # whole vectors


cdef int read_layout(BinLayout* layout, given, Memory memory) except -1:
    cdef intp column
    layout.n_columns = len(given.is_category)
    layout.starts = <const int64_t*>memory.read(given.starts, INT64, layout.n_columns + 1)
    layout.is_category = <const uint8_t*>memory.read(given.is_category, BOOL, layout.n_columns)
    layout.n_lines = layout.starts[layout.n_columns]
    require(layout.n_columns > 0 and layout.starts[0] == 0, "columns that start at line 0")
    for column in range(layout.n_columns):
        require(count_lines(layout, column) > 0, "a line for each column's blanks")
    return 0


cdef inline intp count_lines(const BinLayout* layout, intp column) noexcept nogil:
    return layout.starts[column + 1] - layout.starts[column]


cdef intp most_lines(const BinLayout* layout, bint of_categories) noexcept nogil:
    cdef intp column, most = 0
    for column in range(layout.n_columns):
        if layout.is_category[column] or not of_categories:
            most = max(most, count_lines(layout, column))
    return most


cdef int read_codes(Strided* codes, given, intp n_rows, intp n_columns, Memory memory) except -1:
    memory.read_strided(given, codes)
    if codes.element not in (UINT8, UINT16, UINT32):
        raise TypeError(f"A kernel got {given.dtype} for the numbers of bins.")
    require(codes.n_rows == n_rows and codes.n_columns == n_columns, "a bin for every cell")
    return 0


cdef inline intp code_at(const Strided* codes, intp row, intp column) noexcept nogil:
    cdef intp at = row * codes.row_step + column * codes.column_step
    if codes.element == UINT8:
        return (<const uint8_t*>codes.data)[at]
    if codes.element == UINT16:
        return (<const uint16_t*>codes.data)[at]
    return (<const uint32_t*>codes.data)[at]


cdef int read_addition(
    Addition* addition, Strided* codes, given, pairs, const BinLayout* layout, Memory memory
) except -1:
    """Set up the addition of all columns, whose codes are `given`."""
    cdef SparseCodes* sparse = NULL
    if isinstance(given, tuple):
        sparse, codes.n_rows = <SparseCodes*>memory.empty(1, sizeof(SparseCodes)), len(pairs)
        read_sparse_codes(sparse, given, len(pairs), layout, memory)
    else:
        read_codes(codes, given, len(pairs), layout.n_columns, memory)
        require(given.flags.c_contiguous, "each row's bins side by side")
    addition.sparse = sparse
    addition.codes, addition.starts, addition.sign = codes, layout.starts, 1
    addition.pairs = <const Pair*>memory.read(pairs, FLOAT64, 2 * codes.n_rows)
    addition.first_column, addition.stop_column = 0, layout.n_columns
    return 0


cdef double* new_lines(intp n_lines, intp width, Memory memory) except NULL:
    """Not yet cleared, and placed so that no narrow line spans two cache lines."""
    return on_cache_line(memory.empty(byte_count(n_lines, 8 * width) + CACHE_LINE, 1))


cdef inline double* on_cache_line(void* block) noexcept:
    return <double*>(<char*>block + (CACHE_LINE - <uintptr_t>block % CACHE_LINE))


cdef inline void clear_floats(double* floats, intp count) noexcept nogil:
    memset(floats, 0, count * sizeof(double))


cdef inline void clear_filled(
    double* lines, intp width, const uint32_t* filled, intp n_filled
) noexcept nogil:
    cdef intp at, vector
    for at in range(n_filled):
        clear_floats(lines + filled[at] * width, NARROW)
    for vector in range(1, width // NARROW):
        for at in range(n_filled):
            clear_floats(lines + filled[at] * width + vector * NARROW, NARROW)


cdef inline void add_line(double* sums, double sign, const double* line, intp width) noexcept nogil:
    cdef const double* end = line + width
    while line < end:
        add_four(sums, sign * line[0], sign * line[1], sign * line[2], sign * line[3])
        sums, line = sums + NARROW, line + NARROW


cdef inline void add_rows_of(const Addition* addition, const Code* codes) noexcept nogil:
    cdef const int64_t* starts = addition.starts + addition.first_column
    cdef const Pair* pairs = addition.pairs
    cdef const uint32_t* rows = addition.rows
    cdef const Code* own
    cdef double* histogram = addition.histogram
    cdef double* line
    cdef intp at, row, column, field, n_rows = addition.n_rows, width = addition.width
    cdef intp step = addition.codes.row_step
    cdef intp n_columns = addition.stop_column - addition.first_column
    cdef double weight, distance, amount, squares, centre = addition.centre, sign = addition.sign
    codes += addition.first_column
    for at in range(n_rows):
        if at + ROWS_AHEAD < n_rows:
            row = rows[at + ROWS_AHEAD]
            prefetch(codes + row * step)
            prefetch(codes + row * step + n_columns - 1)
            prefetch(pairs + row)
        row = rows[at]
        own, weight = codes + row * step, sign * pairs[row].weight
        if width > NARROW:
            field = SLOTS + <intp>pairs[row].target
            for column in range(n_columns):
                line = histogram + width * (starts[column] + own[column])
                line[ROWS] += sign
                line[WEIGHT] += weight
                line[field] += weight
            continue
        distance = pairs[row].target - centre
        amount = weight * distance
        squares = amount * distance
        for column in range(0, n_columns - 1, 2):  # two at a time, for less work between them
            line = histogram + NARROW * (starts[column] + own[column])
            add_four(line, sign, weight, amount, squares)
            line = histogram + NARROW * (starts[column + 1] + own[column + 1])
            add_four(line, sign, weight, amount, squares)
        if n_columns & 1:
            line = histogram + NARROW * (starts[n_columns - 1] + own[n_columns - 1])
            add_four(line, sign, weight, amount, squares)


cdef inline void add_rows_plainly(const Addition* addition) noexcept nogil:
    if addition.codes.element == UINT8:
        add_rows_of(addition, <const uint8_t*>addition.codes.data)
    elif addition.codes.element == UINT16:
        add_rows_of(addition, <const uint16_t*>addition.codes.data)
    else:
        add_rows_of(addition, <const uint32_t*>addition.codes.data)


cdef avx2_void add_rows_by_avx2(const Addition* addition) noexcept nogil:
    add_rows_plainly(addition)


cdef void add_rows(const Addition* addition) noexcept nogil:
    if addition.sparse:
        add_sparse_rows(addition)
    elif uses_avx2:
        add_rows_by_avx2(addition)
    else:
        add_rows_plainly(addition)


cdef inline void combine_plainly(
    double* result, const double* whole, double sign, const double* part, intp count
) noexcept nogil:
    cdef intp at
    for at in range(count):
        result[at] = whole[at] + sign * part[at]


cdef avx2_void combine_by_avx2(
    double* result, const double* whole, double sign, const double* part, intp count
) noexcept nogil:
    combine_plainly(result, whole, sign, part, count)


cdef void combine(
    double* result, const double* whole, double sign, const double* part, intp count
) noexcept nogil:
    """Add or subtract the floats of histograms with one centre. `result` may be `whole`."""
    if uses_avx2:
        combine_by_avx2(result, whole, sign, part, count)
    else:
        combine_plainly(result, whole, sign, part, count)
