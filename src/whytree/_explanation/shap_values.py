"""`shap_values`"""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from whytree._estimators.pipelines import through_pipelines
from whytree._estimators.unwrap import model_of
from whytree._explanation.shapley import shapley_values
from whytree._runtime.arrays import Array
from whytree._table.identity import UNSEEN, plain
from whytree._table.schema import DAY, Column
from whytree._table.values import factorize
from whytree._wording.docstrings import documented

_UNITS = {"time": (0, DAY / 24), "duration": (0, DAY)}  # the start and the step of an axis
_YEARS = 1970, 365.2425 * DAY
_BLANK_LABEL = "(missing)"


@dataclass(frozen=True, eq=False)
class ShapValues:
    """What `shap_values` returns. `shap.Explanation(**vars(result))` makes it ready for shap's
    plots.

    Attributes
    ----------
    values : ndarray
        By row and column. Classes add a last axis, except in boosting of two, and so do several
        targets.
    base_values : ndarray
        By row, the output that is expected of any row.
    data : ndarray
        Every column as numbers. Categories are numbered from 0, with missing values last. Dates are
        in years, times of day in hours, and durations in days.
    display_data : ndarray
        The same as labels, in which a missing category is "(missing)".
    feature_names : list of str
        The columns' names.
    output_names : list, str or None
        What the last axis holds; for boosting of two classes, the class whose score it is.

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.DecisionTreeRegressor().fit({"sky": ["sun", "rain"]}, [10, 4])
    >>> whytree.shap_values(tree, {"sky": "sun"}).feature_names
    ['sky']
    """

    values: Array
    base_values: Array
    data: Array
    display_data: Array
    feature_names: list[str]
    output_names: list[str] | str | None = None


@documented
@through_pipelines
def shap_values(model: Any, X: Any) -> ShapValues:
    """Give each column's exact Shapley value for each row, by path-dependent TreeSHAP.

    The method is that of Lundberg and others (2020). A column that is left out is averaged over the
    training rows at each split: by their weights, of which boosting counts only sampling weights.
    The model's `n_jobs` applies.

    Returns
    -------
    ShapValues
        With its `base_values`, the values add up to the prediction, or for classes to the
        probabilities. For boosting they add up to the score: `decision_function`, or the logarithm
        of the prediction with the "poisson", "tweedie" and "gamma" losses.

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.DecisionTreeRegressor().fit({"sky": ["sun", "rain"]}, [10, 4])
    >>> found = whytree.shap_values(tree, {"sky": "sun"})
    >>> found.values.round(9).tolist(), found.base_values.tolist()
    ([[3.0]], [7.0])
    """
    fitted = model_of(model, takes_several=True)
    table = fitted.table(X)
    matrix = fitted.encode(table)
    values, base = shapley_values(fitted, matrix)
    base = np.tile(base, (len(matrix), 1))
    names: Any = [str(value) for value in fitted.target.categories] or None
    names = fitted.target.output_names if fitted.target.is_several else names
    if base.shape[1] == 1:
        values, base, names = values[..., 0], base[:, 0], names and names[-1]
    data = display = matrix.copy()
    if not fitted.schema.is_numeric:
        cells = pd.DataFrame(table)
        plotted = [
            _plotted(column, matrix[:, at], cells.iloc[:, at])
            for at, column in enumerate(fitted.schema)
        ]
        data, display = (np.column_stack(each) for each in zip(*plotted, strict=True))
    return ShapValues(values, base, data, display, list(fitted.schema.names), names)


class _Time(float):
    """A number on an axis, which prints as a time. As text, each would get a tick of its own."""

    text: str

    def __str__(self) -> str:
        return self.text


def _plotted(column: Column, encoded: Array, cells: pd.Series) -> tuple[Array, Array]:
    """One column's numbers and labels."""
    if column.is_categorical:
        return _plotted_categories(column, encoded, cells)
    if column.kind == "number":
        return encoded, encoded.astype(object)
    start, step = _UNITS.get(column.kind, _YEARS)
    numbers = start + encoded / step
    labels = numbers.astype(object)
    for row in np.flatnonzero(~np.isnan(encoded)):
        labels[row] = _Time(numbers[row])
        labels[row].text = str(column.decode(encoded[row]))
    return numbers, labels


def _plotted_categories(column: Column, codes: Array, cells: pd.Series) -> tuple[Array, Array]:
    """Those that occur are numbered in the model's order; then unseen ones, and last a blank."""
    positions, distinct = factorize(cells)
    values = [*column.categories, *map(plain, distinct)]
    # Without the space, shap's bar plot would cut the category 10 down to 1.
    texts = (re.sub("0$", "0 ", str(column.label(value))) for value in values)
    labels = np.array([*texts, _BLANK_LABEL], object)
    places = np.where(codes == UNSEEN, len(column.categories) + positions.astype(np.int64), codes)
    places = np.nan_to_num(places, nan=len(values)).astype(np.int64)
    return np.unique(places, return_inverse=True)[1].astype(np.float64), labels[places]
