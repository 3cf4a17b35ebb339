"""One run of `TunedTreeCV`: growing each fold's trees, and scoring their cuts."""

import copy
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from whytree._estimators.base import TreeEstimator
from whytree._growth.class_weights import weigh_classes
from whytree._growth.sample import Sample
from whytree._model.folds import make_folds
from whytree._model.model import TreeModel
from whytree._model.tree import Tree
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._runtime.progress import progress_to, report_progress
from whytree._runtime.threads import thread_map
from whytree._table.encoding import Encoded
from whytree._table.frames import take_rows
from whytree._tuning.cuts import Cuts, QuickScore, quick_scores
from whytree._tuning.grid import default_alphas, default_grid
from whytree._tuning.scorers import scored_class, scorer_for, takes_weights
from whytree._words import notify

if TYPE_CHECKING:
    from whytree._estimators.tuning import TunedTreeCV


class Search:
    """One run of the search. Candidates are numbered by learner, then depth, then alpha."""

    def __init__(self, tuner: "TunedTreeCV", table: Any, y: Any, weights: Any, groups: Any) -> None:
        self.base: TreeEstimator = clone(tuner.estimator)
        self.table, self.scoring, self.is_weighted = table, tuner.scoring, weights is not None
        self.max_leaves = tuner.max_leaves
        self.n_threads = arguments.thread_count(tuner.n_jobs)
        sample, self.target = self.base._prepare(table, y, weights)
        self.sample = sample.shared(self.n_threads)
        # All candidates are scored at the same costs, even where the grid tries other weights.
        class_weight = getattr(self.base, "class_weight", None)
        self.score_weights = weigh_classes(sample, self.target, class_weight).weights
        self.y = self.target.decode_all(sample.target)
        is_classes = self.target.is_classes
        split_on = sample.target if arguments.is_whole(tuner.cv) else self.y  # numbers are quicker
        self.folds = make_folds(tuner.cv, table, split_on, is_classes, groups)
        if not (self.scoring is None or isinstance(self.scoring, str) or callable(self.scoring)):
            arguments.refuse("scoring", self.scoring, "one score: a name, a callable or None")
        self.scored_class = scored_class(self.scoring, self.y) if is_classes else None
        self.scorer = scorer_for(self.base, self.scoring, self.scored_class)
        self.is_class_weighted = class_weight is not None and takes_weights(self.scorer)
        self.is_weighted |= self.is_class_weighted
        self.scoring_error = "every score is NaN, as when a class has too few rows."

        is_automatic = tuner.param_grid is None
        grid: dict[str, Any] = dict(tuner.param_grid or {})
        if is_automatic:
            grid = default_grid(self.base, sample, needs_alphas=tuner.max_leaves is not None)
        else:
            for name, values in grid.items():
                for setting in ParameterGrid({name: values}):
                    clone(self.base).set_params(**setting)._check_parameters()
        self.tuned = list(grid)
        alphas = grid.pop("ccp_alpha", [self.base.ccp_alpha])
        self.alphas = np.unique(np.array(alphas, np.float64)) if len(alphas) else None
        self.depths: list[Any] = [None]
        self.growth: dict[str, Any] = {"ccp_alpha": 0.0}
        if hasattr(self.base, "random_state"):  # the folds must score the draws that are kept
            self.growth["random_state"] = arguments.seed(self.base.random_state)
        if self.base._depth_is_a_cut:
            self.depths = list(grid.pop("max_depth", [self.base.max_depth]))
            self.growth["max_depth"] = None if None in self.depths else max(self.depths)
        if not self.base._alpha_is_a_cut:
            if self.alphas is None:
                self.alphas = self._default_alphas(self._grow(self._learner({}), self.sample))
            grid["ccp_alpha"], self.alphas = self.alphas.tolist(), np.zeros(1)
        self.settings = list(ParameterGrid(grid))
        self.learners = [self._learner(setting) for setting in self.settings]

    def _learner(self, setting: dict[str, Any]) -> TreeEstimator:
        return clone(self.base).set_params(**self.growth | setting)

    def _default_alphas(self, tree: Tree) -> Array:
        return default_alphas(self.base._priced(tree), self.base.ccp_alpha, self.max_leaves)

    def run(self) -> dict[str, Any]:
        n_steps = len(self.learners) * (len(self.folds) + 1)
        with thread_map(self.n_threads) as each:
            trees = list(each(lambda learner: self._grow(learner, self.sample), self.learners))
            if self.alphas is None:
                self.alphas = self._default_alphas(trees[0])
            self.whole = [self._cuts(tree) for tree in trees]
            scores = []
            for fold_scores in each(self._score_fold, product(self.folds, self.learners)):
                scores.append(fold_scores)
                report_progress((len(self.learners) + len(scores)) / n_steps)
        return self._results(np.reshape(scores, (len(self.folds), -1)))

    def estimator_at(self, index: int, params: dict[str, Any]) -> TreeEstimator:
        shape = len(self.learners), len(self.depths), len(self.whole[0].alphas)
        learner, depth, alpha = map(int, np.unravel_index(index, shape))
        estimator = clone(self.base).set_params(**params)
        weighed = estimator._weigh(self.sample, self.target)
        tree = estimator._count(self.whole[learner].take(depth, alpha), weighed)
        return estimator._adopt(TreeModel(self.sample.schema, self.target, tree))

    def _grow(self, learner: TreeEstimator, sample: Sample) -> Tree:
        with progress_to(None):
            return learner._grow(learner._weigh(sample, self.target))

    def _cuts(self, tree: Tree) -> Cuts:
        assert self.alphas is not None
        return Cuts(tree, [arguments.limit("max_depth", d) for d in self.depths], self.alphas)

    def _score_fold(self, job: tuple[tuple[Array, Array], TreeEstimator]) -> Array:
        (train, test), learner = job
        sample = self.sample
        weights = sample.weights * np.bincount(train, minlength=len(sample.weights))
        if not weights.any() or not self.score_weights[test].any():
            return self._unscored()
        try:
            tree = self._grow(learner, replace(sample, weights=weights))
        except ValueError as error:  # which all the rows passed: Poisson on a fold of zeros, say
            self.scoring_error = str(error)
            return self._unscored()
        return self._score(self._cuts(tree), test)

    def _unscored(self) -> Array:
        return np.full(self.whole[0].n_leaves().shape, np.nan)

    def _score(self, cuts: Cuts, test: Array) -> Array:
        sample = self.sample
        quick = quick_scores(sample.n_classes)
        if self.scoring is None or self.scoring in quick:
            rows = sample.matrix[test], sample.target[test], self.score_weights[test]
            return QuickScore(self.scoring or quick[0], self.target.choose, *rows).of_cuts(cuts)
        score = self._scorer_on(test)
        return cuts.map_distinct(lambda collapsed: score(cuts.tree.cut(collapsed)))

    def _scorer_on(self, test: Array) -> Callable[[Tree], float]:
        sample, y = self.sample, self.y[test]
        # A user's own scorer may look at X. Scikit-learn's named ones only pass it on.
        is_named = isinstance(self.scoring, str)
        X = Encoded(sample.matrix[test]) if is_named else take_rows(self.table, test)
        weighting = {"sample_weight": self.score_weights[test]} if self.is_weighted else {}

        def score(tree: Tree) -> float:
            model = TreeModel(sample.schema, self.target, tree)
            try:
                return self.scorer(copy.copy(self.base)._adopt(model), X, y, **weighting)
            except ValueError as error:  # such as a class that this fold lacks
                self.scoring_error = str(error)
                return np.nan

        return score

    def _results(self, scores: Array) -> dict[str, Any]:
        usable = scores[~np.isnan(scores).all(axis=1)]
        if not len(usable):
            raise ValueError(f"No fold could be scored: {self.scoring_error}")
        if len(usable) < len(scores):
            notify(
                "{n} of the {folds} folds could not be scored, as when a class is too rare, "
                "and were left out.",
                n=len(scores) - len(usable),
                folds=len(scores),
            )
        params = []
        alphas = self.whole[0].alphas.tolist()
        for setting, depth, alpha in product(self.settings, self.depths, alphas):
            values = {"max_depth": depth, "ccp_alpha": alpha, **setting}
            params.append({name: values[name] for name in self.tuned})
        mean, std = usable.mean(axis=0), usable.std(axis=0)
        losses = np.nan_to_num(-mean, nan=np.inf)
        return {
            "params": params,
            **{f"param_{n}": np.array([p[n] for p in params], object) for n in self.tuned},
            **{f"split{fold}_test_score": row for fold, row in enumerate(scores)},
            "mean_test_score": mean,
            "std_test_score": std,
            "se_test_score": std / np.sqrt(max(len(usable) - 1, 1)),
            "rank_test_score": 1 + np.searchsorted(np.sort(losses), losses),
            "train_score": np.ravel(
                [self._score(cuts, np.arange(len(self.y))) for cuts in self.whole]
            ),
            "n_leaves": np.ravel([cuts.n_leaves() for cuts in self.whole]),
        }
