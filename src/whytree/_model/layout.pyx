# The shape of a tree that is given as each node's parent, with parents before children.

cdef struct TreeShape:  # the fields of `Layout`
    int64_t* depth
    int64_t* size
    int64_t* branch
    int64_t* n_children
    int64_t* preorder


cdef const int64_t* read_parents(Memory memory, array) except NULL:
    cdef intp node, n_nodes = len(array)
    cdef const int64_t* parent = <const int64_t*>read_any(memory, array, INT64, n_nodes)
    for node in range(n_nodes):
        if not -1 <= parent[node] < node:
            require(False, "parents that come before their children")
    return parent


cdef TreeShape shape_of_tree(const int64_t* parent, intp n_nodes, int64_t* zeros) noexcept nogil:
    """`zeros` has room for the five fields."""
    cdef TreeShape shape = TreeShape(
        zeros, zeros + n_nodes, zeros + 2 * n_nodes, zeros + 3 * n_nodes, zeros + 4 * n_nodes
    )
    cdef intp node, above, n_placed = 0
    # Until its parent is placed, a node's `preorder` is the number of nodes in its later siblings.
    for node in range(n_nodes - 1, -1, -1):
        shape.size[node] += 1
        if parent[node] >= 0:
            shape.preorder[node] = shape.size[parent[node]]
            shape.size[parent[node]] += shape.size[node]
    for node in range(n_nodes):
        above = parent[node]
        if above < 0:  # one of several roots, where trees are joined
            shape.preorder[node] = n_placed
            n_placed += shape.size[node]
            continue
        shape.depth[node] = shape.depth[above] + 1
        shape.branch[node] = shape.n_children[above]
        shape.n_children[above] += 1
        shape.preorder[node] = (
            shape.preorder[above] + shape.size[above] - shape.preorder[node] - shape.size[node]
        )
    return shape


def layout_fields(parent):
    """[field of `Layout`, node]"""
    cdef Memory memory = Memory()
    cdef intp n_nodes = len(parent)
    fields = np.zeros((5, n_nodes), np.int64)
    cdef int64_t* zeros = <int64_t*>memory.write(fields, INT64, 5 * n_nodes)
    shape_of_tree(read_parents(memory, parent), n_nodes, zeros)
    return fields
