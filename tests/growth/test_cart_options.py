"""Best-first growth, monotonic constraints and random draws."""

import numpy as np
import pandas as pd
import pytest
import sklearn.tree
from scipy.stats import kstest

import whytree
from tests.support import assert_same_partition, column, need_sound_sklearn, random_table, shape_of
from whytree import DecisionTreeClassifier, DecisionTreeRegressor


def wavy(seed, n_rows=1500):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 4)).astype("f4")
    y = np.sin(2 * X[:, 0]) + X[:, 0] / 2 - X[:, 1] + X[:, 2] * X[:, 3] + rng.normal(size=n_rows)
    return X, y, rng.random(n_rows) + 0.5


def both(criterion, X, y, w, **settings):
    """Our tree and scikit-learn's. Nodes are kept large, since in small ones splits tie."""
    is_classifier = criterion in ("gini", "entropy")
    name = "DecisionTreeClassifier" if is_classifier else "DecisionTreeRegressor"
    y = y > 0 if is_classifier else abs(y + 2) if criterion == "poisson" else y
    settings |= {"criterion": criterion, "min_samples_leaf": 20, "min_samples_split": 120}
    return [getattr(home, name)(**settings).fit(X, y, w) for home in (whytree, sklearn.tree)]


def outputs(model, X):
    return model.predict_proba(X)[:, 1] if hasattr(model, "classes_") else model.predict(X)


CRITERIA = ["gini", "entropy", "squared_error", "absolute_error", "poisson"]


@pytest.mark.parametrize("limits", [(2, None), (5, None), (12, None), (9, 4), (999, None)], ids=str)
@pytest.mark.parametrize("criterion", CRITERIA)
def test_best_first_growth_equals_scikit_learns(criterion, limits):
    need_sound_sklearn(criterion == "absolute_error")
    X, y, w = wavy(limits[0])
    ours, theirs = both(criterion, X, y, w, max_leaf_nodes=limits[0], max_depth=limits[1])
    assert_same_partition(ours.apply(X), theirs.apply(X))
    assert outputs(ours, X) == pytest.approx(outputs(theirs, X))


def test_best_first_growth_goes_through_a_split_without_gain():
    X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    leaves = [DecisionTreeClassifier(max_leaf_nodes=n).fit(X, [0, 1, 1, 0]) for n in (2, 3, 4, 5)]
    assert [model.get_n_leaves() for model in leaves] == [2, 3, 4, 4]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("criterion", CRITERIA)
def test_constraints_equal_scikit_learns(criterion, seed):
    need_sound_sklearn(criterion == "absolute_error")
    X, y, w = wavy(seed)
    ours, theirs = both(criterion, X, y, w, monotonic_cst=[1, -1, 0, 0], max_depth=5)
    assert outputs(ours, X) == pytest.approx(outputs(theirs, X))


