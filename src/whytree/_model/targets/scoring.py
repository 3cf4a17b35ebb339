"""How a model's answers are judged. Each kind of target has a subclass."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

import pandas as pd

from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._statistics.intervals import Score

if TYPE_CHECKING:
    from whytree._model.model import Model
    from whytree._model.predictions import Predictions
    from whytree._model.sample import Sample
    from whytree._model.tree_model import TreeModel


ErrorChart = Literal["roc", "residuals", "calibration"]


class LeafChecks(NamedTuple):
    """Verdicts, by leaf."""

    claims: Array  # is its figure as training claimed?
    sides: Array  # is it on the side that its answer needs?
    shown: dict[str, Array]  # those that `rules` has a column for


class Scoring(ABC):
    """`positive` is the class to be flagged, if there is one."""

    judged_by: tuple[str, ...]  # the scores that suit what is estimated, the main one first
    error_chart: ClassVar[ErrorChart]
    calibrates_by_leaf: ClassVar[bool]  # or else by bands of its estimates

    def __init__(self, model: "Model") -> None:
        self.model, self.target = model, model.target

    @property
    def period_score(self) -> str:
        """The score by which periods are compared."""
        return self.judged_by[0]

    @abstractmethod
    def scores(self, predictions: "Predictions", positive: int | None) -> dict[str, Score]: ...

    def shown(self, names: Sequence[str]) -> list[str]:
        """Which of those scores people are shown."""
        return list(names)

    def summary(self, predictions: "Predictions") -> dict[str, Any]:
        """The `scores`, `intervals` and `baseline` of `fit`'s JSON, and whatever else it has."""
        return as_summary(self.scores(predictions, None))

    def over_time(self, predictions: "Predictions") -> pd.DataFrame:
        """The figures at each horizon, if the answers are curves."""
        return pd.DataFrame()

    @abstractmethod
    def sums(self, sample: "Sample") -> Array:
        """What a cluster adds up over the parts of a table, to score one tree."""

    @abstractmethod
    def summary_of_sums(self, sums: Array) -> tuple[int, dict[str, Any]]:
        """With the number of rows."""

    def skill(self, y: Array, answers: Array, weights: Array | None) -> float:
        """The score whose fall tells how much a column matters."""
        return self.target.plain_score(y, answers, weights)

    @abstractmethod
    def warn_if_poor(self, score: Score) -> None:
        """Given the main score. A model is called worse only if its whole interval is."""

    def warn_if_constant(self) -> None:
        """Of a tree whose leaves all give one answer."""
        return

    def warn_of_unused_answers(self, answers: Array) -> None:
        """Given those that the model has for its training rows."""
        return

    @abstractmethod
    def expected_answers(self) -> Array:
        """The mean outputs of an ensemble's answers to rows like training's, or else NaN."""

    def can_rank(self, positive: int | None) -> bool:
        """Whether rows can be put in order of risk."""
        return True

    @abstractmethod
    def risks(self, predictions: "Predictions", positive: int | None) -> tuple[Array, Array]:
        """By entry: what is estimated, and what it came to."""

    @abstractmethod
    def observed(
        self, predictions: "Predictions", risks: tuple[Array, Array], parts: Array, centres: Array
    ) -> dict[str, Array]:
        """What the rows of each part came to, with intervals. `centres` were estimated there."""

    @abstractmethod
    def group_figures(self, predictions: "Predictions", positive: int | None) -> dict[str, float]:
        """What is compared between groups, besides their scores."""

    @abstractmethod
    def leaf_figures(self, counted: Tree, leaves: Array, rated: Array) -> dict[str, Array]:
        """Of the rows that were `counted`. `rated` has the output that each leaf shows."""

    @abstractmethod
    def check_leaves(
        self, model: "TreeModel", tested: Tree, leaves: Array, rated: Array
    ) -> LeafChecks: ...


def as_summary(scores: dict[str, Score]) -> dict[str, Any]:
    return {
        "scores": {name: score.value for name, score in scores.items()},
        "intervals": {name: [score.low, score.high] for name, score in scores.items()},
        "baseline": {name: score.baseline for name, score in scores.items()},
    }
