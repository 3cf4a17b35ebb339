"""Choosing each column's bins, and putting a table into them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from whytree._engine import assign_bins, summarise_sorted
from whytree._growth.binary.histograms import Bins, bin_layout
from whytree._growth.cells import transpose
from whytree._model.sample import Sample
from whytree._runtime.arrays import Array
from whytree._runtime.threads import Map

_POINTS_PER_BIN = 16


class Summary(NamedTuple):
    """Ascending values of a column, each with the count of rows above the last and up to it.

    It has every distinct value if they are few. Summaries of parts of a table can be merged.
    """

    values: Array
    counts: Array


def summarise(values: Array, max_bins: int) -> Summary:
    ordered = np.sort(values).astype(np.float64, copy=False)
    return Summary(*summarise_sorted(ordered, _POINTS_PER_BIN * max_bins))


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


class BinnedTable(NamedTuple):
    bins: Bins
    codes: Array  # [row, column]
    by_column: Array  # the same, laid out for reading one column at a time
    columns: Array | None = None  # of a sparse table, those that it has. Its codes are sparse too.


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
    starts, weights = layout.starts.tolist(), np.require(weights, np.float64, ["C", "A"])

    def assign(index: int) -> None:
        own = slice(starts[index], starts[index + 1])
        values = np.require(columns[index], np.float64, ["C", "A"])
        inner = np.array(edges[index][:-1], np.float64)
        assign_bins(values, weights, inner, codes[index], bins.lowest[own], bins.highest[own])

    list(each(assign, range(len(columns))))
    bins.lowest[layout.starts[1:] - 1] = bins.highest[layout.starts[1:] - 1] = np.nan
    return BinnedTable(bins, np.ascontiguousarray(codes.T), codes.T)
