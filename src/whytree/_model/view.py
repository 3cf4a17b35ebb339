"""`tree_`: the fitted tree under scikit-learn's array names."""

from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from whytree._model.router import Router
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array, read_only
from whytree._table.frames import as_table
from whytree._table.sparse import SparseMatrix

_LEAF, _UNDEFINED = -1, -2


class TreeView:
    """Read-only arrays, indexed by node id in preorder.

    `threshold` is NaN at a categorical split, infinite at an "is missing" split, and counts
    microseconds for dates and times. Of a split at several thresholds, it is the first.
    """

    def __init__(self, tree: Tree, n_features: int, values: list[Array]) -> None:
        """`values` are the tree's, by target."""
        self._tree, widths = tree, [each.shape[1] for each in values]
        self.node_count = len(tree)
        self.max_depth = tree.depth
        self.n_leaves = tree.n_leaves
        self.n_features = n_features
        self.n_outputs, self.max_n_classes = len(values), max(widths)
        self.n_classes = read_only(np.array(widths))
        self.feature = read_only(np.where(tree.is_leaf, _UNDEFINED, tree.feature))
        self.threshold = read_only(np.where(tree.is_leaf, _UNDEFINED, tree.threshold))
        padded = [np.pad(each, ((0, 0), (0, max(widths) - each.shape[1]))) for each in values]
        self.value = read_only(np.stack(padded, axis=1))
        self.impurity = read_only(tree.impurity)
        self.n_node_samples = read_only(tree.rows)
        self.weighted_n_node_samples = read_only(tree.weight)
        goes_left = ~tree.is_leaf & (tree.blank_branch == 0)
        self.missing_go_to_left = read_only(goes_left.astype(np.uint8))
        self._sides = np.full((2, len(tree)), _LEAF)
        self._is_binary = tree.is_binary
        if self._is_binary:
            self._sides[tree.layout.branch[1:], tree.parent[1:]] = np.arange(1, len(tree))

    def children(self, node: int) -> list[int]:
        """The node's children. In ID3 and C4.5, the last may be for any other value."""
        return self._tree.children(range(self.node_count)[node])

    def apply(self, X: Any) -> Array:
        """Each row's leaf. Here and below, X holds numbers, and any category is its code."""
        return Router(self._tree).leaves(self._matrix(X))[0]

    def predict(self, X: Any) -> Array:
        values = self.value[self.apply(X)]
        return values[:, 0] if self.n_outputs == 1 else values

    def decision_path(self, X: Any) -> csr_matrix:
        return csr_matrix(Router(self._tree).visits(self._matrix(X)) > 0, dtype=np.int64)

    def compute_node_depths(self) -> Array:
        """The root's is 1."""
        return self._tree.layout.depth + 1

    def _matrix(self, X: Any) -> Any:
        table = as_table(X)
        return table if isinstance(table, SparseMatrix) else np.asarray(table, np.float64)

    @property
    def children_left(self) -> Array:
        return self._side(0)

    @property
    def children_right(self) -> Array:
        return self._side(1)

    def _side(self, branch: int) -> Array:
        if not self._is_binary:
            raise AttributeError("This tree has multiway splits. Use tree_.children(node).")
        return read_only(self._sides[branch])
