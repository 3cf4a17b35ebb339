import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import whytree
from tests.browsing import LAPTOP, PHONE, SCRIPT, assert_usable, card, english_in, tab_to
from tests.support import EXAMPLES, LEARNERS, column, fitted_on_random, need, random_table
from whytree import DecisionTreeClassifier, DecisionTreeRegressor, report
from whytree._evaluation.permutation import permutation_importances
from whytree._evaluation.stability import top_split_stability
from whytree._model.rows import Rows
from whytree._report.review import Review
from whytree._report.size_chart import _search_over_sizes
from whytree._wording.phrases import Translator


@pytest.fixture
def review(page, tmp_path):
    def open_report(model, X, y, *held_out, **options):
        report(model, X, y, tmp_path / "r.html", *held_out, **options)
        page.goto((tmp_path / "r.html").as_uri())
        return page

    return open_report


@pytest.fixture(scope="module")
def credit():
    tables = (whytree.read_table(EXAMPLES / f"credit_synthetic{end}.csv") for end in ("", "_new"))
    return [part for table in tables for part in (table.iloc[:, 1:-1], table["outcome"])]


def cells(page, name):
    found = page.locator(f"#rules tbody tr:not([hidden]) td.{name}")
    return found.evaluate_all("cells => cells.map(cell => cell.firstChild.textContent)")


def test_it_opens_with_who_is_flagged_and_what_is_caught(review, credit):
    X, y, X_test, y_test = credit
    model = whytree.decide(DecisionTreeClassifier(max_depth=3).fit(X, y), positive="bad", cost=2)
    page, is_flagged = review(model, *credit), model.predict(X_test) == "bad"
    caught, missed = (np.sum((y_test == "bad") & side) for side in (is_flagged, ~is_flagged))
    lead = page.locator("#summary .lead")
    expect(lead).to_be_in_viewport()
    expect(lead).to_contain_text(
        re.compile(rf"flags {is_flagged.sum()} .*es {caught} .*{missed}\.")
    )
    expect(page.locator("#scores")).to_contain_text(f"{model.score(X_test, y_test):.3f}")
    found = whytree.evaluate(model, X_test, y_test)
    for name in "gains", "calibration":
        assert page.locator(f"#evidence-{name} tbody tr").count() == len(getattr(found, name))
    first = page.locator("#summary li a").first
    first.click()
    expect(page.locator("#detail .rule")).to_have_text(first.text_content())


def test_the_worst_warning_comes_first(review):
    rng = np.random.default_rng(0)
    X = column(*rng.random(1200))
    y = pd.Series(np.where(rng.random(1200) < 0.12 * X["x"], "ill", "well"))
    model = DecisionTreeClassifier(max_depth=1, min_samples_leaf=100).fit(X[:800], y[:800])
    worst = review(model, X[:800], y[:800], X[800:], y[800:]).locator("#worst.caution")
    expect(worst).to_contain_text("never predicts 'ill'")
    expect(worst).to_be_in_viewport()


def test_a_nodes_detail_is_the_librarys(review):
    X, y = random_table(0, 600)
    model = DecisionTreeClassifier(max_depth=3).fit(X, y)
    page = review(model, X, y)
    card(page, 1).click()
    chosen = whytree.split_scores(model, X, y, 1).query("chosen").iloc[0]
    expect(page.locator("#detail .chosen")).to_contain_text(f"{chosen['gini_gain']:.4f}")
    expect(page.locator("#detail .rule")).to_contain_text(X.columns[model.tree_.feature[0]])
    expect(page.locator("#detail .chart [stroke-dasharray]")).to_have_count(1)


