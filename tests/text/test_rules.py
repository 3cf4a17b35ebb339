import numpy as np
import pandas as pd
import pytest

from tests.support import (
    LEARNERS,
    column,
    fitted_on_random,
    probing_rows,
    random_table,
    rate_interval,
)
from whytree import DecisionTreeClassifier, DecisionTreeRegressor, decide, rules
from whytree._model.conditions import leaf_rules


def shares_passing(conditions, matrix):
    """The share of each encoded row that meets all the conditions."""
    shares = np.ones(len(matrix))
    for condition in conditions:
        values = matrix[:, condition.column].astype(np.float64)
        shares *= np.where(np.isnan(values), condition.blank, condition.admits(values))
    return shares


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("learner", LEARNERS)
def test_merged_conditions_route_rows_as_the_kernels_do(learner, seed):
    model, X, _ = fitted_on_random(learner, seed)
    fitted, matrix = model._model, model._model.encode(probing_rows(model, X))
    shares = {leaf: shares_passing(rule, matrix) for leaf, rule in leaf_rules(fitted.tree)}
    by_rule = np.column_stack(list(shares.values()))
    np.testing.assert_allclose(fitted.router.visits(matrix).toarray()[:, list(shares)], by_rule)
    np.testing.assert_allclose(
        fitted.router.outputs(matrix), by_rule @ fitted.tree.value[list(shares)]
    )


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_figures_are_those_of_the_real_rows(learner):
    n_classes = 0 if learner == "regressor" else 3
    (X, y), (X_test, y_test) = (random_table(seed, 300, n_classes) for seed in (0, 9))
    preference = {"class_weight": {"no": 3}} if n_classes else {"shrinkage": 30}
    model = LEARNERS[learner](max_depth=3, **preference).fit(X, y)
    table = rules(model, X_test, y_test, "no" if n_classes else None)
    for prefix, rows, target in ("", X, y), ("test_", X_test, y_test):
        groups = (target == "no" if n_classes else target).groupby(model.apply(rows))
        found = table.loc[groups.size().index]
        assert table[prefix + "rows"].sum() == 300
        assert found[prefix + "rows"].tolist() == groups.size().tolist()
        assert found[prefix + "share"].tolist() == pytest.approx((groups.size() / 300).tolist())
        expected = {"mean": groups.mean(), "std": groups.std(ddof=0)}
        if n_classes:
            low, high = zip(*map(rate_interval, groups.sum(), groups.size()), strict=True)
            lift = groups.mean() / (target == "no").mean()
            expected = {"rate": groups.mean(), "rate_low": low, "rate_high": high, "lift": lift}
        for name, values in expected.items():
            assert found[prefix + name].tolist() == pytest.approx(list(values), abs=1e-12)
    assert ("spread_rows" in table) == (learner not in ("cart", "lookahead", "regressor"))


def test_conditions_are_merged_and_say_where_blanks_and_new_values_go():
    model = DecisionTreeClassifier().fit(column(10, 14, 20, 28, None), [0, 1, 1, 0, 1])
    assert rules(model)["rule"].tolist() == ["x <= 12", "(12 < x <= 24 or missing)", "x > 24"]
    model = DecisionTreeClassifier().fit(column(*"abb"), [0, 1, 1])
    checked = rules(model, column("new", None), [1, 2])
    assert checked["rule"].tolist() == ["x = a", "(x = b or unseen or missing)"]
    assert checked.loc[2, ["test_rows", "test_rate"]].tolist() == [2, 0.5]


@pytest.mark.parametrize("learner", [DecisionTreeClassifier, DecisionTreeRegressor])
def test_rules_from_noise_rarely_hold_and_a_planted_one_does(learner):
    rng, n_holding, n_rules = np.random.default_rng(0), 0, 0
    for _ in range(10):
        X, y = rng.random((21_000, 4)), (rng.random(21_000) < 0.3) * 1
        verdicts = rules(learner().fit(X[:1000], y[:1000]), X[1000:], y[1000:])["verdict"]
        n_holding, n_rules = n_holding + (verdicts == "holds").sum(), n_rules + len(verdicts)
    assert n_holding <= 2 < 2000 < n_rules

    y[X[:, 0] > 0.9] = 1
    table = rules(learner().fit(X[:1000], y[:1000]), X[1000:2000], y[1000:2000])
    assert table.loc[table["rows"][table["prediction"] == 1].idxmax(), "verdict"] == "holds"


