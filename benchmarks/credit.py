"""Rule sets and bins on the everyday tables of two classes. Needs imodels and optbinning."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import sklearn.tree
from sklearn.model_selection import train_test_split

import whytree
from benchmarks.everyday import Table, fit_as_the_command_does, tables
from benchmarks.measure import heading, is_installed, row

_FLAGGED, _N_SPLITS, _MOST_COLUMNS = 0.1, 3, 12


def _two_classes() -> Iterator[Table]:
    for table in tables():
        if table.kind == "Classifier" and table.y.nunique() == 2 and table.X.shape[1] < 100:
            yield table._replace(y=1 * (table.y == table.y.value_counts().idxmin()))


def _timed(work: Any, *given: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    return work(*given), time.perf_counter() - start


def _caught(scores: Any, y: Any) -> float:
    """By flagging just the quota, in order of score. Rows that tie are drawn at random."""
    groups = (
        pd.Series(np.asarray(y)).groupby(np.asarray(scores)).agg(["size", "sum"])[::-1].cumsum()
    )
    return np.interp(_FLAGGED * len(y), [0, *groups["size"]], [0, *groups["sum"]]) / y.sum()


def _rules(table: Table, seed: int) -> list[float]:
    from imodels import SkopeRulesClassifier

    X, X_test, y, y_test = train_test_split(
        table.X, table.y, test_size=0.3, random_state=seed, stratify=table.y
    )
    ours, seconds = _timed(whytree.RuleSetClassifier(flag_share=_FLAGGED).fit, X, y)
    tree = fit_as_the_command_does(table._replace(X=X, y=y), test_size=0).model
    coded = pd.get_dummies(table.X, dtype=float)
    coded = coded.fillna(coded.loc[X.index].median())
    peer = SkopeRulesClassifier(precision_min=1.5 * y.mean(), recall_min=0.01, random_state=0)
    peer, peers_seconds = _timed(peer.fit, coded.loc[X.index].to_numpy(), y.to_numpy())
    peer.rules_without_feature_names_ = peer.rules_without_feature_names_[:10]
    scores = (
        ours.predict_proba(X_test)[:, 1],
        tree.predict_proba(X_test)[:, 1],
        peer._score_top_rules(coded.loc[X_test.index].to_numpy()),
    )
    is_flagged = ours.predict(X_test) == 1
    plain = 100 * is_flagged.mean(), 100 * y_test[is_flagged].sum() / y_test.sum()
    caught = (100 * _caught(each, y_test) for each in scores)
    return [ours.fired(X_test).shape[1], *plain, *caught, seconds, peers_seconds]


def _iv(bins: Any, y: Any) -> float:
    counts = pd.crosstab(np.asarray(bins), np.asarray(y)).to_numpy(float)
    shares = (counts + 0.5 * (counts.min(axis=1, keepdims=True) == 0)) / counts.sum(axis=0)
    return float((shares[:, 0] - shares[:, 1]) @ np.log(shares[:, 0] / shares[:, 1]))


def _bins(table: Table) -> list[float]:
    from optbinning import OptimalBinning

    X = table.X.select_dtypes("number").dropna(axis=1)
    X, y = X.loc[:, X.nunique() > 2].iloc[:, :_MOST_COLUMNS], table.y.to_numpy()
    binner, seconds = _timed(whytree.TreeBinner().fit, X, y)
    of_trees, of_peer, peers_seconds = [], [], 0.0
    for name in X:
        given = {"max_leaf_nodes": 6, "min_samples_leaf": 0.05}
        trees = (sklearn.tree.DecisionTreeClassifier(monotonic_cst=[s], **given) for s in (1, -1))
        of_trees.append(max(_iv(each.fit(X[[name]], y).apply(X[[name]]), y) for each in trees))
        peer = OptimalBinning(max_n_bins=6, min_bin_size=0.05, monotonic_trend="auto_asc_desc")
        peers_seconds += _timed(peer.fit, X[name].to_numpy(float), y)[1]
        of_peer.append(_iv(np.searchsorted(peer.splits, X[name], "right"), y))
    own = binner.summary_["iv"][list(X)].to_numpy()
    least = [min((own + 1e-12) / (np.array(each) + 1e-12)) for each in (of_trees, of_peer)]
    return [X.shape[1], own.sum(), sum(of_trees), sum(of_peer), *least, peers_seconds / seconds]


def run() -> None:
    if is_installed("imodels"):
        names = "rules", "flagged %", "caught %", "at just 10%", "default tree", "skope-rules"
        heading("table", *names, "seconds", "skope-rules'")
        found = []
        for table in _two_classes():
            found.append(np.mean([_rules(table, seed) for seed in range(_N_SPLITS)], axis=0))
            row(table.name, *found[-1])
        row("mean", *np.mean(found, axis=0))
    if is_installed("optbinning"):
        names = "sum of IV", "tree's", "optbinning's", "least ratio to the tree", "to optbinning"
        heading("table", "columns", *names, "times faster")
        for table in _two_classes():
            if (table.X.select_dtypes("number").dropna(axis=1).nunique() > 2).any():
                row(table.name, *_bins(table))
