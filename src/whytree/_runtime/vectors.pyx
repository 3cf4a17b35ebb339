# Vector instructions that not every processor has.
#
# A loop is written once, as an inline function. A second function, which returns `avx2_void`, only
# calls it, and so holds a copy that is compiled for AVX2. `uses_avx2` chooses between the two. Each
# lane of a vector is a sum of its own, so both give the same bits.

cdef extern from * nogil:
    """
    #if defined(__GNUC__) || defined(__clang__)
    typedef double whytree_four __attribute__((vector_size(32), aligned(8)));
    #define whytree_add_four(line, a, b, c, d) \\
        (*(whytree_four*)(line) += (whytree_four){a, b, c, d})
    #define whytree_subtract_four(line, a, b) \\
        (*(whytree_four*)(line) = *(const whytree_four*)(a) - *(const whytree_four*)(b))
    #else
    static __inline void whytree_subtract_four(double* line, const double* a, const double* b) {
        for (int at = 0; at < 4; at++) line[at] = a[at] - b[at];
    }
    static __inline void whytree_add_four(double* line, double a, double b, double c, double d) {
        line[0] += a, line[1] += b, line[2] += c, line[3] += d;
    }
    #endif

    #if defined(__x86_64__) && (defined(__GNUC__) || defined(__clang__))
    #include <cpuid.h>
    #define WHYTREE_AVX2 __attribute__((target("avx2"), flatten))
    static int whytree_has_avx2(void) {
        unsigned a, b, c, d;
        if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE) || !(c & bit_AVX)) return 0;
        __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
        if ((a & 6) != 6) return 0;  /* the system does not save the wide registers */
        return __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_AVX2);
    }
    #else
    #define WHYTREE_AVX2
    #define whytree_has_avx2() 0
    #endif
    """
    ctypedef void avx2_void "WHYTREE_AVX2 void"
    void add_four "whytree_add_four" (double* line, double a, double b, double c, double d)
    void subtract_four "whytree_subtract_four" (double* line, const double* a, const double* b)
    bint has_avx2 "whytree_has_avx2" ()

cdef bint uses_avx2 = has_avx2()


def allow_avx2(bint is_allowed):
    """Turn the vector loops off or on, to compare them with the plain ones. Says if they are on."""
    global uses_avx2
    uses_avx2 = is_allowed and has_avx2()
    return uses_avx2
