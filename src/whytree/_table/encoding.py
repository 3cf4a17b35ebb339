"""From a table to a `Schema` and a matrix of numbers."""

import hashlib
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from whytree._table.frames import Table, columns_of
from whytree._table.names import position_of, some_of
from whytree._table.schema import UNSEEN, Column, Kind, Plain, Schema
from whytree._table.values import are_whole_days, factorize, kind_of, to_floats
from whytree._words import notify

MAX_COLUMNS = 1_000_000


class Encoded(NamedTuple):
    """Stands in for X where the same rows are predicted many times."""

    matrix: NDArray[Any]


def learn_schema(table: Table, categorical_features: Any) -> tuple[Schema, NDArray[Any]]:
    """Find each column's type and encode it. A float array is used as it is, with no copy."""
    names, is_named = column_names(table)
    forced = categorical_mask(categorical_features, names)

    if not forced.any() and (matrix := _as_numbers(table)) is not None:
        has_any = np.isnan(matrix.min())
        blanks = np.isnan(matrix).any(axis=0).tolist() if has_any else [False] * len(names)
        columns = [Column(name, "number", (), b) for name, b in zip(names, blanks, strict=True)]
        return Schema(tuple(columns), is_named), matrix

    matrix = np.empty(table.shape, order="F")
    columns = []
    for index, (name, series) in enumerate(zip(names, columns_of(table), strict=True)):
        kind = kind_of(series)
        if kind in ("category", "ordered") or forced[index]:
            column, values = learn_categories(series, name, kind, forced[index])
        else:
            values = to_floats(series, kind, name)
            kind = "date" if kind == "datetime" and are_whole_days(values) else kind
            column = Column(name, kind, has_blanks=bool(np.isnan(values).any()))
        matrix[:, index] = values
        columns.append(column)
    return Schema(tuple(columns), is_named), matrix


def column_names(table: Table) -> tuple[list[str], bool]:
    """The names that the model will use, and whether they are the table's own."""
    if table.shape[1] > MAX_COLUMNS:
        raise ValueError(f"X has {table.shape[1]:,} columns; the limit is {MAX_COLUMNS:,}.")
    is_named = isinstance(table, pd.DataFrame) and all(isinstance(n, str) for n in table.columns)
    names = [str(table.columns[i]) if is_named else f"feature_{i}" for i in range(table.shape[1])]
    return names, is_named


def encode(table: Table, schema: Schema) -> NDArray[Any]:
    """Encode a table whose columns are those of the schema, in order."""
    if schema.is_numeric and (matrix := _as_numbers(table)) is not None:
        return matrix
    matrix = np.empty(table.shape, order="F")
    for index, (column, series) in enumerate(zip(schema, columns_of(table), strict=True)):
        if column.is_categorical:
            positions, distinct = factorize(series)
            _warn_of_other_type(column, distinct)
            matrix[:, index] = _codes(column, distinct)[positions]
        else:
            matrix[:, index] = to_floats(series, column.kind, column.name)
    return matrix


def digest(matrix: NDArray[Any]) -> str:
    """A fingerprint by which to recognise the same encoded table again, in any order of rows."""
    canonical = np.where(np.isnan(matrix), np.nan, matrix + 0.0).astype("<f8", order="C")
    canonical.sort(axis=0)
    return hashlib.sha256(canonical.data).hexdigest()[:16]


def looks_like_identifier(n_distinct: int, n_known: int) -> bool:
    """Whether text has so many values that a split on it would only memorise the rows."""
    return (n_distinct >= 12 and n_distinct > 0.9 * n_known) or n_distinct > max(100, n_known / 2)


def _as_numbers(table: Table) -> NDArray[Any] | None:
    if isinstance(table, pd.DataFrame):
        if not all(isinstance(t, np.dtype) and t.kind in "iuf" for t in set(table.dtypes)):
            return None
        table = table.to_numpy()
    return table if table.dtype in (np.float32, np.float64) else table.astype(np.float64)


