# Moving the rows of a node that is split by its bins to its children.

cdef enum:
    MOST_MOVING_SHARES = 64


# Each share of the rows is parted into its own range of `spare`: the left ones from the front, and
# the right ones from the back. Then all are copied back in order.
cdef struct Moving:
    const Strided* codes
    intp column
    const uint8_t* sides  # by bin
    uint32_t* rows
    uint32_t* spare
    intp n_rows, n_shares
    intp[MOST_MOVING_SHARES + 1] lefts_before  # by share


@cython.final
cdef class Mover:
    """`order` keeps each node's rows together. The team shares a node of at least `shared_rows`."""

    cdef Memory memory
    cdef Team team
    cdef BinLayout layout
    cdef Strided codes
    cdef Stored stored  # from which the codes of one column at a time are then spread out
    cdef uint32_t* order
    cdef uint32_t* spare
    cdef uint8_t* sides
    cdef intp n_places, shared_rows

    def __cinit__(self, codes, layout, order, Team team not None, intp shared_rows):
        cdef Memory memory = Memory()
        self.memory, self.team, self.shared_rows = memory, team, shared_rows
        read_layout(&self.layout, layout, memory)
        if isinstance(codes, tuple):
            read_stored(&self.stored, &self.layout, codes, memory)
            one = np.zeros((len(order), 1), np.uint32)
            codes = np.broadcast_to(one, (len(order), self.layout.n_columns))
        read_codes(&self.codes, codes, len(codes), self.layout.n_columns, memory)
        self.order, self.n_places = borrow_order(order, len(codes), memory), len(order)
        self.spare = <uint32_t*>memory.empty(self.n_places, sizeof(uint32_t))
        self.sides = <uint8_t*>memory.zeros(most_lines(&self.layout, False), 1)

    def move_level(self, level, listed):
        """Move each split node's rows, and return its children. `listed` is sorted by node."""
        cdef Memory memory = Memory()
        cdef intp at, n_nodes = len(level), n_splits = 0, n_listed = 0
        cdef const Node* nodes = borrow_nodes(level, memory)
        cdef const Listed* entries = <const Listed*>memory.read(listed, INT32, 3 * len(listed))
        check_ranges(nodes, n_nodes, self.n_places)
        for at in range(n_nodes):
            require(nodes[at].feature < self.layout.n_columns, "splits of its columns")
            n_splits += nodes[at].feature >= 0
            n_listed += nodes[at].n_listed if nodes[at].feature >= 0 else 0
        require(n_listed == len(listed), "the categories of every subset")
        children = np.zeros(2 * n_splits, NODE)
        cdef Node* pair = borrow_nodes(children, memory)
        with nogil:
            for at in range(n_nodes):
                if nodes[at].feature >= 0:
                    pair[0].start, pair[1].stop = nodes[at].start, nodes[at].stop
                    pair[0].stop = pair[1].start = self.move(&nodes[at], entries)
                    pair[0].open = pair[1].open = True
                    pair, entries = pair + 2, entries + nodes[at].n_listed
        return children

    cdef intp move(self, const Node* node, const Listed* listed) except -1 nogil:
        """Put a split node's left rows first, and return where the right ones start."""
        cdef intp at, n_lines = count_lines(&self.layout, node.feature)
        cdef intp n_below = max(min(node.low + 1, n_lines), 0)
        for at in range(node.n_listed):
            self.sides[listed[at].code] = listed[at].side
        if not node.n_listed:
            memset(self.sides, 0, n_below)
            memset(self.sides + n_below, 1, n_lines - n_below)
        self.sides[n_lines - 1] = node.blank_side != 0

        cdef Moving moving
        moving.codes, moving.column, moving.sides = &self.codes, node.feature, self.sides
        moving.rows, moving.spare = self.order + node.start, self.spare
        moving.n_rows, moving.n_shares, moving.lefts_before[0] = size_of(node), 1, 0
        if self.stored.cells:
            spread_codes(&self.stored, node.feature, self.layout.starts[node.feature], &moving)
        if moving.n_rows >= self.shared_rows:
            moving.n_shares = min(self.team.size, <intp>MOST_MOVING_SHARES)
        self.team.run(part_rows, &moving, moving.n_shares)
        for at in range(moving.n_shares):
            moving.lefts_before[at + 1] += moving.lefts_before[at]
        self.team.run(gather_rows, &moving, moving.n_shares)
        return node.start + moving.lefts_before[moving.n_shares]


cdef inline intp part_rows_of(
    const Moving* moving, const Code* codes, intp start, intp stop
) noexcept nogil:
    """Without branches, as in `partition_cells`. Returns how many go left."""
    cdef const uint32_t* rows = moving.rows
    cdef const uint8_t* sides = moving.sides
    cdef uint32_t* spare = moving.spare
    cdef intp at, goes_right, left = start, right = stop - 1, step = moving.codes.row_step
    cdef uint32_t row
    codes += moving.column * moving.codes.column_step
    for at in range(start, stop):
        row = rows[at]
        goes_right = sides[codes[row * step]]
        spare[left] = spare[right] = row
        left += 1 - goes_right
        right -= goes_right
    return left - start


cdef int part_rows(void* context, intp share, intp _member) except -1 nogil:
    cdef Moving* moving = <Moving*>context
    cdef intp n_left, start = share_start(moving.n_rows, share, moving.n_shares)
    cdef intp stop = share_start(moving.n_rows, share + 1, moving.n_shares)
    if moving.codes.element == UINT8:
        n_left = part_rows_of(moving, <const uint8_t*>moving.codes.data, start, stop)
    elif moving.codes.element == UINT16:
        n_left = part_rows_of(moving, <const uint16_t*>moving.codes.data, start, stop)
    else:
        n_left = part_rows_of(moving, <const uint32_t*>moving.codes.data, start, stop)
    moving.lefts_before[share + 1] = n_left
    return 0


cdef int gather_rows(void* context, intp share, intp _member) except -1 nogil:
    cdef const Moving* moving = <Moving*>context
    cdef intp start = share_start(moving.n_rows, share, moving.n_shares)
    cdef intp stop = share_start(moving.n_rows, share + 1, moving.n_shares)
    cdef intp at, before = moving.lefts_before[share]
    cdef intp n_left = moving.lefts_before[share + 1] - before
    cdef uint32_t* rights = moving.rows + moving.lefts_before[moving.n_shares] + start - before
    memcpy(moving.rows + before, moving.spare + start, n_left * sizeof(uint32_t))
    for at in range(stop - start - n_left):
        rights[at] = moving.spare[stop - 1 - at]
    return 0
