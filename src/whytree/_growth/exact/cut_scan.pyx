# CART's search for the best cut of an ordered column.

cdef enum:
    BLOCK = 8  # cells that are added up, and ruled out, together


# The cuts between some sorted cells, with the blanks on the left.
cdef struct Sweep:
    const int64_t* cells
    intp n_cells
    const int64_t* blanks
    intp n_blanks
    intp fewest  # cells on the left
    int direction


# The only cut to try: so many known cells on its left, or 0 for any cut.
cdef struct GivenCut:
    intp n_left
    int blank_side


# A block that may hold the best cut, with the sums before it.
cdef struct PendingBlock:
    intp first
    double excess, left_weight, ceiling


cdef void scan_cuts(
    Scan* scan,
    Node* node,
    intp column,
    const int64_t* cells,
    GivenCut given,
    const Rows* rows,
    PendingBlock* pending,
) noexcept nogil:
    """Write the column's best cut, unless it cannot be the winner."""
    cdef Choice* best = &scan.choices[column]
    cdef intp most, blank_side, n_rows = size_of(node), n_known = count_known(cells, n_rows)
    cdef Sweep sweep = Sweep(cells, 0, cells + n_known, 0, 0, scan.directions[column])
    cdef BestCut cut
    # Blanks go left, then right. The cut after the last known value is "is missing".
    for blank_side in range(0 if n_known < n_rows else 1, 2):
        sweep.n_blanks = 0 if blank_side else n_rows - n_known
        sweep.fewest = scan.settings.min_leaf_rows - sweep.n_blanks
        most = min(n_known, n_rows - sweep.n_blanks - scan.settings.min_leaf_rows)
        if given.n_left:
            if n_known < n_rows and blank_side != given.blank_side:
                continue
            sweep.fewest, most = max(sweep.fewest, given.n_left), min(most, given.n_left)
        sweep.n_cells = max(most, 0) + 1
        if scan.medians:
            cut = cut_by_medians(&sweep, node, &scan.settings, scan.medians)
        elif scan.n_slots > 1:
            cut = cut_of_classes(&sweep, node, scan, rows)
        else:
            cut = cut_by_excess(&sweep, node, &scan.settings, rows, pending)
        if cut.gain >= 0 and beats(node, cut.gain, best.gain, rank_of(cells[cut.at]) < best.low):
            best.gain, best.low = cut.gain, rank_of(cells[cut.at])
            best.blank_side = blank_side if n_known < n_rows else -1
            node.leader = max(node.leader, cut.gain)


cdef inline bint ends_run(const int64_t* cells, intp position) noexcept nogil:
    return rank_of(cells[position]) != rank_of(cells[position + 1])


cdef inline BestCut cut_by_excess(
    const Sweep* sweep,
    const Node* node,
    const Settings* settings,
    const Rows* rows,
    PendingBlock* pending,
) noexcept nogil:
    """This is the hot loop. It scores only the few blocks that `rule_out_blocks` leaves."""
    cdef const int64_t* cells = sweep.cells
    cdef const double* amounts = rows.amounts
    cdef const double* weights = rows.weights if settings.weighted else NULL
    cdef double excess = 0, left_weight = 0, here, bar = bar_below(node, node.leader)
    cdef double weight = node.weight, scale = node.curvature * weight
    cdef intp at, index, first, n_pending = 0
    cdef BestCut best = BestCut(NO_GAIN, 0)
    for at in range(sweep.n_blanks):
        excess += amounts[row_of(sweep.blanks[at])]
        left_weight += weights[row_of(sweep.blanks[at])] if weights else 1.0
    pending[0] = PendingBlock(0, excess, left_weight, INFINITY)
    if sweep.n_cells > 2 * BLOCK:
        n_pending = rule_out_blocks(sweep, node, settings, rows, pending, &bar)

    for index in range(n_pending + 1):
        if pending[index].ceiling <= bar:
            continue
        first = pending[index].first
        excess, left_weight = pending[index].excess, pending[index].left_weight
        for at in range(first, first + BLOCK if index < n_pending else sweep.n_cells - 1):
            excess += amounts[row_of(cells[at])]
            left_weight += weights[row_of(cells[at])] if weights else 1.0
            if (
                scale * excess * excess > bar * left_weight * (weight - left_weight)
                and ends_run(cells, at)
                and at + 1 >= sweep.fewest
                and is_allowed(excess, left_weight, node, settings, sweep.direction)
            ):
                here = excess_gain(excess, left_weight, node, settings)
                if here > bar and here >= 0:
                    best, bar = BestCut(here, at), bar_above(node, here)
    return best


