# The loop that grows an exact tree.
#
# Threads share the columns of large nodes, and then take subtrees.

# A thread's scratch space, and the subtrees that it grows.
cdef struct ExactShare:
    Searcher searcher
    Draft subtrees
    intp* columns  # its own, of a shared node
    intp n_columns
    char[CACHE_LINE] gap  # so that no two threads write to one cache line


# A node whose kept cells are to follow its rows.
cdef struct Partition:
    ExactShare* shares
    intp start, middle, stop


@cython.final
cdef class ExactGrower:
    """`cells` are those that `columns` keeps, for these `rows`. They are overwritten."""

    cdef readonly Grown grown
    cdef object kept_alive
    cdef Team team
    cdef ExactWork work
    cdef EncodedRows matrix
    cdef ExactShare* shares
    cdef intp n_shares
    cdef intp quota  # of rows that a thread takes on in one call
    cdef intp shared_node
    # The roots of the subtrees as `size << 32 | node`, the largest last, and how many are left.
    cdef int64_t* roots
    cdef int64_t n_roots

    def __cinit__(
        self,
        Columns columns not None,
        cells,
        PlacedRows rows not None,
        matrix,
        options,
        Team team not None,
        *,
        intp shared_rows,
        intp histogram_floats,
    ):
        cdef Memory memory = Memory()
        cdef ExactWork* work = &self.work
        cdef intp share, n_rows = rows.rows.n_places, n_columns = columns.own.layout.n_columns
        cdef double* distances = NULL
        require(n_rows and rows.n_table_rows == columns.own.n_rows, "some rows of its columns")
        self.kept_alive, self.team = (memory, columns, rows), team
        work.columns, work.rows = columns.own, rows.rows
        work.columns.cells = <int64_t*>memory.write(cells, INT64, columns.own.n_kept * n_rows)
        work.moves = <uint32_t*>memory.empty(n_rows, sizeof(uint32_t))
        work.n_drawn = options.n_drawn_columns or n_columns
        require(0 < work.n_drawn <= n_columns, "some of its columns to be drawn")
        work.max_depth, work.most_splits = options.limits.max_depth, options.limits.max_leaves - 1
        work.shared_rows = shared_rows if team.size > 1 else n_rows + 1
        if options.draws_splits or work.columns.stored.cells != NULL:
            self.matrix = encoded_rows(memory, matrix, n_columns)
            require(self.matrix.n_rows == rows.n_table_rows, "the table of its columns")
            work.matrix = &self.matrix if options.draws_splits else NULL
            work.sparse = &self.matrix if self.matrix.row_starts else NULL
        if rows.settings.criterion == ABSOLUTE:
            require(rows.rows.numbers != NULL, "numbers for absolute error")
            distances = <double*>memory.empty(n_rows, sizeof(double))
        if work.columns.stored.cells:
            place_stored(work, work.n_drawn == n_columns and not (work.matrix or distances), memory)

        cdef intp n_shares = team.size if n_rows >= work.shared_rows else 1
        self.shares = <ExactShare*>allocated(calloc(n_shares, sizeof(ExactShare)))
        self.n_shares = n_shares
        for share in range(n_shares):
            start_draft(&self.shares[share].subtrees, rows.rows.n_classes, rows.rows.n_numbers)
            self.shares[share].columns = <intp*>memory.empty(n_columns, sizeof(intp))
            set_up_searcher(
                &self.shares[share].searcher,
                work,
                &rows.settings,
                options.directions,
                distances,
                histogram_floats,
                memory,
            )
        self._deal_columns()

        self.grown = Grown(rows.rows.n_classes, rows.rows.n_numbers)
        add_node(&self.grown.draft, -1, 0, n_rows)
        self.grown.draft.nodes[0].seed = options.seed
        with nogil:
            open_node(&self.shares[0].searcher, &self.grown.draft, 0)

    def __dealloc__(self):
        cdef intp share
        for share in range(self.n_shares):
            empty_draft(&self.shares[share].subtrees)
        free(self.shares)
        free(self.roots)

    cdef void _deal_columns(self) noexcept:
        """Form by form, so that the shares are even."""
        cdef intp form, column, n_dealt = 0
        cdef ExactShare* share
        for form in range(RANKED + 1):
            for column in range(self.work.columns.layout.n_columns):
                if self.work.columns.forms[column].form == form:
                    share = &self.shares[n_dealt % self.n_shares]
                    share.columns[share.n_columns] = column
                    share.n_columns += 1
                    n_dealt += 1

    cdef Node* _leaf(self, intp index) except NULL:
        cdef Draft* draft = &self.grown.draft
        require(0 <= index < draft.n_nodes and draft.nodes[index].feature < 0, "one of its leaves")
        return &draft.nodes[index]

    def places_of(self, intp index):
        return slice(self._leaf(index).start, self._leaf(index).stop)

    def impose(self, intp index, split, sides, bint has_open_end):
        """Make a prefix's split, which sends the node's rows to `sides`. Returns the left child."""
        cdef Memory memory = Memory()
        cdef Node* node = self._leaf(index)
        cdef const int64_t* side = <const int64_t*>memory.read(sides, INT64, size_of(node))
        cdef intp at, left
        require(sides.min() == 0 and sides.max() == 1, "a split in two")
        require(0 <= split.column < self.work.columns.layout.n_columns, "one of its columns")
        self.grown.impose(index, split)
        with nogil:
            for at in range(size_of(node)):
                self.work.moves[node.start + at] = side[at]
            left = divide_node(&self.shares[0].searcher, &self.grown.draft, index)
            if has_open_end:  # else its cells are not needed again
                self._partition(self.shares, &self.grown.draft.nodes[left])
        return left

    def grow_below(self, intp index):
        """Queue a leaf for `advance`."""
        self._leaf(index)
        self._enqueue(&self.grown.draft, index)

    def advance(self, intp quota):
        """Work on about `quota` rows a thread. Returns the share done, or None at the end."""
        cdef Draft* draft = &self.grown.draft
        # Under a budget of leaves, which node is next depends on all others.
        cdef bint has_subtrees = self.n_shares > 1 and self.work.most_splits == INFINITY
        cdef intp share, n_left, fewest = self.work.shared_rows if has_subtrees else 0
        self.quota = max(quota, 1)
        with nogil:
            if not self.roots:
                self._grow(self.shares, draft, self.quota, fewest)
                if draft.n_waiting and size_of(&draft.nodes[draft.queue[0].node]) < fewest:
                    self._list_roots()
            else:
                self.team.run(grow_subtrees, <void*>self, self.n_shares)
            n_left = self._count_waiting_rows()
            for share in range(0 if n_left else self.n_shares):
                graft(draft, &self.shares[share].subtrees)
        if not n_left:
            return None
        if self.work.most_splits < INFINITY:
            return min(draft.n_nodes / 2.0 / self.work.most_splits, 1.0)
        return 1 - <double>n_left / self.work.rows.n_places

    cdef intp _count_waiting_rows(self) noexcept nogil:
        cdef intp at, n_rows = count_waiting_rows(&self.grown.draft)
        for at in range(self.n_shares):
            n_rows += count_waiting_rows(&self.shares[at].subtrees)
        for at in range(self.n_roots):
            n_rows += rank_of(self.roots[at])
        return n_rows

    cdef int _list_roots(self) except -1 nogil:
        cdef Draft* draft = &self.grown.draft
        cdef intp at, index
        resize(&self.roots, draft.n_waiting, sizeof(int64_t))
        for at in range(draft.n_waiting):
            index = draft.queue[at].node
            self.roots[at] = cell_of(size_of(&draft.nodes[index]), index)
        shell_sort(self.roots, draft.n_waiting)
        self.n_roots, draft.n_waiting = draft.n_waiting, 0
        return 0

    cdef int _enqueue(self, Draft* draft, intp index) except -1 nogil:
        """Depth first, so that a subtree's cells stay in the cache, but shared nodes before all."""
        cdef const Node* node = &draft.nodes[index]
        cdef bint is_shared = size_of(node) >= self.work.shared_rows
        if node.open:
            push_waiting(draft, UNSEARCHED * (1 + is_shared), node.start, index)
        return 0

    cdef intp _grow(self, ExactShare* share, Draft* draft, intp quota, intp fewest) except -1 nogil:
        """Search and divide waiting nodes of at least `fewest` rows. Returns how many they had."""
        cdef Searcher* own = &share.searcher
        cdef intp index, column, left, n_done = 0
        cdef bint is_searched
        cdef Node* node
        while draft.n_waiting and n_done < quota:
            if draft.n_nodes > 2 * self.work.most_splits:
                leave_unsplit(draft)
                break
            node = &draft.nodes[draft.queue[0].node]
            if size_of(node) < fewest:
                break
            index = pop_waiting(draft)
            n_done += size_of(node)
            if node.feature < 0:
                is_searched = size_of(node) >= self.work.shared_rows and self._share_search(index)
                column = choose_column(own, node, values_of(draft, index), is_searched)
                adopt_split(draft, node, index, &own.scan, column)
                if column < 0:
                    continue
                if self.work.most_splits < INFINITY:
                    # Of equal gains, the shallower and then the leftmost goes first.
                    push_waiting(draft, priority_of(node), cell_of(node.depth, node.start), index)
                    continue
            give_sides(own, node, draft.listed)
            left = divide_node(own, draft, index)
            self._enqueue(draft, left)
            self._enqueue(draft, left + 1)
            if draft.nodes[left].open or draft.nodes[left + 1].open:
                self._partition(share, &draft.nodes[left])
        return n_done

    cdef bint _share_search(self, intp index) except -1 nogil:
        """Search all columns on threads, unless they are sparse or drawn. Says whether it did."""
        cdef intp share, at
        if self.work.columns.places:
            return False
        if self.work.matrix or self.work.n_drawn < self.work.columns.layout.n_columns:
            return False
        self.shared_node = index
        self.team.run(search_share, <void*>self, self.n_shares)
        for share in range(self.n_shares):
            for at in range(self.shares[share].n_columns):
                take_choice(
                    &self.shares[0].searcher.scan,
                    &self.shares[share].searcher.scan,
                    &self.grown.draft.nodes[index],
                    self.shares[share].columns[at],
                )
        return True

    cdef int _partition(self, ExactShare* share, const Node* children) except -1 nogil:
        cdef Partition node = Partition(share, children.start, children.stop, children[1].stop)
        cdef intp home
        if node.stop - node.start >= self.work.shared_rows:
            return self.team.run(partition_column, &node, self.work.columns.n_kept)
        for home in range(self.work.columns.n_kept):
            partition_column(&node, home, 0)
        return 0


