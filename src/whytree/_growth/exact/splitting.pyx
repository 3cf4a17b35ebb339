# Dividing a node: its rows and its kept cells move to its children.


cdef void give_sides(Searcher* own, Node* node, const Listed* listed) noexcept nogil:
    """Write each place's side to `moves`, and turn a cut's `low` and `high` into rows."""
    cdef const ExactWork* work = own.work
    cdef const int64_t* cells = cells_of_node(
        &work.columns, node.feature, node, &work.rows, own.cells
    ).cells
    cdef uint32_t* sides = work.moves
    cdef intp at, rank, low = node.low, blank = work.columns.forms[node.feature].blank
    cdef int blank_side = node.blank_side > 0
    if node.n_listed:
        for at in range(node.first_listed, node.first_listed + node.n_listed):
            own.sides[listed[at].code] = listed[at].side
        for at in range(size_of(node)):
            rank = rank_of(cells[at])
            sides[row_of(cells[at])] = blank_side if rank == blank else own.sides[rank]
        return
    # Without branches: the mask is all ones above the cut.
    cdef int64_t cell, mask, last_left = 0, first_right = MAGNITUDE
    for at in range(size_of(node)):
        cell = cells[at]
        mask = <int64_t>(low - rank_of(cell)) >> 63
        sides[row_of(cell)] = mask & (blank_side | (rank_of(cell) != blank))
        last_left = max(last_left, cell & ~mask)
        first_right = min(first_right, (cell | ~mask) & MAGNITUDE)
    node.low, node.high = work.rows.order[row_of(last_left)], work.rows.order[row_of(first_right)]


cdef intp divide_node(Searcher* own, Draft* draft, intp index) except -1 nogil:
    """Give the node children, by the sides in `moves`. Returns the left one."""
    cdef intp left = add_children(draft, index, move_to_sides(own, &draft.nodes[index]))
    cdef Node* node = &draft.nodes[index]
    if own.work.columns.places:
        follow_rows(own, &draft.nodes[left])
    open_node(own, draft, left)
    open_node(own, draft, left + 1)
    hand_down(node, &draft.nodes[left], &draft.nodes[left + 1], own.scan.directions[node.feature])
    return left


cdef inline intp move_to_sides(Searcher* own, const Node* node) noexcept nogil:
    """Turn each side into a new place, and move the rows there. Returns the first on the right."""
    cdef uint32_t* order = own.work.rows.order
    cdef uint32_t* moves = own.work.moves + node.start
    cdef uint32_t* rows = <uint32_t*>own.spare
    cdef uint32_t place, goes_right, next_left = node.start, middle = node.stop
    cdef intp at, n_rows = size_of(node)
    memcpy(rows, order + node.start, n_rows * sizeof(uint32_t))
    for at in range(n_rows):
        middle -= moves[at]
    cdef uint32_t next_right = middle
    for at in range(n_rows):
        goes_right = moves[at]
        place = next_left + goes_right * (next_right - next_left)
        order[place], moves[at] = rows[at], place
        next_left += 1 - goes_right
        next_right += goes_right
    return middle


cdef void open_node(Searcher* own, Draft* draft, intp index) noexcept nogil:
    """Sum up a new node, and find out whether it may be split."""
    cdef Node* node = &draft.nodes[index]
    cdef double* values = values_of(draft, index)
    node.open = node.depth < own.work.max_depth
    sum_node(node, values, tallies_of(draft, index), &own.work.rows, &own.scan.settings)
    if own.scan.medians:
        sum_medians(node, &own.work.rows, own.medians.distances)
        values[0] = node.mean
    if draft.n_classes > 2 and node.open:
        number_present_classes(own, node, values)


cdef inline void partition_cells(
    int64_t* cells, intp n_cells, const uint32_t* moves, uint32_t middle, int64_t* spare
) noexcept nogil:
    # A column that is constant here is never scanned below, so its places may go stale.
    if not is_constant(cells, n_cells):
        move_cells(cells, n_cells, moves, middle, spare)


cdef intp move_cells(
    int64_t* cells, intp n_cells, const uint32_t* moves, uint32_t middle, int64_t* spare
) noexcept nogil:
    """Give each cell its row's new place, and move it into its child's range, keeping the order.

    With sides 1 0 1 0, the cells a b c d become b d a c. Each cell is written to both the left
    and the right queue and only one advances, which avoids an unpredictable branch.
    """
    cdef intp position, n_left = 0, n_right = 0
    cdef intp last_fetch = n_cells - CELLS_AHEAD if n_cells > CACHED_ROWS else 0
    cdef int64_t cell
    cdef uint32_t place
    for position in range(n_cells):
        if position < last_fetch:
            prefetch(moves + row_of(cells[position + CELLS_AHEAD]))
        place = moves[row_of(cells[position])]
        cell = (cells[position] & ~ROW_MASK) | place
        cells[n_left] = spare[n_right] = cell
        n_left += place < middle
        n_right += place >= middle
    memcpy(cells + n_left, spare, n_right * sizeof(int64_t))
    return n_left
