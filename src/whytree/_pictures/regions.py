"""The rectangles into which a tree divides the plane of one or two columns.

Numbers and dates lie at their encoded value. Category i takes up i - 0.5 to i + 0.5.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np

from whytree._model.conditions import Condition, Interval, leaf_rules
from whytree._model.tree_model import TreeModel
from whytree._runtime.arrays import Array
from whytree._table.schema import DAY, SECOND, Column, Schema
from whytree._wording.findings import WhytreeError
from whytree._wording.formats import shown

MOST_CATEGORIES = 50


@dataclass(frozen=True)
class Axis:
    column: Column
    low: float
    high: float

    @classmethod
    def over(cls, column: Column, values: Array) -> Self:
        if column.is_categorical:
            if len(column.categories) > MOST_CATEGORIES:
                raise WhytreeError(
                    "too_many_categories",
                    "{column!r} has over {limit} values to plot.",
                    column=column.name,
                    limit=MOST_CATEGORIES,
                )
            return cls(column, -0.5, len(column.categories) - 0.5)
        values = values[np.isfinite(values)].astype(np.float64)
        if not len(values):
            raise WhytreeError(
                "nothing_to_plot", "{column!r} has no values to plot.", column=column.name
            )
        low, high = values.min(), values.max()
        margin = 0.06 * (high - low) or max(1.0, 1e-6 * abs(high))
        return cls(column, float(low - margin), float(high + margin))

    @property
    def step(self) -> float:
        """Between the values that a pointer can pick: no more digits than the eye can aim at."""
        column, step = self.column, float(10.0 ** (np.floor(np.log10(self.high - self.low)) - 2))
        if column.kind == "number":
            return step
        unit = 1 if column.is_categorical else DAY if column.kind == "date" else SECOND
        return float(unit * max(1, step // unit))

    def spread(self, values: Array) -> Array:
        """Rows of one category are scattered within its band, always in the same way."""
        if not self.column.is_categorical:
            return values
        seed = [1, *map(ord, self.column.name)]  # so that no two columns are scattered alike
        return values + np.random.default_rng(seed).uniform(-0.3, 0.3, len(values))

    def share(self, values: Any) -> Any:
        """How far along the axis the values lie, from 0 to 1."""
        return (values - self.low) / (self.high - self.low)

    def ticks(self) -> list[tuple[float, str]]:
        from matplotlib.ticker import MaxNLocator

        column = self.column
        if column.is_categorical:
            return [(code, shown(column, value)) for code, value in enumerate(column.categories)]
        if column.kind == "number":
            places = np.array(MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(self.low, self.high))
            return [
                (at, f"{at + 0.0:.10g}") for at in places.tolist() if self.low <= at <= self.high
            ]
        unit = DAY if column.kind == "date" else SECOND
        places = np.unique(np.linspace(self.low, self.high, 9)[1::3] // unit * unit)
        return [(at, str(column.decode(at))) for at in places.tolist()]

    def spans(self, condition: Condition | None) -> list[tuple[float, float]]:
        if condition is None:
            return [(self.low, self.high)]
        if isinstance(condition, Interval):
            low = self.low if condition.low is None else max(self.low, condition.low)
            return [(low, high)] if low < (high := min(self.high, condition.high)) else []
        passes = condition.admits(np.arange(len(self.column.categories)))
        edges = np.flatnonzero(np.diff(passes, prepend=False, append=False)) - 0.5
        return [(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]


class Region(NamedTuple):
    leaf: int
    spans: tuple[tuple[float, float], ...]  # one for each axis


def regions(
    model: TreeModel, axes: dict[int, Axis], others: Sequence[float] | Array
) -> Iterator[Region]:
    """`others` is an encoded row without blanks, for the columns that are not on an axis."""
    row = np.array(others, np.float64)
    for leaf, rule in leaf_rules(model.tree):
        if all(each.admits(row[each.column]) for each in rule if each.column not in axes):
            by_column = {each.column: each for each in rule}
            for spans in product(*(axis.spans(by_column.get(at)) for at, axis in axes.items())):
                yield Region(leaf, spans)


def typical_row(schema: Schema, matrix: Array) -> Array:
    """Each column's median, or its commonest category."""
    row = np.zeros(len(schema))
    for at, column in enumerate(schema):
        known = matrix[~np.isnan(matrix[:, at]), at]
        if len(known) and column.kind == "category":
            codes, counts = np.unique(known, return_counts=True)
            row[at] = codes[counts.argmax()]
        elif len(known):
            row[at] = np.quantile(known, 0.5, method="lower")
    return row
