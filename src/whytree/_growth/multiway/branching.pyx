# Dividing the items of ID3's and C4.5's nodes among their branches.

cdef enum:
    EVERY_CHILD = -1
    NO_CHILD = -2


# Where an item goes. A blank goes to EVERY_CHILD, and its place is among the blanks.
cdef struct Destination:
    int32_t child
    int32_t place


cdef struct BranchChild:
    intp parent  # within the batch
    double value  # its category's code, or its lowest value
    double share  # of each blank item's weight
    intp n_known
    intp n_blank
    # In the batch that is being built:
    intp node  # -1 if it is not there
    intp first_item
    intp n_filled


# The children of one parent that are built in one pass over its cells.
cdef struct Siblings:
    const int64_t* wanted  # the child of each node of the batch that is being built
    intp low
    intp high


@cython.final
cdef class Branching:
    """Every child of a batch's nodes, worked out but not yet built.

    With blanks, all the children together can be far larger than their parents, so `build` makes a
    few at a time. A node whose split would not divide its items gets -1 in `features`. A node's
    `smallest_parts` is the least part of a row that is still followed below it.
    """

    cdef Memory memory
    cdef ItemBatch batch
    cdef const int64_t* columns  # by node
    cdef Destination* destinations  # by item
    cdef int32_t* new_items  # by item: its number in the child that is being built, or -1
    cdef BranchChild* children
    cdef intp n_children, n_classes
    cdef double* sums  # [child, class]
    cdef double* tiny
    cdef readonly object parents, values, sizes, has_blanks, class_sums  # by child

    def __cinit__(self, ItemBatch batch not None, features, thresholds, smallest_parts):
        cdef Memory memory = Memory()
        cdef intp node, room = 0, n_nodes = batch.n_nodes
        cdef int64_t* column = <int64_t*>memory.write(features, INT64, n_nodes)
        cdef const double* threshold = <const double*>read_any(memory, thresholds, FLOAT64, n_nodes)
        cdef const double* smallest = <const double*>read_any(
            memory, smallest_parts, FLOAT64, n_nodes
        )
        cdef const BranchColumn* own
        read_indices(memory, features, -1, batch.table.n_columns)
        for node in range(n_nodes):
            if column[node] >= 0:
                own = &batch.table.columns[column[node]]
                room += min(own.n_values if own.is_categorical else 2, batch._size_of(node))

        self.memory, self.batch, self.columns = memory, batch, column
        self.n_classes = batch.table.settings.n_classes
        self.destinations = <Destination*>memory.empty(batch.n_items, sizeof(Destination))
        self.new_items = <int32_t*>memory.empty(batch.n_items, sizeof(int32_t))
        self.children = <BranchChild*>memory.empty(room, sizeof(BranchChild))
        sums = np.empty((room, self.n_classes))
        self.sums = <double*>memory.write(sums, FLOAT64, room * self.n_classes)
        self.tiny = <double*>memory.empty(room * self.n_classes, sizeof(double))
        cdef double* blanks = <double*>memory.empty(2 * self.n_classes, sizeof(double))
        with nogil:
            for node in range(n_nodes):
                if column[node] < 0:
                    continue
                if not self._divide(node, threshold[node], smallest[node], blanks):
                    column[node] = -1
        self.class_sums = sums[:self.n_children]
        self._show_children()

    cdef int _show_children(self) except -1:
        cdef Memory lent = Memory()
        cdef intp at, count = self.n_children
        self.parents, self.sizes = np.empty((2, count), np.int64)
        self.values, self.has_blanks = np.empty(count), np.empty(count, bool)
        cdef int64_t* parent = <int64_t*>lent.write(self.parents, INT64, count)
        cdef int64_t* size = <int64_t*>lent.write(self.sizes, INT64, count)
        cdef double* value = <double*>lent.write(self.values, FLOAT64, count)
        cdef uint8_t* has_blanks = <uint8_t*>lent.write(self.has_blanks, BOOL, count)
        cdef const BranchChild* child
        for at in range(count):
            child = &self.children[at]
            parent[at], value[at] = child.parent, child.value
            size[at], has_blanks[at] = child.n_known + child.n_blank, child.n_blank > 0
        return 0

    cdef bint _divide(
        self, intp node, double threshold, double smallest_part, double* blanks
    ) noexcept nogil:
        """Add the node's children, if they are at least two.

        `blanks` is room for the class sums of its blank items, and then of their tiny fractions.
        """
        cdef const BranchColumn* column = &self.batch.table.columns[self.columns[node]]
        cdef const int64_t* cells = self.batch._cells_of(node, self.columns[node])
        cdef intp n_cells = self.batch._size_of(node), n_classes = self.n_classes
        if not n_cells or is_constant(cells, n_cells):
            return False
        cdef double* tiny_blanks = blanks + n_classes
        memset(blanks, 0, n_classes * sizeof(double))
        memcpy(tiny_blanks, self.batch.tiny + node * n_classes, n_classes * sizeof(double))

        cdef intp item, label, n_blank = 0, first = self.n_children, at = first - 1
        cdef double value, weight, known_weight = 0
        cdef double limit = 0  # the highest value that the current child takes
        cdef BranchChild* child = NULL
        cdef bint is_tiny
        cdef int64_t cell
        for cell in cells[:n_cells]:
            item = row_of(cell)
            label, weight = self.batch.classes[item], self.batch.weights[item]
            is_tiny = self.batch.parts[item] < smallest_part
            if rank_of(cell) == BLANK_RANK:
                self.destinations[item] = Destination(NO_CHILD if is_tiny else EVERY_CHILD, n_blank)
                blanks[is_tiny * n_classes + label] += weight
                n_blank += not is_tiny
                continue
            value = column.values[rank_of(cell)]
            if not child or value > limit:
                limit = threshold if value <= threshold else INFINITY
                limit = value if column.is_categorical else limit
                at += 1
                child = &self.children[at]
                child[0] = BranchChild(node, value, 0, 0, 0, -1, 0, 0)
                memset(self.sums + at * n_classes, 0, n_classes * sizeof(double))
                memset(self.tiny + at * n_classes, 0, n_classes * sizeof(double))
            self.destinations[item] = Destination(NO_CHILD if is_tiny else at, child.n_known)
            child.n_known += not is_tiny
            if is_tiny:
                self.tiny[at * n_classes + label] += weight
            child.share += weight
            self.sums[at * n_classes + label] += weight
            known_weight += weight
        if at <= first:
            return False

        self.n_children = at + 1
        for at in range(first, self.n_children):
            child = &self.children[at]
            child.share /= known_weight
            if child.share > J48_EPSILON:
                child.n_blank = n_blank
            else:
                child.share = 0
            for label in range(n_classes):
                weight = blanks[label] + tiny_blanks[label]
                self.sums[at * n_classes + label] += child.share * weight
                self.tiny[at * n_classes + label] += child.share * tiny_blanks[label]
        return True

    def build(self, children):
        """A batch of these children, which ascend, and of which none is empty."""
        cdef intp node, n_nodes = len(children), n_classes = self.n_classes
        require(n_nodes > 0, "a child to build")
        cdef ItemBatch built = new_item_batch(self.batch.table, n_nodes)
        cdef Memory memory = built.memory
        cdef const int64_t* wanted = read_indices(memory, children, 0, self.n_children)
        cdef intp width = n_classes * sizeof(double)
        cdef BranchChild* child
        for child in self.children[:self.n_children]:
            child.node = -1
        for node in range(n_nodes):
            child = &self.children[wanted[node]]
            require(child.n_known + child.n_blank > 0, "children that have items")
            require(node == 0 or wanted[node - 1] < wanted[node], "children in order")
            child.node, child.first_item = node, built.n_items
            built.n_items += child.n_known + child.n_blank
            built.bounds[node + 1] = built.n_items
            memcpy(built.sums + node * n_classes, self.sums + wanted[node] * n_classes, width)
            memcpy(built.tiny + node * n_classes, self.tiny + wanted[node] * n_classes, width)

        cdef intp n_items = built.n_items
        require(n_items <= INT32_MAX, "fewer items")
        built.cells = <int64_t*>memory.empty(built.table.n_columns * n_items, sizeof(int64_t))
        built.classes = <int32_t*>memory.empty(n_items, sizeof(int32_t))
        built.weights = <double*>memory.empty(n_items, sizeof(double))
        built.item_parts = np.empty(n_items)
        built.parts = <double*>memory.write(built.item_parts, FLOAT64, n_items)
        with nogil:
            self._fill(built, wanted)
        return built

    cdef int _fill(self, ItemBatch built, const int64_t* wanted) except -1 nogil:
        cdef intp parent, size, node, first = 0, last = 0
        cdef int64_t work = 0
        while first < built.n_nodes:
            parent = self.children[wanted[first]].parent
            while last < built.n_nodes and self.children[wanted[last]].parent == parent:
                last += 1
            # A pass per child has no unpredictable branch, and wins unless there are many children.
            size = self.batch._size_of(parent)
            if (last - first) * size <= 4 * (built.bounds[last] - built.bounds[first]):
                for node in range(first, last):
                    self._fill_siblings(built, parent, Siblings(wanted, node, node + 1), &work)
            else:
                self._fill_siblings(built, parent, Siblings(wanted, first, last), &work)
            first = last
        return 0

    cdef int _fill_siblings(
        self, ItemBatch built, intp parent, Siblings siblings, int64_t* work
    ) except -1 nogil:
        cdef intp column, node, size = self.batch._size_of(parent)
        cdef const int64_t* cells
        cdef int64_t* target
        self._copy_items(built, self.batch._cells_of(parent, self.columns[parent]), size, siblings)
        for column in range(built.table.n_columns):
            cells = self.batch._cells_of(parent, column)
            target = built.cells + column * built.n_items
            if is_constant(cells, size):
                for node in range(siblings.low, siblings.high):
                    target[built.bounds[node]] = target[built.bounds[node + 1] - 1] = cells[0]
            elif siblings.high - siblings.low == 1:
                node = siblings.low
                self._filter(cells, size, target + built.bounds[node], built._size_of(node))
            else:
                self._scatter(cells, size, siblings, target)
            count_work(work, size)
        return 0

    cdef inline Siblings _receivers(self, Destination goes, Siblings siblings) noexcept nogil:
        """Which of the siblings an item goes to."""
        cdef intp node
        if goes.child >= 0:
            node = self.children[goes.child].node
            siblings.low, siblings.high = max(siblings.low, node), min(siblings.high, node + 1)
        elif goes.child == NO_CHILD:
            siblings.high = siblings.low
        return siblings

    cdef void _copy_items(
        self, ItemBatch built, const int64_t* cells, intp n_cells, Siblings siblings
    ) noexcept nogil:
        cdef const BranchChild* child
        cdef Siblings receivers
        cdef Destination goes
        cdef intp item, node, new_item
        cdef double share
        cdef int64_t cell
        for cell in cells[:n_cells]:
            item = row_of(cell)
            goes, self.new_items[item] = self.destinations[item], -1
            receivers = self._receivers(goes, siblings)
            for node in range(receivers.low, receivers.high):
                child = &self.children[siblings.wanted[node]]
                share = child.share if goes.child < 0 else 1.0
                if share > 0:
                    self.new_items[item] = new_item = item_in_child(goes, child)
                    built.classes[new_item] = self.batch.classes[item]
                    built.weights[new_item] = self.batch.weights[item] * share
                    built.parts[new_item] = self.batch.parts[item] * share

    cdef void _filter(
        self, const int64_t* cells, intp n_cells, int64_t* target, intp n_kept
    ) noexcept nogil:
        cdef const int32_t* new_items = self.new_items
        cdef intp position = 0, n_filled = 0
        cdef int32_t new_item
        while n_filled < n_kept and position < n_cells:
            new_item = new_items[row_of(cells[position])]
            target[n_filled] = cells[position] & ~ROW_MASK | new_item
            n_filled += new_item >= 0
            position += 1

    cdef void _scatter(
        self, const int64_t* cells, intp n_cells, Siblings siblings, int64_t* target
    ) noexcept nogil:
        cdef BranchChild* child
        cdef Siblings receivers
        cdef Destination goes
        cdef int64_t cell
        cdef intp node
        for node in range(siblings.low, siblings.high):
            self.children[siblings.wanted[node]].n_filled = 0
        for cell in cells[:n_cells]:
            goes = self.destinations[row_of(cell)]
            receivers = self._receivers(goes, siblings)
            for node in range(receivers.low, receivers.high):
                child = &self.children[siblings.wanted[node]]
                if goes.child >= 0 or child.n_blank:
                    target[child.first_item + child.n_filled] = (
                        cell & ~ROW_MASK | item_in_child(goes, child)
                    )
                    child.n_filled += 1


cdef inline intp item_in_child(Destination goes, const BranchChild* child) noexcept nogil:
    """An item's number in a child that takes it: known items come first, then the blanks."""
    return child.first_item + goes.place + (child.n_known if goes.child < 0 else 0)
