import numpy as np
import pandas as pd
import pytest
from sklearn import tree as sklearn_tree

import whytree
from tests.support import assert_same_partition, need_sound_sklearn


def table(n_rows=400):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(n_rows, 3)).round(2), columns=["a", "b", "c"])
    y = np.digitize(X["a"] + X["b"] + rng.normal(size=n_rows), [-1, 1])
    X.loc[rng.random(n_rows) < 0.2, "a"] = np.nan
    return X, y


@pytest.mark.parametrize(
    "source",
    [
        sklearn_tree.DecisionTreeClassifier(random_state=0),
        sklearn_tree.DecisionTreeClassifier(max_leaf_nodes=30, class_weight="balanced"),
        sklearn_tree.ExtraTreeClassifier(random_state=0),
        sklearn_tree.DecisionTreeRegressor(max_depth=7, criterion="poisson"),
    ],
    ids=repr,
)
def test_predictions_are_identical_even_where_float32_rounds(source, tmp_path):
    need_sound_sklearn()
    X, y = table()
    tree = source.fit(X, y).tree_
    whytree.save(whytree.from_sklearn(source), tmp_path / "model.json")
    model = whytree.load(tmp_path / "model.json")
    paths, probes = source.decision_path(X).tocsc(), [X, X.assign(b=np.nan)]
    cuts = np.concatenate([tree.threshold, model.tree_.threshold])
    for node in np.flatnonzero((tree.feature >= 0) & np.isfinite(tree.threshold)):
        near = cuts[np.isclose(cuts, tree.threshold[node])]
        values = np.concatenate([np.nextafter(near, -np.inf), near, np.nextafter(near, np.inf)])
        rows = X.iloc[[paths[:, node].indices[0]] * len(values)]
        probes.append(rows.assign(**{X.columns[tree.feature[node]]: values}))
    probes = pd.concat(probes)
    assert np.array_equal(model.predict(probes), source.predict(probes))
    assert_same_partition(model.apply(probes), source.apply(probes))


def test_class_weights_are_undone_and_sample_weights_need_the_rows():
    X, y = table()
    source = sklearn_tree.DecisionTreeClassifier(max_depth=3, class_weight={0: 7})

    def real_rates():
        return pd.Series(y == 0).groupby(source.apply(X)).mean().tolist()

    source.fit(X, y)
    assert whytree.rules(whytree.from_sklearn(source), positive=0)["rate"].tolist() == real_rates()
    source.fit(X, y, np.linspace(1, 9, len(y)))
    with pytest.warns(UserWarning, match="estimates"):
        whytree.from_sklearn(source)
    assert (
        whytree.rules(whytree.from_sklearn(source, X, y), positive=0)["rate"].tolist()
        == real_rates()
    )


def test_what_cannot_be_converted():
    with pytest.raises(ValueError, match="a tree of one output"):
        whytree.from_sklearn(sklearn_tree.DecisionTreeRegressor().fit([[1]], [[1, 2]]))
    with pytest.raises(TypeError, match="scikit-learn tree"):
        whytree.from_sklearn(whytree.ID3Classifier())


def with_categories(n_rows=300):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "x": rng.normal(size=n_rows),
            "word": pd.Categorical(rng.choice([*"abcde", None], n_rows)),
            "code": pd.Categorical(rng.integers(100, 150, n_rows)),
        }
    )
    return X, X["x"] + X["word"].isin(["a", "d"]) + X["code"].cat.codes % 3 > 1.5


@pytest.mark.parametrize("name", ["DecisionTreeClassifier", "DecisionTreeRegressor"])
def test_categorical_splits_are_converted(name, tmp_path):
    pytest.importorskip("sklearn", "1.10")
    X, y = with_categories()
    source = getattr(sklearn_tree, name)(categorical_features="from_dtype").fit(X, y)
    whytree.save(whytree.from_sklearn(source, X, y), tmp_path / "model.json")
    model, rng = whytree.load(tmp_path / "model.json"), np.random.default_rng(1)
    probes = pd.DataFrame(
        {
            "x": rng.normal(size=2000),
            "word": rng.choice(np.array([*"abcdez", np.nan], object), 2000),
            "code": rng.choice([*range(95, 150), np.nan], 2000),
        }
    )
    assert set(model.tree_.feature) >= {1, 2}
    assert np.array_equal(model.predict(probes), source.predict(probes))
    assert_same_partition(model.apply(probes), source.apply(probes))


def test_categorical_splits_that_cannot_be_converted():
    pytest.importorskip("sklearn", "1.10")
    X, y = with_categories()
    source = sklearn_tree.DecisionTreeClassifier(categorical_features=["word", "code"])
    with pytest.raises(ValueError, match="None as a category"):
        whytree.from_sklearn(source.fit(X.astype(object).where(X.notna(), None), y))
    with pytest.raises(ValueError, match="splitter='random'"):
        whytree.from_sklearn(source.set_params(splitter="random").fit(X, y))
