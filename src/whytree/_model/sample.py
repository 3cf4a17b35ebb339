"""Rows as every learner and every analysis takes them: encoded, with their target and weights."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from whytree._model.design import PLAIN, Design, DesignRecord
from whytree._model.inputs import as_target, check_weights
from whytree._model.targets.classes.weights import class_factors
from whytree._model.targets.target import Target
from whytree._runtime.arrays import Array
from whytree._statistics.weighting import Weighting
from whytree._table.encoding import encode
from whytree._table.frames import as_table
from whytree._table.headers import check_columns
from whytree._table.schema import Schema
from whytree._wording.findings import WhytreeError

_Made = TypeVar("_Made")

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
    matrix: Array  # [row, column]
    y: Array  # class numbers (int32), or floats
    weights: Array  # for growth; a row of weight 0 is absent
    store: Store | None = None
    table: Any = None  # the same rows as the user gave them, for an estimator that is not ours
    design: Design = PLAIN  # whose weights are those of sampling alone

    @classmethod
    def of(cls, schema: Schema, target: Target, matrix: Array, y: Array, weights: Any) -> Self:
        """`weights` is a `sample_weight`, or a `Design`."""
        design = Design.of(weights, len(matrix))
        return cls(schema, target, matrix, y, design.row_weights(len(matrix)), design=design)

    @property
    def n_rows(self) -> int:
        return int(np.count_nonzero(self.weights))

    @property
    def n_classes(self) -> int:
        """For the kernels, which grow on the squared error of y where it is 0."""
        return len(self.target.categories)

    @property
    def outline(self) -> Outline:
        return Outline(self.schema, self.n_rows, self.target.n_outputs)

    @property
    def tally(self) -> Array:
        is_present, weights = self.weights > 0, self.design.relative_weights
        return self.target.tally(
            self.y[is_present], None if weights is None else weights[is_present]
        )

    @property
    def unweighted_tally(self) -> Array:
        return self.target.tally(self.y[self.weights > 0])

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
        encoded = self.target.encode(as_target(y, len(table)))
        matrix = encode(table, self.schema)
        return Sample.of(self.schema, self.target, matrix, encoded, sample_weight)

    def take(self, rows: Array) -> "Sample":
        arrays = self.matrix[rows], self.y[rows], self.weights[rows]
        return Sample(self.schema, self.target, *arrays, design=self.design.take(rows))

    def with_class_weights(self, class_weight: Any) -> "Sample":
        if class_weight is None:
            return self
        counts = self.target.tally(self.y[(self.weights > 0) & (self.y >= 0)])
        factors = np.append(class_factors(class_weight, counts, self.target), 1.0)  # lastly, UNSEEN
        return replace(self, weights=check_weights(self.weights * factors[self.y], len(self.y)))
