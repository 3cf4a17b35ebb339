"""The kernels that read a fitted tree: on any layout of rows, and on arrays that are wrong."""

import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone

import whytree
from tests.support import LEARNERS, fitted_on_random, random_table
from whytree import _engine
from whytree._model.builder import tree_from_arrays
from whytree._model.profile import profiles_of
from whytree._model.router import Router
from whytree._model.row_sketch import RowSketch
from whytree._model.tree import NODE_FIELDS


def chain(depth):
    """Split k sends `x <= k` to a leaf, and all else on to the next split."""
    nodes = np.arange(2 * depth + 1)
    is_split, ones = (nodes % 2 == 0) & (nodes < 2 * depth), np.ones(len(nodes))
    return tree_from_arrays(
        parent=np.maximum((nodes - 1) // 2 * 2, -1),
        feature=np.where(is_split, 0, -1),
        threshold=np.where(is_split, nodes / 2, np.nan),
        weight=np.where(is_split, 1e9, 1.0),
        value=ones[:, np.newaxis],
        **dict.fromkeys(["blank_branch", "saw_blank", "unseen_branch", "impurity"], 0 * ones),
        **{name: [] for name in ("listed_node", "listed_code", "listed_branch")},
    )


def layouts(X):
    frozen = X.copy()
    frozen.flags.writeable = False
    packed = np.zeros(len(X), [("flag", "i1"), ("cells", "f8", X.shape[1])])
    packed["cells"] = X
    backwards, gapped = X[::-1, ::-1].copy()[::-1, ::-1], X.repeat(2, axis=1)[:, ::2]
    others = X.astype("f4"), X.astype(">f8"), np.asfortranarray(X)
    return frozen, packed["cells"], backwards, gapped, *others


@pytest.mark.parametrize("learner", [*LEARNERS.values(), whytree.BoostedTreesClassifier])
def test_every_layout_of_rows_gives_the_same_model_and_answers(learner):
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 40, (600, 3)) / 4, rng.integers(0, 3, 600)
    X[rng.random(X.shape) < 0.1] = np.nan
    weights = rng.integers(0, 3, 1200).astype(float)[::2]
    model = learner(max_depth=5).fit(X, y, weights)
    for rows in layouts(X):
        again = clone(model).fit(rows, y, weights)
        assert again._model.profiles == model._model.profiles
        assert again._model.sketch == model._model.sketch
        assert np.array_equal(again.predict(rows), model.predict(X))


def test_a_trees_arrays_may_be_views_with_gaps():
    model, X, _ = fitted_on_random("id3", 0)
    tree, matrix = model._model.tree, model._model.encode(X)
    gapped = {name: getattr(tree, name).repeat(2, axis=0)[::2] for name in NODE_FIELDS}
    assert np.array_equal(Router(replace(tree, **gapped)).outputs(matrix), model.predict_proba(X))


def test_depth_is_no_limit():
    rows = np.array([[0.0], [49_999.0], [1e9]])
    assert Router(chain(50_000)).leaves(rows)[0].tolist() == [1, 99_999, 100_000]


