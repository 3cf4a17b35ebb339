import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import whytree
from tests.decisions.test_decide import EVERY_CLASSIFIER
from tests.support import column, random_table
from whytree import DecisionTreeClassifier, DecisionTreeRegressor, decide, monitor
from whytree._estimators.unwrap import with_model
from whytree._model.profile import count_by, profiles_of


def index_of(before, after):
    old, new = (pd.Series(each).value_counts(normalize=True) for each in (before, after))
    return ((new - old) * np.log(new / old)).sum(skipna=False)


@pytest.mark.parametrize("seed", range(12))
def test_profiles_count_rows_as_a_plain_histogram_does(seed):
    rng = np.random.default_rng(seed)
    n_rows = int(rng.choice([1, 7, 150, 3000]))
    X, y = random_table(seed, n_rows, 0)
    X["zeros"] = np.where(rng.random(n_rows) < 0.3, 0, rng.lognormal(9, 1, n_rows))
    X["ends"] = rng.choice([-np.inf, 1e-320, 2, 1e308, np.inf], n_rows)
    X = X if seed % 3 else X[["real", "tenths", "zeros"]].to_numpy("f4").copy()[:, :: 1 + seed % 2]
    weights = np.append(1, rng.integers(0, 3, n_rows - 1))
    sample = DecisionTreeRegressor()._learner().prepare(X, y, weights)
    profiles = profiles_of(sample, np.ones(len(sample.schema), bool))
    recounted = count_by(profiles, sample.schema, sample.matrix[weights > 0], list(profiles))[0]
    for at, profile in profiles.items():
        values = sample.matrix[weights > 0, at].astype(float)
        known = values[~np.isnan(values)]
        bins = np.searchsorted(profile.edges[1:-1], known) if profile.edges else known.astype(int)
        counts = np.bincount(bins, minlength=len(profile.rows) - 1)
        assert profile.rows == (*counts, len(values) - len(known)) == tuple(recounted[at][1:])
        assert profile.suits(sample.schema[at])
        if profile.edges and len(known):
            assert profile.edges[0] <= max(known.min(), -1e300) or known.min() > 1e300
            assert profile.edges[-1] >= min(known.max(), 1e300)
            assert (profile.above_zero or 0) <= known[known > 0].min(initial=np.inf)


def test_a_profile_has_even_bins_and_none_of_the_values():
    incomes = np.random.default_rng(0).lognormal(10, 1, 5000)
    (profile,) = (
        DecisionTreeRegressor(max_depth=1).fit(column(*incomes), incomes)._model.profiles.values()
    )
    assert 300 < min(profile.rows[:-1]) <= max(profile.rows) < 750
    assert not np.isin(profile.edges, incomes).any()


@pytest.mark.parametrize("learner", EVERY_CLASSIFIER)
def test_the_saved_figures_stand_for_the_training_rows(learner, tmp_path):
    (X, y), (X_new, _) = (random_table(seed, 3000) for seed in (0, 9))
    model = EVERY_CLASSIFIER[learner]().fit(X, y)
    whytree.save(model, tmp_path / "model.json")
    X_new["real"] += 1.5
    expected = monitor(model, X_new, X)
    for each in (whytree.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        assert monitor(each, X).psi < 0.01 and not monitor(each, X).columns["psi"].any()
        found = monitor(each, X_new)
        assert found.columns.equals(expected.columns)
        assert found.psi == pytest.approx(expected.psi, rel=0.2)
    assert found.psi > 0.25 and found.verdict == "large shift"
    assert found.columns.query("verdict != 'stable'").index.tolist() == ["real"]


def test_the_index_is_the_usual_one():
    (X, y), (X_new, _) = (random_table(seed, 3000, blanks=0) for seed in (0, 9))
    X_new = X_new[(X_new["word"] != "a") | (X_new["real"] > 0)]
    model = decide(DecisionTreeClassifier(max_leaf_nodes=8).fit(X, y), positive="no", cost=3)
    result = monitor(model, X_new)
    assert result.psi == pytest.approx(index_of(model.apply(X), model.apply(X_new)))
    assert result.psi == pytest.approx(result.leaves["psi"].sum())
    assert result.columns.loc["word", "psi"] == pytest.approx(index_of(X["word"], X_new["word"]))
    shares = [np.mean(model.predict(rows) == "no") for rows in (X, X_new)]
    assert result.predictions.loc["no"].tolist() == pytest.approx(shares)


def test_new_categories_blanks_and_wrong_units_are_told():
    X = pd.DataFrame({"home": ["own", "rent"] * 100, "income": np.arange(200) + 1000.0})
    model = DecisionTreeClassifier().fit(X, (X["home"] == "own") & (X["income"] > 1100))
    X.loc[:19, "home"], X.loc[:9, "income"], X.loc[100:, "income"] = "boat", np.nan, 1.1
    result = monitor(model, X)
    assert result.columns[["blanks", "unfamiliar", "new_categories"]].to_numpy().tolist() == [
        [0, 0.1, "boat"],
        [0.05, 0.5, ""],
    ]
    assert "home has new categories in 10% of the rows: boat." in str(result)
    assert "income is missing in 5% of the rows, against 0% before." in str(result)


def test_a_few_rows_or_many_leaves_raise_no_false_alarm():
    X, y = random_table(0, 3000)
    for depth, n_rows in (3, 25), (None, 1000):
        model = DecisionTreeClassifier(max_depth=depth).fit(X, y)
        results = [monitor(model, random_table(9 * seed, n_rows)[0]) for seed in range(1, 11)]
        assert np.median([each.psi for each in results]) > 0.1
        assert sum("shift" in each.verdict for each in results) <= 1


def test_a_model_without_profiles_asks_for_a_reference():
    X, y = random_table(0, 300, 0)
    model = DecisionTreeRegressor(max_depth=2).fit(X, y)
    older = with_model(model, replace(model._model, profiles={}))
    with pytest.raises(ValueError, match="--reference"):
        monitor(older, X)
    assert monitor(older, X[:100], X).columns.equals(monitor(model, X[:100]).columns)
    assert monitor(DecisionTreeRegressor().fit(X, 0 * y), X).psi == 0


@pytest.mark.parametrize(
    ("values", "shares", "later"),
    [
        ([0, 5000], [0.005, 0.995], [0.6, 0.4]),
        ([0, 1], [0.997, 0.003], [0.5, 0.5]),
        ([1, 2, 3], [0.5, 0.004, 0.496], [0.25, 0.5, 0.25]),
        ([1, 2, 3], [0.9, 0.004, 0.096], [0.45, 0.454, 0.096]),
        ([0.1, 0.2, 0.3], [0.5, 0, 0.5], [0, 0.5, 0.5]),
    ],
)
@pytest.mark.parametrize("has_reference", [False, True])
def test_a_rare_value_that_has_become_common_is_a_shift(values, shares, later, has_reference):
    rng = np.random.default_rng(0)
    X, same, moved = (
        pd.DataFrame({"limit": rng.choice(values, 6000, p=p)}) for p in (shares, shares, later)
    )
    model = whytree.DecisionTreeRegressor().fit(X, X["limit"])
    verdicts = [
        whytree.monitor(model, rows, X if has_reference else None).columns["verdict"].item()
        for rows in (same, same.astype("float32"), moved)
    ]
    assert verdicts == ["stable", "stable", "large shift"]
