"""Putting a `Tree` together from the records of binary nodes."""

from whytree._engine import Grown
from whytree._growth.binary.histograms import Bins
from whytree._growth.binary.options import GrowthOptions, Units
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._table.schema import Schema


def assemble(
    schema: Schema, grown: Grown, source: Array | Bins, options: GrowthOptions, units: Units
) -> Tree:
    """`source` has the values on either side of each cut: the matrix, or the ends of bins."""
    is_constrained = options.directions is not None
    return Tree(*grown.tree_arrays(schema, source, units, options.draws_splits, is_constrained))
