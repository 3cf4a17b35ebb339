"""`max_leaf_nodes`: the tree that best-first growth gives, from growth by levels."""

import heapq

import numpy as np

from whytree._engine import SAFE_NOISES, SAFE_SHARE, priorities_of
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array


class LeafBudget:
    """Tells growth by levels which nodes best-first growth can never reach.

    A split has to wait for the weakest split on its path, so call that gain its priority.
    Best-first growth takes splits in order of falling priority. Once `max_leaves - 1` splits are
    known, nothing below a split of a lower priority than theirs is needed.
    """

    def __init__(self, max_leaves: int) -> None:
        self.n_splits = max_leaves - 1
        self.highest = np.empty(0)  # the priorities that are in the running
        self.inherited = np.array([np.inf])  # by the nodes of the current level

    def admit_children(self, nodes: Array) -> Array:
        """Which children of this level, whose splits are chosen, are worth a search."""
        is_split = nodes["feature"] >= 0
        priorities = np.minimum(nodes["leader"], self.inherited)[is_split]
        self.highest = np.sort(np.append(self.highest, priorities))[-self.n_splits :]
        least = self.highest[0] if len(self.highest) == self.n_splits else 0.0
        self.inherited = np.repeat(priorities, 2)
        return np.repeat(
            priorities >= SAFE_SHARE * least - SAFE_NOISES * nodes["noise"][is_split], 2
        )


def cut_to_budget(tree: Tree, nodes: Array, count: int) -> Tree:
    """Keep the first splits that best-first growth takes. `nodes` are the tree's, level by level.

    Of gains that are equal up to rounding, the shallower and then the leftmost split goes first.
    """
    is_split = nodes["feature"] >= 0
    if np.count_nonzero(is_split) <= count:
        return tree
    first_child, priorities = 2 * np.cumsum(is_split) - 1, priorities_of(nodes)
    waiting, taken = [(0.0, 0)], []
    for _ in range(count):
        taken.append(node := heapq.heappop(waiting)[1])
        for child in (int(first_child[node]), int(first_child[node]) + 1):
            if is_split[child]:
                heapq.heappush(waiting, (-priorities[child], child))
    is_leaf = np.ones(len(tree), bool)
    is_leaf[np.argsort(tree.layout.depth, kind="stable")[taken]] = False
    return tree.cut(is_leaf)
