"""Whether boosting's threads pay, also when other processes want the same cores."""

import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import whytree
from benchmarks.measure import classes, heading, row, seconds

_N_TURNS = 3


def _fit(n_rows: int, n_jobs: int, start_at: float) -> float:
    X, y = classes(n_rows)
    booster = whytree.BoostedTreesClassifier(n_jobs=n_jobs, random_state=0).fit(X[:999], y[:999])
    time.sleep(max(start_at - time.time(), 0))  # so that the processes really compete
    return seconds(partial(booster.fit, X, y), budget=1)


def run() -> None:
    heading("boosting, rows", "processes at once", "one thread s", "two threads s", "times faster")
    for n_rows in (20_000, 200_000):
        for n_processes in (1, 2, 4):
            with ProcessPoolExecutor(n_processes) as pool:
                turns = [
                    max(pool.map(partial(_fit, n_rows, n_jobs), [time.time() + 1] * n_processes))
                    for n_jobs in (1, 2) * _N_TURNS
                ]
            times = min(turns[::2]), min(turns[1::2])
            row(n_rows, n_processes, *times, times[0] / times[1])
