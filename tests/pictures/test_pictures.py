import os
import re
import shutil
import subprocess
import warnings
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.model_selection import GridSearchCV

import whytree
from tests.support import (
    AWKWARD,
    EXAMPLES,
    LEARNERS,
    column,
    example,
    fitted_on_random,
    need,
    random_table,
)
from whytree import DecisionTreeClassifier, DecisionTreeRegressor, ID3Classifier, draw
from whytree._pictures.regions import Axis, regions
from whytree._pictures.shapes import Rect, Words

HARD_TEXT = [*AWKWARD, "<script>", "\\N\\G", "&amp;", "a]b>", "_x", "]]>", "", " "]


def texts(picture):
    svg = ElementTree.fromstring(picture._repr_svg_())
    return ["".join(text.itertext()).strip() for text in svg.iterfind(".//{*}text")]


def need_chinese_font():
    fonts = shutil.which("fc-list") and subprocess.check_output(["fc-list", ":lang=zh"])
    need(fonts and shutil.which("pdftotext"), "a Chinese font and pdftotext")


def test_questions_answers_and_leaves():
    model = DecisionTreeClassifier(class_weight={"b": 9}).fit(
        column(1, 2, 8, 8, None), list("aaaba")
    )
    shown = texts(draw(model))
    for expected in (
        "x?",
        "≤ 5 or missing",
        "> 5",
        "2 rows",
        "50% b",
        "decided by weights",
        "rule 2",
    ):
        assert expected in shown
    left, right = map(float, re.findall(r"-> .*penwidth=([\d.]+)", whytree.export_graphviz(model)))
    assert left > right


def test_every_node_shows_the_rate_of_one_class():
    model = DecisionTreeClassifier(max_depth=1).fit(column(*range(10)), list("aabaaaabbb"))
    for positive, rates in (
        (None, ["40% b", "14.3% b", "100% b"]),
        ("a", ["60% a", "85.7% a", "0% a"]),
    ):
        assert [text for text in texts(draw(model, positive=positive)) if "%" in text] == rates
    coded = DecisionTreeClassifier().fit(column(1, 2), [0, 1])
    assert "100% class 1" in texts(draw(coded))
    assert "(1 row, 100% class 0)" in whytree.export_text(coded)


def leaf_colours(picture):
    shapes = picture._drawing.shapes
    return [each.fill for each in shapes if isinstance(each, Rect) and each.opacity < 1]


@pytest.mark.parametrize("n_classes", [2, 4])
def test_leaves_are_coloured_by_the_decision(n_classes):
    X, y = random_table(0, 400, n_classes)
    model = whytree.decide(DecisionTreeClassifier(max_depth=4).fit(X, y), positive="no", cost=9)
    is_flagged = whytree.rules(model)["prediction"] == "no"
    assert len(set(zip(is_flagged, leaf_colours(draw(model)), strict=True))) == 2
    assert len(set(leaf_colours(draw(model)))) == 2


@pytest.mark.parametrize("learner", ["cart", "id3"])
def test_merged_leaves_are_the_largest_branches_that_decide_alike(learner):
    model, _, _ = fitted_on_random(learner, 0, 400, max_depth=4, min_samples_leaf=12)
    fitted, shown = model._model, texts(draw(model, merge_leaves=True, title="Who to see"))
    tree = fitted.tree

    def answers(node):
        if tree.is_leaf[node]:
            return {fitted.node_answers[node]}
        return set().union(*map(answers, tree.children(node)))

    n_splits = sum(len(answers(node)) > 1 for node in range(len(tree)))
    assert sum(text.endswith("?") for text in shown) == n_splits < np.sum(~tree.is_leaf)
    assert shown[0] == "Who to see" and any(text.startswith("rules ") for text in shown)
    with pytest.raises(ValueError, match="merge_leaves needs a classifier"):
        draw(fitted_on_random("regressor", 0)[0], merge_leaves=True)


def test_a_distribution_has_each_class_on_its_side_of_the_cut():
    X, y = column(*range(100), None), ["a"] * 30 + ["b"] * 71
    shapes = draw(DecisionTreeClassifier().fit(X, y), X=X, y=y)._drawing.shapes
    (cut,) = (each for each in shapes if getattr(each, "is_dashed", False))
    bars = [each for each in shapes if isinstance(each, Rect) and each.size[0] < 6]
    left, right = ([b for b in bars if (b.at[0] < cut.at[0]) == side] for side in (True, False))
    assert len({bar.fill for bar in left}) == len({bar.fill for bar in right}) == 1
    heights = [sum(bar.size[1] for bar in side) for side in (left, right)]
    assert heights[0] / sum(heights) == pytest.approx(0.3, abs=0.01)
    words = " ".join(each.text for each in shapes if isinstance(each, Words))
    assert "Not shown: 1 row with a missing value." in words


