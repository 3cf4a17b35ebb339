"""Threads for kernels that release the GIL.

The pool lives for one call. Numba's own `prange` is avoided: depending on its threading layer,
it kills forked children or aborts under a threaded grid search.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeAlias

Map: TypeAlias = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


@contextmanager
def thread_map(n_threads: int) -> Iterator[Map]:
    """Give a `map` that runs on `n_threads` threads and keeps the order of its input."""
    if n_threads <= 1:
        yield map
        return
    pool = ThreadPoolExecutor(n_threads)
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)  # so that Ctrl-C does not wait for queued work
