"""CART inside scikit-learn's ensembles and inspection tools."""

import numpy as np
import pytest
import sklearn.tree
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier
from sklearn.feature_selection import RFE
from sklearn.inspection import partial_dependence, permutation_importance

import whytree
from whytree import DecisionTreeClassifier

X, y = make_classification(1500, 6, n_informative=4, n_redundant=0, flip_y=0.2, random_state=1)
X = X.astype("f4")

USES = {
    "bagging": lambda t: BaggingClassifier(t, 4, random_state=0).fit(X, y).predict_proba(X).mean(0),
    "boosting": lambda t: AdaBoostClassifier(t, n_estimators=5).fit(X, y).estimator_errors_,
    "elimination": lambda t: RFE(t, n_features_to_select=2).fit(X, y).ranking_,
    "calibration": lambda t: CalibratedClassifierCV(t, cv=3).fit(X, y).predict_proba(X),
    "permutation": lambda t: permutation_importance(t.fit(X, y), X, y, random_state=0).importances,
    "dependence": lambda t: partial_dependence(t.fit(X, y), X, [0, 1], grid_resolution=5).average,
    "logarithms": lambda t: t.fit(X, y, check_input=False).predict_log_proba(X),
}


@pytest.mark.parametrize("use", USES)
def test_the_same_result_as_with_scikit_learns_tree(use):
    ours, theirs = (
        USES[use](kind(max_depth=3, min_samples_leaf=30))
        for kind in (DecisionTreeClassifier, sklearn.tree.DecisionTreeClassifier)
    )
    np.testing.assert_allclose(ours, theirs, atol=1e-9)


@pytest.mark.parametrize("name", ["DecisionTreeClassifier", "DecisionTreeRegressor"])
def test_every_argument_and_attribute_of_scikit_learns_tree_is_there(name):
    ours, theirs = getattr(whytree, name)(), getattr(sklearn.tree, name)()
    # From 1.10 scikit-learn has this argument too. It is off by default there, and ours stays on.
    expected = theirs.get_params() | {"categorical_features": "from_dtype"}
    assert ours.get_params().items() >= expected.items()
    ours.fit(X, y), theirs.fit(X, y)
    public = {a for a in dir(theirs) if not a.startswith(("_", "set_"))}
    assert {a for a in public if not hasattr(ours, a)} <= {"class_weight"}  # a regressor's is None
