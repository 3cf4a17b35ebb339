# Summing up a node, and laying out its rows' amounts for the scans.

cdef struct Rows:
    intp n_places, n_classes
    intp n_numbers  # in a vector
    # By row. Two of the next three are NULL.
    const double* vectors
    const int32_t* classes
    const double* numbers
    const double* row_weights
    # By place: its row, and what that adds to its node's sums.
    uint32_t* order
    uint16_t* slots
    double* amounts
    double* weights


@cython.final
cdef class PlacedRows:
    """The rows of one tree. `order` has the row at each place, and is changed as nodes split."""

    cdef Memory memory
    cdef Rows rows
    cdef Settings settings
    cdef intp n_table_rows

    def __cinit__(self, order, scaled, intp n_classes):
        cdef Memory memory = Memory()
        cdef Rows* rows = &self.rows
        cdef intp at, n_places = len(order), n_rows = len(scaled.weights)
        require(0 <= n_classes <= 1 << 16, "at most 65,536 classes")
        self.memory, self.n_table_rows = memory, n_rows
        read_settings(&self.settings, scaled.settings, n_places, memory)
        rows.n_places, rows.n_classes, rows.n_numbers = n_places, n_classes, 1
        rows.order = borrow_order(order, n_rows, memory)
        rows.row_weights = <const double*>memory.read(scaled.weights, FLOAT64, n_rows)
        if n_classes:
            target = np.require(scaled.target, np.int32, ["C", "A"])
            rows.classes = <const int32_t*>memory.read(target, INT32, n_rows)
            for at in range(n_places):
                if not 0 <= rows.classes[rows.order[at]] < n_classes:
                    require(False, "known classes")
        elif scaled.target.ndim == 2:
            rows.n_numbers = scaled.target.shape[1]
            require(rows.n_numbers > 1, "several outputs")
            rows.vectors = <const double*>memory.read(
                scaled.target, FLOAT64, n_rows * rows.n_numbers
            )
        else:
            rows.numbers = <const double*>memory.read(scaled.target, FLOAT64, n_rows)
        rows.slots = <uint16_t*>memory.zeros(n_places, sizeof(uint16_t))
        rows.amounts = rows.weights = <double*>memory.empty(n_places, sizeof(double))
        if n_classes <= 2:
            rows.amounts = <double*>memory.empty(n_places, rows.n_numbers * sizeof(double))
        for at in range(n_places):
            rows.weights[at] = 1

    def sum_level(self, level):
        """Fill in a level of nodes that have their ranges, and zeros for their figures."""
        cdef Memory memory = Memory()
        cdef LevelView own = borrow_level(level, self.rows.n_classes, memory)
        cdef intp at
        require(not self.rows.vectors, "one target")
        check_ranges(own.nodes, own.n_nodes, self.rows.n_places)
        with nogil:
            for at in range(own.n_nodes):
                if size_of(&own.nodes[at]):
                    sum_node(
                        &own.nodes[at],
                        own.values + at * own.n_values,
                        own.tallies + at * own.n_tallies,
                        &self.rows,
                        &self.settings,
                    )


cdef uint32_t* borrow_order(order, intp n_rows, Memory memory) except NULL:
    cdef intp at, n_places = len(order)
    cdef uint32_t* rows = <uint32_t*>memory.write(order, UINT32, n_places)
    cdef uint32_t highest = 0
    for at in range(n_places):
        highest = max(highest, rows[at])
    require(not n_places or <intp>highest < n_rows, "rows of its table")
    return rows


# The arrays of a `Level` in records.py.
cdef struct LevelView:
    intp n_nodes, n_values, n_tallies
    Node* nodes
    double* values
    double* tallies


cdef LevelView borrow_level(level, intp n_classes, Memory memory) except *:
    cdef LevelView own
    own.n_nodes, own.n_values, own.n_tallies = len(level.nodes), n_classes or 1, n_classes or 2
    own.nodes = borrow_nodes(level.nodes, memory)
    own.values = <double*>memory.write(level.values, FLOAT64, own.n_nodes * own.n_values)
    own.tallies = <double*>memory.write(level.tallies, FLOAT64, own.n_nodes * own.n_tallies)
    return own


def size_range(values):
    """The least size above 0 among these floats, or else 0, and the greatest."""
    cdef Memory memory = Memory()
    cdef intp at, count = len(values)
    values = np.asarray(values, np.float64)
    if not (values.flags.c_contiguous and values.flags.aligned):
        values = values.copy()
    cdef const uint64_t* bits = <const uint64_t*>memory.read(values, FLOAT64, count)
    cdef uint64_t size, most = 0, below_least = ~most
    for at in range(count):  # sizes are in the order of their bits, and 0 - 1 wraps round
        size = bits[at] & <uint64_t>MAGNITUDE
        below_least, most = min(below_least, size - 1), max(most, size)
    return float_of(below_least + 1), float_of(most)


def describe_level(level, intp n_classes, settings):
    """Fill in nodes whose rows were summed elsewhere.

    For classes, the level has their values. Otherwise the nodes have a weight, mean and impurity.
    """
    cdef Memory memory = Memory()
    cdef LevelView own = borrow_level(level, n_classes, memory)
    cdef Settings limits
    cdef Node* node
    cdef double error
    cdef intp at
    read_settings(&limits, settings, 0, memory)
    for at in range(own.n_nodes):
        node = &own.nodes[at]
        if n_classes:
            describe_classes(
                node, own.values + at * n_classes, own.tallies + at * n_classes, n_classes, &limits
            )
        else:
            error = node.weight * node.impurity
            describe_numbers(node, node.weight, error, error > 0, &limits)


