"""Halving a node at which every split ties at no gain.

The tie rule takes the lowest threshold, which peels off one row. Where that goes on, as for
absolute error on a target that is mostly zeros, the tree gets as deep as the table is long.
"""

from whytree._growth.binary.records import GIVEN, SKIP
from whytree._growth.cells import count_known, is_constant
from whytree._runtime.arrays import Array, Record
from whytree._runtime.jit import helper, kernel


@kernel
def propose_halves(
    cells: Array, level: Array, category_index: Array, run_sides: Array, candidates: Array
) -> None:
    """Give each column that was searched its most even split instead."""
    for column in range(len(cells)):
        for index in range(len(level)):
            node, candidate = level[index], candidates[column, index]
            node_cells = cells[column, node["start"] : node["stop"]]
            if candidate["plan"] == SKIP or is_constant(node_cells):
                continue
            candidate["plan"] = GIVEN
            _cut_evenly(node_cells, candidate)
            if category_index[column] >= 0:
                sides, run = run_sides[category_index[column], node["start"] :], -1
                for position in range(len(node_cells)):
                    if position == 0 or _starts_run(node_cells, position):
                        run += 1
                        sides[run] = position >= candidate["n_left"]


@helper
def _starts_run(cells: Array, position: int) -> bool:
    return cells[position] >> 32 != cells[position - 1] >> 32


@helper
def _cut_evenly(cells: Array, cut: Record) -> None:
    """The cut that is nearest to the middle, with the blanks on the right."""
    n_left = 0
    for position in range(1, min(count_known(cells) + 1, len(cells))):
        is_nearer = abs(2 * position - len(cells)) < abs(2 * n_left - len(cells))
        if is_nearer and _starts_run(cells, position):
            n_left = position
    cut["n_left"], cut["blank_side"] = n_left, 1
