# Counting the pairs behind a concordance index, with a Fenwick tree over the ranks of the risks.


def weights_before(keys, ranks, weights):
    """[entry, (lower, equal, all)]: the weight of the entries of an earlier key, by their rank
    against this one's. Equal keys are adjacent."""
    cdef Memory memory = Memory()
    cdef intp at, place, added = 0, n_entries = len(keys)
    require(len(ranks) == n_entries, "a rank for each key")
    cdef const int64_t* key = <const int64_t*>read_any(memory, keys, INT64, n_entries)
    cdef const int64_t* rank = read_indices(memory, ranks, 0, n_entries)
    cdef const double* weight = <const double*>read_any(memory, weights, FLOAT64, n_entries)
    cdef double* partial = <double*>memory.zeros(n_entries + 1, sizeof(double))
    cdef double* by_rank = <double*>memory.zeros(n_entries, sizeof(double))
    found = np.zeros((n_entries, 3))
    cdef double* sums = <double*>memory.write(found, FLOAT64, 3 * n_entries)
    cdef double total = 0
    with nogil:
        for at in range(n_entries):
            while key[added] != key[at]:
                total += weight[added]
                by_rank[rank[added]] += weight[added]
                place = rank[added] + 1
                while place <= n_entries:
                    partial[place] += weight[added]
                    place += place & -place
                added += 1
            place = rank[at]
            while place:
                sums[3 * at] += partial[place]
                place -= place & -place
            sums[3 * at + 1], sums[3 * at + 2] = by_rank[rank[at]], total
    return found
