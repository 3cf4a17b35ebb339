# Numbering the stored cells of sparse columns by their values.

# As `Stored` in stored.py.
cdef struct Stored:
    const int64_t* zero_lines
    const int64_t* firsts
    const int64_t* cells  # NULL for a dense table


# Those of one tree, of which each node has a range.
cdef struct KeptStored:
    int64_t* cells  # `line << 32 | place`; NULL unless they are kept
    int64_t* firsts  # by a node's first place: its first cell
    int32_t* column_of  # by line


def rank_stored(cells, rows, firsts):
    """Turn the bits of the floats in `cells` into `line << 32 | row`.

    Returns each column's first line and then their number, and the line of each one's zeros.
    """
    cdef Memory memory = Memory()
    cdef intp column, at, line, size, n_cells = len(cells), n_columns = len(firsts) - 1
    cdef int64_t* cell = <int64_t*>memory.write(cells, INT64, n_cells)
    cdef const int32_t* row = <const int32_t*>memory.read(rows, INT32, n_cells)
    cdef const int64_t* first = read_indices(memory, firsts, 0, n_cells + 1)
    sizes = np.diff(firsts)
    require(sizes.min() >= 0, "columns in order")
    cdef intp room = sizes.max() + 2
    cdef int64_t* keys = <int64_t*>memory.empty(3 * room, sizeof(int64_t))
    starts, zero_lines = np.zeros(n_columns + 1, np.int64), np.empty(n_columns, np.int64)
    cdef int64_t* start = <int64_t*>memory.write(starts, INT64, n_columns + 1)
    cdef int64_t* zero_line = <int64_t*>memory.write(zero_lines, INT64, n_columns)
    with nogil:
        for column in range(n_columns):
            size = first[column + 1] - first[column]
            memcpy(keys, cell, size * sizeof(int64_t))
            keys[size] = 0  # which stands for all that are not stored
            rank_column(keys, size + 1, keys + room, keys + 2 * room)
            start[column + 1] = start[column] + rank_of(keys[count_known(keys, size + 1) - 1]) + 2
            for at in range(size + 1):
                line = min(start[column] + rank_of(keys[at]), start[column + 1] - 1)
                if row_of(keys[at]) == size:
                    zero_line[column] = line
                else:
                    cell[row_of(keys[at])] = cell_of(line, row[row_of(keys[at])])
            cell, row = cell + size, row + size
    return starts, zero_lines


cdef int read_stored(Stored* stored, BinLayout* layout, given, Memory memory) except -1:
    read_layout(layout, given.layout, memory)
    stored.zero_lines = <const int64_t*>memory.read(given.zero_lines, INT64, layout.n_columns)
    stored.firsts = <const int64_t*>memory.read(given.firsts, INT64, layout.n_columns + 1)
    stored.cells = <const int64_t*>memory.read(given.cells, INT64, stored.firsts[layout.n_columns])
    return 0
