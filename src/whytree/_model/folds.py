"""Every division of the rows: held-out rows, folds and resamples.

Each keeps the shares of the classes, keeps a group on one side, and looks only forward in time.
"""

import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from whytree._model.design import PLAIN, Design
from whytree._model.targets.target import Target
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._wording.findings import WhytreeError, warn

FEWEST_TO_SPLIT = 50  # rows; a smaller table is used whole
HELD_OUT_SHARE = 0.25
_FIRST_FORWARD_SHARE = 0.5  # of the rows, which every fold learns from; less favours small trees
_LEAST_EARLIER_SHARE, _FAIR_EARLIER_SHARE = 0.3, 0.67


class Division(NamedTuple):
    """Positions of rows. A row may be on neither side."""

    train: Array
    test: Array

    @classmethod
    def by(cls, is_tested: Array) -> "Division":
        return cls(np.flatnonzero(~is_tested), np.flatnonzero(is_tested))


def hold_out(
    y: Any, share: float, kind: type[Target], seed: int, design: Design = PLAIN
) -> Division:
    """About `share` of the rows: the latest, or else some that leave each class in training."""
    if design.times is not None and share:
        ranks = _ranks(design.times)
        start = _starts(ranks, np.array([1 - share])).min(initial=len(y))
        return _groups_apart(Division.by(ranks >= start), design, seed)
    order, classes = _shuffled_units(y, kind, design, seed)
    # Taking units at even steps along the sorted classes stratifies, however rare a class is.
    is_taken = np.diff(np.floor(np.arange(len(order) + 1) * share + 0.5)) > 0
    starts = np.flatnonzero(np.diff(classes, prepend=-1))
    is_taken[starts[np.logical_and.reduceat(is_taken, starts)]] = False
    return Division.by(_by_row(order, is_taken, design))


def folds(
    y: Any, n_folds: int, kind: type[Target], seed: int, design: Design = PLAIN
) -> list[Division]:
    """There are fewer where there are too few rows, groups or times."""
    if design.times is not None and (forward := _forward_folds(design, n_folds, seed)):
        return forward
    if design.groups is None:
        return sklearn_folds(min(n_folds, len(y)), np.asarray(y), y, kind, seed=seed)
    check_room(2, design.n_groups)
    order, n_folds = _shuffled_units(y, kind, design, seed)[0], min(n_folds, design.n_groups)
    numbers = _by_row(order, np.arange(len(order)) % n_folds, design)
    return [Division.by(numbers == each) for each in range(n_folds)]


def resamples(n_rows: int, seed: int, design: Design = PLAIN) -> Iterator[Array]:
    """Endless bootstrap samples, each as how often it draws each row. Groups are drawn whole."""
    rng = np.random.default_rng(seed)
    units = np.arange(n_rows) if design.groups is None else pd.factorize(design.groups)[0]
    n_units = units.max() + 1
    while True:
        yield np.bincount(rng.integers(0, n_units, n_units), minlength=n_units)[units]


def sklearn_folds(
    cv: Any, table: Any, y: Any, kind: type[Target], groups: Any = None, seed: int | None = None
) -> list[Division]:
    """From a `cv` argument. A number means the usual folds, shuffled only if there is a `seed`."""
    # Imported here, since predicting with a saved model does without them.
    from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold, check_cv

    cv = 5 if cv is None else cv
    if arguments.is_whole(cv):
        check_room(cv, len(y) if groups is None else len(pd.unique(np.asarray(groups))))
    if arguments.is_whole(cv) and groups is not None:
        cv = GroupKFold(cv)
    elif arguments.is_whole(cv):
        strata = kind.strata(y)
        can_stratify = strata is not None and np.bincount(strata).max() >= cv
        splitter = StratifiedKFold if can_stratify else KFold
        cv = splitter(cv, shuffle=seed is not None, random_state=seed)
        y = y if strata is None else strata
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class|The number of unique classes")
        found = list(check_cv(cv).split(table, y, groups))
    if not found:
        raise WhytreeError(
            "bad_folds", "cv gave no folds. If it is a generator, it may be used up."
        )
    rows = np.arange(len(y))
    return [Division(rows[train], rows[test]) for train, test in found]


