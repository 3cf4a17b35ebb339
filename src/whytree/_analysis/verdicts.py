"""What held-out rows say of each rule: is its rate as claimed, and is its decision right?

Both answers can be checked by eye against the held-out interval that is printed beside them.
"""

from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np
from scipy import stats

from whytree._runtime.arrays import Array

_FEWEST_ROWS = 5  # below this, a rule is not tested at all
_ROWS_TO_AGREE = 20  # fewer would agree with almost any claim
_AMPLE_ROWS = 400  # enough to measure a tenth of a standard deviation
_MATERIAL = 0.1  # in standard deviations; for a rate near a half, 5 points
_FALSE_DISCOVERY_RATE = 0.05


class Verdict(IntEnum):
    TOO_FEW = auto()
    AS_CLAIMED = auto()
    HIGHER = auto()
    LOWER = auto()
    RIGHT = auto()
    PROBABLY_RIGHT = auto()
    PROBABLY_WRONG = auto()
    WRONG = auto()
    HOLDS = auto()
    FAILS = auto()


class Evidence(NamedTuple):
    """For each rule: its held-out rows, and their rate or mean with its 95% interval."""

    rows: Array
    level: Array
    low: Array
    high: Array


def rate_gap(claimed: Array, found: Array) -> Array:
    """In standard deviations (Cohen's h), by which 2% to 10% is far, and 30% to 38% much less."""
    return 2 * (np.arcsin(np.sqrt(found)) - np.arcsin(np.sqrt(claimed.clip(0, 1))))


def check_claims(claimed: Array, test: Evidence, gaps: Array) -> Array:
    """A figure differs if the claim is outside its interval, and by enough to matter."""
    is_tested = (test.rows >= _FEWEST_ROWS) & ~np.isnan(claimed)
    return np.select(
        [
            is_tested & (test.low > claimed) & (gaps >= _MATERIAL),
            is_tested & (test.high < claimed) & (gaps <= -_MATERIAL),
            is_tested & (test.rows >= _ROWS_TO_AGREE),
        ],
        [Verdict.HIGHER, Verdict.LOWER, Verdict.AS_CLAIMED],
        Verdict.TOO_FEW,
    )


def check_decisions(test: Evidence, break_even: Array, must_be_above: Array) -> Array:
    """Whether each rate is on the side that its rule needs, and surely so."""
    is_right = np.where(must_be_above, test.level > break_even, test.level <= break_even)
    is_sure = (test.low > break_even) | (test.high < break_even)
    return np.select(
        [test.rows < _FEWEST_ROWS, is_right & is_sure, is_right, is_sure],
        [Verdict.TOO_FEW, Verdict.RIGHT, Verdict.PROBABLY_RIGHT, Verdict.WRONG],
        Verdict.PROBABLY_WRONG,
    )


def check_directions(leads: Array, spreads: Array, rows: Array) -> Array:
    """A mean decides nothing, but it can be confirmed to be on its side of the overall mean.

    `leads` are how far it is on that side. The test is Student's t, and since some of many rules
    would pass by luck, it holds down the false discovery rate (Benjamini and Hochberg 1995).
    """
    freedom, is_tested = np.maximum(rows - 1, 1), rows >= _FEWEST_ROWS
    with np.errstate(all="ignore"):
        p_values = np.nan_to_num(stats.t.sf(leads * np.sqrt(freedom) / spreads, freedom), nan=1.0)
    if is_tested.any():
        p_values[is_tested] = stats.false_discovery_control(p_values[is_tested])
    is_confirmed = is_tested & (p_values <= _FALSE_DISCOVERY_RATE)
    return np.where(is_confirmed, Verdict.RIGHT, Verdict.TOO_FEW)


def overall(claims: Array, sides: Array, rows: Array) -> Array:
    """`sides` are the verdicts on the decisions, or on the directions."""
    is_as_claimed = claims == Verdict.AS_CLAIMED
    is_wrong = (sides == Verdict.WRONG) | (is_as_claimed & (sides == Verdict.PROBABLY_WRONG))
    fails = np.isin(claims, [Verdict.HIGHER, Verdict.LOWER]) | is_wrong
    holds = is_as_claimed & ((sides == Verdict.RIGHT) | (rows >= _AMPLE_ROWS))
    return np.select([fails, holds], [Verdict.FAILS, Verdict.HOLDS], Verdict.TOO_FEW)
