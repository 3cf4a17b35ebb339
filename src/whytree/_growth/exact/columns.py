"""The form in which each column is searched. Every form is exact, and gives the same tree.

CODED    A byte for each row: its rank among few values. A large node counts them in a histogram.
KEPT     Cells that stay sorted within every node, at the price of moving them at every split.
RANKED   The rank of each row, for where few columns are drawn, and for many categories.

A node sorts the cells of a RANKED column when it needs them, as does a small one of a CODED column.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from whytree._growth.binary.histograms import BinLayout, bin_layout
from whytree._growth.binary.options import GrowthOptions
from whytree._growth.cells import (
    BLANK_RANK,
    ROW_MASK,
    cells_of_rows,
    count_known,
    is_every_row,
    rank_in_place,
    transpose,
)
from whytree._growth.exact.coding import MOST_CODES, code_columns
from whytree._model.sample import Sample
from whytree._runtime.arrays import Array
from whytree._runtime.jit import kernel

CODED, KEPT, RANKED = range(3)
_MOVES_PER_SORT = 4  # so many columns can be kept sorted in the time that one is sorted afresh

FORM = np.dtype(
    [
        ("form", "i4"),
        ("home", "i4"),  # its place among the columns of that form
        ("blank", "i4"),  # the rank of its blanks, which is above all others
    ]
)


class Columns(NamedTuple):
    forms: Array
    codes: Array  # [row, home]
    cells: Array  # [home, position]
    ranks: Array  # [home, row]
    layout: BinLayout  # with lines for the coded columns, and for all categories


def columns_for(sample: Sample, options: GrowthOptions, order: Array) -> Columns:
    """The columns for one tree of the rows in `order`, with cells that it may overwrite."""
    n_columns = len(sample.schema)
    keeps = n_columns <= _MOVES_PER_SORT * (options.n_drawn_columns or n_columns)
    prepare = partial(_prepare, sample, keeps, options.n_threads)
    columns = sample.store.get(("columns", keeps), prepare) if sample.store else prepare()
    if not len(columns.cells) or (not sample.store and is_every_row(order, len(sample.matrix))):
        return columns
    return columns._replace(cells=cells_of_rows(columns.cells, order))


def _prepare(sample: Sample, keeps: bool, n_threads: int) -> Columns:
    schema, (n_rows, n_columns) = sample.schema, sample.matrix.shape
    # Most nodes are small. With more values than this, they lose more than the large ones gain.
    most_codes = min(math.isqrt(n_rows) + 2 if keeps else n_rows, MOST_CODES)
    values = transpose(sample.matrix, np.empty((n_columns, n_rows)))
    codes, n_codes = code_columns(values, schema.n_categories, most_codes)
    is_coded, n_many = n_codes >= 0, n_columns - len(codes)
    values.resize((n_many, n_rows), refcheck=False)
    cells, many = rank_in_place(values, n_threads), np.flatnonzero(~is_coded)
    for home in np.flatnonzero(schema.n_categories[many]):
        _rank_by_code(cells[home], sample.matrix[:, many[home]])

    forms = np.empty(n_columns, FORM)
    forms["form"] = np.where(is_coded, CODED, KEPT if keeps else RANKED)
    forms["home"] = np.where(is_coded, is_coded.cumsum(), (~is_coded).cumsum()) - 1
    forms["blank"] = np.where(is_coded, n_codes, BLANK_RANK)
    ranks = np.empty((0 if keeps else n_many, n_rows), np.uint32)
    if not keeps:
        n_ranks = np.empty(n_many, np.int64)
        _rank_rows(cells, ranks, n_ranks)
        forms["blank"][~is_coded], cells = n_ranks, np.empty((0, n_rows), np.int64)
    layout = bin_layout(np.maximum(n_codes, schema.n_categories), schema.needs_subsets)
    return Columns(
        forms, transpose(codes, np.empty(codes.shape[::-1], np.uint8)), cells, ranks, layout
    )


def _rank_by_code(cells: Array, codes: Array) -> None:
    """A category's rank is its code, even if a lower code is absent from these rows."""
    rows = cells[: count_known(cells)] & ROW_MASK
    cells[: len(rows)] = codes[rows].astype(np.int64) << 32 | rows


@kernel
def _rank_rows(cells: Array, ranks: Array, n_ranks: Array) -> None:
    for home in range(len(cells)):
        n_known = count_known(cells[home])
        n_ranks[home] = blank = (cells[home, n_known - 1] >> 32) + 1 if n_known else 0
        for cell in cells[home]:
            ranks[home, cell & ROW_MASK] = min(cell >> 32, blank)
