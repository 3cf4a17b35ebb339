"""Rows as a user gives them, with the columns that tell how they were sampled."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from whytree._model.design import PLAIN, Design, DesignColumns
from whytree._runtime.arrays import Array
from whytree._table.frames import take_rows
from whytree._table.identity import plain
from whytree._table.ordering import in_natural_order
from whytree._table.values import factorize, kind_of
from whytree._wording.findings import WhytreeError
from whytree._wording.phrases import Message

MAX_COUNTED_ROWS, MAX_COUNTED_CELLS = 50_000_000, 500_000_000
_YEAR_FIRST = re.compile(r"(?:FY ?)?[12]\d{3}\D{1,2}\d{1,2}\D{0,2}")  # 2024Q1, 2024-W07, 2024年3月


class Rows(NamedTuple):
    """In the order in which `fit` and `Model.sample` take them."""

    X: Any
    y: Any  # a series; a frame, for a time and its event; or None
    design: Design = PLAIN

    def take(self, rows: Array) -> "Rows":
        y = None if self.y is None else self.y.iloc[rows]
        return Rows(take_rows(self.X, rows), y, self.design.take(rows))


def designed_rows(
    X: Any, y: Any, columns: Mapping[str, pd.Series], names: DesignColumns
) -> tuple[Rows, Array | None]:
    """`columns` are by role, and are indexed by the numbers that messages give their rows.

    A line comes as often as its count, and not at all with a weight of 0. If that changes anything,
    the line of each row is returned too.
    """
    design, repeats = Design(columns=names), None
    if "weight" in columns:
        weights = _amounts(columns["weight"], Message("weight"))
        repeats = None if weights.all() else (weights > 0).astype(np.int64)
        # ID3 and C4.5 take weights as cases, which a table's sampling weights are not.
        scale = 1 if names.weight is None else weights.sum() / np.count_nonzero(weights)
        design = replace(design, weights=weights / scale)
    if "count" in columns:
        repeats = _counts(columns["count"], X.shape[1])
    if "time" in columns:
        design = replace(design, times=ordered_times(columns["time"]))
    if "exposure" in columns and y is not None:
        design = replace(design, exposure=exposures(columns["exposure"], y))
    if "amount" in columns and y is not None:
        design = replace(design, amounts=_amounts(columns["amount"], Message("amount")))
    rows, lines = Rows(X, y, design), None
    if repeats is not None:
        rows = rows.take(lines := np.repeat(np.arange(len(repeats)), repeats))
    if "group" in columns:
        groups = columns["group"] if lines is None else columns["group"].iloc[lines]
        rows = rows._replace(design=rows.design.with_groups(groups))
    return rows, lines


def _amounts(column: pd.Series, role: Message) -> Array:
    numbers = column if column.dtype.kind in "iufb" else pd.to_numeric(column.astype(str), "coerce")
    amounts = numbers.to_numpy(np.float64, na_value=np.nan)
    with np.errstate(all="ignore"):
        total = amounts.sum()
    if 0 < total < np.inf and amounts.min() >= 0:
        return amounts
    _refuse_blanks(column, role)
    _refuse(column, role, np.isnan(amounts), Message("a number"))
    _refuse(
        column, role, np.isinf(amounts) | (amounts < 0), Message("a finite number of 0 or more")
    )
    raise WhytreeError(
        "bad_weights",
        "The {role} {column!r} adds up to {total:g}, but must add up to a finite number above 0.",
        role=role,
        column=column.name,
        total=total,
    )


def exposures(column: pd.Series, counts: Any) -> Array:
    """A row with no exposure and no events is absent."""
    amounts = _amounts(column, role := Message("exposure"))
    has_events = np.reshape(np.asarray(counts) != 0, (len(amounts), -1)).any(axis=1)
    _refuse(column, role, (amounts == 0) & has_events, Message("above 0 beside a count"))
    return amounts


def _counts(column: pd.Series, n_columns: int) -> Array:
    counts = _amounts(column, role := Message("count"))
    _refuse(column, role, counts % 1 > 0, Message("a whole number (a weight need not be)"))
    if counts.sum() > (limit := min(MAX_COUNTED_ROWS, MAX_COUNTED_CELLS // n_columns)):
        raise WhytreeError(
            "too_many_rows",
            "The count {column!r} adds up to {n:,.0f} rows, but the limit for this table is "
            "{limit:,}. Pass it as a weight, which gives the same rates with wider intervals.",
            column=column.name,
            n=counts.sum(),
            limit=limit,
        )
    return counts.astype(np.int64)


def ordered_times(column: pd.Series) -> pd.Series:
    """Text is taken where its order is sure: ISO 8601, or periods that begin with their year."""
    _refuse_blanks(column, role := Message("time"))
    if column.dtype.kind in "iu" and column.min() >= 1900_01_01 and column.max() < 2200_00_00:
        dates = pd.to_datetime(column.astype(str), errors="coerce", format="%Y%m%d")
        return column if dates.hasnans else dates
    if kind_of(column) != "category":
        return column
    positions, values = factorize(column)
    texts = list(map(str, values))
    moments = pd.to_datetime(texts, errors="coerce", format="ISO8601", utc=True).tz_convert(None)
    if not moments.hasnans:
        return pd.Series(moments[positions], column.index, name=column.name)
    is_unordered = moments.isna() & [not _YEAR_FIRST.fullmatch(text) for text in texts]
    _refuse(
        column,
        role,
        is_unordered[positions],
        Message("a date, a number or a period such as 2024Q1"),
    )
    periods = pd.CategoricalDtype(in_natural_order(list(set(texts))), ordered=True)
    return column.astype(str).astype(periods)


def _refuse_blanks(column: pd.Series, role: Message) -> None:
    if len(blanks := column.index[column.isna()]):
        raise WhytreeError(
            "blank_in_design",
            "The {role} {column!r} is missing in {n:row/rows} {rows:some5}. Fill it in, or drop "
            "{n:that row/those rows}.",
            role=role,
            column=column.name,
            n=len(blanks),
            rows=blanks.tolist(),
        )


def _refuse(column: pd.Series, role: Message, is_wrong: Array, expected: Message) -> None:
    if is_wrong.any():
        raise WhytreeError(
            "bad_design_value",
            "The {role} {column!r} is {value!r} in row {row}, but must be {expected}.",
            role=role,
            column=column.name,
            value=plain(column.iloc[is_wrong.argmax()]),
            row=int(column.index[is_wrong.argmax()]),
            expected=expected,
        )
