"""The route of each row through one tree, and how each of its values was routed."""

from enum import Enum, auto
from functools import cache
from math import isnan

import numpy as np

from whytree._model.tree_model import TreeModel
from whytree._runtime.arrays import Array


class Passage(Enum):
    KNOWN = auto()  # by a value that the splits on its column had seen
    UNSEEN = auto()
    BLANK_SPREAD = auto()
    BLANK_LEARNT = auto()  # training had blanks at every split on its column
    BLANK_GUESSED = auto()


class RowRoutes:
    def __init__(self, model: TreeModel, matrix: Array) -> None:
        self.model, self.matrix = model, matrix
        self.arrival, self._unseen = model.router.arrive(matrix), model.router.unseen(matrix)
        self._learnt_blanks = cache(self._blanks_seen)

    def passage(self, row: int, column: int) -> Passage:
        if not isnan(self.matrix[row, column]):
            return Passage.UNSEEN if self._unseen[row, column] else Passage.KNOWN
        if self.model.tree.spreads_blanks:
            return Passage.BLANK_SPREAD
        is_learnt = column in self._learnt_blanks(self.arrival.leaves[row])
        return Passage.BLANK_LEARNT if is_learnt else Passage.BLANK_GUESSED

    def spread_rows(self) -> dict[int, tuple[dict[int, float], Array]]:
        """For each row that blanks spread: its share in each leaf, and its outputs."""
        _, rows, blended = self.arrival
        found = {}
        for first, visits in self.model.router.visits_in_blocks(self.matrix[rows]):
            for at, (start, stop) in enumerate(zip(visits.indptr, visits.indptr[1:], strict=False)):
                nodes, shares = visits.indices[start:stop], visits.data[start:stop]
                is_leaf = self.model.tree.is_leaf[nodes]
                by_leaf = dict(zip(nodes[is_leaf].tolist(), shares[is_leaf].tolist(), strict=True))
                found[int(rows[first + at])] = by_leaf, blended[first + at]
        return found

    def _blanks_seen(self, leaf: int) -> set[int]:
        """The columns whose blanks were routed by what training showed, all the way down."""
        tree = self.model.tree
        splits = np.array(tree.path_to(leaf)[:-1], np.int64)
        guessed = tree.feature[splits[~tree.saw_blank[splits]]]
        return set(np.setdiff1d(tree.feature[splits], guessed).tolist())
