# Turning a column's values into its sorted cells.

cdef const int64_t MAGNITUDE = 0x7FFF_FFFF_FFFF_FFFF  # also the key of a blank
cdef const int64_t INFINITE_KEY = 0x7FF0_0000_0000_0000

cdef enum:
    SPARE_KEY_BITS = 13  # beyond those that number the rows: most go to the sign and the exponent
    MOST_INSERTION_MOVES = 32  # for each row
    KEY_PART_BITS = 22


def rank_columns(block):
    """Replace the bits of the floats in `block[column, row]` by their sorted cells."""
    cdef Memory memory = Memory()
    cdef intp _column, n_columns, n_rows
    n_columns, n_rows = block.shape
    cdef int64_t* cells = <int64_t*>memory.write(block, INT64, n_columns * n_rows)
    cdef int64_t* one = <int64_t*>memory.empty(n_rows + 1, sizeof(int64_t))
    cdef int64_t* other = <int64_t*>memory.empty(n_rows + 1, sizeof(int64_t))
    with nogil:
        for _column in range(n_columns if n_rows else 0):
            rank_column(cells, n_rows, one, other)
            cells += n_rows


cdef inline void rank_column(
    int64_t* cells, intp n_rows, int64_t* one, int64_t* other
) noexcept nogil:
    if not rank_by_counting(cells, n_rows, <uint32_t*>one, <uint32_t*>other):
        rank_by_sorting(cells, n_rows, one, other)


cdef inline double float_of(int64_t bits) noexcept nogil:
    cdef double value
    memcpy(&value, &bits, sizeof(double))
    return value


cdef bint rank_by_counting(
    int64_t* cells, intp n_rows, uint32_t* codes, uint32_t* next_position
) noexcept nogil:
    """Rank a column of codes or counts, if it is one: whole numbers below the number of rows."""
    cdef intp row, code, position, stop, start = 0, rank = 0
    cdef double value
    for row in range(n_rows):
        value = float_of(cells[row])
        if isnan(value):
            codes[row] = n_rows  # blanks come last
        elif 0 <= value < n_rows and value == <intp>value:
            codes[row] = <intp>value
        else:
            return False
    memset(next_position, 0, (n_rows + 1) * sizeof(uint32_t))
    for row in range(n_rows):
        next_position[codes[row]] += 1
    for code in range(n_rows + 1):
        stop = start + next_position[code]
        next_position[code] = start
        for position in range(start, stop):
            cells[position] = cell_of(BLANK_RANK if code == n_rows else rank, 0)
        rank += stop > start
        start = stop
    for row in range(n_rows):
        cells[next_position[codes[row]]] |= row
        next_position[codes[row]] += 1
    return True


cdef void rank_by_sorting(int64_t* keys, intp n_rows, int64_t* one, int64_t* other) noexcept nogil:
    """Sort by the values' leading bits, and then mend what those leave in disorder."""
    cdef int64_t highest = rough_cells(keys, n_rows, one)
    cdef int64_t* cells = radix_sort(one, n_rows, 0, highest, other)
    cdef int64_t* ordered = other if cells == one else one
    cdef intp at, rank = 0
    if not mend_order(cells, n_rows, keys, ordered):
        cells = sort_by_whole_keys(keys, n_rows, one, other)
        ordered = other if cells == one else one
        for at in range(n_rows):
            ordered[at] = keys[row_of(cells[at])]
    cdef int64_t previous = ordered[0]
    for at in range(n_rows):
        rank += ordered[at] != previous
        previous = ordered[at]
        keys[at] = cell_of(BLANK_RANK if previous == MAGNITUDE else rank, row_of(cells[at]))


