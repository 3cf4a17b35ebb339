"""The workbench in Chromium, through whole jobs, with its figures checked against the library."""

import io
import re
import runpy
import shlex
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import whytree
from tests.browsing import (
    PHONE,
    SCRIPT,
    assert_usable,
    card,
    english_in,
    focused_node,
    served,
    settled,
    tab_to,
)
from tests.support import EXAMPLES, random_table
from whytree._pages import server
from whytree._wording.formats import percent

CREDIT = EXAMPLES / "credit_synthetic.csv"


@pytest.fixture
def credit(cli):
    """The library's own editor, on the rows that grew the saved tree; and the held-out rows."""
    cli("fit", CREDIT, "--max-depth", 3, "--save", "m.json", "--save-test", "test.csv")
    table, test = whytree.read_table(CREDIT), whytree.read_table("test.csv")
    train = table[~table["application_id"].isin(test["application_id"])]
    editor = whytree.edit(whytree.load("m.json"), train.iloc[:, 1:-1], train["outcome"])
    return editor, (test.iloc[:, 1:-1], test["outcome"])


def assert_shows(page, editor, held_out):
    expect(settled(page).locator("#history li")).to_have_count(len(editor.history))
    expect(page.locator("#held_out-accuracy")).to_contain_text(
        f"{editor.model.score(*held_out):.3f}"
    )
    expect(page.locator("#held_out-accuracy")).to_be_in_viewport()
    for leaf, rows in whytree.rules(editor.model)["rows"].items():
        if card(page, leaf).count():
            expect(card(page, leaf)).to_contain_text(re.compile(f"{rows:,} (rows?|行)"))


def downloaded(page, kind):
    page.select_option("#downloading select", kind)
    with page.expect_download(timeout=120_000) as download:
        page.click("#downloading button")
    return download.value.path().read_text("utf-8-sig")


def test_an_analyst_makes_a_policy_and_takes_it_away(page, cli, credit):
    editor, held_out = credit
    with served("edit", "m.json", CREDIT) as address:
        page.goto(address)
        assert_shows(page, editor, held_out)
        assert page.locator("#candidates button").all_text_contents() == list(
            editor.candidates(0).index
        )

        page.click("#candidates button:text('late_payments')")
        settled(page).fill("[name=at]", "2")
        page.keyboard.press("Enter")
        assert_shows(page, editor := editor.split(0, "late_payments", 2), held_out)
        expect(page.locator("#held_out-accuracy.fails")).to_have_count(1)

        card(page, 1).click()
        settled(page).fill("[name=levels]", "2")
        page.click("#growing button:text('Grow')")
        assert_shows(page, editor := editor.grow(1, levels=2, min_samples_leaf=20), held_out)

        page.check("#categories label:has-text('low') input")
        page.click("#splitter button:text-is('Split')")
        editor = editor.split(1, "checking", ["healthy", "no account", "low"], keep_below=True)
        assert_shows(page, editor, held_out)

        card(page, 2).click()
        settled(page).click("#candidates button:text('income')")
        box = settled(page).locator("#histogram").bounding_box()
        page.mouse.move(box["x"] + 200, box["y"] + 30)
        page.mouse.down()
        page.mouse.move(box["x"] + 90, box["y"] + 30, steps=3)
        at, blanks = page.input_value("[name=at]"), page.input_value("[name=blanks]")
        page.mouse.up()
        assert_shows(page, editor := editor.split(2, "income", at, blanks=blanks), held_out)

        page.click("#collapse")
        assert_shows(page, editor.collapse(2), held_out)
        page.click("#undo")
        settled(page).reload()
        assert_shows(page, editor, held_out)
        page.click("#redo")
        settled(page).select_option("#deciding select", label="bad")
        page.click("#deciding button")
        settled(page).click("#rounding button")
        assert_shows(page, editor := editor.collapse(2).predict_as(2, "bad").round(), held_out)

        page.click("#save")
        expect(page.locator("#saved")).to_contain_text("m-edited.json")
        text = whytree.export_text(editor.model)
        assert whytree.export_text(whytree.load("m-edited.json")) == text
        assert downloaded(page, "sql duckdb").strip() == whytree.export_sql(
            editor.model, dialect="duckdb"
        )
        rules = pd.read_csv(io.StringIO(downloaded(page, "rules")))
        assert (
            rules["test_rows"].tolist()
            == whytree.rules(editor.model, *held_out)["test_rows"].tolist()
        )
        assert "What was set by hand" in downloaded(page, "report")
        command, script = downloaded(page, "command"), downloaded(page, "python")
    Path("edits.py").write_text(script, "utf-8")
    for replay in (
        lambda: cli(*shlex.split(command)[1:]),
        lambda: runpy.run_path("edits.py", run_name="__main__"),
    ):
        replay()
        assert whytree.export_text(whytree.load("m-edited-2.json")) == text
        Path("m-edited-2.json").unlink()


