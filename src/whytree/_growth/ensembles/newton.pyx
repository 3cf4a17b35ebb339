# The steps of growing a boosted tree.
#
# A second-order step is a regression on -gradient / hessian with the hessians as weights (Friedman,
# Hastie and Tibshirani 2000), so histograms and scans are those of CART, about a centre of 0.

# It keeps the step finite where a probability has reached 0 or 1.
cdef const double LEAST_CURVATURE = 1e-8
# Of a row. One that is far off has next to no curvature, and its leaf would be too light to grow.
cdef const double MOST_ROW_STEP = 1000

globals().update(LEAST_CURVATURE=LEAST_CURVATURE, MOST_ROW_STEP=MOST_ROW_STEP)


def class_steps(probability, classes, int32_t label, weights, double factor, pairs):
    """Write each row's (hessian, step) for the log loss of one class."""
    cdef Memory memory = Memory()
    cdef intp row, n_rows = len(pairs)
    cdef const double* share = <const double*>memory.read(probability, FLOAT64, n_rows)
    cdef const int32_t* own = <const int32_t*>memory.read(classes, INT32, n_rows)
    cdef const double* weight = <const double*>memory.read(weights, FLOAT64, n_rows)
    cdef Pair* steps = <Pair*>memory.write(pairs, FLOAT64, 2 * n_rows)
    cdef double residual, least, curvature
    with nogil:
        for row in range(n_rows):
            residual = <double>(own[row] == label) - share[row]
            least = max(fabs(residual) * (1 / MOST_ROW_STEP), LEAST_CURVATURE)
            curvature = max(factor * share[row] * (1 - share[row]), least)
            steps[row].weight, steps[row].target = weight[row] * curvature, residual / curvature


cdef void take_step(
    Draft* draft, intp index, double rate, double l2, double max_step
) noexcept nogil:
    """Give a node its value."""
    cdef Node* node = &draft.nodes[index]
    if fabs(node.mean) < TIE * sqrt(node.impurity):
        node.mean = 0  # so that classes which tie stay tied
    cdef double value = rate * node.mean * (node.weight / (node.weight + l2))
    node.impurity *= rate * rate
    values_of(draft, index)[0] = tallies_of(draft, index)[0] = clipped(value, -max_step, max_step)
    tallies_of(draft, index)[1] = node.impurity


cdef void inherit_bounds(Node* node, const Node* parent, int direction) noexcept nogil:
    """As `bound_children` does, but before the sibling is summed up."""
    cdef double sibling, middle, rest = parent.weight - node.weight
    node.lowest, node.highest = parent.lowest, parent.highest
    if direction and rest > 0:
        sibling = (parent.weight * parent.mean - node.weight * node.mean) / rest
        middle = clipped((node.mean + sibling) / 2, parent.lowest, parent.highest)
        if (direction > 0) == (node.start == parent.start):
            node.highest = middle
        else:
            node.lowest = middle


cdef void settle_values(Draft* draft, intp root, const int64_t* directions) noexcept nogil:
    """From its leaves' values, work out the last tree's others, and hold all to the constraints."""
    cdef Node* nodes = draft.nodes
    cdef Node* parent
    cdef double share, value
    cdef intp index
    for index in range(draft.n_nodes - 1, root, -2):  # each pair of siblings, children first
        share = nodes[index].weight / (nodes[index - 1].weight + nodes[index].weight)
        value = (1 - share) * values_of(draft, index - 1)[0] + share * values_of(draft, index)[0]
        values_of(draft, nodes[index].parent)[0] = value
    for index in range(root + 1, draft.n_nodes, 2):
        nodes[index].mean = values_of(draft, index)[0]
        nodes[index + 1].mean = values_of(draft, index + 1)[0]
        parent = &nodes[nodes[index].parent]
        bound_children(parent, &nodes[index], &nodes[index + 1], directions[parent.feature])
    for index in range(root, draft.n_nodes):
        value = clipped(values_of(draft, index)[0], nodes[index].lowest, nodes[index].highest)
        values_of(draft, index)[0] = tallies_of(draft, index)[0] = value


# A tree's leaves, whose values are to be added to the scores of their rows.
cdef struct Scoring:
    const Node* nodes
    const double* values
    intp n_nodes, n_figures
    const uint32_t* order
    double* scores
    intp n_rows, n_blocks


cdef int score_block(void* context, intp block, intp _member) except -1 nogil:
    """For a block of rows, whose scores stay in one core's cache. Each leaf's rows ascend."""
    cdef const Scoring* tree = <Scoring*>context
    cdef uint32_t first = share_start(tree.n_rows, block, tree.n_blocks)
    cdef uint32_t stop = share_start(tree.n_rows, block + 1, tree.n_blocks)
    cdef const Node* node
    cdef intp index, place
    cdef double value
    for index in range(tree.n_nodes):
        node, value = &tree.nodes[index], tree.values[index * tree.n_figures]
        if node.feature < 0:
            for place in range(place_of(tree.order, node, first), place_of(tree.order, node, stop)):
                tree.scores[tree.order[place]] += value
    return 0


cdef inline intp place_of(const uint32_t* order, const Node* node, uint32_t row) noexcept nogil:
    """The node's first place whose row is not below `row`."""
    cdef intp middle, low = node.start, high = node.stop
    if low == high or order[high - 1] < row:
        return high
    while order[low] < row:
        middle = (low + high) >> 1
        if order[middle] < row:
            low = middle + 1
        else:
            high = middle
    return low
