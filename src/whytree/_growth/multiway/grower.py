"""Growing an ID3 or C4.5 tree, a batch of nodes at a time.

A row with a blank enters every branch, so one level can hold many times the table. Batches of
bounded size are therefore taken depth first, and memory grows only with the depth.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from whytree._engine import (
    BLANK_RANK,
    J48_EPSILON,
    ROW_MASK,
    Branching,
    ItemBatch,
    MultiwayTable,
    finite_cuts,
    midpoints,
    select_rows,
)
from whytree._growth.cells import take_cells
from whytree._growth.multiway.draft import Draft
from whytree._model.limits import Limits
from whytree._model.prefix import LEAF, OPEN, Prefix
from whytree._model.sample import Sample
from whytree._model.tree import Tree
from whytree._pruning.error_based import prune_by_error
from whytree._runtime.arrays import Array
from whytree._runtime.progress import report_progress

_BATCH_CELLS = 1 << 18
_MANY_VALUED_SHARE = 0.3  # J48 leaves columns with this many values per case out of the average
_COLLAPSE_MARGIN = 1e-3
# With many blanks, each leaf would get a part of nearly every row. So once a node is crowded, with
# this many items and this many for each whole row, smaller parts are no longer followed below it.
_CROWD, _CROWD_PER_ROW, _SMALLEST_PART = 512, 32, 1 / 16


@dataclass(frozen=True)
class MultiwayOptions:
    criterion: int
    limits: Limits
    two_branches: float  # the weight that at least two branches must reach
    by_ratio: bool = False
    j48: bool = False
    confidence: float | None = None  # None: no error-based pruning
    raising: bool = False


class _Task(NamedTuple):
    batch: ItemBatch
    ids: Array
    prefixes: Array  # of objects
    depth: int


def grow_multiway(sample: Sample, options: MultiwayOptions) -> Tree:
    """The tree has no row counts yet: a row's heaviest leaf is known only after all pruning."""
    grower = MultiwayGrower(sample, options)
    tree = grower.grow(OPEN)
    if options.j48:
        tree = _collapse(tree)
    if options.confidence is not None:
        # Raised subtrees receive more rows, so all weights are worked out afresh.
        tree = grower.grow(prune_by_error(tree, sample, options.confidence, options.raising))
    return tree


def _cells_of(cells: Array, weights: Array) -> Array:
    """The cells of the rows that have weight. The rows keep their numbers."""
    return select_rows(cells, np.where(weights > 0, np.arange(len(weights)), -1))


