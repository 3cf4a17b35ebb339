"""What a model remembers about its columns.

Encoded, every cell is a float and a blank is NaN. A category is its position in `categories`,
or UNSEEN. Dates, times and durations are microseconds (since 1970, or since midnight).
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property
from math import isfinite
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Kind: TypeAlias = Literal[
    "number", "category", "ordered", "date", "datetime", "utc_datetime", "time", "duration"
]
Plain: TypeAlias = bool | int | float | str

TIME_KINDS = ("date", "datetime", "utc_datetime", "time", "duration")
UNSEEN = -1
SECOND = 1e6
DAY = 86_400 * SECOND
EPOCH = datetime(1970, 1, 1)


def plain(value: Any) -> Plain:
    """The form in which a category is matched and saved: 1, 1.0 and Decimal(1) are the same."""
    if type(value) is str:
        return value
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[us]")
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bool | int):
        return value
    if isinstance(value, float | Decimal) and isfinite(value):
        return int(value) if value == int(value) else float(value)
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)


@dataclass(frozen=True)
class Spelling:
    """How the training file wrote a column. It settles what a later file leaves ambiguous."""

    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    decimal: Literal[".", ","] | None = None
    percent: bool = False
    currency: str = ""
    blanks: tuple[str, ...] = ()  # marks that stood for a blank


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    categories: tuple[Plain, ...] = ()
    has_blanks: bool = False
    labels: dict[str, str] = field(default_factory=dict)  # display names, by str(plain(value))
    spelling: Spelling = Spelling()

    @property
    def is_categorical(self) -> bool:
        return self.kind in ("category", "ordered")

    @cached_property
    def codes(self) -> dict[Plain, int]:
        return {value: code for code, value in enumerate(self.categories)}

    def label(self, value: Any) -> Any:
        """The display name of a value, or else the value."""
        return self.labels.get(str(plain(value)), value) if self.labels else value

    def decode(self, number: float) -> Plain | date | time | timedelta:
        """The value that an encoded number stands for."""
        if self.is_categorical:
            return self.categories[int(number)]
        if self.kind == "number":
            return float(number)
        span = timedelta(microseconds=int(number))
        match self.kind:
            case "duration":
                return span
            case "time":
                return (EPOCH + span).time()
            case "utc_datetime":
                return (EPOCH + span).replace(tzinfo=UTC)
            case "date" if number % DAY == 0:
                return (EPOCH + span).date()
        return EPOCH + span


@dataclass(frozen=True)
class Schema:
    columns: tuple[Column, ...]
    is_named: bool  # whether the names came with the table

    def __len__(self) -> int:
        return len(self.columns)

    def __iter__(self) -> Iterator[Column]:
        return iter(self.columns)

    def __getitem__(self, index: int) -> Column:
        return self.columns[index]

    @cached_property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def fits(self, table: Any) -> bool:
        """Whether the table has exactly these columns, by name or, if unnamed, by count."""
        if hasattr(table, "columns"):
            return self.is_named and table.columns.tolist() == self.names
        return not self.is_named and table.shape[1] == len(self)

    def is_kind(self, *kinds: str) -> NDArray[np.bool_]:
        return np.array([column.kind in kinds for column in self.columns])

    @cached_property
    def is_time(self) -> NDArray[np.bool_]:
        return self.is_kind(*TIME_KINDS)

    @cached_property
    def is_numeric(self) -> bool:
        return bool(self.is_kind("number").all())

    @cached_property
    def n_categories(self) -> NDArray[np.int64]:
        return np.array([len(column.categories) for column in self.columns], np.int64)
