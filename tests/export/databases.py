"""Loading a data frame into a real database and running a query on it.

Text columns get a case-insensitive collation where the database has one, as many real ones do.
PostgreSQL and MariaDB are found through the variables that `.ci/run` sets.
"""

import os
import sqlite3
from contextlib import closing

import duckdb
import pandas as pd
import psycopg
import pymysql

from tests.support import need

TYPES = {
    "sqlite": {"text": "TEXT COLLATE NOCASE", "M": "TEXT", "f": "REAL"},
    "duckdb": {"text": "VARCHAR COLLATE NOCASE"},
    "postgres": {"text": "TEXT COLLATE ignore_case", "float32": "REAL"},
    "mysql": {"text": "TEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci", "M": "DATETIME(6)"},
}
USUAL = {
    "f": "DOUBLE PRECISION",
    "float32": "FLOAT",
    "i": "BIGINT",
    "b": "BOOLEAN",
    "M": "TIMESTAMP",
}


def connect(dialect):
    if dialect in ("sqlite", "duckdb"):
        return (sqlite3 if dialect == "sqlite" else duckdb).connect(":memory:")
    variable = f"WHYTREE_TEST_{dialect.upper()}_PORT"
    need(variable in os.environ, f"a {dialect} server on loopback, at ${variable}")
    address = {"host": "127.0.0.1", "port": int(os.environ[variable]), "user": "whytree"}
    if dialect == "mysql":
        return pymysql.connect(**address, database="whytree", charset="utf8mb4")
    connection = psycopg.connect(**address, dbname="postgres", options="-c jit=off")
    connection.execute(
        "CREATE COLLATION pg_temp.ignore_case "
        "(provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
    )
    return connection


def run_query(dialect, table, query):
    """The query's added columns, for a data frame as a temporary table named `data`."""
    types = USUAL | TYPES[dialect]
    declared = {
        name: types.get(str(dtype), types.get(dtype.kind, types["text"]))
        for name, dtype in table.dtypes.items()
    }
    rows = [
        [None if pd.isna(v) else str(v) if isinstance(v, pd.Timestamp) else v for v in row]
        for row in table.astype(object).to_numpy().tolist()
    ]
    return run_rows(dialect, declared, rows, query)


def run_rows(dialect, declared, rows, query, before=(), after=()):
    """The same for rows in columns of `declared` types, with statements around their loading."""
    quote = "`" if dialect == "mysql" else '"'
    columns = ", ".join(
        f"{quote}{name.replace(quote, 2 * quote)}{quote} {type_name}"
        for name, type_name in (declared | {"position": "BIGINT"}).items()
    ).replace("ignore_case", "pg_temp.ignore_case")
    marks = ", ".join(["?" if dialect in ("sqlite", "duckdb") else "%s"] * (len(declared) + 1))
    options = " CHARACTER SET utf8mb4" if dialect == "mysql" else ""
    with closing(connect(dialect)) as connection:
        cursor = connection.cursor()
        for statement in before:
            cursor.execute(statement)
        cursor.execute(f"CREATE TEMPORARY TABLE data ({columns}){options}")
        cursor.execute(
            f"INSERT INTO data VALUES {', '.join([f'({marks})'] * len(rows))}",
            [value for position, row in enumerate(rows) for value in (*row, position)],
        )
        for statement in after:
            cursor.execute(statement)
        # The driver would need pytz to fetch a zoned column of DuckDB's.
        added = query.replace("  *,", f"  {', '.join(['position'] * (len(declared) + 1))},", 1)
        cursor.execute((added if dialect == "duckdb" else query) + " ORDER BY position")
        found = pd.DataFrame(list(cursor.fetchall()), columns=[d[0] for d in cursor.description])
    return found.iloc[:, len(declared) + 1 :]
