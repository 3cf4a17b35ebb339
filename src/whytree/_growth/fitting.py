"""From a learner and rows to a model."""

from dataclasses import replace
from typing import Any

from whytree._model.learner import TreeLearner
from whytree._model.model import Model, TreeModel
from whytree._model.prefix import Prefix
from whytree._model.sample import Sample
from whytree._model.tree import Tree
from whytree._pruning.cost_complexity import prune_at


def fit_tree(learner: TreeLearner, sample: Sample) -> TreeModel:
    sample = learner.weigh(sample)
    tree = prune_at(learner.grow(sample), learner.ccp_alpha if learner.alpha_is_a_cut else 0.0)
    return finished(tree, learner, sample)


def fit_model(learner: Any, sample: Sample) -> Model:
    """One tree, or an ensemble."""
    if isinstance(learner, TreeLearner):
        return fit_tree(learner, sample)
    sample = learner.weigh(sample)
    return learner.grow(sample).profiled(sample)


def refit(model: TreeModel, sample: Sample) -> TreeModel:
    """The model's splits, with the estimates and counts that its learner finds on these rows."""
    learner, sample = model.learner, model.learner.weigh(sample)
    again = finished(learner.grow(sample, Prefix.of(model.tree)), learner, sample)
    return replace(model, tree=again.tree, profiles=again.profiles)


def finished(tree: Tree, learner: TreeLearner, sample: Sample) -> TreeModel:
    """The model of a pruned tree. Only then can rows that blanks spread be counted."""
    model = TreeModel(sample.schema, sample.target, learner, tree).profiled(sample)
    return model if tree.rows[0] else model.count(sample)
