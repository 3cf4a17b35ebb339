"""`TunedTreeCV`: picking the size of a tree by cross-validation."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone, is_classifier
from sklearn.model_selection import ParameterGrid
from sklearn.utils import get_tags
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from whytree._engine.jit import Array
from whytree._engine.workers import thread_map
from whytree._estimators import parameters
from whytree._estimators.base import TreeEstimator
from whytree._estimators.class_weights import weigh_classes
from whytree._estimators.cut_scoring import Cuts, QuickScore, quick_scores
from whytree._estimators.folds import make_folds
from whytree._estimators.scorers import scored_class, scorer_for, takes_weights
from whytree._estimators.tuning_grid import choose, default_alphas, default_grid
from whytree._growth.sample import Sample
from whytree._progress import progress_to, report_progress
from whytree._table.encoding import Encoded
from whytree._table.frames import as_table, take_rows
from whytree._tree.model import Model
from whytree._tree.tree import Tree
from whytree._words import notify


def _from_best(name: str) -> Any:
    return property(lambda self: getattr(self._best(), name), doc=f"The best tree's `{name}`.")


class TunedTreeCV(MetaEstimatorMixin, BaseEstimator):
    """Cross-validate a tree's leaf size, depth and `ccp_alpha` together, and keep the best.

    The table is encoded and sorted once. A tree is grown once per fold and leaf size, and all
    depths and alphas are cuts of it. For C4.5, `confidence` and `min_cases` are tuned. A lookahead
    tree is searched for anew at each depth and alpha.

    Parameters
    ----------
    estimator : a whytree tree
        Any size limit that it has is kept as a bound on the search.
    cv : int, a scikit-learn splitter, or a list of (train, test) rows
    scoring : str, callable or None
        None means accuracy, or R² for regression.
    rule : "one_se" or "best"
        "one_se" takes the tree with the fewest leaves within one standard error of the best.
    max_leaves : int or None
        A cap on the leaves of the chosen tree.
    param_grid : dict or None
        The values to try for each argument, in place of the automatic ones.
    n_jobs : int or None
        Threads. The result is the same for every value.

    Attributes
    ----------
    best_estimator_, best_params_, best_score_, best_index_
    cv_results_ : dict
        As in `GridSearchCV`, with `se_test_score`, and the `n_leaves` and `train_score` of each
        candidate when it is grown on all the rows.
    """

    __module__ = "whytree"

    def __init__(
        self,
        estimator: Any,
        cv: Any = 5,
        scoring: Any = None,
        rule: Literal["one_se", "best"] = "one_se",
        *,
        max_leaves: int | None = None,
        param_grid: Mapping[str, Sequence[Any]] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.cv = cv
        self.scoring = scoring
        self.rule = rule
        self.max_leaves = max_leaves
        self.param_grid = param_grid
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Search, and fit the chosen tree on all rows.

        Weights count in the scores too, and so does the estimator's `class_weight`.
        """
        if not isinstance(self.estimator, TreeEstimator):
            parameters.refuse("estimator", self.estimator, "a whytree tree")
        parameters.one_of("rule", self.rule, ("one_se", "best"))
        if not isinstance(self.param_grid, Mapping | None):
            parameters.refuse("param_grid", self.param_grid, "None or one dict of lists")
        max_leaves = parameters.limit("max_leaves", self.max_leaves)
        search = _Search(self, as_table(X), y, sample_weight, groups)
        results = search.run()
        self.best_index_ = choose(results, self.rule, max_leaves)
        self.cv_results_, self.n_splits_ = results, len(search.folds)
        self._scored_class = search.scored_class
        self.best_params_ = results["params"][self.best_index_]
        self.best_score_ = float(results["mean_test_score"][self.best_index_])
        self.best_estimator_ = search.estimator_at(self.best_index_, self.best_params_)
        return self

    def predict(self, X: Any) -> Array:
        return self._best().predict(X)

    @available_if(lambda self: is_classifier(self.estimator))
    def predict_proba(self, X: Any) -> Array:
        return self._best().predict_proba(X)

    @available_if(lambda self: is_classifier(self.estimator))
    def predict_log_proba(self, X: Any) -> Array:
        return self._best().predict_log_proba(X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The best tree's score by `scoring`."""
        weighting = {} if sample_weight is None else {"sample_weight": sample_weight}
        best = self._best()
        scorer = scorer_for(best, self.scoring, getattr(self, "_scored_class", None))
        return scorer(best, X, best._as_scored(y), **weighting)

    def get_metadata_routing(self) -> Any:
        """Unless told otherwise, ask for what the tree and the splitter do, like `GridSearchCV`."""
        request = super().get_metadata_routing()
        tree, splitter = map(get_routing_for_object, (self.estimator, self.cv))
        if request.fit.requests["groups"] is None:
            wanted = splitter.split.requests.get("groups") or False
            request.fit.add_request(param="groups", alias=wanted)
        for own, theirs in ((request.fit, tree.fit), (request.score, tree.score)):
            if own.requests["sample_weight"] is None:
                own.add_request(param="sample_weight", alias=theirs.requests.get("sample_weight"))
        return request

    def apply(self, X: Any) -> Array:
        return self._best().apply(X)

    def decision_path(self, X: Any) -> Any:
        return self._best().decision_path(X)

    def get_depth(self) -> int:
        return self._best().get_depth()

    def get_n_leaves(self) -> int:
        return self._best().get_n_leaves()

    classes_ = _from_best("classes_")
    n_features_in_ = _from_best("n_features_in_")
    feature_names_in_ = _from_best("feature_names_in_")
    feature_importances_ = _from_best("feature_importances_")
    tree_ = _from_best("tree_")

    def _best(self) -> Any:
        check_is_fitted(self, "best_estimator_")
        return self.best_estimator_

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        shown: Any = getattr(self, "best_estimator_", super())
        return shown._repr_mimebundle_(**options)

    def __sklearn_tags__(self) -> Any:
        return copy.deepcopy(get_tags(self.estimator))


class _Search:
    """One run of the search. Candidates are numbered by learner, then depth, then alpha."""

    def __init__(self, tuner: TunedTreeCV, table: Any, y: Any, weights: Any, groups: Any) -> None:
        self.base: TreeEstimator = clone(tuner.estimator)
        self.table, self.scoring, self.is_weighted = table, tuner.scoring, weights is not None
        self.max_leaves = tuner.max_leaves
        self.n_threads = parameters.thread_count(tuner.n_jobs)
        sample, self.target, self.classes = self.base._prepare(table, y, weights)
        self.sample = sample.shared(self.n_threads)
        # All candidates are scored at the same costs, even where the grid tries other weights.
        class_weight = getattr(self.base, "class_weight", None)
        self.score_weights = weigh_classes(sample, self.target, class_weight).weights
        self.y = sample.target if self.classes is None else self.classes[sample.target]
        is_classes = self.classes is not None
        split_on = sample.target if parameters.is_whole(tuner.cv) else self.y  # numbers are quicker
        self.folds = make_folds(tuner.cv, table, split_on, is_classes, groups)
        if not (self.scoring is None or isinstance(self.scoring, str) or callable(self.scoring)):
            parameters.refuse("scoring", self.scoring, "one score: a name, a callable or None")
        self.scored_class = scored_class(self.scoring, self.y) if is_classes else None
        self.scorer = scorer_for(self.base, self.scoring, self.scored_class)
        self.is_weighted |= class_weight is not None and takes_weights(self.scorer)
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
            self.growth["random_state"] = parameters.seed(self.base.random_state)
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
        return estimator._adopt(Model(self.sample.schema, self.target, self.classes, tree))

    def _grow(self, learner: TreeEstimator, sample: Sample) -> Tree:
        with progress_to(None):
            return learner._grow(learner._weigh(sample, self.target))

    def _cuts(self, tree: Tree) -> Cuts:
        assert self.alphas is not None
        return Cuts(tree, [parameters.limit("max_depth", d) for d in self.depths], self.alphas)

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
            return QuickScore(self.scoring or quick[0], *rows).of_cuts(cuts)
        score = self._scorer_on(test)
        return cuts.map_distinct(lambda collapsed: score(cuts.tree.cut(collapsed)))

    def _scorer_on(self, test: Array) -> Callable[[Tree], float]:
        sample, y = self.sample, self.y[test]
        # A user's own scorer may look at X. Scikit-learn's named ones only pass it on.
        is_named = isinstance(self.scoring, str)
        X = Encoded(sample.matrix[test]) if is_named else take_rows(self.table, test)
        weighting = {"sample_weight": self.score_weights[test]} if self.is_weighted else {}

        def score(tree: Tree) -> float:
            model = Model(sample.schema, self.target, self.classes, tree)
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
