"""Growing boosted trees into one draft, which are then put together all at once."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from whytree._engine import Adder, LeafWise, Mover, Team, line_width
from whytree._growth.binary.assembly import assemble
from whytree._growth.binary.options import GrowthOptions, Units
from whytree._growth.binary.records import Settings
from whytree._growth.binned.bins import BinnedTable
from whytree._model.joining import separate
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._table.schema import Schema

_KEPT_BYTES = 1 << 28  # of histograms that wait for subtraction
_MOST_SPARSE_KEPT = 4  # histograms, each of which can be as large as the table
_CELLS_PER_CALL = 1 << 26  # some hundredths of a second, for the sake of Ctrl-C
_SHARED_CELLS, _SHARED_ROWS = 1 << 12, 1 << 12  # some microseconds, as the threads are awake

LeafValue = Callable[[Array], float]


class LeafWiseGrower:
    """Grows any number of trees on one table, and reuses its scratch space."""

    def __init__(
        self,
        schema: Schema,
        table: BinnedTable,
        n_rows: int,
        options: GrowthOptions,
        settings: Settings,
        units: Units,
        rate: float,
        max_step: float,
        team: Team,
    ) -> None:
        directions, self.columns = options.directions, table.columns
        if self.columns is not None:
            schema = Schema(tuple(schema[at] for at in self.columns.tolist()), False)
            directions = directions if directions is None else directions[self.columns]
        self.schema, self.bins = schema, table.bins
        self.options = replace(options, directions=None)  # as `settle` applies them
        self.is_constrained = options.directions is not None
        self.units = units
        layout, n_columns = table.bins.layout, len(schema)
        self.pairs = np.empty((n_rows, 2))  # by row: the hessian, and the step to fit
        self.order = np.zeros(n_rows, np.uint32)
        self.rows_per_call = _CELLS_PER_CALL // n_columns
        max_leaves, n_lines = max(int(options.limits.most_leaves(n_rows)), 1), layout.starts[-1]
        self.loop = LeafWise(
            Adder(table.codes, layout, self.pairs, self.order, 1, team, _SHARED_CELLS),
            Mover(table.by_column, layout, self.order, team, _SHARED_ROWS),
            settings,
            directions,
            rate=rate,
            max_step=max_step,
            max_depth=options.limits.max_depth,
            max_leaves=max_leaves,
            n_kept=min(max_leaves, _KEPT_BYTES // (8 * n_lines * line_width(1))),
            fewest_kept=0 if self.columns is None else n_rows // _MOST_SPARSE_KEPT,
        )

    def grow(
        self, rows: Array, columns: Array, scores: Array, leaf_value: LeafValue | None = None
    ) -> float:
        """Grow a tree of the steps in `pairs`, and add it to the `scores` of `rows`.

        With `leaf_value`, each leaf takes what that gives for its rows. Returns the size of the
        tree's largest value.
        """
        if self.columns is not None:
            columns = np.flatnonzero(np.isin(self.columns, columns, kind="table"))
        self.loop.plant(rows, columns)
        while not self.loop.advance(self.rows_per_call):
            pass  # but for Python's look at Ctrl-C
        if leaf_value is not None:
            self.loop.settle(lambda places: leaf_value(self.order[places]))
        elif self.is_constrained:
            self.loop.settle(None)
        return self.loop.add_to(scores)

    def take_trees(self) -> list[Tree]:
        """Those that were grown since the last call."""
        if not len(grown := self.loop.take_trees()):
            return []
        trees = assemble(self.schema, grown, self.bins, self.options, self.units)
        if self.columns is not None:
            trees = replace(trees, feature=np.append(self.columns, -1)[trees.feature])
        return separate(trees)
