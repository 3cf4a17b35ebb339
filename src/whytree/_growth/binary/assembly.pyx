# From the records of binary nodes to the arrays of a `Tree`.

# Of two children whose weights differ by less than this factor, the left is the heavier.
cdef const double SAME_CHILD_WEIGHT = 1 + 1e-10


# What a `Split` of a prefix says, but for its categories. A branch below 0 is the heavier one.
cdef struct GivenSplit:
    double threshold
    int blank_branch, unseen_branch
    bint saw_blank


# Where the values on either side of a cut are: in the rows of a matrix, or at the ends of bins.
cdef struct CutValues:
    EncodedRows matrix
    BinLayout layout
    const double* lowest
    const double* highest


cdef struct TreeUnits:
    double weight, target, impurity


# The fields of a `Tree` that go by node.
cdef struct TreeColumns:
    int64_t* parent
    int64_t* feature
    double* threshold
    int64_t* blank_branch
    uint8_t* saw_blank
    int64_t* unseen_branch
    double* weight
    double* value
    double* impurity
    int64_t* rows
    double* tally


@cython.final
cdef class Grown:
    """The nodes of a tree, or of many trees."""

    cdef Draft draft
    cdef GivenSplit* given
    cdef intp n_given

    def __cinit__(self, intp n_classes, intp n_numbers=1):
        start_draft(&self.draft, n_classes, n_numbers)

    def __dealloc__(self):
        empty_draft(&self.draft)
        free(self.given)

    def __len__(self):
        return self.draft.n_nodes

    def add_level(self, level, listed):
        """Append nodes that were grown elsewhere. `listed` has their categories, by node."""
        cdef Memory memory = Memory()
        cdef Draft* draft = &self.draft
        cdef LevelView own = borrow_level(level, draft.n_classes, memory)
        cdef intp at, index, n_listed = len(listed), first = draft.n_listed
        cdef const Listed* entries = <const Listed*>memory.read(listed, INT32, 3 * n_listed)
        make_room(draft, own.n_nodes, n_listed)
        for at in range(own.n_nodes):
            index = draft.n_nodes + at
            require(own.nodes[at].parent < index, "parents before their children")
            draft.nodes[index] = own.nodes[at]
            draft.nodes[index].first_listed = first
            first += own.nodes[at].n_listed if own.nodes[at].feature >= 0 else 0
            memcpy(values_of(draft, index), own.values + at * own.n_values, 8 * own.n_values)
            memcpy(tallies_of(draft, index), own.tallies + at * own.n_tallies, 8 * own.n_tallies)
        require(first == draft.n_listed + n_listed, "the categories of every subset")
        for at in range(n_listed):
            draft.listed[draft.n_listed + at] = entries[at]
        draft.n_nodes, draft.n_listed = draft.n_nodes + own.n_nodes, first

    cdef int impose(self, intp index, split) except -1:
        """Give a node the `Split` of a prefix."""
        cdef Draft* draft = &self.draft
        cdef Node* node = &draft.nodes[index]
        resize(&self.given, self.n_given + 1, sizeof(GivenSplit))
        self.given[self.n_given] = GivenSplit(
            split.threshold, split.blank_branch, split.unseen_branch, split.saw_blank
        )
        node.feature, node.leader = split.column, INFINITY
        node.is_given, node.low, self.n_given = True, self.n_given, self.n_given + 1
        node.first_listed, node.n_listed = draft.n_listed, 0
        for code, branch in zip(split.codes.tolist(), split.branches.tolist()):
            make_room(draft, 0, 1)
            draft.listed[draft.n_listed] = Listed(index, code, branch)
            draft.n_listed += 1
            node.n_listed += 1
        return 0

    def tree_arrays(self, schema, source, units, bint draws_splits, bint is_constrained):
        """The fields of a `Tree`, in preorder and in the user's units. Several roots are joined.

        `source` is the matrix whose rows the cuts name, or else their `Bins`.
        """
        cdef Memory memory = Memory()
        cdef const Draft* draft = &self.draft
        cdef intp index, n = draft.n_nodes, n_columns = len(schema.is_time), n_listed = 0
        cdef intp n_values = draft.n_values, n_tallies = draft.n_figures - n_values
        cdef const uint8_t* is_time = <const uint8_t*>memory.read(schema.is_time, BOOL, n_columns)
        cdef const int64_t* n_categories = <const int64_t*>memory.read(
            schema.n_categories, INT64, n_columns
        )
        cdef TreeUnits scales = TreeUnits(units.weight, units.target, units.impurity)
        cdef CutValues around
        read_cut_values(&around, source, n_columns, memory)
        for index in range(n):
            require(has_cut_values(&around, &draft.nodes[index], n_columns), "its own table")

        whole, real, saw_blank = np.zeros((6, n), np.int64), np.empty((3, n)), np.zeros(n, bool)
        value, tally = np.empty((n, n_values)), np.empty((n, n_tallies))
        cdef TreeColumns tree
        tree.parent = <int64_t*>memory.write(whole, INT64, 6 * n)
        tree.feature, tree.blank_branch = tree.parent + n, tree.parent + 2 * n
        tree.unseen_branch, tree.rows = tree.parent + 3 * n, tree.parent + 4 * n
        tree.threshold = <double*>memory.write(real, FLOAT64, 3 * n)
        tree.weight, tree.impurity = tree.threshold + n, tree.threshold + 2 * n
        tree.saw_blank = <uint8_t*>memory.write(saw_blank, BOOL, n)
        tree.value = <double*>memory.write(value, FLOAT64, n * n_values)
        tree.tally = <double*>memory.write(tally, FLOAT64, n * n_tallies)

        cdef int32_t* places = <int32_t*>memory.empty(n, sizeof(int32_t))
        cdef int32_t* by_place = <int32_t*>memory.empty(n, sizeof(int32_t))
        cdef const Node* node
        with nogil:
            place_in_preorder(draft, places, by_place)
            for index in range(n):
                node = &draft.nodes[index]
                write_figures(&tree, places[index], draft, index, &scales, is_constrained)
                tree.parent[places[index]] = places[node.parent] if node.parent >= 0 else -1
                tree.threshold[places[index]] = NAN
                if node.feature >= 0:
                    self._write_split(
                        &tree, places[index], node, &around, is_time[node.feature], draws_splits
                    )
                    n_listed += node.n_listed
                    if not isnan(tree.threshold[places[index]]):
                        n_listed += n_categories[node.feature]
            settle_heavier_branches(&tree, n)

        listed = np.empty((3, n_listed), np.int64)
        cdef int64_t* entries = <int64_t*>memory.write(listed, INT64, 3 * n_listed)
        write_categories(&tree, draft, by_place, n_categories, entries, n_listed)
        return (
            whole[0], whole[1], real[0], whole[2], saw_blank, whole[3], real[1], value, real[2],
            whole[4], whole[5], tally, listed[0], listed[1], listed[2],
        )

    cdef int _write_split(
        self,
        TreeColumns* tree,
        intp place,
        const Node* node,
        const CutValues* around,
        bint is_time,
        bint is_drawn,
    ) except -1 nogil:
        cdef GivenSplit split = GivenSplit(NAN, node.blank_side, -1, node.blank_side >= 0)
        cdef double low, high
        if node.is_given:
            split = self.given[node.low]
        elif not node.n_listed:
            if around.lowest:
                low = around.highest[around.layout.starts[node.feature] + node.low]
                high = around.lowest[around.layout.starts[node.feature] + node.high]
            else:
                low = value_at(&around.matrix, node.low, node.feature)
                high = value_at(&around.matrix, node.high, node.feature)
            if is_drawn:
                split.threshold = point_between(low, high, is_time, uniform(~node.seed, 0))
            else:
                split.threshold = midpoint(low, high, is_time)
        tree.threshold[place], tree.saw_blank[place] = split.threshold, split.saw_blank
        tree.blank_branch[place] = split.blank_branch
        tree.unseen_branch[place] = split.unseen_branch
        return 0


