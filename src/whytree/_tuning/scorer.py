"""Scoring the cuts of a tree on some rows, by whichever score was asked for."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from whytree._model.learner import TreeLearner
from whytree._model.sample import Sample
from whytree._model.tree import Tree
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._table.encoding import Encoded
from whytree._table.frames import Table, take_rows
from whytree._tuning.cost_score import CostScore
from whytree._tuning.cuts import Cuts
from whytree._tuning.quick_score import QuickScore
from whytree._tuning.sklearn_scorers import scored_class, scorer_for, takes_weights
from whytree._wording.phrases import Message


class Scorer:
    """Scikit-learn's scorers call an estimator, so `as_estimator` makes one of each cut."""

    def __init__(
        self,
        scoring: Any,
        learner: TreeLearner,
        table: Table,
        sample: Sample,
        as_estimator: Callable[[Tree], Any],
    ) -> None:
        if not (scoring is None or isinstance(scoring, str | CostScore) or callable(scoring)):
            arguments.refuse("scoring", scoring, Message("one score: a name, a callable or None"))
        self.table, self.sample, self.as_estimator = table, sample, as_estimator
        self.y = sample.target.decode_all(sample.y)
        self.scoring = sample.target.quick_scores[0] if scoring is None else scoring
        self.scored_class = scored_class(scoring, self.y) if sample.target.categories else None
        named = "accuracy" if isinstance(scoring, CostScore) else self.scoring
        self.scorer = scorer_for(None, named, self.scored_class)
        # All candidates are scored at the same costs, even where the grid tries other weights.
        self.weights = sample.with_class_weights(learner.class_weight).weights
        self.is_class_weighted = learner.class_weight is not None and takes_weights(self.scorer)
        design = sample.design
        self.is_weighted = self.is_class_weighted or not (design.weights is design.exposure is None)
        # Why the last fold that had no score had none.
        self.error: Message | str = Message("every score is NaN, as when a class has too few rows.")

    def of_cuts(self, alike: list[Cuts], rows: Array) -> Array:
        """[tree, depth, alpha], for trees that differ only in their estimates."""
        matrix, weights = self.sample.matrix[rows], self.weights[rows]
        target, codes = self.sample.target, self.sample.y[rows]
        if isinstance(self.scoring, CostScore):
            costs = weights * self.scoring.of_errors(target, codes)
            right = QuickScore(
                "accuracy", self.scoring.deciding(target).choose, matrix, codes, costs
            )
            return (right.of_cuts(alike) - 1) * (costs.sum() / weights.sum())
        if self.scoring in target.quick_scores and target.is_several:
            return self._of_several(alike, matrix, codes, weights)
        if self.scoring in target.quick_scores:
            return QuickScore(self.scoring, target.choose, matrix, codes, weights).of_cuts(alike)
        # A user's own scorer may look at X. Scikit-learn's named ones only pass it on.
        X = Encoded(matrix) if isinstance(self.scoring, str) else take_rows(self.table, rows)
        y, weighting = self.y[rows], {"sample_weight": weights} if self.is_weighted else {}

        def score(tree: Tree, collapsed: Array) -> float:
            try:
                return self.scorer(self.as_estimator(tree.cut(collapsed)), X, y, **weighting)
            except ValueError as error:  # scikit-learn's, as for a class that this fold lacks
                self.error = str(error)
                return np.nan

        return np.array([cuts.map_distinct(partial(score, cuts.tree)) for cuts in alike])

    def _of_several(self, alike: list[Cuts], matrix: Array, codes: Array, weights: Array) -> Array:
        """The mean of the targets' scores."""
        target, scores = self.sample.target, []
        by_target = zip(*(target.split_tree(cuts.tree) for cuts in alike), strict=True)
        for part, y, trees in zip(target.parts, codes.T, by_target, strict=True):
            own = [cuts.with_tree(tree) for cuts, tree in zip(alike, trees, strict=True)]
            scores.append(QuickScore(self.scoring, part.choose, matrix, y, weights).of_cuts(own))
        return np.mean(scores, axis=0)
