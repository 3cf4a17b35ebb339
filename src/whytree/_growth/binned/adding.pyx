# Adding up a node's histogram, which threads can share.
#
# A large one is added up in pieces. These depend on the rows alone, and are merged in order, so
# the threads change no sum. Threads take whole pieces if there are many, and otherwise columns.

cdef enum:
    MOST_PIECES = 16
    CACHED_FLOATS = 1 << 15  # a wider histogram is written in blocks of columns


cdef inline intp count_pieces(int64_t n_cells, int64_t n_floats) noexcept nogil:
    """A power of two near the square root of the cells for each float of a histogram."""
    cdef intp n_pieces = 1
    while n_pieces < MOST_PIECES and 4 * n_pieces * n_pieces * n_floats <= n_cells:
        n_pieces *= 2
    return n_pieces


# A histogram's first columns, to be written from some rows.
cdef struct Summing:
    Addition whole
    intp n_pieces, n_shares
    double* pieces  # a histogram for each but the first
    intp n_floats
    Packed own  # to which the lines are then moved, if any
    Packed rest  # from which they are then taken away, if any


@cython.final
cdef class Adder:
    """`order` keeps each node's rows together. Work of at least `shared_cells` goes to the team."""

    cdef Memory memory
    cdef Team team
    cdef BinLayout layout
    cdef Strided codes
    cdef Summing summing
    cdef uint32_t* order
    cdef intp n_places, shared_cells

    def __cinit__(
        self, codes, layout, pairs, order, intp n_slots, Team team not None, intp shared_cells
    ):
        cdef Memory memory = Memory()
        cdef Summing* summing = &self.summing
        self.memory, self.team, self.shared_cells = memory, team, shared_cells
        require(n_slots > 0, "a slot")
        read_layout(&self.layout, layout, memory)
        read_addition(&summing.whole, &self.codes, codes, pairs, &self.layout, memory)
        self.order, self.n_places = borrow_order(order, len(pairs), memory), len(order)
        summing.whole.width = line_width(n_slots)
        summing.n_floats = self.layout.n_lines * summing.whole.width
        cdef intp n_later = self.count_pieces(self.n_places) - 1
        summing.pieces = new_lines(n_later * self.layout.n_lines, summing.whole.width, memory)

    def add_up(self, intp start, intp stop, double centre, histogram):
        """Write the histogram of the rows at `start:stop` in the order."""
        cdef Memory memory = Memory()
        cdef double* floats = <double*>memory.write(histogram, FLOAT64, self.summing.n_floats)
        cdef intp n_pieces = self.count_pieces(stop - start)
        cdef Packed none = no_histogram()
        require(0 <= start <= stop <= self.n_places, "places within its rows")
        with nogil:
            self.write(start, stop, centre, self.layout.n_columns, n_pieces, floats, none, none)

    cdef inline intp count_pieces(self, intp n_rows) noexcept nogil:
        if self.summing.whole.sparse:
            return 1
        return count_pieces(<int64_t>n_rows * self.layout.n_columns, self.summing.n_floats)

    cdef double* new_windows(self, Memory memory) except NULL:
        """Room for a histogram, and then one for each thread, of which little is ever touched."""
        cdef intp n_bytes = byte_count(1 + self.team.size, 8 * self.summing.n_floats)
        return on_cache_line(memory.zeros(n_bytes + CACHE_LINE, 1))

    cdef inline intp count_shares(self, int64_t n_cells) noexcept nogil:
        return self.team.size if n_cells >= self.shared_cells else 1

    cdef int write(
        self,
        intp start,
        intp stop,
        double centre,
        intp n_columns,
        intp n_pieces,
        double* histogram,
        Packed own,
        Packed rest,
    ) except -1 nogil:
        """Write the lines of the first `n_columns`, and subtract them from any `rest`.

        With `own`, the `histogram` is scratch space from `new_windows`, and is left all zeros.
        """
        cdef Summing summing = self.summing
        cdef intp n_floats = self.layout.starts[n_columns] * summing.whole.width
        cdef intp n_shares = self.count_shares(<int64_t>(stop - start) * n_columns + n_floats)
        summing.whole.rows, summing.whole.n_rows = self.order + start, stop - start
        summing.whole.centre, summing.whole.stop_column = centre, n_columns
        summing.whole.histogram, summing.n_pieces = histogram, n_pieces
        summing.own, summing.rest = own, rest
        summing.n_shares = min(n_shares * (1 + n_floats // (n_shares * CACHED_FLOATS)), n_columns)
        if n_shares == 1 or n_pieces < min(4 * n_shares, <intp>MOST_PIECES):
            return self.team.run(sum_columns, &summing, summing.n_shares)
        self.team.run(sum_piece, &summing, n_pieces)
        return self.team.run(merge_pieces, &summing, summing.n_shares)


cdef inline Addition share_of_columns(const Summing* summing, intp share) noexcept nogil:
    cdef Addition own = summing.whole
    own.first_column = share_start(summing.whole.stop_column, share, summing.n_shares)
    own.stop_column = share_start(summing.whole.stop_column, share + 1, summing.n_shares)
    return own


cdef void write_piece(Addition own, intp piece, intp n_pieces, double* histogram) noexcept nogil:
    cdef intp first = own.starts[own.first_column] * own.width
    cdef intp start = share_start(own.n_rows, piece, n_pieces)
    clear_floats(histogram + first, own.starts[own.stop_column] * own.width - first)
    own.rows, own.n_rows = own.rows + start, share_start(own.n_rows, piece + 1, n_pieces) - start
    own.histogram = histogram
    add_rows(&own)


cdef void add_piece(const Addition* own, const double* piece) noexcept nogil:
    cdef intp first = own.starts[own.first_column] * own.width
    cdef intp count = own.starts[own.stop_column] * own.width - first
    combine(own.histogram + first, own.histogram + first, 1, piece + first, count)


cdef void finish_columns(const Summing* summing, const Addition* own) noexcept nogil:
    """While they are still in the cache."""
    if summing.rest.lines:
        pack_child(own, summing.own, summing.rest)
    elif summing.own.lines:
        pack_lines(own, summing.own)


cdef int sum_columns(void* context, intp share, intp member) except -1 nogil:
    cdef const Summing* summing = <Summing*>context
    cdef Addition own = share_of_columns(summing, share)
    cdef intp piece
    if summing.own.lines and summing.n_pieces == 1:
        # Every share of a thread is added up at the start of its window, which stays in the cache.
        own.histogram += (1 + member) * summing.n_floats - NARROW * own.starts[own.first_column]
        add_rows(&own)
    else:
        write_piece(own, 0, summing.n_pieces, own.histogram)
    for piece in range(1, summing.n_pieces):
        write_piece(own, piece, summing.n_pieces, summing.pieces)
        add_piece(&own, summing.pieces)
    finish_columns(summing, &own)
    return 0


cdef int sum_piece(void* context, intp piece, intp _member) except -1 nogil:
    cdef const Summing* summing = <Summing*>context
    cdef double* histogram = summing.whole.histogram
    if piece:
        histogram = summing.pieces + (piece - 1) * summing.n_floats
    write_piece(summing.whole, piece, summing.n_pieces, histogram)
    return 0


cdef int merge_pieces(void* context, intp share, intp _member) except -1 nogil:
    cdef const Summing* summing = <Summing*>context
    cdef Addition own = share_of_columns(summing, share)
    cdef intp later
    for later in range(summing.n_pieces - 1):
        add_piece(&own, summing.pieces + later * summing.n_floats)
    finish_columns(summing, &own)
    return 0
