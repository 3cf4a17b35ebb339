"""Where to put a cut between two neighbouring values: always `low <= threshold < high`.

Where `high` is a blank, the split asks "is missing", and its threshold is infinite.
"""

import math

import numpy as np

from whytree._runtime.arrays import Array
from whytree._runtime.jit import helper, kernel
from whytree._table.schema import DAY, SECOND

_POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])  # all exact
_LEAST_USUAL, _MOST_USUAL = 1e-7, 1e27  # sizes that those powers can round


def midpoints(low: Array, high: Array, is_time: Array) -> Array:
    """The midpoint as a person would write it: 0.3815 and not 0.38149999999999995."""
    low, high, cuts = np.array(low, np.float64), np.array(high, np.float64), np.empty(len(low))
    if _usual_midpoints(low, high, is_time, cuts):
        with np.errstate(all="ignore"):  # only Python's own `round` is exact for the others
            for at in np.flatnonzero(np.isnan(cuts)):
                cuts[at] = _midpoint(low[at], high[at], is_time[at])
        return finite_cuts(cuts, high)
    return cuts


@kernel
def _usual_midpoints(low: Array, high: Array, is_time: Array, cuts: Array) -> int:
    """Returns how many cuts are left as NaN, since a value is tiny or vast."""
    n_left = 0
    for at in range(len(cuts)):
        is_usual = _is_usual(low[at]) and _is_usual(high[at])
        cuts[at] = _midpoint(low[at], high[at], is_time[at]) if is_usual else math.nan
        n_left += not is_usual
    return n_left


@helper
def _is_usual(value: float) -> bool:
    return not (0 < abs(value) < _LEAST_USUAL or abs(value) > _MOST_USUAL)


@helper
def _is_small_and_whole(value: float) -> bool:
    return abs(value) < 1e6 and value == np.rint(value)


@helper
def _midpoint(low: float, high: float, is_time: bool) -> float:
    if math.isnan(high):
        return math.inf
    plain = tidy = low / 2 + high / 2
    if not is_time and _is_small_and_whole(low) and _is_small_and_whole(high):
        return plain + 0.0  # which is what all below would come to
    # Decimals that were stored as float32 carry its noise too: 2.45 is 2.450000047683716.
    if np.float32(low) == low and np.float32(high) == high:
        typed_low, typed_high = rounded(low, abs(low), 6), rounded(high, abs(high), 6)
        if np.float32(typed_low) == low and np.float32(typed_high) == high:
            tidy = typed_low / 2 + typed_high / 2
    tidy = rounded(tidy, max(abs(low), abs(high)), 15)
    if is_time:  # between two dates the cut is a date, and likewise for whole seconds
        for unit in (1.0, SECOND, DAY):
            if low % unit == 0 and high % unit == 0:
                tidy = plain // unit * unit
    threshold = tidy if low <= tidy < high else plain if low <= plain < high else low
    return threshold + 0.0  # and never -0.0


@helper
def rounded(value: float, size: float, digits: int) -> float:
    """Keep `digits` significant digits of a number as large as `size`."""
    places = digits - 1 - math.floor(math.log10(size)) if 0 < size < math.inf else 0
    if abs(places) >= len(_POWERS_OF_TEN):
        return round(float(value), places)
    scale = _POWERS_OF_TEN[abs(places)]
    return np.rint(value * scale) / scale if places >= 0 else np.rint(value / scale) * scale


def between(low: Array, high: Array, is_time: Array, share: Array) -> Array:
    """The point at this share of the way from `low` to `high`, for random thresholds."""
    low, high = low.astype(np.float64), high.astype(np.float64)
    with np.errstate(all="ignore"):
        point = low * (1 - share) + high * share
        point = np.where(is_time, np.floor(point), point)
        cuts = finite_cuts(np.where((low <= point) & (point < high), point, low), high)
    return np.where(np.isnan(high), np.inf, cuts)


def finite_cuts(threshold: Array, high: Array) -> Array:
    """Move a cut at minus infinity up to the last value that is still below `high`."""
    with np.errstate(all="ignore"):
        below_high = np.where(high == np.inf, 0.0, np.nextafter(high, -np.inf))
    return np.where(threshold == -np.inf, below_high, threshold) + 0.0  # and never -0.0
