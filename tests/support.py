"""Tables for tests: the shared ones, and seeded random ones."""

import dataclasses
import importlib
import json
import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from whytree import (
    C45Classifier,
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ID3Classifier,
    LookaheadTreeClassifier,
)

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
AWKWARD = ["x,y", "men's", 'a"b', "C:\\", "R&D<5", "$5$", "=1+1", "晴", "two\nlines"]

CLASSIFIERS = {
    "cart": DecisionTreeClassifier,
    "lookahead": LookaheadTreeClassifier,
    "id3": ID3Classifier,
    "j48": C45Classifier,
    "textbook": lambda **more: C45Classifier(variant="textbook", pruned=False, min_cases=1, **more),
}
LEARNERS = {**CLASSIFIERS, "regressor": DecisionTreeRegressor}


def need(is_there, what):
    """Skip without something from outside the project, but never in CI."""
    if not is_there:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def need_sound_sklearn(is_needed=True):
    """Before 1.9, scikit-learn's trees are no oracle for blanks or for absolute error."""
    if is_needed:
        pytest.importorskip("sklearn", "1.9")


def onnx_runtime():
    if sys.version_info >= (3, 15):  # so CI runs these tests on its oldest Python too
        return pytest.importorskip("onnxruntime", reason="onnxruntime has no wheel for this Python")
    return importlib.import_module("onnxruntime")


def shared(path):
    found = ROOT.parent / "shared" / path
    need(found.exists(), f"../shared/{path}")
    return found


def reference(name):
    return json.loads(shared(f"reference/{name}.json").read_text(encoding="utf-8"))


def shared_table(name):
    facts = json.loads(shared("data/tables.json").read_text(encoding="utf-8"))[name]
    table = pd.read_csv(
        shared(f"data/{facts['file']}"),
        dtype=dict.fromkeys(facts["categorical"], str),
        keep_default_na=False,
        na_values=[""],
    ).drop(columns=facts["ignore"])
    return table.drop(columns=facts["target"]), table[facts["target"]]


def example(name):
    table = pd.read_csv(EXAMPLES / f"{name}.csv")
    return table.iloc[:, :-1], table.iloc[:, -1]


def column(*values):
    return pd.DataFrame({"x": values})


def random_table(seed, n_rows=120, n_classes=2, blanks=0.15, times=True):
    """A column of every kind, with ties and blanks. With no classes, the target is a number."""
    rng = np.random.default_rng(seed)
    columns = {
        "real": rng.normal(size=n_rows),
        "tenths": rng.integers(-5, 6, n_rows) / 10,
        "word": rng.choice(["a", "A", "b", "b ", "c", "d"], n_rows),
        AWKWARD[seed % len(AWKWARD)]: rng.choice(AWKWARD, n_rows),
        "flag": pd.array(rng.random(n_rows) < 0.5, "boolean"),
    }
    if times:
        start = np.datetime64("2024-01-01T00:00:00", "us")
        columns |= {
            "level": pd.Categorical.from_codes(rng.integers(0, 4, n_rows), list("lmhx"), True),
            "day": start + rng.integers(0, 30, n_rows).astype("m8[D]"),
            "moment": start + rng.integers(0, 10**11, n_rows).astype("m8[us]"),
        }
    X = pd.DataFrame(columns)
    signal = X["real"] + 2 * X["tenths"] + X["word"].isin(["a", "c"]) + rng.normal(size=n_rows)
    X = X.mask(rng.random(X.shape) < blanks)
    if not n_classes:
        return X, signal.rename("target")
    labels = np.array(["no", "it's", "是", "=k", "k5"][:n_classes])
    return X, pd.Series(labels[pd.qcut(signal, n_classes, labels=False)], name="target")


