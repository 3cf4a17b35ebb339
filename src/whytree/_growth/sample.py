"""An encoded table, sorted once, from which any number of trees can be grown."""

from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np

from whytree._growth.cells import MAX_ROWS, select_rows, sort_cells
from whytree._runtime.arrays import Array
from whytree._table.schema import Schema

MANY_CLASSES, MAX_CLASS_FIGURES = 1000, 64_000_000  # for which growth needs about 3 GB


def check_row_count(n_rows: int) -> None:
    if n_rows > MAX_ROWS:
        raise ValueError(f"The table has more than {MAX_ROWS:,} rows, which is the limit.")


def check_room(most_nodes: float, n_classes: int, n_trees: int = 1) -> None:
    """Every node keeps figures for every class, so thousands of classes can fill any memory."""
    n_figures = most_nodes * n_classes * max(1, n_trees / 10)
    if n_classes > MANY_CLASSES and n_figures > MAX_CLASS_FIGURES:
        raise ValueError(
            f"With {n_classes:,} classes, the limit is {MAX_CLASS_FIGURES // n_classes:,} nodes in "
            "a tree, and ten times that in an ensemble, but this could grow "
            f"{most_nodes * n_trees:,.0f}. Raise min_samples_leaf, or merge rare classes. If y is "
            "a quantity, use a regressor."
        )


class Outline(Protocol):
    """What an estimator's arguments may depend on. The rows themselves can be elsewhere."""

    @property
    def schema(self) -> Schema: ...

    @property
    def n_rows(self) -> int: ...

    @property
    def n_classes(self) -> int: ...


@dataclass(frozen=True, eq=False)
class Sample:
    schema: Schema
    matrix: Array  # [row, column]
    target: Array  # class numbers (int32), or floats
    n_classes: int  # 0 for regression
    weights: Array  # a row of weight 0 is absent
    presorted: Array | None = None  # the cells of every row, when several fits share them

    @property
    def n_rows(self) -> int:
        return int(np.count_nonzero(self.weights))

    def shared(self, n_threads: int) -> Self:
        return replace(self, presorted=sort_cells(self.matrix, n_threads))

    def take_cells(self, order: Array, n_threads: int = 1) -> Array:
        """The sorted cells of the rows in `order`, numbered by their place in it.

        The caller may overwrite them.
        """
        n_rows = len(self.matrix)
        if self.presorted is None:
            is_whole = len(order) == n_rows and np.all(order[1:] > order[:-1])
            return sort_cells(self.matrix if is_whole else self.matrix[order], n_threads)
        places = np.full(n_rows, -1, np.int32)
        places[order] = np.arange(len(order), dtype=np.int32)
        return select_rows(self.presorted, places)
