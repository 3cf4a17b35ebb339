"""One run of `TunedTreeCV`: growing each fold's trees, and scoring their cuts."""

from itertools import product
from typing import Any

import numpy as np
from sklearn.model_selection import ParameterGrid

from whytree._growth.fitting import finished, grow_tree
from whytree._model.folds import Division, check_scored_folds
from whytree._model.learner import TreeLearner
from whytree._model.sample import Sample
from whytree._model.tree import Tree
from whytree._model.tree_model import TreeModel
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._runtime.progress import progress_to, report_progress
from whytree._runtime.threads import thread_map
from whytree._tuning.cuts import Cuts
from whytree._tuning.grid import default_alphas, default_grid, with_automatic_values
from whytree._tuning.scorer import Scorer
from whytree._wording.findings import WhytreeError


class Search:
    """Candidates are numbered by learner, then shrinkage, then depth, then alpha."""

    def __init__(
        self, base: TreeLearner, scorer: Scorer, param_grid: Any, max_leaves: int | None
    ) -> None:
        self.base, self.max_leaves = base, max_leaves
        self.scorer, self.sample = scorer, scorer.sample
        grid = default_grid(base, self.sample, needs_alphas=max_leaves is not None)
        if param_grid is not None:
            grid = with_automatic_values(param_grid, grid)
        self.tuned = list(grid)
        alphas = grid.pop("ccp_alpha", [base.ccp_alpha])
        self.alphas = np.unique(np.array(alphas, np.float64)) if len(alphas) else None
        self.depths: list[Any] = [None]
        self.shrinkages = list(grid.pop("shrinkage", [base.shrinkage]))
        growth: dict[str, Any] = {"ccp_alpha": 0.0, "shrinkage": 0.0}
        if "random_state" in base.arguments:  # the folds must score the draws that are kept
            growth["random_state"] = arguments.seed(base.arguments["random_state"])
        if base.depth_is_a_cut:
            self.depths = list(grid.pop("max_depth", [base.max_depth]))
            growth["max_depth"] = None if None in self.depths else max(self.depths)
        if not base.alpha_is_a_cut:
            if self.alphas is None:
                self.alphas = self._default_alphas(
                    _grow(base.with_arguments(**growth), self.sample)
                )
            grid["ccp_alpha"], self.alphas = self.alphas.tolist(), np.zeros(1)
        self.settings = list(ParameterGrid(grid))
        self.learners = [base.with_arguments(**growth | setting) for setting in self.settings]
        for learner in self.learners:  # values that are fine alone may clash
            learner.check()

    def _default_alphas(self, tree: Tree) -> Array:
        return default_alphas(self.base.priced(tree), self.base.ccp_alpha, self.max_leaves)

    def run(self, folds: list[Division], n_threads: int) -> dict[str, Any]:
        n_steps = len(self.learners) * (len(folds) + 1)
        with thread_map(n_threads) as each:
            trees = list(each(lambda learner: _grow(learner, self.sample), self.learners))
            if self.alphas is None:
                self.alphas = self._default_alphas(trees[0])
            self.whole = [cuts for tree in trees for cuts in self._cuts(tree)]
            scores = []
            for fold_scores in each(self._score_fold, product(folds, self.learners)):
                scores.append(fold_scores)
                report_progress((len(self.learners) + len(scores)) / n_steps)
        return self._results(np.reshape(scores, (len(folds), -1)))

    def model_at(self, index: int, learner: TreeLearner) -> TreeModel:
        """A candidate on all the rows. `learner` has its arguments."""
        shape = len(self.whole), len(self.depths), len(self.whole[0].alphas)
        grown, depth, alpha = map(int, np.unravel_index(index, shape))
        return finished(self.whole[grown].take(depth, alpha), learner, learner.weigh(self.sample))

    def _cuts(self, tree: Tree) -> list[Cuts]:
        assert self.alphas is not None
        cuts = Cuts(tree, [arguments.limit("max_depth", d) for d in self.depths], self.alphas)
        return list(map(cuts.shrunk, self.shrinkages))

    def _score_fold(self, job: tuple[Division, TreeLearner]) -> Array:
        (train, test), learner = job
        sample = self.sample.only(train)
        if not sample.weights.any() or not self.scorer.weights[test].any():
            return self._unscored()
        try:
            tree = _grow(learner, sample)
        except WhytreeError as error:  # which all the rows passed: Poisson on zeros only, say
            self.scorer.error = error
            return self._unscored()
        return self.scorer.of_cuts(self._cuts(tree), test)

    def _unscored(self) -> Array:
        return np.full((len(self.shrinkages), *self.whole[0].n_leaves().shape), np.nan)

    def _results(self, scores: Array) -> dict[str, Any]:
        usable = scores[~np.isnan(scores).all(axis=1)]
        check_scored_folds(len(usable), len(scores), self.scorer.error)
        params = []
        alphas = self.whole[0].alphas.tolist()
        for setting, *by_cut in product(self.settings, self.shrinkages, self.depths, alphas):
            values = (
                dict(zip(("shrinkage", "max_depth", "ccp_alpha"), by_cut, strict=True)) | setting
            )
            params.append({name: values[name] for name in self.tuned})
        mean, std = usable.mean(axis=0), usable.std(axis=0)
        losses, step = np.nan_to_num(-mean, nan=np.inf), len(self.shrinkages)
        by_learner = [self.whole[at : at + step] for at in range(0, len(self.whole), step)]
        return {
            "params": params,
            **{f"param_{n}": np.array([p[n] for p in params], object) for n in self.tuned},
            **{f"split{fold}_test_score": row for fold, row in enumerate(scores)},
            "mean_test_score": mean,
            "std_test_score": std,
            "se_test_score": std / np.sqrt(max(len(usable) - 1, 1)),
            "rank_test_score": 1 + np.searchsorted(np.sort(losses), losses),
            "train_score": np.ravel(
                [self.scorer.of_cuts(each, np.arange(len(self.sample.y))) for each in by_learner]
            ),
            "n_leaves": np.ravel([cuts.n_leaves() for cuts in self.whole]),
        }


def _grow(learner: TreeLearner, sample: Sample) -> Tree:
    with progress_to(None):
        return grow_tree(learner, learner.weigh(sample))
