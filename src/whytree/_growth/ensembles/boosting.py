"""Gradient boosting with second-order steps (Friedman 2001; Chen and Guestrin 2016)."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from whytree._growth.binary.options import GrowthOptions, scale
from whytree._growth.binned.bins import bin_sample
from whytree._growth.cart import Cart
from whytree._growth.criteria import EPSILON, RIDGE, VARIANCE
from whytree._growth.ensembles.leaf_wise import LeafWiseGrower
from whytree._growth.ensembles.newton import class_steps
from whytree._model.counting import tally_of
from whytree._model.ensemble import Ensemble, class_shares, logistic
from whytree._model.folds import hold_out
from whytree._model.learner import EnsembleLearner
from whytree._model.limits import MANY_CLASSES
from whytree._model.router import Router
from whytree._model.sample import Sample
from whytree._model.tree import Tree
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._runtime.progress import report_progress
from whytree._runtime.threads import Map, thread_map
from whytree._words import notify

_LEAST_HESSIAN = 1e-3  # in a leaf, as in LightGBM; less if the weights are under 1
# Round after round, the best subset of many categories would fit their noise. So rare ones stay
# together, and a subset pays what it would gain by chance: the squared mean of |z| per category.
_MOST_RARE_ROWS, _CHANCE_GAIN = 20, 2 / np.pi


_TREE_ARGUMENTS = (
    "max_leaf_nodes",
    "max_depth",
    "min_samples_leaf",
    "max_bins",
    "categorical_features",
)


class Boosting(EnsembleLearner):
    is_boosted = True

    learning_rate: float
    l2_regularization: float
    subsample: float
    max_features: Any
    max_bins: int
    early_stopping: bool
    validation_fraction: float
    n_iter_no_change: int

    @property
    def member(self) -> Cart:
        given = {name: self.arguments[name] for name in _TREE_ARGUMENTS}
        return Cart("DecisionTreeRegressor", {"criterion": "squared_error", **given})

    def check(self) -> None:
        super().check()
        self.limits(1)
        arguments.one_of("early_stopping", self.early_stopping, (True, False))
        arguments.number("validation_fraction", self.validation_fraction, high=0.9)
        arguments.thread_count(self.n_jobs)
        arguments.positive("learning_rate", self.learning_rate)
        arguments.number("l2_regularization", self.l2_regularization)
        arguments.bin_count(self.max_bins)
        arguments.share("subsample", self.subsample)
        arguments.column_count(self.max_features, 1)
        arguments.count("n_iter_no_change", self.n_iter_no_change)

    def grow(self, sample: Sample) -> Ensemble:
        """With rows held out, only the rounds up to their lowest loss are kept."""
        self._check_classes(sample.n_classes)
        limits, seed = (
            self.limits(sample.n_rows).for_two_branches(),
            arguments.seed(self.random_state),
        )
        options = GrowthOptions(VARIANCE, limits, seed=seed, n_threads=self.n_threads)
        with thread_map(self.n_threads) as each:
            booster = _Booster(self, sample, self._held_out(sample, seed), options, each)
            losses = [booster.validation_loss()] if self.early_stopping else []
            for n_rounds in range(1, self.n_estimators + 1):
                booster.add_round()
                report_progress(n_rounds / self.n_estimators)
                if losses:
                    losses.append(booster.validation_loss())
                    if n_rounds - np.argmin(losses) >= self.n_iter_no_change:
                        break
        if sample.n_rows < limits.min_split_size:
            notify(
                "Two leaves of min_samples_leaf={least} need more than these {n} rows, so no tree "
                "has a split. Lower it.",
                least=limits.min_leaf_size,
                n=sample.n_rows,
            )
        n_kept = max(1, int(np.argmin(losses))) if losses else self.n_estimators
        trees = tuple(booster.finish()[: n_kept * len(booster.start)])
        figures = booster.start * booster.units.target, tally_of(sample), None, tuple(losses)
        return Ensemble(sample.schema, sample.target, self, trees, *figures)

    def _check_classes(self, n_classes: int) -> None:
        if n_classes == 1:
            raise ValueError("Boosting needs two or more classes, but y has only one class.")
        if n_classes > MANY_CLASSES and (n_trees := self.n_estimators * n_classes) > self.MAX_TREES:
            raise ValueError(
                f"Boosting grows a tree for each of the {n_classes:,} classes in each round, "
                f"{n_trees:,} in all; the limit is {self.MAX_TREES:,}. Merge rare classes."
            )

    def _held_out(self, sample: Sample, seed: int) -> Array:
        is_held, present = np.zeros(len(sample.weights), bool), np.flatnonzero(sample.weights)
        if self.early_stopping:
            y = pd.Series(sample.y[present])
            is_held[present] = hold_out(y, self.validation_fraction, sample.n_classes > 0, seed)
            if not is_held.any():
                raise ValueError(
                    f"early_stopping has no rows to go by: validation_fraction is "
                    f"{self.validation_fraction} of {len(present)} samples. Raise it."
                )
        return is_held


class _Booster:
    def __init__(
        self,
        learner: Boosting,
        sample: Sample,
        is_held_out: Array,
        options: GrowthOptions,
        each: Map,
    ) -> None:
        self.learner, self.sample, self.held_out = learner, sample, np.flatnonzero(is_held_out)
        training = replace(sample, weights=np.where(is_held_out, 0.0, sample.weights))
        self.weights, self.target, self.units, settings = scale(training, options)
        self.rows = np.flatnonzero(self.weights).astype(np.uint32)
        settings = settings._replace(
            criterion=RIDGE if learner.l2_regularization else VARIANCE,
            rare_rows=float(min(options.limits.min_leaf_size, _MOST_RARE_ROWS)),
            category_cost=_CHANCE_GAIN,
            l2=float(learner.l2_regularization) / self.units.weight,
            min_leaf_weight=_LEAST_HESSIAN
            * min(1 / self.units.weight, self.weights[self.rows].mean()),
        )
        table, rate = (
            bin_sample(training, int(learner.max_bins), each),
            float(learner.learning_rate),
        )
        self.grower = LeafWiseGrower(
            sample.schema, table, options, settings, self.units, rate, each
        )
        self.trees: list[Tree] = []
        self.held_out_matrix = sample.matrix[self.held_out]
        self.n_searched = arguments.column_count(learner.max_features, len(sample.schema))
        self.rng = np.random.default_rng(options.seed)
        self.start = self._best_constant()
        self.scores = np.repeat(self.start[:, np.newaxis], len(self.weights), axis=1)

    def _best_constant(self) -> Array:
        if not self.sample.n_classes:
            return np.array([np.average(self.target, weights=self.weights)])
        shares = np.bincount(self.target, self.weights, self.sample.n_classes) / self.weights.sum()
        logs = np.log(np.maximum(shares, EPSILON))
        return np.diff(logs) if len(logs) == 2 else logs

    def add_round(self) -> None:
        rows, left_out = self._draw_rows()
        for scores in self._outputs():
            if not self.grower.grow(rows, self._draw_columns(), scores) < 1e100:
                raise ValueError(
                    "Boosting diverged. Lower learning_rate, or raise l2_regularization."
                )
        if left_out:  # whose values may lie between a node's bins, so that only a tree can tell
            trees = self.grower.take_trees()
            for scores, router in zip(self.scores, map(Router, trees), strict=True):
                for others, matrix in left_out:
                    scores[others] += router.outputs(matrix)[:, 0] / self.units.target
            self.trees += trees

    def finish(self) -> list[Tree]:
        return self.trees + self.grower.take_trees()

    def _draw_rows(self) -> tuple[Array, list[tuple[Array, Array]]]:
        """A round's rows, and the groups of the others with their values."""
        rows, share = self.rows, self.learner.subsample
        left_out = [(self.held_out, self.held_out_matrix)] if len(self.held_out) else []
        if share == 1:
            return rows, left_out
        is_drawn, n_drawn = np.zeros(len(rows), bool), max(1, round(share * len(rows)))
        is_drawn[self.rng.choice(len(rows), n_drawn, replace=False, shuffle=False)] = True
        others = rows[~is_drawn]
        return rows[is_drawn], [*left_out, (others, self.sample.matrix[others])]

    def _draw_columns(self) -> Array:
        n_columns = len(self.sample.schema)
        if self.n_searched == n_columns and self.learner.subsample == 1:  # nothing is random
            return np.arange(n_columns)
        return np.sort(self.rng.permutation(n_columns)[: self.n_searched])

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