def _codes(column: Column, distinct: list[Plain]) -> NDArray[np.float64]:
    """The code of each distinct value, then NaN, which a blank's position of -1 picks."""
    return np.array([*(column.codes.get(value, UNSEEN) for value in distinct), np.nan])


def learn_categories(
    series: pd.Series, name: str, kind: Kind, forced: bool, n_rows: int = 0
) -> tuple[Column, NDArray[np.float64]]:
    """The column and its codes. With `n_rows`, the series is just their distinct values."""
    positions, distinct = factorize(series)
    is_declared = isinstance(series.dtype, pd.CategoricalDtype)
    n_known = int(np.count_nonzero(positions >= 0))
    if kind == "ordered":  # a level that training lacks still has its place in the order
        categories = distinct
    elif is_declared:
        categories = [distinct[at] for at in np.flatnonzero(np.bincount(positions[positions >= 0]))]
    else:
        categories = sorted(distinct, key=lambda value: (isinstance(value, str), value))
    kind = "ordered" if kind == "ordered" else "category"
    column = Column(name, kind, tuple(dict.fromkeys(categories)), n_known < len(series))
    if kind == "category" and not forced:
        _warn_of_doubtful_text(column, n_rows or n_known, is_declared)
    return column, _codes(column, distinct).take(positions)


def _warn_of_doubtful_text(column: Column, n_known: int, is_declared: bool) -> None:
    values = column.categories
    if not is_declared and len(values) >= 10:
        words = [value for value in values[:: 1 + len(values) // 1000] if not _is_number(value)]
        if len(words) <= 0.2 * min(len(values), 500):
            notify(
                "Column {name} holds numbers as text, or among words, so it is taken as {n:,} "
                "categories. Convert it to numbers, or declare it categorical.",
                name=repr(column.name),
                n=len(values),
            )
            return
    if looks_like_identifier(len(values), n_known):
        warn_of_identifier(column.name, len(values), n_known)


def warn_of_identifier(name: str, n_distinct: int, n_known: int) -> None:
    notify(
        "Column {name} has {n:,} different values in {rows:,} rows, like an identifier. "
        "A tree can memorise it and learn nothing; consider leaving it out.",
        name=repr(name),
        n=n_distinct,
        rows=n_known,
    )


def _is_number(value: Plain) -> bool:
    try:
        float(value)
    except ValueError:
        return False
    return True


def _warn_of_other_type(column: Column, distinct: list[Plain]) -> None:
    """The text "1" is not the number 1, and would silently count as an unseen category."""
    if distinct and column.categories:
        is_text = {isinstance(value, str) for value in distinct}
        ends = column.categories[0], column.categories[-1]
        if is_text.isdisjoint(isinstance(value, str) for value in ends):
            notify(
                "Column {name} holds values such as {given}, but the model learnt values such as "
                "{known}. Text and numbers never match, so these count as unseen.",
                name=repr(column.name),
                given=some_of(distinct, 2),
                known=some_of(column.categories, 2),
            )


def categorical_mask(chosen: Any, names: list[str]) -> NDArray[np.bool_]:
    mask = np.zeros(len(names), bool)
    if chosen is None or (isinstance(chosen, str) and chosen in ("from_dtype", "all")):
        return mask | (chosen == "all")
    if isinstance(chosen, str) or not isinstance(chosen, Iterable):
        raise ValueError(
            "categorical_features must be 'from_dtype', 'all', or a list of names, positions or "
            f"booleans, not {chosen!r}."
        )
    items = list(chosen)
    if items and all(isinstance(item, bool | np.bool_) for item in items):
        if len(items) != len(names):
            raise ValueError(
                f"categorical_features has {len(items)} booleans, but X has {len(names)} columns."
            )
        return np.array(items)
    for item in items:
        if isinstance(item, str):
            mask[position_of(item, names)] = True
        elif isinstance(item, int | np.integer) and 0 <= item < len(names):
            mask[item] = True
        else:
            raise ValueError(
                f"categorical_features holds {item!r}, but X has columns 0 to {len(names) - 1}."
            )
    return mask
