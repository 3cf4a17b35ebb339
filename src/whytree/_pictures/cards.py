"""What a picture says about each node. Pictures, pages and DOT all show these cards."""

from dataclasses import dataclass
from math import inf, sqrt

import numpy as np

from whytree._model.conditions import WalkedNode, walk
from whytree._pictures.colouring import Colouring
from whytree._text.candidates_table import impurity_name
from whytree._text.decision import class_after_share
from whytree._text.formats import percent, printable, rounded
from whytree._text.wording import Wording

_MOST_RULES_NAMED = 3


@dataclass(frozen=True)
class Card:
    node: int
    parent: int  # -1 for the top of the picture
    answer: str  # on the edge from its parent
    title: str  # the column asked about, or the decision
    lines: list[str]
    tag: str  # a leaf's rule number, or how much is folded away
    is_leaf: bool
    is_folded: bool
    colour: str
    share: float  # of the rows at the top of the picture
    bar: list[tuple[float, str | None]]  # widths that add up to 1, with None for the empty track
    rule: str


@dataclass
class Deck:
    """Makes the cards of one model."""

    wording: Wording
    colouring: Colouring
    most_values: float = inf  # that an edge names, before it says how many more there are
    merges_leaves: bool = False  # shows a branch whose leaves all decide alike as one leaf
    shows_impurity: bool = False

    def __post_init__(self) -> None:
        self.model, self.say = self.wording.model, self.wording.say

    def cards(
        self, root: int = 0, max_depth: float = inf, keep: frozenset[int] = frozenset()
    ) -> list[Card]:
        """In preorder. The nodes in `keep`, and their siblings, are shown at any depth."""
        tree, is_end = self.model.tree, self.ends()
        depths = (tree.layout.depth[node] - tree.layout.depth[root] for node in keep)
        cards, opened = [], {int(tree.parent[root])}
        for walked in walk(tree, max([max_depth, *depths]), root):
            node = walked.node
            is_spare = self.wording.is_only_for_unseen(walked) and node not in keep
            if tree.parent[node] not in opened or is_spare:
                continue
            if (walked.depth < max_depth or node in keep) and not is_end[node]:
                opened.add(node)
            cards.append(self._card(walked, root, bool(is_end[node]), node in opened))
        return cards

    def ends(self) -> np.ndarray:
        """Which nodes are shown as leaves."""
        tree = self.model.tree
        if not self.merges_leaves:
            return tree.is_leaf
        self.model.target.require_classes("merge_leaves")
        leaves, changes = np.flatnonzero(tree.is_leaf), np.zeros(len(tree), np.int64)
        changes[leaves[1:]] = np.diff(self.model.node_classes[leaves]) != 0
        first_leaf = leaves[np.searchsorted(leaves, np.arange(len(tree)))]
        return tree.sum_subtrees(changes) == changes[first_leaf]

    def _card(self, walked: WalkedNode, root: int, is_leaf: bool, is_open: bool) -> Card:
        model, say, node = self.model, self.say, walked.node
        tree, tag, deciding = model.tree, "", node
        if is_leaf:
            below = node + np.flatnonzero(tree.is_leaf[node : node + tree.layout.size[node]])
            tag, deciding = self._rule_numbers(below.tolist()), int(below[0])
            title = self.wording.prediction(model.node_prediction(deciding))
        else:
            title = printable(model.schema[tree.feature[node]].name) + say("?")
            tag = "" if is_open else say("+ {n:,} leaves folded", n=tree.leaves_below[node])
        return Card(
            node=node,
            parent=-1 if node == root else int(tree.parent[node]),
            answer="" if node == root else self.wording.answer(walked, self.most_values),
            title=title,
            lines=self._figures(node, is_leaf) + self._impurity(node, is_leaf),
            tag=tag,
            is_leaf=is_leaf,
            is_folded=not is_leaf and not is_open,
            colour=self.colouring.of_node(deciding),
            share=int(tree.rows[node]) / max(int(tree.rows[root]), 1),
            bar=self._bar(node),
            rule=self.wording.rule(walked.rule.values()),
        )

    def _rule_numbers(self, leaves: list[int]) -> str:
        if len(leaves) == 1:
            return self.say("rule {node}", node=leaves[0])
        numbers = ", ".join(map(str, leaves))
        numbers = numbers if len(leaves) <= _MOST_RULES_NAMED else f"{leaves[0]}–{leaves[-1]}"
        return self.say("rules {numbers}", numbers=numbers)

    def _figures(self, node: int, is_leaf: bool) -> list[str]:
        model, say, wording, rated = self.model, self.say, self.wording, self.colouring.positive
        rows, tally = int(model.tree.rows[node]), model.tree.tally[node]
        if not rows:
            return [wording.evidence(node)]
        lines = [say("{n:,} {n:row/rows}", n=rows)]
        if not model.target.is_classes:
            is_in_title = is_leaf and not model.departs_from_rows(node)
            mean = "" if is_in_title else f"{rounded(tally[0], 4)} "
            lines.append(f"{mean}± {rounded(sqrt(tally[1]), 3)}")
        elif rated is not None:
            share, label = percent(tally[rated] / rows), class_after_share(model.target, rated, say)
            lines.append(say("{share} {label}", share=share, label=label))
        elif is_leaf:
            lines[0] += f" · {percent(tally[model.node_classes[node]] / rows)}"
        if model.tree.is_leaf[node]:
            lines += filter(None, [wording.estimate(node, rated), wording.departure(node)])
        return [*lines, *filter(None, [wording.by_hand(node)])]

    def _impurity(self, node: int, is_leaf: bool) -> list[str]:
        """The gain is that of the tree as it stands: this node's impurity less its children's."""
        if not self.shows_impurity:
            return []
        say, tree = self.say, self.model.tree
        lines = [f"{impurity_name(self.model.learner, say)} {rounded(tree.impurity[node], 4)}"]
        return lines if is_leaf else [*lines, f"{say('gain')} {rounded(tree.local_gain(node), 4)}"]

    def _bar(self, node: int) -> list[tuple[float, str | None]]:
        """The real class shares; or the mean, give or take its spread, on the leaves' scale."""
        colouring, tally, rows = self.colouring, self.model.tree.tally[node], self.model.tree.rows
        if not rows[node]:
            return [(1.0, None)]
        if self.model.target.is_classes:
            codes = sorted(np.flatnonzero(tally).tolist(), key=lambda c: c != colouring.positive)
            return [(float(tally[code] / rows[node]), colouring.of_class(code)) for code in codes]
        start, stop = (colouring.on_scale(tally[0] + sign * sqrt(tally[1])) for sign in (-1, 1))
        start = min(start, 0.96)
        width = max(stop - start, 0.04)
        return [(start, None), (width, colouring.of_node(node)), (max(1 - start - width, 0), None)]
