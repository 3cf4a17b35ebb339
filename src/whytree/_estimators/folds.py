"""Cross-validation folds that a rare class cannot break."""

import warnings
from typing import Any

import numpy as np
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold, check_cv

from whytree._engine.jit import Array
from whytree._estimators import parameters


def make_folds(
    cv: Any, table: Any, y: Array, is_classes: bool, groups: Any = None, seed: int | None = None
) -> list[tuple[Array, Array]]:
    """A number means scikit-learn's usual folds, which are shuffled only if there is a `seed`."""
    cv = 5 if cv is None else cv
    if parameters.is_whole(cv) and groups is not None:
        cv = GroupKFold(cv)
    elif parameters.is_whole(cv):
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
