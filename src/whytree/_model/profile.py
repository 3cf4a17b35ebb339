"""How some rows are spread over a column: a small summary, which holds none of their values.

A model keeps one for each column that it uses, to tell later whether new rows are like its own.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from operator import sub

import numpy as np

from whytree._model.column_counts import count_columns, weigh_columns
from whytree._model.sample import Sample
from whytree._runtime.arrays import Array
from whytree._runtime.jit import helper, kernel
from whytree._table.schema import Column, Schema

_N_BINS = 10
_N_BOUNDS = 2 * _N_BINS - 1  # as a common value has one on either side, and the last is infinite
_COMMON_SHARE, _FEWEST_IF_COMMON = 0.05, 3
_MOST_SORTED = 200  # rows that place the edges; all rows are then counted
LARGEST = 1e300  # stands for infinity, which JSON lacks


@dataclass(frozen=True, slots=True)
class Profile:
    # Of an ordered column: its lowest value, the edges between its bins, and its highest value.
    edges: tuple[float, ...]
    rows: tuple[int, ...]  # in each bin or category, and lastly the blanks
    # Where the lowest value is 0, which often stands for "not measured": just below the next one.
    above_zero: float | None = None
    weighted_rows: tuple[float, ...] | None = None  # as `rows`, if their weights were unequal

    def suits(self, column: Column) -> bool:
        n_bins = len(column.categories) if column.is_categorical else len(self.edges) - 1
        return (
            (not self.edges if column.is_categorical else n_bins > 0)
            and len(self.rows) == n_bins + 1
            and min(self.rows) >= 0 < sum(self.rows) < 2**53
            and len(weighted := self.weighted_rows or self.rows) == n_bins + 1
            and min(weighted) >= 0 < sum(weighted) < 2**53
            and list(self.edges[1:-1]) == sorted(self.edges[1:-1])
        )


def profiles_of(sample: Sample, is_wanted: Array) -> dict[int, Profile]:
    """By column. Bins hold about a tenth of the rows each. A common value has one to itself, or
    it would hide how any rare value beside it has grown."""
    columns, present = is_wanted.nonzero()[0], sample.weights.nonzero()[0]
    some = sample.matrix[present[:: -(-len(present) // _MOST_SORTED)]].T[columns]
    n_categories, bounds = sample.schema.n_categories[columns], np.empty((len(columns), _N_BOUNDS))
    n_edges = np.empty(len(columns), np.int64)
    _place_edges(np.sort(np.ascontiguousarray(some, np.float64)), bounds, n_edges)
    counts = count_columns(sample.matrix, present, columns, n_categories, bounds, True)
    _round_extremes(counts.extremes)

    profiles, by_code, start = {}, counts.by_code.tolist(), 1
    for column, n_codes, n_inner, inner, at_most, (low, high, above_zero) in zip(
        *(
            each.tolist()
            for each in (columns, n_categories, n_edges, bounds, counts.at_most, counts.extremes)
        ),
        strict=True,
    ):
        if n_codes:
            profiles[column] = Profile((), tuple(by_code[start : start + n_codes + 1]))
            start += n_codes + 2
        else:
            at_most[n_inner:-1] = ()
            rows = tuple(map(sub, (*at_most, len(present)), (0, *at_most)))
            profiles[column] = Profile((low, *inner[:n_inner], high), rows, above_zero or None)
    if (weights := sample.design.relative_weights) is None:
        return profiles
    weights = weights * (sample.weights > 0)
    weighed = count_by(profiles, sample.schema, sample.matrix, list(profiles), weights=weights)[0]
    return {
        at: replace(profiles[at], weighted_rows=tuple(e[1:].tolist())) for at, e in weighed.items()
    }


def count_by(
    profiles: Mapping[int, Profile],
    schema: Schema,
    matrix: Array,
    columns: list[int],
    more_bounds: Mapping[int, Sequence[float]] | None = None,
    weights: Array | None = None,
) -> tuple[dict[int, Array], dict[int, dict[float, float]]]:
    """By column: the `rows` of another matrix, after those of categories that training lacked; and
    how many of its values do not exceed each of `more_bounds`. A row counts as its weight."""
    inner = [profiles[at].edges[1:-1] for at in columns]
    wanted = [
        [*own, *(more_bounds or {}).get(at, ())] for at, own in zip(columns, inner, strict=True)
    ]
    bounds = np.full((len(columns), 1 + max(map(len, wanted), default=0)), np.inf)
    for place, listed in enumerate(wanted):
        bounds[place, : len(listed)] = listed
    chosen, n_rows = np.array(columns, np.int64), len(matrix)
    n_categories = schema.n_categories[chosen]
    if weights is None:
        counts = count_columns(matrix, np.arange(n_rows), chosen, n_categories, bounds)
    else:
        counts = weigh_columns(matrix, weights, chosen, n_categories, bounds)
    rows, below, start, total = {}, {}, 0, n_rows if weights is None else weights.sum()
    for at, own, ends, at_most in zip(columns, inner, bounds, counts.at_most, strict=True):
        if n_codes := schema.n_categories[at]:
            rows[at], start = counts.by_code[start : start + n_codes + 2], start + n_codes + 2
        else:
            rows[at] = np.diff([0, 0, *at_most[: len(own)], at_most[-1], total])
            rows[at] *= rows[at] > 1e-12 * total  # what rounding leaves of an empty bin
        below[at] = dict(zip(ends.tolist(), at_most.tolist(), strict=True))
    return rows, below


@kernel
def _place_edges(some: Array, bounds: Array, n_edges: Array) -> None:
    """Each lies in a gap between sorted values, so that rounding moves no row across it.

    The last of a column's edges is repeated to fill its `bounds`.
    """
    for column in range(len(some)):
        values, own, n_known = some[column], bounds[column], some.shape[1]
        while n_known and math.isnan(values[n_known - 1]):
            n_known -= 1
        above, n_own, own[0] = 0, 0, 0.0
        for place in range(1, _N_BINS if n_known else 0):
            first = max(place * n_known // _N_BINS, 1) - 1
            if first < above:
                continue
            value, above = values[first], first + 1
            while first and values[first - 1] == value:
                first -= 1
            while above < n_known and values[above] == value:
                above += 1
            if above - first < max(_COMMON_SHARE * n_known, _FEWEST_IF_COMMON):
                n_own = _add_edge(own, n_own, _in_gap(values, above, n_known))
                continue
            value = _finite(value)
            slack = max(1e-5 * abs(value), 1e-300)  # more than float32 rounds by
            under = _finite(values[first - 1]) if first else -LARGEST
            over = _finite(values[above]) if above < n_known else LARGEST
            n_own = _add_edge(own, n_own, value - min(slack, value / 2 - under / 2))
            n_own = _add_edge(own, n_own, value + min(slack, over / 2 - value / 2))
        n_edges[column] = n_own = max(n_own, 1)
        for place in range(n_own, _N_BOUNDS - 1):
            own[place] = own[n_own - 1]
        own[_N_BOUNDS - 1] = math.inf


@helper
def _add_edge(edges: Array, n_edges: int, edge: float) -> int:
    if n_edges and edge <= edges[n_edges - 1]:
        return n_edges
    edges[n_edges] = edge
    return n_edges + 1


@helper
def _in_gap(values: Array, above: int, n_known: int) -> float:
    """A round number below `values[above]` or, past their end, below the highest."""
    while above > 1 and (above == n_known or values[above] == values[above - 1]):
        above -= 1
    low, high = _finite(values[above - 1]), _finite(values[min(above, n_known - 1)])
    return _rounded((low + high) / 2, (high - low) / 2, 0.5) if low < high else low


@kernel
def _round_extremes(extremes: Array) -> None:
    """Outwards, as the highest income in a table is somebody's own."""
    for column in range(len(extremes)):
        own = extremes[column]
        is_blank = own[0] > own[1]
        low, high = (0.0, 0.0) if is_blank else (_finite(own[0]), _finite(own[1]))
        above_zero, slack = _finite(own[2]) if own[0] == 0 < own[1] else 0.0, (high - low) / 20
        own[0] = min(low, _rounded(low, min(slack, abs(low) / 5), 0.0))
        own[1] = max(high, -_rounded(-high, min(slack, abs(high) / 5), 0.0))
        own[2] = min(above_zero, _rounded(above_zero, min(slack, above_zero / 5), 0.0))


@helper
def _rounded(value: float, slack: float, offset: float) -> float:
    """To a power of ten of at most `slack`: down, or with an `offset` of 0.5 to the nearest."""
    if slack < 1e-290 or abs(value) > 1e15 * slack:
        return value
    power = np.floor(math.log10(slack))
    if power < 0:  # dividing gives the nearest float to the decimal, and multiplying would not
        return np.floor(value * 10.0**-power + offset) / 10.0**-power
    return np.floor(value / 10.0**power + offset) * 10.0**power


@helper
def _finite(value: float) -> float:
    return max(-LARGEST, min(value, LARGEST))