class MultiwayGrower:
    def __init__(self, sample: Sample, options: MultiwayOptions) -> None:
        self.sample, self.options = sample, options
        self.cells = self.all_cells = take_cells(sample, np.arange(len(sample.weights)))
        if not sample.weights.all():
            self.cells = _cells_of(self.cells, sample.weights)
        sums = np.bincount(sample.y, sample.weights, sample.n_classes)
        self.total_weight = sums.sum()
        self.categorical = sample.schema.is_kind("category", "ordered")
        self.values, self.many_valued = self._describe_columns()
        settings = {
            "criterion": options.criterion,
            "by_ratio": options.by_ratio,
            "j48": options.j48,
            "n_classes": sample.n_classes,
            "n_present_classes": int(np.count_nonzero(sums)),
            "two_branches": options.two_branches,
            "every_branch": options.limits.min_leaf_size,
            "min_gain": options.limits.min_gain,
        }
        self.table = MultiwayTable(self.values, self.categorical, self.many_valued, settings)

    def _describe_columns(self) -> tuple[list[Array], Array]:
        """Each column's values by rank, and whether J48 takes them for many."""
        values, n_distinct = [], []
        for column, cells in enumerate(self.cells):
            known = cells[: np.searchsorted(cells, BLANK_RANK << 32)]
            ranks = known >> 32
            by_rank = np.full(ranks.max(initial=-1) + 1, -np.inf)
            by_rank[ranks] = self.sample.matrix[known & ROW_MASK, column]
            values.append(np.maximum.accumulate(by_rank))  # absent rows leave gaps in the ranks
            n_distinct.append(np.count_nonzero(np.diff(ranks, prepend=-1)))
        many = np.array(n_distinct) >= _MANY_VALUED_SHARE * self.total_weight - J48_EPSILON
        many &= self.categorical & self.options.j48
        return values, many & ~many.all()

    def node_batch(self, weights: Array) -> ItemBatch:
        """One node that holds each row with the given weight."""
        return self.table.one_node(_cells_of(self.all_cells, weights), self.sample.y, weights)

    def thresholds(self, features: Array, low: Array, high: Array) -> Array:
        """Place each cut between its two values, which are NaN where there is none."""
        if not self.options.j48:
            return midpoints(low, high, self.sample.schema.is_time[features])
        # J48 takes the largest training value that does not pass the midpoint.
        thresholds = low.copy()
        with np.errstate(invalid="ignore"):
            limits = np.minimum(low / 2 + high / 2 + J48_EPSILON, np.nextafter(high, -np.inf))
        has_cut = np.isfinite(limits) & np.isfinite(high)
        for feature in np.unique(features[has_cut]):
            values, here = self.values[feature], has_cut & (features == feature)
            thresholds[here] = values[np.searchsorted(values, limits[here], side="right") - 1]
        return finite_cuts(thresholds, high)

    def _goes_on(self, prefixes: Array, sums: Array, depth: int) -> Array:
        """Which nodes have a split that is given, or are to be searched for one."""
        weight = sums.sum(axis=1)
        is_mixed = weight - sums.max(axis=1) >= J48_EPSILON
        is_searched = is_mixed & self.options.limits.allow_split(depth, weight)
        return np.where(prefixes == OPEN, is_searched, prefixes != LEAF)

    def grow(self, prefix: Prefix) -> Tree:
        batch = self.table.one_node(self.cells, self.sample.y, self.sample.weights)
        draft, root = Draft(batch.class_sums), _Task(batch, np.array([0]), np.array([prefix]), 0)
        stack: list[Iterator[_Task]] = []
        if self._goes_on(root.prefixes, batch.class_sums, 0)[0]:
            stack.append(iter([root]))
        while stack:
            if (task := next(stack[-1], None)) is None:
                stack.pop()
                continue
            stack.append(self._split(task, draft))
        return draft.finish(self.sample.schema, self.options.criterion)

    def _choose(self, task: _Task) -> tuple[Array, Array]:
        is_given = task.prefixes != OPEN
        features, thresholds = np.empty(len(is_given), np.int64), np.empty(len(is_given))
        if not is_given.all():
            features, low, high = task.batch.choose()
            thresholds = self.thresholds(features.clip(0), low, high)  # a leaf's is never read
        for node in np.flatnonzero(is_given).tolist():
            split = task.prefixes[node].split
            features[node], thresholds[node] = split.column, split.threshold
        return features, thresholds

    def _smallest_parts(self, batch: ItemBatch, n_items: Array) -> Array:
        if self.options.j48:  # whose trees are Weka's, at any cost
            return np.zeros(len(n_items))
        is_crowded = n_items > _CROWD
        if is_crowded.any():
            whole_rows = np.add.reduceat(batch.item_parts, batch.node_bounds[:-1])
            is_crowded &= n_items > _CROWD_PER_ROW * whole_rows
        return _SMALLEST_PART * (is_crowded | batch.tiny_sums.any(axis=1))

    def _split(self, task: _Task, draft: Draft) -> Iterator[_Task]:
        """Split the task's nodes, and yield their children a batch at a time."""
        batch, n_items = task.batch, np.diff(task.batch.node_bounds)
        features, thresholds = self._choose(task)
        children = Branching(batch, features, thresholds, self._smallest_parts(batch, n_items))
        ids = draft.add(task.ids, features, thresholds, children)

        prefixes = _below(task.prefixes, children)
        is_open = self._goes_on(prefixes, children.class_sums, task.depth + 1)
        if OPEN in task.prefixes:
            draft.settled_weight += batch.class_sums.sum() - children.class_sums[is_open].sum()
            report_progress(draft.settled_weight / self.total_weight)

        # Building a batch reads its parents whole, so a batch is never much smaller than one.
        limit = max(_BATCH_CELLS // len(self.cells), n_items.max() // 2)
        open_children = np.flatnonzero(is_open & (children.sizes > 0))
        portion = np.cumsum(children.sizes[open_children]) // limit
        for wanted in np.split(open_children, np.flatnonzero(np.diff(portion)) + 1):
            if len(wanted):
                yield _Task(children.build(wanted), ids[wanted], prefixes[wanted], task.depth + 1)


def _below(prefixes: Array, children: Branching) -> Array:
    """What follows each child in its parent's prefix."""
    below = np.full(len(children.parents), OPEN)
    bounds = np.searchsorted(children.parents, np.arange(len(prefixes) + 1))
    for node in np.flatnonzero(prefixes != OPEN).tolist():
        prefix, own = prefixes[node], slice(bounds[node], bounds[node + 1])
        below[own] = [prefix.children[at] for at in prefix.split.route(children.values[own])]
    return below


def _collapse(tree: Tree) -> Tree:
    """Undo the splits whose leaves make no fewer training errors than they do."""
    errors = tree.weight * (1 - tree.value.max(axis=1))
    return tree.cut(tree.sum_subtrees(errors * tree.is_leaf) >= errors - _COLLAPSE_MARGIN)
