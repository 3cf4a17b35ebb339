"""What the regressors that take an exposure share."""

from typing import Any, Self

from whytree._estimators.table_estimator import Fitted, TableRegressor
from whytree._estimators.tree_estimator import TreeEstimator
from whytree._model.design import PLAIN
from whytree._model.given_rows import with_exposure
from whytree._model.targets.rate.target import Rate
from whytree._model.tree_model import TreeModel


class RateRegressor(TableRegressor[Fitted]):
    def score(self, X: Any, y: Any, sample_weight: Any = None, *, exposure: Any = None) -> float:
        """Give R² or, for a model of rates, D²: the share of the deviance that is explained.

        Returns
        -------
        float
        """
        model = self._fitted()
        if exposure is None and not isinstance(model.target, Rate):
            return super().score(X, y, sample_weight)
        design = with_exposure(PLAIN if sample_weight is None else sample_weight, y, exposure)
        return model.scoring.scores(model.predictions(model.sample(X, y, design)), None)["d2"].value


class RateTree(RateRegressor[TreeModel], TreeEstimator):
    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        check_input: bool = True,
        *,
        exposure: Any = None,
    ) -> Self:
        """Grow the tree.

        Returns
        -------
        self
        """
        return super().fit(X, y, with_exposure(sample_weight, y, exposure))
