"""Tables with one thing wrong: a mistyped target, a lone positive, a lost column."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

import whytree
from tests.support import plain_table
from whytree._model.folds import hold_out
from whytree._model.targets.number.target import Number
from whytree._statistics.outliers import far_numbers, stray_classes


def fit(cli, X, y, *flags):
    X.assign(y=y).to_csv("table.csv", index=False)
    return json.loads(cli("fit", "table.csv", *flags, "--json").out)


@pytest.mark.parametrize(
    ("n_classes", "slip", "rows"),
    [(0, 9999, [7]), (0, -99_999_999, [599]), (0, 1234.5, [3, 300]), (2, 9999, [7])],
)
def test_a_mistyped_target_is_named_and_the_tree_is_useful(cli, n_classes, slip, rows):
    X, y = plain_table(0, 600, n_classes)
    y[rows] = slip
    results = fit(cli, X, y, "--save", "m.json")
    (notice,) = (each for each in results["notices"] if "slip" in each)
    assert f"is {slip} in" in notice and ", ".join(str(row + 2) for row in rows) in notice
    assert results["train_rows"] + results["test_rows"] == 600 - len(rows)
    assert results["scores"]["auc" if n_classes else "r2"] > (0.8 if n_classes else 0.5)
    edited = json.loads(cli("edit", "m.json", "table.csv", "--collapse", 1, "--json").out)
    name = "auc" if n_classes else "r2"
    assert edited["before"]["held_out"][name] == pytest.approx(results["scores"][name])


def test_a_value_that_is_said_to_be_true_stays_and_the_scores_are_the_real_ones(cli):
    X, y = plain_table(0, 600, 0)
    row = int(hold_out(y, 0.25, Number, 0).train[0])  # one that grows the tree
    y[row] = 99_999_999
    kept = fit(cli, X, y, "--keep-rows", row + 2)
    assert kept["train_rows"] + kept["test_rows"] == 600 and "slip" not in str(kept["notices"])
    results = fit(cli, X, y, "--max-depth", 2, "--save", "m.json", "--save-test", "test.csv")
    test = pd.read_csv("test.csv")
    real = r2_score(test["y"], whytree.load("m.json").predict(test[list(X)]))
    assert results["scores"]["r2"] == pytest.approx(real) and real < -1000
    assert f"is 99999999 in row {row + 2} of" in " ".join(results["notices"])
    assert f"is 99999999 in row {row + 2} of" in cli("evaluate", "m.json", "table.csv").err


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, n: rng.lognormal(0, 2.5, n),
        lambda rng, n: rng.pareto(0.8, n),
        lambda rng, n: rng.standard_cauchy(n),
        lambda rng, n: rng.lognormal(8, 1.5, n).round() * (rng.random(n) < 0.05),
        lambda rng, n: rng.negative_binomial(0.2, 0.05, n),
        lambda rng, n: rng.integers(0, 1000, n),
    ],
)
def test_a_long_tail_of_real_values_is_not_taken_for_slips(draw):
    rng = np.random.default_rng(0)
    assert sum(len(far_numbers(1.0 * draw(rng, 800))) > 0 for _ in range(500)) <= 3


def test_a_code_may_repeat_and_a_rare_class_is_no_slip():
    y = pd.Series(np.random.default_rng(0).normal(120, 15, 1000))
    y[:30] = 999
    assert far_numbers(y.to_numpy()).tolist() == list(range(30))
    words = pd.Series(["yes", "no"] * 50 + ["yess", "maybe", "No", "9999"])
    assert stray_classes(words).tolist() == [100, 102, 103]
    assert not len(stray_classes(pd.Series([0, 1] * 50 + [2])))
    assert not len(stray_classes(pd.Series([0] * 50 + [9999])))


@pytest.mark.parametrize("flags", [[], ["--test-size", 0]])
def test_one_positive_row_earns_no_score(cli, flags):
    X, _ = plain_table(0, 5000, 0)
    results = fit(cli, X, 1 * (X.index == 9), *flags)
    assert [results["scores"][name] for name in ("precision", "recall", "f1", "auc")] == [None] * 4
    assert results["by_class"]["recall"][1] is None
    assert "too few to tell" in " ".join(results["notices"])


@pytest.mark.parametrize("name", ["a", "zip"])
def test_a_used_column_that_arrives_blank_is_refused(cli, name):
    X, y = plain_table(0, 400, 2, 5, effect=2)
    fit(cli, X, y, "--max-depth", 4, "--save", "m.json")
    model, lost = whytree.load("m.json"), X.assign(**{name: np.nan})
    lost.assign(y=y).to_csv("lost.csv", index=False)
    for command in "predict", "evaluate", "rules":
        assert (
            f"{name!r} is missing in all 400 rows" in cli(command, "m.json", "lost.csv", code=2).err
        )
    for call in model.predict, model.predict_proba, lambda X: whytree.evaluate(model, X, y):
        with pytest.raises(ValueError, match=f"{name!r} is missing in all"):
            call(lost)
    assert len(model.predict(lost[:1])) == 1
    assert "large shift" in cli("monitor", "m.json", "lost.csv").out


def test_a_program_may_pick_the_rows_with_a_blank_that_training_knew():
    X, y = plain_table(0, 1000, 2)
    X.loc[::10, "a"] = np.nan
    model = whytree.DecisionTreeClassifier(max_depth=3).fit(X, y)
    with pytest.warns(UserWarning, match="missing in all 100 rows, against 10%"):
        assert model.predict(X[::10]).tolist() == model.predict(X)[::10].tolist()
    with pytest.raises(ValueError, match="a value in 90%"):
        whytree.evaluate(model, X.assign(a=np.nan), y)
    assert len(model.predict(X.assign(d=np.nan))) == 1000  # which no split uses
