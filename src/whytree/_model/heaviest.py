"""The heaviest leaf of a row that blanks spread, without visiting every leaf that it reaches.

A search goes down the most promising branch first, and leaves out those that cannot beat the best
leaf so far. Rows that are blank in the same columns share a bound on each branch's promise.
"""

import math

from whytree._model.routing import SHARE_TIE, Routes, Trail, branch_of, is_heavier
from whytree._model.split import SPREAD
from whytree._runtime.arrays import Array
from whytree._runtime.jit import helper, kernel


@kernel
def find_heaviest(
    matrix: Array, patterns: Array, routes: Routes, trail: Trail, bounds: Array, heaviest: Array
) -> None:
    """Rows with the same one of `patterns` are adjacent, and are blank in the same columns."""
    n_visits, is_bounded = 0, False
    for row in range(len(matrix)):
        if row and patterns[row] != patterns[row - 1]:
            n_visits, is_bounded = 0, False
        # Bounds cost a pass over the tree, so they wait until the searches have cost as much.
        if not is_bounded and n_visits > len(bounds):
            _bound(matrix[row], routes.steps, bounds)
            is_bounded = True
        heaviest[row], cost = _search(matrix[row], routes, trail, bounds, is_bounded)
        n_visits += cost


@helper
def _bound(values: Array, steps: Array, bounds: Array) -> None:
    """The most that one leaf can get of what reaches each step, whatever the known values are."""
    for place in range(len(steps) - 1, -1, -1):  # children come after their parent
        step = steps[place]
        bounds[place] = step["feature"] < 0
        for child in range(step["first_child"], step["first_child"] + step["n_children"]):
            is_spread = step["blank_branch"] == SPREAD and math.isnan(values[step["feature"]])
            share = steps[child]["share"] if is_spread else 1.0
            bounds[place] = max(bounds[place], share * bounds[child])


@helper
def _search(
    values: Array, routes: Routes, trail: Trail, bounds: Array, is_bounded: bool
) -> tuple[int, int]:
    """The row's heaviest leaf, and how many steps it took to find."""
    steps = routes.steps
    places, shares = trail  # as a stack
    places[0], shares[0] = 0, 1.0
    height, n_visits, most, leaf = 1, 0, 0.0, len(steps)
    while height:
        height -= 1
        n_visits += 1
        place, share = places[height], shares[height]
        step = steps[place]
        if share * (bounds[place] if is_bounded else 1.0) < most * (1 - 2 * SHARE_TIE):
            continue
        if step["feature"] < 0:
            if is_heavier(share, step["node"], most, leaf):
                most, leaf = share, step["node"]
            continue
        branch = branch_of(step, values[step["feature"]], routes)
        if branch != SPREAD:
            places[height] = step["first_child"] + branch
            height += 1
            continue
        best, promise = height, 0.0
        for child in range(step["first_child"], step["first_child"] + step["n_children"]):
            if steps[child]["share"] > 0:
                places[height], shares[height] = child, share * steps[child]["share"]
                own = shares[height] * (bounds[child] if is_bounded else 1.0)
                if own > promise:
                    best, promise = height, own
                height += 1
        top = height - 1
        places[best], places[top] = places[top], places[best]
        shares[best], shares[top] = shares[top], shares[best]
    return leaf, n_visits
