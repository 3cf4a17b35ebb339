"""One account of a split, which growers propose, trees hold and conditions describe."""

from dataclasses import dataclass, field
from math import exp, isnan
from typing import NamedTuple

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
    `codes`, which ascend, with their `branches`. Each of any `later_cuts` ends one more branch.
    """

    column: int
    threshold: float = np.nan
    codes: Array = field(default_factory=_UNLISTED.view)
    branches: Array = field(default_factory=_UNLISTED.view)
    blank_branch: int = HEAVIER
    unseen_branch: int = HEAVIER
    saw_blank: bool = False  # whether training had blanks in this column at this node
    later_cuts: tuple[float, ...] = ()

    @property
    def is_cut(self) -> bool:
        return not isnan(self.threshold)

    @property
    def cuts(self) -> tuple[float, ...]:
        return (self.threshold, *self.later_cuts) if self.is_cut else ()

    @property
    def n_branches(self) -> int:
        """Blanks may have one to themselves."""
        last = max(self.unseen_branch, self.blank_branch, self.branches.max(initial=1))
        return len(self.cuts) + 1 if self.is_cut else int(last) + 1

    def route(self, values: Array) -> Array:
        """The branch of each value."""
        if self.later_cuts:
            known: Array = np.searchsorted(self.cuts, values)
        elif self.is_cut:
            known = values > np.float64(self.threshold)  # which float32 values must not round
        else:
            at = np.searchsorted(self.codes[:-1], values)
            known = np.where(self.codes[at] == values, self.branches[at], self.unseen_branch)
        return np.where(np.isnan(values), self.blank_branch, known)


class SplitTest(NamedTuple):
    """A chi-square test or, with a `residual_df`, an F test."""

    statistic: float
    df: float
    residual_df: float
    log_p: float  # adjusted. On a large table, p itself would underflow.

    @property
    def p_value(self) -> float:
        return exp(self.log_p)
