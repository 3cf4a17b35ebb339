# Cells, `rank << 32 | row`, and what every grower asks of them.

cdef const int64_t ROW_MASK = 0xFFFF_FFFF
cdef const int64_t BLANK_RANK = 0x7FFF_FFFF

globals().update(ROW_MASK=ROW_MASK, BLANK_RANK=BLANK_RANK)

cdef enum:
    CACHED_ROWS = 1 << 15
    CELLS_AHEAD = 64  # about as long as a fetch from memory takes


cdef inline intp row_of(int64_t cell) noexcept nogil:
    return <uint32_t>cell


cdef inline intp rank_of(int64_t cell) noexcept nogil:
    return cell >> 32


cdef inline int64_t cell_of(int64_t rank, int64_t row) noexcept nogil:
    return <int64_t>(<uint64_t>rank << 32) | row


cdef inline void fetch_ahead(
    const void* by_row, intp size, const int64_t* cells, intp n_cells, intp position
) noexcept nogil:
    """Ask early for what a later cell will look up, if the rows are too many to be cached."""
    if n_cells > CACHED_ROWS and position + CELLS_AHEAD < n_cells:
        prefetch(<const char*>by_row + size * row_of(cells[position + CELLS_AHEAD]))


cdef inline intp count_known(const int64_t* cells, intp n_cells) noexcept nogil:
    """How many of the sorted cells, of which there is at least one, are not blank."""
    cdef intp middle, low = 0, high = n_cells
    if rank_of(cells[n_cells - 1]) != BLANK_RANK:
        return high
    while low < high:
        middle = (low + high) >> 1
        if rank_of(cells[middle]) == BLANK_RANK:
            high = middle
        else:
            low = middle + 1
    return low


cdef inline bint is_constant(const int64_t* cells, intp n_cells) noexcept nogil:
    return rank_of(cells[0]) == rank_of(cells[n_cells - 1])
