"""Judging a model of classes."""

from typing import TYPE_CHECKING, Any, cast

import numpy as np

from whytree._model.targets.classes.confusion import confusion_summary
from whytree._model.targets.classes.scores import FlagCounts, class_scores
from whytree._model.targets.classes.weights import class_factors
from whytree._model.targets.scoring import LeafChecks, Scoring
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._statistics import verdicts
from whytree._statistics.intervals import (
    Score,
    rate_columns,
    rate_interval,
    ratio,
    share_interval,
)
from whytree._statistics.scores import class_sums
from whytree._statistics.weighting import Weighting
from whytree._wording.findings import notify, warn
from whytree._wording.formats import class_name, percent
from whytree._wording.shell import shell_line

if TYPE_CHECKING:
    from whytree._model.predictions import Predictions
    from whytree._model.sample import Sample
    from whytree._model.tree_model import TreeModel


class ClassScoring(Scoring):
    judged_by = ("accuracy",)
    error_chart = "roc"
    calibrates_by_leaf = False
    period_score = "auc"  # as accuracy moves with the rate

    def scores(self, predictions: "Predictions", positive: int | None) -> dict[str, Score]:
        return class_scores(predictions, positive)

    def summary(self, predictions: "Predictions") -> dict[str, Any]:
        return confusion_summary(predictions, self.scores(predictions, None))

    def sums(self, sample: "Sample") -> Array:
        """The rows by [leaf, class], unknown classes first."""
        model = cast("TreeModel", self.model)
        leaves = model.router.leaves(sample.matrix)[0]
        return class_sums(leaves, len(model.tree), sample.y + 1, self.target.n_outputs + 1)

    def summary_of_sums(self, sums: Array) -> tuple[int, dict[str, Any]]:
        cells = np.flatnonzero(sums)
        weighting = Weighting(len(cells), sums.ravel()[cells])
        predictions = cast("TreeModel", self.model).counted_predictions(cells, weighting)
        return predictions.n_rows, self.summary(predictions)

    def warn_if_poor(self, score: Score) -> None:
        facts = {"score": score.value, "baseline": score.baseline}
        if score.high < score.baseline and self.model.learner.class_weight is not None:
            notify(
                "accuracy_traded_by_weights",
                "The held-out accuracy, {score:.3f}, is below the baseline's {baseline:.3f}. Class "
                "weights trade accuracy for the heavier class, so judge by the confusion matrix.",
                **facts,
            )
        elif score.high < score.baseline:
            warn(
                "worse_than_baseline",
                "The held-out accuracy, {score:.3f}, is below the baseline's {baseline:.3f}: "
                "always predicting the commonest class is right more often.",
                **facts,
            )

    def warn_if_constant(self) -> None:
        if cut := self.target.cut_off:
            if not (cut.aim and cut.aim.kind == "min_sensitivity"):  # of which `decide` has told
                warn(
                    "always_same_class",
                    "Every leaf is on the same side of the cut-off, so the tree always predicts "
                    "the same class. `whytree evaluate` shows what other cut-offs would do.",
                )
            return
        tally = self.model.training_tally
        rarest = int(np.where(tally > 0, tally, np.inf).argmin())
        warn(
            "always_same_class",
            "The tree always predicts the same class. To flag the riskiest rows, pass --positive "
            "{label} with --cost {cost}, if a miss costs as much as that many false alarms, or "
            "with --flag-share or --min-sensitivity. Unlike --class-weight balanced, these keep "
            "the probabilities true.",
            label=shell_line(str(self.target.categories[rarest])),
            cost=max(2, round(tally.sum() / tally[rarest]) - 1),
        )

    def warn_of_unused_answers(self, answers: Array) -> None:
        tally = self.model.training_tally
        if len(lacking := np.setdiff1d(np.flatnonzero(tally), answers)):
            warn(
                "class_never_predicted",
                "The model never predicts {labels:some}, so it gets every such row wrong: {share} "
                "of the training rows.",
                labels=[class_name(self.target, code) for code in lacking.tolist()],
                share=percent(tally[lacking].sum() / tally.sum()),
            )

    def expected_answers(self) -> Array:
        shares, cut = np.full(self.target.n_outputs, np.nan), self.target.cut_off
        if cut and cut.flagged_share is not None:
            shares[:] = 1 - cut.flagged_share if len(shares) == 2 else np.nan
            shares[cut.positive] = cut.flagged_share
        return shares

    def can_rank(self, positive: int | None) -> bool:
        return positive is not None

    def risks(self, predictions: "Predictions", positive: int | None) -> tuple[Array, Array]:
        """The probability of `positive`; with none, that of the answer."""
        if positive is not None:
            return predictions.outputs[:, positive], predictions.actual == positive
        risks = np.take_along_axis(predictions.outputs, predictions.predicted[:, np.newaxis], 1)
        return risks[:, 0], predictions.actual == predictions.predicted

    def observed(
        self, predictions: "Predictions", risks: tuple[Array, Array], parts: Array, centres: Array
    ) -> dict[str, Array]:
        return rate_columns(predictions.weighting, risks[1], parts, len(centres))

    def group_figures(self, predictions: "Predictions", positive: int | None) -> dict[str, float]:
        if positive is None:
            return {}
        weighting, is_flagged = predictions.weighting, predictions.predicted == positive
        flags, share = FlagCounts.of_real_rows(predictions, positive), weighting.mean(is_flagged)
        low, high = share_interval(share, weighting.effective_rows_in_all(is_flagged))
        return {
            "predicted": weighting.mean(predictions.outputs[:, positive]),
            "rate": weighting.mean(predictions.actual == positive),
            "flag_rate": share,
            "low": low,
            "high": high,
            "missed": flags.missed,
            "false_alarms": flags.false_alarms,
        }

    def leaf_figures(self, counted: Tree, leaves: Array, rated: Array) -> dict[str, Array]:
        rate, rows = _leaf_rates(counted, leaves, rated)
        low, high = rate_interval(rate, rows)
        lift = ratio(rate, counted.tally[0, rated] / counted.rows[0])
        figures = {"rate": rate, "rate_low": low, "rate_high": high, "lift": lift}
        if self.model.learner.estimates_by and counted is self.model.all_trees[0]:
            figures["estimate"] = counted.value[leaves, rated]
        return figures

    def check_leaves(
        self, model: "TreeModel", tested: Tree, leaves: Array, rated: Array
    ) -> LeafChecks:
        both = (_leaf_rates(each, leaves, rated) for each in (model.tree, tested))
        claims, sides = verdicts.check_rates(*both), _check_decisions(model, tested, leaves)
        return LeafChecks(claims, sides, {"rate_check": claims, "decision_check": sides})


