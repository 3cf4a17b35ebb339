"""A column of every type that `fit` takes, and the trips that change a column's type."""

import datetime as dt
import enum
import io
import json
import sqlite3
import uuid
from contextlib import closing
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl


class Grade(str, enum.Enum):  # noqa: UP042  (whose `str` is not its value)
    A, B, C = "a", "b", "c"


MOMENTS = ["2024-01-01 00:00:00.000", "2024-01-01 08:30:00.001", "2024-01-01 08:30:00.002"]
VALUES = {
    "words": ["sun", "rain", "晴"],
    "padded": ["ab   ", "abcde", "c    "],
    "digits": ["1", "2", "10"],
    "zeros": ["02134", "94110", "00501"],
    "decimals_as_text": ["1.50", "2.25", "3.00"],
    "truths_as_text": ["true", "false"],
    "days_as_text": ["2024-01-01", "2024-01-02", "2024-03-01"],
    "zones_as_text": ["2024-01-01T10:00:00Z", "2024-01-02T10:00:00+0100"],
    "mixed": pd.Series([1, "1", "x", 2.5], dtype=object),
    "bytes": [b"sun", b"it's", "晴".encode()],
    "enums": pd.Series(list(Grade), dtype=object),
    "uuids": [uuid.UUID(int=n) for n in range(3)],
    "truths": [True, False],
    "bits": [0, 1],
    "integers": [1, 2, 30],
    "long": [20240101, 20240102, 20240103],
    "huge": [2**60, 2**60 + 1024, 2**61],
    "fractions": [0.3, 0.7, 1 / 3],
    "vast": [1e20, 1e22, 3e25],
    "singles": np.array([0.1, 0.7, 2.5], "f4"),
    "decimals": [Decimal("1.10"), Decimal("2"), Decimal("2.25")],
    "infinite": [-np.inf, 1.0, np.inf],
    "dates": [dt.date(2024, 1, 1), dt.date(2024, 1, 2), dt.date(2199, 12, 31)],
    "days": pd.to_datetime(["2024-01-01", "2024-01-02", "2024-03-01"]),
    "moments": pd.to_datetime(MOMENTS),
    "nanoseconds": pd.to_datetime([f"2024-01-01 08:00:00.00000{n}700" for n in (1, 2, 3)]),
    "zoned": pd.to_datetime(MOMENTS).tz_localize("Asia/Kolkata"),
    "clocks": [dt.time(8), dt.time(8, 30), dt.time(8, 30, 0, 1000)],
    "spans": pd.to_timedelta(["1h", "2h", "3 days"]),
    "months": pd.period_range("2024-01", periods=3, freq="M"),
    "bands": pd.cut([1, 6, 11], [0, 5, 10, 15]),
    "levels": pd.Categorical([3, 1, 2], [3, 1, 2], ordered=True),
}


def typed_table(names, seed, blanks, n_rows=90):
    """Every column moves the target, so that a tree has to read each one rightly."""
    rng = np.random.default_rng(seed)
    columns, signal = {}, np.zeros(n_rows, int)
    for name in names:
        values = pd.Series(VALUES[name])
        drawn = rng.integers(-1 if blanks else 0, len(values), n_rows)
        if blanks and values.dtype.kind in "iub":
            values = values.convert_dtypes()
        columns[name] = pd.Series(values.array.take(drawn, allow_fill=True), dtype=values.dtype)
        signal += np.where((drawn == 1) & (name == "mixed"), 0, drawn)
    return pd.DataFrame(columns), signal % 4


def cells(series):
    return [None if pd.isna(value) else value for value in series.astype(object)]


def through_sqlite(X):
    rows = zip(*(cells(X[name]) for name in X), strict=True)
    kept = (int, float, str, bytes, type(None))
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(f"CREATE TABLE t ({', '.join(X)})")
        connection.executemany(
            f"INSERT INTO t VALUES ({', '.join('?' * X.shape[1])})",
            [[v if isinstance(v, kept) else str(v) for v in row] for row in rows],
        )
        return pd.read_sql("SELECT * FROM t", connection)


def through_csv(X, **options):
    return pd.read_csv(io.StringIO(X.to_csv(index=False)), skip_blank_lines=False, **options)


def as_json(X, date_format):
    text = X.to_json(orient="records", date_format=date_format, default_handler=str)
    return json.loads(text)


def each_column(cast):
    def trip(X):
        changed = X.copy()
        for name in X:
            try:
                changed[name] = cast(X[name])
            except (
                TypeError,
                ValueError,
                ArithmeticError,
                NotImplementedError,
            ):  # not for this type
                continue
        return changed

    return trip


def numbers_as(dtype):
    return each_column(lambda s: s.astype(dtype) if s.dtype.kind in "iufb" else s)


TRIPS = {
    "csv": through_csv,
    "csv as text": lambda X: through_csv(X, dtype=str, keep_default_na=False),
    "csv by polars": lambda X: pl.read_csv(X.to_csv(index=False).encode(), try_parse_dates=True),
    "json": lambda X: as_json(X, "iso"),
    "json by pandas": lambda X: pd.read_json(
        io.StringIO(X.to_json(date_format="iso", default_handler=str)), convert_dates=False
    ),
    "json with epochs": lambda X: as_json(X, "epoch"),
    "parquet": each_column(
        lambda s: pd.read_parquet(io.BytesIO(s.to_frame().to_parquet()))[s.name]
    ),
    "sqlite": through_sqlite,
    "str": each_column(lambda s: [str(value) for value in s.astype(object)]),
    "object": lambda X: X.astype(object),
    "category": lambda X: X.astype("category"),
    "float64": numbers_as("float64"),
    "float32": numbers_as("float32"),
    "Int64": each_column(
        lambda s: (
            pd.to_numeric(s).astype("Int64") if s.name != "months" and s.dtype.kind in "Ofb" else s
        )
    ),
    "another zone": each_column(lambda s: s.dt.tz_convert("UTC") if hasattr(s.dtype, "tz") else s),
    "stripped": each_column(lambda s: s.str.rstrip() if s.name == "padded" else s),
}
