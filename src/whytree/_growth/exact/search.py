"""Choosing one node's split."""

import numpy as np

from whytree._growth.binary.draws import (
    column_seed,
    draw_cut,
    next_column,
    shuffle_seed,
    unshuffle,
)
from whytree._growth.binary.histogram_scan import Scan, best_of
from whytree._growth.binary.histograms import line_width
from whytree._growth.binary.medians import Medians
from whytree._growth.binary.records import (
    MOST_IDLE,
    NO_GAIN,
    SLOTS,
    Rows,
    count_slots,
    right_weight_of,
)
from whytree._growth.binary.subset_scan import Runs
from whytree._growth.criteria import VARIANCE
from whytree._growth.exact.columns import KEPT
from whytree._growth.exact.counting import count_batch, is_counted, scan_counted
from whytree._growth.exact.cut_scan import ANY_CUT, even_cut, scan_cuts
from whytree._growth.exact.node_cells import cells_of, sort_node_cells
from whytree._growth.exact.run_scan import scan_runs
from whytree._growth.exact.workspace import Scratch, Work
from whytree._runtime.arrays import Array, Record
from whytree._runtime.jit import helper, inlined, kernel

_TINY_NODE_ROWS = 8


@inlined
def choose_column(
    node: Record,
    values: Array,
    work: Work,
    scratch: Scratch,
    medians: Medians | None,
    matrix: Array | None,
) -> int:
    """The column of the node's best split, which is left in the scan, or -1.

    As in scikit-learn, more than `n_drawn` columns are drawn until one varies.

    Where every split ties at no gain, the lowest threshold wins, which peels off one row. If that
    goes on, as for absolute error on a target that is mostly zeros, the tree gets as deep as the
    table is long. So after MOST_IDLE such splits, each column offers only its most even one.
    """
    shuffled, is_drawn = scratch.shuffled, work.n_drawn < len(scratch.shuffled)
    first, last, n_turns, halves = 0, work.n_drawn, 0, False
    while True:
        while is_drawn and n_turns < last:
            next_column(shuffle_seed(node["seed"]), n_turns, shuffled)
            n_turns += 1
        columns = shuffled[first:last]
        has_varied = (node["is_prepared"] and not halves) or search_columns(
            node, values, columns, halves, work, scratch, medians, matrix
        )
        is_idle = node["idle"] == MOST_IDLE and 0 <= node["leader"] <= node["noise"]
        if not has_varied and last < len(shuffled):
            first, last = last, last + 1
        elif is_idle and not halves and matrix is None:
            first, halves, node["leader"] = 0, True, NO_GAIN
        else:
            break
    column = best_of(shuffled[:last], node, work.settings, scratch.scan.choices)
    unshuffle(shuffled, n_turns)
    return column


@kernel
@inlined
def search_columns(
    node: Record,
    values: Array,
    columns: Array,
    halves: bool,
    work: Work,
    scratch: Scratch,
    medians: Medians | None,
    matrix: Array | None,
) -> bool:
    """Write each column's best split, unless it cannot be the winner. Says whether any varies.

    Given the `matrix`, each offers one random split instead.
    """
    sums, scan = _for_present_classes(values, scratch)
    start, stop, forms = node["start"], node["stop"], work.columns.forms
    # Once a column reaches the most that any split could gain, later ones can only tie and lose.
    is_squared_error = len(work.truth.numbers) > 0 and work.settings.criterion == VARIANCE
    enough, last_wanted = _most_gain(node, is_squared_error, work.rows), len(forms)
    may_count = medians is None and matrix is None and not halves
    n_counted, has_varied = 0, False
    for column in columns:
        scan.choices[column]["gain"], known = NO_GAIN, scratch.constant_over[column]
        if column > last_wanted or (known[0] <= start and stop <= known[1]):
            continue
        if may_count and is_counted(forms[column], stop - start, scratch.histogram):
            scratch.counted[n_counted] = column
            n_counted += 1
        elif _scan_cells(node, column, halves, sums, work, scratch, scan, medians, matrix):
            has_varied = True
            last_wanted = column if scan.choices[column]["gain"] >= enough else last_wanted
        else:
            known[0], known[1] = start, stop

    counted = scratch.counted[:n_counted]
    while medians is None and matrix is None and len(counted):
        n_columns = count_batch(node, counted, len(sums), work, scratch)
        for turn in range(n_columns):
            column, first = counted[turn], scratch.batch[1, turn]
            lines = scratch.histogram[first : first + forms[column]["blank"] + 1]
            if scan_counted(lines, column, column < last_wanted, node, sums, work.settings, scan):
                has_varied = True
                last_wanted = column if scan.choices[column]["gain"] >= enough else last_wanted
            else:
                scratch.constant_over[column, 0], scratch.constant_over[column, 1] = start, stop
        counted = counted[n_columns:]
    return has_varied


