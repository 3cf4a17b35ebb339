"""From a changed sketch to a model whose every figure is that of the rows."""

from dataclasses import replace

import numpy as np

from whytree._description.tree_wording import TreeWording
from whytree._editing.constraints import breaches
from whytree._editing.sketch import Sketch
from whytree._growth.fitting import finished
from whytree._model.conditions import rule_of
from whytree._model.learner import TreeLearner
from whytree._model.sample import Sample
from whytree._model.tree_model import TreeModel
from whytree._pruning.cost_complexity import prune_at
from whytree._runtime.progress import progress_to
from whytree._wording.findings import notify, warn
from whytree._wording.phrases import Worded


def rebuilt(
    old: TreeModel,
    sketch: Sketch,
    sample: Sample,
    grower: TreeLearner | None = None,
    levels: int | None = None,
) -> TreeModel:
    """The sketch's open ends grow by at most so many `levels`, within the limits of `grower`."""
    _tell_of_dropped(old, sketch.drop_empty_branches(sample))
    learner, prefix = grower or old.learner, sketch.as_prefix()
    with progress_to(None):
        tree = learner.grow(sample, prefix)
    tree = tree.marked(sketch.marks_in(tree))
    if levels is not None:
        is_last = ~prefix.splits_in(tree)
        for _ in range(min(levels, tree.depth + 1)):
            is_last = np.append(False, (is_last & ~tree.is_leaf)[tree.parent[1:]])
        tree = tree.cut(is_last)
    if prefix.has_open_end and learner.alpha_is_a_cut:
        tree = prune_at(tree, learner.ccp_alpha, prefix.splits_in(tree))
    tree = old.target.with_set_answers(tree) if tree.decided else tree
    counted = finished(tree, old.learner, sample)
    new = replace(
        old, tree=counted.tree, profiles=counted.profiles, design=counted.design, is_resampled=False
    )
    _tell_of_breaches(old, new)
    return new


def _tell_of_dropped(old: TreeModel, dropped: list[Sketch]) -> None:
    tree = old.tree
    nodes = [each.origin for each in dropped if each.origin and not tree.is_other[each.origin]]
    if nodes:
        notify(
            "empty_branches_removed",
            "{n:,} {n:branch/branches} that no row reaches any more {n:was/were} removed, such as "
            "node {node}: {rule}.",
            n=len(nodes),
            node=min(nodes),
            rule=Worded(lambda say: TreeWording(old, say).rule(rule_of(tree, min(nodes)))),
        )


def _tell_of_breaches(old: TreeModel, new: TreeModel) -> None:
    known = breaches(old)
    for breach, node in breaches(new).items():
        fields = {"column": new.schema[breach.column].name, "node": node}
        if breach in known:
            continue
        if breach.is_in_answers:
            warn(
                "monotonic_broken",
                "The tree now breaks its monotonic constraint on {column!r}, at node {node}.",
                **fields,
            )
        else:
            notify(
                "monotonic_held_level",
                "The rows at node {node} go against the monotonic constraint on {column!r}, so the "
                "estimates of its two sides are held level.",
                **fields,
            )
