"""Merging the values of a column that has many, so that it cannot win by their number.

The best subset of k categories seems to explain about 0.64 k rows' worth of variance, even in pure
noise. So the categories are first put into a few groups. A one-way random-effects model tells how
much they really differ, and all that have too few rows to show such a difference form one group.
"""

from dataclasses import dataclass, replace

import numpy as np

from whytree._engine import ENTROPY, VARIANCE
from whytree._growth.binary.options import GrowthOptions
from whytree._growth.exact.grower import grow_exact
from whytree._model.limits import Limits
from whytree._model.prefix import Prefix
from whytree._model.router import Router
from whytree._model.sample import Sample
from whytree._model.split import Split
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._runtime.progress import progress_to
from whytree._table.schema import MANY_VALUES

_AMPLE_ROWS = 100  # for each category on average, with which each node can find its own subset
_TOP_LEAVES = 4
_MOST_CLASSES = 32  # the commonest, by which categories are compared


@dataclass(frozen=True)
class Merging:
    # By column: for each code, the first code of its group, which stands for all of them.
    leaders: dict[int, Array]

    @classmethod
    def of(cls, sample: Sample, outputs: Array | None = None) -> "Merging":
        """By the rows' target, or else by a teacher's `outputs` for them."""
        counts = sample.schema.n_categories * sample.schema.is_kind("category")
        if not (columns := np.flatnonzero(counts > MANY_VALUES).tolist()):
            return cls({})
        truths, leaders = _truths(sample) if outputs is None else outputs, {}
        for at in columns:
            is_ample = counts[at] * _AMPLE_ROWS <= sample.n_rows
            is_measured = _is_measured(sample, at, truths)
            if not (is_ample and (is_measured.any() or _matters_in_part(sample, at, truths))):
                leaders[at] = _leaders(sample, at, truths, is_measured)
        return cls(leaders)

    def keeping_apart(self, prefix: Prefix) -> "Merging":
        """With no group that lies on both sides of a given split."""
        leaders, pending = dict(self.leaders), [prefix]
        while pending:
            split, children = pending[-1].split, pending.pop().children
            pending += children
            if split is not None and (own := leaders.get(split.column)) is not None:
                branches = np.zeros(len(own), np.int64)
                branches[split.codes] = 1 + split.branches
                leaders[split.column] = _first_of_each(own * 3 + branches)
        return Merging(leaders)

    def matrix(self, matrix: Array) -> Array:
        merged = matrix.copy(order="K") if self.leaders else matrix
        for at, leaders in self.leaders.items():
            is_known = matrix[:, at] >= 0
            merged[is_known, at] = leaders[matrix[is_known, at].astype(np.int64)]
        return merged

    def sample(self, sample: Sample) -> Sample:
        if not self.leaders:
            return sample
        return replace(sample, matrix=self.matrix(sample.matrix), store=None)

    def unmerged_split(self, split: Split) -> Split:
        """A split of groups as one of all their categories."""
        if (leaders := self.leaders.get(split.column)) is None:
            return split
        codes = np.flatnonzero(np.isin(leaders, split.codes))
        return replace(split, codes=codes, branches=split.route(leaders[codes]))

    def unmerged_tree(self, tree: Tree) -> Tree:
        nodes = np.unique(tree.listed_node).tolist() if self.leaders else []
        if not (splits := [self.unmerged_split(tree.split(node)) for node in nodes]):
            return tree
        return replace(
            tree,
            listed_node=np.repeat(nodes, [len(split.codes) for split in splits]),
            listed_code=np.concatenate([split.codes for split in splits]),
            listed_branch=np.concatenate([split.branches for split in splits]),
        )


def _truths(sample: Sample) -> Array:
    """[row, output]. Numbers are winsorised, or one extreme row would speak for its category."""
    if sample.target.is_several:
        truths = np.hstack([_truths(part) for part in sample.parts], dtype=np.float64)
        return truths if sample.parts[0].n_classes else truths / (truths.std(axis=0) + 1e-300)
    if not sample.n_classes:
        ends = np.quantile(sample.y[sample.weights > 0], [0.005, 0.995])
        return (sample.y.clip(*ends) if ends[0] < ends[1] else sample.y)[:, np.newaxis]
    commonest = np.argsort(-np.bincount(sample.y, sample.weights), kind="stable")
    return sample.y[:, np.newaxis] == commonest[:_MOST_CLASSES]


