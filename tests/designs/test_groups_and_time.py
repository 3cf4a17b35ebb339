"""A group is on one side of every division, and a test looks only forward."""

import json
from itertools import islice

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import whytree
from tests.designs.tables import customers, xy
from tests.support import shared
from whytree._model import folds
from whytree._model.design import Design
from whytree._model.targets.classes.target import Classes
from whytree._statistics.weighting import Weighting

TABLE = customers(0, 300)


def codes(result):
    return [each.code for each in result.findings]


def test_a_forest_is_scored_as_it_does_on_new_customers():
    table, new = (customers(seed, 600).drop(columns="opened") for seed in (0, 1))
    settings = {"algorithm": "forest", "n_estimators": 30}
    result = whytree.fit(table, **settings)
    assert "group_assumed" in codes(result) and list(result.model.feature_names_in_) == [
        "income",
        "late",
    ]
    truth = roc_auc_score(new["bad"], result.model.predict_proba(new[["income", "late"]])[:, 1])
    _, low, high, _ = result.evaluation.scores.loc["auc"]
    assert low < truth < high
    flattered = whytree.fit(table, group="none", **settings)
    assert "customer_id" in flattered.model.feature_names_in_
    assert flattered.evaluation.scores.loc["auc", "low"] > truth + 0.08
    assert (
        whytree.fit(table, group="customer_id", **settings).to_dict()["scores"]
        == result.to_dict()["scores"]
    )


@pytest.fixture
def divisions(monkeypatch):
    """Every division of the rows that is made."""
    made, new = [], folds.Division.__new__
    monkeypatch.setattr(folds.Division, "__new__", lambda *a: made.append(new(*a)) or made[-1])
    return made