def test_rules_sort_filter_and_lead_to_their_node(review, credit):
    X, y, X_test, y_test = credit
    model = DecisionTreeClassifier(max_depth=7).fit(X, y)
    page, rules = review(model, *credit), whytree.rules(model, X_test, y_test, "bad")
    ample = rules[rules["rows"] >= 20]
    assert rules.loc[rules["rows"] < 5, "rate"].max() == 1
    heading = page.locator("#rules th", has_text=re.compile("^bad rate"))
    for is_ascending in False, True, False:
        nodes = list(map(int, cells(page, "node")))[: len(ample)]
        assert ample.loc[nodes, "rate"].tolist() == sorted(ample["rate"], reverse=not is_ascending)
        heading.locator("button").click()
    verdicts = page.locator("#rules td.verdict small").all_text_contents()
    assert len(verdicts) == len(rules) and all("test" in why for why in verdicts)

    page.locator(".scroll:has(#rules)").evaluate("box => box.scrollTop = 1e6")
    expect(heading).to_be_in_viewport()
    page.fill("#filter", "PURPOSE =")
    wanted = rules[rules["rule"].str.contains("purpose =")]
    assert sorted(cells(page, "rule")) == sorted(wanted["rule"])
    expect(page.locator("#matching")).to_have_text(f"{len(wanted)} of {len(rules)} rules match.")
    tab_to(page, "#rules a")
    page.keyboard.press("Enter")
    expect(card(page, cells(page, "node")[0])).to_be_focused()


@pytest.mark.parametrize(
    ("n_leaves", "target"), [(15, "outcome"), (27, "amount"), (200, "outcome")]
)
def test_paper_has_every_leaf_or_says_what_it_lacks(review, credit, tmp_path, n_leaves, target):
    need(shutil.which("pdftotext"), "pdftotext")
    X = credit[0].assign(outcome=credit[1])
    y, learner = (
        X.pop(target),
        DecisionTreeRegressor if target == "amount" else DecisionTreeClassifier,
    )
    review(learner(max_leaf_nodes=n_leaves).fit(X, y), X, y).pdf(path=tmp_path / "r.pdf")
    text = subprocess.check_output(["pdftotext", "-raw", tmp_path / "r.pdf", "-"], encoding="utf-8")
    n_drawn = len(set(re.findall(r"\brule ?(\d+)\b", text)))
    unprinted = re.search(r"(\d+) more leaves are not printed", text)
    assert bool(unprinted) == (n_leaves == 200) == ("Only the first 100 of these 200" in text)
    assert n_drawn + int(unprinted[1] if unprinted else 0) == n_leaves
    pages = [each for each in text.split("\f") if re.search(r"^\d+ .*checking", each, re.MULTILINE)]
    assert sum("prediction" in each for each in pages) >= (3 if n_leaves == 200 else 1)
    assert "SELECT" not in text and text.count("\f") < 30


def test_the_sql_is_copied_and_downloaded(review):
    model, X, y = fitted_on_random("cart", 0, max_depth=2)
    page = review(model, X, y)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.click("#copy")
    expect(page.locator("#copied")).to_have_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == whytree.export_sql(model)
    with page.expect_download() as download:
        page.click("#download")
    assert download.value.path().read_text("utf-8") == whytree.export_sql(model)


@pytest.mark.parametrize(("lang", "scheme"), [("en", "light"), ("zh", "dark")])
@pytest.mark.parametrize("n_classes", [0, 2, 5])
def test_it_fits_every_screen_in_both_languages(review, n_classes, lang, scheme):
    (X, y), (X_test, y_test) = (random_table(seed, 300, n_classes) for seed in (0, 9))
    tree = DecisionTreeClassifier if n_classes else DecisionTreeRegressor
    model = whytree.TunedTreeCV(tree(max_depth=4), rule="best").fit(X, y)
    page = review(model, X, y, X_test, y_test, lang=lang)
    page.emulate_media(color_scheme=scheme)
    card(page, 0).click()
    for screen in LAPTOP, PHONE:
        page.set_viewport_size(screen)
        assert_usable(page)
    wider = "boxes => boxes.filter(box => box.scrollWidth > box.clientWidth + 1).length"
    assert page.eval_on_selector_all(".scroll, .detail", wider) == 0
    ink = page.locator("figure [role=img] text").last.evaluate("e => getComputedStyle(e).fill")
    assert (int(re.findall(r"\d+", ink)[0]) > 128) == (scheme == "dark")
    if lang == "zh":
        own = " ".join(X) + " target men two lines whytree export max_depth"
        assert english_in(page, own) == set()


