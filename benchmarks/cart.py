"""The whole `fit` call against scikit-learn's tree, on one thread."""

from functools import partial

import sklearn.tree
from sklearn.datasets import make_classification

import whytree
from benchmarks.measure import heading, row, seconds


def run() -> None:
    X, y = make_classification(200_000, 20, n_informative=10, flip_y=0.05, random_state=0)
    heading("200,000 x 20", "whytree s", "scikit-learn s", "times faster")
    for dtype in ("float32", "float64"):
        for depth in (8, None):
            data = X.astype(dtype)
            whytree.DecisionTreeClassifier(max_depth=depth).fit(data[:99], y[:99])
            ours, theirs = (
                seconds(partial(kind(max_depth=depth).fit, data, y))
                for kind in (whytree.DecisionTreeClassifier, sklearn.tree.DecisionTreeClassifier)
            )
            row(f"{dtype}, depth {depth}", ours, theirs, theirs / ours)
