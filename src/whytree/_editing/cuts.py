"""A two-way split as a person states it, and the `Split` that it stands for."""

from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np
from pandas.api.types import is_list_like

from whytree._editing.values import as_given, code_of, threshold_of
from whytree._model.split import HEAVIER, SPREAD, Split
from whytree._runtime import arguments
from whytree._table.schema import Column, Schema

Blanks: TypeAlias = Literal["first", "second", "spread"]
BLANK_BRANCHES: dict[Blanks, int] = {"first": 0, "second": 1, "spread": SPREAD}


@dataclass(frozen=True)
class Cut:
    """The first branch takes the values up to a threshold, or some categories.

    If `first` has no categories, it takes all the values, and the blanks are set apart.
    """

    column: int
    first: float | tuple[int, ...]
    blanks: Blanks | None = None  # None leaves it to the learner

    @classmethod
    def of(cls, schema: Schema, column: int, at: Any, blanks: Any) -> "Cut":
        """From the arguments of `Editor.split`."""
        arguments.one_of("blanks", blanks, (None, *BLANK_BRANCHES))
        own = schema[column]
        if is_list_like(at) and not len(at := list(at)):
            return cls(column, (), "second")
        if not own.is_categorical:
            return cls(column, threshold_of(own, at), blanks)
        if own.kind == "ordered" and not is_list_like(at):
            return cls(column, tuple(range(code_of(own, at) + 1)), blanks)
        codes = {code_of(own, value) for value in (at if is_list_like(at) else [at])}
        return cls(column, tuple(sorted(codes)), blanks)

    def as_arguments(self, schema: Schema) -> dict[str, Any]:
        own, first = schema[self.column], self.first
        at = (
            [as_given(own, code) for code in first]
            if isinstance(first, tuple)
            else as_given(own, first)
        )
        return {"column": own.name, "at": at} | ({"blanks": self.blanks} if first != () else {})

    def as_split(self, column: Column) -> Split:
        blank = HEAVIER if self.blanks is None else BLANK_BRANCHES[self.blanks]
        if not column.is_categorical:
            threshold = np.inf if isinstance(self.first, tuple) else self.first
            return Split(self.column, threshold, blank_branch=blank, unseen_branch=0)
        codes = np.arange(len(column.categories))
        if not self.first:
            return Split(self.column, np.nan, codes, 0 * codes, blank, 0)
        return Split(self.column, np.nan, codes, 1 - np.isin(codes, self.first), blank, 1)

    def in_order(self, column: Column) -> "Cut":
        """The highest grades become the second branch, as monotonic constraints take them."""
        size, first = len(column.categories), self.first
        if column.kind != "ordered" or not isinstance(first, tuple) or not 0 < len(first) < size:
            return self
        if first != tuple(range(size - len(first), size)):
            return self
        turned: dict[Blanks | None, Blanks] = {"first": "second", "second": "first"}
        blanks = turned.get(self.blanks, self.blanks)
        return replace(self, first=tuple(range(size - len(first))), blanks=blanks)
