import json

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

import whytree
from tests.support import assert_same_partition, random_table, reference, shape_of, study
from tests.tested import naive
from whytree import ConditionalTreeClassifier, ConditionalTreeRegressor, SurvivalTree
from whytree._engine import log_chi2_tail
from whytree._statistics.f_test import log_f_tail

TABLES = """iris diabetes credit_g vote titanic cpu_with_vendor icu mortgage orange_juice chile
hitters wage lung breast veteran liver housing"""


@pytest.mark.parametrize("name", TABLES.split())
def test_it_gives_partykits_statistics_and_leaves(name):
    expected, (X, y, facts) = reference("ctree")[name], study(name)
    weights = X.pop(facts["weight"]) if "weight" in facts else None
    model = ConditionalTreeClassifier()
    if "event" in facts or facts.get("task") == "regression":
        model = SurvivalTree("conditional") if "event" in facts else ConditionalTreeRegressor()
    assert_same_partition(model.fit(X, y, weights).apply(X), expected["leaf_id"])
    root = whytree.split_scores(model, X, y, sample_weight=weights).dropna(subset="statistic")
    assert root["statistic"].to_dict() == pytest.approx(expected["root"]["statistic"], 1e-6)
    assert root["p_value"].to_dict() == pytest.approx(expected["root"]["p"], 1e-5, 1e-310)
    # partykit gives a node's least p-value, even if it splits on the second-best column.
    nodes = np.flatnonzero(model.tree_.feature >= 0)[:6]
    for node in nodes:
        least = whytree.split_scores(model, X, y, node, sample_weight=weights)["p_value"].min()
        assert pytest.approx(least, 1e-5, 1e-310) in [each["p"] for each in expected["splits"]]


@pytest.mark.parametrize("seed", range(12))
def test_the_root_is_that_of_the_formulas(seed):
    X, y = random_table(seed, 150, [0, 2, 3, 4][seed % 4], times=False)
    X["level"] = pd.Categorical.from_codes(np.arange(150) % 4, list("lmhx"), True)
    y = y.astype(pd.CategoricalDtype(y.unique(), True)) if seed % 4 == 3 else y
    kind = ConditionalTreeClassifier if seed % 4 else ConditionalTreeRegressor
    table = whytree.split_scores(model := kind(1.0, max_depth=1).fit(X, y), X, y)
    expected = pd.DataFrame(naive.column_tests(X, y), ["statistic", "df", "p_value"]).T
    np.testing.assert_allclose(table[expected.columns], expected, 1e-7)
    chosen = expected["p_value"].idxmin()
    assert table["chosen"].idxmax() == chosen
    known = X[chosen].notna().to_numpy()
    side = 1.0 * (model.apply(X)[known, None] == 1)
    best = naive.best_split_statistic(X[chosen], y)
    assert naive.statistic(side, naive.scores(y[known]))[0] == pytest.approx(best)


@pytest.mark.parametrize("n_classes", [0, 3])
def test_the_best_subset_is_found_where_a_size_limit_binds(n_classes):
    rng = np.random.default_rng(1)
    x = pd.Series(np.repeat(list("abcdef"), [3, 20, 5, 30, 2, 25]))
    y = pd.Series(rng.normal(size=85) + 9 * (x == "a") + 2 * (x == "c"))
    y = pd.cut(y, [-9, 0, 3, 99], labels=False) if n_classes else y
    kind = ConditionalTreeClassifier if n_classes else ConditionalTreeRegressor
    side = 1.0 * (kind(max_depth=1).fit(x.to_frame("x"), y).apply(x.to_frame("x")) == 1)
    found = naive.statistic(side[:, None], naive.scores(y))[0]
    assert found == pytest.approx(naive.best_split_statistic(x, y))


def test_the_chi_square_tail_is_scipys():
    df = np.repeat([1.0, 2, 5, 40, 3000], 8)
    x = stats.chi2.isf(np.tile([1 - 1e-9, 0.9, 0.5, 0.3, 0.05, 1e-4, 1e-30, 1e-200], 5), df)
    np.testing.assert_allclose(log_chi2_tail(x, df), stats.chi2.logsf(x, df), 1e-9)


def test_far_tails_do_not_underflow():
    for found, law, x in [
        (log_chi2_tail(np.array([5000.0]), np.array([7.0])), stats.chi2(7), 5000),
        (log_f_tail(*np.array([[900.0], [3], [1e5]])), stats.f(3, 1e5), 900),
    ]:
        rest = integrate.quad(lambda t, f=law.logpdf, x=x: np.exp(f(t) - f(x)), x, x + 200)[0]
        assert found[0] == pytest.approx(law.logpdf(x) + np.log(rest), abs=1e-4)


def test_of_two_overwhelming_columns_the_stronger_wins():
    rng = np.random.default_rng(0)
    y = rng.normal(size=20_000)
    X = pd.DataFrame({name: y + rng.normal(0, s, len(y)) for name, s in [("a", 1), ("b", 0.9)]})
    model = ConditionalTreeRegressor(max_depth=1).fit(X, y)
    assert model.tree_.feature[0] == 1
    assert "p = 9.23e-2396" in whytree.export_text(model)


@pytest.mark.parametrize(("scale", "shift"), [(1e-200, 0), (1e200, 0), (1, 1e9)])
def test_units_change_nothing(scale, shift):
    rng = np.random.default_rng(0)
    X = rng.integers(0, 50, (300, 3)) * 1.0
    y = X[:, 0] // 10 + rng.integers(0, 5, 300)
    plain = ConditionalTreeRegressor().fit(X, y)
    moved = ConditionalTreeRegressor().fit(X * scale + shift, y * scale**0.5 + shift)
    assert plain.get_n_leaves() > 2
    assert_same_partition(plain.apply(X), moved.apply(X * scale + shift))


