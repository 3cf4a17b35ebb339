"""Pruning against validation rows, top down or bottom up (Zhou 2016, section 4.3).

A row's output is the sum of what its leaves contribute. Changing one node swaps that node's part
of the sum, so rows that are spread over several branches need no special case.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from whytree._model.sample import Sample
from whytree._model.tree import Tree
from whytree._model.tree_model import TreeModel
from whytree._runtime.arrays import Array


class PruningStep(NamedTuple):
    node: int
    score_before: float
    score_after: float  # had the change been made, whether or not it was
    is_made: bool


def prune_by_validation(
    model: TreeModel, sample: Sample, is_bottom_up: bool, cut_on_tie: bool
) -> tuple[Tree, list[PruningStep]]:
    steps = _bottom_up(model, sample, cut_on_tie) if is_bottom_up else _top_down(model, sample)
    collapsed = np.zeros(len(model.tree), bool)
    collapsed[[step.node for step in steps if step.is_made == is_bottom_up]] = True
    return model.tree.cut(collapsed), steps


def _top_down(model: TreeModel, sample: Sample) -> list[PruningStep]:
    """Make each split, from the root down, only if it strictly helps."""
    tree = model.tree
    trial = _Trial(model, sample, np.tile(tree.value[0], (len(sample.matrix), 1)))
    steps = []
    is_reached = np.arange(len(tree)) == 0
    for node in tree.splits_by_depth().tolist():
        if is_reached[node]:
            split = trial.from_children(node, trial.as_leaf)
            steps.append(
                trial.swap(node, trial.as_leaf(node), split, False, tree.is_held[node] or None)
            )
            is_reached[tree.children(node)] = steps[-1].is_made
    return steps


def _bottom_up(model: TreeModel, sample: Sample, on_tie: bool) -> list[PruningStep]:
    """Cut each split, from the deepest up, if that helps."""
    trial = _Trial(model, sample, model.router.outputs(sample.matrix))
    steps = []
    kept: dict[int, Array] = {}

    def contribution(child: int) -> Array:
        return kept.pop(child) if child in kept else trial.as_leaf(child)

    for node in model.tree.splits_by_depth(deepest_first=True).tolist():
        subtree = trial.from_children(node, contribution)
        verdict = False if model.tree.is_held[node] else None
        steps.append(trial.swap(node, subtree, trial.as_leaf(node), on_tie, verdict))
        if not steps[-1].is_made:
            kept[node] = subtree
    return steps


class _Trial:
    """The validation rows' current outputs. The score is accuracy, or minus the squared error."""

    def __init__(self, model: TreeModel, sample: Sample, outputs: Array) -> None:
        self.model = model
        self.target = sample.y
        self.weights = sample.weights
        self.outputs = outputs
        self.visits = model.router.visits(sample.matrix).tocsc()
        self.total_weight = sample.weights.sum()
        self.points = self._points(np.arange(len(sample.matrix)), outputs)

    def as_leaf(self, node: int) -> Array:
        """What the node would contribute, as a leaf, to each row that reaches it."""
        return np.outer(self.visits.data[self._span(node)], self.model.tree.value[node])

    def from_children(self, node: int, contribution: Callable[[int], Array]) -> Array:
        rows = self._rows(node)
        total = np.zeros((len(rows), self.outputs.shape[1]))
        for child in self.model.tree.children(node):
            total[np.searchsorted(rows, self._rows(child))] += contribution(child)
        return total

    def swap(
        self, node: int, old: Array, new: Array, on_tie: bool, verdict: bool | None
    ) -> PruningStep:
        """Put `new` for the node's `old` contribution if the score gains, or as `verdict` says."""
        rows = self._rows(node)
        changed = self.outputs[rows] - old + new
        before, after = self._points(rows, self.outputs[rows]), self._points(rows, changed)
        rounding = 1e-12 * max(abs(before), abs(after))
        is_made = after >= before - rounding if on_tie else after > before + rounding
        is_made = is_made if verdict is None else verdict
        points = self.points + (after - before)
        step = PruningStep(
            node, self.points / self.total_weight, points / self.total_weight, bool(is_made)
        )
        if is_made:
            self.outputs[rows], self.points = changed, points
        return step

    def _points(self, rows: Array, outputs: Array) -> float:
        target = self.model.target
        return float(self.weights[rows] @ target.points(self.target[rows], target.choose(outputs)))

    def _span(self, node: int) -> slice:
        return slice(self.visits.indptr[node], self.visits.indptr[node + 1])

    def _rows(self, node: int) -> Array:
        return self.visits.indices[self._span(node)]
