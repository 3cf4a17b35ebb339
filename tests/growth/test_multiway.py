"""ID3 and C4.5 against the textbooks, Weka's J48, and a slow twin."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import whytree
from tests.growth.naive_j48 import NaiveJ48
from tests.support import (
    CLASSIFIERS,
    column,
    example,
    random_table,
    reference,
    shape_of,
    shared,
    shared_table,
)
from whytree import C45Classifier, ID3Classifier, export_dict, export_text, split_scores
from whytree._growth.multiway import grower as multiway
from whytree._model.conditions import Interval, walk

J48_CASES = [
    "play_zh",
    "play_en",
    "loan_train",
    "loan_test",
    "watermelon_2",
    "watermelon_2_alpha",
    "watermelon_3",
    "weather_numeric",
    "contact_lenses",
    "iris",
    "diabetes",
    "credit_g",
    "vote",
    "labor",
    "soybean",
    "titanic",
    "adult",
    "watermelon_2_with_id",
    "titanic_all_columns",
    "credit_g_first_10",
]


def j48_leaves(printed):
    """Each leaf of J48's printout that has weight, as its path and that weight."""
    path, leaves = [], {}
    for line in printed.split("\n"):
        depth = len(re.match(r"(\|   )*", line)[0]) // 4
        test, weight = re.fullmatch(
            r"(.*?)(?:: [^:]* \(([\d.]+)[/\d.]*\))?", line[4 * depth :]
        ).groups()
        path[depth:] = [test] if test else []
        if weight:
            leaves[tuple(path)] = float(weight)
    return leaves


def our_leaves(model):
    fitted, path, leaves = model._model, [], {}
    for node, depth, test, _ in walk(fitted.tree):
        if fitted.tree.is_other[node]:
            continue
        if isinstance(test, Interval):
            sign, cut = ("<=", test.high) if test.low is None else (">", test.low)
            path[depth - 1 :] = [f"{fitted.schema[test.column].name} {sign} {round(cut, 6):.12g}"]
        elif test:
            source = fitted.schema[test.column]
            path[depth - 1 :] = [f"{source.name} = {source.categories[min(test.codes)]}"]
        if fitted.tree.is_leaf[node]:
            leaves[tuple(path)] = fitted.tree.weight[node]
    return leaves


@pytest.mark.parametrize("mode", ["pruned", "unpruned"])
@pytest.mark.parametrize("name", J48_CASES)
def test_the_same_tree_as_j48(name, mode):
    case = reference("j48")["tables"][name]
    text_columns = dict.fromkeys([*case["categorical"], case["target"]], str)
    table = pd.read_csv(
        shared(f"data/{case['file']}"), dtype=text_columns, keep_default_na=False, na_values=[""]
    ).head(case["rows"])
    X, y, expected = table[case["features"]].copy(), table[case["target"]], case[mode]
    for feature in case["categorical"]:
        X[feature] = pd.Categorical(X[feature], X[feature].dropna().unique())
    model = C45Classifier(pruned=mode == "pruned").fit(X, y)

    assert model.get_n_leaves() == expected["leaves_nonempty"]
    ours, theirs = our_leaves(model), j48_leaves(expected["tree"])
    assert ours.keys() <= theirs.keys()
    assert {path: ours.get(path, 0) for path in theirs} == pytest.approx(theirs, abs=0.0051)
    if "proba" in expected:
        order = [list(model.classes_).index(label) for label in case["classes"]]
        np.testing.assert_allclose(model.predict_proba(X)[:, order], expected["proba"], atol=1e-4)


@pytest.mark.parametrize("seed", range(40))
def test_j48_equals_its_slow_twin(seed, monkeypatch):
    monkeypatch.setattr(multiway, "_BATCH_CELLS", 50 if seed % 2 else 10**6)
    X, y = random_table(seed, 90, 2 + seed % 3, blanks=0.1 * (seed % 4), times=False)
    settings = {"min_cases": 1 + seed % 2, "confidence": [0.25, 0.5, 0.1][seed % 3]}
    is_pruned, raising = seed % 5 > 0, seed % 7 > 0
    model = C45Classifier(pruned=is_pruned, subtree_raising=raising, **settings).fit(X, y)
    sample = model._model.sample(X, y)
    settings["confidence"] *= is_pruned
    twin = NaiveJ48(
        sample.matrix, sample.schema.n_categories, sample.y, raising=raising, **settings
    )
    assert model.get_n_leaves() == sum(leaf.sums.sum() > 0 for leaf in twin.leaves(twin.root))
    shuffled = X.apply(lambda cells: cells.sample(frac=1, random_state=len(cells.name)).array)
    for rows in (X, shuffled):
        expected = [twin.proba(row) for row in model._model.encode(rows)]
        np.testing.assert_allclose(model.predict_proba(rows), expected, atol=1e-9)


@pytest.mark.parametrize("learner", [ID3Classifier, C45Classifier])
def test_rows_without_weight_are_absent_from_the_working(learner):
    X, y = random_table(0, times=False)
    weights = np.arange(len(y)) % 4 > 0
    model, alone = learner().fit(X, y, weights), learner().fit(X[weights], y[weights])
    found = whytree.split_scores(model, X, y, sample_weight=weights)
    expected = whytree.split_scores(alone, X[weights], y[weights])
    pd.testing.assert_frame_equal(found.select_dtypes("number"), expected.select_dtypes("number"))