@pytest.mark.parametrize("seed", range(5))
def test_the_sketch_equals_its_formula(seed):
    rng = np.random.default_rng(seed)
    X = rng.choice(
        [0.0, -0.0, np.nan, -np.nan, 1e300, 0.1, 7.0], (250_000 if seed else 90, 2 + seed)
    )
    sample = whytree.DecisionTreeRegressor()._learner().prepare(X, np.zeros(len(X)))
    with np.errstate(over="ignore"):
        cells = X[:: 1 + (len(X) - 1) // 100_000].astype(np.float32) + np.float32(0)
    cells[np.isnan(cells)] = np.nan
    factors = np.cumprod(np.full(9, 0x9E3779B97F4A7C15, np.uint64))
    hashes = cells.view(np.uint32) @ factors[: X.shape[1]]
    hashes = (hashes ^ hashes >> np.uint64(29)) * factors[-1] >> np.uint64(54)
    added, taken = np.bincount(hashes.astype(int), minlength=1024).reshape(2, -1)
    assert RowSketch.of(sample, np.ones(X.shape[1], bool)).counters == tuple(added - taken)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_avx2_changes_no_profile_and_no_shapley_value(dtype):
    X = np.random.default_rng(0).normal(size=(1001, 5)).round(1).astype(dtype)
    y = X[:, 0] * X[:, 1] + X[:, 2]
    model = whytree.RandomForestRegressor(3, random_state=0).fit(X, y)
    sample, found = model._model.sample(X, y), []
    for is_allowed in (False, True):
        _engine.allow_avx2(is_allowed)
        values = whytree.shap_values(model, X[:70]).values
        found.append((profiles_of(sample, np.ones(5, bool)), values.tolist()))
    assert found[0] == found[1]


@pytest.mark.parametrize("learner", ["cart", "id3"])
@pytest.mark.parametrize(
    "field",
    ["parent", "feature", "blank_branch", "unseen_branch", "listed_node", "listed_branch", "rows"],
)
def test_a_wrong_index_raises_or_leads_to_a_leaf(learner, field):
    model, X, _ = fitted_on_random(learner, 1)
    tree, matrix, rng = model._model.tree, model._model.encode(X), np.random.default_rng(0)
    for wrong in [-(2**62), -2, -1, 0, 1, 2, 9, len(tree), 2**31, 2**32, 2**62] * 5:
        array = getattr(tree, field).copy()
        array[rng.integers(len(array))] = wrong
        try:
            leaves = Router(damaged := replace(tree, **{field: array})).arrive(matrix).leaves
        except ValueError:
            continue
        assert damaged.is_leaf[leaves].all()


def test_wrong_types_and_shapes_are_refused():
    tree, rows = chain(3), np.zeros((4, 1))
    routes, values = _engine.Routes(tree), tree.value
    for call, *arguments in [
        (_engine.Routes, replace(tree, parent=tree.parent.astype("i4"))),
        (_engine.Routes, replace(tree, weight=tree.weight[1:])),
        (_engine.find_stops, None, rows),
        (_engine.find_stops, routes, rows[:, 0]),
        (_engine.find_stops, routes, rows[:, :0]),
        (_engine.find_stops, routes, rows.astype(object)),
        (_engine.add_leaves, routes, rows, values, np.zeros((3, 1))),
        (_engine.add_leaves, routes, rows, values[1:], np.zeros((4, 1))),
        (_engine.blend_leaves, routes, rows, np.array([4]), values),
        (_engine.find_heaviest, routes, rows, np.array([-1]), np.array([0])),
        (_engine.weigh_leaves, routes, rows, np.ones(3)),
        (_engine.layout_fields, np.array([-1, 1])),
        (_engine.profile_columns, rows, np.ones(4), np.array([1]), np.array([0])),
        (_engine.profile_columns, rows, np.zeros(4), np.array([0]), np.array([0])),
        (_engine.sketch_rows, rows, None, (1,)),
        (_engine.collapse_alphas, tree.parent, tree.weight, tree.weight[1:]),
    ]:
        with pytest.raises((TypeError, ValueError)):
            call(*arguments)


def test_a_file_whose_weights_add_up_to_infinity_is_refused(tmp_path):
    whytree.save(fitted_on_random("id3", 0)[0], path := tmp_path / "model.json")
    data = json.loads(path.read_bytes())
    data["model"]["tree"]["weight"] = [1e308] * len(data["model"]["tree"]["weight"])
    path.write_text(json.dumps(data))
    with pytest.raises(ValueError, match="'weight' is not valid"):
        whytree.load(path)


def test_a_pickle_keeps_what_a_file_does_of_each_column(tmp_path):
    model = whytree.RandomForestClassifier(3, random_state=0).fit(*random_table(0))
    whytree.save(model, tmp_path / "model.json")
    loaded, again = whytree.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))
    assert again._model.schema == loaded._model.schema
    assert again._model.profiles == loaded._model.profiles


@pytest.mark.parametrize("low", [5e-324, 1e-300, 1e300, 1.7e308, -np.inf])
@pytest.mark.parametrize("criterion", ["squared_error", "absolute_error", "poisson"])
def test_rows_at_the_edges_of_floats_reach_the_leaves_that_count_them(low, criterion):
    X = np.array([[low], [low * 1.05], [np.inf], [np.nan], [0.0]])
    y, weights = [1e-300, 2e-300, 0, 0, 1e-300], [1e-300, 1, 1e-200, 1e-10, 1]
    for model in (
        whytree.DecisionTreeRegressor(criterion=criterion, max_leaf_nodes=9).fit(X, y, weights),
        whytree.DecisionTreeClassifier().fit(X, [0, 1, 0, 1, 1], weights),
        whytree.DecisionTreeClassifier(criterion="entropy").fit(X, [0, 1, 2, 1, 0], weights),
    ):
        tree = model._model.tree
        counts = np.bincount(model.apply(X), minlength=len(tree))
        assert np.array_equal(counts[tree.is_leaf], tree.rows[tree.is_leaf])
