# Histograms of one slot that keep only the lines which hold rows.
#
# A small node fills few bins, and a child only those that its parent fills. Packed, the histograms
# of a wide table stay in the cache.

cdef enum:
    FETCHED_LINES = 32


# Each column's lines and bins start where its first line would be.
cdef struct Packed:
    double* lines  # NULL for no histogram
    uint32_t* bins
    uint32_t* counts  # by column


cdef inline Packed no_histogram() noexcept nogil:
    return Packed(NULL, NULL, NULL)


cdef void pack_lines(const Addition* share, Packed own) noexcept nogil:
    """Move the share's lines to `own`, and leave zeros."""
    cdef double* line
    cdef intp column, at, first, n_lines
    for column in range(share.first_column, share.stop_column):
        first, n_lines = share.starts[column], share.starts[column + 1] - share.starts[column]
        line = share.histogram + NARROW * first
        own.counts[column] = write_filled(line, NARROW, n_lines, own.bins + first)
        for at in range(first, first + own.counts[column]):
            copy_line(own.lines + NARROW * at, line + NARROW * own.bins[at])
        clear_floats(line, NARROW * n_lines)


cdef inline void copy_line(double* line, const double* source) noexcept nogil:
    memcpy(line, source, NARROW * sizeof(double))


cdef inline void fetch_column(Packed histogram, intp first, intp n_lines) noexcept nogil:
    """Start on its first lines. Each column is on another page, which no processor guesses."""
    cdef intp at
    for at in range(first, first + min(n_lines, <intp>FETCHED_LINES), 2):
        prefetch(histogram.lines + NARROW * at)
    for at in range(first, first + min(n_lines, <intp>FETCHED_LINES), 16):
        prefetch(histogram.bins + at)


cdef inline void pack_child_plainly(const Addition* share, Packed own, Packed rest) noexcept nogil:
    cdef double* line
    cdef double own_rows, rest_rows
    cdef intp column, at, first, code, own_end, rest_end
    for column in range(share.first_column, share.stop_column):
        first = own_end = rest_end = share.starts[column]
        if column + 1 < share.stop_column:
            fetch_column(own, share.starts[column + 1], rest.counts[column + 1] // 2)
            fetch_column(rest, share.starts[column + 1], rest.counts[column + 1])
        # Without branches: a line is written to both, and stays where it has rows.
        for at in range(first, first + rest.counts[column]):
            code = rest.bins[at]
            line = share.histogram + NARROW * (first + code)
            own_rows, rest_rows = line[ROWS], rest.lines[NARROW * at + ROWS]
            own.bins[own_end] = rest.bins[rest_end] = code
            subtract_four(rest.lines + NARROW * rest_end, rest.lines + NARROW * at, line)
            copy_line(own.lines + NARROW * own_end, line)
            own_end += own_rows > 0
            rest_end += rest_rows > own_rows
            clear_floats(line, NARROW)
        own.counts[column], rest.counts[column] = own_end - first, rest_end - first


cdef avx2_void pack_child_by_avx2(const Addition* share, Packed own, Packed rest) noexcept nogil:
    pack_child_plainly(share, own, rest)


cdef void pack_child(const Addition* share, Packed own, Packed rest) noexcept nogil:
    """As `pack_lines`, and turn the parent's histogram, `rest`, into that of its other child."""
    if uses_avx2:
        pack_child_by_avx2(share, own, rest)
    else:
        pack_child_plainly(share, own, rest)


cdef void scan_packed(
    Scan* scan, Node* node, Packed histogram, const intp* columns, intp n_columns
) noexcept nogil:
    """As `scan_histogram` does, about a centre of 0."""
    cdef const int64_t* starts = scan.layout.starts
    cdef const uint32_t* bins
    cdef intp at, column, later
    for at in range(n_columns):
        column, later = columns[at], columns[min(at + 1, n_columns - 1)]
        fetch_column(histogram, starts[later], histogram.counts[later])
        bins = histogram.bins + starts[column]
        scan.choices[column].n_filled = histogram.counts[column]
        if scan.layout.is_category[column]:  # for `adopt_split`
            memcpy(scan.filled + starts[column], bins, histogram.counts[column] * sizeof(uint32_t))
        scan_lines(
            scan, node, column, histogram.lines + NARROW * starts[column], scan.in_turn, bins, 0
        )
