import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import brier_score_loss
from sklearn.model_selection import KFold

import whytree
from tests.support import column, fitted_on_random, probing_rows, random_table, shape_of
from whytree import DecisionTreeClassifier, DecisionTreeRegressor, TunedTreeCV


def naive_estimate(tree, node, shrinkage):
    if (parent := tree.parent[node]) < 0:
        return tree.value[0]
    step = tree.value[node] - tree.value[parent]
    return naive_estimate(tree, parent, shrinkage) + step / (1 + shrinkage / tree.rows[parent])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("learner", ["cart", "regressor"])
def test_estimates_follow_the_formula_and_nothing_else_changes(learner, seed):
    settings = {"max_bins": 16} if seed == 3 else {"ccp_alpha": 0.004 * seed}
    raw, X, _ = fitted_on_random(learner, seed, **settings)
    model, _, _ = fitted_on_random(learner, seed, shrinkage=7.5, **settings)
    tree = raw._model.tree
    expected = [naive_estimate(tree, node, 7.5) for node in range(len(tree))]
    np.testing.assert_allclose(model._model.tree.value, expected, atol=1e-12)
    assert shape_of(model) == shape_of(raw)
    assert np.array_equal(model._model.tree.tally, tree.tally)
    rows, code = probing_rows(model, X), {}
    exec(whytree.export_python(model), code)
    assert list(map(code["predict"], rows.to_dict("records"))) == model.predict(rows).tolist()


def test_the_estimate_stands_beside_the_real_figure():
    X = column(*range(10))
    model = DecisionTreeClassifier(shrinkage=10).fit(X, ["a"] * 8 + ["b"] * 2)
    assert "class: b (2 rows, 100% b, estimate 60%)" in whytree.export_text(model)
    assert "estimate 60%" in str(whytree.explain(model, column(9))[0])
    assert "estimate 60%" in whytree.export_graphviz(model)
    rules = whytree.rules(model)
    assert (rules["rate"].tolist(), rules["estimate"].round(9).tolist()) == ([1, 1], [0.9, 0.6])
    model = DecisionTreeRegressor(shrinkage=10).fit(X, [0] * 8 + [10] * 2)
    assert "value: 6 (2 rows, mean 10)" in whytree.export_text(model)


@pytest.mark.parametrize("seed", range(8))
def test_monotonic_constraints_still_hold(seed):
    rng = np.random.default_rng(seed)
    X = rng.random((300, 3))
    y = X[:, 0] * np.sin(9 * X[:, 1]) ** 2 + rng.normal(0, 0.3, 300)
    model = DecisionTreeRegressor(monotonic_cst=[1, 0, 0], shrinkage=10.0 ** (seed % 4)).fit(X, y)
    sweeps = np.repeat(X[:, np.newaxis], 60, axis=1)
    sweeps[..., 0] = np.linspace(0, 1, 60)
    assert np.diff(model.predict(sweeps.reshape(-1, 3)).reshape(300, 60)).min() >= -1e-12


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_tuning_scores_equal_those_of_a_refit(n_classes):
    X, y = random_table(1, 200, n_classes)
    base = DecisionTreeClassifier() if n_classes else DecisionTreeRegressor()
    scoring, folds = "neg_brier_score" if n_classes else "neg_mean_squared_error", KFold(3)
    grid = {"shrinkage": [0, 20], "ccp_alpha": [0, 0.01], "min_samples_leaf": [1, 9]}
    search = TunedTreeCV(base, folds, scoring, "best", param_grid=grid).fit(X, y)
    train, test = next(folds.split(X))
    results = search.cv_results_
    for params, found in zip(results["params"], results["split0_test_score"], strict=True):
        model = clone(base).set_params(**params).fit(X.iloc[train], y[train])
        if n_classes:
            shares = model.predict_proba(X.iloc[test]).T
            error = sum(map(brier_score_loss, (y[test] == c for c in model.classes_), shares))
            error /= 2 if n_classes == 2 else 1
        else:
            error = np.mean((model.predict(X.iloc[test]) - y[test]) ** 2)
        assert found == pytest.approx(-error)
    assert search.best_params_["shrinkage"] == 20
    again = clone(base).set_params(**search.best_params_).fit(X, y)
    np.testing.assert_allclose(search.tree_.value, again.tree_.value)


def test_auto_stands_for_the_automatic_values():
    X, y = random_table(0)
    search = TunedTreeCV(DecisionTreeClassifier(), param_grid={"shrinkage": "auto"}).fit(X, y)
    assert len(set(search.cv_results_["param_shrinkage"])) > 3
    with pytest.raises(ValueError, match="no automatic values for criterion"):
        search.set_params(param_grid={"criterion": "auto"}).fit(X, y)


@pytest.mark.parametrize("shrinkage", [-1, "much", None, np.nan])
def test_a_bad_value_is_refused(shrinkage):
    with pytest.raises((ValueError, TypeError), match="shrinkage"):
        DecisionTreeClassifier(shrinkage=shrinkage).fit([[0], [1]], [0, 1])
