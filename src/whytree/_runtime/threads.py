"""Threads for kernels that release the GIL.

The pool lives for one call. OpenMP is avoided, as it can hang forked children, and stalls on
busy cores.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeAlias

Map: TypeAlias = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


@contextmanager
def thread_map(n_threads: int) -> Iterator[Map]:
    """Give a `map` that runs on `n_threads` threads and keeps the order of its input."""
    if n_threads <= 1:
        yield map
        return
    pool = ThreadPoolExecutor(n_threads - 1)
    try:
        yield partial(_map_with_help, pool)
    finally:
        pool.shutdown(cancel_futures=True)  # so that Ctrl-C does not wait for queued work


def _map_with_help(
    pool: ThreadPoolExecutor, function: Callable[[Any], Any], items: Iterable[Any]
) -> Iterator[Any]:
    """The caller takes whatever no thread has begun, since waking one can outlast a short task."""
    tasks = [partial(function, item) for item in items]
    futures = {number: pool.submit(task) for number, task in enumerate(tasks)}
    own, unclaimed = {}, deque(futures)
    for number in range(len(tasks)):
        while unclaimed and not futures[number].done():
            if (next_up := unclaimed.popleft()) >= number and futures[next_up].cancel():
                own[next_up] = tasks[next_up]()
        future = futures.pop(number)
        yield own.pop(number) if number in own else future.result()
