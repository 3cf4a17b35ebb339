"""What each database needs for its comparisons to be exactly those of `predict`.

sqlglot quotes every name and literal. This table holds the rest: types, collations and limits.
"""

import math
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field
from datetime import date, datetime, time
from typing import Any

from sqlglot import exp

from whytree._table.schema import Column

_MIB = 1 << 20


@dataclass(frozen=True)
class Dialect:
    name: str  # sqlglot's
    exact_text: str = "{}"  # a text column, compared code point by code point
    double: str = "{}"  # a literal with an exponent is already a double in most databases
    has_booleans: bool = True
    greatest: str = "GREATEST"
    time_types: dict[str, str] = field(default_factory=dict)
    max_bytes: float = math.inf
    max_terms: float = math.inf  # names and constants in one expression

    def identifier(self, name: str) -> str:
        return exp.to_identifier(_without_nul(name), quoted=True).sql(self.name)

    def column(self, table: str, name: str) -> str:
        return self.identifier(name)

    def literal(self, value: Any) -> str:
        if isinstance(value, bool):
            return str(value).upper() if self.has_booleans else str(int(value))
        if isinstance(value, int):
            return str(value)
        if isinstance(value, float):
            return self.number(value)
        return self.text(_without_nul(value))

    def text(self, value: str) -> str:
        return exp.Literal.string(value).sql(self.name)

    def number(self, value: float) -> str:
        text = repr(value).removesuffix(".0")
        return self.double.format(text if "e" in text else f"{text}e0")

    def ordered(self, column: Column, cell: str) -> str:
        """The cell in a form that compares in order."""
        return cell

    def threshold(self, column: Column, number: float) -> str:
        if column.kind == "number":
            return self.number(number)
        value = column.decode(number)
        kind = "datetime" if column.kind == "date" and isinstance(value, datetime) else column.kind
        if kind not in self.time_types:
            raise ValueError(
                f"Column {column.name!r} holds a {kind}, which cannot be exported to {self.name}. "
                "Convert it to a number, such as seconds, and fit again."
            )
        text = str(value).removesuffix("+00:00") if self.name == "mysql" else str(value)
        return f"CAST('{text}' AS {self.time_types[kind]})"


class _Sqlite(Dialect):
    def column(self, table: str, name: str) -> str:
        # Unqualified, a quoted name that matches no column is silently taken as a string.
        return f"{table}.{self.identifier(name)}"

    def number(self, value: float) -> str:
        """SQLite reads about one decimal in a thousand as the neighbouring double."""
        text = super().number(value)
        with closing(sqlite3.connect(":memory:")) as connection:
            if connection.execute(f"SELECT {text}").fetchone()[0] == value:
                return text
        mantissa, power = math.frexp(value)
        text, power = f"CAST({int(mantissa * 2**53)} AS REAL)", power - 53
        while power:  # scaling by powers of two is exact
            step = min(abs(power), 62)
            text += f" {'*' if power > 0 else '/'} {2**step}"
            power -= step if power > 0 else -step
        return f"({text})"

    def ordered(self, column: Column, cell: str) -> str:
        if column.kind == "utc_datetime":
            return f"JULIANDAY({cell})"
        # Dates are ISO 8601 text, which sorts in order. A shorter form is a prefix of a longer.
        return (
            cell
            if column.kind in ("number", "time")
            else f"SUBSTR(REPLACE({cell}, 'T', ' '), 1, 26)"
        )

    def threshold(self, column: Column, number: float) -> str:
        value = column.decode(number)
        if isinstance(value, time):
            return f"'{value.isoformat('microseconds')}'"
        if not isinstance(value, date):
            return super().threshold(column, number)
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        text = f"'{moment.isoformat(' ', 'microseconds')}'"
        return f"JULIANDAY({text})" if column.kind == "utc_datetime" else text


class _SqlServer(Dialect):
    def text(self, value: str) -> str:
        if value.endswith(" ") or "\\\n" in value or "\\\r" in value:
            raise ValueError(
                f"SQL Server cannot match {value!r} exactly: it ignores trailing spaces, and drops "
                "a backslash before a line break. Clean the values and fit again."
            )
        return exp.National(this=value).sql(self.name)


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError(f"{text!r} holds a NUL character, which SQL cannot. Remove it and refit.")
    return text


def _times(naive: str, zoned: str, time_of_day: str | None = "TIME") -> dict[str, str]:
    types = {"date": "DATE", "datetime": naive, "utc_datetime": zoned}
    return types if time_of_day is None else {**types, "time": time_of_day}


_DIALECTS = [
    _Sqlite(
        "sqlite",
        exact_text="{} COLLATE BINARY",
        has_booleans=False,
        greatest="MAX",
        max_bytes=1_000_000_000,
    ),
    Dialect(
        "duckdb",
        exact_text='CAST({} AS VARCHAR) COLLATE "binary"',
        time_types=_times("TIMESTAMP", "TIMESTAMPTZ"),
    ),
    Dialect(
        "postgres",
        exact_text='CAST({} AS TEXT) COLLATE "C"',
        double="CAST({} AS DOUBLE PRECISION)",
        time_types=_times("TIMESTAMP", "TIMESTAMPTZ"),
        max_bytes=1024 * _MIB,
    ),
    Dialect(
        "mysql",
        exact_text="CAST(CONVERT({} USING utf8mb4) AS BINARY)",
        time_types=_times("DATETIME(6)", "DATETIME(6)", "TIME(6)"),
        max_bytes=16 * _MIB,  # MariaDB's default max_allowed_packet; MySQL's is larger
    ),
    _SqlServer(
        "tsql",
        exact_text="CAST({} AS NVARCHAR(MAX)) COLLATE Latin1_General_100_BIN2",
        has_booleans=False,
        time_types=_times("DATETIME2", "DATETIMEOFFSET"),
        max_terms=65_535,
    ),
    Dialect(
        "spark", double="CAST({} AS DOUBLE)", time_types=_times("TIMESTAMP", "TIMESTAMP", None)
    ),
    Dialect("hive", double="CAST({} AS DOUBLE)", time_types=_times("TIMESTAMP", "TIMESTAMP", None)),
    Dialect(
        "bigquery",
        exact_text="COLLATE({}, '')",
        time_types=_times("DATETIME", "TIMESTAMP"),
        max_bytes=1_000_000,
    ),
    Dialect(
        "snowflake",
        exact_text="COLLATE({}, 'utf8')",
        double="CAST({} AS DOUBLE)",
        time_types=_times("TIMESTAMP_NTZ", "TIMESTAMP_TZ"),
    ),
]
_ALIASES = {"postgresql": "postgres", "mariadb": "mysql", "sqlserver": "tsql", "mssql": "tsql"}


def find_dialect(name: str) -> Dialect:
    wanted = str(name).lower().replace(" ", "")
    for dialect in _DIALECTS:
        if dialect.name == _ALIASES.get(wanted, wanted):
            return dialect
    known = ", ".join(dialect.name for dialect in _DIALECTS)
    raise ValueError(f"There is no SQL dialect {name!r}. There are: {known}.")
