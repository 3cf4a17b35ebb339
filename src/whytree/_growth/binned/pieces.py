"""Adding up a large histogram in pieces, which threads can share.

The pieces depend on the rows alone, and are merged in order, so the threads change no sum.
"""

from functools import partial
from typing import NamedTuple

from whytree._growth.binary.histograms import BinLayout, add_rows, clear, new_histograms
from whytree._runtime.arrays import Array
from whytree._runtime.jit import helper, kernel
from whytree._runtime.threads import Map

_MOST_PIECES = 16
SHARED_CELLS = 1 << 19  # fewer take no longer to add up than a thread takes to wake


class Adding(NamedTuple):
    codes: Array
    starts: Array
    pairs: Array
    order: Array
    pieces: Array  # a histogram for each


def new_adding(codes: Array, layout: BinLayout, pairs: Array, order: Array, n_slots: int) -> Adding:
    n_pieces = _count_pieces(len(order) * codes.shape[1], new_histograms(1, layout, n_slots).size)
    pieces = new_histograms(n_pieces * (n_pieces > 1), layout, n_slots)
    return Adding(codes, layout.starts, pairs, order, pieces)


@helper
def _count_pieces(n_cells: int, n_floats: int) -> int:
    """A power of two near the square root of the cells for each float of a histogram."""
    n_pieces = 1
    while n_pieces < _MOST_PIECES and 4 * n_pieces * n_pieces * n_floats <= n_cells:
        n_pieces *= 2
    return n_pieces


def share_pieces(adding: Adding, start: int, stop: int, centre: float, each: Map) -> None:
    """Write the pieces of the rows at `start:stop` on threads, for `add_up` to merge."""
    n_cells, (_, n_lines, width) = (stop - start) * adding.codes.shape[1], adding.pieces.shape
    if (n_pieces := _count_pieces(n_cells, n_lines * width)) > 1:
        list(each(partial(_write_piece, adding, start, stop, centre, n_pieces), range(n_pieces)))


@kernel
def add_up(
    adding: Adding, start: int, stop: int, centre: float, has_pieces: bool, histogram: Array
) -> None:
    """Write the histogram of the rows at `start:stop` in the order."""
    n_pieces = _count_pieces((stop - start) * adding.codes.shape[1], histogram.size)
    if n_pieces == 1:
        _write(adding, start, stop, centre, histogram)
        return
    for piece in range(0 if has_pieces else n_pieces):
        _write_piece(adding, start, stop, centre, n_pieces, piece)
    first, second = adding.pieces[0], adding.pieces[1]
    for at in range(histogram.size):
        histogram.flat[at] = first.flat[at] + second.flat[at]
    for later in adding.pieces[2:n_pieces]:
        for at in range(histogram.size):
            histogram.flat[at] += later.flat[at]


@kernel
def _write_piece(
    adding: Adding, start: int, stop: int, centre: float, n_pieces: int, piece: int
) -> None:
    n_rows = stop - start
    low, high = start + n_rows * piece // n_pieces, start + n_rows * (piece + 1) // n_pieces
    _write(adding, low, high, centre, adding.pieces[piece])


@helper
def _write(adding: Adding, start: int, stop: int, centre: float, histogram: Array) -> None:
    clear(histogram)
    add_rows(adding.codes, adding.starts, adding.pairs, adding.order[start:stop], centre, histogram)
