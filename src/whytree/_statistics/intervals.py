"""95% intervals. Each is NaN where there are no rows."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.special import bdtr, gammaincinv, ndtri, stdtrit

from whytree._runtime.arrays import Array
from whytree._statistics.weighting import Weighting

Z = 1.959963984540054
_UNSEEN_ROWS = 2.5
_MOST_GAPS = 24
_ENOUGH_FOR_SKEW = 100_000  # rows; with more, a few unseen ones hardly move an interval
_TAIL, _RECORD_FACTOR = 10, 4


class Score(NamedTuple):
    value: float
    low: float = np.nan
    high: float = np.nan
    baseline: float = np.nan

    @classmethod
    def of_rate(cls, rate: float, rows: float, baseline: float) -> "Score":
        """`rows` are the effective ones behind it."""
        return cls(float(rate), *share_interval(rate, rows), float(baseline))


def wilson_interval(hits: Any, rows: Any, z: float = Z) -> tuple[Any, Any]:
    """Of a rate (Wilson 1927), with Brown, Cai and DasGupta's (2001) repair near 0 and 1."""
    return _lowest_rate(hits, rows, z), 1 - _lowest_rate(rows - hits, rows, z)


def _lowest_rate(hits: Any, rows: Any, z: float) -> Any:
    with np.errstate(all="ignore"):
        half = z * np.sqrt(np.divide(hits * (rows - hits), rows) + z**2 / 4)
        low = (hits + z**2 / 2 - half) / (rows + z**2)
        # For so few, Wilson's bound is too high, and covers as little as 84%. Poisson's is used.
        by_poisson = gammaincinv(np.clip(hits, 1e-9, 3), 0.05) / rows
    low = np.where(hits <= np.where(rows > 50, 3, 2), np.minimum(low, by_poisson), low)
    return np.where(hits == 0, 0 * half, low)  # whatever rounding has left


def mean_interval(mean: Any, std: Any, rows: Any, tail: float) -> tuple[Any, Any]:
    """By Student's t. `std` is not corrected for the degree of freedom that the mean takes.

    A small sample often lacks the far values of a skewed target, so the interval reaches further
    to that side, as if a few more rows lay at `tail` from the mean.
    """
    freedom = np.maximum(rows - 1, 1)
    half = np.where(rows > 1, stdtrit(freedom, 0.975) * std / np.sqrt(freedom), np.nan)
    lean = _UNSEEN_ROWS * tail / np.maximum(rows, 1)
    return mean - half + np.minimum(lean, 0), mean + half + np.maximum(lean, 0)


