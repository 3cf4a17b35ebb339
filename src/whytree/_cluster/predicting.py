"""Predicting and scoring a Dask DataFrame, one partition at a time."""

from collections.abc import Hashable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from dask.dataframe.utils import make_meta

from whytree._cluster.tasks import for_each, gather
from whytree._cluster.training import check_frame
from whytree._model.model import Model
from whytree._model.tree_model import TreeModel
from whytree._runtime.arrays import Array
from whytree._wording.findings import WhytreeError


def features_in(frame: Any, model: Model) -> Any:
    """The model's columns, by name if it has names."""
    schema = model.schema
    check_frame(frame, list(schema.names) if schema.is_named else [])
    if not schema.is_named and len(frame.columns) != len(schema):
        raise WhytreeError(
            "wrong_column_count",
            "The model has {expected} columns without names, but the frame has {n}.",
            expected=len(schema),
            n=len(frame.columns),
        )
    return frame[schema.names] if schema.is_named else frame


def predict_lazily(model: Model, frame: Any, proba: bool) -> Any:
    features = features_in(frame, model)
    if proba:
        model.target.require_classes("proba")
    predict = partial(_predict, model=model, proba=proba)
    return features.map_partitions(predict, meta=predict(make_meta(features)))


def _predict(partition: pd.DataFrame, model: Model, proba: bool) -> pd.Series | pd.DataFrame:
    target, index = model.target, partition.index
    if proba:
        shares = model.outputs(model.encode(partition)) if len(index) else None
        return pd.DataFrame(
            shares, index, target.decode_all(np.arange(target.n_outputs)), np.float64
        )
    dtype = np.dtype(target.class_dtype or np.float64)
    predicted: Any = model.predict(model.encode(partition)) if len(index) else []
    return pd.Series(predicted, index, "string" if dtype.kind == "O" else dtype, "prediction")


def score_on_cluster(model: TreeModel, frame: Any, target: Hashable) -> tuple[int, dict[str, Any]]:
    """The number of rows, and a single tree's results on them as `Scoring.summary` gives them."""
    names = model.schema.names
    check_frame(frame, [*names, target])
    sums = gather(for_each(_sums, frame[[*names, target]].to_delayed(), shared=(model,)), sum)
    if not np.any(sums):
        return 0, {}
    return model.scoring.summary_of_sums(sums)


def _sums(partition: pd.DataFrame, model: TreeModel) -> Array:
    if not len(partition):
        return np.zeros((), np.int64)
    return model.scoring.sums(model.sample(partition.iloc[:, :-1], partition.iloc[:, -1]))
