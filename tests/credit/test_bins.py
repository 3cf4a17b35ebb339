import itertools
import json
import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn.tree
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import whytree
from tests.export.databases import TYPES, run_query
from tests.support import ROOT
from whytree import Finding, TreeBinner, WhytreeError

CREDIT = ROOT / "examples" / "credit_synthetic.csv"


def woe_and_iv(bins, y, weights):
    counts = pd.crosstab(bins, y, weights / weights.mean(), aggfunc="sum").fillna(0).to_numpy()
    shares = (counts + 0.5 * (counts.min(axis=1, keepdims=True) == 0)) / counts.sum(axis=0)
    woe = np.log(shares[:, 0] / shares[:, 1])
    return woe, (shares[:, 0] - shares[:, 1]) @ woe


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("trend", ["auto", "ascending", "descending", None])
@pytest.mark.filterwarnings("ignore::whytree.Finding")
def test_the_iv_is_the_greatest_of_all_cuts(trend, seed):
    rng = np.random.default_rng(seed)
    x, weights = rng.integers(0, 8, 150), rng.integers(1, 2 + seed, 150)
    y = rng.random(150) < (rng.random(8) ** 2)[x]
    signs, best = {"ascending": [-1], "descending": [1], "auto": [1, -1], None: [0]}[trend], 0
    for cuts in itertools.chain(*(itertools.combinations(range(7), n) for n in (1, 2, 3))):
        woe, iv = woe_and_iv(bins := np.searchsorted(cuts, x), y, weights)
        is_wide = np.bincount(bins, weights).min() >= 0.1 * weights.sum()
        if is_wide and any((sign * np.diff(woe) >= 0).all() for sign in signs):
            best = max(best, iv)
    binner = TreeBinner(4, 0.1, trend).fit(x[:, np.newaxis], y, weights)
    assert binner.summary_["iv"].item() == pytest.approx(best)


@pytest.mark.parametrize("seed", range(5))
def test_on_many_values_it_beats_a_monotonic_tree(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(3000, 1))
    y = rng.random(3000) < 1 / (1 + np.exp(1 - X[:, 0] / 2))
    tree = sklearn.tree.DecisionTreeClassifier(
        max_leaf_nodes=6, min_samples_leaf=0.05, monotonic_cst=[1]
    )
    table = TreeBinner().fit(X, y).bins_["feature_0"]
    assert table["iv"].sum() >= woe_and_iv(tree.fit(X, y).apply(X), y, np.ones(3000))[1]
    assert (
        table["share"].min() >= 0.05 and table["rate"].is_monotonic_increasing and len(table) <= 6
    )


def applicants(seed=0, n_rows=2000):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "score": rng.choice([-999, np.nan, *range(40)], n_rows, p=[0.02, 0.02] + [0.024] * 40),
            "job": rng.choice(["a", "men's", "晴", "d", None], n_rows),
            "grade": pd.Categorical(rng.choice(list("LMH"), n_rows), list("LMH"), ordered=True),
            "since": pd.to_datetime("2020-01-01")
            + pd.to_timedelta(rng.integers(0, 900, n_rows), "D"),
            "postcode": rng.integers(0, 500, n_rows).astype(str),
            "same": 1.0,
            "empty": np.nan,
        }
    )
    risk = (
        0.1
        + X["score"].fillna(40).clip(0) / 100
        + 0.15 * (X["job"] == "d")
        + 0.05 * X["grade"].cat.codes
    )
    return X, (rng.random(n_rows) < risk) & (X["score"] != -999)


def test_blanks_and_codes_have_bins_and_noise_ranks_low():
    X, y = applicants()
    binner = TreeBinner(special_values=[-999]).fit(X, y)
    table, summary = binner.bins_["score"], binner.summary_
    assert table["values"].tolist()[-2:] == ["-999", "missing"]
    assert table["rate"].iloc[-2] == 0 and 2 < table["woe"].iloc[-2] < np.inf
    assert summary["iv"].idxmax() == "postcode" and summary.loc["postcode", "test_iv"] < 0.02
    assert summary.index.tolist()[:2] == ["score", "job"]
    woe, bins = binner.transform(X), binner.set_params(output="bin").transform(X)
    for at, name in enumerate(X):
        expected = woe_and_iv(bins[:, at], y, np.ones(len(y)))
        np.testing.assert_allclose(woe[:, at], expected[0][bins[:, at]], atol=1e-12)
        assert binner.bins_[name]["rows"].tolist() == np.bincount(bins[:, at]).tolist()


