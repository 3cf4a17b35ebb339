"""One tree structure for every learner."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Literal

import numpy as np

from whytree._model.layout import Layout, lay_out
from whytree._model.split import SPREAD, Split, SplitTest
from whytree._runtime.arrays import Array


@dataclass(frozen=True)
class Mark:
    """What was done to a node by hand. The first two are of splits, and the others of leaves."""

    how: Literal["split", "rounded", "collapsed", "decided"]
    answer: float | None = None  # of a decided leaf, encoded

    @property
    def is_of_leaf(self) -> bool:
        return self.how in ("collapsed", "decided")


@dataclass(frozen=True, eq=False)
class Tree:
    """Flat arrays, indexed by node in preorder: a subtree is a range, and the root is 0.

    The splits are held as arrays too, since an object for each would slow deep trees. `split`
    gives one of them as a `Split`, which says what these fields mean.
    """

    parent: Array  # -1 for the root
    feature: Array  # -1 for a leaf
    threshold: Array
    blank_branch: Array
    saw_blank: Array
    unseen_branch: Array
    weight: Array  # 0 only in an "any other value" leaf
    value: Array  # [node, class] shares, or [node, 0] the mean
    impurity: Array
    rows: Array  # real rows; one that was spread counts in its heaviest leaf
    spread_rows: Array
    # By sampling weight alone: [node, class] its share of `rows`, or [node] (mean, variance).
    tally: Array
    listed_node: Array  # the three `listed` arrays are sorted by node and then by code
    listed_code: Array
    listed_branch: Array
    # [node] (`weighted_rows`, `effective_rows`), unless the rows were independent and unweighted
    design_rows: Array | None = field(default=None, kw_only=True)
    # [node] where its branch ends, if that is one of its parent's `later_cuts`; else NaN
    later_cut: Array | None = field(default=None, kw_only=True)
    # [node] the fields of a `SplitTest`, which are 0 without one
    tests: Array | None = field(default=None, kw_only=True)
    # The entries of a life table, leaf by leaf. So a subtree's are a range, however it is pruned.
    life_table: Array | None = field(default=None, kw_only=True)

    def __len__(self) -> int:
        return len(self.parent)

    @property
    def weighted_rows(self) -> Array:
        """The sum of the sampling weights, whose mean is 1."""
        return self.rows if self.design_rows is None else self.design_rows[:, 0]

    @property
    def effective_rows(self) -> Array:
        """How many independent rows would measure the node's figure as well."""
        return self.rows if self.design_rows is None else self.design_rows[:, 1]

    @property
    def marks(self) -> Mapping[int, Mark]:
        return {}

    def marked(self, marks: Mapping[int, Mark]) -> "Tree":
        """The tree with these marks in place of its own, where they suit their nodes."""
        arrays = {each.name: getattr(self, each.name) for each in fields(Tree)}
        marks = {
            node: mark for node, mark in marks.items() if mark.is_of_leaf == self.is_leaf[node]
        }
        return _MarkedTree(**arrays, _marks=marks) if marks else Tree(**arrays)

    @cached_property
    def decided(self) -> dict[int, float]:
        """The answers that were given to leaves by hand."""
        return {node: mark.answer for node, mark in self.marks.items() if mark.answer is not None}

    @cached_property
    def is_held(self) -> Array:
        """The splits that no pruning may undo, as that would undo a split or an answer by hand."""
        by_hand = np.zeros(len(self), np.int64)
        by_hand[[node for node, mark in self.marks.items() if mark.how in ("split", "decided")]] = 1
        return (self.sum_subtrees(by_hand) > 0) & ~self.is_leaf

    @cached_property
    def layout(self) -> Layout:
        return lay_out(self.parent)

    @cached_property
    def is_leaf(self) -> Array:
        return self.feature < 0

    @cached_property
    def is_other(self) -> Array:
        """Which nodes are the "any other value" leaf of a multiway split."""
        return self.weight == 0

    @cached_property
    def spreads_blanks(self) -> bool:
        return bool(np.any(self.blank_branch[~self.is_leaf] == SPREAD))

    @cached_property
    def listed_bounds(self) -> Array:
        return np.searchsorted(self.listed_node, np.arange(len(self) + 1))

    def split(self, node: int) -> Split:
        listed, later = slice(*self.listed_bounds[node : node + 2]), []
        if self.later_cut is not None and not np.isnan(self.threshold[node]):
            later = self.later_cut[self.children(node)[1:-1]].tolist()
        return Split(
            int(self.feature[node]),
            float(self.threshold[node]),
            self.listed_code[listed],
            self.listed_branch[listed],
            int(self.blank_branch[node]),
            int(self.unseen_branch[node]),
            bool(self.saw_blank[node]),
            tuple(later),
        )

    def test(self, node: int) -> SplitTest | None:
        """By which the learner chose the node's split. A split that was forced has none."""
        if self.tests is None or self.is_leaf[node] or not self.tests[node].any():
            return None
        return (
            None if self.marks.get(node) == Mark("split") else SplitTest(*self.tests[node].tolist())
        )

    @property
    def is_binary(self) -> bool:
        return bool(self.layout.n_children.max() <= 2)

    @property
    def n_leaves(self) -> int:
        return int(np.count_nonzero(self.is_leaf & ~self.is_other))

    @property
    def depth(self) -> int:
        return int(self.layout.depth.max())

    @cached_property
    def gain(self) -> Array:
        """How much each split lowers the impurity of the whole tree. 0 in leaves."""
        cost = self.impurity * (self.weight / self.weight[0])
        gain = cost - self.sum_children(cost)
        return np.where(self.is_leaf | (gain < 1e-13 * cost), 0.0, gain)

    def local_gain(self, node: int) -> float:
        """How much a split lowers the impurity of its own node."""
        return self.gain[node] * self.weight[0] / self.weight[node]

    def readable_depth(self, most_ends: int, root: int = 0) -> float:
        """The greatest depth below `root`, but at least 1, that shows no more than so many ends."""
        below = slice(root, root + self.layout.size[root])
        depth, is_leaf = self.layout.depth[below] - self.layout.depth[root], self.is_leaf[below]
        leaves_above = np.cumsum(np.bincount(depth, is_leaf & ~self.is_other[below]))
        ends = leaves_above + np.bincount(depth, ~is_leaf)
        return np.inf if ends[-1] <= most_ends else max(1, int(np.argmax(ends > most_ends)) - 1)

    @cached_property
    def leaves_below(self) -> Array:
        return self.sum_subtrees((self.is_leaf & ~self.is_other).astype(np.int64))

    def splits_by_depth(self, deepest_first: bool = False) -> Array:
        splits = np.flatnonzero(~self.is_leaf)
        depth = self.layout.depth[splits]
        return splits[np.argsort(-depth if deepest_first else depth, kind="stable")]

    def children(self, node: int) -> list[int]:
        size = self.layout.size
        found, child = [], node + 1
        while child < node + size[node]:
            found.append(child)
            child += int(size[child])
        return found

    def path_to(self, node: int) -> list[int]:
        """The nodes from the root to `node`."""
        path = [node]
        while path[-1]:
            path.append(int(self.parent[path[-1]]))
        return path[::-1]

    def sum_children(self, own: Array) -> Array:
        return np.bincount(self.parent + 1, own, len(self) + 1)[1:]

    def sum_subtrees(self, own: Array) -> Array:
        """For each node, the sum of `own` over its subtree."""
        running = np.concatenate([np.zeros_like(own[:1]), np.cumsum(own, axis=0)])
        return running[np.arange(len(self)) + self.layout.size] - running[:-1]

    def sum_upwards(self, own: Array) -> Array:
        """As `sum_subtrees`, but slower, and a small sum loses no digits to a large one."""
        totals, depth = own.copy(), self.layout.depth
        for level in np.split(np.argsort(depth, kind="stable"), np.bincount(depth).cumsum())[:0:-1]:
            np.add.at(totals, self.parent[level], totals[level])
        return totals

    def survivors(self, collapsed: Array) -> Array:
        """Which nodes are left when those in the mask `collapsed` become leaves."""
        ends = np.where(collapsed, np.arange(len(self)) + self.layout.size, 0)
        hidden_until = np.maximum.accumulate(ends)
        return np.append(True, hidden_until[:-1] <= np.arange(1, len(self)))

    def cut(self, collapsed: Array) -> "Tree":
        """A new tree in which the nodes in the mask `collapsed` are leaves."""
        if not np.any(collapsed & ~self.is_leaf):
            return self
        stumped = replace(
            self,
            feature=np.where(collapsed, -1, self.feature),
            threshold=np.where(collapsed, np.nan, self.threshold),
        )
        return stumped._take(np.flatnonzero(self.survivors(collapsed)))

    def _take(self, nodes: Array) -> "Tree":
        new_id = np.full(len(self) + 1, -1, np.int64)  # the last is for a root's parent
        new_id[nodes] = np.arange(len(nodes))
        names = [*NODE_FIELDS, *(e for e in OPTIONAL_NODE_FIELDS if getattr(self, e) is not None)]
        arrays = {name: getattr(self, name).take(nodes, axis=0) for name in names}
        arrays["parent"] = new_id.take(arrays["parent"])

        owner = new_id[self.listed_node]
        kept = ((owner >= 0) & (self.feature[self.listed_node] >= 0)).nonzero()[0]
        tree = Tree(
            **arrays,
            listed_node=owner[kept],
            listed_code=self.listed_code[kept],
            listed_branch=self.listed_branch[kept],
            life_table=self.life_table,
        )
        marks = {int(new_id[node]): mark for node, mark in self.marks.items() if new_id[node] >= 0}
        return tree.marked(marks) if marks else tree


@dataclass(frozen=True, eq=False)
class _MarkedTree(Tree):
    """A class of its own, so that the many trees of an ensemble remain nothing but arrays."""

    _marks: Mapping[int, Mark]

    @property
    def marks(self) -> Mapping[int, Mark]:
        return self._marks


# Those that every tree has
LISTED_FIELDS = [each.name for each in fields(Tree) if each.name.startswith("listed_")]
NODE_FIELDS = [e.name for e in fields(Tree) if not (e.kw_only or e.name in LISTED_FIELDS)]


OPTIONAL_NODE_FIELDS = "design_rows", "later_cut", "tests"
