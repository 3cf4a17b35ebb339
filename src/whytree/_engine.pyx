# cython: language_level=3, cdivision=True, wraparound=False, initializedcheck=False
# cython: auto_pickle=False, binding=False, cpow=True
"""Every kernel, in one extension module. Each file lies beside the Python that drives it."""

include "_runtime/machine.pyx"
include "_runtime/memory.pyx"

include "_growth/criteria.pyx"
include "_growth/sorting.pyx"
include "_growth/cells.pyx"
