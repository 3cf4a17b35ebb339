"""Classes that have an order, such as low, medium and high. Their codes still follow the sort."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from whytree._model.damage import as_type, require
from whytree._model.design import PLAIN, Design
from whytree._model.targets.classes.scoring import ClassScoring
from whytree._model.targets.classes.target import Classes
from whytree._model.targets.scoring import as_summary
from whytree._runtime.arrays import Array
from whytree._statistics.intervals import Score, mean_loss
from whytree._table.values import kind_of

if TYPE_CHECKING:
    from whytree._model.model import Model
    from whytree._model.predictions import Predictions


@dataclass(frozen=True)
class OrderedClasses(Classes):
    places: tuple[int, ...] = field(default=(), kw_only=True)  # of the classes, in the order

    saved_as = "ordered"

    @classmethod
    def refines(cls, y: Any, design: Design) -> bool:
        return kind_of(y) == "ordered"

    @classmethod
    def learn(cls, y: pd.Series, design: Design = PLAIN) -> tuple[Self, Array]:
        target, codes = super().learn(y)
        places = np.empty(target.n_outputs, np.int64)
        places[codes] = y.array.codes
        return replace(target, places=tuple(places.tolist())), codes

    @classmethod
    def restore(cls, column: dict[str, Any], class_dtype: str | None, details: Any) -> Self:
        target = super().restore(column, class_dtype, None)
        places = as_type(details, tuple[int, ...], "target_details")
        require(len(set(places)) == len(places) == target.n_outputs, "target_details")
        require(0 <= min(places) <= max(places) < 2**31, "target_details")
        return replace(target, places=places)

    @property
    def details(self) -> tuple[int, ...]:
        return self.places

    @cached_property
    def ranks(self) -> Array:
        return np.array(self.places)

    def scoring(self, model: "Model") -> "OrderedScoring":
        return OrderedScoring(model)


class OrderedScoring(ClassScoring):
    def scores(self, predictions: "Predictions", positive: int | None) -> dict[str, Score]:
        return super().scores(predictions, positive) | {"rps": self._ranked_score(predictions)}

    def summary(self, predictions: "Predictions") -> dict[str, Any]:
        found = super().summary(predictions)
        for key, own in as_summary({"rps": self._ranked_score(predictions)}).items():
            found[key] |= own
        return found

    def _ranked_score(self, predictions: "Predictions") -> Score:
        """The ranked probability score (Epstein 1969): the mean Brier score of "this class or a
        lower one". So a near miss costs less. A class that training lacked has no place in it."""
        known, order = np.flatnonzero(predictions.actual >= 0), self.target.in_order
        if len(order) < 2 or not len(known):
            return Score(np.nan)
        tally, weighting = self.model.training_tally, predictions.weighting.take(known)
        truths = self.target.as_outputs(predictions.actual[known])
        own, trivial = (
            np.mean((outputs - truths)[:, order[:-1]].cumsum(axis=1) ** 2, axis=1)
            for outputs in (predictions.outputs[known], tally / tally.sum())
        )
        score = mean_loss(own, weighting.mean(trivial), weighting)
        return score._replace(high=min(score.high, 1.0))
