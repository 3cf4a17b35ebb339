"""The tree view, as the report shows it."""

import pytest
from playwright.sync_api import expect

import whytree
from tests.browsing import (
    LAPTOP,
    PHONE,
    assert_usable,
    card,
    focused_node,
    smallest_text,
    tab_to,
)
from tests.support import random_table


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    (X, y), path = random_table(0, 4000), tmp_path_factory.mktemp("large") / "report.html"
    model = whytree.DecisionTreeClassifier(max_leaf_nodes=300).fit(X, y)
    whytree.report(model, X, y, path, *random_table(9, 1000))
    return model, path.as_uri()


@pytest.fixture
def opened(page, large):
    page.goto(large[1])
    return page


def find(page, node):
    page.fill(".find input", str(node))
    page.keyboard.press("Enter")


@pytest.mark.parametrize("screen", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_any_rule_is_found_legibly_with_its_detail_in_view(opened, large, screen):
    opened.set_viewport_size(screen)
    rules = whytree.rules(large[0])
    assert len(rules) == 300
    for node in rules.index[::37]:
        find(opened, node)
        expect(card(opened, node)).to_be_in_viewport(ratio=0.9)
        expect(opened.locator("#detail .rule")).to_have_text(rules.loc[node, "rule"])
        expect(opened.locator("#detail-title")).to_be_in_viewport()
        card(opened, node).click(trial=True)  # so the detail does not cover it
        assert smallest_text(opened) >= 9
    find(opened, 9999)
    expect(opened.locator(".find")).to_contain_text("no rule")
    assert opened.evaluate("document.documentElement.scrollHeight") < 12_000


def test_a_large_report_is_accessible_and_has_every_splits_working(opened, large):
    assert_usable(opened)
    n_worked = opened.evaluate("Object.values(data.details).filter(each => each.table).length")
    assert n_worked == 299


def test_branches_open_and_fold_in_place(opened, large):
    folded = opened.locator("#tree .card[aria-expanded=false]").first
    node = int(folded.get_attribute("data-node"))
    folded.locator(".fold").click()
    expect(card(opened, node + 1)).to_be_in_viewport()
    assert (focused_node(opened), card(opened, 0).count()) == (node, 1)
    card(opened, node).locator(".fold").click()
    expect(card(opened, node + 1)).to_have_count(0)
    opened.click(".unfold")
    expect(opened.locator("#tree .card")).to_have_count(large[0].tree_.node_count)


def test_zoom_keeps_the_place_and_dragging_moves_it(opened, large):
    opened.click(".unfold")
    node = whytree.rules(large[0]).index[170]
    find(opened, node)
    for button in [".zoom-out"] * 10 + [".zoom-in"] * 20:
        opened.click(button)
        expect(card(opened, node)).to_be_in_viewport()
    box = card(opened, node).bounding_box()
    assert smallest_text(opened) > 25
    opened.mouse.move(box["x"] + 20, box["y"] + 20)
    opened.mouse.down()
    opened.mouse.move(box["x"] + 120, box["y"] + 20, steps=4)
    opened.mouse.up()
    assert card(opened, node).bounding_box()["x"] == pytest.approx(box["x"] + 100, abs=2)


def test_the_keyboard_walks_the_whole_tree_and_is_not_trapped(opened, large):
    tree, node = large[0].tree_, 0
    tab_to(opened, ".card")
    while tree.children_left[node] >= 0:  # through folded branches too
        opened.keyboard.press("ArrowDown")
        opened.keyboard.press("ArrowRight")
        node = tree.children_right[node]
        assert focused_node(opened) == node
        expect(card(opened, node)).to_be_in_viewport()
    assert card(opened, node).locator(".ring").evaluate("e => getComputedStyle(e).stroke") != "none"
    opened.keyboard.press("Enter")
    expect(opened.locator("#detail-title")).to_contain_text(f"Rule {node}")
    opened.evaluate("addEventListener('keydown', e => window.wasCancelled = e.defaultPrevented)")
    for keys in "Control+c", "Control+p", "a":
        opened.keyboard.press(keys)
        assert opened.evaluate("wasCancelled") is False
    tab_to(opened, "#detail")
    opened.keyboard.press("Escape")
    assert focused_node(opened) == node
    opened.keyboard.press("Home")
    assert focused_node(opened) == 0
    tab_to(opened, "#filter")