def test_long_names_and_lists_are_whole(review):
    names = [f"months_since_the_last_major_derogatory_record_{end}" for end in ("joint", "single")]
    values = ["Not-in-family", "Other-relative", "Own-child", "Unmarried", "Husband", "Wife"]
    X = pd.DataFrame({names[0]: values * 40, names[1]: np.arange(240) % 7})
    y = X[names[0]].isin(values[4:]) & (X[names[1]] > 1)
    page = review(DecisionTreeClassifier().fit(X, y), X, y)
    text = "".join(page.locator("#tree text").all_text_contents())
    assert all(each in text for each in names + values)
    spills = """cards => cards.filter(card => [...card.querySelectorAll("text")].some(
        text => text.getBBox().width > card.firstChild.getBBox().width)).length"""
    assert page.eval_on_selector_all("#tree .card", spills) == 0


def test_the_counts_of_rules_agree_where_some_are_fallbacks(review):
    model, X, y = fitted_on_random("j48", 0, 300)
    page, n_rules = review(model, X, y), model.get_n_leaves()
    n_fallbacks = page.locator("#rules td.rule small", has_text="fallback").count()
    assert page.locator("#rules tbody tr").count() == n_rules + n_fallbacks > n_rules
    expect(page.locator("#summary")).to_contain_text(
        re.compile(f"{n_rules} rules.*{n_fallbacks} fall")
    )
    for link in page.locator("#rules a").all():
        link.dispatch_event("click")
        expect(page.locator("#tree .card[aria-selected=true]")).to_have_count(1)


def test_classes_that_the_roc_chart_leaves_out_are_counted(review):
    X = column(*range(240))
    page = review(DecisionTreeClassifier().fit(X, X["x"] // 20), X, X["x"] // 20)
    expect(page.locator("main")).to_contain_text("the 8 commonest of 12 classes")


def test_tiny_gains_keep_their_digits_and_a_number_has_a_scale(review):
    X, y = random_table(0, 200, 0)
    model = DecisionTreeRegressor(max_depth=2).fit(X, y / 1e4)
    page = review(model, X, y / 1e4)
    card(page, 0).click()
    gain = whytree.split_scores(model, X, y / 1e4)["gain"].max()
    expect(page.locator("#detail .chosen")).to_contain_text(f"{gain:.3g}")
    assert (page.locator("#legend > span").count(), page.locator("#legend i").count()) == (1, 9)


def test_the_size_chart_goes_past_a_limit_on_the_leaves():
    X, y = random_table(0, 400)
    limited = DecisionTreeClassifier(max_leaf_nodes=4)
    for model in limited.fit(X, y), whytree.TunedTreeCV(limited, rule="best").fit(X, y):
        review = Review(model, Rows(X, y), None, None, Translator("en"))
        assert _search_over_sizes(review).cv_results_["n_leaves"].max() > 40


@pytest.mark.parametrize("seed", range(3))
def test_stability_respects_the_bounds_of_monotonic_constraints(seed):
    rng = np.random.default_rng(seed)
    X = rng.random((3000, 3))
    # Under the first cut, column 1 would gain most, but by crossing the bound that this cut sets.
    y = (X[:, 0] > 0.5) + 0.4 * (X[:, 2] > 0.5) + 1.5 * (X[:, 0] <= 0.5) * (X[:, 1] > 0.95)
    model = DecisionTreeRegressor(max_depth=2, monotonic_cst=[1, 1, 0]).fit(X, y)._model
    free = DecisionTreeRegressor(max_depth=2).fit(X, y)._model
    assert (model.tree.feature[1], free.tree.feature[1]) == (2, 1)
    for each in top_split_stability(model, model.sample(X, y)):
        assert each.winners[model.tree.feature[each.node]] >= 12
        assert np.median(each.thresholds) == pytest.approx(model.tree.threshold[each.node], abs=0.1)


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_script_in_a_name_or_value_stays_text(review, lang):
    X = pd.DataFrame({SCRIPT: [SCRIPT, "b"] * 20, "n": range(40)})
    y = pd.Series([SCRIPT, "other"] * 20, name=SCRIPT)
    page = review(DecisionTreeClassifier().fit(X, y), X, y, X, y, lang=lang)
    card(page, 0).click()
    for place in "h1", "#tree", "#rules", "#detail", "#sql", "#legend":
        expect(page.locator(place)).to_contain_text(SCRIPT)
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)


@pytest.mark.parametrize("learner", LEARNERS)
def test_every_node_of_every_learner_opens(review, learner):
    page = review(*fitted_on_random(learner, 1, 80, max_depth=2))
    if page.locator(".unfold").is_visible():
        page.click(".unfold")
    for each in page.locator("#tree .card").all():
        each.dispatch_event("click")
        assert page.text_content("#detail-title").split()[1] == each.get_attribute("data-node")


def test_a_single_leaf_and_an_array(tmp_path):
    X, y = np.ones((40, 2)), np.arange(40) % 2
    report(DecisionTreeClassifier().fit(X, y), X, y, tmp_path / "r.html")
    assert "with 1 rule," in (tmp_path / "r.html").read_text("utf-8")


def test_it_holds_no_rows(tmp_path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"who": [f"person{n}" for n in range(300)], "pay": rng.random(300).round(9)})
    y = X["pay"] + rng.normal(0, 0.1, 300) > 0.5
    report(
        whytree.C45Classifier(variant="textbook", min_cases=5).fit(X, y), X, y, tmp_path / "r.html"
    )
    text = (tmp_path / "r.html").read_text("utf-8")
    assert not any(str(cell) in text for cell in X.to_numpy().ravel())
    assert "like an identifier" in text


