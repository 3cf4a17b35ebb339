"""From a learner and rows to a model."""

from typing import Any

import numpy as np

from whytree._model.learner import TreeLearner
from whytree._model.model import Model
from whytree._model.prefix import OPEN
from whytree._model.sample import Sample
from whytree._model.tree import Mark, Tree
from whytree._model.tree_model import TreeModel
from whytree._pruning.cost_complexity import prune_at


def grow_tree(learner: TreeLearner, sample: Sample) -> Tree:
    """Before `ccp_alpha`, from a weighed sample. The learner's top is marked, so that it stays."""
    tree = learner.grow(sample, learner.top)
    if learner.top is OPEN:
        return tree
    forced = np.flatnonzero(learner.top.splits_in(tree)).tolist()
    return tree.marked(dict.fromkeys(forced, Mark("split")))


def fit_tree(learner: TreeLearner, sample: Sample) -> TreeModel:
    sample = learner.weigh(sample)
    tree = prune_at(
        grow_tree(learner, sample), learner.ccp_alpha if learner.alpha_is_a_cut else 0.0
    )
    return finished(tree, learner, sample)


def fit_model(learner: Any, sample: Sample) -> Model:
    """One tree, or an ensemble."""
    if isinstance(learner, TreeLearner):
        return fit_tree(learner, sample)
    sample = learner.weigh(sample)
    return learner.grow(sample).profiled(sample)


def finished(tree: Tree, learner: TreeLearner, sample: Sample) -> TreeModel:
    """The model of a pruned tree. Only then are rows counted that a grower cannot count."""
    model = TreeModel(sample.schema, sample.target, learner, tree).profiled(sample)
    is_counted = tree.rows[0] and sample.design.is_plain and sample.follow_up is None
    return learner.finish(model if is_counted else model.count(sample), sample)
