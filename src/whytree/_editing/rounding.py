"""Thresholds that people can remember."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from whytree._model.router import Router
from whytree._model.sample import Sample
from whytree._model.split import Split
from whytree._model.tree_model import TreeModel
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._table.schema import DAY, FIRST_TICK, LAST_TICK, SECOND, Column
from whytree._wording.findings import WhytreeError
from whytree._wording.phrases import Message

Step: TypeAlias = float | str

_TIME_STEPS = {"day": DAY, "hour": 3600 * SECOND, "minute": 60 * SECOND, "second": SECOND}
_CALENDAR_STEPS = {"year": "Y", "month": "M"}
# Next to nothing: the squared error of six typical rows there, which is within the luck of where
# the cut fell; and a small share of the node's rows.
_MOST_LOSS, _MOST_MOVED = 6.0, 0.03


def checked_steps(model: TreeModel, steps: Any) -> dict[int, Step]:
    if not isinstance(steps, Mapping):
        arguments.refuse(
            "steps", steps, Message("None, or a step for each column, such as {{'income': 1000}}")
        )
    found: dict[int, Step] = {}
    for name, step in steps.items():
        column = model.schema[at := model.schema.position(name)]
        if column.is_categorical:
            raise WhytreeError(
                "nothing_to_round",
                "Column {column!r} has categories, and no threshold to round.",
                column=column.name,
            )
        called = Message("The step of {column!r}", column=column.name)
        if column.kind == "number" and step != "auto":
            found[at] = arguments.positive(called, step)
        else:
            found[at] = step = step.removesuffix("s") if isinstance(step, str) else step
            arguments.one_of(called, step, [*_time_steps(column), "auto"])
    return found


def _time_steps(column: Column) -> list[str]:
    if column.kind == "date":
        return [*_CALENDAR_STEPS, "day"]
    return (
        [*_TIME_STEPS] if column.kind in ("time", "duration") else [*_CALENDAR_STEPS, *_TIME_STEPS]
    )


def rounded_splits(
    model: TreeModel, sample: Sample, steps: dict[int, Step] | None
) -> dict[int, Split]:
    """By node, those that change. With no `steps`, all are "auto"."""
    tree, changed = model.tree, {}
    sample = sample.take(np.flatnonzero(sample.weights))
    visits = model.router.visits(sample.matrix).tocsc()
    losses = _losses(model, sample, sample.matrix)
    for node in np.flatnonzero(np.isfinite(tree.threshold)).tolist():
        split = tree.split(node)
        if (step := "auto" if steps is None else steps.get(split.column)) is None:
            continue
        rows = visits.indices[visits.indptr[node] : visits.indptr[node + 1]]
        values, cuts = sample.matrix[rows, split.column].astype(np.float64), [-math.inf]
        for old, above in pairwise([*split.cuts, math.inf]):
            if old == math.inf:
                new = old
            elif step == "auto":
                new = _roundest(model, sample, split.column, old, rows, losses)
            else:
                new = _nearest(model.schema[split.column], old, step, values)
            cuts.append(new if cuts[-1] < new < above else old)  # so that no band is lost
        if tuple(cuts[1:]) != split.cuts:
            changed[node] = replace(split, threshold=cuts[1], later_cuts=tuple(cuts[2:]))
    return changed


def count_moved(model: TreeModel, changed: dict[int, Split], matrix: Array) -> int:
    """The rows that these splits would send to another leaf."""
    tree, thresholds = model.tree, model.tree.threshold.copy()
    later = None if tree.later_cut is None else tree.later_cut.copy()
    for node, split in changed.items():
        thresholds[node] = split.threshold
        if later is not None:
            later[tree.children(node)[1:-1]] = split.later_cuts
    moved = Router(replace(tree, threshold=thresholds, later_cut=later))
    return int(np.sum(moved.leaves(matrix)[0] != model.router.leaves(matrix)[0]))


def _nearest(column: Column, old: float, step: Step, values: Array) -> float:
    """Of two as near, the one that moves fewer rows."""
    nearby = [
        (round(abs(t - old) / (abs(old) or 1), 12), _moved(values, old, t).sum(), t)
        for t in _around(column, old, step)
    ]
    return min(nearby)[2]


def _roundest(
    model: TreeModel, sample: Sample, at: int, old: float, rows: Array, losses: Array
) -> float:
    values = sample.matrix[rows, at].astype(np.float64)
    is_low = values <= old
    sides = np.count_nonzero(is_low), np.count_nonzero(values > old)
    most_moved = min(_MOST_MOVED * len(rows), min(sides) / 4)
    allowance = _MOST_LOSS * losses[rows].mean()

    def cost(new: float) -> float:
        is_moved = _moved(values, old, new)
        if not is_moved.any():
            return 0.0
        if is_moved.sum() > most_moved:
            return math.inf
        moved = sample.take(rows[is_moved])
        matrix = moved.matrix.astype(np.float64)
        matrix[:, at] = old if new > old else np.nextafter(old, np.inf)  # just across the old cut
        return float(_losses(model, moved, matrix).sum() - losses[rows[is_moved]].sum())

    for step in _ladder(model.schema[at], old):
        options = [(cost(t), abs(t - old), t) for t in _around(model.schema[at], old, step)]
        if (best := min(options))[0] <= allowance:
            return best[2]
    return old


def _moved(values: Array, old: float, new: float) -> Array:
    return (values > min(old, new)) & (values <= max(old, new))


def _losses(model: TreeModel, sample: Sample, matrix: Array) -> Array:
    truths = sample.target.as_outputs(sample.y)
    return sample.weights * np.sum((model.outputs(matrix) - truths) ** 2, axis=1)


def _ladder(column: Column, threshold: float) -> Iterator[Step]:
    """From the coarsest step to the finest."""
    if column.kind != "number":
        yield from _time_steps(column)
        return
    top = math.floor(math.log10(abs(threshold) or 1)) + 1
    for power in range(min(top, 307), max(top - 16, -307), -1):
        yield from (float(f"5e{power}"), float(f"1e{power}"))


def _around(column: Column, threshold: float, step: Step) -> list[float]:
    """The round values on either side. Days are cut after the last of a month, not the first."""
    if isinstance(step, str) and step in _CALENDAR_STEPS:
        unit, lag = _CALENDAR_STEPS[step], DAY if column.kind == "date" else 0
        start = np.datetime64(int(threshold + lag), "us").astype(f"M8[{unit}]")
        ends = (start + np.arange(2).astype(f"m8[{unit}]")).astype("M8[us]").astype(np.int64) - lag
        return [float(end) for end in ends if FIRST_TICK <= end <= LAST_TICK]
    size = Decimal(repr(_TIME_STEPS[step] if isinstance(step, str) else step))
    count = Decimal(repr(threshold)) / size  # in decimals, or three steps of 0.1 would not be 0.3
    ends = [float(size * math.floor(count)), float(size * math.ceil(count))]
    return [end for end in ends if math.isfinite(end) and (column.kind != "time" or end < DAY)]
