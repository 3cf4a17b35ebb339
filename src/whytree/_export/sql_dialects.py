"""What each database needs for its comparisons to be exactly those of `predict`.

sqlglot quotes every name and literal. This table holds the rest: types, collations and limits.
In a template, {0} stands for a cell.
"""

import math
import re
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from typing import Any, Literal

from sqlglot import exp

_MIB = 1 << 20


@dataclass(frozen=True)
class Dialect:
    name: str  # sqlglot's
    as_text: str = "CAST({0} AS STRING)"
    bytes_as_text: str | None = "CAST({0} AS STRING)"
    trimmed: str = "RTRIM({0})"  # of spaces only
    exact: str = "{0}"  # text that is compared code point by code point
    bits: tuple[str, ...] = ()  # false and true, where a bit as text is not a digit
    double: str = "{0}"  # a literal with an exponent is already a double in most databases
    double_type: str = "DOUBLE"
    time_types: dict[str, str] = field(default_factory=dict)
    try_cast: str = "CAST({0} AS {1})"  # NULL or an error for other text, but never a value
    try_time: str = ""  # where that differs for times
    # By kind of column: the cell in a form that compares as it does in `predict`, NULL for a blank.
    ordered: dict[str, str] = field(default_factory=dict)
    # By kind, where any text converts without an error: a test for text that should not.
    unreadable: dict[str, str] = field(default_factory=dict)
    has_booleans: bool = True
    greatest: str = "GREATEST"
    folds_to: Literal["lower", "upper"] | None = None  # else a name's case does not matter
    max_name_bytes: int = 1 << 16
    not_in_names: str = "\0"  # as in the brackets of a regular expression
    max_bytes: float = math.inf
    max_terms: float = math.inf  # names and constants in one expression

    def identifier(self, name: str) -> str:
        return exp.to_identifier(_without_nul(name), quoted=True).sql(self.name)

    def column(self, table: str, name: str) -> str:
        return self.identifier(name)

    def folded(self, name: str) -> str:
        """The name that the database keeps of one that is given without quotes."""
        if self.folds_to == "upper" and re.fullmatch(r"[A-Za-z_][\w$]*", name, re.ASCII):
            return name.upper()
        if self.folds_to == "lower" and re.fullmatch(r"[^\W\d][\w$]*", name):
            return name.encode().lower().decode()  # only A to Z
        return name

    def new_names(self, wanted: list[str]) -> list[str]:
        """Names for added columns, as close to these as is valid, and distinct."""
        valid = [self._valid_name(name, "") for name in wanted]
        same = str if self.folds_to else str.casefold
        names: list[str] = []
        taken: set[str] = set()
        as_asked = {same(name) for name, own in zip(wanted, valid, strict=True) if name == own}
        for asked, name in zip(wanted, valid, strict=True):
            number = len(names)
            while same(name) in taken or (name != asked and same(name) in as_asked):
                number += 1
                name = self._valid_name(asked, f"_{number}")
            names.append(name)
            taken.add(same(name))
        return names

    def _valid_name(self, name: str, ending: str) -> str:
        name = re.sub(f"[{self.not_in_names}]", "_", name)
        name = name.encode()[: self.max_name_bytes - len(ending)].decode(errors="ignore") + ending
        return name if self.folds_to else re.sub(r" $", "_", name)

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

    def moment(self, value: date | time, kind: str) -> str:
        return f"CAST('{value}' AS {self.time_types[kind]})"

    def as_kind(self, cell: str, kind: str) -> str:
        """A cell of any type as a number or a time. Other text gives NULL or an error."""
        if kind in self.unreadable:
            value = self.ordered.get(kind, "{0}").format(cell)
            return f"CASE WHEN NOT ({self.unreadable[kind].format(cell)}) THEN {value} END"
        if kind == "number":
            return self.try_cast.format(cell, self.double_type)
        return (self.try_time or self.try_cast).format(cell, self.time_types[kind])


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

    def moment(self, value: date | time, kind: str) -> str:
        if isinstance(value, time):
            return f"'{value.isoformat('microseconds')}'"
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        return f"'{_in_utc(moment).isoformat(' ', 'microseconds')}'"


class _MySql(Dialect):
    def moment(self, value: date | time, kind: str) -> str:
        return super().moment(_in_utc(value) if isinstance(value, datetime) else value, kind)


class _SqlServer(Dialect):
    def text(self, value: str) -> str:
        if value.endswith(" ") or "\\\n" in value or "\\\r" in value:
            raise ValueError(
                f"SQL Server cannot match {value!r} exactly: it ignores trailing spaces, and drops "
                "a backslash before a line break. Clean the values and fit again."
            )
        return exp.National(this=value).sql(self.name)


