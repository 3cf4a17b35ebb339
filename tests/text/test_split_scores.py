import numpy as np
import pytest

from tests.support import (
    LEARNERS,
    column,
    example,
    fitted_on_random,
    reference,
    shared_table,
)
from whytree import (
    C45Classifier,
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ID3Classifier,
    split_scores,
)

FIGURES = {
    name: name for name in ("entropy", "gini", "gain", "intrinsic_value", "gain_ratio", "threshold")
}
FIGURES["gini_gain_multiway"] = "gini_gain"


def test_the_weather_gains():
    X, y = example("weather")
    scores = split_scores(ID3Classifier().fit(X, y), X, y)
    assert scores["gain"].round(4).to_dict() == {
        "outlook": 0.2467,
        "temperature": 0.0292,
        "humidity": 0.1518,
        "wind": 0.0481,
    }
    assert scores["chosen"].tolist() == [True, False, False, False]


@pytest.mark.parametrize("learner", ["id3", "textbook"])
@pytest.mark.parametrize(
    "name",
    [
        "watermelon_2",
        "watermelon_3",
        "watermelon_2_alpha",
        "play_zh",
        "play_en",
        "loan_train",
        "loan_first_15_rows",
    ],
)
def test_the_textbook_figures(name, learner):
    expected = reference("textbook")[name]
    X, y = shared_table(name.replace("first_15_rows", "train"))
    X, y = (X[:15], y[:15]) if "15" in name else (X, y)
    if "编号" in expected["gain"]:
        X = X.assign(编号=[str(number) for number in range(17)])
    scores = split_scores(LEARNERS[learner]().fit(X, y), X, y)
    for key in FIGURES.keys() & expected.keys():
        pairs = expected[key] if isinstance(expected[key], dict) else {X.columns[0]: expected[key]}
        computed = {feature: pair[0] for feature, pair in pairs.items()}
        assert scores.loc[list(pairs), FIGURES[key]].to_dict() == pytest.approx(computed, abs=1e-6)


def test_the_textbook_figures_below_the_root():
    X, y = shared_table("watermelon_2")
    model = ID3Classifier().fit(X, y)
    scores = split_scores(
        model, X, y, model.tree_.children(0)[sorted(set(X["纹理"])).index("清晰")]
    )
    expected = reference("textbook")["watermelon_2"]["gain_under_纹理=清晰"]
    assert scores["gain"].dropna().to_dict() == pytest.approx(
        {k: v[0] for k, v in expected.items()}, abs=1e-6
    )
    assert scores.loc["纹理", "note"] == "already used above"


@pytest.mark.parametrize("learner", ["cart", "id3", "textbook", "regressor"])
def test_at_every_node_the_chosen_gain_is_the_trees_own_and_the_details_agree(learner):
    model, X, y = fitted_on_random(learner, 1, 60, max_depth=3)
    tree, gain = model.tree_, "gini_gain" if learner == "cart" else "gain"
    for node in range(tree.node_count):
        scores = split_scores(model, X, y, node)
        assert scores["chosen"].tolist() == [tree.feature[node] == at for at in range(X.shape[1])]
        if tree.feature[node] < 0:
            assert scores["note"].str.startswith("leaf: ").all()
            continue
        chosen = scores[scores["chosen"]].iloc[0]
        assert chosen["note"] == ""
        assert np.array_equal(chosen["threshold"], tree.threshold[node], equal_nan=True)
        if learner in ("cart", "regressor"):
            cost = tree.impurity * tree.weighted_n_node_samples
            fall = (cost[node] - cost[tree.children(node)].sum()) / tree.n_node_samples[node]
            assert [chosen[gain], scores[gain].max()] == pytest.approx([fall, fall])
        if np.isfinite(scores.loc["real", "threshold"]):
            detail = split_scores(model, X, y, node, column="real")
            best = [detail[gain].max(), *detail[gain][detail["chosen"]]]
            assert best == pytest.approx([scores.loc["real", gain]] * 2)


def test_one_columns_branches():
    X, y = example("weather")
    detail = split_scores(ID3Classifier().fit(X, y), X, y, column="outlook")
    assert detail.loc["sunny", ["rows", "count_no", "count_yes"]].tolist() == [5, 3, 2]
    assert detail["entropy"].round(3).tolist() == [0, 0.971, 0.971]


def test_regression_gives_the_fall_in_squared_error():
    X, y = column(1, 2, 3, 4), 1e9 + np.array([0, 0, 2, 2])
    scores = split_scores(DecisionTreeRegressor().fit(X, y), X, y)
    assert scores.loc["x", ["split", "error", "gain"]].tolist() == ["x <= 2.5", 1, 1]


@pytest.mark.parametrize(
    ("model", "node", "reason"),
    [
        (ID3Classifier(), 1, "same target"),
        (ID3Classifier(max_depth=1), 2, "max_depth"),
        (ID3Classifier(min_samples_split=6), 2, "too few rows"),
        (ID3Classifier(min_gain=0.3), 0, "no split gains enough"),
        (ID3Classifier(ccp_alpha=1), 0, "pruned away"),
        (ID3Classifier(), 5, "no rows come here"),
        (C45Classifier(min_cases=5), 0, "below the average"),
        (DecisionTreeClassifier(min_samples_leaf=7), 0, "too small"),
        (DecisionTreeClassifier(min_impurity_decrease=0.4), 0, "no split gains enough"),
    ],
)
def test_the_notes_say_why(model, node, reason):
    X, y = example("weather")
    assert split_scores(model.fit(X, y), X, y, node)["note"].str.contains(reason).any()


def test_j48_says_when_the_mdl_cost_rules_a_column_out():
    X, y = shared_table("watermelon_3")
    scores = split_scores(C45Classifier().fit(X, y), X, y)
    assert scores.loc["密度", "gain"] == pytest.approx(0.262439 - np.log2(14) / 17, abs=1e-6)
    assert "MDL" in scores.loc["密度", "note"]


def test_a_wrong_node_or_column_is_named():
    X, y = example("weather")
    model = ID3Classifier().fit(X, y)
    with pytest.raises(ValueError, match="from 0 to 10"):
        split_scores(model, X, y, 11)
    with pytest.raises(ValueError, match="Did you mean 'outlook'"):
        split_scores(model, X, y, column="outlok")
