# The split search of ID3 and C4.5: a branch per category, or a cut of an ordered column.
#
# Scores come from the items whose value is known, and are divided by the weight of all items.
# Unlike CART's, these gains are therefore per unit of weight, as textbooks print them.

cdef const double J48_GAP = 1e-5  # J48 does not cut between values that are closer than this
cdef const double J48_ALLOWANCE = 1e-3  # below the average gain, which a column may still be


# Why a column is, or is not, in the running.
cpdef enum:
    ELIGIBLE
    ONE_VALUE
    TOO_SMALL
    BELOW_MDL_COST
    BELOW_AVERAGE


cdef struct BranchCandidate:
    double gain
    double split_info
    double mdl_cost  # already taken off the gain
    double low  # the values on either side of a cut; NaN without one
    double high
    int status


cdef struct BranchSettings:
    int criterion
    bint by_ratio  # C4.5; otherwise ID3
    bint j48
    intp n_classes
    intp n_present_classes
    double two_branches  # the weight that at least two branches must reach
    double every_branch  # the weight that each branch must reach
    double min_gain


cdef struct BranchColumn:
    bint is_categorical
    bint is_many_valued
    const double* values  # by rank
    intp n_values


# The search of one node, in one column after another.
cdef struct BranchScan:
    const BranchSettings* settings
    const int32_t* classes  # by item
    const double* weights
    double* branch  # room for the class sums of one branch
    double weight  # of the node
    # Of the items that are known in this column:
    const int64_t* cells
    intp n_known
    double* known  # their class sums
    double known_weight
    double lightest
    double whole  # the weight that the split information is of


cdef inline double bits_of_share(double share) noexcept nogil:
    return -share * log2(share) if 0 < share < 1 else 0.0


cdef inline double margin_over(double gain, const BranchSettings* settings) noexcept nogil:
    return J48_EPSILON if settings.j48 else TIE * fabs(gain) + NOISE


cdef inline double gain_per_weight(const BranchScan* scan, double gain) noexcept nogil:
    gain /= scan.weight
    if scan.settings.j48:
        return 0.0 if gain * scan.known_weight < J48_EPSILON else gain
    return 0.0 if gain < NOISE else gain


cdef BranchCandidate scan_branches(
    BranchScan* scan, const BranchColumn* column, const int64_t* cells, intp n_cells
) noexcept nogil:
    cdef BranchCandidate best = BranchCandidate(0, 0, 0, NAN, NAN, ONE_VALUE)
    if not n_cells or is_constant(cells, n_cells):
        return best
    scan.cells, scan.n_known = cells, count_known(cells, n_cells)
    if is_constant(cells, scan.n_known):
        return best

    cdef double weight, known_weight = 0, lightest = scan.weight
    cdef int64_t cell
    memset(scan.known, 0, scan.settings.n_classes * sizeof(double))
    for cell in cells[:scan.n_known]:
        weight = scan.weights[row_of(cell)]
        scan.known[scan.classes[row_of(cell)]] += weight
        known_weight += weight
        lightest = min(lightest, weight)
    scan.known_weight, scan.lightest, scan.whole = known_weight, lightest, known_weight
    if scan.settings.j48:  # which counts the blanks as one more branch of the split information
        scan.whole = scan.weight
        best.split_info = bits_of_share(1 - known_weight / scan.weight)
    if column.is_categorical:
        score_branch_per_category(scan, &best)
    else:
        score_branch_cuts(scan, column.values, &best)
    return best


cdef void score_branch_per_category(const BranchScan* scan, BranchCandidate* best) noexcept nogil:
    cdef const BranchSettings* settings = scan.settings
    cdef intp item, rank, position = 0, n_large = 0, n_classes = settings.n_classes
    cdef double weight, smallest = scan.weight
    cdef double gain = scan.known_weight * class_impurity(
        scan.known, n_classes, scan.known_weight, settings.criterion
    )
    while position < scan.n_known:
        memset(scan.branch, 0, n_classes * sizeof(double))
        weight, rank = 0, rank_of(scan.cells[position])
        while position < scan.n_known and rank_of(scan.cells[position]) == rank:
            item = row_of(scan.cells[position])
            scan.branch[scan.classes[item]] += scan.weights[item]
            weight += scan.weights[item]
            position += 1
        gain -= weight * class_impurity(scan.branch, n_classes, weight, settings.criterion)
        best.split_info += bits_of_share(weight / scan.whole)
        n_large += weight >= settings.two_branches
        smallest = min(smallest, weight)
    best.gain = gain_per_weight(scan, gain)
    best.status = ELIGIBLE if n_large >= 2 and smallest >= settings.every_branch else TOO_SMALL


