# cython: language_level=3, cdivision=True, wraparound=False, initializedcheck=False
# cython: auto_pickle=False, binding=False, cpow=True
"""Every kernel, in one extension module. Each file lies beside the Python that drives it."""

cimport cython
from libc.math cimport (
    INFINITY, M_E, M_LN2, NAN, fabs, floor, fmod, isfinite, isnan, log1p, log2, log10, nextafter,
    rint, sqrt,
)
from libc.stdint cimport (
    int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t,
)
from libc.string cimport memcpy, memset

import numpy as np

include "_runtime/machine.pyx"
include "_runtime/memory.pyx"
include "_runtime/interrupts.pyx"
include "_runtime/vectors.pyx"
include "_runtime/team.pyx"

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
include "_statistics/chi_square.pyx"
include "_statistics/concordance.pyx"

include "_growth/criteria.pyx"
include "_growth/sorting.pyx"
include "_growth/cells.pyx"
include "_growth/ranking.pyx"
include "_growth/thresholds.pyx"

include "_growth/multiway/branch_scan.pyx"
include "_growth/multiway/batch.pyx"
include "_growth/multiway/branching.pyx"

include "_growth/binary/records.pyx"
include "_growth/binary/draws.pyx"
include "_growth/binary/excess.pyx"
include "_growth/binary/node_sums.pyx"
include "_growth/binary/vectors.pyx"
include "_growth/binary/medians.pyx"
include "_growth/binary/histograms.pyx"
include "_growth/binary/scan.pyx"
include "_growth/binary/subset_scan.pyx"
include "_growth/binary/histogram_scan.pyx"
include "_growth/binary/draft.pyx"
include "_growth/binary/assembly.pyx"

include "_growth/sparse/stored.pyx"
include "_growth/exact/coding.pyx"
include "_growth/exact/columns.pyx"
include "_growth/exact/cut_scan.pyx"
include "_growth/exact/run_scan.pyx"
include "_growth/exact/counting.pyx"
include "_growth/exact/search.pyx"
include "_growth/sparse/search.pyx"
include "_growth/exact/splitting.pyx"
include "_growth/exact/grower.pyx"

include "_growth/binned/binning.pyx"
include "_growth/binned/packing.pyx"
include "_growth/binned/adding.pyx"
include "_growth/binned/moving.pyx"
include "_growth/sparse/adding.pyx"
include "_growth/binned/level_search.pyx"
include "_growth/ensembles/newton.pyx"
include "_growth/ensembles/histogram_pool.pyx"
include "_growth/ensembles/leaf_wise.pyx"
include "_growth/lookahead/two_levels.pyx"
include "_growth/tested/association.pyx"
include "_growth/woe/optimum.pyx"
include "_growth/probes.pyx"
