# The records that CART's kernels share, and the rule for ties.

cdef const double NO_GAIN = -1.0
# A gain this far below another cannot tie with it.
cdef const double SAFE_SHARE = 0.999
cdef const double SAFE_NOISES = 4

globals().update(SAFE_SHARE=SAFE_SHARE, SAFE_NOISES=SAFE_NOISES)

cpdef enum:
    MOST_IDLE = 16  # splits without gain on one path, after which such nodes are halved

# The fields of a run's or a bin's line of sums: its rows, its weight, and then its slots.
cpdef enum:
    ROWS
    WEIGHT
    SLOTS


cdef struct Node:
    double weight
    double impurity
    double mean  # of the target or of the second class; for absolute error, the median
    double curvature  # a gain is at most curvature x excess^2 x (1/left + 1/right weight)
    double lowest, highest  # monotonic constraints keep the mean between these
    double tie, noise  # gains within tie x gain + noise are equal
    double leader  # the best gain in any column so far
    uint64_t seed
    int32_t parent  # -1 for a root
    int32_t depth
    int32_t start, stop
    int32_t feature  # -1 for a leaf
    int32_t low, high  # the bins, ranks or rows that hold the values on either side of a cut
    int32_t first_listed, n_listed  # the categories of a subset, as a range of the listed ones
    int8_t blank_side  # -1 if the node saw no blank in its column
    uint8_t idle  # how many splits above it had no gain, up to MOST_IDLE
    uint8_t open  # whether it may be split
    uint8_t is_given  # whether its split is a prefix's, which `low` then numbers


# The same for NumPy, in which the binned grower holds its levels. A test compares the two.
NODE = np.dtype(
    [(name, "f8") for name in "weight impurity mean curvature lowest highest".split()]
    + [("tie", "f8"), ("noise", "f8"), ("leader", "f8"), ("seed", "u8")]
    + [(name, "i4") for name in "parent depth start stop feature low high".split()]
    + [("first_listed", "i4"), ("n_listed", "i4")]
    + [("blank_side", "i1"), ("idle", "u1"), ("open", "?"), ("is_given", "?")],
    align=True,
)


# One category of a subset. For NumPy, these are the rows of an int32 array.
cdef struct Listed:
    int32_t node, code, side


# As `Settings` in records.py, which says what they mean.
cdef struct Settings:
    int criterion
    intp min_split_rows, min_leaf_rows
    double min_leaf_weight, min_gain, lightest_row, l2, rare_rows, category_cost
    bint weighted, tries_every_subset
    const double* xlogx


# A scan's best cut, and its position among what was scanned.
cdef struct BestCut:
    double gain
    intp at


cdef int read_settings(Settings* settings, given, intp n_rows, Memory memory) except -1:
    settings.criterion, settings.weighted = given.criterion, given.weighted
    # No table has so many rows as these limits are held to.
    settings.min_split_rows = min(given.min_split_rows, BLANK_RANK)
    settings.min_leaf_rows = max(min(given.min_leaf_rows, BLANK_RANK), 1)
    settings.min_leaf_weight, settings.min_gain = given.min_leaf_weight, given.min_gain
    settings.lightest_row, settings.l2 = given.lightest_row, given.l2
    settings.rare_rows, settings.category_cost = given.rare_rows, given.category_cost
    settings.tries_every_subset, settings.xlogx = given.tries_every_subset, NULL
    if len(given.xlogx):
        require(len(given.xlogx) > n_rows, "a logarithm for every count")
        settings.xlogx = <const double*>memory.read(given.xlogx, FLOAT64, len(given.xlogx))
    return 0


cdef Node* borrow_nodes(nodes, Memory memory) except NULL:
    if nodes.dtype != NODE:
        raise TypeError(f"A kernel got {nodes.dtype} for its nodes.")
    return <Node*>memory.write(nodes.view(np.uint8), UINT8, len(nodes) * sizeof(Node))


cdef int check_ranges(const Node* nodes, intp n_nodes, intp n_places) except -1:
    cdef intp at
    for at in range(n_nodes):
        require(0 <= nodes[at].start <= nodes[at].stop <= n_places, "nodes within its rows")
    return 0


cdef inline intp count_slots(intp n_classes) noexcept nogil:
    return n_classes if n_classes > 2 else 1


cdef inline intp size_of(const Node* node) noexcept nogil:
    return node.stop - node.start


cdef inline double bar_above(const Node* node, double gain) noexcept nogil:
    """The gain that is better than `gain` by more than rounding."""
    return gain + gain * node.tie + node.noise


cdef inline bint ties_with(const Node* node, double gain, double best) noexcept nogil:
    return gain >= 0 and bar_above(node, gain) >= best


cdef inline bint beats(const Node* node, double gain, double best, bint is_lower) noexcept nogil:
    return ties_with(node, gain, best) and (is_lower or gain > bar_above(node, best))


cdef inline double bar_below(const Node* node, double gain) noexcept nogil:
    """Where a scan can start, once some split is known to reach `gain`.

    Each thread knows only the gains of its own columns. Whichever it starts from, some column
    reaches that, and this margin is far wider than a tie, so the chosen split is the same.
    """
    return gain * SAFE_SHARE - SAFE_NOISES * node.noise


cdef inline double right_weight_of(const Node* node, double left_weight) noexcept nogil:
    return max(node.weight - left_weight, node.weight * EPSILON)


cdef inline bint has_heavy_sides(
    const Node* node, double left_weight, const Settings* settings
) noexcept nogil:
    return min(left_weight, right_weight_of(node, left_weight)) >= settings.min_leaf_weight


cdef inline double clipped(double value, double lowest, double highest) noexcept nogil:
    return min(max(value, lowest), highest)


cdef inline bint is_monotonic(
    const Node* node, double left_value, double right_value, int direction
) noexcept nogil:
    """Whether both sides keep to the node's bounds, and rise (1) or fall (-1) as they must."""
    cdef double slack = node.tie * (fabs(right_value - left_value) + 1e-4 * fabs(node.mean))
    return (
        direction * (right_value - left_value) >= -slack
        and min(left_value, right_value) >= node.lowest - slack
        and max(left_value, right_value) <= node.highest + slack
    )


cdef void bound_children(const Node* parent, Node* left, Node* right, int direction) noexcept nogil:
    """See monotonic.py."""
    cdef double middle = clipped((left.mean + right.mean) / 2, parent.lowest, parent.highest)
    left.lowest = middle if direction < 0 else parent.lowest
    left.highest = middle if direction > 0 else parent.highest
    right.lowest = middle if direction > 0 else parent.lowest
    right.highest = middle if direction < 0 else parent.highest
