"""The exact grower is the slow twin of the binned one."""

import numpy as np
import pandas as pd
import pytest

import whytree
from tests.support import column, random_table, shape_of
from whytree import DecisionTreeClassifier, DecisionTreeRegressor
from whytree._engine import Adder, Team
from whytree._growth.binary import histograms
from whytree._growth.binned import bins, grower

SETTINGS = [
    {},
    {"max_depth": 4, "min_samples_leaf": 7},
    {"max_leaf_nodes": 9},
    {"max_features": 2, "random_state": 0},
    {"max_features": 6, "random_state": 1},
    {"min_weight_fraction_leaf": 0.03, "min_impurity_decrease": 0.002},
    {"ccp_alpha": 0.003, "min_samples_split": 12},
]
TARGETS = [
    (2, "gini"),
    (2, "entropy"),
    (4, "gini"),
    (3, "entropy"),
    (0, "squared_error"),
    (0, "poisson"),
]


def coarse_table(seed, n_rows, n_classes):
    """Few distinct values, so that nodes are large enough for histograms and subtraction."""
    X, y = random_table(seed, n_rows, n_classes)
    return X.assign(real=X["real"].round(1), moment=X["moment"].dt.floor("h")), y


def learner(n_classes, **settings):
    return (DecisionTreeClassifier if n_classes else DecisionTreeRegressor)(**settings)


@pytest.mark.parametrize(("n_classes", "criterion"), TARGETS)
@pytest.mark.parametrize("seed", range(len(SETTINGS)))
def test_with_a_bin_for_each_value_the_tree_is_the_exact_one(seed, n_classes, criterion):
    X, y = coarse_table(seed, 900, n_classes)
    y = y if n_classes else abs(y) + 1e6 * (criterion == "squared_error")
    weights = np.random.default_rng(seed).integers(0, 4, len(y)) / 3 if seed % 2 else None
    exact = learner(n_classes, criterion=criterion, **SETTINGS[seed]).fit(X, y, weights)
    binned = learner(n_classes, criterion=criterion, max_bins=80, **SETTINGS[seed])
    assert shape_of(binned.fit(X, y, weights)) == shape_of(exact)
    assert np.array_equal(binned.tree_.value, exact.tree_.value)


@pytest.mark.parametrize("n_classes", [0, 2])
def test_monotonic_constraints_give_the_exact_tree_too(n_classes):
    X, y = coarse_table(0, 900, n_classes)
    exact, binned = (
        learner(n_classes, monotonic_cst={"real": 1, "tenths": -1}, max_bins=most).fit(X, y)
        for most in (None, 80)
    )
    assert shape_of(binned) == shape_of(exact)


def test_a_quiet_group_beside_a_loud_one_keeps_its_splits():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 4, (4000, 4))
    y = np.where(
        X[:, 0] > 2, 1e9 * rng.normal(1, 0.1, 4000), 1e-6 * (X[:, 1] + rng.normal(size=4000))
    )
    exact, binned = (DecisionTreeRegressor(max_bins=most).fit(X, y) for most in (None, 4))
    assert shape_of(binned) == shape_of(exact)


def test_neither_threads_nor_batches_nor_row_order_change_the_tree(monkeypatch):
    X, y = random_table(0, 30_000, 3)
    model = DecisionTreeClassifier(max_bins=16, min_samples_leaf=3)
    expected = shape_of(model.fit(X, y))
    assert shape_of(model.set_params(n_jobs=3).fit(X.iloc[::-1], y.iloc[::-1])) == expected
    monkeypatch.setattr(grower, "BATCH_BYTES", 1)
    assert shape_of(model.fit(X, y)) == expected


