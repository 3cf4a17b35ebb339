"""The stored cells of each column, numbered by their values."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from whytree._engine import BLANK_RANK, rank_stored
from whytree._growth.binary.histograms import BinLayout
from whytree._runtime.arrays import Array
from whytree._wording.findings import WhytreeError


class Stored(NamedTuple):
    """Each column has a line for each of its values in order, 0 among them, and one for blanks."""

    layout: BinLayout
    zero_lines: Array  # by column
    firsts: Array  # each column's first cell, and then their number
    cells: Array  # `line << 32 | row`, by column and then by row

    @classmethod
    def of(cls, columns: csc_array) -> "Stored":
        """The cells take the place of the values of `columns`."""
        if columns.nnz + 2 * columns.shape[1] >= BLANK_RANK:
            raise WhytreeError(
                "too_large",
                "Sparse X has more than {limit:,} stored cells, which is the limit.",
                limit=BLANK_RANK - 2 * columns.shape[1],
            )
        firsts, cells = columns.indptr.astype(np.int64), columns.data.view(np.int64)
        starts, zero_lines = rank_stored(
            cells, columns.indices.astype(np.int32, copy=False), firsts
        )
        return cls(BinLayout(starts, np.zeros(columns.shape[1], bool)), zero_lines, firsts, cells)
