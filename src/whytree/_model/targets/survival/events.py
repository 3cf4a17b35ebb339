"""Finding the time and the event in y, and which of the event's values means that it happened."""

import re
from typing import Any

import numpy as np
import pandas as pd

from whytree._model.inputs import as_target
from whytree._runtime.arrays import Array
from whytree._table.frames import as_table
from whytree._table.identity import UNSEEN, Plain, plain
from whytree._table.schema import Column
from whytree._table.values import factorize, kind_of, to_floats
from whytree._wording.findings import WhytreeError, notify
from whytree._wording.shell import shell_line

_HAPPENED = re.compile(
    r"(?i)\W*(?:1\W+)?(?:yes|y|true|event|dead|death|died|deceased|failed|是|死亡)"
)
_NOT_YET = re.compile(r"(?i)\W*(?:0\W+)?(?:no|n|false|censored|alive|living|否|存活|删失)")
_TIME_WORDS = (
    "times?|days?|weeks?|months?|years?|duration|tenure|survival|follow ?up|os|pfs|dfs|rfs"
)
_TIME_NAME = re.compile(
    rf"(?:^| )(?:{_TIME_WORDS})(?: |$)|^[a-z]{{1,4}}time$|时间|天数|月数|随访|生存期"
)
_EVENT_WORDS = (
    "events?|death|dead|died|deceased|cens|censor|censored|relapsed?|recurrence|churn(?:ed)?"
)
_STATUS_OF = "os|pfs|dfs|rfs|vital|surv|survival|fu|follow ?up|patient|outcome|final"
_EVENT_NAME = re.compile(
    rf"(?:^| )(?:{_EVENT_WORDS})(?: |$)|^(?:(?:{_STATUS_OF}) ?)?(?:status|stat|state)$|^fstat$"
    "|^(?:生存)?状态$|结局|死亡|删失|复发|事件"
)
_CENSORING_NAME = re.compile(r"(?i)cens|删失")
_ASSUMED, _NAMED = "the event is last", "the event is last, and all else is censored"


def _words(name: Any) -> str:
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", str(name)).strip().lower()


def is_named_for_a_time(name: Any) -> bool:
    return bool(_TIME_NAME.search(_words(name)))


def is_named_for_an_event(name: Any) -> bool:
    return bool(_EVENT_NAME.search(_words(name)))


def as_two_columns(y: Any, n_rows: int) -> pd.DataFrame:
    if getattr(getattr(y, "dtype", None), "names", None):
        y = pd.DataFrame(y)  # in which True is the event, under any name
        y = y.apply(lambda c: settled(c, [False, True], False) if c.dtype == bool else c)
    frame = pd.DataFrame(as_table(y)) if isinstance(y, dict) or np.ndim(y) == 2 else pd.DataFrame()
    if frame.shape[1] != 2:
        raise WhytreeError(
            "needs_event",
            "y must hold each row's time, and whether the event happened: a frame of those two "
            "columns, or a structured array. On the command line, name the second with --event.",
        )
    for _, column in frame.items():
        as_target(column, n_rows)
    return frame


def time_and_event(y: pd.DataFrame, known: Column | None = None) -> tuple[pd.Series, pd.Series]:
    """Where nothing tells them apart, the event is the first, as in scikit-survival."""

    def is_like_an_event(column: pd.Series) -> tuple[bool | int, ...]:
        name, is_known = column.name, known is not None and str(column.name) == known.name
        by_name = is_named_for_an_event(name) - is_named_for_a_time(name)
        return is_known, kind_of(column) in ("category", "ordered"), by_name, -column.nunique()

    event, time = sorted((y.iloc[:, 0], y.iloc[:, 1]), key=is_like_an_event, reverse=True)
    return time, event


