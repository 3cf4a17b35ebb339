"""Whatever a user passes as X, as a numeric array, a sparse matrix or a pandas data frame."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.utils import check_array

from whytree._table.names import key_of
from whytree._table.schema import Schema
from whytree._table.sparse import SparseMatrix
from whytree._wording.findings import WhytreeError

Table: TypeAlias = Any  # np.ndarray of numbers, SparseMatrix or pd.DataFrame


def as_table(X: Any, schema: Schema | None = None) -> Table:
    """The input is never modified. A `schema` gives the order in which to put a dict's keys."""
    if isinstance(X, SparseMatrix):
        return X
    if issparse(X):
        if X.ndim == 2 and 0 not in X.shape and X.dtype.kind != "c":
            return SparseMatrix.of(X)
        X = X.toarray()  # to be refused like any such array
    if isinstance(X, pd.Series) and schema and _in_order(X.index, schema):
        X = X.to_dict()  # one row of a data frame
    is_rows = isinstance(X, list | tuple) and len(X) > 0
    if is_rows and not isinstance(X[0], Mapping) and (fields := _fields_of(X[0])):
        X = _from_records(X, fields, schema)
    if isinstance(X, Mapping) or (is_rows and isinstance(X[0], Mapping)):
        X = _from_dicts(X, schema)
    elif not isinstance(X, np.ndarray | pd.DataFrame):
        X = _from_library(X)
    if not isinstance(X, pd.DataFrame):
        return _from_array(X)

    if 0 in X.shape:
        raise WhytreeError(
            "empty_table",
            "X has {n_rows} rows and {n_columns} columns; it needs one of each.",
            n_rows=len(X),
            n_columns=X.shape[1],
        )
    if not X.columns.is_unique:
        repeated = list(X.columns[X.columns.duplicated()].unique())
        raise WhytreeError(
            "duplicate_column", "X has more than one column named {columns:some}.", columns=repeated
        )
    return X


def as_series(values: Any) -> Any:
    """A series of polars or Arrow as one of pandas. Anything else is returned as it is."""
    if isinstance(values, np.ndarray | pd.Series):
        return values
    series = nw.from_native(values, series_only=True, pass_through=True)
    return _to_pandas(series) if isinstance(series, nw.Series) else values


def columns_of(table: Table) -> Iterator[pd.Series]:
    if isinstance(table, pd.DataFrame):
        return (series for _, series in table.items())
    return map(pd.Series, np.asarray(table).T)


def made_dense(table: Table) -> Table:
    return np.asarray(table) if isinstance(table, SparseMatrix) else table


def take_rows(table: Table, rows: Any) -> Table:
    return table.iloc[rows] if isinstance(table, pd.DataFrame) else table[rows]


def _in_order(given: Collection[Any], schema: Schema) -> list[Any] | None:
    """The given names in the schema's order, if they are just those of its columns."""
    by_key = {key_of(name): name for name in given}
    for wanted in (schema.names, schema.keys or ()):
        if len(given) == len(wanted) and by_key.keys() == set(wanted):
            return [by_key[key] for key in wanted]
    return None


def _fields_of(row: Any) -> list[Any]:
    """The names in a named tuple, a row of a data frame, or a database's row."""
    return list(row.keys() if hasattr(row, "keys") else getattr(row, "_fields", ()))


def _from_records(rows: Any, fields: list[Any], schema: Schema | None) -> Any:
    """The rows as dicts, if their fields really name columns. Else they go by position."""
    # A slice of a series is numbered by where it lies, and `itertuples` makes up names such as _1.
    are_names = all(isinstance(name, str) and not name.startswith("_") for name in fields)
    if not (are_names if schema is None else _in_order(fields, schema)):
        return rows
    records = [dict(zip(_fields_of(row), row, strict=False)) for row in rows]
    is_whole = len(records[0]) == len(fields) and all(
        r.keys() == records[0].keys() for r in records
    )
    return records if is_whole else rows


def _from_dicts(X: Any, schema: Schema | None) -> pd.DataFrame:
    try:
        is_one_row = isinstance(X, Mapping) and all(np.ndim(value) == 0 for value in X.values())
        frame = pd.DataFrame([X] if is_one_row else dict(X) if isinstance(X, Mapping) else list(X))
    except (ValueError, TypeError, AttributeError) as error:
        raise _not_a_table(error) from None
    order = schema and _in_order(frame.columns.tolist(), schema)
    return frame[order] if order else frame


def _not_a_table(error: Exception) -> WhytreeError:
    return WhytreeError(
        "not_a_table", "The data is not a table that a tree can use. {reason}", reason=str(error)
    )


def _from_library(X: Any) -> Any:
    frame = nw.from_native(X, pass_through=True)
    is_one_column = len(getattr(X, "shape", ())) == 1
    if frame is X and hasattr(X, "__arrow_c_stream__") and not is_one_column:  # a record batch
        frame = nw.from_arrow(X, backend="pyarrow")
    if isinstance(frame, nw.LazyFrame):
        raise WhytreeError("lazy_table", "X is a lazy table. Collect it first.")
    if isinstance(frame, nw.DataFrame):
        return pd.DataFrame({series.name: _to_pandas(series) for series in frame.iter_columns()})
    try:  # as objects, a list's numbers stay numbers beside its text
        return np.array(X, dtype=object) if isinstance(X, list | tuple) else np.asarray(X)
    except ValueError as error:
        raise _not_a_table(error) from None


def _to_pandas(series: Any) -> pd.Series:
    """Convert by way of NumPy, since polars' own conversion needs pyarrow."""
    dtype = series.dtype
    if dtype == nw.Enum or (dtype == nw.Categorical and nw.is_ordered_categorical(series)):
        levels = dtype.categories if dtype == nw.Enum else series.cat.get_categories().to_list()
        values = pd.Categorical(series.to_list(), list(levels), ordered=True)
    elif isinstance(dtype, nw.Datetime) and dtype.time_zone:
        naive = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
        values = pd.DatetimeIndex(naive.to_numpy()).tz_localize("UTC")
    elif dtype.is_integer() and series.null_count():
        values = pd.array(series.to_list(), "Int64" if dtype.is_signed_integer() else "UInt64")
    elif dtype.is_integer() or dtype.is_float() or dtype in (nw.Date, nw.Datetime, nw.Duration):
        values = series.to_numpy()
    else:
        values = pd.array(series.to_list(), object)
    return pd.Series(values, name=series.name or None)


def _from_array(array: Any) -> Table:
    if array.dtype.names:
        return pd.DataFrame(array)
    if np.ma.is_masked(array):
        array = np.where(array.mask, np.array(None), array.data.astype(object))
    if array.ndim != 2 or not array.size or array.dtype.kind == "c" or type(array) is np.matrix:
        if array.ndim == 1 and array.size and np.ndim(array[0]):
            raise WhytreeError("ragged_row", "The rows of X are not all of the same length.")
        try:
            check_array(array, dtype=None, ensure_all_finite=False)  # raises, in familiar words
        except (ValueError, TypeError) as error:
            raise _not_a_table(error) from None
    return np.asarray(array) if array.dtype.kind in "iuf" else pd.DataFrame(array)
