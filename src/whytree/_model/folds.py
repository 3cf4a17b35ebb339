"""Folds and held-out rows that a rare class cannot break."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from whytree._runtime import arguments
from whytree._runtime.arrays import Array

FEWEST_TO_SPLIT = 50  # rows; a smaller table is used whole
HELD_OUT_SHARE = 0.25


def make_folds(
    cv: Any, table: Any, y: Array, is_classes: bool, groups: Any = None, seed: int | None = None
) -> list[tuple[Array, Array]]:
    """A number means scikit-learn's usual folds, which are shuffled only if there is a `seed`."""
    # Imported here, since predicting with a saved model does without them.
    from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold, check_cv

    cv = 5 if cv is None else cv
    if arguments.is_whole(cv) and groups is not None:
        cv = GroupKFold(cv)
    elif arguments.is_whole(cv):
        can_stratify = is_classes and np.unique(y, return_counts=True)[1].max() >= cv
        splitter = StratifiedKFold if can_stratify else KFold
        cv = splitter(cv, shuffle=seed is not None, random_state=seed)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class|The number of unique classes")
        folds = list(check_cv(cv).split(table, y, groups))
    if not folds:
        raise ValueError("cv gave no folds. If it is a generator, it may be used up.")
    rows = np.arange(len(y))
    return [(rows[train], rows[test]) for train, test in folds]


def hold_out(y: pd.Series, share: float, is_classes: bool, seed: int) -> np.ndarray:
    """A mask of about `share` of the rows. Every class keeps its share, and a row in training."""
    order = np.random.default_rng(seed).permutation(len(y))
    classes = pd.factorize(y)[0][order] if is_classes else np.zeros(len(y), np.int64)
    by_class = np.argsort(classes, kind="stable")
    # Taking rows at even steps along the sorted classes stratifies, however rare a class is.
    is_taken = np.diff(np.floor(np.arange(len(y) + 1) * share + 0.5)) > 0
    starts = np.flatnonzero(np.diff(classes[by_class], prepend=-1))
    is_taken[starts[np.logical_and.reduceat(is_taken, starts)]] = False
    held = np.zeros(len(y), bool)
    held[order[by_class]] = is_taken
    return held