@pytest.mark.parametrize("settings", [{}, {"splitter": "random"}, {"ccp_alpha": 0.002}], ids=str)
@pytest.mark.parametrize("criterion", CRITERIA)
def test_predictions_are_monotonic_beside_blanks_and_categories(criterion, settings):
    is_classifier = criterion in ("gini", "entropy")
    X, y = random_table(3, 600, 2 if is_classifier else 0)
    kind = DecisionTreeClassifier if is_classifier else DecisionTreeRegressor
    constraints = {"real": 1, "tenths": -1, "level": 1}
    model = kind(criterion=criterion, monotonic_cst=constraints, random_state=0, **settings)
    model.fit(X, y if is_classifier else abs(y))
    assert model.get_n_leaves() > 3
    for name, direction in constraints.items():
        steps = X[name].dropna().sort_values().unique()
        steps = steps[:: 1 + len(steps) // 25]
        path = [outputs(model, X.assign(**{name: [step] * len(X)})) for step in steps]
        assert (direction * np.diff(path, axis=0)).min() >= -1e-12


@pytest.mark.parametrize(
    ("constraints", "n_classes", "cause"),
    [
        ({"word": 1}, 2, "'word', whose categories have no order"),
        ({"real": 1}, 3, "multiclass"),
        ({"rael": 1}, 2, "rael"),
        ([1, 0], 2, "each of the 8 columns"),
        ({"real": 2}, 2, "-1, 0 or 1"),
    ],
)
def test_a_constraint_that_cannot_hold_is_refused(constraints, n_classes, cause):
    with pytest.raises(ValueError, match=cause):
        DecisionTreeClassifier(monotonic_cst=constraints).fit(*random_table(0, 50, n_classes))


@pytest.mark.parametrize("settings", [{"max_features": 2}, {"splitter": "random"}], ids=str)
def test_a_seed_fixes_the_tree_for_any_threads(settings):
    X, y = random_table(0, 20_000, 3)

    def grown(seed, **more):
        return DecisionTreeClassifier(random_state=seed, **settings, **more).fit(X, y)

    model = grown(0)
    assert shape_of(grown(0, n_jobs=3)) == shape_of(model) != shape_of(grown(1))
    assert shape_of(grown(np.random.RandomState(5))) == shape_of(grown(np.random.RandomState(5)))
    assert shape_of(grown(None)) != shape_of(grown(None))
    # The thresholds and lists must send each row where growth put it.
    leaves = model.tree_.feature < 0
    counts = np.bincount(model.apply(X), minlength=len(leaves))
    assert np.array_equal(counts[leaves], model.tree_.n_node_samples[leaves])


def test_columns_are_drawn_evenly_and_constant_ones_do_not_stop_growth():
    X, y, _ = wavy(0, 60)
    stumps = (
        DecisionTreeRegressor(max_features=1, max_depth=1, random_state=n) for n in range(400)
    )
    assert np.bincount([stump.fit(X, y).tree_.feature[0] for stump in stumps]).min() > 70
    X = np.column_stack([np.ones((60, 9)), X[:, 0]])
    assert DecisionTreeRegressor(max_features=1).fit(X, y).get_n_leaves() == 60


def test_a_random_threshold_is_uniform_over_the_range():
    X, y = [[0.0], [1], [2], [10]], [0, 1, 2, 3]
    stumps = (DecisionTreeRegressor(splitter="random", random_state=n) for n in range(300))
    assert kstest([s.fit(X, y).tree_.threshold[0] / 10 for s in stumps], "uniform").pvalue > 0.001


def test_random_thresholds_separate_infinities():
    X, y = column(-np.inf, 0, 1, np.inf, np.nan), [0, 1, 2, 3, 4]
    for seed in range(20):
        assert (
            DecisionTreeRegressor(splitter="random", random_state=seed).fit(X, y).score(X, y) == 1
        )


@pytest.mark.parametrize("given", [None, 3, 0.5, 0.01, "sqrt", "log2"])
def test_max_features_counts_as_in_scikit_learn(given):
    X = np.random.default_rng(0).normal(size=(9, 30))
    ours, theirs = both("squared_error", X, X[:, 0], None, max_features=given)
    assert ours.max_features_ == theirs.max_features_


@pytest.mark.parametrize(("y", "cause"), [([1, -1], "negative"), ([0, 0], "not positive")])
def test_poisson_needs_counts(y, cause):
    with pytest.raises(ValueError, match=cause):
        DecisionTreeRegressor(criterion="poisson").fit(column(1, 2), y)


@pytest.mark.parametrize(
    "settings",
    [
        {"criterion": "absolute_error"},
        {"criterion": "poisson", "max_leaf_nodes": 5},
        {"monotonic_cst": {"real": -1}},
        {"monotonic_cst": pd.Series({"real": -1})},
        {"monotonic_cst": np.array([1, 0, 0, 0, 0, 0, 0, 0])},
        {"splitter": "random", "max_features": "sqrt", "random_state": np.random.RandomState(0)},
    ],
    ids=lambda settings: ",".join(settings),
)
def test_every_option_saves_tunes_and_shows_its_working(settings, tmp_path):
    X, y = random_table(0, 200, 0)
    model = DecisionTreeRegressor(max_depth=4, **settings).fit(X, y := abs(y))
    whytree.save(model, tmp_path / "model.json")
    loaded = whytree.load(tmp_path / "model.json")
    assert whytree.export_text(loaded) == whytree.export_text(model)
    assert whytree.rules(loaded, X, y).equals(whytree.rules(model, X, y))
    for node in range(model.tree_.node_count):
        scores = whytree.split_scores(loaded, X, y, node=node)
        assert scores["chosen"].sum() == (model.tree_.feature[node] >= 0)
    assert whytree.TunedTreeCV(loaded, cv=3).fit(X, y).predict(X).shape == y.shape
