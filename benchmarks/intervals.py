"""Intervals of 90% on the everyday tables of a number, beside those of one width."""

import numpy as np
from sklearn.model_selection import train_test_split

import whytree
from benchmarks.everyday import Table, tables
from benchmarks.measure import heading, row

_COVERAGE, _N_SPLITS = 0.9, 5


def _figures(table: Table, seed: int) -> list[float]:
    """A half grows the default tree, a quarter calibrates it, and a quarter tests it."""
    X, X_rest, y, y_rest = train_test_split(table.X, table.y, test_size=0.5, random_state=seed)
    X_set, X_test, y_set, y_test = train_test_split(
        X_rest, y_rest, test_size=0.5, random_state=seed
    )
    settings = {"features": list(X), "task": "regression", "test_size": 0}
    model = whytree.fit(X.assign(y_=y), "y_", **settings).model
    low, high = whytree.with_intervals(model, X_set, y_set, _COVERAGE).predict_interval(X_test).T
    errors = np.sort(abs(y_set - model.predict(X_set)))
    margin = errors[int(np.ceil(_COVERAGE * (len(errors) + 1))) - 1]
    return [
        100 * np.mean((low <= y_test) & (y_test <= high)),
        100 * np.mean(abs(y_test - model.predict(X_test)) <= margin),
        np.mean(high - low) / (2 * margin),
    ]


def run() -> None:
    heading("table", "rows", "covered, %", "by one width, %", "mean width over that")
    found = []
    for table in tables():
        if table.kind == "Regressor":
            found.append(np.mean([_figures(table, seed) for seed in range(_N_SPLITS)], axis=0))
            row(table.name, len(table.y), *found[-1])
    if found:
        row("mean", "", *np.mean(found, axis=0))
