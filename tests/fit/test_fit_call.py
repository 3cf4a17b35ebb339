"""`whytree.fit` is the command as a call."""

import json
import pickle
import shlex
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import whytree
from tests.support import EXAMPLES


@pytest.fixture
def credit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.read_csv(EXAMPLES / "credit_synthetic.csv").head(600).to_csv("credit.csv", index=False)
    return whytree.read_table("credit.csv")


SAME = {
    "": {},
    "--target amount --max-leaves 5 --seed 3": {"target": "amount", "max_leaves": 5, "seed": 3},
    "--positive bad --cost 4 --steps": {"positive": "bad", "cost": 4, "steps": True},
    "--ccp-alpha 0 --min-samples-leaf 30": {"ccp_alpha": 0, "min_samples_leaf": np.int64(30)},
    "--class-weight bad=3,good=1": {"class_weight": {"bad": 3, "good": 1}},
    "--monotonic months=-1 --max-depth 3": {"monotonic": {"months": -1}, "max_depth": 3},
    "--ignore income,purpose --skip-rows 2,5": {
        "ignore": ["income", "purpose"],
        "skip_rows": [2, 5],
    },
    "--ordered months=6,12,18,24,36,48,60 --features months,checking": {
        "ordered": {"months": [6, 12, 18, 24, 36, 48, 60]},
        "features": "months,checking",
    },
    "--first-split 'late_payments > 0' --round auto": {
        "first_split": "late_payments > 0",
        "round": "auto",
    },
    "--max-depth 4 --round amount=500": {"max_depth": 4, "round": {"amount": 500}},
    "--algorithm c45 --prune post --lang zh": {"algorithm": "c45", "prune": "post", "lang": "zh"},
    "--algorithm boosting --n-estimators 5": {"algorithm": "boosting", "n_estimators": 5},
}


@pytest.mark.parametrize("flags", SAME)
def test_it_gives_the_commands_file_text_and_json(flags, credit, cli):
    result, command = whytree.fit("credit.csv", **SAME[flags]), ["fit", "credit.csv"]
    command += shlex.split(flags)
    as_json = cli(*command, "--json", "--save", "typed.json")
    result.save("called.json")
    assert Path("called.json").read_bytes() == Path("typed.json").read_bytes()
    assert result.to_dict() == json.loads(as_json.out)
    run = cli(*command)
    notes = [line for line in run.err.splitlines() if line.startswith(("Note", "注意", "提示"))]
    assert len(notes) == len(result.findings)
    assert str(result) == "\n\n".join(filter(None, ["\n".join(notes), run.out.removesuffix("\n")]))


@pytest.mark.parametrize(
    "form",
    [
        lambda table: table.set_axis(table.index[::-1] * 3),
        lambda table: pl.from_pandas(table),
        lambda table: table.to_dict("records"),
    ],
    ids=["pandas with its own index", "polars", "dicts"],
)
def test_a_table_in_memory_gives_the_files_tree_and_rows(form, credit):
    from_file, result = (whytree.fit(data, max_depth=3) for data in ("credit.csv", form(credit)))
    assert whytree.export_text(result) == whytree.export_text(from_file)
    assert result.test_index.tolist() == from_file.test_index.tolist()


def test_the_test_index_reproduces_the_evaluation_though_rows_were_dropped(credit):
    credit.loc[::7, "outcome"] = None
    before = credit.copy()
    result = whytree.fit(credit, "outcome")
    held = credit.iloc[result.test_index]
    again = whytree.evaluate(result.model, held[result.model.feature_names_in_], held["outcome"])
    pd.testing.assert_frame_equal(again.scores, result.evaluation.scores)
    pd.testing.assert_frame_equal(credit, before)
    assert again.findings == []


def test_text_in_memory_is_taken_as_typed_so_that_predict_agrees():
    table = pd.DataFrame({"region": ["NA", "12%", " EU"] * 40, 7: [1, 0, 0] * 40})
    result = whytree.fit(table, 7)
    assert result.model.predict(table[["region"]]).tolist() == table[7].tolist()


def test_another_table_can_be_the_test(credit):
    result = whytree.fit(credit[:400], test=credit[400:], max_depth=2)
    found = result.to_dict()
    assert (found["train_rows"], found["test_rows"], len(result.test_index)) == (400, 200, 0)


def test_findings_are_data_and_are_not_raised(credit):
    with warnings.catch_warnings(action="error", category=whytree.Finding):
        result = whytree.fit(credit.assign(leak=credit["outcome"]), "outcome")
        result.report("review.html")
        str(result), result._repr_html_()
    found = {each.code: each for each in result.findings}
    assert (found["leak"].level, found["leak"].columns) == ("warning", ["leak"])
    left_out = found["identifiers_left_out"]
    assert (left_out.level, left_out.columns) == ("note", ["application_id"])
    assert "application_id" in left_out.text("zh") != left_out.text("en") == str(left_out)
    assert pickle.loads(pickle.dumps(left_out)).to_dict("zh") == left_out.to_dict("zh")


def test_evaluate_keeps_its_findings_and_raises_them_too(credit):
    X, y = credit[["months", "checking"]], credit["outcome"]
    model = whytree.DecisionTreeClassifier(max_depth=2).fit(X, y)
    with pytest.warns(whytree.Finding, match="flatter"):
        evaluation = whytree.evaluate(model, X, y)
    assert [each.code for each in evaluation.findings] == ["scored_on_training_rows"]


