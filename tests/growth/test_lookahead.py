from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, KFold

import whytree
from tests.support import random_table, shape_of
from whytree import LookaheadTreeClassifier, LookaheadTreeRegressor, TunedTreeCV


def learner(criterion, **settings):
    kind = LookaheadTreeRegressor if criterion == "squared_error" else LookaheadTreeClassifier
    return kind(criterion=criterion, **settings)


def leaf_loss(criterion, y, weights):
    if criterion == "squared_error":
        return weights @ (y - np.average(y, weights=weights)) ** 2
    sums = np.bincount(y, weights)
    return sums.sum() - (sums.max() if criterion == "errors" else sums @ sums / sums.sum())


def objective(criterion, leaves, y, weights, alpha):
    losses = [leaf_loss(criterion, y[leaves == n], weights[leaves == n]) for n in set(leaves)]
    return sum(losses) / weights.sum() + alpha * len(losses)


def every_left_side(X):
    for name in X:
        is_blank, values = X[name].isna().to_numpy(), sorted(X[name].dropna().unique())
        if X[name].dtype.kind == "f":
            subsets = [values[:size] for size in range(len(values) + 1)]
        else:
            subsets = [s for size in range(len(values) + 1) for s in combinations(values, size)]
        for subset in subsets:
            is_in = X[name].isin(subset).to_numpy()
            yield from (is_in, is_in | is_blank)


def brute_force(criterion, X, y, weights, depth, fewest, alpha):
    sides = {frozenset(np.flatnonzero(side).tolist()) for side in every_left_side(X)}

    @cache
    def best(rows, depth):
        cost = leaf_loss(criterion, y[list(rows)], weights[list(rows)]) / weights.sum() + alpha
        for left in {rows & side for side in sides} if depth else ():
            if fewest <= len(left) <= len(rows) - fewest:
                cost = min(cost, best(left, depth - 1) + best(rows - left, depth - 1))
        return cost

    return best(frozenset(range(len(y))), depth)


def small_problem(seed, criterion, n_rows=26):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "real": rng.normal(size=n_rows),
            "few": rng.integers(0, 5, n_rows).astype(float),
            "word": rng.choice(list("abcd"), n_rows),
        }
    )
    X = X.mask(rng.random(X.shape) < 0.15 * (seed % 2))
    is_number = criterion == "squared_error"
    y = rng.normal(size=n_rows) if is_number else rng.integers(0, 2 + seed % 3, n_rows)
    return X, y, rng.random(n_rows) + 0.1 if seed % 4 < 2 else np.ones(n_rows)


all_criteria = pytest.mark.parametrize("criterion", ["errors", "gini", "squared_error"])


@all_criteria
@pytest.mark.parametrize("seed", range(15))
def test_full_effort_equals_brute_force(criterion, seed):
    X, y, weights = small_problem(seed, criterion)
    depth, fewest, alpha = [1, 2, 2, 3, 3][seed % 5], [1, 1, 3][seed // 5], 0.02 * (seed % 7 < 2)
    settings = {"max_depth": depth, "min_samples_leaf": fewest, "ccp_alpha": alpha}
    model = learner(criterion, effort="full", **settings).fit(X, y, weights)
    assert objective(criterion, model.apply(X), y, weights, alpha) == pytest.approx(
        brute_force(criterion, X, y, weights, depth, fewest, alpha), abs=1e-9
    )
    assert model.get_depth() <= depth
    assert model.tree_.n_node_samples.min() >= fewest


@pytest.mark.parametrize("kind", ["flags", "numbers", "words"])
def test_xor_is_found_among_twenty_noise_columns(kind):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 22)) if kind == "numbers" else rng.integers(0, 4, (1000, 22))
    X = X % 2 if kind == "flags" else X
    y = (X[:, 7] > 0) ^ (X[:, 15] > 0) if kind == "numbers" else (X[:, 7] + X[:, 15]) % 2
    categorical = "all" if kind == "words" else None
    model = LookaheadTreeClassifier(max_depth=2, categorical_features=categorical).fit(X, y)
    assert model.score(X, y) == 1
    assert whytree.DecisionTreeClassifier(max_depth=2).fit(X, y).score(X, y) < 0.7
    scores = whytree.split_scores(model, X, y)
    assert "chosen for the splits that follow it" in scores.loc[scores["chosen"], "note"].item()