cdef int read_cut_values(CutValues* around, source, intp n_columns, Memory memory) except -1:
    around.lowest = around.highest = NULL
    if not isinstance(source, tuple):
        around.matrix = encoded_rows(memory, source, n_columns)
        return 0
    read_layout(&around.layout, source.layout, memory)
    around.lowest = <const double*>memory.read(source.lowest, FLOAT64, around.layout.n_lines)
    around.highest = <const double*>memory.read(source.highest, FLOAT64, around.layout.n_lines)
    return require(around.layout.n_columns == n_columns, "the columns of its schema")


cdef inline bint has_cut_values(const CutValues* around, const Node* node, intp n_columns) noexcept:
    if node.feature < 0 or node.feature >= n_columns or node.is_given or node.n_listed:
        return node.feature < n_columns
    if around.lowest:
        return 0 <= node.low < node.high < count_lines(&around.layout, node.feature)
    return 0 <= node.low < around.matrix.n_rows and 0 <= node.high < around.matrix.n_rows


cdef void place_in_preorder(const Draft* draft, int32_t* places, int32_t* by_place) noexcept nogil:
    """Write each node's place, and the node at each place."""
    cdef int32_t* room = by_place  # a subtree's size, and then the next free place in it
    cdef intp index, parent, n_placed = 0
    for index in range(draft.n_nodes):
        room[index] = 1
    for index in range(draft.n_nodes - 1, -1, -1):
        if draft.nodes[index].parent >= 0:
            room[draft.nodes[index].parent] += room[index]
    for index in range(draft.n_nodes):
        parent = draft.nodes[index].parent
        if parent < 0:
            places[index], n_placed = n_placed, n_placed + room[index]
        else:
            places[index] = room[parent]
            room[parent] += room[index]
        room[index] = places[index] + 1
    for index in range(draft.n_nodes):
        by_place[places[index]] = index


