"""What held-out rows say of each rule: is its rate as claimed, and is its decision right?

Some of many rules would fail by luck, so each question is asked of all of them together, at a false
discovery rate of 5% (Benjamini and Hochberg 1995). If all rules are sound, that is the chance that
any is doubted.
"""

from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np
from scipy import stats

from whytree._runtime.arrays import Array
from whytree._statistics.intervals import Z

_FEWEST_ROWS = 5  # below this, a rule is not tested at all
ROWS_TO_AGREE = 20  # fewer would agree with almost any claim
_AMPLE_ROWS = 400  # enough to measure a tenth of a standard deviation
_MATERIAL = 0.1  # in standard deviations; for a rate near a half, 5 points
_GROSS = 0.3  # a gap that is not called agreement, even if a small leaf's luck can explain it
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


class Moments(NamedTuple):
    """Of the target, for each rule."""

    rows: Array  # effective ones
    mean: Array
    variance: Array


def check_rates(trained: tuple[Array, Array], tested: tuple[Array, Array]) -> Array:
    """Each is given as rates and effective rows. The test is Fisher's, with a mid-p."""
    (hits, rows), (test_hits, test_rows) = _as_counts(*trained), _as_counts(*tested)
    drawn = stats.hypergeom((rows + test_rows).clip(1), hits + test_hits, test_rows)
    with np.errstate(all="ignore"):
        below = drawn.cdf(test_hits) - drawn.pmf(test_hits) / 2
        # In standard deviations (Cohen's h), by which 2% to 10% is far, and 30% to 38% much less.
        gaps = 2 * (np.arcsin(np.sqrt(tested[0])) - np.arcsin(np.sqrt(trained[0])))
    # A leaf is chosen for being pure, so one row against it is no evidence, however large it was.
    gaps = np.where(abs(test_hits - trained[0] * test_rows) <= 1 + 1e-9, 0 * gaps, gaps)
    return _check_claims(2 * np.minimum(below, 1 - below), gaps, test_rows)


def _as_counts(rates: Array, rows: Array) -> tuple[Array, Array]:
    """Exact tests take whole hits and rows."""
    return np.rint(np.nan_to_num(rates) * np.rint(rows)), np.rint(rows)


def check_means(trained: Moments, tested: Moments, overall_variance: float) -> Array:
    """The test is Student's t. Its variance is the larger of the two sides', as one side often
    lacks the far values of a skewed target."""
    with np.errstate(all="ignore"):
        freedom, gaps = (trained.rows + tested.rows - 2).clip(1), tested.mean - trained.mean
        pooled = (trained.rows * trained.variance + tested.rows * tested.variance) / freedom
        variance = np.fmax(pooled, np.fmax(trained.variance, tested.variance))
        errors = np.sqrt(variance * (1 / trained.rows + 1 / tested.rows))
        p_values = 2 * stats.t.sf(abs(gaps) / errors, freedom)
        return _check_claims(p_values, np.where(gaps, gaps / overall_variance**0.5, 0), tested.rows)


def _check_claims(p_values: Array, gaps: Array, rows: Array) -> Array:
    """A figure differs if chance cannot explain its gap, and the gap is wide enough to matter."""
    is_tested = (rows >= _FEWEST_ROWS) & ~np.isnan(gaps)
    differs = _discoveries(p_values, is_tested) & (abs(gaps) >= _MATERIAL)
    is_gross = abs(gaps) >= np.maximum(_GROSS, Z / np.sqrt(rows.clip(1)))
    return np.select(
        [differs & (gaps > 0), differs, is_tested & (rows >= ROWS_TO_AGREE) & ~is_gross],
        [Verdict.HIGHER, Verdict.LOWER, Verdict.AS_CLAIMED],
        Verdict.TOO_FEW,
    )


def check_decisions(rates: Array, rows: Array, break_even: Array, must_be_above: Array) -> Array:
    """Whether each rate is on the side that its rule needs, and surely so."""
    hits, rows = _as_counts(rates, rows)
    drawn, is_tested = stats.binom(rows, break_even), rows >= _FEWEST_ROWS
    below = drawn.cdf(hits) - drawn.pmf(hits) / 2
    if_wrong = np.where(must_be_above, below, 1 - below)
    is_right = np.where(must_be_above, rates > break_even, rates <= break_even)
    return np.select(
        [
            ~is_tested,
            is_right & _discoveries(2 * (1 - if_wrong), is_tested),
            is_right,
            _discoveries(2 * if_wrong, is_tested),
        ],
        [Verdict.TOO_FEW, Verdict.RIGHT, Verdict.PROBABLY_RIGHT, Verdict.WRONG],
        Verdict.PROBABLY_WRONG,
    )


def check_directions(leads: Array, spreads: Array, rows: Array) -> Array:
    """A mean decides nothing, but it can be confirmed to be on its side of the overall mean.

    `leads` are how far it is on that side. The test is Student's t.
    """
    freedom = np.maximum(rows - 1, 1)
    with np.errstate(all="ignore"):
        p_values = stats.t.sf(leads * np.sqrt(freedom) / spreads, freedom)
    return np.where(_discoveries(p_values, rows >= _FEWEST_ROWS), Verdict.RIGHT, Verdict.TOO_FEW)


def _discoveries(p_values: Array, is_tested: Array) -> Array:
    found = np.zeros(len(p_values), bool)
    if is_tested.any():
        own = np.nan_to_num(p_values[is_tested], nan=1.0).clip(0, 1)
        found[is_tested] = stats.false_discovery_control(own) <= _FALSE_DISCOVERY_RATE
    return found


def overall(claims: Array, sides: Array, rows: Array) -> Array:
    """`sides` are the verdicts on the decisions, or on the directions."""
    fails = np.isin(claims, [Verdict.HIGHER, Verdict.LOWER]) | (sides == Verdict.WRONG)
    is_ample = (rows >= _AMPLE_ROWS) & (sides != Verdict.PROBABLY_WRONG)
    holds = (claims == Verdict.AS_CLAIMED) & ((sides == Verdict.RIGHT) | is_ample)
    return np.select([fails, holds], [Verdict.FAILS, Verdict.HOLDS], Verdict.TOO_FEW)