def test_the_command_line_adds_its_notices_and_its_command(cli):
    cli("fit", EXAMPLES / "credit_synthetic_new.csv", "--report", "r.html")
    text = Path("r.html").read_text("utf-8")
    assert all(part in text for part in ("application_id", "--report r.html", "250 held-out rows"))


def test_shuffling_and_resampling_tell_signal_from_noise():
    rng = np.random.default_rng(0)
    X = column(*rng.random(600)).assign(**{name: rng.random(600) for name in "abcd"})
    y = (X["x"] > 0.5) ^ (rng.random(600) < 0.1)
    model = DecisionTreeClassifier(max_depth=2).fit(X, y)
    sample = model._model.sample(X, y)
    assert permutation_importances(model._model, sample) == pytest.approx(
        [0.4, 0, 0, 0, 0], abs=0.05
    )
    root, *below = top_split_stability(model._model, sample)
    assert (root.winners, np.round(root.thresholds, 1).tolist()) == ({0: 20}, [0.5] * 20)
    assert all(len(each.winners) > 1 for each in below)


@pytest.mark.parametrize(
    ("learner", "n_classes"),
    [("RandomForestClassifier", 3), ("BoostedTreesClassifier", 2), ("BoostedTreesRegressor", 0)],
)
def test_an_ensemble_gets_the_sections_that_apply(review, learner, n_classes):
    (X, y), held_out = (random_table(seed, 300, n_classes) for seed in (0, 9))
    model = getattr(whytree, learner)(10).fit(X, y)
    page = review(model, X, y, *held_out)
    expect(page.locator("#scores")).to_contain_text(f"{model.score(*held_out):.3f}"[:-1])
    headings = set(page.locator("nav a").all_text_contents())
    assert {"Calibration", "Which columns matter"} <= headings and "Rules" not in headings
    assert_usable(page)


def test_every_link_of_a_large_tree_opens_its_own_rule(review):
    X = column(*range(1023))
    page = review(DecisionTreeRegressor().fit(X, X["x"] ** 3), X, X["x"] ** 3)
    opened = page.eval_on_selector_all(
        "#rules a",
        """links => links.filter((_, at) => at % 5 === 0).map(link => {
            link.click();
            const card = document.querySelector(".card[aria-selected=true]");
            const title = byId("detail-title").textContent;
            return [link.textContent, card.dataset.node, title.split(" ")[1]];
        })""",
    )
    assert len(opened) == 100 and all(len(set(numbers)) == 1 for numbers in opened)


