"""Cutting a column into groups that people can compare: its values, bands or periods."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from whytree._runtime.arrays import Array
from whytree._table.identity import plain
from whytree._table.schema import Column
from whytree._table.values import factorize, kind_of, to_floats
from whytree._wording.findings import WhytreeError
from whytree._wording.formats import exact

MAX_GROUPS = 1000
_MOST_VALUES, _N_BANDS = 20, 5  # a column with more values than the first is cut into bands
_SLACK = 0.02  # the share of the rows by which the end of a band may move, to be round
# The first calendar unit that gives at most so many periods is taken.
_PERIODS = {"h": 24, "D": 14, "W": 9, "M": 18, "Q": 20, "Y": 24}


def groups_of(column: pd.Series) -> tuple[Array, list[Any]]:
    """Each row's group, and the groups' values in order. Blanks come last, as None."""
    if isinstance(column.dtype, pd.DatetimeTZDtype):  # a month begins by the column's own clock
        column = column.dt.tz_localize(None)
    kind, name = kind_of(column), str(column.name)
    if kind in ("datetime", "utc_datetime"):
        positions, values = _periods(to_floats(column, kind, name))
    else:
        positions, values = factorize(column)
        if kind not in ("category", "ordered") and len(values) > _MOST_VALUES:
            positions, values = _bands(to_floats(column, kind, name), Column(name, kind))
        elif not isinstance(column.dtype, pd.CategoricalDtype):
            positions, values = _in_order(positions, list(map(plain, values)))
    if len(values) > MAX_GROUPS:
        raise WhytreeError(
            "too_many_groups",
            "Column {column!r} has {n:,} values, but the limit is {limit:,} groups. Merge the rare "
            "ones.",
            column=column.name,
            n=len(values),
            limit=MAX_GROUPS,
        )
    return np.where(positions < 0, len(values), positions).astype(np.int64), [*values, None]


def _in_order(positions: Array, values: list[Any]) -> tuple[Array, list[Any]]:
    order = sorted(range(len(values)), key=lambda at: (isinstance(values[at], str), values[at]))
    return np.append(np.argsort(order), -1)[positions], [values[at] for at in order]


def _periods(ticks: Array) -> tuple[Array, list[str]]:
    positions, distinct = pd.factorize(ticks // 3.6e9, sort=True)
    hours = pd.DatetimeIndex(distinct.astype(np.int64).astype("M8[h]"))
    for unit, most in _PERIODS.items():
        places, periods = pd.factorize(hours.to_period(unit))
        if len(periods) <= most and (unit != "h" or len(set(hours.date)) == 1 < len(hours)):
            return np.append(places, -1)[positions], list(map(str, periods))
    places, decades = pd.factorize(hours.year // 10 * 10)
    return np.append(places, -1)[positions], [f"{start}-{start + 9}" for start in decades]


def _bands(numbers: Array, column: Column) -> tuple[Array, list[str]]:
    """About fifths of the rows."""
    is_blank = np.isnan(numbers)
    shares = np.arange(1, _N_BANDS)[:, np.newaxis] / _N_BANDS + [-_SLACK, 0, _SLACK]
    around = np.quantile(numbers[~is_blank], shares, method="lower").tolist()
    is_number = column.kind == "number"
    cuts = sorted({_roundest(*each) if is_number else each[1] for each in around})
    ends = [exact(cut) if is_number else str(column.decode(cut)) for cut in cuts]
    names = [f"<= {ends[0]}", *(f"> {a}, <= {b}" for a, b in pairwise(ends)), f"> {ends[-1]}"]
    return np.where(is_blank, -1, np.searchsorted(cuts, numbers)), names


def _roundest(low: float, middle: float, high: float) -> float:
    if not 0 < high - low < 1e300:
        return middle
    top = math.floor(math.log10(high - low))
    nearest = (round(middle, -power) for power in range(top + 2, top - 2, -1))
    return next((each + 0.0 for each in nearest if low <= each <= high), middle)
