# The type of an index, and two of the processor's own instructions.

ctypedef Py_ssize_t intp

cdef extern from * nogil:
    """
    #if defined(__GNUC__) || defined(__clang__)
    #define whytree_prefetch(address) __builtin_prefetch(address)
    #define whytree_lowest_bit(word) __builtin_ctzll(word)
    #else
    #include <intrin.h>
    #define whytree_prefetch(address) ((void)(address))
    static __inline int whytree_lowest_bit(unsigned __int64 word) {
        unsigned long position;
        _BitScanForward64(&position, word);
        return (int)position;
    }
    #endif
    """
    # Start to bring an address into the processor's cache.
    void prefetch "whytree_prefetch" (const void* address)
    # The position of the lowest bit that is set in a word other than 0.
    int lowest_bit "whytree_lowest_bit" (uint64_t word)
