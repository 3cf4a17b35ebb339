"""Trees and forests for a censored time to an event."""

from typing import Any, Self, cast

from whytree._estimators.ensemble_estimator import EnsembleEstimator
from whytree._estimators.forest import RandomForestClassifier
from whytree._estimators.table_estimator import Fitted, TableEstimator
from whytree._estimators.tree_estimator import TreeEstimator
from whytree._growth.fitting import fit_model
from whytree._growth.survival import SurvivalForest, survival_learner
from whytree._model.design import PLAIN
from whytree._model.ensemble import Ensemble
from whytree._model.targets.survival.curves import checked_horizons, survival_at
from whytree._model.tree_model import TreeModel
from whytree._runtime.arrays import Array
from whytree._statistics.concordance import concordance
from whytree._wording.docstrings import documented, documented_like


class _Survival(TableEstimator[Fitted]):
    def predict_survival(self, X: Any, times: Any) -> Array:
        """Predict the chance that the event has not happened by each time.

        Returns
        -------
        ndarray of shape (rows, times)
            A curve stays level after the last time that its rows were followed to.
        """
        model, times = self._fitted(), checked_horizons(times)
        return self._over_rows(X, lambda matrix: survival_at(model, matrix, times))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Give Harrell's concordance.

        Returns
        -------
        float
        """
        model = self._fitted()
        sample = model.sample(X, y, PLAIN if sample_weight is None else sample_weight).present()
        assert sample.follow_up is not None
        return concordance(sample.follow_up, model.predict(sample.matrix), sample.weighting).value

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


@documented
class SurvivalTree(_Survival[TreeModel], TreeEstimator):
    """A tree for a censored time to an event. Each leaf has a risk and a Kaplan-Meier curve.

    y is a table of two columns, the time and whether the event happened, or a structured array as
    in scikit-survival. `predict` gives the risk: the higher it is, the earlier the event.

    Parameters
    ----------
    algorithm : {"distilled", "cart", "conditional"}
        The learner. A distilled tree's teacher is two forests. Only "cart" takes `max_features` and
        `shrinkage`, and "conditional" takes no `monotonic_cst`.
    max_leaf_nodes : int or None
        The most leaves. It does not apply to a conditional tree, which stops by its tests.
    alpha : float
        The significance level of a conditional tree.

    Notes
    -----
    The tree is grown on log-rank scores: 1 if the event happened, less the Nelson-Aalen hazard of
    all training rows up to that time. A leaf's risk is its mean score, so +0.3 is 30 more events
    than expected in 100 rows. A saved model holds each leaf's times and events, which its curve
    needs, but no other value of any row.

    Examples
    --------
    >>> import whytree
    >>> X = {"stage": ["early", "late"] * 30}
    >>> y = {"months": [24, 6, 36, 12] * 15, "died": [False, True, True, True] * 15}
    >>> tree = whytree.SurvivalTree("conditional").fit(X, y)
    >>> tree.predict_survival({"stage": "late"}, [3, 9]).tolist()
    [[1.0, 0.5]]
    """

    __module__ = "whytree"
    _learner_class = staticmethod(survival_learner)

    def __init__(
        self,
        algorithm: str = "distilled",
        max_leaf_nodes: int | None = 8,
        *,
        alpha: float = 0.05,
        max_depth: int | None = None,
        min_samples_split: float = 20,
        min_samples_leaf: float = 7,
        max_features: Any = None,
        ccp_alpha: float = 0.0,
        shrinkage: float = 0.0,
        merge_categories: bool = True,
        monotonic_cst: Any = None,
        categorical_features: Any = "from_dtype",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self._keep(locals())


@documented_like(RandomForestClassifier)
class RandomSurvivalForest(_Survival[Ensemble], EnsembleEstimator):
    """A random forest of survival trees. Its risks and curves are the means of theirs.

    y is as for `SurvivalTree`.

    Examples
    --------
    >>> import whytree
    >>> X = {"stage": ["early", "late"] * 30}
    >>> y = {"months": [24, 6, 36, 12] * 15, "died": [False, True, True, True] * 15}
    >>> forest = whytree.RandomSurvivalForest(random_state=0).fit(X, y)
    >>> round(forest.score(X, y), 1)
    0.9
    """

    __module__ = "whytree"
    _learner_class = SurvivalForest

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 10,
        max_features: Any = "sqrt",
        max_leaf_nodes: int | None = None,
        bootstrap: bool = True,
        max_samples: float | None = None,
        monotonic_cst: Any = None,
        categorical_features: Any = "from_dtype",
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._keep(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the trees. y is as for `SurvivalTree`.

        Returns
        -------
        self
        """
        learner = self._learner()
        with self._progress():
            return self._adopt(
                cast(Ensemble, fit_model(learner, learner.prepare(X, y, sample_weight)))
            )
