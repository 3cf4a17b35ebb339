import io
import json
import pickle

import numpy as np
import pandas as pd
import pytest

import whytree
from tests.export.databases import TYPES, run_query
from tests.support import ROOT, onnx_runtime
from whytree import Finding, RuleSetClassifier, WhytreeError

CREDIT = ROOT / "examples" / "credit_synthetic.csv"


def loans(seed, n_rows=3000):
    """Two pockets of risk, at 70% and 50%, among rows at 10%."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({name: rng.integers(0, 1000, n_rows) for name in ("income", "debt", "noise")})
    X["town"] = rng.choice(["a", "b", "c's", "d", None], n_rows)
    pockets = (X["income"] < 300) & (X["debt"] > 700), (X["town"] == "c's") & (X["debt"] < 400)
    is_bad = rng.random(n_rows) < np.select(pockets, [0.7, 0.5], 0.1)
    return X, pd.Series(np.where(is_bad, "bad", "good"), name="outcome"), pockets


@pytest.fixture(scope="module")
def model():
    return RuleSetClassifier(min_lift=2).fit(*loans(0)[:2])


def test_it_finds_the_true_rules_and_flags_by_any(model):
    X, _, pockets = loans(1)
    fired = model.fired(X)
    for found, truth in zip(fired.T[:2], pockets, strict=True):
        assert (found & truth).sum() / (found | truth).sum() > 0.8
    assert np.array_equal(model.predict(X) == "bad", fired.any(axis=1))
    assert model.predict_proba(X)[fired[:, 0], 0].mean() == pytest.approx(0.7, abs=0.06)


@pytest.mark.parametrize("design", ["plain", "weights", "groups", "postcodes"])
def test_noise_gives_an_empty_list_and_says_so(design):
    from whytree._model.design import Design

    n_empty = 0
    for seed in range(12):
        X, y, how = loans(seed, 400)[0], np.random.default_rng([seed, 1]).random(400) < 0.3, None
        if design == "weights":
            how = np.where(y, 1, 10)
        elif design == "groups":
            groups = np.arange(1200) % 400
            X, y, how = X.iloc[groups], y[groups], Design().with_groups(groups)
        elif design == "postcodes":
            X["town"] = (X["noise"] % 50).astype(str)
        with whytree._wording.findings.collect_findings() as found:
            model = RuleSetClassifier().fit(X, y, how)
        if not model.fired(X).size:
            n_empty += "no_rules" in [each.code for each in found] and not model.predict(X).any()
    assert n_empty >= 10


def test_each_figure_is_that_of_the_rows(model):
    X, y, _ = loans(1)
    weights = 1 + np.arange(len(y)) % 3
    table = whytree.rules(model, X, y, sample_weight=weights, amount="debt")
    fired, is_bad, weights = model.fired(X), (y == "bad").to_numpy(), weights / weights.mean()
    for at, rule in enumerate(table.to_dict("records")):
        others = np.delete(fired, at, axis=1)
        subsets = {"": True, "added_": ~fired[:, :at].any(axis=1), "only_": ~others.any(axis=1)}
        for prefix, is_kept in subsets.items():
            rows = fired[:, at] & is_kept
            assert rule[f"test_{prefix}rows"] == rows.sum()
            assert rule[f"test_{prefix}rate"] == pytest.approx(
                np.average(is_bad[rows], weights=weights[rows])
            )
            assert rule[f"test_{prefix}positive_amount"] == pytest.approx(
                (X["debt"] * weights)[rows & is_bad].sum()
            )
    assert table["verdict"].tolist()[:2] == ["holds", "holds"]
    shuffled = whytree.rules(model, X, y.sample(frac=1, random_state=0).to_numpy())
    assert shuffled["verdict"].tolist()[:2] == ["does not hold"] * 2


def test_a_rule_hits_no_blank_or_new_category_that_it_does_not_name():
    X, y, _ = loans(0)
    model = RuleSetClassifier().fit(X := X.fillna("d"), y)
    texts = whytree.rules(model)["rule"]
    for name, value in ("town", "new"), ("town", None), ("debt", np.nan), ("income", np.nan):
        asks = texts.str.contains(name).to_numpy()
        changed = X.assign(**{name: X[name].where(X.index == 0, value)})
        assert asks.any() and not model.fired(changed)[1:, asks].any()


def test_a_table_with_one_positive_row_has_no_rules():
    with pytest.warns(Finding, match="empty"):
        RuleSetClassifier().fit(loans(0, 12)[0][["debt"]], [1] + [0] * 11)


def test_the_limits_hold():
    X, y, _ = loans(0)
    limits = {"max_rules": 3, "max_conditions": 2, "min_support": 0.03, "min_lift": 2.2}
    model = RuleSetClassifier(**limits, flag_share=0.12, round_to={"debt": 50}).fit(X, y)
    table = whytree.rules(model)
    assert 0 < len(table) <= 3 and table["rule"].str.count(" and ").max() <= 1
    assert table["share"].min() >= 0.03 and table["lift"].min() >= 2.2
    assert 0.08 < np.mean(model.predict(X) == "bad") <= 0.12
    cuts = table["rule"].str.extractall(r"debt [<>]=? ([\d.]+)")[0].astype(float)
    assert len(cuts) and not (cuts % 50).any()


def test_a_cost_or_a_sensitivity_sets_the_length():
    X, y, _ = loans(0)
    assert whytree.rules(RuleSetClassifier(cost=0.6).fit(X, y))["added_rate"].min() > 1 / 1.6
    caught = whytree.rules(RuleSetClassifier(min_sensitivity=0.25).fit(X, y))["added_caught"]
    assert caught[:-1].sum() < 0.25 <= caught.sum()


@pytest.mark.parametrize(
    ("name", "value"),
    [("min_lift", 5), ("min_lift", 9), ("min_sensitivity", 0.95), ("flag_share", 0.001)],
)
def test_a_limit_that_nothing_meets_names_one_that_can(name, value):
    X, y, _ = loans(0)
    with pytest.raises(WhytreeError, match="The nearest that one can is") as error:
        RuleSetClassifier(**{name: value}).fit(X, y)
    if name != "flag_share":
        nearest = float(str(error.value).split()[-1].rstrip("."))
        assert RuleSetClassifier(**{name: nearest}).fit(X, y).fired(X).any()


@pytest.mark.parametrize("labels", [("bad", "good"), (1, 0), ("b", "a", "c"), None])
@pytest.mark.parametrize("dialect", TYPES)
def test_files_reasons_and_exports_agree(labels, dialect, tmp_path):
    runtime = onnx_runtime()
    X, y, _ = loans(0, 1500)
    if labels is None:
        with pytest.warns(Finding, match="empty"):
            model = RuleSetClassifier().fit(X[["noise"]].assign(town="a"), y)
        X = X[["noise", "town"]].assign(town="a")
    else:
        y = np.where(y == "bad", labels[0], np.resize(labels[1:], len(y)))
        model = RuleSetClassifier(positive=labels[0]).fit(X, y)
    predicted, numbers = (
        model.predict(X).tolist(),
        [list(1 + np.flatnonzero(e)) for e in model.fired(X)],
    )
    assert [each == model.positive_ for each in predicted] == list(map(bool, numbers))
    whytree.save(model, tmp_path / "m.json")
    for again in whytree.load(tmp_path / "m.json"), pickle.loads(pickle.dumps(model)):
        assert again.predict(X).tolist() == predicted
        pd.testing.assert_frame_equal(whytree.rules(again), whytree.rules(model))
    texts = whytree.rules(model)["rule"]
    by_sql = run_query(dialect, X, whytree.export_sql(model, dialect=dialect, reasons=2))
    exec(whytree.export_python(model, reasons=2), module := {})
    reasons = whytree.explain(model, X)
    assert by_sql["prediction"].tolist() == predicted
    for at, (row, own) in enumerate(zip(X.to_dict("records"), numbers, strict=True)):
        assert (module["predict"](row), module["rules_fired"](row)) == (predicted[at], own)
        assert by_sql["rules_fired"][at] == "; ".join(map(str, own))
        named = [texts[number] for number in own]
        assert module["reasons"](row) == named[:2]
        assert [by_sql["reason_1"][at], by_sql["reason_2"][at]] == [*named, "", ""][:2]
        assert all(each in str(reasons[at]) for each in named or ["no rule fired"])
    inputs = {name: X[[name]].to_numpy(float) for name in X if name != "town"}
    inputs["town"] = X[["town"]].fillna("").to_numpy(object)
    session = runtime.InferenceSession(whytree.export_onnx(model))
    assert session.run(["prediction"], inputs)[0].tolist() == predicted


def test_it_is_monitored_but_takes_no_other_cut_off(model):
    X = loans(1)[0]
    assert whytree.monitor(model, X).verdict == "stable"
    assert whytree.monitor(model, X.assign(debt=X["debt"] + 400)).verdict != "stable"
    with pytest.raises(WhytreeError, match="no other cut-off"):
        whytree.decide(model, positive="bad", threshold=0.9)
    with pytest.raises(WhytreeError, match="as positive"):
        RuleSetClassifier().fit(X, X["noise"] % 3)


def test_the_command(cli):
    flags = CREDIT, "--algorithm", "rules", "--flag-share", 0.1, "--max-rules", 4, "--round", "auto"
    flags += "--time", "customer_since", "--amount", "amount", "--save", "m.json"
    out = cli("fit", *flags, "--report", "r.html").out
    assert (
        "Each rule by period" in out and "when any rule hits it" in out and "rate by amount" in out
    )
    listed = json.loads(cli("fit", *flags, "--json").out)["rules"]
    assert 0 < len(listed) <= 4 and sum(each["added_share"] for each in listed) <= 0.1
    new = CREDIT.with_stem("credit_synthetic_new")
    assert (
        listed[0]["rule"] in cli("rules", "m.json", new).out
        and listed[0]["rule"] in cli("show", "m.json").out
    )
    cli("rules", "m.json", new, "--output", "rules.xlsx")
    cli("evaluate", "m.json", new, "--against", "checking=overdrawn", "--output", "scores.xlsx")
    found = pd.read_csv(io.StringIO(cli("predict", "m.json", new, "--reasons", 1).out), dtype=str)
    assert found["rules_fired"].notna().equals(found["prediction"] == "bad")
    assert set(found["reason_1"].dropna()) == {each["rule"] for each in listed}
    assert "does not apply" in cli("fit", *flags, "--threshold", 0.5, code=2).err
