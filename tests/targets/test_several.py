import json
import pickle
import sqlite3

import numpy as np
import pandas as pd
import pytest
import sklearn.ensemble
import sklearn.tree
from scipy import sparse
from sklearn.base import clone, is_classifier

import whytree
from tests.support import assert_same_partition, assert_same_trees, onnx_runtime, random_table
from whytree import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
    WhytreeError,
)

MODELS = [
    DecisionTreeRegressor(max_depth=3),
    DecisionTreeClassifier(max_depth=3),
    RandomForestRegressor(3, max_depth=3, random_state=0),
    RandomForestClassifier(3, max_depth=3, random_state=0),
    whytree.DistilledTreeRegressor(4),
    whytree.DistilledTreeClassifier(4),
]
each_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)


def numbers(seed, has_classes, n_rows=300):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 4)).astype(np.float32)
    y = np.exp(X @ rng.normal(size=(4, 3)) / 2 + rng.normal(size=(n_rows, 3)) / 2)
    return X, (y.argsort(0).argsort(0) * [2, 3, 4] // n_rows if has_classes else y)


def shop(model, n_rows=400):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"age": rng.integers(18, 80, n_rows), "town": rng.choice(list("abcd"), n_rows)}
    )
    spend = 1000 * (X["age"] > 40) + rng.normal(0, 300, n_rows)
    y = pd.DataFrame(
        {"spend": spend, "men's visits": X["town"].isin(["a", "c"]) + rng.normal(0, 0.3, n_rows)}
    )
    if model is not None and is_classifier(model):
        y = y.apply(lambda each: pd.qcut(each, 2 + (each.name == "spend"), labels=False))
        y["spend"] = np.array(["low", "mid", "high"])[y["spend"]]
    return X.mask(rng.random(X.shape) < 0.05), y


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("criterion", ["squared_error", "poisson", "gini", "entropy"])
def test_the_tree_is_scikit_learns(criterion, seed):
    has_classes = criterion in ("gini", "entropy")
    X, y = numbers(seed, has_classes)
    weights, name = np.random.default_rng(seed).random(len(y)) + 0.1, "DecisionTreeRegressor"
    given = {"criterion": criterion, "min_samples_leaf": 8, "min_impurity_decrease": 0.002 * seed}
    if has_classes:
        name = "DecisionTreeClassifier"
        given["class_weight"] = [
            None,
            [{0: 2, 1: 1}, {0: 1, 1: 3, 2: 1}, dict.fromkeys(range(4), 1)],
        ][seed % 2]
    ours, theirs = (getattr(e, name)(**given).fit(X, y, weights) for e in (whytree, sklearn.tree))
    assert_same_partition(ours.apply(X), theirs.apply(X))
    np.testing.assert_allclose(ours.predict(X), theirs.predict(X))
    for field in "impurity", "value":
        found, expected = (getattr(e.tree_, field)[e.apply(X)] for e in (ours, theirs))
        np.testing.assert_allclose(found, expected, atol=1e-9)
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_)
    assert ours.n_outputs_ == ours.tree_.n_outputs == 3
    if has_classes:
        assert ours.n_classes_ == [2, 3, 4] == list(map(len, ours.classes_))
        for found, expected in zip(ours.predict_proba(X), theirs.predict_proba(X), strict=True):
            np.testing.assert_allclose(found, expected, atol=1e-12)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeRegressor(min_samples_leaf=3),
        DecisionTreeRegressor(splitter="random", random_state=0, max_leaf_nodes=9),
        DecisionTreeClassifier(criterion="entropy", max_depth=4),
        DecisionTreeClassifier(n_jobs=2),
    ],
)
def test_one_target_twice_gives_its_own_tree_on_text_and_blanks(model, seed):
    X, y = random_table(seed, 150, 3 * is_classifier(model))
    model = clone(model).set_params(min_samples_leaf=1)  # so that every subset may be the best
    one, two = (clone(model).fit(X, each) for each in (y, np.column_stack([y, y])))
    assert_same_trees(two.by_target_["y1"], one)


