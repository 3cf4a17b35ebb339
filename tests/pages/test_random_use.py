"""Seeded random use of each page in both browsers. It must always agree with the library."""

import json
import random
import re
from contextlib import suppress
from urllib.parse import parse_qsl, unquote

import pytest

import whytree
from tests.browsing import firefox, served
from tests.support import random_table
from whytree._playground.answer import answer
from whytree._playground.question import Added, Question
from whytree._playground.scenes import built_in_scenes
from whytree._wording.formats import percent
from whytree._wording.phrases import Translator

N_ACTIONS = 40

# Each action is a selector, with two numbers that pick one of its elements and a value for that.
ACT = """actions => {
    const bubbling = { bubbles: true, cancelable: true };
    for (const [selector, which, share] of actions) {
        const shown = [...document.querySelectorAll(selector)].filter(e => e.checkVisibility());
        const it = shown[Math.floor(which * shown.length)];
        if (!it) continue;
        const box = it.getBoundingClientRect();
        const place = { clientX: box.x + share * box.width, clientY: box.y + which * box.height };
        const values = it.matches("select") ? [...it.options].map(option => option.value)
            : it.matches("[type=search]") ? ["", "real", "≤ 0", "WORD"] : null;
        if (values) it.value = values[Math.floor(share * values.length)];
        else if (it.matches("[type=range]")) it.value = share * it.max;
        else it.dispatchEvent(new MouseEvent("click", { ...bubbling, ...place }));
        if (values || it.matches("[type=range]")) {
            for (const type of ["input", "change"]) it.dispatchEvent(new Event(type, bubbling));
        }
    }
}"""
BACK = """() => new Promise(done => {
    addEventListener("popstate", () => done(), { once: true });
    history.back();
})"""
READ = """async selectors => {
    do await new Promise(done => setTimeout(done, 10));
    while (document.querySelector("[aria-busy=true]"));
    const texts = selector => [...document.querySelectorAll(selector)]
        .filter(e => e.checkVisibility()).map(e => e.matches("select") ? e.value : e.textContent);
    const found = Object.fromEntries(selectors.map(selector => [selector, texts(selector)]));
    return { address: location.hash.slice(1), ...found };
}"""
TREE = [".card", ".card", ".fold", ".tree .toolbar > button"]


@pytest.fixture(scope="module")
def in_firefox(tmp_path_factory):
    with firefox(tmp_path_factory.mktemp("profile")) as tab:
        yield tab


@pytest.fixture(params=["page", "in_firefox"])
def use(request):
    """Gives what the page shows after each action. Some come too fast for the server."""
    tab, rng = request.getfixturevalue(request.param), random.Random(request.node.name)

    def run(address, controls, read):
        tab.goto(address)
        tab.evaluate(READ, [])
        # Enough steps that Back never leaves the page.
        tab.evaluate("() => { for (let n = 0; n < 15; n++) history.pushState(null, '') }")
        for _ in range(N_ACTIONS):
            if (draw := rng.random()) < 0.06:
                tab.reload()
            elif draw < 0.22:
                tab.evaluate(BACK)
            else:
                n_quick = rng.choice([1, 1, 1, 3])
                tab.evaluate(
                    ACT,
                    [(rng.choice(controls), rng.random(), rng.random()) for _ in range(n_quick)],
                )
            shown = tab.evaluate(READ, ["#trouble", *read])
            assert shown["#trouble"] == []
            yield shown

    return run


def test_the_playground(use):
    say, scenes = Translator("en"), built_in_scenes(Translator("en"))
    controls = [*TREE, "#plot", "#plot", ".top button", "#controls button", "#controls select"]
    controls += ["#controls input:not([type=number])", "[name=max_depth]", "#detail .close"]
    read = "#figures b", "#detail-title", "[name=scene]", "label:has([name=pruning]) output"
    n_fitted = 0
    with served("playground") as address:
        for shown in use(f"{address}#scene=moons&max_depth=8", controls, read):
            state = dict(parse_qsl(shown["address"]))
            for name in state:
                with suppress(ValueError):
                    state[name] = json.loads(state[name])
            added = [
                Added(a, 1.0 * x, u, 1.0 * y, 1.0 * t) for a, x, u, y, t in state.pop("added", [])
            ]
            question = Question(**state, added=added)
            scene = scenes[question.scene][1](question.noise)
            expected = answer(question, scene, say)
            figures, title, key, alpha = map(shown.get, read)
            assert figures == [value for _, _, value in expected["figures"]]
            assert (title, key) == ([expected["detail"]["title"]], [question.scene])
            if question.algorithm == "cart" and question.step is None and scene.has_noise:
                n_fitted += 1
                assert int(figures[1]) == _cart(question, scene, float(alpha[0])).get_n_leaves()
    assert n_fitted


