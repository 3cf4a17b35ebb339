"""Checking and encoding the target and the weights."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import column_or_1d

from whytree._model.target import Target
from whytree._table.frames import as_series
from whytree._table.identity import UNSEEN, plain
from whytree._table.names import some_of
from whytree._table.values import factorize, kind_of, to_floats
from whytree._words import notify

MAX_CLASSES = 10_000
MOST_NUMERIC_CLASSES = 20  # more different numbers than this are taken for a quantity
MAX_MAGNITUDE = 1e150  # of a numeric target, whose square must not overflow


def as_target(y: Any, n_rows: int) -> pd.Series:
    if y is None:
        raise ValueError("A tree requires y to be passed, but the target y is None.")
    y = as_series(y)
    if not isinstance(y, pd.Series):
        # As objects, a NaN among text stays a blank and does not become the class "nan".
        array = np.array(y, dtype=object) if isinstance(y, list | tuple) else np.asarray(y)
        if array.ndim == 2 and array.shape[1] > 1:
            raise ValueError(f"y has {array.shape[1]} columns, but a tree predicts one target.")
        name = next(iter(getattr(y, "columns", [])), None)
        y = pd.Series(column_or_1d(array, warn=True), name=name)
    if len(y) != n_rows:
        raise ValueError(
            f"X and y have inconsistent numbers of samples: {n_rows:,} and {len(y):,} rows."
        )
    if y.dtype.kind == "c":
        raise ValueError("Complex data not supported, in y.")
    if (is_blank := np.asarray(y.array.isna())).any():
        raise ValueError(
            f"Input y contains NaN or another blank in {is_blank.sum():,} of its rows, first at "
            f"position {is_blank.argmax()}. Drop those rows or fill them in."
        )
    return y


def looks_like_classes(y: pd.Series) -> bool:
    """Text and booleans are classes, and so are a few whole numbers that repeat."""
    if kind_of(y) != "number":
        return True
    distinct = np.unique(to_floats(y, "number", _name_of(y)))
    is_few = len(distinct) <= max(2, min(MOST_NUMERIC_CLASSES, len(y) // 3))
    return is_few and np.array_equal(distinct, np.rint(distinct))


def learn_classes(y: pd.Series) -> tuple[Target, NDArray[np.int32]]:
    """The target, with its classes sorted, and each row's class number."""
    if isinstance(y.dtype, pd.StringDtype):
        positions, values = factorize(y)
    else:
        positions, distinct = y.array.factorize()
        values = distinct.tolist()
    is_text = all(isinstance(value, str) for value in values)
    classes = np.array(values, object) if is_text else np.asarray(distinct)
    if (
        not is_text
        and classes.dtype == object
        and all(isinstance(v, Real | np.bool_) for v in values)
    ):
        classes = np.array(values)
    if not is_text and classes.dtype.kind not in "iufb":
        kinds = ", ".join(sorted({type(value).__name__ for value in values}))
        raise ValueError(
            f"Unknown label type: y holds {kinds}. Classes must be all text, or all whole numbers."
        )
    if classes.dtype.kind == "f" and not np.isfinite(classes).all():
        raise ValueError("Input y contains infinity, which cannot be a class.")
    if classes.dtype.kind == "f" and (classes % 1).any():
        raise ValueError(
            "Unknown label type: continuous. y holds fractions, so use a regressor, "
            "or convert y to text to make each value a class."
        )
    check_class_count(len(classes))
    order = np.argsort(classes)
    classes = classes[order]
    target = Target(_name_of(y), "category", tuple(map(plain, classes)), classes=classes)
    return target, order.argsort().astype(np.int32).take(positions)


def check_class_count(n_classes: int) -> None:
    if n_classes > MAX_CLASSES:
        raise ValueError(
            f"y has {n_classes:,} classes; the limit is {MAX_CLASSES:,}. "
            "Is it an identifier, or a quantity that needs a regressor?"
        )


def learn_numbers(y: pd.Series) -> tuple[Target, NDArray[np.float64]]:
    target = Target(_name_of(y), "number")
    return target, encode_target(y, target)


def encode_target(y: pd.Series, target: Target) -> NDArray[Any]:
    """Floats, or class numbers with UNSEEN for a class that training did not have."""
    if target.is_classes:
        positions, distinct = factorize(y)
        codes = np.array(list(map(target.known.find, distinct)), np.int32)
        distinct = list(map(plain, distinct))
        is_text = isinstance(target.categories[0], str)
        if codes.max() == UNSEEN and (len(codes) > 1 or is_text != isinstance(distinct[0], str)):
            raise ValueError(
                f"y holds values such as {distinct[0]!r}, but the model's classes are such as "
                f"{target.categories[0]!r}."
            )
        if len(new := np.flatnonzero(codes == UNSEEN)):
            notify(
                "The target is {labels} in {n:,} {n:row/rows}. The model has no such class, so "
                "they count as none of its classes.",
                labels=some_of([distinct[at] for at in new]),
                n=int(np.isin(positions, new).sum()),
            )
        return codes[positions]
    values = np.array(to_floats(y, "number", target.name))
    if not np.isfinite(values).all():
        raise ValueError("Input y contains NaN or infinity.")
    if abs(values).max() > MAX_MAGNITUDE:
        raise ValueError(f"y holds a value beyond {MAX_MAGNITUDE:g}, the limit. Rescale it.")
    return values


def as_scored(y: Any, target: Target) -> Any:
    """y in the type of the model's classes, which scikit-learn's scores insist on."""
    is_alike = getattr(y, "dtype", None) == target.classes.dtype
    if is_alike or not target.is_classes or np.ndim(y) != 1:
        return y
    y = as_target(y, len(y))
    positions, distinct = factorize(y)
    codes = np.array(list(map(target.known.find, distinct)), np.int32)[positions]
    return y.infer_objects() if UNSEEN in codes else target.classes[codes]


def check_weights(sample_weight: Any, n_rows: int) -> NDArray[np.float64]:
    if sample_weight is None:
        return np.ones(n_rows)
    weights = np.array(np.asarray(sample_weight), np.float64, order="C")
    if weights.ndim == 0:
        weights = np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but X has {n_rows:,} rows.")
    with np.errstate(over="ignore", invalid="ignore"):
        if not np.isfinite(weights.sum()):
            raise ValueError("sample_weight holds NaN or infinity, or adds up to infinity.")
    if weights.min() < 0:
        raise ValueError(f"sample_weight is negative at position {weights.argmin()}.")
    if not weights.any():
        raise ValueError("Every sample weight is zero; at least one must be positive.")
    return weights


def _name_of(y: pd.Series) -> str:
    return str(y.name) if isinstance(y.name, str) else "y"
