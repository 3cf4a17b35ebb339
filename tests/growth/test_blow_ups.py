"""Tables on which a plain grower's work would grow faster than the rows."""

import numpy as np
import pandas as pd
import pytest

import whytree
from tests.support import LEARNERS, fitted_on_random, probing_rows, shape_of
from whytree import DecisionTreeClassifier, DecisionTreeRegressor, ID3Classifier
from whytree._growth.multiway import grower as multiway


def claims(n_rows):
    rng = np.random.default_rng(0)
    return rng.normal(size=(n_rows, 5)), rng.exponential(size=n_rows) * (rng.random(n_rows) < 0.2)


def with_blanks(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 6))
    y = X[:, 0] + X[:, 1] + rng.normal(size=n_rows) > 0
    return np.where(rng.random(X.shape) < 0.3, np.nan, X), y


@pytest.mark.parametrize("settings", [{}, {"max_features": 2}, {"min_samples_leaf": 3}])
def test_a_target_that_is_mostly_zeros_gives_a_shallow_tree(settings):
    X, y = claims(4000)
    X[::7, 0] = np.nan
    model = DecisionTreeRegressor(criterion="absolute_error", random_state=0, **settings).fit(X, y)
    assert model.get_depth() < 120
    assert "min_samples_leaf" in settings or np.array_equal(model.predict(X), y)


@pytest.mark.parametrize("as_text", [False, True])
def test_matched_pairs_give_a_shallow_tree(as_text):
    X = pd.DataFrame({"pair": np.arange(2000) // 2}).astype(str if as_text else int)
    model = DecisionTreeClassifier().fit(X, np.arange(2000) % 2)
    assert (model.get_n_leaves(), model.get_depth()) == (1000, 16 + 10)


def test_halving_depends_on_neither_threads_nor_the_order_of_rows_nor_the_depth_limit():
    X, y = claims(15_000)
    order = np.random.default_rng(0).permutation(len(y))
    model = DecisionTreeRegressor(criterion="absolute_error", max_depth=30)
    expected = shape_of(model.fit(X, y))
    assert shape_of(model.set_params(n_jobs=2).fit(X[order], y[order])) == expected
    deeper = model.set_params(max_depth=33).fit(X, y)._model.tree
    assert deeper.cut(deeper.layout.depth >= 30).parent.tolist() == expected[0]


def test_id3_stops_following_crumbs_only_in_crowded_nodes(monkeypatch):
    small, large, new = with_blanks(1000), with_blanks(6000), with_blanks(2000, seed=1)
    models = [ID3Classifier().fit(*table) for table in (small, large)]
    monkeypatch.setattr(multiway, "_CROWD", np.inf)
    exact = [ID3Classifier().fit(*table) for table in (small, large)]
    assert shape_of(models[0]) == shape_of(exact[0])
    assert models[1].get_n_leaves() < exact[1].get_n_leaves()
    errors = [np.mean((m.predict_proba(new[0])[:, 1] - new[1]) ** 2) for m in (models[1], exact[1])]
    assert errors[0] < errors[1] + 0.002

    tree = models[1]._model.tree  # no weight is lost, in any class
    for sums in (tree.weight[:, np.newaxis] * tree.value).T:
        below = np.bincount(tree.parent[1:], sums[1:], len(tree))
        np.testing.assert_allclose(below[~tree.is_leaf], sums[~tree.is_leaf], atol=1e-9)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("learner", ["id3", "textbook"])
def test_the_search_for_the_heaviest_leaf_equals_a_visit_to_every_leaf(learner, seed):
    model, X, _ = fitted_on_random(learner, seed, 300)
    rows = probing_rows(model, X, seed)
    rows = rows.mask(np.random.default_rng(seed).random(rows.shape[1]) < np.full(rows.shape, 0.5))
    matrix, router = model._model.encode(pd.concat([X, rows])), model._model.router
    assert np.array_equal(router.leaves(matrix)[0], router.arrive(matrix).leaves)


@pytest.mark.parametrize(
    "learner",
    [
        *(LEARNERS[name] for name in ("cart", "id3", "j48")),
        lambda: DecisionTreeClassifier(max_bins=255),
        lambda: whytree.TunedTreeCV(DecisionTreeClassifier(), 2),
        whytree.RandomForestClassifier,
        whytree.BoostedTreesClassifier,
    ],
)
def test_thousands_of_classes_are_refused_before_they_fill_the_memory(learner):
    X, y = claims(15_000)[0], np.arange(15_000) % 5000
    with pytest.raises(ValueError, match=r"5,000 classes.* limit"):
        learner().fit(X, y)


def test_thousands_of_classes_fit_in_a_smaller_tree():
    X, y = claims(15_000)[0], np.arange(15_000) % 5000
    assert DecisionTreeClassifier(max_depth=3).fit(X, y).predict_proba(X[:1]).shape == (1, 5000)
