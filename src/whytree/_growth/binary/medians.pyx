# Absolute error, whose sides are scored by their weighted medians.
#
# A node's rows are placed in the order of their targets, so a place is also a rank. A Fenwick tree
# over the places then gives the weight and the sum of the lowest rows of the left side, and so its
# median, in logarithmic time. The right side is the whole node less the left.

# A gain is a difference of whole errors, so it keeps fewer digits than others.
cdef const double MEDIAN_NOISE = 1e-11


cdef struct FenwickLine:
    double left_weight, left_sum, weight, sum


cdef struct Medians:
    double* distances  # by place: the target less the node's median
    const double* weights
    FenwickLine* tree  # by 1 + rank; line 0, which a Fenwick tree does not use, has the totals
    # For subsets: the node's cells, and where each of their runs starts.
    const int64_t* cells
    intp* run_starts


cdef struct MedianSide:
    double distance, error


cdef void sum_medians(Node* node, const Rows* rows, double* distances) noexcept nogil:
    """Turn a node that was summed up for squared error into one for absolute error."""
    cdef intp place, middle = node.start
    cdef double distance, half = node.weight / 2, below = rows.weights[middle], error = 0
    while below < half * (1 - TIE) and middle + 1 < node.stop:
        middle += 1
        below += rows.weights[middle]
    cdef double median = rows.numbers[rows.order[middle]]
    if below <= half * (1 + TIE) and middle + 1 < node.stop:
        median = (median + rows.numbers[rows.order[middle + 1]]) / 2

    for place in range(node.start, node.stop):
        distance = distances[place] = rows.numbers[rows.order[place]] - median
        error += rows.weights[place] * fabs(distance)
        # Many categories are sorted by their share above the median.
        rows.amounts[place] = rows.weights[place] * sign_of(distance)
    node.mean = median
    node.impurity = error / node.weight
    node.noise = error * max(MEDIAN_NOISE, node.tie / 10)


cdef inline int sign_of(double value) noexcept nogil:
    return <int>(value > 0) - <int>(value < 0)


cdef inline intp line_above(intp line) noexcept nogil:
    return line + (line & -line)


cdef void clear_left(Medians* medians, const Node* node) noexcept nogil:
    """Put all of the node's rows on the right."""
    cdef FenwickLine* tree = medians.tree
    cdef intp line, size = size_of(node)
    cdef double weight, amount
    memset(tree, 0, (size + 1) * sizeof(FenwickLine))
    for line in range(1, size + 1):
        weight = medians.weights[node.start + line - 1]
        amount = weight * medians.distances[node.start + line - 1]
        tree[0].weight += weight
        tree[0].sum += amount
        tree[line].weight += weight
        tree[line].sum += amount
        if line_above(line) <= size:
            tree[line_above(line)].weight += tree[line].weight
            tree[line_above(line)].sum += tree[line].sum


cdef inline void add_to_left(FenwickLine* line, double weight, double amount) noexcept nogil:
    line.left_weight += weight
    line.left_sum += amount


cdef inline void move_left(
    Medians* medians, const Node* node, intp place, double sign
) noexcept nogil:
    """Add a row to the left side or, with a sign of -1, take it away."""
    cdef double weight = sign * medians.weights[place], amount = weight * medians.distances[place]
    cdef intp line = place - node.start + 1
    add_to_left(medians.tree, weight, amount)
    while line <= size_of(node):
        add_to_left(&medians.tree[line], weight, amount)
        line = line_above(line)


cdef void move_all_left(
    Medians* medians, const Node* node, const int64_t* cells, intp n_cells
) noexcept nogil:
    """Add these cells' rows to the left side. Many are quicker to add at once, in linear time."""
    cdef FenwickLine* tree = medians.tree
    cdef intp at, line, place, size = size_of(node)
    cdef double weight
    if 4 * n_cells < size:
        for at in range(n_cells):
            move_left(medians, node, row_of(cells[at]), 1)
        return
    for line in range(size, 0, -1):  # back to each line's own row
        if line_above(line) <= size:
            add_to_left(&tree[line_above(line)], -tree[line].left_weight, -tree[line].left_sum)
    for at in range(n_cells):
        place = row_of(cells[at])
        weight = medians.weights[place]
        add_to_left(tree, weight, weight * medians.distances[place])
        add_to_left(&tree[place - node.start + 1], weight, weight * medians.distances[place])
    for line in range(1, size + 1):
        if line_above(line) <= size:
            add_to_left(&tree[line_above(line)], tree[line].left_weight, tree[line].left_sum)


cdef inline MedianSide side_at(
    const Medians* medians, const Node* node, bint is_right, double share
) noexcept nogil:
    """The distance at which a side reaches this share of its weight, and its error from there."""
    cdef const FenwickLine* line = medians.tree
    cdef double weight = line.weight - line.left_weight if is_right else line.left_weight
    cdef double total = line.sum - line.left_sum if is_right else line.left_sum
    cdef double more, weight_below = 0, sum_below = 0
    cdef intp step = 1, rank = 0, size = size_of(node)
    while 2 * step < size:
        step *= 2
    while step:
        if rank + step < size:
            line = &medians.tree[rank + step]
            more = line.weight - line.left_weight if is_right else line.left_weight
            if weight_below + more < share * weight:
                rank, weight_below = rank + step, weight_below + more
                sum_below += line.sum - line.left_sum if is_right else line.left_sum
        step >>= 1
    cdef double distance = medians.distances[node.start + rank]
    return MedianSide(distance, total - 2 * sum_below - distance * (weight - 2 * weight_below))


cdef double median_gain(const Medians* medians, const Node* node) noexcept nogil:
    cdef double remaining = side_at(medians, node, False, 0.5).error
    remaining += side_at(medians, node, True, 0.5).error
    return max(node.impurity * node.weight - remaining, 0.0)


cdef double median_of_side(const Medians* medians, const Node* node, bint is_right) noexcept nogil:
    cdef double low = side_at(medians, node, is_right, 0.5 - TIE).distance
    return node.mean + (low + side_at(medians, node, is_right, 0.5 + TIE).distance) / 2
