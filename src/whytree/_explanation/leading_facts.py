"""The facts on a route that speak for its answer, the weightiest first."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial, reduce
from itertools import pairwise

from whytree._explanation.familiarity import blank_in
from whytree._model.conditions import Choice, Condition, both, branches, walk
from whytree._model.tree_model import TreeModel

_NOTHING = 1e-12  # of a change, as a share of the estimate: less is rounding


class LeadingFacts:
    """A fact weighs what the splits on its column changed the estimate by, along the route."""

    def __init__(self, model: TreeModel) -> None:
        self.model, self._branches = model, cache(partial(branches, model.tree))

    def at(self, node: int, answer: int) -> list[Condition]:
        """Those that raised the probability of the class `answer`. For a number, `answer` is 0, and
        they are those that moved it to its side of the average."""
        tree = self.model.tree
        path = tree.path_to(node)
        values = tree.value[path, answer].tolist()
        sign = int(self.model.target.direction(values[-1] - values[0]))
        steps: dict[int, list[tuple[Condition, bool]]] = {}
        net, in_favour = Counter[int](), Counter[int]()
        least = _NOTHING * max(map(abs, values))
        for (above, below), (old, new) in zip(pairwise(path), pairwise(values), strict=True):
            condition, change = self._branches(above)[below], sign * (new - old)
            steps.setdefault(condition.column, []).append((condition, change > least))
            net[condition.column] += change
            in_favour[condition.column] += max(change, 0)
        # A low cut-off can flag a leaf of which every column, taken whole, lowered the risk.
        weights = net if max(net.values(), default=0) > least else in_favour
        return [_fact(steps[column]) for column, weight in weights.most_common() if weight > least]

    def stops(self) -> Iterator[tuple[int, list[Condition]]]:
        """Each node at which a row can end, or first be spread, with what such a row satisfies."""
        tree = self.model.tree
        for walked in walk(tree):
            rule = list(walked.rule.values())
            if tree.spreads_blanks:
                rule = [replace(condition, blank=0.0) for condition in rule]
            column = int(tree.feature[walked.node])
            if column < 0:
                yield walked.node, rule
            elif tree.spreads_blanks and column not in walked.rule:
                yield walked.node, [*rule, blank_in(self.model.schema[column], column)]


def _fact(steps: list[tuple[Condition, bool]]) -> Condition:
    """Of an interval, the end that spoke against the answer is left out."""
    whole = reduce(both, (condition for condition, _ in steps))
    in_favour = [condition for condition, is_in_favour in steps if is_in_favour]
    if isinstance(whole, Choice) or whole.admits_none or not in_favour:
        return whole
    return replace(reduce(both, in_favour), blank=whole.blank)
