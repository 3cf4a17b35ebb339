import datetime as dt
import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
import sklearn.tree

import whytree
from tests.export.test_code import assert_same_answers
from tests.support import (
    EXAMPLES,
    LEARNERS,
    assert_same_trees,
    column,
    example,
    fitted_on_random,
    probing_rows,
    random_table,
)
from whytree import DecisionTreeClassifier, DecisionTreeRegressor, ID3Classifier, edit, export_text
from whytree._description.tree_wording import TreeWording
from whytree._editing.replaying import applied, as_flags, from_flag
from whytree._editing.rule_text import parse_rule
from whytree._model.conditions import branches
from whytree._wording.phrases import Translator

EDITED = LEARNERS | {
    "shrunk": lambda **more: DecisionTreeClassifier(shrinkage=5, class_weight="balanced", **more),
    "binned": lambda **more: DecisionTreeClassifier(max_bins=16, ccp_alpha=0.005, **more),
    "distilled": lambda **more: whytree.DistilledTreeClassifier(8, **more),
    "medians": lambda **more: DecisionTreeRegressor(criterion="absolute_error", **more),
}


def grown(learner, seed):
    X, y = random_table(seed, 200, 0 if learner in ("regressor", "medians") else 2 + seed % 2)
    return EDITED[learner](max_depth=3).fit(X, y), X, y


def random_edit(editor, X, y, rng):
    tree = editor._model.tree
    node, name = int(rng.integers(len(tree))), X.columns[rng.integers(X.shape[1])]
    value = X[name].dropna().iloc[rng.integers(100)]
    kept = {"keep_below": bool(rng.random() < 0.5)}
    return [
        lambda: editor.split(node, name),
        lambda: editor.split(node, name, value, **kept),
        lambda: editor.split(
            node, name, value, blanks=str(rng.choice(["first", "second"])), **kept
        ),
        lambda: editor.split(node, f"{name} is missing", **kept),
        lambda: editor.collapse(node),
        lambda: editor.grow(node, max_depth=int(tree.layout.depth[node]) + 2),
        lambda: editor.round(),
        lambda: editor.round({"real": 2, "tenths": 0.5, "day": "month", "moment": "day"}),
        lambda: editor.predict_as(rng.choice(np.flatnonzero(tree.is_leaf)), rng.choice(y)),
        lambda: editor.decide(y[0], 0.3),
    ][rng.integers(10)]()


def after_random_edits(start, X, y, seed):
    """Gives the editor after each attempt, until ten edits are made."""
    rng, editor = np.random.default_rng(seed), start
    while len(editor.history) < 10:
        try:
            editor = random_edit(editor, X, y, rng)
        except ValueError as refusal:
            known = "same way|one value|none of the rows|two branches|needs a classifier"
            assert any(words in str(refusal) for words in known.split("|"))
        yield editor


@pytest.mark.parametrize("learner", ["cart", "id3", "j48", "regressor"])
@pytest.mark.parametrize("where", ["duckdb", "postgres", "mysql"])
def test_an_edited_tree_runs_on_every_database(where, learner):
    for seed in range(2):
        model, X, y = grown(learner, seed)
        *_, editor = after_random_edits(edit(model, X, y), X, y, seed)
        assert_same_answers(where, editor.model, probing_rows(editor.model, X, seed))


