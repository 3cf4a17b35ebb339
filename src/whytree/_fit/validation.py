"""How `fit` tests its model: on which held-out rows, or by which resampling."""

import math
from typing import Any, Literal

import numpy as np
import pandas as pd

from whytree._evaluation.held_out import warn_of_shared_groups
from whytree._evaluation.resampled import Resampling
from whytree._fit.dataset import Dataset
from whytree._fit.flags import first_given
from whytree._fit.inputs import check_one_test
from whytree._fit.settings import FitSettings, LearnerSettings
from whytree._model.design import Design
from whytree._model.folds import FEWEST_TO_SPLIT, HELD_OUT_SHARE, Division
from whytree._model.rows import ordered_times
from whytree._model.targets.several.target import Several
from whytree._table.identity import plain
from whytree._table.names import key_of
from whytree._table.values import kind_of, to_float, to_floats
from whytree._wording.findings import WhytreeError, notify, warn

# With fewer, a held-out score swings widely from seed to seed. A large table is never resampled
# unasked, as that takes ten fits.
_STEADY_ROWS, _STEADY_GROUPS, _STEADY_OF_A_CLASS, _LARGE_ROWS = 500, 100, 60, 5000
_FITS = {"cv": 10, "bootstrap": 20}
_MORE_IF_QUICK = 5


def check_plan(settings: FitSettings) -> None:
    time = None if settings.sample.time == "none" else settings.sample.time
    check_one_test(settings.test, settings.test_size)
    others = {"test": settings.test, "test_size": settings.test_size}
    if settings.test_from is not None and time is None:
        raise WhytreeError("flag_needs_another", "--test-from goes with --time.")
    if settings.test_from is not None and (flag := first_given(others)):
        raise WhytreeError("two_tests", "Pass --test-from or {flag}, not both.", flag=flag)
    others |= {
        "test_size": settings.test_size or None,
        "save_test": settings.save_test,
        "time": time,
    }
    if settings.validate in _FITS and (flag := first_given(others)):
        raise WhytreeError(
            "two_tests",
            "{flag} holds rows out, so it does not go with --validate {method}.",
            flag=flag,
            method=settings.validate,
        )


def is_small(data: Dataset) -> bool:
    n_rows, strata = len(data.y), data.kind.strata(data.y)
    if not _STEADY_ROWS <= n_rows <= _LARGE_ROWS:
        return FEWEST_TO_SPLIT <= n_rows < _STEADY_ROWS
    has_rare_class = strata is not None and n_rows - np.bincount(strata).max() < _STEADY_OF_A_CLASS
    return bool(has_rare_class or 0 < data.design.n_groups < _STEADY_GROUPS)


def method_for(data: Dataset, settings: FitSettings) -> Literal["holdout", "cv", "bootstrap"]:
    if data.design.groups is not None and data.design.n_groups < settings.learner.folds:
        raise WhytreeError(
            "too_few_groups",
            "Column {column!r} has {n:,} {n:group/groups}, which is fewer than the {folds} folds. "
            "Is it the right column? If so, lower --folds.",
            column=data.design.columns.group,
            n=data.design.n_groups,
            folds=settings.learner.folds,
        )
    asked = settings.test, settings.test_size, settings.save_test, data.design.times
    is_open = all(each is None for each in asked) and not issubclass(data.kind, Several)
    return settings.validate or ("cv" if is_open and is_small(data) else "holdout")


def resampling_for(
    method: Literal["cv", "bootstrap"], flags: LearnerSettings, is_tuned: bool
) -> Resampling:
    is_quick = not is_tuned and flags.name in ("cart", "id3", "c45", "conditional")
    n_fits = _FITS[method] * (_MORE_IF_QUICK if is_quick else 1)
    return Resampling(
        method,
        flags.folds,
        math.ceil(n_fits / flags.folds) if method == "cv" else n_fits,
        flags.seed,
    )