@pytest.mark.parametrize("model", MODELS[:4])
def test_a_sparse_table_gives_the_same(model):
    X, y = numbers(0, is_classifier(model))
    X[abs(X) < 1] = 0
    assert_same_trees(clone(model).fit(sparse.csr_array(X), y), clone(model).fit(X, y))


@pytest.mark.parametrize("name", ["RandomForestClassifier", "RandomForestRegressor"])
def test_a_forest_has_scikit_learns_shapes_and_scores(name):
    X, y = numbers(0, False)
    y = 1 * (y > 1) if "Classifier" in name else np.log(y)
    given = {"n_estimators": 60, "oob_score": True, "random_state": 0, "max_features": 2}
    ours, theirs = (getattr(e, name)(**given).fit(X, y) for e in (whytree, sklearn.ensemble))
    found = "oob_decision_function_" if "Classifier" in name else "oob_prediction_"
    assert getattr(ours, found).shape == getattr(theirs, found).shape
    assert ours.oob_score_ == pytest.approx(theirs.oob_score_, abs=0.06)
    assert ours.score(X, y) == pytest.approx(theirs.score(X, y), abs=0.03)


@each_model
def test_it_is_saved_scored_and_explained(model, tmp_path):
    X, y = shop(model)
    model = clone(model).fit(X[:300], y[:300], np.arange(300) % 3 + 1)
    whytree.save(model, tmp_path / "m.json")
    for again in whytree.load(tmp_path / "m.json"), pickle.loads(pickle.dumps(model)):
        assert_same_trees(again, model)
        np.testing.assert_array_equal(again.predict(X), model.predict(X))
    scores = whytree.evaluate(model, X[300:], y[300:].iloc[:, ::-1], sample_weight=1).scores
    for at, (name, part) in enumerate(model.by_target_.items()):
        np.testing.assert_array_equal(part.predict(X), model.predict(X)[:, at])
        own = whytree.evaluate(part, X[300:], y[name][300:], sample_weight=1).scores
        pd.testing.assert_frame_equal(scores.loc[name], own)
    shap = whytree.shap_values(model, X)
    outputs = np.hstack(model.predict_proba(X)) if is_classifier(model) else model.predict(X)
    np.testing.assert_allclose(shap.values.sum(axis=1) + shap.base_values, outputs, atol=1e-8)
    assert len(shap.output_names) == outputs.shape[1]


@each_model
def test_exports_equal_predict(model):
    runtime = onnx_runtime()
    X, y = shop(model)
    model = clone(model).fit(X, y)
    X.to_sql("data", database := sqlite3.connect(":memory:"))
    by_sql = pd.read_sql(whytree.export_sql(model, proba=is_classifier(model)), database)
    database.close()
    exec(whytree.export_python(model), module := {})
    by_python = pd.DataFrame(map(module["predict"], X.to_dict("records")))
    inputs = {"age": X[["age"]].to_numpy(float), "town": X[["town"]].fillna("").to_numpy(object)}
    session = runtime.InferenceSession(whytree.export_onnx(model))
    for name, expected in zip(y, model.predict(X).T, strict=True):
        column = f"prediction_{name}"
        for found in by_sql[column], by_python[name], session.run([column], inputs)[0]:
            assert list(found) == pytest.approx(expected.tolist())
    if is_classifier(model):
        np.testing.assert_allclose(by_sql["proba_spend_high"], model.predict_proba(X)[0][:, 0])


def test_text_rules_and_pictures_give_every_target():
    X, y = shop(None)
    model = DecisionTreeRegressor(max_depth=1).fit(X, y)
    means = y.groupby(model.apply(X)).mean()
    table = whytree.rules(model)
    assert table["target"].tolist() == [*y, *y]
    np.testing.assert_allclose(table["mean"], means.to_numpy().ravel())
    assert f"spend = {means.iloc[0, 0]:.2f}; men's visits = {means.iloc[0, 1]:.2f} (" in (
        whytree.export_text(model, decimals=2)
    )
    assert "Colours are of spend" in whytree.draw(model, X=X, y=y)._repr_svg_()
    assert "visits" in whytree.export_graphviz(model)


