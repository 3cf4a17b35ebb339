import json
import pickle
import re

import numpy as np
import pandas as pd
import pytest

import whytree

ORDER = ["Low", "Medium", "High"]


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    x = rng.normal(size=600)
    return pd.DataFrame({"x": x, "y": pd.qcut(x + rng.normal(size=600), 3, labels=ORDER)})


@pytest.mark.parametrize("kind", [whytree.DecisionTreeClassifier, whytree.RandomForestClassifier])
def test_the_classes_stay_sorted_and_the_score_follows_the_order(table, kind, tmp_path):
    X, y = table[["x"]], table["y"]
    whytree.save(kind(max_depth=2).fit(X, y), tmp_path / "model.json")
    model = pickle.loads(pickle.dumps(whytree.load(tmp_path / "model.json")))
    assert model.classes_.tolist() == sorted(ORDER)
    shares = pd.DataFrame(model.predict_proba(X), columns=model.classes_)[ORDER]
    errors = (shares - pd.get_dummies(y)[ORDER]).cumsum(axis=1)
    score = whytree.evaluate(model, X, y.astype(str)).scores.loc["rps"]
    assert score["value"] == pytest.approx(np.sum(errors.to_numpy() ** 2) / 2 / len(y))
    assert score["low"] < score["value"] < score["high"] < score["baseline"]


def test_what_people_read_follows_the_order(table, cli, tmp_path):
    table.to_csv("rows.csv", index=False)
    assert "pass --ordered y" in cli("fit", "rows.csv", "--max-depth", 2).err
    flags = "fit", "rows.csv", "--ordered", "y=Low,Medium,High", "--max-depth", 2
    out = cli(*flags, "--picture", "t.svg", "--steps").out
    assert "Low < Medium < High" in out and re.search(r"Low +Medium +High +precision", out)
    assert re.search(r"\(Low \d+, Medium \d+, High \d+\)", out)
    assert re.findall(r">(Low|Medium|High)<", (tmp_path / "t.svg").read_text("utf-8"))[:3] == ORDER
    found, plain = (json.loads(cli(*each, "--json").out) for each in (flags, flags[:2] + flags[4:]))
    assert found["classes"] == ORDER and "rps" in found["intervals"]
    places = np.ix_([1, 2, 0], [1, 2, 0])
    assert found["confusion_matrix"] == np.array(plain["confusion_matrix"])[places].tolist()
