"""Means of rows that are weighted or clustered, and how many independent rows each is worth."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from whytree._runtime.arrays import Array

# A design effect is a ratio, which a large table shows as well in a part of its groups.
_AMPLE_ROWS, _AMPLE_GROUPS = 20_000, 2_000
_KISH_SLACK = 1.15  # a ratio of variances that chance can give, and that costs little coverage


class Clusters(NamedTuple):
    """By row: its entry, its group and its weight."""

    entries: Array
    groups: Array
    weights: Array

    @classmethod
    def of(cls, groups: Array, weights: Array | None) -> Self:
        sizes = np.bincount(groups)
        n_groups = int(np.count_nonzero(sizes))
        step = min(len(groups) // _AMPLE_ROWS, n_groups // _AMPLE_GROUPS)
        # A small group stands for those that are passed over. It counts in sums of squares.
        scales = np.ones(len(sizes))
        if step > 1:
            is_small = sizes < step * len(groups) / n_groups
            scales[is_small] = 0
            scales[::step] += is_small[::step] * np.sqrt(step)
        rows = np.flatnonzero((scales > 0).take(groups))
        scales = scales[groups[rows]]
        return cls(rows, groups[rows], scales if weights is None else scales * weights[rows])

    def design_effects(self, residuals: Array, parts: Array, n_parts: int) -> Array:
        """By part: how many times the groups raise the variance of its mean.

        The variance is the sandwich estimate, with Student's t for the number of groups (Korn and
        Graubard 1998). Few groups can look unrelated by luck, so the effect is drawn towards
        that of rows that agree wholly, as if by one more group.
        """
        cells, keys = pd.factorize(self.groups * n_parts + parts)
        terms, owners = self.weights * residuals / (abs(residuals).max() or 1), keys % n_parts
        sums, squares, sizes = (np.bincount(cells, e) for e in (terms, terms**2, self.weights))

        def by_part(of_cells: Array) -> Array:
            return np.bincount(owners, of_cells, n_parts)

        n_groups, apart = np.bincount(owners, minlength=n_parts), by_part(squares)
        freedom = np.maximum(n_groups - 1, 1)
        with np.errstate(all="ignore"):
            if_alike = by_part(sizes**2) / np.bincount(parts, self.weights**2, n_parts)
            found = np.nan_to_num(by_part(sums**2) / apart)
            n_telling = np.nan_to_num(apart**2 / by_part(squares**2), posinf=0) * (n_groups > 1)
        widened = found * n_groups / freedom * (stdtrit(freedom, 0.975) / ndtri(0.975)) ** 2
        effects = if_alike * (np.maximum(widened, 1) / if_alike) ** (n_telling / (n_telling + 1))
        return np.fmax(np.minimum(effects, np.maximum(if_alike, found)), 1)


@dataclass(frozen=True, eq=False)
class Weighting:
    """What each entry of an array stands for: one row, or several that are alike.

    `parts`, where it is asked for, numbers the part that each entry belongs to.
    """

    size: int
    rows: Array | None = None  # None for one each
    weights: Array | None = None  # the sum of their sampling weights, or None if those are equal
    squares: Array | None = None  # and the sum of their squares
    clusters: Clusters | None = None

    @classmethod
    def of_rows(cls, n_rows: int, weights: Array | None, groups: Array | None) -> Self:
        clusters = None if groups is None else Clusters.of(groups, weights)
        return cls(n_rows, None, weights, None if weights is None else weights**2, clusters)

    @cached_property
    def n_rows(self) -> int:
        return self.size if self.rows is None else round(self.rows.sum())

    @property
    def amounts(self) -> Array | None:
        """What each entry counts for in a mean; None if all count alike."""
        return self.rows if self.weights is None else self.weights

    @cached_property
    def total(self) -> float:
        return float(self.size if self.amounts is None else self.amounts.sum())

    def sum(self, values: Array) -> float:
        return float(values.sum() if self.amounts is None else self.amounts @ values)

    def mean(self, values: Array) -> float:
        return self.sum(values) / self.total

    def mean_square(self, values: Array) -> float:
        weighted = values if self.amounts is None else values * self.amounts
        return float(weighted @ values) / self.total

    def sums(self, parts: Array, n_parts: int, values: Array | None = None) -> Array:
        """By part: its weight, or the weighted sum of its values."""
        return _sums(parts, n_parts, self.amounts, values)

    def counts(self, parts: Array, n_parts: int, is_counted: Array | None = None) -> Array:
        """By part: its real rows. Any fractions are rounded so that they still add up."""
        running = np.rint(_sums(parts, n_parts, self.rows, is_counted).cumsum()).astype(np.int64)
        running[1:] -= running[:-1].copy()
        return running

    def effective_rows(
        self, values: Array, parts: Array, n_parts: int, is_by_outcome: bool = False
    ) -> Array:
        """By part: how many independent rows would measure the mean of its values as well.

        Weights often go by the outcome, so a part of one outcome cannot have missed a heavy row.
        """
        rows = totals = self.sums(parts, n_parts)
        if self.squares is None and self.clusters is None:
            return rows
        residuals = values - _quotient(self.sums(parts, n_parts, values), totals)[parts]
        if self.squares is not None:
            usual = 0 if is_by_outcome else self.squares.sum() / self.total
            squares, errors = np.bincount(parts, self.squares, n_parts), residuals**2
            by_weight = _quotient(self.sums(parts, n_parts, errors), totals)
            by_square = _quotient(np.bincount(parts, self.squares * errors, n_parts), squares)
            rows = kish_rows(totals, squares, usual) * kish_correction(by_weight, by_square)
        if self.clusters is not None and len(entries := self.clusters.entries):
            rows = rows / self.clusters.design_effects(residuals[entries], parts[entries], n_parts)
        return np.maximum(rows, totals > 0)

    def effective_rows_in_all(self, values: Array) -> float:
        rows = self.total
        if self.squares is not None:
            errors, squares = np.square(values - self.mean(values)), float(self.squares.sum())
            rows *= (
                rows / squares * kish_correction(self.mean(errors), self.squares @ errors / squares)
            )
        return max(float(rows) / self.design_effect(values), 1.0)

    def design_effect(self, values: Array) -> float:
        """Of the groups, on the mean of the values."""
        if self.clusters is None or not len(entries := self.clusters.entries):
            return 1.0
        residuals = values[entries] - self.mean(values)
        return float(self.clusters.design_effects(residuals, 0 * entries, 1)[0])

    def merged(self, cells: Array, n_cells: int) -> tuple[Array, "Weighting"]:
        """The cells that have entries, and the weighting with one entry for each of those."""
        rows = np.bincount(cells, self.rows, n_cells)
        found, clusters = np.flatnonzero(rows), self.clusters
        weights, squares = (
            None if each is None else np.bincount(cells, each, n_cells)[found]
            for each in (self.weights, self.squares)
        )
        if clusters is not None:
            clusters = clusters._replace(entries=(np.cumsum(rows > 0) - 1)[cells[clusters.entries]])
        return found, Weighting(len(found), rows[found], weights, squares, clusters)

    def split(self, parts: Array, n_parts: int) -> Iterator[tuple[Array, "Weighting"]]:
        """Each part's entries, with their weighting."""
        order = np.argsort(parts.astype(np.min_scalar_type(n_parts)), kind="stable")
        for own in np.split(order, np.bincount(parts, minlength=n_parts).cumsum()[:-1]):
            yield own, self.take(own) if len(own) else Weighting(0)

    def take(self, entries: Array) -> "Weighting":
        """An entry that comes several times shares its rows among them, and is no more evidence."""
        shares, clusters = None, self.clusters
        if np.any(np.diff(entries) <= 0):
            shares = 1 / np.bincount(entries)[entries]
        weights, squares, rows = (
            None if each is None else each[entries] * (1 if shares is None else shares)
            for each in (self.weights, self.squares, self.rows)
        )
        if clusters is not None:
            places = np.full(self.size, -1)
            places[entries] = np.arange(len(entries))
            kept = np.flatnonzero((places := places[clusters.entries]) >= 0)
            clusters = Clusters(places[kept], clusters.groups[kept], clusters.weights[kept])
        return Weighting(len(entries), shares if rows is None else rows, weights, squares, clusters)

    def independent(self) -> Self:
        return replace(self, clusters=None)


def kish_rows(weights: Array, squares: Array, usual: float = 0) -> Array:
    """Kish's (1965) effective number of rows, from the sums of their weights and of the squares.

    A few light rows may lack a heavy one by luck. So it is no more than it would be with one more
    row, of the `usual` weight.
    """
    with_usual = _quotient((weights + usual) ** 2, squares + usual**2)
    return np.minimum(_quotient(weights**2, squares), with_usual)


def kish_correction(by_weight: Any, by_square: Any) -> Any:
    """Kish's figure is too high where the heavy rows are the unusual ones, as the good loans are
    in a leaf of bad ones. The two variances, by weight and by squared weight, tell how far."""
    return np.where(
        by_square > _KISH_SLACK * by_weight, _quotient(_KISH_SLACK * by_weight, by_square), 1
    )


def _sums(parts: Array, n_parts: int, amounts: Array | None, values: Array | None) -> Array:
    if amounts is not None and values is not None:
        return np.bincount(parts, amounts * values, n_parts)
    return np.bincount(parts, amounts if values is None else values, n_parts)


def _quotient(above: Array, below: Array) -> Array:
    return above / np.where(below > 0, below, 1)
