# Impurity and gain, for every learner.
#
# Gini impurity is the variance of a one-hot class, so it shares its formula with squared error.
# Entropy is in bits. Sources: Breiman et al. (1984), chapters 4 and 8; Quinlan (1993), chapter 2.

cpdef enum:
    VARIANCE
    ENTROPY
    POISSON
    ABSOLUTE
    ERRORS  # the weight outside the commonest class
    RIDGE  # squared error, with leaves shrunk by L2

# Many splits make equally many errors, so ERRORS counts this much of Gini impurity to part them.
cdef const double GINI_SHARE = 1e-8

# Two gains tie when they differ by no more than TIE x the gain + NOISE x the terms summed.
cdef const double TIE = 1e-10
cdef const double NOISE = 2e-14
cdef const double EPSILON = 2.220446049250313e-16

globals().update(GINI_SHARE=GINI_SHARE, TIE=TIE, NOISE=NOISE)


cdef inline double square(double x) noexcept nogil:
    return x * x


cdef inline double xlogx(double x, const double* table) noexcept nogil:
    """x log2 x. Where all weights are 1, `table` has it for every count; otherwise it is NULL."""
    if table:
        return table[<intp>(x + 0.5)]
    return x * log2(x) if x > 0 else 0.0


cdef double class_impurity(
    const double* sums, intp n_classes, double weight, int criterion
) noexcept nogil:
    """The impurity of class weights that add up to `weight`."""
    cdef double share, impurity = 0, most = 0
    cdef intp label
    for label in range(n_classes):
        most = max(most, sums[label])
        if 0 < sums[label] < weight:
            share = sums[label] / weight
            impurity += share * (-log2(share) if criterion == ENTROPY else 1 - share)
    if criterion == ERRORS:
        return max(1 - most / weight, 0.0) + GINI_SHARE * impurity
    return impurity


cdef inline double binary_gain(
    const double* left,
    double left_weight,
    const double* sums,
    intp n_classes,
    double weight,
    double impurity,
    int criterion,
    const double* table,
) noexcept nogil:
    """The gain from cutting a node with `sums` into `left` and the rest."""
    cdef double right_weight = max(weight - left_weight, weight * EPSILON)
    cdef double remaining, share, gain, excess = 0
    cdef intp label
    if criterion == ENTROPY:
        remaining = xlogx(left_weight, table) + xlogx(right_weight, table)
        for label in range(n_classes):
            remaining -= xlogx(left[label], table) + xlogx(sums[label] - left[label], table)
        return max(weight * impurity - remaining, 0.0)
    # The between-groups form subtracts before it squares, so a small gain keeps its digits.
    share = left_weight / weight
    for label in range(n_classes):
        excess += square(left[label] - share * sums[label])
    gain = excess / (share * right_weight)
    return errors_saved(left, sums, n_classes) + GINI_SHARE * gain if criterion == ERRORS else gain


cdef inline double errors_saved(
    const double* left, const double* sums, intp n_classes
) noexcept nogil:
    cdef double most = 0, most_left = 0, most_right = 0
    cdef intp label
    for label in range(n_classes):
        most, most_left = max(most, sums[label]), max(most_left, left[label])
        most_right = max(most_right, sums[label] - left[label])
    return max(most_left + most_right - most, 0.0)


cdef double entropy_gain_ceiling(
    const double* left, double left_weight, const double* sums, intp n_classes, double weight
) noexcept nogil:
    """An upper bound on `binary_gain` for entropy that needs no logarithm, and is nearly tight.

    The gain is the sum of O ln(O/E) - (O - E) over the observed and expected weights of each side
    and class, and each such term is at most (O - E)^2 / (E + min(O, E)).
    """
    cdef double expected, excess, on_left, on_right, share = left_weight / weight, ceiling = 0
    cdef intp label
    for label in range(n_classes):
        expected = share * sums[label]
        excess = left[label] - expected
        on_left = 2 * expected + min(excess, 0.0)
        on_right = 2 * (sums[label] - expected) - max(excess, 0.0)
        if on_left * on_right > 0:
            ceiling += excess * excess * (on_left + on_right) / (on_left * on_right)
        elif sums[label] > 0:  # lost to rounding
            return INFINITY
    return ceiling / M_LN2 * (1 + 1e-9)


cdef inline double steepest_slope(int criterion, double weight, double lightest_row) noexcept nogil:
    """The most that a class gain can rise per unit of weight that crosses the cut.

    A scan that is far below its bar uses this to pass over cuts without scoring them.
    """
    if criterion == ENTROPY:
        return log2(M_E * weight / lightest_row)
    return 1 + 2 * GINI_SHARE if criterion == ERRORS else 2.0


def impurities(sums, int criterion):
    """The impurity of each row of class weights."""
    cdef Memory memory = Memory()
    cdef intp row, label, n_rows = len(sums)
    cdef double weight
    result = np.empty(n_rows)
    if not n_rows:
        return result
    sums = np.ascontiguousarray(sums, np.float64)
    cdef intp n_classes = sums.shape[1]
    cdef const double* own = <const double*>memory.read(sums, FLOAT64, n_rows * n_classes)
    cdef double* impurity = <double*>memory.write(result, FLOAT64, n_rows)
    with nogil:
        for row in range(n_rows):
            weight = 0
            for label in range(n_classes):
                weight += own[label]
            impurity[row] = class_impurity(own, n_classes, weight, criterion)
            own += n_classes
    return result
