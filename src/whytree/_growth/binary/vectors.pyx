# Targets that are vectors: several outputs, or a teacher's shares of many classes.
#
# A line has a slot for each number, which holds the excess over the node's mean. Impurities and
# gains are sums over the slots. Of the indicators of classes, the variance is Gini impurity, and
# Poisson's deviance is the entropy.


cdef inline intp slots_of(const Rows* rows) noexcept nogil:
    return rows.n_numbers if rows.vectors else count_slots(rows.n_classes)


cdef void sum_vectors(
    Node* node, double* means, double* tallies, const Rows* rows, const Settings* settings
) noexcept nogil:
    cdef intp place, slot, width = rows.n_numbers
    cdef const double* origin = rows.vectors + rows.order[node.start] * width
    cdef const double* own
    cdef double* amounts
    cdef double distance, weight = 0, error = 0, spread = 0, largest = 0
    cdef bint is_mixed = False
    for place in range(node.start, node.stop):
        own = rows.vectors + rows.order[place] * width
        if settings.weighted:
            rows.weights[place] = rows.row_weights[rows.order[place]]
        weight += rows.weights[place]
        for slot in range(width):
            means[slot] += rows.weights[place] * (own[slot] - origin[slot])
            tallies[2 * slot] += own[slot] - origin[slot]
    for slot in range(width):
        means[slot], tallies[2 * slot] = means[slot] / weight, tallies[2 * slot] / size_of(node)
    for place in range(node.start, node.stop):
        own, amounts = rows.vectors + rows.order[place] * width, rows.amounts + place * width
        for slot in range(width):
            distance = own[slot] - origin[slot]
            amounts[slot] = rows.weights[place] * (distance - means[slot])
            error += amounts[slot] * (distance - means[slot])
            spread += fabs(amounts[slot])
            tallies[2 * slot + 1] += square(distance - tallies[2 * slot])
            is_mixed |= distance != 0
    for slot in range(width):
        means[slot] += origin[slot]
        tallies[2 * slot] += origin[slot]
        if tallies[2 * slot + 1] > 0:
            largest = max(largest, fabs(means[slot]))
        tallies[2 * slot + 1] /= size_of(node)
    node.mean = largest  # on which the rounding depends
    describe_numbers(node, weight, error, is_mixed, settings)
    if settings.criterion != VARIANCE:
        node.impurity = impurity_of_vectors(node, means, rows, settings.criterion)
        node.noise = NOISE * (node.impurity * weight + spread)


cdef double impurity_of_vectors(
    const Node* node, const double* means, const Rows* rows, int criterion
) noexcept nogil:
    cdef double deviance = 0
    cdef intp slot, place
    if criterion == ENTROPY:
        return class_impurity(means, rows.n_numbers, 1, ENTROPY)
    for place in range(node.start, node.stop):
        for slot in range(rows.n_numbers):
            if means[slot] > 0:
                deviance += half_deviance(
                    rows.amounts[place * rows.n_numbers + slot], rows.weights[place] * means[slot]
                )
    return deviance / node.weight


cdef inline void add_vector(double* slots, const Rows* rows, intp place) noexcept nogil:
    cdef const double* amounts = rows.amounts + place * rows.n_numbers
    cdef intp slot
    for slot in range(rows.n_numbers):
        slots[slot] += amounts[slot]


cdef inline double gain_of_vectors(
    const double* excess,
    double left_weight,
    const double* means,
    intp n_slots,
    const Node* node,
    int criterion,
) noexcept nogil:
    cdef double on_left, on_right, gain = 0, right_weight = right_weight_of(node, left_weight)
    cdef intp slot
    if criterion == VARIANCE:
        for slot in range(n_slots):
            gain += square(excess[slot])
        return gain * node.weight / (left_weight * right_weight)
    for slot in range(n_slots):
        on_left, on_right = means[slot] * left_weight, means[slot] * right_weight
        if criterion == POISSON:  # whose leaves must not predict 0
            if min(on_left + excess[slot], on_right - excess[slot]) <= TIE * fabs(excess[slot]):
                return NO_GAIN
        if means[slot] > 0:
            gain += half_deviance(excess[slot], on_left) + half_deviance(-excess[slot], on_right)
    return gain / M_LN2 if criterion == ENTROPY else gain


cdef inline double ceiling_of_vectors(
    const double* excess, double left_weight, const double* means, intp n_slots, const Node* node
) noexcept nogil:
    """The chi-squared statistic, which needs no logarithm. No deviance gains more."""
    cdef double ceiling = 0
    cdef intp slot
    for slot in range(n_slots):
        ceiling += square(excess[slot]) / max(means[slot], 1e-300)
    return ceiling * node.weight / (left_weight * right_weight_of(node, left_weight) * M_LN2)
