"""Forests, boosting and the binned tree on two threads. Needs the `peers` dependency group."""

from functools import partial
from typing import Any

import numpy as np
import sklearn.ensemble
from sklearn.base import clone
from sklearn.model_selection import KFold, cross_val_score

import whytree
from benchmarks.measure import (
    classes,
    heading,
    is_installed,
    one_hot,
    row,
    seconds,
    shared_facts,
    shared_table,
)

_SETTINGS = {"n_jobs": 2, "random_state": 0}
_N_ROUNDS = 3


def run() -> None:
    if not (is_installed("lightgbm") and is_installed("scikit-learn-intelex")):
        return
    import lightgbm
    import sklearnex.ensemble

    forests = {
        "scikit-learn": sklearn.ensemble.RandomForestClassifier(**_SETTINGS),
        "oneDAL, binned": sklearnex.ensemble.RandomForestClassifier(**_SETTINGS),
        "whytree": whytree.RandomForestClassifier(**_SETTINGS),
        "whytree, `max_bins=255`": whytree.RandomForestClassifier(max_bins=255, **_SETTINGS),
    }
    _race("forest", (50_000, 20), forests)
    boosters = {
        "LightGBM": lightgbm.LGBMClassifier(verbose=-1, **_SETTINGS),
        "whytree": whytree.BoostedTreesClassifier(**_SETTINGS),
    }
    for shape in (45_000, 24), (1_000_000, 20):
        _race("boosting", shape, boosters)
    one_tree = {"n_estimators": 1, "learning_rate": 1, "num_leaves": 256, "min_child_samples": 1}
    trees = {
        "LightGBM": lightgbm.LGBMClassifier(max_depth=8, verbose=-1, **one_tree, **_SETTINGS),
        "whytree, `max_bins=255`": whytree.DecisionTreeClassifier(
            max_depth=8, max_bins=255, **_SETTINGS
        ),
    }
    _race("one tree of depth 8", (2_000_000, 20), trees)
    _quality(lightgbm)


def _race(title: str, shape: tuple[int, int], learners: dict[str, Any]) -> None:
    """The learners take turns, so that a slow minute of the machine is slow for all."""
    n_rows, n_columns = shape
    X, y = classes(n_rows + 50_000, n_columns)
    X, X_test, y, y_test = X[:n_rows], X[n_rows:], y[:n_rows], y[n_rows:]
    for learner in learners.values():
        learner.fit(X[:2000], y[:2000]).predict(X[:2000])
    rounds = [
        [seconds(partial(each.fit, X, y), 1) for each in learners.values()]
        for _ in range(_N_ROUNDS)
    ]
    times = np.min(rounds, axis=0)
    heading(
        f"{title}, {n_rows:,} x {n_columns}",
        "fit s",
        "times faster",
        "predict 50,000: s",
        "held-out %",
    )
    for (name, learner), elapsed in zip(learners.items(), times, strict=True):
        predicting = seconds(partial(learner.predict, X_test))
        row(
            name,
            elapsed,
            times[0] / elapsed,
            predicting,
            f"{100 * learner.score(X_test, y_test):.2f}",
        )


def _quality(lightgbm: Any) -> None:
    facts = shared_facts()
    if not facts:
        return
    tables = {name: shared_table(facts[name]) for name in ("adult", "credit_g", "cpu_with_vendor")}
    X, y = tables["adult"]
    tables["adult's age"] = X.drop(columns="age").assign(income=y), X["age"]
    heading(
        "held-out mean ± standard error", "our forest", "scikit-learn's", "our boosting", "LightGBM"
    )
    folds = KFold(5, shuffle=True, random_state=0)
    for name, (X, y) in tables.items():
        kind = "Regressor" if y.dtype.kind in "if" else "Classifier"
        typed = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
        cells = []
        for learner, data in (
            (getattr(whytree, f"RandomForest{kind}")(), X),
            (getattr(sklearn.ensemble, f"RandomForest{kind}")(), one_hot(X)),
            (getattr(whytree, f"BoostedTrees{kind}")(), X),
            (getattr(lightgbm, f"LGBM{kind}")(verbose=-1), typed),
        ):
            scores = cross_val_score(clone(learner).set_params(**_SETTINGS), data, y, cv=folds)
            cells.append(f"{scores.mean():.3f} ± {scores.std(ddof=1) / np.sqrt(len(scores)):.3f}")
        row(f"{name}, {'R²' if kind == 'Regressor' else 'accuracy'}", *cells)
