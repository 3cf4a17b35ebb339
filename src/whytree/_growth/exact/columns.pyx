# One node's cells of a column, in whatever form the column is kept. See columns.py for the forms.

cdef enum:
    CODED
    KEPT
    RANKED
    SPARSE

cdef enum:
    FEW_CELLS = 24  # up to here, comparing every pair beats a radix sort


cdef struct Form:
    int32_t form
    int32_t home  # its place among the columns of that form
    int32_t blank  # the rank of its blanks, which is above all others


cdef struct ColumnForms:
    BinLayout layout  # with lines for the coded columns, and for all categories
    Form* forms
    intp n_rows, n_coded, n_kept
    uint8_t* codes  # [row, home]
    uint32_t* ranks  # [home, row]
    int64_t* cells  # [home, position], of one tree's rows
    Stored stored  # if all are SPARSE
    uint32_t* places  # then, by row of the table: its place in one tree, or one that no node has


cdef struct NodeCells:
    int64_t* cells
    intp lowest, highest  # ranks


@cython.final
cdef class Columns:
    """A table's columns, for any number of trees."""

    cdef Memory memory
    cdef ColumnForms own
    cdef readonly object cells  # those that are kept, of all rows

    def sparse(self, stored, intp n_rows):
        cdef ColumnForms* own = &self.own
        cdef intp column
        self.memory, self.cells, own.n_rows = Memory(), np.empty((0, n_rows), np.int64), n_rows
        read_stored(&own.stored, &own.layout, stored, self.memory)
        own.forms = <Form*>self.memory.empty(own.layout.n_columns, sizeof(Form))
        for column in range(own.layout.n_columns):
            own.forms[column] = Form(SPARSE, column, count_lines(&own.layout, column) - 1)
        return self

    def dense(self, codes, n_codes, cells, schema, bint keeps):
        """From what `code_columns` gives, and the sorted cells of the other columns."""
        cdef Memory memory = Memory()
        cdef ColumnForms* own = &self.own
        cdef intp column, n_columns = len(n_codes), n_many = len(cells), n_rows = cells.shape[1]
        cdef const int64_t* counts = <const int64_t*>memory.read(n_codes, INT64, n_columns)
        cdef const int64_t* n_categories = <const int64_t*>memory.read(
            schema.n_categories, INT64, n_columns
        )
        cdef int other_form = KEPT if keeps else RANKED
        cdef int64_t* starts = <int64_t*>memory.zeros(n_columns + 1, sizeof(int64_t))
        self.memory, self.cells = memory, cells if keeps else np.empty((0, n_rows), np.int64)
        own.forms = <Form*>memory.empty(n_columns, sizeof(Form))
        for column in range(n_columns):
            starts[column + 1] = starts[column] + max(counts[column], n_categories[column]) + 1
            if counts[column] >= 0:
                own.forms[column] = Form(CODED, own.n_coded, counts[column])
                own.n_coded += 1
            else:
                own.forms[column] = Form(other_form, column - own.n_coded, BLANK_RANK)
        require(n_rows and n_columns and own.n_coded + n_many == n_columns, "rows of every column")
        own.n_rows, own.n_kept = n_rows, len(self.cells)
        own.layout = BinLayout(
            n_columns,
            starts[n_columns],
            starts,
            <const uint8_t*>memory.read(schema.needs_subsets, BOOL, n_columns),
        )
        own.codes = <uint8_t*>memory.empty(n_rows, own.n_coded)
        own.ranks = <uint32_t*>memory.empty(n_rows, (n_many - own.n_kept) * sizeof(uint32_t))

        cdef Memory lent = Memory()
        cdef const uint8_t* coded = <const uint8_t*>lent.read(codes, UINT8, own.n_coded * n_rows)
        cdef const int64_t* ordered = <const int64_t*>lent.read(cells, INT64, n_many * n_rows)
        with nogil:
            transpose_bytes(coded, own.n_coded, n_rows, own.codes)
            for column in range(n_columns):
                if own.forms[column].form == RANKED:
                    rank_rows(own, &own.forms[column], ordered + own.forms[column].home * n_rows)
        return self


