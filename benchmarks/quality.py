"""Held-out accuracy and leaves on the shared classification tables of 400 rows or more."""

import numpy as np
import sklearn.tree
from sklearn.model_selection import StratifiedShuffleSplit

import whytree
from benchmarks.measure import heading, one_hot, row, shared_facts, shared_table
from benchmarks.tuning import grid_search


def run() -> None:
    tables = shared_facts()
    learners = "whytree one_se", "whytree best", "scikit-learn default", "scikit-learn tuned"
    heading("accuracy % (leaves)", *learners)
    for name, facts in tables.items():
        if facts["task"] != "classification" or facts["rows"] < 400:
            continue
        X, y = shared_table(facts)
        array, y = one_hot(X), y.factorize(sort=True)[0]
        splitter = StratifiedShuffleSplit(
            1 if len(y) > 10_000 else 5, test_size=0.25, random_state=0
        )
        cells = []
        for model, data in (
            (whytree.TunedTreeCV(whytree.DecisionTreeClassifier()), X.iloc),
            (whytree.TunedTreeCV(whytree.DecisionTreeClassifier(), rule="best"), X.iloc),
            (sklearn.tree.DecisionTreeClassifier(random_state=0), array),
            (grid_search().set_params(n_jobs=-1), array),
        ):
            results = []
            for train, test in splitter.split(X, y):
                model.fit(data[train], y[train])
                leaves = getattr(model, "best_estimator_", model).get_n_leaves()
                results.append((100 * model.score(data[test], y[test]), leaves))
            cells.append("{:.1f} ({:,.0f})".format(*np.mean(results, axis=0)))
        row(name, *cells)
