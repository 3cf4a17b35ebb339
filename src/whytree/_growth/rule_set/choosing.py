"""Choosing rules in order, by what each adds to the earlier ones.

A row that is flagged has a price, in positives. The next rule is the one whose new rows hold the
most positives beyond their price. Under a quota, several prices are tried.
"""

from typing import NamedTuple

import numpy as np

from whytree._growth.rule_set.mining import Candidates
from whytree._runtime.arrays import Array

_N_PRICES = 8
_LEAST_NEW = 0.2  # of a rule's rows, or else it is a near duplicate
_BLOCK_ROWS = 4096


class Aims(NamedTuple):
    """Shares are of the whole weight, which is 1."""

    most_rules: int
    least_share: float  # of one rule
    least_rate: float  # of one rule, and of what it adds
    most_flagged: float
    enough_caught: float


class Chosen(NamedTuple):
    candidates: list[int]
    flagged: float
    caught: float


class Chooser:
    def __init__(self, candidates: Candidates, weights: Array, y: Array) -> None:
        self.candidates = candidates
        self.terms = np.array([weights, weights * y, weights**2 / weights.sum()]) / weights.sum()
        self.sums = self._sums(np.arange(len(y)))

    def _sums(self, rows: Array) -> Array:
        """[(all, held), (weight, positives, squares), candidate]"""
        _, *hits = self.candidates
        sums = np.zeros((2, 3, len(self.candidates.nodes)))
        for block in np.array_split(rows, 1 + len(rows) // _BLOCK_ROWS):
            sums += [self.terms[:, block] @ each[block].astype(np.float64) for each in hits]
        return sums

    def best(self, aims: Aims) -> Chosen:
        is_bound = aims.most_flagged < 1 or aims.enough_caught < np.inf
        highest = (self.sums[0, 1] / self.sums[0, 0]).max(initial=aims.least_rate)
        prices = np.linspace(aims.least_rate, highest, _N_PRICES if is_bound else 1, False)
        lists = [self._at_price(price, aims) for price in prices]
        return max(lists, key=lambda own: (min(own.caught, aims.enough_caught), -own.flagged))

    def _at_price(self, price: float, aims: Aims) -> Chosen:
        new, chosen = self.sums.copy(), Chosen([], 0.0, 0.0)
        is_left, (own, own_positives, _) = np.ones(self.terms.shape[1], bool), self.sums[0]
        is_allowed = (own >= aims.least_share - 1e-12) & (own_positives >= aims.least_rate * own)
        while len(chosen.candidates) < aims.most_rules and chosen.caught < aims.enough_caught:
            (share, caught, squares), (held, held_caught, _) = new
            error = np.sqrt(squares.clip(0) * price * abs(1 - price))
            is_allowed &= share >= _LEAST_NEW * own
            is_open = is_allowed & (chosen.flagged + share <= aims.most_flagged + 1e-12)
            is_open &= (caught >= aims.least_rate * share) & (held > 1e-12)
            is_open &= held_caught >= aims.least_rate * held - 1e-12
            if not is_open.any():
                break
            best = int(np.where(is_open, caught - price * share - error, -np.inf).argmax())
            chosen = Chosen(
                [*chosen.candidates, best],
                chosen.flagged + share[best],
                chosen.caught + caught[best],
            )
            rows = np.flatnonzero(is_left & self.candidates.hits[:, best])
            is_left[rows], new = False, new - self._sums(rows)
        return chosen
