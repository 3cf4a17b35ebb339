"""The form in which each column is searched. Every form is exact, and gives the same tree.

CODED    A byte for each row: its rank among few values. A large node counts them in a histogram.
KEPT     Cells that stay sorted within every node, at the price of moving them at every split.
RANKED   The rank of each row, for where few columns are drawn, and for many categories.

SPARSE   Only the cells that are not 0. If one column has this form, all have.

A node sorts the cells of a RANKED column when it needs them, as does a small one of a CODED column.
"""

import math
from functools import partial

import numpy as np

from whytree._engine import BLANK_RANK, MOST_CODES, ROW_MASK, Columns, Team, code_columns
from whytree._growth.binary.options import GrowthOptions
from whytree._growth.cells import cells_of_rows, is_every_row, rank_in_place, transpose
from whytree._growth.sparse.stored import Stored
from whytree._model.sample import Sample
from whytree._runtime.arrays import Array
from whytree._table.sparse import SparseMatrix

_MOVES_PER_SORT = 4  # so many columns can be kept sorted in the time that one is sorted afresh


def columns_for(
    sample: Sample, options: GrowthOptions, order: Array, team: Team
) -> tuple[Columns, Array]:
    """The columns, and the kept cells of the rows in `order`, which a tree may overwrite."""
    n_columns = len(sample.schema)
    keeps = n_columns <= _MOVES_PER_SORT * (options.n_drawn_columns or n_columns)
    prepare = partial(_prepare, sample, keeps, team)
    columns = sample.store.get(("columns", keeps), prepare) if sample.store else prepare()
    if not len(columns.cells) or (not sample.store and is_every_row(order, len(sample.matrix))):
        return columns, columns.cells
    return columns, cells_of_rows(columns.cells, order)


def _prepare(sample: Sample, keeps: bool, team: Team) -> Columns:
    schema, (n_rows, n_columns) = sample.schema, sample.matrix.shape
    if isinstance(sample.matrix, SparseMatrix):
        return Columns().sparse(Stored.of(sample.matrix.by_columns()), n_rows)
    # Most nodes are small. With more values than this, they lose more than the large ones gain.
    most_codes = min(math.isqrt(n_rows) + 2 if keeps else n_rows, MOST_CODES)
    values = transpose(sample.matrix, np.empty((n_columns, n_rows)))
    codes, n_codes = code_columns(values, schema.n_categories, most_codes)
    values.resize((n_columns - len(codes), n_rows), refcheck=False)
    cells, many = rank_in_place(values, team), (n_codes < 0).nonzero()[0]
    for home in schema.n_categories[many].nonzero()[0]:
        _rank_by_code(cells[home], sample.matrix[:, many[home]])
    return Columns().dense(codes, n_codes, cells, schema, keeps)


def _rank_by_code(cells: Array, codes: Array) -> None:
    """A category's rank is its code, even if a lower code is absent from these rows."""
    rows = cells[: cells.searchsorted(BLANK_RANK << 32)] & ROW_MASK
    cells[: len(rows)] = codes[rows].astype(np.int64) << 32 | rows
