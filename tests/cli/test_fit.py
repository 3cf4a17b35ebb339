import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from rich.cells import cell_len
from sklearn import metrics

import whytree
from tests.support import EXAMPLES, shared

CREDIT, NEW = EXAMPLES / "credit_synthetic.csv", EXAMPLES / "credit_synthetic_new.csv"
WEATHER = EXAMPLES / "weather.csv"


def fit(cli, *arguments):
    return json.loads(cli("fit", *arguments, "--json").out)


def test_the_main_job(cli):
    adult = shared("data/adult.csv.gz")
    printed = cli("fit", adult, "--target", "income", "--max-depth", 4, "--save", "model.json").out
    for expected in (
        "classification of income",
        "relationship in {Husband, Wife}",
        "8,140 held-out",
    ):
        assert expected in printed
    cli("predict", "model.json", adult, "--output", "out.csv")
    table = pd.read_csv("out.csv")
    assert table.iloc[:, :-1].equals(pd.read_csv(adult))
    assert (table["prediction"] == table["income"]).mean() > 0.84
    assert whytree.export_text(whytree.load("model.json")) in cli("show", "model.json").out


def test_the_scores_are_those_of_the_saved_model(cli):
    results = fit(cli, CREDIT, "--test", NEW, "--save", "model.json")
    model, new = whytree.load("model.json"), whytree.read_table(NEW)
    X, y = new[model.feature_names_in_], new["outcome"]
    assert results["scores"] == pytest.approx(
        {
            "accuracy": model.score(X, y),
            "precision": metrics.precision_score(y, model.predict(X), average="macro"),
            "recall": metrics.recall_score(y, model.predict(X), average="macro"),
            "f1": metrics.f1_score(y, model.predict(X), average="macro"),
            "auc": metrics.roc_auc_score(y, model.predict_proba(X)[:, 1]),
        }
    )
    assert results["confusion_matrix"] == metrics.confusion_matrix(y, model.predict(X)).tolist()
    assert results["baseline"]["accuracy"] == (y == "good").mean()
    assert (results["train_rows"], results["left_out"]) == (4000, ["application_id"])
    assert (results["pruning"], results["columns"]["customer_since"]) == ("none", "date")


def test_steps_name_the_regression_criterion(cli):
    flags = "--target", "amount", "--max-depth", 1, "--test-size", 0, "--steps"
    amount = pd.read_csv(NEW)["amount"]
    printed = cli("fit", NEW, *flags, "--criterion", "absolute_error").out
    shown = float(re.search(r"absolute error ([\d.]+)", printed)[1])
    assert shown == pytest.approx((amount - amount.median()).abs().mean(), rel=1e-5)


def test_max_leaf_nodes_is_a_size_flag(cli):
    results = fit(cli, CREDIT, "--max-leaf-nodes", 7)
    assert (results["leaves"], results["pruning"]) == (7, "none")


def test_a_monotonic_column_never_works_the_other_way(cli):
    fit(cli, CREDIT, "--monotonic", "months=-1, late_payments=-1", "--max-depth", 7, "--save", "m")
    model = whytree.load("m")
    X = whytree.read_table(NEW)[model.feature_names_in_]
    good = np.array([model.predict_proba(X.assign(months=n))[:, 1] for n in range(6, 72, 3)])
    assert np.diff(good, axis=0).max() <= 0 < np.ptp(good, axis=0).max()


def test_regression(cli):
    results = fit(cli, CREDIT, "--target", "amount", "--max-depth", 2, "--test-size", 0)
    amount = pd.read_csv(CREDIT)["amount"]
    assert (results["task"], results["scored_on"]) == ("regression", "train")
    assert results["baseline"]["rmse"] == pytest.approx(amount.std(ddof=0))
    assert "R²" in cli("fit", CREDIT, "--target", "amount").out


def test_the_split_is_seeded_and_tuning_sees_only_the_training_part(cli):
    first, again, other = (
        fit(cli, CREDIT, "--seed", seed, "--save", "m.json") for seed in (0, 0, 1)
    )
    assert first == again != other
    assert (first["train_rows"], first["test_rows"]) == (3000, 1000)
    assert whytree.load("m.json").tree_.n_node_samples[0] == 3000
    assert "smallest tree within one standard error" in cli("fit", CREDIT, "--prune", "cv").out


def test_a_small_table_is_used_whole(cli):
    run = cli("fit", WEATHER)
    assert "too small to split" in run.err
    assert "Scores on the training rows" in run.out


