"""The whole `fit` call against scikit-learn's tree, on one thread."""

from functools import partial

import sklearn.tree
from sklearn.datasets import make_classification

import whytree
from benchmarks.measure import heading, in_new_process, row, seconds

_SETUP = """
import ctypes, whytree
from sklearn.datasets import make_classification
X, y = make_classification(200_000, 20, n_informative=10, flip_y=0.05, random_state=0)
X = X.astype("{dtype}")
tree = whytree.DecisionTreeClassifier().fit(X[:99], y[:99])
ctypes.CDLL(None).malloc_trim(0)  # or the fit would reuse freed memory unseen
"""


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

    heading("peak extra memory", "MB", "times the table as float64")
    for dtype in ("float32", "float64"):
        _, peak = in_new_process(_SETUP.format(dtype=dtype), "tree.fit(X, y)")
        row(dtype, peak, peak * 2**20 / X.nbytes)
