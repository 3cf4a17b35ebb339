"""Rows as every learner and every analysis takes them: encoded, with their target and weights."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from whytree._model.design import PLAIN, Design, DesignRecord
from whytree._model.inputs import check_weights
from whytree._model.targets.classes.weights import class_factors, for_each_target
from whytree._model.targets.target import Target
from whytree._runtime.arrays import Array
from whytree._statistics.weighting import Weighting
from whytree._table.encoding import encode
from whytree._table.frames import as_table
from whytree._table.headers import check_columns
from whytree._table.schema import Schema
from whytree._table.sparse import SparseMatrix
from whytree._wording.findings import WhytreeError

_Made = TypeVar("_Made")

_FEWEST_CASES = 4  # that J48 splits
MAX_ROWS = 2**31 - 2  # a row's number takes half of a cell, and the highest rank marks a blank


def check_row_count(n_rows: int) -> None:
    if n_rows > MAX_ROWS:
        raise WhytreeError(
            "too_many_rows",
            "The table has more than {limit:,} rows, which is the limit.",
            limit=MAX_ROWS,
        )


class Outline(NamedTuple):
    """What a learner's arguments may depend on. The rows themselves can be elsewhere."""

    schema: Schema
    n_rows: int
    n_outputs: int


@dataclass(frozen=True)
class Store:
    """What growers make of a matrix, such as its sorted cells, for the next fit to find."""

    made: dict[Hashable, Any] = field(default_factory=dict)
    lock: Lock = field(default_factory=Lock)

    def get(self, key: Hashable, make: Callable[[], _Made]) -> _Made:
        with self.lock:
            if key not in self.made:
                self.made[key] = make()
            return self.made[key]


@dataclass(frozen=True, eq=False)
class Sample:
    schema: Schema
    target: Target
    matrix: Array  # [row, column]; a `SparseMatrix` only for a learner that takes one
    y: Array  # class numbers (int32), or floats; with several targets, a column for each
    weights: Array  # for growth; a row of weight 0 is absent
    store: Store | None = None
    table: Any = None  # the same rows as the user gave them, for an estimator that is not ours
    design: Design = PLAIN  # whose weights are those of sampling alone
    follow_up: Array | None = None  # [row, (time at risk, events)], for a rate or a survival time

    @classmethod
    def of(cls, schema: Schema, target: Target, matrix: Array, y: Array, weights: Any) -> Self:
        """`weights` is a `sample_weight`, or a `Design`."""
        design = Design.of(weights, len(matrix))
        return cls(schema, target, matrix, y, design.row_weights(len(matrix)), design=design)

    @staticmethod
    def labelled(schema: Schema, target: Target, matrix: Array, y: Any, weights: Any) -> "Sample":
        """With y as a user gives it."""
        y = target.read(y, len(matrix))
        return target.followed(Sample.of(schema, target, matrix, target.encode(y), weights), y)

    @property
    def n_rows(self) -> int:
        return int(np.count_nonzero(self.weights))

    @property
    def n_classes(self) -> int:
        """For the kernels, which grow on the squared error of y where it is 0."""
        return len(self.target.categories)

    @property
    def is_sparse(self) -> bool:
        return isinstance(self.matrix, SparseMatrix)

    @property
    def parts(self) -> list["Sample"]:
        """One for each target."""
        if not self.target.is_several:
            return [self]
        pairs = zip(self.target.parts, self.y.T, strict=True)
        return [replace(self, target=own, y=y.copy()) for own, y in pairs]

    @property
    def outline(self) -> Outline:
        return Outline(self.schema, self.n_rows, self.target.n_outputs)

    @property
    def tally(self) -> Array:
        return self._tally(self.design.relative_weights)

    @property
    def unweighted_tally(self) -> Array:
        return self._tally(None)

    def _tally(self, weights: Array | None) -> Array:
        is_present = self.weights > 0
        others = (each if each is None else each[is_present] for each in (weights, self.follow_up))
        return self.target.tally(self.y[is_present], *others)

    @property
    def real_weights(self) -> Array | None:
        """By which y is averaged for people: those of sampling, times any exposure."""
        weights, exposure = self.design.relative_weights, self.design.exposure
        return weights if exposure is None else exposure * (1 if weights is None else weights)

    @property
    def weighting(self) -> Weighting:
        return self.design.weighting(len(self.y))

    @property
    def design_record(self) -> DesignRecord:
        if self.design.is_plain:
            return DesignRecord(self.design.columns)
        design = self.design.take(np.flatnonzero(self.weights))
        tally = None if design.relative_weights is None else tuple(self.unweighted_tally.tolist())
        return DesignRecord(design.columns, design.n_draws(self.n_rows), tally)

    def present(self) -> "Sample":
        """Without the rows of weight 0."""
        return self if self.weights.all() else self.take(np.flatnonzero(self.weights))

    def only(self, rows: Array) -> "Sample":
        """With the other rows absent, which unlike `take` keeps the store."""
        return replace(self, weights=self.weights * np.bincount(rows, minlength=len(self.weights)))

    def for_many_fits(self) -> "Sample":
        """The sample with a store, so that any number of trees can be grown from one sort."""
        return replace(self, store=self.store or Store())

    def of_other_rows(self, X: Any, y: Any, sample_weight: Any, learner_name: str) -> "Sample":
        """In the same columns and classes. A value that these lack is UNSEEN."""
        check_columns(table := as_table(X, self.schema), self.schema, learner_name)
        return Sample.labelled(
            self.schema, self.target, encode(table, self.schema), y, sample_weight
        )

    def take(self, rows: Array) -> "Sample":
        arrays = self.matrix[rows], self.y[rows], self.weights[rows]
        follow_up = None if self.follow_up is None else self.follow_up[rows]
        return Sample(
            self.schema, self.target, *arrays, design=self.design.take(rows), follow_up=follow_up
        )

    def as_cases(self) -> "Sample":
        """Weights that are too small to be counts of cases are shares, as AdaBoost passes them."""
        total, n_rows = self.weights.sum(), self.n_rows
        if total >= min(_FEWEST_CASES, n_rows):
            return self
        return replace(self, weights=self.weights / total * n_rows)

    def with_class_weights(self, class_weight: Any) -> "Sample":
        if class_weight is None:
            return self
        weights, parts = self.weights, self.parts
        for part, given in zip(parts, for_each_target(class_weight, len(parts)), strict=True):
            counts = part.target.tally(part.y[(self.weights > 0) & (part.y >= 0)])
            factors = np.append(class_factors(given, counts, part.target), 1.0)  # lastly, UNSEEN
            weights = weights * factors[part.y]
        return replace(self, weights=check_weights(weights, len(self.y)))
