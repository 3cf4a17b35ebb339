# Choosing the splits of a level's nodes by their bins.


@cython.final
cdef class LevelSearch:
    """One thread's search. With `rows` and their `codes` at hand, it needs no histograms.

    It then adds up a node one column at a time, touching only the bins that it fills. That suits a
    node with fewer rows than bins, and one that searches only a few columns.
    """

    cdef Memory memory
    cdef PlacedRows placed
    cdef Scan scan
    cdef Draft found  # only for the categories that it lists
    cdef Strided codes
    cdef intp n_classes, n_drawn
    cdef intp* shuffled
    cdef double* lines  # zeros, for any one column
    cdef uint64_t* is_filled  # zeros: a bit for each of those lines

    def __cinit__(self, layout, intp n_classes, settings, options, codes, PlacedRows rows):
        cdef Memory memory = Memory()
        cdef BinLayout bins
        cdef Settings limits
        self.memory, self.placed, self.n_classes = memory, rows, n_classes
        read_layout(&bins, layout, memory)
        read_settings(&limits, settings, 0 if rows is None else rows.rows.n_places, memory)
        set_up_scan(&self.scan, &limits, &bins, count_slots(n_classes), options.directions, memory)
        self.n_drawn = options.n_drawn_columns or bins.n_columns
        self.shuffled = new_shuffle(bins.n_columns, memory)
        cdef intp n_lines = most_lines(&bins, False)
        if rows is not None:
            require(rows.rows.n_classes == n_classes, "rows of its classes")
            read_codes(&self.codes, codes, rows.n_table_rows, bins.n_columns, memory)
            self.lines = new_lines(n_lines, self.scan.width, memory)
            clear_floats(self.lines, n_lines * self.scan.width)
            self.is_filled = <uint64_t*>memory.zeros(n_lines // 64 + 1, sizeof(uint64_t))

    def __dealloc__(self):
        empty_draft(&self.found)

    def choose(self, level, indices, histograms):
        """Give these nodes their best splits, from `histograms` about their means if there are any.

        Returns a (node, code, side) for each category of a subset.
        """
        cdef Memory memory = Memory()
        cdef LevelView own = borrow_level(level, self.n_classes, memory)
        cdef intp at, n_chosen = len(indices), size = self.scan.layout.n_lines * self.scan.width
        cdef const int64_t* chosen = <const int64_t*>memory.read(indices, INT64, n_chosen)
        cdef const double* histogram = NULL
        cdef const double* sums
        cdef Node* node
        cdef intp column
        if len(histograms):
            histogram = <const double*>memory.read(histograms, FLOAT64, n_chosen * size)
        for at in range(n_chosen):
            require(0 <= chosen[at] < own.n_nodes, "nodes of its level")
            if not histogram:
                require(self.placed is not None, "rows or their histograms")
                check_ranges(&own.nodes[chosen[at]], 1, self.placed.rows.n_places)
        self.found.n_listed = 0
        with nogil:
            for at in range(n_chosen):
                node, sums = &own.nodes[chosen[at]], own.values + chosen[at] * own.n_values
                memcpy(self.scan.sums, sums, self.scan.n_slots * sizeof(double))
                column = self._search(node, histogram)
                adopt_split(&self.found, node, chosen[at], &self.scan, column)
                if histogram:
                    histogram += size
        listed = np.empty((self.found.n_listed, 3), np.int32)
        cdef Listed* entries = <Listed*>memory.write(listed, INT32, listed.size)
        for at in range(self.found.n_listed):
            entries[at] = self.found.listed[at]
        return listed

    cdef intp _search(self, Node* node, const double* histogram) noexcept nogil:
        """The column of the best split, or -1. More than `n_drawn` are drawn until one varies."""
        cdef Scan* scan = &self.scan
        cdef intp column, turn = 0, n_columns = scan.layout.n_columns
        cdef bint has_varied = False
        while turn < n_columns and (turn < self.n_drawn or not has_varied):
            if self.n_drawn < n_columns:
                draw_column(node, turn, self.shuffled, n_columns)
            column = self.shuffled[turn]
            if histogram:
                scan_histogram(scan, node, histogram, node.mean, &column, 1)
            else:
                self._scan_directly(node, column)
            has_varied |= scan.choices[column].n_filled > 1
            turn += 1
        column = best_column(scan, node, self.shuffled, turn)
        unshuffle(self.shuffled, turn)
        return column

    cdef void _scan_directly(self, Node* node, intp column) noexcept nogil:
        cdef Scan* scan = &self.scan
        cdef uint32_t* filled = scan.filled + scan.layout.starts[column]
        cdef intp word, n_filled = 0, n_lines = count_lines(&scan.layout, column)
        cdef uint64_t* is_filled = self.is_filled if size_of(node) < n_lines else NULL
        cdef uint64_t bits
        cdef Rows rows = self.placed.rows
        cdef Strided codes = self.codes
        cdef double* lines = self.lines
        cdef double* line
        cdef intp place, code, width = scan.width, n_slots = scan.n_slots
        for place in range(node.start, node.stop):
            code = code_at(&codes, rows.order[place], column)
            line = lines + code * width
            if n_slots == 1:
                add_four(line, 1, rows.weights[place], rows.amounts[place], 0)
            else:
                line[ROWS] += 1
                line[WEIGHT] += rows.weights[place]
                line[SLOTS + rows.slots[place]] += rows.amounts[place]
            if is_filled:
                is_filled[code >> 6] |= <uint64_t>1 << (code & 63)
        if is_filled:
            for word in range((n_lines + 63) >> 6):
                bits, is_filled[word] = is_filled[word], 0
                while bits:
                    filled[n_filled] = 64 * word + lowest_bit(bits)
                    bits &= bits - 1
                    n_filled += 1
            scan.choices[column].n_filled = n_filled
        else:
            n_filled = list_filled(scan, column, lines)
        scan_column(scan, node, column, lines, node.mean)
        clear_filled(lines, width, filled, n_filled)

    def hand_down(self, level, intp n_before, children):
        """Give the children of a level, with `n_before` nodes above it, what follows from it."""
        cdef Memory memory = Memory()
        cdef const Node* nodes = borrow_nodes(level, memory)
        cdef Node* pair = borrow_nodes(children, memory)
        cdef const Node* end = pair + <intp>len(children)
        cdef intp at
        for at in range(len(level)):
            if 0 <= nodes[at].feature < self.scan.layout.n_columns:
                require(end - pair >= 2, "two children for each split")
                pair[0].parent = pair[1].parent = n_before + at
                hand_down(&nodes[at], pair, pair + 1, self.scan.directions[nodes[at].feature])
                pair += 2


def priorities_of(nodes):
    """By node: its gain, so rounded that gains which are equal up to rounding tie."""
    cdef Memory memory = Memory()
    cdef const Node* own = borrow_nodes(nodes, memory)
    cdef intp at
    return [priority_of(&own[at]) for at in range(len(nodes))]
