"""The estimators among scikit-learn's tools."""

import joblib
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

import whytree
from tests.support import LEARNERS, column, random_table
from whytree import C45Classifier, DecisionTreeClassifier, DecisionTreeRegressor, TunedTreeCV

ESTIMATORS = [learner() for learner in (*LEARNERS.values(), whytree.LookaheadTreeRegressor)]
ESTIMATORS += [
    TunedTreeCV(tree(), cv=3) for tree in (DecisionTreeClassifier, DecisionTreeRegressor)
]
ESTIMATORS += [
    DecisionTreeClassifier(max_bins=255),
    DecisionTreeRegressor(max_bins=255),
    whytree.RandomForestClassifier(5),
    whytree.RandomForestRegressor(5, max_bins=32),
    whytree.BoostedTreesClassifier(20, min_samples_leaf=1),
    whytree.BoostedTreesRegressor(20, min_samples_leaf=1),
    whytree.BoostedTreesClassifier(),
    whytree.BoostedTreesRegressor(),
    DecisionTreeClassifier(shrinkage=5),
    whytree.DistilledTreeClassifier(),
    whytree.DistilledTreeRegressor(),
    whytree.ConditionalTreeClassifier(),
    whytree.ConditionalTreeRegressor(),
    whytree.RuleSetClassifier(min_lift=1),
]


def expected_failures(estimator):
    counts_rows = getattr(estimator, "bootstrap", 0) or getattr(estimator, "shrinkage", 0)
    if not counts_rows and not {"teacher", "max_rules"} & vars(estimator).keys():
        return {}
    checks = [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")]
    return dict.fromkeys(
        checks, "a row of weight 2 is drawn or counted as one, and two copies apart"
    )


@parametrize_with_checks(ESTIMATORS, expected_failed_checks=expected_failures)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_column_names_are_checked(estimator):
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_grid_search_over_a_pipeline_with_text(backend):
    X, y = random_table(0, 300)
    keep = ColumnTransformer([("keep", "passthrough", ["real", "word"])]).set_output(
        transform="pandas"
    )
    pipeline = make_pipeline(keep, DecisionTreeClassifier(n_jobs=2))
    search = GridSearchCV(
        pipeline, {"decisiontreeclassifier__max_depth": [1, 3]}, error_score="raise"
    )
    serial = clone(search).fit(X, y).cv_results_["mean_test_score"]
    with joblib.parallel_config(backend=backend):
        search.set_params(n_jobs=2).fit(X, y)
    assert np.array_equal(search.cv_results_["mean_test_score"], serial)
    assert serial.min() > 0.6


def test_functions_take_a_fitted_search_and_name_the_remedy_for_anything_else():
    X, y = random_table(0)
    search = GridSearchCV(DecisionTreeClassifier(), {"max_depth": [1]})
    with pytest.raises(NotFittedError):
        whytree.export_text(search)
    assert whytree.export_text(search.fit(X, y)) == whytree.export_text(search.best_estimator_)
    with pytest.raises(TypeError, match="Fit a tree on the table itself"):
        whytree.export_text(make_pipeline(search))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("criterion", "gain"),
        ("max_depth", 0),
        ("max_depth", 2.5),
        ("min_samples_split", 1),
        ("min_samples_leaf", 0),
        ("min_samples_leaf", 2.0),
        ("min_weight_fraction_leaf", 0.6),
        ("min_impurity_decrease", -1),
        ("ccp_alpha", np.nan),
        ("n_jobs", 0),
        ("class_weight", "even"),
        ("class_weight", {0: -1}),
        ("class_weight", {"zero": 2}),
        ("categorical_features", "x"),
        ("categorical_features", [3]),
        ("categorical_features", [True, False]),
        ("confidence", 0.6),
        ("variant", "r8"),
        ("min_cases", 0),
    ],
)
def test_a_bad_argument_is_named(name, value):
    learner = (
        DecisionTreeClassifier if name in DecisionTreeClassifier().get_params() else C45Classifier
    )
    with pytest.raises(ValueError, match=name):
        learner(**{name: value}).fit(column(1, 2), [0, 1])


def test_a_failed_refit_leaves_the_fitted_tree_whole():
    model = DecisionTreeClassifier().fit(column(1, 2), [0, 1])
    with pytest.raises(ValueError, match="missing"):
        model.fit([[1, 2], [3, 4]], [0, None])
    assert model.predict(column(1, 2)).tolist() == [0, 1]


def test_the_tree_view_is_read_only():
    tree = DecisionTreeClassifier().fit(column(1, 2), [0, 1]).tree_
    for array in (tree.value, tree.threshold, tree.children_left):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1


def test_every_public_name_can_be_imported():
    assert sorted(whytree._HOMES) == sorted(whytree.__all__)
    assert all(getattr(whytree, name).__doc__ for name in whytree.__all__)
