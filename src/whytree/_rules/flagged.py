"""Who a tree flags, in as few rules as will say it."""

from typing import NamedTuple, cast

import numpy as np

from whytree._description.tree_wording import TreeWording
from whytree._model.conditions import rule_of
from whytree._model.targets.classes.words import ClassWords


class Flagged(NamedTuple):
    node: int
    rule: str
    figures: str


def flagged_rules(wording: TreeWording, positive: int) -> list[Flagged]:
    """A branch of which every leaf is flagged is one rule. Those that catch most come first."""
    model, say, tree = wording.model, wording.say, wording.model.tree
    is_passed = tree.is_leaf & (model.node_answers != positive)
    is_flagged = tree.sum_subtrees(is_passed.astype(np.int64)) == 0
    tops = np.flatnonzero(is_flagged & tree.survivors(is_flagged) & (tree.rows > 0))
    found = []
    caught = tree.tally[tops, positive] * (tree.weighted_rows[tops] / tree.rows[tops])
    for node in tops[np.argsort(-caught, kind="stable")].tolist():
        figures = say("{n:,} {n:row/rows}", n=tree.rows[node])
        figures += say(", {text}", text=cast(ClassWords, wording.words).stated_rate(node, positive))
        found.append(Flagged(node, wording.rule(rule_of(tree, node)), figures))
    return found
