"""A small table is scored by doing the whole fit again, and its model is grown on every row."""

import numpy as np
import pytest

import whytree
from benchmarks.coverage import resampled_coverage
from tests.designs.tables import customers
from tests.support import plain_table, shared
from whytree._fit.procedure import Procedure


def table_of(n_rows, n_classes=2, seed=0):
    X, y = plain_table(seed, n_rows, n_classes)
    return X.assign(y=y)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_by_default_it_is_cross_validated(n_classes, tmp_path):
    table = table_of(200, n_classes)
    result, whole = (whytree.fit(table, max_depth=2, **more) for more in ({}, {"test_size": 0}))
    found = result.to_dict()
    assert (found["scored_on"], found["train_rows"], len(result.test_index)) == ("cv", 200, 0)
    assert found["tree"] == whole.to_dict()["tree"]
    assert all(
        low <= found["scores"][name] <= high for name, (low, high) in found["intervals"].items()
    )
    assert found["intervals"].keys() == found["scores"].keys()
    assert (
        n_classes == 0
        or np.sum(found["confusion_matrix"], axis=1).tolist()
        == table["y"].value_counts(sort=False).sort_index().tolist()
    )
    assert found["stability"][0]["node"] == 0 and "chosen again" in str(result)
    result.report(tmp_path / "review.html")
    page = (tmp_path / "review.html").read_text(encoding="utf-8")
    assert "5-fold cross-validation" in page and "New rows will do worse" not in page


@pytest.mark.parametrize(
    ("table", "settings", "scored_on"),
    [
        (table_of(30), {}, "train"),
        (table_of(30), {"validate": "cv"}, "cv"),
        (table_of(200), {"validate": "holdout"}, "test"),
        (table_of(200), {"test_size": 0.3}, "test"),
        (table_of(800), {}, "test"),
        (table_of(800), {"validate": "bootstrap"}, "bootstrap"),
        (table_of(1000, 0).eval("y = y > 3.7"), {}, "cv"),
        (customers(0, 40, 20), {}, "cv"),
    ],
)
def test_which_method_is_used(table, settings, scored_on):
    assert whytree.fit(table, max_depth=1, **settings).to_dict()["scored_on"] == scored_on


@pytest.mark.parametrize("method", ["cv", "bootstrap"])
def test_a_tree_that_memorises_noise_is_not_flattered(method):
    table = table_of(300).assign(y=np.random.default_rng(0).integers(0, 2, 300))
    _, low, high, _ = whytree.fit(table, prune="none", validate=method).evaluation.scores.loc["auc"]
    assert low < 0.5 < high


def test_each_fold_makes_the_choices_of_the_whole_table(monkeypatch):
    trained, train = [], Procedure.train
    monkeypatch.setattr(Procedure, "train", lambda *a: trained.append(train(*a)) or trained[-1])
    whytree.fit(table_of(110), algorithm="cart")
    assert [(len(each.rows.y), each.pruning) for each in trained] == [(110, "cv")] + [
        (88, "cv")
    ] * 10


def test_a_promise_that_only_the_whole_table_can_make():
    table = table_of(150, 0).eval("y = y.rank() > 126")  # 24 positives, where it takes 22
    result = whytree.fit(table, algorithm="boosting", n_estimators=5, min_sensitivity=0.9)
    assert "folds_left_out" not in [each.code for each in result.findings]
    assert result.evaluation.scores.loc["sensitivity", "value"] > 0.7


def test_a_class_that_a_fold_lacks_keeps_its_place():
    table = table_of(120).assign(y=lambda t: np.where(t["a"] > 0, "yes", "no"))
    table.loc[0, "y"] = "absent"
    matrix = whytree.fit(table, max_depth=1).to_dict()["confusion_matrix"]
    assert np.trace(matrix) >= 116 and sum(matrix[0]) == 1


def test_the_seed_hardly_moves_the_score():
    path = shared("data/everyday/icu.csv.gz")
    areas = [
        whytree.fit(path, "Survive", seed=seed).to_dict()["scores"]["auc"] for seed in range(5)
    ]
    assert np.ptp(areas) <= 0.08 and min(areas) > 0.6


def test_the_intervals_hold_the_final_models_real_scores():
    found = resampled_coverage("cv", 30)
    assert found.min() >= 0.8 and found.mean() >= 0.88, found


@pytest.mark.parametrize("validate", ["cv", "bootstrap"])
def test_repeated_records_are_counted_over_the_whole_table(validate):
    table = table_of(100).iloc[np.tile(np.arange(100), 2)]
    findings = whytree.fit(table, max_depth=2, validate=validate).findings
    (facts,) = [each.facts for each in findings if each.code == "repeated_test_rows"]
    assert facts["total"] == 200 and 140 < facts["n"] < 180  # 4 in 5 twins part
