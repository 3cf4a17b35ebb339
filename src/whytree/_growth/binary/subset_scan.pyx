# CART's search for the best subset of a categorical column. Blanks are one more category.
#
# For squared error or two classes, the best subset is a prefix of the categories sorted by their
# mean (Breiman et al. 1984, theorem 4.5). Otherwise every subset of up to EXHAUSTIVE_LIMIT
# categories is tried. Above that, the categories are sorted by each slot's mean in turn, and the
# best prefix is improved by moving one category at a time.

cdef enum:
    EXHAUSTIVE_LIMIT = 12
    MOST_SWEEPS = 8


cdef double best_subset(
    Scan* scan, const Node* node, intp n_runs, bint has_blanks, uint8_t* sides
) noexcept nogil:
    """Write the best subset of the runs in `scan.totals` to `sides`, and return its gain."""
    cdef intp slot, n_present = 0
    cdef double gain = NO_GAIN
    for slot in range(scan.n_slots):
        n_present += scan.sums[slot] > 0
    cdef bint is_sortable = n_present <= 2 and scan.settings.criterion not in (POISSON, ABSOLUTE)
    is_sortable &= not scan.means
    if n_runs - has_blanks <= EXHAUSTIVE_LIMIT:
        if scan.settings.tries_every_subset or not is_sortable:
            return try_all_subsets(scan, node, n_runs, sides)
    for slot in range(scan.n_slots):
        if scan.sums[slot] > 0 or scan.n_slots == 1 or scan.means:
            gain = try_prefixes(scan, node, n_runs, slot, gain, sides)
            if is_sortable:
                return gain
    return try_moves(scan, node, n_runs, gain, sides) if gain >= 0 else gain


cdef void clear_trial(Scan* scan, const Node* node, intp n_runs) noexcept nogil:
    """Put every run on the right."""
    cdef intp run
    clear_floats(scan.left, scan.width)
    for run in range(n_runs):
        scan.trial[run] = 1
    if scan.medians:
        clear_left(scan.medians, node)


cdef inline void flip_run(Scan* scan, const Node* node, intp run) noexcept nogil:
    cdef double sign = 1.0 if scan.trial[run] else -1.0
    cdef Medians* medians = scan.medians
    cdef intp at
    scan.trial[run] ^= 1
    add_line(scan.left, sign, scan.totals + run * scan.width, scan.width)
    if medians:
        for at in range(medians.run_starts[run], medians.run_starts[run + 1]):
            move_left(medians, node, row_of(medians.cells[at]), sign)


cdef void set_trial(Scan* scan, const Node* node, intp n_runs, const uint8_t* sides) noexcept nogil:
    cdef intp run
    clear_trial(scan, node, n_runs)
    for run in range(n_runs):
        if not sides[run]:
            flip_run(scan, node, run)


cdef inline double trial_gain(const Scan* scan, const Node* node) noexcept nogil:
    """The gain of the subset being tried, or NO_GAIN if a side is too small."""
    cdef double n_left = scan.left[ROWS], left_weight = scan.left[WEIGHT]
    if (
        min(n_left, size_of(node) - n_left) < scan.settings.min_leaf_rows
        or not has_heavy_sides(node, left_weight, &scan.settings)
        or left_weight <= 0
    ):
        return NO_GAIN
    if scan.medians:
        return median_gain(scan.medians, node)
    if scan.n_slots == 1:
        return excess_gain(scan.left[SLOTS], left_weight, node, &scan.settings)
    return gain_of_classes(scan, node, scan.left + SLOTS, left_weight)


cdef double try_prefixes(
    Scan* scan, const Node* node, intp n_runs, intp slot, double gain, uint8_t* sides
) noexcept nogil:
    """Sort the runs by their mean in `slot`. Write `sides` if a prefix beats `gain`."""
    cdef double here, widest = sqrt(node.impurity) if scan.n_slots == 1 or scan.means else 1.0
    cdef const double* line
    cdef intp run, position, n_left = 0
    for run in range(n_runs):
        line = scan.totals + run * scan.width
        widest = max(widest, fabs(line[SLOTS + slot]) / line[WEIGHT])
    # Means are rounded to 30 bits, so that equal ones keep the order of their categories.
    cdef double scale = (1 << 30) / widest if widest > 0 else 0.0
    for run in range(n_runs):
        line = scan.totals + run * scan.width
        here = line[SLOTS + slot] / line[WEIGHT] * scale + 0.5
        scan.order[run] = cell_of(<int64_t>floor(here) if isfinite(here) else 0, run)
    shell_sort(scan.order, n_runs)

    clear_trial(scan, node, n_runs)
    for position in range(n_runs - 1):
        flip_run(scan, node, row_of(scan.order[position]))
        here = trial_gain(scan, node)
        if here >= 0 and here > bar_above(node, gain):
            gain, n_left = here, position + 1
    for position in range(n_runs if n_left else 0):
        sides[row_of(scan.order[position])] = position >= n_left
    return gain


cdef double try_all_subsets(
    Scan* scan, const Node* node, intp n_runs, uint8_t* sides
) noexcept nogil:
    """Visit the subsets in Gray-code order, in which each differs from the last by one run."""
    cdef double here, gain = NO_GAIN
    cdef intp step
    clear_trial(scan, node, n_runs)
    for step in range(1, 1 << (n_runs - 1)):
        flip_run(scan, node, lowest_bit(step))
        here = trial_gain(scan, node)
        if here >= 0 and here > bar_above(node, gain):
            gain = here
            memcpy(sides, scan.trial, n_runs)
    return gain


cdef double try_moves(
    Scan* scan, const Node* node, intp n_runs, double gain, uint8_t* sides
) noexcept nogil:
    """Move single runs to the other side for as long as that helps."""
    cdef double here, before
    cdef intp run, _sweep
    set_trial(scan, node, n_runs, sides)
    for _sweep in range(MOST_SWEEPS):
        before = gain
        for run in range(n_runs):
            flip_run(scan, node, run)
            here = trial_gain(scan, node)
            if here > bar_above(node, gain):
                gain = here
                sides[run] ^= 1
            else:
                flip_run(scan, node, run)
        if gain == before:
            break
    return gain
