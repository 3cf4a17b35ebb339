"""The figures that textbooks print for a split, from the sums of its branches."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from whytree._engine import ENTROPY, VARIANCE, impurities
from whytree._growth.cart import gain_of
from whytree._model.learner import Learner
from whytree._model.node_scores import ColumnScore, NodeScores
from whytree._model.sample import Sample
from whytree._model.split import Split
from whytree._runtime.arrays import Array
from whytree._statistics.scores import class_sums
from whytree._wording.formats import class_name, rounded
from whytree._wording.phrases import Translator

_ROUNDING = 1e-14  # what is left of a gain of 0


class Working(ABC):
    """Of the rows at one node. Weight that is in no branch of a split scales its gain down."""

    names: ClassVar[list[str]]  # of its figures

    def __init__(self, here: Sample) -> None:
        self.here, self.weight = here, here.weights.sum()

    @abstractmethod
    def sums(self, groups: Array, among: Array) -> Array:
        """[group, sum], over some of the rows."""

    @abstractmethod
    def weight_in(self, sums: Array) -> Array: ...

    @abstractmethod
    def of_node(self, scores: NodeScores) -> dict[str, float]: ...

    @abstractmethod
    def of_splits(self, sums: Array) -> dict[str, Array]:
        """From sums[split, branch]."""

    @abstractmethod
    def of_best(self, sums: Array, score: ColumnScore) -> dict[str, float]:
        """From sums[branch], as the learner scored that split."""

    @abstractmethod
    def of_categories(self, groups: Array, sums: Array) -> dict[str, Array]: ...

    def score(self, split: Split, learner: Learner) -> ColumnScore:
        """Of a split that the learner's search did not find."""
        return ColumnScore(None, split)

    @abstractmethod
    def contents(self, figures: Any, learner: Learner, say: Translator) -> str: ...


class CountWorking(Working):
    """Entropy and Gini impurity. The sums are each class's weight."""

    names: ClassVar = [
        *("entropy", "conditional_entropy", "gain", "intrinsic_value", "gain_ratio"),
        *("gini", "gini_index", "gini_gain"),
    ]

    def sums(self, groups: Array, among: Array) -> Array:
        here, n_groups = self.here, groups.max(initial=0) + 1
        return class_sums(
            groups, n_groups, here.y[among], here.target.n_outputs, here.weights[among]
        )

    def weight_in(self, sums: Array) -> Array:
        return sums.sum(axis=-1)

    def of_node(self, scores: NodeScores) -> dict[str, float]:
        sums = np.bincount(self.here.y, self.here.weights)[np.newaxis]
        return {"entropy": impurities(sums, ENTROPY)[0], "gini": impurities(sums, VARIANCE)[0]}

    def of_splits(self, sums: Array) -> dict[str, Array]:
        weight = sums.sum(axis=2)
        known, figures = weight.sum(axis=1), {}
        for criterion, remaining, gain in (
            (ENTROPY, "conditional_entropy", "gain"),
            (VARIANCE, "gini_index", "gini_gain"),
        ):
            by_branch = impurities(sums.reshape(-1, sums.shape[2]), criterion).reshape(weight.shape)
            figures[remaining] = (weight * by_branch).sum(axis=1) / known
            fall = impurities(sums.sum(axis=1), criterion) - figures[remaining]
            figures[gain] = np.maximum(fall, 0) * known / self.weight
        return figures | {"intrinsic_value": impurities(weight, ENTROPY)}

    def of_best(self, sums: Array, score: ColumnScore) -> dict[str, float]:
        row = {name: float(each[0]) for name, each in self.of_splits(sums[np.newaxis]).items()}
        for gain in "gain", "gini_gain":
            row[gain] *= abs(row[gain]) > _ROUNDING
        row["gain"] -= score.mdl_cost
        info = row["intrinsic_value"] = score.split_info or row["intrinsic_value"]
        return row | {"gain_ratio": row["gain"] / info if info else 0.0}

    def of_categories(self, groups: Array, sums: Array) -> dict[str, Array]:
        names = (f"count_{label}" for label in self.here.target.output_names)
        impurity = {"entropy": impurities(sums, ENTROPY), "gini": impurities(sums, VARIANCE)}
        return dict(zip(names, sums.T, strict=True)) | impurity

    def contents(self, figures: Any, learner: Learner, say: Translator) -> str:
        target = self.here.target
        weights = np.bincount(self.here.y, self.here.weights, target.n_outputs)
        counts = ", ".join(
            f"{class_name(target, code)} {rounded(weights[code])}"
            for code in target.in_order
            if weights[code]
        )
        return say(
            "cases: {n} ({counts}); entropy {entropy:.4f}; Gini {gini:.4f}",
            n=rounded(self.weight),
            counts=counts,
            entropy=figures["entropy"],
            gini=figures["gini"],
        )


class ErrorWorking(Working):
    """The error about an estimate. The sums are weight, and weight times distance from the mean."""

    names: ClassVar = ["error", "gain"]

    @cached_property
    def _distances(self) -> Array:
        from_first = self.here.y - self.here.y[0]
        return from_first - np.average(from_first, weights=self.here.weights)

    def sums(self, groups: Array, among: Array) -> Array:
        weights, n_groups = self.here.weights[among], groups.max(initial=0) + 1
        parts = weights, weights * self._distances[among]
        return np.column_stack([np.bincount(groups, part, n_groups) for part in parts])

    def weight_in(self, sums: Array) -> Array:
        return sums[..., 0]

    def of_node(self, scores: NodeScores) -> dict[str, float]:
        return {"error": scores.error}

    def of_splits(self, sums: Array) -> dict[str, Array]:
        weight, total = sums[..., 0], sums[..., 1]
        return {"gain": (total**2 / np.where(weight > 0, weight, 1)).sum(axis=1) / self.weight}

    def of_best(self, sums: Array, score: ColumnScore) -> dict[str, float]:
        is_own = not np.isnan(score.gain)
        return {"gain": score.gain if is_own else self.of_splits(sums[np.newaxis])["gain"][0]}

    def of_categories(self, groups: Array, sums: Array) -> dict[str, Array]:
        weights, totals = self.here.weights, sums[:, 0]
        distance = self._distances - (sums[:, 1] / totals)[groups]
        return {
            "mean": np.bincount(groups, weights * self.here.y) / totals,
            "error": np.bincount(groups, weights * distance**2) / totals,
        }

    def score(self, split: Split, learner: Learner) -> ColumnScore:
        gain = gain_of(split, self.here, learner) if split.n_branches == 2 else np.nan
        return ColumnScore(None, split, gain=gain)

    def contents(self, figures: Any, learner: Learner, say: Translator) -> str:
        name, error = learner.measure.impurity, rounded(figures["error"])
        return say("cases: {n}; {name} {error}", n=rounded(self.weight), name=name, error=error)


WORKINGS: dict[str, type[Working]] = {"counts": CountWorking, "errors": ErrorWorking}
