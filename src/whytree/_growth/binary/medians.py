"""Absolute error, whose sides are scored by their weighted medians.

A node's rows are placed in the order of their targets, so a place is also a rank. A Fenwick tree
over the places then gives the weight and the sum of the lowest rows of the left side, and so its
median, in logarithmic time. The right side is the whole node less the left.
"""

from typing import NamedTuple

import numpy as np

from whytree._growth.binary.records import (
    NO_GAIN,
    Rows,
    Settings,
    bar_above,
    bar_below,
    has_heavy_sides,
    is_monotonic,
)
from whytree._growth.cells import ROW_MASK
from whytree._growth.criteria import TIE
from whytree._runtime.arrays import Array, Record
from whytree._runtime.jit import helper, inlined

_LEFT_WEIGHT, _LEFT_SUM, _WEIGHT, _SUM = range(4)
_NOISE = 1e-11  # a gain is a difference of whole errors, so it keeps fewer digits than others
# A side's weight, its weight above the node's median less that below, and its weight at the median.
_Sums = tuple[float, float, float]


class Medians(NamedTuple):
    distances: Array  # by place: the target less the node's median
    weights: Array
    tree: Array  # [1 + rank, field]; line 0, which a Fenwick tree does not use, has the totals
    places: Array  # for subsets: the node's places, run by run
    run_starts: Array


def scratch_medians(distances: Array, weights: Array, most_rows: int, most_runs: int) -> Medians:
    places, run_starts = np.empty(most_rows, np.int64), np.empty(most_runs + 1, np.int64)
    return Medians(distances, weights, np.empty((most_rows + 1, 4)), places, run_starts)


@helper
def sum_medians(node: Record, order: Array, target: Array, rows: Rows, distances: Array) -> None:
    """Turn a node that was summed up for squared error into one for absolute error."""
    half, middle = node["weight"] / 2, node["start"]
    below = rows.weights[middle]
    while below < half * (1 - TIE):
        middle += 1
        below += rows.weights[middle]
    median = target[order[middle]]
    if below <= half * (1 + TIE):
        median = (median + target[order[middle + 1]]) / 2

    error = 0.0
    for place in range(node["start"], node["stop"]):
        distance = distances[place] = target[order[place]] - median
        error += rows.weights[place] * abs(distance)
        # Many categories are sorted by their share above the median.
        rows.amounts[place] = rows.weights[place] * (int(distance > 0) - int(distance < 0))
    node["mean"] = median
    node["impurity"] = error / node["weight"]
    node["noise"] = error * max(_NOISE, node["tie"] / 10)


@helper
def clear_left(medians: Medians, node: Record) -> None:
    """Put all of the node's rows on the right."""
    tree, size = medians.tree, node["stop"] - node["start"]
    for line in range(size + 1):
        for field in range(4):
            tree[line, field] = 0.0
    for line in range(1, size + 1):
        place = node["start"] + line - 1
        weight, above = medians.weights[place], line + (line & -line)
        for field, amount in (_WEIGHT, weight), (_SUM, weight * medians.distances[place]):
            tree[0, field] += amount
            tree[line, field] += amount
            if above <= size:
                tree[above, field] += tree[line, field]


@inlined
def move_left(medians: Medians, node: Record, place: int, sign: float) -> None:
    """Add a row to the left side or, with a sign of -1, take it away."""
    tree, weight = medians.tree, sign * medians.weights[place]
    amount = weight * medians.distances[place]
    tree[0, _LEFT_WEIGHT] += weight
    tree[0, _LEFT_SUM] += amount
    line, size = np.uint64(place - node["start"] + 1), np.uint64(node["stop"] - node["start"])
    while line <= size:
        tree[line, _LEFT_WEIGHT] += weight
        tree[line, _LEFT_SUM] += amount
        line += line & (~line + np.uint64(1))


@helper
def list_runs(medians: Medians, cells: Array) -> None:
    n_runs = 0
    for position in range(len(cells)):
        medians.places[position] = cells[position] & ROW_MASK
        if position == 0 or cells[position] >> 32 != cells[position - 1] >> 32:
            medians.run_starts[n_runs] = position
            n_runs += 1
    medians.run_starts[n_runs] = len(cells)


