# Random columns (`max_features`) and random splits (`splitter="random"`).
#
# Each node has its own seed, which follows from its parent's. So a draw depends on neither the
# threads nor the rest of the tree, and a shallower tree is the top of a deeper one.

# A node's seed gives those of its two children, then that of its shuffle, then one per column.
cdef enum:
    SHUFFLE_SEED = 2
    FIRST_COLUMN_SEED = 3


cdef inline uint64_t split_mix(uint64_t seed, uint64_t number) noexcept nogil:
    """The `number`-th output of SplitMix64 (Steele, Lea and Flood 2014) from `seed`."""
    cdef uint64_t bits = seed + (number + 1) * 0x9E37_79B9_7F4A_7C15ULL
    bits = (bits ^ (bits >> 30)) * 0xBF58_476D_1CE4_E5B9ULL
    bits = (bits ^ (bits >> 27)) * 0x94D0_49BB_1331_11EBULL
    return bits ^ (bits >> 31)


cdef inline double uniform(uint64_t seed, intp number) noexcept nogil:
    return <int64_t>(split_mix(seed, number) >> 11) * (EPSILON / 2)


cdef inline uint64_t column_seed(const Node* node, intp column) noexcept nogil:
    return split_mix(node.seed, FIRST_COLUMN_SEED + column)


cdef intp* new_shuffle(intp n_columns, Memory memory) except NULL:
    cdef intp* shuffled = <intp*>memory.empty(n_columns, sizeof(intp))
    cdef intp column
    for column in range(n_columns):
        shuffled[column] = column
    return shuffled


cdef inline void draw_column(
    const Node* node, intp turn, intp* shuffled, intp n_columns
) noexcept nogil:
    """One step of a Fisher-Yates shuffle, which settles `shuffled[turn]`."""
    cdef double share = uniform(split_mix(node.seed, SHUFFLE_SEED), turn)
    cdef intp pick = turn + <intp>(share * (n_columns - turn))
    shuffled[turn], shuffled[pick] = shuffled[pick], shuffled[turn]


cdef inline void unshuffle(intp* shuffled, intp n_turns) noexcept nogil:
    """Put the columns back in order, in time that depends only on how many were drawn."""
    cdef intp turn
    for turn in range(n_turns):
        if shuffled[turn] >= n_turns:
            shuffled[shuffled[turn]] = shuffled[turn]
        shuffled[turn] = turn


cdef void draw_subset(uint64_t seed, uint8_t* sides, intp n_runs) noexcept nogil:
    cdef intp run, n_draws = 0, n_right = 0
    while n_right == 0 or n_right == n_runs:
        n_right = 0
        for run in range(n_runs):
            sides[run] = uniform(seed, n_draws + run) < 0.5
            n_right += sides[run]
        n_draws += n_runs
