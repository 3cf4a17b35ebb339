import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

import whytree
from tests.decisions.test_decide import EVERY_CLASSIFIER, risky_rows
from tests.support import random_table
from whytree import DecisionTreeClassifier, DecisionTreeRegressor, decide, evaluate


def decided_with_new_rows(learner="cart", n_classes=2):
    model = EVERY_CLASSIFIER[learner]().fit(*random_table(0, 400, n_classes))
    return decide(model, positive="no", cost=2.2), *random_table(9, 500, n_classes)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("learner", EVERY_CLASSIFIER)
def test_scores_are_those_of_scikit_learn_and_scipy(learner, n_classes):
    model, X, y = decided_with_new_rows(learner, n_classes)
    risks = model.predict_proba(X)[:, model.classes_.tolist().index("no")]
    actual, flagged, scores = y == "no", model.predict(X) == "no", evaluate(model, X, y).scores
    expected = {
        "accuracy": model.score(X, y),
        "sensitivity": metrics.recall_score(actual, flagged),
        "specificity": metrics.recall_score(~actual, ~flagged),
        "ppv": metrics.precision_score(actual, flagged),
        "npv": metrics.precision_score(~actual, ~flagged),
        "auc": metrics.roc_auc_score(actual, risks),
        "ks": stats.ks_2samp(risks[actual], risks[~actual]).statistic,
        "brier": metrics.brier_score_loss(actual, risks.clip(0, 1)),
    }
    assert list(scores) == ["value", "low", "high", "baseline"]
    assert scores["value"].to_dict() == pytest.approx(expected)
    assert (scores["low"] < scores["value"]).all() and (scores["value"] < scores["high"]).all()
    wilson = stats.binomtest(int(sum(actual & flagged)), int(sum(actual))).proportion_ci(
        method="wilson"
    )
    assert scores.loc["sensitivity", ["low", "high"]].tolist() == pytest.approx(list(wilson))
    assert scores.loc[["ppv", "auc"], "baseline"].tolist() == pytest.approx([actual.mean(), 0.5])


def test_many_classes_without_a_positive_are_scored_as_a_whole():
    model = DecisionTreeClassifier(max_depth=3).fit(*random_table(0, 400, 3))
    X, y = random_table(9, 500, 3)
    result, shares = evaluate(model, X, y), model.predict_proba(X)
    assert result.scores["value"].to_dict() == pytest.approx(
        {
            "accuracy": model.score(X, y),
            "auc": metrics.roc_auc_score(y, shares, multi_class="ovr"),
            "brier": np.mean(np.sum((shares - pd.get_dummies(y).to_numpy()) ** 2, axis=1)),
        }
    )
    assert result.gains.empty and result.calibration["positives"].sum() == sum(
        model.predict(X) == y
    )
    with pytest.raises(ValueError, match="needs a positive class"):
        evaluate(model, X, y, against=y)


@pytest.mark.parametrize("make", [DecisionTreeRegressor, whytree.RandomForestRegressor])
def test_regression(make):
    (X_train, y_train), (X, y) = (random_table(seed, 400, 0) for seed in (0, 9))
    model = make(max_depth=3).fit(X_train, y_train)
    result, predicted = evaluate(model, X, y, by="word"), model.predict(X)
    for name, guess in ("value", predicted), ("baseline", 0 * y + y_train.mean()):
        assert result.scores[name].to_dict() == pytest.approx(
            {
                "rmse": metrics.root_mean_squared_error(y, guess),
                "mae": metrics.mean_absolute_error(y, guess),
                "r2": metrics.r2_score(y, guess),
            }
        )
    assert result.groups.loc["c", "mae"] == pytest.approx(
        abs(y - predicted)[X["word"] == "c"].mean()
    )
    assert np.average(
        result.calibration["actual"], weights=result.calibration["rows"]
    ) == pytest.approx(y.mean())
    if make is DecisionTreeRegressor:
        by_leaf = y.groupby(model.apply(X))
        assert result.calibration["actual"].to_dict() == pytest.approx(by_leaf.mean().to_dict())
        leaf = by_leaf.size().idxmax()
        interval = stats.ttest_1samp(by_leaf.get_group(leaf), 0).confidence_interval()
        assert result.gains.loc[leaf, ["low", "high"]].tolist() == pytest.approx(list(interval))


@pytest.mark.parametrize("learner", ["cart", "forest", "boosting"])
def test_each_line_of_the_gains_table_is_what_that_cut_off_would_do(learner):
    model, X, y = decided_with_new_rows(learner)
    result, actual = evaluate(model, X, y), (y == "no").to_numpy()
    risks, gains = model.predict_proba(X)[:, 1], result.gains
    assert gains["predicted"].is_monotonic_decreasing and gains["rows"].sum() == 500
    order = np.argsort(-risks)
    for line in gains.dropna(subset="cost").itertuples():
        flagged = np.isin(np.arange(500), order[: round(500 * line.cumulative_share)])
        assert line.caught == pytest.approx(flagged[actual].mean())
        assert line.ks == pytest.approx(abs(flagged[actual].mean() - flagged[~actual].mean()))
        assert line.cost == pytest.approx(np.mean(2.2 * (actual & ~flagged) + (flagged & ~actual)))
        assert line.lift == pytest.approx(line.positives / line.rows / actual.mean())
    assert gains["rows"][gains["flagged"]].sum() == sum(model.predict(X) == "no")
    calibration = result.calibration
    assert calibration["predicted"] @ calibration["rows"] == pytest.approx(risks.sum())
    assert calibration["positives"].sum() == actual.sum() and len(calibration) <= 10


