import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import check_scoring
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit

from tests.support import LEARNERS, random_table, shape_of
from whytree import (
    C45Classifier,
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    TunedTreeCV,
    compare,
    export_text,
)


def own_scorer(model, X, y, sample_weight=None):
    return np.average((model.predict(X) == y) | X["real"].isna(), weights=sample_weight)


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize(
    ("learner", "scoring", "blanks"),
    [
        ("cart", None, 0.1),
        ("cart", "balanced_accuracy", 0.1),
        ("cart", "roc_auc", 0.1),
        ("cart", "f1_macro", 0.1),
        ("cart", own_scorer, 0.1),
        ("id3", None, 0),
        ("id3", "roc_auc", 0.1),
        ("j48", None, 0.1),
        ("regressor", None, 0.1),
        ("regressor", "neg_root_mean_squared_error", 0.1),
        ("regressor", "neg_mean_squared_error", 0),
    ],
)
def test_fold_scores_equal_those_of_a_plain_refit(learner, scoring, blanks, is_weighted):
    X, y = random_table(4, 150, 0 if learner == "regressor" else 2, blanks)
    weights = np.random.default_rng(0).integers(0, 4, 150) if is_weighted else None
    base = LEARNERS[learner]()
    if is_weighted and learner != "regressor":
        base.set_params(class_weight="balanced")
    search = TunedTreeCV(base, KFold(3), scoring).fit(X, y, weights)
    results, scorer = search.cv_results_, check_scoring(base, scoring)

    def of(rows):
        return {"sample_weight": weights[rows]} if is_weighted else {}

    def scored(rows):
        if not is_weighted or learner == "regressor":
            return of(rows)
        counts = y[weights > 0].value_counts()
        return {"sample_weight": (weights / y.map(counts).to_numpy(float))[rows]}

    for index in np.random.default_rng(1).permutation(len(results["params"]))[:8]:
        model = clone(base).set_params(**results["params"][index])
        for fold, (train, test) in enumerate(KFold(3).split(X)):
            model.fit(X.iloc[train], y[train], **of(train))
            expected = scorer(model, X.iloc[test], y[test], **scored(test))
            assert results[f"split{fold}_test_score"][index] == pytest.approx(expected)
        assert results["n_leaves"][index] == model.fit(X, y, weights).get_n_leaves()
    refit = clone(search.best_estimator_).fit(X, y, weights)
    assert shape_of(search.best_estimator_) == shape_of(refit)
    assert export_text(search) == export_text(refit)


def test_the_two_rules():
    X, y = random_table(0, 800)
    best, small = (
        TunedTreeCV(DecisionTreeClassifier(), rule=r).fit(X, y) for r in ("best", "one_se")
    )
    results = best.cv_results_
    assert best.best_score_ == pytest.approx(results["mean_test_score"].max())
    scores = [
        results[f"split{fold}_test_score"][results["mean_test_score"].argmax()] for fold in range(5)
    ]
    is_close = results["mean_test_score"] >= best.best_score_ - np.std(scores, ddof=1) / 5**0.5
    assert small.get_n_leaves() == results["n_leaves"][is_close].min() < best.get_n_leaves()


@pytest.mark.parametrize("learner", ["cart", "id3", "j48"])
@pytest.mark.parametrize("cap", [1, 3, 7])
def test_max_leaves_is_a_cap(learner, cap):
    X, y = random_table(0, 400, blanks=0)
    search = TunedTreeCV(LEARNERS[learner](), 3, rule="best", max_leaves=cap).fit(X, y)
    assert min(cap, 2) <= search.get_n_leaves() <= cap


def test_the_estimators_own_limits_bound_the_search():
    base = DecisionTreeClassifier(max_depth=3, min_samples_leaf=10, ccp_alpha=0.001)
    tried = TunedTreeCV(base).fit(*random_table(0, 300)).cv_results_
    assert set(tried["param_max_depth"]) == {2, 3}
    assert (min(tried["param_min_samples_leaf"]), min(tried["param_ccp_alpha"])) == (10, 0.001)


def test_a_given_grid_is_used_as_it_is():
    grid = {"max_depth": [1, None], "subtree_raising": [True, False]}
    search = TunedTreeCV(C45Classifier(), param_grid=grid).fit(*random_table(0))
    assert len(search.cv_results_["params"]) == 4
    with pytest.raises(ValueError, match="max_depth"):
        TunedTreeCV(DecisionTreeClassifier(), param_grid={"max_depth": [0]}).fit(*random_table(0))


