# The statistics of conditional inference trees (Hothorn, Hornik and Zeileis 2006).
#
# With centred scores G of a column and H of the target, the statistic is (n - 1) times
# trace((G'G)+ G'H (H'H)+ H'G). That trace is r squared for two numbers, the share of the variance
# between levels for a number and levels, and Pearson's chi-square over n for two sets of levels.

cdef const double NO_VARIANCE = 1e-13  # as a share of the mean square


# One column of a node's rows, beside their target. A level or a class is held as its code.
cdef struct Pairs:
    intp n_rows
    const double* x  # NaN for a blank
    const double* y
    const double* weight


cdef struct Association:
    double trace
    double weight  # of the rows that have a value
    intp df  # 0 if either side is constant


def association_tests(columns, n_levels, y, weights, intp n_classes):
    """[column, (statistic, df, 0, 0)], from [column, row].

    A column of 0 levels, like a target of 0 classes, is a number.
    """
    cdef Memory memory = Memory()
    cdef intp column, n_columns = len(n_levels), n_rows = len(y), most_levels = 0
    cdef const double* table = <const double*>memory.read(columns, FLOAT64, n_columns * n_rows)
    cdef const int64_t* levels = read_indices(memory, n_levels, 0, INT32_MAX)
    cdef Pairs pairs = Pairs(
        n_rows,
        NULL,
        <const double*>memory.read(y, FLOAT64, n_rows),
        <const double*>memory.read(weights, FLOAT64, n_rows),
    )
    require(n_rows > 0 and are_codes(pairs.y, n_rows, n_classes, False), "classes that exist")
    for column in range(n_columns):
        most_levels = max(most_levels, levels[column])
        require(are_codes(table + column * n_rows, n_rows, levels[column], True), "known levels")
    cdef double* cells = <double*>memory.zeros(most_levels * n_classes, sizeof(double))
    cdef double* sums = <double*>memory.empty(2 * (most_levels + n_classes), sizeof(double))
    found = np.zeros((n_columns, 4))
    cdef double* tests = <double*>memory.write(found, FLOAT64, 4 * n_columns)
    cdef Association association
    with nogil:
        for column in range(n_columns):
            pairs.x = table + column * n_rows
            if levels[column] and n_classes:
                association = of_two_factors(&pairs, levels[column], n_classes, cells, sums)
            elif levels[column]:
                association = of_one_factor(&pairs, pairs.x, levels[column], pairs.y, sums)
            elif n_classes:
                association = of_one_factor(&pairs, pairs.y, n_classes, pairs.x, sums)
            else:
                association = of_two_numbers(&pairs)
            if association.df > 0:
                tests[4 * column] = max(association.weight - 1, 0.0) * association.trace
                tests[4 * column + 1] = association.df
    return found


cdef bint are_codes(const double* values, intp n_rows, intp n_codes, bint may_be_blank) noexcept:
    cdef intp at, n_sound = 0
    for at in range(n_rows if n_codes else 0):
        n_sound += (values[at] >= 0) & (values[at] < n_codes) | may_be_blank & isnan(values[at])
    return n_codes == 0 or n_sound == n_rows


cdef intp first_known(const Pairs* pairs) noexcept nogil:
    """Numbers are measured from this row's, so that a large offset costs no digits."""
    cdef intp at = 0
    while at < pairs.n_rows - 1 and isnan(pairs.x[at]):
        at += 1
    return at


cdef Association of_two_numbers(const Pairs* pairs) noexcept nogil:
    cdef double total = 0, x = 0, y = 0, xx = 0, yy = 0, xy = 0, dx, dy, wx, wy
    cdef intp at, first = first_known(pairs)
    for at in range(first, pairs.n_rows):
        if not isnan(pairs.x[at]):
            dx, dy = pairs.x[at] - pairs.x[first], pairs.y[at] - pairs.y[first]
            wx, wy = pairs.weight[at] * dx, pairs.weight[at] * dy
            total, x, y = total + pairs.weight[at], x + wx, y + wy
            xx, yy, xy = xx + wx * dx, yy + wy * dy, xy + wx * dy
    cdef double of_x = xx - x * (x / total), of_y = yy - y * (y / total)
    if not (of_x > NO_VARIANCE * xx and of_y > NO_VARIANCE * yy):
        return Association(0, total, 0)
    xy -= x * (y / total)
    return Association((xy / of_x) * (xy / of_y), total, 1)


