"""Word counts of 20,000 documents and 50,000 words, on one thread. Needs LightGBM, from `peers`."""

from typing import Any

import numpy as np
from scipy import sparse

from benchmarks.measure import heading, in_new_process, is_installed, row

_FOREST = "RandomForestClassifier(20, random_state=0)"
_PAIRS = {
    "tree": ("DecisionTreeClassifier()", "sklearn.tree.DecisionTreeClassifier()"),
    "forest of 20": (_FOREST, f"sklearn.ensemble.{_FOREST}"),
    "boosting, 100 rounds": (
        "BoostedTreesClassifier(n_estimators=100, max_leaf_nodes=31, min_samples_leaf=20, "
        "learning_rate=0.1, max_features=1.0, subsample=1.0, n_jobs=1)",
        "lightgbm.LGBMClassifier(n_jobs=1, verbose=-1)",
    ),
}


def word_counts(slope: float, n_rows: int = 20_000, n_words: int = 50_000) -> tuple[Any, Any]:
    """0.1% filled. A word's chance falls with its rank to this power: 1 is Zipf's law."""
    rng, chances = np.random.default_rng(0), np.arange(10.0, n_words + 10) ** -slope
    words = rng.choice(n_words, n_rows * n_words // 1000, p=chances / chances.sum())
    rows = rng.integers(n_rows, size=len(words))
    cells = np.ones(len(words)), (rows.astype(np.int32), words.astype(np.int32))
    X = sparse.csr_matrix(cells, (n_rows, n_words))
    scores = X @ (rng.normal(size=n_words) * (rng.random(n_words) < 0.1))
    return X, 1 * (scores + rng.normal(size=n_rows) > np.median(scores))


def run() -> None:
    has_lightgbm = is_installed("lightgbm")
    heading("words", "model", "seconds", "peer's", "times faster", "peak MB", "peer's", "limit")
    for name, slope in ("by Zipf's law", 1.0), ("equally common", 0.0):
        X = word_counts(slope)[0]
        for kind, models in list(_PAIRS.items())[: 2 + has_lightgbm]:
            imports = "whytree, sklearn.tree, sklearn.ensemble" + ", lightgbm" * has_lightgbm
            setup = f"import {imports}; from benchmarks.sparse import word_counts\n"
            setup += f"X, y = word_counts({slope}); model = {{}}; model.fit(X[:50, :50], y[:50])"
            (ours, peak), (theirs, their_peak) = (
                in_new_process(setup.format(each), "model.fit(X, y)")
                for each in (f"whytree.{models[0]}", models[1])
            )
            limit = 5 * (X.data.nbytes + X.indices.nbytes + X.indptr.nbytes) / 2**20
            row(name, kind, ours, theirs, theirs / ours, peak, their_peak, limit)
