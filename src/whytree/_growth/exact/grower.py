"""Growing an exact CART tree, below the prefix that may be given."""

from dataclasses import replace

import numpy as np

from whytree._engine import ABSOLUTE, ExactGrower, Grown, PlacedRows, Team
from whytree._growth.binary.assembly import assemble
from whytree._growth.binary.options import GrowthOptions, Scaled, scale
from whytree._growth.exact.columns import columns_for
from whytree._model.prefix import OPEN, Prefix
from whytree._model.sample import Sample
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._runtime.progress import report_progress
from whytree._table.sparse import SparseMatrix

_SUBTREES_PER_THREAD = 8
_SHARED_CELLS = 1 << 15  # below this, starting a thread costs more than it saves
_CELLS_PER_CALL = 1 << 24  # some hundredths of a second, for the sake of Ctrl-C
_HISTOGRAM_FLOATS = 1 << 13  # as many as stay in the cache


def grow_exact(sample: Sample, options: GrowthOptions, prefix: Prefix = OPEN) -> Tree:
    scaled = scale(sample, options)
    with Team(options.n_threads) as team:
        grown = _grow(sample, options, scaled, prefix, team)  # whose cells are freed by now
    report_progress(1.0)
    tree = assemble(sample.schema, grown, sample.matrix, options, scaled.units)
    if not sample.target.is_several:
        return tree
    return replace(tree, tally=sample.target.tally_of_moments(tree.tally, tree.rows))


def _grow(
    sample: Sample, options: GrowthOptions, scaled: Scaled, prefix: Prefix, team: Team
) -> Grown:
    order, n_columns = sample.weights.nonzero()[0], len(sample.schema)
    if isinstance(sample.matrix, SparseMatrix):  # as many as an average row has
        n_columns = 1 + len(sample.matrix.values) // len(sample.matrix)
    slowness = 1 + sample.target.n_outputs // 8
    if options.criterion == ABSOLUTE:
        order, slowness = order[np.argsort(sample.y[order], kind="stable")], 16
    columns, cells = columns_for(sample, options, order, team)
    order, n_subtrees = order.astype(np.uint32), _SUBTREES_PER_THREAD * team.size
    grower = ExactGrower(
        columns,
        cells,
        PlacedRows(order, scaled, sample.n_classes),
        sample.matrix,
        options,
        team,
        shared_rows=max(len(order) // n_subtrees, _SHARED_CELLS // n_columns, 2),
        histogram_floats=_HISTOGRAM_FLOATS,
    )
    _follow(prefix, grower, sample.matrix, order)
    while (share_done := grower.advance(_CELLS_PER_CALL // (n_columns * slowness))) is not None:
        report_progress(share_done)
    return grower.grown


def _follow(prefix: Prefix, grower: ExactGrower, matrix: Array, order: Array) -> None:
    """Make the prefix's splits, and queue its open ends."""
    pending = [(0, prefix)]
    while pending:
        index, prefix = pending.pop()
        if (split := prefix.split) is None:
            if prefix.has_open_end:
                grower.grow_below(index)
            continue
        sides = split.route(matrix[order[grower.places_of(index)], split.column])
        if sides.min() == sides.max():
            pending.append((index, prefix.children[sides[0]]))
            continue
        left = grower.impose(index, split, sides.astype(np.int64, copy=False), prefix.has_open_end)
        pending += enumerate(prefix.children, left)