def _known(sample: Sample, column: int, truths: Array) -> tuple[Array, Array, Array]:
    """The codes, truths and weights of the rows that have a category."""
    values = sample.matrix[:, column]
    rows = np.flatnonzero((values >= 0) & (sample.weights > 0))
    weights = sample.weights[rows]
    return values[rows].astype(np.int64), truths[rows], weights / weights.max(initial=0)


def _matters_in_part(sample: Sample, column: int, truths: Array) -> bool:
    """Whether its categories differ in a leaf of a small tree, as in an interaction."""
    leaves = _small_tree(sample, _TOP_LEAVES).leaves(sample.matrix)[0]
    parts = (
        replace(sample, weights=sample.weights * (leaves == each)) for each in np.unique(leaves)
    )
    return any(_is_measured(part, column, truths).any() for part in parts)


def _small_tree(sample: Sample, n_leaves: int) -> Router:
    options = GrowthOptions(ENTROPY if sample.n_classes else VARIANCE, Limits(max_leaves=n_leaves))
    with progress_to(None):
        return Router(grow_exact(sample, options))


def _leaders(sample: Sample, column: int, truths: Array, is_measured: Array) -> Array:
    n_codes = len(is_measured)
    pooled = _first_of_each(np.where(is_measured, np.arange(n_codes), -1))
    n_groups = max(MANY_VALUES, 2 * sample.n_classes)
    if np.count_nonzero(is_measured) < n_groups:
        return pooled

    # The groups are the leaves of a tree on this column alone.
    codes, truths, weights = _known(sample, column, truths)
    totals = np.bincount(pooled[codes], weights, n_codes)
    sums = np.array([np.bincount(pooled[codes], weights * t, n_codes) for t in truths.T])
    slots, present = np.nonzero(sums if sample.n_classes else totals[np.newaxis])
    alone = Sample(
        replace(sample.schema, columns=(sample.schema[column],)),
        sample.target,
        present[:, np.newaxis].astype(np.float64),
        slots.astype(np.int32) if sample.n_classes else sums[0, present] / totals[present],
        sums[slots, present] if sample.n_classes else totals[present],
    )
    groups = _small_tree(alone, n_groups).leaves(pooled[:, np.newaxis].astype(np.float64))[0]
    return _first_of_each(groups)


def _is_measured(sample: Sample, column: int, truths: Array) -> Array:
    """By category: whether its mean has more signal than noise, and so is worth going by."""
    codes, truths, weights = _known(sample, column, truths)
    n_codes = int(sample.schema.n_categories[column])
    totals, squares = (np.bincount(codes, each, n_codes) for each in (weights, weights**2))
    present, total = np.flatnonzero(totals), weights.sum()
    if not 1 < len(present) < len(codes):
        return np.zeros(n_codes, bool)
    between = spread = 0.0
    for truth in truths.T / (abs(truths).max() or 1.0):
        centred = truth - np.average(truth, weights=weights)
        between += np.sum(np.bincount(codes, weights * centred)[present] ** 2 / totals[present])
        spread += weights @ centred**2
    # What fitting a mean to each category, or one to all rows, takes of the weight.
    fitted, fitted_by_one = np.sum(squares[present] / totals[present]), squares.sum() / total
    by_chance = spread * (fitted - fitted_by_one) / (total - fitted_by_one)
    # The excess over chance counts only by what it exceeds two standard errors.
    excess = between - by_chance * (1 + 2 * np.sqrt(2 * (1 / (len(present) - 1) - 1 / len(codes))))
    # A mean's noise is the variance within categories over its effective number of rows.
    return excess * totals**2 > max(spread - between, 0.0) * squares


def _first_of_each(groups: Array) -> Array:
    _, firsts, positions = np.unique(groups, return_index=True, return_inverse=True)
    return firsts[positions]
