"""What a learner finds when it searches one node again, to show its working."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from whytree._model.limits import StopReason
from whytree._model.split import Split, SplitTest
from whytree._runtime.arrays import Array


class Deviation(Enum):
    """The setting by which a node may differ from what a plain search of it finds."""

    RANDOM_DRAW = auto()
    LEAF_BUDGET = auto()
    CONSTRAINTS = auto()
    BINS = auto()
    HALVED = auto()
    NOT_WORTH_A_LEAF = auto()
    FEWER_ERRORS = auto()
    FOR_LATER_SPLITS = auto()
    TAUGHT = auto()


@dataclass(frozen=True)
class ColumnScore:
    """A column's best split. One that is ruled out may still have a split to show."""

    stop_reason: StopReason | None = None
    split: Split | None = None
    split_info: float | None = None  # where the learner has its own definition
    mdl_cost: float = 0.0
    many_valued: bool = False
    gain: float = np.nan  # in CART, by its criterion
    test: SplitTest | None = None


@dataclass(frozen=True)
class NodeScores:
    rows: Array
    weights: Array
    columns: list[ColumnScore]
    best: int  # the column that the search picks, or -1
    limit: StopReason | None  # that keeps the node from being searched
    average_gain: float | None = None
    error: float = np.nan  # in CART, the node's impurity by its criterion

    @property
    def stop(self) -> StopReason | None:
        """Why the grower stops here, if it does."""
        if self.limit or self.best >= 0:
            return self.limit
        if any(column.test for column in self.columns):
            return StopReason.NOT_SIGNIFICANT
        has_candidate = any(column.stop_reason is None for column in self.columns)
        return StopReason.SMALL_GAIN if has_candidate else StopReason.NO_CANDIDATE

    @property
    def winner(self) -> int:
        return -1 if self.stop else self.best