@pytest.mark.parametrize(
    ("n_rows", "n_bad", "verdict"),
    [
        (100, 85, "holds"),
        (100, 10, "does not hold"),  # reversed
        (1000, 300, "does not hold"),  # real, but far weaker than claimed
        (3, 3, "too few rows"),
        (0, 0, "too few rows"),
    ],
)
def test_verdicts(n_rows, n_bad, verdict):
    def rows(n_risky, n_risky_bad, n_safe):
        X = pd.DataFrame({"x": ["risky"] * n_risky + ["safe"] * n_safe})
        return X, np.r_[np.arange(n_risky) < n_risky_bad, np.arange(n_safe) < n_safe // 5]

    model = DecisionTreeClassifier().fit(*rows(100, 90, 900))
    assert rules(model, *rows(n_rows, n_bad, 9000))["verdict"].iloc[0] == verdict


@pytest.mark.parametrize(
    ("trained", "tested", "cost", "expected"),
    [
        ((297, 1000), (305, 1000), None, ["as claimed", "right", "holds"]),
        ((297, 1000), (30_500, 100_000), None, ["as claimed", "right", "holds"]),
        ((3, 158), (5, 51), None, ["too few rows", "right", "too few rows"]),
        ((3, 158), (7, 51), None, ["higher than claimed", "right", "does not hold"]),
        ((3, 158), (12, 51), 9, ["higher than claimed", "wrong", "does not hold"]),
        ((22, 100), (9, 60), 4, ["as claimed", "probably wrong", "too few rows"]),
        ((22, 100), (14, 60), 4, ["as claimed", "probably right", "too few rows"]),
        ((90, 100), (9, 10), 4, ["too few rows", "right", "too few rows"]),
    ],
)
def test_the_rate_and_the_decision_are_judged_apart(trained, tested, cost, expected):
    def rows(n_bad, n_rows):
        return column(*[0] * n_rows, *[1] * 50), np.r_[
            np.arange(n_rows) < n_bad, np.arange(50) < 35
        ]

    model = DecisionTreeClassifier().fit(*rows(*trained))
    model = decide(model, positive=True, cost=cost) if cost else model
    table = rules(model, *rows(*tested), positive=True)
    assert table.loc[1, ["rate_check", "decision_check", "verdict"]].tolist() == expected


def test_class_weights_move_the_rate_at_which_a_decision_breaks_even():
    X, y = column(*[0] * 500, *[1] * 500), np.r_[np.arange(500) < 150, np.arange(500) < 25]
    model = DecisionTreeClassifier(class_weight={True: 5}).fit(X, y)
    assert rules(model, X, y)[["prediction", "decision_check"]].to_numpy().tolist() == [
        [True, "right"],
        [False, "right"],
    ]


def test_an_unknown_positive_class_is_named():
    with pytest.raises(ValueError, match=r"no class 'bda'\. There are: 'bad', 'good'"):
        rules(DecisionTreeClassifier().fit([[0], [1]], ["bad", "good"]), positive="bda")


def test_a_rule_that_is_far_worse_than_it_said_does_not_hold():
    X = column(*["mixed"] * 200, *["safe"] * 800)
    trained, later = (np.r_[np.arange(200) < n_bad, np.arange(800) < 200] for n_bad in (90, 170))
    assert (
        rules(DecisionTreeClassifier().fit(X, trained), X, later)["verdict"][1] == "does not hold"
    )


def test_checking_rules_on_the_training_rows_gets_a_warning():
    model, X, y = fitted_on_random("cart", 0)
    with pytest.warns(UserWarning, match="these very rows"):
        rules(model, X, y)


def test_an_unweighted_tree_does_not_blame_weights_alone():
    model, _, _ = fitted_on_random("id3", 0)
    table = rules(model)
    assert set(table["note"]) == {"", "decided by spread rows or by weights"}
    assert not table["note"][table["rows"] == 0].any()


@pytest.mark.parametrize("n_trained", [20, 200, 5000])
@pytest.mark.parametrize("n_tested", [5, 10, 40])
def test_one_wrong_row_never_refutes_a_pure_rule(n_trained, n_tested):
    X, X_test = (column(*[0, 1] * n) for n in (n_trained, n_tested))
    model = DecisionTreeClassifier().fit(X, X["x"])
    for n_wrong, fails in (1, False), (n_tested - 1, True):
        y_test = X_test["x"].mask((X_test.index < 2 * n_wrong) & (X_test["x"] == 0), 1)
        assert (rules(model, X_test, y_test)["verdict"].iloc[0] == "does not hold") == fails
