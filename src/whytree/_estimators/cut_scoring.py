"""Scoring many cuts of one grown tree on the same validation rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from whytree._engine.jit import Array
from whytree._tree.cost_complexity import collapsed_at, leaves_added, node_alphas, surviving_alphas
from whytree._tree.router import Router
from whytree._tree.tree import Tree, best_classes

CLASS_SCORES = ("accuracy", "balanced_accuracy")
NUMBER_SCORES = ("r2", "neg_mean_squared_error", "neg_root_mean_squared_error")


class Cuts:
    """A tree cut to each of `depths` and then pruned at each of `alphas`, which ascend."""

    def __init__(self, tree: Tree, depths: Sequence[float], alphas: Array) -> None:
        self.tree, self.alphas = tree, alphas
        self._node_alphas = []
        for depth in depths:
            too_deep = tree.layout.depth >= depth
            self._node_alphas.append(np.where(too_deep, -np.inf, node_alphas(tree, too_deep)))
        self._lifetimes = [surviving_alphas(by_node, alphas) for by_node in self._node_alphas]

    def sum_over_splits(self, by_node: Array) -> Array:
        """[depth, alpha]: the sum over the splits that the cut keeps."""
        ending = [np.bincount(life, by_node, len(self.alphas) + 1) for life in self._lifetimes]
        return np.cumsum(np.array(ending)[:, :0:-1], axis=1)[:, ::-1]

    def n_leaves(self) -> Array:
        return 1 + self.sum_over_splits(leaves_added(self.tree)).astype(np.int64)

    def take(self, depth_index: int, alpha_index: int) -> Tree:
        return self.tree.cut(self._collapsed(depth_index, alpha_index))

    def map_distinct(self, function: Callable[[Tree], float]) -> Array:
        """[depth, alpha]: `function` of each cut. Many are the same tree, and are done once."""
        results = np.empty((len(self._lifetimes), len(self.alphas)))
        done: dict[bytes, float] = {}
        for index in np.ndindex(len(self._lifetimes), len(self.alphas)):
            key = np.packbits(self._collapsed(*index) | self.tree.is_leaf).tobytes()
            if key not in done:
                done[key] = function(self.take(*index))
            results[index] = done[key]
        return results

    def _collapsed(self, depth_index: int, alpha_index: int) -> Array:
        return collapsed_at(self._node_alphas[depth_index], self.alphas[alpha_index])


@dataclass
class AdditiveScore:
    """One of the usual scores, which are sums over rows, and so sums over leaves.

    Each split changes that sum by a fixed amount, so one pass scores every cut.
    """

    name: str
    matrix: Array
    target: Array
    weights: Array

    def __post_init__(self) -> None:
        if self.name == "balanced_accuracy":
            class_weights = np.bincount(self.target, self.weights)[self.target]
            self.weights = self.weights / np.where(class_weights > 0, class_weights, 1)
        self.weights = self.weights / self.weights.sum()

    def of_cuts(self, cuts: Cuts) -> Array:
        tree = cuts.tree
        arrival = Router(tree).arrive(self.matrix)
        if len(arrival.spread):  # a spread row belongs to no one leaf
            return self._finish(cuts.map_distinct(self._accuracy))
        as_leaf = self._as_leaf(tree, arrival.leaves)
        change = np.bincount(tree.parent[1:], as_leaf[1:], len(tree)) - as_leaf
        return self._finish(as_leaf[0] + cuts.sum_over_splits(change * ~tree.is_leaf))

    def _accuracy(self, tree: Tree) -> float:
        predicted = best_classes(Router(tree).outputs(self.matrix))
        return float(self.weights @ (predicted == self.target))

    def _as_leaf(self, tree: Tree, leaves: Array) -> Array:
        """What each node would add to the sum as a leaf: its hits, or its squared error."""
        if self.name in CLASS_SCORES:
            slots = leaves * tree.value.shape[1] + self.target
            by_class = np.bincount(slots, self.weights, tree.value.size).reshape(len(tree), -1)
            return tree.sum_subtrees(by_class)[np.arange(len(tree)), best_classes(tree.value)]
        target, value = self.target - tree.value[0, 0], tree.value[:, 0] - tree.value[0, 0]
        weight, first, second = (
            tree.sum_subtrees(np.bincount(leaves, self.weights * target**power, len(tree)))
            for power in range(3)
        )
        return second - 2 * value * first + value**2 * weight

    def _finish(self, total: Array) -> Array:
        if self.name in CLASS_SCORES:
            return total
        error = np.maximum(total, 0)
        if self.name != "r2":
            return -error if self.name == "neg_mean_squared_error" else -np.sqrt(error)
        if len(self.target) < 2:
            return np.full_like(error, np.nan)
        if self.target.min() == self.target.max():  # scikit-learn's convention
            return (error == 0).astype(np.float64)
        return 1 - error / (self.weights @ (self.target - self.weights @ self.target) ** 2)
