"""From a table to a `Schema` and a matrix of numbers."""

import hashlib
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from whytree._table.categories import encode_categories, learn_categories
from whytree._table.frames import Table
from whytree._table.headers import Naming
from whytree._table.names import column_named, key_of
from whytree._table.schema import Column, Kind, Schema
from whytree._table.values import are_whole_days, arrays_of, kind_of, series_to_encode, to_floats


class Encoded(NamedTuple):
    """Stands in for X where the same rows are predicted many times."""

    matrix: NDArray[Any]


def learn_schema(table: Table, categorical_features: Any) -> tuple[Schema, NDArray[Any]]:
    """Find each column's type and encode it. A float array is used as it is, with no copy."""
    naming = Naming.of(table)
    names, forced = naming.names, categorical_mask(categorical_features, naming)

    if not forced.any() and (matrix := _as_numbers(table)) is not None:
        has_any = np.isnan(matrix.min())
        blanks = np.isnan(matrix).any(axis=0).tolist() if has_any else [False] * len(names)
        columns = [Column(name, "number", (), b) for name, b in zip(names, blanks, strict=True)]
        return naming.schema(columns), matrix

    matrix = np.empty(table.shape, order="F")
    found: dict[int, Column] = {}
    kinds: list[Kind] = []
    for index, (name, series) in enumerate(zip(names, series_to_encode(table, names), strict=True)):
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
    if schema.is_numeric and (matrix := _as_numbers(table)) is not None:
        return matrix
    matrix = np.empty(table.shape, order="F")
    for index, (column, series) in enumerate(
        zip(schema, series_to_encode(table, schema.names), strict=True)
    ):
        matters = is_used is None or bool(is_used[index])
        if column.is_categorical:
            matrix[:, index] = encode_categories(series, column, matters)
            continue
        try:
            matrix[:, index] = to_floats(series, column.kind, column.name)
        except ValueError:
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


def _as_numbers(table: Table) -> NDArray[Any] | None:
    if isinstance(table, pd.DataFrame):
        dtypes = (array.dtype for array in arrays_of(table))
        if not all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in dtypes):
            return None
        table = table.to_numpy()
    return table if table.dtype in (np.float32, np.float64) else table.astype(np.float64)


def categorical_mask(chosen: Any, naming: Naming) -> NDArray[np.bool_]:
    names = naming.names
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
        if isinstance(item, int | np.integer) and 0 <= item < len(names):
            mask[item] = True
        elif isinstance(item, str) or key_of(item) in (naming.keys or ()):
            mask[column_named(item, names, naming.keys)] = True
        else:
            raise ValueError(
                f"categorical_features holds {item!r}, but X has columns 0 to {len(names) - 1}."
            )
    return mask
