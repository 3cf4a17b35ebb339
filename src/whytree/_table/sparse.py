"""A sparse table of numbers, which stays sparse for as long as only kernels read it."""

import math
from typing import Any

import numpy as np
from scipy.sparse import csc_array, csr_array

from whytree._runtime.arrays import Array
from whytree._wording.findings import WhytreeError

MAX_DENSE_CELLS = 500_000_000


class SparseMatrix:
    """It is indexed like an array. Whole rows come sparse, and any other part dense."""

    ndim = 2

    def __init__(self, rows: csr_array) -> None:
        """`rows` hold floats, and have their columns in order and once each."""
        self.rows, self.shape, self.dtype = rows, rows.shape, rows.dtype
        self.values = np.ascontiguousarray(rows.data)
        self.row_starts = np.ascontiguousarray(rows.indptr, np.int64)
        self.stored_columns = np.ascontiguousarray(rows.indices, np.int32)

    @classmethod
    def of(cls, X: Any) -> "SparseMatrix":
        """From any of SciPy's formats. Duplicates add up, as they do there."""
        rows = csr_array(X.tocsr())
        rows.check_format(full_check=True)
        if not rows.has_canonical_format:
            rows = rows.copy()
            rows.sum_duplicates()
        return cls(rows if rows.dtype in (np.float32, np.float64) else rows.astype(np.float64))

    def __len__(self) -> int:
        return int(self.shape[0])

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, tuple):
            return self.rows[:, index[1]].toarray()[index[0]]
        return SparseMatrix(self.rows[index])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if (n_cells := math.prod(self.shape)) > MAX_DENSE_CELLS:
            raise WhytreeError(
                "too_large",
                "For this, sparse X is made dense, and has {n:,} cells; the limit is {limit:,}. "
                "Pass fewer rows or columns. CART, forests and boosting fit it as it is.",
                n=n_cells,
                limit=MAX_DENSE_CELLS,
            )
        return np.asarray(self.rows.toarray(), dtype)

    @property
    def has_blanks(self) -> Array:
        """By column."""
        return np.bincount(self.stored_columns[np.isnan(self.values)], None, self.shape[1]) > 0

    def by_columns(self) -> csc_array:
        """A copy in double precision, without the zeros that were stored."""
        columns = self.rows.tocsc().astype(np.float64, copy=False)
        columns.eliminate_zeros()
        return columns
