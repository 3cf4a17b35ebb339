import json

import pytest

import whytree
from tests.support import ROOT
from whytree import WhytreeError

CREDIT = ROOT / "examples" / "credit_synthetic.csv"
TABLE = whytree.read_table(CREDIT)
X, y = TABLE[["checking", "income", "amount"]], TABLE["outcome"]


@pytest.mark.parametrize(
    "model",
    [whytree.DecisionTreeClassifier(max_depth=3), whytree.BoostedTreesClassifier(n_estimators=9)],
)
def test_amounts_add_up_in_gains_and_swap_sets(model):
    model, X_test, is_bad = model.fit(X[:3000], y[:3000]), X[3000:], y[3000:] == "bad"
    is_flagged, is_declined = model.predict(X_test) == "bad", X_test["checking"] == "overdrawn"
    found = whytree.evaluate(model, X_test, y[3000:], amount="amount", against=is_declined)
    amounts, flagged = X_test["amount"], found.gains[found.gains["flagged"]]
    assert flagged["amount"].sum() == amounts[is_flagged].sum()
    caught = amounts[is_flagged & is_bad].sum() / amounts[is_bad].sum()
    assert flagged["amount_caught"].iloc[-1] == pytest.approx(caught)
    rows = is_flagged & ~is_declined
    rate = amounts[rows & is_bad].sum() / amounts[rows].sum()
    assert found.swaps["amount_rate"]["model only"] == pytest.approx(rate)


def test_a_trees_rules_have_them_and_bad_ones_are_refused():
    model = whytree.DecisionTreeClassifier(max_depth=2).fit(X[:3000], y[:3000])
    table = whytree.rules(model, X[3000:], y[3000:], amount="amount")
    assert (
        table["test_amount"].tolist()
        == X["amount"][3000:].groupby(model.apply(X[3000:])).sum().tolist()
    )
    with pytest.raises(WhytreeError, match="amount 'income' is missing"):
        whytree.rules(model, X, y, amount="income")
    with pytest.raises(WhytreeError, match="0 or more"):
        whytree.evaluate(model, X, y, amount=-X["amount"])


@pytest.mark.parametrize("how", ["holdout", "cv"])
def test_the_column_stays_a_feature_and_is_remembered(cli, how):
    flags = CREDIT, "--amount", "amount", "--max-depth", 2, "--validate", how, "--save", "m.json"
    assert "amount" in json.loads(cli("fit", *flags, "--json").out)["columns"]
    new = CREDIT.with_stem("credit_synthetic_new")
    for command in ("fit", *flags), ("evaluate", "m.json", new), ("rules", "m.json", new):
        assert "rate by amount" in cli(*command).out
    assert "rate by amount" not in cli("evaluate", "m.json", new, "--amount", "none").out


@pytest.mark.parametrize("check", [whytree.evaluate, whytree.rules])
def test_an_amount_needs_a_positive_class(check):
    for model, target, cause in (
        (whytree.DecisionTreeRegressor(max_depth=2), X["amount"], "needs a classifier"),
        (whytree.DecisionTreeClassifier(max_depth=2), X["amount"] // 7 % 3, "a positive class"),
    ):
        model.fit(X[:3000], target[:3000])
        with pytest.raises(WhytreeError, match=cause):
            check(model, X[3000:], target[3000:], amount="amount")
