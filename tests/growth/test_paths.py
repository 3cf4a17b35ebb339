"""Each path through the growers is forced in turn, and must give the tree that the others give.

`test_cart.py` holds the default path against brute force.
"""

import pickle

import numpy as np
import pytest
from sklearn.base import clone

import whytree
from tests.growth.test_cart import CASES, as_counts, learner_for
from tests.support import assert_same_trees, random_table
from whytree._engine import allow_avx2
from whytree._growth.binned import rows
from whytree._growth.ensembles import leaf_wise, losses
from whytree._growth.exact import columns, grower

PATHS = {
    "kept": [(columns, "MOST_CODES", 1), (columns, "_MOVES_PER_SORT", 99)],
    "ranked": [(columns, "MOST_CODES", 1), (columns, "_MOVES_PER_SORT", 0)],
    "counted": [(columns, "_MOVES_PER_SORT", 0)],
    "counted in batches": [(grower, "_HISTOGRAM_FLOATS", 100)],
    "coded but sorted": [(grower, "_HISTOGRAM_FLOATS", 0)],
    "a call for each node": [(grower, "_CELLS_PER_CALL", 0)],
    "threads": [(grower, "_SHARED_CELLS", 0)],
    "threads that pause": [(grower, "_SHARED_CELLS", 0), (grower, "_CELLS_PER_CALL", 200)],
}
SETTINGS = [
    {},
    {"min_samples_leaf": 4, "min_weight_fraction_leaf": 0.01},
    {"max_leaf_nodes": 30},
    {"max_features": 2, "random_state": 0},
]


def assert_every_path_agrees(monkeypatch, model, *data):
    expected = clone(model).fit(*data)
    for name, changes in PATHS.items():
        with monkeypatch.context() as patch:
            for change in changes:
                patch.setattr(*change)
            found = clone(model).set_params(n_jobs=3 if "threads" in name else None).fit(*data)
        assert_same_trees(found, expected)


@pytest.mark.parametrize("seed", range(len(SETTINGS)))
@pytest.mark.parametrize(("criterion", "n_classes"), [*CASES, ("gini", 5)])
def test_every_path_grows_the_same_tree(criterion, n_classes, seed, monkeypatch):
    X, y = random_table(seed, 400, n_classes)
    X["either"], X["same"] = np.where(X["real"] > 0.3, "yes", "no"), 1.0
    weights = np.random.default_rng(seed).integers(0, 4, 400) / 3 if seed % 2 else None
    model = learner_for(criterion, **SETTINGS[seed])
    assert_every_path_agrees(monkeypatch, model, X, as_counts(y, criterion), weights)


@pytest.mark.parametrize(
    "settings", [{"splitter": "random", "random_state": 1}, {"monotonic_cst": {"tenths": -1}}]
)
def test_every_path_draws_and_constrains_alike(settings, monkeypatch):
    model = whytree.DecisionTreeClassifier(**settings)
    assert_every_path_agrees(monkeypatch, model, *random_table(0, 400))


def test_every_path_halves_alike(monkeypatch):
    X = np.random.default_rng(0).integers(0, 60, (600, 2))
    y = (np.random.default_rng(1).random(600) < 0.02) * 1.0
    model = whytree.DecisionTreeRegressor(criterion="absolute_error", categorical_features=[1])
    assert_every_path_agrees(monkeypatch, model, X, y)


def test_many_categories_keep_their_codes_when_some_are_absent():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 400, (2000, 1))
    model = whytree.DecisionTreeClassifier(categorical_features="all").fit(X, X[:, 0] % 3 == 0)
    rows = X[:, 0] % 5 > 0
    sample = model._model.sample(X[rows], X[rows, 0] % 3 == 0)
    tree = model._model.learner.grow(sample)
    assert np.array_equal(tree.listed_code, np.unique(sample.matrix))
    assert (tree.tally[tree.is_leaf].min(axis=1) == 0).all()


@pytest.mark.parametrize("max_bins", [8, 40, 255])  # for many pieces, a few, and one
@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_boosting_is_the_same_with_pauses_and_threads(n_classes, max_bins, monkeypatch):
    X, y = random_table(0, 3000, n_classes)
    kind = whytree.BoostedTreesClassifier if n_classes else whytree.BoostedTreesRegressor
    model = kind(5, max_bins=max_bins, subsample=0.9, random_state=0)
    expected = clone(model).fit(X, y)
    monkeypatch.setattr(leaf_wise, "_CELLS_PER_CALL", 1000)
    monkeypatch.setattr(leaf_wise, "_SHARED_CELLS", 0)
    monkeypatch.setattr(leaf_wise, "_SHARED_ROWS", 0)
    monkeypatch.setattr(losses, "_BLOCK_ROWS", 700)
    for n_jobs in (2, 5):
        found = model.set_params(n_jobs=n_jobs).fit(X, y)
        assert np.array_equal(found._outputs(X), expected._outputs(X))


def test_a_binned_tree_is_the_same_with_shared_pieces(monkeypatch):
    X, y = random_table(0, 3000, 0)
    expected = whytree.DecisionTreeRegressor(max_bins=8).fit(X, y)
    monkeypatch.setattr(rows, "SHARED_CELLS", 0)
    monkeypatch.setattr(rows, "SHARED_ROWS", 0)
    found = whytree.DecisionTreeRegressor(max_bins=8, n_jobs=2).fit(X, y)
    assert np.array_equal(found.predict(X), expected.predict(X))


@pytest.mark.parametrize(
    ("model", "n_classes"),
    [
        (whytree.DecisionTreeRegressor(), 0),
        (whytree.DecisionTreeClassifier(max_bins=300), 4),
        (whytree.BoostedTreesRegressor(5), 0),
        (whytree.LookaheadTreeRegressor(max_depth=2), 0),
    ],
)
def test_plain_loops_give_the_bits_of_vector_ones(model, n_classes):
    X, y = random_table(0, 2000, n_classes)
    weights = np.random.default_rng(0).lognormal(size=2000)
    expected = clone(model).fit(X, y, weights)._model.all_trees
    try:
        assert not allow_avx2(False)
        found = clone(model).fit(X, y, weights)._model.all_trees
    finally:
        allow_avx2(True)
    assert pickle.dumps(found) == pickle.dumps(expected)
