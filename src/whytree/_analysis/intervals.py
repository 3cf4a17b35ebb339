"""95% intervals. Each is NaN where there are no rows."""

from typing import Any

import numpy as np
from scipy.special import stdtrit

Z = 1.959963984540054


def wilson_interval(hits: Any, rows: Any) -> tuple[Any, Any]:
    """Of a rate (Wilson 1927)."""
    with np.errstate(all="ignore"):
        centre = (hits + Z**2 / 2) / (rows + Z**2)
        half = Z * np.sqrt(np.divide(hits * (rows - hits), rows) + Z**2 / 4) / (rows + Z**2)
    # At the ends, rounding must not push the rate out of its own interval.
    low, high = np.where(hits == 0, 0 * half, centre - half), centre + half
    return low, np.where(hits == rows, 1 + 0 * half, high)


def mean_interval(mean: Any, std: Any, rows: Any) -> tuple[Any, Any]:
    """By Student's t. `std` is not corrected for the degree of freedom that the mean takes."""
    freedom = np.maximum(rows - 1, 1)
    half = np.where(rows > 1, stdtrit(freedom, 0.975) * std / np.sqrt(freedom), np.nan)
    return mean - half, mean + half


def loss_interval(mean: float, std: float, rows: float) -> tuple[float, float]:
    """Of a mean of losses. They have a long upper tail, so it is even on a logarithmic scale."""
    if not mean:
        return 0.0, 0.0
    low, high = mean * np.exp(mean_interval(0.0, std / mean, rows))
    return float(low), float(high)


def share_interval(share: float, variance: float, fewest_rows: float) -> tuple[float, float]:
    """Wilson's, for a figure from 0 to 1 that has the `variance` of a rate among some rows.

    A perfect sample has no variance, and is taken to be worth `fewest_rows`.
    """
    rows = share * (1 - share) / variance if variance > 0 and 0 < share < 1 else fewest_rows
    low, high = wilson_interval(share * rows, rows)
    return float(low), float(high)


def difference_interval(first: tuple[Any, Any], second: tuple[Any, Any]) -> tuple[float, float]:
    """Of the first rate less the second, each given as hits and rows (Newcombe 1998)."""
    rates = [hits / rows for hits, rows in (first, second)]
    (low, high), (other_low, other_high) = wilson_interval(*first), wilson_interval(*second)
    return (
        float(rates[0] - rates[1] - np.hypot(rates[0] - low, other_high - rates[1])),
        float(rates[0] - rates[1] + np.hypot(high - rates[0], rates[1] - other_low)),
    )