def test_labels_repeats_and_chinese(cli):
    files = {name: EXAMPLES / f"loan_{name}" for name in ("train.csv", "test.csv", "labels.json")}
    flags = "--algorithm", "id3", "--lang", "zh", "--steps", "--labels", files["labels.json"]
    run = cli("fit", files["train.csv"], "--test", files["test.csv"], *flags, "--save", "m.json")
    assert "7 行测试数据中有 7 行" in run.err
    assert "有自己的房子 = 是\n|   |--- 类别：是（贷款）" in run.out
    assert not re.search("[a-z]{4}", run.out.replace("m.json", "").replace("Brier", ""))
    steps = [line for line in run.out.split("结点 ")[1].splitlines() if " | " in line]
    assert len({cell_len(re.match(r".*\d\.\d{4}", line)[0]) for line in steps}) == 1 < len(steps)
    predicted = cli("predict", "m.json", files["test.csv"]).out.splitlines()
    assert predicted[0].endswith("prediction,prediction_label")
    assert predicted[1].endswith("0,否（不贷款）")


@pytest.mark.parametrize(
    ("flags", "figure"),
    [
        (["--algorithm", "id3"], "0.2467"),
        (["--algorithm", "c45", "--variant", "textbook"], "0.1564"),
        (["--algorithm", "id3", "--criterion", "gini"], "0.1163"),
        ([], "0.1020"),
    ],
)
def test_steps(cli, flags, figure):
    assert re.search(rf"\* +outlook .*{figure}", cli("fit", WEATHER, "--steps", *flags).out)
    assert fit(cli, WEATHER, "--steps", *flags)["steps"][0]["columns"][0]["chosen"]


@pytest.mark.parametrize("algorithm", ["cart", "id3", "c45"])
def test_each_way_of_pruning(cli, algorithm):
    def leaves(*flags):
        return fit(cli, NEW, "--algorithm", algorithm, *flags)["leaves"]

    unpruned = leaves("--prune", "none")
    for flags in [], ["--prune", "pre"], ["--prune", "post"], ["--validation", CREDIT]:
        assert 1 < leaves(*flags) < unpruned
    assert leaves("--max-leaves", 5, "--rule", "best") <= 5
    assert "score before" in cli("fit", NEW, "--algorithm", algorithm, "--prune", "post").out


def test_a_rare_class_does_not_quietly_give_one_leaf(cli):
    rng = np.random.default_rng(0)
    x = rng.random(4000).round(3)
    fraud = rng.random(4000) < np.where(x > 0.9, 0.2, 0.005)
    pd.DataFrame({"x": x, "fraud": fraud}).to_csv("rare.csv", index=False)
    results = fit(cli, "rare.csv")
    assert results["leaves"] > 1
    assert "--positive True with --cost" in " ".join(results["notices"])
    results = fit(cli, "rare.csv", "--algorithm", "cart")
    assert (results["tuning"]["scoring"], results["leaves"] > 1) == ("neg_brier_score", True)
    assert all(flag in " ".join(results["notices"]) for flag in ("--cost", "--class-weight"))
    assert "single leaf" in cli("fit", "rare.csv", "--scoring", "accuracy").err
    assert fit(cli, "rare.csv", "--class-weight", "True=20")["by_class"]["recall"][1] > 0.5


def test_titanic_needs_no_options(cli):
    results = fit(cli, shared("data/titanic.csv"))
    assert results["left_out"] == ["PassengerId", "Name", "Ticket", "Cabin"]
    assert results["tree"].startswith("|--- Sex = female")
    assert results["scores"]["accuracy"] > 0.77
    assert results["leaves"] < 20


def test_doubtful_columns_and_rows_get_notices(cli):
    table = pd.read_csv(NEW).assign(paid=lambda t: t["outcome"].str.upper())
    table.loc[:400, "amount"] = None
    table.loc[:2, "outcome"] = None
    table.to_csv("data.csv", index=False)
    notices = cli("fit", "data.csv", "--target", "outcome", "--max-depth", 1).err
    for expected in (
        "'paid' alone gives away",
        "'amount' is 40% missing",
        "3 rows of data.csv were dropped",
    ):
        assert expected in notices
    assert notices.count("gives away") == 1


def test_overrides(cli):
    flags = "--features", "application_id,months,late_payments", "--ignore", "late_payments"
    results = fit(cli, NEW, *flags, "--categorical", "months", "--max-depth", 1)
    assert results["columns"] == {"application_id": "category", "months": "category"}
    tasks = [
        fit(cli, NEW, "--target", "months", *flag)["task"]
        for flag in ([], ["--task", "regression"])
    ]
    assert tasks == ["classification", "regression"]


