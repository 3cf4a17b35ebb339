import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import whytree
from tests.support import CLASSIFIERS, column, random_table
from whytree import DecisionTreeClassifier, DecisionTreeRegressor, TunedTreeCV, decide
from whytree._tuning.cost_score import CostScore
from whytree._tuning.promises import hits_needed, rows_needed

EVERY_CLASSIFIER = {
    **{name: lambda make=make: make(max_depth=3) for name, make in CLASSIFIERS.items()},
    "forest": lambda: whytree.RandomForestClassifier(10, random_state=0),
    "boosting": lambda: whytree.BoostedTreesClassifier(10),
}


def risky_rows(rng, n_rows):
    X = rng.normal(size=(n_rows, 3))
    return X, np.where(rng.random(n_rows) < 1 / (1 + np.exp(1.5 - X[:, 0] - X[:, 1])), "bad", "ok")


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("learner", EVERY_CLASSIFIER)
def test_a_row_is_flagged_above_the_cut_off_and_else_gets_the_likeliest_other(
    learner, n_classes, tmp_path
):
    X, y = random_table(1, 300, n_classes)
    plain = EVERY_CLASSIFIER[learner]().fit(X, y)
    decided, shares = decide(plain, positive="it's", cost=4.3), plain.predict_proba(X)
    at = plain.classes_.tolist().index("it's")
    others = np.where(np.arange(n_classes) == at, -1, shares.round(9)).argmax(axis=1)
    expected = plain.classes_[np.where(shares[:, at] > 1 / 5.3, at, others)].tolist()
    assert expected != plain.predict(X).tolist()
    assert not hasattr(plain, "threshold_")

    whytree.save(decided, tmp_path / "model.json")
    for each in (
        decided,
        whytree.load(tmp_path / "model.json"),
        pickle.loads(pickle.dumps(decided)),
    ):
        assert (each.positive_, each.threshold_) == ("it's", 1 / 5.3)
        assert each._model.target.cut_off.cost == 4.3
        assert each.predict(X).tolist() == expected
        np.testing.assert_array_equal(each.predict_proba(X), shares)
    assert [reason.prediction for reason in whytree.explain(decided, X)] == expected
    assert (decided.fit(X, y).positive_, decided.threshold_) == ("it's", 1 / 5.3)


def test_text_rules_and_pictures_show_the_positive_rate_and_the_cut_off():
    X, y = column(*"a" * 10, *"b" * 10), ["bad"] * 3 + ["good"] * 16 + ["bad"]
    model = decide(DecisionTreeClassifier().fit(X, y), positive="bad", threshold=0.25)
    text = whytree.export_text(model)
    assert "class: bad (10 rows, 30% bad; above the cut-off of 25%)" in text
    assert "class: good (10 rows, 10% bad)" in text
    table = whytree.rules(model)
    assert table[["prediction", "rate"]].to_numpy().tolist() == [["bad", 0.3], ["good", 0.1]]
    assert all(words in whytree.export_graphviz(model) for words in ("30% bad", "is above 25%"))
    assert whytree.export_dict(model) == {"x": {"a": "bad", "b": "good"}}
    assert "weights" not in text + str(whytree.explain(model, X)[0])


@pytest.mark.parametrize("learner", EVERY_CLASSIFIER)
@pytest.mark.parametrize("share", [0.1, 0.35])
def test_a_share_flags_as_many_rows_as_it_allows(learner, share):
    (X, y), (X_new, _) = (risky_rows(np.random.default_rng(seed), 500) for seed in (0, 1))
    model = decide(EVERY_CLASSIFIER[learner]().fit(X, y), X_new, positive="bad", flag_share=share)
    risks, is_flagged = model.predict_proba(X_new)[:, 0], model.predict(X_new) == "bad"
    assert is_flagged.tolist() == (risks > model.threshold_).tolist()
    assert is_flagged.mean() <= share < np.mean(risks >= risks[~is_flagged].max())


def test_without_rows_a_share_is_of_the_training_rows():
    X, y = risky_rows(np.random.default_rng(0), 500)
    tree = DecisionTreeClassifier(max_depth=4).fit(X, y)
    with_rows, without = (decide(tree, rows, positive="bad", flag_share=0.3) for rows in (X, None))
    assert with_rows.threshold_ == without.threshold_


def test_a_forest_flags_its_share_of_new_rows_though_it_knows_its_own_by_heart():
    (X, y), (X_new, _) = (risky_rows(np.random.default_rng(seed), 2000) for seed in (0, 1))
    forest = whytree.RandomForestClassifier(40, random_state=0).fit(X, y)
    flagged = decide(forest, X, y, positive="bad", flag_share=0.4).predict(X_new) == "bad"
    assert flagged.mean() == pytest.approx(0.4, abs=0.04)


