"""The many smaller trees that one grown tree holds."""

from collections.abc import Callable, Sequence
from copy import copy

import numpy as np

from whytree._model.tree import Tree
from whytree._pruning.cost_complexity import (
    collapsed_at,
    leaves_added,
    node_alphas,
    surviving_alphas,
)
from whytree._pruning.shrinkage import shrunk
from whytree._runtime.arrays import Array


class Cuts:
    """A tree cut to each of `depths` and then pruned at each of `alphas`, which ascend."""

    def __init__(self, tree: Tree, depths: Sequence[float], alphas: Array) -> None:
        self.tree, self.alphas = tree, alphas
        self._node_alphas = []
        for depth in depths:
            too_deep = tree.layout.depth >= depth
            self._node_alphas.append(np.where(too_deep, -np.inf, node_alphas(tree, too_deep)))
        self._lifetimes = [surviving_alphas(by_node, alphas) for by_node in self._node_alphas]

    def shrunk(self, shrinkage: float) -> "Cuts":
        """The same cuts with other estimates, since pruning goes by impurity alone."""
        return self.with_tree(shrunk(self.tree, shrinkage))

    def with_tree(self, tree: Tree) -> "Cuts":
        twin = copy(self)
        twin.tree = tree
        return twin

    def sum_over_splits(self, by_node: Array) -> Array:
        """[depth, alpha]: the sum over the splits that the cut keeps."""
        ending = [np.bincount(life, by_node, len(self.alphas) + 1) for life in self._lifetimes]
        return np.cumsum(np.array(ending)[:, :0:-1], axis=1)[:, ::-1]

    def n_leaves(self) -> Array:
        return 1 + self.sum_over_splits(leaves_added(self.tree)).astype(np.int64)

    def take(self, depth_index: int, alpha_index: int) -> Tree:
        return self.tree.cut(self._collapsed(depth_index, alpha_index))

    def map_distinct(self, function: Callable[[Array], float]) -> Array:
        """[depth, alpha]: `function` of each cut's mask of leaves and the nodes below them.

        Many cuts are the same tree, and are done once.
        """
        results = np.empty((len(self._lifetimes), len(self.alphas)))
        done: dict[bytes, float] = {}
        for index in np.ndindex(len(self._lifetimes), len(self.alphas)):
            collapsed = self._collapsed(*index) | self.tree.is_leaf
            if (key := np.packbits(collapsed).tobytes()) not in done:
                done[key] = function(collapsed)
            results[index] = done[key]
        return results

    def _collapsed(self, depth_index: int, alpha_index: int) -> Array:
        return collapsed_at(self._node_alphas[depth_index], self.alphas[alpha_index])
