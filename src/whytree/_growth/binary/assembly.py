"""Putting a `Tree` together from the records of binary nodes."""

from collections.abc import Callable, Mapping

import numpy as np

from whytree._growth.binary.options import Units
from whytree._growth.thresholds import between, midpoints
from whytree._model.builder import build_tree
from whytree._model.split import HEAVIER, Split
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._table.schema import Schema


def cut_thresholds(
    schema: Schema,
    nodes: Array,
    values_around: Callable[[Array], tuple[Array, Array]],
    shares: Array | None = None,
) -> Array:
    """Each cut's threshold, midway between its two values or at its share of the way; else NaN."""
    feature = nodes["feature"]
    cuts = np.flatnonzero((feature >= 0) & ~schema.is_kind("category")[feature])
    (low, high), is_time = values_around(nodes.take(cuts)), schema.is_time[feature[cuts]]
    threshold = np.full(len(nodes), np.nan)
    if shares is None:
        threshold[cuts] = midpoints(low, high, is_time)
    else:
        threshold[cuts] = between(low, high, is_time, shares[cuts])
    threshold[cuts[np.isnan(high)]] = np.inf  # "is missing"
    return threshold


def assemble(
    schema: Schema,
    nodes: Array,
    figures: tuple[Array, Array],
    threshold: Array,
    listing: Array,
    units: Units,
    given: Mapping[int, Split] | None = None,
) -> Tree:
    """The children of the i-th split are the nodes 2i + 1 and 2i + 2.

    `figures` are their values and tallies, which are brought back from `units` in place.
    """
    feature, (value, tally) = nodes["feature"], figures
    saw_blank = (feature >= 0) & (nodes["blank_side"] >= 0)
    if units.target != 1:
        value *= units.target
        tally *= [units.target, units.target**2]
    return build_tree(
        schema,
        listing,
        given,
        parent=np.append(-1, np.repeat(np.flatnonzero(feature >= 0), 2)),
        feature=feature,
        threshold=threshold,
        blank_branch=np.where(saw_blank, nodes["blank_side"], HEAVIER),
        saw_blank=saw_blank,
        unseen_branch=np.full(len(nodes), HEAVIER),
        weight=nodes["weight"] * units.weight,
        value=value,
        impurity=nodes["impurity"] * units.impurity,
        rows=nodes["stop"] - nodes["start"],
        tally=tally,
    )
