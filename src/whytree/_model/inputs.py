"""Checking the y and the weights that a user passes."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import column_or_1d

from whytree._table.frames import as_series
from whytree._wording.findings import WhytreeError


def as_target(y: Any, n_rows: int) -> pd.Series:
    if y is None:
        raise WhytreeError("no_target", "A tree requires y to be passed, but the target y is None.")
    y = as_series(y)
    if not isinstance(y, pd.Series):
        # As objects, a NaN among text stays a blank and does not become the class "nan".
        array: Any = np.array(y, dtype=object) if isinstance(y, list | tuple) else np.asarray(y)
        if array.ndim == 2 and array.shape[1] > 1:
            raise WhytreeError(
                "several_targets",
                "y has {n} columns, but this takes one target.",
                n=array.shape[1],
            )
        name = next(iter(getattr(y, "columns", [])), None)
        y = pd.Series(column_or_1d(array, warn=True), name=name)
    if len(y) != n_rows:
        raise WhytreeError(
            "lengths_differ",
            "X and y have inconsistent numbers of samples: {n_rows:,} and {n_targets:,} rows.",
            n_rows=n_rows,
            n_targets=len(y),
        )
    if y.dtype.kind == "c":
        raise WhytreeError("complex_numbers", "Complex data not supported, in y.")
    if (is_blank := np.asarray(y.array.isna())).any():
        raise WhytreeError(
            "blank_target",
            "Input y contains NaN or another missing value in {n:,} of its rows, first at "
            "position {position}. Drop those rows or fill them in.",
            n=is_blank.sum(),
            position=is_blank.argmax(),
        )
    return y


def check_weights(sample_weight: Any, n_rows: int) -> NDArray[np.float64]:
    if sample_weight is None:
        return np.ones(n_rows)
    weights = np.array(np.asarray(sample_weight), np.float64, order="C")
    if weights.ndim == 0:
        weights = np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise WhytreeError(
            "bad_weights",
            "sample_weight has shape {shape}, but X has {n_rows:,} rows.",
            shape=weights.shape,
            n_rows=n_rows,
        )
    with np.errstate(over="ignore", invalid="ignore"):
        if not np.isfinite(weights.sum()):
            raise WhytreeError(
                "bad_weights", "sample_weight holds NaN or infinity, or adds up to infinity."
            )
    if weights.min() < 0:
        raise WhytreeError(
            "bad_weights",
            "sample_weight is negative at position {position}.",
            position=weights.argmin(),
        )
    if not weights.any():
        raise WhytreeError(
            "bad_weights", "Every sample weight is zero; at least one must be positive."
        )
    return weights
