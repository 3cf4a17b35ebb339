"""The whole `fit` call against scikit-learn's tree, on one thread."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import sklearn.tree
from sklearn.datasets import load_digits, make_friedman1

import whytree
from benchmarks.measure import (
    classes,
    heading,
    one_hot,
    row,
    seconds,
    shared_facts,
    shared_table,
)


class Case(NamedTuple):
    name: str
    X: Any
    y: Any
    criterion: str = "gini"
    weights: Any = None
    depths: tuple[int | None, ...] = (8, None)


def cases() -> Iterator[Case]:
    rng = np.random.default_rng(0)
    X, y = classes(200_000)
    X_numbers, numbers = make_friedman1(200_000, 20, noise=1, random_state=0)
    X_numbers = X_numbers.astype(np.float32)
    yield Case("two classes", X, y, depths=(1, 8, None))
    yield Case("float64", X.astype(np.float64), y)
    yield Case("seven classes", *classes(200_000, n_classes=7))
    yield Case("regression", X_numbers, numbers, "squared_error", depths=(1, 8, None))
    yield Case("entropy", X, y, "entropy")
    yield Case("weights", X, y, weights=rng.uniform(0.5, 2, len(y)))
    yield Case("10% blanks", np.where(rng.random(X.shape) < 0.1, np.nan, X), y)
    yield Case("8 distinct values", np.clip(np.floor(X + 4), 0, 7), y)
    yield Case(
        "absolute error, 20,000 rows", X_numbers[:20_000], numbers[:20_000], "absolute_error"
    )
    yield Case("small, 1,000 x 20", *classes(1_000), depths=(1, 8, None))
    yield Case("wide, 2,000 x 2,000", *classes(2_000, 2_000))
    yield Case("large, 2,000,000 x 20", *classes(2_000_000), depths=(8,))
    yield Case("digits, 1,797 x 64", *load_digits(return_X_y=True), depths=(None,))
    for name, facts in shared_facts().items():
        if name in ("diabetes", "credit_g", "adult"):
            X, y = shared_table(facts)
            depths = (8, None) if name == "adult" else (None,)
            yield Case(f"{name}, {len(X):,} x {X.shape[1]}, raw", X, y, depths=depths)


def run() -> None:
    heading("table", "depth", "whytree s", "scikit-learn s", "times faster", "score", "theirs")
    for name, X, y, criterion, weights, depths in cases():
        kind = "DecisionTree" + ("Regressor" if criterion.endswith("error") else "Classifier")
        ready = X if isinstance(X, np.ndarray) else one_hot(X)
        getattr(whytree, kind)(criterion=criterion).fit(X[:99], y[:99])  # imports
        for depth in depths:
            times, scores = [], []
            for library, data in ((whytree, X), (sklearn.tree, ready)):
                tree = getattr(library, kind)(criterion=criterion, max_depth=depth, random_state=0)
                times.append(seconds(partial(tree.fit, data, y, sample_weight=weights)))
                scores.append(f"{tree.score(data, y, sample_weight=weights):.4f}")
            row(name, depth or "any", *times, times[1] / times[0], *scores)
