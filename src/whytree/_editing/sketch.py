"""A tree's shape alone, as linked nodes that an edit changes before the figures are worked out."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from whytree._model.prefix import LEAF, OPEN, Prefix
from whytree._model.sample import Sample
from whytree._model.split import SPREAD, Split
from whytree._model.tree import Mark, Tree


@dataclass(eq=False, repr=False)
class Sketch:
    origin: int | None = None  # its number in the tree that is being edited
    split: Split | None = None
    children: list["Sketch"] = field(default_factory=list)
    mark: Mark | None = None
    is_open: bool = False  # to growth

    @classmethod
    def of(cls, tree: Tree) -> list["Sketch"]:
        """One for each node, so the first is the whole."""
        nodes = [cls(node, mark=tree.marks.get(node)) for node in range(len(tree))]
        for node in np.flatnonzero(~tree.is_leaf).tolist():
            nodes[node].split = tree.split(node)
        for node, parent in enumerate(tree.parent.tolist()[1:], 1):
            nodes[parent].children.append(nodes[node])
        return nodes

    def walk(self) -> Iterator["Sketch"]:
        """Parents come before their children."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += node.children

    def as_prefix(self) -> Prefix:
        built: dict[Sketch, Prefix] = {}
        for node in reversed(list(self.walk())):
            if node.split is None:
                built[node] = OPEN if node.is_open else LEAF
            else:
                built[node] = Prefix.under(node.split, list(map(built.pop, node.children)))
        return built[self]

    def marks_in(self, tree: Tree) -> dict[int, Mark]:
        """By node of a tree that was grown from this sketch."""
        marks, pending = {}, [(self, 0)]
        while pending:
            sketch, node = pending.pop()
            if sketch.mark:
                marks[node] = sketch.mark
            if sketch.children:
                pending += zip(sketch.children, tree.children(node), strict=True)
        return marks

    def drop_empty_branches(self, sample: Sample) -> list["Sketch"]:
        """Take out, and return, the branches that none of the rows leads into."""
        dropped, pending = [], [(self, np.flatnonzero(sample.weights))]
        while pending:
            node, rows = pending.pop()
            if (split := node.split) is None:
                continue
            values = sample.matrix[rows, split.column]
            branches = split.route(values)
            is_spread = branches == SPREAD
            has_rows = (n_rows := np.bincount(branches[~is_spread], None, len(node.children))) > 0
            if has_rows.sum() < 2:
                kept = node.children.pop(int(has_rows.argmax()))
                dropped += node.children
                vars(node).update(vars(kept))
                pending.append((node, rows))
                continue
            pending += [
                (node.children[branch], rows[is_spread | (branches == branch)])
                for branch in np.flatnonzero(has_rows).tolist()
            ]
            node.split = replace(split, saw_blank=bool(np.isnan(values).any()))
            if not has_rows.all():
                dropped += node._keep_branches(n_rows)
        return dropped

    def _keep_branches(self, n_rows: np.ndarray) -> list["Sketch"]:
        """Of a multiway split. A dropped category goes where any unseen one does, and a dropped
        band joins its neighbour."""
        assert self.split is not None
        split, is_kept, other = self.split, n_rows > 0, self.split.unseen_branch
        dropped = [child for child, has in zip(self.children, is_kept, strict=True) if not has]
        is_listed = is_kept[split.branches]
        if split.blank_branch == SPREAD and not is_kept[other]:  # which has a leaf for such values
            self.children[other], is_kept[other] = Sketch(), True
        numbers = is_kept.cumsum() - 1
        numbers[~is_kept] = numbers[n_rows.argmax()]
        self.children = list(compress(self.children, is_kept))
        cuts = list(compress(split.cuts, is_kept))[: len(self.children) - 1]
        self.split = replace(
            split,
            threshold=cuts[0] if cuts else np.nan,
            later_cuts=tuple(cuts[1:]),
            codes=split.codes[is_listed],
            branches=numbers[split.branches[is_listed]],
            unseen_branch=int(numbers[other]),
            blank_branch=SPREAD
            if split.blank_branch == SPREAD
            else int(numbers[split.blank_branch]),
        )
        return dropped
