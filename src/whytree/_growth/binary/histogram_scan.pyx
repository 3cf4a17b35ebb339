# Choosing a node's split from its histogram, by the same rules as the scans of cells.


cdef void describe_lines(
    Scan* scan, Node* node, const double* histogram, intp n_lines, double centre, bint is_classes
) noexcept nogil:
    """Fill in a node, and its class weights if there are three or more, from its first column.

    It serves lookahead and boosting, whose criteria are VARIANCE, ERRORS and RIDGE.
    """
    cdef double mean, n_rows = 0, weight = 0, amount = 0, squares = 0
    cdef const double* line
    cdef intp code, slot
    clear_floats(scan.sums, scan.n_slots)
    for code in range(n_lines):
        line = histogram + code * scan.width
        if line[ROWS] == 0:
            continue  # whatever else it holds is left over from rounding
        n_rows += line[ROWS]
        weight += line[WEIGHT]
        amount += line[SLOTS]
        squares += line[SQUARES]
        if scan.n_slots > 1:
            for slot in range(scan.n_slots):
                scan.sums[slot] += line[SLOTS + slot]
    node.stop = node.start + <int32_t>n_rows
    node.weight, node.leader, node.tie = weight, NO_GAIN, 4 * NOISE
    node.mean, node.impurity = centre, 0
    if weight <= 0:
        return
    node.mean = mean = centre + amount / weight
    node.noise = NOISE * (weight if is_classes else fabs(squares))
    node.curvature = 2 if is_classes else 1
    if scan.n_slots > 1:
        node.impurity = class_impurity(scan.sums, scan.n_slots, weight, scan.settings.criterion)
    elif scan.settings.criterion == ERRORS:
        node.impurity = max(min(mean, 1 - mean) + GINI_SHARE * 2 * mean * (1 - mean), 0.0)
    else:
        node.impurity = node.curvature * max(squares - square(amount) / weight, 0.0) / weight


cdef void scan_histogram(
    Scan* scan,
    Node* node,
    const double* histogram,
    double centre,
    const intp* columns,
    intp n_columns,
) noexcept nogil:
    """Write the best split of each of `columns`."""
    cdef const double* lines
    cdef intp at
    for at in range(n_columns):
        lines = histogram + scan.layout.starts[columns[at]] * scan.width
        list_filled(scan, columns[at], lines)
        scan_column(scan, node, columns[at], lines, centre)


cdef inline intp list_filled(Scan* scan, intp column, const double* lines) noexcept nogil:
    """List the column's bins that hold rows, and return how many."""
    cdef uint32_t* filled = scan.filled + scan.layout.starts[column]
    cdef intp n_filled = write_filled(lines, scan.width, count_lines(&scan.layout, column), filled)
    scan.choices[column].n_filled = n_filled
    return n_filled


cdef inline intp write_filled(
    const double* lines, intp width, intp n_lines, uint32_t* filled
) noexcept nogil:
    cdef intp code, n_filled = 0
    for code in range(n_lines):
        filled[n_filled] = code
        n_filled += lines[code * width + ROWS] > 0
    return n_filled


cdef inline void scan_column(
    Scan* scan, Node* node, intp column, const double* lines, double centre
) noexcept nogil:
    """Write one column's best split, once its filled bins are listed."""
    cdef const uint32_t* filled = scan.filled + scan.layout.starts[column]
    scan_lines(scan, node, column, lines, filled, filled, centre)


cdef void scan_lines(
    Scan* scan,
    Node* node,
    intp column,
    const double* lines,
    const uint32_t* filled,
    const uint32_t* bins,
    double centre,
) noexcept nogil:
    """`filled` numbers the lines that hold rows, and `bins` says which bin each of those is."""
    cdef Choice* best = &scan.choices[column]
    cdef uint8_t* sides = scan.sides + scan.layout.starts[column]
    cdef intp blank_side, n_filled = best.n_filled, blank = count_lines(&scan.layout, column) - 1
    cdef const double* blanks
    cdef BestCut cut
    best.gain = NO_GAIN
    if n_filled < 2:
        return
    cdef bint has_blanks = bins[n_filled - 1] == blank
    cdef double drift = node.mean - centre
    if scan.layout.is_category[column]:
        best.gain = subset_of_bins(scan, node, lines, filled, n_filled, has_blanks, drift, sides)
        best.blank_side = sides[n_filled - 1] if has_blanks else -1
        node.leader = max(node.leader, best.gain)
        return

    # Blanks go left, then right. The cut after the last known bin is "is missing".
    for blank_side in range(0 if has_blanks else 1, 2):
        blanks = lines + filled[n_filled - 1] * scan.width
        if blank_side:
            blanks = NULL
        if scan.n_slots == 1:
            cut = cut_bins_by_excess(
                scan, node, column, lines, filled, n_filled - 2 + blank_side, blanks, drift
            )
        else:
            cut = cut_bins_of_classes(scan, node, lines, filled, n_filled - 2 + blank_side, blanks)
        if beats(node, cut.gain, best.gain, <int32_t>bins[cut.at] < best.low):
            best.gain, best.low, best.high = cut.gain, bins[cut.at], bins[cut.at + 1]
            best.blank_side = blank_side if has_blanks else -1
            node.leader = max(node.leader, cut.gain)


