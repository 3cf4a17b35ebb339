"""`whytree fit` on a cluster."""

from dataclasses import replace

from whytree._cli.fit_flags import TreeFlags
from whytree._cli.fit_settings import estimator_from
from whytree._cli.flags import ClusterFlags, ColumnFlags
from whytree._cli.folders.cluster import cluster, open_folder
from whytree._cli.inputs import roles_from
from whytree._cli.terminal import Terminal
from whytree._cluster.training import cluster_learner
from whytree._files.reading import Header
from whytree._words import notify
from whytree._workflow.cluster_training import look_over, train_on_cluster
from whytree._workflow.training import Outcome

DEFAULT_BINS, DEFAULT_DEPTH = 255, 8


def fit_folder(
    path: str,
    test: str | None,
    test_size: float | None,
    columns: ColumnFlags,
    flags: TreeFlags,
    where: ClusterFlags,
    terminal: Terminal,
) -> Outcome:
    if not flags.is_sized and flags.prune is None:
        notify("A cluster does not tune the size, so --max-depth is {n}.", n=DEFAULT_DEPTH)
        flags = replace(flags, max_depth=DEFAULT_DEPTH)
    flags, say = replace(flags, max_bins=flags.max_bins or DEFAULT_BINS), terminal.say
    with cluster(where, flags.n_jobs):
        frame, held_out = open_folder(path), test_size if test is None else open_folder(test)
        roles = roles_from(columns, Header(path, list(frame.columns)))
        with terminal.working(say("Reading")):
            data, n_rows = look_over(frame, roles, path)
        learner = cluster_learner(estimator_from(data, flags))
        with terminal.working(say("Growing")):
            return train_on_cluster(data, n_rows, learner, frame, held_out, flags.seed)
