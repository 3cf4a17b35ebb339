"""Putting a `Tree` together from the records of binary nodes."""

import math
from collections.abc import Callable, Mapping

import numpy as np

from whytree._growth.binary.draws import draw_shares
from whytree._growth.binary.monotonic import hold_within_bounds
from whytree._growth.binary.options import GrowthOptions, Units
from whytree._growth.binary.records import Grown, Level
from whytree._growth.thresholds import between, midpoints
from whytree._model.builder import build_tree
from whytree._model.split import HEAVIER, Split
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._runtime.jit import kernel
from whytree._table.schema import Schema

# From the column, low and high of each cut to the nearest value on either side of it.
ValuesAround = Callable[[Array, Array, Array], tuple[Array, Array]]


def assemble(
    schema: Schema,
    grown: Grown,
    values_around: ValuesAround,
    options: GrowthOptions,
    units: Units,
    given: Mapping[int, Split] | None = None,
) -> Tree:
    """The figures of the `grown` nodes become those of the tree in place."""
    (nodes, value, tally), listing = grown
    whole, real = np.empty((6, len(nodes)), np.int64), np.empty((3, len(nodes)))
    cuts, saw_blank = np.empty((4, len(nodes)), np.int64), np.empty(len(nodes), np.bool_)
    cuts = cuts[:, : _read_nodes(grown.level, units, whole, real, saw_blank, cuts)]
    if options.directions is not None:
        hold_within_bounds(nodes, value, units.target)
    parent, feature, blank_branch, unseen_branch, rows, spread_rows = whole
    threshold, weight, impurity = real

    (low, high), is_time = values_around(*cuts[1:]), schema.is_time.take(cuts[1])
    if options.draws_splits:
        draw_shares(nodes["seed"].take(cuts[0]), shares := np.empty(len(low)))
        threshold[cuts[0]] = between(low, high, is_time, shares)
    else:
        threshold[cuts[0]] = midpoints(low, high, is_time)
    del grown, nodes, cuts, low, high  # which take more room than the tree
    return build_tree(
        schema,
        listing,
        given,
        parent=parent,
        feature=feature,
        threshold=threshold,
        blank_branch=blank_branch,
        saw_blank=saw_blank,
        unseen_branch=unseen_branch,
        weight=weight,
        value=value,
        impurity=impurity,
        rows=rows,
        spread_rows=spread_rows,
        tally=tally,
    )


@kernel
def _read_nodes(
    grown: Level, units: Units, whole: Array, real: Array, saw_blank: Array, cuts: Array
) -> int:
    """Turn records into arrays, in the user's units. Returns how many `cuts` it lists.

    They are (node, column, low, high) by cut.
    """
    (nodes, values, tallies), n_cuts = grown, 0
    for at in range(len(nodes)):
        node, is_split = nodes[at], nodes[at]["feature"] >= 0
        saw_blank[at] = is_split & (node["blank_side"] >= 0)
        whole[0, at], whole[1, at] = node["parent"], node["feature"]
        whole[2, at], whole[3, at] = node["blank_side"] if saw_blank[at] else HEAVIER, HEAVIER
        whole[4, at], whole[5, at] = node["stop"] - node["start"], 0
        real[0, at], real[1, at] = math.nan, node["weight"] * units.weight
        real[2, at] = node["impurity"] * units.impurity
        cuts[0, n_cuts], cuts[1, n_cuts] = at, node["feature"]
        cuts[2, n_cuts], cuts[3, n_cuts] = node["low"], node["high"]
        n_cuts += is_split & (node["n_listed"] == 0)
        if values.shape[1] == tallies.shape[1]:  # of classes
            for label in range(values.shape[1]):
                values[at, label] /= node["weight"]
        else:
            values[at, 0] *= units.target
            tallies[at, 0] *= units.target
            tallies[at, 1] *= units.target * units.target
    return n_cuts
