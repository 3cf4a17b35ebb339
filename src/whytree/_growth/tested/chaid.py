"""The search of CHAID (Kass 1980): merge each column's categories until all differ, and split by
the column whose merged categories are the most significant."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import stirling2

from whytree._engine import TIE, log_chi2_tail, midpoints
from whytree._growth.tested.cases import Cases
from whytree._growth.tested.search import DF, LOG_P, NodeSearch
from whytree._model.split import Split
from whytree._runtime.arrays import Array
from whytree._statistics.f_test import log_f_tail
from whytree._table.schema import Schema

N_BANDS = 10
MOST_CATEGORIES = 200  # in a node; the rarest are pooled to leave so many
_NO_SPREAD = 1e-14  # of a sum of squares: what rounding leaves


def into_bands(values: Array, weights: Array, is_time: bool) -> Array:
    """Put the number of each value's tenth in its place, and return the cuts between the tenths.
    A column of no more values than that has a band for each."""
    is_known = ~np.isnan(values)
    distinct, places = np.unique(values[is_known], return_inverse=True)
    ends = np.arange(len(distinct) - 1)
    if len(distinct) > N_BANDS:
        reached = np.bincount(places, weights[is_known]).cumsum()
        wanted = reached[-1] * (np.arange(1, N_BANDS) / N_BANDS - TIE)
        ends = np.unique(np.searchsorted(reached, wanted).clip(max=len(distinct) - 2))
    values[is_known] = np.searchsorted(ends, places)
    return midpoints(distinct[ends], distinct[ends + 1], np.full(len(ends), is_time))


def multiplier(n_categories: int, n_groups: int, is_ordered: bool, has_blanks: bool) -> int:
    """In how many ways so many categories can be merged. Blanks count as one, which floats."""
    c, r = n_categories, n_groups
    if not is_ordered:
        return int(stirling2(c, r, exact=True))
    if has_blanks:
        return math.comb(c - 2, r - 2) + r * math.comb(c - 2, r - 1)
    return math.comb(c - 1, r - 1)


class Rules(NamedTuple):
    schema: Schema
    edges: list[Array | None]
    has_classes: bool  # for Pearson's chi-square; a number or an order gets the F test
    alpha_merge: float
    least_size: float


class _Merged(NamedTuple):
    levels: Array  # the codes or bands that are present, ascending, with any NaN last
    groups: Array  # of each, numbered by its first level
    weights: Array


class ChaidSearch(NodeSearch):
    n_tried = 1

    def __init__(self, matrix: Array, cases: Cases, rules: Rules) -> None:
        super().__init__(matrix, cases)
        self.rules, self.merged = rules, dict[int, _Merged]()
        self.tests = np.zeros((len(rules.schema), 4))
        n_tested = sum(map(self._merge, range(len(rules.schema))))
        # Kass allows only for the merging. The choice among columns is as sure to find something.
        logs = self.tests[:, LOG_P] + math.log(max(n_tested, 1))
        self.tests[:, LOG_P] = np.where(self.tests[:, DF] > 0, logs.clip(max=0), 0)

    def _merge(self, column: int) -> bool:
        """Returns whether the column has several values here."""
        levels, places = np.unique(self.cases.columns[column], return_inverse=True)
        if len(levels) < 2:
            return False
        is_ordered, has_blanks = self.rules.schema[column].kind != "category", np.isnan(levels[-1])
        pools = _pools(np.bincount(places, self.cases.sizes), is_ordered, has_blanks)
        table = self._table(pools[places])
        merged = _merged(table, self.rules, is_ordered, has_blanks)
        groups = np.unique(merged, return_inverse=True)[1]
        if (n_groups := int(groups.max()) + 1) > 1:
            sums = self._table(groups[pools[places]])  # with the design effect of these groups
            self.tests[column] = _tests(sums[np.newaxis], self.rules.has_classes)[0]
            ways = multiplier(len(table), n_groups, is_ordered, has_blanks)
            self.tests[column, LOG_P] += math.log(ways)
            self.merged[column] = _Merged(
                levels, groups[pools], np.bincount(places, self.cases.weights)
            )
        return True

    def _table(self, places: Array) -> Array:
        """[category, sum]: its size, and then its weight by class, or its first three moments."""
        cases, n_places = self.cases, places.max() + 1
        table = cases.sums(places, n_places)
        if cases.n_classes:
            table = np.delete(table, 1, axis=1)
        elif self.rules.has_classes:
            table[:, 2] = np.bincount(places, cases.weights * (cases.y > 0))
            table[:, 1] = np.bincount(places, cases.weights * (cases.y == 0))
        else:
            table = np.c_[table, np.bincount(places, cases.weights * cases.distances**2)]
        table[:, 1:] /= cases.design_effect(places, True)
        return table

    def split(self, column: int) -> Split | None:
        """An unseen value follows the heaviest branch, and so does a blank where there was none."""
        if column not in self.merged:
            return None
        (levels, groups, weights), edges = self.merged[column], self.rules.edges[column]
        is_known = ~np.isnan(levels)
        codes, branches = levels[is_known].astype(np.int64), groups[is_known]
        heaviest, saw_blank = (
            int(np.bincount(branches, weights[is_known]).argmax()),
            not is_known[-1],
        )
        blank = int(groups[-1]) if saw_blank else heaviest
        if edges is not None:
            cuts = edges[codes[:-1][np.diff(branches) > 0]].tolist()
            first, *later = cuts + [np.inf] * (blank > int(branches.max()))
            return Split(column, first, codes[:0], branches[:0], blank, 0, saw_blank, tuple(later))
        if self.rules.schema[column].kind == "ordered":  # a grade with no rows here has its place
            every = np.arange(self.rules.schema.n_categories[column])
            codes, branches = every, branches[np.searchsorted(codes[1:], every, "right")]
        return Split(column, np.nan, codes, branches, blank, heaviest, saw_blank)

    def holds_for(self, split: Split) -> bool:
        values, own = self.values(split.column), self.split(split.column)
        return own is not None and np.array_equal(own.route(values), split.route(values))


def _pools(sizes: Array, is_ordered: bool, has_blanks: bool) -> Array:
    """By level: the category that merging starts from."""
    own = np.arange(len(sizes))
    if len(sizes) <= MOST_CATEGORIES:
        return own
    if is_ordered:
        own = np.where(
            has_blanks & (own == own[-1]), MOST_CATEGORIES, own * (MOST_CATEGORIES - 1) // len(own)
        )
    else:
        rarest = np.sort(np.argsort(-sizes, kind="stable")[MOST_CATEGORIES - 1 :])
        own[rarest] = rarest[0]
    return np.unique(own, return_inverse=True)[1]


def _merged(table: Array, rules: Rules, is_ordered: bool, has_blanks: bool) -> Array:
    """By category: the first of its group. The most alike pair is merged until two groups are
    left, or all pairs differ. Then a group that is too small joins the one that is most like it."""
    size, table = len(table), table.copy()
    groups, is_neighbour = np.arange(size), ~np.eye(size, dtype=bool)
    if is_ordered:
        is_neighbour = abs(groups[:, np.newaxis] - groups) == 1
    blanks = size - 1 if is_ordered and has_blanks else -1
    if blanks >= 0:
        is_neighbour[blanks, :blanks] = is_neighbour[:blanks, blanks] = True
    likeness = np.full((size, size), -np.inf)  # the log p of each pair that may merge

    def compare(one: Array, other: Array) -> None:
        pairs = np.stack([table[one], table[other]], axis=1)
        likeness[one, other] = likeness[other, one] = _tests(pairs, rules.has_classes)[:, LOG_P]

    compare(*np.triu(is_neighbour).nonzero())
    is_first_stage = True
    for n_groups in range(size, 1, -1):
        kept, gone = divmod(_first_greatest(likeness), size)
        is_first_stage &= n_groups > 2 and likeness[kept, gone] > math.log(rules.alpha_merge)
        if not is_first_stage:
            if table[smallest := int(table[:, 0].argmin()), 0] >= rules.least_size - TIE:
                break
            kept, gone = sorted([smallest, _first_greatest(likeness[smallest])])
        table[kept] += table[gone]
        table[gone, 0], groups[groups == gone] = np.inf, kept
        is_neighbour[kept] |= is_neighbour[gone] & (gone != blanks)  # which stop floating
        is_neighbour[kept, kept] = is_neighbour[gone] = is_neighbour[:, gone] = False
        is_neighbour[:, kept], likeness[gone], likeness[:, gone] = (
            is_neighbour[kept],
            -np.inf,
            -np.inf,
        )
        others = is_neighbour[kept].nonzero()[0]
        compare(np.full(len(others), kept), others)
    return groups


def _first_greatest(logs: Array) -> int:
    return int((logs >= logs.max() * (1 + TIE) - TIE).argmax())


def _tests(tables: Array, has_classes: bool) -> Array:
    """[table, field of a `SplitTest`], from [table, group, sum]. All are 0 with nothing to test."""
    sums, tests = tables[:, :, 1:], np.zeros((len(tables), 4))
    if has_classes:
        by_class, by_group = sums.sum(axis=1, keepdims=True), sums.sum(axis=2, keepdims=True)
        expected = by_group * by_class / by_group.sum(axis=1, keepdims=True)
        statistics = np.sum((sums - expected) ** 2 / np.where(expected > 0, expected, 1), (1, 2))
        df = (tables.shape[1] - 1) * (np.count_nonzero(by_class[:, 0], axis=1) - 1)
        found = [statistics, df, 0 * df, log_chi2_tail(statistics, df.clip(1))]
        return np.where(df > 0, found, 0).T
    weights, totals, squares = sums.transpose(2, 0, 1)
    means, n_cases = totals.sum(axis=1) / weights.sum(axis=1), weights.sum(axis=1)
    between = np.sum(weights * (totals / weights - means[:, np.newaxis]) ** 2, axis=1)
    spread = squares.sum(axis=1) - n_cases * means**2
    df, residual_df = np.full(len(tables), tables.shape[1] - 1.0), n_cases - tables.shape[1]
    own = (residual_df > 0) & (spread > _NO_SPREAD * squares.sum(axis=1))
    own &= tables[:, :, 0].sum(axis=1) > tables.shape[1]
    within = np.maximum(spread - between, _NO_SPREAD * spread)[own]
    found = [between[own] / df[own] / (within / residual_df[own]), df[own]]
    # A design effect below 1 sharpens the statistic, but adds no rows.
    found.append(np.minimum(n_cases, tables[:, :, 0].sum(axis=1))[own] - tables.shape[1])
    tests[own] = np.transpose([*found, log_f_tail(*found)])
    return tests
