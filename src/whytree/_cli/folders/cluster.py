"""Starting or joining a cluster, and opening a Parquet folder on it."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import whytree._cluster  # noqa: F401  (first, since it says what to install)

# isort: split
import dask
import dask.dataframe as dd
import pandas as pd
from distributed import Client, KilledWorker, LocalCluster

from whytree._cli.flags import (
    ClusterFlags,
    ReadFlags,
    first_given,
)
from whytree._files.folder import Piece, open_pieces
from whytree._files.records import cells_of
from whytree._runtime.arguments import thread_count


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


def refuse_reading_flags(reading: ReadFlags) -> None:
    if flag := first_given(vars(reading)):
        raise ValueError(f"{flag} does not apply on a cluster, which takes Parquet as it is typed.")


def open_folder(path: str) -> Any:
    """The folder as a Dask DataFrame. Dask's own reader takes the first file's columns for all."""
    pieces = open_pieces(path)
    empty = cells_of(pieces[0].schema.empty_table())
    return dd.from_map(_read, pieces, meta=empty, enforce_metadata=False)


def _read(piece: Piece, columns: list[str] | None = None) -> pd.DataFrame:
    return cells_of(piece.read(columns))
