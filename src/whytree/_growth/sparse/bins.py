"""Putting a sparse table into the bins that its dense form would have."""

from typing import Any

import numpy as np
from scipy.sparse import csc_array

from whytree._engine import ROW_MASK
from whytree._growth.binary.histograms import BinLayout, Bins
from whytree._growth.binned.bins import BinnedTable, choose_edges, summarise
from whytree._growth.sparse.stored import Stored
from whytree._runtime.arrays import Array
from whytree._table.sparse import SparseMatrix


def bin_sparse(
    matrix: SparseMatrix, weights: Array, max_bins: int, fewest_rows: float
) -> BinnedTable:
    """Columns with too few stored cells to fill a leaf are left out, unless all would be."""
    columns = matrix.by_columns()
    sizes = np.diff(columns.indptr)
    kept = np.flatnonzero(sizes >= fewest_rows) if sizes.max() >= fewest_rows else np.arange(1)
    columns = columns[:, kept]
    stored, values, counts = _lines(columns, weights > 0)
    bins, bin_of = _bins(stored.layout, values, counts, max_bins)
    lines = bin_of[stored.cells >> 32]
    np.bitwise_and(stored.cells, ROW_MASK, out=stored.cells)
    np.bitwise_or(stored.cells, np.left_shift(lines, 32, dtype=np.int64), out=stored.cells)
    zero_lines = bin_of[stored.zero_lines].astype(np.int64)
    by_row = csc_array((lines, columns.indices, columns.indptr), columns.shape).tocsr()
    codes: Any = by_row.indptr.astype(np.int64), by_row.data, zero_lines
    by_column: Any = stored._replace(layout=bins.layout, zero_lines=zero_lines)
    return BinnedTable(bins, codes, by_column, kept)


def _lines(columns: csc_array, is_present: Array) -> tuple[Stored, Array, Array]:
    """With each line's value, and its rows that are present."""
    given = columns.data.copy()
    stored = Stored.of(columns)
    lines, starts = stored.cells >> 32, stored.layout.starts
    values = np.zeros(starts[-1])
    values[lines], values[starts[1:] - 1] = given, np.nan
    del given
    counts = np.bincount(
        lines if is_present.all() else lines[is_present[columns.indices]], None, len(values)
    )
    counts[stored.zero_lines] = is_present.sum() - np.add.reduceat(counts, starts[:-1])
    return stored, values, counts


def _bins(layout: BinLayout, values: Array, counts: Array, max_bins: int) -> tuple[Bins, Array]:
    """With each line's bin."""
    starts, is_first = layout.starts, np.ones(len(values), bool)
    for column in np.flatnonzero(np.diff(starts) > max_bins + 1).tolist():
        own = slice(starts[column], starts[column + 1] - 1)
        edges = choose_edges(summarise(values[own].repeat(counts[own]), max_bins), max_bins)
        is_first[own] = np.diff(edges[:-1].searchsorted(values[own]), prepend=-1) > 0
    values[counts == 0], firsts = np.nan, np.flatnonzero(is_first)
    ends = np.fmin.reduceat(values, firsts), np.fmax.reduceat(values, firsts)
    bin_of = np.cumsum(is_first, dtype=np.int32) - 1
    return Bins(layout._replace(starts=firsts.searchsorted(starts)), *ends), bin_of
