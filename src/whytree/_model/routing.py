"""Sending encoded rows down a tree.

A node's *place* is its position among the steps. There siblings are adjacent, so that a step is
`first_child + branch`. A leaf leads to itself, so a walk need not ask at every step whether it has
arrived. Results are node ids.
"""

import math
from typing import NamedTuple

import numpy as np

from whytree._model.split import SPREAD
from whytree._runtime.arrays import Array, Record
from whytree._runtime.jit import helper, inlined, kernel, sized

_ROWS_AT_ONCE, _STEPS_UNCHECKED = 256, 4

SHARE_TIE = 1e-9

STEP = np.dtype(
    [
        ("threshold", "f8"),  # NaN for a categorical split; infinite for a leaf
        ("feature", "i4"),  # -1 for a leaf
        ("first_child", "i4"),
        ("column", "u4"),  # the feature, or any column for a leaf
        ("blank_branch", "i4"),
        ("unseen_branch", "i4"),
        ("listed_start", "i4"),
        ("listed_stop", "i4"),
        ("n_children", "i4"),
        ("node", "i4"),
        ("usual_steps", "i4"),  # that a training row took from here, on average
        ("share", "f8"),  # of its parent's weight
    ],
    align=True,
)


class Routes(NamedTuple):
    steps: Array
    listed_code: Array  # ascending within each split
    listed_branch: Array


class Trail(NamedTuple):
    """Scratch space for the steps that one row reaches, and its share in each."""

    places: Array
    shares: Array


def scratch_walk(n_rows: int) -> Array:
    return np.empty((2, min(n_rows, _ROWS_AT_ONCE)), np.uint32)


def scratch_trail(routes: Routes) -> Trail:
    return Trail(np.empty(len(routes.steps), np.int64), np.empty(len(routes.steps)))


@inlined
def branch_of(step: Record, value: float, routes: Routes) -> int:
    if math.isnan(value):
        return step["blank_branch"]
    if not math.isnan(step["threshold"]):
        return int(value > step["threshold"])
    low, count = step["listed_start"], step["listed_stop"] - step["listed_start"]
    if count == 0:
        return step["unseen_branch"]
    while count > 1:
        half = count >> 1
        low += half if routes.listed_code[low + half] <= value else 0
        count -= half
    return routes.listed_branch[low] if routes.listed_code[low] == value else step["unseen_branch"]


@kernel
@sized(lambda matrix, *_: matrix.size)
def find_stops(matrix: Array, routes: Routes, scratch: Array, stops: Array) -> None:
    """Take each row to its leaf, or else to the first split that spreads it over its branches."""
    for start in range(0, len(matrix), scratch.shape[1]):
        walk_block(matrix[start : start + scratch.shape[1]], routes, 0, scratch, stops[start:])


@inlined
def walk_block(block: Array, routes: Routes, root: int, scratch: Array, stops: Array) -> None:
    """The rows of a block take their steps in turn.

    One row's steps wait for each other and end at a depth that the processor cannot guess, but
    those of different rows overlap.
    """
    steps, places, walking = routes.steps, scratch[0], scratch[1]
    for row in range(len(block)):
        places[row], walking[row] = root, row
    n_walking, n_steps = np.uint64(len(block)), int(steps[root]["usual_steps"])
    while n_walking:
        for _ in range((n_steps + 1) // 2):
            for turn in range(n_walking):
                values = block[walking[turn]]
                places[turn] = _next_place(
                    _next_place(places[turn], values, routes), values, routes
                )
        n_left = np.uint64(0)
        for turn in range(n_walking):
            row, place = walking[turn], places[turn]
            step = steps[place]
            stops[row] = step["node"]
            goes_on = step["feature"] >= 0
            if step["blank_branch"] == SPREAD:
                goes_on = not math.isnan(block[row, step["feature"]])
            walking[n_left], places[n_left] = row, place
            n_left += np.uint64(goes_on)
        n_walking, n_steps = n_left, _STEPS_UNCHECKED


@inlined
def _next_place(place: int | np.uint32, values: Array, routes: Routes) -> np.uint32:
    step = routes.steps[place]
    value = values[step["column"]]
    branch = int(value > step["threshold"])
    if math.isnan(value) | math.isnan(step["threshold"]):
        branch = branch_of(step, value, routes)
        if branch == SPREAD:
            return np.uint32(place)
    return np.uint32(step["first_child"] + branch)


@helper
def _follow(values: Array, routes: Routes, trail: Trail) -> int:
    """Fill `trail` with every step that the row reaches, breadth first. Returns its length."""
    steps = routes.steps
    places, shares = trail
    places[0], shares[0] = 0, 1.0
    visited, length = 0, 1
    while visited < length:
        step, share = steps[places[visited]], shares[visited]
        visited += 1
        if step["feature"] < 0:
            continue
        branch = branch_of(step, values[step["feature"]], routes)
        if branch != SPREAD:
            places[length], shares[length] = step["first_child"] + branch, share
            length += 1
            continue
        for child in range(step["first_child"], step["first_child"] + step["n_children"]):
            if steps[child]["share"] > 0:
                places[length], shares[length] = child, share * steps[child]["share"]
                length += 1
    return length


@inlined
def is_heavier(share: float, leaf: int, most: float, heaviest: int) -> bool:
    """Of leaves that get the same share of a row, up to rounding, the first is the heaviest."""
    return share > most * (1 + SHARE_TIE) or (share >= most * (1 - SHARE_TIE) and leaf < heaviest)


@kernel
def blend_leaves(
    matrix: Array, routes: Routes, trail: Trail, values: Array, blended: Array, heaviest: Array
) -> None:
    """Add up each row's leaves in proportion, and find its heaviest leaf (the first of a tie)."""
    for row in range(len(matrix)):
        most, leaf = 0.0, len(values)
        for visit in range(_follow(matrix[row], routes, trail)):
            step, share = routes.steps[trail.places[visit]], trail.shares[visit]
            if step["feature"] >= 0:
                continue
            for slot in range(values.shape[1]):
                blended[row, slot] += share * values[step["node"], slot]
            if is_heavier(share, step["node"], most, leaf):
                most, leaf = share, step["node"]
        heaviest[row] = leaf


@kernel
def trace_visits(
    matrix: Array, routes: Routes, trail: Trail, counts: Array, nodes: Array, shares: Array
) -> None:
    """Count the nodes that each row reaches and, unless `nodes` is empty, list them."""
    filled = 0
    for row in range(len(matrix)):
        counts[row] = _follow(matrix[row], routes, trail)
        for visit in range(counts[row] if len(nodes) else 0):
            nodes[filled] = routes.steps[trail.places[visit]]["node"]
            shares[filled] = trail.shares[visit]
            filled += 1
