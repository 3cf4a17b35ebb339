"""A weighted sample must tell what its population would."""

import json
import pickle
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import whytree
from tests.designs.tables import loans, undersampled, xy
from tests.support import LEARNERS, plain_table, random_table, rate_interval
from whytree import DecisionTreeClassifier, DecisionTreeRegressor, WhytreeError
from whytree._fit.edit_session import EditSession
from whytree._fit.inputs import open_table
from whytree._fit.model_rows import rows_for
from whytree._fit.settings import ReadSettings, SampleSettings
from whytree._wording.phrases import Translator
from whytree._workbench.answer import Question, answer
from whytree._workbench.files import Wanted, download
from whytree._workbench.origin import Origin
from whytree._workbench.workbench import Edit, Workbench

POPULATION, NEW = loans(0, 200_000), loans(1, 200_000)
SAMPLE, NEW_SAMPLE = undersampled(POPULATION[:100_000]), undersampled(NEW[:100_000], 1)


@pytest.fixture(scope="module")
def policy():
    tree = DecisionTreeClassifier(max_depth=2).fit(*xy(SAMPLE, "outcome", "w"), SAMPLE["w"])
    return whytree.decide(tree, positive="bad", threshold=0.06)


def evaluated(model, table, **more):
    return whytree.evaluate(model, *xy(table, "outcome"), sample_weight="w", **more)


def test_leaves_show_the_populations_rates_beside_their_real_rows(policy):
    table = whytree.rules(policy, *xy(NEW_SAMPLE, "outcome"), sample_weight="w").sort_values("rate")
    for prefix, sample in ("", SAMPLE), ("test_", NEW_SAMPLE):
        assert table[prefix + "rate"].tolist() == pytest.approx([0.01, 0.047, 0.08, 0.3], rel=0.12)
        assert table[prefix + "share"].tolist() == pytest.approx(
            [0.595, 0.255, 0.105, 0.045], abs=0.01
        )
        assert table[prefix + "rows"].sum() == len(sample)
    assert set(table["verdict"]) <= {"holds", "too few rows"}
    assert (table["verdict"] == "holds").sum() >= 3
    assert "bad by weight" in whytree.export_text(policy)
    assert "sample_weight" in whytree.draw(policy)._repr_svg_()


def test_a_rule_that_has_changed_does_not_hold(policy):
    worse = NEW[:100_000].copy()
    worse.loc[
        (worse["late"] == 0) & (worse["income"] == "low") & (worse["noise"] > 1.2), "outcome"
    ] = "bad"
    table = whytree.rules(policy, *xy(undersampled(worse), "outcome"), sample_weight="w")
    assert (table.sort_values("rate")["verdict"] == "does not hold").tolist() == [0, 1, 0, 0]


def test_scores_and_tables_are_the_populations(policy):
    given = {"cost": 9, "by": "income", "against": "late"}
    truth = whytree.evaluate(policy, *xy(NEW, "outcome"), sample_weight=1, **given)
    found = evaluated(policy, NEW_SAMPLE, **given)
    assert found.scores["value"].to_numpy() == pytest.approx(truth.scores["value"], abs=0.015)
    assert found.scores["baseline"].to_numpy() == pytest.approx(truth.scores["baseline"], abs=0.015)
    for name in "gains", "calibration", "groups", "swaps":
        own, true = getattr(found, name), getattr(truth, name)
        figures = true.select_dtypes("float").columns.drop(["low", "high"])
        assert own[figures].to_numpy() == pytest.approx(
            true[figures], abs=0.02, rel=0.08, nan_ok=True
        )
        assert own["rows"].sum() == len(NEW_SAMPLE)
    assert found._decision["cost_per_row"] == pytest.approx(
        truth._decision["cost_per_row"], rel=0.05
    )


@pytest.mark.parametrize("kind", [whytree.RandomForestClassifier, DecisionTreeClassifier])
def test_scores_equal_scikit_learns_and_intervals_use_kishs_rows(kind):
    X, y = plain_table(0, 3000, 2)
    w = np.random.default_rng(0).uniform(0.2, 5, 2000)
    model = kind(max_depth=3, random_state=0).fit(X[:1000], y[:1000])
    X, y = X[1000:], y[1000:]
    scores, flags, risks = (
        whytree.evaluate(model, X, y, sample_weight=w).scores,
        model.predict(X),
        model.predict_proba(X)[:, 1],
    )
    expected = {
        "accuracy": metrics.accuracy_score(y, flags, sample_weight=w),
        "sensitivity": metrics.recall_score(y, flags, sample_weight=w),
        "ppv": metrics.precision_score(y, flags, sample_weight=w),
        "auc": metrics.roc_auc_score(y, risks, sample_weight=w),
        "brier": metrics.brier_score_loss(y, risks, sample_weight=w),
    }
    assert scores["value"][list(expected)].to_dict() == pytest.approx(expected)
    for name, own in ("accuracy", w), ("sensitivity", w[y == 1]), ("ppv", w[flags == 1]):
        n_rows = round(own.sum() ** 2 / (own @ own))
        ends = rate_interval(round(expected[name] * n_rows), n_rows)
        assert scores.loc[name, ["low", "high"]].tolist() == pytest.approx(ends, abs=1e-3)
    for scale in 1e-200, 1e200:
        scaled = whytree.evaluate(model, X, y, sample_weight=scale * w).scores
        assert scaled.to_numpy() == pytest.approx(scores.to_numpy())


