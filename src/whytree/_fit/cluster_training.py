"""`fit` for a folder of Parquet files, on a Dask cluster."""

from dataclasses import replace
from typing import Any

import pandas as pd

from whytree._cluster.connecting import cluster, open_folder
from whytree._cluster.predicting import score_on_cluster
from whytree._cluster.preview import find_identifiers, tally_values, without_rows
from whytree._cluster.training import check_frame, cluster_learner, fit_on_cluster
from whytree._files.reading import Header
from whytree._fit.dataset import Dataset, Roles
from whytree._fit.from_settings import estimator_from
from whytree._fit.inputs import roles_from
from whytree._fit.model_rows import report_blank_targets
from whytree._fit.procedure import Trained
from whytree._fit.settings import FitSettings
from whytree._fit.training import ScoredModel, rows_scored
from whytree._fit.validation import held_out_share
from whytree._growth.cart import Cart
from whytree._model.labels import labelled
from whytree._model.targets.classes.encoding import (
    MAX_CLASSES,
    MOST_NUMERIC_CLASSES,
    classes_as_text,
)
from whytree._model.targets.classes.target import Classes
from whytree._runtime.progress import progress_within, stage
from whytree._screening.columns import warn_of_blanks
from whytree._table.values import whole_if_possible
from whytree._wording.findings import WhytreeError, notify
from whytree._wording.phrases import Translator

_ENOUGH_REPEATS = 3 * MOST_NUMERIC_CLASSES  # for a value to pass for a class
DEFAULT_BINS, DEFAULT_DEPTH = 255, 8


def fit_folder(path: str, settings: FitSettings, say: Translator) -> ScoredModel:
    flags, test = settings.learner, settings.test
    if not flags.is_sized and flags.prune is None:
        notify(
            "cluster_depth",
            "A cluster does not tune the size, so --max-depth is {n}.",
            n=DEFAULT_DEPTH,
        )
        flags = replace(flags, max_depth=DEFAULT_DEPTH)
    flags = replace(flags, max_bins=flags.max_bins or DEFAULT_BINS)
    with cluster(settings.cluster.scheduler, flags.n_jobs):
        frame = open_folder(path)
        held_out = settings.test_size if test is None else open_folder(str(test))
        roles = roles_from(settings.columns, settings.sample, Header(path, list(frame.columns)))
        roles = roles.of_one_target()
        with stage(say("Reading")):
            data, n_rows = _look_over(frame, roles, path)
        learner = cluster_learner(estimator_from(data, flags))
        with stage(say("Growing")):
            return _train(data, n_rows, learner, frame, held_out, flags.seed)


def _look_over(frame: Any, roles: Roles, path: str) -> tuple[Dataset, int]:
    """A dataset without rows, whose y has just enough to show what kind of target it is."""
    is_number = frame.dtypes[roles.target].kind in "iuf" and roles.target not in roles.codes
    most = 1 + (MOST_NUMERIC_CLASSES if is_number else MAX_CLASSES)
    counts, n_rows, n_blanks = tally_values(frame[roles.target], most)
    report_blank_targets(roles.target, n_blanks, n_rows, path)
    values = counts.index.repeat(counts.clip(upper=_ENOUGH_REPEATS))
    y = whole_if_possible(pd.Series(values, name=roles.target).infer_objects())

    identifiers = find_identifiers(frame[roles.suspects]) if roles.suspects else []
    return roles.dataset(without_rows(frame)[roles.features], y, identifiers, {}), n_rows - n_blanks


def _train(
    data: Dataset, n_rows: int, learner: Cart, frame: Any, test: Any, seed: int
) -> ScoredModel:
    """`test` is another frame, or the share of the rows to hold out."""
    names, target = [*data.X, data.y.name], data.y.name
    frame, held_out = _with_targets(frame, names, data), None
    if not isinstance(test, float | None):
        held_out = _with_targets(test, names, data)
    elif share := held_out_share(test, n_rows):
        frame, held_out = frame.random_split([1 - share, share], seed)
    with progress_within(0, 0.9):
        model, found = fit_on_cluster(learner, frame, target, None)
    with progress_within(0.9, 1):
        n_held, results = (
            (0, None) if held_out is None else score_on_cluster(model, held_out, target)
        )
        results = results or score_on_cluster(model, frame, target)[1]
    n_blanks = pd.Series({column.name: column.n_blanks for column in found.columns})
    warn_of_blanks(n_blanks / found.n_rows)
    trained = Trained(labelled(model, data.labels), data.rows, "none")
    scores = rows_scored(found.n_rows, n_held, n_repeated=None) | results
    return ScoredModel(trained, n_rows, n_blanks.tolist(), data.left_out, scores)


def _with_targets(frame: Any, names: list[str], data: Dataset) -> Any:
    """These columns of the rows that have a target, which takes the form of the dataset's."""
    check_frame(frame, list(names))
    frame, name, kind = frame[names].dropna(subset=[data.y.name]), data.y.name, data.y.dtype.kind
    if not issubclass(data.kind, Classes):
        return frame
    if kind == "O" and isinstance(data.y.iloc[0], str):
        return frame.assign(
            **{name: frame[name].map_partitions(classes_as_text, meta=(name, object))}
        )
    typed = frame[name].map_partitions(_typed, data.y.dtype, meta=(name, data.y.dtype))
    return frame.assign(**{name: typed})


def _typed(y: pd.Series, dtype: Any) -> pd.Series:
    try:
        return y.astype(dtype)
    except (TypeError, ValueError) as error:  # pandas', for test rows of other classes
        raise WhytreeError(
            "unknown_class",
            "The target {column!r} holds values of another type than the model's classes ({why}).",
            column=y.name,
            why=str(error),
        ) from None
