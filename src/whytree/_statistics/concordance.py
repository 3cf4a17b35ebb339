"""Harrell's concordance: of two rows whose order is known, how often the riskier is the first."""

import numpy as np

from whytree._engine import weights_before
from whytree._runtime.arrays import Array
from whytree._statistics.intervals import Score, share_interval
from whytree._statistics.weighting import Weighting

_DOUBTING_EVENTS = 2  # a few can agree by luck, so there are two more that vary as much as any


def concordance(follow_up: Array, risks: Array, weighting: Weighting) -> Score:
    """`follow_up` is [row, (time, event)]. Equal risks count a half. A row that was censored at the
    time of an event outlived it. The variance is the infinitesimal jackknife's."""
    times, events = follow_up.T
    keys = 2 * np.unique(times, return_inverse=True)[1].astype(np.int64) + (events == 0)
    ranks, order = np.unique(risks, return_inverse=True)[1].astype(np.int64), keys.argsort()
    weights = np.ones(len(keys)) if weighting.amounts is None else 1.0 * weighting.amounts
    earlier, later = np.empty((2, len(keys), 3))
    for found, own, counted in (earlier, order, weights * events), (later, order[::-1], weights):
        found[own] = weights_before(keys[own], ranks[own], counted[own])
    pairs = events * later[:, 2] + earlier[:, 2]
    agreeing = events * (later[:, 0] + later[:, 1] / 2) + earlier @ [-1, -0.5, 1]
    if not (usual := weighting.mean(pairs)):
        return Score(np.nan, baseline=0.5)
    value = min(max(weighting.mean(agreeing) / usual, 0.0), 1.0)
    influences = 2 * (agreeing - value * pairs) / usual
    variance = weighting.mean_square(influences) / weighting.effective_rows_in_all(influences)
    n_events = max(int(weighting.counts(0 * keys, 1, events)[0]), 1)
    spread = variance * n_events / (value * (1 - value)) if 0 < value < 1 else 1
    spread = (spread * n_events + _DOUBTING_EVENTS) / (n_events - 1 + _DOUBTING_EVENTS)
    return Score(value, *share_interval(value, n_events / spread), 0.5)
