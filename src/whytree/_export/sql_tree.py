"""A tree's answers as SQL expressions.

CART is a flat CASE with a WHEN per leaf, since SQL Server allows only ten nested levels. In ID3
and C4.5 a NULL spreads a row over leaves, so each probability is a sum of weighted leaves.
"""

from collections.abc import Callable
from functools import cache

from whytree._export.sql_syntax import Dialect, joined
from whytree._export.sql_writer import Writer
from whytree._model.conditions import Condition, leaf_rules
from whytree._model.cut_off import CLASS_TIE
from whytree._model.tree_model import TreeModel
from whytree._runtime.arrays import Array
from whytree._table.identity import Plain
from whytree._wording.findings import WhytreeError
from whytree._wording.phrases import Message

_LEAF_TIE = 1e-13


class TreeWriter(Writer):
    def __init__(self, model: TreeModel, sql: Dialect, cells: dict[int, str]) -> None:
        super().__init__(model, sql, cells)
        self.model = model
        part = cache(self._part)
        self.leaves: dict[int, str] = {}  # each leaf's test, or its share of the row
        for leaf, rule in leaf_rules(model.tree):
            parts = [part(condition) for condition in rule]
            self.leaves[leaf] = joined(parts, " * " if model.tree.spreads_blanks else " AND ")
            self.spend(self.leaves[leaf])

    def output(self) -> str:
        return self.probability(0)

    def chosen_class(self, labels: list[Plain]) -> str:
        return self.class_among(list(map(self.sql.literal, labels)))

    def class_among(self, labels: list[str]) -> str:
        model = self.model
        if not model.tree.spreads_blanks:
            return self.by_leaf(lambda leaf: labels[model.node_answers[leaf]])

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
        return choice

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
        return self.of_greatest(scores, labels.__getitem__)

    def probability(self, index: int) -> str:
        shares = self.model.tree.value[:, index]
        if self.model.tree.spreads_blanks:
            return self._sum(shares)
        return self.by_leaf(lambda leaf: self.number(float(shares[leaf])))

    def too_large(self, problem: Message, share_that_fits: float) -> WhytreeError:
        return WhytreeError(
            "export_too_large",
            "The query for these {n:,} leaves {problem}, the limit for {dialect}. Make the tree "
            "smaller (max_depth, ccp_alpha, or TunedTreeCV with max_leaves), or use export_python.",
            n=self.model.tree.n_leaves,
            problem=problem,
            dialect=self.sql.name,
        )

    def by_leaf(self, answer: Callable[[int], str]) -> str:
        """The answer of the row's leaf or, where blanks spread it, of its heaviest."""
        if self.model.tree.spreads_blanks:
            shares = {  # of equal shares, the first leaf's stays the largest
                leaf: f"{self.number(1 - place * _LEAF_TIE)} * {share}"
                for place, (leaf, share) in enumerate(self.leaves.items())
            }
            return self.of_greatest(shares, answer)
        *tested, (last, _) = self.leaves.items()
        whens = "".join(f"\n    WHEN {test} THEN {answer(leaf)}" for leaf, test in tested)
        self.spend(whens)
        if not tested:
            return answer(last)
        return f"CASE{whens}\n    ELSE {answer(last)}\n  END"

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
