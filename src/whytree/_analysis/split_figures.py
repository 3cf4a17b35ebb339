"""The figures that textbooks print for a split, from the sums of its branches."""

import numpy as np

from whytree._growth.criteria import ENTROPY, VARIANCE, impurities
from whytree._model.counting import class_sums
from whytree._runtime.arrays import Array


def sums_by_group(
    groups: Array, n_groups: int, target: Array, weights: Array, n_classes: int
) -> Array:
    """[group, class] weights or, for a numeric target, [group] (weight, weight x distance)."""
    if n_classes:
        return class_sums(groups, n_groups, target, n_classes, weights)
    parts = weights, weights * target
    return np.column_stack([np.bincount(groups, part, n_groups) for part in parts])


def class_figures(target: Array, weights: Array) -> dict[str, float]:
    sums = np.bincount(target, weights)[np.newaxis]
    return {"entropy": impurities(sums, ENTROPY)[0], "gini": impurities(sums, VARIANCE)[0]}


def split_figures(sums: Array, node_weight: float, n_classes: int) -> dict[str, Array]:
    """Score `sums[split, branch]`. Weight that is in no branch scales the gain down."""
    if not n_classes:
        weight, total = sums[..., 0], sums[..., 1]
        return {"gain": (total**2 / np.where(weight > 0, weight, 1)).sum(axis=1) / node_weight}

    weight = sums.sum(axis=2)
    known = weight.sum(axis=1)
    figures = {}
    for criterion, remaining, gain in (
        (ENTROPY, "conditional_entropy", "gain"),
        (VARIANCE, "gini_index", "gini_gain"),
    ):
        by_branch = impurities(sums.reshape(-1, n_classes), criterion).reshape(weight.shape)
        figures[remaining] = (weight * by_branch).sum(axis=1) / known
        fall = impurities(sums.sum(axis=1), criterion) - figures[remaining]
        figures[gain] = np.maximum(fall, 0) * known / node_weight
    figures["intrinsic_value"] = impurities(weight, ENTROPY)
    return figures
