"""Scoring every cut of a tree in one pass, for the usual scores."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from whytree._model.router import Arrival, Router
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._statistics.scores import area_under_roc, class_sums, r2, spread_of
from whytree._tuning.cuts import Cuts

_CLASS_SCORES = ("accuracy", "balanced_accuracy")


@dataclass
class QuickScore:
    """One of the usual scores, from sums per node and with no estimator built.

    Most are sums over leaves. Each split changes that sum by a fixed amount, so one pass scores
    every cut.
    """

    name: str
    choose: Callable[[Array], Array]  # a class from its shares
    matrix: Array
    target: Array
    weights: Array

    def __post_init__(self) -> None:
        if self.name == "balanced_accuracy":
            class_weights = np.bincount(self.target, self.weights)[self.target]
            self.weights = self.weights / np.where(class_weights > 0, class_weights, 1)
        self.weights = self.weights / self.weights.sum()

    def of_cuts(self, alike: list[Cuts]) -> Array:
        arrival = Router(alike[0].tree).arrive(self.matrix)
        return np.array([self._of_one_tree(cuts, arrival) for cuts in alike])

    def _of_one_tree(self, cuts: Cuts, arrival: Arrival) -> Array:
        tree = cuts.tree
        if len(arrival.spread):  # a spread row belongs to no one leaf
            return cuts.map_distinct(lambda collapsed: self._by_rows(tree.cut(collapsed)))
        if self.name == "roc_auc":
            by_class = self._by_class(tree, arrival.leaves)

            def area(collapsed: Array) -> float:
                leaves = collapsed & np.append(True, ~collapsed[tree.parent[1:]])
                return area_under_roc(tree.value[leaves, 1], *by_class[leaves].T)

            return cuts.map_distinct(area)
        as_leaf = self._as_leaf(tree, arrival.leaves)
        change = tree.sum_children(as_leaf) - as_leaf
        return self._finish(as_leaf[0] + cuts.sum_over_splits(change * ~tree.is_leaf))

    def _by_rows(self, tree: Tree) -> float:
        shares = Router(tree).outputs(self.matrix)
        if self.name == "roc_auc":
            positive = self.weights * self.target
            return area_under_roc(shares[:, 1], self.weights - positive, positive)
        if self.name == "neg_brier_score":
            return -float(self.weights @ _brier(shares)[np.arange(len(shares)), self.target])
        return float(self.weights @ (self.choose(shares) == self.target))

    def _by_class(self, tree: Tree, leaves: Array) -> Array:
        width = tree.value.shape[1]
        return tree.sum_subtrees(class_sums(leaves, len(tree), self.target, width, self.weights))

    def _as_leaf(self, tree: Tree, leaves: Array) -> Array:
        """What each node would add to the sum as a leaf: its hits, or its squared error."""
        if self.name in _CLASS_SCORES:
            return self._by_class(tree, leaves)[np.arange(len(tree)), self.choose(tree.value)]
        if self.name == "neg_brier_score":
            return np.sum(self._by_class(tree, leaves) * _brier(tree.value), axis=1)
        if self.name == "neg_mean_poisson_deviance":
            terms = np.ones(len(leaves)), self.target, xlogy(self.target, self.target) - self.target
            weight, events, rest = (
                tree.sum_subtrees(np.bincount(leaves, self.weights * e, len(tree))) for e in terms
            )
            rates = np.where(tree.value[:, 0] > 0, tree.value[:, 0], 0.5 / tree.weight[0])
            return 2 * (rest - events * np.log(rates) + weight * rates)
        target, value = self.target - tree.value[0, 0], tree.value[:, 0] - tree.value[0, 0]
        weight, first, second = (
            tree.sum_subtrees(np.bincount(leaves, self.weights * target**power, len(tree)))
            for power in range(3)
        )
        return second - 2 * value * first + value**2 * weight

    def _finish(self, total: Array) -> Array:
        if self.name in _CLASS_SCORES:
            return total
        error = np.maximum(total, 0)
        if self.name != "r2":
            return -np.sqrt(error) if self.name == "neg_root_mean_squared_error" else -error
        return r2(error, spread_of(self.target, self.weights), len(self.target))


def _brier(shares: Array) -> Array:
    """[row, class]: the score if that class is the truth. As is usual, it is halved for two."""
    errors = np.sum(shares**2, axis=1, keepdims=True) - 2 * shares + 1
    return errors / 2 if shares.shape[1] == 2 else errors
