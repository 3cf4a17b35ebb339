"""`training`, for a Dask DataFrame."""

from typing import Any

import pandas as pd

from whytree._analysis.screening import warn_of_blanks
from whytree._cluster.predicting import score_on_cluster
from whytree._cluster.preview import find_identifiers, tally_values
from whytree._cluster.training import check_frame, fit_on_cluster
from whytree._growth.cart import Cart
from whytree._model.labels import labelled
from whytree._model.target_encoding import MAX_CLASSES, MOST_NUMERIC_CLASSES
from whytree._runtime.progress import progress_within
from whytree._table.values import whole_if_possible
from whytree._workflow.dataset import Dataset, Roles, classes_as_text
from whytree._workflow.model_rows import report_blank_targets
from whytree._workflow.training import Outcome, Trained, held_out_share, rows_scored

_ENOUGH_REPEATS = 3 * MOST_NUMERIC_CLASSES  # for a value to pass for a class


def look_over(frame: Any, roles: Roles, path: str) -> tuple[Dataset, int]:
    """A dataset without rows, whose y has just enough to show what kind of target it is."""
    is_number = frame.dtypes[roles.target].kind in "iuf" and roles.target not in roles.codes
    most = 1 + (MOST_NUMERIC_CLASSES if is_number else MAX_CLASSES)
    counts, n_rows, n_blanks = tally_values(frame[roles.target], most)
    report_blank_targets(roles.target, n_blanks, n_rows, path)
    values = counts.index.repeat(counts.clip(upper=_ENOUGH_REPEATS))
    y = whole_if_possible(pd.Series(values, name=roles.target).infer_objects())

    identifiers = find_identifiers(frame[roles.suspects]) if roles.suspects else []
    return roles.dataset(frame._meta[roles.features], y, identifiers, {}), n_rows - n_blanks


def train_on_cluster(
    data: Dataset, n_rows: int, learner: Cart, frame: Any, test: Any, seed: int
) -> Outcome:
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
    trained = Trained(labelled(model, data.labels), data.X, data.y, "none")
    scores = rows_scored(found.n_rows, n_held, n_repeated=None) | results
    return Outcome(trained, n_rows, n_blanks.tolist(), data.left_out, scores)


def _with_targets(frame: Any, names: list[str], data: Dataset) -> Any:
    """These columns of the rows that have a target, which takes the form of the dataset's."""
    check_frame(frame, list(names))
    frame, name, kind = frame[names].dropna(subset=[data.y.name]), data.y.name, data.y.dtype.kind
    if not data.is_classes:
        return frame
    if kind == "O" and isinstance(data.y.iloc[0], str):
        return frame.assign(
            **{name: frame[name].map_partitions(classes_as_text, meta=(name, object))}
        )
    return frame.astype({name: data.y.dtype})