cdef void write_figures(
    TreeColumns* tree,
    intp place,
    const Draft* draft,
    intp index,
    const TreeUnits* units,
    bint is_constrained,
) noexcept nogil:
    cdef const Node* node = &draft.nodes[index]
    cdef const double* values = values_of(draft, index)
    cdef const double* tallies = tallies_of(draft, index)
    cdef double* value = tree.value + place * draft.n_values
    cdef double* tally = tree.tally + place * (draft.n_figures - draft.n_values)
    cdef double held = clipped(node.mean, node.lowest, node.highest)
    cdef intp label
    tree.feature[place], tree.rows[place] = node.feature, size_of(node)
    tree.weight[place] = node.weight * units.weight
    tree.impurity[place] = node.impurity * units.impurity
    for label in range(draft.n_classes):
        value[label], tally[label] = values[label] / node.weight, tallies[label]
    for label in range(0 if draft.n_classes else draft.n_values):
        value[label] = values[label] * units.target
        tally[2 * label] = tallies[2 * label] * units.target
        tally[2 * label + 1] = tallies[2 * label + 1] * (units.target * units.target)
    if is_constrained and held != node.mean:
        value[draft.n_values - 1] = held * units.target
        if draft.n_values == 2:
            value[0] = 1 - held


cdef void settle_heavier_branches(TreeColumns* tree, intp n_nodes) noexcept nogil:
    cdef intp right, parent
    cdef bint heavier
    for right in range(n_nodes):
        parent = tree.parent[right]
        if parent < 0 or right == parent + 1:
            continue
        heavier = tree.weight[right] > tree.weight[parent + 1] * SAME_CHILD_WEIGHT
        if tree.blank_branch[parent] < 0:
            tree.blank_branch[parent] = heavier
        if tree.unseen_branch[parent] < 0:
            tree.unseen_branch[parent] = heavier


cdef void write_categories(
    TreeColumns* tree,
    const Draft* draft,
    const int32_t* by_place,
    const int64_t* n_categories,
    int64_t* listed,
    intp n_listed,
) noexcept nogil:
    """Write the nodes, then the codes and then the branches of `n_listed` categories."""
    cdef int64_t* codes = listed + n_listed
    cdef int64_t* branches = codes + n_listed
    cdef const Node* node
    cdef const Listed* entry
    cdef intp place, code, at = 0
    for place in range(draft.n_nodes if n_listed else 0):
        if tree.feature[place] < 0:
            continue
        node = &draft.nodes[by_place[place]]
        # A cut of ordered or two categories is restated as a list, like the splits of any others.
        if n_categories[node.feature] and not isnan(tree.threshold[place]):
            for code in range(n_categories[node.feature]):
                listed[at], codes[at], branches[at] = place, code, code > tree.threshold[place]
                at += 1
            tree.threshold[place] = NAN
        for code in range(node.n_listed):
            entry = &draft.listed[node.first_listed + code]
            listed[at], codes[at], branches[at] = place, entry.code, entry.side
            at += 1