def plain_table(seed, n_rows, n_classes, n_values=0, effect=0.0):
    """The target is a + b + c plus noise. With `n_values`, `zip` has so many, and adds `effect`."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n_rows, 4)).round(4), columns=list("abcd"))
    y = X["a"] + X["b"] + X["c"] + rng.normal(size=n_rows)
    if n_values:
        codes = rng.integers(0, n_values, n_rows)
        X["zip"], y = [f"z{code}" for code in codes], y + effect * rng.normal(size=n_values)[codes]
    return X, (pd.qcut(y, n_classes, labels=False) if n_classes else y.round(4)).rename("y")


def fitted_on_random(learner, seed, n_rows=120, **settings):
    X, y = random_table(seed, n_rows, 0 if learner == "regressor" else 2 + seed % 3)
    return LEARNERS[learner](**settings).fit(X, y), X, y


def probing_rows(model, X, seed=0):
    """New rows: other blanks, unseen values, and values on and just past each threshold."""
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame({name: X[name].array.take(rng.integers(0, len(X), 300)) for name in X})
    for name in rows.select_dtypes(["object", "string"]):
        rows.loc[rng.random(len(rows)) < 0.1, name] = "new"
    tree = model.tree_
    for node in np.flatnonzero((tree.feature >= 0) & np.isfinite(tree.threshold)):
        name, cut = X.columns[tree.feature[node]], tree.threshold[node]
        values = [cut, np.nextafter(cut, np.inf)]
        if X[name].dtype.kind == "M":
            values = [np.datetime64(int(cut) + step, "us") for step in (0, 1)]
        for value in values:
            rows.loc[rng.integers(0, len(rows), 3), name] = value
    return pd.concat([X, rows], ignore_index=True)


def rate_interval(hits, rows):
    """Wilson's, with Poisson's one-sided bound for the first few hits or misses."""
    low, high = stats.binomtest(hits, rows).proportion_ci(method="wilson")
    few = range(1, 4 if rows > 50 else 3)
    if hits in few:
        low = min(low, stats.chi2.ppf(0.05, 2 * hits) / 2 / rows)
    if rows - hits in few:
        high = max(high, 1 - stats.chi2.ppf(0.05, 2 * (rows - hits)) / 2 / rows)
    return low, high


def shape_of(model):
    """All that decides a row's route."""
    tree = model._model.tree
    splits = ~tree.is_leaf
    return (
        tree.parent.tolist(),
        tree.feature.tolist(),
        np.nan_to_num(tree.threshold).tolist(),
        tree.blank_branch[splits].tolist(),
        tree.listed_branch.tolist(),
    )


def assert_same_trees(one, other):
    for ours, theirs in zip(one._model.all_trees, other._model.all_trees, strict=True):
        for field in dataclasses.fields(ours):
            found, expected = getattr(ours, field.name), getattr(theirs, field.name)
            found, expected = np.asarray(found), np.asarray(expected)  # which may be None
            assert found.dtype == expected.dtype
            if found.dtype == float and field.name != "threshold":
                np.testing.assert_allclose(found, expected, 1e-9, 1e-12, err_msg=field.name)
            else:
                np.testing.assert_array_equal(found, expected, err_msg=field.name)


def assert_same_partition(one, other):
    pairs = set(zip(one, other, strict=True))
    assert len(pairs) == len(set(one)) == len(set(other))


def study(name):
    """The complete rows of any shared table: X, y and the facts about it."""
    for folder in "data", "data/everyday", "data/studies":
        tables = json.loads(shared(f"{folder}/tables.json").read_text(encoding="utf-8"))
        if facts := tables.get(name):
            break
    types = dict.fromkeys(facts["categorical"], str)
    X = pd.read_csv(
        shared(f"{folder}/{facts['file']}"), dtype=types, keep_default_na=False, na_values=[""]
    )
    X = X.drop(columns=facts.get("ignore", [])).dropna().reset_index(drop=True)
    y = X.pop(facts["target"])
    if "order" in facts:
        y = y.astype(pd.CategoricalDtype(facts["order"], ordered=True))
    return X, (pd.concat([y, X.pop(facts["event"])], axis=1) if "event" in facts else y), facts
