# The walk that adds up Shapley values, for a block of rows at once. `shapley.py` has the method.

# A node on the path from the root. The last axis of each array is that of the rows.
cdef struct PathNode:
    const Step* step
    intp next_branch
    PathNode* earlier  # the last node above that a split on the same column led to, or the root
    double zero  # z, over all of that column's splits so far
    double* one  # o, likewise
    int32_t* taken  # the branch that each row takes from here
    double* inverse  # [point]: 1 over the column's factor
    double* slope  # [point]: (o - z) over that factor
    double* product  # [point]: of the factors of all columns
    double* sums  # [output, point]: of the leaves below, their value times their product


cdef struct ShapleyWalk:
    const Step* steps
    const ListedBranch* listed
    const double* cover  # by node: its share of its parent's training rows
    const double* values  # [node, output of the tree]
    intp width
    const double* block  # [column, row]
    intp n_rows
    intp n_outputs
    PathNode* path
    PathNode** latest  # by column: the deepest node that a split on it led to, or the root
    # Of the tree that is being walked:
    intp n_points
    const double* points
    const double* point_weights
    double* added  # [column, output, row], from its first output


def add_shapley_values(Routes routes not None, cover, values, n_points, points, block, added):
    """`block` is [column, row], and `added` [column, output, row].

    `points` is [tree, (place, weight), point], and a tree uses the first of its `n_points`. If
    `values` are narrower than `added`, the trees take the outputs in turn.
    """
    cdef Memory memory = Memory()
    cdef intp n_columns = block.shape[0], n_rows = block.shape[1], n_outputs = added.shape[1]
    cdef intp tree, column, width = values.shape[1], most_points = points.shape[2]
    require(n_columns >= routes.n_columns, "a block with all its columns")
    require(0 < width <= n_outputs and n_outputs % width == 0, "room for each tree's outputs")
    require(len(n_points) == routes.n_trees, "points for each tree")
    cdef const int64_t* own_points = read_indices(memory, n_points, 1, most_points + 1)
    cdef const double* all_points = <const double*>memory.read(
        points, FLOAT64, routes.n_trees * 2 * most_points
    )
    cdef double* totals = <double*>memory.write(added, FLOAT64, n_columns * n_outputs * n_rows)
    cdef ShapleyWalk walk
    walk.steps, walk.listed = routes.steps, routes.listed
    walk.n_rows, walk.n_outputs, walk.width = n_rows, n_outputs, width
    walk.cover = <const double*>read_any(memory, cover, FLOAT64, routes.n_nodes)
    walk.values = <const double*>read_any(memory, values, FLOAT64, routes.n_nodes * width)
    walk.block = <const double*>read_any(memory, block, FLOAT64, n_columns * n_rows)
    walk.path = new_shapley_path(memory, routes.depth + 1, most_points, width, n_rows)
    walk.latest = <PathNode**>memory.empty(n_columns, sizeof(PathNode*))
    cdef PathNode* node
    cdef int64_t work = 0
    with nogil:
        for column in range(n_columns):
            walk.latest[column] = walk.path
        for tree in range(routes.n_trees):
            walk.n_points, walk.points = own_points[tree], all_points + tree * 2 * most_points
            walk.point_weights = walk.points + most_points
            walk.added = totals + tree * width % n_outputs * n_rows
            node = walk.path
            arrive_on_path(&walk, node, &routes.steps[tree])
            while node:
                if uses_avx2:
                    move_on_path_by_avx2(&walk, &node)
                else:
                    move_on_path(&walk, &node)
                count_work(&work, n_rows * walk.n_points * width)


