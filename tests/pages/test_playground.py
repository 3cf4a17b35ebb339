"""The real server, on a loopback port of its own, and the page in Chromium."""

import json
import re
from http.client import HTTPConnection
from itertools import product
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import whytree
from tests.browsing import (
    LAPTOP,
    PHONE,
    SCRIPT,
    assert_usable,
    card,
    english_in,
    served,
    settled,
    smallest_text,
    tab_to,
)
from tests.support import random_table
from whytree._model.targets.classes.target import Classes
from whytree._model.targets.number.target import Number
from whytree._playground.answer import answer
from whytree._playground.question import Added, Question
from whytree._playground.scenes import Scene, built_in_scenes
from whytree._wording.phrases import Translator

SCENES = built_in_scenes(Translator("en"))


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """With a table of 2,100 rows, of which 50 have no target, and some no age."""
    path, rng = tmp_path_factory.mktemp("playground") / "own.csv", np.random.default_rng(0)
    kinds = [SCRIPT, *(f"a rather long name for kind {n}" for n in range(11))]
    table = pd.DataFrame({"id": range(2100), SCRIPT: rng.choice(kinds, 2100)})
    table = table.assign(age=rng.integers(18, 80, 2100), size=rng.random(2100).round(2))
    table["pay"] = (table["age"] + 99.5 * (table[SCRIPT] == SCRIPT)).mask(table.index < 50)
    table.assign(age=table["age"].mask(table.index % 10 == 0)).to_csv(path, index=False)
    with served("playground", path) as found:
        yield found


@pytest.fixture
def visit(page, address):
    def open_at(state):
        page.goto(f"{address}#{state}")
        return settled(page)

    return open_at


def assert_shows(page, model, noise=0.3):
    scene = SCENES["moons"][1](noise)
    held = scene.is_held
    model.fit(scene.X[~held], scene.y[~held])
    names = "nodes", "leaves", "training", "held-out"
    shown = [float(settled(page).text_content(f"#{name}").rstrip("%")) for name in names]
    scores = [100 * model.score(scene.X[rows], scene.y[rows]) for rows in (~held, held)]
    assert shown == pytest.approx(
        [model.tree_.node_count, model.get_n_leaves(), *scores], abs=0.051
    )
    assert page.locator(".region").count() == model.get_n_leaves()
    assert smallest_text(page) >= 9


def test_the_controls_give_what_the_library_computes(visit):
    page = visit("scene=moons")
    assert_shows(page, whytree.DecisionTreeClassifier(max_depth=3))
    for each in page.locator("#tree .card").all():
        expect(each).to_be_in_viewport(ratio=0.99)
    for name, value in ("noise", "0.6"), ("max_depth", "8"), ("min_samples_leaf", "4"):
        page.fill(f"[name={name}]", value)
    settings = {"max_depth": 8, "min_samples_leaf": 4}
    assert_shows(page, whytree.DecisionTreeClassifier(**settings), 0.6)
    page.select_option("[name=criterion]", "entropy")
    page.fill("[name=pruning]", "0.5")
    alpha = float(settled(page).text_content("label:has([name=pruning]) output"))
    assert alpha > 0
    pruned = whytree.DecisionTreeClassifier(criterion="entropy", ccp_alpha=alpha, **settings)
    assert_shows(page, pruned, 0.6)
    page.fill("[name=pruning]", "0")
    page.select_option("[name=algorithm]", "c45")
    assert_shows(page, whytree.C45Classifier(**settings), 0.6)


