# The estimates of hierarchical shrinkage.


def shrink_values(parent, trust, values):
    """Each step from a parent's `values` to its child's is multiplied by the parent's `trust`."""
    cdef Memory memory = Memory()
    cdef intp node, above, output, n_nodes = len(parent), width = values.shape[1]
    cdef const int64_t* parents = read_parents(memory, parent)
    cdef const double* factor = <const double*>read_any(memory, trust, FLOAT64, n_nodes)
    cdef const double* raw = <const double*>read_any(memory, values, FLOAT64, n_nodes * width)
    estimates = values.copy()
    cdef double* shrunk = <double*>memory.write(estimates, FLOAT64, n_nodes * width)
    cdef double step
    with nogil:
        for node in range(n_nodes):
            above = parents[node]
            for output in range(width if above >= 0 else 0):
                step = factor[above] * (raw[node * width + output] - raw[above * width + output])
                shrunk[node * width + output] = shrunk[above * width + output] + step
    return estimates
