"""Rules and reasons take time in proportion to the text that they give."""

import numpy as np

import whytree
from benchmarks.measure import heading, row, seconds


def run() -> None:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100_000, 10)).round(3)
    y = X.sum(axis=1) + rng.normal(size=len(X))
    heading("call", "seconds", "MB of text", "seconds per MB")
    for n_leaves in (1000, 10_000):
        model = whytree.DecisionTreeRegressor().fit(X[:n_leaves], y[:n_leaves])
        size = whytree.rules(model)["rule"].str.len().sum() / 1e6
        elapsed = seconds(lambda model=model: whytree.rules(model))
        row(f"`rules`, {n_leaves:,} leaves", elapsed, size, elapsed / size)
    model = whytree.DecisionTreeRegressor(max_depth=8).fit(X, y)
    for rows in (X[:10_000], X):
        size = sum(len(str(reason)) for reason in whytree.explain(model, rows)) / 1e6
        elapsed = seconds(lambda rows=rows: whytree.explain(model, rows))
        row(f"`explain`, {len(rows):,} rows", elapsed, size, elapsed / size)