def _leaf_rates(tree: Tree, leaves: Array, rated: Array) -> tuple[Array, Array]:
    """With the effective rows behind them."""
    return ratio(tree.tally[leaves, rated], tree.rows[leaves]), tree.effective_rows[leaves]


def _check_decisions(model: "TreeModel", tested: Tree, leaves: Array) -> Array:
    """With a cut-off, the positives are set against all other rows. Without, the leaf's class is
    set against its strongest rival. Class weights move the rate at which they break even."""
    target, tally, answers = model.target, tested.tally[leaves], model.node_answers[leaves]
    factors, each = np.ones(target.n_outputs), np.arange(len(leaves))
    if (class_weight := model.learner.class_weight) is not None:
        factors = class_factors(class_weight, model.unweighted_tally, target)
    if cut := target.cut_off:
        others = np.arange(target.n_outputs) != cut.positive
        hits = tally[:, cut.positive]
        rows = tested.rows[leaves]
        must_be_above = answers == cut.positive
        rival = (
            factors[others]
            @ model.training_tally[others]
            / (model.training_tally[others].sum() or 1)
        )
        against: Any = cut.threshold * rival
        in_favour: Any = (1 - cut.threshold) * factors[cut.positive]
    else:
        weighed = tally * factors
        weighed[each, answers] = -1
        rivals, hits = weighed.argmax(axis=1), tally[each, answers]
        rows = hits + tally[each, rivals] * (rivals != answers)
        against, in_favour, must_be_above = factors[rivals], factors[answers], each >= 0
    with np.errstate(all="ignore"):
        break_even = np.divide(against, against + in_favour)
    effective = rows * tested.effective_rows[leaves] / tested.rows[leaves].clip(1)
    return verdicts.check_decisions(ratio(hits, rows), effective, break_even, must_be_above)