@pytest.mark.parametrize("learner", EDITED)
def test_each_leaf_grows_by_no_more_than_the_levels_asked_for(learner):
    model, X, y = grown(learner, 0)
    editor = edit(model, X, y).split(0, "real").split(1, "tenths")
    X = X.dropna()
    before, after = (
        each._model.tree.layout.depth[each.model.apply(X)]
        for each in (
            editor,
            editor.grow(levels=1, **{"max_leaf_nodes": 50} if learner == "distilled" else {}),
        )
    )
    assert (after - before).max() == 1


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("learner", EDITED)
def test_any_edits_leave_an_ordinary_model_with_true_counts(learner, seed, tmp_path):
    model, X, y = grown(learner, seed)
    if seed == 4:  # other rows, which lack some of the categories and have a new one
        X = X.assign(word=X["word"].replace({"a": "new", "b": "c"}))[:150]
        y = y[:150]
    before = repr(start := edit(model, X, y))
    for editor in after_random_edits(start, X, y, seed):
        rules, leaves = whytree.rules(editor.model), editor.model.apply(X)
        assert (
            rules["rows"].tolist()
            == np.bincount(leaves, minlength=rules.index.max() + 1)[rules.index].tolist()
        )
    assert repr(start) == before
    final, rows = editor.model, probing_rows(editor.model, X, seed)
    for where in "python", "sqlite":
        assert_same_answers(where, final, rows)
    assert [reason.prediction for reason in whytree.explain(final, rows)] == final.predict(
        rows
    ).tolist()
    if hasattr(final, "classes_"):
        assert whytree.evaluate(final, X, y).scores["value"]["accuracy"] == final.score(X, y)
    whytree.draw(final)

    whytree.save(final, tmp_path / "m.json")
    loaded = whytree.load(tmp_path / "m.json")
    by_history = by_flags = start
    for entry in edit(loaded, X, y).history:
        by_history = applied(by_history, entry)
        flags = as_flags(entry, editor._model.schema)
        by_flags = applied(by_flags, entry if entry["edit"] == "decide" else from_flag(*flags))
    for again in loaded, pickle.loads(pickle.dumps(final)), by_history.model, by_flags.model:
        assert export_text(again) == export_text(final)
        assert again.predict(rows).tolist() == final.predict(rows).tolist()
        assert again._model.tree.marks == final._model.tree.marks


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("learner", EDITED)
def test_growing_from_the_bare_root_is_fitting(learner, seed):
    model, X, y = grown(learner, seed)
    assert_same_trees(edit(model, X, y).collapse(0).grow().model, model)


def test_a_converted_tree_and_weights():
    X, y = np.random.default_rng(0).random((200, 3)), np.arange(200) % 2
    weights = 1.0 + 3 * (X[:, 2] > 0.5)
    model = whytree.from_sklearn(sklearn.tree.DecisionTreeClassifier(max_depth=2).fit(X, y))
    edited = edit(model, X, y, weights).split(0, 1, 0.25).model
    is_low = X[:, 1] <= 0.25
    assert whytree.rules(edited)["rows"].tolist() == [is_low.sum(), 200 - is_low.sum()]
    assert edited.predict_proba([[0, 0, 0]])[0, 1] == pytest.approx(
        np.average(y[is_low], weights=weights[is_low])
    )


@pytest.fixture(scope="module")
def credit():
    table = whytree.read_table(EXAMPLES / "credit_synthetic.csv")
    X, y = table.iloc[:, 1:-1], table["outcome"]
    return DecisionTreeClassifier(max_depth=4, min_samples_leaf=30).fit(X, y), X, y


