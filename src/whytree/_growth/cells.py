"""Sorting a table into cells."""

from functools import partial

import numpy as np

from whytree._engine import Team, rank_columns, select_rows
from whytree._model.sample import Sample
from whytree._runtime.arrays import Array

_BLOCK_CELLS = 1 << 15  # a block that stays in the cache while it is transposed


def take_cells(sample: Sample, order: Array) -> Array:
    """The sorted cells of the rows in `order`, numbered by their place in it.

    The caller may overwrite them.
    """
    if sample.store is None:
        is_whole = is_every_row(order, len(sample.matrix))
        return sort_cells(sample.matrix if is_whole else sample.matrix[order])
    return cells_of_rows(sample.store.get("cells", partial(sort_cells, sample.matrix)), order)


def is_every_row(order: Array, n_rows: int) -> bool:
    return len(order) == n_rows and bool((order[1:] > order[:-1]).all())


def cells_of_rows(cells: Array, order: Array) -> Array:
    places = np.full(cells.shape[1], -1, np.int32)
    places[order] = np.arange(len(order), dtype=np.int32)
    return select_rows(cells, places)


def sort_cells(matrix: Array) -> Array:
    """Turn `matrix[row, column]` into sorted `cells[column, position]`."""
    # Until a column is ranked, its cells hold its values: the table is copied only once.
    return rank_in_place(transpose(matrix, np.empty(matrix.shape[::-1])))


def rank_in_place(columns: Array, team: Team | None = None) -> Array:
    """Turn `columns[column, row]`, which are float64, into their sorted cells."""
    cells, width = columns.view(np.int64), max(1, _BLOCK_CELLS // columns.shape[1])
    blocks = [cells[at : at + width] for at in range(0, len(cells), width)]
    (team or Team()).each(lambda number: rank_columns(blocks[number]), len(blocks))
    return cells


def transpose(matrix: Array, columns: Array) -> Array:
    """Copy `matrix[row, column]` to `columns[column, row]`, and return that."""
    n_rows, n_columns = matrix.shape
    step = max(64, n_rows if matrix.flags.f_contiguous else _BLOCK_CELLS // n_columns)
    for start in range(0, n_rows, step):
        columns[:, start : start + step] = matrix[start : start + step].T
    return columns
