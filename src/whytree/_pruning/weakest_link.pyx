# The alpha at which cost-complexity pruning collapses each node, in one pass.
#
# A *block* is a set of splits that collapse together, at alpha = their gain / the leaves they add.
# Going up the tree, a split absorbs each block below it that would outlast it, strongest first,
# which a mergeable max-heap supplies (a skew heap; Sleator and Tarjan 1986).

cdef struct SplitBlock:
    double gain
    double leaves
    double alpha
    SplitBlock* left
    SplitBlock* right
    SplitBlock* below  # the heap of the blocks under its node


def collapse_alphas(parent, gain, leaves_added):
    """Alphas never rise from a parent to its child. A node that adds no leaves has alpha 0."""
    cdef Memory memory = Memory()
    cdef intp node, n_nodes = len(parent)
    cdef const int64_t* parents = read_parents(memory, parent)
    cdef const double* gains = <const double*>read_any(memory, gain, FLOAT64, n_nodes)
    cdef const double* leaves = <const double*>read_any(memory, leaves_added, FLOAT64, n_nodes)
    cdef SplitBlock* blocks = <SplitBlock*>memory.zeros(n_nodes, sizeof(SplitBlock))
    cdef SplitBlock* block
    cdef SplitBlock* heap
    found = np.empty(n_nodes)
    cdef double* alphas = <double*>memory.write(found, FLOAT64, n_nodes)
    with nogil:
        for node in range(n_nodes - 1, -1, -1):
            if leaves[node] == 0:
                continue
            block, heap = &blocks[node], blocks[node].below
            block.gain, block.leaves = gains[node], leaves[node]
            while heap and heap.alpha > block.gain / block.leaves:
                block.gain += heap.gain
                block.leaves += heap.leaves
                heap = merge_blocks(heap.left, heap.right)
            block.alpha, block.left = block.gain / block.leaves, heap
            if parents[node] >= 0:
                blocks[parents[node]].below = merge_blocks(blocks[parents[node]].below, block)
        for node in range(n_nodes):
            alphas[node] = blocks[node].alpha
            if parents[node] >= 0:
                alphas[node] = min(alphas[node], alphas[parents[node]])
    return found


cdef SplitBlock* merge_blocks(SplitBlock* first, SplitBlock* second) noexcept nogil:
    cdef SplitBlock* root = NULL
    cdef SplitBlock** link = &root
    cdef SplitBlock* top
    while first and second:
        if second.alpha > first.alpha:
            first, second = second, first
        top, first = first, first.right
        link[0], top.right = top, top.left
        link = &top.left
    link[0] = first if first else second
    return root
