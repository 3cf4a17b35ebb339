"""`whytree fit` on a cluster."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from whytree._analysis.screening import warn_of_blanks
from whytree._cli.dataset import Dataset, Roles, as_text
from whytree._cli.fit import TreeFlags
from whytree._cli.fit_results import Outcome, rows_scored
from whytree._cli.flags import ClusterFlags, ColumnFlags
from whytree._cli.folders.cluster import cluster, open_folder
from whytree._cli.inputs import report_blank_targets
from whytree._cli.terminal import Terminal
from whytree._cli.training import Trained, held_out_share, is_sized, learner_from
from whytree._cluster.predicting import score_on_cluster
from whytree._cluster.preview import find_identifiers, tally_values
from whytree._cluster.training import check_frame, cluster_learner, fit_on_cluster
from whytree._files.reading import Header
from whytree._model.labels import labelled
from whytree._model.target_encoding import MAX_CLASSES, MOST_NUMERIC_CLASSES
from whytree._table.values import whole_if_possible
from whytree._words import notify

DEFAULT_BINS, DEFAULT_DEPTH = 255, 8
_ENOUGH_REPEATS = 3 * MOST_NUMERIC_CLASSES  # for a value to pass for a class


def fit_folder(
    path: str,
    test: str | None,
    test_size: float | None,
    columns: ColumnFlags,
    flags: TreeFlags,
    where: ClusterFlags,
    terminal: Terminal,
) -> Outcome:
    if not is_sized(flags) and flags.prune is None:
        notify("A cluster does not tune the size, so --max-depth is {n}.", n=DEFAULT_DEPTH)
        flags = replace(flags, max_depth=DEFAULT_DEPTH)
    flags, say = replace(flags, max_bins=flags.max_bins or DEFAULT_BINS), terminal.say
    with cluster(where, flags.n_jobs):
        frame, held_out = open_folder(path), None if test is None else open_folder(test)
        roles = Roles.of(Header(path, list(frame.columns)), columns)
        with terminal.working(say("Reading")):
            data, n_rows = _look_over(frame, roles, path)
        learner, names = cluster_learner(learner_from(data, flags)), [*data.X, roles.target]
        frame = _with_targets(frame, names, data)
        if held_out is not None:
            held_out = _with_targets(held_out, names, data)
        elif share := held_out_share(test_size, n_rows):
            frame, held_out = frame.random_split([1 - share, share], flags.seed)
        with terminal.working(say("Growing")):
            model, found = fit_on_cluster(learner, frame, roles.target, None)
        with terminal.working(say("Checking")):
            score = partial(score_on_cluster, model, target=roles.target)
            n_held, results = (0, None) if held_out is None else score(held_out)
            results = results or score(frame)[1]
    n_blanks = pd.Series({column.name: column.n_blanks for column in found.columns})
    warn_of_blanks(n_blanks / found.n_rows)
    trained = Trained(labelled(model, data.labels), data.X, data.y, "none")
    scores = rows_scored(found.n_rows, n_held, n_repeated=None) | results
    return Outcome(trained, n_rows, n_blanks.tolist(), data.left_out, scores)


def _look_over(frame: Any, roles: Roles, path: str) -> tuple[Dataset, int]:
    """A dataset without rows, whose y has just enough to show what kind of target it is."""
    is_number = frame.dtypes[roles.target].kind in "iuf" and roles.target not in roles.codes
    most = 1 + (MOST_NUMERIC_CLASSES if is_number else MAX_CLASSES)
    counts, n_rows, n_blanks = tally_values(frame[roles.target], most)
    report_blank_targets(roles.target, n_blanks, n_rows, path)
    values = counts.index.repeat(counts.clip(upper=_ENOUGH_REPEATS))
    y = whole_if_possible(pd.Series(values, name=roles.target).infer_objects())

    identifiers = find_identifiers(frame[roles.suspects]) if roles.suspects else []
    return roles.dataset(frame._meta[roles.features], y, identifiers, {}), n_rows - n_blanks


def _with_targets(frame: Any, names: list[str], data: Dataset) -> Any:
    """These columns of the rows that have a target, which takes the form of the dataset's."""
    check_frame(frame, list(names))
    frame, name, kind = frame[names].dropna(subset=[data.y.name]), data.y.name, data.y.dtype.kind
    if not data.is_classes:
        return frame
    if kind == "O" and isinstance(data.y.iloc[0], str):
        return frame.assign(**{name: frame[name].map_partitions(as_text, meta=(name, object))})
    return frame.astype({name: data.y.dtype})