def test_a_notebook_shows_the_tree_and_keeps_text_as_text():
    table = pd.DataFrame({"<b>x</b>": ["<i>", "$5$"] * 40, "y": ["<script>", "no"] * 40})
    html = whytree.fit(table)._repr_html_()
    assert "<svg" in html and "&lt;script&gt;" in html
    assert not any(tag in html for tag in ("<script>", "<b>", "<i>"))


@pytest.mark.parametrize(
    ("settings", "code", "words"),
    [
        ({"max_dept": 3}, "no_such_setting", "Did you mean 'max_depth'"),
        ({"max_depth": "deep"}, "bad_argument", "max_depth must be a whole number of at least 1"),
        ({"max_depth": 0}, "bad_argument", "at least 1, not 0"),
        ({"algorithm": "oak"}, "bad_argument", "'cart', 'id3'"),
        ({"task": "ranking"}, "bad_argument", "'classification'"),
        ({"random_state": 1}, "no_such_setting", "Did you mean 'seed'"),
        ({"test": 0.2}, "bad_argument", "a share is test_size"),
        ({"ordered": {"housing": 3}}, "bad_argument", "list of the column"),
        ({"monotonic": ["months=1"]}, "bad_argument", "text or a dict"),
        ({"delimiter": ";"}, "setting_needs_a_file", "--delimiter applies to a file"),
        ({"target": [0, 1]}, "target_not_a_name", "name of a column"),
        ({"algorithm": "forest", "steps": True}, "needs_one_tree", "--steps needs a single tree"),
    ],
)
def test_a_bad_setting_is_named(settings, code, words, credit):
    with pytest.raises(whytree.WhytreeError, match=words) as refusal:
        whytree.fit(credit, **settings)
    assert (refusal.value.code, refusal.value.level) == (code, "error")
    assert refusal.value.text("zh") != str(refusal.value)


def test_an_output_cannot_overwrite_the_table(credit):
    with pytest.raises(whytree.WhytreeError, match="overwritten"):
        whytree.fit(Path("credit.csv"), save="credit.csv")


def test_the_class_of_every_result_can_be_imported(credit):
    result = whytree.fit(credit, max_depth=2)
    X, y = credit[result.model.feature_names_in_], credit["outcome"]
    reason = whytree.explain(result, X[:1])[0]
    results = [
        result,
        result.evaluation,
        result.draw(),
        result.findings[0],
        reason,
        reason.steps[0],
    ]
    results += [whytree.monitor(result, X), whytree.shap_values(result, X[:1])]
    for each in [*results, whytree.edit(result, X, y)]:
        assert getattr(whytree, type(each).__name__) is type(each)


@pytest.fixture
def small():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 120))
    return pd.DataFrame({"a": a, "b": b, "y": np.where(a + b > 0, "good", "bad")})


@pytest.mark.parametrize("columns", [["b", "a"], ["a", "b", "other"]])
def test_a_test_that_lacks_a_target_named_y_is_refused(small, columns):
    small = small.assign(y=small["a"] * 2, other=1.5)
    with pytest.raises(whytree.WhytreeError, match="test has no column 'y'"):
        whytree.fit(small[["a", "b", "y"]][:80], test=small[columns][80:])


def test_a_feature_is_never_taken_for_a_target_that_has_no_name(small, cli):
    model = whytree.DecisionTreeRegressor(max_depth=2).fit(small[["a", "b"]], small["a"].values)
    whytree.save(model, "model.json")
    small.assign(note=1)[["note", "a", "b"]].to_csv("features.csv", index=False)
    assert "no column 'y'" in cli("evaluate", "model.json", "features.csv", code=2).err
    small.assign(truth=small["a"])[["a", "b", "truth"]].to_csv("whole.csv", index=False)
    assert "taken to be 'truth'" in cli("evaluate", "model.json", "whole.csv").err


def test_a_whole_number_names_a_column_to_round(small):
    table = small[["y", "a", "b"]].set_axis([0, 1, 2], axis=1)
    tree = whytree.fit(table, 0, max_depth=3, round={1: 0.5}).model.tree_
    assert (tree.feature == 0).any() and not (tree.threshold[tree.feature == 0] % 0.5).any()


def test_empty_text_is_no_class_and_neither_is_a_category_without_rows(small):
    y = pd.Categorical(small["y"].mask(small.index < 8, " "), ["good", "so-so", "bad", " "])
    result = whytree.fit(small.assign(y=y), max_depth=2)
    assert result.model.classes_.tolist() == ["bad", "good"]
    assert [(each.code, each.facts["n"]) for each in result.findings] == [
        ("blank_targets_dropped", 8)
    ]


def test_lists_in_cells_are_refused_unless_they_are_ignored(small):
    table = small.assign(tags=[[1]] * len(small))
    with pytest.raises(whytree.WhytreeError, match="'tags' holds lists"):
        whytree.fit(table, "y")
    assert whytree.fit(table, "y", ignore="tags", max_depth=1).model.n_features_in_ == 2
    with pytest.raises(whytree.WhytreeError):
        whytree.fit(small["a"])


def test_a_files_flags_go_with_a_test_in_memory(credit):
    result = whytree.fit("credit.csv", skip_rows="2-101", missing="?", test=credit[:100])
    assert result.to_dict()["train_rows"] == 500


@pytest.mark.parametrize("settings", [{"cost": 3}, {"target": "a"}, {"algorithm": "forest"}])
def test_a_result_can_come_back_from_another_process(small, settings):
    result = whytree.fit(pd.concat([small, small.assign(a=small["a"] + 1e-3)]), **settings)
    twin = pickle.loads(pickle.dumps(result))
    assert (str(twin), str(twin.evaluation)) == (str(result), str(result.evaluation))
