"""Finding the columns of a model that stand in for one which it was meant to be blind to."""

import warnings

import numpy as np
import pandas as pd

from whytree._analysis.screening import is_identifier
from whytree._estimators.cart import DecisionTreeClassifier, DecisionTreeRegressor
from whytree._model.model import Model
from whytree._runtime.arrays import Array
from whytree._runtime.progress import progress_to
from whytree._table.values import factorize, kind_of
from whytree._words import Notice, notify

_ROWS = range(60, 4001)  # fewer prove nothing, and more add nothing
_MOST_CLASSES, _MOST_COLUMNS, _MOST_NAMED = 20, 50, 3
_STRONG_SHARE = 0.25  # of the variance, as with a correlation of a half


def warn_of_stand_ins(model: Model, matrix: Array, hidden: pd.Series) -> None:
    """Predict `hidden` from each used column alone, on half of the rows, and test on the rest."""
    rows = np.random.default_rng(0).choice(len(hidden), min(len(hidden), _ROWS[-1]), replace=False)
    rows = rows[hidden.iloc[rows].notna().to_numpy()]
    hidden = hidden.iloc[rows]
    if len(rows) < _ROWS[0] or hidden.nunique() < 2 or is_identifier(hidden):
        return
    target, is_classes = _as_target(hidden)
    weightiest = np.argsort(-model.importances(), kind="stable")[:_MOST_COLUMNS].tolist()
    shares = {
        column.name: _share_explained(matrix[rows, at], column.is_categorical, target, is_classes)
        for at in weightiest
        if model.is_used[at] and (column := model.schema[at]).name != hidden.name
    }
    for name in sorted(shares, key=shares.__getitem__, reverse=True)[:_MOST_NAMED]:
        if shares[name] >= _STRONG_SHARE:
            notify(
                "Column {name}, which the model uses, stands in for {hidden}: alone it explains "
                "{share:.0%} of that column's variance. So the model is not blind to {hidden}.",
                name=repr(name),
                hidden=repr(hidden.name),
                share=shares[name],
            )


def _as_target(column: pd.Series) -> tuple[Array, bool]:
    """The commonest categories and one for the rest, or else ranks, which no outlier can sway."""
    if kind_of(column) not in ("category", "ordered"):
        return column.rank().to_numpy(np.float64), False
    codes = factorize(column)[0]
    by_size = np.argsort(np.argsort(-np.bincount(codes), kind="stable"))
    return by_size[codes].clip(max=_MOST_CLASSES), True


def _share_explained(values: Array, are_codes: bool, target: Array, is_classes: bool) -> float:
    X, train, test = values[:, np.newaxis], slice(0, None, 2), slice(1, None, 2)
    kind = DecisionTreeClassifier if is_classes else DecisionTreeRegressor
    tree = kind(max_depth=4, min_samples_leaf=10, categorical_features="all" if are_codes else None)
    with progress_to(None), warnings.catch_warnings(action="ignore", category=Notice):
        tree.fit(X[train], target[train])
        if isinstance(tree, DecisionTreeClassifier):
            actual, predicted = target[test, None] == tree.classes_, tree.predict_proba(X[test])
        else:
            actual, predicted = target[test], tree.predict(X[test])
    spread = np.sum((actual - actual.mean(axis=0)) ** 2)
    return float(1 - np.sum((actual - predicted) ** 2) / spread) if spread else 0.0