cdef Association of_one_factor(
    const Pairs* pairs, const double* codes, intp n_levels, const double* numbers, double* sums
) noexcept nogil:
    cdef double* weights = sums + n_levels
    cdef double total = 0, whole = 0, squares = 0, between = 0, distance
    cdef intp at, n_present = 0, first = first_known(pairs)
    memset(sums, 0, 2 * n_levels * sizeof(double))
    for at in range(first, pairs.n_rows):
        if not isnan(pairs.x[at]):
            distance = numbers[at] - numbers[first]
            sums[<intp>codes[at]] += pairs.weight[at] * distance
            weights[<intp>codes[at]] += pairs.weight[at]
            squares += pairs.weight[at] * distance * distance
    for at in range(n_levels):
        total, whole = total + weights[at], whole + sums[at]
    for at in range(n_levels):
        if weights[at] > 0:
            n_present += 1
            between += weights[at] * (sums[at] / weights[at] - whole / total) ** 2
    cdef double spread = squares - whole * (whole / total)
    if not spread > NO_VARIANCE * squares:
        return Association(0, total, 0)
    return Association(between / spread, total, n_present - 1)


cdef Association of_two_factors(
    const Pairs* pairs, intp n_levels, intp n_classes, double* cells, double* sums
) noexcept nogil:
    """It visits only the `cells` that have rows, and leaves them at 0 again."""
    cdef double* by_class = sums + n_levels
    cdef double trace = -1, total = 0
    cdef intp at, level, label, n_levels_present = 0, n_classes_present = 0
    memset(sums, 0, (n_levels + n_classes) * sizeof(double))
    for at in range(pairs.n_rows):
        if not isnan(pairs.x[at]):
            level, label = <intp>pairs.x[at], <intp>pairs.y[at]
            n_levels_present += sums[level] == 0
            n_classes_present += by_class[label] == 0
            cells[level * n_classes + label] += pairs.weight[at]
            sums[level] += pairs.weight[at]
            by_class[label] += pairs.weight[at]
            total += pairs.weight[at]
    for at in range(pairs.n_rows):
        if not isnan(pairs.x[at]):
            level, label = <intp>pairs.x[at], <intp>pairs.y[at]
            trace += cells[level * n_classes + label] ** 2 / (sums[level] * by_class[label])
            cells[level * n_classes + label] = 0
    cdef intp df = max(n_levels_present - 1, 0) * (n_classes_present - 1)
    return Association(max(trace, 0.0), total, df)


def most_associated_cut(values, order, figures, intp n_classes, double least_size, bint is_time):
    """Its threshold, or NaN if none is allowed. `order` sorts the rows by their `values`, and
    `figures` is [(y, weight, size), row]."""
    cdef Memory memory = Memory()
    cdef intp at, row, label, best = -1, n_rows = len(values)
    require(len(order) == n_rows > 0, "a place for each row")
    cdef const double* value = <const double*>read_any(memory, values, FLOAT64, n_rows)
    cdef const int64_t* rows = read_indices(memory, order, 0, n_rows)
    cdef const double* y = <const double*>memory.read(figures, FLOAT64, 3 * n_rows)
    cdef const double* weight = y + n_rows
    cdef const double* size = weight + n_rows
    require(are_codes(y, n_rows, n_classes, False), "classes that exist")
    cdef double* totals = <double*>memory.zeros(n_classes + 1, sizeof(double))
    cdef double* lefts = <double*>memory.zeros(n_classes + 1, sizeof(double))
    cdef double total = 0, total_size = 0, left = 0, left_size = 0, squares = 0, bar = -1, found
    with nogil:
        for row in range(n_rows):
            total, total_size = total + weight[row], total_size + size[row]
            if n_classes:
                totals[<intp>y[row]] += weight[row]
            else:
                totals[0] += weight[row] * (y[row] - y[0])
        for at in range(n_rows - 1):
            row = rows[at]
            left, left_size = left + weight[row], left_size + size[row]
            if n_classes:
                label = <intp>y[row]
                squares += weight[row] * (2 * lefts[label] + weight[row]) / totals[label]
                lefts[label] += weight[row]
                found = squares - left * left / total
            else:
                lefts[0] += weight[row] * (y[row] - y[0] - totals[0] / total)
                found = lefts[0] * lefts[0]
            if value[row] < value[rows[at + 1]] and left < total:
                found /= left * (total - left)
                if found > bar and min(left_size, total_size - left_size) >= least_size:
                    best, bar = at, found * (1 + TIE)
    return NAN if best < 0 else midpoint(value[rows[best]], value[rows[best + 1]], is_time)
