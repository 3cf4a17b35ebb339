import json
from pathlib import Path

import pandas as pd
import pytest

import whytree
from tests.support import EXAMPLES

CREDIT = EXAMPLES / "credit_synthetic.csv"


def results(cli, *arguments):
    return json.loads(cli(*arguments, "--json").out)


@pytest.mark.parametrize("held_out", [[], ["--test-size", 0.4, "--seed", 7], ["--test-size", 0]])
def test_the_rows_that_fit_held_out_are_held_out_again(cli, held_out):
    fitted = results(cli, "fit", CREDIT, "--max-depth", 3, "--save", "m.json", *held_out)
    for node in 8, 1:  # the second time, on the edited model
        edited = results(cli, "edit", "m.json", CREDIT, "--collapse", node, "--save", "m.json")
        assert whytree.load("m.json").tree_.n_node_samples[0] == fitted["train_rows"]
        assert edited["notices"] == []
        if node == 8:
            assert list(edited["before"].values())[-1]["accuracy"] == fitted["scores"]["accuracy"]
    assert len(whytree.load("m.json")._model.history) == 2


def test_edits_are_made_in_the_order_typed_and_scored_before_and_after(cli):
    cli("fit", CREDIT, "--max-depth", 2, "--save", "m.json", "--save-test", "test.csv")
    edits = "--split", "0:late_payments > 1", "--predict-as=2:bad", "--grow", "all:max_depth=3"
    edits += "--move", "0:late_payments >= 3", "--round", "auto", "--threshold", 0.3
    found = results(cli, "edit", "m.json", CREDIT, *edits, "--save", "new.json")
    assert [each["edit"] for each in found["edits"]] == [
        "split",
        "predict_as",
        "grow",
        "split",
        "round",
        "decide",
    ]
    test = whytree.read_table("test.csv")
    for name, when in ("m.json", "before"), ("new.json", "after"):
        accuracy = whytree.load(name).score(test.iloc[:, 1:-1], test["outcome"])
        assert found[when]["held_out"]["accuracy"] == accuracy
    text = cli("edit", "m.json", CREDIT, *edits, "--report", "r.html", "--picture", "t.svg").out
    assert (
        "1. Split node 0 (all rows) by: late_payments <= 1" in text and "Nothing was saved" in text
    )
    assert "[1] late_payments <= 2" in text
    assert "split by hand" in Path("t.svg").read_text("utf-8")
    assert "What was set by hand" in Path("r.html").read_text("utf-8")
    assert "设为 bad" in cli("edit", "m.json", CREDIT, *edits, "--lang", "zh").out


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--collapse", 1, "--collapse", 6], "from 0 to 4"),
        (["--split", "0:incme <= 3"], "Did you mean 'income'"),
        (["--split", "0:purpose = cars"], "Did you mean 'car'"),
        (["--split", "income <= 3"], "--split takes NODE:RULE"),
        (["--round", "income"], "--round takes"),
        (["--grow", "1:deep"], "--grow takes"),
        (["--picture", "t.png"], "goes with an edit"),
    ],
)
def test_a_mistake_leaves_the_saved_model_untouched(cli, flags, message):
    cli("fit", CREDIT, "--max-depth", 2, "--save", "m.json")
    before = Path("m.json").read_bytes()
    assert message in cli("edit", "m.json", CREDIT, *flags, "--save", "m.json", code=2).err
    assert Path("m.json").read_bytes() == before


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "--max-leaves 6",
        "--max-depth 3",
        "--ccp-alpha 0.5",
        "--prune post",
        "--algorithm c45",
        "--algorithm lookahead --max-depth 2",
        "--algorithm id3 --min-sensitivity 0.8",
        "--target amount",
    ],
)
def test_fit_begins_with_a_forced_split_and_scores_the_final_tree(cli, flags):
    forced = "--first-split", "purpose in {car, goods}", "--round", "income=5000"
    saved = "--save", "m.json", "--save-test", "test.csv"
    found = results(cli, "fit", CREDIT, *forced, *saved, *flags.split())
    model, test = whytree.load("m.json"), pd.read_csv("test.csv", parse_dates=["customer_since"])
    assert found["tree"].startswith("|--- purpose in {car, goods}")
    assert (found["leaves"] == 2) == (flags == "--ccp-alpha 0.5") or "amount" in flags
    assert found["leaves"] <= 6 or "leaves" not in flags
    score = model.score(test[list(found["columns"])], test[found["target"]])
    assert score == pytest.approx(found["scores"].get("accuracy") or found["scores"]["r2"])
    cuts = model.tree_.threshold[model.tree_.feature == list(found["columns"]).index("income")]
    assert not any(cuts[cuts < 1e9] % 5000)
    assert [entry["edit"] for entry in model._model.history] == ["split", "round"]


def test_a_word_of_an_unused_column_is_not_taken_for_a_missing_value(cli):
    data = EXAMPLES / "trial.csv"
    cli("fit", data, "--target", "died", "--max-depth", 1, "--save", "m.json")
    run = cli("edit", "m.json", data, "--split", "0:nausea = none")
    assert "nausea = none" in run.out and "missing" not in run.err


def test_a_cut_off_on_one_of_many_classes_changes_no_score_of_the_probabilities(cli):
    data = EXAMPLES / "trial.csv"
    cli("fit", data, "--target", "nausea", "--max-depth", 2, "--save", "m.json")
    edits = "--positive", "severe", "--threshold", 0.2
    found = json.loads(cli("edit", "m.json", data, *edits, "--json").out)
    before, after = (found[when]["held_out"] for when in ("before", "after"))
    assert (before["auc"], before["brier"]) == (after["auc"], after["brier"])
    assert before["sensitivity"] < after["sensitivity"]
