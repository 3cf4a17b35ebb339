"""Who a tree flags, in as few rules as will say it."""

from typing import NamedTuple

import numpy as np

from whytree._model.conditions import rule_of
from whytree._text.decision import class_after_share
from whytree._text.formats import percent
from whytree._text.wording import Wording


class Flagged(NamedTuple):
    node: int
    rule: str
    figures: str


def flagged_rules(wording: Wording, positive: int) -> list[Flagged]:
    """A branch of which every leaf is flagged is one rule. Those that catch most come first."""
    model, say, tree = wording.model, wording.say, wording.model.tree
    is_passed = tree.is_leaf & (model.node_classes != positive)
    is_flagged = tree.sum_subtrees(is_passed.astype(np.int64)) == 0
    tops = np.flatnonzero(is_flagged & tree.survivors(is_flagged) & (tree.rows > 0))
    found = []
    for node in tops[np.argsort(-tree.tally[tops, positive], kind="stable")].tolist():
        rate = percent(tree.tally[node, positive] / tree.rows[node])
        figures = say("{n:,} {n:row/rows}", n=tree.rows[node])
        figures += say(
            ", {share} {label}", share=rate, label=class_after_share(model.target, positive, say)
        )
        found.append(Flagged(node, wording.rule(rule_of(tree, node)), figures))
    return found