def test_a_student_steps_through_the_textbooks_tree_by_keyboard(visit):
    page = visit("scene=weather")
    tab_to(page, "[name=algorithm]")
    page.keyboard.press("ArrowDown")
    expect(settled(page).locator("[name=criterion]")).to_have_value("entropy")
    expect(page.locator("#caption")).to_have_text(
        re.compile("whole tree, with 3 .*5 leaves are pure")
    )
    assert [page.text_content(name) for name in ("#leaves", "#training")] == ["5", "100%"]
    tab_to(page, "#restart")
    page.keyboard.press("Enter")
    gains = settled(page).locator("#detail td:nth-child(3)").all_text_contents()
    assert list(map(float, gains)) == pytest.approx([0.247, 0.029, 0.152, 0.048], abs=5e-4)
    tab_to(page, "#forward")
    place = page.locator("#forward").bounding_box()
    for leaves, chosen in ("3", "outlook"), ("4", "wind"), ("5", "humidity"), ("5", "humidity"):
        page.keyboard.press("Enter")
        assert settled(page).text_content("#leaves") == leaves
        expect(page.locator("#detail .chosen")).to_contain_text(chosen)
        assert page.locator("#forward").bounding_box() == place
    expect(page.locator("#forward")).to_be_focused()
    expect(page.locator("#rows")).to_contain_text("is for wind = weak")
    page.check("[name=only_plotted]")
    assert settled(page).text_content("#training") == "85.7%"


def test_it_says_why_growth_stops(visit):
    page = visit("scene=xor&algorithm=c45")
    expect(page.locator("#caption")).to_contain_text("no split gained enough")
    expect(page.locator("#detail")).to_contain_text("MDL cost")


def test_every_row_of_a_table_is_accounted_for(visit):
    page = visit("scene=table")
    text, n_drawn = page.text_content("#rows"), page.locator(".point").count()
    assert f"{n_drawn:,} rows are drawn. The other {2000 - n_drawn} have no value in age" in text
    for part in "Of 2,000 rows, 1,500", "random 2,000 of the table's 2,050", "50 rows", "'id'":
        assert part in text
    for place in "#tree", "#plot", "#detail":
        expect(page.locator(place)).to_contain_text(SCRIPT)


