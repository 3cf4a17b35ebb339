import json
import os
import shutil
import subprocess
import sys
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pygraphviz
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
from whytree._pictures.graphviz import render
from whytree._pictures.regions import Axis, regions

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
    for expected in "x?", "≤ 5 or missing", "> 5", "2 rows · 50%", "decided by weights", "rule 2":
        assert expected in shown
    graph = pygraphviz.AGraph(string=whytree.export_graphviz(model))
    left, right = (float(edge.attr["penwidth"]) for edge in graph.edges())
    assert left > right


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
    boxes = [
        (
            np.array(node["pos"].split(","), float),
            36 * np.array([node["width"], node["height"]], float),
        )
        for node in json.loads(render(picture._dot, "json"))["objects"]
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
    draw(model, tmp_path / "tree.svg")
    page.goto((tmp_path / "tree.svg").as_uri())
    gaps = page.eval_on_selector_all(
        ".node text",
        """texts => texts.map(text => {
            const card = text.parentNode.querySelector("path").getBBox(), line = text.getBBox();
            return Math.min(line.x - card.x, card.x + card.width - line.x - line.width);
        })""",
    )
    assert min(gaps) >= 3


def test_a_large_tree_is_folded_unless_scikit_learns_function_is_used():
    model, X, _ = fitted_on_random("regressor", 0, 400)
    assert any("of the 400 leaves are folded" in text for text in texts(draw(model)))
    assert whytree.export_graphviz(model).count("rule ") == 400
    leaf = model.apply(X[:1])[0]
    assert f"rule {leaf}" in texts(draw(model, max_depth=1, highlight=X.iloc[0]))
    assert any(text.startswith("Only the rows where") for text in texts(draw(model, node=1)))


def test_a_long_list_of_categories_is_shortened():
    model = DecisionTreeClassifier().fit(column(*"abcdefghijkl"), [0] * 10 + [1] * 2)
    assert "a, b, c, d, e and 5 more" in texts(draw(model))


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


@pytest.mark.skipif(sys.platform != "linux", reason="hides fonts through fontconfig")
def test_without_a_chinese_font_there_is_a_warning_that_names_one(tmp_path):
    latin_only = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
    configuration = tmp_path / "fonts.conf"
    configuration.write_text(
        f"<fontconfig><dir>{latin_only}</dir><cachedir>{tmp_path}</cachedir></fontconfig>"
    )
    code = f"""
import whytree
for name in "âge", "年龄":
    whytree.draw(whytree.ID3Classifier().fit({{name: ["a", "b"]}}, [0, 1]), r"{tmp_path}/t.png")
    print(name, file=__import__("sys").stderr)
"""
    environment = os.environ | {"FONTCONFIG_FILE": str(configuration), "PYTHONUTF8": "1"}
    done = subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, check=True
    )
    before, _, after = done.stderr.decode().partition("âge")
    assert ("fonts-noto-cjk" in before, "fonts-noto-cjk" in after) == (False, True)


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


@pytest.mark.parametrize("against", ["leaves", "depth", "alpha"])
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
