import inspect
import pickle
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
import sklearn.ensemble
import sklearn.tree

import whytree
from tests.support import column, random_table
from whytree import DecisionTreeClassifier, to_sklearn


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize("family", ["DecisionTree", "RandomForest", "LookaheadTree"])
def test_it_is_scikit_learns_own_class_with_the_same_answers(family, n_classes):
    X, y = random_table(0, 200, n_classes)
    X, kind = X[["real", "tenths"]].round(3), "Classifier" if n_classes else "Regressor"
    model = getattr(whytree, family + kind)().fit(X, y)
    with warnings.catch_warnings(action="error"):
        theirs = pickle.loads(pickle.dumps(to_sklearn(model)))
    assert type(theirs).__module__.startswith("sklearn.")
    rows = pd.concat([X, X.round(2) + 0.05]).round(3)
    for method in "apply", "predict_proba" if n_classes else "predict":
        np.testing.assert_allclose(
            getattr(theirs, method)(rows), getattr(model, method)(rows), atol=1e-12
        )
    np.testing.assert_allclose(theirs.feature_importances_, model.feature_importances_, atol=1e-9)
    assert theirs.score(X, y) == pytest.approx(model.score(X, y), abs=0.011)
    assert "feature_" in sklearn.tree.export_text(getattr(theirs, "estimators_", [theirs])[0])


def forest_of(kind, weights=None, **settings):
    X, y = random_table(0, 200, 2 * (kind == "Classifier"), blanks=0)
    X = X[["real", "tenths"]].round(3)
    return getattr(whytree, f"RandomForest{kind}")(30, **settings).fit(X, y, weights), X, y


def fitted_attributes(estimator):
    members = inspect.getmembers(estimator)
    return {name for name, _ in members if name.endswith("_") and not name.startswith("_")}


@pytest.mark.parametrize("kind", ["Classifier", "Regressor"])
@pytest.mark.parametrize(
    "settings",
    [{}, {"bootstrap": False}, {"oob_score": True, "max_samples": 0.5, "max_features": 1}],
)
def test_a_forest_has_all_that_scikit_learns_own_has(kind, settings):
    model, X, y = forest_of(kind, **settings)
    theirs = to_sklearn(model)
    own = getattr(sklearn.ensemble, f"RandomForest{kind}")(30, **settings).fit(X, y)
    assert theirs.get_params() == own.get_params()
    for ours, other in (theirs, own), (theirs.estimators_[0], own.estimators_[0]):
        assert fitted_attributes(ours) >= fitted_attributes(other)
        assert vars(ours).keys() >= vars(other).keys()
    assert theirs.estimators_[0].max_features_ == own.estimators_[0].max_features_
    assert theirs.decision_path(X)[0].shape[0] == len(X) and "Forest" in theirs._repr_html_()
    for name in fitted_attributes(own) & {
        "oob_score_",
        "oob_prediction_",
        "oob_decision_function_",
    }:
        np.testing.assert_array_equal(getattr(theirs, name), getattr(model, name))

    for tree, rows in zip(theirs.estimators_, theirs.estimators_samples_, strict=True):
        drawn = np.bincount(tree.apply(X.to_numpy()[rows]), minlength=tree.tree_.node_count)
        is_leaf = tree.tree_.children_left < 0
        assert drawn[is_leaf].tolist() == tree.tree_.weighted_n_node_samples[is_leaf].tolist()
    refitted = theirs.set_params(random_state=0).fit(X, y).estimators_samples_
    assert np.array_equal(refitted, own.set_params(random_state=0).fit(X, y).estimators_samples_)


def test_draws_that_are_not_known_are_never_made_up():
    weighted = to_sklearn(forest_of("Classifier", np.arange(1, 201))[0])
    unseeded = to_sklearn(pickle.loads(pickle.dumps(forest_of("Classifier")[0])))
    pickled = pickle.dumps(to_sklearn(forest_of("Classifier")[0]))
    assert b"whytree." not in pickled
    for forest in weighted, unseeded, pickle.loads(pickled):
        with pytest.raises(AttributeError, match="are not known"):
            _ = forest.estimators_samples_
        assert "Forest" in forest._repr_html_()


def test_it_keeps_constraints_that_were_given_by_name():
    model, X, _ = forest_of("Regressor", monotonic_cst={"tenths": 1}, criterion="absolute_error")
    theirs = to_sklearn(model)
    assert (theirs.monotonic_cst, theirs.criterion) == ([0, 1], "absolute_error")
    np.testing.assert_allclose(theirs.predict(X), model.predict(X))


def test_it_warns_where_float32_would_move_a_row():
    X = column(1_700_000_001, 1_700_000_002)
    model = DecisionTreeClassifier().fit(X, [0, 1])
    with pytest.warns(UserWarning, match="too coarse for some cuts of 'x'"):
        to_sklearn(model)
    with pytest.warns(UserWarning, match="moves 1 of these rows"):
        assert np.sum(to_sklearn(model, X).predict(X) != [0, 1]) == 1


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (
            lambda X, y: DecisionTreeClassifier().fit(X.assign(word=y.map(str)), y),
            "not numbers: 'word'",
        ),
        (lambda X, y: whytree.ID3Classifier().fit(X, y), "every branch"),
        (lambda X, y: whytree.BoostedTreesClassifier(1).fit(X, y), "boosting"),
        (
            lambda X, y: whytree.decide(DecisionTreeClassifier().fit(X, y), positive=1, cost=2),
            "cut-off",
        ),
    ],
)
def test_what_it_cannot_carry_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        to_sklearn(make(column(1.5, 2.5), pd.Series([0, 1])))


def test_a_model_of_an_array_can_be_given_names():
    X, y = np.arange(8.0)[:, np.newaxis], [0] * 4 + [1] * 4
    model, names = DecisionTreeClassifier().fit(X, y), {"feature_names": ["age"]}
    assert list(whytree.export_dict(model, **names)) == ["age"]
    assert whytree.rules(model, X, y, **names)["rule"].tolist() == ["age <= 3.5", "age > 3.5"]
    assert "age?" in whytree.draw(model, X=X, y=y, **names)._repr_svg_()


@pytest.mark.parametrize("learner", [DecisionTreeClassifier, whytree.BoostedTreesClassifier])
def test_serving_one_row_loads_nothing_for_pictures_pages_or_sql(learner, tmp_path):
    X, y = random_table(0, 2000, times=False)
    whytree.save(model := learner().fit(X.iloc[:, :3], y), tmp_path / "m.json")
    row = {"real": 0.5, "tenths": None, "word": "a"}
    answer = f"whytree.load(sys.argv[1]).predict({row})"
    code = f"import sys, whytree; print(*{answer}, *sys.modules, sep='|')"
    said = subprocess.check_output([sys.executable, "-c", code, tmp_path / "m.json"], text=True)
    prediction, *modules = said.strip().split("|")
    assert [prediction] == model.predict(row).tolist()
    heavy = {"matplotlib", "jinja2", "starlette", "uvicorn", "sqlglot", "sklearn.metrics"}
    assert heavy.isdisjoint(modules)
