"""Many fitted trees whose outputs are averaged (a forest) or added up (boosting)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, cast

import numpy as np

from whytree._engine import Routes, add_leaves, weigh_leaves
from whytree._model.joining import join, with_design_rows
from whytree._model.learner import EnsembleLearner
from whytree._model.model import TOP_TREES, Model
from whytree._model.router import Router
from whytree._model.sample import Sample
from whytree._model.targets.number.target import Number
from whytree._model.tree import Tree
from whytree._model.tree_model import TreeModel
from whytree._runtime.arrays import Array
from whytree._runtime.threads import thread_map
from whytree._statistics.weighting import kish_rows
from whytree._table.identity import UNSEEN

_BLOCK_CELLS = 1 << 16


@dataclass(frozen=True, eq=False)
class Ensemble(Model):
    learner: EnsembleLearner
    trees: tuple[Tree, ...]  # in boosting: round by round, one for each output
    start: Array | None  # in boosting, each output's score before any tree
    tally: Array  # of the real training rows, as for a node
    oob_score: float | None = None
    validation_losses: tuple[float, ...] = ()
    out_of_bag: Array | None = None  # the training rows' outputs, which are not saved
    seed: int | None = None  # of a forest's draws; not saved either

    @property
    def all_trees(self) -> Sequence[Tree]:
        return self.trees

    @property
    def training_tally(self) -> Array:
        return self.tally

    @property
    def root_outputs(self) -> Array:
        return (
            super().root_outputs if self.start is None else self.outputs_from(self.start[None])[0]
        )

    @property
    def n_outputs(self) -> int:
        return self.trees[0].value.shape[1] if self.start is None else len(self.start)

    def _split_figures(self) -> list[dict[str, Any]]:
        trees = zip(*map(self._split_tree, self.trees), strict=True)
        return [
            {"trees": own, "tally": tally, "oob_score": None, "out_of_bag": None}
            for own, tally in zip(trees, self.target.split_tally(self.tally), strict=True)
        ]

    def members(self) -> list[TreeModel]:
        target = replace(self.target, cut_off=None)  # which is the whole ensemble's to apply
        target = target if self.start is None else Number(target.name, "number")
        learner, is_resampled = self.learner.member, self.learner.is_resampled
        trees = (t if t.design_rows is None else replace(t, design_rows=None) for t in self.trees)
        return [TreeModel(self.schema, target, learner, tree, is_resampled) for tree in trees]

    def profiled(self, sample: Sample) -> Self:
        """Drift needs the sampling weight in the nodes of the first trees. Shapley values need it
        in all of boosting's, whose own weights are hessians."""
        model = super().profiled(sample)
        if not model.is_weighted:
            return model
        trees = self.trees[:TOP_TREES] if self.start is None else self.trees
        weighed = with_design_rows(trees, _design_rows(join(trees), sample.present()))
        return replace(model, trees=(*weighed, *self.trees[len(trees) :]))

    def totals(self, matrix: Array, n_threads: int | None = None) -> Array:
        """[row, output]: the mean of a forest's trees, or the boosted scores."""
        (routes, values), step = self._joined, max(256, _BLOCK_CELLS // matrix.shape[1])
        totals = np.zeros((len(matrix), self.n_outputs))

        def add_block(at: int) -> None:
            add_leaves(routes, matrix[at : at + step], values, totals[at : at + step])

        with thread_map((n_threads or self.learner.n_threads) if len(matrix) > step else 1) as each:
            list(each(add_block, range(0, len(matrix), step)))
        return self._finish(totals)

    def _finish(self, totals: Array) -> Array:
        return totals / len(self.trees) if self.start is None else totals + self.start

    def outputs(self, matrix: Array, n_threads: int | None = None) -> Array:
        return self.outputs_from(self.totals(matrix, n_threads))

    def outputs_from(self, totals: Array) -> Array:
        return totals if self.start is None else self.target.outputs_of_scores(totals)

    def staged_outputs(self, matrix: Array) -> Iterator[Array]:
        """Of boosting, after each round."""
        totals = np.zeros((len(matrix), self.n_outputs))
        for number, tree in enumerate(self.trees):
            totals[:, number % self.n_outputs] += Router(tree).outputs(matrix)[:, 0]
            if (number + 1) % self.n_outputs == 0:
                yield self.outputs_from(self._finish(totals))

    def leaves(self, matrix: Array) -> Array:
        """[row, tree]"""
        return np.column_stack([Router(tree).leaves(matrix)[0] for tree in self.trees])

    def importances(self) -> Array:
        """In a forest, the mean of the trees' shares. In boosting, shares of the total gain."""
        members = self.members()
        if self.start is None:
            gains = sum(member.importances() for member in members)
        else:
            heaviest = max(tree.weight[0] for tree in self.trees)
            gains = sum(each.gains() * (each.tree.weight[0] / heaviest) for each in members)
        return np.divide(gains, np.sum(gains) or 1.0)

    def unseen(self, matrix: Array) -> Array:
        return (matrix == UNSEEN) & self.schema.is_kind("category", "ordered") & self.is_used

    @cached_property
    def _joined(self) -> tuple[Routes, Array]:
        joined = join(self.trees)
        return Routes(joined), joined.value


def _design_rows(joined: Tree, sample: Sample) -> Array:
    weights = cast(Array, sample.design.relative_weights)
    sums = weigh_leaves(Routes(joined), sample.matrix, weights)
    totals, squares = joined.sum_upwards(sums).T
    return np.column_stack([totals, kish_rows(totals, squares)])