@pytest.mark.parametrize(
    ("rule", "passes"),
    [
        ("income <= 30000", lambda X: X.income <= 30000),
        ("(income ≤ 30000 or missing)", lambda X: ~(X.income > 30000)),
        ("income > 30000", lambda X: X.income > 30000),
        ("income>=30000", lambda X: X.income >= 30000),
        ("late_payments < 1", lambda X: X.late_payments < 1),
        ("income is missing", lambda X: X.income.isna()),
        ("housing 缺失", lambda X: X.housing.isna()),
        ("housing in {rent, with family}", lambda X: X.housing.isin(["rent", "with family"])),
        ("housing 属于 {rent，own} 或缺失", lambda X: X.housing != "with family"),
        ("housing not in {own}", lambda X: X.housing.isin(["rent", "with family"])),
        ("checking = no account", lambda X: X.checking == "no account"),
        ("customer_since < 2020-01-01", lambda X: X.customer_since.dt.year < 2020),
    ],
)
def test_a_typed_rule_divides_the_rows_as_it_says(credit, rule, passes):
    model, X, y = credit
    leaves = edit(model, X, y).split(0, rule).model.apply(X)
    assert len(set(zip(leaves, passes(X), strict=True))) == len(set(leaves)) == 2


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("seed", range(9))
def test_every_condition_that_is_printed_reads_back(seed, lang):
    model, X, y = fitted_on_random("cart", seed, 200)
    fitted, sample = model._model, model._model.sample(X, y)
    for node in np.flatnonzero(~fitted.tree.is_leaf).tolist():
        for condition in branches(fitted.tree, node).values():
            text = TreeWording(fitted, Translator(lang)).rule([condition])
            cut, values = parse_rule(text, sample), sample.matrix[:, condition.column]
            sides = cut.as_split(fitted.schema[cut.column]).route(values)
            passes = np.where(np.isnan(values), condition.blank > 0, condition.admits(values))
            assert len(set(zip(sides, passes, strict=True))) == len(set(passes)), text


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda e: e.split(99, "income"), "from 0 to"),
        (lambda e: e.split(0, "incom <= 5"), "Did you mean 'income'"),
        (lambda e: e.split(0, "incom"), "Did you mean 'income'"),
        (lambda e: e.split(0, "housing in {rent, owned}"), "no value 'owned'. Did you mean 'own'"),
        (lambda e: e.split(0, "income <= __import__('os').getpid()"), "such as 30000"),
        (lambda e: e.split(0, "income <= 30,000"), "such as 30000"),
        (lambda e: e.split(0, "customer_since <= 01/02/2020"), "such as 2024-06-30"),
        (lambda e: e.split(0, "12 < months <= 30"), "has two"),
        (lambda e: e.split(0, "months <= 30 and income > 5"), "one question"),
        (lambda e: e.split(0, "months = 30"), "with <= or >"),
        (lambda e: e.split(0, "housing <= own"), "no order"),
        (lambda e: e.split(0, "months <= 1000"), "all 4,000 rows of node 0 the same way"),
        (lambda e: e.predict_as(0, "bad"), "Collapse it first"),
        (lambda e: e.collapse(0).predict_as(0, "baad"), "Did you mean 'bad'"),
        (lambda e: e.grow(depth=3), "Did you mean 'max_depth'"),
        (lambda e: e.round({"housing": 1}), "no threshold"),
        (lambda e: e.round({"customer_since": 30}), "'month'"),
        (lambda e: e.round({"income": 0}), "above 0"),
    ],
)
def test_a_mistake_is_named(credit, change, message):
    with pytest.raises(ValueError, match=message):
        change(edit(*credit))


def test_candidates_are_ranked_and_the_first_is_the_best_split(credit):
    editor = edit(*credit)
    ranked = editor.candidates(1)
    assert ranked["gini_gain"].dropna().is_monotonic_decreasing and ranked["chosen"].iloc[0]
    second = editor.split(1, ranked.index[1]).model._model.tree
    assert second.local_gain(1) == pytest.approx(ranked["gini_gain"].iloc[1])


def test_rounding_by_steps_says_what_it_changed(credit):
    model, X, y = credit
    editor = edit(model, X, y).round(
        {"income": 5000, "customer_since": "month", "late_payments": 1}
    )
    fitted = editor.model._model
    cuts = {
        name: [
            fitted.schema[at].decode(t) for t in fitted.tree.threshold[fitted.tree.feature == at]
        ]
        for at, name in enumerate(X)
        if name in ("income", "customer_since", "late_payments")
    }
    assert all(cuts.values()) and {t % 5000 for t in cuts["income"]} == {0}
    assert {(day + dt.timedelta(1)).day for day in cuts["customer_since"]} == {1}
    assert set(cuts["late_payments"]) == {1}
    (entry,) = editor.history
    assert entry["changed_leaf"] == np.sum(editor.model.apply(X) != model.apply(X)) > 0
    assert entry["changed_decision"] == np.sum(editor.model.predict(X) != model.predict(X))


@pytest.mark.parametrize(("true_cut", "expected"), [(11.0, 11), (0.35, 0.35), (2500, 2500)])
def test_automatic_rounding_finds_the_round_number_that_made_the_data(true_cut, expected):
    rng = np.random.default_rng(1)
    X = column(*rng.random(2000) * 2.3 * true_cut)
    y = (X["x"] > true_cut) + rng.normal(0, 0.5, 2000)
    model = DecisionTreeRegressor(max_depth=1).fit(X, y)
    assert (
        edit(model, X, y).round().model.tree_.threshold[0] == expected != model.tree_.threshold[0]
    )


