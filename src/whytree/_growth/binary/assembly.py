"""Putting a `Tree` together from CART's levels."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from whytree._growth.binary.best_first import best_splits
from whytree._growth.binary.options import Units
from whytree._growth.binary.records import NODE
from whytree._growth.criteria import TIE
from whytree._growth.thresholds import between, midpoints
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._table.schema import Schema


class Level(NamedTuple):
    """The nodes of one depth. The children of its i-th split are 2i and 2i + 1 of the next."""

    nodes: Array
    values: Array
    tallies: Array
    sums: Array


def new_level(nodes: Array, n_classes: int) -> Level:
    widths = n_classes or 1, n_classes or 2, count_slots(n_classes)
    return Level(nodes, *(np.zeros((len(nodes), width)) for width in widths))


def count_slots(n_classes: int) -> int:
    return n_classes if n_classes > 2 else 1


def join_nodes(levels: list[Level]) -> Array:
    # As bytes, since NumPy is slow to join records.
    return np.concatenate([level.nodes.view(np.uint8) for level in levels]).view(NODE)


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
    levels: list[Level],
    nodes: Array,
    threshold: Array,
    listing: Array,
    units: Units,
    max_leaves: float,
) -> Tree:
    """`nodes` are the levels' own, joined. `listing` has a (node, code, side) for each category.

    The list of levels is emptied.
    """
    feature = nodes["feature"].astype(np.int64)
    splits = np.flatnonzero(feature >= 0)
    weight = nodes["weight"] * units.weight
    heavier = np.zeros(len(nodes), np.int64)
    heavier[splits] = weight[2::2] > weight[1::2] * (1 + TIE)
    saw_blank = (feature >= 0) & (nodes["blank_side"] >= 0)

    ordered = splits[schema.is_kind("ordered")[feature[splits]]]
    if len(ordered):  # their cuts are restated as lists, like those of any other categories
        counts = schema.n_categories[feature[ordered]]
        owner = np.repeat(ordered, counts)
        code = np.arange(len(owner)) - np.repeat(np.cumsum(counts) - counts, counts)
        listing = np.concatenate([listing, np.column_stack([owner, code, code > threshold[owner]])])
        threshold[ordered] = np.nan

    tally = np.concatenate([level.tallies for level in levels])
    value = np.concatenate([level.values for level in levels])
    levels.clear()  # with many classes, their figures are most of the memory
    if units.target != 1:
        value *= units.target
        tally *= [units.target, units.target**2]
    tree = Tree(
        parent=np.append(-1, np.repeat(splits, 2)),
        feature=feature,
        threshold=threshold,
        blank_branch=np.where(saw_blank, nodes["blank_side"], heavier),
        saw_blank=saw_blank,
        unseen_branch=heavier,
        weight=weight,
        value=value,
        impurity=nodes["impurity"] * units.impurity,
        rows=(nodes["stop"] - nodes["start"]).astype(np.int64),
        spread_rows=np.zeros(len(nodes), np.int64),
        tally=tally,
        listed_node=listing[:, 0],
        listed_code=listing[:, 1],
        listed_branch=listing[:, 2],
    )
    if len(splits) < max_leaves:
        return tree.in_preorder()
    is_leaf = np.ones(len(tree), bool)
    is_leaf[tree.layout.preorder[best_splits(nodes, int(max_leaves) - 1)]] = False
    return tree.in_preorder().cut(is_leaf)
