# The logarithm of a chi-square's p-value, which on a large table would itself underflow.

from libc.math cimport exp, expm1, lgamma, log

cdef const double LAST_TERM = 1e-15
cdef enum:
    MOST_TERMS = 100_000


cdef double log_chi2_p(double statistic, double df) noexcept:
    """The incomplete gamma function: by its series up to the mean, and by Legendre's continued
    fraction beyond (Abramowitz and Stegun, 6.5.29 and 6.5.31)."""
    cdef double a = df / 2, x = statistic / 2, term = 1 / a, total = term
    if not (x > 0 and a > 0):
        return 0
    cdef double front = a * log(x) - x - lgamma(a), base = x + 1 - a, above = INFINITY, below
    cdef intp n
    if x < a + 1:
        for n in range(1, MOST_TERMS):
            term *= x / (a + n)
            total += term
            if term < LAST_TERM * total:
                break
        return log1p(-exp(front) * total)
    total = below = 1 / base
    for n in range(1, MOST_TERMS):  # by Lentz's method
        base += 2
        above, below = base + n * (a - n) / above, 1 / (base + n * (a - n) * below)
        total *= above * below
        if fabs(above * below - 1) < LAST_TERM:
            break
    return front + log(total)


def log_chi2_tail(statistics, df):
    return np.array([log_chi2_p(value, freedom) for value, freedom in zip(statistics, df)])


def adjust_for_columns(tests):
    """Fill in the log p of [column, (statistic, df, -, log p)]: that of 1 - (1 - p) ** k, the
    chance that the least of k p-values is so small (Sidak 1967)."""
    cdef Memory memory = Memory()
    cdef intp column, n_tested = 0, n_columns = len(tests)
    cdef double* test = <double*>memory.write(tests, FLOAT64, 4 * n_columns)
    cdef double own
    for column in range(n_columns):
        n_tested += test[4 * column + 1] > 0
    for column in range(n_columns):
        own = log_chi2_p(test[4 * column], test[4 * column + 1])
        if own < -600:
            test[4 * column + 3] = own + log(n_tested)
        else:
            test[4 * column + 3] = log(-expm1(n_tested * log1p(-exp(own)))) if own else 0
