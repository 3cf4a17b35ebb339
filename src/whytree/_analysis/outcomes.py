"""What a model predicted for some rows, beside the truth. Every score is worked out from this."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whytree._model.model import Model, TreeModel
from whytree._model.sample import Sample
from whytree._runtime.arrays import Array


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Rows that are alike in all of this can share an entry, so a million may need only dozens."""

    model: Model
    actual: Array  # a number, or a class, which is UNSEEN if the model lacks it
    outputs: Array
    rows: Array | None  # how many each entry stands for, or None for one each
    leaves: Array | None = None
    marks: Array | None = None  # whatever else tells rows apart, as whole numbers from 0
    answers: Array | None = None  # where they may have been set by hand

    @cached_property
    def n_rows(self) -> int:
        return len(self.actual) if self.rows is None else int(self.rows.sum())

    @cached_property
    def predicted(self) -> Array:
        return self.model.target.choose(self.outputs) if self.answers is None else self.answers

    def total(self, values: Array) -> float:
        """The sum over the rows."""
        return float(values.sum() if self.rows is None else self.rows @ values)

    def totals(self, parts: Array, n_parts: int, values: Array | None = None) -> Array:
        """For each part: its rows, or the sum of their values."""
        if values is None:
            return np.bincount(parts, self.rows, n_parts).astype(np.int64)
        return np.bincount(parts, values if self.rows is None else self.rows * values, n_parts)

    def split(self, parts: Array, n_parts: int) -> Iterator["Outcomes"]:
        order = np.argsort(parts.astype(np.min_scalar_type(n_parts)), kind="stable")
        for own in np.split(order, np.bincount(parts, minlength=n_parts).cumsum()[:-1]):
            rows, answers = (
                each if each is None else each[own] for each in (self.rows, self.answers)
            )
            outputs = self.outputs.take(own, axis=0)
            yield Outcomes(self.model, self.actual[own], outputs, rows, answers=answers)


def outcomes_of(model: Model, sample: Sample, marks: Array | None = None) -> Outcomes:
    if not isinstance(model, TreeModel):
        return Outcomes(model, sample.y, model.outputs(sample.matrix), None, None, marks)
    leaves, spread, blended = arrival = model.router.arrive(sample.matrix)
    shape = 1 if marks is None else int(marks.max()) + 1, len(model.tree), sample.n_classes + 1
    if not sample.n_classes or len(spread) or np.prod(shape) > len(leaves):
        outputs = model.tree.value.take(leaves, axis=0)
        outputs[spread] = blended
        answers = model.answers_at(arrival) if model.tree.decided else None
        return Outcomes(model, sample.y, outputs, None, leaves, marks, answers)
    kinds = leaves if marks is None else marks * shape[1] + leaves
    kinds *= shape[2]
    kinds += sample.y
    kinds += 1
    return counted_outcomes(model, np.bincount(kinds, minlength=np.prod(shape)).reshape(shape))


def counted_outcomes(model: TreeModel, counts: Array) -> Outcomes:
    """From the rows by [mark, leaf, class], in which those of unknown classes come first."""
    marks, leaves, classes = found = np.nonzero(counts)
    outputs, answers = model.tree.value[leaves], model.node_classes[leaves]
    return Outcomes(model, classes - 1, outputs, counts[found], leaves, marks, answers)
