import io
import json
import pickle
import sqlite3

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import whytree
from whytree import DecisionTreeRegressor, Finding, WhytreeError, with_intervals

MODELS = [
    DecisionTreeRegressor(max_depth=2),
    DecisionTreeRegressor(),
    whytree.RandomForestRegressor(3, max_depth=3, random_state=0),
    whytree.BoostedTreesRegressor(n_estimators=5, loss="poisson"),
]


def rows(seed, n_rows):
    """The errors in town are five times as large."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"place": rng.choice(["town", "farm"], n_rows), "size": rng.random(n_rows)})
    is_town = X["place"] == "town"
    return X, (50 + 20 * is_town + rng.normal(size=n_rows) * (1 + 4 * is_town)).rename("price")


def covers(model, X, y):
    low, high = model.predict_interval(X).T
    return (low <= y) & (y <= high)


@pytest.mark.parametrize("n_rows", [9, 30, 400])
@pytest.mark.parametrize("model", MODELS)
def test_the_promise_holds_on_average(model, n_rows):
    model, new = clone(model).fit(*rows(0, 300)), rows(1, 3000)
    shares = [
        covers(with_intervals(model, *rows(seed, n_rows)), *new).mean() for seed in range(2, 62)
    ]
    error = np.std(shares) / np.sqrt(len(shares)) + 0.005
    assert 0.9 - 2 * error < np.mean(shares) < 0.9 + 1 / n_rows + 2 * error


@pytest.mark.parametrize("n_rows", [60, 2000])
def test_a_noisy_leaf_has_a_wider_interval(n_rows):
    model = with_intervals(DecisionTreeRegressor(max_depth=1).fit(*rows(0, 2000)), *rows(1, n_rows))
    X, y = rows(2, 5000)
    widths = pd.Series(np.diff(model.predict_interval(X))[:, 0]).groupby(X["place"]).mean()
    assert 3.5 < widths["town"] / widths["farm"] < 6
    assert covers(model, X, y).groupby(X["place"]).mean().between(0.82, 0.97).all()


def test_weights_restore_the_promise_for_the_population():
    model, (X, y) = whytree.BoostedTreesRegressor().fit(*rows(0, 500)), rows(1, 8000)
    is_kept = (X["place"] == "farm") | (np.arange(len(y)) % 10 == 0)
    weights = np.where(X["place"] == "town", 10, 1)[is_kept]
    model = with_intervals(model, X[is_kept], y[is_kept], sample_weight=weights)
    assert covers(model, *rows(2, 5000)).mean() == pytest.approx(0.9, abs=0.03)


def test_values_that_tie_with_an_end_are_covered():
    X, y = np.zeros((1000, 1)), np.arange(1000) % 3 / 10
    model = with_intervals(DecisionTreeRegressor().fit(X[:40], y[:40]), X, y)
    assert covers(model, X, y).all()


@pytest.mark.parametrize("model", MODELS)
def test_files_sql_and_python_carry_them(model, tmp_path):
    plain = clone(model).fit(*rows(0, 100))
    model, (X, _) = with_intervals(plain, *rows(1, 300), 0.8), rows(2, 50)
    assert not hasattr(plain, "predict_interval")
    assert not hasattr(clone(model).fit(*rows(0, 100)), "predict_interval")
    whytree.save(model, tmp_path / "m.json")
    X.to_sql("data", database := sqlite3.connect(":memory:"))
    exec(whytree.export_python(model), module := {})
    for found in (
        whytree.load(tmp_path / "m.json").predict_interval(X),
        pickle.loads(pickle.dumps(model)).predict_interval(X),
        pd.read_sql(whytree.export_sql(model), database)[["prediction_low", "prediction_high"]],
        list(map(module["predict_interval"], X.to_dict("records"))),
    ):
        np.testing.assert_allclose(found, model.predict_interval(X))
    database.close()


def test_a_changed_tree_loses_them():
    model = with_intervals(DecisionTreeRegressor(max_depth=3).fit(*rows(0, 200)), *rows(1, 200))
    with pytest.warns(Finding, match="Calibrate it again"):
        pruned = whytree.prune(model, *rows(2, 200))
    with pytest.warns(Finding, match="Calibrate it again"):
        edited = whytree.edit(model, *rows(0, 200)).collapse(1).model
    assert not hasattr(pruned, "predict_interval") and not hasattr(edited, "predict_interval")


def test_what_cannot_be_promised_is_refused():
    X, y = rows(0, 200)
    model = DecisionTreeRegressor(max_depth=2).fit(X, y)
    with pytest.raises(WhytreeError, match=r"need 99 independent rows .* there are 98"):
        with_intervals(model, *rows(1, 98), 0.99)
    with pytest.raises(WhytreeError, match="there are 4"):
        with_intervals(model, *rows(1, 100), groups=np.arange(100) % 4)
    with pytest.raises(WhytreeError, match="these very rows"):
        with_intervals(model, X, y)
    with pytest.raises(WhytreeError, match="between 0 and 1"):
        with_intervals(model, *rows(1, 98), 90)
    with pytest.raises(WhytreeError, match="one number"):
        with_intervals(whytree.DecisionTreeClassifier().fit(X, y > 60), X, y > 60)


@pytest.mark.parametrize("n_rows", [200, 2000])
def test_the_command(cli, n_rows):
    X, y = rows(0, n_rows)
    X.join(y).to_csv("homes.csv", index=False)
    flags = "homes.csv", "--interval", 0.9, "--max-depth", 1, "--save", "m.json"
    assert "set its intervals" in cli("fit", *flags, "--report", "r.html").out
    scores = json.loads(cli("fit", *flags, "--json").out)["scores"]
    assert scores["interval_coverage"] == pytest.approx(0.9, abs=0.05)
    ends, model = ["prediction_low", "prediction_high"], whytree.load("m.json")
    found = pd.read_csv(io.StringIO(cli("predict", "m.json", "homes.csv").out))
    np.testing.assert_allclose(found[ends], model.predict_interval(X))
    np.testing.assert_allclose(whytree.rules(model)[ends].loc[model.apply(X)], found[ends])
    assert "90% from" in cli("rules", "m.json").out
