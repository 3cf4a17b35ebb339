"""What the search of one node gives, whichever test it goes by."""

import math
from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from whytree._growth.tested.cases import Cases
from whytree._model.split import Split, SplitTest
from whytree._runtime.arrays import Array

STATISTIC, DF, RESIDUAL_DF, LOG_P = range(4)


class NodeSearch(ABC):
    n_tried: ClassVar[int]  # of the most significant columns, until one allows a split
    tests: Array  # [column, field of a `SplitTest`], all 0 for a column that cannot be tested

    def __init__(self, matrix: Array, cases: Cases) -> None:
        self.matrix, self.cases = matrix, cases

    def values(self, column: int) -> Array:
        return values_of(self.matrix, column, self.cases)

    def test(self, column: int) -> SplitTest | None:
        return SplitTest(*self.tests[column].tolist()) if self.tests[column, DF] else None

    @abstractmethod
    def split(self, column: int) -> Split | None:
        """The column's best, if the limits allow any."""

    def holds_for(self, split: Split) -> bool:
        """Whether its column's test is also that of a given split."""
        return True

    def best(self, alpha: float) -> Split | None:
        logs = self.tests[:, LOG_P]
        # Single precision lets the first of two columns win where they differ only by rounding.
        for column in logs.astype(np.float32).argsort(kind="stable")[: self.n_tried].tolist():
            if logs[column] < math.log(alpha) and (split := self.split(column)):
                return split
        return None


def values_of(matrix: Array, column: int, cases: Cases) -> Array:
    """As they are in the table."""
    return np.asarray(matrix[cases.rows, column], np.float64)
