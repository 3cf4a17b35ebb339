# The best bins among some candidate cuts, by dynamic programming.
#
# A bin runs from the place `start` to the place `stop`, and its figures are at [stop, start]. It
# can follow any bin that ends at its start and has a lower level, so those are sorted by level.

from libc.math cimport log

cdef const double LEVEL_STEPS = 1 << 24  # levels that are closer than this tie


cdef struct BinTable:
    intp size
    double* value  # its part of the IV, or minus infinity if it is too small
    int64_t* by_level  # [stop]: the bins that end there, as `level << 32 | start`
    int32_t* n_before  # how many of `by_level[start]` it can follow


def best_bins(running, totals, double least, intp most_bins, int direction):
    """The IV, and the places in `running` of the cuts between the bins.

    `running` is [place, (negatives, positives)], from 0 to the column's whole. A bin needs `least`
    rows. The rate rises with a `direction` of 1, falls with -1, and is free with 0.
    """
    cdef Memory memory = Memory()
    cdef intp size = len(running), area = size * size, count, start, at
    require(size > 1 and most_bins > 0, "a bin")
    cdef const double* sums = <const double*>memory.read(running, FLOAT64, 2 * size)
    cdef const double* whole = <const double*>memory.read(totals, FLOAT64, 2)
    cdef BinTable table = BinTable(
        size,
        <double*>memory.empty(area, sizeof(double)),
        <int64_t*>memory.empty(area + size, sizeof(int64_t)),
        <int32_t*>memory.zeros(area, sizeof(int32_t)),
    )
    # By how many bins end with this one: their greatest IV, and where the one before starts.
    cdef double* best = <double*>memory.empty(most_bins * area, sizeof(double))
    cdef int32_t* before = <int32_t*>memory.empty(most_bins * area, sizeof(int32_t))
    cdef int32_t* leaders = <int32_t*>memory.empty(size, sizeof(int32_t))
    cdef intp winner = (size - 1) * size
    with nogil:
        fill_bin_table(&table, sums, whole, least, direction)
        for at in range(area):
            best[at] = -INFINITY
        for at in range(1, size):
            best[at * size] = table.value[at * size]
        for count in range(1, most_bins):
            add_a_bin(&table, best + (count - 1) * area, before + count * area, leaders)
            for at in range((count + 1) * area - size, (count + 1) * area - 1):
                if best[at] > best[winner] * (1 + TIE) + NOISE:
                    winner = at
    cuts, at = [], winner
    for count in range(winner // area, 0, -1):
        start = at % size
        cuts.append(start)
        at = (count - 1) * area + start * size + before[at]
    return best[winner], cuts[::-1]


cdef void fill_bin_table(
    BinTable* table, const double* sums, const double* whole, double least, int direction
) noexcept nogil:
    cdef intp start, stop, low, high, middle, size = table.size
    cdef double negatives, positives, half, woe
    cdef int64_t* own
    cdef int64_t* ordered
    cdef int64_t level, lowest, highest
    for stop in range(size):
        own, lowest, highest = table.by_level + stop * size, BLANK_RANK, 0
        for start in range(stop):
            negatives = sums[2 * stop] - sums[2 * start]
            positives = sums[2 * stop + 1] - sums[2 * start + 1]
            table.value[stop * size + start], level = -INFINITY, 1 << 30
            if negatives + positives >= least or stop - start == size - 1:
                half = 0.5 * (min(negatives, positives) < 1e-9)
                negatives, positives = (negatives + half) / whole[0], (positives + half) / whole[1]
                woe = log(negatives / positives)
                table.value[stop * size + start] = (negatives - positives) * woe
                level -= <int64_t>(direction * clipped(woe, -60, 60) * LEVEL_STEPS)
                low, high = 0 if direction else start, start
                while low < high:
                    middle = (low + high) >> 1
                    if rank_of(table.by_level[start * size + middle]) < level:
                        low = middle + 1
                    else:
                        high = middle
                table.n_before[stop * size + start] = low
            own[start] = cell_of(level, start)
            lowest, highest = min(lowest, level), max(highest, level)
        if stop > 1:
            ordered = radix_sort(own, stop, lowest, highest, table.by_level + size * size)
            if ordered != own:
                memcpy(own, ordered, stop * sizeof(int64_t))


cdef void add_a_bin(
    const BinTable* table, double* earlier, int32_t* before, int32_t* leaders
) noexcept nogil:
    """Write the next layer of `best`, which follows the `earlier` one."""
    cdef intp start, stop, at, first, leader, size = table.size
    cdef double* later = earlier + size * size
    for at in range(size * size):
        later[at] = -INFINITY
    for start in range(1, size):
        leader = row_of(table.by_level[start * size])
        for at in range(start):
            first = row_of(table.by_level[start * size + at])
            if earlier[start * size + first] > earlier[start * size + leader]:
                leader = first
            leaders[at] = leader
        for stop in range(start + 1, size):
            at = stop * size + start
            if table.n_before[at]:
                before[at] = leaders[table.n_before[at] - 1]
                later[at] = earlier[start * size + before[at]] + table.value[at]
