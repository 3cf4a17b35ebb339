"""`TunedTreeCV`: picking the size of a tree by cross-validation."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, Self

from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone, is_classifier
from sklearn.model_selection import ParameterGrid
from sklearn.utils import get_tags
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from whytree._estimators.tree_estimator import TreeEstimator
from whytree._estimators.unwrap import model_of
from whytree._model.cut_off import CutOff, CutOffGoal
from whytree._model.folds import sklearn_folds
from whytree._model.given_rows import with_exposure
from whytree._model.tree import Tree
from whytree._model.tree_model import TreeModel
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._table.frames import as_table
from whytree._tuning.cut_offs import threshold_of
from whytree._tuning.grid import choose, is_auto
from whytree._tuning.scorer import Scorer
from whytree._tuning.search import Search
from whytree._tuning.sklearn_scorers import scorer_for
from whytree._wording.docstrings import documented
from whytree._wording.phrases import Message


def _from_best(name: str) -> Any:
    return property(lambda self: getattr(self._best(), name), doc=f"The best tree's `{name}`.")


@documented
class TunedTreeCV(MetaEstimatorMixin, BaseEstimator):
    """Chooses a tree's leaf size, depth and `ccp_alpha` together, by cross-validation.

    For C4.5 it tunes `confidence` and `min_cases` instead, and for a conditional tree or CHAID the
    significance level. For a lookahead or distilled tree it leaves the leaf size alone. Once
    fitted, it predicts as the chosen tree does.

    Parameters
    ----------
    estimator : whytree tree
        Any size limit that it has bounds the search.
    cv : int, scikit-learn splitter, or list of (train, test) rows
        The folds. One that cannot be scored, as when a class is too rare, is left out with a
        warning.
    scoring : str, callable or None
        A scikit-learn scorer. None means accuracy, R², or the Poisson deviance with an exposure;
        for survival, R² of the log-rank scores. A score of one class, such as "recall", takes the
        class 1, or else the rarer.
    rule : {"one_se", "best"}
        "one_se" takes the tree with the fewest leaves within one standard error of the best.
    max_leaves : int or None
        The most leaves of the chosen tree.
    param_grid : dict or None
        The values to try for each argument, in place of the automatic ones. The value "auto" means
        those, or for `shrinkage` a usual range.

    Attributes
    ----------
    best_estimator_ : estimator
        The chosen tree, fitted on all rows.
    best_params_ : dict
        Its settings.
    best_score_ : float
        Its mean score over the folds.
    best_index_ : int
        Its position in `cv_results_`.
    cv_results_ : dict
        As in `GridSearchCV`, with `se_test_score`, and the `n_leaves` and `train_score` of each
        candidate when it is grown on all rows.

    Notes
    -----
    The table is encoded and sorted once, and a tree is grown once for each fold and leaf size.
    Every depth, alpha and shrinkage is read from that tree, with the scores of a plain refit. C4.5
    and lookahead trees are grown for each candidate, since a smaller one is not part of a larger.

    Sample weights and the tree's `class_weight` count in the scores, unless your own scorer takes
    no `sample_weight`. With metadata routing, `fit` asks for what the tree and the splitter ask
    for.

    Examples
    --------
    >>> import whytree
    >>> X, y = {"x": range(100)}, [x >= 30 for x in range(100)]
    >>> whytree.TunedTreeCV(whytree.DecisionTreeClassifier()).fit(X, y).get_n_leaves()
    2
    """

    __module__ = "whytree"
    # Set by `fit`. These are for a search that was pickled before it had them.
    _scored_class: Any = None
    _is_class_weighted = False

    def __init__(
        self,
        estimator: Any,
        cv: Any = 5,
        scoring: Any = None,
        rule: Literal["one_se", "best"] = "one_se",
        *,
        max_leaves: int | None = None,
        param_grid: Mapping[str, Sequence[Any] | str] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.cv = cv
        self.scoring = scoring
        self.rule = rule
        self.max_leaves = max_leaves
        self.param_grid = param_grid
        self.n_jobs = n_jobs

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, *, exposure: Any = None
    ) -> Self:
        """Search, and fit the chosen tree on all rows.

        Returns
        -------
        self
        """
        if not isinstance(self.estimator, TreeEstimator):
            arguments.refuse("estimator", self.estimator, Message("a whytree tree"))
        arguments.one_of("rule", self.rule, ("one_se", "best"))
        if not isinstance(self.param_grid, Mapping | None):
            arguments.refuse("param_grid", self.param_grid, Message("None or one dict of lists"))
        max_leaves = arguments.limit("max_leaves", self.max_leaves)
        base, table = clone(self.estimator), as_table(X)
        learner, n_threads = base._learner(), arguments.thread_count(self.n_jobs)
        sample = learner.prepare(
            table, y, with_exposure(sample_weight, y, exposure)
        ).for_many_fits()
        for name, values in (self.param_grid or {}).items():
            values = [getattr(base, name, None)] if is_auto(values) else values
            for setting in ParameterGrid({name: values}):
                clone(base).set_params(**setting)._learner().check()

        if base._decision is not None:  # so that the candidates are scored by it
            positive, *goal = base._decision
            if (threshold := threshold_of(CutOffGoal(*goal))) is not None:
                cut_off = CutOff(sample.target.index_of(positive), threshold)
                sample = replace(sample, target=replace(sample.target, cut_off=cut_off))

        def as_estimator(tree: Tree) -> TreeEstimator:
            return copy.copy(base)._adopt(TreeModel(sample.schema, sample.target, learner, tree))

        scorer = Scorer(self.scoring, learner, table, sample, as_estimator)
        split_on = sample.y if arguments.is_whole(self.cv) else scorer.y  # numbers are quicker
        folds = sklearn_folds(self.cv, table, split_on, type(sample.target), groups)
        search = Search(learner, scorer, self.param_grid, self.max_leaves)
        results = search.run(folds, n_threads)
        self.best_index_ = choose(results, self.rule, max_leaves)
        self.cv_results_, self.n_splits_ = results, len(folds)
        self._scored_class, self._is_class_weighted = scorer.scored_class, scorer.is_class_weighted
        self.best_params_ = results["params"][self.best_index_]
        self.best_score_ = float(results["mean_test_score"][self.best_index_])
        best = clone(base).set_params(**self.best_params_)
        self.best_estimator_ = best._adopt_grown(
            search.model_at(self.best_index_, best._learner()), sample
        )
        return self

    def predict(self, X: Any) -> Array:
        """Predict with the chosen tree.

        Returns
        -------
        ndarray
        """
        return self._best().predict(X)

    @available_if(lambda self: is_classifier(self.estimator))
    @documented
    def predict_proba(self, X: Any) -> Array:
        """Predict each class's probability with the chosen tree.

        Returns
        -------
        ndarray of shape (rows, classes)
        """
        return self._best().predict_proba(X)

    @available_if(lambda self: is_classifier(self.estimator))
    @documented
    def predict_log_proba(self, X: Any) -> Array:
        """Give the logarithm of `predict_proba`.

        Returns
        -------
        ndarray of shape (rows, classes)
        """
        return self._best().predict_log_proba(X)

    @available_if(lambda self: hasattr(self.estimator, "predict_survival"))
    @documented
    def predict_survival(self, X: Any, times: Any) -> Array:
        """Predict survival with the chosen tree.

        Returns
        -------
        ndarray of shape (rows, times)
        """
        return self._best().predict_survival(X, times)

    def score(self, X: Any, y: Any, sample_weight: Any = None, *, exposure: Any = None) -> float:
        """Score the chosen tree by `scoring`, with no class weights; or, with an exposure, by D².

        Returns
        -------
        float
        """
        if exposure is not None:
            return self._best().score(X, y, sample_weight, exposure=exposure)
        weighting = {} if sample_weight is None else {"sample_weight": sample_weight}
        best = self._best()
        scorer = scorer_for(best, self.scoring, self._scored_class)
        return scorer(best, X, model_of(best, takes_several=True).target.as_scored(y), **weighting)

    def get_metadata_routing(self) -> Any:
        """Unless told otherwise, ask for what the tree and the splitter do, like `GridSearchCV`.

        Returns
        -------
        MetadataRequest
        """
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
        """Find each row's leaf in the chosen tree.

        Returns
        -------
        ndarray of int
        """
        return self._best().apply(X)

    def decision_path(self, X: Any) -> Any:
        """Find the nodes of the chosen tree that each row passes through.

        Returns
        -------
        sparse matrix of shape (rows, nodes)
        """
        return self._best().decision_path(X)

    def get_depth(self) -> int:
        """Give the depth of the chosen tree.

        Returns
        -------
        int
        """
        return self._best().get_depth()

    def get_n_leaves(self) -> int:
        """Count the leaves of the chosen tree.

        Returns
        -------
        int
        """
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
