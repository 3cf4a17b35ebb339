"""What a model remembers about its columns.

Encoded, every cell is a float and a blank is NaN. A category is its position in `categories`,
or UNSEEN. Dates, times and durations are microseconds (since 1970, or since midnight).
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from math import ulp
from numbers import Integral
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from whytree._table.identity import Categories, Plain, plain
from whytree._table.names import column_named
from whytree._wording.findings import WhytreeError

Kind: TypeAlias = Literal[
    "number", "category", "ordered", "date", "datetime", "utc_datetime", "time", "duration"
]

TIME_KINDS = ("date", "datetime", "utc_datetime", "time", "duration")
MANY_VALUES = 12  # a column with more categories may be a code, a place or a person
SECOND = 1e6
DAY = 86_400 * SECOND
EPOCH = datetime(1970, 1, 1)
MICROSECOND = timedelta(microseconds=1)
FIRST_TICK, LAST_TICK = ((moment - EPOCH) // MICROSECOND for moment in (datetime.min, datetime.max))


@dataclass(frozen=True)
class Spelling:
    """How the training file wrote a column. It settles what a later file leaves ambiguous."""

    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    decimal: Literal[".", ","] | None = None
    percent: bool = False
    currency: str = ""
    blanks: tuple[str, ...] = ()  # marks that stood for a blank


PLAINLY = Spelling()


class _Categories(Categories):
    """With whytree's own errors, which the exported copy of `Categories` cannot import."""

    def ambiguous(self, value: Plain, one: Plain, other: Plain) -> Exception:
        return WhytreeError(
            "ambiguous_category",
            "Column {column!r} holds {value!r}, which could be the category {one!r} or {other!r}. "
            "Pass the column with the type that it had in training.",
            column=self.name,
            value=value,
            one=one,
            other=other,
        )

    def unmatched(self, value: Plain) -> Exception:
        return WhytreeError(
            "no_category_matches",
            "Column {column!r} holds values such as {value!r}, but the model learnt values such "
            "as {known!r}, and none matches. Pass the column as it was in training.",
            column=self.name,
            value=value,
            known=self.values[0],
        )


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    categories: tuple[Plain, ...] = ()
    has_blanks: bool = False
    labels: dict[str, str] = field(default_factory=dict)  # display names, by str(plain(value))
    spelling: Spelling = PLAINLY
    holds_bytes: bool = False  # its categories are decoded, but a database may keep it binary
    had_numbers: bool = False  # as its categories, where those were not saved

    @property
    def is_categorical(self) -> bool:
        return self.kind in ("category", "ordered")

    @property
    def is_coded(self) -> bool:
        """Whether its categories are all numbers that a double holds exactly, or truths."""
        if not self.categories:
            return self.had_numbers
        return not any(isinstance(value, str) or abs(value) > 2**53 for value in self.categories)

    @cached_property
    def known(self) -> Categories:
        return _Categories(self.name, self.categories, self.has_blanks)

    def label(self, value: Any) -> Any:
        """The display name of a value, or else the value."""
        return self.labels.get(str(plain(value)), value) if self.labels else value

    def decode(self, number: float) -> Plain | date | time | timedelta:
        """The value that an encoded number stands for."""
        if self.is_categorical:
            return self.categories[int(number)]
        if self.kind == "number":
            return float(number)
        # As a float, the last moment of the year 9999 rounds up into a year that Python lacks.
        ticks = LAST_TICK if number == float(LAST_TICK) else int(number)
        span = timedelta(microseconds=ticks)
        match self.kind:
            case "duration":
                return span
            case "time":
                return (EPOCH + span).time()
            case "utc_datetime":
                return (EPOCH + span).replace(tzinfo=UTC)
            case "date" if ticks % int(DAY) == 0:
                return (EPOCH + span).date()
        return EPOCH + span

    def last_below(self, threshold: float) -> Plain | date | time | timedelta:
        """The highest value that passes `x <= threshold` once it is encoded.

        Centuries from 1970, several microseconds round to one float. Code that compares exact
        times needs the last of them.
        """
        if self.kind not in ("datetime", "utc_datetime"):
            return self.decode(threshold)
        ticks = int(threshold) + int(ulp(threshold)) // 2
        return self.decode(ticks if float(ticks) <= threshold else ticks - 1)


@dataclass(frozen=True)
class Schema:
    columns: tuple[Column, ...]
    is_named: bool  # whether the names came with the table
    # Where the table's own names were not all text: each as text, only to be checked.
    keys: tuple[str, ...] | None = None

    def __len__(self) -> int:
        return len(self.columns)

    def __iter__(self) -> Iterator[Column]:
        return iter(self.columns)

    def __getitem__(self, index: int) -> Column:
        return self.columns[index]

    @cached_property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def given_names(self) -> list[str] | None:
        """What the training table called the columns, as text."""
        return self.names if self.is_named else None if self.keys is None else list(self.keys)

    def position(self, column: Any) -> int:
        """A column, given by its name or its position."""
        is_number = isinstance(column, Integral) and not isinstance(column, bool)
        if is_number and column in range(len(self)):
            return int(column)
        return column_named(column, self.names, self.keys)

    def is_kind(self, *kinds: str) -> NDArray[np.bool_]:
        return np.array([column.kind in kinds for column in self.columns])

    @cached_property
    def is_time(self) -> NDArray[np.bool_]:
        return self.is_kind(*TIME_KINDS)

    @cached_property
    def needs_subsets(self) -> NDArray[np.bool_]:
        """By column: whether a split of it may not be a cut. That of two categories always is."""
        return np.array(
            [c.kind == "category" and (len(c.categories) > 2 or c.has_blanks) for c in self.columns]
        )

    @cached_property
    def is_numeric(self) -> bool:
        return bool(self.is_kind("number").all())

    @cached_property
    def n_categories(self) -> NDArray[np.int64]:
        return np.array([len(column.categories) for column in self.columns], np.int64)
