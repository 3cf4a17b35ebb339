"""The arrays that the growth of an exact tree works in."""

from typing import NamedTuple

import numpy as np

from whytree._growth.binary.excess import BLOCK, PENDING_FIELDS
from whytree._growth.binary.histogram_scan import Scan, scratch_scan
from whytree._growth.binary.histograms import line_width, new_lines
from whytree._growth.binary.node_sums import Truth
from whytree._growth.binary.records import Rows, Settings, count_slots
from whytree._growth.exact.columns import Columns
from whytree._growth.sorting import scratch_counts
from whytree._runtime.arrays import Array

_HISTOGRAM_FLOATS = 1 << 13  # as many as stay in the cache


class Work(NamedTuple):
    """What all threads share. Each changes only the places of its own nodes, or its own columns."""

    columns: Columns
    order: Array  # the row at each place
    moves: Array  # by place: its side in a split, and then the place that it moves to
    rows: Rows
    truth: Truth
    settings: Settings
    n_drawn: int  # columns
    max_depth: float
    most_splits: float
    shared_rows: int  # threads share the columns of a node that has so many


class Scratch(NamedTuple):
    """One thread's own."""

    scan: Scan
    shuffled: Array  # the columns in order, but while some are drawn
    constant_over: Array  # [column]: the (start, stop) of a node in which it has one value
    cells: Array
    spare: Array
    counts: Array  # of digits, in a radix sort
    pending: Array
    histogram: Array  # zeros
    counted: Array  # the columns that a node counts in the histogram
    batch: Array  # the homes, and the first lines, of those that it holds at once
    sums: Array
    slots: Array  # by class
    sides: Array  # by category


def new_scratch(columns: Columns, n_rows: int, n_classes: int, directions: Array | None) -> Scratch:
    """For nodes of up to `n_rows`."""
    n_columns, n_slots = len(columns.forms), count_slots(n_classes)
    scan = scratch_scan(columns.layout, n_slots, directions)
    n_lines = min(len(scan.filled), _HISTOGRAM_FLOATS // line_width(n_slots))
    return Scratch(
        scan,
        shuffled=np.arange(n_columns),
        constant_over=np.zeros((n_columns, 2), np.int32),
        cells=np.empty(n_rows, np.int64),
        spare=np.empty(n_rows, np.int64),
        counts=scratch_counts(n_rows),
        pending=np.empty((n_rows // BLOCK + 1, PENDING_FIELDS)),
        histogram=new_lines(n_lines, n_slots),
        counted=np.empty(n_columns, np.int64),
        batch=np.empty((2, n_columns), np.uint32),
        sums=np.zeros(n_slots),
        slots=np.empty(n_classes, np.uint16),
        sides=np.empty(len(scan.runs.trial), np.uint8),
    )
