"""Judging a model of a number by what it estimates: the mean, or a quantile."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from whytree._model.targets.scoring import ErrorChart, LeafChecks, Scoring, as_summary
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._statistics import verdicts
from whytree._statistics.intervals import (
    Score,
    long_tail,
    mean_interval,
    mean_loss,
    quantile_of,
    quantile_with_interval,
    ratio,
    ratio_interval,
)
from whytree._statistics.scores import pinball_losses, r2
from whytree._statistics.verdicts import Moments
from whytree._statistics.weighting import Weighting
from whytree._wording.findings import warn

if TYPE_CHECKING:
    from whytree._model.model import Model
    from whytree._model.predictions import Predictions
    from whytree._model.sample import Sample
    from whytree._model.tree_model import TreeModel


class MeanScoring(Scoring):
    judged_by: tuple[str, ...] = "rmse", "mae", "r2"
    error_chart: ClassVar[ErrorChart] = "residuals"
    calibrates_by_leaf = True
    check_name = "mean_check"

    @property
    def baseline(self) -> float:
        """What the model would predict without its columns."""
        return float(self.model.training_tally[0])

    def scores(self, predictions: "Predictions", positive: int | None) -> dict[str, Score]:
        actual, weighting = predictions.actual, predictions.weighting
        errors, distances = actual - predictions.predicted, actual - actual[0]
        distances -= weighting.mean(distances)  # which are exactly 0 for a constant target
        trivial, sizes = actual - self.baseline, abs(errors)
        sums = _error_sums(weighting, sizes, np.abs(trivial, out=trivial))
        squares, spreads = np.square(errors, out=errors), np.square(distances, out=distances)
        plain = _plain_scores(sums, weighting.sum(spreads), weighting.n_rows)
        least, most = ratio_interval(squares, spreads, weighting)
        squared = mean_loss(squares, plain["rmse"].baseline ** 2, weighting)
        return {
            "rmse": Score(*map(math.sqrt, squared)),
            "mae": mean_loss(sizes, plain["mae"].baseline, weighting),
            "r2": plain["r2"]._replace(low=1 - most, high=1 - least),
        } | self._coverage(predictions)

    def shown(self, names: Sequence[str]) -> list[str]:
        return [*self.judged_by, *["interval_coverage"] * bool(self.model.intervals)]

    def _coverage(self, predictions: "Predictions") -> dict[str, Score]:
        """Its baseline is the promise."""
        if not (intervals := self.model.intervals):
            return {}
        is_covered = abs(predictions.actual - predictions.predicted) <= predictions.outputs[:, 1]
        weighting = predictions.weighting
        share, n_rows = weighting.mean(is_covered), weighting.effective_rows_in_all(is_covered)
        return {"interval_coverage": Score.of_rate(share, n_rows, intervals.coverage)}

    def sums(self, sample: "Sample") -> Array:
        distances = sample.y - self.baseline
        errors = sample.y - self.model.predict_codes(sample.matrix)
        sums = _error_sums(sample.weighting, abs(errors), abs(distances))
        return np.vstack([sums, [distances.sum(), 0, 0]])

    def summary_of_sums(self, sums: Array) -> tuple[int, dict[str, Any]]:
        (n_rows, squares, _), total = sums[1], sums[2, 0]
        spread = squares - total**2 / n_rows  # which rounding leaves above 0 for a constant target
        scores = _plain_scores(sums[:2], spread * (spread > 1e-14 * squares), int(n_rows))
        return int(n_rows), as_summary(scores)

    def warn_if_poor(self, score: Score) -> None:
        if score.value <= score.baseline * (1 + 1e-9):
            return
        if score.low > score.baseline:
            self._warn_of_worse(score=score.value, baseline=score.baseline)
            return
        warn(
            "not_better_than_baseline",
            "The held-out error, {score:.4g}, is above the baseline's {baseline:.4g}, though by no "
            "more than chance allows. These rows do not show that the model is of use.",
            score=score.value,
            baseline=score.baseline,
        )

    def _warn_of_worse(self, **facts: float) -> None:
        warn(
            "worse_than_baseline",
            "The held-out RMSE, {score:.4g}, is above the {baseline:.4g} of always predicting the "
            "mean. Do not rely on this model.",
            **facts,
        )

    def expected_answers(self) -> Array:
        return self.model.training_tally[:1]

    def risks(self, predictions: "Predictions", positive: int | None) -> tuple[Array, Array]:
        return predictions.predicted, predictions.actual

    def observed(
        self, predictions: "Predictions", risks: tuple[Array, Array], parts: Array, centres: Array
    ) -> dict[str, Array]:
        errors, weighting, n_parts = risks[1] - risks[0], predictions.weighting, len(centres)
        weights = weighting.sums(parts, n_parts)
        moments = (ratio(weighting.sums(parts, n_parts, e), weights) for e in (errors, errors**2))
        bias, squares = moments
        ends = centres + self._offsets(errors, weighting, parts, (bias, squares))
        actual = dict(zip(("actual", "low", "high"), ends, strict=True))
        return {"rows": weighting.counts(parts, n_parts), **actual, "rmse": np.sqrt(squares)}

    def _offsets(
        self, errors: Array, weighting: Weighting, parts: Array, moments: tuple[Array, Array]
    ) -> Array:
        """[figure, part]: by how much the estimate is off, and the two ends of that."""
        bias, squares = moments
        std, tail = np.sqrt((squares - bias**2).clip(0)), long_tail(errors - bias[parts])
        rows = weighting.effective_rows(errors, parts, len(bias))
        return np.array([bias, *mean_interval(bias, std, rows, tail)])

    def group_figures(self, predictions: "Predictions", positive: int | None) -> dict[str, float]:
        predicted = predictions.weighting.mean(predictions.predicted)
        offset = self._centre(predictions.actual - predictions.predicted, predictions.weighting)
        return {"predicted": predicted, "actual": predicted + offset}

    def _centre(self, errors: Array, weighting: Weighting) -> float:
        return weighting.mean(errors)

    def leaf_figures(self, counted: Tree, leaves: Array, rated: Array) -> dict[str, Array]:
        _, mean, variance = self._moments(counted, leaves)
        return {"mean": mean, "std": np.sqrt(variance)}

    def check_leaves(
        self, model: "TreeModel", tested: Tree, leaves: Array, rated: Array
    ) -> LeafChecks:
        _, mean, variance = self._moments(tested, 0)
        train, test = self._moments(model.tree, leaves), self._moments(tested, leaves)
        claims = verdicts.check_means(train, test, float(variance))
        # A few equal values have no spread, which must not pass for certainty.
        spreads = np.sqrt(np.fmax(test.variance, variance))
        leads = np.sign(train.mean - model.tree.tally[0, 0]) * (test.mean - mean)
        sides = verdicts.check_directions(leads, spreads, test.rows)
        return LeafChecks(claims, sides, {self.check_name: claims})

    def _moments(self, tree: Tree, nodes: Any) -> Moments:
        rows = tree.effective_rows[nodes]
        return Moments(rows, *np.where(rows > 0, tree.tally[nodes].T, np.nan))


class QuantileScoring(MeanScoring):
    def __init__(self, model: "Model", quantile: float) -> None:
        super().__init__(model)
        self.quantile = quantile
        self.judged_by = ("mae" if quantile == 0.5 else "pinball"), "coverage"

    @property
    def baseline(self) -> float:
        return float(self.model.root_outputs[0])

    def scores(self, predictions: "Predictions", positive: int | None) -> dict[str, Score]:
        both = predictions.actual - predictions.predicted, predictions.actual - self.baseline
        own, trivial = (pinball_losses(errors, self.quantile) for errors in both)
        weighting = predictions.weighting
        covered, by_baseline = (weighting.mean(errors <= 0) for errors in both)
        n_rows = weighting.effective_rows_in_all(both[0] <= 0)
        return {
            "pinball": mean_loss(own, weighting.mean(trivial), weighting),
            "coverage": Score.of_rate(covered, n_rows, by_baseline),
        } | super().scores(predictions, positive)

    def skill(self, y: Array, answers: Array, weights: Array | None) -> float:
        own, trivial = (
            np.average(pinball_losses(y - each, self.quantile), weights=weights)
            for each in (answers, self.baseline)
        )
        return float(r2(own, float(trivial), len(y)))

    def _warn_of_worse(self, **facts: float) -> None:
        warn(
            "worse_than_baseline",
            "The held-out loss, {score:.4g}, is above the {baseline:.4g} of always predicting the "
            "{share:.0%} quantile. Do not rely on this model.",
            share=self.quantile,
            **facts,
        )

    def expected_answers(self) -> Array:
        """The mean of quantiles is not that of the target."""
        return np.array([np.nan])

    def _offsets(
        self, errors: Array, weighting: Weighting, parts: Array, moments: tuple[Array, Array]
    ) -> Array:
        by_part = weighting.split(parts, len(moments[0]))
        return np.transpose(
            [quantile_with_interval(errors[own], self.quantile, w) for own, w in by_part]
        )

    def _centre(self, errors: Array, weighting: Weighting) -> float:
        return quantile_of(errors, self.quantile, weighting.amounts)


def _error_sums(weighting: Weighting, *sizes: Array) -> Array:
    """From the sizes of each model's errors: their weight, sum of squares and sum."""
    means = [[1, weighting.mean_square(each), weighting.mean(each)] for each in sizes]
    return weighting.total * np.array(means)


def _plain_scores(sums: Array, spread: float, n_rows: int) -> dict[str, Score]:
    """With no intervals. `spread` is the target's sum of squares about its own mean."""
    own, trivial = (
        {"rmse": math.sqrt(squares / n), "mae": sizes / n, "r2": r2(squares, spread, n_rows)}
        for n, squares, sizes in sums.tolist()
    )
    return {name: Score(own[name], baseline=trivial[name]) for name in own}