@all_criteria
@pytest.mark.parametrize("seed", range(8))
def test_it_is_never_worse_than_greedy_and_has_no_useless_split(criterion, seed):
    is_number = criterion == "squared_error"
    X, y = random_table(seed, 300, 0 if is_number else 2 + seed % 3)
    y = y.to_numpy() if is_number else y.factorize(sort=True)[0]
    weights = np.random.default_rng(seed).integers(1, 4, len(y)) * 1.0
    alpha, spent = 0.004 * (seed % 2), [{"effort": 0.01}, {}, {"time_limit": 1e-9}][seed % 3]
    limits = {"max_depth": 2 + seed % 4, "min_samples_leaf": 1 + 3 * seed, "ccp_alpha": alpha}
    model = learner(criterion, **limits, **spent).fit(X, y, weights)
    greedy = (whytree.DecisionTreeRegressor if is_number else whytree.DecisionTreeClassifier)(
        **limits
    )
    leaves, tree = model.apply(X), model._model.tree
    cost = objective(criterion, leaves, y, weights, alpha)
    assert (
        cost <= objective(criterion, greedy.fit(X, y, weights).apply(X), y, weights, alpha) + 1e-12
    )
    assert tree.rows.min() >= limits["min_samples_leaf"]
    for node in np.flatnonzero(~tree.is_leaf):
        is_below = (leaves > node) & (leaves < node + tree.layout.size[node])
        assert (
            objective(criterion, np.where(is_below, node, leaves), y, weights, alpha) > cost + 1e-12
        )


@all_criteria
def test_the_tree_depends_on_neither_row_order_nor_scale(criterion):
    X, y = random_table(1, 400, 0 if criterion == "squared_error" else 3)
    model = learner(criterion).fit(X, y)
    moved = y * 1e-9 if criterion == "squared_error" else y
    again = learner(criterion).fit(X.iloc[::-1], moved.iloc[::-1], np.full(len(y), 0.1))
    assert shape_of(again) == shape_of(model)


@pytest.mark.parametrize("effort", [1, "full"])
def test_one_enormous_target_or_weight_hides_no_other_split(effort):
    X, y = np.arange(5)[:, np.newaxis], [0, 0, 1, 1, 1e12]
    assert LookaheadTreeRegressor(max_depth=2, effort=effort).fit(X, y).predict(X).tolist() == y
    y, weights = [0, 1, 0, 1, 1], [1e12, 1, 1, 1, 1]
    assert LookaheadTreeClassifier(effort=effort).fit(X, y, weights).predict(X).tolist() == y


def test_a_time_limit_ends_a_search_that_would_take_days():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(500, 10)), rng.integers(0, 2, 500)
    model = LookaheadTreeClassifier(max_depth=6, effort="full", time_limit=0.2).fit(X, y)
    assert model.score(X, y) >= whytree.DecisionTreeClassifier(max_depth=6).fit(X, y).score(X, y)


def test_tuning_scores_and_keeps_the_trees_that_a_plain_fit_grows():
    X, y = random_table(2, 200)
    grid, folds = {"max_depth": [2, 3], "ccp_alpha": [0.0, 0.02]}, KFold(2)
    tuned = TunedTreeCV(LookaheadTreeClassifier(), folds, param_grid=grid).fit(X, y)
    plain = GridSearchCV(LookaheadTreeClassifier(), grid, cv=folds).fit(X, y)
    assert tuned.cv_results_["params"] == plain.cv_results_["params"]
    assert tuned.cv_results_["mean_test_score"] == pytest.approx(
        plain.cv_results_["mean_test_score"]
    )
    capped = TunedTreeCV(LookaheadTreeClassifier(), folds, rule="best", max_leaves=3).fit(X, y)
    assert 2 <= capped.get_n_leaves() <= 3
    assert shape_of(clone(capped.best_estimator_).fit(X, y)) == shape_of(capped.best_estimator_)


def test_the_pruning_path_is_in_shares_of_errors():
    X, y = random_table(3, 200)
    model = LookaheadTreeClassifier().fit(X, y)
    errors = model.cost_complexity_pruning_path(X, y).impurities
    assert errors[[0, -1]] == pytest.approx([1 - model.score(X, y), 0.5])


@pytest.mark.parametrize(
    "setting",
    [{"max_depth": None}, {"max_depth": 13}, {"effort": 0}, {"effort": "max"}, {"time_limit": -1}],
)
def test_a_bad_argument_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        LookaheadTreeClassifier(**setting).fit([[0], [1]], [0, 1])