def test_by_keyboard_in_chinese_with_a_cut_off_a_refusal_and_a_failed_save(page, credit):
    editor, (X_test, y_test) = credit
    Path("out").mkdir()
    command = "edit", "m.json", CREDIT, "--lang", "zh", "--save", "out/new.json"
    with served(*command) as address:
        page.goto(address)
        tab_to(settled(page), "#cut-off input")
        for key in "ArrowRight", "ArrowRight":
            page.keyboard.press(key)
        words = settled(page).text_content("#cut-off-words")
        threshold, share, caught = (float(n) / 100 for n in re.findall(r"([\d.]+)%", words))
        editor = editor.decide("bad", threshold)
        is_flagged = editor.model.predict(X_test) == "bad"
        assert (share, caught) == pytest.approx(
            (is_flagged.mean(), is_flagged[y_test == "bad"].mean()), abs=6e-4
        )
        assert_shows(page, editor, (X_test, y_test))

        tab_to(page, ".card")
        for key in "ArrowDown", "ArrowRight", "Enter":
            page.keyboard.press(key)
        expect(page.locator("#node-title")).to_have_text("结点 8")
        page.focus("#numbers input")
        for key in "ArrowLeft", "Enter":
            page.keyboard.press(key)
        expect(page.locator("#history li")).to_have_count(2)
        expect(page.locator("#numbers input")).to_be_focused()
        page.keyboard.press("Control+z")
        assert_shows(page, editor, (X_test, y_test))
        own = " ".join(
            [
                *X_test,
                *X_test["checking"],
                *X_test["purpose"],
                "own rent with family bad good outcome",
            ]
        )
        dialects = "sqlite duckdb postgres mysql tsql spark hive bigquery snowflake day month year"
        assert english_in(page, f"{own} {dialects} whytree") == set()
        for scheme in "light", "dark":
            page.emulate_media(color_scheme=scheme)
            assert_usable(page)

        page.fill("[name=at]", "1000")
        page.keyboard.press("Enter")
        expect(page.locator("#notices")).to_contain_text("同一个分支")
        assert_shows(page, editor, (X_test, y_test))
        Path("out").rmdir()
        page.click("#save")
        expect(page.locator("#notices")).to_contain_text("没能保存")
        expect(page.locator("#saved")).to_have_text("尚未保存。")
    page.click("#redo")
    expect(page.locator("#stopped")).to_be_visible()
    Path("out").mkdir()
    with served(*command, "--port", urlsplit(address).port):
        with page.expect_event("load"):
            page.click("#retry")
        settled(page).click("#redo")
        expect(settled(page).locator("#history li")).to_have_count(2)


@pytest.mark.parametrize(("algorithm", "n_classes"), [("cart", 0), ("c45", 3)])
def test_every_kind_of_column_can_be_split_and_text_stays_text(page, cli, algorithm, n_classes):
    X, y = random_table(1, 400, n_classes)
    X.rename(columns={"word": SCRIPT}).assign(target=y).to_parquet("t.parquet")
    cli("fit", "t.parquet", "--algorithm", algorithm, "--max-depth", 2, "--save", "m.json")
    with served("edit", "m.json", "t.parquet") as address:
        page.goto(address)
        for made, name in enumerate(
            settled(page).locator("#candidates button").all_text_contents(), 1
        ):
            page.get_by_role("button", name=name, exact=True).click()
            expect(settled(page).locator("#column-title")).to_have_text(name)
            page.click("#best" if made % 2 else "#splitter button:text-is('Split')")
            expect(settled(page).locator("#history li")).to_have_count(made)
        expect(page.locator("#history")).to_contain_text(SCRIPT)


def test_no_tab_saves_over_another_and_a_restart_applies_no_edit_twice(page, browser, credit):
    editor = credit[0]
    command, other = ("edit", "m.json", CREDIT, "--save", "m.json"), browser.new_page()
    with served(*command) as address:
        for tab, node in (page, 1), (other, 8):
            tab.goto(address)
            card(settled(tab), node).click()
            tab.click("#collapse")
        for tab in page, other, other:
            tab.click("#save")
            expect(settled(tab).locator("#saved")).to_contain_text("Saved")
        for path, node in ("m.json", 1), ("m-2.json", 8):
            assert whytree.export_text(whytree.load(path)) == whytree.export_text(
                editor.collapse(node).model
            )
        assert not Path("m-3.json").exists()
        page.click("#rounding button")
        assert "collapse" not in downloaded(page, "command")  # which m.json has already
    with served(*command, "--port", urlsplit(address).port):
        with page.expect_event("load"):  # as the page finds that its server is a new one
            card(page, 0).click()
        expect(page.locator("#history li")).to_have_count(1)
        settled(page).click("#undo")
        expect(settled(page).locator("#history li")).to_have_count(0)
        assert page.text_content("#saved").startswith("Saved")
        assert card(page, 1).get_attribute("aria-expanded") is None
        other.reload()
        expect(other.locator("#refused")).to_contain_text("edits of another tree")
        assert "collapse" in other.url
    other.close()


