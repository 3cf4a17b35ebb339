"""A tree as the pages' tree view takes it: drawn and laid out here, so that the script only paints.

A large tree is divided into *sheets*, each narrow enough to read. A sheet ends in leaves and in
folded nodes, which are the tops of further sheets. A *view* shows one sheet, with those above it.
"""

import heapq
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from whytree._pictures.boxes import Box, box_of
from whytree._pictures.cards import Card
from whytree._pictures.layout import lay_out

_FEWEST_ENDS, _MOST_LEVELS = 8, 5  # of a sheet
_PAPER_WIDTH = 860  # which an upright page shows at four fifths of its size


class TreeData:
    def __init__(self, cards: Sequence[Card]) -> None:
        self.top, self.boxes = cards[0].node, {card.node: box_of(card) for card in cards}
        self.children: dict[int, list[int]] = {node: [] for node in self.boxes}
        for card in cards[1:]:
            self.children[card.parent].append(card.node)
        self.ends: dict[int, int] = {}  # the cards in which each node's branch ends
        for node, children in reversed(self.children.items()):
            self.ends[node] = sum(map(self.ends.__getitem__, children)) or 1

    def for_screen(self, width: float) -> dict[str, Any]:
        """`views` are by the top of their sheet, and a node's `view` is the first that shows it."""
        shown: dict[int, set[int]] = {}
        first_view = {self.top: self.top}
        for top, nodes in self._sheets(width):
            shown[top] = shown.get(first_view[top], set()) | nodes
            first_view |= dict.fromkeys(nodes - {top}, top)
        views = {str(top): lay_out(self._boxes(nodes)) for top, nodes in shown.items()}
        if len(views) > 1:
            views["all"] = lay_out(list(self.boxes.values()))
        nodes_as_data = [
            {
                "node": card.node,
                "parent": card.parent,
                "view": first_view[card.node],
                "leaves": card.n_leaves,
                "isLeaf": card.is_leaf,
                "isCut": card.is_folded,
                "spoken": ", ".join(filter(None, [card.answer, card.title, *card.lines, card.tag])),
                "rule": card.rule,
                "face": face,
                "label": label,
            }
            for card, face, label in self.boxes.values()
        ]
        return {"nodes": nodes_as_data, "views": views}

    def for_paper(self, most_sheets: int) -> tuple[list[dict[str, Any]], int]:
        """The first sheets, each on its own; and how many leaves they show."""
        sheets = list(islice(self._sheets(_PAPER_WIDTH), most_sheets))
        layouts = [{"top": top, "layout": lay_out(self._boxes(nodes))} for top, nodes in sheets]
        shown = set().union(*(nodes for _, nodes in sheets))
        return layouts, sum(self.boxes[node].card.is_leaf for node in shown)

    def _boxes(self, nodes: set[int]) -> list[Box]:
        return [self.boxes[node] for node in sorted(nodes)]

    def _sheets(self, width: float) -> Iterator[tuple[int, set[int]]]:
        """Each top with its nodes. The sheets with the most rows come first."""
        waiting = [(0.0, self.top)]
        while waiting:
            top = heapq.heappop(waiting)[1]
            nodes = self._sheet(top, width)
            yield top, nodes
            for node in nodes:
                if self.children[node] and self.children[node][0] not in nodes:
                    heapq.heappush(waiting, (-self.boxes[node].card.share, node))

    def _sheet(self, top: int, width: float) -> set[int]:
        """Open nodes level by level, while they fit. A small branch opens whole or not at all."""
        nodes, n_ends, waiting = {top}, 1, [(0, 0.0, top)]
        while waiting:
            level, _, node = heapq.heappop(waiting)
            if not self.children[node] or level >= _MOST_LEVELS:
                continue
            is_whole = self.ends[node] <= _FEWEST_ENDS
            more = self._branch(node) if is_whole else self.children[node]
            n_more = (self.ends[node] if is_whole else len(more)) - 1
            is_due = node == top or n_ends + n_more <= _FEWEST_ENDS
            if is_due or lay_out(self._boxes(nodes.union(more))).width <= width:
                nodes.update(more)
                n_ends += n_more
                for child in () if is_whole else more:
                    heapq.heappush(waiting, (level + 1, -self.boxes[child].card.share, child))
        return nodes

    def _branch(self, top: int) -> list[int]:
        nodes = [top]
        for node in nodes:
            nodes += self.children[node]
        return nodes