@pytest.mark.parametrize("cv", [GroupKFold(3), TimeSeriesSplit(3), 3], ids=str)
def test_any_splitter_and_any_number_of_threads(cv):
    X, y = random_table(0, 300)
    groups = None if isinstance(cv, TimeSeriesSplit) else np.arange(300) // 7
    one, two = (
        TunedTreeCV(DecisionTreeClassifier(), cv, n_jobs=n).fit(X, y, groups=groups) for n in (1, 2)
    )
    assert one.n_splits_ == 3
    assert np.array_equal(one.cv_results_["mean_test_score"], two.cv_results_["mean_test_score"])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("scoring", [None, "roc_auc", "neg_log_loss", "balanced_accuracy"])
@pytest.mark.parametrize("y", [[0] * 28 + [1] * 2, [0] * 29 + [1], [0, 0, 0, 1, 1, 1]])
def test_a_class_rarer_than_the_folds(y, scoring):
    cv = 5 if len(y) > 6 or scoring in (None, "balanced_accuracy") else 3
    search = TunedTreeCV(DecisionTreeClassifier(), cv, scoring).fit(np.arange(len(y))[:, None], y)
    assert search.classes_.tolist() == [0, 1]
    assert np.isfinite(search.best_score_)


OTHER_LEARNERS = ["lookahead, depth 3", "CART shrunk", "distilled", "random forest", "boosting"]


def test_compare_puts_every_learner_on_the_same_folds():
    X, y = random_table(0, 200, blanks=0)
    table = compare(X, y, cv=KFold(3))
    names = [
        f"{name} {size}" for name in ("ID3", "C4.5", "CART") for size in ("unpruned", "pruned")
    ]
    assert table.index.tolist() == ["baseline", *names, *OTHER_LEARNERS]
    scores = [
        C45Classifier().fit(X.iloc[train], y[train]).score(X.iloc[test], y[test])
        for train, test in KFold(3).split(X)
    ]
    row = table.loc["C4.5 pruned"]
    assert [row["validation_score"], row["validation_std"]] == pytest.approx(
        [np.mean(scores), np.std(scores)]
    )
    assert table.loc["CART unpruned", "train_score"] == 1
    assert 0.5 < table.loc["CART shrunk", "validation_score"] < 1  # though it is tuned by Brier
    skills = []
    for train, test in KFold(3).split(X):
        shares = C45Classifier().fit(X.iloc[train], y[train]).predict_proba(X.iloc[test])[:, 1]
        truth, rate = y[test] == "no", np.mean(y[train] == "no")
        skills.append(1 - np.mean((shares - truth) ** 2) / np.mean((rate - truth) ** 2))
    assert (row["skill"], table.loc["baseline", "skill"]) == pytest.approx((np.mean(skills), 0))
    assert table.loc["CART pruned", "leaves"] < table.loc["CART unpruned", "leaves"]


def test_compare_for_a_numeric_target():
    table = compare(*random_table(0, 200, 0))
    assert table.index.tolist() == ["baseline", "CART unpruned", "CART pruned", *OTHER_LEARNERS]
    assert table.loc["baseline", "train_score"] == pytest.approx(0)


def test_an_unseeded_search_keeps_the_draws_that_it_scored():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 3))
    y = X[:, 0] + rng.normal(size=200) > 0
    for seed in range(20):
        learner = DecisionTreeClassifier(
            splitter="random", random_state=np.random.default_rng(seed)
        )
        search = TunedTreeCV(learner).fit(X, y)
        assert search.score(X, y) > search.best_score_ - 0.1
    assert np.exp(search.predict_log_proba(X)) == pytest.approx(search.predict_proba(X))


def test_a_fold_that_poisson_cannot_fit_is_left_out():
    X, y = np.arange(200.0)[:, np.newaxis], np.arange(200) == 7
    with pytest.warns(UserWarning, match="1 of the 5 folds"):
        TunedTreeCV(DecisionTreeRegressor(criterion="poisson")).fit(X, 1.0 * y)


def test_a_list_of_grids_is_refused():
    with pytest.raises(ValueError, match="one dict of lists"):
        TunedTreeCV(DecisionTreeClassifier(), param_grid=[{"max_depth": [2]}]).fit([[0]], [0])
