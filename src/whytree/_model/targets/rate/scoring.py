"""Judging a model of rates, by the deviance of the counts that it expects."""

from typing import TYPE_CHECKING, Any

import numpy as np

from whytree._model.targets.number.scoring import MeanScoring
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._statistics.intervals import Score, count_interval, mean_loss, ratio, ratio_interval
from whytree._statistics.scores import deviances, r2
from whytree._statistics.verdicts import Moments
from whytree._wording.findings import warn

if TYPE_CHECKING:
    from whytree._model.model import Model
    from whytree._model.predictions import Predictions

_LEAST_EVENTS = 0.5  # that a leaf without any is scored as expecting, in all of training


class RateScoring(MeanScoring):
    judged_by = "deviance", "d2"
    error_chart = "calibration"
    check_name = "rate_check"

    def __init__(self, model: "Model", power: float) -> None:
        super().__init__(model)
        self.power = power

    def scores(self, predictions: "Predictions", positive: int | None) -> dict[str, Score]:
        """The deviance is per unit of exposure."""
        weighting, (exposure, counts) = predictions.weighting, predictions.followed.T
        shares = exposure / weighting.mean(exposure)
        least = _LEAST_EVENTS / (self.model.training_tally[2] * self.model.all_trees[0].rows[0])
        own, trivial, spread = (
            shares * deviances(predictions.actual, np.where(rates > 0, rates, least), self.power)
            for rates in (
                predictions.predicted,
                self.baseline,
                weighting.mean(counts) / weighting.mean(exposure),
            )
        )
        low, high = ratio_interval(own, spread, weighting)
        explained, by_baseline = (
            r2(weighting.mean(each), weighting.mean(spread), weighting.n_rows)
            for each in (own, trivial)
        )
        return {
            "deviance": mean_loss(own, weighting.mean(trivial), weighting),
            "d2": Score(explained, 1 - high, 1 - low, round(by_baseline, 12) + 0.0),
        }

    def _warn_of_worse(self, **facts: float) -> None:
        warn(
            "worse_than_baseline",
            "The held-out deviance, {score:.4g}, is above the {baseline:.4g} of one rate for all. "
            "Do not rely on this model.",
            **facts,
        )

    def expected_answers(self) -> Array:
        """The mean of the rows' rates is not the rate of the whole."""
        return np.array([np.nan])

    def observed(
        self, predictions: "Predictions", risks: tuple[Array, Array], parts: Array, centres: Array
    ) -> dict[str, Array]:
        weighting, n_parts, (exposure, counts) = (
            predictions.weighting,
            len(centres),
            predictions.followed.T,
        )

        def mean(values: Array) -> Array:
            return ratio(weighting.sums(parts, n_parts, values), weighting.sums(parts, n_parts))

        rates = ratio(mean(counts), mean(exposure))
        errors = counts - np.nan_to_num(rates)[parts] * exposure
        tally = np.column_stack([rates, mean(errors**2), mean(exposure)])
        low, high = self._interval(tally, weighting.effective_rows(errors, parts, n_parts))
        expected = ratio(mean(exposure * predictions.predicted), mean(exposure))
        rows = weighting.counts(parts, n_parts)
        totals = {} if weighting.weights is not None else _totals(tally, rows)
        predicted = np.where(np.isnan(expected), centres, expected)
        return {
            "rows": rows,
            **totals,
            "predicted": predicted,
            "actual": rates,
            "low": low,
            "high": high,
        }

    def group_figures(self, predictions: "Predictions", positive: int | None) -> dict[str, float]:
        mean, (exposure, counts) = predictions.weighting.mean, predictions.followed.T
        both = {"predicted": exposure * predictions.predicted, "actual": counts}
        return {name: float(ratio(mean(each), mean(exposure))) for name, each in both.items()}

    def leaf_figures(self, counted: Tree, leaves: Array, rated: Array) -> dict[str, Array]:
        tally, rows = counted.tally[leaves], counted.rows[leaves]
        low, high = self._interval(tally, counted.effective_rows[leaves])
        is_weighted = not np.allclose(counted.weighted_rows, counted.rows)
        rates = {
            "rate": np.where(rows > 0, tally[:, 0], np.nan),
            "rate_low": low,
            "rate_high": high,
        }
        return rates if is_weighted else _totals(tally, rows) | rates

    def _dispersions(self, tally: Array, rows: Array) -> Array:
        """The variance of a count over its mean. That of events is taken to be Poisson's 1, unless
        it is higher by more than a standard error."""
        freedom, means = np.maximum(rows - 1, 1), tally[..., 0] * tally[..., 2]
        found = np.nan_to_num(ratio(tally[..., 1] * rows / freedom, means), posinf=0)
        if self.power > 1:  # amounts, which have no unit in which 1 would mean anything
            overall = self.model.training_tally
            return np.where(found > 0, found, overall[1] / (overall[0] * overall[2]))
        return np.where(found > 1 + np.sqrt(2 / freedom), found, 1)

    def _interval(self, tally: Array, rows: Array) -> tuple[Array, Array]:
        exposure = np.where(rows > 0, tally[:, 2] * rows, np.nan)
        low, high = count_interval(tally[:, 0] * exposure, self._dispersions(tally, rows))
        return ratio(low, exposure), ratio(high, exposure)

    def _moments(self, tree: Tree, nodes: Any) -> Moments:
        tally, rows = tree.tally[nodes], tree.effective_rows[nodes]
        rates = np.where(rows > 0, tally[..., 0], np.nan)
        return Moments(rows, rates, ratio(self._dispersions(tally, rows) * rates, tally[..., 2]))


def _totals(tally: Array, rows: Array) -> dict[str, Array]:
    exposure = np.nan_to_num(tally[:, 2] * rows)
    return {"events": np.nan_to_num(tally[:, 0] * exposure).round(9), "exposure": exposure.round(9)}
