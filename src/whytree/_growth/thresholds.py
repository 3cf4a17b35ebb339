"""Where to put a cut between two neighbouring values: always `low <= threshold < high`."""

import numpy as np

from whytree._runtime.arrays import Array
from whytree._table.schema import DAY, SECOND

_POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])  # all exact


def midpoints(low: Array, high: Array, is_time: Array) -> Array:
    """The midpoint as a person would write it: 0.3815 and not 0.38149999999999995."""
    low, high = low.astype(np.float64), high.astype(np.float64)
    with np.errstate(all="ignore"):
        size = np.maximum(abs(low), abs(high))
        plain = low / 2 + high / 2
        # Decimals that were stored as float32 carry its noise too: 2.45 is 2.450000047683716.
        typed_low, typed_high = _round(low, abs(low), 6), _round(high, abs(high), 6)
        was_single = (typed_low.astype(np.float32) == low) & (typed_high.astype(np.float32) == high)
        tidy = _round(np.where(was_single, typed_low / 2 + typed_high / 2, plain), size, 15)
        if is_time.any():  # between two dates the cut is a date, and likewise for whole seconds
            for unit in (1.0, SECOND, DAY):
                whole = is_time & (low % unit == 0) & (high % unit == 0)
                tidy = np.where(whole, plain // unit * unit, tidy)

        threshold = low
        for better in (plain, tidy):
            threshold = np.where((low <= better) & (better < high), better, threshold)
    return finite_cuts(threshold, high)


def between(low: Array, high: Array, is_time: Array, share: Array) -> Array:
    """The point at this share of the way from `low` to `high`, for random thresholds."""
    low, high = low.astype(np.float64), high.astype(np.float64)
    with np.errstate(all="ignore"):
        point = low * (1 - share) + high * share
        point = np.where(is_time, np.floor(point), point)
        return finite_cuts(np.where((low <= point) & (point < high), point, low), high)


def finite_cuts(threshold: Array, high: Array) -> Array:
    """Move a cut at minus infinity up to the last value that is still below `high`."""
    with np.errstate(all="ignore"):
        below_high = np.where(high == np.inf, 0.0, np.nextafter(high, -np.inf))
    return np.where(threshold == -np.inf, below_high, threshold) + 0.0  # and never -0.0


def _round(values: Array, size: Array, digits: int) -> Array:
    """Keep `digits` significant digits of a number as large as `size`."""
    places = np.nan_to_num(digits - 1 - np.floor(np.log10(size)), posinf=0, neginf=0)
    scale = _POWERS_OF_TEN[np.minimum(abs(places), 22).astype(np.int64)]
    rounded = np.where(
        places >= 0, np.rint(values * scale) / scale, np.rint(values / scale) * scale
    )
    for index in np.flatnonzero(abs(places) > 22):  # where a power of ten is not exact
        rounded[index] = round(float(values[index]), int(places[index]))
    return rounded
