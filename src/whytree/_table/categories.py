"""Learning a column's categories, and encoding a column by them."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from whytree._table.identity import UNSEEN, Plain, meaning, plain, spellings
from whytree._table.schema import Column, Kind
from whytree._table.values import factorize
from whytree._wording.findings import WhytreeError, notify, warn

_MOST_EXAMPLES = 20
_FLOATS = float, np.floating
_READ_AS_BLANK = ("", "NA", "N/A", "n/a", "None", "NULL", "null", "NaN", "nan")  # by pandas


def learn_categories(
    series: pd.Series, name: str, kind: Kind, forced: bool, n_rows: int = 0
) -> tuple[Column, NDArray[np.float64]]:
    """The column and its codes. With `n_rows`, the series is just their distinct values."""
    if kind == "duration":  # Python's own print like times of day
        series = pd.to_timedelta(series)
    positions, distinct = factorize(series)
    values = list(map(plain, distinct))
    is_declared = isinstance(series.dtype, pd.CategoricalDtype)
    n_known = int(np.count_nonzero(positions >= 0))
    if isinstance(series.dtype, pd.StringDtype):
        categories = tuple(sorted(values))
    elif kind == "ordered":  # a level that training lacks still has its place in the order
        categories = _each_once(values)
    elif is_declared:
        present = np.flatnonzero(np.bincount(positions[positions >= 0]))
        categories = _each_once([values[at] for at in present])
    else:
        categories = _each_once(sorted(values, key=lambda value: (isinstance(value, str), value)))
    kind = "ordered" if kind == "ordered" else "category"
    holds_bytes = bool(distinct) and isinstance(distinct[0], bytes)
    column = Column(name, kind, categories, n_known < len(positions), holds_bytes=holds_bytes)
    if kind == "category" and not forced:
        _warn_of_doubtful_text(column, n_rows or n_known, is_declared)
    return column, _by_row(list(map(column.known.find, values)), positions)


def _each_once(values: list[Plain]) -> tuple[Plain, ...]:
    """Beside the number 1, the text "1" is the same category."""
    distinct = dict.fromkeys(values)
    typed = [value for value in distinct if not isinstance(value, str)]
    respelt = (
        {text for value in typed for text in spellings(value)} if distinct.keys() - typed else ()
    )
    return tuple(value for value in distinct if value not in respelt)


def _by_row(codes: list[int | None], positions: NDArray[Any]) -> NDArray[np.float64]:
    return np.array([*codes, np.nan], np.float64).take(positions)  # a blank's position is -1


def encode_categories(series: pd.Series, column: Column, is_used: bool) -> NDArray[np.float64]:
    """Each row's code. Where no split uses the column, no doubt about it can change an answer."""
    positions, distinct = factorize(series)
    if isinstance(series.dtype, pd.CategoricalDtype):  # which may list values that no row has
        present = np.flatnonzero(np.bincount(positions[positions >= 0]))
        distinct = [distinct[at] for at in present]
        positions = np.where(positions < 0, -1, np.searchsorted(present, positions))
    if not is_used:
        return _by_row([_find_or_unseen(column, value) for value in distinct], positions)

    codes = list(map(column.known.find, distinct))
    _check_precision(column, series, distinct)
    unseen = [value for value, code in zip(distinct, codes, strict=True) if code == UNSEEN]
    if unseen and len(unseen) + codes.count(None) == len(codes):
        column.known.check_unseen(unseen)
        warn(
            "all_values_unseen",
            "No value of column {column!r} was seen in training: it holds {given:some3}, and the "
            "model learnt {known:some3}.",
            column=column.name,
            given=list(map(plain, unseen[:_MOST_EXAMPLES])),
            known=column.categories[:_MOST_EXAMPLES],
        )
    _warn_of_lost_zeros(column, distinct, codes)
    if not column.has_blanks:
        _warn_of_new_blanks(column, positions)
    return _by_row(codes, positions)


def _find_or_unseen(column: Column, value: Any) -> int | None:
    try:
        return column.known.find(value)
    except WhytreeError:
        return UNSEEN


def _check_precision(column: Column, series: pd.Series, distinct: list[Any]) -> None:
    """A float rounds a long code, and so turns it into an unseen one or into its neighbour."""
    if not distinct or not isinstance(distinct[-1], _FLOATS):
        return
    dtype = getattr(series.dtype, "categories", series).dtype
    precision: Any = np.float32 if dtype.kind == "f" and dtype.itemsize < 8 else np.float64
    exact_up_to = 2 ** np.finfo(precision).nmant
    long = {float(v) for v in distinct if isinstance(v, _FLOATS) and abs(v) >= exact_up_to}
    for code in map(meaning, column.categories if long else ()):
        rounded = float(precision(code)) if isinstance(code, int) and abs(code) < 1e38 else None
        if rounded in long and rounded != code:
            raise WhytreeError(
                "code_rounded",
                "Column {column!r} holds {dtype} values, which cannot tell the code {value} from "
                "its neighbours. Pass the column as integers or as text.",
                column=column.name,
                dtype=precision.__name__,
                value=code,
            )


def _warn_of_lost_zeros(column: Column, distinct: list[Any], codes: list[int | None]) -> None:
    """The text 7 is most likely the code 007 after a cast, but it might be another code."""
    for value, code in zip(distinct, codes, strict=True):
        if code is None or code == UNSEEN or not isinstance(value, str):
            continue
        category = column.categories[code]
        is_respelt_number = value != category and isinstance(meaning(value), int | float)
        if is_respelt_number and str(category).rstrip() not in spellings(meaning(value)):
            notify(
                "category_respelt",
                "Column {column!r} holds {given!r}, which is taken for the category {known!r}.",
                column=column.name,
                given=value,
                known=category,
            )
            return


def _warn_of_new_blanks(column: Column, positions: NDArray[Any]) -> None:
    marks = [mark for mark in _READ_AS_BLANK if mark in column.known.codes]
    if marks and positions.min() < 0:
        warn(
            "new_blanks",
            "Column {column!r} has missing values, where training had none but had the category "
            "{mark!r}. If pandas read that as missing, read the file with keep_default_na=False.",
            column=column.name,
            mark=marks[0],
        )


def looks_like_identifier(n_distinct: int, n_known: int) -> bool:
    """Whether text has so many values that a split on it would only memorise the rows."""
    return (n_distinct >= 12 and n_distinct > 0.9 * n_known) or n_distinct > max(100, n_known / 2)


def _warn_of_doubtful_text(column: Column, n_known: int, is_declared: bool) -> None:
    values = column.categories
    if not is_declared and len(values) >= 10:
        words = [value for value in values[:: 1 + len(values) // 1000] if not _is_number(value)]
        if len(words) <= 0.2 * min(len(values), 500):
            warn(
                "numbers_as_text",
                "Column {column!r} holds numbers as text, or among words, so it is taken as {n:,} "
                "categories. Convert it to numbers, or declare it categorical.",
                column=column.name,
                n=len(values),
            )
            return
    if looks_like_identifier(len(values), n_known):
        warn_of_identifier(column.name, len(values), n_known)


def warn_of_identifier(name: str, n_distinct: int, n_known: int) -> None:
    warn(
        "like_identifier",
        "Column {column!r} has {n:,} different values in {rows:,} rows, like an identifier. A "
        "tree can memorise it and learn nothing; consider leaving it out.",
        column=name,
        n=n_distinct,
        rows=n_known,
    )


def _is_number(value: Plain) -> bool:
    try:
        float(value)
    except ValueError:
        return False
    return True
