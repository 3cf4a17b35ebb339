"""The twin of every sparse kernel is the dense one."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone, is_classifier

import whytree
from tests.support import assert_same_trees
from whytree import (
    BoostedTreesClassifier,
    BoostedTreesRegressor,
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
    WhytreeError,
)

MODELS = [
    DecisionTreeClassifier(),
    DecisionTreeClassifier(criterion="entropy", min_samples_leaf=3, class_weight="balanced"),
    DecisionTreeClassifier(max_features=2, random_state=0, n_jobs=2),
    DecisionTreeClassifier(splitter="random", random_state=0),
    DecisionTreeClassifier(max_bins=8),
    DecisionTreeRegressor(max_leaf_nodes=12),
    DecisionTreeRegressor(criterion="poisson", min_weight_fraction_leaf=0.02),
    DecisionTreeRegressor(criterion="absolute_error"),
    DecisionTreeRegressor(monotonic_cst=[1, -1] + [0] * 10),
    RandomForestClassifier(4, random_state=0),
    RandomForestRegressor(4, random_state=0, max_samples=0.5),
    BoostedTreesClassifier(n_estimators=4, min_samples_leaf=5, max_bins=7, random_state=0),
    BoostedTreesRegressor(n_estimators=4, subsample=0.7, max_features=0.5, random_state=0),
    BoostedTreesRegressor(
        n_estimators=4, monotonic_cst=[0] * 11 + [1], early_stopping=True, random_state=0
    ),
]


def table(seed, n_classes, n_rows=300):
    """Counts, fractions, negative values and blanks, in columns from empty to full."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 12))
    X[:, ::3] = np.ceil(abs(X[:, ::3]) * 2)
    X[:, 1::3] = X[:, 1::3].round() + 0.0
    X[rng.random(X.shape) < 0.05 * (seed % 2)] = np.nan
    X[rng.random(X.shape) > rng.permutation(np.linspace(0, 1, 12) ** 2)] = 0
    y = np.exp((np.nan_to_num(X) @ rng.normal(size=12) + rng.normal(size=n_rows)) / 4)
    return X, (y.argsort().argsort() * n_classes // n_rows if n_classes else y)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("model", MODELS, ids=range(len(MODELS)))
def test_the_trees_are_those_of_the_dense_table(model, seed):
    X, y = table(seed, (2 + seed % 3) * is_classifier(model))
    weights = np.random.default_rng(seed).integers(0, 4, len(y)) if seed > 2 else None
    dense, own = (clone(model).fit(each, y, weights) for each in (X, sparse.csr_array(X)))
    assert_same_trees(own, dense)
    np.testing.assert_array_equal(own.apply(sparse.csc_array(X)), dense.apply(X))
    np.testing.assert_allclose(own.predict(sparse.coo_array(X)), dense.predict(X))


def test_splits_that_gain_nothing_halve_a_sparse_node_too():
    X = np.repeat(np.arange(-30.0, 30), 2)[:, np.newaxis]
    y = np.arange(120) % 2
    own, dense = (DecisionTreeClassifier().fit(each, y) for each in (sparse.csr_array(X), X))
    assert_same_trees(own, dense)
    assert own.get_depth() < 30


def in_halves(X):
    """Each cell twice, out of order, and some zeros."""
    cells = sparse.coo_array(X)
    rows, columns = (np.r_[each, each[::-1], 0, 1] for each in cells.coords)
    return sparse.coo_array(
        (np.r_[cells.data, cells.data[::-1], 0, 0] / 2, (rows, columns)), X.shape
    )


def unsorted_with_long_indices(X):
    cells = in_halves(X)
    order = cells.coords[0].argsort(kind="stable")
    rows = sparse.csr_array(X.shape)
    rows.data, rows.indices = cells.data[order], cells.coords[1][order].astype(np.int64)
    rows.indptr = cells.coords[0][order].searchsorted(np.arange(len(X) + 1)).astype(np.int64)
    return rows


FORMS = [
    sparse.csr_matrix,
    sparse.csc_matrix,
    sparse.coo_matrix,
    sparse.csc_array,
    sparse.lil_array,
]


@pytest.mark.parametrize("form", [*FORMS, in_halves, unsorted_with_long_indices])
@pytest.mark.parametrize("model", [MODELS[0], MODELS[9], MODELS[11]], ids=range(3))
def test_every_form_gives_the_same_and_is_left_as_it_was(model, form):
    X, y = table(1, 2)
    given, before = form(X), form(X)
    assert_same_trees(clone(model).fit(given, y), clone(model).fit(X, y))
    if given.format != "lil":
        np.testing.assert_array_equal(given.data, before.data)


@pytest.mark.parametrize("dtype", [bool, np.int8, np.float32])
def test_every_type_of_cell(dtype):
    X, y = table(0, 3)
    X = X.astype(dtype)
    assert_same_trees(*(DecisionTreeClassifier().fit(e, y) for e in (sparse.csr_array(X), 1 * X)))


@pytest.mark.parametrize("model", [MODELS[0], MODELS[9], MODELS[11]], ids=range(3))
def test_a_table_of_80_gigabytes_if_dense(model, tmp_path):
    rng, n_rows = np.random.default_rng(0), 200_000
    y = rng.integers(0, 2, n_rows)
    X = sparse.csr_array((np.ones(n_rows), (np.arange(n_rows), y * 49_999)), (n_rows, 50_000))
    tracemalloc.start()
    model = clone(model).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1e8 and model.score(X, y) == 1
    assert whytree.evaluate(model, X[:50_000], y[:50_000]).scores["value"]["accuracy"] == 1
    with pytest.raises(WhytreeError, match="made dense"):
        whytree.C45Classifier().fit(X, y)


@pytest.mark.filterwarnings("ignore::whytree.Finding")
@pytest.mark.parametrize(
    "use",
    [
        lambda model, X, y: whytree.evaluate(model, X, y),
        lambda model, X, y: whytree.rules(model, X, y),
        lambda model, X, y: whytree.explain(model, X),
        lambda model, X, y: whytree.shap_values(model, X).values.tolist(),
        lambda model, X, y: whytree.export_text(whytree.prune(model, X, y)),
        lambda model, X, y: whytree.split_scores(model, X, y),
        lambda model, X, y: whytree.decide(model, X, y, positive=1, flag_share=0.3).threshold_,
        lambda model, X, y: whytree.export_text(whytree.edit(model, X, y).collapse(1).model),
        lambda model, X, y: whytree.export_text(whytree.TunedTreeCV(model).fit(X, y)),
        lambda model, X, y: whytree.monitor(model, X, reference=X).verdict,
        lambda model, X, y: whytree.report(model, X, y, "report.html") and None,
        lambda model, X, y: bool(whytree.draw(model, X=X, y=y)),
        lambda model, X, y: model.decision_path(X).toarray().tolist(),
        lambda model, X, y: model.cost_complexity_pruning_path(X, y).ccp_alphas.round(9),
    ],
)
def test_what_takes_rows_takes_them_sparse(use, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    X, y = table(1, 2)
    own, dense = (
        use(DecisionTreeClassifier(max_depth=3).fit(each, y), each, y)
        for each in (sparse.csr_array(X), X)
    )
    assert str(own) == str(dense)