def checked_times(time: pd.Series) -> Array:
    values = to_floats(time, "number", str(time.name))
    if (is_wrong := ~((values >= 0) & (values < np.inf))).any():
        raise WhytreeError(
            "negative_time",
            "The time {column!r} is {value:g} in {n:,} {n:row/rows}, first at position {position}. "
            "A time to an event must be a finite number of 0 or more.",
            column=time.name,
            value=values[is_wrong][0],
            n=int(is_wrong.sum()),
            position=int(is_wrong.argmax()),
        )
    return values


def settled(event: pd.Series, values: list[Plain], is_named: bool) -> pd.Series:
    """As a categorical that says which value is the event, so that any part of it reads alike."""
    positions, found = factorize(event.astype(object))
    codes = np.array([values.index(plain(each)) for each in found])[positions]
    categories = pd.Index(values, name=_NAMED if is_named else _ASSUMED)
    return pd.Series(pd.Categorical.from_codes(codes, categories), event.index, name=event.name)


def _how_settled(event: pd.Series) -> Any:
    return event.cat.categories.name if isinstance(event.dtype, pd.CategoricalDtype) else None


def is_named(event: pd.Series) -> bool:
    return _how_settled(event) == _NAMED


def event_column(event: pd.Series) -> Column:
    """Its last category is the event."""
    if _how_settled(event) in (_ASSUMED, _NAMED):
        return Column(str(event.name), "category", tuple(map(plain, event.cat.categories)))
    values = _event_last(list(map(plain, event.unique())), event.name)
    return Column(str(event.name), "category", tuple(values))


def _event_last(values: list[Any], name: Any) -> list[Plain]:
    values = sorted(values, key=lambda value: (isinstance(value, str), value))
    if len(values) > 2:
        raise WhytreeError(
            "bad_event",
            "The event {column!r} holds {values:some6}, but must hold two values: it happened, or "
            "it had not yet. To take one as the event and all others as censored, pass --event "
            "COL=VALUE.",
            column=name,
            values=values,
        )
    if set(values) <= {0, 1}:
        if _CENSORING_NAME.search(str(name)):
            raise WhytreeError(
                "bad_event",
                "In a column named {column!r}, 1 may mean censored, or the event. Name the "
                "event's value: --event {flag}=1, or --event {flag}=0. In Python, give True for "
                "the event in a column named 'event'.",
                column=name,
                flag=shell_line(str(name)),
            )
        return [False, True] if isinstance(values[0], bool) else [0, 1]
    if any(isinstance(value, str) for value in values):
        values.sort(key=_says_it_happened)
        is_clear = len(set(map(_says_it_happened, values))) == 2 or _says_it_happened(values[0]) > 0
    else:
        is_clear = len(values) == 2
    if not is_clear:
        raise WhytreeError(
            "bad_event",
            "The event {column!r} holds {values:some}, so it is not clear which rows had it. Pass "
            "--event COL=VALUE, or give True for those rows.",
            column=name,
            values=values,
        )
    notify(
        "event_assumed",
        "In {column!r}, {value!r} is taken as the event, and any other value as censored. --event "
        "COL=VALUE names another.",
        column=name,
        value=values[-1],
    )
    return values


def _says_it_happened(value: Any) -> int:
    return bool(_HAPPENED.fullmatch(str(value).strip())) - bool(
        _NOT_YET.fullmatch(str(value).strip())
    )


def happened(event: pd.Series, known: Column, is_named: bool) -> Array:
    """Unless the event's value was named, one that training lacked may be another word for it."""
    positions, values = factorize(event)
    values = list(map(plain, values))
    if all(isinstance(each, bool) for each in values) and not set(known.categories) <= {0, 1}:
        return np.array(values)[positions]
    codes = np.array([UNSEEN if (c := known.known.find(v)) is None else c for v in values])[
        positions
    ]
    if not is_named and (codes == UNSEEN).any():
        raise WhytreeError(
            "bad_event",
            "The event {column!r} holds {value!r}, but in training it held {values:some}.",
            column=known.name,
            value=plain(event.iloc[(codes == UNSEEN).argmax()]),
            values=known.categories,
        )
    return codes == len(known.categories) - 1
