"""One node's cells of a column, in whatever form the column is kept."""

import numpy as np

from whytree._growth.cells import BLANK_RANK, ROW_MASK
from whytree._growth.exact.columns import CODED, KEPT, Columns
from whytree._growth.sorting import radix_sort
from whytree._runtime.arrays import Array, Record
from whytree._runtime.jit import inlined

_FEW_CELLS = 24  # up to here, comparing every pair beats a radix sort


@inlined
def cells_of(
    node: Record, column: int, columns: Columns, order: Array, spare: Array
) -> tuple[Array, int, int]:
    """The cells, which are sorted only if they are KEPT, with their lowest and highest rank."""
    form, start = columns.forms[column], int(node["start"])
    home, rows = np.uint32(form["home"]), order[start : node["stop"]]
    if form["form"] == KEPT:
        cells = columns.cells[home, start : node["stop"]]
        return cells, cells[0] >> 32, cells[-1] >> 32
    is_coded, lowest, highest = form["form"] == CODED, BLANK_RANK, 0
    for at in range(len(rows)):
        rank = int(columns.codes[rows[at], home] if is_coded else columns.ranks[home, rows[at]])
        spare[at] = rank << 32 | (start + at)
        lowest, highest = min(lowest, rank), max(highest, rank)
    return spare[: len(rows)], lowest, highest


@inlined
def sort_node_cells(
    cells: Array, lowest: int, highest: int, blank: int, spare: Array, counts: Array
) -> bool:
    """Sort cells that are in the order of their places. Says whether they end up in `spare`."""
    is_in_spare = True
    if len(cells) <= _FEW_CELLS:
        for at in range(len(cells)):  # without branches, which could not be foreseen
            n_below = np.uint64(0)
            for other in range(len(cells)):
                n_below += np.uint64(cells[other] < cells[at])
            spare[n_below] = cells[at]
    else:
        is_in_spare = radix_sort(cells, lowest, highest, spare, counts) & 1 == 1
    at, cells = len(cells) - 1, spare if is_in_spare else cells
    while highest == blank and cells[at] >> 32 == blank:  # of which some are not
        cells[at] = BLANK_RANK << 32 | (cells[at] & ROW_MASK)
        at -= 1
    return is_in_spare
