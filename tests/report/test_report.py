from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import whytree
from tests.support import EXAMPLES, LEARNERS, column, fitted_on_random, random_table
from whytree import DecisionTreeClassifier, report
from whytree._analysis.robustness import permutation_importances, top_split_stability

SCRIPT = "</script><script>alert(1)</script><img src=x onerror=alert(2)>"


def test_the_report_shows_what_the_library_computes(page, tmp_path):
    (X, y), held_out = random_table(0, 600), random_table(9, 600)
    model = DecisionTreeClassifier(max_depth=5).fit(X, y)
    report(model, X, y, tmp_path / "r.html", *held_out)
    page.goto((tmp_path / "r.html").as_uri())
    expect(page.locator("#scores")).to_contain_text(f"{model.score(*held_out):.3f}")
    assert page.locator("#sql").text_content() == whytree.export_sql(model)

    page.click(".card[data-node='1']")
    chosen = whytree.split_scores(model, X, y, 1).query("chosen").iloc[0]
    expect(page.locator("#node-splits .chosen")).to_contain_text(f"{chosen['gini_gain']:.4f}")
    assert whytree.rules(model)["rule"].iloc[0].count(chosen.name)
    expect(page.locator("#node-rule")).to_contain_text(X.columns[model.tree_.feature[0]])
    expect(page.locator("#node-chart .cut")).to_have_count(1)

    page.click("#unfold")
    expect(page.locator(".card")).to_have_count(model.tree_.node_count)
    page.locator(".fold").first.click()
    expect(page.locator(".card")).to_have_count(1)
    width = page.locator(".card").bounding_box()["width"]
    page.click("#zoom-in")
    assert page.locator(".card").bounding_box()["width"] > 1.2 * width

    page.click("#rules th:nth-child(3)")
    by_size = page.locator("#rules td:nth-child(3)").all_text_contents()
    assert list(map(int, by_size)) == sorted(whytree.rules(model)["rows"], reverse=True)
    assert page.pdf().startswith(b"%PDF")


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_script_in_a_name_or_value_stays_text(page, tmp_path, lang):
    X = pd.DataFrame({SCRIPT: [SCRIPT, "b"] * 20, "n": range(40)})
    y = pd.Series([SCRIPT, "other"] * 20, name=SCRIPT)
    report(DecisionTreeClassifier().fit(X, y), X, y, tmp_path / "r.html", X, y, lang=lang)
    page.goto((tmp_path / "r.html").as_uri())
    for place in "h1", "#tree", "#rules", "#node-splits", "#sql":
        expect(page.locator(place)).to_contain_text(SCRIPT)
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)


@pytest.mark.parametrize("learner", LEARNERS)
def test_every_node_of_every_learner_opens(page, tmp_path, learner):
    model, X, y = fitted_on_random(learner, 1, 80, max_depth=2)
    report(model, X, y, tmp_path / "r.html")
    page.goto((tmp_path / "r.html").as_uri())
    page.click("#unfold")
    for card in page.locator(".card").all():
        card.dispatch_event("click")
        assert page.locator("#node-id").text_content() == card.get_attribute("data-node")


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