cdef int64_t rough_cells(int64_t* keys, intp n_rows, int64_t* cells) noexcept nogil:
    """Replace each float's bits by an integer key in the same order, and give it a rough cell.

    Returns the highest rough rank, which is that of blanks.
    """
    cdef int64_t magnitude, key, lowest = INFINITE_KEY, highest = -INFINITE_KEY, sign
    cdef int shift = 1, n_bits = SPARE_KEY_BITS
    cdef intp row
    for row in range(n_rows):
        magnitude, sign = keys[row] & MAGNITUDE, keys[row] >> 63
        key = (magnitude ^ sign) - sign  # which also makes -0.0 equal 0.0
        if magnitude > INFINITE_KEY:
            keys[row] = MAGNITUDE
        else:
            keys[row], lowest, highest = key, min(lowest, key), max(highest, key)
    while n_bits < 31 and n_rows >> (n_bits - SPARE_KEY_BITS):
        n_bits += 1
    cdef int64_t blank = (<int64_t>1 << n_bits) - 1
    while (highest >> shift) - (lowest >> shift) >= blank:
        shift += 1
    for row in range(n_rows):
        cells[row] = cell_of(min((keys[row] >> shift) - (lowest >> shift), blank), row)
    return blank


cdef bint mend_order(
    int64_t* cells, intp n_rows, const int64_t* keys, int64_t* ordered
) noexcept nogil:
    """Fetch the cells' keys into `ordered`, and finish the sort by insertion, if that is quick."""
    cdef int64_t cell, key, moves_left = <int64_t>MOST_INSERTION_MOVES * n_rows
    cdef intp position, at
    for position in range(n_rows):
        fetch_ahead(keys, sizeof(int64_t), cells, n_rows, position)
        at, cell = position, cells[position]
        key = keys[row_of(cell)]
        while at and ordered[at - 1] > key:
            ordered[at], cells[at] = ordered[at - 1], cells[at - 1]
            at -= 1
        ordered[at], cells[at] = key, cell
        moves_left -= position - at
        if moves_left < 0:
            return False
    return True


cdef int64_t* sort_by_whole_keys(
    const int64_t* keys, intp n_rows, int64_t* cells, int64_t* spare
) noexcept nogil:
    """For values that share their leading bits, as beside an outlier. Low bits go first."""
    cdef int64_t mask = (1 << KEY_PART_BITS) - 1
    cdef uint64_t key
    cdef intp at, part
    for at in range(n_rows):
        cells[at] = at
    for part in range(3):
        for at in range(n_rows):
            key = <uint64_t>keys[row_of(cells[at])] ^ (<uint64_t>1 << 63)
            cells[at] = cell_of(key >> (part * KEY_PART_BITS) & mask, row_of(cells[at]))
        if radix_sort(cells, n_rows, 0, mask, spare) == spare:
            cells, spare = spare, cells
    return cells


def select_rows(cells, places):
    """The cells, still sorted, with each row's place for its number. A place of -1 drops a row."""
    cdef Memory memory = Memory()
    cdef intp _column, position, n_filled, n_columns, n_rows, n_kept = 0
    cdef int32_t place
    n_columns, n_rows = cells.shape
    cdef const int64_t* source = <const int64_t*>memory.read(cells, INT64, n_columns * n_rows)
    places = np.ascontiguousarray(places, np.int32)
    cdef const int32_t* place_of = <const int32_t*>memory.read(places, INT32, n_rows)
    for position in range(n_rows):
        n_kept += place_of[position] >= 0
    selected = np.empty((n_columns, n_kept), np.int64)
    cdef int64_t* target = <int64_t*>memory.write(selected, INT64, n_columns * n_kept)
    with nogil:
        for _column in range(n_columns):
            position = n_filled = 0
            while n_filled < n_kept and position < n_rows:
                fetch_ahead(place_of, sizeof(int32_t), source, n_rows, position)
                place = place_of[row_of(source[position])]
                target[n_filled] = (source[position] & ~ROW_MASK) | place
                n_filled += place >= 0
                position += 1
            source += n_rows
            target += n_kept
    return selected