def test_the_weather_tree():
    X, y = example("weather")
    expected = {
        "outlook": {
            "overcast": "yes",
            "rainy": {"wind": {"strong": "no", "weak": "yes"}},
            "sunny": {"humidity": {"high": "no", "normal": "yes"}},
        }
    }
    for name in ("id3", "j48", "textbook"):
        model = CLASSIFIERS[name]().fit(X, y)
        assert (export_dict(model), model.get_n_leaves(), model.get_depth()) == (expected, 5, 2)


@pytest.mark.parametrize(
    "name", ["watermelon_2", "watermelon_3", "play_zh", "play_en", "loan_train"]
)
def test_id3_grows_the_textbook_tree(name):
    X, y = shared_table(name)
    # The reference gives a class tie to the class that appears first.
    labels = list(y.astype(str).unique())
    model = ID3Classifier().fit(X, y.astype(str).map(labels.index))

    def named(tree):
        return {k: named(v) for k, v in tree.items()} if isinstance(tree, dict) else labels[tree]

    assert named(export_dict(model)) == reference("textbook")[name]["id3_tree"]


def test_blanks_are_shared_out_as_in_the_textbook():
    expected = reference("textbook")["watermelon_2_alpha"]
    X, y = shared_table("watermelon_2_alpha")
    tree = ID3Classifier().fit(X, y).tree_
    weights = tree.weighted_n_node_samples[tree.children(0)]
    assert X.columns[tree.feature[0]] == expected["root"]
    by_value = [
        expected["branch_weight"][value][0] for value in sorted(X["纹理"].dropna().unique())
    ]
    assert weights == pytest.approx([*by_value, 0], abs=1e-6)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("learner", ["id3", "gini", "textbook"])
def test_each_split_is_the_one_that_its_published_figures_pick(learner, seed):
    X, y = random_table(seed, 40, 3, times=False)
    model = ID3Classifier(criterion="gini") if learner == "gini" else CLASSIFIERS[learner]()
    for node in np.flatnonzero(model.fit(X, y).tree_.feature >= 0):
        scores = split_scores(model, X, y, node).dropna(subset="gain")
        merit = scores["gini_gain" if learner == "gini" else "gain"]
        if learner == "textbook":
            merit = scores["gain_ratio"][merit >= merit.mean() - 1e-12]
        assert scores["chosen"].idxmax() == (merit >= merit.max() - 1e-11).idxmax()


@pytest.mark.parametrize("learner", ["id3", "j48", "textbook"])
def test_a_weight_counts_as_cases_and_row_order_does_not_matter(learner):
    X, y = random_table(3, 150, 3)
    weights = np.random.default_rng(0).integers(0, 4, 150)
    copies = np.random.default_rng(0).permutation(np.repeat(np.arange(150), weights))
    weighted = CLASSIFIERS[learner]().fit(X, y, weights)
    repeated = CLASSIFIERS[learner]().fit(X.iloc[copies], y.iloc[copies])
    assert shape_of(weighted) == shape_of(repeated)
    assert weighted.tree_.n_node_samples[0] == np.count_nonzero(weights)


def test_weights_that_add_up_to_one_are_shares():
    X, y = example("weather")
    expected = shape_of(ID3Classifier().fit(X, y))
    assert shape_of(ID3Classifier().fit(X, y, np.full(14, 1 / 14))) == expected


def test_id3_needs_a_gain_above_min_gain():
    assert (
        ID3Classifier()
        .fit([["a", "a"], ["a", "b"], ["b", "a"], ["b", "b"]], [0, 1, 1, 0])
        .get_depth()
        == 0
    )
    assert [
        ID3Classifier(min_gain=g).fit(*example("weather")).get_depth() for g in (0.24, 0.25)
    ] == [2, 0]


def test_id3_warns_of_integer_codes():
    X, y = example("loan_train")
    with pytest.warns(UserWarning, match='categorical_features="all"'):
        ID3Classifier().fit(X, y)


def test_an_unseen_value_gets_its_nodes_own_distribution():
    model = ID3Classifier().fit(column("a", "a", "b", "b", "b"), [0, 0, 1, 1, 1])
    assert model.predict_proba({"x": "new"}).tolist() == [[0.4, 0.6]]
    assert (model.get_n_leaves(), model.apply({"x": "new"}).tolist()) == (2, [3])
    assert "other" not in export_text(model)
    with pytest.raises(AttributeError, match="multiway"):
        model.tree_.children_left  # noqa: B018


@pytest.mark.parametrize("ccp_alpha", [0, 0.02])
def test_a_spread_row_is_counted_in_the_leaf_that_apply_gives(ccp_alpha):
    X, y = random_table(2, 200, blanks=0.3)
    model = ID3Classifier(ccp_alpha=ccp_alpha).fit(X, y)
    tree, counts = model.tree_, Counter(model.apply(X))
    leaves = np.flatnonzero(tree.feature < 0)
    assert tree.n_node_samples[leaves].tolist() == [counts[leaf] for leaf in leaves]
    shares = model._model.router.visits(model._model.encode(X)).toarray()[:, leaves]
    assert np.array_equal(model.apply(X), leaves[shares.round(10).argmax(axis=1)])
    assert shares.sum(axis=0) == pytest.approx(tree.weighted_n_node_samples[leaves])
