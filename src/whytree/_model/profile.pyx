# Choosing the bins of a column's profile, and counting its rows in them.

from libc.math cimport pow

cdef enum:
    PROFILE_BINS = 10
    PROFILE_BOUNDS = 2 * PROFILE_BINS - 1  # a common value has one on either side; one is infinite
    FEWEST_IF_COMMON = 3
    MOST_SORTED = 200  # rows that place the edges; all rows are then counted

cdef const double COMMON_SHARE = 0.05
cdef const double LARGEST = 1e300  # stands for infinity, which JSON lacks

globals().update(LARGEST=LARGEST)


def profile_columns(matrix, weights, columns, n_categories):
    """For each of `columns`, the fields of its `Profile`, from the rows that have weight."""
    cdef Memory memory = Memory()
    cdef EncodedRows rows = encoded_rows(memory, np.asarray(matrix), 0)
    cdef intp at, row, n_columns = len(columns)
    cdef ColumnCounts* found = new_column_counts(
        memory, &rows, columns, n_categories, PROFILE_BOUNDS
    )
    cdef int64_t* present = <int64_t*>memory.empty(rows.n_rows, sizeof(int64_t))
    cdef intp n_present = list_present(
        <const double*>read_any(memory, weights, FLOAT64, rows.n_rows), rows.n_rows, present
    )
    require(n_present > 0, "a row that has weight")

    cdef intp step = (n_present - 1) // MOST_SORTED + 1, n_sorted = (n_present - 1) // step + 1
    some = np.empty((n_columns, n_sorted))
    cdef double* values = <double*>memory.write(some, FLOAT64, n_columns * n_sorted)
    cdef intp n_ordered = 0
    for at in range(n_columns):
        if not found[at].n_categories:
            for row in range(n_sorted):
                values[n_ordered * n_sorted + row] = value_at(
                    &rows, present[row * step], found[at].column
                )
            n_ordered += 1
    some[:n_ordered].sort()

    cdef double* bounds = <double*>memory.empty(n_ordered * PROFILE_BOUNDS, sizeof(double))
    cdef ColumnCounts* own
    with nogil:
        for own in found[:n_columns]:
            if not own.n_categories:
                own.bounds, own.n_bounds = bounds, place_edges(values, n_sorted, bounds) + 1
                bounds[own.n_bounds - 1] = INFINITY
                values, bounds = values + n_sorted, bounds + PROFILE_BOUNDS
        count_rows_by_column(
            &rows, present if n_present < rows.n_rows else NULL, n_present, NULL, found, n_columns
        )
    return [profile_fields(&found[at], n_present) for at in range(n_columns)]


cdef tuple profile_fields(const ColumnCounts* own, intp n_rows):
    cdef intp at
    if own.n_categories:
        return (), tuple([<int64_t>own.counts[1 + at] for at in range(own.n_categories + 1)]), None
    cdef Extremes extremes = rounded_outwards(own.extremes)
    edges, rows = [extremes.low], [<int64_t>own.counts[0]]
    for at in range(1, own.n_bounds):
        edges.append(own.bounds[at - 1])
        rows.append(<int64_t>(own.counts[at] - own.counts[at - 1]))
    edges.append(extremes.high)
    rows.append(n_rows - <int64_t>own.counts[own.n_bounds - 1])
    return tuple(edges), tuple(rows), extremes.above_zero if extremes.above_zero != 0 else None


cdef intp place_edges(const double* values, intp n_known, double* edges) noexcept nogil:
    """Each lies in a gap between sorted values, so that rounding moves no row across it.

    Returns how many there are, which is at least one.
    """
    cdef intp place, first, above = 0, n_edges = 0
    cdef double value, slack, under, over
    while n_known and isnan(values[n_known - 1]):
        n_known -= 1
    edges[0] = 0
    for place in range(1, PROFILE_BINS if n_known else 0):
        first = max(place * n_known // PROFILE_BINS, 1) - 1
        if first < above:
            continue
        value, above = values[first], first + 1
        while first and values[first - 1] == value:
            first -= 1
        while above < n_known and values[above] == value:
            above += 1
        if above - first < max(COMMON_SHARE * n_known, <double>FEWEST_IF_COMMON):
            n_edges = add_edge(edges, n_edges, edge_in_gap(values, above, n_known))
            continue
        value = made_finite(value)
        slack = max(1e-5 * fabs(value), 1e-300)  # more than float32 rounds by
        under = made_finite(values[first - 1]) if first else -LARGEST
        over = made_finite(values[above]) if above < n_known else LARGEST
        n_edges = add_edge(edges, n_edges, value - min(slack, value / 2 - under / 2))
        n_edges = add_edge(edges, n_edges, value + min(slack, over / 2 - value / 2))
    return max(n_edges, 1)


cdef inline intp add_edge(double* edges, intp n_edges, double edge) noexcept nogil:
    if n_edges and edge <= edges[n_edges - 1]:
        return n_edges
    edges[n_edges] = edge
    return n_edges + 1


cdef double edge_in_gap(const double* values, intp above, intp n_known) noexcept nogil:
    """A round number below `values[above]` or, past their end, below the highest."""
    while above > 1 and (above == n_known or values[above] == values[above - 1]):
        above -= 1
    cdef double low = made_finite(values[above - 1])
    cdef double high = made_finite(values[min(above, n_known - 1)])
    return rounded_within((low + high) / 2, (high - low) / 2, 0.5) if low < high else low


cdef Extremes rounded_outwards(Extremes found) noexcept nogil:
    """As the highest income in a table is somebody's own."""
    cdef double low = 0, high = 0
    if found.low <= found.high:  # or else all are blank
        low, high = made_finite(found.low), made_finite(found.high)
    cdef double above_zero = made_finite(found.above_zero) if found.low == 0 < found.high else 0.0
    cdef double slack = (high - low) / 20
    return Extremes(
        min(low, rounded_within(low, min(slack, fabs(low) / 5), 0)),
        max(high, -rounded_within(-high, min(slack, fabs(high) / 5), 0)),
        min(above_zero, rounded_within(above_zero, min(slack, above_zero / 5), 0)),
    )


cdef double rounded_within(double value, double slack, double offset) noexcept nogil:
    """To a power of ten of at most `slack`: down, or with an `offset` of 0.5 to the nearest."""
    if slack < 1e-290 or fabs(value) > 1e15 * slack:
        return value
    cdef double power = floor(log10(slack)), scale = pow(10, fabs(power))
    if power < 0:  # dividing gives the nearest float to the decimal, and multiplying would not
        return floor(value * scale + offset) / scale
    return floor(value / scale + offset) * scale


cdef inline double made_finite(double value) noexcept nogil:
    return max(-LARGEST, min(value, LARGEST))
