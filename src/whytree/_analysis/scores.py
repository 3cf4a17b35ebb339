"""Scores with their 95% intervals, beside what a model that knows nothing would get."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from whytree._analysis import intervals
from whytree._analysis.outcomes import Outcomes
from whytree._growth.criteria import TIE
from whytree._model.scores import area_under_roc, r2
from whytree._runtime.arrays import Array


class Score(NamedTuple):
    value: float
    low: float = np.nan
    high: float = np.nan
    baseline: float = np.nan


@dataclass(frozen=True)
class Flags:
    """How the rows that were given one class compare with those that have it."""

    rows: int
    positives: int
    flagged: int
    caught: int

    @classmethod
    def of(cls, outcomes: Outcomes, positive: int, is_flagged: Array | None = None) -> "Flags":
        is_positive = outcomes.actual == positive
        is_flagged = outcomes.predicted == positive if is_flagged is None else is_flagged
        counts = map(outcomes.total, (is_positive, is_flagged, is_positive & is_flagged))
        return cls(outcomes.n_rows, *map(round, counts))

    @property
    def missed(self) -> int:
        return self.positives - self.caught

    @property
    def false_alarms(self) -> int:
        return self.flagged - self.caught

    def costs(self, cost: float) -> tuple[float, float, float]:
        """Per row, in false alarms: of these flags, of flagging all, and of flagging none."""
        own, of_all = cost * self.missed + self.false_alarms, self.rows - self.positives
        return own / self.rows, of_all / self.rows, cost * self.positives / self.rows


def scores_of(outcomes: Outcomes, positive: int | None) -> dict[str, Score]:
    """Without a `positive` class, those that need one are left out."""
    if not outcomes.model.target.is_classes:
        return _number_scores(outcomes)
    training = outcomes.model.training_tally / outcomes.model.training_tally.sum()
    by_commonest = outcomes.total(outcomes.actual == training.argmax()) / outcomes.n_rows
    n_right = outcomes.total(outcomes.actual == outcomes.predicted)
    scores = {"accuracy": _rate(n_right, outcomes.n_rows, by_commonest)}
    if positive is None:
        classes = list(range(len(training)))
        return scores | {"auc": _mean_area(outcomes), "brier": _brier(outcomes, classes, training)}

    # The baseline of these flags as many rows, but at random.
    flags = Flags.of(outcomes, positive)
    share, rate = flags.flagged / flags.rows, flags.positives / flags.rows
    n_cleared = flags.rows - flags.flagged - flags.missed
    by_risk = rows_by_risk(outcomes, positive)[1:]
    return scores | {
        "sensitivity": _rate(flags.caught, flags.positives, share),
        "specificity": _rate(n_cleared, flags.rows - flags.positives, 1 - share),
        "ppv": _rate(flags.caught, flags.flagged, rate),
        "npv": _rate(n_cleared, flags.rows - flags.flagged, 1 - rate),
        "auc": _area(*by_risk),
        "ks": _separation(*by_risk),
        "brier": _brier(outcomes, [positive], training),
    }


def rows_by_risk(outcomes: Outcomes, positive: int) -> tuple[Array, Array, Array]:
    """The class's distinct probabilities, ascending, with the negatives and positives at each."""
    levels, ranks = np.unique(outcomes.outputs[:, positive], return_inverse=True)
    positives = outcomes.totals(ranks, len(levels), outcomes.actual == positive)
    return levels, outcomes.totals(ranks, len(levels)) - positives, positives


def _rate(hits: float, rows: float, baseline: float) -> Score:
    low, high = map(float, intervals.wilson_interval(hits, rows))
    return Score(hits / rows if rows else np.nan, low, high, baseline)


def _area(negatives: Array, positives: Array) -> Score:
    """The variance is that of DeLong, DeLong and Clarke-Pearson (1988)."""
    if not negatives.any() or not positives.any():
        return Score(np.nan)
    area, variance = area_under_roc(None, negatives, positives), 0.0
    for own, others in (positives, negatives), (negatives[::-1], positives[::-1]):
        beaten = (others.cumsum() - others / 2) / others.sum()
        variance += own @ (beaten - area) ** 2 / own.sum() / max(own.sum() - 1, 1)
    fewest = min(negatives.sum(), positives.sum())
    return Score(area, *intervals.share_interval(area, variance, fewest), 0.5)


