"""A mean or a quantile in words."""

from functools import cached_property
from math import sqrt
from typing import TYPE_CHECKING, Any

import numpy as np

from whytree._model.targets.words import Words, WriteNumber
from whytree._wording.formats import figure, percent, printable, rounded
from whytree._wording.phrases import Translator
from whytree._wording.sections import AMOUNT, RATIO, Form

if TYPE_CHECKING:
    from whytree._model.model import Model


class NumberWords(Words):
    level, score, level_key = AMOUNT, AMOUNT, "mean"

    def task(self) -> str:
        return self.say("Task: regression of {name}", name=printable(self.target.name))

    def answer(self, value: Any, write: WriteNumber) -> str:
        return write(value)

    def leaf(self, node: int, answer: str, evidence: str, weights: str | None) -> str:
        return self.say("value: {value} ({evidence})", value=answer, evidence=evidence)

    def beside_rows(self, node: int, rated: int | None, write: WriteNumber) -> str:
        return self._real_mean(node, write) + "".join(
            self.say(", {text}", text=each) for each in self._interval(node)
        )

    def _interval(self, node: int) -> list[str]:
        if not (intervals := self.model.intervals) or not self.model.tree.is_leaf[node]:
            return []
        low, high = self.model.tree.value[node, 0] + intervals.margins[node] * np.array([-1, 1])
        fields = {
            "share": percent(intervals.coverage),
            "low": rounded(low, 4),
            "high": rounded(high, 4),
        }
        return [self.say("{share} from {low} to {high}", **fields)]

    @cached_property
    def _figures(self) -> dict[str, Any]:
        nodes = np.arange(len(self.model.tree))
        return self.model.scoring.leaf_figures(self.model.tree, nodes, 0 * nodes)

    def figures_of(self, node: int) -> dict[str, Any]:
        return {name: each[node] for name, each in self._figures.items()}

    def _real_mean(self, node: int, write: WriteNumber) -> str:
        if not self.model.departs_from_rows(node):
            return ""
        mean = write(float(self.model.tree.tally[node, 0]))
        if self._is_weighted_mean(node):
            return self.say(", unweighted mean {mean}", mean=mean)
        return self.say(", mean {mean}", mean=mean)

    def says_why(self, node: int) -> bool:
        return self._is_weighted_mean(node) and not self.model.learner.is_constrained

    def _is_weighted_mean(self, node: int) -> bool:
        """As in a file of version 5 or older, whose tallies know nothing of weights."""
        model = self.model
        is_estimate = model.is_resampled or model.learner.estimates_by or node in model.tree.decided
        return not (is_estimate or model.is_weighted)

    def card(self, node: int, rows: str, is_leaf: bool, rated: int | None) -> list[str]:
        mean, variance = self.model.tree.tally[node]
        is_in_title = is_leaf and not self.model.departs_from_rows(node)
        spread = f"± {rounded(sqrt(variance), 3)}"
        return [
            rows,
            spread if is_in_title else f"{rounded(mean, 4)} {spread}",
            *self._interval(node),
        ]

    def level_name(self, rated: int) -> str:
        return self.say("mean")

    def level_heading(self, label: str | None) -> str:
        return self.say("mean ± spread")

    def level_of(self, rule: dict[str, Any], prefix: str) -> tuple[str, str]:
        return f"{rounded(rule[f'{prefix}mean'])} ± {rounded(rule[f'{prefix}std'], 3)}", ""

    def rule_columns(self) -> dict[str, tuple[str, Form]]:
        if not self.model.intervals:
            return {}
        start = self.say("{share} from", share=percent(self.model.intervals.coverage))
        return {"prediction_low": (start, AMOUNT), "prediction_high": (self.say("to"), AMOUNT)}

    def plain_score(self, value: float) -> tuple[str, str]:
        return "R²", figure(value)

    def ensemble_reason(
        self, answer: Any, output: float, start: float, end: float, how: str
    ) -> str:
        fields = {"value": rounded(answer), "start": rounded(start), "how": how}
        if self.model.learner.predicts_logs:
            return self.say(
                "Predicted {value}. Its logarithm is {end}, from an average of {start}: {how}.",
                end=rounded(end),
                **fields,
            )
        return self.say("Predicted {value}, from an average of {start}: {how}.", **fields)

    def baseline_note(self, positive: int | None) -> str:
        return self.say("The baseline always predicts the training mean.")

    def against_baseline(
        self, rows: str, scores: dict[str, float], baseline: dict[str, float]
    ) -> str:
        return self.say(
            "On {rows} its error (RMSE) is {score}, against {baseline} for always predicting the "
            "mean.",
            rows=rows,
            score=rounded(scores["rmse"], 4),
            baseline=rounded(baseline["rmse"], 4),
        )

    def observed_columns(self) -> dict[str, tuple[str, Form]]:
        return {
            "actual": (self.say("actual"), AMOUNT),
            "rmse": ("RMSE", AMOUNT),
            "rmse_ratio": (self.say("RMSE ratio"), RATIO),
        }

    def gains_heading(self, positive: int | None, cost: float) -> tuple[str, list[str]]:
        return self.say("Predicted against actual, highest first"), []


class QuantileWords(NumberWords):
    def __init__(self, model: "Model", say: Translator, quantile: float) -> None:
        super().__init__(model, say)
        self.share = percent(quantile)

    def baseline_note(self, positive: int | None) -> str:
        return self.say(
            "The model estimates the {share} quantile. Its coverage is the share of values at or "
            "below it. The baseline always predicts that quantile of the training rows.",
            share=self.share,
        )

    def against_baseline(
        self, rows: str, scores: dict[str, float], baseline: dict[str, float]
    ) -> str:
        return self.say(
            "It estimates the {quantile} quantile. On {rows}, {share} of the values are at or "
            "below it. Its pinball loss is {score}, against {baseline} for always predicting that "
            "quantile of all training rows.",
            quantile=self.share,
            rows=rows,
            share=percent(scores["coverage"]),
            score=rounded(scores["pinball"], 4),
            baseline=rounded(baseline["pinball"], 4),
        )

    def observed_columns(self) -> dict[str, tuple[str, Form]]:
        return {"actual": (self.say("actual {share} quantile", share=self.share), AMOUNT)}
