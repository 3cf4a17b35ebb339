"""What a page shows of the node that was picked."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from whytree._model.conditions import rule_of
from whytree._model.sample import Sample
from whytree._pictures.cards import CardMaker
from whytree._pictures.distributions import Chart
from whytree._runtime.progress import progress_to
from whytree._split_scores.searched_node import SearchedNode
from whytree._split_scores.split_scores import choice_note, scores_table, without_leaf_note
from whytree._split_scores.table import candidates_table

_MOST_CANDIDATES = 12


@dataclass
class NodeDetails:
    maker: CardMaker
    train: Sample
    has_charts: bool = True

    def facts(self, node: int) -> dict[str, Any]:
        """All that needs no search."""
        wording, say, tree = self.maker.wording, self.maker.say, self.maker.model.tree
        title = (
            say("Rule {node}", node=node) if tree.is_leaf[node] else say("Node {node}", node=node)
        )
        answer = wording.prediction(wording.model.node_prediction(node))
        evidence = say(
            "In training: {evidence}.",
            evidence=wording.evidence(node, self.maker.colouring.positive),
        )
        return {
            "title": f"{title} → {answer}" if tree.is_leaf[node] else title,
            "rule": wording.rule(rule_of(tree, node)),
            "notes": [evidence, *filter(None, [", ".join(wording.test(node))])],
        }

    def working(self, node: int, of_leaves: bool = False) -> dict[str, Any]:
        """The facts, with the node's candidate splits, and why it is a leaf if it is one."""
        maker, detail = self.maker, self.facts(node)
        with progress_to(None):
            searched = SearchedNode(maker.model, self.train, node)
        if why := choice_note(searched, maker.say):
            detail["notes"].append(why[0].upper() + why[1:])
        is_split = searched.chosen >= 0
        if is_split or (of_leaves and searched.scores and np.ptp(searched.working.here.y)):
            table = without_leaf_note(scores_table(searched, maker.say), searched, maker.say)
            if (total := len(table)) > _MOST_CANDIDATES:
                ranked = sorted(searched.ranking(table), key=lambda at: at != searched.chosen)
                table = table.iloc[ranked[:_MOST_CANDIDATES]]
                note = maker.say("The best {n} of {total:,} columns.", n=len(table), total=total)
                detail["notes"].append(note)
            detail["table"] = candidates_table(maker.model.learner, table, maker.say)
        if is_split and self.has_charts:
            chart = Chart(maker.colouring, self.train, maker.say, 320, 90, 12, most_categories=14)
            detail["chart"] = chart.of_split(node)
        return detail
