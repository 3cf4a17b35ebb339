"""One account of a split, which growers propose, trees hold and conditions describe."""

from dataclasses import dataclass, field
from math import isnan

import numpy as np

from whytree import _engine
from whytree._runtime.arrays import Array

SPREAD = int(_engine.SPREAD)  # as a blank's branch: it goes down all of them, in proportion
HEAVIER = int(_engine.HEAVIER)  # until the tree is built: the branch of the heavier of two children

_UNLISTED = np.empty(0, np.int64)


@dataclass(frozen=True, eq=False, slots=True)
class Split:
    """Maps a column's encoded values to branches, that is, to the numbers of a node's children.

    A cut sends `x <= threshold` to branch 0. A categorical split has a NaN threshold, and lists
    `codes`, which ascend, with their `branches`.
    """

    column: int
    threshold: float = np.nan
    codes: Array = field(default_factory=_UNLISTED.view)
    branches: Array = field(default_factory=_UNLISTED.view)
    blank_branch: int = HEAVIER
    unseen_branch: int = HEAVIER
    saw_blank: bool = False  # whether training had blanks in this column at this node

    @property
    def is_cut(self) -> bool:
        return not isnan(self.threshold)

    def route(self, values: Array) -> Array:
        """The branch of each value."""
        if self.is_cut:
            known = values > np.float64(self.threshold)  # which float32 values must not round
        else:
            at = np.searchsorted(self.codes[:-1], values)
            known = np.where(self.codes[at] == values, self.branches[at], self.unseen_branch)
        return np.where(np.isnan(values), self.blank_branch, known)
