"""The tree that `whytree fit` grows when it is given no settings."""

import json

import numpy as np
import pandas as pd
import pytest

import whytree
from tests.support import EXAMPLES, plain_table

CREDIT = EXAMPLES / "credit_synthetic.csv"


@pytest.fixture
def fit(cli):
    return lambda *flags: json.loads(cli("fit", *flags, "--json").out)


@pytest.fixture
def table_of(tmp_path):
    def write(target):
        rng = np.random.default_rng(0)
        table = pd.DataFrame(rng.random((1500, 5)).round(3), columns=list("abcde"))
        table.assign(y=target(table, rng)).to_csv(tmp_path / "table.csv", index=False)
        return tmp_path / "table.csv"

    return write


def test_it_is_distilled_and_can_be_grown_again_from_its_parameters(fit, cli, tmp_path):
    results = fit(CREDIT, "--test-size", "0")
    assert (results["choice"], results["estimator"]) == ("taught", "DistilledTreeClassifier")
    assert results["leaves"] <= 16
    table = whytree.read_table(CREDIT)
    again = whytree.DistilledTreeClassifier(**results["parameters"])
    again.fit(table[list(results["columns"])], table["outcome"])
    assert whytree.export_text(again) == results["tree"]


def test_it_says_how_it_chose_and_what_the_teacher_could_do(fit, cli):
    teacher, text = fit(CREDIT)["teacher"], cli("fit", CREDIT).out
    assert "Learner: a tree of at most 16 leaves, distilled from an ensemble" in text
    assert f"this tree {teacher['tree']:.3f}, its teacher {teacher['teacher']:.3f}" in text
    assert teacher["tree"] > teacher["cart"]


@pytest.mark.parametrize(
    ("target", "choice", "n_leaves"),
    [
        (lambda table, rng: rng.choice(["u", "v"], len(table)), "no_signal", 1),
        (lambda table, rng: rng.normal(size=len(table)), "no_signal", 1),
        (lambda table, rng: (table.a > 0.5) & (table.b > 0.3), "as_good", 3),
        (lambda table, rng: 2.5 * (table.a > 0.5), "as_good", 2),
    ],
)
def test_noise_and_plain_rules_get_no_needless_leaves(fit, table_of, target, choice, n_leaves):
    results = fit(table_of(target))
    assert (results["choice"], results["leaves"]) == (choice, n_leaves)


def test_a_smooth_number_stays_readable(fit, table_of):
    results = fit(table_of(lambda table, rng: table.sum(axis=1) ** 2))
    assert 16 < results["leaves"] <= 32


def test_a_large_table_gets_no_teacher(fit, monkeypatch):
    monkeypatch.setattr("whytree._fit.small_tree._MOST_TAUGHT_ROWS", 1000)
    results = fit(CREDIT)
    assert (results["choice"], results["estimator"]) == ("many_rows", "DecisionTreeClassifier")


@pytest.mark.parametrize("flags", ["--algorithm cart", "--criterion gini"])
def test_a_setting_of_cart_gives_cart_tuned_by_squared_error(fit, flags):
    results = fit(CREDIT, *flags.split())
    assert (results["choice"], results["tuning"]["scoring"]) == (None, "neg_brier_score")
    assert "shrinkage" in results["tuning"]["chosen"]
    assert not results["parameters"]["merge_categories"]


@pytest.mark.parametrize("flags", ["--shrinkage 0", "--algorithm cart --scoring accuracy"])
def test_cart_is_not_shrunk_against_its_flags(fit, flags):
    results = fit(CREDIT, *flags.split())
    assert (results["pruning"], results["parameters"]["shrinkage"]) == ("cv", 0)


@pytest.mark.parametrize(("n_rows", "n_classes"), [(80, 2), (500, 2), (500, 3), (500, 0)])
def test_a_flag_that_prints_more_or_repeats_a_default_changes_nothing(
    cli, tmp_path, n_rows, n_classes
):
    X, y = plain_table(0, n_rows, n_classes)
    X.assign(y=y).to_csv("table.csv", index=False)
    cli("fit", "table.csv", "--save", "plain.json")
    flags = "--steps --folds 5 --rule one_se --seed 0 --task auto --json"
    flags += " --validate cv" if n_rows < 500 else " --validate holdout --test-size 0.25"
    flags += " --prune cv --max-leaves 40" if n_rows > 100 and n_classes < 3 else ""
    cli("fit", "table.csv", *flags.split(), "--save", "flagged.json")
    assert (tmp_path / "flagged.json").read_bytes() == (tmp_path / "plain.json").read_bytes()


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_decision_leaves_the_tree_as_it_is(cli, n_classes):
    X, y = plain_table(0, 500, n_classes)
    X.assign(y=y).to_csv("table.csv", index=False)
    cli("fit", "table.csv", "--save", "plain.json")
    cli("fit", "table.csv", "--positive", 1, "--cost", 6, "--save", "costly.json")
    plain, costly = map(whytree.load, ("plain.json", "costly.json"))
    assert np.array_equal(plain.predict_proba(X), costly.predict_proba(X))
    assert costly.threshold_ == 1 / 7


@pytest.mark.parametrize(
    ("flags", "pruning", "most_leaves"),
    [
        ("--max-leaves 6", "none", 6),
        ("--monotonic a=1", "none", 16),
        ("--class-weight balanced", "none", 16),
        ("--folds 3", "none", 16),
        ("--rule best", "cv", 16),
        ("--scoring accuracy", "cv", 16),
    ],
)
def test_other_flags_keep_the_learner(fit, flags, pruning, most_leaves):
    X, y = plain_table(0, 800, 2)
    X.assign(y=y).to_csv("table.csv", index=False)
    results = fit("table.csv", *flags.split())
    assert (results["estimator"], results["pruning"]) == ("DistilledTreeClassifier", pruning)
    assert results["tuning"]["scoring"] in (flags.split()[-1], "neg_brier_score")
    assert 3 < results["leaves"] <= most_leaves


@pytest.mark.parametrize(("n_rows", "n_classes"), [(1200, 2), (1200, 3), (1200, 0), (120, 2)])
def test_a_noise_column_of_many_values_costs_nothing(fit, n_rows, n_classes):
    X, y = plain_table(0, n_rows, n_classes, n_rows // 6)
    X.assign(y=y).to_csv("table.csv", index=False)
    found, without = fit("table.csv"), fit("table.csv", "--ignore", "zip")
    name = "auc" if n_classes else "r2"
    assert found["importances"]["zip"] == 0
    assert found["scores"][name] > without["scores"][name] - 0.04


def test_many_classes_are_tuned_by_squared_error(fit, table_of):
    results = fit(table_of(lambda table, rng: (table.a * 4.99).astype(int)))
    assert (results["choice"], results["tuning"]["scoring"]) == ("as_good", "neg_brier_score")


def test_many_noisy_classes_are_distilled(fit, table_of):
    results = fit(
        table_of(lambda table, rng: (table.a + table.b + rng.random(len(table))).mul(2).astype(int))
    )
    assert (results["choice"], results["estimator"]) == ("taught", "DistilledTreeClassifier")


def test_flags_reach_the_new_learners(fit):
    results = fit(CREDIT, "--algorithm", "distilled", "--max-leaf-nodes", "6", "--seed", "3")
    assert (results["leaves"], results["parameters"]["random_state"]) == (6, 3)
    assert "estimate" in fit(CREDIT, "--max-depth", "2", "--shrinkage", "50")["tree"]
