import json
import pickle
import sqlite3

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

import whytree
from tests.support import assert_same_partition, study
from whytree import Finding, RandomSurvivalForest, SurvivalTree, WhytreeError
from whytree._statistics.concordance import concordance
from whytree._statistics.life_table import KaplanMeier
from whytree._statistics.weighting import Weighting

MODELS = {name: SurvivalTree(name) for name in ("distilled", "cart", "conditional")}
MODELS["forest"] = RandomSurvivalForest(10, random_state=0)


def trial(seed, n_rows=400, digits=0):
    """A late stage has three times the hazard."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {"stage": rng.choice(["early", "late"], n_rows), "age": rng.integers(30, 80, n_rows)}
    )
    death, leaving = (
        rng.exponential(np.where(X["stage"] == "late", 10, 30)),
        rng.uniform(0, 60, n_rows),
    )
    months = np.minimum(death, leaving).round(digits)
    return X, pd.DataFrame({"months": months, "died": 1 * (death <= leaving)})


def scipys_curve(y):
    return stats.ecdf(stats.CensoredData.right_censored(y["months"], y["died"] == 0)).sf


@pytest.mark.filterwarnings("ignore:The confidence interval is undefined")
@pytest.mark.parametrize("name", ["distilled", "cart", "conditional"])
def test_each_leaf_has_the_curve_and_median_of_its_rows(name):
    X, y = trial(0)
    model = whytree.prune(clone(MODELS[name]).fit(X, y), *trial(1))
    times, leaves = [40, 0, 5, 12.5, 5, 1000], model.apply(X)
    for leaf, rule in whytree.rules(model).iterrows():
        own = y[leaves == leaf]
        curve = scipys_curve(own)
        found = model.predict_survival(X[leaves == leaf][:1], times)[0]
        np.testing.assert_allclose(found, curve.evaluate(times), atol=1e-12)
        assert (rule["rows"], rule["events"]) == (len(own), own["died"].sum())
        low, high = curve.confidence_interval(method="log-log")
        for key, each in ("median", curve), ("median_low", low), ("median_high", high):
            reached = each.quantiles[each.probabilities <= 0.5 + 1e-9]
            assert not len(reached) or rule[key] == reached[0]


def test_a_forest_gives_the_mean_of_its_trees():
    X, y = trial(0, 2000)
    forest = clone(MODELS["forest"]).set_params(min_samples_leaf=60).fit(X, y)
    each = [tree.predict_survival(X, [5, 20]) for tree in forest.estimators_]
    np.testing.assert_allclose(forest.predict_survival(X, [5, 20]), np.mean(each, axis=0))
    truth = np.exp(-np.outer(np.where(X["stage"] == "late", 0.1, 1 / 30), [5, 20]))
    assert abs(forest.predict_survival(X, [5, 20]) - truth).mean() < 0.06


@pytest.mark.parametrize("seed", range(6))
def test_concordance_counts_every_pair(seed):
    rng, y = np.random.default_rng(seed), trial(seed, 60, -1)[1].to_numpy(float)
    risks, weights = rng.integers(0, 5, 60), rng.random(60) if seed % 2 else np.ones(60)
    (time, event), (other, other_event) = y.T[..., None], y.T
    pairs = (
        event * ((time < other) | (time == other) & (other_event == 0)) * np.outer(weights, weights)
    )
    agreeing = (np.sign(risks[:, None] - risks) + 1) / 2
    found = concordance(y, risks, Weighting.of_rows(60, weights if seed % 2 else None, None))
    assert found.value == pytest.approx(np.sum(pairs * agreeing) / pairs.sum())


def test_the_figures_are_those_of_scikit_survival_and_lifelines():
    """Of scikit-survival 0.28 and lifelines 0.30, on the leaves of this tree. The times are moved
    apart, as scikit-survival weighs an event by the censoring at its time, and not just before."""
    X, y, _ = study("breast")
    y["rfstime"] += np.arange(len(y)) / 1000
    model = SurvivalTree("conditional").fit(X, y)
    found = whytree.evaluate(model, X, y, horizons=[365, 730, 1825])
    assert found.scores["value"].tolist() == pytest.approx([0.6716598, 0.172045], abs=1e-6)
    assert found.horizons["brier"].tolist() == pytest.approx(
        [0.0705324, 0.1626378, 0.2184254], abs=1e-6
    )
    medians = whytree.rules(model)[["median", "median_low", "median_high"]]
    np.testing.assert_allclose(
        medians,
        [
            [2093.611, 1753.436, np.inf],
            [np.inf, 2372.156, np.inf],
            [624.111, 504.187, 790.212],
            [1701.501, 1170.433, 2015.402],
        ],
    )


@pytest.mark.parametrize("design", ["plain", "weights", "groups"])
def test_intervals_cover_the_truth(design):
    """With weights, half of the survivors are left out. With groups, each row comes twice."""
    model = SurvivalTree("conditional").fit(*trial(0, 2000))._model.with_horizons([10])
    truth = whytree.evaluate(model, *trial(1, 100_000, 9))
    hits = []
    for seed in range(2, 152):
        (X, y), how = trial(seed, 200, 9), {}
        if design == "weights":
            kept = (y["died"] == 1) | (np.arange(200) % 2 == 0)
            X, y, how = X[kept], y[kept], {"sample_weight": 2 - y["died"][kept]}
        if design == "groups":
            X, y, how = pd.concat([X, X]), pd.concat([y, y]), {"groups": [*range(200)] * 2}
        found = whytree.evaluate(model, X, y, **how)
        ends = pd.concat([found.scores, found.gains])
        real = np.append(truth.scores["value"], truth.gains["actual"])
        hits.append((ends["low"] <= real) & (real <= ends["high"]))
    assert np.all(np.mean(hits, axis=0) >= 0.9) and np.mean(hits) < 0.99


def test_a_weight_is_as_many_copies_in_the_curve():
    y, times = trial(0)[1].to_numpy(float), 1 + np.arange(400) % 3
    weighed, copied = (
        KaplanMeier.of_rows(y, times / 7),
        KaplanMeier.of_rows(y.repeat(times, 0), None),
    )
    np.testing.assert_allclose(weighed.survival, copied.survival)
    np.testing.assert_allclose(weighed.band, KaplanMeier.of_rows(y, 1.0 * times).band)


def test_y_may_come_in_any_usual_form():
    X, y = trial(0)
    time, died = y["months"], y["died"] == 1
    expected = SurvivalTree("cart").fit(X, y).predict(X)
    forms = [
        np.rec.fromarrays([died, time], names="cens,t"),
        y[["died", "months"]],
        y.to_numpy(),
        y.assign(died=y["died"] + 1),
        y.assign(died=np.where(died, "Dead", "Alive")),
        {"a": time, "b": died},
    ]
    for form in forms:
        np.testing.assert_array_equal(SurvivalTree("cart").fit(X, form).predict(X), expected)
    assert cross_val_score(SurvivalTree("conditional"), X, forms[0]).mean() > 0.6


def test_of_one_and_two_the_second_is_the_event_and_stays_so():
    X, y = trial(0)
    with pytest.warns(Finding, match="2 is taken as the event"):
        model = SurvivalTree("cart").fit(X, coded := y.assign(died=y["died"] + 1))
    is_alive = y["died"] == 0
    assert whytree.rules(model, X[is_alive], coded[is_alive])["test_events"].sum() == 0
    assert model.score(X, y.astype({"died": bool})) == model.score(X, coded)
    with pytest.raises(WhytreeError, match="holds 0, but in training it held 1, 2"):
        model.score(X, y)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda y: y.assign(months=y["months"] - 1), "'months' is -1"),
        (lambda y: y.assign(died=np.arange(400) % 3), "holds 0, 1, 2, but must hold two"),
        (lambda y: y.assign(died=0), "No row had the event"),
        (lambda y: y.assign(died=np.where(y["died"], "A", "B")), "not clear which"),
        (lambda y: y.assign(died=y["died"].where(y.index > 0)), "contains NaN"),
        (lambda y: y["months"], "whether the event happened"),
    ],
)
def test_bad_input_is_named(change, message):
    X, y = trial(0)
    with pytest.raises(WhytreeError, match=message):
        SurvivalTree().fit(X, change(y))


@pytest.mark.parametrize("name", MODELS)
def test_it_is_saved_explained_monitored_and_exported(name, tmp_path):
    X, y = trial(0)
    model = clone(MODELS[name]).fit(X, y)
    risks, curves = model.predict(X), model.predict_survival(X, [6, 12.5])
    assert risks[X["stage"] == "late"].mean() > 0.2 and model.score(*trial(1)) > 0.58
    whytree.save(model, tmp_path / "model.json")
    for twin in whytree.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model)):
        np.testing.assert_array_equal(twin.predict_survival(X, [6, 12.5]), curves)
        assert twin.score(X, y) == model.score(X, y)
    assert "stage" in str(whytree.explain(model, X[:1])[0])
    assert whytree.monitor(model, trial(1, 2000)[0]).verdict == "stable"
    horizons, module = None if name == "forest" else [6, 12.5], {}
    database = sqlite3.connect(":memory:")
    X.to_sql("data", database, index=False)
    by_sql = pd.read_sql(whytree.export_sql(model, horizons=horizons), database)
    database.close()
    exec(whytree.export_python(model, horizons=horizons), module)
    rows = X.to_dict("records")
    assert (
        by_sql["prediction"].tolist() == pytest.approx(risks) == list(map(module["predict"], rows))
    )
    if horizons:
        np.testing.assert_allclose(by_sql[["survival_6", "survival_12_5"]], curves)
        np.testing.assert_array_equal([list(module["survival"](e).values()) for e in rows], curves)


def test_an_edit_counts_the_curves_again_and_cannot_set_a_risk():
    X, y = trial(0)
    editor = whytree.edit(SurvivalTree().fit(X, y), X, y).split(0, "age <= 50")
    assert_same_partition(editor.model.apply(X), X["age"] <= 50)
    young = editor.model.predict_survival({"stage": "late", "age": 40}, 10)
    assert young.item() == pytest.approx(scipys_curve(y[X["age"] <= 50]).evaluate(10))
    with pytest.raises(WhytreeError, match="cannot be set by hand"):
        editor.predict_as(1, 0.5)


@pytest.mark.parametrize("damage", [lambda e: e.pop(), lambda e: e.clear(), lambda e: e[0].pop()])
def test_a_damaged_life_table_is_refused(damage, tmp_path):
    whytree.save(SurvivalTree("cart").fit(*trial(0)), path := tmp_path / "model.json")
    content = json.loads(path.read_text())
    damage(content["model"]["tree"]["life_table"])
    path.write_text(json.dumps(content))
    with pytest.raises(WhytreeError, match="damaged"):
        whytree.load(path)


def test_the_commands_take_a_study_from_its_table_to_predictions(cli, tmp_path):
    table = pd.concat(trial(0, 800), axis=1).assign(
        site=np.arange(800) % 120, w=1 + np.arange(800) % 2
    )
    table["died"] = table["died"].map({0: "no", 1: "yes"}).mask(table.index == 3)
    table.to_csv("trial.csv", index=False)
    design = "--event", "died", "--weight", "w", "--group", "site", "--horizons", "6,12"
    files = "--save", "m.json", "--report", "r.html", "--save-test", "test.csv"
    run = cli("fit", "trial.csv", *design, *files, "--picture", "t.svg", "--json")
    found = json.loads(run.out)
    assert (found["task"], found["target"], found["event"]) == ("survival", "months", "died")
    assert found["intervals"]["concordance"][0] > 0.5 and found["leaves"] <= 8
    assert [each["time"] for each in found["horizons"]] == [6, 12]
    assert "at risk" in (tmp_path / "t.svg").read_text(encoding="utf-8")
    assert "predicted survival at 6" in (tmp_path / "r.html").read_text(encoding="utf-8")
    again = json.loads(cli("evaluate", "m.json", "test.csv", "--json").out)
    assert again["scores"]["concordance"]["value"] == pytest.approx(found["scores"]["concordance"])
    assert "its risk is" in cli("rules", "m.json", "test.csv").out
    assert (
        "concordance" in cli("edit", "m.json", "trial.csv", "--collapse", 0, "--save", "e.json").out
    )
    assert cli("predict", "m.json", "test.csv").out.split("\n")[0].strip().endswith("survival_12")
    assert "survival_3" in cli("predict", "m.json", "test.csv", "--horizons", 3).out


@pytest.mark.parametrize(
    ("names", "values"),
    [
        ("time status", [0, 1]),
        ("OS_MONTHS OS_STATUS", ["0:LIVING", "1:DECEASED"]),
        ("futime death", [1, 2]),
        ("生存时间 结局", [0, 1]),
    ],
)
def test_a_forgotten_event_is_asked_for(names, values):
    X, y = trial(0, 60)
    time, event = names.split()
    table = X.assign(**{event: np.array(values)[y["died"]], time: y["months"]})
    with pytest.raises(WhytreeError, match=f"--event '?{event}"):
        whytree.fit(table)
    assert whytree.fit(table, features=["age", event]).model.n_features_in_ == 2
    assert whytree.fit(table.rename(columns={event: "marital status"})).model.n_features_in_ == 3


def test_the_value_of_the_event_can_be_named():
    X, y = trial(0)
    table = X.assign(months=y["months"], censored=1 - y["died"])
    with pytest.raises(WhytreeError, match="1 may mean censored"):
        whytree.fit(table, event="censored")
    causes = X.assign(months=y["months"], status=y["died"] * (1 + y.index % 2))
    for data, event, n_events in [
        (table, "censored=0", y["died"].sum()),
        (causes, "status=1", y["died"][::2].sum()),
    ]:
        result = whytree.fit(data, event=event, algorithm="conditional", test_size=0)
        checked = whytree.rules(result, X, data.iloc[:, 2:])
        assert checked["events"].sum() == checked["test_events"].sum() == n_events


def test_the_event_is_never_guessed_against_its_words():
    X, y = trial(0)
    with pytest.raises(WhytreeError, match="may mean censored"):
        SurvivalTree("cart").fit(X, y[["months"]].assign(censored=1 - y["died"]))
    words = pd.Categorical(np.where(y["died"], "dead", "alive"), ["dead", "alive"], ordered=True)
    with pytest.warns(Finding, match="'dead' is taken as the event"):
        model = SurvivalTree("cart").fit(X, y.assign(died=words))
    assert whytree.rules(model)["events"].sum() == y["died"].sum()
    as_in_sksurv = y.assign(died=y["died"] == 1).rename(columns={"died": "cens"})
    model = SurvivalTree("cart").fit(X, as_in_sksurv.to_records(index=False))
    assert whytree.rules(model)["events"].sum() == y["died"].sum()


def test_beside_a_named_event_a_new_cause_is_censored(cli):
    X, y = trial(0)
    X.join(y).to_csv("a.csv", index=False)
    X.join(y.assign(died=y["died"].replace(0, 2))).to_csv("b.csv", index=False)
    cli("fit", "a.csv", "--target", "months", "--event", "died=1", "--save", "m.json")
    own, other = (cli("evaluate", "m.json", name, "--json").out for name in ("a.csv", "b.csv"))
    assert json.loads(own)["scores"] == json.loads(other)["scores"]


def test_a_model_knows_its_rows_though_their_mean_score_is_only_nearly_0():
    X, y = trial(0)
    model = SurvivalTree("conditional").fit(X, y)._model
    assert model.has_counts_of(model.sample(X[::-1], y[::-1]))
