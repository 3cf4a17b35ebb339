# Finishing the splits of a grown tree, and putting its nodes in preorder.

cpdef enum:
    SPREAD = -1  # as a blank's branch: it goes down all of them, in proportion
    HEAVIER = -2  # as a branch, until the tree is built: that of the heavier of two children

cdef const double SAME_WEIGHT = 1 + 1e-10


cdef struct ListedCategory:
    int64_t node
    int64_t code
    int64_t branch


cdef struct GrownSplits:
    intp n_nodes
    const int64_t* feature
    double* threshold
    const int64_t* n_categories  # by column
    const ListedCategory* listing
    intp n_listing


def finish_splits(
    n_categories, listing, parent, feature, threshold, blank_branch, unseen_branch, weight
):
    """Settle, in place, the branches that are HEAVIER and the cuts that are of categories.

    Returns the nodes in preorder; and, numbered so, their parents and the three `listed` arrays.
    """
    cdef Memory memory = Memory()
    cdef intp at, node, n_nodes = len(parent), n_listing = len(listing)
    require(len(feature) == n_nodes, "a feature for each node")
    cdef const int64_t* parents = read_parents(memory, parent)
    cdef GrownSplits splits = GrownSplits(
        n_nodes,
        read_indices(memory, feature, -1, len(n_categories)),
        <double*>memory.write(threshold, FLOAT64, n_nodes),
        read_indices(memory, n_categories, 0, PY_SSIZE_T_MAX // (n_nodes + 1)),
        <const ListedCategory*>read_any(memory, listing, INT64, 3 * n_listing),
        n_listing,
    )
    for at in range(n_listing):
        require(0 <= splits.listing[at].node < n_nodes, "listed nodes that exist")
    cdef TreeShape shape = shape_of_tree(
        parents, n_nodes, <int64_t*>memory.zeros(5 * n_nodes, sizeof(int64_t))
    )
    settle_heavier(
        n_nodes,
        parents,
        shape.branch,
        <const double*>read_any(memory, weight, FLOAT64, n_nodes),
        <double*>memory.zeros(n_nodes, sizeof(double)),
        <int64_t*>memory.write(blank_branch, INT64, n_nodes),
        <int64_t*>memory.write(unseen_branch, INT64, n_nodes),
    )

    order, new_parent = np.empty(n_nodes, np.int64), np.empty(n_nodes, np.int64)
    cdef int64_t* nodes = <int64_t*>memory.write(order, INT64, n_nodes)
    cdef int64_t* new_parents = <int64_t*>memory.write(new_parent, INT64, n_nodes)
    for node in range(n_nodes):
        at = shape.preorder[node]
        nodes[at] = node
        new_parents[at] = shape.preorder[parents[node]] if parents[node] >= 0 else -1
    return order, new_parent, list_categories(memory, &splits, shape.preorder)


cdef void settle_heavier(
    intp n_nodes,
    const int64_t* parent,
    const int64_t* branch,
    const double* weight,
    double* balance,
    int64_t* blank_branch,
    int64_t* unseen_branch,
) noexcept nogil:
    cdef intp node
    for node in range(n_nodes - 1, -1, -1):  # children first
        if blank_branch[node] == HEAVIER:
            blank_branch[node] = balance[node] > 0
        if unseen_branch[node] == HEAVIER:
            unseen_branch[node] = balance[node] > 0
        if parent[node] >= 0:
            balance[parent[node]] += weight[node] * (1.0 if branch[node] else -SAME_WEIGHT)


cdef inline intp count_cut_categories(const GrownSplits* splits, intp node) noexcept nogil:
    """A cut of ordered or two categories is restated as a list, like the splits of any others."""
    if splits.feature[node] < 0 or isnan(splits.threshold[node]):
        return 0
    return splits.n_categories[splits.feature[node]]


cdef list_categories(Memory memory, const GrownSplits* splits, const int64_t* preorder):
    """[(node, code, branch), entry], sorted by the nodes' places in preorder."""
    cdef intp* next_entry = <intp*>memory.empty(splits.n_nodes, sizeof(intp))
    cdef const ListedCategory* given
    cdef intp at, node, code, n_listed = 0
    for node in range(splits.n_nodes):
        next_entry[preorder[node]] = count_cut_categories(splits, node)
    for given in splits.listing[:splits.n_listing]:
        next_entry[preorder[given.node]] += splits.feature[given.node] >= 0
    for at in range(splits.n_nodes):
        next_entry[at], n_listed = n_listed, n_listed + next_entry[at]

    listed = np.empty((3, n_listed), np.int64)
    if not n_listed:
        return listed
    cdef int64_t* nodes = <int64_t*>memory.write(listed, INT64, 3 * n_listed)
    cdef int64_t* codes = nodes + n_listed
    cdef int64_t* branches = codes + n_listed
    cdef double cut
    for node in range(splits.n_nodes):
        cut = splits.threshold[node]
        for code in range(count_cut_categories(splits, node)):
            at = next_entry[preorder[node]]
            next_entry[preorder[node]] += 1
            nodes[at], codes[at], branches[at] = preorder[node], code, code > cut
            splits.threshold[node] = NAN
    for given in splits.listing[:splits.n_listing]:
        if splits.feature[given.node] >= 0:
            at = next_entry[preorder[given.node]]
            next_entry[preorder[given.node]] += 1
            nodes[at], codes[at], branches[at] = preorder[given.node], given.code, given.branch
    return listed
