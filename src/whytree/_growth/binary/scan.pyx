# What one thread needs to search a node's columns, and the choice among their best splits.

# A column's best split. A cut falls between the bins or ranks `low` and `high`; a subset's sides
# are in `Scan.sides`, for the first `n_filled` of `Scan.filled`.
cdef struct Choice:
    double gain
    int32_t low, high, n_filled
    int8_t blank_side


cdef struct Scan:
    Settings settings
    BinLayout layout
    const int64_t* directions  # by column: its monotonic constraint
    Medians* medians  # NULL but for absolute error
    uint32_t* in_turn  # 0, 1, 2 and so on, for each line of a column
    # Of the node at hand.
    intp n_slots, width
    double* sums  # by slot, if there are several
    const double* means  # NULL but for vectors, whose `sums` are 0
    Choice* choices  # by column
    uint32_t* filled  # from each column's first line on: its bins that hold rows
    uint8_t* sides  # likewise: the side of each of those
    double* left  # the line of the left side that is being tried
    # By run, for the search of subsets.
    double* totals  # lines
    int64_t* order  # `sort key << 32 | run`
    uint8_t* trial  # its side in the subset that is being tried


cdef int set_up_scan(
    Scan* scan,
    const Settings* settings,
    const BinLayout* layout,
    intp n_slots,
    directions,
    Memory memory,
) except -1:
    cdef intp at, most_runs = most_lines(layout, True), longest = most_lines(layout, False)
    scan.settings, scan.layout, scan.medians, scan.means = settings[0], layout[0], NULL, NULL
    if directions is None:
        scan.directions = <int64_t*>memory.zeros(layout.n_columns, sizeof(int64_t))
    else:
        scan.directions = <const int64_t*>memory.read(directions, INT64, layout.n_columns)
    scan.in_turn = <uint32_t*>memory.empty(longest, sizeof(uint32_t))
    for at in range(longest):
        scan.in_turn[at] = at
    scan.n_slots, scan.width = n_slots, line_width(n_slots)
    scan.sums = <double*>memory.zeros(n_slots, sizeof(double))
    scan.choices = <Choice*>memory.zeros(layout.n_columns, sizeof(Choice))
    scan.filled = <uint32_t*>memory.empty(layout.n_lines, sizeof(uint32_t))
    scan.sides = <uint8_t*>memory.empty(layout.n_lines, 1)
    scan.left = new_lines(1, scan.width, memory)
    scan.totals = new_lines(most_runs, scan.width, memory)
    scan.order = <int64_t*>memory.empty(most_runs, sizeof(int64_t))
    scan.trial = <uint8_t*>memory.empty(most_runs, 1)
    return 0


cdef inline double gain_of_classes(
    const Scan* scan, const Node* node, const double* left, double left_weight
) noexcept nogil:
    if scan.means:
        return gain_of_vectors(
            left, left_weight, scan.means, scan.n_slots, node, scan.settings.criterion
        )
    return binary_gain(
        left,
        left_weight,
        scan.sums,
        scan.n_slots,
        node.weight,
        node.impurity,
        scan.settings.criterion,
        scan.settings.xlogx,
    )


cdef inline double weight_per_gain_of(const Scan* scan, const Node* node) noexcept nogil:
    """The least weight that must cross a cut to raise its gain by 1."""
    if scan.means:
        return 0
    return 1 / steepest_slope(scan.settings.criterion, node.weight, scan.settings.lightest_row)


cdef void take_choice(Scan* scan, const Scan* other, Node* node, intp column) noexcept nogil:
    """Copy what another thread found in a column."""
    cdef const Choice* choice = &other.choices[column]
    cdef intp first = scan.layout.starts[column]
    node.leader = max(node.leader, choice.gain)
    if other == scan:
        return
    scan.choices[column] = choice[0]
    if scan.layout.is_category[column] and choice.gain >= 0:
        memcpy(scan.filled + first, other.filled + first, choice.n_filled * sizeof(uint32_t))
        memcpy(scan.sides + first, other.sides + first, choice.n_filled)


cdef intp best_column(
    const Scan* scan, const Node* node, const intp* columns, intp n_columns
) noexcept nogil:
    """The lowest of `columns` that ties with the node's leader, or -1."""
    cdef intp at, column, winner = -1
    if bar_above(node, node.leader) >= scan.settings.min_gain:
        for at in range(n_columns):
            column = columns[at]
            if ties_with(node, scan.choices[column].gain, node.leader) and not 0 <= winner < column:
                winner = column
    return winner