def test_scores_of_a_number_equal_scikit_learns():
    X, y = plain_table(0, 600, 0)
    w, model = (
        np.random.default_rng(0).lognormal(size=600),
        DecisionTreeRegressor(max_depth=3).fit(X, y),
    )
    scorers = metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score
    expected = [each(y, model.predict(X), sample_weight=w) for each in scorers]
    assert whytree.evaluate(model, X, y, sample_weight=w).scores["value"].tolist() == pytest.approx(
        expected
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("learner", LEARNERS)
def test_every_nodes_figures_are_those_of_its_rows(learner, seed, tmp_path):
    X, y = random_table(seed, 150, 0 if learner == "regressor" else 3, blanks=0)
    w = np.random.default_rng(seed).choice([0, 0.5, 1, 7], len(y))
    model = LEARNERS[learner](max_depth=3).fit(X, y, w)
    whytree.save(model, tmp_path / "model.json")
    for each in model, whytree.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model)):
        tree, paths = each._model.tree, each.decision_path(X).toarray().astype(bool)
        for node in np.flatnonzero(tree.rows):
            own = paths[:, node] & (w > 0)
            assert tree.rows[node] == own.sum()
            assert tree.weighted_rows[node] == pytest.approx(w[own].sum() / w[w > 0].mean())
            assert tree.effective_rows[node] <= w[own].sum() ** 2 / (w[own] @ w[own]) + 1e-9
            if learner == "regressor":
                mean = np.average(y[own], weights=w[own])
                expected = [mean, np.average((y[own] - mean) ** 2, weights=w[own])]
            else:
                expected = [
                    own.sum() * np.average(y[own] == c, weights=w[own]) for c in model.classes_
                ]
            assert tree.tally[node] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("algorithm", ["cart", "boosting"])
def test_a_cut_off_flags_its_share_of_the_population(algorithm):
    X, y = plain_table(0, 60_000, 0)
    table = X.assign(outcome=np.where(y > 3.2, "bad", "good"))
    size = {"cart": {"max_leaf_nodes": 60}, "boosting": {"n_estimators": 20}}[algorithm]
    result = whytree.fit(
        undersampled(table), weight="w", algorithm=algorithm, flag_share=0.2, **size
    )
    assert 0.14 < np.mean(result.model.predict(X) == "bad") < 0.215


def test_a_promise_is_kept_under_weights():
    X, y = plain_table(0, 40_000, 2)
    model, kept = DecisionTreeClassifier(min_samples_leaf=50).fit(X[:5000], y[:5000]), []
    chances = np.where(X["a"] > 0, 1, 0.15)  # which makes the positives look easier to catch
    for seed in range(40):
        rows = np.random.default_rng(seed).random(len(y)) < chances * 0.03 * (X.index >= 5000)
        policy = whytree.decide(
            model,
            X[rows],
            y[rows],
            positive=1,
            min_sensitivity=0.8,
            sample_weight=1 / chances[rows],
        )
        kept.append(policy.predict(X[5000:])[y[5000:] == 1].mean())
    assert np.mean(np.array(kept) >= 0.8) >= 0.8 and np.mean(kept) < 0.9


@pytest.mark.parametrize("algorithm", ["cart", "forest", "boosting"])
def test_drift_is_from_the_population(algorithm):
    size = {"max_depth": 2} | ({} if algorithm == "cart" else {"n_estimators": 12})
    result = whytree.fit(SAMPLE, weight="w", algorithm=algorithm, **size)
    with pytest.warns(whytree.Finding, match="each counts once"):
        whole = whytree.monitor(result, NEW.drop(columns="outcome"))
    for found in whole, whytree.monitor(result, NEW_SAMPLE.drop(columns="outcome")):
        assert found.psi < 0.01 and found.columns["psi"].max() < 0.01
        assert "-0%" not in str(found)
    assert whytree.monitor(result, NEW_SAMPLE.drop(columns="outcome"), sample_weight=1).psi > 0.02


def test_boostings_reasons_start_from_the_populations_average():
    X, y = xy(SAMPLE, "outcome", "w")
    model = whytree.BoostedTreesClassifier(20).fit(X, y, SAMPLE["w"])
    start = np.ravel(whytree.shap_values(model, X[:1]).base_values)[-1]
    assert start == pytest.approx(np.average(model.decision_function(X), weights=SAMPLE["w"]))


