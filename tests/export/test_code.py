"""Exported SQL and Python give the same answers as `predict`."""

import ast
import datetime as dt
import sys

import numpy as np
import pandas as pd
import pytest
import sqlglot

from tests.export.databases import run_query
from tests.support import CLASSIFIERS, LEARNERS, column, fitted_on_random, probing_rows
from whytree import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ID3Classifier,
    export_python,
    export_sql,
)

RUN = ["python", "sqlite", "duckdb", "postgres", "mysql"]
everywhere = pytest.mark.parametrize("where", RUN)


def assert_same_answers(where, model, rows):
    has_classes = hasattr(model, "classes_")
    if where == "python":
        module, records = {}, rows.to_dict("records")
        exec(export_python(model), module)
        predicted = [module["predict"](row) for row in records]
        shares = has_classes and [list(module["predict_proba"](row).values()) for row in records]
    else:
        found = run_query(where, rows, export_sql(model, dialect=where, proba=has_classes))
        predicted, shares = found["prediction"].tolist(), found.iloc[:, 1:].to_numpy(float)
    assert predicted == model.predict(rows).tolist()
    if has_classes:
        np.testing.assert_allclose(shares, model.predict_proba(rows), atol=1e-12)


@everywhere
@pytest.mark.parametrize("seed", range(9))
@pytest.mark.parametrize("learner", LEARNERS)
def test_random_tables(where, learner, seed):
    model, X, _ = fitted_on_random(learner, seed, 60)
    assert_same_answers(where, model, probing_rows(model, X, seed))


@everywhere
@pytest.mark.parametrize("learner", CLASSIFIERS)
@pytest.mark.parametrize(
    ("trained", "y", "asked"),
    [
        ([1.8, 2.0], [0, 1], [1.9, np.nextafter(1.9, 2), None]),
        ([1, 2, 8, 9, None], [0, 0, 1, 1, 0], [None, 5.0]),
        ([5, 5, None, None], [False, False, True, True], [None, 1e308]),
        (np.array([0.1, 0.5], "f4"), [0, 1], np.array([0.3, 0.1, 0.5], "f4")),
        (["a", None, None], [0, 1, 1], ["a", "A", "a ", None]),
        (
            ["%s", "\\'; DROP TABLE data; --", "😀"],
            [0, 1, 2],
            ["%s", "\\'; DROP TABLE data; --", "😁"],
        ),
        ([1, 1], ["tie", "a tie"], [1.0]),
    ],
)
def test_edges(where, learner, trained, y, asked):
    model = CLASSIFIERS[learner]().fit(pd.DataFrame({"x": np.tile(trained, 4)}), y * 4)
    assert_same_answers(where, model, pd.DataFrame({"x": asked}))


@everywhere
def test_thresholds_that_are_hard_to_parse(where):
    x = np.sort(np.random.default_rng(0).normal(size=900) * 10.0 ** np.arange(-300, 300, 2 / 3))
    model = DecisionTreeRegressor().fit(column(*x), np.arange(900))
    cuts = model.tree_.threshold[model.tree_.feature == 0]
    assert_same_answers(where, model, column(*cuts, *np.nextafter(cuts, np.inf)))


@everywhere
def test_a_sum_of_more_terms_than_databases_nest(where):
    X = column(*[f"v{number}" for number in range(1200)], None)
    model = ID3Classifier().fit(X, np.arange(1201) % 2)
    assert_same_answers(where, model, X.tail(3))


@pytest.mark.parametrize(
    "values",
    [
        [dt.time(8), dt.time(9), dt.time(8, 30), dt.time(8, 30, 0, 1)],
        pd.to_timedelta(["1h", "2h", "90min", "91min"]),
        pd.to_datetime(["2024-01-01 08:00", "2024-01-01 10:00", "2024-01-01 09:00"], utc=True),
        [dt.date(2024, 1, 1), dt.date(2024, 1, 5), dt.date(2024, 1, 3), dt.date(2024, 1, 4)],
    ],
)
def test_python_with_each_kind_of_time(values):
    X = column(*values, None)
    assert_same_answers("python", DecisionTreeClassifier().fit(X[:2], [0, 1]), X)


def test_python_imports_only_the_standard_library():
    tree = ast.parse(export_python(fitted_on_random("cart", 0)[0]))
    imported = {
        a.name for node in ast.walk(tree) if isinstance(node, ast.Import) for a in node.names
    }
    assert set() < imported <= sys.stdlib_module_names


@pytest.mark.parametrize("dialect", ["tsql", "spark", "hive", "bigquery", "snowflake"])
@pytest.mark.parametrize("learner", ["cart", "id3"])
def test_the_other_dialects_parse_and_keep_the_text(dialect, learner):
    X = pd.DataFrame(
        {'a`]"b': ["men's", "C:\\", "晴", "two\nlines"], "day": pd.date_range("2024", periods=4)}
    )
    model = CLASSIFIERS[learner]().fit(X, ["p", "q", "r", "s"])
    query = sqlglot.parse_one(export_sql(model, "my db.my table", dialect, True), dialect)
    texts = {node.this for node in query.find_all(sqlglot.exp.Literal, sqlglot.exp.National)}
    assert len(texts & set(X.iloc[:, 0])) >= 3
    assert {node.name for node in query.find_all(sqlglot.exp.Column)} >= {X.columns[0]}
    assert query.find(sqlglot.exp.Table).name == "my table"


def test_sql_server_gets_unicode_literals_and_a_flat_case():
    query = export_sql(
        DecisionTreeClassifier().fit(column(*"晴阴雨雪"), list("甲乙丙丁")), dialect="tsql"
    )
    assert query.count("CASE") == 1
    assert "N'晴'" in query
    assert "N'甲'" in query


def test_a_column_that_sqlite_lacks_is_an_error_and_not_a_string():
    query = export_sql(DecisionTreeClassifier().fit(column(1, 2), [0, 1]))
    with pytest.raises(Exception, match="no such column"):
        run_query("sqlite", pd.DataFrame({"other": [1.0]}), query)


@pytest.mark.parametrize("dialect", ["bigquery", "tsql"])
def test_an_export_past_a_limit_is_refused_with_the_remedy(dialect):
    rng = np.random.default_rng(0)
    model = DecisionTreeRegressor().fit(rng.random((9000, 6)), rng.random(9000))
    with pytest.raises(ValueError, match="Make the tree smaller"):
        export_sql(model, dialect=dialect)


def test_what_sql_cannot_say_is_refused():
    model = DecisionTreeRegressor().fit(column(*pd.to_timedelta(["1h", "2h"])), [0, 1])
    for options, message in (
        ({}, "Convert it"),
        ({"dialect": "x"}, "sqlite"),
        ({"proba": True}, "number"),
    ):
        with pytest.raises(ValueError, match=message):
            export_sql(model, **options)