cdef intp count_waiting_rows(const Draft* draft) noexcept nogil:
    cdef intp at, n_rows = 0
    for at in range(draft.n_waiting):
        n_rows += size_of(&draft.nodes[draft.queue[at].node])
    return n_rows


cdef int search_share(void* grower, intp item, intp _member) except -1 nogil:
    cdef ExactShare* share = &(<ExactGrower>grower).shares[item]
    cdef const Draft* draft = &(<ExactGrower>grower).grown.draft
    cdef intp index = (<ExactGrower>grower).shared_node
    cdef Node node = draft.nodes[index]  # a copy, whose leader is this thread's own
    search_columns(
        &share.searcher, &node, values_of(draft, index), share.columns, share.n_columns, False
    )
    return 0


cdef inline int partition_column(void* context, intp home, intp member) except -1 nogil:
    cdef const Partition* node = <Partition*>context
    cdef const Searcher* own = &node.shares[member].searcher
    cdef int64_t* cells = own.work.columns.cells + home * own.work.rows.n_places + node.start
    partition_cells(cells, node.stop - node.start, own.work.moves, node.middle, own.spare)
    return 0


cdef int grow_subtrees(void* grower, intp item, intp _member) except -1 nogil:
    cdef ExactShare* share = &(<ExactGrower>grower).shares[item]
    cdef Draft* own = &share.subtrees
    cdef intp root, quota = (<ExactGrower>grower).quota
    while quota > 0:
        if not own.n_waiting:
            root = atomic_add(&(<ExactGrower>grower).n_roots, -1) - 1
            if root < 0:
                break
            root = row_of((<ExactGrower>grower).roots[root])
            root = take_cutting(own, &(<ExactGrower>grower).grown.draft, root)
            (<ExactGrower>grower)._enqueue(own, root)
        quota -= (<ExactGrower>grower)._grow(share, own, quota, 0)
    return 0