@pytest.mark.parametrize("screen", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_axes_swap_and_their_labels_neither_overlap_nor_leave_the_plot(visit, screen):
    page = visit("scene=table")
    for _ in range(2):
        across, up = (page.input_value(f"[name={name}]") for name in ("across", "up"))
        page.set_viewport_size(LAPTOP)
        page.select_option("[name=across]", up)
        expect(settled(page).locator("[name=up]")).to_have_value(across)
        page.set_viewport_size(screen)
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        frame = page.locator("#plot").bounding_box()
        boxes = [text.bounding_box() for text in page.locator("#plot text").all()]
        assert len(boxes) >= 12 + 4
        low = np.array([(box["x"], box["y"]) for box in boxes])
        high = low + [(box["width"], box["height"]) for box in boxes]
        assert (low >= (frame["x"] - 2, frame["y"] - 2)).all()
        assert (high <= (frame["x"] + frame["width"] + 2, frame["y"] + frame["height"] + 2)).all()
        overlaps = ((low[:, None] + 2 < high) & (low + 2 < high[:, None])).all(axis=2)
        assert overlaps.sum() == len(boxes)


def test_added_points_show_and_are_never_lost(visit):
    page = visit("scene=iris")
    added = page.locator(".added")
    page.click("#plot")
    tab_to(settled(page), "#plot")
    for key in "ArrowRight", "Enter", "ArrowUp", "Enter":
        page.keyboard.press(key)
    expect(added).to_have_count(3)
    expect(card(page, 0)).to_contain_text(f"{np.sum(~SCENES['iris'][1](0).is_held) + 3} rows")
    for act, n_left in (
        (lambda: page.click("#undo"), 2),
        (lambda: page.select_option("[name=across]", "0"), 2),
        (lambda: page.select_option("[name=scene]", "moons"), 0),
        (lambda: page.select_option("[name=scene]", "iris"), 2),
        (lambda: page.click("#clear"), 0),
        (lambda: page.click("#undo"), 2),
        (page.reload, 2),
    ):
        act()
        assert settled(page).locator(".added").count() == n_left


def test_a_point_with_a_number_as_its_target(visit):
    page = visit("scene=table")
    page.fill("[name=value]", "1000000")
    page.click("#plot")
    expect(settled(page).locator("#legend")).to_contain_text(re.compile(r"\d{5}"))
    page = visit("scene=curve")
    page.click("#plot")
    expect(card(page, 0)).to_contain_text("376 rows")
    order = page.eval_on_selector_all(
        "#plot :is(.point, .level)", "all => all.map(e => e.classList[0])"
    )
    assert order == sorted(order, reverse=True)  # so the steps lie over the dots


def test_the_address_holds_the_state(visit):
    page = visit("scene=moons")
    page.fill("[name=max_depth]", "5")
    page.select_option("[name=algorithm]", "c45")
    shared = settled(page).url
    page.go_back()
    assert_shows(page, whytree.DecisionTreeClassifier(max_depth=5))
    assert (page.input_value("[name=algorithm]"), page.input_value("[name=max_depth]")) == (
        "cart",
        "5",
    )
    page.goto("about:blank")
    page.goto(shared)
    assert_shows(page, whytree.C45Classifier(max_depth=5))
    page.goto(f"{shared}&pruning=lots")
    expect(page.locator("#refused")).to_contain_text("pruning is not valid")
    expect(page.locator("#results")).to_be_hidden()


def test_hovering_links_a_node_with_its_regions_and_rows(visit):
    page = visit("scene=moons&max_depth=2")
    card(page, 2).hover()
    expect(page.locator(".region.linked")).to_have_attribute("data-leaf", "2")
    assert page.locator(".point:not(.apart):not([data-leaf='2'])").count() == 0
    page.hover(".region[data-leaf='5']")
    expect(page.locator(".card.linked")).to_have_attribute("data-node", "5")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_data_set_fits_every_screen(visit, scheme):
    for key, screen in zip([*SCENES, "table"], [LAPTOP, PHONE] * 4, strict=True):
        page = visit(f"scene={key}")
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(screen if scheme == "dark" else LAPTOP if screen is PHONE else PHONE)
        card(page, 1).click()
        expect(page.locator("#detail-title")).to_have_text(re.compile(r"(Node|Rule) 1\b"))
        expect(page.locator("#detail-title")).to_be_in_viewport()
        assert page.locator("#plot").bounding_box()["width"] > 330
        assert_usable(settled(page))


def test_in_chinese_and_when_the_server_stops(page):
    with served("playground", "--lang", "zh") as address:
        page.goto(f"{address}#scene=iris")
        assert english_in(settled(page), "whytree ccp_alpha") == set()
    page.fill("[name=max_depth]", "2")
    port = urlsplit(address).port
    expect(page.locator("#stopped")).to_contain_text(
        re.compile(f"已停止.*whytree play.*--port {port}")
    )
    expect(page.locator("#results")).to_be_hidden()
    with served("playground", "--lang", "zh", "--port", port):
        page.click("#retry")
        assert settled(page).text_content("#depth") == "2"
        page.goto(f"{address}#scene=iris&across=1&up=1")
        expect(page.locator("#refused")).to_contain_text("不同")


@pytest.mark.parametrize(
    ("headers", "body", "status"),
    [
        ({}, {"scene": "iris"}, 200),
        ({"Host": "other.example"}, {"scene": "iris"}, 403),
        ({"Origin": "https://other.example"}, {"scene": "iris"}, 403),
        ({"Origin": "null"}, {"scene": "iris"}, 403),
        ({}, {"scene": "x" * 101_000}, 413),
        ({}, {"scene": "iris", "max_depth": 500}, 400),
        ({}, {"scene": "iris", "added": [[0, 0, 1, 0, 0]] * 1001}, 400),
        ({}, {"scene": "iris", "added": [[0, 0, 1, 0, 7]]}, 400),
        ({}, {"scene": "iris", "added": [[9, 0, 1, 0, 0]]}, 400),
        ({}, {"scene": "iris", "across": 9}, 400),
        ({}, {"scene": "mars"}, 400),
    ],
)
def test_the_server_answers_only_its_own_page_and_bounded_requests(address, headers, body, status):
    connection = HTTPConnection("127.0.0.1", urlsplit(address).port, timeout=120)
    connection.request("POST", "/tree", json.dumps(body), headers)
    assert connection.getresponse().status == status
    connection.close()


@pytest.mark.parametrize("n_classes", [0, 3])
def test_any_two_columns_of_a_table(n_classes):
    scene = Scene(*random_table(0, 80, n_classes), kind=Classes if n_classes else Number)
    for across, up, algorithm in product(range(0, 8, 2), range(1, 8, 2), ["cart", "id3"]):
        added = [Added(across, 1.0, up, 0.0, 1.0)]
        question = Question("table", across, up, up > 3, algorithm=algorithm, added=added)
        regions = answer(question, scene, Translator("zh"))["plot"]["regions"]
        assert sum(
            np.ptp(each["across"]) * np.ptp(each["up"]) for each in regions
        ) == pytest.approx(1)


def test_every_branch_of_a_large_tree_opens_with_true_counts(visit):
    page, scene = visit("scene=curve&max_depth=12"), SCENES["curve"][1](0.3)
    rows = ~scene.is_held
    tree = whytree.DecisionTreeRegressor(max_depth=12).fit(scene.X[rows], scene.y[rows])._model.tree
    assert tree.n_leaves > 200 and page.text_content("#leaves") == str(tree.n_leaves)
    for node in tree.path_to(int(tree.layout.depth.argmax()))[:-1]:
        if card(page, node).get_attribute("aria-expanded") == "false":
            expect(card(page, node).locator(".fold")).to_have_text(f"+{tree.leaves_below[node]}")
            card(page, node).locator(".fold").click()
        expect(card(settled(page), node + 1)).to_have_count(1)
    page.fill("[name=max_depth]", "2")
    settled(page).go_back()
    expect(settled(page).locator("#depth")).to_have_text("12")


def test_a_script_error_is_shown_and_the_page_lives(browser, address):
    page = browser.new_page()
    page.goto(f"{address}#scene=moons")
    settled(page).evaluate("() => { plot.show = () => { delete plot.show; throw Error('oops') } }")
    page.fill("[name=max_depth]", "2")
    expect(page.locator("#crashed")).to_contain_text("oops")
    page.fill("[name=max_depth]", "4")
    expect(page.locator("#depth")).to_have_text("4")
    settled(page).close()


def test_undo_brings_back_only_the_points_of_this_data_set(visit):
    page = visit("scene=iris")
    page.select_option("[name=scene]", "moons")
    settled(page).click("#plot")
    settled(page).click("#clear")
    for _ in range(3):
        settled(page).go_back()
    expect(settled(page).locator("[name=scene]")).to_have_value("iris")
    expect(page.locator("#undo")).to_have_attribute("aria-disabled", "true")


def test_an_address_of_another_table_is_not_mixed_with_this_one(visit):
    page = visit("scene=table&table=0123&across=2&added=[[1,30,2,0.5,40]]")
    expect(page.locator("#notices")).to_contain_text("another table")
    assert page.locator(".added").count() == 0


def test_c45_says_what_it_prunes_and_a_phone_shows_the_plot_with_its_controls(visit):
    page = visit("scene=moons&algorithm=c45&max_depth=12&noise=0.6")
    page.set_viewport_size(PHONE)
    n_leaves = int(page.text_content("#leaves"))
    n_pruned = int(re.search(r"took away (\d+)", page.text_content("#caption"))[1])
    page.uncheck("[name=pruned]")
    assert int(settled(page).text_content("#leaves")) == n_leaves + n_pruned > n_leaves
    for part in "[name=scene]", "[name=pruning]", "#plot":
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    assert page.eval_on_selector("#detail", "box => box.scrollWidth <= box.clientWidth")


def test_the_leaves_that_are_drawn_are_those_that_are_counted():
    scene = Scene(*random_table(0, 80, 3))
    found = answer(Question("table", algorithm="id3"), scene, Translator("en"))
    (_, _, n_nodes), (_, name, n_leaves) = found["figures"][:2]
    drawn = [node["isLeaf"] for node in found["tree"]["nodes"]]
    assert (int(n_nodes), int(n_leaves), "empty" in name) == (len(drawn), sum(drawn), True)


def test_columns_whose_names_end_alike_are_scattered_apart():
    X = pd.DataFrame({f"{who} has children": ["yes", "no"] * 200 for who in ("he", "she")})
    found = answer(Question("table"), Scene(X, pd.Series([0, 1] * 200)), Translator("en"))
    across, up = np.array([point[:2] for point in found["plot"]["points"][::2]]).T
    assert abs(np.corrcoef(across, up)[0, 1]) < 0.2
