"""CART against brute force, scikit-learn and rpart."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import sklearn.tree
from scipy.special import xlogy

from tests.support import (
    assert_same_partition,
    need_sound_sklearn,
    random_table,
    reference,
    shape_of,
    shared_table,
)
from whytree import DecisionTreeClassifier, DecisionTreeRegressor


def cost(y, w, criterion):
    if criterion == "squared_error":
        return w @ (y - np.average(y, weights=w)) ** 2
    if criterion == "absolute_error":
        return min(w @ abs(y - middle) for middle in y)
    if criterion == "poisson":
        return w @ xlogy(y, y / np.average(y, weights=w)) if y.any() else np.inf
    by_class = np.bincount(y, w)
    p = by_class / by_class.sum()
    p = p[p > 0]
    return w.sum() * (1 - p @ p if criterion == "gini" else -p @ np.log2(p))


def all_splits(values, is_subset):
    is_blank, distinct = np.isnan(values), np.unique(values[~np.isnan(values)])
    sides = [distinct[: n + 1] for n in range(len(distinct))]
    if is_subset:
        sides = [side for n in range(len(distinct)) for side in combinations(distinct, n + 1)]
    for side in sides:
        yield np.isin(values, side)
        if is_blank.any():
            yield np.isin(values, side) | is_blank


def brute_force_gain(matrix, by_subset, y, w, criterion, min_leaf, min_weight):
    remaining = [
        cost(y[left], w[left], criterion) + cost(y[~left], w[~left], criterion)
        for values, is_subset in zip(matrix.T, by_subset, strict=True)
        for left in all_splits(values, is_subset)
        if min(left.sum(), (~left).sum()) >= min_leaf
        and min(w[left].sum(), w[~left].sum()) >= min_weight
    ]
    return (
        cost(y, w, criterion) - min(remaining) if min(remaining, default=np.inf) < np.inf else None
    )


def learner_for(criterion, **settings):
    kind = DecisionTreeClassifier if criterion in ("gini", "entropy") else DecisionTreeRegressor
    return kind(criterion=criterion, **settings)


CASES = [("gini", 2), ("gini", 4), ("entropy", 2), ("entropy", 3), ("squared_error", 0)]
CASES += [("absolute_error", 0), ("poisson", 0)]


def as_counts(y, criterion):
    return np.maximum(y.round(1), 0) if criterion == "poisson" else y


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("criterion", "n_classes"), CASES)
def test_every_node_has_the_brute_force_best_gain(criterion, n_classes, seed):
    X, y = random_table(seed, 60, n_classes)
    y = as_counts(y, criterion)
    w = np.random.default_rng(seed).lognormal(0, 2, 60) if seed % 2 else np.ones(60)
    limits = {"min_samples_leaf": 1, "min_weight_fraction_leaf": 0.0}
    if seed >= 2:  # with a leaf limit, sorting the categories need not be exact
        X = X.select_dtypes(["number", "datetime", "category"])
        limits = {"min_samples_leaf": 3, "min_weight_fraction_leaf": 0.03}
    model = learner_for(criterion, **limits).fit(X, y, w)
    sample, tree = model._model.sample(X, y, w), model.tree_
    paths = model.decision_path(X).toarray().astype(bool)
    for node, rows in enumerate(paths.T):
        own = cost(sample.y[rows], w[rows], criterion)
        assert tree.n_node_samples[node] == rows.sum()
        assert tree.impurity[node] * w[rows].sum() == pytest.approx(own, abs=1e-9)
        best = brute_force_gain(
            sample.matrix[rows],
            sample.schema.is_kind("category"),
            sample.y[rows],
            w[rows],
            criterion,
            limits["min_samples_leaf"],
            limits["min_weight_fraction_leaf"] * w.sum(),
        )
        if children := tree.children(node):
            left = [cost(sample.y[r], w[r], criterion) for r in paths.T[children]]
            assert own - sum(left) == pytest.approx(best, rel=1e-8, abs=1e-10)
        else:
            assert best is None or len(set(sample.y[rows])) == 1


@pytest.mark.parametrize("seed", range(6))
def test_the_heuristic_for_many_categories_is_close_to_the_best(seed):
    rng = np.random.default_rng(seed)
    x = rng.integers(0, 13, 400)
    y = np.array([rng.choice(4, p=p) for p in rng.dirichlet(np.ones(4), 13)[x]])
    tree = DecisionTreeClassifier(max_depth=1, categorical_features="all").fit(x[:, None], y).tree_
    gain = (tree.impurity * tree.n_node_samples) @ [1, -1, -1]
    best = brute_force_gain(x[:, None] * 1.0, [True], y, np.ones(400), "gini", 1, 0)
    assert 0.95 * best <= gain <= best + 1e-9


@pytest.mark.parametrize(
    "settings",
    [
        {"max_depth": 5},
        {"min_samples_leaf": 0.02},
        {"min_samples_split": 0.1},
        {"min_weight_fraction_leaf": 0.03},
        {"min_impurity_decrease": 0.004},
        {"ccp_alpha": 0.004, "max_depth": 6},
    ],
    ids=str,
)
@pytest.mark.parametrize(("criterion", "n_classes"), CASES)
def test_the_same_tree_as_scikit_learn(criterion, n_classes, settings):
    need_sound_sklearn()
    rng = np.random.default_rng(n_classes)
    X, w = rng.normal(size=(2000, 5)).astype("f4"), rng.random(2000) + 0.5
    y = X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(size=2000)
    y = pd.qcut(y, n_classes, labels=False) if n_classes else as_counts(y, criterion)
    X[rng.random(2000) < 0.1, 0] = np.nan
    # In smaller nodes, splits tie.
    settings = {"min_samples_leaf": 15, "min_samples_split": 80, "random_state": 0, **settings}
    ours = learner_for(criterion, **settings).fit(X, y, w)
    theirs = getattr(sklearn.tree, type(ours).__name__)(criterion=criterion, **settings).fit(
        X, y, w
    )

    assert np.array_equal(ours.apply(X), theirs.apply(X))
    assert (ours.decision_path(X) != theirs.decision_path(X)).nnz == 0
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_)
    names = "children_left children_right feature threshold value impurity n_node_samples"
    for name in [*names.split(), "weighted_n_node_samples", "node_count", "max_depth"]:
        mine, expected = getattr(ours.tree_, name), getattr(theirs.tree_, name)
        assert np.shape(mine) == np.shape(expected)
        np.testing.assert_allclose(mine, expected, rtol=1e-6, atol=1e-9, err_msg=name)


@pytest.mark.parametrize("class_weight", ["balanced", {0: 3, 2: 0.5}])
def test_class_weights_mean_what_they_do_in_scikit_learn(class_weight):
    rng = np.random.default_rng(0)
    X, w = rng.normal(size=(900, 4)).astype("f4"), rng.random(900)
    y = np.digitize(X[:, 0] + rng.normal(size=900), [-1, 1.5])
    ours, theirs = (
        kind(max_depth=3, class_weight=class_weight).fit(X, y, w).predict_proba(X)
        for kind in (DecisionTreeClassifier, sklearn.tree.DecisionTreeClassifier)
    )
    np.testing.assert_allclose(ours, theirs, atol=1e-12)


RPART = {"grown": {"min_samples_split": 20, "min_samples_leaf": 7}, "depth3": {"max_depth": 3}}


@pytest.mark.parametrize("fit", RPART)
@pytest.mark.parametrize("name", ["credit_g", "iris", "cpu_with_vendor", "vote_complete"])
def test_the_same_splits_as_rpart(name, fit):
    case = reference("rpart")["tables"][name]
    X, y = shared_table(name.removesuffix("_complete"))
    rows = case.get("row_index", slice(None))
    X, y = X.iloc[rows], y.iloc[rows]
    model = learner_for("squared_error" if case["method"] == "anova" else "gini", **RPART[fit])
    expected = case["fits"][fit]
    assert_same_partition(model.fit(X, y).apply(X), expected["leaf_id"])
    splits = np.flatnonzero(model.tree_.feature >= 0)
    ours = zip(
        model.tree_.n_node_samples[splits], X.columns[model.tree_.feature[splits]], strict=True
    )
    theirs = [(node["n"], node["split"]["column"]) for node in expected["nodes"] if "split" in node]
    assert sorted(ours) == sorted(theirs)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("criterion", "n_classes"), CASES)
def test_what_must_not_change_the_tree(criterion, n_classes, seed):
    rng = np.random.default_rng(seed)
    X, y = random_table(seed, 150, n_classes)
    y = y if n_classes else as_counts(y.round(1), criterion)
    w = rng.integers(0, 4, 150)

    def grown(X, y, w=None):
        return learner_for(criterion).fit(X, y, w)

    expected = shape_of(grown(X, y, w))
    order, copies = rng.permutation(150), np.repeat(np.arange(150), w)
    assert shape_of(grown(X.iloc[order], y.iloc[order], w[order])) == expected
    assert shape_of(grown(X.iloc[copies], y.iloc[copies])) == expected
    for scale in (0.1, 1e-200, 3e200):
        assert shape_of(grown(X, y, w * scale)) == expected
    if not n_classes:
        moved = [] if criterion == "poisson" else [-y, y + 1e6]
        for changed in [y * 1e-200, y * 7e100, *moved]:
            assert shape_of(grown(X, changed, w)) == expected


@pytest.mark.parametrize(("criterion", "n_classes"), CASES)
def test_threads_do_not_change_the_tree(criterion, n_classes):
    X, y = random_table(1, 20_000, n_classes)
    X["twin"], y = -X["real"], as_counts(y, criterion)
    one, *more = (shape_of(learner_for(criterion, n_jobs=n).fit(X, y)) for n in (None, 2, 5, -1))
    assert more == [one] * 3


def test_one_rare_row_is_cut_out_exactly():
    y = np.arange(300_000) == 100_000
    for criterion in ("gini", "entropy"):
        model = learner_for(criterion).fit(np.arange(300_000)[:, None], y)
        assert model.tree_.threshold[model.tree_.feature == 0].tolist() == [100_000.5, 99_999.5]


def test_there_is_no_cap_on_categories():
    X = pd.DataFrame({"x": [f"v{n % 3000}" for n in range(9000)]})
    y = np.tile(np.random.default_rng(0).integers(0, 2, 3000), 3)
    model = DecisionTreeClassifier().fit(X, y)
    assert (model.get_n_leaves(), model.score(X, y)) == (2, 1)


def test_an_ordered_categorical_is_cut_in_its_order():
    levels = ["low", "mid", "high", "top"]
    X = pd.DataFrame({"x": pd.Categorical(["low", "low", "mid", "high"], levels, ordered=True)})
    assert DecisionTreeClassifier().fit(X, [0, 0, 1, 0]).get_n_leaves() == 3
    model = DecisionTreeClassifier().fit(X, [0, 0, 0, 1])
    assert model.predict({"x": ["top", "new"]}).tolist() == [1, 0]


def test_a_split_without_gain_is_taken():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    assert DecisionTreeClassifier().fit(X, y).predict(X).tolist() == y
