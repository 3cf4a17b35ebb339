"""Choosing each column's bins, and putting a table into them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from whytree._growth.binary.histograms import BinLayout, bin_layout
from whytree._growth.binned.binning import assign_bins, search_tree
from whytree._growth.cells import transpose
from whytree._model.sample import Sample
from whytree._runtime.arrays import Array, read_only
from whytree._runtime.threads import Map

_POINTS_PER_BIN = 16


class Summary(NamedTuple):
    """Ascending values of a column, each with the count of rows above the last and up to it.

    It has every distinct value if they are few. Summaries of parts of a table can be merged.
    """

    values: Array
    counts: Array


def summarise(values: Array, max_bins: int) -> Summary:
    ordered = np.sort(values)
    known = ordered[: np.searchsorted(ordered, ordered.dtype.type(np.nan))]
    is_last = np.append(known[1:] != known[:-1], True)[: len(known)]
    if np.count_nonzero(is_last) <= _POINTS_PER_BIN * max_bins:
        stops = np.flatnonzero(is_last) + 1
    else:
        # With the start of each sampled value too, a common value is told from its neighbours.
        sampled = known[_even_steps(len(known), max_bins) - 1]
        stops = np.union1d(*(np.searchsorted(known, sampled, side) for side in ("left", "right")))
        stops = stops[stops > 0]
    return Summary(known[stops - 1].astype(np.float64), np.diff(stops, prepend=0))


def merge(summaries: Sequence[Summary], max_bins: int) -> Summary:
    values, position = np.unique(np.concatenate([s.values for s in summaries]), return_inverse=True)
    running = np.cumsum(np.bincount(position, np.concatenate([s.counts for s in summaries])))
    if len(values) > _POINTS_PER_BIN * max_bins:
        sampled = np.searchsorted(running, _even_steps(int(running[-1]), max_bins))
        kept = np.union1d(sampled, np.maximum(sampled - 1, 0))
        values, running = values[kept], running[kept]
    return Summary(values, np.diff(running, prepend=0))


def _even_steps(n_rows: int, max_bins: int) -> Array:
    n_points = _POINTS_PER_BIN * max_bins
    return -(-np.arange(1, n_points + 1) * n_rows // n_points)


def choose_edges(summary: Summary, max_bins: int) -> Array:
    """The highest value of each bin. Bins hold like numbers of rows, but never part a value."""
    values, counts = summary
    if len(values) <= max_bins:
        return values
    # A common value counts for one bin and no more, which leaves the rest to the other values.
    largest = np.sort(counts)[::-1][:max_bins]
    shares = (counts.sum() - np.cumsum(largest) + largest) / np.arange(max_bins, 0, -1)
    share = shares[np.argmax(largest <= shares)]
    running = np.cumsum(np.minimum(counts / share, 1))
    return values[np.unique(np.searchsorted(running, np.arange(1, max_bins + 1) - 1e-6))]


@dataclass(frozen=True, eq=False)
class Bins:
    """Where each column's bins lie in a histogram, and the range of the values in each."""

    layout: BinLayout
    lowest: Array  # by line; NaN for blanks
    highest: Array

    def around(self, columns: Array, low: Array, high: Array) -> tuple[Array, Array]:
        """The values on either side of cuts between these bins."""
        first = self.layout.starts.take(columns)
        return self.highest.take(first + low), self.lowest.take(first + high)


class BinnedTable(NamedTuple):
    bins: Bins
    codes: Array  # [row, column]
    by_column: Array  # the same, laid out for reading one column at a time


def bin_sample(sample: Sample, max_bins: int, each: Map) -> BinnedTable:
    columns = transpose(sample.matrix, np.empty(sample.matrix.shape[::-1], sample.matrix.dtype))
    present = slice(None) if sample.weights.all() else sample.weights > 0
    is_category = sample.schema.is_kind("category")

    def edges_of(index: int) -> Array:
        if is_category[index]:
            return category_edges(sample.schema.n_categories[index])
        return choose_edges(summarise(columns[index][present], max_bins), max_bins)

    edges = list(each(edges_of, range(len(columns))))
    return bin_columns(columns, sample.weights, edges, sample.schema.needs_subsets, each)


def category_edges(n_categories: int) -> Array:
    """Every category has a bin, however many there are."""
    return np.arange(float(n_categories))


def bin_columns(
    columns: Array, weights: Array, edges: Sequence[Array], is_category: Array, each: Map
) -> BinnedTable:
    """Put `columns[column, row]` into the bins with these edges."""
    n_bins = np.array([max(len(own), 1) for own in edges])
    layout = bin_layout(n_bins, is_category)
    bins = Bins(layout, *np.full((2, layout.starts[-1]), [[np.inf], [-np.inf]]))
    codes = np.empty(columns.shape, np.min_scalar_type(n_bins.max()))

    def assign(index: int) -> None:
        tree = search_tree(edges[index][:-1])
        own, found = slice(*layout.starts[index : index + 2]), np.empty(len(weights), np.uint32)
        values = read_only(columns[index].astype(np.float64, copy=False))
        assign_bins(values, read_only(weights), tree, found, bins.lowest[own], bins.highest[own])
        codes[index] = found

    list(each(assign, range(len(columns))))
    bins.lowest[layout.starts[1:] - 1] = bins.highest[layout.starts[1:] - 1] = np.nan
    return BinnedTable(bins, read_only(codes.T), read_only(codes.T, "K"))