class _Substituting(Dialect):
    """Spark and Hive replace ${name} by a variable before they parse a query, even in quotes."""

    def text(self, value: str) -> str:
        return super().text(value).replace("${", "$\\{")

    def identifier(self, name: str) -> str:
        if "${" in name:
            raise ValueError(f"{self.name} takes the ${{ in {name!r} for a variable. Rename it.")
        return super().identifier(name)

    def _valid_name(self, name: str, ending: str) -> str:
        return super()._valid_name(name.replace("${", "_{"), ending)


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError(f"{text!r} holds a NUL character, which SQL cannot. Remove it and refit.")
    return text


def _in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def _times(naive: str, zoned: str, time_of_day: str | None = "TIME") -> dict[str, str]:
    types = {"date": "DATE", "datetime": naive, "utc_datetime": zoned}
    return types if time_of_day is None else {**types, "time": time_of_day}


def _for_moments(template: str) -> dict[str, str]:
    return dict.fromkeys(("date", "datetime", "utc_datetime"), template)


# SQLite keeps times as ISO 8601 text, which sorts in order once it is padded to microseconds. Its
# own functions keep only milliseconds and know only offsets like +01:00, so they get just minutes.
_SQLITE_MOMENT = (
    "SUBSTR(REPLACE(NULLIF({0}, ''), 'T', ' ') "
    "|| SUBSTR('0000-00-00 00:00:00.000000', LENGTH({0}) + 1), 1, 26)"
)
_SQLITE_UTC_MINUTE = (
    "STRFTIME('%Y-%m-%d %H:%M', SUBSTR({0}, 1, 16) || CASE "
    "WHEN {0} GLOB '*:*[+-]??' THEN SUBSTR({0}, -3) || ':00' "
    "WHEN {0} GLOB '*:*[+-]????' THEN SUBSTR({0}, -5, 3) || ':' || SUBSTR({0}, -2) "
    "ELSE LTRIM(SUBSTR({0}, 17), ':.0123456789') END)"
)
_SQLITE_SECONDS = "PRINTF(':%09.6f', (SUBSTR({0}, 17, 1) = ':') * SUBSTR({0}, 18, 9))"
_SQLITE_NOT_NAIVE = (
    "{0} <> '' AND ({0} NOT GLOB '????-??-??*' OR DATE({0}) IS NULL OR {0} GLOB '*:*[Z+-]*')"
)
# A MySQL TIMESTAMP shows in the session's zone. Its seconds since 1970 are the same in every one.
_MYSQL_UTC = (
    "CASE WHEN UNIX_TIMESTAMP({0}) > 0 THEN CAST('1970-01-01' AS DATETIME(6)) "
    "+ INTERVAL UNIX_TIMESTAMP({0}) SECOND ELSE CAST({0} AS DATETIME(6)) END"
)


def _not_like(pattern: str) -> str:
    return f"CONVERT({{0}} USING utf8mb4) NOT REGEXP '^ *{pattern} *$'"


