# cython: language_level=3, cdivision=True, wraparound=False, initializedcheck=False
# cython: auto_pickle=False, binding=False, cpow=True
"""Every kernel, in one extension module. Each file lies beside the Python that drives it."""

include "_runtime/machine.pyx"
include "_runtime/memory.pyx"
include "_runtime/interrupts.pyx"

include "_model/matrix.pyx"
include "_model/layout.pyx"
include "_model/builder.pyx"
include "_model/routes.pyx"
include "_model/walking.pyx"
include "_model/spreading.pyx"
include "_model/heaviest.pyx"
include "_model/column_counts.pyx"
include "_model/profile.pyx"
include "_model/row_sketch.pyx"

include "_pruning/shrinkage.pyx"
include "_pruning/weakest_link.pyx"
include "_pruning/error_based.pyx"

include "_explanation/shapley.pyx"

include "_growth/criteria.pyx"
include "_growth/sorting.pyx"
include "_growth/cells.pyx"
include "_growth/multiway/branch_scan.pyx"
include "_growth/multiway/batch.pyx"
include "_growth/multiway/branching.pyx"