@pytest.mark.parametrize(
    ("rate", "confidence"), [(0.9, 0.9), (0.95, 0.9), (0.5, 0.99), (0.99, 0.5)]
)
def test_the_hits_needed_are_the_fewest_that_luck_rarely_gives(rate, confidence):
    fewest = rows_needed(rate, confidence)
    assert rate**fewest <= 1 - confidence < rate ** (fewest - 1)
    for n_rows in (fewest, fewest + 7, 1000):
        by_luck = [binom.sf(hits - 1, n_rows, rate) for hits in range(n_rows + 1)]
        assert hits_needed(n_rows, rate, confidence) == np.argmax(
            np.less_equal(by_luck, 1 - confidence)
        )


@pytest.mark.parametrize("on_training_rows", [False, True])
@pytest.mark.parametrize("promise", ["min_sensitivity", "min_specificity"])
def test_a_promise_holds_on_new_rows_and_is_not_kept_by_giving_up(promise, on_training_rows):
    rng, kept, other = np.random.default_rng(0), [], []
    X_new, y_new = risky_rows(rng, 20_000)
    is_counted = (y_new == "bad") == (promise == "min_sensitivity")
    for _ in range(40):
        X, y = risky_rows(rng, 600)
        model = whytree.BoostedTreesClassifier(15, max_leaf_nodes=8).fit(X, y)
        rows = (X, y) if on_training_rows else risky_rows(rng, 600)
        is_right = decide(model, *rows, positive="bad", **{promise: 0.85}).predict(X_new) == y_new
        kept.append(is_right[is_counted].mean())
        other.append(is_right[~is_counted].mean())
    assert np.mean(np.greater_equal(kept, 0.85)) >= 0.8
    assert np.mean(kept) < 0.92 and np.mean(other) > 0.35


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"positive": "bda", "cost": 2}, r"no class 'bda'\. There are: 'bad', 'ok'"),
        ({"cost": 2, "flag_share": 0.1}, "one way only, not by cost and flag_share"),
        ({"flag_share": 20}, "flag_share must be a share"),
        ({"threshold": -0.1}, "threshold must be a number from 0 to 1"),
        ({"cost": 0}, "cost must be a finite number above 0"),
        ({"min_sensitivity": 1}, "cannot be met"),
        ({"min_sensitivity": 0.99}, r"at least 230 rows that are 'bad', but there are \d\d\."),
        ({"min_specificity": 0.999}, "at least 2,302 rows that are not 'bad'"),
        ({"min_sensitivity": 0.9}, "cannot be met: .* a probability of 0"),
        ({"min_sensitivity": 0.9, "confidence": 1}, "confidence must be"),
        ({"min_sensitivity": 0.9, "X": None, "y": None}, "Pass X and y"),
    ],
)
def test_bad_input_is_named(arguments, message):
    X, y = risky_rows(np.random.default_rng(0), 300)
    with pytest.raises(ValueError, match=message):
        decide(
            DecisionTreeClassifier().fit(X, y), **{"X": X, "y": y, "positive": "bad"} | arguments
        )


def test_a_regressor_cannot_decide():
    with pytest.raises(ValueError, match="needs a classifier"):
        decide(DecisionTreeRegressor().fit([[0], [1]], [0, 1]), positive=1)


def test_a_cost_on_top_of_class_weights_gets_a_notice():
    model = DecisionTreeClassifier(class_weight={1: 3}).fit([[0], [1]], [0, 1])
    with pytest.warns(UserWarning, match="already bent"):
        decide(model, positive=1, cost=3)


def test_the_size_for_a_cost_is_scored_by_the_decisions_own_cost():
    X, y = risky_rows(np.random.default_rng(0), 900)
    folds, grid = [(np.arange(600), np.arange(600, 900))], {"max_depth": [1, 2, 5]}
    search = TunedTreeCV(DecisionTreeClassifier(), folds, CostScore("bad", 7), param_grid=grid)
    for depth, score in zip(
        grid["max_depth"], search.fit(X, y).cv_results_["mean_test_score"], strict=True
    ):
        tree = DecisionTreeClassifier(max_depth=depth).fit(X[:600], y[:600])
        is_wrong = decide(tree, positive="bad", cost=7).predict(X[600:]) != y[600:]
        assert score == pytest.approx(-np.mean(is_wrong * np.where(y[600:] == "bad", 7, 1)))


def test_pruning_keeps_a_split_that_pays_only_at_the_decisions_cost():
    X, y = pd.DataFrame({"x": [0] * 40 + [1] * 10}), [0] * 47 + [1] * 3
    tree = DecisionTreeClassifier().fit(X, y)
    by_cost, by_threshold = (
        decide(tree, positive=1, **aim) for aim in ({"cost": 9}, {"threshold": 0.1})
    )
    pruned = [whytree.prune(each, X, y, cut_on_tie=True) for each in (by_cost, by_threshold, tree)]
    assert [each.get_n_leaves() for each in pruned] == [2, 2, 1]
