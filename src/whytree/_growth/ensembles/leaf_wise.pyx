# The loop that grows a boosted tree: the leaf whose split gains most is split next.

cdef const double LEAST_BOOSTED_GAIN = 100  # times the noise of rounding
cdef const double LEAST_REST = 1e-6  # of a histogram's weight, for it to be got by subtraction

cdef enum:
    HISTOGRAMS_IN_USE = 2  # at once, besides those that wait
    SCORED_ROWS = 1 << 15  # in a block


# A leaf's histogram, for threads to search by columns.
cdef struct LeafColumns:
    Scan* scans  # by share
    Packed histogram
    const intp* columns
    intp n_columns, n_shares
    const Node* node


@cython.final
cdef class LeafWise:
    """Grows any number of trees of the steps in the `adder`'s pairs. `mover` has its order."""

    cdef Memory memory
    cdef Adder adder
    cdef Mover mover
    cdef Grown grown
    cdef HistogramPool pool
    cdef double* windows  # in which histograms are added up, before they are packed
    cdef Scan* scans
    cdef intp* columns
    cdef intp n_columns, n_shares, root, most_splits
    cdef intp fewest_kept  # rows of a leaf that keeps its histogram
    cdef double rate, max_step, max_depth

    def __cinit__(
        self,
        Adder adder not None,
        Mover mover not None,
        settings,
        directions,
        *,
        double rate,
        double max_step,
        double max_depth,
        intp max_leaves,
        intp n_kept,
        intp fewest_kept,
    ):
        cdef Memory memory = Memory()
        cdef Settings limits
        cdef intp share
        require(adder.order == mover.order and adder.n_places == mover.n_places, "one order")
        require(adder.layout.starts == mover.layout.starts, "one layout")
        require(adder.codes.n_rows == mover.codes.n_rows, "one table")
        require(adder.summing.whole.width == NARROW and max_leaves > 0 <= n_kept, "one slot")
        self.memory, self.adder, self.mover, self.grown = memory, adder, mover, Grown(0)
        self.rate, self.max_step, self.max_depth = rate, max_step, max_depth
        self.most_splits, self.fewest_kept = max_leaves - 1, fewest_kept
        self.columns = <intp*>memory.empty(adder.layout.n_columns, sizeof(intp))
        set_up_pool(&self.pool, n_kept + HISTOGRAMS_IN_USE, max_leaves, &adder.layout, memory)
        self.windows = adder.new_windows(memory)

        read_settings(&limits, settings, adder.n_places, memory)
        self.n_shares = adder.count_shares(adder.summing.n_floats)
        self.scans = <Scan*>memory.empty(self.n_shares, sizeof(Scan))
        for share in range(self.n_shares):
            set_up_scan(&self.scans[share], &limits, &adder.layout, 1, directions, memory)

    def plant(self, rows, columns):
        """Start a tree of these rows and columns, both of which ascend."""
        cdef Memory memory = Memory()
        cdef Draft* draft = &self.grown.draft
        cdef intp at, n_rows = len(rows), n_columns = len(columns)
        cdef const uint32_t* own = <const uint32_t*>memory.read(rows, UINT32, n_rows)
        cdef const int64_t* wanted = <const int64_t*>memory.read(columns, INT64, n_columns)
        cdef bint is_out_of_order = False
        for at in range(1, n_rows):
            is_out_of_order |= own[at] <= own[at - 1]
        require(0 < n_rows <= self.adder.n_places and not is_out_of_order, "rows that ascend")
        require(<intp>own[n_rows - 1] < self.adder.codes.n_rows, "rows of its table")
        require(n_columns <= self.adder.layout.n_columns, "each column at most once")
        for at in range(n_columns):
            require(0 <= wanted[at] < self.adder.layout.n_columns, "columns of its table")
            self.columns[at] = wanted[at]
        memcpy(self.adder.order, own, n_rows * sizeof(uint32_t))
        self.n_columns, self.pool.n_unused, draft.n_waiting = n_columns, self.pool.size, 0
        for at in range(self.pool.size):
            self.pool.unused[at] = self.pool.size - 1 - at
        self.root = add_node(draft, -1, 0, n_rows)
        self._enqueue(self.root, 0)

    def advance(self, intp quota):
        """Work on the tree until about `quota` rows are done, and say whether it is finished."""
        cdef Draft* draft = &self.grown.draft
        cdef intp index, n_done = 0
        with nogil:
            while draft.n_waiting and n_done <= quota:
                index = draft.queue[0].node
                n_done += size_of(&draft.nodes[index])
                if draft.nodes[index].feature < 0:
                    self._search(pop_waiting(draft))
                elif draft.n_nodes - self.root > 2 * self.most_splits:
                    leave_unsplit(draft)
                else:
                    self._split(pop_waiting(draft))
        if draft.n_waiting:
            return False
        for index in range(self.root, draft.n_nodes):
            take_step(draft, index, self.rate, self.scans.settings.l2, self.max_step)
        return True

    def settle(self, leaf_value):
        """Hold the tree to its constraints. Any `leaf_value` gives the step for a leaf's places."""
        cdef Draft* draft = &self.grown.draft
        cdef intp index
        cdef double step
        for index in range(self.root, self.root if leaf_value is None else draft.n_nodes):
            if draft.nodes[index].feature < 0:
                step = leaf_value(slice(draft.nodes[index].start, draft.nodes[index].stop))
                values_of(draft, index)[0] = self.rate * step
        settle_values(draft, self.root, self.scans.directions)

    def add_to(self, scores):
        """Add the tree to the scores of its rows. Returns the size of its largest value."""
        cdef Memory memory = Memory()
        cdef Draft* draft = &self.grown.draft
        cdef intp index, n_rows = self.adder.codes.n_rows
        cdef double size, largest = 0
        cdef Scoring tree = Scoring(
            draft.nodes + self.root,
            values_of(draft, self.root),
            draft.n_nodes - self.root,
            draft.n_figures,
            self.adder.order,
            <double*>memory.write(scores, FLOAT64, n_rows),
            n_rows,
            1 + n_rows // SCORED_ROWS,
        )
        with nogil:
            self.adder.team.run(score_block, &tree, tree.n_blocks)
        for index in range(self.root, draft.n_nodes):
            size = fabs(values_of(draft, index)[0])
            largest = max(largest, INFINITY if isnan(size) else size)
        return largest

    def take_trees(self):
        """Those that were grown since the last call."""
        grown, self.grown, self.root = self.grown, Grown(0), 0
        return grown

    cdef inline bint _is_small(self, intp index) noexcept nogil:
        return size_of(&self.grown.draft.nodes[index]) < self.scans.settings.min_split_rows

    cdef int _enqueue(self, intp index, intp turn) except -1 nogil:
        cdef Draft* draft = &self.grown.draft
        draft.nodes[index].open = (
            draft.n_nodes - self.root < 2 * self.most_splits
            and not self._is_small(index)
            and draft.nodes[index].depth < self.max_depth
        )
        self.pool.held_by[index - self.root] = -1
        return push_waiting(draft, UNSEARCHED, turn, index)

    cdef int _split(self, intp index) except -1 nogil:
        cdef Draft* draft = &self.grown.draft
        cdef const Node* node = &draft.nodes[index]
        cdef intp middle = self.mover.move(node, draft.listed + node.first_listed)
        cdef bint is_right_smaller = middle - node.start >= node.stop - middle
        cdef intp left = add_children(draft, index, middle)
        self._enqueue(left, is_right_smaller)  # the smaller is searched first
        return self._enqueue(left + 1, not is_right_smaller)

    cdef int _search(self, intp index) except -1 nogil:
        """Sum a node up and, if it is open, search it."""
        cdef Draft* draft = &self.grown.draft
        cdef Node* node = &draft.nodes[index]
        cdef intp holder = index - self.root, column = -1
        if self.pool.held_by[holder] < 0:
            self._add_up(index)
        cdef Packed histogram = histogram_of(&self.pool, holder)
        describe_lines(self.scans, node, histogram.lines, histogram.counts[0], 0, False)
        if node.open and node.weight > 0:
            column = self._best_column(node, histogram)
        adopt_split(draft, node, index, self.scans, column)
        if column >= 0:
            push_waiting(draft, priority_of(node), index, index)  # of equal gains, the older first
        if column < 0 or self.pool.n_unused < HISTOGRAMS_IN_USE or size_of(node) < self.fewest_kept:
            release_histogram(&self.pool, holder)
        return 0

    cdef intp _best_column(self, Node* node, Packed histogram) except -2 nogil:
        cdef const Node* parent
        cdef double least = LEAST_BOOSTED_GAIN * node.noise
        cdef intp share, at, n_shares = min(self.n_shares, self.n_columns)
        if node.parent >= 0:
            parent = &self.grown.draft.nodes[node.parent]
            inherit_bounds(node, parent, self.scans.directions[parent.feature])
        node.leader = least
        cdef LeafColumns leaf = LeafColumns(
            self.scans, histogram, self.columns, self.n_columns, n_shares, node
        )
        self.adder.team.run(scan_leaf, &leaf, n_shares)
        for share in range(n_shares):
            for at in range(
                share_start(self.n_columns, share, n_shares),
                share_start(self.n_columns, share + 1, n_shares),
            ):
                take_choice(self.scans, &self.scans[share], node, self.columns[at])
        if not node.leader > least:
            return -1
        return best_column(self.scans, node, self.columns, self.n_columns)

    cdef int _add_up(self, intp index) except -1 nogil:
        """Write the node's histogram, and turn its parent's into its sibling's."""
        cdef HistogramPool* pool = &self.pool
        cdef const Node* nodes = self.grown.draft.nodes
        cdef const Node* node = &nodes[index]
        cdef intp line, holder = index - self.root, n_columns = self.adder.layout.n_columns
        cdef intp sibling = index + (1 if holder & 1 else -1)
        cdef intp n_pieces = self.adder.count_pieces(size_of(node))
        if holder and not (node.open or nodes[sibling].open):
            n_columns = 1  # which tells all that is needed of two final leaves
            if self._is_small(index) and self._is_small(sibling):
                n_pieces = 1
        pool.n_unused -= 1
        cdef intp slot = pool.unused[pool.n_unused]
        pool.held_by[holder], pool.summed[slot] = slot, 0
        cdef Packed histogram = histogram_of(pool, holder), rest = no_histogram()
        cdef intp parent = node.parent - self.root
        if holder and pool.held_by[parent] >= 0:
            rest = histogram_of(pool, parent)
        self.adder.write(
            node.start, node.stop, 0, n_columns, n_pieces, self.windows, histogram, rest
        )
        for line in range(histogram.counts[0]):
            pool.summed[slot] += histogram.lines[NARROW * line + WEIGHT]
        if not rest.lines:
            return 0
        cdef double least = LEAST_REST * pool.summed[pool.held_by[parent]]
        if nodes[node.parent].weight - pool.summed[slot] > least:
            pool.held_by[sibling - self.root], pool.held_by[parent] = pool.held_by[parent], -1
        else:  # rounding has swamped it
            release_histogram(pool, parent)
        return 0


cdef int scan_leaf(void* context, intp share, intp _member) except -1 nogil:
    cdef const LeafColumns* leaf = <LeafColumns*>context
    cdef Node node = leaf.node[0]  # a copy, whose leader is this thread's own
    cdef intp first = share_start(leaf.n_columns, share, leaf.n_shares)
    cdef intp stop = share_start(leaf.n_columns, share + 1, leaf.n_shares)
    scan_packed(&leaf.scans[share], &node, leaf.histogram, leaf.columns + first, stop - first)
    return 0
