"""Splitting the nodes of a level by their bins, and moving their rows to the children."""

from typing import NamedTuple

import numpy as np

from whytree._growth.binary.draft import hand_down
from whytree._growth.binary.draws import next_column, shuffle_seed, unshuffle
from whytree._growth.binary.histogram_scan import (
    Scan,
    adopt_split,
    best_of,
    list_filled,
    scan_column,
)
from whytree._growth.binary.histograms import BinLayout, clear_line, line_width
from whytree._growth.binary.records import ROWS, SLOTS, WEIGHT, Level, Rows, Settings, count_slots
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


def scratch_direct(
    codes: Array, order: Array, rows: Rows, layout: BinLayout, n_slots: int
) -> Direct:
    most_lines = int(np.diff(layout.starts).max())
    lines = np.zeros((most_lines, line_width(n_slots)))
    return Direct(codes, order, rows, lines, np.zeros(most_lines // 64 + 1, np.uint64))


@kernel
def choose_splits(
    level: Level,
    indices: Array,
    histograms: Array,
    n_drawn: int,
    columns: Array,
    direct: Direct,
    settings: Settings,
    scan: Scan,
    listed: Array,
) -> int:
    """Give these nodes their best splits, from `histograms` about their means or else directly.

    Each category of a categorical split is `listed` as (node, code, side). Returns how many.
    """
    starts, n_slots, n_listed = scan.layout.starts, count_slots(level.values.shape[1]), 0
    for at in range(len(indices)):
        index = indices[at]
        node, sums = level.nodes[index], level.values[index, :n_slots]
        turn, has_varied = 0, False
        while turn < len(columns) and (turn < n_drawn or not has_varied):
            column = turn
            if n_drawn < len(columns):
                column = next_column(shuffle_seed(node["seed"]), turn, columns)
            filled = scan.filled[starts[column] :]
            if len(histograms):
                lines = histograms[at, starts[column] : starts[column + 1]]
                n_filled = list_filled(lines, filled)
            else:
                lines = direct.lines[: starts[column + 1] - starts[column]]
                n_filled = _add_column(direct, node, column, n_slots, lines, filled)
            scan.choices[column]["n_filled"] = n_filled
            scan_column(lines, node["mean"], column, node, sums, settings, scan)
            for code in filled[: 0 if len(histograms) else n_filled]:
                clear_line(lines, code, lines.shape[1])
            turn, has_varied = turn + 1, has_varied or n_filled > 1
        winner = best_of(columns[:turn], node, settings, scan.choices)
        unshuffle(columns, turn)
        n_listed = adopt_split(node, index, winner, scan, listed, n_listed)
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
            filled[n_filled] = 64 * word + int(lowest_bit(bits))
            bits &= bits - np.uint64(1)
            n_filled += 1
    return n_filled


@kernel
def move_level(
    level: Array,
    listed: Array,
    codes: Array,
    layout: BinLayout,
    order: Array,
    spare: Array,
    sides: Array,
    children: Array,
) -> None:
    """Move each split node's rows, and write its children's ranges. `listed` is sorted by node."""
    n_children = 0
    for node in level:
        if node["feature"] < 0:
            continue
        own, listed = listed[: node["n_listed"]], listed[node["n_listed"] :]
        left, right = children[n_children], children[n_children + 1]
        left["start"], right["stop"] = node["start"], node["stop"]
        left["stop"] = right["start"] = move_rows(node, own, codes, layout, order, spare, sides)
        left["open"] = right["open"] = True
        n_children += 2


@helper
def move_rows(
    node: Record,
    listed: Array,
    codes: Array,
    layout: BinLayout,
    order: Array,
    spare: Array,
    sides: Array,
) -> int:
    """Put a split node's left rows first, and return where the right ones start.

    `sides` is scratch space for any one column's bins.
    """
    column = node["feature"]
    blank = layout.starts[column + 1] - layout.starts[column] - 1
    sides[blank] = node["blank_side"]
    for entry in listed:
        sides[entry[1]] = entry[2]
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
    return node["start"] + int(n_left)


@kernel
def hand_down_level(level: Array, n_before: int, children: Array, directions: Array) -> None:
    for index in range(len(level)):
        node = level[index]
        if node["feature"] >= 0:
            left, right, children = children[0], children[1], children[2:]
            left["parent"] = right["parent"] = n_before + index
            hand_down(node, left, right, directions[node["feature"]])
