"""A count sketch of the training rows, by which to tell whether other rows include them.

Each row adds 1 or -1, by its hash, to one of a few hundred counters (Charikar, Chen and
Farach-Colton 2002). The product of two sketches then estimates how many rows they share. A row
cannot be read back from it.
"""

from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from whytree._engine import SKETCH_COLUMNS, SKETCH_COUNTERS, SKETCH_ROWS, sketch_rows
from whytree._model.design import Design
from whytree._model.sample import Sample
from whytree._runtime.arrays import Array

_FEWEST_ROWS = 50
_SURE = 4.0  # standard errors


class Overlap(NamedTuple):
    """In standard errors: as it was found, and as it would be if one set lay within the other."""

    found: float
    if_nested: float

    @property
    def is_proven(self) -> bool:
        return self.found > _SURE

    @property
    def is_ruled_out(self) -> bool:
        return self.found < min(_SURE - 1, self.if_nested - _SURE)


@dataclass(frozen=True, slots=True)
class RowSketch:
    columns: tuple[int, ...]
    counters: tuple[int, ...]
    rows: int  # in training, of which a large table has only some in the sketch

    @classmethod
    def of(cls, sample: Sample, is_used: Array) -> "RowSketch | None":
        """Of the columns in use, and then of others that keep their meaning in a saved model."""
        others = (
            at
            for at, column in enumerate(sample.schema)
            if column.kind != "category" and not is_used[at]
        )
        columns = tuple(islice(chain(is_used.nonzero()[0].tolist(), others), SKETCH_COLUMNS))
        return cls._of_columns(sample.matrix, sample.weights, columns)

    @classmethod
    def of_groups(cls, design: Design) -> "RowSketch | None":
        """In which each group is one row."""
        return None if design.groups is None else cls._of_columns(design.group_hashes, None, (0,))

    @classmethod
    def _of_columns(
        cls, matrix: Array, weights: Array | None, columns: tuple[int, ...]
    ) -> "RowSketch | None":
        counters, rows = sketch_rows(matrix, weights, columns)
        return cls(columns, counters, rows) if columns and rows >= _FEWEST_ROWS else None

    def is_valid(self, n_columns: int) -> bool:
        return (
            len(self.counters) == SKETCH_COUNTERS
            and 0 < len(self.columns) <= SKETCH_COLUMNS
            and all(0 <= at < n_columns for at in self.columns)
            and max(map(abs, self.counters)) <= self.rows < 2**53
            and self.rows >= _FEWEST_ROWS
        )

    def overlap(self, matrix: Array) -> Overlap:
        counters = self.counters, sketch_rows(matrix, None, self.columns)[0]
        ours, theirs = np.array(counters, np.float64)
        n_ours, n_theirs = (len(range(0, n, _step(n))) for n in (self.rows, len(matrix)))
        # New rows equal training rows as often as those equal each other.
        own_square = ours @ ours
        by_chance = max(float(own_square) - n_ours, 0) * n_theirs / (n_ours - 1)
        variance = own_square * (theirs @ theirs + 2 * own_square * (n_theirs / n_ours) ** 2)
        error = np.sqrt(variance / SKETCH_COUNTERS + by_chance**2 / min(n_ours, n_theirs)) + 1
        if_nested = n_ours * n_theirs / max(self.rows, len(matrix))
        return Overlap(float((ours @ theirs - by_chance) / error), float(if_nested / error))


def _step(n_rows: int) -> int:
    return 1 + (n_rows - 1) // SKETCH_ROWS