def test_each_target_has_its_own_importances_and_is_scored_by_name():
    X, y = shop(None)
    model = DecisionTreeRegressor(max_depth=2).fit(X, y := y / y.std())
    importances = [part.feature_importances_ for part in model.by_target_.values()]
    np.testing.assert_allclose(importances, np.eye(2), atol=0.02)
    assert model.score(X, y.iloc[:, ::-1]) == model.score(X, y)


def test_by_default_a_target_on_a_small_scale_counts_as_much(cli):
    X, y = shop(None, 800)
    X.join(y).to_csv("shop.csv", index=False)
    flags = "--target", "spend,men's visits", "--save", "m.json", "--save-test", "test.csv"
    found = json.loads(cli("fit", "shop.csv", *flags, "--json").out)
    assert all(each["scores"]["r2"] > 0.55 for each in found["targets"].values())
    assert "spend: Scores on 200 held-out rows" in cli("fit", "shop.csv", *flags).out
    header = cli("predict", "m.json", "test.csv", "--leaf").out.splitlines()[0]
    assert header.endswith("prediction_spend,prediction_men's visits,leaf")
    assert cli("rules", "m.json", "test.csv").out.count("verdict") == 2
    scores = json.loads(cli("evaluate", "m.json", "test.csv", "--json").out)["scores"]
    assert scores[0]["value"] == pytest.approx(found["targets"]["spend"]["scores"]["rmse"])
    assert "all but ignore" in cli("fit", "shop.csv", *flags[:2], "--max-depth", 2).err
    cli("evaluate", "m.json", "test.csv", "--output", "scores.xlsx")
    assert "spend = " in cli("show", "m.json", "--picture", "t.svg").out


@pytest.mark.filterwarnings("ignore::whytree.Finding")
def test_on_noise_the_default_is_one_leaf():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(400, 5)), columns=list("abcde"))
    assert whytree.fit(table, ["d", "e"]).model.get_n_leaves() == 1


@pytest.mark.parametrize(
    "use",
    [
        lambda X, y: whytree.BoostedTreesRegressor().fit(X, y),
        lambda X, y: whytree.ConditionalTreeRegressor().fit(X, y),
        lambda X, y: DecisionTreeRegressor(max_bins=8).fit(X, y),
        lambda X, y: DecisionTreeRegressor(criterion="absolute_error").fit(X, y),
        lambda X, y: DecisionTreeRegressor(monotonic_cst=[1, 0]).fit(X, y),
        lambda X, y: whytree.explain(DecisionTreeRegressor().fit(X, y), X),
        lambda X, y: whytree.edit(DecisionTreeRegressor().fit(X, y), X, y),
        lambda X, y: whytree.to_sklearn(DecisionTreeRegressor().fit(X, y)),
    ],
)
def test_what_cannot_take_several_says_so(use):
    with pytest.raises(WhytreeError, match="one target"):
        use(*shop(None))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["fit", "--target", "spend,town"], "all numbers or all classes"),
        (["fit", "--target", "spend,age", "--algorithm", "boosting"], "several targets"),
        (["fit", "--target", "spend,age", "--report", "r.html"], "several targets"),
        (["fit", "--target", "spend,age", "--interval", "0.9"], "one number"),
        (["compare", "--target", "spend,age"], "one --target"),
    ],
)
def test_bad_flags(cli, flags, message):
    X, y = shop(None)
    X.join(y).to_csv("shop.csv", index=False)
    assert message in cli(flags[0], "shop.csv", *flags[1:], code=2).err


@pytest.mark.parametrize("are_records_repeated", [True, False])
def test_equal_rows_are_named_only_if_all_their_targets_agree(are_records_repeated):
    rng = np.random.default_rng(0)
    x = np.arange(600) % 30
    second = x % 3 if are_records_repeated else rng.integers(0, 3, 600)
    result = whytree.fit({"x": x, "a": x % 2, "b": second}, ["a", "b"], max_depth=2)
    assert ("repeated_test_rows" in [each.code for each in result.findings]) == are_records_repeated
