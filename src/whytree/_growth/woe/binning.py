"""Binning one column, and checking its bins on rows that did not place them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter

import numpy as np
from msgspec.structs import replace

from whytree._engine import LARGEST, VARIANCE, best_bins, midpoints
from whytree._growth.binary.options import GrowthOptions
from whytree._growth.exact.grower import grow_exact
from whytree._model.bins import NO_BIN, ColumnBins
from whytree._model.folds import Division
from whytree._model.limits import Limits
from whytree._model.sample import Sample
from whytree._model.targets.number.target import Number
from whytree._runtime.arrays import Array
from whytree._runtime.progress import progress_to
from whytree._statistics.evidence import parts_of_index, weights_of_evidence
from whytree._table.schema import TIME_KINDS, Column, Schema

_FINE_PLACES, _ROUGH_PLACES, _NEAR_PLACES = 64, 24, 5
FEWEST_OF_A_CATEGORY = 5
_RANKS = Schema((Column("rank", "number"),), True), Number("rate", "number")


@dataclass
class ColumnBinner:
    column: Column
    values: Array  # encoded
    y: Array  # 1 for the positive class
    weights: Array  # with a mean of 1
    most_bins: int
    least_share: float
    directions: Sequence[int]  # that may be tried
    specials: Sequence[float]

    @cached_property
    def _levels(self) -> tuple[Array, Array]:
        """The distinct values, with any NaN last, and each row's."""
        return np.unique(self.values, return_inverse=True)

    def bins(self, divisions: list[Division]) -> ColumnBins:
        rows, counts = tally = self._tally(slice(None))
        found = self._fit(tally, True)
        checks = [check for each in divisions if (check := self._check(each))]
        test_iv, psi = np.mean(checks, axis=0).tolist() if checks else (None, None)
        return replace(
            found,
            rows=tuple(self._by_bin(found, rows[:, np.newaxis])[:-1, 0].astype(int).tolist()),
            counts=tuple(map(tuple, self._by_bin(found, counts)[:-1].tolist())),
            test_iv=test_iv and max(test_iv, 0.0),
            psi=psi,
        )

    def _tally(self, rows: Array | slice) -> tuple[Array, Array]:
        """By distinct value: its rows, and its weight by class."""
        places, size = self._levels[1][rows], len(self._levels[0])
        counts = np.bincount(2 * places + self.y[rows], self.weights[rows], 2 * size)
        return np.bincount(places, minlength=size), counts.reshape(-1, 2)

    def _by_bin(self, bins: ColumnBins, counts: Array) -> Array:
        """With a last line for the values that have no bin."""
        numbers = bins.of(self._levels[0], self.column.is_categorical) % (len(bins) + 1)
        return np.column_stack([np.bincount(numbers, each, len(bins) + 1) for each in counts.T])

    def _check(self, division: Division) -> tuple[float, float] | None:
        """The IV and the PSI of the held-out rows. The IV is the lesser of their own, and of that
        with the training WOE, so a pattern that they do not repeat counts for nothing."""
        trained, tested = map(self._tally, division)
        if not min(trained[1].sum(axis=0).min(), tested[1].sum(axis=0).min()):
            return None
        bins = self._fit(trained, False)
        old, new = (self._by_bin(bins, each[1]) for each in (trained, tested))
        repeated = (new / new.sum(axis=0)) @ [1, -1] @ weights_of_evidence(old)[0]
        iv = min(repeated, weights_of_evidence(new)[1].sum())
        return iv, parts_of_index(old.sum(axis=1), new.sum(axis=1)).sum()

    def _fit(self, tally: tuple[Array, Array], is_final: bool) -> ColumnBins:
        (rows, counts), levels, column = tally, self._levels[0], self.column
        is_special = np.isin(levels, self.specials) & (rows > 0)
        own = np.flatnonzero((rows > 0) & ~is_special & ~np.isnan(levels))
        apart = tuple(levels[is_special].tolist()), bool(np.isnan(levels[-1]) and rows[-1])
        totals, groups = counts.sum(axis=0), np.full(len(column.categories), NO_BIN)
        if not len(own):
            return ColumnBins(0, (), tuple(groups.tolist()), NO_BIN, *apart)
        if column.kind == "category":
            is_rare = rows[own] < FEWEST_OF_A_CATEGORY
            kinds = np.unique(np.where(is_rare, -1, own), return_inverse=True)[1]
            pooled = np.column_stack([np.bincount(kinds, each) for each in counts[own].T])
            order = np.argsort(pooled[:, 1] / pooled.sum(axis=1), kind="stable")
            cuts = self._cuts(pooled[order], totals, [1], is_final)
            numbers = np.searchsorted(cuts, order.argsort(), "right")
            groups[levels[own].astype(int)] = numbers[kinds]
            other = int(numbers[0]) if is_rare.any() else NO_BIN
            groups[groups == NO_BIN] = other
            return ColumnBins(len(cuts) + 1, (), tuple(groups.tolist()), other, *apart)
        cuts, values = self._cuts(counts[own], totals, self.directions, is_final), levels[own]
        is_time = np.full(len(cuts), column.kind in TIME_KINDS)
        ends = midpoints(values[cuts - 1], values[cuts], is_time).clip(-LARGEST, LARGEST)
        if column.is_categorical:
            groups, ends = np.searchsorted(ends, np.arange(len(groups))), ends[:0]
        return ColumnBins(
            len(cuts) + 1, tuple(ends.tolist()), tuple(groups.tolist()), NO_BIN, *apart
        )

    def _cuts(
        self, counts: Array, totals: Array, directions: Sequence[int], is_final: bool
    ) -> Array:
        """The first line of each bin but the first. With many lines, the candidates are quantiles
        and the cuts of CART, and then the lines around the best of those."""
        running, size = np.vstack([[0, 0], counts.cumsum(axis=0)]), len(counts)
        weights, least = running.sum(axis=1), self.least_share * totals.sum() * (1 - 1e-9)

        def best(places: Array, direction: int) -> tuple[float, Array, int]:
            places = np.unique(np.append(places, [0, size]).clip(0, size))
            iv, cuts = best_bins(running[places], totals, least, self.most_bins, direction)
            return iv, places[cuts], direction

        def with_a_bin_away(places: Array) -> Array:
            later = weights.searchsorted(weights[places] + least)
            earlier = weights.searchsorted(weights[places] - least, "right") - 1
            return np.concatenate([places, later, earlier])

        count = _FINE_PLACES if is_final else _ROUGH_PLACES
        if size <= 2 * count:
            return max((best(np.arange(size), e) for e in directions), key=itemgetter(0))[1]
        after = weights.searchsorted(np.linspace(0, weights[-1], count)).clip(1, size)
        places = np.append(after, after[np.diff(weights)[after - 1] > weights[-1] / count] - 1)
        found = []
        for direction in directions:
            greedy = self._cuts_of_cart(counts, least, direction) if is_final else places[:0]
            found.append(
                best(np.append(places, with_a_bin_away(np.append(greedy, [0, size]))), direction)
            )
        _, cuts, direction = max(found, key=itemgetter(0))
        for step in (1 + size // (count * _NEAR_PLACES), 1) * is_final:
            near = np.add.outer(cuts, step * np.arange(-_NEAR_PLACES, _NEAR_PLACES + 1))
            cuts = best(np.append(near, with_a_bin_away(cuts)), direction)[1]
        return cuts

    def _cuts_of_cart(self, counts: Array, least: float, direction: int) -> Array:
        sizes = counts.sum(axis=1)
        lines = Sample(
            *_RANKS, np.arange(len(sizes), dtype=float)[:, None], counts[:, 1] / sizes, sizes
        )
        limits = Limits(max_leaves=self.most_bins, min_leaf_share=least / sizes.sum())
        with progress_to(None):
            tree = grow_exact(
                lines, GrowthOptions(VARIANCE, limits, directions=np.array([direction]))
            )
        return np.ceil(tree.threshold[~tree.is_leaf]).astype(np.int64)