@inlined
def _scan_cells(
    node: Record,
    column: int,
    halves: bool,
    sums: Array,
    work: Work,
    scratch: Scratch,
    scan: Scan,
    medians: Medians | None,
    matrix: Array | None,
) -> bool:
    """Says whether the column varies."""
    form, rows, settings = work.columns.forms[column], work.rows, work.settings
    cells, lowest, highest = cells_of(node, column, work.columns, work.order, scratch.cells)
    if lowest == highest:
        return False
    if form["form"] != KEPT:
        spare = scratch.spare[: len(cells)]
        if sort_node_cells(cells, lowest, highest, form["blank"], spare, scratch.counts):
            cells = spare
    given = even_cut(cells) if halves else ANY_CUT
    if not scan.layout.is_category[column]:
        if matrix is not None:
            seed = column_seed(node["seed"], column)
            given = draw_cut(cells, matrix[:, column], work.order, seed)
        scan_cuts(cells, column, given, node, sums, rows, settings, scan, scratch.pending, medians)
    elif matrix is None:
        scan_runs(cells, column, given[0], None, node, sums, rows, settings, scan, medians)
    else:
        seed = column_seed(node["seed"], column)
        scan_runs(cells, column, 0, seed, node, sums, rows, settings, scan, medians)
    return True


@inlined
def _for_present_classes(values: Array, scratch: Scratch) -> tuple[Array, Scan]:
    """The sums of the node's slots, and the scan with lines that are just wide enough for them."""
    n_slots, (layout, directions, choices, filled, sides, left, runs) = 1, scratch.scan
    if count_slots(len(values)) > 1:
        n_slots = 0
        for weight in values:
            scratch.sums[n_slots] = weight
            n_slots += weight > 0
    runs = Runs(runs.totals, runs.left[: SLOTS + n_slots], runs.order, runs.trial)
    narrow = Scan(layout, directions, choices, filled, sides, left[: line_width(n_slots)], runs)
    return scratch.sums[:n_slots], narrow


@helper
def number_present_classes(values: Array, row_slots: Array, slots: Array) -> None:
    """Turn each row's class into its slot. Deep in a tree, few of many classes are left."""
    n_slots = 0
    for label in range(len(values)):
        slots[label] = n_slots
        n_slots += values[label] > 0
    for at in range(len(row_slots) if n_slots < len(values) else 0):
        row_slots[at] = slots[row_slots[at]]


@inlined
def _most_gain(node: Record, is_squared_error: bool, rows: Rows) -> float:
    n_rows, most = node["stop"] - node["start"], node["weight"] * node["impurity"]
    if n_rows == 2:
        return 0.0
    if n_rows <= _TINY_NODE_ROWS and is_squared_error:
        most = _gain_of_target_itself(node, rows)
    return most * (1 - node["tie"] / 100)


@inlined
def _gain_of_target_itself(node: Record, rows: Rows) -> float:
    """No split lowers the squared error more than the best cut of the target does."""
    _, amounts, weights = rows
    places, most = range(np.uint32(node["start"]), np.uint32(node["stop"])), 0.0
    for cut in places:
        excess = left_weight = 0.0
        n_left = 0
        for place in places:
            is_left = amounts[place] * weights[cut] <= amounts[cut] * weights[place]
            excess += is_left * amounts[place]
            left_weight += is_left * weights[place]
            n_left += is_left
        if n_left < node["stop"] - node["start"]:
            most = max(most, excess * excess / (left_weight * right_weight_of(node, left_weight)))
    return most * node["weight"]
