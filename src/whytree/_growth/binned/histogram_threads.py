"""Adding up one histogram on several threads.

That often takes no longer than waking a sleeping thread. So helpers stay in a kernel, where they
watch a board for pieces of rows, and end after a few idle milliseconds. The pieces depend on the
rows alone, and are merged in order, so the threads change no sum.
"""

import os
from threading import Thread
from typing import NamedTuple

import numpy as np

from whytree._growth.binned.histograms import BinLayout, add_rows, new_histograms
from whytree._runtime.arrays import Array
from whytree._runtime.jit import atomic_add, atomic_swap, helper, kernel

_UNCLAIMED, _DONE, _N_PIECES, _START, _STOP = range(5)
_IDLE_LOOKS = 500_000
_MOST_PIECES = 16


class Job(NamedTuple):
    codes: Array
    starts: Array
    pairs: Array
    order: Array
    pieces: Array  # a histogram for each
    board: Array
    centre: Array


class HistogramThreads:
    def __init__(
        self,
        codes: Array,
        layout: BinLayout,
        pairs: Array,
        order: Array,
        n_slots: int,
        n_threads: int,
    ) -> None:
        self.size = new_histograms(1, layout, n_slots).size
        pieces = new_histograms(self._count_pieces(len(order) * codes.shape[1]), layout, n_slots)
        self.job = Job(
            codes, layout.starts, pairs, order, pieces, np.zeros(5, np.int64), np.zeros(1)
        )
        self.helpers = [Thread()] * (min(n_threads, os.cpu_count() or 1, len(pieces)) - 1)

    def _count_pieces(self, n_cells: int) -> int:
        """A power of two near the square root of the cells for each float of a histogram."""
        return min(1 << (max(n_cells // self.size, 1).bit_length() - 1) // 2, _MOST_PIECES)

    def add_up(self, start: int, stop: int, centre: float, histogram: Array) -> None:
        """Write the histogram of the rows at `start:stop` in the order."""
        n_pieces = self._count_pieces((stop - start) * self.job.codes.shape[1])
        for number, thread in enumerate(self.helpers if n_pieces > 1 else ()):
            if not thread.is_alive():
                self.helpers[number] = Thread(target=_help, args=(self.job,))
                self.helpers[number].start()
        _lead(self.job, start, stop, centre, n_pieces, histogram)


@kernel
def _lead(job: Job, start: int, stop: int, centre: float, n_pieces: int, histogram: Array) -> None:
    if n_pieces == 1:
        _write(job, start, stop, centre, histogram)
        return
    board = job.board
    board[_N_PIECES], board[_START], board[_STOP], job.centre[0] = n_pieces, start, stop, centre
    atomic_swap(board, _DONE, 0)
    atomic_swap(board, _UNCLAIMED, n_pieces)
    while atomic_add(board, _DONE, 0) < n_pieces:
        _take_piece(job)
    first, second = job.pieces[0], job.pieces[1]
    for at in range(histogram.size):
        histogram.flat[at] = first.flat[at] + second.flat[at]
    for piece in job.pieces[2:n_pieces]:
        for at in range(histogram.size):
            histogram.flat[at] += piece.flat[at]


@kernel
def _help(job: Job) -> None:
    n_idle = 0
    while n_idle < _IDLE_LOOKS:
        n_idle = 0 if _take_piece(job) else n_idle + 1


@helper
def _take_piece(job: Job) -> bool:
    board = job.board
    piece = atomic_add(board, _UNCLAIMED, -1) - 1
    if piece < 0:
        return False
    # The leader waits for this piece, so until it is done the board stays as it is.
    start, n_rows, n_pieces = board[_START], board[_STOP] - board[_START], board[_N_PIECES]
    low, high = start + n_rows * piece // n_pieces, start + n_rows * (piece + 1) // n_pieces
    _write(job, low, high, job.centre[0], job.pieces[piece])
    atomic_add(board, _DONE, 1)
    return True


@helper
def _write(job: Job, start: int, stop: int, centre: float, histogram: Array) -> None:
    for at in range(histogram.size):
        histogram.flat[at] = 0.0
    add_rows(job.codes, job.starts, job.pairs, job.order[start:stop], centre, histogram)