cdef void score_branch_cuts(
    const BranchScan* scan, const double* values, BranchCandidate* best
) noexcept nogil:
    cdef const BranchSettings* settings = scan.settings
    cdef int criterion = settings.criterion
    cdef intp position, item, rank, next_rank, n_cuts = 0, n_classes = settings.n_classes
    cdef double known_weight = scan.known_weight
    cdef double least_side = max(settings.two_branches, settings.every_branch)
    if settings.j48:
        least_side = max(
            least_side, min(25.0, 0.1 * known_weight / settings.n_present_classes) - J48_EPSILON
        )
    cdef double impurity = class_impurity(scan.known, n_classes, known_weight, criterion)
    cdef double weight_per_gain = scan.weight / steepest_slope(
        criterion, known_weight, scan.lightest
    )
    cdef double here, left_weight = 0, next_chance = 0, best_weight = 0, gain = 0
    cdef double bar = J48_EPSILON if settings.j48 else -1.0
    cdef double* left = scan.branch
    memset(left, 0, n_classes * sizeof(double))
    for position in range(scan.n_known - 1):
        item = row_of(scan.cells[position])
        left[scan.classes[item]] += scan.weights[item]
        left_weight += scan.weights[item]
        rank, next_rank = rank_of(scan.cells[position]), rank_of(scan.cells[position + 1])
        if rank == next_rank or min(left_weight, known_weight - left_weight) < least_side:
            continue
        if settings.j48 and not values[rank] + J48_GAP < values[next_rank]:
            continue
        n_cuts += 1
        if left_weight < next_chance:
            continue
        here = INFINITY
        if criterion == ENTROPY:
            here = entropy_gain_ceiling(left, left_weight, scan.known, n_classes, known_weight)
            here /= scan.weight
        if here > bar:
            here = binary_gain(
                left, left_weight, scan.known, n_classes, known_weight, impurity, criterion, NULL
            )
            here = gain_per_weight(scan, here)
        if here > bar:
            gain, best_weight = here, left_weight
            bar = gain + margin_over(gain, settings)
            best.low, best.high = values[rank], values[next_rank]
        next_chance = left_weight + (bar - here) * weight_per_gain

    if n_cuts == 0:
        best.status = TOO_SMALL
        return
    best.split_info += (
        bits_of_share(best_weight / scan.whole)
        + bits_of_share((known_weight - best_weight) / scan.whole)
    )
    if settings.j48:  # the price of choosing among the cuts (Quinlan 1996)
        best.mdl_cost = log2(n_cuts) / scan.weight
    best.gain = gain - best.mdl_cost
    best.status = BELOW_MDL_COST if settings.j48 and best.gain < J48_EPSILON else ELIGIBLE


cdef intp choose_branch_column(
    const BranchSettings* settings,
    const BranchColumn* columns,
    BranchCandidate* candidates,
    intp n_columns,
    double* average,
) noexcept nogil:
    """The column to split on, or -1. For C4.5, it also writes the average gain."""
    cdef double score, total = 0, least_gain = -INFINITY, best = settings.min_gain
    cdef intp column, count = 0, chosen = -1
    cdef BranchCandidate* candidate
    if settings.by_ratio:
        for column in range(n_columns):
            if candidates[column].status == ELIGIBLE and not columns[column].is_many_valued:
                total += candidates[column].gain
                count += 1
        average[0] = total / count if count else INFINITY
        least_gain = average[0] - (J48_ALLOWANCE if settings.j48 else margin_over(total, settings))

    for column in range(n_columns):
        candidate = &candidates[column]
        if candidate.status != ELIGIBLE:
            continue
        score = candidate.gain
        if score < least_gain:
            candidate.status = BELOW_AVERAGE
            continue
        if settings.by_ratio:
            score = score / candidate.split_info if candidate.split_info > 0 else 0.0
        if score > best + margin_over(best, settings):
            chosen, best = column, score
    return chosen
