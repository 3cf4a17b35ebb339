"""Checks of the estimators' arguments."""

import math
from collections.abc import Collection, Sequence
from numbers import Integral, Real
from typing import Any, NoReturn

from joblib import effective_n_jobs

from whytree._table.names import position_of


def refuse(name: str, value: Any, expected: str) -> NoReturn:
    raise ValueError(f"{name} must be {expected}, not {value!r}.")


def is_whole(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def one_of(name: str, value: Any, choices: Collection[Any]) -> None:
    if not any(value == choice for choice in choices):
        refuse(name, value, " or ".join(map(repr, choices)))


def number(name: str, value: Any, low: float = 0, high: float = math.inf) -> float:
    if not isinstance(value, Real) or not low <= float(value) <= high or math.isinf(value):
        expected = f"from {low} to {high}" if high < math.inf else f"of at least {low}"
        refuse(name, value, f"a number {expected}")
    return float(value)


def limit(name: str, value: Any, low: int = 1) -> float:
    """A whole number, or infinity for None."""
    if value is not None and not (is_whole(value) and value >= low):
        refuse(name, value, f"None or a whole number of at least {low}")
    return math.inf if value is None else int(value)


def size(name: str, value: Any, low: int, total: float) -> int:
    """A count, given as one or as a fraction of `total`."""
    if is_whole(value) and value >= low:
        return min(int(value), 2**53)
    if (
        is_whole(value)
        or isinstance(value, bool)
        or not isinstance(value, Real)
        or not 0 < float(value) <= 1
    ):
        refuse(name, value, f"a whole number of at least {low}, or a fraction above 0 and up to 1")
    return max(low, math.ceil(float(value) * total))


def thread_count(n_jobs: Any) -> int:
    if n_jobs is None:
        return 1
    if not is_whole(n_jobs) or n_jobs == 0:
        refuse("n_jobs", n_jobs, "None or a whole number other than 0")
    return int(n_jobs if n_jobs > 0 else effective_n_jobs(n_jobs))


def node_id(value: Any, n_nodes: int) -> None:
    if not is_whole(value) or not 0 <= value < n_nodes:
        refuse("node", value, f"a node id from 0 to {n_nodes - 1}")


def column_position(column: Any, names: Sequence[str]) -> int:
    """A column, given by its name or its position."""
    is_position = is_whole(column) and column in range(len(names))
    return int(column) if is_position else position_of(str(column), names)