cdef void transpose_bytes(
    const uint8_t* source, intp n_lines, intp length, uint8_t* target
) noexcept nogil:
    cdef intp block, line, at
    for block in range(0, length, 256):  # which stays in the cache
        for line in range(n_lines):
            for at in range(block, min(block + 256, length)):
                target[at * n_lines + line] = source[line * length + at]


cdef void rank_rows(ColumnForms* columns, Form* form, const int64_t* cells) noexcept nogil:
    cdef intp at, n_known = count_known(cells, columns.n_rows)
    cdef intp blank = rank_of(cells[n_known - 1]) + 1 if n_known else 0
    cdef uint32_t* ranks = columns.ranks + form.home * columns.n_rows
    for at in range(columns.n_rows):
        ranks[row_of(cells[at])] = min(rank_of(cells[at]), blank)
    form.blank = blank


cdef inline void fetch_first_ranks(
    const ColumnForms* columns, intp column, const Node* node, const Rows* rows
) noexcept nogil:
    """Ask early for what `cells_of_node` starts with, while another column is scanned."""
    cdef const uint32_t* ranks = columns.ranks
    cdef intp place
    if columns.forms[column].form == RANKED:
        ranks += columns.forms[column].home * columns.n_rows
        for place in range(node.start, node.start + min(size_of(node), <intp>CELLS_AHEAD)):
            prefetch(ranks + rows.order[place])


cdef inline NodeCells cells_of_node(
    const ColumnForms* columns, intp column, const Node* node, const Rows* rows, int64_t* spare
) noexcept nogil:
    """The cells are sorted only if they are KEPT."""
    cdef Form form = columns.forms[column]
    cdef intp at, rank, start = node.start, n_cells = size_of(node), step = columns.n_coded
    cdef intp lowest = BLANK_RANK, highest = 0
    cdef const uint32_t* order = rows.order + start
    cdef const uint8_t* codes
    cdef const uint32_t* ranks
    if form.form == KEPT:
        spare = columns.cells + form.home * rows.n_places + start
        lowest, highest = rank_of(spare[0]), rank_of(spare[n_cells - 1])
    elif form.form == SPARSE:
        return spread_stored(columns, column, node, spare)
    elif form.form == CODED:
        codes = columns.codes + form.home
        for at in range(n_cells):
            rank = codes[order[at] * step]
            spare[at] = cell_of(rank, start + at)
            lowest, highest = min(lowest, rank), max(highest, rank)
    else:
        ranks = columns.ranks + form.home * columns.n_rows
        for at in range(n_cells):
            if at + CELLS_AHEAD < n_cells:
                prefetch(ranks + order[at + CELLS_AHEAD])
            rank = ranks[order[at]]
            spare[at] = cell_of(rank, start + at)
            lowest, highest = min(lowest, rank), max(highest, rank)
    return NodeCells(spare, lowest, highest)


cdef int64_t* sort_node_cells(
    NodeCells given, intp n_cells, intp blank, int64_t* spare
) noexcept nogil:
    """Sort cells that are in the order of their places, and mark the blanks. Returns where to."""
    cdef int64_t* cells = spare
    cdef intp at, other, n_below
    if n_cells <= FEW_CELLS:
        for at in range(n_cells):  # without branches, which could not be foreseen
            n_below = 0
            for other in range(n_cells):
                n_below += given.cells[other] < given.cells[at]
            cells[n_below] = given.cells[at]
    else:
        cells = radix_sort(given.cells, n_cells, given.lowest, given.highest, spare)
    at = n_cells - 1
    while at >= 0 and rank_of(cells[at]) == blank:
        cells[at] = cell_of(BLANK_RANK, row_of(cells[at]))
        at -= 1
    return cells
