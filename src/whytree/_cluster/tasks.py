"""Running a function on every partition, and merging the results."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import dask
from distributed import as_completed, futures_of

from whytree._runtime.progress import report_progress

Task: TypeAlias = Any  # a `dask.delayed`
_FAN_IN = 4


def constant(value: Any) -> Task:
    """A value that many tasks share. Dask sends it once, and does not look inside it."""
    return dask.delayed(_unbox)(_Box(value))


class _Box:
    def __init__(self, value: Any) -> None:
        self.value = value


def _unbox(box: _Box) -> Any:
    return box.value


def for_each(
    function: Callable[..., Any], *columns: Sequence[Task], shared: tuple = ()
) -> list[Task]:
    """A task for each partition, which is given its item of each of `columns`, then `shared`."""
    task, constants = dask.delayed(function), [constant(value) for value in shared]
    return [task(*own, *constants) for own in zip(*columns, strict=True)]


def keep(tasks: Sequence[Task]) -> list[Task]:
    """Start the tasks, and leave their results on the workers."""
    return list(dask.persist(*tasks))


def wait_for(kept: Sequence[Task]) -> None:
    """Report progress until the tasks are done, or one has failed."""
    futures = futures_of(kept)  # none without a cluster, where they are done already
    for n_done, future in enumerate(as_completed(futures) if futures else (), 1):
        if future.status == "error":
            future.result()
        report_progress(n_done / len(futures))


def merged(tasks: Sequence[Task], merge: Callable[..., Any]) -> Any:
    """Merge the results a few at a time on the workers, and fetch what comes of all."""
    while len(tasks) > 1:
        groups = (list(tasks[at : at + _FAN_IN]) for at in range(0, len(tasks), _FAN_IN))
        tasks = [dask.delayed(merge)(group) for group in groups]
    return tasks[0].compute()


def gather(tasks: Sequence[Task], merge: Callable[..., Any]) -> Any:
    """`merged` with progress, for a slow pass whose results are small."""
    wait_for(kept := keep(tasks))
    return merged(kept, merge)
