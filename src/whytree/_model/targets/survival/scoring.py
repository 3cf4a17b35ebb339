"""Judging a model of a time to an event: its order of risks, and its curves at the horizons."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from whytree._model.targets.number.scoring import MeanScoring
from whytree._model.targets.survival.curves import curves_of
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._statistics.concordance import concordance
from whytree._statistics.intervals import Score, mean_loss
from whytree._statistics.life_table import EVENT, ROWS, SQUARES, TIME, WEIGHT, KaplanMeier
from whytree._wording.findings import warn

if TYPE_CHECKING:
    from whytree._model.predictions import Predictions
    from whytree._model.targets.survival.target import Survival


class SurvivalScoring(MeanScoring):
    judged_by = "concordance", "integrated_brier"
    error_chart = "calibration"
    check_name = "risk_check"
    target: "Survival"

    def scores(self, predictions: "Predictions", positive: int | None) -> dict[str, Score]:
        weighting, (horizons, own, trivial) = predictions.weighting, self._losses(predictions)
        brier = Score(np.nan)
        if len(horizons):  # by the trapezoid rule
            spans = np.diff(horizons, prepend=horizons[0]) + np.diff(horizons, append=horizons[-1])
            shares = spans / spans.sum() if len(horizons) > 1 else np.ones(1)
            brier = _brier(own @ shares, trivial @ shares, predictions)
        order = concordance(predictions.followed, predictions.predicted, weighting)
        return {"concordance": order, "integrated_brier": brier}

    def _losses(self, predictions: "Predictions") -> tuple[Array, Array, Array]:
        """The horizons that these rows were followed to; and [row, horizon], the squared errors of
        the model and of one curve for all. A row whose state is known also stands for those that
        were censored by then (Graf and others 1999)."""
        course, curve = self.target.course, _curve(predictions)
        (time, event), horizons = predictions.followed.T[..., np.newaxis], np.array(course.horizons)
        is_followed = (still_seen := curve.at(horizons, curve.censoring)) > 0
        horizons, seen_then = horizons[is_followed], curve.at(time, curve.censoring, "left")
        is_alive = time > horizons
        weights = np.where(is_alive, 1 / still_seen[is_followed], event / seen_then.clip(1e-300))
        overall = np.cumprod(1 - np.array([0, *course.hazards]))
        overall = overall[np.searchsorted(course.times, horizons, "right")]
        both = predictions.outputs[:, 1:][:, is_followed], overall
        own, trivial = (weights * (each - is_alive) ** 2 for each in both)
        return horizons, own, trivial

    def over_time(self, predictions: "Predictions") -> pd.DataFrame:
        curve, (horizons, own, trivial) = _curve(predictions), self._losses(predictions)
        rows = {}
        for at, horizon in enumerate(self.target.horizons):
            score = (
                _brier(own[:, at], trivial[:, at], predictions)
                if at < len(horizons)
                else Score(np.nan)
            )
            rows[horizon] = {
                "at_risk": curve.rows_at_risk(horizon),
                "predicted": predictions.weighting.mean(predictions.outputs[:, 1 + at]),
                "actual": curve.estimate_at(horizon)[0],
                **dict(zip(("brier", "low", "high", "baseline"), score, strict=True)),
            }
        return pd.DataFrame(rows.values(), pd.Index(list(rows), name="time"))

    def warn_if_poor(self, score: Score) -> None:
        if score.value < score.baseline:
            warn(
                "not_better_than_baseline",
                "The held-out concordance, {score:.3f}, is below the 0.5 of a coin. These rows do "
                "not show that the model is of use.",
                score=score.value,
            )

    def observed(
        self, predictions: "Predictions", risks: tuple[Array, Array], parts: Array, centres: Array
    ) -> dict[str, Array]:
        n_parts, weighting = len(centres), predictions.weighting
        figures = np.full((n_parts, 4), np.nan)
        for at, part in enumerate(predictions.split(parts, n_parts)):
            figures[at] = self._at_horizon(part) if len(part.actual) else np.nan
        return {
            "rows": weighting.counts(parts, n_parts),
            "events": weighting.counts(parts, n_parts, predictions.followed[:, 1]),
            "risk": centres,
            **dict(zip(("predicted", "actual", "low", "high"), figures.T, strict=True)),
        }

    def _at_horizon(self, predictions: "Predictions") -> list[float]:
        """The survival that was predicted, and that which was seen, with its interval."""
        at = 1 + self.target.horizons.index(self.target.horizon)
        predicted = predictions.weighting.mean(predictions.outputs[:, at])
        return [predicted, *_curve(predictions).estimate_at(self.target.horizon)]

    def group_figures(self, predictions: "Predictions", positive: int | None) -> dict[str, float]:
        return dict(zip(("predicted", "actual"), self._at_horizon(predictions), strict=False))

    def leaf_figures(self, counted: Tree, leaves: Array, rated: Array) -> dict[str, Array]:
        curves = curves_of(counted, leaves)
        found = np.array([(*c.median, *c.estimate_at(self.target.horizon)) for c in curves])
        names = (name + end for name in ("median", "survival") for end in ("", "_low", "_high"))
        return {
            "events": np.array([curve.n_events for curve in curves]),
            **dict(zip(names, found.T, strict=True)),
            "risk": self._moments(counted, leaves).mean,
        }


def _curve(predictions: "Predictions") -> KaplanMeier:
    """An entry that stands for a part of a row, as in resampling, is that part of its evidence."""
    weighting, entries = predictions.weighting, np.ones((len(predictions.actual), 5))
    entries[:, [TIME, EVENT]] = predictions.followed
    if weighting.rows is not None:
        entries[:, ROWS:] = weighting.rows[:, np.newaxis]
    if weighting.weights is not None:
        entries[:, WEIGHT], entries[:, SQUARES] = weighting.weights, weighting.squares
    entries[:, SQUARES] *= weighting.design_effect(predictions.actual)
    return KaplanMeier(entries)


def _brier(losses: Array, trivial: Array, predictions: "Predictions") -> Score:
    score = mean_loss(losses.copy(), predictions.weighting.mean(trivial), predictions.weighting)
    return score._replace(high=min(score.high, 1.0))
