import os
import signal
import subprocess
import sys
from itertools import pairwise

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import make_classification

import whytree
from tests.support import probing_rows, random_table, shape_of
from whytree import DecisionTreeClassifier, DecisionTreeRegressor
from whytree._cluster import survey
from whytree._growth.binned import bins, grower
from whytree._runtime.progress import progress_to


def partitioned(table, bounds):
    parts = [table.iloc[start:stop] for start, stop in pairwise([0, *bounds, len(table)])]
    return dd.from_map(lambda part: part, parts, meta=table.head(0), enforce_metadata=False)


def awkward_table(seed, n_classes):
    """The first rows have a class and a category of their own, and the last ones are blank."""
    X, y = random_table(seed, 500, n_classes)
    X.loc[:9, "word"] = "only here"
    X.loc[480:, ["real", "word", "day", "flag"]] = None
    y = y.mask(y.index < 6, "rare") if n_classes > 2 else y
    weights = np.random.default_rng(seed).integers(0, 4, len(y)) / 3
    return X.assign(target=y, weight=weights * (y.index // 50 != 4))


def assert_same_tree(one, other):
    assert shape_of(one) == shape_of(other)
    assert one._model.schema == other._model.schema
    assert np.array_equal(getattr(one, "classes_", 0), getattr(other, "classes_", 0))
    for name in ("value", "weight", "impurity", "rows", "tally"):
        ours, expected = (getattr(each._model.tree, name) for each in (one, other))
        assert ours == pytest.approx(expected, rel=1e-7, abs=1e-9)


CASES = [
    (2, {}, False),
    (3, {"criterion": "entropy", "max_depth": 5, "class_weight": "balanced"}, True),
    (
        4,
        {"max_leaf_nodes": 12, "min_samples_leaf": 0.02, "categorical_features": ["tenths"]},
        False,
    ),
    (2, {"max_depth": 4, "monotonic_cst": {"real": 1}, "class_weight": {"no": 3}}, True),
    (0, {}, False),
    (0, {"max_depth": 6, "max_features": 3, "random_state": 0, "ccp_alpha": 0.01}, True),
]


@pytest.mark.parametrize("seed", range(len(CASES)))
def test_the_tree_is_the_in_memory_one_however_the_rows_are_partitioned(client, seed):
    n_classes, settings, is_weighted = CASES[seed]
    table = awkward_table(seed, n_classes)
    weights = table["weight"] if is_weighted else table.pop("weight") * 0 + 1
    learner = (DecisionTreeClassifier if n_classes else DecisionTreeRegressor)(
        max_bins=500, **settings
    )
    X = table.drop(columns=["target", "weight"], errors="ignore")
    expected = clone(learner).fit(X, table["target"], weights)
    for bounds in [0, 10, 10, 11, 200, 250, 480], []:
        frame = partitioned(table, bounds)
        fitted = whytree.dask.fit(
            learner, frame, "target", sample_weight="weight" if is_weighted else None
        )
        assert_same_tree(fitted, expected)


def test_threads_serve_without_a_cluster_and_batches_change_nothing(monkeypatch):
    table = awkward_table(0, 0).drop(columns="weight")
    table["target"] += 1e8
    learner = DecisionTreeRegressor(max_bins=500, max_depth=5)
    expected = clone(learner).fit(table.iloc[:, :-1], table["target"])
    monkeypatch.setattr(grower, "BATCH_BYTES", 1)
    with dask.config.set(scheduler="threads"):
        assert shape_of(whytree.dask.fit(learner, partitioned(table, [70]), "target")) == shape_of(
            expected
        )


def test_with_more_values_than_bins_accuracy_is_that_of_memory(client):
    X, y = make_classification(120_000, 8, n_informative=5, flip_y=0.05, random_state=0)
    table = pd.DataFrame(X).assign(y=y).rename(columns=str)
    train, test = table[:60_000].sort_values("0"), table[60_000:]
    learner = DecisionTreeClassifier(max_depth=6, max_bins=255)
    expected = (
        clone(learner).fit(train.iloc[:, :-1], train["y"]).score(test.iloc[:, :-1], test["y"])
    )
    fitted = whytree.dask.fit(learner, partitioned(train, range(7000, 60_000, 7000)), "y")
    assert fitted.score(test.iloc[:, :-1], test["y"]) == pytest.approx(expected, abs=0.003)
    leaves = np.bincount(fitted.apply(train.iloc[:, :-1]))
    assert (
        leaves[leaves > 0].tolist()
        == fitted.tree_.n_node_samples[fitted.tree_.feature < 0].tolist()
    )


def test_merged_summaries_give_bins_of_like_size():
    values = np.random.default_rng(0).lognormal(size=(30, 3000)) + np.arange(30)[:, np.newaxis] / 9
    summary = bins.merge([bins.summarise(part, 20) for part in values], 20)
    sizes = np.bincount(np.searchsorted(bins.choose_edges(summary, 20), values.ravel()))
    assert sizes == pytest.approx(np.full(20, values.size / 20), rel=0.15)


@pytest.mark.parametrize("moment", [0.3, 0.7])
def test_a_worker_that_is_killed_changes_nothing(client, moment):
    frame = partitioned(awkward_table(1, 0), range(60, 500, 60))
    learner = DecisionTreeRegressor(max_bins=32, max_depth=6)
    expected = whytree.dask.fit(clone(learner), frame, "target", sample_weight="weight")
    client.wait_for_workers(2)
    killed = []

    def kill_once(share):
        if share > moment and not killed:
            busiest = max(client.has_what().items(), key=lambda pair: len(pair[1]))[0]
            killed.append(client.run(os.getpid)[busiest])
            os.kill(killed[0], getattr(signal, "SIGKILL", signal.SIGTERM))

    with progress_to(kill_once):
        whytree.dask.fit(learner, frame, "target", sample_weight="weight")
    assert killed
    np.testing.assert_equal(learner.__getstate__()["_model"], expected.__getstate__()["_model"])


def test_prediction_is_lazy_and_equals_that_in_memory(client):
    X, y = random_table(0, 200, 3)
    forest = whytree.RandomForestClassifier(3).fit(X, y)
    rows = probing_rows(forest.estimators_[0], X)
    frame = partitioned(rows.iloc[:, ::-1].assign(extra=1), [0, 100])
    predicted = whytree.dask.predict(forest, frame)
    assert isinstance(predicted, dd.Series)
    assert predicted.compute().to_dict() == dict(enumerate(forest.predict(rows)))
    shares = whytree.dask.predict(forest, frame, proba=True).compute()
    assert shares.columns.tolist() == forest.classes_.tolist()
    assert np.array_equal(shares, forest.predict_proba(rows))
    with pytest.raises(ValueError, match="no column 'real'"):
        whytree.dask.predict(forest, frame.drop(columns="real"))
    as_text = whytree.dask.predict(forest, frame.astype({"flag": "string"}))
    assert as_text.compute().equals(predicted.compute())
    assert whytree.dask.predict(forest, unreadable(rows)).npartitions == 1


def unreadable(table):
    def read(_):
        raise OSError("A partition was read.")

    return dd.from_map(read, [0], meta=table.head(0))


@pytest.mark.parametrize(
    ("learner", "target", "message"),
    [
        (DecisionTreeClassifier(), "y", "Set max_bins"),
        (whytree.ID3Classifier(), "y", "not ID3Classifier"),
        (whytree.RandomForestClassifier(max_bins=9), "y", "not RandomForest"),
        (DecisionTreeRegressor(max_bins=9, criterion="poisson"), "y", "poisson"),
        (DecisionTreeRegressor(max_bins=9, splitter="random"), "y", "random splitter"),
        (DecisionTreeRegressor(max_bins=9, max_depth=0), "y", "max_depth"),
        (DecisionTreeRegressor(max_bins=9, merge_categories=True), "y", "merge_categories"),
        (DecisionTreeRegressor(max_bins=9, categorical_features=["z"]), "y", "'z'"),
        (DecisionTreeRegressor(max_bins=9, monotonic_cst={"z": 1}), "y", "'z'"),
        (DecisionTreeClassifier(max_bins=9, class_weight="even"), "y", "class_weight"),
        (DecisionTreeRegressor(max_bins=9), "Y", "no column 'Y'"),
    ],
)
def test_what_is_unsupported_is_refused_before_any_work(learner, target, message):
    with pytest.raises(ValueError, match=message):
        whytree.dask.fit(learner, unreadable(pd.DataFrame({"x": [0], "y": [0]})), target)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"y": [0, 1, None, 1]}, "missing"),
        ({"w": [1, 1, -1, 1]}, "negative"),
        ({"w": 0}, "Every sample weight is zero"),
        ({"x": [1, 2, "a", "b"]}, "different partitions"),
        ({"x": list("abcd")}, "more than 3 categories"),
    ],
)
def test_bad_rows_are_named(columns, message, monkeypatch):
    monkeypatch.setattr(survey, "MAX_CATEGORIES", 3)
    table = pd.DataFrame({"x": range(4), "y": [0, 1, 0, 1], "w": 1} | columns)
    with dask.config.set(scheduler="sync"), pytest.raises(ValueError, match=message):
        whytree.dask.fit(
            DecisionTreeClassifier(max_bins=9), partitioned(table, [2]), "y", sample_weight="w"
        )


@pytest.mark.parametrize("use", ["import whytree.dask", "import whytree._cli.main as m; m.main()"])
def test_without_dask_the_message_says_what_to_install(use):
    code = f"import sys; sys.modules['dask'] = None; sys.argv[1:] = 'fit', 'x', '--dask'; {use}"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "whytree[dask]" in done.stderr.splitlines()[-1]
    assert ("Traceback" in done.stderr) == ("main" not in use)


def test_a_cut_off_outlives_fitting_on_a_cluster_or_is_refused():
    table = pd.DataFrame({"x": [0, 0, 0, 0, 1, 1], "y": [1, 0, 0, 0, 0, 0]})
    tree = DecisionTreeClassifier(max_bins=9).fit(table[["x"]], table["y"])
    frame = dd.from_pandas(table, npartitions=2)
    again = whytree.dask.fit(whytree.decide(tree, positive=1, cost=4), frame, "y")
    assert (again.threshold_, again.predict({"x": 0}).tolist()) == (0.2, [1])
    with pytest.raises(ValueError, match="flag_share"):
        whytree.dask.fit(whytree.decide(tree, positive=1, flag_share=0.7), frame, "y")
