import io
import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import whytree
from tests.export.databases import run_query
from tests.support import EXAMPLES, shared
from whytree._table.ordering import in_natural_order, looks_ordered

CREDIT, NEW = EXAMPLES / "credit_synthetic.csv", EXAMPLES / "credit_synthetic_new.csv"


@pytest.mark.parametrize(
    "flags",
    [
        ["--positive", "bad", "--cost", 4],
        ["--min-sensitivity", 0.9, "--algorithm", "c45"],
        ["--min-specificity", 0.8, "--prune", "post"],
        ["--cost", 3, "--prune", "pre"],
        ["--flag-share", 0.3, "--algorithm", "forest", "--n-estimators", 10],
        ["--threshold", 0.2, "--algorithm", "boosting", "--n-estimators", 10],
    ],
)
def test_evaluate_reproduces_what_fit_printed(cli, flags):
    fitted = json.loads(
        cli("fit", CREDIT, *flags, "--save", "m", "--save-test", "t.csv", "--json").out
    )
    again = json.loads(cli("evaluate", "m", "t.csv", "--json").out)
    assert fitted["decision"] == again["decision"] and "very rows" not in str(again["notices"])
    assert fitted["decision"]["caught"] == fitted["confusion_matrix"][0][0] > 100
    assert fitted["scores"]["accuracy"] == again["scores"]["accuracy"]["value"]
    assert fitted["baseline"]["accuracy"] == again["scores"]["accuracy"]["baseline"] == 0.706
    assert set(Path("t.csv").read_text().splitlines()) <= set(CREDIT.read_text().splitlines())
    now = json.loads(cli("monitor", "m", NEW, "--json").out)["predictions"][0]
    assert now["now"] == pytest.approx(now["reference"], abs=0.05)


def test_saved_test_rows_are_the_scored_ones_in_an_untidy_file(cli, tmp_path):
    rows = [
        f"{n:03};{n % 7},5;{'' if n % 9 == 0 else 'ab'[n % 7 > 2 or n % 5 == 0]}"
        for n in range(200)
    ]
    (tmp_path / "in.csv").write_text("id;x;y\n" + "\n\n".join(rows))
    for name in ("t.csv", "t.xlsx"):
        fitted = json.loads(cli("fit", "in.csv", "--save", "m", "--save-test", name, "--json").out)
        again = json.loads(cli("evaluate", "m", name, "--json").out)
        assert again["decision"]["rows"] == fitted["test_rows"]
        assert again["scores"]["auc"]["value"] == pytest.approx(fitted["scores"]["auc"])


def test_fit_tells_the_decision_in_words_and_sizes_the_tree_for_it(cli):
    out = cli("fit", CREDIT, "--positive", "bad", "--cost", 4, "--algorithm", "cart").out
    assert "neg_cost" in out and "It flags these rows" in out
    assert "against 0.706 for flagging all and 1.18 for flagging none" in out
    assert "漏掉" in cli("fit", CREDIT, "--cost", 4, "--max-depth", 2, "--lang", "zh").out


def test_a_tree_of_one_class_names_the_flag_that_helps(cli):
    run = cli("fit", shared("data/everyday/caravan.csv.gz"), "--max-depth", 1)
    assert "--positive Yes with --cost 16" in run.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--positive", "Bad", "--cost", 2], "There are: 'bad', 'good'"),
        (["--cost", 2, "--threshold", 0.1], "not by --cost and --threshold at once"),
        (["--flag-share", 10], "--flag-share must be a share"),
        (["--min-sensitivity", 0.9999, "--max-depth", 1], "at least 23,025 rows"),
        (["--cost", 2, "--target", "amount"], "A decision needs classes"),
        (["--cost", 2, "--target", "purpose"], "name the one to flag with --positive"),
        (["--cost", 2, "--promise-confidence", 0.5], "goes with --min-sensitivity"),
        (["--save-test", "t.csv", "--test-size", 0], "none would be"),
        (["--ordered", "checking=low,healthy"], "also holds 'overdrawn', 'no account'"),
        (["--ordered", "income", "--ignore", "income"], "neither the target nor a feature"),
    ],
)
def test_bad_flags(cli, flags, message):
    assert message in cli("fit", CREDIT, *flags, code=2).err


