"""From a table to a `Schema` and a matrix of numbers."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from whytree._table.categories import encode_categories, learn_categories
from whytree._table.frames import Table, columns_of
from whytree._table.headers import Naming
from whytree._table.names import column_named, key_of
from whytree._table.plain_rows import PlainRows
from whytree._table.schema import Column, Kind, Schema
from whytree._table.sparse import SparseMatrix
from whytree._table.values import are_whole_days, kind_of, to_floats
from whytree._wording.findings import WhytreeError

FEW_ROWS = 8  # are read cell by cell, which takes less time than making a series of each column


class Encoded(NamedTuple):
    """Stands in for X where the same rows are predicted many times."""

    matrix: NDArray[Any]


def learn_schema(table: Table, categorical_features: Any) -> tuple[Schema, NDArray[Any]]:
    """Find each column's type and encode it. A float array is used as it is, with no copy."""
    naming = Naming.of(table)
    names, forced = naming.names, categorical_mask(categorical_features, naming)

    if not forced.any() and _holds_only_numbers(table):
        matrix = _as_floats(table)
        if isinstance(matrix, SparseMatrix):
            blanks = matrix.has_blanks.tolist()
        else:
            has_any = np.isnan(matrix.min())
            blanks = np.isnan(matrix).any(axis=0).tolist() if has_any else [False] * len(names)
        columns = [Column(name, "number", (), b) for name, b in zip(names, blanks, strict=True)]
        return naming.schema(columns), matrix

    matrix = np.empty(table.shape, order="F")
    found: dict[int, Column] = {}
    kinds: list[Kind] = []
    for index, (name, series) in enumerate(zip(names, _named_columns(table, names), strict=True)):
        kind = kind_of(series)
        if kind in ("category", "ordered") or forced[index]:
            found[index], matrix[:, index] = learn_categories(series, name, kind, forced[index])
        else:
            matrix[:, index] = values = to_floats(series, kind, name)
            kind = "date" if kind == "datetime" and are_whole_days(values) else kind
        kinds.append(kind)
    return naming.schema(
        found.get(index) or Column(names[index], kinds[index], (), has_blanks)
        for index, has_blanks in enumerate(np.isnan(matrix.min(axis=0)).tolist())
    ), matrix


def encode(table: Table, schema: Schema, is_used: NDArray[np.bool_] | None = None) -> NDArray[Any]:
    """Encode a table whose columns are those of the schema, in order.

    `is_used` marks the columns that a split asks about; by default, all.
    """
    is_short = len(table) <= FEW_ROWS and isinstance(table, pd.DataFrame)
    if is_short and (matrix := PlainRows(schema).encode_frame(table)) is not None:
        return matrix
    if schema.is_numeric and _holds_only_numbers(table):
        return _as_floats(table)
    matrix = np.empty(table.shape, order="F")
    for index, series in enumerate(_named_columns(table, schema.names)):
        column = schema[index]
        matters = is_used is None or bool(is_used[index])
        if column.is_categorical:
            matrix[:, index] = encode_categories(series, column, matters)
            continue
        try:
            matrix[:, index] = to_floats(series, column.kind, column.name)
        except WhytreeError:
            if not has_unknown_type(column, matters):
                raise
            matrix[:, index] = np.nan
    return matrix


def has_unknown_type(column: Column, is_used: bool) -> bool:
    """Whether training may have seen only blanks there, so that its type is just a guess."""
    return column.has_blanks and not is_used


def digest(matrix: NDArray[Any]) -> str:
    """A fingerprint by which to recognise the same encoded table again, in any order of rows."""
    canonical = np.where(np.isnan(matrix), np.nan, matrix + 0.0).astype("<f8", order="C")
    canonical.sort(axis=0)
    return hashlib.sha256(canonical.data).hexdigest()[:16]


def _named_columns(table: Table, names: list[str]) -> Iterator[pd.Series]:
    """Errors take a column's name from its series."""
    for name, series in zip(names, columns_of(table), strict=True):
        yield series if type(series.name) is str and series.name == name else series.rename(name)


def _holds_only_numbers(table: Table) -> bool:
    if isinstance(table, np.ndarray | SparseMatrix):
        return True
    return all(isinstance(each, np.dtype) and each.kind in "iuf" for each in table.dtypes.tolist())


def _as_floats(table: Table) -> NDArray[Any]:
    array = table.to_numpy() if isinstance(table, pd.DataFrame) else table
    return array if array.dtype in (np.float32, np.float64) else array.astype(np.float64)


def categorical_mask(chosen: Any, naming: Naming) -> NDArray[np.bool_]:
    names = naming.names
    mask = np.zeros(len(names), bool)
    if chosen is None or (isinstance(chosen, str) and chosen in ("from_dtype", "all")):
        return mask | (chosen == "all")
    if isinstance(chosen, str) or not isinstance(chosen, Iterable):
        raise WhytreeError(
            "invalid_setting",
            "categorical_features must be 'from_dtype', 'all', or a list of names, positions or "
            "booleans, not {value!r}.",
            value=chosen,
        )
    items = list(chosen)
    if items and all(isinstance(item, bool | np.bool_) for item in items):
        if len(items) != len(names):
            raise WhytreeError(
                "invalid_setting",
                "categorical_features has {n} booleans, but X has {n_columns} columns.",
                n=len(items),
                n_columns=len(names),
            )
        return np.array(items)
    for item in items:
        if isinstance(item, int | np.integer) and 0 <= item < len(names):
            mask[item] = True
        elif isinstance(item, str) or key_of(item) in (naming.keys or ()):
            mask[column_named(item, names, naming.keys)] = True
        else:
            raise WhytreeError(
                "no_such_column",
                "categorical_features holds {value!r}, but X has columns 0 to {last}.",
                value=item,
                last=len(names) - 1,
            )
    return mask