def test_back_closes_a_node_and_the_rules_can_be_picked(review, credit):
    model = DecisionTreeClassifier(max_depth=6).fit(*credit[:2])
    page, rules = review(model, *credit), whytree.rules(model)
    page.locator("#rules a").first.click()
    page.go_back()
    expect(page.locator("#detail")).to_be_hidden()
    expect(page.locator("#rules a").first).to_be_in_viewport()
    box = page.locator(".scroll:has(#rules)")
    box.evaluate("box => box.scrollTop = 500")
    page.locator("#rules th button").first.click()
    assert box.evaluate("box => box.scrollTop") == 0
    page.fill("#filter", "months ≤")
    page.select_option("[data-column=prediction]", label="bad")
    wanted = rules[rules["rule"].str.contains("months <=") & (rules["prediction"] == "bad")]
    assert sorted(cells(page, "rule")) == sorted(wanted["rule"]) != []
    assert "0" not in page.locator("#evidence-gains td[data-label=rows]").all_text_contents()
    assert "`" not in page.inner_text("main")
    page.fill("#filter", "")
    page.set_viewport_size(PHONE)
    card(page, 0).click()
    scrolling = """all => all.filter(e => e.scrollHeight > e.clientHeight + 1
        && getComputedStyle(e).overflowY === "auto").map(e => e.className)"""
    assert set(page.eval_on_selector_all("main *", scrolling)) <= {"frame"}
    n_shown = page.locator("#rules tbody tr:visible").count()
    box.locator(".more").click()
    assert page.locator("#rules tbody tr:visible").count() > n_shown


def test_many_classes_show_their_commonest_confusions(cli):
    kinds = np.arange(600) // 20
    pd.DataFrame({"x": kinds.clip(max=28), "y": [f"k{n}" for n in kinds]}).to_csv(
        "t.csv", index=False
    )
    out = cli("fit", "t.csv", "--max-depth", 30, "--test-size", 0, "--report", "r.html").out
    assert re.search(r"30 classes: 20 of the 20 errors\n.*\n.*\n *k29 +k28 +20 +100%", out)
    assert "20 of the 20 errors" in Path("r.html").read_text("utf-8")


def test_a_distilled_tree_explains_itself(review, credit):
    model = whytree.DistilledTreeClassifier(max_leaf_nodes=8).fit(*credit[:2])
    page = review(model, *credit)
    expect(page.locator("#estimates")).to_contain_text("called the teacher")
    details = [each for each in page.evaluate("data.details").values() if "table" in each]
    for detail in details:
        best = max(detail["table"][1:], key=lambda row: float(row[-2]))
        assert not (best[0] and "not the best" in str(detail).lower())
    assert len(details) == 7


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        (
            "fit trial.csv --target months --event died --max-depth 2",
            "of the scored rows in each leaf",
        ),
        ("fit trial.csv --target months --event died --algorithm forest", "risk group 4"),
        ("fit credit_synthetic_new.csv --algorithm rules", "CASE"),
        ("bins credit_synthetic_new.csv --positive bad", "checking: IV"),
    ],
)
def test_other_kinds_of_model_fit_a_phone(cli, page, command, shown):
    name, data, *flags = command.split()
    cli(name, EXAMPLES / data, *flags, "--report", "r.html")
    page.set_viewport_size(PHONE)
    page.goto(Path("r.html").resolve().as_uri())
    expect(page.locator("main")).to_contain_text(shown)
    assert_usable(page)


def test_bins_have_a_report_in_python_too(review, credit):
    binner = whytree.TreeBinner().fit(*credit[:2])
    first, page = binner.summary_.index[0], review(binner, *credit[:2])
    woe = page.locator("#bins-1 td[data-label=WOE]").all_text_contents()
    assert woe == [f"{each:.3f}" for each in binner.bins_[first]["woe"]]


@pytest.mark.parametrize("name", ["review.pdf", "review.docx"])
def test_an_ending_that_is_not_written_is_refused_before_any_work(cli, name):
    run = cli("fit", EXAMPLES / "weather.csv", "--save", "m.json", "--report", name, code=2)
    assert "choose Print" in run.err and list(Path().iterdir()) == []
