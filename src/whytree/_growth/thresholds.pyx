# Where to put a cut between two neighbouring values: always `low <= threshold < high`.
#
# Where `high` is a blank, the split asks "is missing", and its threshold is infinite.

cdef enum:
    N_EXACT_POWERS = 23

cdef double[N_EXACT_POWERS] POWERS_OF_TEN = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
]
cdef double[3] TIME_UNITS = [1, 1e6, 86_400e6]  # in microseconds: that itself, a second and a day


def midpoints(low, high, is_time):
    """The midpoint as a person would write it: 0.3815 and not 0.38149999999999995."""
    cdef Memory memory = Memory()
    cdef intp at, n_cuts = len(low)
    low, high = np.ascontiguousarray(low, np.float64), np.ascontiguousarray(high, np.float64)
    is_time, cuts = np.ascontiguousarray(is_time), np.empty(n_cuts)
    cdef const double* below = <const double*>memory.read(low, FLOAT64, n_cuts)
    cdef const double* above = <const double*>memory.read(high, FLOAT64, n_cuts)
    cdef const uint8_t* times = <const uint8_t*>memory.read(is_time, BOOL, n_cuts)
    cdef double* found = <double*>memory.write(cuts, FLOAT64, n_cuts)
    with nogil:
        for at in range(n_cuts):
            found[at] = midpoint(below[at], above[at], times[at])
    return cuts


def finite_cuts(thresholds, high):
    """Each of these thresholds, as `finite_cut` has it."""
    cdef Memory memory = Memory()
    cuts, high = np.array(thresholds, np.float64), np.ascontiguousarray(high, np.float64)
    cdef intp at, n_cuts = len(cuts)
    cdef double* cut = <double*>memory.write(cuts, FLOAT64, n_cuts)
    cdef const double* above = <const double*>memory.read(high, FLOAT64, n_cuts)
    for at in range(n_cuts):
        cut[at] = finite_cut(cut[at], above[at])
    return cuts


cdef double midpoint(double low, double high, bint is_time) except? -1 nogil:
    cdef double typed_low, typed_high, unit, rest, plain = low / 2 + high / 2, tidy = plain
    cdef intp at
    if isnan(high):
        return INFINITY
    if not is_time and is_small_and_whole(low) and is_small_and_whole(high):
        return plain + 0.0  # which is what all below would come to
    # Decimals that were stored as float32 carry its noise too: 2.45 is 2.450000047683716.
    if <float>low == low and <float>high == high:
        typed_low, typed_high = rounded(low, fabs(low), 6), rounded(high, fabs(high), 6)
        if <float>typed_low == low and <float>typed_high == high:
            tidy = typed_low / 2 + typed_high / 2
    tidy = rounded(tidy, max(fabs(low), fabs(high)), 15)
    for at in range(3 if is_time else 0):  # between two dates the cut is a date, and so on
        unit = TIME_UNITS[at]
        if fmod(low, unit) == 0 and fmod(high, unit) == 0:
            rest = fmod(plain, unit)
            tidy = (rint((plain - rest) / unit) - (rest < 0)) * unit
    return finite_cut(tidy if low <= tidy < high else plain if low <= plain < high else low, high)


cdef double point_between(double low, double high, bint is_time, double share) noexcept nogil:
    """The point at this share of the way from `low` to `high`, for random thresholds."""
    cdef double point = low * (1 - share) + high * share
    if isnan(high):
        return INFINITY
    if is_time:
        point = floor(point)
    return finite_cut(point if low <= point < high else low, high)


cdef inline double finite_cut(double threshold, double high) noexcept nogil:
    """Move a cut at minus infinity up to the last value that is still below `high`."""
    if threshold == -INFINITY:
        threshold = 0.0 if high == INFINITY else nextafter(high, -INFINITY)
    return threshold + 0.0  # and never -0.0


cdef inline bint is_small_and_whole(double value) noexcept nogil:
    return fabs(value) < 1e6 and value == <int32_t>value


cdef inline int decimal_places(double size, int digits) noexcept nogil:
    """How many places keep `digits` significant digits of a number as large as `size`."""
    return digits - 1 - <int>floor(log10(size)) if 0 < size < INFINITY else 0


cdef double rounded(double value, double size, int digits) except? -1 nogil:
    cdef int places = decimal_places(size, digits)
    if not -N_EXACT_POWERS < places < N_EXACT_POWERS:
        return rounded_by_python(value, places)
    if places >= 0:
        return rint(value * POWERS_OF_TEN[places]) / POWERS_OF_TEN[places]
    return rint(value / POWERS_OF_TEN[-places]) * POWERS_OF_TEN[-places]


cdef double rounded_by_python(double value, int places) except? -1 with gil:
    """Only Python's own `round` is exact for a number that is tiny or vast."""
    try:
        return round(<object>value, places)
    except OverflowError:
        return value
