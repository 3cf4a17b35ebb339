"""The rows as a test takes them: the target's scores, and how much evidence each row is."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from whytree._growth.cells import transpose
from whytree._model.sample import Sample
from whytree._runtime.arrays import Array
from whytree._statistics.scores import class_sums

_ROW, _GROUP, _Y, _WEIGHT, _SIZE = range(-5, 0)


class Cases(NamedTuple):
    """Each node has a block of its own, which the kernels read straight through."""

    block: Array  # [column, row], and then a line for each of the constants above
    n_classes: int  # 0 for two classes too, which test as a number does
    is_sampled: bool  # or else the weights count independent cases
    has_groups: bool

    @classmethod
    def of(cls, sample: Sample) -> "Cases":
        """The rows that are present."""
        design, ranks, rows = sample.design, sample.target.ranks, sample.weights.nonzero()[0]
        block = np.empty((len(sample.schema) - _ROW, len(rows)))
        transpose(
            sample.matrix if len(rows) == len(sample.y) else sample.matrix[rows], block[:_ROW]
        )
        y, weights = (
            sample.y[rows] if ranks is None else ranks[sample.y[rows]],
            sample.weights[rows],
        )
        n_classes = sample.n_classes if sample.n_classes > 2 and ranks is None else 0
        is_weighted = design.columns.weight is not None or design.exposure is not None
        block[_ROW], block[_GROUP] = rows, 0 if design.groups is None else design.groups[rows]
        block[_Y] = y if n_classes else y / (abs(y).max() or 1)
        block[_WEIGHT] = weights / weights.mean() if is_weighted else weights
        block[_SIZE] = 1 if is_weighted else weights
        has_groups = design.groups is not None
        return cls(block, n_classes, is_weighted or has_groups, has_groups)

    def take(self, own: Array) -> "Cases":
        return Cases(self.block.take(own, axis=1), *self[1:])

    @property
    def columns(self) -> Array:
        """As the learner has prepared them for its test."""
        return self.block[:_ROW]

    @property
    def rows(self) -> Array:
        return self.block[_ROW].astype(np.int64)

    @property
    def figures(self) -> Array:
        """[(y, weight, size), row]"""
        return self.block[_Y:]

    @property
    def y(self) -> Array:
        """A number or, with `n_classes`, a class's code."""
        return self.block[_Y]

    @property
    def weights(self) -> Array:
        return self.block[_WEIGHT]

    @property
    def sizes(self) -> Array:
        """What the limits count."""
        return self.block[_SIZE]

    @property
    def distances(self) -> Array:
        """Of a number, from its mean."""
        from_first = self.y - self.y[0]
        return from_first - self.weights @ from_first / self.weights.sum()

    def sums(self, parts: Array, n_parts: int) -> Array:
        """[part, sum]: its size, its weight, and then each class's weight or its `distances`."""
        if self.n_classes:
            labels = self.y.astype(np.int64)
            own = class_sums(parts, n_parts, labels, self.n_classes, self.weights)
        else:
            own = np.bincount(parts, self.weights * self.distances, n_parts)
        totals = (np.bincount(parts, each, n_parts) for each in (self.sizes, self.weights))
        return np.column_stack([*totals, own])

    def design_effect(self, values: Array, is_factor: bool) -> float:
        """How many times the weights and groups raise the statistic of a column without blanks.

        It is the sandwich variance over the usual one, averaged over the degrees of freedom (Rao
        and Scott 1981). A few groups estimate that badly, so it is at least what the intraclass
        correlations of the column and the target imply (Scott and Holt 1982).
        """
        if not self.is_sampled:
            return 1.0
        column, target = self._basis(values, is_factor), self._basis(self.y, self.n_classes > 0)
        weights, rows = self.weights, np.arange(len(values))
        effect = max(_squares(column, target, weights, rows) / weights.sum(), 1e-9)
        if not self.has_groups:
            return effect
        groups, one = pd.factorize(self.block[_GROUP])[0], _Basis(None, np.ones(len(rows)))
        of_column, of_target, of_pairs = (
            _squares(each, one, weights, groups) - _squares(each, one, weights, rows)
            for each in (column, target, one)
        )
        implied = of_column * of_target / of_pairs if groups.max() + 1 < len(rows) else 0
        # Uncentred, the sums would count the association itself as variance.
        sandwich = _squares(column, target, weights, groups, is_centred=True)
        return max(effect + max(implied, 0) / weights.sum(), sandwich / weights.sum())

    def _basis(self, values: Array, is_factor: bool) -> "_Basis":
        shares = self.weights / self.weights.sum()
        if is_factor:
            codes = pd.factorize(values)[0]
            return _Basis(codes, np.bincount(codes, shares)[codes] ** -0.5)
        distances = values - values[0] - shares @ (values - values[0])
        return _Basis(None, distances / (np.sqrt(shares @ distances**2) or 1))


class _Basis(NamedTuple):
    """Scores of unit variance. A factor's are its scaled indicators, less their constant part."""

    codes: Array | None
    scores: Array

    @property
    def df(self) -> int:
        return 1 if self.codes is None else max(int(self.codes.max()), 1)

    def terms(self) -> list[tuple[int, Array, Array | float]]:
        """The sign, codes and scores of the parts that a sum of squares over it has."""
        nought = np.zeros(len(self.scores), np.int64)
        if self.codes is None:
            return [(1, nought, self.scores)]
        return [(1, self.codes, self.scores), (-1, nought, 1.0)]


def _squares(
    column: _Basis, target: _Basis, weights: Array, groups: Array, is_centred: bool = False
) -> float:
    """Of each group's sum of the two scores' products, per degree of freedom."""
    total, shares = 0.0, np.bincount(groups, weights) / weights.sum()
    for sign, codes, scores in column.terms():
        for other_sign, labels, other_scores in target.terms():
            products = weights * scores * other_scores
            cells = pd.factorize(codes * (target.df + 1) + labels)[0]
            sums = np.bincount(pd.factorize(groups * len(cells) + cells)[0], products)
            total += sign * other_sign * float(sums @ sums)
            if is_centred:
                whole, parts = (np.bincount(cells, products * e) for e in (1, shares[groups]))
                total += sign * other_sign * float(whole @ (shares @ shares * whole - 2 * parts))
    return total / column.df / target.df
