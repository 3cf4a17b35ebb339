"""Minimal cost-complexity pruning (Breiman et al. 1984, chapter 3), with impurity as the cost."""

import numpy as np

from whytree._engine import collapse_alphas
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array

_SAME_ALPHA = 1 + 1e-9
_PRICELESS = 1e300  # a gain that can still be added up


def node_alphas(tree: Tree, collapsed: Array | None = None, held: Array | None = None) -> Array:
    """The least alpha that makes each node a leaf, once the `collapsed` nodes already are.

    None does that to the `held` splits, which are by default those that hand edits need.
    """
    added = leaves_added(tree) if collapsed is None else leaves_added(tree) * ~collapsed
    held = tree.is_held if held is None else held
    gain = np.where(held, _PRICELESS, tree.gain)
    alphas = collapse_alphas(tree.parent, gain, added.astype(np.float64, copy=False))
    return np.where(held, np.inf, alphas)


def collapsed_at(alphas: Array, ccp_alpha: float) -> Array:
    return alphas <= _reach(ccp_alpha)


def surviving_alphas(alphas: Array, ccp_alphas: Array) -> Array:
    """How many of the ascending `ccp_alphas` each node's split survives."""
    return np.searchsorted(_reach(ccp_alphas), alphas)


def _reach(ccp_alpha: Array | float) -> Array:
    # As in scikit-learn, an alpha of 0 prunes nothing, not even a split without gain.
    return np.where(ccp_alpha > 0, ccp_alpha * _SAME_ALPHA, -1.0)


def prune_at(tree: Tree, ccp_alpha: float, held: Array | None = None) -> Tree:
    return tree.cut(collapsed_at(node_alphas(tree, None, held), ccp_alpha)) if ccp_alpha else tree


def pruning_path(tree: Tree) -> tuple[Array, Array]:
    """Each distinct alpha, from 0, and the impurity of the tree that it leaves."""
    splits = np.flatnonzero(~tree.is_leaf & ~tree.is_held)
    alphas = node_alphas(tree)[splits]
    order = np.argsort(alphas, kind="stable")
    leaf_cost = np.dot(tree.impurity[tree.is_leaf], tree.weight[tree.is_leaf] / tree.weight[0])
    alphas = np.append(0.0, alphas[order])
    costs = leaf_cost + np.append(0.0, np.cumsum(tree.gain[splits[order]]))
    is_last = np.append(alphas[1:] > alphas[:-1] * _SAME_ALPHA, True)
    return alphas[is_last], costs[is_last]


def leaves_added(tree: Tree) -> Array:
    """How many leaves each split adds to the tree."""
    return np.maximum(tree.sum_children(~tree.is_other) - 1, 0)
