"""One tree from each of the fast libraries, on equal threads. Needs the `peers` dependency group.

A booster grows one unregularised tree on the squared error of a 0/1 target, which is Gini.
"""

from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np
import sklearn.tree

import whytree
from benchmarks.measure import classes, heading, is_installed, row, seconds

Predict = Callable[[Any], Any]


def _whytree(X: Any, y: Any, depth: int | None, threads: int) -> Predict:
    return whytree.DecisionTreeClassifier(max_depth=depth, n_jobs=threads).fit(X, y).predict


def _sklearn(X: Any, y: Any, depth: int | None, threads: int) -> Predict:
    return sklearn.tree.DecisionTreeClassifier(max_depth=depth, random_state=0).fit(X, y).predict


def _ydf(X: Any, y: Any, depth: int | None, threads: int) -> Predict:
    import ydf

    model = ydf.CartLearner(
        label="y",
        max_depth=depth + 1 if depth else -1,  # it counts the leaves' level
        min_examples=1,
        validation_ratio=0.0,
        num_threads=threads,
    ).train({"X": X, "y": y}, verbose=0)
    return lambda rows: model.predict({"X": rows}) > 0.5


def _xgboost(method: str, X: Any, y: Any, depth: int | None, threads: int) -> Predict:
    from xgboost import XGBRegressor

    model = XGBRegressor(
        n_estimators=1,
        learning_rate=1,
        reg_lambda=0,
        max_depth=depth or 100,  # its exact method needs a limit
        tree_method=method,
        n_jobs=threads,
    ).fit(X, y)
    return lambda rows: model.predict(rows) > 0.5


def _lightgbm(X: Any, y: Any, depth: int | None, threads: int) -> Predict:
    from lightgbm import LGBMRegressor

    model = LGBMRegressor(
        n_estimators=1,
        learning_rate=1,
        max_depth=depth or -1,
        num_leaves=2**depth if depth else len(y) // 10,  # it reserves memory for every leaf
        min_child_samples=1,
        n_jobs=threads,
        verbose=-1,
    ).fit(X, y)
    return lambda rows: model.predict(rows) > 0.5


def _onedal(X: Any, y: Any, depth: int | None, threads: int) -> Predict:
    from sklearnex.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(
        1, bootstrap=False, max_features=None, max_depth=depth, n_jobs=threads, random_state=0
    )
    return forest.fit(X, y).predict


_LEARNERS = [  # the name, the package and the fit
    ("whytree", "whytree", _whytree),
    ("scikit-learn (one thread)", "scikit-learn", _sklearn),
    ("YDF CART", "ydf", _ydf),
    ("XGBoost exact", "xgboost-cpu", partial(_xgboost, "exact")),
    ("XGBoost hist", "xgboost-cpu", partial(_xgboost, "hist")),
    ("LightGBM", "lightgbm", _lightgbm),
    ("oneDAL", "scikit-learn-intelex", _onedal),
]


def run() -> None:
    X, y = classes(250_000)
    X, X_test, y, y_test = X[:200_000], X[200_000:], y[:200_000], y[200_000:]
    learners = [learner for learner in _LEARNERS if is_installed(learner[1])]
    for depth in (8, None):
        heading(f"depth {depth or 'any'}", "version", "seconds", "times ours", "held-out %")
        times = []
        for name, package, fit in learners:
            accuracy = 100 * np.mean(fit(X, y, depth, 2)(X_test) == y_test)
            times.append(seconds(partial(fit, X, y, depth, 2)))
            row(name, version(package), times[-1], times[-1] / times[0], f"{accuracy:.2f}")
