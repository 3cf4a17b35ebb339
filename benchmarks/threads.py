"""Whether boosting's threads pay, also when other processes want the same cores."""

import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import whytree
from benchmarks.measure import classes, heading, row, seconds


def _fit(n_rows: int, n_jobs: int, start_at: float) -> float:
    X, y = classes(n_rows)
    booster = whytree.BoostedTreesClassifier(n_jobs=n_jobs, random_state=0).fit(X[:999], y[:999])
    time.sleep(max(start_at - time.time(), 0))  # so that the processes really compete
    return seconds(partial(booster.fit, X, y), 3, budget=9)


def run() -> None:
    heading("boosting, rows", "processes at once", "one thread s", "two threads s", "times faster")
    for n_rows in (20_000, 200_000):
        for n_processes in (1, 2, 4):
            times = []
            with ProcessPoolExecutor(n_processes) as pool:
                for n_jobs in (1, 2):
                    work = partial(_fit, n_rows, n_jobs)
                    times.append(max(pool.map(work, [time.time() + 2] * n_processes)))
            row(n_rows, n_processes, *times, times[0] / times[1])
