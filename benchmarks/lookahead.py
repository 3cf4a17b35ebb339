"""Lookahead trees beside greedy CART and ConTree, an optimal-tree solver from the group `peers`."""

import time
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import sklearn.tree
from sklearn import datasets
from sklearn.model_selection import StratifiedKFold, cross_validate

import whytree
from benchmarks.measure import (
    heading,
    is_installed,
    one_hot,
    row,
    seconds,
    shared_facts,
    shared_table,
)

_BUNDLED = "wine", "breast_cancer", "digits"
_SHARED = "iris", "diabetes", "credit_g", "vote", "soybean", "titanic", "adult"
_FOLDS = StratifiedKFold(3, shuffle=True, random_state=0)


def run() -> None:
    facts = shared_facts()
    tables = {n: getattr(datasets, f"load_{n}")(return_X_y=True, as_frame=True) for n in _BUNDLED}
    tables |= {name: shared_table(facts[name]) for name in _SHARED if name in facts}
    tables = {name: (X, y.factorize(sort=True)[0]) for name, (X, y) in tables.items()}
    whytree.LookaheadTreeClassifier().fit(*tables["wine"])
    if is_installed("pycontree"):
        _against_contree(tables)
    _held_out(tables)
    if "adult" in tables:
        X, y = tables["adult"]
        peer = seconds(partial(sklearn.tree.DecisionTreeClassifier().fit, one_hot(X), y))
        ours = seconds(partial(whytree.LookaheadTreeClassifier(max_depth=4).fit, X, y), budget=6)
        heading("adult", "seconds", f"times scikit-learn's unlimited tree ({peer:.2f} s)")
        row("depth 4", ours, ours / peer)


def _against_contree(tables: dict[str, tuple[pd.DataFrame, Any]]) -> None:
    """All get the same complete numeric table, since ConTree takes no other."""
    from pycontree import ConTree

    learners = (
        whytree.DecisionTreeClassifier(max_depth=3),
        whytree.LookaheadTreeClassifier(),
        ConTree(max_depth=3, time_limit=12),
    )
    heading("depth 3, training %", "CART", "lookahead", "ConTree", "lookahead s", "ConTree s")
    lines = []
    for name, (X, y) in tables.items():
        array = one_hot(X).astype(float)
        array[np.isnan(array)] = np.nanmin(array) - 1
        accuracy, elapsed = np.zeros((2, len(learners)))
        for train, _ in _FOLDS.split(X, y):
            for at, learner in enumerate(learners):
                start = time.perf_counter()
                learner.fit(array[train], y[train])
                elapsed[at] += (time.perf_counter() - start) / _FOLDS.n_splits
                accuracy[at] += (
                    100 * np.mean(learner.predict(array[train]) == y[train]) / _FOLDS.n_splits
                )
        lines.append([*accuracy, *elapsed[1:]])
        row(name, *(f"{figure:.2f}" for figure in lines[-1]))
    row("mean", *(f"{figure:.2f}" for figure in np.mean(lines, axis=0)))
    heading("tables", "share of ConTree's gain over CART", "share of its time")
    # At its time limit, ConTree can return a tree that is worse than CART's.
    ahead = [line for line in lines if line[2] >= line[0]]
    for name, chosen in ("all", lines), ("where ConTree reaches CART", ahead):
        cart, ours, optimal, our_time, its_time = np.mean(chosen, axis=0)
        row(name, f"{(ours - cart) / (optimal - cart):.0%}", f"{our_time / its_time:.1%}")


def _held_out(tables: dict[str, tuple[pd.DataFrame, Any]]) -> None:
    depths = range(2, 6)
    heading("held-out %: CART, lookahead's lead", *(f"depth {depth}" for depth in depths))
    learners = whytree.DecisionTreeClassifier, whytree.LookaheadTreeClassifier

    def show(name: str, scores: Any) -> None:
        row(name, *(f"{cart:.1f}, {ours - cart:+.1f}" for cart, ours in scores))

    lines = []
    for name, (X, y) in tables.items():
        runs = [
            cross_validate(kind(max_depth=d), X, y, cv=_FOLDS) for d in depths for kind in learners
        ]
        lines.append(np.reshape([100 * run["test_score"].mean() for run in runs], (-1, 2)))
        show(name, lines[-1])
    show("mean", np.mean(lines, axis=0))
