"""What a picture says about each node. Pictures, pages and DOT all show these cards."""

from dataclasses import dataclass
from math import inf

import numpy as np

from whytree._description.tree_wording import TreeWording
from whytree._model.conditions import WalkedNode, walk
from whytree._pictures.colouring import Bar, Colouring
from whytree._pictures.shapes import EMPTY, Drawing
from whytree._wording.formats import printable, rounded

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
    n_leaves: int  # below it in the whole tree
    colour: str
    share: float  # of the rows at the top of the picture
    bar: Bar
    rule: str
    chart: Drawing = EMPTY  # in place of the bar


@dataclass
class CardMaker:
    """Makes the cards of one model."""

    wording: TreeWording
    colouring: Colouring
    most_values: float = inf  # that an edge names, before it says how many more there are
    merges_leaves: bool = False  # shows a branch whose leaves all decide alike as one leaf
    shows_impurity: bool = False

    def __post_init__(self) -> None:
        self.model, self.say = self.wording.model, self.wording.say

    def cards(
        self, root: int = 0, max_depth: float = inf, keep: frozenset[int] = frozenset()
    ) -> list[Card]:
        """In preorder. The nodes in `keep` are shown with their children, at any depth."""
        tree, is_end = self.model.tree, self.ends()
        depths = (1 + tree.layout.depth[node] - tree.layout.depth[root] for node in keep)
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

    def cards_around(self, node: int, most_leaves: int) -> list[Card]:
        """The top of the tree, the way to the node, and the node's own branches."""
        tree = self.model.tree
        return self.cards(0, tree.readable_depth(most_leaves), frozenset(tree.path_to(node)))

    def ends(self) -> np.ndarray:
        """Which nodes are shown as leaves."""
        tree = self.model.tree
        if not self.merges_leaves:
            return tree.is_leaf
        self.model.target.require_classes("merge_leaves")
        leaves, changes = np.flatnonzero(tree.is_leaf), np.zeros(len(tree), np.int64)
        answers = self.model.node_answers[leaves].reshape(len(leaves), -1)
        changes[leaves[1:]] = np.diff(answers, axis=0).any(axis=1)
        first_leaf = leaves[np.searchsorted(leaves, np.arange(len(tree)))]
        return tree.sum_subtrees(changes) == changes[first_leaf]

    def _card(self, walked: WalkedNode, root: int, is_leaf: bool, is_open: bool) -> Card:
        model, say, node = self.model, self.say, walked.node
        tree, tag, deciding = model.tree, "", node
        test = [] if is_leaf else self.wording.test(node, is_brief=True)
        if is_leaf:
            below = node + np.flatnonzero(tree.is_leaf[node : node + tree.layout.size[node]])
            tag, deciding = self._rule_numbers(below.tolist()), int(below[0])
            title = self.wording.prediction(model.node_prediction(deciding))
            if model.target.is_several:  # so that it wraps between the answers
                title = title.replace(" = ", "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}")
        else:
            title = printable(model.schema[tree.feature[node]].name) + say("?")
            tag = "" if is_open else say("+ {n:,} leaves folded", n=tree.leaves_below[node])
        return Card(
            node=node,
            parent=-1 if node == root else int(tree.parent[node]),
            answer="" if node == root else self.wording.answer(walked, self.most_values),
            title=title,
            lines=[*test, *self._figures(node, is_leaf), *self._impurity(node, is_leaf)],
            tag=tag,
            is_leaf=is_leaf,
            is_folded=not is_leaf and not is_open,
            n_leaves=int(tree.leaves_below[node]),
            colour=self.colouring.of_node(deciding),
            share=float(tree.weighted_rows[node] / (tree.weighted_rows[root] or 1)),
            bar=self.colouring.bar(node) if tree.rows[node] else [(1.0, None)],
            rule=self.wording.rule(walked.rule.values()),
            chart=EMPTY if is_open else self.colouring.chart(node, say),
        )

    def _rule_numbers(self, leaves: list[int]) -> str:
        if len(leaves) == 1:
            return self.say("rule {node}", node=leaves[0])
        numbers = ", ".join(map(str, leaves))
        numbers = numbers if len(leaves) <= _MOST_RULES_NAMED else f"{leaves[0]}–{leaves[-1]}"
        return self.say("rules {numbers}", numbers=numbers)

    def _figures(self, node: int, is_leaf: bool) -> list[str]:
        model, say, wording, rated = self.model, self.say, self.wording, self.colouring.positive
        rows = int(model.tree.rows[node])
        if not rows:
            return [wording.evidence(node)]
        lines = wording.words.card(node, say("{n:,} {n:row/rows}", n=rows), is_leaf, rated)
        if model.tree.is_leaf[node]:
            lines += filter(
                None, [wording.words.estimate(node, rated), wording.why_not_plain(node)]
            )
        return [*lines, *filter(None, [wording.by_hand(node)])]

    def _impurity(self, node: int, is_leaf: bool) -> list[str]:
        """The gain is that of the tree as it stands: this node's impurity less its children's."""
        if not self.shows_impurity:
            return []
        say, tree = self.say, self.model.tree
        name = self.model.learner.measure.impurity.text(say.lang)
        lines = [f"{name} {rounded(tree.impurity[node], 4)}"]
        return lines if is_leaf else [*lines, f"{say('gain')} {rounded(tree.local_gain(node), 4)}"]