cdef intp rule_out_blocks(
    const Sweep* sweep,
    const Node* node,
    const Settings* settings,
    const Rows* rows,
    PendingBlock* pending,
    double* raised_bar,
) noexcept nogil:
    """Add up blocks, keep those whose ceiling passes the bar, and raise it by the cut at their end.

    It starts from the sums in `pending[0]`. Returns how many are kept; one more entry has the cells
    that are left over.
    """
    cdef const int64_t* block = sweep.cells
    cdef const double* amounts = rows.amounts
    cdef const double* weights = rows.weights if settings.weighted else NULL
    cdef double excess = pending.excess, left_weight = pending.left_weight, bar = raised_bar[0]
    cdef double total, spread, block_weight, reach, least_left, least_right, height, sides
    cdef double ceiling, at_end, slope = INFINITY
    cdef intp at, start = 0, n_pending = 0, n_cells = sweep.n_cells
    cdef intp last_fetch = n_cells - BLOCK - CELLS_AHEAD if n_cells > CACHED_ROWS else 0
    if settings.criterion == ENTROPY:
        slope = steepest_slope(ENTROPY, node.weight, settings.lightest_row)
    while start + 2 * BLOCK < n_cells:
        if start < last_fetch:
            for at in range(BLOCK):
                prefetch(amounts + row_of(block[CELLS_AHEAD + at]))
                if weights:
                    prefetch(weights + row_of(block[CELLS_AHEAD + at]))
        total = amounts[row_of(block[0])]
        spread, block_weight = fabs(total), BLOCK
        for at in range(1, BLOCK):
            total += amounts[row_of(block[at])]
            spread += fabs(amounts[row_of(block[at])])
        if weights:
            block_weight = weights[row_of(block[0])]
            for at in range(1, BLOCK):
                block_weight += weights[row_of(block[at])]
        # To get further from 0 than this and back, the excess would need a greater spread.
        reach = fabs(excess + total / 2) + spread / 2
        least_left = left_weight + settings.lightest_row
        least_right = right_weight_of(node, left_weight + block_weight)
        height = node.curvature * reach * reach * (least_left + least_right)
        sides = least_left * least_right
        if (
            height > bar * sides
            and not is_constant(block, BLOCK + 1)
            and start + BLOCK >= sweep.fewest
        ):
            at_end = excess_gain(excess + total, left_weight + block_weight, node, settings)
            ceiling = min(height / sides, at_end + slope * block_weight)
            if ends_run(block, BLOCK - 1) and is_allowed(
                excess + total, left_weight + block_weight, node, settings, sweep.direction
            ):
                bar = max(bar, bar_below(node, at_end))
            pending[n_pending] = PendingBlock(start, excess, left_weight, ceiling)
            n_pending += 1
        excess += total
        left_weight += block_weight
        start, block = start + BLOCK, block + BLOCK
    pending[n_pending], raised_bar[0] = PendingBlock(start, excess, left_weight, INFINITY), bar
    return n_pending


cdef inline double add_to_slots(
    double* slots, const Rows* rows, const double* weights, intp place
) noexcept nogil:
    """Returns the row's weight."""
    cdef double weight = weights[place] if weights else 1.0
    if cython.unlikely(rows.vectors != NULL):
        add_vector(slots, rows, place)
    else:
        slots[rows.slots[place]] += weight
    return weight


cdef BestCut cut_of_classes(
    const Sweep* sweep, const Node* node, const Scan* scan, const Rows* rows
) noexcept nogil:
    """Or of vectors."""
    cdef const Settings* settings = &scan.settings
    cdef const int64_t* cells = sweep.cells
    cdef const double* weights = rows.weights if settings.weighted else NULL
    cdef double* left = scan.left
    cdef double here, left_weight = 0, bar = bar_below(node, node.leader)
    cdef double weight_per_gain = weight_per_gain_of(scan, node)
    cdef double next_chance = settings.min_leaf_weight  # no lighter left side can pass the bar
    cdef BestCut best = BestCut(NO_GAIN, 0)
    cdef intp at
    clear_floats(left, scan.width)
    for at in range(sweep.n_blanks):
        left_weight += add_to_slots(left, rows, weights, row_of(sweep.blanks[at]))
    for at in range(sweep.n_cells - 1):
        left_weight += add_to_slots(left, rows, weights, row_of(cells[at]))
        if left_weight < next_chance or not ends_run(cells, at):
            continue
        if at + 1 < sweep.fewest or not has_heavy_sides(node, left_weight, settings):
            continue
        here = gain_or_ceiling(scan, node, left, left_weight, bar)
        if here > bar:
            best, bar = BestCut(here, at), bar_above(node, here)
        next_chance = left_weight + (bar - here) * weight_per_gain
    return best


