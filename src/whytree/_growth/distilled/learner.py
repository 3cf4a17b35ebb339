"""The learner of distilled trees: CART on a teacher's answers, held to the real rows."""

from dataclasses import replace
from typing import Any, ClassVar, Literal

import numpy as np

from whytree._engine import ENTROPY, impurities
from whytree._growth.binary.monotonic import directions_of, held_in_order
from whytree._growth.cart import Cart
from whytree._growth.distilled.teachers import is_fitted
from whytree._growth.distilled.transfer_set import TransferSet
from whytree._model.counting import count_rows
from whytree._model.design import PLAIN
from whytree._model.learner import NOT_SAVED
from whytree._model.node_scores import Deviation
from whytree._model.prefix import OPEN, Prefix
from whytree._model.router import Router
from whytree._model.sample import Sample
from whytree._model.tree import Tree
from whytree._model.tree_model import TreeModel
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._runtime.progress import progress_to
from whytree._wording.findings import WhytreeError
from whytree._wording.phrases import Message

_LEAST_LEAF_SHARE = 0.003  # of the transfer set's weight
_SPARE_LEAVES = 1.5  # times the budget, as some will turn out to have too few real rows
_TEACHER_ROWS = 300  # what our own teacher's word on a leaf is worth, beside the leaf's real rows


class Distilled(Cart):
    tuning_grid: ClassVar = {}
    merge_categories = True

    can_shrink = False
    teacher: Any = None

    @property
    def estimates_by(self) -> Literal["teacher"]:
        return "teacher"

    @property
    def takes_sparse(self) -> bool:
        return False

    @property
    def is_surrogate(self) -> bool:
        return self.teacher is not None

    @property
    def lacks_teacher(self) -> bool:
        return isinstance(self.teacher, str) and self.teacher == NOT_SAVED

    def check(self) -> None:
        super().check()
        if self.teacher is None or self.lacks_teacher:
            return
        if isinstance(self.teacher, type) or not hasattr(self.teacher, "predict"):
            arguments.refuse(
                "teacher", self.teacher, Message("None, or an estimator that can predict")
            )
        if self.class_weight is not None and is_fitted(self.teacher):
            raise WhytreeError(
                "conflicting_settings",
                "class_weight cannot sway a fitted teacher. Set a cut-off with decide.",
            )

    def transfer_set(self, sample: Sample) -> TransferSet:
        """It is kept with the sample, for any other size of tree on the same rows."""

        def prepare() -> TransferSet:
            return TransferSet.of(
                sample, self.teacher, arguments.seed(self.random_state), self.n_jobs
            )

        key = "transfer set", id(self.teacher), self.random_state, sample.weights.tobytes()
        return sample.store.get(key, prepare) if sample.store else prepare()

    def grow(self, sample: Sample, prefix: Prefix = OPEN) -> Tree:
        transfer_set, limits = self.transfer_set(sample), self.limits(sample.n_rows)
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
                "monotonic_cst": self.monotonic_cst,
                "n_jobs": self.n_jobs,
            },
        )
        merging = transfer_set.merging.keeping_apart(prefix)
        taught = merging.sample(transfer_set.as_sample).for_many_fits()

        def grown_under(top: Prefix) -> Tree:
            with progress_to(None):
                tree = merging.unmerged_tree(student.grow(taught, top))
            # A student takes each output for a target, and averages their impurities.
            impurity = tree.impurity * (len(taught.target.parts) / len(sample.target.parts))
            blank = np.zeros((len(tree), sample.target.tally_width))
            tree = replace(tree, impurity=impurity, tally=blank)
            return count_rows(tree, replace(sample, design=PLAIN))

        tree = grown_under(prefix)
        sources = _sources(tree, limits.min_leaf_size, prefix.splits_in(tree))
        if np.any((sources != np.arange(len(tree))) & ~tree.is_leaf):
            tree = grown_under(Prefix.of(tree, raised=sources))
        tree = _trimmed(tree, limits.max_leaves) if prefix is OPEN else tree
        weight = tree.weight * (sample.weights.sum() / tree.weight[0])
        value = self._estimates(tree, transfer_set)
        directions = directions_of(self.monotonic_cst, sample.schema, sample.target.n_outputs)
        if directions is not None:
            value = held_in_order(tree, value, directions)
        return replace(tree, weight=weight, value=value)

    def finish(self, model: TreeModel, sample: Sample) -> TreeModel:
        """Once the tree is pruned, its weights and impurities become those of the real rows."""
        tree, leaves = model.tree, model.router.leaves(sample.matrix)[0]
        target, outputs = sample.target, sample.target.as_outputs(sample.y)
        if self.criterion == "entropy":
            shares, weight = _means(tree, leaves, outputs, sample.weights)
            by_target = [impurities(own, ENTROPY) for own in target.split_outputs(shares)]
        else:
            centred = outputs - np.average(outputs, 0, sample.weights)
            centred /= target.output_scales(sample.y, sample.weights)
            moments, weight = _means(tree, leaves, np.c_[centred, centred**2], sample.weights)
            means, squares = np.split(moments.T, 2)
            by_target = list((squares - means**2).clip(0))
        impurity = np.mean(by_target, axis=0)
        model = replace(model, tree=replace(tree, weight=weight[:, 0].copy(), impurity=impurity))
        if self.teacher is None or (cut_off := self.transfer_set(sample).cut_off) is None:
            return model
        return model.with_cut_off(cut_off)

    def _estimates(self, tree: Tree, transfer_set: TransferSet) -> Array:
        """A user's teacher is followed as it is, since the tree may be there to explain it."""
        leaves, real = Router(tree).leaves(transfer_set.matrix)[0], transfer_set.real
        taught, _ = _means(tree, leaves, transfer_set.outputs, transfer_set.weights)
        if self.teacher is not None:
            return taught
        found, rows = _means(
            tree, leaves[: len(real.y)], real.target.as_outputs(real.y), real.weights
        )
        return taught + rows / (rows + _TEACHER_ROWS) * (found - taught)

    def deviation(self, tree: Tree, node: int, n_columns: int) -> Deviation:
        return Deviation.TAUGHT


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