def test_infinities_are_ordered_values():
    x = np.repeat([-np.inf, 0, np.inf], 20)[:, None]
    assert ConditionalTreeRegressor().fit(x, np.repeat([0, 1, 2], 20)).get_n_leaves() == 3


@pytest.mark.parametrize("kind", [ConditionalTreeClassifier, whytree.CHAIDClassifier])
def test_a_weight_counts_as_cases(kind):
    X, y = random_table(0, 100, 3)
    times = np.arange(100) % 4
    rows = np.repeat(np.arange(100), times)
    weighed, copied = kind().fit(X, y, times), kind().fit(X.iloc[rows], y.iloc[rows])
    assert shape_of(weighed) == shape_of(copied)
    np.testing.assert_allclose(weighed._model.tree.tests, copied._model.tree.tests)


def noise(rng, n_rows):
    numbers = {name: rng.normal(size=n_rows) for name in "abc"}
    return pd.DataFrame(numbers | {"w": rng.choice(list("pqrs"), n_rows)})


@pytest.mark.parametrize("algorithm", ["conditional", "chaid"])
@pytest.mark.parametrize("design", ["plain", "weight", "group", "few_groups"])
def test_on_noise_about_one_tree_in_twenty_splits(algorithm, design):
    """A test that took heavy or repeated rows for independent ones would split most of them."""
    from whytree._estimators.algorithms import estimator_for
    from whytree._model.design import Design, DesignColumns
    from whytree._model.targets.kinds import KINDS

    n_trials, n_split = 200 if algorithm == "conditional" else 100, 0
    for seed in range(n_trials):
        rng, how = np.random.default_rng(seed), None
        X, y = noise(rng, 200), rng.integers(0, 2 + seed // 2 % 2, 200)
        if design == "weight":
            how = Design(rng.choice([1.0, 8], 200), columns=DesignColumns(weight="w"))
        if design == "group":
            groups = np.arange(200) % 70
            X, y, how = X.iloc[groups], y[groups], Design().with_groups(groups)
        if design == "few_groups":  # each with a level of its own, in a column and in y
            groups = np.arange(200) % 8
            X["a"] += 2 * rng.normal(size=8)[groups]
            y, how = np.where(rng.random(200) < 0.5, y[groups], y), Design().with_groups(groups)
        model = estimator_for(algorithm, KINDS[seed % 2])(max_depth=1)
        n_split += model.fit(X, y, how).get_n_leaves() > 1
    assert n_split <= stats.binom.ppf(0.99, n_trials, 0.05)


@pytest.mark.parametrize("n_sites", [5, 40])
def test_sites_that_mean_nothing_do_not_hide_an_effect(n_sites):
    from whytree._model.design import Design

    X = noise(rng := np.random.default_rng(0), 600)
    y, sites = X["a"] + rng.normal(size=600), Design().with_groups(np.arange(600) % n_sites)
    plain, by_site = (
        whytree.ConditionalTreeRegressor(max_depth=1).fit(X, y, how)._model.tree.test(0).statistic
        for how in (None, sites)
    )
    assert plain / 3 < by_site < plain  # a sandwich variance doubles with so strong a relation


def test_the_p_value_is_shown_wherever_a_split_is(cli, tmp_path):
    X, y = random_table(0, 300, times=False)
    X.assign(y=y).to_csv("rows.csv", index=False)
    flags = "--algorithm", "conditional", "--test-size", 0, "--save", "m.json"
    out = cli("fit", "rows.csv", *flags, "--steps", "--picture", "t.svg", "--report", "r.html").out
    test = whytree.load("m.json")._model.tree.test(0)
    assert f"[χ²(1) = {test.statistic:.4g}, p = {test.p_value:.3g}]" in out
    assert "adjusted p" in out and "no column that can be split is significant" in out
    assert "p &lt; 0.001" in (tmp_path / "t.svg").read_text(encoding="utf-8")
    assert f"p = {test.p_value:.3g}" in (tmp_path / "r.html").read_text(encoding="utf-8")
    steps = json.loads(cli("fit", "rows.csv", *flags, "--steps", "--json").out)["steps"]
    assert min(each["p_value"] for each in steps[0]["columns"]) == pytest.approx(test.p_value)


@pytest.mark.parametrize("algorithm", ["conditional", "chaid"])
def test_a_forced_split_has_no_p_value(algorithm):
    X, y = random_table(0, 400, times=False)
    settings = {"algorithm": algorithm, "test_size": 0}
    forced = whytree.fit(X.assign(y=y), first_split="tenths <= 0", **settings).model
    grown = whytree.fit(X.assign(y=y), **settings).model
    for model in forced, whytree.edit(grown, X, y).split(0, "real").grow().model:
        first, *others = whytree.export_text(model).splitlines()
        assert "p =" not in first and any("p =" in line for line in others)
        scores = whytree.split_scores(model, X, y)
        assert scores["p_value"].isna().tolist() == scores["chosen"].tolist()


def test_other_learners_show_none():
    X, y = random_table(0)
    model = whytree.DecisionTreeClassifier(max_depth=2).fit(X, y)
    assert "p =" not in whytree.export_text(model)
    assert "p_value" not in whytree.split_scores(model, X, y)
