# The heaviest leaf of a row that blanks spread, without visiting every leaf that it reaches.
#
# A search goes down the most promising branch first, and leaves out those that cannot beat the best
# leaf so far. Rows that are blank in the same columns share a bound on each branch's promise.


def find_heaviest(Routes routes not None, matrix, rows, patterns):
    """Of `rows`. Those with the same one of `patterns` are adjacent, and have the same blanks."""
    cdef Memory memory = Memory()
    cdef EncodedRows encoded = encoded_rows(memory, matrix, routes.n_columns)
    cdef intp at, n_rows = len(rows)
    cdef const int64_t* row = read_indices(memory, rows, 0, encoded.n_rows)
    cdef const int64_t* pattern = <const int64_t*>read_any(memory, patterns, INT64, n_rows)
    leaves = np.empty(n_rows, np.int64)
    cdef int64_t* heaviest = <int64_t*>memory.write(leaves, INT64, n_rows)
    cdef Visit* stack = <Visit*>memory.empty(routes.n_nodes, sizeof(Visit))
    cdef double* room = <double*>memory.empty(routes.n_nodes, sizeof(double))
    cdef const double* bounds = NULL
    cdef int64_t cost, n_visits = 0, work = 0
    with nogil:
        for at in range(n_rows):
            if at and pattern[at] != pattern[at - 1]:
                n_visits, bounds = 0, NULL
            # Bounds cost a pass over the tree, so they wait until the searches have cost as much.
            if not bounds and n_visits > routes.n_nodes:
                bound_shares(routes, &encoded, row[at], room)
                bounds = room
            cost = search_heaviest(routes, &encoded, row[at], bounds, stack, &heaviest[at])
            n_visits += cost
            count_work(&work, cost)
    return leaves


cdef void bound_shares(
    Routes routes, const EncodedRows* matrix, intp row, double* bounds
) noexcept nogil:
    """The most that one leaf can get of what reaches each step, whatever the known values are."""
    cdef const Step* step
    cdef intp place, child
    cdef bint is_spread
    cdef double share
    for place in range(routes.n_nodes - 1, -1, -1):  # children come after their parent
        step = &routes.steps[place]
        is_spread = step.blank_branch == SPREAD and isnan(value_at(matrix, row, step.column))
        bounds[place] = step.n_children == 0
        for child in range(step.first_child, step.first_child + step.n_children):
            share = routes.steps[child].share if is_spread else 1.0
            bounds[place] = max(bounds[place], share * bounds[child])


cdef inline double promise_of(Visit visit, const double* bounds) noexcept nogil:
    return visit.share * bounds[visit.place] if bounds else visit.share


cdef intp search_heaviest(
    Routes routes,
    const EncodedRows* matrix,
    intp row,
    const double* bounds,
    Visit* stack,
    int64_t* heaviest,
) noexcept nogil:
    """Write the row's heaviest leaf, and return how many steps it took to find."""
    cdef const Step* steps = routes.steps
    cdef const Step* step
    cdef intp branch, child, best, height = 1, n_visits = 0
    cdef double promise, most = 0
    cdef Visit visit
    stack[0], heaviest[0] = Visit(0, 1.0), routes.n_nodes
    while height:
        height -= 1
        n_visits += 1
        visit = stack[height]
        step = &steps[visit.place]
        if promise_of(visit, bounds) < most * (1 - 2 * SHARE_TIE):
            continue
        if not step.n_children:
            if is_heavier(visit.share, step.node, most, heaviest[0]):
                most, heaviest[0] = visit.share, step.node
            continue
        branch = branch_of(step, value_at(matrix, row, step.column), routes.listed)
        if branch != SPREAD:
            stack[height].place = step.first_child + branch
            height += 1
            continue
        best, promise = height, 0
        for child in range(step.first_child, step.first_child + step.n_children):
            if steps[child].share > 0:
                stack[height] = Visit(child, visit.share * steps[child].share)
                if promise_of(stack[height], bounds) > promise:
                    best, promise = height, promise_of(stack[height], bounds)
                height += 1
        if best < height:
            stack[best], stack[height - 1] = stack[height - 1], stack[best]
    return n_visits
