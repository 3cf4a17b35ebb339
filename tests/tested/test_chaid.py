import itertools
import json
import pickle
import sqlite3

import numpy as np
import pandas as pd
import pytest

import whytree
from tests.support import assert_same_partition, probing_rows, random_table
from tests.tested import naive
from whytree import CHAIDClassifier, CHAIDRegressor, WhytreeError
from whytree._growth.tested.chaid import multiplier


@pytest.mark.parametrize(("is_ordered", "has_blanks"), [(0, 0), (1, 0), (1, 1)])
def test_the_multipliers_count_the_ways_to_merge(is_ordered, has_blanks):
    for size in itertools.combinations_with_replacement(range(5, 1, -1), 2):
        expected = naive.ways_to_merge(*size, is_ordered, has_blanks)
        assert multiplier(*size, is_ordered, has_blanks) == expected


@pytest.mark.parametrize("seed", range(18))
def test_a_split_is_that_of_the_naive_twin(seed):
    rng, kind = np.random.default_rng(seed), ["category", "ordered", "number"][seed % 3]
    levels = rng.permutation(200) // 20 if kind == "number" else rng.choice(6, 200, p=SHARES)
    x = pd.Series(levels + rng.random(200) if kind == "number" else levels)
    if kind != "number":
        x = x.astype(pd.CategoricalDtype(range(6), kind == "ordered"))
    if seed >= 9:
        x, levels = x.reindex(range(220)), np.append(levels, [99] * 20)
    y = pd.Series(np.tile([0, 0.2, 1.5, 1.4, 0.8], 20)[levels] + rng.normal(size=len(levels)))
    y = y if (n_classes := [0, 2, 3][seed // 3 % 3]) == 0 else pd.qcut(y, n_classes, labels=False)
    X = pd.DataFrame({"x": x, "constant": 1, "noise": np.arange(len(x)) % 2})
    model = (CHAIDClassifier if n_classes else CHAIDRegressor)(1.0, max_depth=1).fit(X, y)
    groups = naive.merged(levels, y, kind != "category")
    group_of = {level: number for number, group in enumerate(groups) for level in group}
    assert_same_partition(model.apply(X), list(map(group_of.get, levels)))
    found, expected = whytree.split_scores(model, X, y).loc["x"], naive.p_of(groups, levels, y)
    ways = multiplier(len(group_of), len(groups), kind != "category", seed >= 9)
    assert found["statistic"] == pytest.approx(expected.statistic)
    assert found["p_value"] == pytest.approx(2 * ways * expected.pvalue, 1e-6, 0)


SHARES = [0.3, 0.02, 0.2, 0.25, 0.03, 0.2]


@pytest.fixture(scope="module")
def bands():
    """Three bands of a number, and blanks that are like none of them."""
    x = np.append(np.arange(300.0), [np.nan] * 40)
    y = np.select([x < 90, x < 210, x < 300], [0.0, 5.0, 1.0], 9.0) + np.arange(340) % 2 / 10
    X = pd.DataFrame({"x": x})
    return CHAIDRegressor().fit(X, y), X, y


def test_a_number_gets_a_branch_for_each_band_and_one_for_blanks(bands):
    model, X, _ = bands
    rules = ["x <= 89.5", "89.5 < x <= 209.5", "x > 209.5", "x is missing"]
    assert (whytree.rules(model)["rule"].tolist(), model.get_depth()) == (rules, 1)
    assert list(whytree.export_dict(model)["x"]) == [
        "<=89.5",
        ">89.5, <=209.5",
        ">209.5",
        "missing",
    ]
    rows = pd.DataFrame({"x": [89.5, 89.6, 209.5, np.inf, np.nan]})
    assert model.predict(rows) == pytest.approx([0.05, 5.05, 5.05, 1.05, 9.05])
    shap = whytree.shap_values(model, X)
    np.testing.assert_allclose(shap.values.sum(axis=1) + shap.base_values, model.predict(X))


def test_bands_are_rounded_and_dropped_by_the_editor(bands):
    model, X, y = bands
    rounded = whytree.edit(model, X, y).round({"x": 100})
    assert whytree.rules(rounded.model)["rule"].iloc[1] == "100 < x <= 200"
    assert rounded.history[0]["changed_leaf"] == 20
    assert "p =" not in whytree.export_text(rounded.model)  # as it is no longer the tested table
    kept = ~X["x"].between(90, 209)
    rules = whytree.rules(whytree.edit(model, X[kept], y[kept]).model)["rule"].tolist()
    assert rules == ["x <= 89.5", "x > 89.5", "x is missing"]


@pytest.mark.parametrize("seed", range(4))
def test_every_form_of_the_model_gives_the_same_answers(seed, tmp_path):
    X, y = random_table(seed, 900, 3 * (seed % 2), times=False)
    model = (CHAIDClassifier if seed % 2 else CHAIDRegressor)(0.9, 0.3).fit(X, y)
    rows, module, database = probing_rows(model, X), {}, sqlite3.connect(":memory:")
    assert not model._model.tree.is_binary
    expected = pytest.approx(model.predict(rows).tolist())
    rows.to_sql("data", database, index=False)
    assert pd.read_sql(whytree.export_sql(model), database)["prediction"].tolist() == expected
    database.close()
    exec(whytree.export_python(model), module)
    assert list(map(module["predict"], rows.to_dict("records"))) == expected
    assert [reason.prediction for reason in whytree.explain(model, rows)] == expected
    whytree.save(model, tmp_path / "model.json")
    edited = whytree.edit(model, X, y).model
    for twin in whytree.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model)), edited:
        assert twin.predict(rows).tolist() == expected
        assert whytree.export_text(twin) == whytree.export_text(model)
    part = whytree.edit(model, X[:60], y[:60]).model  # which leaves many branches without rows
    assert whytree.rules(part)["rows"].min() > 0


def test_forms_with_two_branches_refuse_it(bands):
    for convert in whytree.export_onnx, whytree.to_sklearn:
        with pytest.raises(WhytreeError, match="two branches"):
            convert(bands[0])


@pytest.mark.parametrize("cuts", [None, [None, None, 5, "inf", None], [None] * 5])
def test_a_file_with_disordered_bands_is_refused(bands, cuts, tmp_path):
    whytree.save(bands[0], path := tmp_path / "model.json")
    content = json.loads(path.read_text())
    content["model"]["tree"]["later_cut"] = cuts
    path.write_text(json.dumps(content))
    with pytest.raises(WhytreeError, match="damaged"):
        whytree.load(path)


def test_a_column_of_thousands_of_values_does_not_win():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"zip": rng.integers(0, 2000, 4000).astype(str), "a": rng.normal(size=4000)})
    model = CHAIDClassifier(max_depth=1).fit(X, X["a"] + 4 * rng.normal(size=4000) > 0)
    assert model.tree_.feature[0] == 1
