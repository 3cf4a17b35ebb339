"""A tree from a Parquet folder, on workers of 1.5 GB each. Needs Linux and 6 GB of disk."""

import re
import tempfile
import time
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client

import whytree
from benchmarks.measure import heading, row
from whytree._cluster.connecting import local_cluster

_ROWS_PER_FILE, _N_FILES = 500_000, 60


def _table(seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(_ROWS_PER_FILE, 20))
    signal = X[:, 0] + X[:, 1] * X[:, 2] + np.sin(2 * X[:, 3]) + abs(X[:, 4]) - 0.8
    return pd.DataFrame(X).add_prefix("x").assign(y=(signal + rng.normal(size=len(X)) / 2 > 0) * 1)


def _peak_megabytes() -> float:
    return int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def run() -> None:
    test = _table(_N_FILES)
    learner = whytree.DecisionTreeClassifier(max_depth=8, max_bins=255)
    with tempfile.TemporaryDirectory() as folder:
        files = [f"{folder}/{number:02}.parquet" for number in range(_N_FILES)]
        for number, file in enumerate(files):
            _table(number).to_parquet(file)
        heading(
            "rows x 20", "workers", "seconds", "peak MB of a worker", "of the client", "held-out %"
        )
        for n_files, n_workers in (
            (_N_FILES // 10, 1),
            (_N_FILES // 10, 2),
            (_N_FILES, 1),
            (_N_FILES, 2),
        ):
            with (
                local_cluster(n_workers, memory_limit="1.5GB") as cluster,
                Client(cluster) as client,
            ):
                whytree.dask.fit(learner, dd.from_pandas(test[:8000], 8), "y")  # imports
                workers = client.run(lambda dask_worker: dask_worker.id)
                Path("/proc/self/clear_refs").write_text("5")  # resets the peak
                start = time.perf_counter()
                whytree.dask.fit(learner, dd.read_parquet(files[:n_files]), "y")
                elapsed = time.perf_counter() - start
                if client.run(lambda dask_worker: dask_worker.id) != workers:
                    raise RuntimeError("A worker was restarted, so its peak is lost.")
                peaks = max(client.run(_peak_megabytes).values()), _peak_megabytes()
            accuracy = 100 * learner.score(test.drop(columns="y"), test["y"])
            row(n_files * _ROWS_PER_FILE, n_workers, elapsed, *peaks, f"{accuracy:.2f}")
        table = pd.concat(map(pd.read_parquet, files[: _N_FILES // 10]))
        start = time.perf_counter()
        learner.set_params(n_jobs=2).fit(table.drop(columns="y"), table["y"])
        elapsed, accuracy = (
            time.perf_counter() - start,
            100 * learner.score(test.drop(columns="y"), test["y"]),
        )
        row(len(table), "none: in memory", elapsed, "", "", f"{accuracy:.2f}")