def share_for(data: Dataset, settings: FitSettings) -> float:
    """Of the rows to hold out."""
    if settings.test_from is not None and data.design.times is not None:
        return _share_from(data.design.times, settings.test_from)
    if settings.test is not None:
        return 0.0
    is_asked = settings.validate == "holdout" or data.design.times is not None
    return held_out_share(
        HELD_OUT_SHARE if is_asked and settings.test_size is None else settings.test_size,
        len(data.y),
    )


def held_out_share(given: float | None, n_rows: int) -> float:
    """With no share given, a small table is used whole."""
    if given is None and n_rows < FEWEST_TO_SPLIT:
        warn(
            "too_small_to_split",
            "With {n} rows, the table is too small to split, and is used whole.",
            n=n_rows,
        )
        return 0.0
    if given is not None and not 0 <= given < 1:
        raise WhytreeError(
            "bad_flag_value",
            "--test-size is a share from 0 to below 1, such as 0.25, not {value}.",
            value=given,
        )
    return HELD_OUT_SHARE if given is None else given


def _share_from(times: pd.Series, start: Any) -> float:
    kind, text = kind_of(times), key_of(start).strip()
    try:
        if kind == "ordered":
            is_later = times.cat.codes >= list(map(key_of, times.cat.categories)).index(text)
        else:
            if kind.endswith("datetime"):  # where 2024 and 2024-07 mean their first moment
                start = pd.to_datetime(text, format="ISO8601")
                if kind == "datetime" and start.tzinfo:
                    start = start.tz_convert(None)
                elif kind == "utc_datetime" and not start.tzinfo:
                    start = start.tz_localize(times.iloc[0].tzinfo, True, "shift_forward")
            is_later = to_floats(times, kind, "") >= to_float(start, kind, "")
    except ValueError:
        raise WhytreeError(
            "bad_flag_value",
            "--test-from cannot read {value!r}. Write it as the times of {column!r} are, which run "
            "from {first} to {last}.",
            value=text,
            **_span(times),
        ) from None
    if not 0 < (share := float(is_later.mean())) < 1:
        raise WhytreeError(
            "empty_side",
            "--test-from {value} leaves no rows on one side, as {column!r} runs from {first} "
            "to {last}.",
            value=text,
            **_span(times),
        )
    return share


def _span(times: pd.Series) -> dict[str, Any]:
    first, last = (str(plain(end)).removesuffix(" 00:00:00") for end in (times.min(), times.max()))
    return {"column": times.name, "first": first, "last": last}


def warn_of_earlier_rows(trained: Design, tested: Design) -> None:
    """Of a test file, which may have been swapped with the training file."""
    if trained.times is None or tested.times is None:
        return
    times = ordered_times(pd.concat([trained.times, tested.times], ignore_index=True))
    latest = times.iloc[: len(trained.times)].max()
    if n_earlier := int((times.iloc[len(trained.times) :] < latest).sum()):
        warn(
            "test_rows_earlier",
            "By {column!r}, {n:,} of the {total:,} test rows are earlier than the latest training "
            "rows. So the scores do not show how the model does later on.",
            n=n_earlier,
            total=len(tested.times),
            column=trained.columns.time,
        )


def tell_of_division(design: Design, division: Division, share: float) -> None:
    """What holding out the latest rows has come to."""
    if design.times is None or not share:
        return
    if not len(division.test):
        raise WhytreeError(
            "empty_side",
            "No later rows can be held out by {column!r}, which runs from {first} to {last}.",
            **_span(design.times),
        )
    notify(
        "latest_rows_held_out",
        "The held-out rows are those whose {column!r} is from {first} to {last}.",
        **_span(design.times.iloc[division.test]),
    )
    if design.groups is None:
        return
    if n_unused := len(design.groups) - len(division.train) - len(division.test):
        notify(
            "groups_kept_apart",
            "{n:,} {n:row is/rows are} not used, so that no {column!r} is in both the training "
            "rows and the later ones. Without --group, all would be.",
            n=n_unused,
            column=design.columns.group,
        )
    if n_seen := int(np.isin(design.groups[division.test], design.groups[division.train]).sum()):
        warn_of_shared_groups(n=n_seen, total=len(division.test), column=design.columns.group)
