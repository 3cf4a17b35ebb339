"""Training and prediction on a Dask DataFrame. It needs the `dask` extra."""

from typing import Any

from whytree._cluster.predicting import predict_lazily
from whytree._cluster.training import cluster_learner, fit_on_cluster
from whytree._estimators.unwrap import model_of
from whytree._wording.docstrings import documented

__all__ = ["fit", "predict"]


@documented
def fit(
    estimator: Any, frame: Any, target: str | int, *, sample_weight: str | int | None = None
) -> Any:
    """Fit a binned CART tree on a Dask DataFrame.

    The work runs on the current `distributed` client, or else on threads.

    Parameters
    ----------
    estimator : DecisionTreeClassifier or DecisionTreeRegressor
        It needs `max_bins`. Absolute error, "poisson" and `splitter="random"` are refused. Set
        `max_depth` or `min_samples_leaf`, since each node costs a histogram from every partition.
        `merge_categories` is refused too, and so is a cut-off that has to be chosen on rows.
    frame : Dask DataFrame
        It is read twice, and once more with weights. It must give the same rows each time.
    target : str
        The column to predict. All other columns are learnt from.
    sample_weight : str or None
        The column of weights.

    Returns
    -------
    estimator
        The same estimator, fitted.

    Examples
    --------
    >>> import whytree
    >>> import dask.dataframe as dd
    >>> frame = dd.from_dict({"x": [1, 2, 8, 9], "y": ["ok", "ok", "ill", "ill"]}, npartitions=2)
    >>> whytree.dask.fit(whytree.DecisionTreeClassifier(max_bins=255), frame, "y").get_n_leaves()
    2
    """
    model, _ = fit_on_cluster(cluster_learner(estimator), frame, target, sample_weight)
    return estimator._adopt_grown(model, None)


@documented
def predict(model: Any, frame: Any, *, proba: bool = False) -> Any:
    """Predict the rows of a Dask DataFrame with any whytree model of one target.

    Parameters
    ----------
    frame : Dask DataFrame
        If the model has names, its columns are matched by them, and others are ignored.
    proba : bool
        Whether to give each class's probability instead.

    Returns
    -------
    Dask Series or DataFrame
        The predictions or the probabilities, not yet computed.

    Examples
    --------
    >>> import whytree
    >>> import dask.dataframe as dd
    >>> tree = whytree.DecisionTreeClassifier().fit({"x": [1, 9]}, ["ok", "ill"])
    >>> whytree.dask.predict(tree, dd.from_dict({"x": [7]}, npartitions=1)).compute().tolist()
    ['ill']
    """
    return predict_lazily(model_of(model), frame, proba)
