"""Dividing a node: its rows and its kept cells move to its children."""

import numpy as np

from whytree._growth.binary.draft import UNSEARCHED, Draft, add_children, hand_down, push
from whytree._growth.binary.medians import Medians, sum_medians
from whytree._growth.binary.node_sums import sum_node
from whytree._growth.cells import ROW_MASK, fetch_ahead, is_constant
from whytree._growth.exact.node_cells import cells_of
from whytree._growth.exact.search import number_present_classes
from whytree._growth.exact.workspace import Scratch, Work
from whytree._runtime.arrays import Array, Record
from whytree._runtime.jit import inlined, kernel


@inlined
def give_sides(node: Record, listed: Array, work: Work, scratch: Scratch) -> None:
    """Write each place's side to `moves`, and turn a cut's `low` and `high` into rows."""
    column, sides, low = int(node["feature"]), work.moves, node["low"]
    cells = cells_of(node, column, work.columns, work.order, scratch.cells)[0]
    blank, blank_side = work.columns.forms[column]["blank"], node["blank_side"] > 0
    if node["n_listed"]:
        for entry in listed[node["first_listed"] : node["first_listed"] + node["n_listed"]]:
            scratch.sides[entry[1]] = entry[2]
        for cell in cells:
            sides[cell & ROW_MASK] = (
                blank_side if cell >> 32 == blank else scratch.sides[cell >> 32]
            )
        return
    last_left, first_right = 0, int(blank) << 32 | ROW_MASK
    for at in range(len(cells)):
        cell, is_above = cells[at], cells[at] >> 32 > low
        sides[cell & ROW_MASK] = is_above & (blank_side | (cell >> 32 != blank))
        last_left = max(last_left, 0 if is_above else cell)
        first_right = min(first_right, cell if is_above else first_right)
    node["low"], node["high"] = work.order[last_left & ROW_MASK], work.order[first_right & ROW_MASK]


@kernel
@inlined
def divide(draft: Draft, index: int, work: Work, scratch: Scratch, medians: Medians | None) -> int:
    """Give the node children, by the sides in `moves`. Returns the left one."""
    node = draft.nodes[index]
    left = add_children(draft, index, _move_rows(node, work.order, work.moves, scratch.spare))
    for child in range(left, left + 2):
        open_node(draft, child, work, scratch.slots, medians)
    direction = scratch.scan.directions[node["feature"]]
    hand_down(node, draft.nodes[left], draft.nodes[left + 1], direction)
    return left


@inlined
def _move_rows(node: Record, order: Array, moves: Array, spare: Array) -> int:
    """Turn each side into a new place, and move the rows there. Returns the first on the right."""
    order, moves = order[node["start"] : node["stop"]], moves[node["start"] : node["stop"]]
    middle = int(node["stop"])
    for at in range(len(order)):
        middle -= int(moves[at])
        spare[at] = order[at]
    start = np.uint32(node["start"])
    next_left, next_right = np.uint32(0), np.uint32(middle - start)
    for at in range(len(order)):
        goes_right = moves[at]
        new = next_left + goes_right * (next_right - next_left)
        order[new], moves[at] = spare[at], start + new
        next_left += np.uint32(1) - goes_right
        next_right += goes_right
    return middle


@inlined
def open_node(draft: Draft, index: int, work: Work, slots: Array, medians: Medians | None) -> None:
    """Sum up a new node, and find out whether it may be split."""
    node, values = draft.nodes[index], draft.values[index]
    node["open"] = node["depth"] < work.max_depth
    sum_node(node, (values, draft.tallies[index]), work.order, work.truth, work.rows, work.settings)
    if medians is not None:
        sum_medians(node, work.order, work.truth.numbers, work.rows, medians.distances)
        values[0] = node["mean"]
    if len(values) > 2 and node["open"]:
        number_present_classes(values, work.rows.slots[node["start"] : node["stop"]], slots)


@inlined
def enqueue(draft: Draft, index: int, shared_rows: int) -> None:
    """Depth first, so that a subtree's cells stay in the cache, but the shared nodes before all."""
    node = draft.nodes[index]
    if node["open"]:
        is_shared = node["stop"] - node["start"] >= shared_rows
        push(draft.queue, draft.used, UNSEARCHED * (1 + is_shared), int(node["start"]), index)


@kernel
@inlined
def partition(cells: Array, children: Array, moves: Array, spare: Array) -> None:
    """Give each cell its row's new place, and move it into its child's range, keeping the order.

    With sides 1 0 1 0, the cells a b c d become b d a c. Each cell is written to both the left
    and the right queue and only one advances, which avoids an unpredictable branch.
    """
    start, middle, stop = children[0]["start"], children[1]["start"], children[1]["stop"]
    for home in range(len(cells)):
        node_cells = cells[home, start:stop]
        # A column that is constant here is never scanned below, so its places may go stale.
        if is_constant(node_cells):
            continue
        n_left = n_right = np.uint64(0)  # unsigned: no check for a negative index
        for position in range(len(node_cells)):
            fetch_ahead(moves, node_cells, position)
            cell = node_cells[position]
            place = moves[cell & ROW_MASK]
            node_cells[n_left] = spare[n_right] = (cell & ~ROW_MASK) | place
            goes_right = np.uint64(place >= middle)
            n_left += np.uint64(1) - goes_right
            n_right += goes_right
        right_cells = node_cells[n_left:]
        for position in range(len(right_cells)):
            right_cells[position] = spare[position]
