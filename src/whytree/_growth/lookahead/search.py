"""The search for the tree of least cost: its loss, and a price for each leaf.

One level is solved from a histogram, and two by `two_levels`. Above that, several first splits are
each given their best subtrees. The leading ones are then *rerouted*: with both subtrees fixed, each
row prefers a side, and the split that best follows these wishes replaces the old one (after
Carreira-Perpinan and Tavallali 2018).
"""

import math
import time
from collections.abc import Iterator
from dataclasses import replace
from hashlib import sha256
from itertools import chain, islice, takewhile, zip_longest

import numpy as np

from whytree._engine import GINI_SHARE, ROW_MASK
from whytree._growth.binary.histograms import pair_up
from whytree._growth.lookahead.part import Part
from whytree._growth.lookahead.plans import Plan
from whytree._growth.lookahead.shallow import Binned, Cut, Detail
from whytree._model.split import Split
from whytree._runtime.progress import report_progress

# What an effort of 1 buys.
_TRIALS = 24  # rough searches of two levels that each row takes part in
_ROUGH = Detail(columns=5, cuts=8, subsets=1, bins=16)
_CLOSE = Detail(columns=32, cuts=128, subsets=7, bins=24)
_STUMP_BINS = 2048

_SHALLOW_BONUS = 256  # a tree of two levels takes a single search, so that can be far closer
_TRIALS_PER_FINALIST = 8
_EVEN_SHARES = (4 / 8, 2 / 8, 6 / 8, 3 / 8, 5 / 8, 1 / 8, 7 / 8)


