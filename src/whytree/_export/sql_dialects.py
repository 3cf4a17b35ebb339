"""What each database needs for its comparisons to be exactly those of `predict`.

This table holds types, collations and limits. In a template, {0} stands for a cell.
"""

from whytree._export.sql_syntax import Dialect, MySql, Sqlite, SqlServer, Substituting

_MIB = 1 << 20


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
_MYSQL_TEXT = "CONVERT({0} USING utf8mb4)"
_MYSQL_MOMENT, _MYSQL_OFFSET = "[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}([ T][0-9:.]+)?", "[-+]..:.."
# Casts ignore the zone in text. A TIMESTAMP shows in the session's zone, but its seconds since 1970
# are the same in every one.
_MYSQL_UTC = (
    f"CASE WHEN {_MYSQL_TEXT} REGEXP '{_MYSQL_OFFSET}$' THEN SUBTIME("
    "CAST(LEFT({0}, LENGTH({0}) - 6) AS DATETIME(6)), REPLACE(RIGHT({0}, 6), '+', '')) "
    "WHEN RIGHT({0}, 1) <> 'Z' AND UNIX_TIMESTAMP({0}) > 0 "
    "THEN CAST('1970-01-01' AS DATETIME(6)) + INTERVAL UNIX_TIMESTAMP({0}) SECOND "
    "ELSE CAST(REPLACE({0}, 'Z', '') AS DATETIME(6)) END"
)


def _not_like(pattern: str) -> str:
    return f"{_MYSQL_TEXT} NOT REGEXP '^ *{pattern} *$'"


DIALECTS = [
    Sqlite(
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
        concatenation=("", "||"),
        text_from="SUBSTR({0}, {1})",
        max_bytes=1_000_000_000,
    ),
    Dialect(
        "duckdb",
        as_text="CAST({0} AS VARCHAR)",
        bytes_as_text="CASE WHEN TYPEOF({0}) = 'BLOB' THEN DECODE(TRY_CAST({0} AS BLOB)) "
        "ELSE CAST({0} AS VARCHAR) END",
        number_as_text="CASE WHEN STARTS_WITH(TYPEOF({0}), 'DECIMAL') THEN "
        r"REGEXP_REPLACE(CAST({0} AS VARCHAR), '([.][0-9]+?)0*$', '\1') "
        "ELSE CAST({0} AS VARCHAR) END",
        trimmed="RTRIM({0}, ' ')",
        exact='{0} COLLATE "binary"',
        time_types=_times("TIMESTAMP", "TIMESTAMPTZ"),
        try_cast="TRY_CAST({0} AS {1})",
        try_time="CASE WHEN REGEXP_FULL_MATCH(CAST({0} AS VARCHAR), '{2} *') "
        "THEN TRY_CAST(CAST({0} AS VARCHAR) AS {1}) END",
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
        number_as_text="CASE WHEN CAST(PG_TYPEOF({0}) AS TEXT) ~ '^(numeric|real|double)' THEN "
        "CAST(TRIM_SCALE(CAST(CAST({0} AS TEXT) AS NUMERIC)) AS TEXT) ELSE CAST({0} AS TEXT) END",
        exact='{0} COLLATE "C"',
        double="CAST({0} AS DOUBLE PRECISION)",
        double_type="DOUBLE PRECISION",
        try_time="CASE WHEN CAST(PG_TYPEOF({0}) AS TEXT) ~ '^(date|time)' "
        "OR CAST({0} AS TEXT) ~ '^{2} *$' THEN CAST({0} AS {1}) END",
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
    MySql(
        "mysql",
        as_text=_MYSQL_TEXT,
        bytes_as_text=_MYSQL_TEXT,
        number_as_text=f"CASE WHEN CHARSET({{0}}) = 'binary' AND {_MYSQL_TEXT} REGEXP '[.][0-9]+$' "
        f"THEN TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM {_MYSQL_TEXT})) "
        f"ELSE {_MYSQL_TEXT} END",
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
            **_for_moments(_not_like(_MYSQL_MOMENT)),
            "utc_datetime": _not_like(f"{_MYSQL_MOMENT}(Z|{_MYSQL_OFFSET})?"),
            "time": _not_like("[0-9]{{2}}:[0-9:.]+"),
        },
        max_name_bytes=64,
        not_in_names="\0\U00010000-\U0010ffff",
        max_bytes=16 * _MIB,  # MariaDB's default max_allowed_packet; MySQL's is larger
    ),
    SqlServer(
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
        max_nesting=5,
    ),
    Substituting(
        "spark",
        exact="CAST(CAST({0} AS BINARY) AS STRING)",  # which sheds a collation, in every version
        double="CAST({0} AS DOUBLE)",
        time_types=_times("TIMESTAMP", "TIMESTAMP", None),
        ordered={"number": "NANVL(CAST({0} AS DOUBLE), NULL)"},
    ),
    Substituting(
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
    for dialect in DIALECTS:
        if dialect.name == _ALIASES.get(wanted, wanted):
            return dialect
    known = ", ".join(dialect.name for dialect in DIALECTS)
    raise ValueError(f"There is no SQL dialect {name!r}. There are: {known}.")
