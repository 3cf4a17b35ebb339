"""The rounds of boosting on one table."""

from functools import partial
from typing import Any

import numpy as np

from whytree._engine import RIDGE, VARIANCE, Team
from whytree._growth.binary.options import GrowthOptions, Units, scale
from whytree._growth.binned.bins import bin_sample
from whytree._growth.ensembles.leaf_wise import LeafWiseGrower
from whytree._growth.ensembles.losses import Loss, quantile_of
from whytree._growth.sparse.bins import bin_sparse
from whytree._model.router import Router
from whytree._model.sample import Sample
from whytree._model.tree import Tree
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._runtime.threads import thread_map
from whytree._table.sparse import SparseMatrix
from whytree._wording.findings import WhytreeError

_LEAST_HESSIAN = 1e-3  # in a leaf, as in LightGBM; less if the weights are under 1
# Round after round, the best subset of many categories would fit their noise. So rare ones stay
# together, and a subset pays what it would gain by chance: the squared mean of |z| per category.
_MOST_RARE_ROWS, _CHANCE_GAIN = 20, 2 / np.pi


class Booster:
    """Its `scores` are in the target's scaled units, but those of validation in the user's."""

    def __init__(
        self,
        learner: Any,
        loss: Loss,
        sample: Sample,
        validation: Sample | None,
        options: GrowthOptions,
        team: Team,
    ) -> None:
        self.learner, self.loss, self.sample, self.validation = learner, loss, sample, validation
        self.weights, self.target, units, settings = scale(sample, options)
        self.unit, self.is_weighted = units.target, settings.weighted
        if learner.predicts_logs:  # which a unit only shifts, though it scales the hessians
            units = Units(units.weight * self.unit ** (2 - learner.deviance_power), 1.0, 1.0)
        self.units, self.rows = units, np.flatnonzero(self.weights).astype(np.uint32)
        usual_hessian = self.weights[self.rows].mean()
        settings = settings._replace(
            criterion=RIDGE if learner.l2_regularization else VARIANCE,
            rare_rows=float(min(options.limits.min_leaf_size, _MOST_RARE_ROWS)),
            category_cost=_CHANCE_GAIN,
            l2=float(learner.l2_regularization) / units.weight,
            min_leaf_weight=_LEAST_HESSIAN * min(1 / units.weight, usual_hessian),
        )
        if isinstance(sample.matrix, SparseMatrix):
            limits = int(learner.max_bins), options.limits.min_leaf_size
            table = bin_sparse(sample.matrix, sample.weights, *limits)
        else:
            with thread_map(team.size) as each:
                table = bin_sample(sample, int(learner.max_bins), each)
        self.team, rate = team, float(learner.learning_rate)
        self.grower = LeafWiseGrower(
            sample.schema, table, len(sample.y), options, settings, units, rate, loss.max_step, team
        )
        self.trees: list[Tree] = []
        self.n_searched = arguments.column_count(learner.max_features, len(sample.schema))
        self.rng = np.random.default_rng(options.seed)
        self.start = loss.start(self.target, self.weights)
        self.scores = np.repeat(self.start[:, np.newaxis], len(self.weights), axis=1)
        n_checked = len(validation.y) if validation else 0
        self.checked = np.repeat(self.unscaled(self.start)[:, np.newaxis], n_checked, axis=1)

    def unscaled(self, scores: Array) -> Array:
        return scores + np.log(self.unit) if self.learner.predicts_logs else scores * self.unit

    def add_round(self) -> None:
        rows, others = self._draw_rows()
        known = self.scores, self.target, self.weights
        for scores in self.loss.steps(*known, self.grower.pairs, self.team):
            leaf_value = None
            if self.loss.quantile is not None:
                leaf_value = partial(self._quantile, self.target - scores, self.loss.quantile)
            largest = self.grower.grow(rows, self._draw_columns(), scores, leaf_value)
            if not largest < 1e100 or (self.learner.predicts_logs and scores.max() > 300):
                raise WhytreeError(
                    "boosting_diverged",
                    "Boosting diverged. Lower learning_rate, or raise l2_regularization.",
                )
        # The values of any other rows may lie between a node's bins, so only a tree can tell.
        if self.validation or len(others):
            trees, matrix = self.grower.take_trees(), self.sample.matrix[others]
            for output, router in enumerate(map(Router, trees)):
                self.scores[output, others] += router.outputs(matrix)[:, 0] / self.units.target
                if self.validation:
                    self.checked[output] += router.outputs(self.validation.matrix)[:, 0]
            self.trees += trees

    def _quantile(self, residuals: Array, quantile: float, rows: Array) -> float:
        weights = self.weights.take(rows) if self.is_weighted else None
        return quantile_of(residuals.take(rows), weights, quantile)

    def finish(self) -> list[Tree]:
        return self.trees + self.grower.take_trees()

    def _draw_rows(self) -> tuple[Array, Array]:
        """A round's rows, and the others."""
        rows, share = self.rows, self.learner.subsample
        if share == 1:
            return rows, rows[:0]
        is_drawn, n_drawn = np.zeros(len(rows), bool), max(1, round(share * len(rows)))
        is_drawn[self.rng.choice(len(rows), n_drawn, replace=False, shuffle=False)] = True
        return rows[is_drawn], rows[~is_drawn]

    def _draw_columns(self) -> Array:
        n_columns = len(self.sample.schema)
        if self.n_searched == n_columns and self.learner.subsample == 1:  # nothing is random
            return np.arange(n_columns)
        return np.sort(self.rng.permutation(n_columns)[: self.n_searched])

    def validation_loss(self) -> float:
        assert self.validation is not None
        losses = self.loss.of_rows(self.checked, self.validation.y)
        return float(np.average(losses, weights=self.validation.weights))
