import io
import json
import pickle
import sqlite3

import numpy as np
import pandas as pd
import pytest
import sklearn.tree
from scipy import stats
from sklearn.metrics import d2_tweedie_score, mean_tweedie_deviance

import whytree
from tests.support import ROOT, assert_same_partition
from whytree import BoostedTreesRegressor, DecisionTreeRegressor, WhytreeError

RATES = {"young": 0.3, "old": 0.1}


def policies(seed, n_rows=3000, spread=0.0):
    """The young have shorter policies, so their claims per row are no more than others'."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {"driver": rng.choice(list(RATES), n_rows), "noise": rng.integers(0, 9, n_rows)}
    )
    years = rng.uniform(0.2, 2, n_rows) * np.where(X["driver"] == "young", 1, 3)
    frailty = rng.gamma(1 / spread, spread, n_rows) if spread else 1
    claims = rng.poisson(X["driver"].map(RATES) * years * frailty)
    return X, pd.Series(claims, name="claims"), pd.Series(years, name="years")


def stump(X, y, years):
    return DecisionTreeRegressor(criterion="poisson", max_depth=1).fit(X, y, exposure=years)


def test_it_is_scikit_learns_tree_of_rates_weighted_by_exposure():
    X, y, years = policies(0)
    X, settings = (
        X.assign(driver=1 * (X["driver"] == "old")),
        {"criterion": "poisson", "max_depth": 3},
    )
    ours = DecisionTreeRegressor(**settings).fit(X, y, exposure=years)
    theirs = sklearn.tree.DecisionTreeRegressor(**settings).fit(X, y / years, years)
    assert_same_partition(ours.apply(X), theirs.apply(X))
    np.testing.assert_allclose(ours.predict(X), theirs.predict(X))


def test_a_leaf_is_events_over_exposure_with_the_exact_interval():
    X, y, years = pd.DataFrame({"x": [0, 0, 1, 1]}), [3, 4, 20, 21], [10, 12, 5, 5]
    rule = whytree.rules(stump(X, y, years)).iloc[0]
    assert rule[["events", "exposure", "rate"]].tolist() == pytest.approx([7, 22, 7 / 22])
    expected = stats.chi2.ppf([0.025, 0.975], [14, 16]) / 2 / 22
    assert rule[["rate_low", "rate_high"]].tolist() == pytest.approx(expected)


@pytest.mark.parametrize("design", ["plain", "overdispersed", "weights", "groups"])
def test_a_leafs_interval_covers_its_rate(design):
    model, hits = stump(*policies(0)), []
    for seed in range(1, 151):
        (X, y, years), how = policies(seed, 600, 3.0 * (design == "overdispersed")), {}
        rows = np.arange(600)
        if design == "weights":
            rows = rows[(y > 0) | (rows % 3 == 0)]
            how = {"sample_weight": np.where(y[rows] > 0, 1, 3)}
        if design == "groups":
            how = {"groups": (rows := rows % 200)}
        found = whytree.evaluate(model, X.iloc[rows], y[rows], exposure=years[rows], **how).gains
        hits.append((found["low"] <= [0.3, 0.1]) & (found["high"] >= [0.3, 0.1]))
    assert 0.91 <= np.mean(hits) <= 0.995


def test_a_conditional_tree_is_not_fooled_by_exposure_or_overdispersion():
    n_split = 0
    for seed in range(150):
        X, y, years = policies(seed, 500, 2.0)
        years = years * X["driver"].map(RATES)  # so that every rate is 1
        n_split += whytree.ConditionalTreeRegressor().fit(X, y, exposure=years).get_n_leaves() > 1
    assert n_split <= stats.binom.ppf(0.99, 150, 0.05)


@pytest.mark.parametrize(("loss", "power"), [("poisson", 1), ("tweedie", 1.3)])
def test_boosting_finds_the_rates_and_is_scored_by_its_deviance(loss, power, tmp_path):
    X, y, years = policies(0, 20_000)
    model = BoostedTreesRegressor(loss=loss, power=1.3).fit(X[["driver"]], y, exposure=years)
    assert model.predict({"driver": list(RATES)}) == pytest.approx([0.3, 0.1], 0.05)
    whytree.save(model, tmp_path / "model.json")
    (X, y, years), model = policies(1), whytree.load(tmp_path / "model.json")
    both = y / years, model.predict(X := X[["driver"]])
    scores = whytree.evaluate(model, X.assign(years=years), y).scores["value"]
    how = {"sample_weight": years, "power": power}
    assert scores["deviance"] == pytest.approx(mean_tweedie_deviance(*both, **how))
    assert model.score(X, y, exposure=years) == pytest.approx(d2_tweedie_score(*both, **how))


def test_the_tweedie_loss_is_the_same_in_any_unit():
    X, y, _ = policies(0)
    one, other = (BoostedTreesRegressor(20, loss="tweedie").fit(X, y * k) for k in (1, 4096))
    np.testing.assert_allclose(one.predict(X) * 4096, other.predict(X))


def test_tuning_scores_the_cuts_as_scikit_learn_does():
    X, y, years = policies(0)
    tree, grid = DecisionTreeRegressor(criterion="poisson"), {"max_depth": [1, 2, 4]}

    def deviance(model, X, y, sample_weight):
        return -mean_tweedie_deviance(y, model.predict(X), sample_weight=sample_weight, power=1)

    quick, slow = (
        whytree.TunedTreeCV(tree, scoring=each, param_grid=grid).fit(X, y, exposure=years)
        for each in (None, deviance)
    )
    np.testing.assert_allclose(
        quick.cv_results_["mean_test_score"], slow.cv_results_["mean_test_score"]
    )


@pytest.mark.parametrize(
    ("years", "message"),
    [
        ([1, 0, 1], "is 0 in row 1, but must be above 0 beside a count"),
        ([1, 1, -2], "is -2 in row 2"),
        ([1, np.nan, 1], "missing in row 1"),
        ([1, 1], "a value for each of its 3 rows"),
    ],
)
def test_a_bad_exposure_is_named(years, message):
    with pytest.raises(WhytreeError, match=message):
        stump([[1], [2], [3]], [0, 2, 0], years)


def test_counts_are_never_taken_for_rates():
    X, y, years = policies(0, 300)
    model = stump(X, y, years)
    for use in model.score, lambda X, y: whytree.evaluate(model, X, y):
        with pytest.raises(WhytreeError, match="need their exposure"):
            use(X, y)
    with pytest.raises(WhytreeError, match="takes none"):
        whytree.evaluate(DecisionTreeRegressor().fit(X, y), X, y, exposure=years)
    for other in BoostedTreesRegressor(), DecisionTreeRegressor(criterion="absolute_error"):
        with pytest.raises(WhytreeError, match="An exposure goes with"):
            other.fit(X, y, exposure=years)


def test_the_commands_give_rates_and_expected_counts(cli, tmp_path):
    X, y, years = policies(0)
    X.assign(claims=y, years=years).to_csv("policies.csv", index=False)
    files = "--save", "m.json", "--report", "r.html", "--save-test", "test.csv"
    found = json.loads(cli("fit", "policies.csv", "--exposure", "years", *files, "--json").out)
    assert (found["task"], found["leaves"], list(found["columns"])) == ("rate", 2, list(X))
    assert "actual rate" in (tmp_path / "r.html").read_text(encoding="utf-8")
    table = pd.read_csv(io.StringIO(cli("predict", "m.json", "test.csv").out))
    np.testing.assert_allclose(table["prediction"], table["driver"].map(RATES), 0.15)
    np.testing.assert_allclose(table["expected"], table["prediction"] * table["years"])
    assert "holds: 2" in cli("rules", "m.json", "test.csv").out
    assert (
        "deviance" in cli("edit", "m.json", "policies.csv", "--collapse", 0, "--save", "e.json").out
    )
    X.to_csv("new.csv", index=False)
    assert "stable" in cli("monitor", "m.json", "new.csv").out
    assert "name its exposure" in cli("predict", "m.json", "new.csv").err
    model, database = (
        pickle.loads(pickle.dumps(whytree.load("m.json"))),
        sqlite3.connect(":memory:"),
    )
    X.to_sql("data", database, index=False)
    np.testing.assert_allclose(
        pd.read_sql(whytree.export_sql(model), database)["prediction"], model.predict(X)
    )
    database.close()


def test_a_tuned_tree_is_scored_with_its_exposure_and_no_rate_is_negative():
    table = whytree.read_table(ROOT / "examples" / "policies.csv")
    X, y, years = table[["age"]], table["claims"], table["years"]
    tree = whytree.DecisionTreeRegressor(criterion="poisson", max_depth=1)
    search = whytree.TunedTreeCV(tree).fit(X, y, exposure=years)
    assert search.score(X, y, exposure=years) == search.best_estimator_.score(X, y, exposure=years)
    with pytest.raises(WhytreeError, match="below 0"):
        whytree.edit(search, X, y, exposure=years).predict_as(1, -1)
