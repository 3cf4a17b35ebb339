"""What a binary tree is asked to be, and the same in the kernels' terms."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from whytree._engine import ENTROPY, TIE, VARIANCE, size_range
from whytree._growth.binary.records import Settings
from whytree._model.limits import Limits
from whytree._model.sample import Sample
from whytree._runtime.arrays import Array


@dataclass(frozen=True)
class GrowthOptions:
    criterion: int
    limits: Limits
    n_drawn_columns: int | None = None  # None: every column is searched
    draws_splits: bool = False
    seed: int = 0
    directions: Array | None = None  # each column's monotonic constraint
    n_threads: int = 1

    @property
    def is_random(self) -> bool:
        return self.draws_splits or self.n_drawn_columns is not None


class Units(NamedTuple):
    """Weights and targets are brought near 1 by a power of two, which loses nothing and keeps
    their squares from overflowing."""

    weight: float
    target: float
    impurity: float


class Scaled(NamedTuple):
    """A sample's weights and target in their `units`, with the settings that go with them."""

    weights: Array
    target: Array
    units: Units
    settings: Settings


class Extent(NamedTuple):
    """All that the units depend on."""

    heaviest: float
    lightest: float  # above 0
    total_weight: float
    largest_target: float  # in size; 1 for classes

    @classmethod
    def of(cls, weights: Array, target: Array, n_classes: int) -> "Extent":
        lightest, heaviest = size_range(weights)
        largest = 1.0 if n_classes else size_range(target)[1]
        return cls(heaviest, lightest, float(weights.sum()), largest)


def scale(sample: Sample, options: GrowthOptions) -> Scaled:
    if sample.target.is_several:
        return _scale_vectors(sample, options)
    extent = Extent.of(sample.weights, sample.y, sample.n_classes)
    units, settings = settings_for(extent, options)
    if options.criterion == ENTROPY and not settings.weighted:
        settings = settings._replace(xlogx=_xlogx_table(sample.n_rows))
    target = sample.y if sample.n_classes else sample.y / units.target
    return Scaled(sample.weights / units.weight, target, units, settings)


def _scale_vectors(sample: Sample, options: GrowthOptions) -> Scaled:
    """The kernels add up the targets' impurities, of which a tree has the mean."""
    outputs, n_targets = sample.target.as_outputs(sample.y), len(sample.target.parts)
    outputs = np.ascontiguousarray(outputs, np.float64)
    extent = Extent.of(sample.weights, outputs.ravel(), options.criterion == ENTROPY)
    units, settings = settings_for(extent, options)
    return Scaled(
        sample.weights / units.weight,
        outputs if units.target == 1 else outputs / units.target,
        units._replace(impurity=units.impurity / n_targets),
        settings._replace(min_gain=settings.min_gain * n_targets),
    )


def settings_for(extent: Extent, options: GrowthOptions) -> tuple[Units, Settings]:
    heaviest, lightest = extent.heaviest, extent.lightest
    weighted, target_unit = lightest != heaviest, _power_of_two(extent.largest_target)
    power = 2 if options.criterion == VARIANCE else 1
    units = Units(
        _power_of_two(heaviest) if weighted else heaviest, target_unit, target_unit**power
    )

    limits = options.limits
    total = extent.total_weight / units.weight
    min_gain = limits.min_gain * total
    for _ in range(power):  # one at a time, since a tiny unit's square is 0
        min_gain /= target_unit
    settings = Settings(
        criterion=options.criterion,
        min_split_rows=int(limits.min_split_size),
        min_leaf_rows=int(limits.min_leaf_size),
        min_leaf_weight=limits.min_leaf_share * total * (1 - TIE),
        min_gain=min_gain,
        weighted=weighted,
        lightest_row=lightest / units.weight,
        xlogx=np.empty(0),
    )
    return units, settings


def _xlogx_table(n_rows: int) -> Array:
    """x log2 x for every count up to `n_rows`, which spares unweighted fits all logarithms."""
    counts = np.arange(n_rows + 1.0)
    return counts * np.log2(np.maximum(counts, 1))


def _power_of_two(size: float) -> float:
    return math.ldexp(1.0, math.frexp(size)[1] - 1)
