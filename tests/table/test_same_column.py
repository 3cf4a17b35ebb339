"""Names of any type, from any kind of frame, are remembered and checked."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import whytree
from whytree import DecisionTreeClassifier

VALUES, Y = np.array([[1.0, 9.0], [9.0, 1.0]] * 20), [0, 1] * 20
NAMES = {
    "tuples": pd.MultiIndex.from_tuples([("debt", "min"), ("debt", "max")]),
    "years": [2023, 2024],
    "positions": [0, 1],
    "mixed": ["age", 7],
    "dates": pd.to_datetime(["2024-01-01", "2024-02-01"]),
    "floats": [0.25, 0.75],
    "bytes": [b"a", b"b"],
    "text": ["a", "b"],
}
every_name = pytest.mark.parametrize("names", NAMES)


def frame(names):
    return pd.DataFrame(VALUES, columns=NAMES[names])


@every_name
@pytest.mark.parametrize("learner", [DecisionTreeClassifier, whytree.BoostedTreesClassifier])
def test_swapped_columns_are_refused_and_the_same_are_taken(names, learner, tmp_path):
    X = frame(names)
    trained = learner().fit(X, Y)
    whytree.save(trained, tmp_path / "model.json")
    for model in (whytree.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(trained))):
        with warnings.catch_warnings(action="error"):
            assert model.predict(X).tolist() == Y
            assert model.predict(X.iloc[:, ::-1].to_dict("records")).tolist() == Y
            assert model.predict(X.iloc[1, ::-1]).tolist() == [1]
        with pytest.raises(ValueError, match="same order"):
            model.predict(X.iloc[:, ::-1])


@pytest.mark.parametrize("other", [[2024, 2025], ["2023", "b"], [2023]])
def test_other_names_are_refused(other):
    with pytest.raises(ValueError, match="names should match"):
        model = DecisionTreeClassifier().fit(frame("years"), Y)
        model.predict(pd.DataFrame(VALUES[:, : len(other)], columns=other))


def test_names_that_a_file_turned_into_text_are_the_same(tmp_path):
    frame("years").to_csv(tmp_path / "years.csv", index=False)
    model = DecisionTreeClassifier().fit(frame("years"), Y)
    with warnings.catch_warnings(action="error"):
        assert model.predict(pd.read_csv(tmp_path / "years.csv")).tolist() == Y


@pytest.mark.parametrize(("trained", "given"), [("years", "positions"), ("tuples", "text")])
def test_columns_without_the_names_go_by_position_with_a_warning(trained, given):
    with pytest.warns(UserWarning, match="in order|feature names"):
        assert DecisionTreeClassifier().fit(frame(trained), Y).predict(frame(given)).tolist() == Y


@pytest.mark.parametrize(
    "form",
    [
        pa.RecordBatch.from_pandas,
        lambda X: pa.Table.from_pandas(X).to_reader(),
        lambda X: X.to_records(index=False),
    ],
)
def test_every_kind_of_frame_has_its_names_checked(form):
    X = frame("text")
    model = DecisionTreeClassifier().fit(form(X), Y)
    assert model.feature_names_in_.tolist() == ["a", "b"]
    with pytest.raises(ValueError, match="same order"):
        model.predict(form(X[["b", "a"]]))


@pytest.mark.parametrize(
    "rows", [lambda X: list(X.itertuples(index=False)), lambda X: [r for _, r in X.iterrows()]]
)
def test_rows_with_names_are_matched_by_name(rows):
    X = frame("text")
    assert DecisionTreeClassifier().fit(rows(X), Y).predict(rows(X[["b", "a"]])).tolist() == Y


@pytest.mark.parametrize("names", ["tuples", "years", "dates"])
def test_arguments_name_columns_as_the_table_does(names, tmp_path):
    X = frame(names)
    first, second = X.columns
    model = DecisionTreeClassifier(categorical_features=[second], monotonic_cst={first: -1})
    whytree.save(model.fit(X, Y), tmp_path / "model.json")
    for each in (model, whytree.load(tmp_path / "model.json").fit(X, Y)):
        assert (each.is_categorical_.tolist(), each.tree_.feature[0]) == ([False, True], 1)


def test_the_command_line_matches_such_names(cli, tmp_path):
    whytree.save(DecisionTreeClassifier().fit(frame("mixed"), Y), tmp_path / "model.json")
    (tmp_path / "new.csv").write_text("7,age\n9,1\n1,9\n")
    printed = cli("predict", "model.json", "new.csv", "--header-row", 1).out
    assert printed.splitlines()[1:] == ["9,1,0", "1,9,1"]


def test_rows_whose_labels_are_not_names_go_by_position():
    series = pd.Series(np.sin(np.arange(60) / 2))
    windows, y = [series[at : at + 3] for at in range(50)], series[3:53] > 0
    assert DecisionTreeClassifier().fit(windows, y).score(windows, y) == 1
    X = frame("text").set_axis(["loan amount", "b"], axis=1)
    with pytest.warns(UserWarning, match="without feature names"):
        assert DecisionTreeClassifier().fit(list(X.itertuples(index=False)), Y).score(X, Y) == 1


@pytest.mark.parametrize("names", ["tuples", "years", "mixed"])
def test_exported_python_takes_either_name(names):
    X, module = frame(names), {}
    exec(whytree.export_python(DecisionTreeClassifier().fit(X, Y)), module)
    for table in (X, X.set_axis(["feature_0", "feature_1"], axis=1)):
        assert [module["predict"](row) for row in table.to_dict("records")] == Y