def test_automatic_rounding_keeps_a_cut_that_matters():
    X = column(*np.arange(0, 20, 0.01))
    model = DecisionTreeClassifier().fit(X, X["x"] > 11.275)
    rounded = edit(model, X, X["x"] > 11.275).round()
    assert (rounded.model.tree_.threshold[0], rounded.history[0]["changed_leaf"]) == (11.27, 0)


def test_a_branch_that_becomes_contradictory_is_removed():
    X, y = column(*range(30)), list("a" * 9 + "b" * 3 + "c" * 18)
    with pytest.warns(UserWarning, match="removed, such as node .*8.5 < x <= 11.5"):
        rounded = edit(DecisionTreeClassifier().fit(X, y), X, y).round({"x": 10}).model
    assert whytree.rules(rounded)["rule"].tolist() == ["x <= 10", "x > 10"]


def test_a_set_answer_leaves_the_probabilities_and_survives_growth_and_pruning(credit):
    model, X, y = credit
    forced = edit(whytree.decide(model, positive="bad", cost=1.5), X, y).split(
        0, "purpose = business"
    )
    editor, is_business = forced.predict_as(1, "bad"), X["purpose"] == "business"
    assert np.array_equal(editor.model.predict_proba(X), forced.model.predict_proba(X))
    final = editor.grow(ccp_alpha=0.003).model
    for each in final, whytree.prune(final, X, y), whytree.prune(final, X, y, "pre"):
        assert set(each.predict(X[is_business])) == {"bad"} and each.threshold_ == 0.4
        assert whytree.rules(each).loc[1, "note"] == "set by hand"
    assert final.get_n_leaves() > 4
    with pytest.raises(ValueError, match="editing cannot be repeated"):
        whytree.decide(final, X, y, positive="bad", min_sensitivity=0.8)


def test_a_promise_is_not_kept_up_after_an_edit(credit):
    model, X, y = credit
    promised = whytree.decide(model, X, y, positive="bad", min_sensitivity=0.8)
    with pytest.warns(UserWarning, match="may no longer meet its min_sensitivity"):
        edited = edit(promised, X, y).collapse(1).model
    assert edited.threshold_ == promised.threshold_
    assert "set to catch" not in str(whytree.evaluate(edited, X, y))


def test_labels_are_kept_and_understood():
    X, y = pd.DataFrame({"job": [0, 1, 2] * 9}), [0, 1, 1] * 9
    labels = {"job": {0: "无", 1: "兼职", 2: "全职"}}
    model = whytree.with_labels(ID3Classifier(categorical_features="all").fit(X, y), labels)
    assert "job in {无, 全职}" in export_text(edit(model, X, y).split(0, "job = 兼职").model)


def test_an_edit_against_a_monotonic_constraint_is_named():
    X = pd.DataFrame({"up": range(100), "down": range(100, 0, -1)})
    model = DecisionTreeRegressor(max_depth=1, monotonic_cst=[1, 1]).fit(X, X["up"])
    editor = edit(model, X, X["up"])
    with pytest.warns(UserWarning, match="node 0 go against the monotonic constraint on 'down'"):
        assert len(set(editor.split(0, "down <= 30").model.predict(X))) == 1
    with pytest.warns(UserWarning, match="breaks its monotonic constraint on 'up', at node 0"):
        editor.predict_as(1, 500)
    with warnings.catch_warnings(action="error"):
        editor.predict_as(1, 5).split(2, "up <= 80")


def test_a_multiway_split_that_is_found_again_can_keep_what_is_below():
    X, y = example("weather")
    editor = edit(ID3Classifier().fit(X, y), X, y)
    assert editor.split(0, "outlook", keep_below=True).model.get_n_leaves() == 5
    with pytest.raises(ValueError, match="two branches"):
        editor.split(0, "temperature", keep_below=True)
