"""`predict` against scikit-learn's, on one thread."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import sklearn.tree

import whytree
from benchmarks.measure import classes, heading, row, seconds


def _repeat(predict: Callable[[Any], Any], rows: Any, calls: int) -> None:
    for _ in range(calls):
        predict(rows)


def run() -> None:
    X, y = classes(1_200_000)
    frame = pd.DataFrame(X).add_prefix("x")
    heading("rows", "depth", "whytree ms", "scikit-learn ms", "times faster")
    for name, table, n_rows, calls, depth in (
        ("1,000,000", X, 1_000_000, 1, 8),
        ("600,000", X, 600_000, 1, 12),
        ("1,000,000", X, 1_000_000, 1, None),
        ("one, array", X, 1, 200, 8),
        ("one, data frame", frame, 1, 200, 8),
    ):
        times = []
        for library in (whytree, sklearn.tree):
            tree = library.DecisionTreeClassifier(max_depth=depth).fit(table[:200_000], y[:200_000])
            work = partial(_repeat, tree.predict, table[-n_rows:], calls)
            times.append(1000 * seconds(work) / calls)
        row(name, depth or "any", *times, times[1] / times[0])
