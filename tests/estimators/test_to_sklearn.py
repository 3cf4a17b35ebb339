import pickle
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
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
def test_serving_one_row_loads_no_compiler_and_nothing_for_pictures_pages_or_sql(learner, tmp_path):
    X, y = random_table(0, 2000, times=False)
    whytree.save(model := learner().fit(X.iloc[:, :3], y), tmp_path / "m.json")
    row = {"real": 0.5, "tenths": None, "word": "a"}
    answer = f"whytree.load(sys.argv[1]).predict({row})"
    code = f"import sys, whytree; print(*{answer}, *sys.modules, sep='|')"
    said = subprocess.check_output([sys.executable, "-c", code, tmp_path / "m.json"], text=True)
    prediction, *modules = said.strip().split("|")
    assert [prediction] == model.predict(row).tolist()
    heavy = {"numba", "matplotlib", "jinja2", "starlette", "uvicorn", "sqlglot", "sklearn.metrics"}
    assert heavy.isdisjoint(modules)
