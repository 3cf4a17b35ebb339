"""Every way of passing a table gives the same model."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from tests.support import column, random_table
from whytree import DecisionTreeClassifier, DecisionTreeRegressor, export_text

FORMS = {
    "polars": pl.from_pandas,
    "arrow": lambda X: pa.Table.from_pandas(X, preserve_index=False),
    "arrow in pandas": lambda X: X.convert_dtypes(dtype_backend="pyarrow"),
    "nullable": lambda X: X.convert_dtypes(),
    "objects": lambda X: X.astype(object),
    "dicts": lambda X: X.to_dict("records"),
    "dict of lists": lambda X: X.to_dict("list"),
    "lists": lambda X: X.to_numpy().tolist(),
    "array": lambda X: X.to_numpy(),
}


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_tree(form):
    X, y = random_table(0)
    X = X.drop(columns="level")
    before, other = X.copy(), FORMS[form](X)
    expected = DecisionTreeClassifier().fit(X, y)
    model = DecisionTreeClassifier().fit(other, y)
    assert export_text(model, feature_names=X.columns) == export_text(expected)
    assert np.array_equal(expected.apply(other), expected.apply(X))
    pd.testing.assert_frame_equal(X, before)


@pytest.mark.parametrize("form", [list, np.array, pd.Series, pd.Categorical, pl.Series, pa.array])
@pytest.mark.parametrize("labels", [["b", "a"], [7, -1], [True, False], [2.0, 1.0]])
def test_every_form_of_target(form, labels):
    model = DecisionTreeClassifier().fit(column(1, 2), form(labels))
    assert model.classes_.tolist() == sorted(labels)
    assert [type(label) for label in model.predict(column(1, 2)).tolist()] == [type(labels[0])] * 2


@pytest.mark.parametrize(
    ("values", "printed"),
    [
        ([dt.date(1, 1, 1), dt.date(9999, 12, 31)], "x <= 5000-07-02"),
        ([dt.datetime(2024, 1, 1, 8), dt.datetime(2024, 1, 1, 9)], "x <= 2024-01-01 08:30:00"),
        (pd.to_datetime(["2024-01-01 08:00+08:00", "2024-01-01 10:00+08:00"]), "01:00:00+00:00"),
        ([dt.time(8), dt.time(9)], "x <= 08:30:00"),
        (pd.to_timedelta(["1h", "2h"]), "x <= 1:30:00"),
        (pd.period_range("2024-01", periods=2, freq="M"), "x <= 2024-01-16"),
        ([Decimal("1.1"), Decimal("1.2")], "x <= 1.15"),
        ([False, True], "x = False"),
        (pd.cut([1, 9], [0, 5, 10]), 'x = "(0, 5]"'),
        ([1, "one"], "x = 1"),
    ],
)
def test_column_types(values, printed):
    X = pd.DataFrame({"x": values})
    model = DecisionTreeClassifier().fit(X, [0, 1])
    assert printed + "\n" in export_text(model)
    assert model.predict(X).tolist() == [0, 1]


def test_ordered_types_of_polars_and_arrow_keep_their_order():
    levels = ["low", "mid", "high"]
    ordered = pa.DictionaryArray.from_arrays([0, 1, 2], levels, ordered=True)
    for X in (
        pl.DataFrame({"x": pl.Series(levels, dtype=pl.Enum(levels))}),
        pa.table({"x": ordered}),
    ):
        assert DecisionTreeClassifier().fit(X, [0, 1, 0]).get_n_leaves() == 3


def test_categories_are_matched_by_value_and_never_by_code():
    model = DecisionTreeClassifier().fit(column(*"abb").astype("category"), [0, 1, 1])
    assert model.predict({"x": pd.Categorical(["a", "b"], ["z", "b", "a"])}).tolist() == [0, 1]
    coded = DecisionTreeClassifier(categorical_features=["x"]).fit(column(5, 7, 7), [0, 1, 1])
    assert coded.predict(column(5.0, np.nan)).tolist() == [0, 1]
    assert coded.predict(column("5")).tolist() == [0]


def test_a_dict_of_scalars_is_one_row_in_any_order():
    X = pd.DataFrame({"a": [1, 2], "day": pd.to_datetime(["2024-01-01", "2024-02-01"])})
    model = DecisionTreeClassifier().fit(X[["day", "a"]], [0, 1])
    assert model.predict({"a": 1, "day": "2024-03-01"}).tolist() == [1]
    with pytest.raises(ValueError, match="dya"):
        model.predict({"a": 1, "dya": "2024-03-01"})


def test_masked_cells_are_blanks():
    X = np.ma.masked_equal([[5], [5], [-1]], -1)
    assert "is missing" in export_text(DecisionTreeClassifier().fit(X, [0, 0, 1]))


@pytest.mark.parametrize(
    ("trained", "given", "message"),
    [
        ([1.0, 2.0], "abc", "'x' holds 'abc', which is not a number"),
        ([1.0, 2.0], pd.Timestamp("2024-01-01"), "not a number"),
        (pd.date_range("2024", periods=2), 19000, "not a date"),
        (pd.date_range("2024", periods=2, tz="UTC"), pd.Timestamp("2024"), "with a time zone"),
    ],
)
def test_a_value_of_the_wrong_type_is_named(trained, given, message):
    with pytest.raises(ValueError, match=message):
        DecisionTreeClassifier().fit(column(*trained), [0, 1]).predict(column(given))


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[1, 2], [3]], [0, 1], "same length"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), [0], "more than one column named 'a'"),
        (column([1], [2]), [0, 1], "lists or dicts"),
        (column(1, 2), [[0, 1], [1, None]], "contains NaN"),
        (column(1, 2), [0, "a"], "all text, or all whole numbers"),
        (column(*range(10_001)), range(10_001), "the limit is 10,000"),
    ],
)
def test_bad_input_is_named(X, y, message):
    with pytest.raises((ValueError, TypeError), match=message):
        DecisionTreeClassifier().fit(X, y)


def test_a_target_too_large_to_square_is_refused():
    with pytest.raises(ValueError, match="Rescale"):
        DecisionTreeRegressor().fit(column(1, 2), [0, 1e200])


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([f"id{n}" for n in range(40)], "like an identifier"),
        ([*range(39), "n/a"], "numbers as text"),
    ],
)
def test_doubtful_text_gets_a_warning_but_is_kept(values, message):
    with pytest.warns(UserWarning, match=message):
        model = DecisionTreeClassifier().fit(column(*values), np.arange(40) % 2)
    assert model.feature_importances_.tolist() == [1]
