# Histograms, which a leaf keeps while it waits, if there is room.

cdef struct HistogramPool:
    Packed* histograms
    double* summed  # the weight that was added up for each, on which its rounding errors depend
    intp* unused
    intp* held_by  # by node of the tree: its histogram, or -1
    intp size, n_unused


cdef int set_up_pool(
    HistogramPool* pool, intp size, intp max_leaves, const BinLayout* layout, Memory memory
) except -1:
    cdef intp at, n_lines = layout.n_lines, n_numbers = n_lines + layout.n_columns
    cdef double* lines = new_lines(byte_count(size, n_lines), NARROW, memory)
    cdef uint32_t* bins = <uint32_t*>memory.empty(byte_count(size, n_numbers), sizeof(uint32_t))
    pool.size, pool.histograms = size, <Packed*>memory.empty(size, sizeof(Packed))
    for at in range(size):
        pool.histograms[at] = Packed(lines, bins, bins + n_lines)
        lines, bins = lines + NARROW * n_lines, bins + n_numbers
    pool.summed = <double*>memory.empty(size, sizeof(double))
    pool.unused = <intp*>memory.empty(size, sizeof(intp))
    pool.held_by = <intp*>memory.empty(max_leaves, 2 * sizeof(intp))
    return 0


cdef inline Packed histogram_of(const HistogramPool* pool, intp holder) noexcept nogil:
    return pool.histograms[pool.held_by[holder]]


cdef inline void release_histogram(HistogramPool* pool, intp holder) noexcept nogil:
    pool.unused[pool.n_unused], pool.held_by[holder] = pool.held_by[holder], -1
    pool.n_unused += 1
