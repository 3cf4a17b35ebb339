"""A tree's answers as SQL expressions.

CART is a flat CASE with a WHEN per leaf, since SQL Server allows only ten nested levels. In ID3
and C4.5 a NULL spreads a row over leaves, so each probability is a sum of weighted leaves.
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from whytree._export.sql_cells import cells_of
from whytree._export.sql_syntax import Dialect
from whytree._model.conditions import Condition, leaf_rules
from whytree._model.model import TreeModel
from whytree._model.target import CLASS_TIE
from whytree._runtime.arrays import Array

_GROUP = 32  # terms per bracket. SQLite and DuckDB refuse an expression over 1,000 deep.
_MAX_BYTES = 1 << 28  # ours, whatever the database would take
_LEAF_TIE = 1e-13


class TreeWriter:
    def __init__(self, model: TreeModel, sql: Dialect, cells: dict[int, str]) -> None:
        self.model, self.sql = model, sql
        self.cells = {at: cells_of(model.schema[at], cell, sql) for at, cell in cells.items()}
        self.number = cache(sql.number)
        self.n_bytes = 0
        # A row that `predict` would refuse gets NULL, and never the class of some branch.
        self.refusals = "".join(
            f"\n    WHEN {each.unreadable} THEN NULL"
            for each in self.cells.values()
            if each.unreadable
        )

        part = cache(self._part)
        self.leaves: dict[int, str] = {}  # each leaf's test, or its share of the row
        self.n_terms = 0
        for leaf, rule in leaf_rules(model.tree):
            parts = [part(condition) for condition in rule]
            self.leaves[leaf] = joined(parts, " * " if model.tree.spreads_blanks else " AND ")
            self.n_terms += sum(part.count(",") + 5 for part in parts)
            self.spend(self.leaves[leaf])

    def prediction(self) -> str:
        model = self.model
        if not model.target.is_classes:
            return self.by_leaf(lambda leaf: self.number(float(model.tree.value[leaf, 0])))
        return self.class_among([self.sql.literal(label) for label in model.target.literals])

    def class_among(self, labels: list[str]) -> str:
        model = self.model
        if not model.tree.spreads_blanks:
            return self.by_leaf(lambda leaf: labels[model.node_classes[leaf]])

        cut = model.target.cut_off
        choice = self._likeliest(
            {k: each for k, each in enumerate(labels) if not cut or k != cut.positive}
        )
        if cut:
            share, bar = self._sum(model.tree.value[:, cut.positive]), cut.threshold + CLASS_TIE
            is_above = f"{share} > {self.number(bar)}"
            choice = f"CASE WHEN {is_above} THEN {labels[cut.positive]} ELSE {choice} END"
        if whens := "".join(
            f"\n    WHEN {self.leaves[leaf] or 1} = 1 THEN {labels[int(answer)]}"
            for leaf, answer in model.tree.decided.items()
        ):
            choice = f"CASE{whens}\n    ELSE {choice}\n  END"
        return self.unless_refused(choice)

    def _likeliest(self, labels: dict[int, str]) -> str:
        """The label of whichever of these classes has the largest sum over the leaves."""
        value, first, last = self.model.tree.value, min(labels), max(labels)
        if first == last:
            return labels[first]
        if len(labels) == 2:
            lead = self._sum(value[:, last] - value[:, first])
            tie = self.number((last - first) * CLASS_TIE)
            return f"CASE WHEN {lead} > {tie} THEN {labels[last]} ELSE {labels[first]} END"
        scores = {k: f"{self._sum(value[:, k])} - {self.number(k * CLASS_TIE)}" for k in labels}
        self.check_limits(0, self.n_terms * 2 * np.count_nonzero(value) / len(value))
        return self._of_greatest(scores, labels.__getitem__)

    def _of_greatest(self, scores: dict[int, str], outcome: Callable[[int], str]) -> str:
        self.spend(*scores.values())
        whens = "".join(f"\n  WHEN {score} THEN {outcome(key)}" for key, score in scores.items())
        greatest = joined(list(scores.values()), ", ", self.sql.greatest, bracket=True)
        return f"CASE {greatest}{whens}\n  END"

    def probability(self, index: int) -> str:
        shares = self.model.tree.value[:, index]
        if self.model.tree.spreads_blanks:
            return self.unless_refused(self._sum(shares))
        return self.by_leaf(lambda leaf: self.number(float(shares[leaf])))

    def check_limits(self, n_bytes: int, n_terms: float) -> None:
        if n_bytes > (limit := min(self.sql.max_bytes, _MAX_BYTES)):
            problem = f"is longer than {limit:,.0f} bytes"
        elif n_terms > self.sql.max_terms:
            problem = f"has more than {self.sql.max_terms:,} terms in one expression"
        else:
            return
        raise ValueError(
            f"The query for these {self.model.tree.n_leaves:,} leaves {problem}, the limit for "
            f"{self.sql.name}. Make the tree smaller (max_depth, ccp_alpha, or TunedTreeCV with "
            "max_leaves), or use export_python."
        )

    def spend(self, *texts: str) -> None:
        """Refuse as soon as the limit is passed, and not after writing the whole query."""
        self.n_bytes += sum(map(len, texts))
        self.check_limits(self.n_bytes // 2, self.n_terms)  # the first copy is only a draft

    def by_leaf(self, outcome: Callable[[int], str]) -> str:
        """The outcome of the row's leaf or, where blanks spread it, of its heaviest."""
        if self.model.tree.spreads_blanks:
            shares = {  # of equal shares, the first leaf's stays the largest
                leaf: f"{self.number(1 - place * _LEAF_TIE)} * {share}"
                for place, (leaf, share) in enumerate(self.leaves.items())
            }
            self.check_limits(0, 2 * self.n_terms)
            return self.unless_refused(self._of_greatest(shares, outcome))
        *tested, (last, _) = self.leaves.items()
        whens = "".join(f"\n    WHEN {test} THEN {outcome(leaf)}" for leaf, test in tested)
        self.spend(whens)
        if not tested:
            return outcome(last)
        return f"CASE{self.refusals}{whens}\n    ELSE {outcome(last)}\n  END"

    def _sum(self, by_node: Array) -> str:
        terms = [
            f"{self.number(float(by_node[leaf]))} * {share}"
            for leaf, share in self.leaves.items()
            if by_node[leaf]
        ]
        self.spend(*terms)
        return joined(terms or [self.number(0.0)], "\n    + ", bracket=True)

    def _part(self, condition: Condition) -> str:
        cells = self.cells[condition.column]
        return cells.share(condition) if self.model.tree.spreads_blanks else cells.test(condition)

    def unless_refused(self, value: str) -> str:
        return f"CASE{self.refusals}\n    ELSE {value}\n  END" if self.refusals else value


def joined(terms: Sequence[str], operator: str, function: str = "", bracket: bool = False) -> str:
    """Join terms in nested groups, so that the depth grows only with their logarithm."""
    while len(terms) > _GROUP:
        groups = [terms[at : at + _GROUP] for at in range(0, len(terms), _GROUP)]
        terms = [f"{function}({operator.join(g)})" if len(g) > 1 else g[0] for g in groups]
    return f"{function}({operator.join(terms)})" if bracket else operator.join(terms)