cdef inline void open_if_splittable(
    Node* node, bint is_mixed, const Settings* settings
) noexcept nogil:
    node.feature, node.leader = -1, NO_GAIN
    node.open &= (
        is_mixed
        and size_of(node) >= settings.min_split_rows
        and node.weight >= 2 * settings.min_leaf_weight
    )


cdef void describe_classes(
    Node* node, const double* sums, const double* counts, intp n_classes, const Settings* settings
) noexcept nogil:
    cdef bint is_entropy = settings.criterion == ENTROPY
    cdef double weight = 0
    cdef intp label, n_present = 0
    for label in range(n_classes):
        weight += sums[label]
        n_present += counts[label] > 0
    node.weight = weight
    node.impurity = class_impurity(sums, n_classes, weight, settings.criterion)
    node.tie = TIE
    node.noise = NOISE * weight * (1.0 if is_entropy else node.impurity)
    open_if_splittable(node, n_present > 1, settings)
    if n_classes == 2:  # scanned as a 0/1 target, of whose variance Gini impurity is twice
        node.mean = sums[1] / weight
        # The gain in nats is at most the chi-squared statistic.
        node.curvature = 1 / (sums[0] / weight * node.mean * M_LN2) if is_entropy else 2.0


cdef void describe_numbers(
    Node* node, double weight, double error, bint is_mixed, const Settings* settings
) noexcept nogil:
    """Fill in a node that has its mean, from its weight and its sum of squared errors."""
    node.weight, node.impurity, node.curvature = weight, error / weight, 1
    # A target far from zero was itself rounded, and that must not decide a tie.
    cdef double rounding = 8 * EPSILON * fabs(node.mean) / sqrt(node.impurity) if error > 0 else 0.0
    node.tie = min(max(TIE, rounding), 1e-6)
    node.noise = NOISE * error
    open_if_splittable(node, is_mixed, settings)


cdef void sum_node(
    Node* node, double* values, double* tallies, const Rows* rows, const Settings* settings
) noexcept nogil:
    """Fill in the node, its values and tallies, which must be zeros, and its part of `rows`."""
    if rows.n_classes == 2:
        sum_two_classes(node, values, tallies, rows, settings)
    elif rows.n_classes:
        sum_classes(node, values, tallies, rows, settings)
    elif rows.vectors:
        sum_vectors(node, values, tallies, rows, settings)
    else:
        sum_numbers(node, values, tallies, rows, settings)
        if settings.criterion == POISSON:
            sum_deviances(node, rows)


cdef inline void sum_two_classes(
    Node* node, double* sums, double* counts, const Rows* rows, const Settings* settings
) noexcept nogil:
    """In registers, where one row's sums need not wait for the last's."""
    cdef intp place, label, n_second = 0
    cdef double weight, first = 0, second = 0
    cdef double excess[2]
    for place in range(node.start, node.stop):
        label = rows.classes[rows.order[place]]
        rows.slots[place] = label
        n_second += label
        if settings.weighted:
            weight = rows.row_weights[rows.order[place]]
            rows.weights[place] = weight
            first, second = first + (weight - label * weight), second + label * weight
    counts[0], counts[1] = size_of(node) - n_second, n_second
    sums[0] = first if settings.weighted else counts[0]
    sums[1] = second if settings.weighted else counts[1]
    describe_classes(node, sums, counts, 2, settings)
    if node.open:
        excess[0], excess[1] = -node.mean, sums[0] / node.weight
        for place in range(node.start, node.stop):
            rows.amounts[place] = rows.weights[place] * excess[rows.slots[place]]


cdef inline void sum_classes(
    Node* node, double* sums, double* counts, const Rows* rows, const Settings* settings
) noexcept nogil:
    cdef intp place, label
    for place in range(node.start, node.stop):
        label = rows.classes[rows.order[place]]
        rows.slots[place] = label
        if settings.weighted:
            rows.weights[place] = rows.row_weights[rows.order[place]]
        counts[label] += 1
        sums[label] += rows.weights[place]
    describe_classes(node, sums, counts, rows.n_classes, settings)


cdef inline void sum_numbers(
    Node* node, double* values, double* tallies, const Rows* rows, const Settings* settings
) noexcept nogil:
    # Measuring from one of the node's own targets removes any offset exactly.
    cdef double distance, origin = rows.numbers[rows.order[node.start]]
    cdef double weight = 0, mean = 0, plain_mean = 0, error = 0, plain_error = 0
    cdef bint is_mixed = False
    cdef intp place
    for place in range(node.start, node.stop):
        distance = rows.numbers[rows.order[place]] - origin
        rows.amounts[place] = distance
        if settings.weighted:
            rows.weights[place] = rows.row_weights[rows.order[place]]
        weight += rows.weights[place]
        mean += rows.weights[place] * distance
        plain_mean += distance
        is_mixed |= distance != 0
    mean /= weight
    plain_mean /= size_of(node)

    for place in range(node.start, node.stop):
        distance = rows.amounts[place]
        rows.amounts[place] = rows.weights[place] * (distance - mean)
        error += rows.amounts[place] * (distance - mean)
        plain_error += square(distance - plain_mean)

    values[0] = node.mean = origin + mean
    tallies[0], tallies[1] = origin + plain_mean, plain_error / size_of(node)
    describe_numbers(node, weight, error, is_mixed, settings)


cdef void sum_deviances(Node* node, const Rows* rows) noexcept nogil:
    """Turn a node that was summed up for squared error into one for Poisson deviance."""
    cdef double deviance = 0, spread = 0
    cdef intp place
    if node.mean > 0:
        for place in range(node.start, node.stop):
            deviance += half_deviance(rows.amounts[place], rows.weights[place] * node.mean)
            spread += fabs(rows.amounts[place])
    node.impurity = deviance / node.weight
    node.curvature = 1 / node.mean
    node.noise = NOISE * (deviance + spread / 16)
