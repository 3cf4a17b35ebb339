"""The real server, on a loopback port of its own, and the page in Chromium."""

import json
import re
import subprocess
import sys
from http.client import HTTPConnection
from itertools import product

import pandas as pd
import pytest
from playwright.sync_api import expect

import whytree
from tests.support import random_table
from whytree._model.folds import hold_out
from whytree._playground.answer import Question, answer
from whytree._playground.scenes import Scene, built_in_scenes
from whytree._words import Translator

SCRIPT = "<script>alert(1)</script>"
SCENES = built_in_scenes(Translator("en"))


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    path = tmp_path_factory.mktemp("playground") / "own.csv"
    table = {SCRIPT: [SCRIPT, "b"] * 10, "n": [1, 2, 3, 4] * 5, "y": [SCRIPT, "z"] * 10}
    pd.DataFrame(table).to_csv(path, index=False)
    program = [sys.executable, "-c", "from whytree._cli.main import main; main()"]
    with subprocess.Popen(
        [*program, "playground", path, "--no-browser"], stdout=subprocess.PIPE
    ) as server:
        try:
            yield int(re.search(rb"http://127.0.0.1:(\d+)", server.stdout.readline())[1])
        finally:
            server.terminate()


def settled(page):
    expect(page.locator("#results")).to_have_attribute("aria-busy", "false", timeout=120_000)
    expect(page.locator("#error")).to_be_hidden()
    return page


@pytest.fixture
def moons(page, port):
    page.goto(f"http://127.0.0.1:{port}/")
    settled(page).select_option("[name=scene]", "moons")
    return settled(page)


def assert_shows(page, model, noise=0.3):
    scene = SCENES["moons"][1](noise)
    held = hold_out(scene.y, 0.25, True, 0)
    model.fit(scene.X[~held], scene.y[~held])
    names = "nodes", "leaves", "training", "held-out"
    shown = [float(settled(page).text_content(f"#{name}").rstrip("%")) for name in names]
    scores = [100 * model.score(scene.X[rows], scene.y[rows]) for rows in (~held, held)]
    assert shown == pytest.approx(
        [model.tree_.node_count, model.get_n_leaves(), *scores], abs=0.051
    )
    assert page.locator(".region").count() == model.get_n_leaves()


def test_the_controls_give_what_the_library_computes(moons):
    assert_shows(moons, whytree.DecisionTreeClassifier(max_depth=3))
    for name, value in ("noise", "0.6"), ("max_depth", "8"), ("min_samples_leaf", "4"):
        moons.fill(f"[name={name}]", value)
    settings = {"max_depth": 8, "min_samples_leaf": 4}
    assert_shows(moons, whytree.DecisionTreeClassifier(**settings), 0.6)
    moons.select_option("[name=criterion]", "entropy")
    moons.fill("[name=pruning]", "0.5")
    alpha = float(settled(moons).text_content("label:has([name=pruning]) output"))
    assert alpha > 0
    assert_shows(
        moons, whytree.DecisionTreeClassifier(criterion="entropy", ccp_alpha=alpha, **settings), 0.6
    )
    moons.fill("[name=pruning]", "0")
    moons.select_option("[name=algorithm]", "c45")
    assert_shows(moons, whytree.C45Classifier(**settings), 0.6)


def test_adding_points_stepping_and_hovering(moons):
    moons.click("#plot", position={"x": 300, "y": 200})
    expect(settled(moons).locator(".card[data-node='0']")).to_contain_text("376 rows")
    moons.click("#clear")
    moons.click("#restart")
    expect(moons.locator("#leaves")).to_have_text("1")
    for leaves in "23":
        moons.click("#forward")
        expect(moons.locator("#leaves")).to_have_text(leaves)
    expect(moons.locator("#step")).to_contain_text("Split 2 of")
    expect(moons.locator("#gains .chosen")).to_have_count(1)

    moons.hover(".card[data-node='2']")
    expect(moons.locator(".region.marked")).to_have_attribute("data-path", "0 1 2")
    moons.hover(".region[data-path='0 4']")
    expect(moons.locator(".card.marked")).to_have_attribute("data-node", "4")


def test_every_data_set_opens_and_the_users_text_stays_text(moons):
    for key in [*SCENES, "table"]:
        moons.select_option("[name=scene]", key)
        assert int(settled(moons).text_content("#leaves")) > 1
    for place in "#tree", "#plot", "#legend", "#gains":
        expect(moons.locator(place)).to_contain_text(SCRIPT)


@pytest.mark.parametrize(
    ("headers", "body", "status"),
    [
        ({}, {"scene": "iris"}, 200),
        ({"Host": "other.example"}, {"scene": "iris"}, 403),
        ({"Origin": "https://other.example"}, {"scene": "iris"}, 403),
        ({"Origin": "null"}, {"scene": "iris"}, 403),
        ({}, {"scene": "x" * 101_000}, 413),
        ({}, {"scene": "iris", "max_depth": 500}, 400),
        ({}, {"scene": "iris", "added": [[0, 0, 0]] * 1001}, 400),
        ({}, {"scene": "iris", "added": [[0, 0, 7]]}, 400),
        ({}, {"scene": "iris", "across": 9}, 400),
        ({}, {"scene": "mars"}, 400),
    ],
)
def test_the_server_answers_only_its_own_page_and_bounded_requests(port, headers, body, status):
    connection = HTTPConnection("127.0.0.1", port, timeout=120)
    connection.request("POST", "/tree", json.dumps(body), headers)
    assert connection.getresponse().status == status
    connection.close()


@pytest.mark.parametrize("n_classes", [0, 3])
def test_any_two_columns_of_a_table(n_classes):
    scene = Scene(*random_table(0, 80, n_classes), is_classes=n_classes > 0)
    for across, up, algorithm in product(range(0, 8, 2), range(1, 8, 2), ["cart", "id3"]):
        question = Question("table", across, up, algorithm=algorithm, added=[(0.5, 0.5, 1)])
        shown = answer(question, scene, Translator("zh"))
        area = sum(
            (r["across"][1] - r["across"][0]) * (r["up"][1] - r["up"][0]) for r in shown["regions"]
        )
        assert area == pytest.approx(1)
