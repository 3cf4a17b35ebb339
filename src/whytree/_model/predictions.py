"""What a model predicted for some rows, beside the truth. Every score is worked out from this."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from whytree._runtime.arrays import Array
from whytree._statistics.intervals import amount_columns
from whytree._statistics.weighting import Weighting

if TYPE_CHECKING:
    from whytree._model.model import Model
    from whytree._model.sample import Sample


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
    follow_up: Array | None = None
    amounts: Array | None = None

    @classmethod
    def of(cls, model: "Model", sample: "Sample", outputs: Array, **more: Any) -> "Predictions":
        outputs = model.target.outputs_to_score(model, sample.matrix, outputs)
        more |= {"follow_up": sample.follow_up, "amounts": sample.design.amounts}
        return cls(model, sample.y, outputs, sample.weighting, **more)

    def money(self, positive: int | None, parts: Array, n_parts: int) -> dict[str, Array]:
        if self.amounts is None or positive is None:
            return {}
        return amount_columns(self.weighting, self.amounts, self.actual == positive, parts, n_parts)

    @property
    def followed(self) -> Array:
        assert self.follow_up is not None
        return self.follow_up

    @property
    def n_rows(self) -> int:
        return self.weighting.n_rows

    @cached_property
    def predicted(self) -> Array:
        return self.model.target.choose(self.outputs) if self.answers is None else self.answers

    def split(self, parts: Array, n_parts: int) -> Iterator["Predictions"]:
        """Each part, to be scored. It has no `leaves`, `marks` or `amounts`."""
        for own, weighting in self.weighting.split(parts, n_parts):
            answers, follow_up = (
                e if e is None else e[own] for e in (self.answers, self.follow_up)
            )
            both = self.actual[own], self.outputs.take(own, axis=0)
            yield Predictions(self.model, *both, weighting, answers=answers, follow_up=follow_up)
