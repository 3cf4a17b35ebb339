"""TunedTreeCV against GridSearchCV over scikit-learn's tree, on adult."""

import sklearn.tree
from sklearn.model_selection import GridSearchCV, train_test_split

import whytree
from benchmarks.measure import heading, one_hot, row, seconds, shared_facts, shared_table

GRID = {
    "min_samples_leaf": [1, 5, 20, 50],
    "max_depth": [4, 6, 8, 12, None],
    "ccp_alpha": [0, 1e-5, 1e-4, 3e-4, 1e-3],
}


def grid_search() -> GridSearchCV:
    return GridSearchCV(sklearn.tree.DecisionTreeClassifier(random_state=0), GRID)


def run() -> None:
    if not (facts := shared_facts()):
        return
    X, y = shared_table(facts["adult"])
    codes = y.factorize()[0]  # which spares scikit-learn's scorer from sorting text
    parts = train_test_split(X, y, one_hot(X), codes, stratify=y, random_state=0)
    X, X_test, y, y_test, array, array_test, codes, codes_test = parts

    peer = grid_search()
    theirs = seconds(lambda: peer.fit(array, codes), repeats=1)
    heading("search", "candidates", "seconds", "times faster", "held-out accuracy %", "leaves")
    accuracy = f"{100 * peer.score(array_test, codes_test):.2f}"
    row("GridSearchCV", 100, theirs, 1, accuracy, int(peer.best_estimator_.get_n_leaves()))
    for name, grid in ("TunedTreeCV, the same grid", GRID), ("TunedTreeCV, its own grid", None):
        search = whytree.TunedTreeCV(whytree.DecisionTreeClassifier(), rule="best", param_grid=grid)
        search.fit(X, y)
        ours = seconds(lambda search=search: search.fit(X, y))
        n_candidates, accuracy = len(search.cv_results_["params"]), search.score(X_test, y_test)
        row(name, n_candidates, ours, theirs / ours, f"{100 * accuracy:.2f}", search.get_n_leaves())
