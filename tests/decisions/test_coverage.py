"""Intervals and verdicts, on simulated rows whose truth is known."""

import numpy as np
import pytest
from scipy import stats

from benchmarks.coverage import (
    CLASSES,
    CLUSTERED_CLASSES,
    CLUSTERED_NUMBERS,
    FALSE_ALARMS,
    NUMBERS,
    WEIGHTED_CLASSES,
    WEIGHTED_NUMBERS,
    coverage,
    false_alarms,
)
from whytree._statistics.intervals import wilson_interval


@pytest.mark.parametrize("name", [*CLASSES, *NUMBERS])
def test_each_interval_covers(name):
    found = coverage(*(CLASSES | NUMBERS)[name], 400)
    assert len(found) >= 3 and found.min() >= 0.91, found


@pytest.mark.parametrize("name", ["a few leaves, 300 rows", "normal errors, 300 rows"])
def test_on_ordinary_rows_no_interval_is_needlessly_wide(name):
    assert coverage(*(CLASSES | NUMBERS)[name], 600).max() <= 0.985


@pytest.mark.parametrize("case", [*CLUSTERED_CLASSES.values(), *CLUSTERED_NUMBERS.values()])
def test_with_groups_an_interval_covers_and_is_not_needlessly_wide(case):
    found = coverage(*case, 400)
    assert found.min() >= 0.9 and found.drop("ks", errors="ignore").max() <= 0.99, found


@pytest.mark.parametrize("case", [*WEIGHTED_CLASSES.values(), *WEIGHTED_NUMBERS.values()])
def test_with_weights_an_interval_covers(case):
    assert (found := coverage(*case, 400)).min() >= 0.9, found


@pytest.mark.parametrize("n_rows", [1, 5, 30, 200, 5000])
def test_a_rates_interval_covers_at_every_rate(n_rows):
    hits, near_zero = np.arange(n_rows + 1), np.linspace(0, min(8 / n_rows, 1), 400)
    low, high = wilson_interval(hits, n_rows)
    rates = np.r_[near_zero, 1 - near_zero, np.linspace(0, 1, 101)][:, np.newaxis]
    covered = (stats.binom.pmf(hits, n_rows, rates) * ((low <= rates) & (rates <= high))).sum(1)
    assert covered.min() > 0.91


@pytest.mark.parametrize("name", FALSE_ALARMS)
def test_a_false_alarm_is_rare(name):
    assert false_alarms(name, 150) <= (0.08 if name.startswith("any") else 0.03)
