"""Starting or joining a cluster, and opening a Parquet folder on it."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import whytree._cluster  # noqa: F401  (first, since it says what to install)

# isort: split
import dask
import dask.dataframe as dd
import pyarrow
from distributed import Client, KilledWorker, LocalCluster

from whytree._cli.flags import (
    PARQUET_SUFFIXES,
    ClusterFlags,
    ReadFlags,
    first_given,
    is_parquet_folder,
)
from whytree._estimators.parameters import thread_count

_PARTITION_BYTES = 1 << 27


def local_cluster(n_workers: int, **settings: Any) -> LocalCluster:
    """Worker processes that only this machine can reach."""
    return LocalCluster(
        n_workers=n_workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",  # even None would open Dask's usual port
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
        **settings,
    )


@contextmanager
def cluster(flags: ClusterFlags, n_jobs: int | None) -> Iterator[None]:
    """Make the scheduler at the given address, or else a new local one, the current one."""
    with ExitStack() as stack:
        # Dask would otherwise turn dates, and booleans with blanks, into text.
        stack.enter_context(dask.config.set({"dataframe.convert-string": False}))
        address: Any = flags.scheduler
        if address is None:
            address = stack.enter_context(local_cluster(thread_count(n_jobs or -1)))
        try:
            stack.enter_context(Client(address))
        except (OSError, ValueError) as error:
            raise ValueError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
        try:
            yield
        except KilledWorker:
            raise ValueError(
                "Workers kept dying on one partition, most likely for lack of memory. Write "
                "smaller Parquet row groups, or use fewer workers with --n-jobs."
            ) from None
        except pyarrow.ArrowException as error:
            raise ValueError(f"A Parquet file is damaged, or unlike the others: {error}") from None


def refuse_reading_flags(reading: ReadFlags) -> None:
    if flag := first_given(vars(reading)):
        raise ValueError(f"{flag} does not apply on a cluster, which takes Parquet as it is typed.")


def open_folder(path: str) -> Any:
    if Path(path).is_dir() and not is_parquet_folder(path):
        raise ValueError(f"The folder {path} holds no Parquet files.")
    try:
        frame = dd.read_parquet(
            path, blocksize=_PARTITION_BYTES, parquet_file_extension=PARQUET_SUFFIXES
        )
    except FileNotFoundError:
        raise ValueError(f"There is no Parquet folder or file {path}.") from None
    except (pyarrow.ArrowException, ValueError) as error:
        cause = str(error).splitlines()[-1].removeprefix("Original Message: ")
        raise ValueError(f"A cluster reads Parquet, but cannot read {path} so: {cause}") from None
    # As in a file, a named index is the first column.
    return frame if frame.index.name in (None, *frame.columns) else frame.reset_index()