def test_a_leak_is_named_and_groups_are_held_out_whole():
    X, y = applicants(n_rows=600)
    with pytest.warns(Finding, match="'paid' is too good to be true"):
        TreeBinner().fit(X.assign(paid=~y), y)
    groups = np.arange(3000) % 200
    people = pd.DataFrame({"person": groups.astype(str)})
    assert TreeBinner().fit(people, y[groups], groups=groups).summary_["test_iv"].item() == 0


@pytest.mark.parametrize("dialect", TYPES)
@pytest.mark.parametrize("output", ["woe", "bin"])
@pytest.mark.filterwarnings("ignore::whytree.Finding")
def test_files_and_sql_equal_transform(output, dialect, tmp_path):
    binner = TreeBinner(special_values={"score": [-999], "job": ["a"]}, output=output).fit(
        *applicants()
    )
    X = applicants(1)[0].assign(empty=[1, np.nan] * 1000, same=[2, np.nan] * 1000)
    X.loc[:9, "job"], X.loc[:9, "since"] = "new", pd.NaT
    whytree.save(binner, tmp_path / "b.json")
    for again in whytree.load(tmp_path / "b.json"), pickle.loads(pickle.dumps(binner)):
        np.testing.assert_array_equal(again.transform(X), binner.transform(X))
        assert again.summary_.equals(binner.summary_) and again.get_params() == binner.get_params()
    found = run_query(dialect, X, whytree.export_sql(binner, dialect=dialect))
    np.testing.assert_allclose(found[X.columns + f"_{output}"].astype(float), binner.transform(X))
    assert (binner.transform(X)[:10, 1] == {"woe": 0, "bin": -1}[output]).all()


@pytest.mark.filterwarnings("ignore::whytree.Finding")
def test_rare_values_are_not_saved(tmp_path):
    people = pd.DataFrame({"name": [f"person {n // 2}" for n in range(40)]})
    binner = TreeBinner(min_bin_share=0).fit(people, np.arange(40) < 10)
    whytree.save(binner, tmp_path / "b.json")
    assert "person" not in (tmp_path / "b.json").read_text(encoding="utf-8")
    assert not whytree.load(tmp_path / "b.json").transform(people).any()


def test_it_feeds_a_scorecard():
    X, y = applicants()
    model = make_pipeline(TreeBinner(), LogisticRegression()).set_output(transform="pandas")
    model.fit(X[["score", "job"]], y)
    assert model[-1].feature_names_in_.tolist() == ["score", "job"]
    np.testing.assert_allclose(model[-1].coef_, -1, atol=0.2)
    with pytest.raises(WhytreeError, match="as positive"):
        TreeBinner().fit(X, X["grade"])
    assert TreeBinner(positive="H").fit(X[["job"]], X["grade"]).positive_ == "H"


def test_the_command(cli, tmp_path):
    flags = "--output", "b.xlsx", "--picture", "b.svg", "--save", "b.json", "--special", 0
    found = json.loads(cli("bins", CREDIT, *flags, "--time", "customer_since", "--json").out)
    assert (found["positive"], found["columns"][0]["column"]) == ("bad", "checking")
    assert len(whytree.read_table("b.xlsx", sheet="bins")) == len(found["bins"])
    assert "checking: IV 0.686" in (tmp_path / "b.svg").read_text(encoding="utf-8")
    assert '"checking_woe"' in cli("export", "b.json", "--format", "sql").out
    assert "These are bins" in cli("predict", "b.json", CREDIT, code=2).err
    assert "--positive" in cli("bins", CREDIT, "--target", "purpose", code=2).err
