"""The tree that `whytree fit` grows when it is given no settings."""

import json

import numpy as np
import pandas as pd
import pytest

import whytree
from tests.support import EXAMPLES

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
    monkeypatch.setattr("whytree._workflow.small_tree._MOST_TAUGHT_ROWS", 1000)
    results = fit(CREDIT)
    assert (results["choice"], results["estimator"]) == ("many_rows", "DecisionTreeClassifier")


@pytest.mark.parametrize(
    "flags", ["--algorithm cart", "--prune cv", "--folds 5", "--rule one_se", "--criterion gini"]
)
def test_any_setting_gives_cart_tuned_by_accuracy(fit, flags):
    results = fit(CREDIT, *flags.split())
    assert (results["choice"], results["tuning"]["scoring"]) == (None, "accuracy")
    assert results["parameters"]["shrinkage"] == 0
    assert results["tree"] == fit(CREDIT, "--steps")["tree"]


def test_many_classes_are_tuned_by_accuracy(fit, table_of):
    results = fit(table_of(lambda table, rng: (table.a * 4.99).astype(int)))
    assert (results["choice"], results["tuning"]["scoring"]) == (None, "accuracy")


def test_flags_reach_the_new_learners(fit):
    results = fit(CREDIT, "--algorithm", "distilled", "--max-leaf-nodes", "6", "--seed", "3")
    assert (results["leaves"], results["parameters"]["random_state"]) == (6, 3)
    assert "estimate" in fit(CREDIT, "--max-depth", "2", "--shrinkage", "50")["tree"]
