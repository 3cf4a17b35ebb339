"""Whether a rule holds on rows that the tree has not seen.

A rule claims that its rows differ from all rows, in the direction and by the amount that training
showed. It holds if held-out rows confirm the direction, at a false discovery rate of 5% over all
the rules tested (Benjamini and Hochberg 1995), and keep at least half of the amount. It does
not hold if they overshoot by more than half, with intervals that do not meet.
"""

from typing import NamedTuple

import numpy as np
from scipy import stats

from whytree._runtime.arrays import Array

HOLDS, FAILS, TOO_FEW = range(3)

_Z = 1.959963984540054  # for 95% intervals
_FALSE_DISCOVERY_RATE = 0.05
_FEWEST_ROWS = 5  # below this, a rule is not tested at all
_AMPLE_ROWS = 400  # enough to measure a tenth of a standard deviation


class Evidence(NamedTuple):
    """For each rule: its rows, their rate or mean with its 95% interval, and that of all rows."""

    rows: Array
    level: Array
    low: Array
    high: Array
    overall: Array


def wilson_interval(hits: Array, rows: Array) -> tuple[Array, Array]:
    """The 95% interval of a rate (Wilson 1927). NaN without rows."""
    with np.errstate(all="ignore"):
        centre = (hits + _Z**2 / 2) / (rows + _Z**2)
        half = _Z * np.sqrt(hits * (rows - hits) / rows + _Z**2 / 4) / (rows + _Z**2)
    # At the ends, rounding must not push the rate out of its own interval.
    low, high = np.where(hits == 0, 0 * half, centre - half), centre + half
    return low, np.where(hits == rows, 1 + 0 * half, high)


def mean_interval(mean: Array, std: Array, rows: Array) -> tuple[Array, Array]:
    freedom = np.maximum(rows - 1, 1)
    half = stats.t.ppf(0.975, freedom) * std / np.sqrt(freedom)
    return mean - half, mean + half


def judge_rates(train: Evidence, test: Evidence, n_test: int) -> Array:
    """Tests each rule against the other held-out rows, by Fisher's exact test."""
    hits, all_hits = np.rint(np.nan_to_num(test.level) * test.rows), np.rint(test.overall * n_test)
    is_lower = train.level < train.overall
    p_values = stats.hypergeom.sf(
        np.where(is_lower, test.rows - hits, hits) - 1,
        n_test,
        np.where(is_lower, n_test - all_hits, all_hits),
        test.rows,
    )
    return _judge(train, test, p_values)


def judge_means(train: Evidence, test: Evidence, std: Array, overall_std: float) -> Array:
    """Tests by Student's t, with the rule's spread or that of all rows, whichever is larger."""
    freedom = np.maximum(test.rows - 1, 1)
    direction = np.sign(train.level - train.overall)
    with np.errstate(all="ignore"):
        t = direction * (test.level - test.overall) * np.sqrt(freedom) / np.fmax(std, overall_std)
    return _judge(train, test, stats.t.sf(t, freedom))


def _judge(train: Evidence, test: Evidence, p_values: Array) -> Array:
    claimed, found = train.level - train.overall, test.level - test.overall
    is_tested = (test.rows >= _FEWEST_ROWS) & (train.rows > 0)
    is_confirmed = np.zeros(len(claimed), bool)
    if is_tested.any():
        tested = np.nan_to_num(p_values[is_tested], nan=1.0).clip(0, 1)
        is_confirmed[is_tested] = stats.false_discovery_control(tested) <= _FALSE_DISCOVERY_RATE
    falls_short = np.where(claimed > 0, test.high < train.level, test.low > train.level)
    is_beyond = np.where(claimed > 0, test.low > train.high, test.high < train.low)
    overshoots = is_beyond & (abs(found) > 1.5 * abs(claimed))
    holds = is_confirmed & (claimed != 0) & (abs(found) >= abs(claimed) / 2) & ~overshoots
    fails = is_tested & (falls_short | overshoots | (test.rows >= _AMPLE_ROWS))
    return np.select([holds, fails], [HOLDS, FAILS], TOO_FEW)
