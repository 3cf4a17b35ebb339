"""What a row must satisfy to reach a node. Text, rules, SQL and Python all render these."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import inf
from typing import NamedTuple, TypeAlias

import numpy as np

from whytree._model.split import SPREAD
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array


@dataclass(frozen=True, slots=True)
class Interval:
    """`low < x <= high`. `blank` is the share of a blank that passes: 0 or 1, except in ID3
    and C4.5."""

    column: int
    low: float | None
    high: float
    blank: float

    @property
    def admits_none(self) -> bool:
        return self.low is not None and self.low >= self.high

    @property
    def admits_all(self) -> bool:
        return self.low is None and self.high == inf

    def admits(self, values: Array) -> Array:
        is_below = values <= np.float64(self.high)  # which float32 values must not round
        return is_below if self.low is None else is_below & (values > np.float64(self.low))


@dataclass(frozen=True, slots=True)
class Choice:
    """`x` is one of `codes` or, if `negated`, any value but those, unseen ones included."""

    column: int
    codes: frozenset[int]
    negated: bool
    blank: float

    @property
    def admits_none(self) -> bool:
        return not self.codes and not self.negated

    @property
    def admits_all(self) -> bool:
        return not self.codes and self.negated

    def admits(self, values: Array) -> Array:
        return np.isin(values, list(self.codes), invert=self.negated)


Condition: TypeAlias = Interval | Choice


class WalkedNode(NamedTuple):
    """A node met on a walk."""

    node: int
    depth: int
    condition: Condition | None  # of the last step; None at the root
    rule: dict[int, Condition]  # of the whole path, merged by column


def both(first: Condition | None, second: Condition) -> Condition:
    """The one condition that says both, for two conditions on the same column."""
    if first is None:
        return second
    blank = first.blank * second.blank
    if isinstance(first, Interval) and isinstance(second, Interval):
        low = max((c.low for c in (first, second) if c.low is not None), default=None)
        return Interval(first.column, low, min(first.high, second.high), blank)
    assert isinstance(first, Choice) and isinstance(second, Choice)
    if first.negated and second.negated:
        return Choice(first.column, first.codes | second.codes, True, blank)
    if first.negated:
        first, second = second, first
    codes = first.codes - second.codes if second.negated else first.codes & second.codes
    return Choice(first.column, codes, False, blank)


def branches(tree: Tree, node: int) -> dict[int, Condition]:
    """Each child of a split, with the condition that leads to it."""
    children, split = tree.children(node), tree.split(node)
    column, codes, taken, unseen = split.column, split.codes, split.branches, split.unseen_branch
    if split.blank_branch == SPREAD:
        weights = tree.weight[children]
        blanks = (weights / weights.sum()).tolist()
    else:
        blanks = [float(branch == split.blank_branch) for branch in range(len(children))]

    if split.is_cut:
        ends = zip(children, (None, *split.cuts), (*split.cuts, inf), blanks, strict=True)
        return {child: Interval(column, low, high, blank) for child, low, high, blank in ends}
    members: list[list[int]] = [[] for _ in children]
    for code, branch in zip(codes.tolist(), taken.tolist(), strict=True):
        members[branch].append(code)
    members[unseen] = codes[taken != unseen].tolist()
    return {
        child: Choice(column, frozenset(members[branch]), branch == unseen, blanks[branch])
        for branch, child in enumerate(children)
    }


def walk(tree: Tree, max_depth: float = inf, root: int = 0) -> Iterator[WalkedNode]:
    """Every node down to `max_depth` below `root`, in preorder."""
    pending = [WalkedNode(root, 0, None, {each.column: each for each in rule_of(tree, root)})]
    while pending:
        walked = pending.pop()
        yield walked
        if tree.is_leaf[walked.node] or walked.depth >= max_depth:
            continue
        for child, condition in reversed(branches(tree, walked.node).items()):
            merged = both(walked.rule.get(condition.column), condition)
            pending.append(
                WalkedNode(
                    child, walked.depth + 1, condition, {**walked.rule, condition.column: merged}
                )
            )


def rule_of(tree: Tree, node: int) -> list[Condition]:
    rule: dict[int, Condition] = {}
    for above, below in pairwise(tree.path_to(node)):
        condition = branches(tree, above)[below]
        rule[condition.column] = both(rule.get(condition.column), condition)
    return list(rule.values())


def leaf_rules(tree: Tree) -> Iterator[tuple[int, list[Condition]]]:
    for walked in walk(tree):
        if tree.is_leaf[walked.node]:
            yield walked.node, list(walked.rule.values())
