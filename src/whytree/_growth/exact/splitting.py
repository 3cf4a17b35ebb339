"""Splitting the nodes of a level, and moving their rows and cells to the children."""

from typing import NamedTuple

import numpy as np

from whytree._growth.binary.records import MOST_IDLE, NO_GAIN, bar_above, ties_with
from whytree._growth.cells import BLANK_RANK, ROW_MASK, count_known, fetch_ahead, is_constant
from whytree._runtime.arrays import Array, Record
from whytree._runtime.jit import helper, inlined, kernel


class Places(NamedTuple):
    order: Array  # the row at each place
    moves: Array  # the place that it takes in the next level
    next_order: Array


@helper
def _best_column(node: Record, candidates: Array, index: int, min_gain: float) -> int:
    """The first column that ties with the best, or -1."""
    best = NO_GAIN
    for column in range(len(candidates)):
        best = max(best, candidates[column, index]["gain"])
    node["leader"] = best
    if best >= 0 and bar_above(node, best) >= min_gain:
        for column in range(len(candidates)):
            if ties_with(node, candidates[column, index]["gain"], best):
                return column
    return -1


@kernel
def split_level(
    level: Array,
    candidates: Array,
    cells: Array,
    category_index: Array,
    run_sides: Array,
    min_gain: float,
    places: Places,
    children: Array,
    listed: Array,
) -> tuple[int, int]:
    """Give each open node its best split, and each of its rows a place in a child.

    Each category of a categorical split is `listed` as (node, a row that holds it, side).
    Returns how many children and how many categories were written.
    """
    sides = places.moves  # which holds each row's side until it is moved
    n_children = n_listed = 0
    for index in range(len(level)):
        node = level[index]
        n_right = 0
        if node["given"]:
            node["leader"] = np.inf  # so that a budget of leaves takes it first
            for side in sides[node["start"] : node["stop"]]:
                n_right += side
        else:
            column = _best_column(node, candidates, index, min_gain) if node["open"] else -1
            node["feature"] = column
            if column < 0:
                continue
            best = candidates[column, index]
            node["blank_side"] = best["blank_side"]
            node_cells = cells[column, node["start"] : node["stop"]]
            if category_index[column] < 0:
                n_right = _side_by_cut(node, node_cells, best["n_left"], places)
            else:
                side_of_run = run_sides[category_index[column], node["start"] :]
                n_right, n_new = _side_by_run(
                    index, node_cells, side_of_run, places, listed[n_listed:]
                )
                n_listed += n_new

        left, right = children[n_children], children[n_children + 1]
        left["start"] = node["start"]
        left["stop"] = right["start"] = node["stop"] - n_right
        right["stop"] = node["stop"]
        left["open"] = right["open"] = True
        is_idle = node["leader"] <= node["noise"]
        left["idle"] = right["idle"] = min(node["idle"] + is_idle, MOST_IDLE)
        n_children += 2
        _move_rows(places, node, right["start"])
    return n_children, n_listed


@inlined
def _side_by_cut(node: Record, cells: Array, n_left: int, places: Places) -> int:
    """Give each row its side, and return how many go right."""
    order, sides, _ = places
    node["low"], node["high"] = order[cells[n_left - 1] & ROW_MASK], order[cells[n_left] & ROW_MASK]
    right_stop = count_known(cells) if node["blank_side"] == 0 else len(cells)
    for position in range(len(cells)):
        sides[cells[position] & ROW_MASK] = n_left <= position < right_stop
    return right_stop - n_left


@inlined
def _side_by_run(
    index: int, cells: Array, side_of_run: Array, places: Places, listed: Array
) -> tuple[int, int]:
    """Give each row its side, and return how many go right and how many categories are listed."""
    order, sides, _ = places
    n_right = n_listed = 0
    run = rank = -1
    for cell in cells:
        if cell >> 32 != rank:
            rank = cell >> 32
            run += 1
            if rank != BLANK_RANK:
                listed[run, 0], listed[run, 1] = index, order[cell & ROW_MASK]
                listed[run, 2] = side_of_run[run]
                n_listed += 1
        sides[cell & ROW_MASK] = side_of_run[run]
        n_right += side_of_run[run]
    return n_right, n_listed


@helper
def _move_rows(places: Places, node: Record, middle: int) -> None:
    order, moves, next_order = places
    next_left, next_right = np.uint32(node["start"]), np.uint32(middle)
    for place in range(np.uint32(node["start"]), np.uint32(node["stop"])):
        goes_right = moves[place]
        moves[place] = next_left + goes_right * (next_right - next_left)
        next_order[moves[place]] = order[place]
        next_left += np.uint32(1) - goes_right
        next_right += goes_right


@kernel
def partition(cells: Array, columns: Array, children: Array, moves: Array, spare: Array) -> None:
    """Give each cell its row's new place, and move it into its child's range, keeping the order.

    With sides 1 0 1 0, the cells a b c d become b d a c. Each cell is written to both the left
    and the right queue and only one advances, which avoids an unpredictable branch.
    """
    for first in range(0, len(children), 2):
        left, right = children[first], children[first + 1]
        if not (left["open"] or right["open"]):
            continue
        for column in columns:
            node_cells = cells[column, left["start"] : right["stop"]]
            # A column that is constant here is never scanned below, so its places may go stale.
            if is_constant(node_cells):
                continue
            middle = right["start"]
            n_left = n_right = np.uint64(0)  # unsigned: no check for a negative index
            for position in range(len(node_cells)):
                fetch_ahead(moves, node_cells, position, ROW_MASK)
                cell = node_cells[position]
                place = moves[cell & ROW_MASK]
                node_cells[n_left] = spare[n_right] = (cell & ~ROW_MASK) | place
                goes_right = np.uint64(place >= middle)
                n_left += np.uint64(1) - goes_right
                n_right += goes_right
            right_cells = node_cells[n_left:]
            for position in range(len(right_cells)):
                right_cells[position] = spare[position]
