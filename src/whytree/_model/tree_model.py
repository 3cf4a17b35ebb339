"""A fitted model of one tree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from whytree._model.counting import count_rows
from whytree._model.learner import TreeLearner
from whytree._model.model import Model
from whytree._model.predictions import Predictions
from whytree._model.router import Arrival, Router
from whytree._model.sample import Sample
from whytree._model.tree import Tree
from whytree._model.view import TreeView
from whytree._runtime.arrays import Array
from whytree._statistics.weighting import Weighting


@dataclass(frozen=True, eq=False)
class TreeModel(Model):
    learner: TreeLearner
    tree: Tree
    is_resampled: bool = False  # whether its weights only count how often a forest drew each row
    pruning_steps: pd.DataFrame | None = None
    history: tuple[dict[str, Any], ...] = ()  # the edits that were made by hand, in order
    fidelity: float | None = None  # of a distilled tree to its teacher

    @property
    def all_trees(self) -> Sequence[Tree]:
        return [self.tree]

    @cached_property
    def router(self) -> Router:
        return Router(self.tree)

    @cached_property
    def view(self) -> TreeView:
        return TreeView(self.tree, len(self.schema), self.target.split_outputs(self.tree.value))

    @cached_property
    def node_answers(self) -> Array:
        """Each node's encoded answer."""
        answers = self.target.choose(self.tree.value)
        if self.tree.decided:
            answers = answers.copy()
            answers[list(self.tree.decided)] = list(self.tree.decided.values())
        return answers

    @cached_property
    def value_range(self) -> tuple[float, float]:
        """The lowest and the highest prediction of a regression tree."""
        values = self.tree.value[self.tree.is_leaf, 0]
        return float(values.min()), float(values.max())

    @property
    def training_tally(self) -> Array:
        return self.tree.tally[0]

    def outputs(self, matrix: Array) -> Array:
        return self.router.outputs(matrix)

    def _split_figures(self) -> list[dict[str, Any]]:
        return [{"tree": tree} for tree in self._split_tree(self.tree)]

    def regions(self, matrix: Array) -> Array:
        return self.router.leaves(matrix)[0]

    def unseen(self, matrix: Array) -> Array:
        return self.router.unseen(matrix)

    def predict_codes(self, matrix: Array) -> Array:
        return self.answers_at(self.router.arrive(matrix))

    def answers_at(self, arrival: Arrival) -> Array:
        """A row that is spread is in no one leaf, so its blended outputs decide."""
        predicted = self.node_answers[arrival.leaves]
        if len(arrival.spread):
            predicted[arrival.spread] = self.target.choose(arrival.blended)
        return predicted

    def predictions(self, sample: Sample, marks: Array | None = None) -> Predictions:
        leaves, spread, blended = arrival = self.router.arrive(sample.matrix)
        n_marks, n_codes = 1 if marks is None else int(marks.max()) + 1, self.target.n_codes
        is_by_row = len(spread) or sample.design.amounts is not None
        if is_by_row or n_marks * len(self.tree) * n_codes > len(leaves):
            outputs = self.tree.value.take(leaves, axis=0)
            outputs[spread] = blended
            answers = self.answers_at(arrival) if self.tree.decided else None
            return Predictions.of(
                self, sample, outputs, leaves=leaves, marks=marks, answers=answers
            )
        cells = leaves if marks is None else marks * len(self.tree) + leaves
        cells *= int(n_codes)
        cells += sample.y
        cells += 1
        n_cells = n_marks * len(self.tree) * int(n_codes)
        return self.counted_predictions(*sample.weighting.merged(cells, n_cells))

    def counted_predictions(self, cells: Array, weighting: Weighting) -> Predictions:
        """A cell is a flat index by [mark, leaf, class], in which unknown classes come first."""
        nodes, classes = np.divmod(cells, int(self.target.n_codes))
        marks, leaves = np.divmod(nodes, len(self.tree))
        outputs, answers = self.tree.value[leaves], self.node_answers[leaves]
        return Predictions(self, classes - 1, outputs, weighting, leaves, marks, answers)

    def count(self, sample: Sample) -> Self:
        """The model with the real figures of these rows in each node. Its estimates stay."""
        return replace(self, tree=count_rows(self.tree, sample))

    def has_counts_of(self, sample: Sample, by_leaf: Array | None = None) -> bool:
        tree = self.tree
        if sample.n_rows != tree.rows[0]:
            return False
        if by_leaf is None:
            by_leaf = np.bincount(self.router.leaves(sample.present().matrix)[0], None, len(tree))
        is_alike = np.array_equal(by_leaf[tree.is_leaf], tree.rows[tree.is_leaf])
        return is_alike and self._has_same_target(sample)

    def node_prediction(self, node: int) -> Any:
        """What the node predicts, as a plain Python value."""
        return self.target.decode(self.node_answers[node])

    def departs_from_rows(self, node: int) -> bool:
        """Whether the node predicts other than its real rows would."""
        rows, tally = self.tree.rows[node], self.tree.tally[node]
        return bool(rows) and self.target.departs(self.node_answers[node], tally, rows)

    def gains(self) -> Array:
        """How much each column's splits lower the impurity of the whole tree."""
        tree, splits, gain = self.tree, ~self.tree.is_leaf, self.tree.gain
        if self.learner.is_surrogate:  # where it is the teacher's outputs that are explained
            steps = np.sum((tree.value - tree.value[tree.parent]) ** 2, axis=1)
            gain = tree.sum_children(steps * (tree.weight / tree.weight[0]))
        return np.bincount(tree.feature[splits], gain[splits], len(self.schema))

    def importances(self) -> Array:
        gains = self.gains()
        return gains / (gains.sum() or 1.0)
