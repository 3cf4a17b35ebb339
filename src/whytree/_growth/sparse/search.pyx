# The exact search of sparse columns.
#
# If every column is searched, each node keeps its own stored cells, sorted by their lines, and
# sweeps them. If columns are drawn, a node picks its cells out of each.

cdef enum:
    COLUMNS_AHEAD = 8
    MARKS_PER_PICK = 64  # marking so many cells takes less time than picking from one column
    STEPS_PER_LOOKUP = 8  # finding one row in a column takes as long as passing so many cells


cdef int place_stored(ExactWork* work, bint keeps, Memory memory) except -1:
    cdef ColumnForms* columns = &work.columns
    cdef KeptStored* kept = &work.kept
    cdef intp place, column, line, n_kept = 0, n_places = work.rows.n_places
    cdef intp n_stored = columns.stored.firsts[columns.layout.n_columns]
    columns.places = <uint32_t*>memory.empty(columns.n_rows, sizeof(uint32_t))
    memset(columns.places, 0xFF, columns.n_rows * sizeof(uint32_t))
    for place in range(n_places):
        columns.places[work.rows.order[place]] = place
    if not keeps:
        return 0
    kept.cells = <int64_t*>memory.empty(n_stored + 1, sizeof(int64_t))
    kept.firsts = <int64_t*>memory.zeros(n_places + 1, sizeof(int64_t))
    kept.column_of = <int32_t*>memory.empty(columns.layout.n_lines, sizeof(int32_t))
    cdef int64_t* spare = <int64_t*>memory.empty(2 * (n_places + 1), sizeof(int64_t))
    cdef Node root
    cdef Picked own
    root.start, root.stop = 0, n_places
    with nogil:
        for column in range(columns.layout.n_columns):
            own = pick_stored(columns, column, &root, &work.rows, spare, spare + n_places + 1)
            memcpy(kept.cells + n_kept, own.cells, own.count * sizeof(int64_t))
            n_kept += own.count
            for line in range(columns.layout.starts[column], columns.layout.starts[column + 1]):
                kept.column_of[line] = column
    kept.firsts[n_places] = n_kept
    return 0


cdef struct Picked:
    const int64_t* cells
    intp count


cdef inline Picked pick_stored(
    const ColumnForms* columns,
    intp column,
    const Node* node,
    const Rows* rows,
    int64_t* cells,
    int64_t* spare,
) noexcept nogil:
    """The node's stored cells in order. Both arrays have room for one more than its rows."""
    cdef const int64_t* stored = columns.stored.cells
    cdef intp at, found, first = columns.stored.firsts[column], count = 0
    cdef intp stop = columns.stored.firsts[column + 1]
    cdef uint32_t place, start = node.start, size = size_of(node)
    if stop - first > STEPS_PER_LOOKUP * <intp>size:
        for at in range(node.start, node.stop):
            found = find_row(stored, first, stop, rows.order[at])
            cells[count] = (stored[found] & ~ROW_MASK) | at
            count += row_of(stored[found]) == <intp>rows.order[at]
    else:
        for at in range(first, stop):
            place = columns.places[row_of(stored[at])]
            cells[count] = (stored[at] & ~ROW_MASK) | place
            count += place - start < size
    if count > FEW_CELLS:
        first, stop = columns.layout.starts[column], columns.layout.starts[column + 1]
        return Picked(radix_sort(cells, count, first, stop - 1, spare), count)
    shell_sort(cells, count)
    return Picked(cells, count)


cdef inline bint is_worth_marking(const ExactWork* work, const Node* node) noexcept nogil:
    cdef double per_row = <double>work.sparse.row_starts[work.sparse.n_rows] / work.sparse.n_rows
    return size_of(node) * per_row < MARKS_PER_PICK * work.n_drawn


cdef void mark_columns(Searcher* own, const Node* node, bint is_set) noexcept nogil:
    """Those in which the node has a cell. In a small node, most that are drawn have none."""
    cdef const EncodedRows* matrix = own.work.sparse
    cdef uint8_t* has_cells = own.has_cells
    cdef const int32_t* columns = matrix.stored_columns
    cdef intp place, row, at
    for place in range(node.start, node.stop):
        row = own.work.rows.order[place]
        for at in range(matrix.row_starts[row], matrix.row_starts[row + 1]):
            has_cells[columns[at]] = is_set
    own.is_marked = is_set


cdef intp list_marked(const Searcher* own, const intp* drawn, intp n, intp* marked) noexcept nogil:
    cdef intp at, count = 0
    for at in range(n):
        marked[count] = drawn[at]
        count += own.has_cells[drawn[at]]
    return count