_DIALECTS = [
    _Sqlite(
        "sqlite",
        as_text="CAST({0} AS TEXT)",
        bytes_as_text="CAST({0} AS TEXT)",
        exact="{0} COLLATE BINARY",
        time_types=_times("TEXT", "TEXT", "TEXT"),
        ordered={
            "number": "CAST(NULLIF({0}, '') AS REAL)",
            **_for_moments(_SQLITE_MOMENT),
            "utc_datetime": f"{_SQLITE_UTC_MINUTE} || {_SQLITE_SECONDS}",
            "time": "SUBSTR(NULLIF({0}, '') || SUBSTR('00:00:00.000000', LENGTH({0}) + 1), 1, 15)",
        },
        unreadable={
            "number": "NULLIF({0}, '') <> CAST({0} AS NUMERIC)",
            **_for_moments(_SQLITE_NOT_NAIVE),
            "utc_datetime": "{0} <> '' AND ({0} NOT GLOB '????-??-??*' OR "
            f"{_SQLITE_UTC_MINUTE} IS NULL)",
            "time": "{0} <> '' AND ({0} NOT GLOB '??:??*' OR TIME({0}) IS NULL)",
        },
        has_booleans=False,
        greatest="MAX",
        max_bytes=1_000_000_000,
    ),
    Dialect(
        "duckdb",
        as_text="CAST({0} AS VARCHAR)",
        bytes_as_text="CASE WHEN TYPEOF({0}) = 'BLOB' THEN DECODE(TRY_CAST({0} AS BLOB)) "
        "ELSE CAST({0} AS VARCHAR) END",
        trimmed="RTRIM({0}, ' ')",
        exact='{0} COLLATE "binary"',
        time_types=_times("TIMESTAMP", "TIMESTAMPTZ"),
        try_cast="TRY_CAST({0} AS {1})",
        try_time="TRY_CAST(CAST({0} AS VARCHAR) AS {1})",
        ordered={
            "number": "NULLIF(CAST({0} AS DOUBLE), 'NaN')",
            "date": "CAST({0} AS TIMESTAMP)",
            # A cast from nanoseconds would round, where `predict` cuts short, as parsing does.
            "datetime": "CAST(CAST({0} AS VARCHAR) AS TIMESTAMP)",
            "utc_datetime": "CAST(CAST({0} AS VARCHAR) AS TIMESTAMPTZ)",
            "time": "CAST(CAST({0} AS VARCHAR) AS TIME)",
        },
    ),
    Dialect(
        "postgres",
        as_text="CAST({0} AS TEXT)",
        bytes_as_text="CASE WHEN CAST(PG_TYPEOF({0}) AS TEXT) = 'bytea' THEN "
        "CONVERT_FROM(CAST(CAST({0} AS TEXT) AS BYTEA), 'UTF8') ELSE CAST({0} AS TEXT) END",
        exact='{0} COLLATE "C"',
        double="CAST({0} AS DOUBLE PRECISION)",
        double_type="DOUBLE PRECISION",
        try_time="CASE WHEN CAST({0} AS TEXT) ~ '[0-9]' THEN CAST({0} AS {1}) END",
        time_types=_times("TIMESTAMP", "TIMESTAMPTZ"),
        ordered={
            "number": "NULLIF(CAST({0} AS DOUBLE PRECISION), 'NaN')",
            **_for_moments("CAST({0} AS TIMESTAMP)"),
            "utc_datetime": "CAST({0} AS TIMESTAMPTZ)",
            "time": "CAST({0} AS TIME)",
        },
        folds_to="lower",
        max_name_bytes=63,
        max_bytes=1024 * _MIB,
    ),
    _MySql(
        "mysql",
        as_text="CONVERT({0} USING utf8mb4)",
        bytes_as_text="CONVERT({0} USING utf8mb4)",
        exact="CAST({0} AS BINARY)",
        bits=("X'00'", "X'01'"),
        time_types=_times("DATETIME(6)", "DATETIME(6)", "TIME(6)"),
        ordered={
            **_for_moments("CAST({0} AS DATETIME(6))"),
            "utc_datetime": _MYSQL_UTC,
            "time": "CAST({0} AS TIME(6))",
        },
        unreadable={
            "number": _not_like("[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?"),
            **_for_moments(_not_like("[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}([ T][0-9:.]+)?")),
            "time": _not_like("[0-9]{{2}}:[0-9:.]+"),
        },
        max_name_bytes=64,
        not_in_names="\0\U00010000-\U0010ffff",
        max_bytes=16 * _MIB,  # MariaDB's default max_allowed_packet; MySQL's is larger
    ),
    _SqlServer(
        "tsql",
        as_text="CAST({0} AS NVARCHAR(MAX))",
        bytes_as_text=None,
        trimmed="{0}",  # as it always compares so
        exact="{0} COLLATE Latin1_General_100_BIN2",
        double_type="FLOAT",
        time_types=_times("DATETIME2", "DATETIMEOFFSET"),
        try_cast="TRY_CAST({0} AS {1})",
        has_booleans=False,
        max_name_bytes=128,
        max_terms=65_535,
    ),
    _Substituting(
        "spark",
        exact="CAST(CAST({0} AS BINARY) AS STRING)",  # which sheds a collation, in every version
        double="CAST({0} AS DOUBLE)",
        time_types=_times("TIMESTAMP", "TIMESTAMP", None),
        ordered={"number": "NANVL(CAST({0} AS DOUBLE), NULL)"},
    ),
    _Substituting(
        "hive",
        double="CAST({0} AS DOUBLE)",
        time_types=_times("TIMESTAMP", "TIMESTAMP", None),
        ordered={"number": "IF(CAST({0} AS STRING) = 'NaN', NULL, {0})"},
        max_name_bytes=128,
        not_in_names="\0.:",
    ),
    Dialect(
        "bigquery",
        trimmed="RTRIM({0}, ' ')",
        exact="COLLATE({0}, '')",
        double_type="FLOAT64",
        time_types=_times("DATETIME", "TIMESTAMP"),
        try_cast="SAFE_CAST({0} AS {1})",
        ordered={"number": "IF(IS_NAN({0}), NULL, {0})"},
        max_name_bytes=300,
        not_in_names=r"^\w &%=+:'<>#|-",
        max_bytes=1_000_000,
    ),
    Dialect(
        "snowflake",
        as_text="CAST({0} AS VARCHAR)",
        bytes_as_text=None,
        exact="COLLATE({0}, 'utf8')",
        double="CAST({0} AS DOUBLE)",
        time_types=_times("TIMESTAMP_NTZ", "TIMESTAMP_TZ"),
        ordered={
            "number": "NULLIF(CAST({0} AS DOUBLE), CAST('NaN' AS DOUBLE))",
            "datetime": "DATE_TRUNC('MICROSECOND', CAST({0} AS TIMESTAMP_NTZ))",
            "utc_datetime": "DATE_TRUNC('MICROSECOND', CAST({0} AS TIMESTAMP_TZ))",
        },
        folds_to="upper",
        max_name_bytes=255,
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
