"""Real and made-up rows, with what a teacher says of each."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from whytree._growth.distilled.synthetic import draw_sources
from whytree._growth.distilled.teachers import GivenTeacher, OwnTeacher, Teacher, TeacherOfEach
from whytree._growth.merging import Merging
from whytree._model.cut_off import CutOff
from whytree._model.design import PLAIN
from whytree._model.sample import Sample
from whytree._model.targets.several.target import SeveralNumbers
from whytree._runtime.arrays import Array
from whytree._runtime.progress import progress_within
from whytree._table.frames import Table, columns_of, take_rows

_MOST_REAL_ROWS = 200_000
_MOST_MADE_ROWS, _MOST_MADE_FROM_ONE, _MOST_MADE_CELLS = 15_000, 100, 4_000_000
_LEAST_REAL_SHARE = 0.4  # of the weight, as made-up rows stray a little from where new ones fall


@dataclass(frozen=True, eq=False)
class TransferSet:
    teacher: Teacher
    real: Sample  # the first of the rows below
    merging: Merging  # the groups of categories that the student may split
    matrix: Array
    outputs: Array
    weights: Array
    cut_off: CutOff | None  # by which the teacher decides

    @classmethod
    def of(cls, sample: Sample, given: Any, seed: int, n_jobs: int | None) -> Self:
        """`given` is the user's teacher, or None for our own."""
        rng, rows = np.random.default_rng(seed), np.flatnonzero(sample.weights)
        if len(rows) > _MOST_REAL_ROWS:
            rows = np.sort(rng.choice(rows, _MOST_REAL_ROWS, replace=False))
        real = sample.take(rows)
        weights, plain = real.weights / real.weights.mean(), real.target.plain
        real = replace(real, target=plain, weights=weights, design=PLAIN, follow_up=None)
        if given is not None:
            real = replace(real, table=take_rows(sample.table, rows))
        merging = Merging.of(real)
        with progress_within(0, 0.7):
            if given is not None:
                teacher: Teacher = GivenTeacher(given, real)
            elif real.target.is_several:
                teacher = TeacherOfEach(real, merging, seed, n_jobs)
            else:
                teacher = OwnTeacher(real, merging, seed, n_jobs, sample.follow_up is not None)

        n_columns = len(sample.schema)
        n_made = min(
            _MOST_MADE_ROWS, _MOST_MADE_FROM_ONE * len(rows), _MOST_MADE_CELLS // n_columns
        )
        unchanged = np.repeat(np.arange(len(rows))[:, np.newaxis], n_columns, axis=1)
        sources = np.vstack([unchanged, draw_sources(merging.sample(real), n_made, rng)])
        matrix = np.take_along_axis(real.matrix, sources, axis=0)
        table = None if given is None else _gathered(real.table, sources)
        of_made = min(1.0, (1 / _LEAST_REAL_SHARE - 1) * len(rows) / n_made)
        weights = np.append(real.weights, np.full(n_made, of_made))
        outputs = teacher.outputs(matrix, table)
        if given is not None:  # which may tell categories apart for reasons of its own
            merging = Merging.of(real, outputs[: len(rows)])
        return cls(
            teacher, real, merging, matrix, outputs, weights, teacher.cut_off(outputs, table)
        )

    @cached_property
    def as_sample(self) -> Sample:
        """For CART. Two classes are quicker as two copies of a row, each with its probability."""
        real, outputs, matrix, weights = self.real, self.outputs, self.matrix, self.weights
        if real.target.n_outputs > 2 or real.target.is_several:
            target: Any = SeveralNumbers.of_outputs(real.target.n_outputs)
            y = outputs / real.target.output_scales(real.y, real.weights)
        elif real.n_classes:
            target, matrix = real.target, np.repeat(matrix, real.n_classes, axis=0)
            y = np.tile(np.arange(real.n_classes, dtype=np.int32), len(outputs))
            weights = (outputs.clip(0) * weights[:, np.newaxis]).ravel()
        else:
            target, y = real.target, outputs[:, 0].copy()
        return Sample(real.schema, target, matrix, y, weights).for_many_fits()


def _gathered(table: Table, sources: Array) -> Table:
    """The made-up rows with the table's own names and types."""
    if not isinstance(table, pd.DataFrame):
        return np.take_along_axis(table, sources, axis=0)
    columns = (
        each.iloc[rows].reset_index(drop=True)
        for each, rows in zip(columns_of(table), sources.T, strict=True)
    )
    return pd.concat(columns, axis=1).set_axis(table.columns, axis=1)
