"""Hierarchical shrinkage (Agarwal and others 2022), which trusts a split by its rows.

An estimate ends up as a weighted mean of the raw values on its path. So shares still add up to 1,
monotonic bounds still hold, and cutting the tree changes no estimate that is left.
"""

from dataclasses import replace

import numpy as np

from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._runtime.jit import kernel


def shrunk(tree: Tree, shrinkage: float) -> Tree:
    """Each step from a parent's value to its child's is divided by 1 + shrinkage / its rows."""
    if not shrinkage:
        return tree
    estimates = tree.value.copy()
    _add_steps(tree.parent, 1 / (1 + np.float64(shrinkage) / tree.rows), tree.value, estimates)
    return replace(tree, value=estimates.clip(tree.value.min(axis=0), tree.value.max(axis=0)))


@kernel
def _add_steps(parents: Array, trust: Array, raw: Array, estimates: Array) -> None:
    for node in range(1, len(parents)):
        parent = parents[node]
        for output in range(raw.shape[1]):
            step = raw[node, output] - raw[parent, output]
            estimates[node, output] = estimates[parent, output] + trust[parent] * step
