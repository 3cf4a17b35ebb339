# The nodes of ID3 and C4.5 that are searched together, with their items.


@cython.final
cdef class MultiwayTable:
    """What all the batches of one tree share. `values` has each column's values by rank."""

    cdef Memory memory
    cdef BranchSettings settings
    cdef BranchColumn* columns
    cdef intp n_columns

    def __cinit__(self, values, categorical, many_valued, BranchSettings settings):
        cdef intp at, count, n_columns = len(values)
        require(settings.n_classes > 0 and n_columns > 0, "classes and columns")
        self.memory, self.settings, self.n_columns = Memory(), settings, n_columns
        self.columns = <BranchColumn*>self.memory.empty(n_columns, sizeof(BranchColumn))
        for at in range(n_columns):
            count = len(values[at])
            self.columns[at] = BranchColumn(
                categorical[at],
                many_valued[at],
                <const double*>read_any(self.memory, values[at], FLOAT64, count),
                count,
            )

    def one_node(self, cells, classes, weights):
        """A batch whose items are whole rows. `cells` are those of the rows that have weight."""
        cdef intp at, column, n_rows = len(weights), n_cells = cells.shape[1]
        cdef ItemBatch batch = new_item_batch(self, 1)
        cdef Memory memory = batch.memory
        batch.n_items, batch.bounds[1] = n_rows, n_cells
        # Only the batches that `Branching` builds are ever written to.
        batch.cells = <int64_t*>read_any(memory, cells, INT64, self.n_columns * n_cells)
        batch.classes = <int32_t*>read_any(memory, classes, INT32, n_rows)
        batch.weights = <double*>read_any(memory, weights, FLOAT64, n_rows)
        batch.item_parts = np.ones(n_rows)
        batch.parts = <double*>memory.write(batch.item_parts, FLOAT64, n_rows)

        cdef bint is_sound = n_rows <= INT32_MAX
        cdef int64_t cell
        for column in range(self.n_columns):
            for cell in batch.cells[column * n_cells:(column + 1) * n_cells]:
                is_sound &= row_of(cell) < n_rows and (
                    0 <= rank_of(cell) < self.columns[column].n_values
                    or rank_of(cell) == BLANK_RANK
                )
        for at in range(n_rows):
            is_sound &= 0 <= batch.classes[at] < self.settings.n_classes
        require(is_sound, "cells and classes that are in range")
        for at in range(n_rows):
            batch.sums[batch.classes[at]] += batch.weights[at]
        return batch


@cython.final
cdef class ItemBatch:
    """In each column, node i owns the cells `bounds[i]:bounds[i + 1]`: `rank << 32 | item`.

    Of a column that is constant in a node, only the first and the last cell are set.
    """

    cdef Memory memory
    cdef MultiwayTable table
    cdef intp n_nodes, n_items
    cdef int64_t* bounds
    cdef int64_t* cells
    cdef int32_t* classes  # by item
    cdef double* weights
    cdef double* parts  # how much of its row an item is
    cdef double* sums  # [node, class]
    # Those of the sums that no item holds. Items that are too small a part of their row to be
    # followed any further stay in the sums, and from then on count as blank in every column.
    cdef double* tiny
    cdef readonly object node_bounds, item_parts, class_sums, tiny_sums  # the same, for Python

    def __init__(self):
        raise TypeError("A batch comes from a table or from a branching.")

    cdef inline const int64_t* _cells_of(self, intp node, intp column) noexcept nogil:
        return self.cells + column * self.bounds[self.n_nodes] + self.bounds[node]

    cdef inline intp _size_of(self, intp node) noexcept nogil:
        return self.bounds[node + 1] - self.bounds[node]

    cdef BranchScan _new_scan(self, Memory scratch) except *:
        cdef BranchScan scan
        scan.settings, scan.classes, scan.weights = &self.table.settings, self.classes, self.weights
        scan.known = <double*>scratch.empty(scan.settings.n_classes, sizeof(double))
        scan.branch = <double*>scratch.empty(scan.settings.n_classes, sizeof(double))
        return scan

    cdef intp _search(
        self, intp node, BranchScan* scan, BranchCandidate* found, double* average, int64_t* work
    ) except -2 nogil:
        """Score every column, and return the one that is chosen, or -1."""
        cdef const BranchColumn* columns = self.table.columns
        cdef intp at, size = self._size_of(node), n_classes = scan.settings.n_classes
        scan.weight = 0
        for at in range(n_classes):
            scan.weight += self.sums[node * n_classes + at]
        for at in range(self.table.n_columns):
            found[at] = scan_branches(scan, &columns[at], self._cells_of(node, at), size)
            count_work(work, size * n_classes)
        return choose_branch_column(scan.settings, columns, found, self.table.n_columns, average)

    def choose(self):
        """Each node's column, or -1; and the values below and above its cut, or NaN."""
        cdef Memory scratch = Memory()
        cdef intp node, n_nodes = self.n_nodes
        cdef BranchScan scan = self._new_scan(scratch)
        cdef BranchCandidate* found = <BranchCandidate*>scratch.empty(
            self.table.n_columns, sizeof(BranchCandidate)
        )
        features, sides = np.empty(n_nodes, np.int64), np.full((2, n_nodes), np.nan)
        cdef int64_t* chosen = <int64_t*>scratch.write(features, INT64, n_nodes)
        cdef double* low = <double*>scratch.write(sides, FLOAT64, 2 * n_nodes)
        cdef double* high = low + n_nodes
        cdef int64_t work = 0
        cdef double average
        with nogil:
            for node in range(n_nodes):
                chosen[node] = self._search(node, &scan, found, &average, &work)
                if chosen[node] >= 0:
                    low[node], high[node] = found[chosen[node]].low, found[chosen[node]].high
        return features, sides[0], sides[1]

    def working(self):
        """Of the first node: every column's candidate, the average gain, and the chosen column."""
        cdef Memory scratch = Memory()
        cdef intp at, chosen, n_columns = self.table.n_columns
        cdef BranchScan scan = self._new_scan(scratch)
        cdef BranchCandidate* found = <BranchCandidate*>scratch.empty(
            n_columns, sizeof(BranchCandidate)
        )
        cdef int64_t work = 0
        cdef double average = 0
        with nogil:
            chosen = self._search(0, &scan, found, &average, &work)
        return [found[at] for at in range(n_columns)], average, chosen


cdef ItemBatch new_item_batch(MultiwayTable table, intp n_nodes):
    """With zeros for its bounds and sums, and no items yet."""
    cdef ItemBatch batch = ItemBatch.__new__(ItemBatch)
    cdef intp n_classes = table.settings.n_classes
    batch.memory, batch.table, batch.n_nodes = Memory(), table, n_nodes
    batch.node_bounds = np.zeros(n_nodes + 1, np.int64)
    batch.class_sums, batch.tiny_sums = np.zeros((2, n_nodes, n_classes))
    batch.bounds = <int64_t*>batch.memory.write(batch.node_bounds, INT64, n_nodes + 1)
    batch.sums = <double*>batch.memory.write(batch.class_sums, FLOAT64, n_nodes * n_classes)
    batch.tiny = <double*>batch.memory.write(batch.tiny_sums, FLOAT64, n_nodes * n_classes)
    return batch
