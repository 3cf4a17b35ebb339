# Summarising a column's values, and putting them into their bins.

cdef enum:
    BINNING_BLOCK = 64


def summarise_sorted(ordered, intp n_points):
    """The values and counts of a `Summary`: of all runs if they are few, or else of a sample."""
    cdef Memory memory = Memory()
    cdef intp at, start = 0, n_known = len(ordered), n_runs = 0, n_found = 0, last_stop = 0
    cdef int64_t point = 1
    cdef const double* known = <const double*>memory.read(ordered, FLOAT64, n_known)
    require(n_points > 0, "some points")
    cdef intp room = min(n_known, 2 * n_points)
    values, counts = np.empty(room), np.empty(room, np.int64)
    cdef double* value = <double*>memory.write(values, FLOAT64, room)
    cdef int64_t* count = <int64_t*>memory.write(counts, INT64, room)
    with nogil:
        while n_known and isnan(known[n_known - 1]):
            n_known -= 1
        for at in range(1, n_known + 1):
            n_runs += at == n_known or known[at] != known[at - 1]
        for at in range(1, n_known + 1):
            if at < n_known and known[at] == known[at - 1]:
                continue
            # The run at `start:at` is sampled if it holds one of the even points.
            if n_runs <= n_points or point * n_known <= <int64_t>at * n_points:
                point = <int64_t>at * n_points // n_known + 1 if n_runs > n_points else 1
                if start > last_stop:  # with its start too, a common value is told from others
                    value[n_found], count[n_found] = known[start - 1], start - last_stop
                    n_found += 1
                value[n_found], count[n_found] = known[at - 1], at - start
                n_found, last_stop = n_found + 1, at
            start = at
    return values[:n_found], counts[:n_found]


def assign_bins(values, weights, edges, codes, lowest, highest):
    """Give each value the first bin whose edge is not below it, and widen that bin's range.

    Any above all `edges` get the next bin, and blanks get the last of `lowest`.

    The edges are searched as a full binary tree, in which the children of i are 2i and 2i + 1. A
    step down it is an addition. That of a plain binary search is an unpredictable branch, and five
    times slower. A block's rows step in turn, so that their steps overlap.
    """
    cdef Memory memory = Memory()
    cdef intp n_rows = len(values), n_edges = len(edges), blank = len(lowest) - 1
    cdef intp at, edge, n_block, code, _level, height = len(edges).bit_length()
    cdef intp start = 0, n_ends = 1 << height, size = codes.itemsize
    require(n_edges < blank < 256 ** codes.itemsize and size <= 4, "room for every bin")
    cdef const double* value = <const double*>memory.read(values, FLOAT64, n_rows)
    cdef const double* weight = <const double*>memory.read(weights, FLOAT64, n_rows)
    cdef const double* ascending = <const double*>memory.read(edges, FLOAT64, n_edges)
    cdef void* found = memory.write(codes, <Element>(UINT8 - 1 + size), n_rows)
    cdef double* low = <double*>memory.write(lowest, FLOAT64, blank + 1)
    cdef double* high = <double*>memory.write(highest, FLOAT64, blank + 1)
    cdef double* tree = <double*>memory.empty(n_ends, sizeof(double))
    cdef intp places[BINNING_BLOCK]
    with nogil:
        for edge in range(1, n_ends):
            at = (n_ends + edge) >> (lowest_bit(edge) + 1)
            tree[at] = ascending[edge - 1] if edge <= n_edges else INFINITY
        while start < n_rows:
            n_block = min(n_rows - start, <intp>BINNING_BLOCK)
            for at in range(n_block):
                places[at] = 1
            for _level in range(height):
                for at in range(n_block):
                    places[at] += places[at] + (tree[places[at]] < value[start + at])
            for at in range(start, start + n_block):
                code = places[at - start] - n_ends
                if isnan(value[at]):
                    code = blank
                elif weight[at] > 0:
                    low[code], high[code] = min(low[code], value[at]), max(high[code], value[at])
                if size == 1:
                    (<uint8_t*>found)[at] = code
                elif size == 2:
                    (<uint16_t*>found)[at] = code
                else:
                    (<uint32_t*>found)[at] = code
            start += n_block
