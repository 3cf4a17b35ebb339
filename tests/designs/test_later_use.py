"""What goes wrong between the fit and the files that come after it."""

import numpy as np
import pandas as pd
import pytest

import whytree
from tests.support import EXAMPLES

LOANS = pd.read_csv(EXAMPLES / "loans_sampled.csv", parse_dates=["opened"])
SHALLOW = {"target": "outcome", "weight": "weight", "max_depth": 3, "group": "none"}


def codes(result):
    return [each.code for each in result.findings]


def visits(patients, seed):
    rng, patient = np.random.default_rng(seed), np.repeat(patients, 4)
    table = {"patient": patient, "x": rng.normal(size=len(patient))}
    return pd.DataFrame(table | {"y": rng.choice(["a", "b"], len(patient))})


@pytest.mark.parametrize("name", [int, "P{}".format])
def test_later_rows_of_the_training_groups_are_recognised(name, tmp_path, recwarn):
    known, new = (list(map(name, range(start, start + 120))) for start in (0, 1000))
    settings = {"group": "patient", "max_depth": 2, "test_size": 0}
    whytree.fit(visits(known, 0), "y", save=tmp_path / "model.json", **settings)
    model = whytree.load(tmp_path / "model.json")
    for judge in whytree.evaluate, whytree.rules:
        for patients in known, new:
            recwarn.clear()
            table = visits(patients, 1)
            judge(model, table.drop(columns="y"), table["y"])
            is_warned = any("also had training rows" in str(each.message) for each in recwarn)
            assert is_warned == (patients is known)


def test_pruning_keeps_a_policy_that_flags_a_rare_class():
    result = whytree.fit(LOANS, ignore=["customer_id", "opened"], flag_share=0.2, **SHALLOW)
    held = LOANS.iloc[result.test_index]
    X = held[result.model.feature_names_in_]
    pruned = whytree.prune(result.model, X, held["outcome"], sample_weight=held["weight"])
    before, after = (np.mean(each.predict(X) == "bad") for each in (result.model, pruned))
    assert after > before / 2 > 0


@pytest.mark.parametrize(
    "written",
    [
        lambda days: days.dt.tz_localize("Asia/Shanghai"),
        lambda days: (days + pd.Timedelta(hours=23)).dt.tz_localize("America/Chicago"),
        lambda days: days.dt.strftime("%Y%m%d").astype(int),
    ],
)
def test_a_day_is_the_same_however_it_is_written(written):
    settings = {"time": "opened", "test_from": "2024-04", "ignore": ["customer_id"], **SHALLOW}
    plain = whytree.fit(LOANS, **settings)
    other = whytree.fit(LOANS.assign(opened=written(LOANS["opened"])), **settings)
    assert np.array_equal(other.test_index, plain.test_index)
    assert other.evaluation.periods["rows"].equals(plain.evaluation.periods["rows"])


@pytest.mark.parametrize("unit", ["D", "Q"])
def test_a_test_file_that_looks_backward_is_named(unit):
    table = LOANS.assign(opened=LOANS["opened"].dt.to_period(unit).astype(str))
    early, late = (table[(LOANS["opened"] < "2024") == side] for side in (True, False))
    settings = {"time": "opened", "ignore": ["customer_id"], **SHALLOW}
    assert "test_rows_earlier" in codes(whytree.fit(late, test=early, **settings))
    assert "test_rows_earlier" not in codes(whytree.fit(early, test=late, **settings))


def test_rows_of_no_weight_are_counted_in_a_note():
    table = LOANS.head(900).assign(weight=np.arange(900) % 3)
    findings = whytree.fit(table, ignore=["customer_id"], **SHALLOW).findings
    assert [each.facts["n"] for each in findings if each.code == "weightless_rows"] == [300]


def test_compare_says_how_the_rows_were_sampled(cli):
    LOANS.head(300).to_csv("loans.csv", index=False)
    flags = "--weight", "weight", "--time", "opened", "--group", "none", "--folds", 2
    out = cli("compare", "loans.csv", *flags, "--ignore", "customer_id").out
    assert "weighted by 'weight'" in out and "each fold is later" in out