def long_tail(distances: Array) -> float:
    """Of values from their mean: how far their skew reaches, or 0 if that may be chance."""
    distances = distances[:: 1 + len(distances) // _ENOUGH_FOR_SKEW]
    if not (unit := abs(distances).max(initial=0)):
        return 0.0
    scaled = distances / unit
    squares = scaled * scaled
    second, third = squares.mean(), squares @ scaled / len(scaled)
    is_skewed = abs(third) > 3 * np.sqrt(6 / len(scaled)) * second**1.5
    return float(unit * third / second) if is_skewed else 0.0


def loss_interval(mean: float, std: float, rows: float, worst: float) -> tuple[float, float]:
    """Of a mean of losses, of which a few large ones can make up most. It is a gamma interval,
    whose upper end allows for one more row with the `worst` loss (Fay and Feuer 1997)."""
    if rows < 2:
        return np.nan, np.nan
    error, step = std / np.sqrt(rows - 1), worst / rows
    return _gamma_quantile(mean, error, 0.025), _gamma_quantile(
        mean + step, np.hypot(error, step), 0.975
    )


def count_interval(counts: Array, dispersions: Array) -> tuple[Array, Array]:
    """Garwood's (1936) exact one, for counts whose variance is so many times their mean."""
    with np.errstate(all="ignore"):
        shapes = counts / dispersions
        low = np.where(shapes > 0, gammaincinv(shapes, 0.025), 0 * shapes)
        return dispersions * low, dispersions * gammaincinv(shapes + 1, 0.975)


def _gamma_quantile(mean: float, std: float, share: float) -> float:
    if std <= 1e-9 * mean:
        return mean
    shape = (mean / std) ** 2
    return float(mean * gammaincinv(shape, share) / shape)


def quantile_with_interval(
    values: Array, quantile: float, weighting: Weighting
) -> tuple[float, float, float]:
    """The interval is between two of the values, or NaN if they are too few (Woodruff 1952)."""
    if not len(values):
        return np.nan, np.nan, np.nan
    value = quantile_of(values, quantile, weighting.amounts)
    n_rows = int(weighting.effective_rows_in_all(values <= value) + 1e-6)
    low, high = np.searchsorted(bdtr(np.arange(n_rows + 1), n_rows, quantile), [0.025, 0.975])
    if low == 0 or high >= n_rows:
        return value, np.nan, np.nan
    shares = np.array([low - 0.5, high + 0.5]) / n_rows
    ends = np.quantile(values, shares, method="inverted_cdf", weights=weighting.amounts)
    return value, float(ends[0]), float(ends[1])


def quantile_of(values: Array, quantile: float, weights: Array | None) -> float:
    method: Any = "linear" if weights is None else "inverted_cdf"
    return float(np.quantile(values, quantile, method=method, weights=weights))


def share_interval(share: float, rows: float) -> tuple[float, float]:
    """Wilson's, for a figure from 0 to 1 that varies as much as a rate among so many rows."""
    low, high = rate_interval(share, rows)
    return float(low), float(high)


def rate_interval(rates: Any, rows: Any) -> tuple[Any, Any]:
    return wilson_interval(np.round(rates * rows, 9).clip(0, rows), rows)  # whole hits stay whole


def widest_gap_interval(
    first: tuple[Array, float], second: tuple[Array, float]
) -> tuple[float, float]:
    """Of the largest of many differences between two rates, each given as hits and rows.

    Each difference has Newcombe's (1998) interval. The lower end allows for their number, though
    they overlap so much that more than two dozen add next to nothing.
    """
    strict, lows, highs = -ndtri(0.025 / min(len(first[0]), _MOST_GAPS)), [], []
    for one, other in (first, second), (second, first):
        lows.append(_least_difference(one, other, strict).max())
        highs.append(-_least_difference(one, other, Z).min())
    return float(max(*lows, 0.0)), float(max(highs))


def _least_difference(one: tuple[Array, float], other: tuple[Array, float], z: float) -> Array:
    rate, other_rate = one[0] / one[1], other[0] / other[1]
    low, other_high = wilson_interval(*one, z)[0], wilson_interval(*other, z)[1]
    return rate - other_rate - np.hypot(rate - low, other_high - other_rate)


def rate_columns(
    weighting: Weighting, is_hit: Array, parts: Array, n_parts: int
) -> dict[str, Array]:
    """By part: its real rows and hits, and its rate with an interval."""
    rates, effective = rates_by_part(weighting, is_hit, parts, n_parts)
    low, high = rate_interval(rates, effective)
    rows = weighting.counts(parts, n_parts)
    counts = {"rows": rows, "positives": np.minimum(weighting.counts(parts, n_parts, is_hit), rows)}
    return counts | {"rate": rates, "low": low, "high": high}


def amount_columns(
    weighting: Weighting, amounts: Array, is_hit: Array, parts: Array, n_parts: int
) -> dict[str, Array]:
    """By part: its amount, that of its hits, and the one over the other."""
    whole, of_hits = (weighting.sums(parts, n_parts, amounts * each) for each in (1, is_hit))
    return {"amount": whole, "positive_amount": of_hits, "amount_rate": ratio(of_hits, whole)}


def rates_by_part(
    weighting: Weighting, is_hit: Array, parts: Array, n_parts: int, is_by_outcome: bool = False
) -> tuple[Array, Array]:
    """With the effective rows behind each."""
    rates = ratio(weighting.sums(parts, n_parts, is_hit), weighting.sums(parts, n_parts))
    return rates, weighting.effective_rows(is_hit, parts, n_parts, is_by_outcome)


def ratio(above: Any, below: Any) -> Any:
    with np.errstate(all="ignore"):
        return np.divide(above, below)


def mean_loss(losses: Array, baseline: float, weighting: Weighting) -> Score:
    if not (mean := weighting.mean(losses)):
        return Score(0.0, 0.0, 0.0, baseline)
    losses /= mean  # so that their squares cannot overflow
    std = math.sqrt(max(weighting.mean_square(losses) - 1, 0))
    rows = weighting.effective_rows_in_all(losses)
    worst = _worst_to_come(losses) * rows / weighting.n_rows  # as it is one real row
    low, high = loss_interval(1.0, std, rows, worst)
    return Score(mean, mean * low, mean * high, baseline)


def _worst_to_come(losses: Array) -> float:
    """The largest loss, times more the longer the tail is by Hill's (1975) estimate."""
    n_top = min(_TAIL, 1 + len(losses) // 10)
    top = np.partition(losses, -n_top)[-n_top:]
    logs = np.log(top[top > 0])
    return float(top.max() * _RECORD_FACTOR ** min(logs.mean() - logs.min(), 1))


def ratio_interval(above: Array, below: Array, weighting: Weighting) -> tuple[float, float]:
    """Of the ratio of their means, by the delta method on its logarithm."""
    top, bottom = weighting.mean(above), weighting.mean(below)
    if not top or not bottom:
        return (0.0, 0.0) if bottom else (np.nan, np.nan)
    influence = above / top
    influence -= below / bottom
    std = math.sqrt(weighting.mean_square(influence))
    ends = mean_interval(0.0, std, weighting.effective_rows_in_all(influence), long_tail(influence))
    low, high = top / bottom * np.exp(ends)
    return float(low), float(high)
