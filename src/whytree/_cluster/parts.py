"""What a worker does with one partition: bin it once, then follow the tree down level by level."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from whytree._cluster.survey import Request
from whytree._engine import NODE, Team
from whytree._growth.binary.histograms import BinLayout, Bins
from whytree._growth.binary.options import Extent, Scaled, Units
from whytree._growth.binary.records import Settings, root_node
from whytree._growth.binned.bins import BinnedTable, bin_columns
from whytree._growth.binned.rows import LocalRows
from whytree._model.targets.target import Target
from whytree._runtime.arrays import Array
from whytree._table.encoding import encode
from whytree._table.schema import Schema


@dataclass(frozen=True)
class Agreement:
    """What the first pass settled."""

    request: Request
    schema: Schema
    edges: list[Array]
    target: Target
    class_factors: Array | None


class BinnedPart(NamedTuple):
    """A partition's rows that have weight, as small as they can be kept."""

    codes: Array
    target: Array
    weights: Array | None


class Reach(NamedTuple):
    """How many rows there are, and how far their values, weights and targets range."""

    n_rows: int
    bins: Bins
    extent: Extent


def bin_partition(partition: pd.DataFrame, agreed: Agreement) -> tuple[BinnedPart, Reach | None]:
    request, schema, n_classes = agreed.request, agreed.schema, len(agreed.target.categories)
    weights = request.weights_in(partition)
    target = np.empty(0, int)
    columns = np.empty((len(schema), 0))
    if len(partition):
        target = agreed.target.encode(partition[request.target])
        columns = encode(partition[request.features], schema).T
    if agreed.class_factors is not None:
        weights = weights * agreed.class_factors[target]
    table = bin_columns(columns, weights, agreed.edges, schema.needs_subsets, map)
    present, compact = weights > 0, np.min_scalar_type(n_classes) if n_classes else np.float64
    kept_weights = None if np.all(weights[present] == 1) else weights[present]
    part = BinnedPart(table.codes[present], target[present].astype(compact), kept_weights)
    if not present.any():
        return part, None
    return part, Reach(len(part.target), table.bins, Extent.of(weights, target, n_classes))


def merge_reaches(reaches: list[Reach | None]) -> Reach | None:
    if not (found := [reach for reach in reaches if reach]):
        return None
    n_rows, bins, extents = zip(*found, strict=True)
    lowest = np.min([b.lowest for b in bins], axis=0)
    highest = np.max([b.highest for b in bins], axis=0)
    heaviest, lightest, total, largest = zip(*extents, strict=True)
    extent = Extent(max(heaviest), min(lightest), sum(total), max(largest))
    return Reach(sum(n_rows), Bins(bins[0].layout, lowest, highest), extent)


@dataclass(frozen=True)
class Setup:
    """What the second pass settled."""

    bins: Bins
    n_classes: int
    units: Units
    settings: Settings


class Position(NamedTuple):
    """Where a part's rows are at one level, and what they add up to in each node."""

    order: Array
    ranges: Array  # [start or stop, node]
    figures: Array


def start(part: BinnedPart, setup: Setup) -> Position:
    n_rows = len(part.target)
    return _position(_rows(part, np.arange(n_rows, dtype=np.uint32), setup), root_node(n_rows))


def descend(part: BinnedPart, at: Position, setup: Setup, nodes: Array, listed: Array) -> Position:
    rows = _rows(part, at.order.copy(), setup)
    return _position(rows, rows.mover.move_level(_localised(nodes, at.ranges), np.array(listed)))


def add_up(part: BinnedPart, at: Position, setup: Setup, nodes: Array, indices: Array) -> Array:
    """The histograms of `nodes`, which are those at `indices` in the level."""
    rows = _rows(part, at.order.copy(), setup)
    return rows.add_up(_localised(nodes, at.ranges[:, indices]), np.arange(len(nodes)))


def _rows(part: BinnedPart, order: Array, setup: Setup) -> LocalRows:
    # What came over the network may lie anywhere in a message.
    codes, units = np.require(part.codes, requirements=["C", "A"]), setup.units
    bins = setup.bins._replace(layout=BinLayout(*map(np.array, setup.bins.layout)))
    weights = (np.ones(len(order)) if part.weights is None else part.weights) / units.weight
    target = part.target.astype(np.int32) if setup.n_classes else part.target / units.target
    table = BinnedTable(bins, codes, codes)
    scaled = Scaled(weights, target, units, setup.settings)
    return LocalRows(table, order, scaled, setup.n_classes, Team())


def _localised(nodes: Array, ranges: Array) -> Array:
    own = np.empty(len(nodes), NODE)
    own[:] = nodes
    own["start"], own["stop"] = ranges
    return own


def _position(rows: LocalRows, nodes: Array) -> Position:
    """Figures are [weighted or plain, node, class], or (total, mean, variance) for numbers."""
    is_held = nodes["stop"] > nodes["start"]
    held, weighted, tallies = rows.sum_up(nodes[is_held])
    if not rows.n_classes:
        weighted = np.column_stack([held["weight"], held["mean"], held["impurity"]])
        tallies = np.column_stack([held["stop"] - held["start"], tallies])
    figures = np.zeros((2, len(nodes), tallies.shape[1]))
    figures[:, is_held] = weighted, tallies
    return Position(rows.order, np.array([nodes["start"], nodes["stop"]]), figures)


def merge_moments(parts: list[Array]) -> Array:
    """Pool (total, mean, variance), after Chan, Golub and LeVeque (1979)."""
    total, mean, variance = np.moveaxis(np.array(parts), -1, 0)
    shares = total / np.maximum(total.sum(axis=0), np.finfo(float).tiny)
    # Measured from the largest part's mean, equal means leave exactly no variance.
    origin = np.take_along_axis(mean, total.argmax(axis=0)[np.newaxis], axis=0)[0]
    shift = (shares * (mean - origin)).sum(axis=0)
    pooled = (shares * (variance + (mean - origin - shift) ** 2)).sum(axis=0)
    return np.stack([total.sum(axis=0), origin + shift, pooled], axis=-1)
