"""A short list of rules, any of which flags a row.

It is a sum of trees, as boosting is. Each rule is a tree with one leaf that raises the score of the
positive class, and the cut-off lies below the least of those steps.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from whytree._model.conditions import Condition, rule_of
from whytree._model.ensemble import Ensemble
from whytree._model.router import Router
from whytree._model.sample import Sample
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._statistics.intervals import amount_columns, rate_interval, rates_by_part, ratio

# Of the rows that a rule hits; that it adds to the earlier rules; and that no other rule hits.
_PREFIXES = "", "added_", "only_"
_FIGURES = "rows", "share", "rate", "rate_low", "rate_high", "lift", "caught", "effective_rows"
FIGURES = [prefix + name for prefix in _PREFIXES for name in _FIGURES]


@dataclass(frozen=True, eq=False)
class RuleSet(Ensemble):
    figures: dict[str, list[float]] = field(default_factory=dict, kw_only=True)  # in training

    @property
    def has_independent_rules(self) -> bool:
        return True

    @property
    def positive(self) -> int:
        assert self.target.cut_off is not None
        return self.target.cut_off.positive

    @property
    def unflagged(self) -> int:
        """The class of a row that no rule hits."""
        return int(self.target.choose(self.root_outputs))

    @cached_property
    def rule_trees(self) -> list[Tree]:
        return [tree for tree in self.trees if len(tree) > 1]

    def as_table(self, figures: dict[str, list[float]]) -> pd.DataFrame:
        table = pd.DataFrame(figures, pd.RangeIndex(1, 1 + len(self.rule_trees), name="number"))
        return table.astype({f"{prefix}rows": int for prefix in _PREFIXES})

    @cached_property
    def rules(self) -> list[list[Condition]]:
        return [rule_of(tree, flagging_leaf(tree)) for tree in self.rule_trees]

    def fired(self, matrix: Array) -> Array:
        """[rule, row]"""
        found = [Router(e).leaves(matrix)[0] == flagging_leaf(e) for e in self.rule_trees]
        return np.array(found, bool).reshape(-1, len(matrix))

    def figures_on(self, sample: Sample) -> dict[str, list[float]]:
        """By rule: the `FIGURES`, and any amounts."""
        sample = sample.present()
        fired, found = self.fired(sample.matrix), dict[str, list[float]]()
        subsets = fired, fired & (fired.cumsum(axis=0) == 1), fired & (fired.sum(axis=0) == 1)
        for prefix, by_rule in zip(_PREFIXES, subsets, strict=True):
            found |= {prefix + name: [] for name in _FIGURES}
            for is_hit in by_rule:
                for name, figure in _figures(is_hit, sample, self.positive).items():
                    found.setdefault(prefix + name, []).append(figure)
        return found


def flagging_leaf(tree: Tree) -> int:
    return int(abs(tree.value[:, 0] * tree.is_leaf).argmax())


def _figures(is_hit: Array, sample: Sample, positive: int) -> dict[str, float]:
    weighting, is_positive, parts = sample.weighting, sample.y == positive, 1 * is_hit
    rates, effective = rates_by_part(weighting, is_positive, parts, 2)
    shares, lifts = (
        weighting.sums(parts, 2) / weighting.total,
        ratio(rates, weighting.mean(is_positive)),
    )
    ends, caught = rate_interval(rates, effective), np.nan_to_num(shares * lifts)
    figures = weighting.counts(parts, 2), shares, rates, *ends, lifts, caught, effective
    found = dict(zip(_FIGURES, figures, strict=True))
    if (amounts := sample.design.amounts) is not None:
        found |= amount_columns(weighting, amounts, is_positive, parts, 2)
    return {name: float(each[1]) for name, each in found.items()}
