# Following a row that blanks spread over several branches.

cdef const double SHARE_TIE = 1e-9

globals().update(SHARE_TIE=SHARE_TIE)


cdef struct Visit:
    intp place
    double share  # of the row


cdef inline bint is_heavier(double share, intp leaf, double most, intp heaviest) noexcept nogil:
    """Of leaves that get the same share of a row, up to rounding, the first is the heaviest."""
    return share > most * (1 + SHARE_TIE) or (share >= most * (1 - SHARE_TIE) and leaf < heaviest)


cdef intp follow_row(
    Routes routes, const EncodedRows* matrix, intp row, Visit* trail
) noexcept nogil:
    """Fill `trail` with every step that the row reaches, breadth first. Returns its length."""
    cdef const Step* steps = routes.steps
    cdef const Step* step
    cdef intp branch, child, visited = 0, length = 1
    cdef double share
    trail[0] = Visit(0, 1.0)
    while visited < length:
        step, share = &steps[trail[visited].place], trail[visited].share
        visited += 1
        if not step.n_children:
            continue
        branch = branch_of(step, value_at(matrix, row, step.column), routes.listed)
        if branch != SPREAD:
            trail[length] = Visit(step.first_child + branch, share)
            length += 1
            continue
        for child in range(step.first_child, step.first_child + step.n_children):
            if steps[child].share > 0:
                trail[length] = Visit(child, share * steps[child].share)
                length += 1
    return length


def blend_leaves(Routes routes not None, matrix, rows, values):
    """For each of `rows`: its heaviest leaf, and the `values` of all its leaves in proportion."""
    cdef Memory memory = Memory()
    cdef EncodedRows encoded = encoded_rows(memory, matrix, routes.n_columns)
    cdef intp at, output, length, n_rows = len(rows), width = values.shape[1]
    cdef const int64_t* row = read_indices(memory, rows, 0, encoded.n_rows)
    cdef const double* value = <const double*>read_any(
        memory, values, FLOAT64, routes.n_nodes * width
    )
    leaves, outputs = np.empty(n_rows, np.int64), np.zeros((n_rows, width))
    cdef int64_t* heaviest = <int64_t*>memory.write(leaves, INT64, n_rows)
    cdef double* blended = <double*>memory.write(outputs, FLOAT64, n_rows * width)
    cdef Visit* trail = <Visit*>memory.empty(routes.n_nodes, sizeof(Visit))
    cdef const Visit* visit
    cdef const Step* step
    cdef int64_t work = 0
    cdef double most
    with nogil:
        for at in range(n_rows):
            most, heaviest[at] = 0, routes.n_nodes
            length = follow_row(routes, &encoded, row[at], trail)
            for visit in trail[:length]:
                step = &routes.steps[visit.place]
                if step.n_children:
                    continue
                for output in range(width):
                    blended[at * width + output] += visit.share * value[step.node * width + output]
                if is_heavier(visit.share, step.node, most, heaviest[at]):
                    most, heaviest[at] = visit.share, step.node
            count_work(&work, length * width)
    return leaves, outputs


def trace_visits(Routes routes not None, matrix):
    """The share of each row in each node that it reaches, as the three arrays of a CSR matrix."""
    cdef Memory memory = Memory()
    cdef EncodedRows rows = encoded_rows(memory, matrix, routes.n_columns)
    cdef Visit* trail = <Visit*>memory.empty(routes.n_nodes, sizeof(Visit))
    bounds = np.zeros(rows.n_rows + 1, np.int64)
    cdef int64_t* bound = <int64_t*>memory.write(bounds, INT64, rows.n_rows + 1)
    cdef intp row, at, length
    cdef int64_t work = 0
    with nogil:
        for row in range(rows.n_rows):
            length = follow_row(routes, &rows, row, trail)
            bound[row + 1] = bound[row] + length
            count_work(&work, length)

    cdef intp n_visits = bound[rows.n_rows]
    nodes, shares = np.zeros(n_visits, np.int32), np.zeros(n_visits)
    cdef int32_t* node = <int32_t*>memory.write(nodes, INT32, n_visits)
    cdef double* share = <double*>memory.write(shares, FLOAT64, n_visits)
    with nogil:
        for row in range(rows.n_rows):
            # It is longer than before only if another thread has written to the matrix.
            length = min(follow_row(routes, &rows, row, trail), bound[row + 1] - bound[row])
            for at in range(length):
                node[bound[row] + at] = routes.steps[trail[at].place].node
                share[bound[row] + at] = trail[at].share
            count_work(&work, length)
    return shares, nodes, bounds