def _mean_area(outcomes: Outcomes) -> Score:
    """Of each class against the rest. The mean of their intervals is wider than it need be."""
    classes = range(outcomes.model.target.n_classes)
    areas = np.array([_area(*rows_by_risk(outcomes, each)[1:]) for each in classes])
    areas = areas[~np.isnan(areas[:, 0])]
    return Score(*areas.mean(axis=0).tolist()) if len(areas) else Score(np.nan)


def _separation(negatives: Array, positives: Array) -> Score:
    """Kolmogorov and Smirnov's: the widest gap between the classes' shares below a cut-off."""
    if not negatives.any() or not positives.any():
        return Score(np.nan)
    below = [(each.cumsum(), each.sum()) for each in (negatives, positives)]
    gaps = below[0][0] / below[0][1] - below[1][0] / below[1][1]
    widest = int(abs(gaps).argmax())
    rates = [(counts[widest], total) for counts, total in below]
    low, high = intervals.difference_interval(*(rates if gaps[widest] >= 0 else rates[::-1]))
    return Score(float(abs(gaps[widest])), max(low, 0.0), high, 0.0)


def _brier(outcomes: Outcomes, classes: list[int], training: Array) -> Score:
    """The squared error of these classes' probabilities, added up."""
    losses, of_baseline = np.zeros((2, len(outcomes.actual)))
    for each in classes:
        is_class = outcomes.actual == each
        losses += (outcomes.outputs[:, each] - is_class) ** 2
        of_baseline += (training[each] - is_class) ** 2
    mean, square, baseline = (
        outcomes.total(each) / outcomes.n_rows for each in (losses, losses**2, of_baseline)
    )
    low, high = intervals.loss_interval(mean, _root(square - mean**2), outcomes.n_rows)
    return Score(mean, low, min(high, min(len(classes), 2.0)), baseline)


def error_sums(errors: Array, from_baseline: Array) -> Array:
    """For the model and the baseline: the errors' count, sum, sum of squares and sum of sizes."""
    both = errors, from_baseline
    return np.array([[len(each), each.sum(), each @ each, abs(each).sum()] for each in both])


def number_results(sums: Array) -> dict[str, dict[str, float]]:
    """From `error_sums`, which can be added up over the parts of a table."""
    n_rows, total, baseline_squares, _ = sums[1].tolist()
    spread = baseline_squares - total**2 / n_rows
    spread *= spread > TIE * baseline_squares  # less is left over from rounding
    results = {}
    for name, (*_, squares, sizes) in zip(("scores", "baseline"), sums.tolist(), strict=True):
        rmse, mae = math.sqrt(squares / n_rows), sizes / n_rows
        results[name] = {"rmse": rmse, "mae": mae, "r2": r2(squares, spread, n_rows)}
    return results


def _number_scores(outcomes: Outcomes) -> dict[str, Score]:
    n_rows, errors = outcomes.n_rows, outcomes.actual - outcomes.predicted
    distances = outcomes.actual - outcomes.model.training_tally[0]
    sums = error_sums(errors, distances)
    values, baselines = number_results(sums).values()
    rmse, mae = values["rmse"], values["mae"]
    bounds = {name: (value, value) for name, value in values.items()}
    if rmse:
        # Squares are taken as multiples of their mean, so that theirs cannot overflow in turn.
        errors /= rmse
        errors *= errors
        low, high = intervals.loss_interval(1, _root(errors @ errors / n_rows - 1), n_rows)
        bounds["rmse"] = rmse * math.sqrt(low), rmse * math.sqrt(high)
        bounds["mae"] = intervals.loss_interval(mae, _root(rmse**2 - mae**2), n_rows)
    if (
        rmse and values["r2"] and n_rows > 1
    ):  # by the delta method, on the share that is unexplained
        distances -= sums[1, 1] / n_rows
        distances *= distances
        distances /= distances.mean()
        errors -= distances
        spread = _root(errors @ errors / n_rows) * (1 - values["r2"])
        low, high = intervals.loss_interval(1 - values["r2"], spread, n_rows)
        bounds["r2"] = 1 - high, 1 - low
    return {name: Score(values[name], *bounds[name], baselines[name]) for name in values}


def _root(variance: float) -> float:
    return math.sqrt(max(variance, 0.0))