def _cart(question, scene, alpha):
    X, y = (each[~scene.is_held].reset_index(drop=True) for each in (scene.X, scene.y))
    is_curve = question.scene == "curve"
    for point in question.added:
        cells = {point.across: point.x} | ({} if is_curve else {point.up: point.y})
        X.loc[len(X)] = [cells[at] for at in range(X.shape[1])]
        y.loc[len(y)] = point.target if is_curve else "AB"[int(point.target)]
    limits = {"max_depth": question.max_depth, "min_samples_leaf": question.min_samples_leaf}
    if is_curve:
        return whytree.DecisionTreeRegressor(**limits, ccp_alpha=alpha).fit(X, y)
    criterion = question.criterion or "gini"
    return whytree.DecisionTreeClassifier(criterion=criterion, **limits, ccp_alpha=alpha).fit(X, y)


def test_the_workbench(use, tmp_path):
    data, test = (tmp_path / f"{name}.parquet" for name in ("data", "test"))
    for path, (X, y) in (data, random_table(0, 500, 3)), (test, random_table(9, 500, 3)):
        X.assign(target=y).to_parquet(path)
    X, X_test = map(whytree.read_table, (data, test))
    y, y_test = X.pop("target"), X_test.pop("target")
    model = whytree.DecisionTreeClassifier(max_depth=5).fit(X, y)
    whytree.save(model, tmp_path / "m.json")
    controls = [*TREE, "#undo, #redo, #save", "#growing button", "#deciding :is(select, button)"]
    controls += ["#splitter :is(button, select, [type=range], [type=checkbox])", "#rounding button"]
    controls += ["#splitter button", "#candidates button", "#cut-off :is(input, select)"]
    read = "#held_out-accuracy", "#cut-off-words", "#cut-off select", "#node-title", "#saved"
    most_made = 0
    with served("edit", tmp_path / "m.json", data, "--test", test) as address:
        for shown in use(address, controls, read):
            state, editor = json.loads(unquote(shown["address"])), whytree.edit(model, X, y)
            for each in state["list"][: state["made"]]:
                editor = getattr(editor, each["edit"])(**each["arguments"])
            (accuracy,), (words,), (positive,), (title,), saved = map(shown.get, read)
            assert accuracy.startswith(f"{editor.model.score(X_test, y_test):.3f}")
            assert title.split()[1] == str(state["view"]["node"])
            label = model.classes_[int(positive)]
            is_flagged = editor.model.predict(X_test) == label
            shares = is_flagged.mean(), is_flagged[y_test == label].mean()
            assert words.endswith("flags {}, catches {}".format(*map(percent, shares)))
            if path := re.match("Saved the edited model to (.*)", "".join(saved)):
                assert whytree.export_text(whytree.load(path[1])) == whytree.export_text(
                    editor.model
                )
            most_made = max(most_made, state["made"])
    assert most_made > 3


def test_the_report(use, tmp_path):
    (X, y), held_out = (random_table(seed, 900, 3) for seed in (0, 9))
    model = whytree.DecisionTreeClassifier(max_leaf_nodes=60).fit(X, y)
    whytree.report(model, X, y, tmp_path / "r.html", *held_out)
    rules, opened = whytree.rules(model), set()
    controls = [
        *TREE,
        "#rules a",
        "#rules th button",
        "[data-column=prediction]",
        "nav a",
        ".close",
    ]
    read = "#detail-title", "#detail .rule", "#rules a", "[data-column=prediction]"
    for shown in use((tmp_path / "r.html").as_uri(), controls, read):
        title, rule, listed, (picked,) = map(shown.get, read)
        wanted = rules[rules["prediction"] == picked[1:]] if picked else rules
        assert sorted(map(int, listed)) == list(wanted.index)
        node = int(shown["address"][5:]) if shown["address"].startswith("node-") else None
        assert [int(each.split()[1]) for each in title] == [node] * (node is not None)
        if node in rules.index:
            opened.add(node)
            assert rule == [rules.loc[node, "rule"]]
    assert opened
