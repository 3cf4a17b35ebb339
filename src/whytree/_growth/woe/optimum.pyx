# The best bins among some candidate cuts, by dynamic programming.

from libc.math cimport log


def best_bins(running, totals, double least, intp most_bins, int direction):
    """The IV, and the places in `running` of the cuts between the bins.

    `running` is [place, (negatives, positives)], from 0 to the column's whole. A bin needs `least`
    rows. The rate rises with a `direction` of 1, falls with -1, and is free with 0.
    """
    cdef Memory memory = Memory()
    cdef intp size = len(running), n_bins, before, start, stop, best_count = 1, best_start = 0
    require(size > 1 and most_bins > 0, "a bin")
    cdef const double* sums = <const double*>memory.read(running, FLOAT64, 2 * size)
    cdef double all_negatives = totals[0], all_positives = totals[1]
    # By [stop, start] of a bin; and for `best`, by the number of bins that end with it.
    cdef double* value = <double*>memory.empty(size * size, sizeof(double))
    cdef double* level = <double*>memory.empty(size * size, sizeof(double))
    cdef double* best = <double*>memory.empty(most_bins * size * size, sizeof(double))
    cdef double negatives, positives, half, most, own
    cdef const double* earlier
    with nogil:
        for stop in range(size):
            for start in range(stop):
                negatives = sums[2 * stop] - sums[2 * start]
                positives = sums[2 * stop + 1] - sums[2 * start + 1]
                own, most = -INFINITY, 0
                if negatives + positives >= least or (start == 0 and stop == size - 1):
                    half = 0.5 * (min(negatives, positives) < 1e-9)
                    negatives = (negatives + half) / all_negatives
                    positives = (positives + half) / all_positives
                    most = log(negatives / positives)
                    own = (negatives - positives) * most
                value[stop * size + start], level[stop * size + start] = own, -direction * most
                best[stop * size + start] = own if start == 0 else -INFINITY
        for n_bins in range(1, most_bins):
            for stop in range(size):
                for start in range(stop):
                    most, own = -INFINITY, level[stop * size + start] + (1 if direction == 0 else 0)
                    earlier = best + ((n_bins - 1) * size + start) * size
                    for before in range(start if value[stop * size + start] >= 0 else 0):
                        if level[start * size + before] < own:
                            most = max(most, earlier[before])
                    best[(n_bins * size + stop) * size + start] = most + value[stop * size + start]
    stop = size - 1
    most = best[stop * size]
    for n_bins in range(1, most_bins):
        for start in range(stop):
            if best[(n_bins * size + stop) * size + start] > most * (1 + TIE) + NOISE:
                most = best[(n_bins * size + stop) * size + start]
                best_count, best_start = n_bins + 1, start
    cuts, start = [], best_start
    for n_bins in range(best_count - 1, 0, -1):
        cuts.append(start)
        own = level[stop * size + start] + (1 if direction == 0 else 0)
        earlier, best_start = best + ((n_bins - 1) * size + start) * size, -1
        for before in range(start):
            if level[start * size + before] < own:
                if best_start < 0 or earlier[before] > earlier[best_start]:
                    best_start = before
        start, stop = best_start, start
    return most, sorted(cuts)
