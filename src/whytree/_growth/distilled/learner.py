"""The learner of distilled trees: CART on a teacher's lesson, held to the real rows."""

from dataclasses import replace
from typing import Any, ClassVar, Literal

import numpy as np

from whytree._growth.cart import Cart
from whytree._growth.distilled.lesson import Lesson
from whytree._growth.distilled.teachers import is_fitted
from whytree._model.counting import count_rows
from whytree._model.node_scores import Departure
from whytree._model.prefix import OPEN, Prefix
from whytree._model.router import Router
from whytree._model.sample import Sample
from whytree._model.tree import Tree
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._runtime.progress import progress_to

_LEAST_LEAF_SHARE = 0.003  # of the lesson's weight
_SPARE_LEAVES = 1.5  # times the budget, as some will turn out to have too few real rows
_TEACHER_ROWS = 300  # what our own teacher's word on a leaf is worth, beside the leaf's real rows


class Distilled(Cart):
    tuning_grid: ClassVar = {}

    teacher: Any

    def __init__(self, name: str, given: Any) -> None:
        super().__init__(name, given)
        self.criterion = "entropy" if self.is_classes else "squared_error"

    @property
    def estimates_by(self) -> Literal["teacher"]:
        return "teacher"

    def check(self) -> None:
        super().check()
        if self.teacher is None:
            return
        if isinstance(self.teacher, type) or not hasattr(self.teacher, "predict"):
            arguments.refuse("teacher", self.teacher, "None, or an estimator that can predict")
        if self.class_weight is not None and is_fitted(self.teacher):
            raise ValueError(
                "class_weight cannot sway a fitted teacher. Set a cut-off with decide."
            )

    def lesson(self, sample: Sample) -> Lesson:
        """It is kept with the sample, for any other size of tree on the same rows."""

        def prepare() -> Lesson:
            return Lesson.of(sample, self.teacher, arguments.seed(self.random_state), self.n_jobs)

        key = "lesson", id(self.teacher), self.random_state, sample.weights.tobytes()
        return sample.store.get(key, prepare) if sample.store else prepare()

    def grow(self, sample: Sample, prefix: Prefix = OPEN) -> Tree:
        lesson, limits = self.lesson(sample), self.limits(sample.n_rows)
        n_leaves = self.max_leaf_nodes and round(_SPARE_LEAVES * self.max_leaf_nodes)
        share = min(0.5, max(_LEAST_LEAF_SHARE, limits.min_leaf_size / sample.n_rows / 2))
        student = Cart(
            self.name,
            {
                "criterion": self.criterion,
                "max_depth": self.max_depth,
                "max_leaf_nodes": n_leaves if prefix is OPEN else self.max_leaf_nodes,
                "min_samples_leaf": 1,
                "min_weight_fraction_leaf": share,
                "n_jobs": self.n_jobs,
            },
        )
        with progress_to(None):
            tree = count_rows(student.grow(lesson.as_sample, prefix), sample)
            sources = _sources(tree, limits.min_leaf_size, prefix.splits_in(tree))
            if np.any((sources != np.arange(len(tree))) & ~tree.is_leaf):
                held = Prefix.of(tree, raised=sources)
                tree = count_rows(student.grow(lesson.as_sample, held), sample)
        tree = _trimmed(tree, limits.max_leaves) if prefix is OPEN else tree
        weight = tree.weight * (sample.weights.sum() / tree.weight[0])
        return replace(tree, weight=weight, value=self._estimates(tree, lesson))

    def _estimates(self, tree: Tree, lesson: Lesson) -> Array:
        """A user's teacher is followed as it is, since the tree may be there to explain it."""
        leaves, real = Router(tree).leaves(lesson.matrix)[0], lesson.real
        taught, _ = _means(tree, leaves, lesson.outputs, lesson.weights)
        if self.teacher is not None:
            return taught
        truths = real.y[:, np.newaxis]
        truths = truths == np.arange(real.n_classes) if real.n_classes else truths
        found, rows = _means(tree, leaves[: len(truths)], truths, real.weights)
        return taught + rows / (rows + _TEACHER_ROWS) * (found - taught)

    def departure(self, tree: Tree, node: int, n_columns: int) -> Departure:
        return Departure.TAUGHT


def _means(tree: Tree, leaves: Array, values: Array, weights: Array) -> tuple[Array, Array]:
    """[node, output]: the rows' mean, or 0 without any; and [node, 0]: their weight."""
    sums = [np.bincount(leaves, weights * each, len(tree)) for each in (1.0, *values.T)]
    totals = tree.sum_subtrees(np.column_stack(sums))
    return totals[:, 1:] / np.where(totals[:, :1] > 0, totals[:, :1], 1), totals[:, :1]


def _sources(tree: Tree, fewest_rows: float, is_given: Array) -> Array:
    """For `Prefix.of`: a split with too few real rows on one side gives way to its other side."""
    sources = np.where(tree.is_leaf, -1, np.arange(len(tree)))
    for node in tree.splits_by_depth(deepest_first=True).tolist():
        smaller, larger = sorted(tree.children(node), key=tree.rows.__getitem__)
        if tree.rows[smaller] < fewest_rows and not is_given[node]:
            sources[node] = sources[larger]
    return sources


def _trimmed(tree: Tree, most_leaves: float) -> Tree:
    """Undo the least useful last splits until the budget is met, and all that gain nothing."""
    is_leaf, n_leaves = tree.is_leaf.copy(), tree.n_leaves
    while n_leaves > 1:
        is_last = ~is_leaf & (tree.sum_children(is_leaf) == 2)
        weakest = np.where(is_last, tree.gain, np.inf).argmin()
        if n_leaves <= most_leaves and tree.gain[weakest] > 0:
            break
        is_leaf[weakest], n_leaves = True, n_leaves - 1
    return tree.cut(is_leaf)
