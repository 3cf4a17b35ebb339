"""Small inputs that break other tree libraries."""

import pickle

import numpy as np
import pandas as pd
import pytest

import whytree
from tests.support import AWKWARD, CLASSIFIERS, LEARNERS, column, shape_of
from whytree import DecisionTreeClassifier, DecisionTreeRegressor, export_text

exact_learners = pytest.mark.parametrize("learner", ["cart", "id3", "textbook"])
all_classifiers = pytest.mark.parametrize("learner", CLASSIFIERS)
all_learners = pytest.mark.parametrize("learner", LEARNERS)


@exact_learners
@pytest.mark.parametrize("x", [(1e-9, 2e-9, 8e-9, 9e-9), 1 + np.arange(4) * 2.0**-52])
def test_close_values_are_separated(learner, x):
    assert CLASSIFIERS[learner]().fit(column(*x), [0, 0, 1, 1]).score(column(*x), [0, 0, 1, 1]) == 1


@exact_learners
def test_a_value_on_the_threshold_takes_the_first_branch(learner):
    model = CLASSIFIERS[learner]().fit(column(0.1, 0.5), [0, 1])
    assert model.predict(column(0.3, 0.3 + 1e-12)).tolist() == [0, 1]


@all_learners
@pytest.mark.parametrize(("low", "high"), [(1, 2), (-np.inf, 2), (1, np.inf), (-np.inf, np.inf)])
def test_infinities_are_ordered_values(learner, low, high):
    model = LEARNERS[learner]().fit(column(*[low] * 5, *[high] * 5), [0] * 5 + [1] * 5)
    assert model.predict(column(-np.inf, low, high, np.inf)).tolist() == [0, 0, 1, 1]
    assert np.isfinite(model.tree_.threshold[0])


@pytest.mark.parametrize("y", [[0, 0, 1e-9, 1e-9], 1e8 + np.array([0, 0, 0, 1, 1, 1, 1, 1])])
def test_the_scale_and_offset_of_a_target(y):
    X = column(*range(len(y)))
    model = DecisionTreeRegressor().fit(X, y)
    assert (model.get_n_leaves(), model.predict(X).tolist()) == (2, list(y))


def test_the_scale_of_weights():
    X, y = column(*range(6)), [1, 0, 0, 0, 0, 1]
    for weights in (None, [0.1] * 6):
        assert DecisionTreeClassifier(max_depth=1).fit(X, y, weights).tree_.threshold[0] == 0.5


@exact_learners
def test_a_row_of_no_weight_is_absent(learner):
    assert (
        CLASSIFIERS[learner]().fit(column(0, 1, 10), [0, 1, 1], [1, 0, 1]).tree_.threshold[0] == 5
    )


@all_learners
@pytest.mark.parametrize("weights", [[2, -1], [0, 0], [1, np.nan], [1, np.inf], [1, 1, 1]])
def test_bad_weights(learner, weights):
    with pytest.raises(ValueError, match="weight"):
        LEARNERS[learner]().fit(column(0, 1), [0, 1], weights)


@all_learners
def test_the_first_of_two_identical_columns_wins(learner):
    x = np.random.default_rng(0).normal(size=80)
    X, y = np.column_stack([x, x]), (abs(x) > 0.6) * 1
    models = [LEARNERS[learner]().fit(X, y) for _ in range(40)]
    assert all(shape_of(model) == shape_of(models[0]) for model in models)
    assert models[0].feature_importances_.tolist() == [1, 0]


@pytest.mark.parametrize("value", [5, "word", pd.Timestamp("2024-05-06")])
def test_a_blank_is_the_signal(value):
    X = column(value, value, None, None)
    model = DecisionTreeClassifier().fit(X, [0, 0, 1, 1])
    assert model.predict(X).tolist() == [0, 0, 1, 1]
    assert "x is missing" in export_text(model)
    assert "inf" not in export_text(model)


def test_blanks_follow_the_heavier_child_where_training_had_none():
    X, y = column(1, 2, 3), [0, 1, 1]
    for weights, expected in (None, 1), ([3, 1, 1], 0), ([0.3, 0.1, 0.2], 0):
        assert DecisionTreeClassifier().fit(X, y, weights).predict({"x": None}) == expected


