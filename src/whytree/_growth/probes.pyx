# The ways in for tests of the kernels that only other kernels call.


def probe_node(nodes):
    """The first of these records, as the kernels read it."""
    cdef Memory memory = Memory()
    require(len(nodes) > 0, "a node")
    return borrow_nodes(nodes, memory)[0]


def probe_node_sort(cells, intp blank):
    """A node's cells, which are in the order of their places, once they are sorted."""
    cdef Memory memory = Memory()
    cdef intp n_cells = len(cells)
    require(cells.min() >= 0, "ranks from 0 up")
    both = np.array([cells, cells])
    cdef int64_t* own = <int64_t*>memory.write(both, INT64, 2 * n_cells)
    cdef NodeCells given = NodeCells(own, cells.min() >> 32, cells.max() >> 32)
    return both[int(sort_node_cells(given, n_cells, blank, own + n_cells) != own)]


def probe_partition(cells, moves, uint32_t middle):
    """Move one column's cells to the places in `moves`."""
    cdef Memory memory = Memory()
    cdef intp n_cells = len(cells)
    require((cells & ROW_MASK).max() < n_cells, "a move for each cell")
    partition_cells(
        <int64_t*>memory.write(cells, INT64, n_cells),
        n_cells,
        <const uint32_t*>memory.read(moves, UINT32, n_cells),
        middle,
        <int64_t*>memory.empty(n_cells, sizeof(int64_t)),
    )


def probe_queue(steps):
    """The turns that are popped. A step pushes a (priority, turn), or pops if it is None."""
    cdef Grown grown = Grown(0)
    popped = []
    for step in steps:
        if step is None:
            require(grown.draft.n_waiting > 0, "a node that waits")
            popped.append(pop_waiting(&grown.draft))
        else:
            push_waiting(&grown.draft, step[0], step[1], step[1])
    return popped
