# CART's search of a categorical column's sorted cells, by their runs.


cdef void scan_runs(
    Scan* scan,
    Node* node,
    intp column,
    const int64_t* cells,
    intp n_given,
    bint is_drawn,
    const Rows* rows,
) noexcept nogil:
    """Write the column's best subset, or that of the first `n_given` cells, or a drawn one."""
    cdef Choice* best = &scan.choices[column]
    cdef uint32_t* ranks = scan.filled + scan.layout.starts[column]
    cdef uint8_t* sides = scan.sides + scan.layout.starts[column]
    cdef intp run, n_runs = sum_runs(scan, cells, size_of(node), rows, ranks)
    cdef bint has_blanks = ranks[n_runs - 1] == BLANK_RANK
    cdef double gain
    if is_drawn:
        draw_subset(column_seed(node, column), sides, n_runs)
    for run in range(n_runs if n_given else 0):
        sides[run] = ranks[run] >= rank_of(cells[n_given])
    if is_drawn or n_given:
        set_trial(scan, node, n_runs, sides)
        gain = trial_gain(scan, node)
    else:
        gain = best_subset(scan, node, n_runs, has_blanks, sides)
    if gain >= 0:
        for run in range(n_runs - 1, -1, -1):
            sides[run] ^= sides[0]  # the first category names the first branch
        best.gain, best.n_filled = gain, n_runs
        best.blank_side = sides[n_runs - 1] if has_blanks else -1
        node.leader = max(node.leader, gain)


cdef inline intp sum_runs(
    Scan* scan, const int64_t* cells, intp n_cells, const Rows* rows, uint32_t* ranks
) noexcept nogil:
    """Write each run's line and rank, and return how many there are."""
    cdef double* line = scan.totals
    cdef double weight, amount
    cdef intp place, start, rank, at = 0, n_runs = 0
    while at < n_cells:
        start, rank, weight, amount = at, rank_of(cells[at]), 0, 0
        if scan.n_slots > 1:
            clear_floats(line, scan.width)
        while at < n_cells and rank_of(cells[at]) == rank:
            place = row_of(cells[at])
            weight += rows.weights[place] if scan.settings.weighted else 1.0
            if scan.n_slots == 1:
                amount += rows.amounts[place]
            else:
                add_to_slots(line + SLOTS, rows, rows.weights, place)
            at += 1
        ranks[n_runs], line[ROWS], line[WEIGHT] = rank, at - start, weight
        if scan.n_slots == 1:
            line[SLOTS], line[SQUARES] = amount, 0
        if scan.medians:
            scan.medians.cells = cells
            scan.medians.run_starts[n_runs], scan.medians.run_starts[n_runs + 1] = start, at
        line += scan.width
        n_runs += 1
    return n_runs
