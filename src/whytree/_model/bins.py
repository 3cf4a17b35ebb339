"""The bins of each column of a table, with the classes' rows in each."""

from dataclasses import dataclass
from functools import cached_property
from math import inf, nextafter
from typing import Any

import msgspec
import numpy as np

from whytree._model.conditions import Choice, Condition, Interval
from whytree._model.damage import require
from whytree._runtime.arrays import Array
from whytree._statistics.evidence import weights_of_evidence
from whytree._table.identity import UNSEEN, Plain
from whytree._table.schema import Column, Schema

NO_BIN = -1  # of a blank or a category that training did not have


class ColumnBins(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The ordinary bins come first, then one for each special value, and then any for blanks."""

    n_ordinary: int
    cuts: tuple[float, ...]  # between those, in an ordered column
    groups: tuple[int, ...]  # in a categorical column: each category's bin
    other: int  # the bin of any other category
    specials: tuple[float, ...]  # encoded
    has_blanks: bool
    rows: tuple[int, ...] = ()  # by bin
    counts: tuple[tuple[float, float], ...] = ()  # its negatives and positives, by weight
    test_iv: float | None = None
    psi: float | None = None

    def __len__(self) -> int:
        return self.n_ordinary + len(self.specials) + self.has_blanks

    def of(self, values: Array, is_categorical: bool) -> Array:
        """Each encoded value's bin."""
        is_blank = np.isnan(values)
        if is_categorical:
            found = np.array([*self.groups, self.other])[
                np.where(is_blank, UNSEEN, values).astype(int)
            ]
        else:
            found = (
                np.searchsorted(self.cuts, values)
                if self.n_ordinary
                else np.full(len(values), NO_BIN)
            )
        for number, special in enumerate(self.specials, self.n_ordinary):
            found[values == special] = number
        found[is_blank] = len(self) - 1 if self.has_blanks else NO_BIN
        return found

    @property
    def evidence(self) -> tuple[Array, Array]:
        return weights_of_evidence(np.array(self.counts))

    def conditions(self, at: int, column: Column) -> list[tuple[int, Condition]]:
        """With their bins. The first that a value meets is its own."""
        found: list[tuple[int, Condition]] = []
        if column.is_categorical:
            groups = self.of(np.arange(len(self.groups), dtype=float), True)
            for number in np.unique(groups).tolist():
                codes = frozenset(np.flatnonzero(groups == number).tolist())
                found.append((number, Choice(at, codes, False, 0.0)))
            return [*found, (self.other, Choice(at, frozenset(), True, 0.0))]
        for number, special in enumerate(self.specials, self.n_ordinary):
            found.append((number, Interval(at, nextafter(special, -inf), special, 0.0)))
        ends = [*self.cuts, inf][: self.n_ordinary] or [inf]
        first = 0 if self.n_ordinary else NO_BIN
        return found + [(n, Interval(at, None, end, 0.0)) for n, end in enumerate(ends, first)]

    def check(self, column: Column) -> None:
        n_cuts = 0 if column.is_categorical else max(self.n_ordinary - 1, 0)
        require(len(self.cuts) == n_cuts and np.all(np.diff(self.cuts) > 0), "cuts")
        require(len(self.groups) == len(column.categories), "groups")
        require(all(NO_BIN <= each < len(self) for each in (*self.groups, self.other)), "groups")
        require(0 < len(self) == len(self.rows) == len(self.counts), "rows")
        require(np.min(self.counts) >= 0 and np.sum(self.counts, axis=0).min() > 0, "counts")


@dataclass(frozen=True, eq=False)
class Binning:
    schema: Schema
    columns: tuple[ColumnBins, ...]
    positive: Plain

    @cached_property
    def is_used(self) -> Array:
        return np.array([len(each) > 1 for each in self.columns])

    def outputs(self, output: str) -> list[Array]:
        """By column and bin, with that of NO_BIN last."""
        if output == "bin":
            return [np.append(np.arange(len(each)), NO_BIN) for each in self.columns]
        return [np.append(each.evidence[0], 0.0) for each in self.columns]

    def transform(self, matrix: Array, output: str) -> Any:
        parts = zip(self.schema, self.columns, matrix.T, self.outputs(output), strict=True)
        return np.column_stack(
            [
                outputs[own.of(values.astype(float), column.is_categorical)]
                for column, own, values, outputs in parts
            ]
        )