@pytest.mark.parametrize("max_bins", [2, 7, 255, 300])
def test_cuts_fall_between_so_many_bins_of_like_size(max_bins):
    x = np.random.default_rng(0).normal(size=20_000)
    model = DecisionTreeRegressor(max_bins=max_bins).fit(x[:, np.newaxis], x)
    sizes = np.unique(model.apply(x[:, np.newaxis]), return_counts=True)[1]
    assert len(sizes) == max_bins
    assert sizes == pytest.approx(len(x) / max_bins, rel=0.15)
    assert sorted(sizes) == sorted(model.tree_.n_node_samples[model.tree_.feature < 0])


@pytest.mark.parametrize("common", [-9.0, 0.0, 9.0])
def test_a_common_value_takes_one_bin_and_leaves_the_rest(common):
    x = np.append(np.random.default_rng(0).normal(size=2000), np.full(18_000, common))
    model = DecisionTreeRegressor(max_bins=32).fit(x[:, np.newaxis], x)
    assert model.get_n_leaves() >= 30


def test_odd_columns():
    X = pd.DataFrame({"blank": np.nan, "x": [-np.inf, 1, np.inf, np.nan], "same": 1.0})
    assert DecisionTreeClassifier(max_bins=3).fit(X, list("abcd")).score(X, list("abcd")) == 1
    words = column(*map(str, np.arange(70_000) % 66_000))
    y = np.arange(70_000) % 2
    assert DecisionTreeClassifier(max_bins=2, max_depth=1).fit(words, y).score(words, y) == 1


@pytest.mark.parametrize("n_classes", [0, 5])
def test_a_histogram_equals_its_slow_twin(n_classes):
    rng = np.random.default_rng(n_classes)
    codes, weights = rng.integers(0, 4, (200, 3)).astype(np.uint8), rng.random(200)
    target = rng.integers(0, 5, 200) if n_classes else rng.normal(size=200)
    layout, rows = (
        histograms.bin_layout(np.full(3, 3), np.zeros(3, bool)),
        rng.permutation(200)[:90],
    )
    found = histograms.new_histograms(1, layout, n_classes or 1)[0]
    expected = np.zeros_like(found)
    for row in rows:
        distance = target[row] - 0.5
        slots = np.eye(6)[target[row]] if n_classes else np.array([distance, distance**2])
        expected[layout.starts[:-1] + codes[row]] += [1, weights[row], *(weights[row] * slots)]
    pairs = histograms.pair_up(weights, target)
    adder = Adder(codes, layout, pairs, rows.astype(np.uint32), n_classes or 1, Team(), 0)
    adder.add_up(0, len(rows), 0.5, found)
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("n_edges", [1, 2, 3, 8, 9, 256])
def test_bins_equal_a_sorted_search(n_edges):
    rng = np.random.default_rng(n_edges)
    edges = np.sort(rng.normal(size=n_edges))
    values = np.concatenate([edges, rng.normal(size=500).clip(max=edges[-1]), [np.nan]])
    table = bins.bin_columns(
        values[np.newaxis], np.ones(len(values)), [edges], np.zeros(1, bool), map
    )
    assert table.codes[:, 0].tolist() == np.searchsorted(edges, values).tolist()
    assert table.bins.highest[:-1].tolist() == edges.tolist()


def test_split_scores_say_that_the_tree_was_binned():
    X, y = column(*range(100)), np.arange(100) > 10
    scores = whytree.split_scores(DecisionTreeClassifier(max_bins=2).fit(X, y), X, y)
    assert scores.loc["x", ["threshold", "note"]].tolist() == [
        49.5,
        "the highest gain in this table; only cuts between bins were tried",
    ]


@pytest.mark.parametrize(
    "settings",
    [
        {"max_bins": 1},
        {"max_bins": 2.5},
        {"max_bins": 70_000},
        {"max_bins": 9, "splitter": "random"},
        {"max_bins": 9, "criterion": "absolute_error"},
    ],
)
def test_a_bad_argument_is_named(settings):
    with pytest.raises(ValueError, match="max_bins"):
        DecisionTreeRegressor(**settings).fit([[0], [1]], [0, 1])
