"""What a model predicted for some rows, beside the truth. Every score is worked out from this."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from whytree._runtime.arrays import Array
from whytree._statistics.weighting import Weighting

if TYPE_CHECKING:
    from whytree._model.model import Model


@dataclass(frozen=True, eq=False)
class Predictions:
    """Rows that are alike in all of this can share an entry, so a million may need only dozens."""

    model: "Model"
    actual: Array  # a number, or a class, which is UNSEEN if the model lacks it
    outputs: Array
    weighting: Weighting
    leaves: Array | None = None
    marks: Array | None = None  # whatever else tells rows apart, as whole numbers from 0
    answers: Array | None = None  # where they may have been set by hand

    @property
    def n_rows(self) -> int:
        return self.weighting.n_rows

    @cached_property
    def predicted(self) -> Array:
        return self.model.target.choose(self.outputs) if self.answers is None else self.answers

    def split(self, parts: Array, n_parts: int) -> Iterator["Predictions"]:
        for own, weighting in self.weighting.split(parts, n_parts):
            answers = None if self.answers is None else self.answers[own]
            outputs = self.outputs.take(own, axis=0)
            yield Predictions(self.model, self.actual[own], outputs, weighting, answers=answers)