@pytest.mark.parametrize("dialect", ["sqlite", "duckdb", "postgres", "mysql"])
def test_the_policys_sql_equals_predict(cli, dialect):
    notes = "--leaf", "--reasons", 2, "--unfamiliar"
    cli("fit", CREDIT, "--positive", "bad", "--cost", 4, "--max-leaves", 8, "--save", "m")
    expected = pd.read_csv(io.StringIO(cli("predict", "m", NEW, *notes).out), keep_default_na=False)
    query = cli("export", "m", "--format", "sql", "--dialect", dialect, *notes).out
    found = run_query(dialect, whytree.read_table(NEW), query)
    assert list(found) == ["prediction", "leaf", "leaf_rate", "reason_1", "reason_2", "unfamiliar"]
    pd.testing.assert_frame_equal(found, expected[list(found)], check_dtype=False)


def test_the_workbook_has_formatted_numbers_and_no_formulas(cli, tmp_path):
    table = pd.read_csv(NEW).assign(team=["=1+1", "b"] * 500, old=["decline", "ok", "", "ok"] * 250)
    table.to_csv("new.csv", index=False)
    cli("fit", CREDIT, "--cost", 4, "--max-depth", 2, "--save", "m")
    cli("evaluate", "m", "new.csv", "--by", "team", "--against", "old=decline", "-o", "e.xlsx")
    book = openpyxl.load_workbook(tmp_path / "e.xlsx")
    assert book.sheetnames == ["summary", "scores", "gains", "calibration", "groups", "swaps"]
    assert (book["groups"]["A2"].value, book["groups"]["A2"].data_type) == ("=1+1", "s")
    assert book["swaps"]["C2"].number_format == "0.0%"
    assert sum(row[1].value for row in book["swaps"][2:5]) == 750
    assert "COLUMN=VALUE" in cli("evaluate", "m", "new.csv", "--against", "old", code=2).err
    assert ".xlsx" in cli("evaluate", "m", "new.csv", "-o", "e.csv", code=2).err


def test_monitor_needs_no_target_and_takes_a_reference(cli):
    cli("fit", CREDIT, "--max-depth", 3, "--save", "m")
    pd.read_csv(NEW).drop(columns="outcome").query("checking != 'healthy'").to_csv(
        "n.csv", index=False
    )
    assert "These columns have shifted: checking." in cli("monitor", "m", "n.csv").out
    assert (
        json.loads(cli("monitor", "m", "n.csv", "--reference", "n.csv", "--json").out)["psi"] == 0
    )


def test_grades_are_cut_in_order(cli):
    rng, grades = (
        np.random.default_rng(0),
        [letter + digit for letter in "ABC" for digit in "12345"],
    )
    ranks = rng.integers(0, 15, 600)
    table = pd.DataFrame({"grade": np.take(grades, ranks), "y": rng.random(600) < 0.2 + ranks / 40})
    table.to_csv("g.csv", index=False)
    assert "pass --ordered grade" in cli("fit", "g.csv", "--max-depth", 2).err
    shuffled = rng.permutation(grades).tolist()
    for order, flag in (grades, "grade"), (shuffled, "grade=" + ", ".join(shuffled)):
        assert (
            "looks like"
            not in cli("fit", "g.csv", "--max-depth", 2, "--ordered", flag, "--save", "m").err
        )
        leaves = whytree.load("m").apply(pd.DataFrame({"grade": order}))
        assert np.all(np.diff(leaves) >= 0) and len(set(leaves)) > 2
        assert len(cli("predict", "m", "g.csv").out.splitlines()) == 601


@pytest.mark.parametrize(
    "values",
    [
        ["A1", "A2", "B1", "B5", "G5"],
        ["Low", "medium", "HIGH"],
        ["低", "中", "高"],
        ["AAA", "AA", "A", "BBB", "B"],
        ["< 1 year", "1 year", "2 years", "10+ years"],
        ["under 18", "18-24", "25-34", "100+"],
        ["<$900", "$900-$5,000", "$5,000-$20k", ">$20k"],
    ],
)
def test_natural_orders(values):
    assert in_natural_order(sorted(values, reverse=True)) == values and looks_ordered(values)


@pytest.mark.parametrize("values", [["C", "Q", "S"], ["A", "B", "O"], ["own", "rent", "2 rooms"]])
def test_names_are_not_taken_for_grades(values):
    assert not looks_ordered(values)


def test_ignoring_sex_on_adult_names_its_stand_in(cli):
    run = cli("fit", shared("data/adult.csv.gz"), "--ignore", "sex,race", "--max-depth", 3)
    assert "'relationship', which the model uses, is a proxy for 'sex'" in run.err
    assert "for 'race'" not in run.err
