"""`shap_values`"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from whytree._analysis.shapley import shapley_values
from whytree._estimators.unwrap import model_of
from whytree._runtime.arrays import Array


@dataclass(frozen=True, eq=False)
class ShapValues:
    """The arguments of a `shap.Explanation`, so `shap.Explanation(**vars(result))` makes one."""

    values: Array  # [row, column], with a last axis of classes where there are several outputs
    base_values: Array  # for each row, the output that is expected of any
    data: Array  # the rows as they were given
    feature_names: list[str]
    output_names: list[str] | str | None = None  # the classes, or the one whose score is explained


def shap_values(model: Any, X: Any) -> ShapValues:
    """Exact path-dependent Shapley values, for each row and each of the table's own columns.

    With `base_values` they add up to the prediction, the probability or boosting's score.

    Examples
    --------
    >>> from whytree import DecisionTreeRegressor
    >>> model = DecisionTreeRegressor().fit({"sky": ["sun", "rain"]}, [10, 4])
    >>> found = shap_values(model, {"sky": "sun"})
    >>> found.values.round(9).tolist(), found.base_values.tolist()
    ([[3.0]], [7.0])
    """
    fitted = model_of(model)
    table = fitted.table(X)
    matrix = fitted.encode(table)
    values, base = shapley_values(fitted, matrix)
    base = np.tile(base, (len(matrix), 1))
    names: Any = [str(value) for value in fitted.target.categories] or None
    if base.shape[1] == 1:
        values, base, names = values[..., 0], base[:, 0], names and names[-1]
    data = matrix.copy()
    if not fitted.schema.is_numeric:
        cells = pd.DataFrame(table).astype(object)
        data = cells.where(cells.notna(), np.nan).to_numpy()
    return ShapValues(values, base, data, list(fitted.schema.names), names)