def test_compare(cli):
    assert len(json.loads(cli("compare", WEATHER, "--json").out)["models"]) == 12
    assert re.search(r"CART unpruned +1.000 ± 0.000", cli("compare", NEW, "--folds", 2).out)
    cli("compare", WEATHER, "--picture", "chart.svg")
    assert "distilled" in Path("chart.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere.csv"], "nowhere.csv: No such file"),
        (["."], "directory"),
        ([WEATHER, "--target", "paly"], "Did you mean 'play'"),
        ([WEATHER, "--task", "regression"], "Regression needs numbers"),
        ([WEATHER, "--test-size", 1.5], "--test-size"),
        ([WEATHER, "--max-depth", 0], "--max-depth"),
        ([WEATHER, "--confidence", 0.1], "--confidence does not apply to cart"),
        ([WEATHER, "--monotonic", "outlook"], "--monotonic takes pairs such as"),
        ([WEATHER, "--monotonic", "outlook=1"], "categories have no order"),
        ([NEW, "--monotonic", "month=1"], "Did you mean 'months'"),
        ([NEW, "--monotonic", "months=1", "--algorithm", "id3"], "does not apply to id3"),
        ([WEATHER, "--scoring", "luck"], "luck"),
        ([WEATHER, "--class-weight", "maybe=2"], "The classes are 'no', 'yes'"),
        ([WEATHER, "--prune", "none", "--max-leaves", 3], "--prune cv"),
        ([WEATHER, "--skip-rows", "x"], "--skip-rows"),
        ([WEATHER, "--labels", WEATHER], "as JSON"),
        ([WEATHER, "--save", "no/such/folder.json"], "No such folder"),
        ([NEW, "--target", "amount", "--algorithm", "id3"], "predicts classes"),
        ([NEW, "--target", "application_id"], "like an identifier"),
        ([WEATHER, "--scoring", "r2"], "no suitable score 'r2'"),
        ([WEATHER, "--picture", "tree.gif"], ".svg, .png, .pdf"),
        (["one.csv"], "only one class"),
        (["one.csv", "--save", "one.csv"], "would be overwritten"),
    ],
)
def test_a_mistake_exits_with_2_and_names_its_cause(cli, arguments, message):
    Path("one.csv").write_text("x,y\n1,a\n2,a\n")
    run = cli("fit", *arguments, code=2)
    assert (message in run.err, run.out) == (True, "")


def test_a_small_count_is_a_feature_and_unnamed_notes_are_not_the_target(cli):
    rows = "".join(
        f"{hours},{'mf'[hours % 2]},{hours > 4},{'x' * (hours == 3)}\n" for hours in range(1, 13)
    )
    Path("exam.csv").write_text("hours,sex,pass,\n" + rows)
    results = fit(cli, "exam.csv")
    assert (results["target"], results["importances"]["hours"]) == ("pass", 1)


def test_a_test_file_with_other_classes_is_refused(cli):
    Path("test.csv").write_text(WEATHER.read_text().replace("yes", "1").replace("no\n", "0\n"))
    assert "classes are such as 'no'" in cli("fit", WEATHER, "--test", "test.csv", code=2).err


@pytest.mark.parametrize(
    "scoring", ["recall", "precision", "f1", "average_precision", "neg_brier_score"]
)
def test_a_score_of_one_class_is_that_of_the_rarer(cli, tmp_path, scoring):
    table = whytree.read_table(EXAMPLES / "credit_synthetic.csv").head(300)
    table.to_csv(tmp_path / "words.csv", index=False)
    table.assign(outcome=(table["outcome"] == "bad") * 1).to_csv(tmp_path / "bits.csv", index=False)
    flags = "--scoring", scoring, "--test-size", 0, "--json"
    words, bits = (json.loads(cli("fit", name, *flags).out) for name in ("words.csv", "bits.csv"))
    notice = f"The score {scoring} is that of 'bad', the rarer class."
    assert (notice in words["notices"]) == (scoring != "neg_brier_score")  # which has no class
    assert words["tuning"]["best_score"] == pytest.approx(bits["tuning"]["best_score"], abs=0.05)


def test_compare_takes_such_a_score_too(cli):
    ran = cli("compare", EXAMPLES / "weather.csv", "--folds", 2, "--scoring", "recall")
    assert "the rarer class" in ran.err


@pytest.mark.parametrize(("task", "words"), [("classification", "below"), ("regression", "above")])
def test_scores_that_are_worse_than_the_baseline_get_a_notice(cli, tmp_path, task, words):
    rng = np.random.default_rng(0)
    noise = pd.DataFrame({"x": rng.normal(size=400), "y": (rng.random(400) < 0.25) * 1})
    noise.to_csv(tmp_path / "noise.csv", index=False)
    assert f"is {words} the" in cli("fit", "noise.csv", "--task", task, "--prune", "none").err
    assert "The held-out" not in cli("fit", EXAMPLES / "credit_synthetic.csv", "--max-depth", 3).err


def test_monotonic_signs_are_put_into_words(cli):
    fit = "fit", EXAMPLES / "credit_synthetic.csv", "--max-depth", 3, "--monotonic"
    right, wrong = (cli(*fit, f"months={sign}").err for sign in (-1, 1))
    assert "the probability of 'good' can only fall with 'months'" in right
    assert "None of the --monotonic columns is used" in wrong
    assert "None of the" not in right