def test_the_command_takes_the_pictures_options(cli):
    cli("fit", EXAMPLES / "credit_synthetic_new.csv", "--max-depth", 3, "--save", "m.json")
    flags = (
        "--title",
        "Refer?",
        "--merge-leaves",
        "--distributions",
        EXAMPLES / "credit_synthetic.csv",
    )
    cli("show", "m.json", "--picture", "t.svg", "--positive", "good", *flags)
    assert all(
        part in Path("t.svg").read_text("utf-8") for part in ("Refer?", "4,000 rows", "% good")
    )
    assert "--title goes with --picture" in cli("show", "m.json", *flags, code=2).err


@pytest.mark.parametrize("text", HARD_TEXT)
def test_users_text_stays_text(text):
    X = pd.DataFrame({f"n{text}": [text, "other"]})
    model = ID3Classifier().fit(X, pd.Series([f"c{text}", "z"], name=f"t{text}"))
    for shown in (
        texts(draw(model)),
        [t.get_text() for t in whytree.plot_tree(model, ax=Figure().gca())],
    ):
        lines = "\n".join(shown)
        assert all(f"{role}{text}".strip() in lines for role in "nct")


@pytest.mark.parametrize("left_to_right", [False, True])
@pytest.mark.parametrize("learner", LEARNERS)
def test_no_two_nodes_overlap(learner, left_to_right):
    picture = draw(fitted_on_random(learner, 1)[0], left_to_right=left_to_right, impurity=True)
    boxes = [  # the backings of the nodes and of their labels
        (np.add(each.at, np.divide(each.size, 2)), np.divide(each.size, 2))
        for each in picture._drawing.shapes
        if isinstance(each, Rect) and each.fill == "#FFFFFF"
    ]
    assert len(boxes) >= 5
    assert all(
        (abs(a - b) >= a_half + b_half).any() for (a, a_half), (b, b_half) in combinations(boxes, 2)
    )


@pytest.mark.parametrize("name", ["od280/od315_of_diluted_wines", "months_since_last_delinquency"])
def test_a_long_name_stays_inside_its_card_in_a_browser(page, tmp_path, name):
    font = shutil.which("fc-match") and subprocess.check_output(["fc-match", "Arial"], text=True)
    need(font and ("Arial" in font or "Liberation" in font), "Arial or Liberation Sans")
    model = DecisionTreeClassifier().fit(pd.DataFrame({name: [1, 2]}), [name, "no"])
    shapes = draw(model, tmp_path / "tree.svg")._drawing.shapes
    page.goto((tmp_path / "tree.svg").as_uri())
    widths = page.eval_on_selector_all("text", "texts => texts.map(text => text.getBBox().width)")
    room, gaps, measured = None, [], iter(widths)
    for each in shapes:
        if isinstance(each, Words):
            width = next(measured)
            gaps += [room - width] if room and each.is_bold else []
        elif isinstance(each, Rect) and each.radius:
            room = each.size[0]
    assert len(gaps) >= 3 and min(gaps) >= 6


def test_a_large_tree_is_folded_unless_scikit_learns_function_is_used():
    model, X, _ = fitted_on_random("regressor", 0, 400)
    assert any("of the 400 leaves are folded" in text for text in texts(draw(model)))
    assert whytree.export_graphviz(model).count("rule ") == 400
    leaf = model.apply(X[:1])[0]
    assert f"rule {leaf}" in texts(draw(model, max_depth=1, highlight=X.iloc[0]))
    assert any(text.startswith("Only the rows where") for text in texts(draw(model, node=1)))


def test_a_long_list_of_categories_is_shortened():
    model = DecisionTreeClassifier().fit(column(*"abcdefghijkl"), [0] * 10 + [1] * 2)
    assert "a, b, c, d, e and 5 more" in " ".join(texts(draw(model)))


def test_the_teaching_figures_are_the_textbooks():
    shown = texts(draw(ID3Classifier().fit(*example("weather")), impurity=True))
    assert {"entropy 0.9403", "gain 0.2467"} <= set(shown)


def test_a_fitted_tree_shows_itself_in_a_notebook():
    assert "image/svg+xml" not in DecisionTreeClassifier()._repr_mimebundle_()
    search = whytree.TunedTreeCV(DecisionTreeClassifier()).fit(*random_table(0))
    assert search._repr_mimebundle_()["image/svg+xml"].startswith("<svg")


