"""Gradient boosting with second-order steps (Friedman 2001; Chen and Guestrin 2016)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from whytree._growth.binary.options import GrowthOptions, scale
from whytree._growth.binned.bins import bin_sample
from whytree._growth.criteria import EPSILON, RIDGE, VARIANCE
from whytree._growth.ensembles.leaf_wise import LeafWiseGrower
from whytree._growth.ensembles.newton import class_steps
from whytree._growth.sample import Sample
from whytree._model.ensemble import class_shares, logistic
from whytree._model.router import Router
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._runtime.progress import report_progress
from whytree._runtime.threads import Map, thread_map

_LEAST_HESSIAN = 1e-3  # in a leaf, as in LightGBM; less if the weights are under 1
# Round after round, the best subset of many categories would fit their noise. So rare ones stay
# together, and a subset pays what it would gain by chance: the squared mean of |z| per category.
_MOST_RARE_ROWS, _CHANCE_GAIN = 20, 2 / np.pi


@dataclass(frozen=True)
class BoostingOptions:
    tree: GrowthOptions  # its limits, and the seed and threads of the whole
    n_rounds: int
    learning_rate: float
    l2: float
    max_bins: int
    row_share: float
    n_drawn_columns: int
    patience: int  # rounds without a better validation loss


class Boosted(NamedTuple):
    start: Array  # each output's score before any tree
    trees: list[Tree]  # round by round, one for each output
    validation_losses: list[float]  # before any round, and after each that was run


def grow_boosted(sample: Sample, is_held_out: Array, options: BoostingOptions) -> Boosted:
    """With rows held out, only the rounds up to their lowest loss are kept."""
    with thread_map(options.tree.n_threads) as each:
        booster = _Booster(sample, is_held_out, options, each)
        rounds: list[list[Tree]] = []
        losses = [booster.validation_loss()] if is_held_out.any() else []
        while len(rounds) < options.n_rounds:
            rounds.append(booster.add_round())
            report_progress(len(rounds) / options.n_rounds)
            if losses:
                losses.append(booster.validation_loss())
                if len(rounds) - np.argmin(losses) >= options.patience:
                    break
    n_kept = max(1, int(np.argmin(losses))) if losses else len(rounds)
    trees = [tree for members in rounds[:n_kept] for tree in members]
    return Boosted(booster.start * booster.units.target, trees, losses)


class _Booster:
    def __init__(
        self, sample: Sample, is_held_out: Array, options: BoostingOptions, each: Map
    ) -> None:
        self.sample, self.options, self.held_out = sample, options, np.flatnonzero(is_held_out)
        training = replace(sample, weights=np.where(is_held_out, 0.0, sample.weights))
        self.weights, self.target, self.units, settings = scale(training, options.tree)
        self.rows = np.flatnonzero(self.weights)
        settings = settings._replace(
            criterion=RIDGE if options.l2 else VARIANCE,
            rare_rows=float(min(options.tree.min_leaf_rows, _MOST_RARE_ROWS)),
            category_cost=_CHANCE_GAIN,
            l2=options.l2 / self.units.weight,
            min_leaf_weight=_LEAST_HESSIAN
            * min(1 / self.units.weight, self.weights[self.rows].mean()),
        )
        table = bin_sample(training, options.max_bins, each)
        self.grower = LeafWiseGrower(sample.schema, table, options.tree, settings, self.units)
        self.rng = np.random.default_rng(options.tree.seed)
        self.start = self._best_constant()
        self.scores = np.repeat(self.start[:, np.newaxis], len(self.weights), axis=1)

    def _best_constant(self) -> Array:
        if not self.sample.n_classes:
            return np.array([np.average(self.target, weights=self.weights)])
        shares = np.bincount(self.target, self.weights, self.sample.n_classes) / self.weights.sum()
        logs = np.log(np.maximum(shares, EPSILON))
        return np.diff(logs) if len(logs) == 2 else logs

    def add_round(self) -> list[Tree]:
        options, rows, others = self.options, self.rows, self.held_out
        if options.row_share < 1:
            is_drawn = np.zeros(len(rows), bool)
            n_drawn = max(1, round(options.row_share * len(rows)))
            is_drawn[self.rng.choice(len(rows), n_drawn, replace=False, shuffle=False)] = True
            rows, others = rows[is_drawn], np.append(others, rows[~is_drawn])
        other_rows, n_columns, trees = self.sample.matrix[others], len(self.sample.schema), []
        for scores in self._outputs():
            columns = np.sort(self.rng.permutation(n_columns)[: options.n_drawn_columns])
            trees.append(self.grower.grow(rows, columns, options.learning_rate, scores))
            if len(others):
                scores[others] += Router(trees[-1]).outputs(other_rows)[:, 0] / self.units.target
        if not max(abs(tree.value).max() for tree in trees) / self.units.target < 1e100:
            raise ValueError("Boosting diverged. Lower learning_rate, or raise l2_regularization.")
        return trees

    def _outputs(self) -> Iterator[Array]:
        """Each output's scores in turn, once the grower has its steps from before the round."""
        n_classes, pairs = self.sample.n_classes, self.grower.pairs
        if not n_classes:
            pairs[:, 0], pairs[:, 1] = self.weights, self.target - self.scores[0]
            yield self.scores[0]
        elif n_classes == 2:
            class_steps(logistic(self.scores[0]), self.target, 1, self.weights, 1.0, pairs)
            yield self.scores[0]
        else:
            # All classes step at once, which this factor makes up for (Friedman 2001, section 4.6).
            factor = n_classes / (n_classes - 1)
            by_class = np.ascontiguousarray(class_shares(self.scores.T, n_classes).T)
            for label, shares in enumerate(by_class):
                class_steps(shares, self.target, label, self.weights, factor, pairs)
                yield self.scores[label]

    def validation_loss(self) -> float:
        """The log loss in nats, or the mean squared error."""
        scores, target = self.scores[:, self.held_out].T, self.target[self.held_out]
        if self.sample.n_classes:
            shares = class_shares(scores, self.sample.n_classes)[np.arange(len(target)), target]
            losses = -np.log(np.maximum(shares, EPSILON))
        else:
            losses = ((scores[:, 0] - target) * self.units.target) ** 2
        return float(np.average(losses, weights=self.sample.weights[self.held_out]))
