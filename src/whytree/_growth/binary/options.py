"""What a CART tree is asked to be, and the same in the engine's terms."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from whytree._growth import criteria
from whytree._growth.binary.records import Settings
from whytree._growth.sample import Sample
from whytree._runtime.arrays import Array


@dataclass(frozen=True)
class GrowthOptions:
    criterion: int
    max_depth: float = math.inf
    max_leaves: float = math.inf
    min_split_rows: int = 2
    min_leaf_rows: int = 1
    min_leaf_weight_share: float = 0.0
    min_impurity_decrease: float = 0.0
    n_drawn_columns: int | None = None  # None: every column is searched
    draws_splits: bool = False
    seed: int = 0
    directions: Array | None = None  # each column's monotonic constraint
    n_threads: int = 1

    @property
    def is_random(self) -> bool:
        return self.draws_splits or self.n_drawn_columns is not None

    def most_nodes(self, n_rows: int) -> float:
        by_rows = n_rows / self.min_leaf_rows
        return 2 * min(by_rows, self.max_leaves, 2.0 ** min(self.max_depth, 64))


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
        lightest = weights.min() or weights[weights > 0].min()
        largest = 1.0 if n_classes else abs(target).max()
        return cls(*map(float, (weights.max(), lightest, weights.sum(), largest)))


def scale(sample: Sample, options: GrowthOptions) -> Scaled:
    extent = Extent.of(sample.weights, sample.target, sample.n_classes)
    units, settings = settings_for(extent, options)
    if options.criterion == criteria.ENTROPY and not settings.weighted:
        settings = settings._replace(xlogx=criteria.xlogx_table(sample.n_rows))
    target = sample.target if sample.n_classes else sample.target / units.target
    return Scaled(sample.weights / units.weight, target, units, settings)


def settings_for(extent: Extent, options: GrowthOptions) -> tuple[Units, Settings]:
    heaviest, lightest = extent.heaviest, extent.lightest
    weighted, target_unit = lightest != heaviest, _power_of_two(extent.largest_target)
    power = 2 if options.criterion == criteria.VARIANCE else 1
    units = Units(
        _power_of_two(heaviest) if weighted else heaviest, target_unit, target_unit**power
    )

    total = extent.total_weight / units.weight
    min_gain = options.min_impurity_decrease * total
    for _ in range(power):  # one at a time, since a tiny unit's square is 0
        min_gain /= target_unit
    settings = Settings(
        criterion=options.criterion,
        min_split_rows=max(options.min_split_rows, 2 * options.min_leaf_rows),
        min_leaf_rows=options.min_leaf_rows,
        min_leaf_weight=options.min_leaf_weight_share * total * (1 - criteria.TIE),
        min_gain=min_gain,
        weighted=weighted,
        lightest_row=lightest / units.weight,
        xlogx=criteria.NO_TABLE,
    )
    return units, settings


def _power_of_two(size: float) -> float:
    return math.ldexp(1.0, math.frexp(size)[1] - 1)
