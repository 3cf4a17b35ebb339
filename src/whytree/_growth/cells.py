"""Sorting a table into cells."""

from functools import partial

import numpy as np

from whytree._growth.sorting import radix_sort, scratch_counts
from whytree._model.sample import Sample
from whytree._runtime.arrays import Array
from whytree._runtime.jit import helper, inlined, kernel, prefetch
from whytree._runtime.threads import thread_map

ROW_MASK = 0xFFFF_FFFF
BLANK_RANK = 0x7FFF_FFFF

_MAGNITUDE = 0x7FFF_FFFF_FFFF_FFFF
_INFINITY = 0x7FF0_0000_0000_0000
_BLOCK_CELLS = 1 << 15  # a block that stays in the cache while it is transposed
_CACHED_ROWS = 1 << 15
_SPARE_BITS = 13  # beyond those that number the rows: most go to the sign and the exponent
_MOST_MOVES = 32  # by insertion, for each row
_LOOK_AHEAD = 64  # cells: about as long as a fetch from memory takes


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


def rank_in_place(columns: Array, n_threads: int = 1) -> Array:
    """Turn `columns[column, row]`, which are float64, into their sorted cells."""
    cells, width = columns.view(np.int64), max(1, _BLOCK_CELLS // columns.shape[1])
    blocks = [cells[at : at + width] for at in range(0, len(cells), width)]
    with thread_map(min(n_threads, len(blocks))) as each:
        list(each(_rank_columns, blocks))
    return cells


def transpose(matrix: Array, columns: Array) -> Array:
    """Copy `matrix[row, column]` to `columns[column, row]`, and return that."""
    n_rows, n_columns = matrix.shape
    step = max(64, n_rows if matrix.flags.f_contiguous else _BLOCK_CELLS // n_columns)
    for start in range(0, n_rows, step):
        columns[:, start : start + step] = matrix[start : start + step].T
    return columns


def _rank_columns(block: Array) -> None:
    is_counted = np.empty(len(block), np.bool_)
    codes, next_position = np.empty((2, block.shape[1] + 1), np.uint32)
    _rank_by_counting(block, block.view(np.float64), codes, next_position, is_counted)
    if not is_counted.any():
        _rank_by_sorting(block)
    elif not is_counted.all():
        rest = block[~is_counted]
        _rank_by_sorting(rest)
        block[~is_counted] = rest


@kernel
def _rank_by_counting(
    block: Array, values: Array, codes: Array, next_position: Array, is_counted: Array
) -> None:
    """Rank the columns of codes or counts: whole numbers from zero to below the number of rows."""
    n_rows = block.shape[1]
    for column in range(len(block)):
        cells = block[column]
        is_counted[column] = _read_codes(values[column], codes)
        if not is_counted[column]:
            continue
        for code in range(n_rows + 1):
            next_position[code] = 0
        for row in range(n_rows):
            next_position[codes[row]] += 1
        start = rank = 0
        for code in range(n_rows + 1):
            stop = start + int(next_position[code])
            next_position[code] = start
            for position in range(start, stop):
                cells[position] = (BLANK_RANK if code == n_rows else rank) << 32
            rank += int(stop > start)
            start = stop
        for row in range(n_rows):
            cells[next_position[codes[row]]] |= row
            next_position[codes[row]] += 1


@helper
def _read_codes(values: Array, codes: Array) -> bool:
    for row in range(len(values)):
        value = values[row]
        if value != value:
            codes[row] = len(values)  # blanks come last
        elif 0 <= value < len(values) and value == int(value):
            codes[row] = int(value)
        else:
            return False
    return True


def _rank_by_sorting(block: Array) -> None:
    n_rows, column = block.shape[1], 0
    scratch = np.empty(n_rows, np.int64), np.empty(n_rows, np.int64), scratch_counts(n_rows)
    n_bits = min(n_rows.bit_length() + _SPARE_BITS, 31)
    while (column := _rank_while_spread(block, column, n_bits, *scratch)) < len(block):
        order = np.argsort(block[column], kind="stable")
        _rank(block[column].take(order), order, block[column])
        column += 1


@kernel
def _rank_while_spread(
    block: Array, first: int, n_bits: int, cells: Array, spare: Array, counts: Array
) -> int:
    """Sort each column by its values' leading bits, and then mend what those leave in disorder.

    Returns the first column in which that is too much, and leaves it as keys.
    """
    for column in range(first, len(block)):
        keys = block[column]
        if radix_sort(cells, 0, _pack(keys, n_bits, cells), spare, counts) & 1:
            cells, spare = spare, cells
        if not _mend(cells, keys, spare):
            return column
        _rank(spare, cells, keys)
    return len(block)


@helper
def _pack(keys: Array, n_bits: int, cells: Array) -> int:
    """Replace each float's bits by an integer key in the same order, and give it a rough cell.

    Returns the highest rough rank, which is that of blanks.
    """
    lowest, highest = _INFINITY, -_INFINITY
    for row in range(len(keys)):
        magnitude = keys[row] & _MAGNITUDE
        key = -magnitude if keys[row] < 0 else magnitude  # which also makes -0.0 equal 0.0
        is_blank = magnitude > _INFINITY
        keys[row] = _MAGNITUDE if is_blank else key
        lowest, highest = min(lowest, keys[row]), max(highest, -_INFINITY if is_blank else key)
    shift, blank = 1, (1 << n_bits) - 1
    while (highest >> shift) - (lowest >> shift) >= blank:
        shift += 1
    for row in range(len(keys)):
        cells[row] = min((keys[row] >> shift) - (lowest >> shift), blank) << 32 | row
    return blank


@helper
def _mend(cells: Array, keys: Array, ordered: Array) -> bool:
    """Fetch the cells' keys into `ordered`, and finish the sort by insertion, if that is quick."""
    moves_left = _MOST_MOVES * len(cells)
    for position in range(len(cells)):
        fetch_ahead(keys, cells, position)
        at, cell = position, cells[position]
        key = keys[cell & ROW_MASK]
        while at and ordered[at - 1] > key:
            ordered[at], cells[at] = ordered[at - 1], cells[at - 1]
            at -= 1
        ordered[at], cells[at] = key, cell
        moves_left -= position - at
        if moves_left < 0:
            return False
    return True


@kernel
def _rank(keys: Array, order: Array, cells: Array) -> None:
    rank = 0
    previous = keys[0]
    for position in range(len(keys)):
        key = keys[position]
        rank += key != previous
        previous = key
        high = BLANK_RANK if key == _MAGNITUDE else rank
        cells[position] = (high << 32) | (order[position] & ROW_MASK)


def select_rows(cells: Array, places: Array) -> Array:
    """The cells, still sorted, with each row's place for its number. A place of -1 drops a row."""
    selected = np.empty((len(cells), np.count_nonzero(places >= 0)), np.int64)
    _select(cells, places.astype(np.int32, copy=False), selected)
    return selected


@kernel
def _select(cells: Array, places: Array, selected: Array) -> None:
    for column in range(len(cells)):
        source, target = cells[column], selected[column]
        position = filled = np.uint64(0)
        while filled < len(target):
            fetch_ahead(places, source, int(position))
            cell = source[position]
            place = places[cell & ROW_MASK]
            target[filled] = (cell & ~ROW_MASK) | place
            filled += np.uint64(place >= 0)
            position += np.uint64(1)


@inlined
def fetch_ahead(by_row: Array, cells: Array, position: int) -> None:
    """Ask early for what a later cell will look up, if the rows are too many to be cached."""
    if len(cells) > _CACHED_ROWS and position + _LOOK_AHEAD < len(cells):
        prefetch(by_row, cells[np.uint64(position + _LOOK_AHEAD)] & ROW_MASK)


@helper
def count_known(cells: Array) -> int:
    """How many of the sorted cells are not blank."""
    low, high = 0, len(cells)
    if cells[-1] >> 32 != BLANK_RANK:
        return high
    while low < high:
        middle = (low + high) >> 1
        if cells[middle] >> 32 == BLANK_RANK:
            high = middle
        else:
            low = middle + 1
    return low


@helper
def is_constant(cells: Array) -> bool:
    return cells[0] >> 32 == cells[-1] >> 32
