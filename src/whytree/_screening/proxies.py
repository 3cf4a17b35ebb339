"""Finding the columns of a model that are proxies for one which it was meant to be blind to."""

import numpy as np
import pandas as pd

from whytree._estimators.algorithms import estimator_for
from whytree._estimators.unwrap import model_of
from whytree._model.model import Model
from whytree._model.targets.classes.target import Classes
from whytree._model.targets.number.target import Number
from whytree._model.targets.target import Target
from whytree._runtime.arrays import Array
from whytree._runtime.progress import progress_to
from whytree._screening.columns import is_identifier
from whytree._table.values import factorize, kind_of
from whytree._wording.findings import collect_findings, warn

_ROWS = range(60, 4001)  # fewer prove nothing, and more add nothing
_MOST_CLASSES, _MOST_COLUMNS, _MOST_NAMED = 20, 50, 3
_STRONG_SHARE = 0.25  # of the variance, as with a correlation of a half


def warn_of_proxies(model: Model, matrix: Array, hidden: pd.Series) -> None:
    """Predict `hidden` from each used column alone, on half of the rows, and test on the rest."""
    rows = np.random.default_rng(0).choice(len(hidden), min(len(hidden), _ROWS[-1]), replace=False)
    rows = rows[hidden.iloc[rows].notna().to_numpy()]
    hidden = hidden.iloc[rows]
    if len(rows) < _ROWS[0] or hidden.nunique() < 2 or is_identifier(hidden):
        return
    y, kind = _as_target(hidden)
    weightiest = np.argsort(-model.importances(), kind="stable")[:_MOST_COLUMNS].tolist()
    shares = {
        column.name: _share_explained(matrix[rows, at], column.is_categorical, y, kind)
        for at in weightiest
        if model.is_used[at] and (column := model.schema[at]).name != hidden.name
    }
    for name in sorted(shares, key=shares.__getitem__, reverse=True)[:_MOST_NAMED]:
        if shares[name] >= _STRONG_SHARE:
            warn(
                "proxy",
                "Column {column!r}, which the model uses, is a proxy for {hidden!r}: alone it "
                "explains {share:.0%} of that column's variance. So the model is not blind to "
                "{hidden!r}.",
                column=name,
                hidden=hidden.name,
                share=shares[name],
            )


def _as_target(column: pd.Series) -> tuple[Array, type[Target]]:
    """The commonest categories and one for the rest, or else ranks, which no outlier can sway."""
    if kind_of(column) not in ("category", "ordered"):
        return column.rank().to_numpy(np.float64), Number
    codes = factorize(column)[0]
    by_size = np.argsort(np.argsort(-np.bincount(codes), kind="stable"))
    return by_size[codes].clip(max=_MOST_CLASSES), Classes


def _share_explained(values: Array, are_codes: bool, y: Array, kind: type[Target]) -> float:
    X, train, test = values[:, np.newaxis], slice(0, None, 2), slice(1, None, 2)
    tree = estimator_for("cart", kind)(max_depth=4, min_samples_leaf=10)
    with progress_to(None), collect_findings():
        tree.set_params(categorical_features="all" if are_codes else None).fit(X[train], y[train])
        model = model_of(tree)
        tested = model.sample(X[test], y[test])
    actual, predicted = model.target.as_outputs(tested.y), model.outputs(tested.matrix)
    spread = np.sum((actual - actual.mean(axis=0)) ** 2)
    return float(1 - np.sum((actual - predicted) ** 2) / spread) if spread else 0.0