def test_each_control_does_what_it_says(page, credit):
    editor, (X_test, y_test) = credit
    with served("edit", "m.json", CREDIT) as address:
        page.goto(address)
        settled(page).keyboard.press("Tab")
        page.keyboard.press("Enter")
        assert focused_node(page) == 0

        # All of this comes before the first answer, which numbers the nodes anew.
        page.evaluate(
            """() => [1, "collapse", 9, "collapse"].forEach(each => {
                const it = document.querySelector(`.card[data-node="${each}"]`) ?? byId(each);
                it.dispatchEvent(new MouseEvent("click", { bubbles: true }));
            })"""
        )
        assert_shows(page, editor := editor.collapse(1).collapse(3), (X_test, y_test))

        # Undo leads to another node, but the edit after it is for the one that was in view.
        card(page, 2).click()
        settled(page).evaluate("() => ['undo', 'collapse'].forEach(id => byId(id).click())")
        assert_shows(page, credit[0].collapse(1).collapse(2), (X_test, y_test))
        page.click("#undo")
        card(settled(page), 3).click()
        page.click("#collapse")

        card(settled(page), 0).click()
        settled(page).click("#best")
        assert_shows(page, editor := editor.split(0, "checking", keep_below=True), (X_test, y_test))
        depths = editor.model.tree_.compute_node_depths()[editor.model.apply(X_test)]
        page.click("#growing button:text('Grow')")
        editor = editor.grow(0, levels=1, min_samples_leaf=20)
        assert_shows(page, editor, (X_test, y_test))
        assert set(
            editor.model.tree_.compute_node_depths()[editor.model.apply(X_test)] - depths
        ) == {1}

        card(page, 1).click()
        settled(page).click("#histogram", button="right")
        for step in "abc", "-5", "month", "0x10":
            page.fill("[name=step]", step)
            page.click("#rounding button")
            expect(settled(page).locator("#notices")).to_contain_text("The step of")
        assert_shows(page, editor, (X_test, y_test))

        card(page, 2).click()
        settled(page).select_option("#deciding select", label="bad")
        page.click("#deciding button")
        settled(page).focus("#cut-off input")
        page.keyboard.press("ArrowLeft")
        page.keyboard.press("ArrowLeft")
        with settled(page).expect_event("dialog"):
            page.reload()
        settled(page).click("#save")
        expect(page.locator("#saved")).to_contain_text("Saved")
        saved = whytree.load("m-edited.json")
        caught = whytree.evaluate(saved, X_test, y_test).scores.loc["sensitivity", "value"]
        flagged = np.mean(saved.predict(X_test) == "bad")
        figures = f"flags {percent(flagged)}, catches {percent(caught)}"
        assert (
            page.text_content("#cut-off-words") == f"Above {100 * saved.threshold_:.3g}%: {figures}"
        )
        expect(page.locator("#history li")).to_have_count(len(editor.history) + 2)
        page.set_viewport_size(PHONE)
        assert_usable(page)


def test_any_of_many_columns_can_be_chosen(page, cli):
    X = pd.DataFrame(np.random.default_rng(0).random((60, 80))).add_prefix("c")
    X.assign(y=X["c0"] > 0.5).to_csv("t.csv", index=False)
    cli("fit", "t.csv", "--max-depth", 1, "--save", "m.json")
    with served("edit", "m.json", "t.csv") as address:
        page.goto(address)
        last = settled(page).locator("#any-column option").nth(79).text_content()
        page.select_option("#any-column", label=last)
        page.click("#best")
        expect(card(page, 0)).to_contain_text(last)


@pytest.mark.parametrize(
    ("name", "fitting"),
    [
        ("credit_synthetic", ["--missing", "low", "--skip-rows", "2-400"]),
        ("loans_sampled", ["--weight", "weight", "--group", "customer_id", "--time", "opened"]),
        ("policies", ["--target", "claims", "--exposure", "years"]),
        ("trial", ["--target", "months", "--event", "died", "--ordered", "stage"]),
        ("loan_train", ["--categorical", "all", "--labels", EXAMPLES / "loan_labels.json"]),
    ],
)
def test_the_script_gives_the_same_model_in_a_new_file(cli, monkeypatch, name, fitting):
    data, reading = EXAMPLES / f"{name}.csv", fitting * (name == "credit_synthetic")
    cli("fit", data, *fitting, "--max-depth", 2, "--save", "m.json")
    before, edits = Path("m.json").read_bytes(), [{"edit": "grow", "arguments": {"levels": 1}}]
    sites = []
    monkeypatch.setattr(server, "serve", lambda site, *_: sites.append(site))
    cli("edit", "m.json", data, *reading, "--save", "m.json")
    kind, download = sites[0].actions["/download"]
    script = download(msgspec.convert({"edits": edits, "kind": "python"}, kind))["text"]
    Path("edits.py").write_text(script, "utf-8")
    runpy.run_path("edits.py", run_name="__main__")
    with pytest.raises(SystemExit, match="exists already"):
        runpy.run_path("edits.py", run_name="__main__")
    assert Path("m.json").read_bytes() == before
    cli("edit", "m.json", data, *reading, "--grow", "all:levels=1", "--save", "right.json")
    found, right = (whytree.export_text(whytree.load(each)) for each in ("m-2.json", "right.json"))
    assert found == right
