"""The search of a conditional inference tree (Hothorn, Hornik and Zeileis 2006).

It first picks the column that is most surely related to the target, and only then its split. So a
column gains nothing by having many values.
"""

import math
from dataclasses import replace

import numpy as np

from whytree._engine import TIE, adjust_for_columns, association_tests, most_associated_cut
from whytree._growth.tested.cases import Cases
from whytree._growth.tested.search import DF, STATISTIC, NodeSearch, values_of
from whytree._model.split import Split
from whytree._runtime.arrays import Array
from whytree._table.schema import Schema

_LEAST_SHARE = 0.01  # of the node, on each side
_MOST_TO_ENUMERATE = 16  # categories
_SUBSETS_AT_ONCE = 1024
_LARGEST = 1e100


def levels_of(schema: Schema) -> Array:
    """By column: its categories, unless it tests and is cut as a number."""
    return schema.n_categories * schema.is_kind("category") * (schema.n_categories > 2)


def tame(columns: Array) -> None:
    """Keep every square within a float. An infinity goes one range beyond the finite values."""
    ends = np.fmax(np.fmax.reduce(columns, axis=1), -np.fmin.reduce(columns, axis=1))
    for at in np.flatnonzero((ends > _LARGEST) | ((ends > 0) & (ends < 1 / _LARGEST))).tolist():
        finite = columns[at, np.isfinite(columns[at])]
        exponent = math.frexp(_LARGEST)[1] - math.frexp(abs(finite).max(initial=0))[1]
        low, high = np.ldexp([finite.min(), finite.max()] if len(finite) else [0, 0], exponent)
        span = high - low or _LARGEST
        columns[at] = np.ldexp(columns[at], exponent).clip(low - span, high + span)


class ConditionalSearch(NodeSearch):
    n_tried = 2

    def __init__(
        self, matrix: Array, cases: Cases, schema: Schema, levels: Array, least_size: float
    ) -> None:
        super().__init__(matrix, cases)
        self.schema, self.levels, self.least_size = schema, levels, least_size
        self.tests = association_tests(
            cases.columns, levels, cases.y, cases.weights, cases.n_classes
        )
        for column in self.tests[:, DF].nonzero()[0].tolist() if cases.is_sampled else ():
            known = self._known(column)
            effect = known.design_effect(known.columns[column], levels[column] > 0)
            self.tests[column, STATISTIC] /= effect
        adjust_for_columns(self.tests)

    def _known(self, column: int) -> Cases:
        if not self.schema[column].has_blanks:
            return self.cases
        return self.cases.take(np.flatnonzero(~np.isnan(self.cases.columns[column])))

    def split(self, column: int) -> Split | None:
        """It is found on the rows that have a value. Blanks then join the side that suits them."""
        known = self._known(column)
        least = max(self.least_size, math.ceil(_LEAST_SHARE * known.sizes.sum() - TIE)) - TIE
        find = self._subset if self.levels[column] else self._cut
        split = find(column, known, least) if len(known.y) else None
        if split is None or len(known.y) == len(self.cases.y):
            return split
        sides = replace(split, blank_branch=2).route(self.values(column))
        sums = self.cases.sums(sides, 3)
        merits = _merits(np.array([sums[0] + sums[2], sums[0]]), sums.sum(axis=0), known.n_classes)
        return replace(split, blank_branch=int(merits[1] > merits[0] * (1 + TIE)), saw_blank=True)

    def _cut(self, column: int, known: Cases, least: float) -> Split | None:
        values, is_time = values_of(self.matrix, column, known), self.schema.is_time[column]
        cut = most_associated_cut(
            values, values.argsort(), known.figures, known.n_classes, least, is_time
        )
        if math.isnan(cut):
            return None
        if not (n_categories := self.schema.n_categories[column]):
            return Split(column, cut)
        return Split(column, np.nan, codes := np.arange(n_categories), 1 * (codes > cut))

    def _subset(self, column: int, known: Cases, least: float) -> Split | None:
        sums = known.sums(known.columns[column].astype(np.int64), self.levels[column])
        codes = sums[:, 1].nonzero()[0]
        if len(codes) < 2 or (sides := _best_sides(sums[codes], known.n_classes, least)) is None:
            return None
        return Split(column, np.nan, codes, (sides != sides[0]).astype(np.int64))


def _merits(lefts: Array, whole: Array, n_classes: int) -> Array:
    """By candidate, from the sums of its first side: its statistic, but for a common factor."""
    weights, scales = lefts[:, 1], np.where(whole[2:] > 0, whole[2:], 1) if n_classes else 1
    excess = lefts[:, 2:] - weights[:, np.newaxis] * (whole[2:] / whole[1])
    return (excess**2 / scales).sum(axis=1) / np.maximum(weights * (whole[1] - weights), 1e-300)


def _best_sides(sums: Array, n_classes: int, least: float) -> Array | None:
    """For a number, the best subset is a run of the categories sorted by their means, unless that
    leaves a side too small. Otherwise all subsets are tried, while they are few enough."""
    whole, n_categories = sums.sum(axis=0), len(sums)

    def allowed(lefts: Array, merits: Array) -> Array:
        return np.where(np.minimum(lefts[:, 0], whole[0] - lefts[:, 0]) >= least, merits, -1)

    order = np.argsort(_positions(sums, n_classes), kind="stable")
    lefts = sums[order[:-1]].cumsum(axis=0)
    merits = allowed(lefts, unbound := _merits(lefts, whole, n_classes))
    sides = order.argsort() <= merits.argmax()
    if n_categories <= _MOST_TO_ENUMERATE and (n_classes or merits.max() < unbound.max()):
        subsets = (
            np.arange(1, 2 ** (n_categories - 1))[:, np.newaxis] >> np.arange(n_categories) & 1
        )
        parts = (
            part @ sums for part in np.array_split(subsets, 1 + len(subsets) // _SUBSETS_AT_ONCE)
        )
        merits = np.concatenate([allowed(e, _merits(e, whole, n_classes)) for e in parts])
        sides = subsets[merits.argmax()]
    return sides if merits.max() >= 0 else None


def _positions(sums: Array, n_classes: int) -> Array:
    """Each category's mean or, for classes, its place on the first axis of a correspondence
    analysis (Coppersmith, Hong and Hosking 1999)."""
    means = sums[:, 2:] / sums[:, 1:2]
    if not n_classes:
        return means[:, 0]
    usual = sums[:, 2:].sum(axis=0) / sums[:, 1].sum()
    distances = (means - usual)[:, usual > 0] / np.sqrt(usual[usual > 0])
    return distances @ np.linalg.svd(distances * np.sqrt(sums[:, 1:2]), full_matrices=False)[2][0]
