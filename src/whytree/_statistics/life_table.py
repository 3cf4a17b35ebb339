"""Censored times, and Kaplan and Meier's (1958) curve of them.

A life table has an entry for each time at which rows leave, by the event or by censoring: that
time, 1 for the event, the real rows, their weight, and the sum of their squared weights.
"""

from functools import cached_property
from typing import Any

import numpy as np

from whytree._runtime.arrays import Array
from whytree._statistics.intervals import Z

TIME, EVENT, ROWS, WEIGHT, SQUARES = range(5)
_HALF = 0.5 * (1 + 1e-9)  # a product of fractions may miss it by rounding


def life_tables(follow_up: Array, parts: Array, weights: Array | None) -> Array:
    """Of each part in turn. `follow_up` is [row, (time, event)]."""
    times, ranks = np.unique(follow_up[:, 0], return_inverse=True)
    keys = 2 * (parts * len(times) + ranks) + (follow_up[:, 1] == 0)
    keys, entries, rows = np.unique(keys, return_inverse=True, return_counts=True)
    sums = [rows if weights is None else np.bincount(entries, weights**n) for n in (1, 2)]
    return np.column_stack([times[keys // 2 % len(times)], 1 - keys % 2, rows, *sums])


def entries_before(entries: Array, n_rows: Any) -> Any:
    """How many entries hold the first so many rows."""
    return np.searchsorted(entries[:, ROWS].cumsum(), n_rows, "right")


def parts_of(entries: Array, rows_by_part: Array) -> Array:
    return np.searchsorted(rows_by_part.cumsum(), entries[:, ROWS].cumsum())


def is_life_table(entries: Array, rows_by_part: Array) -> bool:
    if entries.shape[1:] != (5,) or not np.all(np.isfinite(entries) & (entries >= 0)):
        return False
    ends = entries[:, ROWS].cumsum()
    is_whole = np.isin(rows_by_part.cumsum(), [0, *ends]).all() and ends[-1] == rows_by_part.sum()
    return bool(
        is_whole and np.isin(entries[:, EVENT], (0, 1)).all() and entries[:, ROWS:SQUARES].all()
    )


def survival_by_part(entries: Array, rows_by_part: Array, times: Array) -> Array:
    """[part, time]: `KaplanMeier.at` for all the parts of joined life tables."""
    parts = parts_of(entries, rows_by_part)
    order = np.lexsort((-entries[:, EVENT], entries[:, TIME], parts))
    time, event, _, weight, _ = entries[order].T
    later = np.cumsum(weight)[np.searchsorted(parts, parts, "right") - 1] - np.cumsum(weight)
    with np.errstate(divide="ignore"):
        logs = np.log(np.where(event, later / (later + weight), 1))
    distinct, places = np.unique(times, return_inverse=True)
    width = len(distinct) + 1
    cells = parts * width + np.searchsorted(distinct, time)
    steps = np.bincount(cells, logs, len(rows_by_part) * width).reshape(-1, width)
    return np.exp(steps.cumsum(axis=1))[:, places]


class KaplanMeier:
    """Its arrays are by distinct time. Past the last, the curve is taken to stay level."""

    def __init__(self, entries: Array) -> None:
        self.times, places = np.unique(entries[:, TIME], return_inverse=True)
        # [rows, weight or squares, time]
        self._events, self._censored = (
            np.array([np.bincount(places, is_own * each) for each in entries[:, ROWS:].T], float)
            for is_own in (entries[:, EVENT], 1 - entries[:, EVENT])
        )
        self._at_risk = (self._events + self._censored)[:, ::-1].cumsum(axis=1)[:, ::-1]
        self.n_events = round(self._events[0].sum())
        self.hazards = self._events[1] / self._at_risk[1]
        self.survival = np.cumprod(1 - self.hazards)

    @classmethod
    def of_rows(cls, follow_up: Array, weights: Array | None) -> "KaplanMeier":
        return cls(life_tables(follow_up, np.zeros(len(follow_up), np.int64), weights))

    @cached_property
    def band(self) -> Array:
        """[low or high, time]: the 95% interval, on the scale of log(-log S).

        The variance is the infinitesimal jackknife's, which without weights is Greenwood's.
        """
        with np.errstate(all="ignore"):
            of_event = 1 / (self._at_risk[1] - self._events[1])
            of_staying = np.cumsum(self.hazards * of_event)
            gone = (
                self._events[2] * (of_event - of_staying) ** 2 + self._censored[2] * of_staying**2
            )
            variance = gone.cumsum() + np.append(self._at_risk[2, 1:], 0) * of_staying**2
            powers = np.exp(np.outer([-Z, Z], np.sqrt(variance) / np.log(self.survival)))
            band = self.survival**powers
        # Where no event has come yet, or no row is left, the interval is that of a plain share.
        rows = self._at_risk[1] ** 2 / np.maximum(self._at_risk[2], 1e-300)
        band[0] = np.where(self.survival == 1, 0.025 ** (1 / rows), band[0])
        before = np.append(1, self.survival[:-1])
        return np.where(self.survival > 0, band, [0 * rows, before * (1 - 0.025 ** (1 / rows))])

    def at(self, times: Any, curve: Array | None = None, side: Any = "right") -> Any:
        """The survival, or another `curve` that starts at 1. The left side is just before."""
        values = np.append(1.0, self.survival if curve is None else curve)
        return values[np.searchsorted(self.times, times, side)]

    def estimate_at(self, time: float) -> tuple[float, float, float]:
        """With its interval. NaN if no row was followed for so long, and not all had the event."""
        if not len(self.times) or (time > self.times[-1] and self.survival[-1] > 0):
            return np.nan, np.nan, np.nan
        place = np.searchsorted(self.times, time, "right") - 1
        if place < 0 or self.survival[place] == 1:
            weight, squares = self._at_risk[1:, np.searchsorted(self.times, time)]
            return 1.0, float(0.025 ** (squares / weight**2)), 1.0
        low, high = self.band[:, place].tolist()
        return float(self.survival[place]), low, high

    def rows_at_risk(self, times: Any) -> Any:
        return (
            np.append(self._at_risk[0], 0).round().astype(int)[np.searchsorted(self.times, times)]
        )

    @property
    def censoring(self) -> Array:
        """The chance of still being followed. At one time, events come before censoring."""
        left = self._at_risk[1] - self._events[1]
        return np.cumprod(1 - self._censored[1] / np.where(left > 0, left, 1)).clip(0)

    @property
    def censoring_times(self) -> Array:
        return self.times[self._censored[0] > 0]

    @property
    def median(self) -> tuple[float, float, float]:
        """With Brookmeyer and Crowley's (1982) interval. What is never reached is infinite."""
        if not len(self.times):
            return np.nan, np.nan, np.nan
        curves = np.vstack([self.survival, self.band])[:, self.hazards > 0]
        times = self.times[self.hazards > 0]
        median, low, high = (times[each <= _HALF].min(initial=np.inf) for each in curves)
        return float(median), float(low), float(high)