# A side's weight, its weight above the node's median less that below, and its weight at the median.
cdef struct Balance:
    double weight, lean, at_median


cdef inline void add_to_balance(Balance* side, const Medians* medians, intp place) noexcept nogil:
    cdef double weight = medians.weights[place]
    cdef int sign = sign_of(medians.distances[place])
    side.weight += weight
    side.lean += weight * sign
    side.at_median += weight * (sign == 0)


cdef BestCut cut_by_medians(
    const Sweep* sweep, const Node* node, const Settings* settings, Medians* medians
) noexcept nogil:
    cdef Balance whole = Balance(0, 0, 0), left = Balance(0, 0, 0)
    cdef BestCut best = BestCut(NO_GAIN, 0)
    cdef double here, next_chance = 0, bar = bar_below(node, node.leader)
    # A row that crosses the cut adds no more to the gain than its weight x the targets' range.
    cdef double widest = medians.distances[node.stop - 1] - medians.distances[node.start]
    cdef intp at, n_moved = 0
    clear_left(medians, node)
    move_all_left(medians, node, sweep.blanks, sweep.n_blanks)
    for at in range(node.start, node.stop):
        add_to_balance(&whole, medians, at)
    for at in range(sweep.n_blanks):
        add_to_balance(&left, medians, row_of(sweep.blanks[at]))
    for at in range(sweep.n_cells - 1):
        add_to_balance(&left, medians, row_of(sweep.cells[at]))
        if left.weight < next_chance or not ends_run(sweep.cells, at):
            continue
        if at + 1 < sweep.fewest or not has_heavy_sides(node, left.weight, settings):
            continue
        here = 0  # if the node's median is that of both sides, as when most targets are equal
        if (
            sweep.direction
            or fabs(left.lean) > left.at_median
            or fabs(whole.lean - left.lean) > whole.at_median - left.at_median
        ):
            move_all_left(medians, node, sweep.cells + n_moved, at + 1 - n_moved)
            here, n_moved = median_gain(medians, node), at + 1
        if here > bar and (
            not sweep.direction
            or is_monotonic(
                node,
                median_of_side(medians, node, False),
                median_of_side(medians, node, True),
                sweep.direction,
            )
        ):
            best, bar = BestCut(here, at), bar_above(node, here)
        next_chance = left.weight + (bar - here) / widest
    return best


cdef GivenCut even_cut(const int64_t* cells, intp n_cells) noexcept nogil:
    """The cut that is nearest to the middle, with the blanks on the right."""
    cdef intp position, n_left = 0
    for position in range(1, min(count_known(cells, n_cells) + 1, n_cells)):
        if fabs(2 * position - n_cells) < fabs(2 * n_left - n_cells):
            if ends_run(cells, position - 1):
                n_left = position
    return GivenCut(n_left, 1)


cdef GivenCut drawn_cut(
    const int64_t* cells, const Node* node, intp column, const EncodedRows* matrix, const Rows* rows
) noexcept nogil:
    """The cells below a threshold that is uniform over the node's range, and a side for blanks."""
    cdef uint64_t seed = column_seed(node, column)
    cdef intp middle, n_known = count_known(cells, size_of(node)), low = 0, high = n_known - 1
    if is_constant(cells, n_known):
        return GivenCut(n_known, 1)  # "is missing"
    cdef double value, share = uniform(seed, 0)
    cdef double lowest = value_at(matrix, rows.order[row_of(cells[low])], column)
    cdef double highest = value_at(matrix, rows.order[row_of(cells[high])], column)
    cdef double threshold = lowest * (1 - share) + highest * share
    if not isfinite(threshold):  # an infinite range has no uniform draw, so take a row's value
        threshold = value_at(matrix, rows.order[row_of(cells[<intp>(share * n_known)])], column)
    threshold = max(threshold, lowest)
    while high - low > 1:
        middle = (low + high) >> 1
        value = value_at(matrix, rows.order[row_of(cells[middle])], column)
        if value <= threshold and value < highest:
            low = middle
        else:
            high = middle
    return GivenCut(high, uniform(seed, 1) < 0.5)
