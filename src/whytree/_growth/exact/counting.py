"""Searching coded columns by a histogram of their ranks, which loses nothing."""

import numpy as np

from whytree._growth.binary.histogram_scan import Scan, list_filled, scan_column
from whytree._growth.binary.histograms import clear_line
from whytree._growth.binary.records import ROWS, SLOTS, WEIGHT, Rows, Settings
from whytree._growth.exact.columns import CODED
from whytree._growth.exact.workspace import Scratch, Work
from whytree._runtime.arrays import Array, Record
from whytree._runtime.jit import add_four, helper, inlined

_FEWEST_ROWS, _LINES_PER_ROW = 5, 3  # below these, sorting a node's cells is quicker


@inlined
def is_counted(form: Record, n_rows: int, histogram: Array) -> bool:
    fits = form["blank"] < min(_LINES_PER_ROW * n_rows, len(histogram))
    return form["form"] == CODED and n_rows >= _FEWEST_ROWS and fits


@inlined
def count_batch(node: Record, columns: Array, n_slots: int, work: Work, scratch: Scratch) -> int:
    """Add up as many of the first `columns` as the histogram holds. Returns how many."""
    n_lines = n_columns = 0
    for column in columns:
        form = work.columns.forms[column]
        if n_lines + form["blank"] >= len(scratch.histogram):
            break
        scratch.batch[0, n_columns], scratch.batch[1, n_columns] = form["home"], n_lines
        n_lines, n_columns = n_lines + form["blank"] + 1, n_columns + 1
    places, (slots, amounts, weights) = slice(node["start"], node["stop"]), work.rows
    rows = Rows(slots[places], amounts[places], weights[places])
    batch = scratch.batch[0, :n_columns], scratch.batch[1, :n_columns]
    _add_rows(work.columns.codes, work.order[places], rows, batch, n_slots, scratch.histogram)
    return n_columns


@helper
def _add_rows(
    codes: Array,
    order: Array,
    rows: Rows,
    batch: tuple[Array, Array],
    n_slots: int,
    histogram: Array,
) -> None:
    """A row adds to many columns in turn, so that no sum has to wait for the one before."""
    homes, firsts = batch
    for at in range(len(order)):
        row_codes, weight = codes[order[at]], rows.weights[at]
        if n_slots == 1:
            amounts = 1.0, weight, rows.amounts[at], 0.0
            for turn in range(len(homes)):
                add_four(histogram, 4 * (firsts[turn] + row_codes[homes[turn]]), amounts)
            continue
        field = np.uint32(SLOTS + rows.slots[at])
        for turn in range(len(homes)):
            line = firsts[turn] + row_codes[homes[turn]]
            histogram[line, ROWS] += 1.0
            histogram[line, WEIGHT] += weight
            histogram[line, field] += weight


@inlined
def scan_counted(
    lines: Array,
    column: int,
    is_wanted: bool,
    node: Record,
    sums: Array,
    settings: Settings,
    scan: Scan,
) -> bool:
    """Write the column's best split if it is wanted, and clear its lines. Says if it varies."""
    filled = scan.filled[scan.layout.starts[column] :]
    scan.choices[column]["n_filled"] = n_filled = list_filled(lines, filled)
    if is_wanted:
        scan_column(lines, node["mean"], column, node, sums, settings, scan)
    for code in filled[:n_filled]:
        clear_line(lines, code, len(scan.left))
    return n_filled > 1