cdef inline void fetch_stored(const Searcher* own, const intp* later, intp n_later) noexcept nogil:
    """Ask early for where one column is, and for the cells of one that is half as far ahead."""
    cdef const Stored* stored = &own.work.columns.stored
    cdef intp at, column
    if own.is_marked:
        return
    if n_later > COLUMNS_AHEAD:
        column = later[COLUMNS_AHEAD]
        prefetch(stored.firsts + column)
        prefetch(stored.zero_lines + column)
        prefetch(own.scan.layout.starts + column)
        prefetch(own.scan.choices + column)
        prefetch(own.constant_over + column)
    if n_later > COLUMNS_AHEAD // 2:
        column = later[COLUMNS_AHEAD // 2]
        for at in range(4):
            prefetch(stored.cells + min(stored.firsts[column] + 8 * at, stored.firsts[column + 1]))


cdef inline intp find_row(const int64_t* cells, intp first, intp stop, intp row) noexcept nogil:
    """The last of these cells, of which there is at least one, that is not of a later row."""
    cdef intp half, count = stop - first
    while count > 1:
        half = count >> 1
        first += half * (row_of(cells[first + half]) <= row)
        count -= half
    return first


cdef NodeCells spread_stored(
    const ColumnForms* columns, intp column, const Node* node, int64_t* cells
) noexcept nogil:
    """A cell for each of the node's rows, as a dense column has."""
    cdef intp at, rank, first_line = columns.layout.starts[column], count = 0
    cdef intp zero = columns.stored.zero_lines[column] - first_line
    cdef NodeCells found = NodeCells(cells, BLANK_RANK, 0)
    cdef uint32_t place
    for at in range(size_of(node)):
        cells[at] = cell_of(zero, node.start + at)
    for at in range(columns.stored.firsts[column], columns.stored.firsts[column + 1]):
        place = columns.places[row_of(columns.stored.cells[at])]
        if place - <uint32_t>node.start < <uint32_t>size_of(node):
            rank = rank_of(columns.stored.cells[at]) - first_line
            cells[place - node.start], count = cell_of(rank, place), count + 1
            found.lowest, found.highest = min(found.lowest, rank), max(found.highest, rank)
    if count < size_of(node):
        found.lowest, found.highest = min(found.lowest, zero), max(found.highest, zero)
    return found


cdef inline bint scan_stored(Searcher* own, Node* node, intp column, Picked stored) noexcept nogil:
    """Write the column's best cut. Says whether it varies."""
    cdef Scan* scan = &own.scan
    cdef intp field, run, n_bins = 0, first_line = scan.layout.starts[column]
    cdef intp zero = own.work.columns.stored.zero_lines[column]
    cdef uint32_t* lines = own.runs
    cdef intp n_runs = sum_runs(scan, stored.cells, stored.count, &own.work.rows, lines)
    cdef uint32_t* filled = lines + n_runs
    cdef uint32_t* bins = filled + n_runs + 1
    cdef double* zeros = scan.totals + n_runs * scan.width
    cdef bint lacks_zeros = stored.count == size_of(node)
    zeros[ROWS], zeros[WEIGHT] = size_of(node), node.weight
    for field in range(scan.width - SLOTS):
        zeros[SLOTS + field] = scan.sums[field] if field < scan.n_slots else 0.0
    for run in range(n_runs + 1):
        if not lacks_zeros and n_bins == run and (run == n_runs or <intp>lines[run] > zero):
            filled[n_bins], bins[n_bins] = n_runs, zero - first_line
            n_bins += 1
        if run < n_runs:
            add_line(zeros, -1, scan.totals + run * scan.width, scan.width)
            filled[n_bins], bins[n_bins] = run, lines[run] - first_line
            n_bins += 1
    scan.choices[column].n_filled = n_bins
    scan_lines(scan, node, column, scan.totals, filled, bins, node.mean)
    return n_bins > 1


cdef intp sweep_stored(Searcher* own, Node* node, intp* varied) noexcept nogil:
    """Search every column that has a stored cell here. Lists those that vary, and counts them."""
    cdef const KeptStored* kept = &own.work.kept
    cdef intp column, first, at = kept.firsts[node.start], stop = kept.firsts[node.stop], count = 0
    cdef int64_t next_column
    while at < stop:
        first, column = at, kept.column_of[rank_of(kept.cells[at])]
        next_column = cell_of(own.scan.layout.starts[column + 1], 0)
        while at < stop and kept.cells[at] < next_column:
            at += 1
        varied[count] = column
        count += scan_stored(own, node, column, Picked(kept.cells + first, at - first))
    return count


cdef void follow_rows(const Searcher* own, const Node* children) noexcept nogil:
    """Once the rows of their parent have moved."""
    cdef const KeptStored* kept = &own.work.kept
    cdef intp place, first
    for place in range(children.start, children[1].stop):
        own.work.columns.places[own.work.rows.order[place]] = place
    if kept.cells:
        first = kept.firsts[children.start]
        kept.firsts[children.stop] = first + move_cells(
            kept.cells + first,
            kept.firsts[children[1].stop] - first,
            own.work.moves,
            children.stop,
            own.spare,
        )
