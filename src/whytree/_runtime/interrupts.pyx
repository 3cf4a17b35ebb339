# Letting Ctrl-C through while a kernel runs.

from cpython.exc cimport PyErr_CheckSignals

cdef enum:
    STEPS_BETWEEN_CHECKS = 1 << 23  # each check may have to wait for the GIL


cdef int check_signals() except -1 with gil:
    return PyErr_CheckSignals()


cdef inline int count_work(int64_t* work, int64_t n_steps) except -1 nogil:
    """Add to the steps since the last check. If they are many, raise any pending interrupt."""
    work[0] += n_steps
    if work[0] < STEPS_BETWEEN_CHECKS:
        return 0
    work[0] = 0
    return check_signals()
