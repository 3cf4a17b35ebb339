"""C4.5's error-based pruning, with subtree raising."""

from statistics import NormalDist

from whytree._engine import ErrorPruner, Routes
from whytree._model.prefix import Prefix
from whytree._model.sample import Sample
from whytree._model.tree import Tree


def prune_by_error(tree: Tree, sample: Sample, confidence: float, raising: bool) -> Prefix:
    """The splits that are kept, given the rows that the tree was grown on."""
    rows = sample.matrix, sample.y, sample.weights
    most_categories, z = sample.schema.n_categories.max(), NormalDist().inv_cdf(1 - confidence)
    pruner = ErrorPruner(Routes(tree), *rows, int(most_categories), confidence, z)
    return Prefix.of(tree, raised=pruner.prune(raising))