@pytest.mark.parametrize(
    ("settings", "least"),
    [
        ({"min_sensitivity": 0.7, "max_leaves": 4}, 11),
        ({"algorithm": "cart", "prune": "post", "max_depth": 3}, 2),
        ({"algorithm": "boosting", "n_estimators": 5, "early_stopping": True}, 2),
    ],
)
def test_no_division_parts_a_group(settings, least, divisions):
    """Each customer has six rows in a run, so a row's position tells whose it is in any part."""
    table = TABLE.sort_values("customer_id").drop(columns="opened")
    whytree.fit(table, group="customer_id", **settings)
    assert len(divisions) >= least
    assert not any(set(train // 6) & set(test // 6) for train, test in divisions)


@pytest.mark.parametrize("seed", range(20))
def test_divisions_of_any_design(seed):
    rng = np.random.default_rng(seed)
    n_rows = rng.integers(40, 400)
    y, groups = 1 * (rng.random(n_rows) < 0.2), rng.integers(0, rng.integers(8, n_rows), n_rows)
    times = rng.integers(0, rng.choice([4, 12, 1000]), n_rows)
    by_group = Design(groups=groups)
    found = folds.folds(y, 5, Classes, seed, by_group)
    assert sorted(np.concatenate([test for _, test in found])) == list(range(n_rows))
    for design in (
        by_group,
        Design(times=pd.Series(times)),
        Design(groups=groups, times=pd.Series(times)),
    ):
        for train, test in (
            folds.hold_out(y, 0.25, Classes, seed, design),
            *folds.folds(y, 5, Classes, seed, design),
        ):
            assert len(train) and len(test)
            assert design.groups is None or not set(groups[train]) & set(groups[test])
            assert design.times is None or times[train].max() < times[test].min()
    for drawn in islice(folds.resamples(n_rows, seed, by_group), 3):
        assert pd.Series(drawn).groupby(groups).nunique().max() == 1


@pytest.mark.parametrize(
    ("name", "is_group"),
    [
        *(
            (name, True)
            for name in ("CustomerID", "patient", "id", "nr", "Subject No.", "客户编号", "cust_ref")
        ),
        *(
            (name, False)
            for name in (
                "postcode",
                "branch_id",
                "zip",
                "store_no",
                "customer_age",
                "product_id",
                "customers",
            )
        ),
    ],
)
def test_which_columns_are_taken_for_people(name, is_group):
    result = whytree.fit(TABLE.rename(columns={"customer_id": name}), max_depth=1)
    assert (result.to_dict()["design"]["group"] == name) == is_group
    assert (name in result.model.feature_names_in_) != is_group


def test_a_few_kinds_of_customer_are_no_group_and_an_ignored_identifier_is_one():
    kinds = TABLE.assign(customer=TABLE["customer_id"] % 4).drop(columns="customer_id")
    assert "customer" in whytree.fit(kinds, "bad", max_depth=1).model.feature_names_in_
    assert "group_assumed" in codes(whytree.fit(TABLE, max_depth=1, ignore="customer_id"))
    assert "group_assumed" not in codes(whytree.fit(TABLE, max_depth=1, features=["customer_id"]))


def test_copies_of_a_row_in_its_group_add_no_evidence():
    X, y = xy(TABLE, "bad", "customer_id", "opened")
    model, copies = (
        whytree.DecisionTreeClassifier(max_depth=2).fit(X[:900], y[:900]),
        np.repeat(np.arange(900, 1800), 5),
    )
    once = X[900:], y[900:]
    often = X.iloc[copies], y.iloc[copies]
    plain, grouped = (
        whytree.evaluate(model, *once).scores,
        whytree.evaluate(model, *often, groups=copies).scores,
    )
    assert grouped.to_numpy() == pytest.approx(plain.to_numpy(), abs=0.003, nan_ok=True)
    table = whytree.rules(model, *often, groups=copies)
    assert table["test_effective_rows"].to_numpy() == pytest.approx(table["test_rows"] / 5)


def test_a_large_tables_design_effect_is_found_from_a_part_of_it():
    rng = np.random.default_rng(0)
    groups = np.append(np.repeat(np.arange(40_000), 5), np.full(700, 40_000))  # and one large one
    values = np.append(rng.normal(size=40_000), 1)[groups] + rng.normal(size=len(groups))
    weighting, residuals = Weighting.of_rows(len(groups), None, groups), values - values.mean()
    expected = np.sum(np.bincount(groups, residuals) ** 2) / (residuals @ residuals)
    assert len(weighting.clusters.entries) < 30_000
    assert weighting.design_effect(values) == pytest.approx(expected, rel=0.08)


def test_another_files_rows_of_known_groups_do_not_test_the_model():
    table = TABLE.drop(columns="opened")
    test = pd.concat([customers(1, 50), customers(0, 300).assign(late=0.5)[:40]]).drop(
        columns="opened"
    )
    result = whytree.fit(table, group="customer_id", test=test, max_depth=2)
    assert result.to_dict()["test_rows"] == 300 and "seen_groups_left_out" in codes(result)
    assert "groups_on_both_sides" in codes(whytree.fit(table, test=test, max_depth=2))


@pytest.mark.parametrize(
    "form", [pd.Series.copy, lambda days: days.astype(str), lambda days: days.dt.tz_localize("UTC")]
)
@pytest.mark.parametrize("start", ["2023-07", "2023-07-01", pd.Timestamp("2023-07-01")])
def test_the_rows_from_a_time_are_held_out(form, start):
    table = TABLE.assign(opened=form(TABLE["opened"])).drop(columns="customer_id")
    result = whytree.fit(table, time="opened", test_from=start, max_depth=2)
    assert result.test_index.tolist() == np.flatnonzero(TABLE["opened"] >= "2023-07-01").tolist()
    assert result.evaluation.periods.index.tolist() == [f"2023-{m:02}" for m in range(7, 13)]
    assert "opened" not in result.model.feature_names_in_


def test_periods_as_text_are_put_in_order():
    months = (
        TABLE["opened"].dt.year.astype(str) + "年" + TABLE["opened"].dt.month.astype(str) + "月"
    )
    result = whytree.fit(
        TABLE.assign(opened=months), time="opened", test_from="2023年9月", max_depth=2
    )
    assert result.evaluation.periods.index.tolist() == [f"2023年{m}月" for m in (9, 10, 11, 12)]


def test_tuning_looks_only_forward(divisions):
    whytree.fit(
        TABLE.sort_values("opened").drop(columns="customer_id"),
        time="opened",
        algorithm="cart",
        min_sensitivity=0.6,
    )
    assert len(divisions) >= 11 and all(train.max() < test.min() for train, test in divisions)


def test_each_period_has_its_own_scores_and_drift(cli):
    table = customers(0, 2000).drop(columns="customer_id")
    is_late = table["opened"] >= "2023-11-01"
    table.loc[is_late, "late"] = 2 - table["late"]
    table.to_csv("loans.csv", index=False)
    flags = "--time", "opened", "--max-depth", 3, "--save", "m.json", "--save-test", "t.csv"
    periods = json.loads(cli("fit", "loans.csv", *flags, "--json").out)["periods"]
    assert [each["verdict"] == "large shift" for each in periods[-4:]] == [False, False, True, True]
    assert periods[-1]["high"] < 0.5 < periods[-3]["low"]
    assert json.loads(cli("evaluate", "m.json", "t.csv", "--json").out)["periods"] == periods
    assert "held-out" in cli("edit", "m.json", "loans.csv", "--collapse", 1).out


def test_the_young_men():
    path = shared("data/studies/young_men.csv.gz")
    table, settings = pd.read_csv(path), {"target": "wage", "max_depth": 3}
    men = table["nr"].iloc[whytree.fit(path, **settings).test_index].value_counts()
    assert set(men) == {8}
    later = whytree.fit(path, time="year", **settings)
    assert later.test_index.tolist() == np.flatnonzero(table["year"] >= 1986).tolist()
    assert "groups_on_both_sides" in codes(later)
    both = whytree.fit(path, time="year", group="nr", **settings)
    trained, tested = table.iloc[both._scored.trained.rows.y.index], table.iloc[both.test_index]
    assert trained["year"].max() < tested["year"].min() and not set(trained["nr"]) & set(
        tested["nr"]
    )
    assert len(trained) > 2000 and len(tested) > 300


@pytest.mark.parametrize(
    ("days", "first", "n_periods"),
    [
        (10, "2022-01-01", 10),
        (40, "2021-12-27/2022-01-02", 7),
        (365, "2022-01", 12),
        (730, "2022Q1", 8),
        (3650, "2022", 10),
        (20_000, "2020-2029", 6),
    ],
)
def test_a_date_is_cut_into_periods(days, first, n_periods):
    X, y = xy(TABLE, "bad", "customer_id", "opened")
    dates = pd.Series(np.datetime64("2022-01-01") + np.linspace(0, days - 1, len(y)).astype(int))
    model = whytree.DecisionTreeClassifier(max_depth=2).fit(X, y)
    groups = whytree.evaluate(model, X, y, by=dates.mask(dates.index == 5)).groups
    assert (groups.index[0], groups.index[-1], len(groups)) == (first, "(missing)", n_periods + 1)


def test_a_number_is_cut_at_round_values():
    X, y = xy(TABLE, "bad", "customer_id", "opened")
    model = whytree.DecisionTreeClassifier(max_depth=2).fit(X, y)
    groups = whytree.evaluate(model, X, y, by=np.linspace(137.3, 50_211.7, len(y))).groups
    assert groups.index[:2].tolist() == ["<= 10000", "> 10000, <= 20000"]