def test_files_in_each_format_with_chinese_that_can_be_found_again(cli):
    need_chinese_font()
    flags = "--labels", EXAMPLES / "loan_labels.json", "--lang", "zh", "--save", "m.json"
    run = cli("fit", EXAMPLES / "loan_train.csv", *flags, "--picture", "tree.pdf")
    assert "Noto" not in run.err
    found = subprocess.check_output(["pdftotext", "tree.pdf", "-"], encoding="utf-8")
    assert all(text in found for text in ("有自己的房子", "不贷款", "规则"))
    for name, start in ("tree.png", b"\x89PNG"), ("tree.SVG", b"<?xml"):
        cli("show", "m.json", "--picture", name)
        assert Path(name).read_bytes().startswith(start)
    assert cli("export", "m.json", "--format", "dot").out.startswith("digraph")


def test_without_a_chinese_font_there_is_a_warning_that_names_one(monkeypatch, tmp_path, recwarn):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    warnings.simplefilter("always")
    for name, file, warns in ("âge", "t.png", 0), ("鹅卵", "t.svg", 0), ("鹅卵", "t.png", 1):
        draw(ID3Classifier().fit({name: ["a", "b"]}, [0, 1]), tmp_path / file)
        assert (
            sum("fonts-noto-cjk" in str(each.message) for each in recwarn) == len(recwarn) == warns
        )


@pytest.mark.filterwarnings("error")
def test_charts_draw_chinese_and_dollars_as_typed():
    need_chinese_font()
    X = pd.DataFrame({"年龄": [1, 2, 3, 4], "$a_{$": list("甲乙甲乙")})
    model = DecisionTreeClassifier().fit(X, ["是", "$_$", "$_$", "$_$"])
    figure = Figure()
    axes = figure.subplots(1, 3)
    assert "年龄？" in [text.get_text() for text in whytree.plot_tree(model, ax=axes[0], lang="zh")]
    whytree.plot_importances(model, ax=axes[1])
    whytree.plot_boundary(model, X, model.predict(X), ax=axes[2])
    figure.savefig(os.devnull, format="png")  # matplotlib warns of any glyph that it lacks
    assert sorted(bar.get_width() for bar in axes[1].patches) == sorted(model.feature_importances_)


def test_a_chart_with_no_font_for_its_text_warns(monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    model = DecisionTreeClassifier().fit({"罕见字": [1, 2]}, [0, 1])
    with pytest.warns(UserWarning, match="fonts-noto-cjk"):
        whytree.plot_importances(model, ax=Figure().gca())


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("names", [["real", "tenths"], ["word", "day"], ["level", "real"]])
def test_regions_tile_the_plane_and_agree_with_the_tree(learner, names):
    model, X, _ = fitted_on_random(learner, 2)
    fitted, matrix = model._model, model._model.encode(X)
    row = np.nanmin(matrix, axis=0)
    axes = {at: Axis.over(fitted.schema[at], matrix[:, at]) for at in X.columns.get_indexer(names)}
    area = 0
    for leaf, spans in regions(fitted, axes, row):
        middle = row.copy()
        for (at, axis), (low, high) in zip(axes.items(), spans, strict=True):
            middle[at] = low + 0.5 if axis.column.is_categorical else (low + high) / 2
        assert fitted.router.arrive(middle[np.newaxis]).leaves[0] == leaf
        area += np.prod(np.diff(spans))
    assert area == pytest.approx(np.prod([axis.high - axis.low for axis in axes.values()]))


def test_the_steps_of_a_regression():
    X, y = column(0, 1, 2, 3), [5, 5, 7, 7]
    (line,) = whytree.plot_boundary(
        DecisionTreeRegressor().fit(X, y), X, y, ax=Figure().gca()
    ).lines
    assert (line.get_xdata()[1:3].tolist(), line.get_ydata().tolist()) == ([1.5, 1.5], y)


@pytest.mark.parametrize("against", ["leaves", "depth", "alpha", "leaf_size"])
def test_the_tuning_curve_marks_the_choice(against):
    X, y = random_table(0, 300)
    search = whytree.TunedTreeCV(DecisionTreeClassifier()).fit(X, y)
    training, validation, chosen = whytree.plot_tuning(search, against, ax=Figure().gca()).lines
    assert chosen.get_ydata() == search.best_score_
    assert max(validation.get_ydata()) == search.cv_results_["mean_test_score"].max()
    assert search.cv_results_["train_score"][search.best_index_] == pytest.approx(
        search.score(X, y)
    )
    assert max(training.get_ydata()) > search.best_score_


def test_the_tuning_curve_of_a_grid_search():
    search = GridSearchCV(DecisionTreeClassifier(), {"max_depth": [1, 2, None]}).fit(
        *random_table(0)
    )
    ticks = whytree.plot_tuning(search, ax=Figure().gca()).get_xticklabels()
    assert [tick.get_text() for tick in ticks] == ["1", "2", "no limit"]
