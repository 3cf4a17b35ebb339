"""The given top of a tree, which growth follows in place of searching."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from whytree._model.split import Split
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array


@dataclass(frozen=True, eq=False, repr=False)
class Prefix:
    """A split with what follows each of its branches, or else one of the ends `LEAF` and `OPEN`.

    A split that does not divide the rows which reach it is left out of the tree.
    """

    split: Split | None
    children: Sequence["Prefix"]
    has_open_end: bool

    @classmethod
    def under(cls, split: Split, children: Sequence["Prefix"]) -> "Prefix":
        return cls(split, children, any(child.has_open_end for child in children))

    @classmethod
    def of(cls, tree: Tree, opened: Collection[int] = (), raised: Array | None = None) -> "Prefix":
        """A tree's splits, with growth at the `opened` nodes in place of all that was below them.

        `raised` has, for each node, the node below it whose subtree takes its place; or -1 to make
        it a leaf.
        """
        sources = np.where(tree.is_leaf, -1, np.arange(len(tree))) if raised is None else raised
        built = [LEAF] * len(tree)
        for node in opened:
            built[node] = OPEN
        for node in np.flatnonzero(sources >= 0)[::-1].tolist():
            if built[node] is not OPEN:
                below = [built[child] for child in tree.children(int(sources[node]))]
                built[node] = cls.under(tree.split(sources[node]), below)
        return built[0]

    def splits_in(self, tree: Tree) -> Array:
        """Which nodes of a tree that was grown below this prefix are the prefix's own splits."""
        is_given, pending = np.zeros(len(tree), bool), [(self, 0)]
        while pending:
            prefix, node = pending.pop()
            if prefix.split is not None and prefix.split.column == tree.feature[node]:
                is_given[node] = True
                pending += zip(prefix.children, tree.children(node), strict=False)
        return is_given


LEAF, OPEN = Prefix(None, (), False), Prefix(None, (), True)