cdef double subset_of_bins(
    Scan* scan,
    const Node* node,
    const double* lines,
    const uint32_t* filled,
    intp n_filled,
    bint has_blanks,
    double drift,
    uint8_t* sides,
) noexcept nogil:
    """Write each filled bin's side, and return the gain. Rare bins are pooled into one run."""
    cdef double rare_rows = scan.settings.rare_rows
    cdef const double* line
    cdef double* total
    cdef intp at, field, n_runs = 0, pool = -1, width = scan.width
    for at in range(n_filled):
        line = lines + filled[at] * width
        if line[ROWS] < rare_rows and pool >= 0:
            total = scan.totals + pool * width
            add_line(total, 1, line, width)
        else:
            total = scan.totals + n_runs * width
            for field in range(width // NARROW):
                memcpy(total + NARROW * field, line + NARROW * field, NARROW * sizeof(double))
            pool = n_runs if line[ROWS] < rare_rows else pool
            n_runs += 1
        total[WEIGHT] = max(total[WEIGHT], 1e-300)  # which subtraction may have lost
        if scan.n_slots == 1:
            total[SLOTS] -= drift * line[WEIGHT]
    if n_runs < 2:
        return NO_GAIN

    cdef double cost = scan.settings.category_cost * (n_runs - 2)
    cdef double gain = best_subset(scan, node, n_runs, has_blanks, sides)
    gain -= cost * node.weight * node.impurity / size_of(node)
    if not gain >= 0:
        return NO_GAIN

    # From sides by run to sides by bin: backwards, since a bin never comes before its run.
    cdef uint8_t first_side = sides[0], pool_side = sides[max(pool, 0)]
    cdef bint joined_pool
    for at in range(n_filled - 1, -1, -1):
        joined_pool = lines[filled[at] * width + ROWS] < rare_rows and at > pool
        n_runs -= not joined_pool
        # The first category names the first branch.
        sides[at] = (pool_side if joined_pool else sides[n_runs]) ^ first_side
    return gain


cdef inline BestCut cut_bins_by_excess(
    const Scan* scan,
    const Node* node,
    intp column,
    const double* lines,
    const uint32_t* movable,
    intp n_movable,
    const double* blanks,
    double drift,
) noexcept nogil:
    cdef const Settings* settings = &scan.settings
    cdef const double* line
    cdef double n_left = 0, left_weight = 0, amount = 0, excess, lead, here
    cdef double weight = node.weight, scale = node.curvature * weight, tilt = 2 * node.mean - 1
    cdef double fewest = settings.min_leaf_rows, most = size_of(node) - fewest
    cdef double bar = bar_below(node, node.leader), whole = tilt * weight
    cdef int criterion = settings.criterion, direction = scan.directions[column]
    cdef BestCut best = BestCut(NO_GAIN, 0)
    cdef bint has_chance = True
    cdef intp at
    if blanks:
        n_left, left_weight, amount = blanks[ROWS], blanks[WEIGHT], blanks[SLOTS]
    for at in range(n_movable):
        line = lines + NARROW * <intp>movable[at]
        n_left += line[ROWS]
        left_weight += line[WEIGHT]
        amount += line[SLOTS]
        if n_left < fewest:
            continue
        if n_left > most:
            break
        excess = amount - drift * left_weight
        if criterion == ERRORS:
            lead = tilt * left_weight + 2 * excess  # of the second class, on the left
            here = (fabs(lead) + fabs(whole - lead) - fabs(whole)) / 2 + GINI_SHARE * weight
            has_chance = here > bar
        elif criterion != RIDGE:
            has_chance = scale * excess * excess > bar * left_weight * (weight - left_weight)
        if (
            has_chance
            and left_weight > 0
            and is_allowed(excess, left_weight, node, settings, direction)
        ):
            here = excess_gain(excess, left_weight, node, settings)
            if here > bar and here >= 0:
                best, bar = BestCut(here, at), bar_above(node, here)
    return best


cdef BestCut cut_bins_of_classes(
    const Scan* scan,
    const Node* node,
    const double* lines,
    const uint32_t* movable,
    intp n_movable,
    const double* blanks,
) noexcept nogil:
    cdef const Settings* settings = &scan.settings
    cdef double* left = scan.left
    cdef double left_weight, here, bar = bar_below(node, node.leader)
    cdef double fewest = settings.min_leaf_rows, most = size_of(node) - fewest
    cdef double weight_per_gain = weight_per_gain_of(scan, node)
    cdef double next_chance = 0  # no lighter left side can pass the bar
    cdef BestCut best = BestCut(NO_GAIN, 0)
    cdef intp at, width = scan.width
    if blanks:
        memcpy(left, blanks, width * sizeof(double))
    else:
        clear_floats(left, width)
    for at in range(n_movable):
        add_line(left, 1, lines + movable[at] * width, width)
        left_weight = left[WEIGHT]
        if left_weight <= next_chance or not fewest <= left[ROWS] <= most:
            continue
        if not has_heavy_sides(node, left_weight, settings):
            continue
        here = gain_or_ceiling(scan, node, left + SLOTS, left_weight, bar)
        if here > bar:
            best, bar = BestCut(here, at), bar_above(node, here)
        next_chance = left_weight + (bar - here) * weight_per_gain
    return best


cdef inline double gain_or_ceiling(
    const Scan* scan, const Node* node, const double* left, double left_weight, double bar
) noexcept nogil:
    """The gain of three or more classes, or a cheaper ceiling if that does not pass the bar."""
    cdef double ceiling = INFINITY
    if scan.means:
        if scan.settings.criterion != VARIANCE:
            ceiling = ceiling_of_vectors(left, left_weight, scan.means, scan.n_slots, node)
    elif scan.settings.criterion == ERRORS:
        ceiling = errors_saved(left, scan.sums, scan.n_slots) + GINI_SHARE * node.weight
    elif scan.settings.criterion == ENTROPY and scan.settings.weighted:
        ceiling = entropy_gain_ceiling(left, left_weight, scan.sums, scan.n_slots, node.weight)
    return gain_of_classes(scan, node, left, left_weight) if ceiling > bar else ceiling
