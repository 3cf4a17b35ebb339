"""The values that a model has no evidence for, as conditions that every output can render."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from math import inf

import numpy as np

from whytree._engine import LARGEST
from whytree._model.conditions import Choice, Condition, Interval
from whytree._model.model import Model
from whytree._model.profile import Profile
from whytree._runtime.arrays import Array
from whytree._table.schema import Column

_MARGIN = 0.2  # of the training range, beyond either end of it
_FACTOR = 3  # below a positive range, where a wrong unit is small beside the range
_BELOW_ZERO = -1e-300


class Doubt(Enum):
    BLANK = auto()  # where training had none
    UNSEEN = auto()
    FAR_OUT = auto()


def blank_in(column: Column, at: int) -> Condition:
    if column.is_categorical:
        return Choice(at, frozenset(), False, 1.0)
    return Interval(at, inf, inf, 1.0)


def unseen_in(column: Column, at: int) -> Choice:
    return Choice(at, frozenset(range(len(column.categories))), True, 0.0)


def doubts(model: Model) -> Iterator[tuple[int, Doubt, list[Condition]]]:
    """For the columns in use: each doubt, with the conditions of which any one raises it."""
    for at in np.flatnonzero(model.is_used).tolist():
        column = model.schema[at]
        if not column.has_blanks:
            yield at, Doubt.BLANK, [blank_in(column, at)]
        if column.is_categorical:
            yield at, Doubt.UNSEEN, [unseen_in(column, at)]
        elif far_out := numbers_far_out(column, at, model.profiles.get(at)):
            yield at, Doubt.FAR_OUT, [*far_out]


def numbers_far_out(column: Column, at: int, profile: Profile | None) -> list[Interval]:
    """Dates are left out: new ones are bound to be later."""
    if profile is None or column.kind != "number":
        return []
    low, high = profile.above_zero or profile.edges[0], profile.edges[-1]
    margin = _MARGIN * ((high - low) or abs(high))
    below = low - margin if low <= 0 or profile.above_zero else max(low - margin, low / _FACTOR)
    found = [Interval(at, high + margin, inf, 0.0)] * (high < LARGEST)
    if profile.above_zero and below >= 0:  # zero itself is familiar
        return [*found, Interval(at, None, _BELOW_ZERO, 0.0), Interval(at, 0.0, below, 0.0)]
    return found + [Interval(at, None, below, 0.0)] * (-LARGEST < low > below)


def is_met(conditions: Sequence[Condition], values: Array) -> Array:
    """Which of one column's values meet any of the conditions, none of which spreads a blank."""
    met = np.zeros(len(values), bool)
    for condition in conditions:
        admitted = condition.admits(values)
        is_settled = isinstance(condition, Interval) and not condition.blank  # NaN compares false
        met |= admitted if is_settled else np.where(np.isnan(values), condition.blank > 0, admitted)
    return met