cdef PathNode* new_shapley_path(
    Memory memory, intp n_levels, intp n_points, intp width, intp n_rows
) except NULL:
    cdef PathNode* path = <PathNode*>memory.zeros(n_levels, sizeof(PathNode))
    cdef intp at, size = n_points * n_rows
    cdef double* room = <double*>memory.empty(n_levels * (n_rows + (3 + width) * size), 8)
    cdef int32_t* taken = <int32_t*>memory.empty(n_levels * n_rows, sizeof(int32_t))
    cdef PathNode* node
    for node in path[:n_levels]:
        node.taken, node.one, node.inverse = taken, room, room + n_rows
        node.slope, node.product = node.inverse + size, node.inverse + 2 * size
        node.sums = node.inverse + 3 * size
        taken, room = taken + n_rows, node.sums + width * size
    path.zero = 1  # the root stands for no split, so its factor is 1
    for at in range(n_rows):
        path.one[at] = 1
    for at in range(size):
        path.inverse[at], path.slope[at], path.product[at] = 1, 0, 1
    return path


cdef avx2_void move_on_path_by_avx2(const ShapleyWalk* walk, PathNode** node) noexcept nogil:
    move_on_path(walk, node)


cdef inline void move_on_path(const ShapleyWalk* walk, PathNode** node) noexcept nogil:
    """One step of a walk in preorder. After the last, the node is NULL."""
    if node[0].next_branch < node[0].step.n_children:
        node[0] += 1
        descend_path(walk, node[0])
    elif node[0] == walk.path:
        node[0] = NULL
    else:
        ascend_path(walk, node[0])
        node[0] -= 1


cdef inline void descend_path(const ShapleyWalk* walk, PathNode* node) noexcept nogil:
    """From the node above to its next child."""
    cdef PathNode* above = node - 1
    cdef int32_t branch = above.next_branch
    cdef const Step* step = &walk.steps[above.step.first_child + branch]
    cdef PathNode* earlier = walk.latest[above.step.column]
    cdef double t, factor, cover = walk.cover[step.node], zero = earlier.zero * cover
    cdef intp point, row, n_rows = walk.n_rows
    above.next_branch += 1
    node.earlier, node.zero, walk.latest[above.step.column] = earlier, zero, node
    for row in range(n_rows):
        node.one[row] = earlier.one[row] * (
            cover if above.taken[row] == SPREAD else <double>(above.taken[row] == branch)
        )
    cdef intp at
    for point in range(walk.n_points):
        t, at = walk.points[point], point * n_rows
        for row in range(n_rows):
            factor = zero + t * (node.one[row] - zero)
            node.inverse[at + row] = 1 / (factor + 1e-300)  # a branch with no rows has no factor
            node.slope[at + row] = (node.one[row] - zero) * node.inverse[at + row]
        for row in range(n_rows):
            factor = zero + t * (node.one[row] - zero)
            node.product[at + row] = above.product[at + row] * earlier.inverse[at + row] * factor
    arrive_on_path(walk, node, step)


cdef inline void arrive_on_path(
    const ShapleyWalk* walk, PathNode* node, const Step* step
) noexcept nogil:
    cdef intp output, at, n_rows = walk.n_rows, size = walk.n_points * n_rows
    cdef const double* values = walk.block + step.column * n_rows
    cdef double value
    node.step, node.next_branch = step, 0
    for output in range(walk.width):
        value = 0.0 if step.n_children else walk.values[step.node * walk.width + output]
        for at in range(size):
            node.sums[output * size + at] = value * node.product[at]
    if step.n_children:
        for at in range(n_rows):
            node.taken[at] = branch_of(step, values[at], walk.listed)


cdef inline void ascend_path(const ShapleyWalk* walk, const PathNode* node) noexcept nogil:
    """A column that is asked about again is credited with the change since it last was."""
    cdef const PathNode* above = node - 1
    cdef intp output, point, row, n_rows = walk.n_rows, column = above.step.column
    cdef const double* sums = node.sums
    cdef double* sums_above = above.sums
    cdef const double* slope
    cdef const double* before
    cdef double* own
    cdef double weight
    walk.latest[column] = node.earlier
    for output in range(walk.width):
        own = walk.added + (column * walk.n_outputs + output) * n_rows
        for point in range(walk.n_points):
            weight = walk.point_weights[point]
            slope, before = node.slope + point * n_rows, node.earlier.slope + point * n_rows
            for row in range(n_rows):
                own[row] += weight * sums[row] * (slope[row] - before[row])
                sums_above[row] += sums[row]
            sums, sums_above = sums + n_rows, sums_above + n_rows
