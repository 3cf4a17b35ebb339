"""How well one class's probability ranks its rows above the others: ROC, AUC and KS."""

from typing import TYPE_CHECKING

import numpy as np

from whytree._runtime.arrays import Array
from whytree._statistics.intervals import Score, share_interval, widest_gap_interval
from whytree._statistics.scores import area_under_roc

if TYPE_CHECKING:
    from whytree._model.predictions import Predictions

_DOUBTING_ROWS = 2
_MOST_CUTS = 100


class Ranking:
    def __init__(self, predictions: "Predictions", positive: int) -> None:
        levels, self.ranks = np.unique(predictions.outputs[:, positive], return_inverse=True)
        self.weighting, self.sides = predictions.weighting, 1 * (predictions.actual == positive)
        sums = self.weighting.sums(self.sides * len(levels) + self.ranks, 2 * len(levels))
        self.sums = sums.reshape(2, -1)  # [negative or positive, probability from the lowest]
        self.has_both = self.sums.any(axis=1).all()

    @property
    def shares(self) -> Array:
        return self.sums / self.sums.sum(axis=1, keepdims=True)

    def roc_curve(self) -> Array:
        """[false or true positive rate, point]"""
        return np.pad(self.shares[:, ::-1].cumsum(axis=1), ((0, 0), (1, 0)))

    def area(self) -> Score:
        """The variance is that of DeLong, DeLong and Clarke-Pearson (1988).

        A few rows can agree by luck, so each class also has two that vary as much as any could.
        """
        if not self.has_both:
            return Score(np.nan)
        area, shares = min(area_under_roc(None, *self.sums), 1.0), self.shares
        below = shares.cumsum(axis=1) - shares / 2
        gaps = np.array([1 - below[1], below[0]]) - area  # from the share of the others it beats
        spreads = np.sum(shares * gaps**2, axis=1) / (area * (1 - area)) if 0 < area < 1 else 1
        rows = self.weighting.independent().effective_rows(
            self.sides, self.sides, 2, is_by_outcome=True
        )
        variance = np.sum((spreads * rows + _DOUBTING_ROWS) / (rows - 1 + _DOUBTING_ROWS) / rows)
        if self.weighting.clusters is not None:
            influences = (gaps / self.sums.sum(axis=1, keepdims=True))[self.sides, self.ranks]
            variance *= self.weighting.design_effect(influences)
        return Score(area, *share_interval(area, 1 / variance), 0.5)

    def separation(self) -> Score:
        """Kolmogorov and Smirnov's: the widest gap between the classes' shares below a cut-off."""
        if not self.has_both:
            return Score(np.nan)
        below = self.sums.cumsum(axis=1)
        below = below / below[:, -1:]
        gaps = abs(below[0] - below[1])
        n_cuts = max(len(gaps) - 1, 1)  # as all rows are below the last
        cuts = np.union1d(np.arange(0, n_cuts, 1 + n_cuts // _MOST_CUTS), gaps.argmax())
        rows = self.weighting.effective_rows(
            self.ranks <= gaps.argmax(), self.sides, 2, is_by_outcome=True
        )
        hits = np.round(below[:, cuts] * rows[:, np.newaxis], 9).clip(0, rows[:, np.newaxis])
        return Score(float(gaps.max()), *widest_gap_interval(*zip(hits, rows, strict=True)), 0.0)