@helper
def _side(medians: Medians, node: Record, right: float, share: float) -> tuple[float, float]:
    """The distance at which a side (0 or 1) reaches this share of its weight, and its error."""
    tree, size, sign = medians.tree, node["stop"] - node["start"], 1 - 2 * right
    weight = right * tree[0, _WEIGHT] + sign * tree[0, _LEFT_WEIGHT]
    total = right * tree[0, _SUM] + sign * tree[0, _LEFT_SUM]
    step = 1
    while 2 * step < size:
        step *= 2
    rank = 0
    weight_below = sum_below = 0.0
    while step:
        line = rank + step
        if line < size:
            more = right * tree[line, _WEIGHT] + sign * tree[line, _LEFT_WEIGHT]
            if weight_below + more < share * weight:
                rank, weight_below = line, weight_below + more
                sum_below += right * tree[line, _SUM] + sign * tree[line, _LEFT_SUM]
        step >>= 1
    distance = medians.distances[node["start"] + rank]
    return distance, total - 2 * sum_below - distance * (weight - 2 * weight_below)


@helper
def median_gain(medians: Medians, node: Record) -> float:
    remaining = _side(medians, node, 0.0, 0.5)[1] + _side(medians, node, 1.0, 0.5)[1]
    return max(node["impurity"] * node["weight"] - remaining, 0.0)


@helper
def _median(medians: Medians, node: Record, right: float) -> float:
    low, high = _side(medians, node, right, 0.5 - TIE)[0], _side(medians, node, right, 0.5 + TIE)[0]
    return node["mean"] + (low + high) / 2


@helper
def _catch_up(medians: Medians, node: Record, cells: Array) -> None:
    """Add these cells' rows to the left side. Many are quicker to add at once, in linear time."""
    tree, size = medians.tree, node["stop"] - node["start"]
    if 4 * len(cells) < size:
        for cell in cells:
            move_left(medians, node, cell & ROW_MASK, 1.0)
        return
    for line in range(size, 0, -1):  # back to each line's own row
        if line + (line & -line) <= size:
            for field in (_LEFT_WEIGHT, _LEFT_SUM):
                tree[line + (line & -line), field] -= tree[line, field]
    for cell in cells:
        place = cell & ROW_MASK
        for line in (0, place - node["start"] + 1):
            tree[line, _LEFT_WEIGHT] += medians.weights[place]
            tree[line, _LEFT_SUM] += medians.weights[place] * medians.distances[place]
    for line in range(1, size + 1):
        if line + (line & -line) <= size:
            for field in (_LEFT_WEIGHT, _LEFT_SUM):
                tree[line + (line & -line), field] += tree[line, field]


@inlined
def _weigh(medians: Medians, place: int, sums: _Sums) -> _Sums:
    """Add a row to a side's sums."""
    weight, distance = medians.weights[place], medians.distances[place]
    sign = int(distance > 0) - int(distance < 0)
    return sums[0] + weight, sums[1] + weight * sign, sums[2] + weight * (sign == 0)


@helper
def best_cut_by_medians(
    cells: Array,
    blanks: Array,
    fewest: int,
    direction: int,
    node: Record,
    settings: Settings,
    medians: Medians,
) -> tuple[float, int]:
    clear_left(medians, node)
    _catch_up(medians, node, blanks)
    whole = left = 0.0, 0.0, 0.0
    for place in range(node["start"], node["stop"]):
        whole = _weigh(medians, place, whole)
    for cell in blanks:
        left = _weigh(medians, cell & ROW_MASK, left)
    # A row that crosses the cut adds no more to the gain than its weight x the targets' range.
    widest = medians.distances[node["stop"] - 1] - medians.distances[node["start"]]
    next_chance = 0.0
    gain, n_left, n_moved = NO_GAIN, 0, 0
    bar = bar_below(node, node["leader"])
    for position in range(len(cells) - 1):
        left = _weigh(medians, cells[position] & ROW_MASK, left)
        left_weight, lean, at_median = left
        if left_weight < next_chance or cells[position] >> 32 == cells[position + 1] >> 32:
            continue
        if position + 1 < fewest or not has_heavy_sides(node, left_weight, settings):
            continue
        here = 0.0  # if the node's median is that of both sides, as when most targets are equal
        if direction or abs(lean) > at_median or abs(whole[1] - lean) > whole[2] - at_median:
            _catch_up(medians, node, cells[n_moved : position + 1])
            here, n_moved = median_gain(medians, node), position + 1
        if here > bar and (
            not direction
            or is_monotonic(
                node, _median(medians, node, 0.0), _median(medians, node, 1.0), direction
            )
        ):
            gain, n_left = here, position + 1
            bar = bar_above(node, gain)
        next_chance = left_weight + (bar - here) / widest
    return gain, n_left
