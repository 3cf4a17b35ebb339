"""Fit a model with each grower, and write what came of it as JSON, for comparing two systems."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import whytree as wt

CREDIT = Path(__file__).resolve().parents[1] / "examples" / "credit_synthetic.csv"


def fits() -> Iterator[tuple[str, Any, pd.DataFrame]]:
    # Not `read_table`, since python-calamine needs a DLL of Windows that Wine 8 lacks.
    table = pd.read_csv(CREDIT, index_col="application_id", parse_dates=["customer_since"])
    by_target = {
        "outcome": [
            wt.DecisionTreeClassifier(),
            wt.DecisionTreeClassifier(criterion="entropy", ccp_alpha=0.002),
            wt.DecisionTreeClassifier(max_bins=64, max_depth=8),
            wt.DecisionTreeClassifier(splitter="random", max_features=3, random_state=0),
            wt.ID3Classifier(max_depth=4),
            wt.C45Classifier(),
            wt.LookaheadTreeClassifier(),
            wt.DistilledTreeClassifier(),
            wt.TunedTreeCV(wt.DecisionTreeClassifier()),
            wt.RandomForestClassifier(n_estimators=10, n_jobs=2, random_state=0),
            wt.BoostedTreesClassifier(n_estimators=20, random_state=0),
        ],
        "purpose": [wt.DecisionTreeClassifier(max_leaf_nodes=40)],
        "amount": [
            wt.DecisionTreeRegressor(min_samples_leaf=5),
            wt.DecisionTreeRegressor(criterion="absolute_error", max_depth=5),
            wt.DecisionTreeRegressor(criterion="poisson", max_depth=5),
            wt.BoostedTreesRegressor(n_estimators=20, subsample=0.7, random_state=0),
        ],
    }
    for target, models in by_target.items():
        X = table.drop(columns=target)
        for model in models:
            yield f"{target}: {' '.join(repr(model).split())}", model.fit(X, table[target]), X

    # Enough rows for threads to share a tree.
    X = pd.DataFrame(np.random.default_rng(0).random((60_000, 8))).add_prefix("x")
    model = wt.DecisionTreeRegressor(max_depth=8, n_jobs=2)
    yield "60,000 rows on two threads", model.fit(X, X["x0"] * X["x1"] + X["x2"]), X


def describe(model: Any, X: pd.DataFrame) -> dict[str, Any]:
    predict = getattr(model, "predict_proba", model.predict)
    return {
        "leaves": model.apply(X[:2000]).tolist(),
        "answers": predict(X[:2000]).tolist(),
        "shap": np.asarray(wt.shap_values(model, X[:5]).values).tolist(),
    }


if __name__ == "__main__":
    results = {name: describe(model, X) for name, model, X in fits()}
    Path(sys.argv[1]).write_text(json.dumps(results), encoding="utf-8")