def check_room(n_folds: int, n_units: int) -> None:
    if n_units < max(n_folds, 2):
        raise WhytreeError(
            "too_few_rows",
            "Cannot make {folds} folds of {n:,} {n:sample/samples} or {n:group/groups}.",
            folds=max(n_folds, 2),
            n=n_units,
        )
    arguments.count("cv", n_folds, 2)


def _shuffled_units(y: Any, kind: type[Target], design: Design, seed: int) -> tuple[Array, Array]:
    """The rows or groups in order of class and rough size, and else at random; and their classes.

    A group goes by the rarest class that it has.
    """
    classes = np.zeros(len(y), np.int64) if (strata := kind.strata(y)) is None else strata
    units, keys = np.arange(len(y)), classes
    if design.groups is not None:
        sizes, rarity = np.bincount(design.groups), np.argsort(np.argsort(-np.bincount(classes)))
        rarest = np.zeros(len(sizes), np.int64)
        np.maximum.at(rarest, design.groups, rarity[classes])
        units, classes, keys = np.flatnonzero(sizes), rarest, 64 * rarest + np.frexp(sizes)[1]
    units = units[np.random.default_rng(seed).permutation(len(units))]
    units = units[np.argsort(keys[units], kind="stable")]
    return units, classes[units]


def _by_row(units: Array, values: Array, design: Design) -> Array:
    by_unit = np.empty(units.max() + 1, values.dtype)
    by_unit[units] = values
    return by_unit if design.groups is None else by_unit[design.groups]


def _ranks(times: pd.Series) -> Array:
    return pd.factorize(times, sort=True)[0]


def _starts(ranks: Array, shares: Array) -> Array:
    """The distinct times before which most nearly these shares of the rows lie; never the first."""
    before = np.bincount(ranks).cumsum()[:-1] / len(ranks)
    if not len(before):
        return ranks[:0]
    return 1 + np.unique(np.searchsorted((before[:-1] + before[1:]) / 2, shares))


def _forward_folds(design: Design, n_folds: int, seed: int) -> list[Division]:
    ranks = _ranks(design.times)
    starts = _starts(ranks, np.linspace(_FIRST_FORWARD_SHARE, 1, n_folds, endpoint=False))
    found = (
        Division(np.flatnonzero(ranks < start), np.flatnonzero((ranks >= start) & (ranks < stop)))
        for start, stop in zip(starts, [*starts[1:], len(ranks)], strict=False)
    )
    return [each for each in (_groups_apart(e, design, seed) for e in found) if len(each.test)]


def _groups_apart(by_time: Division, design: Design, seed: int) -> Division:
    """A group that is tested loses its earlier rows. If that leaves too little to learn from, as
    when everybody is seen in every period, some groups lose their later rows instead."""
    if design.groups is None or design.columns.is_group_guessed or not len(by_time.test):
        return by_time
    earlier, later = (design.groups[rows] for rows in by_time)
    is_tested = np.bincount(later, minlength=design.groups.max() + 1) > 0
    if (kept := np.mean(~is_tested[earlier])) < _LEAST_EARLIER_SHARE:
        on_both = np.random.default_rng(seed).permutation(np.intersect1d(earlier, later))
        regained = np.bincount(earlier)[on_both].cumsum()[:-1] / len(earlier)
        n_moved = min(1 + np.searchsorted(regained, _FAIR_EARLIER_SHARE - kept), len(regained) or 1)
        is_tested[on_both[:n_moved]] = False
    return Division(by_time.train[~is_tested[earlier]], by_time.test[is_tested[later]])


def check_scored_folds(n_scored: int, n_folds: int, why: object) -> None:
    """`why` is the reason that one of the others could not be scored."""
    if not n_scored:
        raise WhytreeError("cannot_score", "No fold could be scored: {why}", why=why)
    if n_scored < n_folds:
        warn(
            "folds_left_out",
            "{n} of the {folds} folds could not be scored, as when a class is too rare, and "
            "were left out.",
            n=n_folds - n_scored,
            folds=n_folds,
        )