@pytest.mark.parametrize("learner", ["cart", "id3", "forest"])
def test_groups_and_swap_sets_are_those_of_pandas(learner):
    model, X, y = decided_with_new_rows(learner)
    rng = np.random.default_rng(0)
    X = X.assign(sex=rng.choice(["m", "f", None], 500), old=rng.choice(["no", "it's", None], 500))
    result = evaluate(model, X, y, by="sex", against="old")
    rows = X.drop(columns=["sex", "old"])
    flagged, groups = pd.Series(model.predict(rows) == "no"), X["sex"].fillna("(missing)")
    rates = flagged.groupby(groups).mean()
    assert result.groups.index.tolist() == ["f", "m", "(missing)"]
    assert result.groups["flag_rate"].to_dict() == pytest.approx(rates.to_dict())
    assert result.groups["flag_ratio"].to_dict() == pytest.approx((rates / rates.max()).to_dict())
    alone = evaluate(model, rows[groups == "f"], y[groups == "f"]).scores["value"]
    assert result.groups.loc["f", alone.index].tolist() == pytest.approx(alone.tolist())

    only_model = flagged & (X["old"] == "it's")
    assert result.swaps["rows"].sum() == X["old"].count()
    found = result.swaps.loc["model only", ["rows", "positives"]].tolist()
    assert found == [only_model.sum(), sum(only_model & (y == "no"))]
    as_truths = (X["old"] == "no").astype("boolean").mask(X["old"].isna())
    assert evaluate(model, rows, y, against=as_truths).swaps.equals(result.swaps)


def test_many_numbers_are_grouped_in_ranges_and_other_words_are_no_decision():
    model, X, y = decided_with_new_rows()
    groups = evaluate(model, X, y, by=np.arange(1, 501)).groups
    assert groups.index[:2].tolist() == ["<= 100", "> 100, <= 200"]
    assert groups["rows"].tolist() == [100] * 5
    with pytest.raises(ValueError, match="holds 'accept', 'decline', but"):
        evaluate(model, X, y, against=["accept", "decline"] * 250)
    with pytest.raises(ValueError, match="Did you mean 'word'"):
        evaluate(model, X, y, by="wrod")
    with pytest.raises(ValueError, match="each of its 500 rows"):
        evaluate(model, X, y, by=[1, 2])


def test_an_arrays_columns_are_found_by_number_and_by_name():
    X, y = risky_rows(np.random.default_rng(0), 300)
    model = DecisionTreeClassifier(max_depth=2).fit(X[:200], y[:200])
    by_values = evaluate(model, X, y, by=X[:, 1]).groups
    assert all(evaluate(model, X, y, by=by).groups.equals(by_values) for by in (1, "feature_1"))


@pytest.mark.parametrize("is_classes", [True, False])
def test_intervals_cover_the_truth_about_95_times_in_100(is_classes):
    rng = np.random.default_rng(0)

    def rows(n_rows):
        X, y = risky_rows(rng, n_rows)
        return X, y if is_classes else X[:, 0] + X[:, 1] + rng.laplace(size=n_rows)

    kind = DecisionTreeClassifier if is_classes else DecisionTreeRegressor
    model = kind(max_depth=3).fit(*rows(2000))
    truth = evaluate(model, *rows(500_000)).scores["value"]
    found = [evaluate(model, *rows(300)).scores for _ in range(400)]
    coverage = sum((each["low"] <= truth) & (truth <= each["high"]) for each in found) / len(found)
    assert coverage.between(0.915, 0.985).all(), coverage


def test_rows_of_one_class_and_a_perfect_model_are_evaluated():
    X = pd.DataFrame({"x": np.arange(40)})
    model = DecisionTreeClassifier().fit(X, X["x"] > 19)
    perfect = evaluate(model, X[10:30], X["x"][10:30] > 19).scores
    assert perfect.loc["auc", "value"] == 1 > perfect.loc["auc", "low"]
    result = evaluate(model, X[:1], [False], by="x")
    assert result.scores["value"].isna().sum() == 4 and "Scores on 1 row\n" in str(result)
    flat = evaluate(DecisionTreeRegressor().fit(X, [2.0] * 40), X[:5], [2.0] * 5)
    assert flat.scores["value"].tolist() == [0, 0, 1]


@pytest.mark.parametrize("learner", ["cart", "boosting"])
def test_only_the_training_rows_get_a_notice(learner, recwarn):
    X, y = risky_rows(np.random.default_rng(0), 300)
    model = EVERY_CLASSIFIER[learner]().fit(X, y)
    evaluate(model, X + 0.3, y)
    assert not recwarn
    with pytest.warns(UserWarning, match="these very rows"):
        evaluate(model, X[::-1], y[::-1])


def test_a_stand_in_is_named_and_an_unrelated_column_is_not(recwarn):
    rng = np.random.default_rng(0)
    sex = rng.choice(["f", "m"], 2000)
    role = np.where(rng.random(2000) < 0.7, np.where(sex == "f", "wife", "husband"), "single")
    X = pd.DataFrame({"role": role, "age": rng.integers(20, 60, 2000)})
    y = (role == "husband") & (X["age"] > 30)
    model = DecisionTreeClassifier().fit(X[:500], y[:500])
    evaluate(model, X, y, by=rng.permutation(sex))
    assert not recwarn
    evaluate(model, X.assign(sex=sex), y, by="sex")
    assert [str(each.message)[:57] for each in recwarn] == [
        "Column 'role', which the model uses, is a proxy for 'sex'"
    ]


def test_users_text_stays_text_in_a_notebook():
    X, y = pd.DataFrame({"<b>": ["<i>", "&"] * 9}), ["<script>", "b"] * 9
    html = evaluate(
        DecisionTreeClassifier().fit(X, y), X, y, by="<b>", positive="<script>"
    )._repr_html_()
    assert "&lt;script&gt;" in html and not any(tag in html for tag in ("<script", "<b>", "<i>"))
