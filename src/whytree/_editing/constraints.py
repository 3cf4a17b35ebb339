"""The splits at which an edited tree goes against its monotonic constraints."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from whytree._growth.binary.monotonic import directions_of
from whytree._model.conditions import Condition, rule_of
from whytree._model.tree_model import TreeModel


class Breach(NamedTuple):
    column: int
    where: frozenset[Condition]  # which stays the same when nodes are numbered anew
    is_in_answers: bool  # else only the rows go the other way, and the estimates are held level


def breaches(model: TreeModel) -> dict[Breach, int]:
    """Each with its node."""
    given, tree = model.learner.arguments.get("monotonic_cst"), model.tree
    directions = directions_of(given, model.schema, model.target.n_outputs)
    if directions is None:
        return {}
    return {
        Breach(int(tree.feature[node]), frozenset(rule_of(tree, node)), is_in_answers): node
        for node, is_in_answers in _against(model, directions)
    }


def _against(model: TreeModel, directions: np.ndarray) -> Iterator[tuple[int, bool]]:
    tree = model.tree
    rates = model.target.observed(tree.tally, tree.rows)[:, -1]
    for node in np.flatnonzero(~tree.is_leaf & (directions[tree.feature] != 0)).tolist():
        split, sign = tree.split(node), directions[tree.feature[node]]
        if split.threshold == np.inf or (len(split.codes) and np.ptp(split.branches) == 0):
            continue  # it only sets the blanks apart
        first, second = tree.children(node)
        lower, upper = (
            sign * model.node_answers[span][tree.is_leaf[span]]
            for span in (slice(first, second), slice(second, node + tree.layout.size[node]))
        )
        is_set = any(first <= leaf < node + tree.layout.size[node] for leaf in tree.decided)
        if (is_set and lower.max() > upper.min()) or np.any(np.diff(split.branches) < 0):
            yield node, True
        elif sign * rates[first] > sign * rates[second] and node in tree.marks:
            yield node, False
