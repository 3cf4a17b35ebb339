# Sending many rows down a tree, or down joined trees, each row by a single path.

cdef extern from "<math.h>" nogil:
    bint isunordered(double, double)  # whether either is NaN

cdef enum:
    ROWS_IN_WALK = 256
    STEPS_UNCHECKED = 2


cdef inline uint32_t next_place(
    Routes routes, const CutStep* cuts, uint32_t place, const encoded_t* row, intp column_step
) noexcept nogil:
    """A row stays where it is at a leaf, and at a split that spreads it."""
    cdef const CutStep* cut = &cuts[place]
    cdef double value = row[cut.column * column_step]
    cdef intp branch
    if cython.unlikely(isunordered(value, cut.threshold)):
        branch = branch_of(&routes.steps[place], value, routes.listed)
        return place if branch == SPREAD else cut.first_child + branch
    return cut.first_child + (value > cut.threshold)


cdef void walk_cells(
    Routes routes,
    intp tree,
    const EncodedRows* matrix,
    const encoded_t* cells,
    intp n_rows,
    int64_t* stops,
) noexcept nogil:
    """The rows take their steps in turn.

    One row's steps wait for each other and end at a depth that the processor cannot guess, but
    those of different rows overlap.
    """
    cdef uint32_t places[ROWS_IN_WALK]
    cdef uint32_t rows[ROWS_IN_WALK]
    cdef const CutStep* cuts = routes.cuts
    cdef intp row_step = matrix.row_step, column_step = matrix.column_step
    cdef intp turn, n_left, n_walking = n_rows, n_steps = routes.usual_steps[tree]
    cdef const encoded_t* values
    cdef uint32_t row, place
    for turn in range(n_rows):
        places[turn], rows[turn] = tree, turn
    while n_walking:
        while n_steps > 0:
            n_steps -= 2
            for turn in range(n_walking):
                values = cells + rows[turn] * row_step
                place = next_place(routes, cuts, places[turn], values, column_step)
                places[turn] = next_place(routes, cuts, place, values, column_step)
        n_left = 0
        for turn in range(n_walking):
            row, place = rows[turn], places[turn]
            stops[row], rows[n_left] = place, row
            places[n_left] = next_place(routes, cuts, place, cells + row * row_step, column_step)
            n_left += places[n_left] != place
        n_walking, n_steps = n_left, STEPS_UNCHECKED
    for turn in range(n_rows):
        stops[turn] = routes.steps[stops[turn]].node


cdef intp walk_sparse_row(
    Routes routes, intp tree, const EncodedRows* matrix, intp row
) noexcept nogil:
    cdef uint32_t last = tree + 1, place = tree
    cdef intp at
    for at in range(matrix.row_starts[row], matrix.row_starts[row + 1]):
        matrix.spread_row[matrix.stored_columns[at]] = cell_at(matrix, at)
    while place != last:
        last, place = place, next_place(routes, routes.cuts, place, matrix.spread_row, 1)
    for at in range(matrix.row_starts[row], matrix.row_starts[row + 1]):
        matrix.spread_row[matrix.stored_columns[at]] = 0
    return routes.steps[place].node


cdef intp walk_rows(
    Routes routes, intp tree, const EncodedRows* matrix, intp first, int64_t* stops
) noexcept nogil:
    """Write the `stops` of up to ROWS_IN_WALK rows from the `first`, and return how many."""
    cdef intp n_rows = min(matrix.n_rows - first, ROWS_IN_WALK), start = first * matrix.row_step
    cdef intp row
    if matrix.row_starts:
        for row in range(n_rows):
            stops[row] = walk_sparse_row(routes, tree, matrix, first + row)
    elif matrix.is_single:
        walk_cells(routes, tree, matrix, <const float*>matrix.cells + start, n_rows, stops)
    else:
        walk_cells(routes, tree, matrix, <const double*>matrix.cells + start, n_rows, stops)
    return n_rows


def find_stops(Routes routes not None, matrix):
    """Each row's leaf, or else the first split that spreads it over its branches."""
    cdef Memory memory = Memory()
    cdef EncodedRows rows = encoded_rows(memory, matrix, routes.n_columns)
    found = np.empty(rows.n_rows, np.int64)
    cdef int64_t* stops = <int64_t*>memory.write(found, INT64, rows.n_rows)
    cdef int64_t work = 0
    cdef intp first = 0
    with nogil:
        while first < rows.n_rows:
            first += walk_rows(routes, 0, &rows, first, stops + first)
            count_work(&work, ROWS_IN_WALK * routes.depth)
    return found


def add_leaves(Routes routes not None, matrix, values, totals):
    """Add to `totals[row]` the `values[leaf]` of every tree.

    If those are the narrower, the trees take the outputs in turn. All rows go down one tree before
    the next, which keeps that tree in the cache.
    """
    cdef Memory memory = Memory()
    cdef EncodedRows rows = encoded_rows(memory, matrix, routes.n_columns)
    cdef intp width = values.shape[1], n_outputs = totals.shape[1]
    require(0 < width <= n_outputs and n_outputs % width == 0, "room for each tree's outputs")
    cdef const double* value = <const double*>read_any(
        memory, values, FLOAT64, routes.n_nodes * width
    )
    cdef double* total = <double*>memory.write(totals, FLOAT64, rows.n_rows * n_outputs)
    cdef int64_t stops[ROWS_IN_WALK]
    cdef intp tree, first, n_rows, row, output, first_output = 0
    cdef int64_t work = 0
    cdef double* own
    with nogil:
        for tree in range(routes.n_trees):
            first = 0
            while first < rows.n_rows:
                n_rows = walk_rows(routes, tree, &rows, first, stops)
                own = total + first * n_outputs + first_output
                if width == 1:
                    for row in range(n_rows):
                        own[row * n_outputs] += value[stops[row]]
                else:
                    for row in range(n_rows):
                        for output in range(width):
                            own[row * n_outputs + output] += value[stops[row] * width + output]
                first += n_rows
            first_output = first_output + width if first_output + width < n_outputs else 0
            count_work(&work, rows.n_rows * (routes.usual_steps[tree] + width))


def weigh_leaves(Routes routes not None, matrix, weights):
    """[node]: the sum of the weights of the rows that end there, and that of their squares."""
    cdef Memory memory = Memory()
    cdef EncodedRows rows = encoded_rows(memory, matrix, routes.n_columns)
    cdef const double* weight = <const double*>read_any(memory, weights, FLOAT64, rows.n_rows)
    found = np.zeros((routes.n_nodes, 2))
    cdef double* sums = <double*>memory.write(found, FLOAT64, 2 * routes.n_nodes)
    cdef int64_t stops[ROWS_IN_WALK]
    cdef intp tree, row, n_rows = 0, first = 0
    cdef int64_t work = 0
    with nogil:
        while first < rows.n_rows:
            for tree in range(routes.n_trees):
                n_rows = walk_rows(routes, tree, &rows, first, stops)
                for row in range(n_rows):
                    sums[2 * stops[row]] += weight[first + row]
                    sums[2 * stops[row] + 1] += weight[first + row] * weight[first + row]
                count_work(&work, n_rows * routes.depth)
            first += n_rows
    return found
