"""Hierarchical shrinkage (Agarwal and others 2022), which trusts a split by its rows.

An estimate ends up as a weighted mean of the raw values on its path. So shares still add up to 1,
monotonic bounds still hold, and cutting the tree changes no estimate that is left.
"""

from dataclasses import replace

import numpy as np

from whytree._engine import shrink_values
from whytree._model.tree import Tree


def shrunk(tree: Tree, shrinkage: float) -> Tree:
    """Each step from a parent's value to its child's is divided by 1 + shrinkage / its rows."""
    if not shrinkage:
        return tree
    estimates = shrink_values(tree.parent, 1 / (1 + np.float64(shrinkage) / tree.rows), tree.value)
    return replace(tree, value=estimates.clip(tree.value.min(axis=0), tree.value.max(axis=0)))