def test_a_weighted_model_is_not_judged_without_weights(policy, tmp_path):
    X, y = xy(NEW_SAMPLE, "outcome", "w")
    for call in (
        lambda **w: whytree.evaluate(policy, X, y, **w),
        lambda **w: whytree.rules(policy, X, y, **w),
        lambda **w: whytree.decide(policy, X, y, positive="bad", flag_share=0.2, **w),
        lambda **w: whytree.edit(policy, X, y, **w),
        lambda **w: whytree.prune(policy, X, y, **w),
        lambda **w: whytree.split_scores(policy, X, y, **w),
        lambda **w: whytree.draw(policy, X=X, y=y, **w),
        lambda **w: whytree.report(policy, X[:500], y[:500], tmp_path / "review.html", **w),
    ):
        with pytest.raises(WhytreeError, match="sample_weight=1"):
            call()
        call(sample_weight=1)
    whytree.evaluate(DecisionTreeClassifier(max_depth=2).fit(X, y, np.full(len(y), 3)), X, y)


@pytest.mark.parametrize("algorithm", [None, "c45"])
def test_scaling_the_weights_changes_nothing(algorithm):
    small = SAMPLE[:1500]
    one, other = (
        whytree.fit(small.assign(w=small["w"] * scale), weight="w", algorithm=algorithm, cost=9)
        for scale in (1, 1024)
    )
    assert str(one) == str(other)


def test_balanced_classes_are_balanced_in_the_population():
    result = whytree.fit(SAMPLE, weight="w", class_weight="balanced", max_depth=1, test_size=0)
    assert result.model.tree_.value[0, 0] == pytest.approx([0.5, 0.5])


def test_the_commands_use_the_column_unasked(cli, tmp_path):
    SAMPLE[:4000].to_csv("loans.csv", index=False)
    flags = (
        "--weight",
        "w",
        "--max-depth",
        2,
        "--cost",
        15,
        "--save",
        "m.json",
        "--save-test",
        "t.csv",
    )
    fitted = json.loads(cli("fit", "loans.csv", *flags, "--report", "r.html", "--json").out)
    assert fitted["target"] == "outcome" and "w" not in fitted["columns"]
    assert "weighted by" in (tmp_path / "r.html").read_text(encoding="utf-8")
    again = json.loads(cli("evaluate", "m.json", "t.csv", "--json").out)
    assert again["decision"] | {"aim": 0} == pytest.approx(fitted["decision"] | {"aim": 0})
    edited = json.loads(cli("edit", "m.json", "loans.csv", "--collapse", 1, "--json").out)
    assert edited["before"]["held_out"]["auc"] == pytest.approx(fitted["scores"]["auc"])
    assert "stable" in cli("monitor", "m.json", "t.csv").out.splitlines()[1]
    pd.read_csv("t.csv").drop(columns="w").to_csv("bare.csv", index=False)
    for command in "evaluate", "rules":
        assert "--weight none" in cli(command, "m.json", "bare.csv", code=2).err
        bare, named = (
            cli(command, "m.json", f, "--weight", "none").out for f in ("bare.csv", "t.csv")
        )
        assert bare == named != cli(command, "m.json", "t.csv").out


def test_compare_scores_by_weight():
    X, y = xy(SAMPLE[:600], "outcome")
    table = whytree.compare(X, y, sample_weight="w", cv=2)
    good = np.average(y == "good", weights=X["w"])
    assert table.loc["baseline", "validation_score"] == pytest.approx(good, abs=0.005)


@pytest.mark.parametrize("role", ["weight", "count"])
def test_the_workbench_shows_weighted_rates_and_its_script_makes_the_same_model(role, cli):

    SAMPLE[:2000].to_csv("loans.csv", index=False)
    cli("fit", "loans.csv", f"--{role}", "w", "--max-depth", 2, "--save", "m.json")
    model = whytree.load("m.json")._model
    rows = rows_for(model, file := open_table("loans.csv", ReadSettings(), True), SampleSettings())
    origin = Origin(Path("m.json"), "loans.csv", {}, file.matched, {}, Path("new.json"), [])
    bench = Workbench(EditSession.of(model, rows, None, None), origin, Translator("en"), [])
    categories = answer(Question(column=1), bench)["node"]["view"]["categories"]
    assert float(categories[0]["figures"].split()[-1][:-1]) < 4  # the sample's is 17%
    edits = [Edit("collapse", {"node": 1})]
    Path("edits.py").write_text(download(Wanted(edits, "python"), bench)["text"], "utf-8")
    runpy.run_path("edits.py", run_name="__main__")
    expected = bench.stages(edits)[-1].editor.model
    assert whytree.export_text(whytree.load("new.json")) == whytree.export_text(expected)
