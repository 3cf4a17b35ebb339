"""Scores of classes with their 95% intervals, beside what a model that knows nothing would get."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from whytree._model.targets.classes.ranking import Ranking
from whytree._runtime.arrays import Array
from whytree._statistics import intervals
from whytree._statistics.intervals import Score, rates_by_part

if TYPE_CHECKING:
    from whytree._model.predictions import Predictions


@dataclass(frozen=True)
class FlagCounts:
    """How the rows that were given one class compare with those that have it."""

    rows: float
    positives: float
    flagged: float
    caught: float

    @classmethod
    def of(cls, predictions: "Predictions", positive: int) -> Self:
        """By weight."""
        return cls.of_cells(predictions.weighting.sums(_cells(predictions, positive), 4))

    @classmethod
    def of_real_rows(cls, predictions: "Predictions", positive: int) -> Self:
        return cls.of_cells(predictions.weighting.counts(_cells(predictions, positive), 4))

    @classmethod
    def of_cells(cls, cells: Array) -> Self:
        cleared, false_alarms, missed, caught = cells.tolist()
        return cls(
            cleared + false_alarms + missed + caught, missed + caught, false_alarms + caught, caught
        )

    @property
    def missed(self) -> float:
        return self.positives - self.caught

    @property
    def false_alarms(self) -> float:
        return self.flagged - self.caught

    def costs(self, cost: float) -> tuple[float, float, float]:
        """Per row, in false alarms: of these flags, of flagging all, and of flagging none."""
        own, of_all = cost * self.missed + self.false_alarms, self.rows - self.positives
        return own / self.rows, of_all / self.rows, cost * self.positives / self.rows


def _cells(predictions: "Predictions", positive: int) -> Array:
    return 2 * (predictions.actual == positive) + (predictions.predicted == positive)


def class_scores(predictions: "Predictions", positive: int | None) -> dict[str, Score]:
    """Without a `positive` class, those that need one are left out."""
    training = predictions.model.training_tally / predictions.model.training_tally.sum()
    weighting, is_right = predictions.weighting, predictions.actual == predictions.predicted
    by_commonest = weighting.mean(predictions.actual == training.argmax())
    n_rows = weighting.effective_rows_in_all(is_right)
    scores = {"accuracy": Score.of_rate(weighting.mean(is_right), n_rows, by_commonest)}
    if positive is None:
        classes = list(range(len(training)))
        return scores | {
            "auc": _mean_area(predictions),
            "brier": _brier(predictions, classes, training),
        }

    # The baseline of these flags as many rows, but at random.
    is_positive, is_flagged = predictions.actual == positive, predictions.predicted == positive
    share, rate, agrees = (
        weighting.mean(is_flagged),
        weighting.mean(is_positive),
        is_positive == is_flagged,
    )
    by_outcome = rates_by_part(weighting, agrees, 1 * is_positive, 2, is_by_outcome=True)
    of_negatives, of_positives = np.transpose(by_outcome)
    of_passed, of_flagged = np.transpose(rates_by_part(weighting, agrees, 1 * is_flagged, 2))
    ranking = Ranking(predictions, positive)
    return scores | {
        "sensitivity": Score.of_rate(of_positives[0], of_positives[1], share),
        "specificity": Score.of_rate(of_negatives[0], of_negatives[1], 1 - share),
        "ppv": Score.of_rate(of_flagged[0], of_flagged[1], rate),
        "npv": Score.of_rate(of_passed[0], of_passed[1], 1 - rate),
        "auc": ranking.area(),
        "ks": ranking.separation(),
        "brier": _brier(predictions, [positive], training),
    }


def _mean_area(predictions: "Predictions") -> Score:
    """Of each class against the rest. The mean of their intervals is wider than it need be."""
    classes = range(predictions.model.target.n_outputs)
    areas = np.array([Ranking(predictions, each).area() for each in classes])
    areas = areas[~np.isnan(areas[:, 0])]
    return Score(*areas.mean(axis=0).tolist()) if len(areas) else Score(np.nan)


def _brier(predictions: "Predictions", classes: list[int], training: Array) -> Score:
    """The squared error of these classes' probabilities, added up."""
    losses, of_baseline = np.zeros((2, len(predictions.actual)))
    for each in classes:
        is_class = predictions.actual == each
        losses += (predictions.outputs[:, each] - is_class) ** 2
        of_baseline += (training[each] - is_class) ** 2
    weighting = predictions.weighting
    mean, square, baseline = map(weighting.mean, (losses, losses**2, of_baseline))
    most = min(len(classes), 2.0)  # which the rows may not show, if a class is rare
    shares = predictions.outputs[:, classes[0]] if len(classes) == 1 else np.zeros(1)
    worst = most * max(shares.max(), 1 - shares.min()) ** 2
    low, high = intervals.loss_interval(
        mean, math.sqrt(max(square - mean**2, 0)), weighting.effective_rows_in_all(losses), worst
    )
    return Score(mean, low, min(high, most), baseline)
