"""An ensemble's answers as SQL expressions: sums, with a nested CASE for each tree."""

import math
from functools import cache

import numpy as np

from whytree._export.sql_syntax import Dialect
from whytree._export.sql_writer import Writer, joined
from whytree._model.conditions import Condition, branches, walk
from whytree._model.ensemble import Ensemble
from whytree._model.target import CLASS_TIE
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array

_PLUS = "\n    + "


class EnsembleWriter(Writer):
    def __init__(self, model: Ensemble, sql: Dialect, cells: dict[int, str], n_sums: float) -> None:
        """The query will hold each tree about `n_sums` times, which tells early if it can fit."""
        super().__init__(model, sql, cells)
        self.model, self.test, self.total = model, cache(self._test), cache(self._total)
        some = model.trees[:: max(1, len(model.trees) // 5)]
        texts = [self._case(tree, tree.value[:, -1], 0, 0) for tree in some]
        factor = len(model.trees) / len(some)
        n_terms = sum(text.count(",") + 6 * text.count("WHEN") for text in texts) * factor
        self.check_limits(sum(map(len, texts)) * factor * n_sums, n_terms)

    def too_large(self, problem: str, share_that_fits: float) -> str:
        n_rounds = len(self.model.trees) // (
            1 if self.model.start is None else self.model.n_outputs
        )
        n_fitting = int(0.9 * share_that_fits * n_rounds)
        remedy = f"About n_estimators={n_fitting:,} would fit, or" if n_fitting else "It takes"
        return (
            f"The query for these {len(self.model.trees):,} trees {problem}. {remedy} smaller "
            "trees (max_depth, min_samples_leaf). export_onnx and export_python have no such limit."
        )

    def prediction(self) -> str:
        model, target = self.model, self.model.target
        if not target.is_classes:
            total = self.total(0)
            return self.unless_refused(f"EXP({total})" if model.learner.predicts_logs else total)
        labels, cut = dict(enumerate(map(self.sql.literal, target.literals))), target.cut_off
        if cut is None and len(labels) == 2:
            is_second = self._is_above(1, 0.5 + CLASS_TIE / 2)
            return self.unless_refused(
                f"CASE WHEN {is_second} THEN {labels[1]} ELSE {labels[0]} END"
            )
        others = [k for k in labels if not cut or k != cut.positive]
        choice = labels[others[0]]
        if len(others) > 1:
            scores = {k: f"{self.total(k)} - {self.number(k * CLASS_TIE)}" for k in others}
            choice = self.of_greatest(scores, labels.__getitem__)
        if cut:
            is_above = self._is_above(cut.positive, cut.threshold + CLASS_TIE)
            choice = f"CASE WHEN {is_above} THEN {labels[cut.positive]} ELSE {choice} END"
        return self.unless_refused(choice)

    def _is_above(self, index: int, share: float) -> str:
        if self.model.start is None or self.model.n_outputs > 1 or share >= 1:
            return f"{self._share(index)} > {self.number(share)}"
        log_odds = math.log(share / (1 - share))
        bar = self.number(log_odds if index else -log_odds)
        return f"{self.total(0)} {'>' if index else '<'} {bar}"

    def probability(self, index: int) -> str:
        self.spend(share := self._share(index))
        return self.unless_refused(share)

    def _share(self, index: int) -> str:
        model, one = self.model, self.number(1.0)
        if model.start is None:
            return self.total(index)
        if model.n_outputs == 1:
            return f"{one} / ({one} + EXP({'-' * index}{self.total(0)}))"
        powers = [f"EXP({self.total(k)})" for k in range(model.n_outputs)]
        return f"{powers[index]} / {joined(powers, ' + ', bracket=True)}"

    def _total(self, output: int) -> str:
        """A forest's mean, or boosting's score."""
        model = self.model
        if model.start is None:
            terms = [self._case(tree, tree.value[:, output], 0, 0) for tree in model.trees]
            count = self.number(float(len(terms)))
            return f"({joined(terms, _PLUS, bracket=True)} / {count})"
        trees = model.trees[output :: model.n_outputs]
        terms = [self._case(tree, tree.value[:, 0], 0, 0) for tree in trees]
        return joined([self.number(float(model.start[output])), *terms], _PLUS, bracket=True)

    def _case(self, tree: Tree, values: Array, node: int, level: int) -> str:
        """Past the nesting that the dialect allows, the leaves that remain are listed flat."""
        below = slice(node, node + tree.layout.size[node])
        if not np.ptp(leaf_values := values[below][tree.is_leaf[below]]):
            return self.number(float(leaf_values[0]))
        if level < self.sql.max_nesting:
            (first, condition), (second, _) = branches(tree, node).items()
            yes, no = (self._case(tree, values, child, level + 1) for child in (first, second))
            return f"CASE WHEN {self.test(condition)} THEN {yes} ELSE {no} END"
        *tested, last = (each for each in walk(tree, root=node) if tree.is_leaf[each.node])
        whens = " ".join(
            f"WHEN {joined(list(map(self.test, each.rule.values())), ' AND ')} "
            f"THEN {self.number(float(values[each.node]))}"
            for each in tested
        )
        return f"CASE {whens} ELSE {self.number(float(values[last.node]))} END"

    def _test(self, condition: Condition) -> str:
        return self.cells[condition.column].test(condition)
