"""Splitting the nodes of a level by their bins, and moving their rows to the children."""

from typing import NamedTuple

import numpy as np

from whytree._growth.binary.draws import next_column, shuffle_seed
from whytree._growth.binary.records import ROWS, SLOTS, WEIGHT, Rows, Settings
from whytree._growth.binned.histogram_scan import Scan, best_of, list_filled, scan_column
from whytree._growth.binned.histograms import BinLayout, clear_line
from whytree._runtime.arrays import Array, Record
from whytree._runtime.jit import add_four, helper, inlined, kernel, lowest_bit


class Direct(NamedTuple):
    """What it takes to add up a node one column at a time, touching only the bins that it fills.

    That suits a node with fewer rows than bins, and one that searches only a few columns.
    """

    codes: Array  # [row, column]
    order: Array
    rows: Rows
    lines: Array  # zeros, for any one column
    is_filled: Array  # zeros: a bit for each of those lines


class Draw(NamedTuple):
    n_columns: int
    seeds: Array  # by node; empty if every column is searched
    shuffled: Array


@kernel
def choose_splits(
    level: Array,
    sums: Array,
    indices: Array,
    histograms: Array,
    direct: Direct,
    draw: Draw,
    settings: Settings,
    scan: Scan,
    listed: Array,
) -> int:
    """Give these nodes their best splits, from `histograms` about their means or else directly.

    Each category of a categorical split is `listed` as (node, code, side). Returns how many.
    """
    starts, columns, n_listed = scan.layout.starts, draw.shuffled, 0
    for at in range(len(indices)):
        index = indices[at]
        node = level[index]
        for column in range(len(columns)):
            columns[column] = column
        turn, has_varied = 0, False
        while turn < len(columns) and (turn < draw.n_columns or not has_varied):
            column = turn
            if len(draw.seeds):
                column = next_column(shuffle_seed(draw.seeds[index]), turn, columns)
            filled = scan.filled[starts[column] :]
            if len(histograms):
                lines = histograms[at, starts[column] : starts[column + 1]]
                n_filled = list_filled(lines, filled)
            else:
                lines = direct.lines[: starts[column + 1] - starts[column]]
                n_filled = _add_column(direct, node, column, len(sums[index]), lines, filled)
            scan.choices[column]["n_filled"] = n_filled
            scan_column(lines, node["mean"], column, node, sums[index], settings, scan)
            for code in filled[: 0 if len(histograms) else n_filled]:
                clear_line(lines, code)
            turn, has_varied = turn + 1, has_varied or n_filled > 1
        winner = best_of(columns[:turn], node, settings, scan.choices)
        n_listed += adopt_split(node, index, winner, scan, listed[n_listed:])
    return n_listed


@inlined
def _add_column(
    direct: Direct, node: Record, column: int, n_slots: int, lines: Array, filled: Array
) -> int:
    codes, order, (slots, amounts, weights), _, is_filled = direct
    is_sparse = node["stop"] - node["start"] < len(lines)
    for place in range(np.uint32(node["start"]), np.uint32(node["stop"])):
        code = np.uint64(codes[order[place], np.uint32(column)])
        if n_slots == 1:
            add_four(lines, code << np.uint64(2), (1.0, weights[place], amounts[place], 0.0))
        else:
            lines[code, ROWS] += 1.0
            lines[code, WEIGHT] += weights[place]
            lines[code, np.uint32(SLOTS + slots[place])] += amounts[place]
        if is_sparse:
            is_filled[code >> np.uint64(6)] |= np.uint64(1) << (code & np.uint64(63))
    if not is_sparse:
        return list_filled(lines, filled)
    n_filled = 0
    for word in range((len(lines) + 63) >> 6):
        bits, is_filled[word] = is_filled[word], 0
        while bits:
            filled[n_filled] = 64 * word + np.int64(lowest_bit(bits))
            bits &= bits - np.uint64(1)
            n_filled += 1
    return n_filled


@helper
def adopt_split(node: Record, index: int, column: int, scan: Scan, listed: Array) -> int:
    """Give a node the scan's split of `column`, if any. Returns how many categories it lists."""
    node["feature"] = column
    if column < 0:
        return 0
    choice, first = scan.choices[column], scan.layout.starts[column]
    node["low"], node["high"], node["blank_side"] = (
        choice["low"],
        choice["high"],
        choice["blank_side"],
    )
    if not scan.layout.is_category[column]:
        return 0
    n_known = choice["n_filled"] - (choice["blank_side"] >= 0)
    for run in range(n_known):
        listed[run, 0], listed[run, 1] = index, scan.filled[first + run]
        listed[run, 2] = scan.sides[first + run]
    return n_known


@kernel
def move_rows(
    level: Array,
    listed: Array,
    codes: Array,
    layout: BinLayout,
    order: Array,
    spare: Array,
    sides: Array,
    children: Array,
) -> None:
    """Reorder each split node's rows, the left child's first, and write the children's ranges.

    `listed` is sorted by node. `sides` is scratch space for any one column's bins.
    """
    n_children = n_listed = 0
    for index in range(len(level)):
        node = level[index]
        column = node["feature"]
        if column < 0:
            continue
        blank = layout.starts[column + 1] - layout.starts[column] - 1
        sides[blank] = node["blank_side"]
        while n_listed < len(listed) and listed[n_listed, 0] == index:
            sides[listed[n_listed, 1]] = listed[n_listed, 2]
            n_listed += 1
        is_category, low = layout.is_category[column], node["low"]
        staying = blank if node["blank_side"] == 0 else -1

        rows = order[node["start"] : node["stop"]]
        n_left = n_right = np.uint64(0)
        for position in range(len(rows)):  # without branches, as in `exact.splitting.partition`
            row = rows[position]
            code = codes[row, np.uint32(column)]
            goes_right = np.uint64(sides[code] if is_category else (code > low) & (code != staying))
            rows[n_left] = spare[n_right] = row
            n_left += np.uint64(1) - goes_right
            n_right += goes_right
        right_rows = rows[n_left:]
        for position in range(len(right_rows)):
            right_rows[position] = spare[position]

        left, right = children[n_children], children[n_children + 1]
        left["start"], right["stop"] = node["start"], node["stop"]
        left["stop"] = right["start"] = node["start"] + np.int64(n_left)
        left["open"] = right["open"] = True
        n_children += 2
