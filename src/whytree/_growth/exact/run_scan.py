"""CART's search of a categorical column's sorted cells, by their runs."""

import numpy as np

from whytree._growth.binary.draws import draw_subset
from whytree._growth.binary.histogram_scan import Scan
from whytree._growth.binary.medians import Medians, list_runs
from whytree._growth.binary.records import ROWS, SLOTS, WEIGHT, Rows, Settings
from whytree._growth.binary.subset_scan import Runs, best_subset, subset_gain
from whytree._growth.cells import BLANK_RANK, ROW_MASK
from whytree._runtime.arrays import Array, Record
from whytree._runtime.jit import inlined


@inlined
def scan_runs(
    cells: Array,
    column: int,
    n_given: int,
    seed: np.uint64 | None,
    node: Record,
    sums: Array,
    rows: Rows,
    settings: Settings,
    scan: Scan,
    medians: Medians | None,
) -> None:
    """Write the column's best subset, or that of the first `n_given` cells, or one from `seed`."""
    best, first = scan.choices[column], scan.layout.starts[column]
    n_runs = _sum_runs(cells, rows, settings.weighted, len(sums), scan.runs, scan.filled[first:])
    sides, has_blanks = scan.sides[first : first + n_runs], cells[-1] >> 32 == BLANK_RANK
    if medians is not None:
        list_runs(medians, cells)
    for run in range(n_runs if n_given else 0):
        sides[run] = scan.filled[first + run] >= cells[n_given] >> 32
    if seed is not None:
        draw_subset(seed, sides)
    if n_given or seed is not None:
        gain = subset_gain(scan.runs, node, sums, settings, medians, sides)
    else:
        gain = best_subset(scan.runs, has_blanks, node, sums, settings, medians, sides)
    if gain >= 0:
        first_side = sides[0]  # the first category names the first branch
        for run in range(n_runs):
            sides[run] ^= first_side
        best["gain"], best["n_filled"] = gain, n_runs
        best["blank_side"] = np.int64(sides[-1]) if has_blanks else -1
        node["leader"] = max(node["leader"], gain)


@inlined
def _sum_runs(
    cells: Array, rows: Rows, weighted: bool, n_slots: int, runs: Runs, ranks: Array
) -> int:
    slots, amounts, weights = rows
    n_runs = 0
    while len(cells):
        line, ranks[n_runs] = runs.totals[n_runs], cells[0] >> 32
        for slot in range(n_slots if n_slots > 1 else 0):
            line[SLOTS + slot] = 0.0
        next_rank = cells[0] | ROW_MASK
        n_rows = 0
        weight = amount = 0.0
        for cell in cells:
            if cell > next_rank:
                break
            n_rows += 1
            weight += weights[cell & ROW_MASK] if weighted else 1.0
            if n_slots == 1:
                amount += amounts[cell & ROW_MASK]
            else:
                line[SLOTS + slots[cell & ROW_MASK]] += amounts[cell & ROW_MASK]
        line[ROWS], line[WEIGHT] = n_rows, weight
        if n_slots == 1:
            line[SLOTS] = amount
        cells = cells[n_rows:]
        n_runs += 1
    return n_runs
