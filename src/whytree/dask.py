"""Training and prediction on a Dask DataFrame. It needs the `dask` extra."""

from typing import Any

from whytree._cluster.predicting import predict_lazily
from whytree._cluster.training import cluster_learner, fit_on_cluster
from whytree._estimators.unwrap import model_of

__all__ = ["fit", "predict"]


def fit(
    estimator: Any, frame: Any, target: str | int, *, sample_weight: str | int | None = None
) -> Any:
    """Fit a CART classifier or regressor that has `max_bins`, and return it.

    `target` and `sample_weight` name columns of the Dask DataFrame, and all its others are learnt
    from. The work runs on the current `distributed` client, or else on threads. The frame is read
    twice, and once more with weights. It must give the same rows each time.
    """
    model, _ = fit_on_cluster(cluster_learner(estimator), frame, target, sample_weight)
    return estimator._adopt(model)


def predict(model: Any, frame: Any, *, proba: bool = False) -> Any:
    """A lazy Series of any whytree model's predictions or, with `proba`, a frame of probabilities.

    Columns are matched by name, and others are ignored.
    """
    return predict_lazily(model_of(model), frame, proba)