class Search:
    def __init__(self, root: Part, depth: int, effort: float, deadline: float) -> None:
        self.root, self.objective, self.deadline = root, root.objective, deadline
        self.depth, self.effort = depth, effort
        effort *= _SHALLOW_BONUS if depth <= 2 else 1
        self.rough, self.close = _ROUGH.at(effort), _CLOSE.at(effort)
        self.stump_bins = max(2.0, _STUMP_BINS * effort)
        self.solved: dict[bytes, Plan] = {}  # trees of two levels, by a digest of their rows

    def best(self, greedy: Plan) -> Plan:
        """The best tree that is found, which is never worse than the greedy one."""
        best = self.settle(self.root, greedy)
        if self.effort == math.inf:
            return best.or_better(self.exact(self.root, self.depth, best.cost))
        return self.improve(self.root, best, self.depth, _TRIALS * self.effort)

    def is_over(self) -> bool:
        return time.monotonic() > self.deadline

    def settle(self, part: Part, plan: Plan) -> Plan:
        """The plan's cost on these rows, without the splits that are ruled out or do not pay."""
        if plan.split is None or not part.can_gain:
            return part.leaf
        goes_right = part.sides(plan.split)
        if not (halves := part.halves(goes_right)):
            return self.settle(part, plan.children[int(goes_right.mean() > 0.5)])
        return part.joined(plan.split, *map(self.settle, halves, plan.children))

    def exact(self, part: Part, depth: int, bound: float) -> Plan:
        """The best tree for these rows, provided that it costs less than `bound`."""
        leaf_cost, best = self.objective.leaf_cost, part.leaf
        if bound <= 2 * leaf_cost or not part.can_gain:
            return best
        if depth <= 2:
            return self.two_levels(part, bound) if depth == 2 else self.solve(part, depth, 1)
        for split in Binned(part, 2).every_split():
            if self.is_over():
                break
            if halves := part.halves(part.sides(split)):
                left = self.exact(halves[0], depth - 1, min(bound, best.cost) - leaf_cost)
                right = self.exact(halves[1], depth - 1, min(bound, best.cost) - left.cost)
                best = best.or_better(part.joined(split, left, right))
        return best

    def improve(self, part: Part, plan: Plan, depth: int, trials: float) -> Plan:
        """Search for a better tree than `plan`, and then for better subtrees of the result.

        `trials` is how many rough searches of two levels each row may take part in.
        """
        if not part.can_gain or self.is_over():
            return plan
        if depth <= 2:
            plan = plan.or_better(self.solve(part, depth, trials))
            return self.refine(part, plan, depth, trials)
        width, rivals = _width(depth, trials), [plan]
        if width > 1:
            finalists = self.shortlist(part, depth, trials)[: -(-width // _TRIALS_PER_FINALIST)]
            rivals += [self.under(part, split, depth, trials / width) for split in finalists]
        for rival in rivals:
            plan = plan.or_better(self.refine(part, rival, depth, trials / width))
        if plan.split is None:
            return plan
        below = zip(part.halves(part.sides(plan.split)), plan.children, strict=True)
        children = (self.improve(*each, depth - 1, trials) for each in below)
        return part.joined(plan.split, *children)

    def solve(self, part: Part, depth: int, trials: float) -> Plan:
        if depth == 0 or not part.can_gain or self.is_over():
            return part.leaf
        if depth == 1:
            return self.under(part, Binned(part, self.stump_bins).best_split(), depth, trials)
        if depth == 2:
            if (key := sha256(part.rows.data).digest()) not in self.solved:
                self.solved[key] = self.two_levels(part)
            return self.solved[key]
        split = next(iter(self.shortlist(part, depth, trials)), None)
        return self.under(part, split, depth, trials / _width(depth, trials))

    def two_levels(self, part: Part, bound: float = math.inf) -> Plan:
        cuts = self.first_cuts(Binned(part, self.close.bins), self.close, bound)
        return self.under(part, cuts[0].split(part) if cuts else None, 2, 1)

    def under(self, part: Part, split: Split | None, depth: int, trials: float) -> Plan:
        """The best tree that starts with `split`."""
        if split is None or not (halves := part.halves(part.sides(split))):
            return part.leaf
        return part.joined(split, *(self.solve(half, depth - 1, trials) for half in halves))

    def shortlist(self, part: Part, depth: int, trials: float) -> list[Split]:
        """Promising first splits, the best first."""
        if _width(depth, trials) == 1:
            return list(islice(self.greedy_splits(part), 1))
        estimates = dict(self.estimates(part, depth, trials))
        splits = list(estimates)
        return [splits[at] for at in part.ranked(np.array(list(estimates.values())))]

    def estimates(self, part: Part, depth: int, trials: float) -> Iterator[tuple[Split, float]]:
        """Candidates, each with about the cost of its best tree, from rough searches alone."""
        width = _width(depth, trials)
        binned = Binned(part, self.rough.bins)
        for number, split in enumerate(islice(self.candidates(binned), width)):
            if self.is_over():
                return
            goes_right, cost = part.sides(split), 0.0
            if not (halves := part.halves(goes_right)):
                continue
            for half, binned_half in zip(halves, binned.halves(goes_right), strict=True):
                costs = [half.leaf.cost]
                if half.can_gain and depth == 3:
                    costs += [cut.cost for cut in binned_half.first_cuts(self.rough)]
                elif half.can_gain:
                    costs += dict(self.estimates(half, depth - 1, trials / width)).values()
                cost += min(costs)
            yield split, cost
            if part is self.root:
                report_progress(number / width / 2)

    def refine(self, part: Part, plan: Plan, depth: int, trials: float) -> Plan:
        """Reroute the first split and solve its sides again, for as long as that helps."""
        while depth > 1 and plan.split is not None and not self.is_over():
            moved = plan.or_better(self.reroute(part, plan))
            if moved is plan or moved.split is None:
                return moved
            plan = moved.or_better(self.under(part, moved.split, depth, trials))
        return plan

    def reroute(self, part: Part, plan: Plan) -> Plan:
        (weights, target), matrix = part.pairs.T, self.objective.matrix
        errors = [child.predict(matrix, part.rows) - target for child in plan.children]
        on_left, on_right = (1.0 * (e != 0) if self.objective.n_classes else e * e for e in errors)
        saving = weights * (on_left - on_right)  # by going right
        if not saving.any():
            return plan
        stakes = abs(saving) / abs(saving).sum() + GINI_SHARE * weights / weights.sum()
        wishes = part.with_wishes(pair_up(stakes, saving > 0))
        split = Binned(wishes, self.stump_bins).best_split()
        if split is None:
            return plan
        is_swapped = saving @ part.sides(split) < saving.sum() / 2
        children = plan.children[:: -1 if is_swapped else 1]
        return self.settle(part, replace(plan, split=split, children=children))

    def first_cuts(self, binned: Binned, detail: Detail, bound: float = math.inf) -> list[Cut]:
        cuts = list(takewhile(lambda _: not self.is_over(), binned.first_cuts(detail, bound)))
        return [cuts[at] for at in binned.part.ranked(np.array([cut.cost for cut in cuts]))]

    def greedy_splits(self, part: Part) -> Iterator[Split]:
        binned = Binned(part, self.stump_bins / 8)
        return map(binned.split_on, binned.greedy_columns())

    def candidates(self, binned: Binned) -> Iterator[Split]:
        """Distinct splits: greedy ones, those best for two levels, and even ones, in turn."""
        part, seen = binned.part, set()
        cuts = self.first_cuts(binned, self.rough._replace(columns=self.close.columns))
        even = (_at_share(cut, share, part) for share in _EVEN_SHARES for cut in cuts)
        rounds = zip_longest(self.greedy_splits(part), (cut.split(part) for cut in cuts), even)
        for split in filter(None, chain.from_iterable(rounds)):
            sides = part.sides(split)
            if (key := np.packbits(sides ^ sides[0]).tobytes()) not in seen:
                seen.add(key)
                yield split


def _at_share(cut: Cut, share: float, part: Part) -> Split:
    """The split of the cut's sweep that leaves about this share of the weight on the left."""
    positions, running = cut.positions(), np.cumsum(part.pairs[cut.sweep & ROW_MASK, 0])
    nearest = abs(running[positions - 1] / running[-1] - share).round(9).argmin()
    return cut._replace(position=positions[nearest]).split(part)


def _width(depth: int, trials: float) -> int:
    """How many first splits a node tries, if each level above the last two tries as many."""
    return max(1, round(trials ** (1 / (depth - 2))))
