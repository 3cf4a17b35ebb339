"""Ten times the rows, on the tables where a plain grower's work grows much faster than they do."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import sklearn.tree

import whytree
from benchmarks.measure import heading, row, seconds


def claims(n_rows: int) -> tuple[Any, Any]:
    rng = np.random.default_rng(0)
    return rng.normal(size=(n_rows, 5)), rng.exponential(size=n_rows) * (rng.random(n_rows) < 0.2)


def pairs(n_rows: int) -> tuple[Any, Any]:
    X = np.random.default_rng(0).normal(size=(n_rows // 2, 5))
    return X.repeat(2, axis=0), np.arange(n_rows) % 2


def blanks(n_rows: int) -> tuple[Any, Any]:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, 6))
    y = X[:, 0] + X[:, 1] + rng.normal(size=n_rows) > 0
    return np.where(rng.random(X.shape) < 0.3, np.nan, X), y


def many_classes(n_rows: int) -> tuple[Any, Any]:
    rng, y = np.random.default_rng(0), np.arange(n_rows) % 1500
    return 3 * rng.normal(size=(1500, 5))[y] + rng.normal(size=(n_rows, 5)), y


CASES: list[tuple[str, Callable[[int], tuple[Any, Any]], int, str, dict[str, Any]]] = [
    ("80% zeros", claims, 10_000, "DecisionTreeRegressor", {"criterion": "absolute_error"}),
    ("each row in both classes", pairs, 10_000, "DecisionTreeClassifier", {}),
    ("30% blanks", blanks, 10_000, "ID3Classifier", {}),
    ("30% blanks", blanks, 10_000, "C45Classifier", {}),
    ("1,500 classes", many_classes, 2_000, "DecisionTreeClassifier", {}),
]


def run() -> None:
    heading("table", "learner", "rows", "depth", "s", "scikit-learn s", "10 x rows: s", "times")
    for name, table, n_rows, learner, settings in CASES:
        model = getattr(whytree, learner)(**settings).fit(*table(n_rows))
        depth, small = model.get_depth(), seconds(partial(model.fit, *table(n_rows)))
        large, theirs = seconds(partial(model.fit, *table(10 * n_rows))), "-"
        if peer := getattr(sklearn.tree, learner, None):
            theirs = seconds(partial(peer(random_state=0, **settings).fit, *table(n_rows)))
        row(name, learner, n_rows, depth, small, theirs, large, large / small)