@all_learners
@pytest.mark.parametrize("y", [["a", np.nan, "b"], [1, None, 2], pd.array([1, pd.NA, 2])])
def test_a_blank_label_is_an_error(learner, y):
    with pytest.raises(ValueError, match="missing"):
        LEARNERS[learner]().fit(column(1, 2, 3), y)


@exact_learners
def test_a_date_beside_a_float(learner):
    days = pd.to_datetime(["2024-01-01", "2024-01-02", "2024-01-05", "2024-01-09"])
    model = CLASSIFIERS[learner]().fit(pd.DataFrame({"f": 0.5, "day": days}), [0, 0, 1, 1])
    assert "day <= 2024-01-03\n" in export_text(model)


@all_classifiers
def test_an_unseen_category(learner):
    model = CLASSIFIERS[learner]().fit(column(*"aabbb"), list("AABBB"))
    assert model.predict({"x": "new"}).tolist() == ["B"]


@all_classifiers
@pytest.mark.parametrize("text", AWKWARD)
def test_awkward_text_is_shown_as_typed(learner, text):
    X = pd.DataFrame({f"name {text}": [f"value {text}", "other"] * 4})
    model = CLASSIFIERS[learner]().fit(X, [f"class {text}", "other"] * 4)
    outputs = [
        export_text(model),
        " ".join(whytree.rules(model)[["rule", "prediction"]].to_numpy().ravel()),
        str(whytree.explain(model, X)[0]),
    ]
    for output in outputs:
        assert all(f"{role} {text}" in output for role in ("name", "value", "class"))


@all_classifiers
def test_classes_are_sorted(learner):
    model = CLASSIFIERS[learner]().fit(column(*"abc" * 4), ["yes", "no", "maybe"] * 4)
    assert model.classes_.tolist() == ["maybe", "no", "yes"]
    assert model.predict_proba({"x": "a"}).tolist() == [[0, 0, 1]]


@all_classifiers
def test_the_first_class_wins_a_tie_up_to_rounding(learner):
    model = CLASSIFIERS[learner]().fit(column(1, 1, 1), list("abb"), [3.3, 1.1, 2.2])
    assert model.predict({"x": 1}).tolist() == ["a"]


@exact_learners
def test_a_very_deep_tree(learner, tmp_path):
    X, y = column(*range(1200)), np.arange(1200) % 2
    model = CLASSIFIERS[learner]().fit(X, y)
    assert model.get_depth() == 1199
    whytree.save(model, tmp_path / "deep.json")
    for copy in (whytree.load(tmp_path / "deep.json"), pickle.loads(pickle.dumps(model))):
        assert copy.score(X, y) == 1
    assert export_text(model).count("class:") == len(whytree.rules(model)) == 1200
    assert "x" in whytree.export_dict(model)
    module = {}
    exec(whytree.export_python(model), module)
    assert [module["predict"]({"x": x}) for x in range(1190, 1200)] == y[1190:].tolist()


@exact_learners
def test_a_printed_cut_is_not_rounded(learner):
    assert "x <= 0.002\n" in export_text(CLASSIFIERS[learner]().fit(column(0.001, 0.003), [0, 1]))


def test_the_text_says_where_blanks_go():
    model = DecisionTreeClassifier().fit(column(1, 2, 8, 9, np.nan), [0, 0, 1, 1, 0])
    assert "x <= 5 or missing" in export_text(model)


def test_a_rule_lists_only_the_values_that_can_reach_it():
    model = DecisionTreeRegressor().fit(
        column("a", "b", "b", "c", "c", "c"), [0, 10, 10, 11, 11, 11]
    )
    assert whytree.rules(model)["rule"].tolist() == ["x = a", "x = b", "x = c"]


@all_classifiers
def test_weights_do_not_inflate_what_people_read(learner):
    X = column(*["p"] * 400, *["q"] * 300)
    y = ["bad"] * 120 + ["good"] * 280 + ["bad"] * 15 + ["good"] * 285
    model = CLASSIFIERS[learner](class_weight={"bad": 5}).fit(X, y)
    table = whytree.rules(model, positive="bad").head(2)
    assert table[["rows", "rate"]].to_numpy().tolist() == [[400, 0.3], [300, 0.05]]
    assert table["note"].tolist() == ["decided by weights", ""]
    assert "class: bad (400 rows, 30% bad; decided by weights)" in export_text(model)
