"""How the rows were sampled: their weights, their groups, their times and their exposure.

A line that counts as several rows is repeated as it is read, so nothing here knows of counts.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from whytree._model.inputs import check_weights
from whytree._runtime.arrays import Array
from whytree._statistics.weighting import Weighting


@dataclass(frozen=True)
class DesignColumns:
    """The name of the column in each role."""

    weight: str | None = None
    count: str | None = None
    group: str | None = None
    time: str | None = None
    exposure: str | None = None
    amount: str | None = None
    # A group that was only guessed gives way to a division that the user asked for.
    is_group_guessed: bool = False

    @property
    def names(self) -> dict[str, str]:
        return {role: name for role in ROLES if (name := getattr(self, role)) is not None}


ROLES = "weight", "count", "group", "time", "exposure", "amount"


@dataclass(frozen=True)
class DesignRecord:
    """What a model keeps of the design of its training rows."""

    columns: DesignColumns = DesignColumns()
    draws: float | None = None  # as `Design.n_draws`, unless that is the number of rows
    unweighted_tally: tuple[float, ...] | None = None  # only if their weights were unequal


@dataclass(frozen=True, eq=False)
class Design:
    """Inside whytree, whatever takes a `sample_weight` takes one of these in its place."""

    weights: Array | None = None
    groups: Array | None = None  # positions in `group_values`
    times: pd.Series | None = None  # of a type that is ordered
    columns: DesignColumns = DesignColumns()
    group_values: Any = None
    exposure: Array | None = None  # over which each row's events were counted
    amounts: Array | None = None  # of money, which only the evidence adds up

    @classmethod
    def of(cls, sample_weight: Any, n_rows: int) -> "Design":
        if isinstance(sample_weight, Design):
            return sample_weight
        return PLAIN if sample_weight is None else cls(check_weights(sample_weight, n_rows))

    def with_groups(self, groups: Any) -> Self:
        """A row with a blank is a group of its own."""
        codes, values = pd.factorize(groups)
        blanks = np.flatnonzero(codes < 0)
        codes[blanks] = len(values) + np.arange(len(blanks))
        return replace(self, groups=codes, group_values=values)

    @cached_property
    def relative_weights(self) -> Array | None:
        """With a mean of 1 over the rows that are present; None if those weigh the same."""
        if (weights := self.weights) is None or not len(weights):
            return None
        n_present = np.count_nonzero(weights)
        if np.count_nonzero(weights == weights.max()) >= n_present:
            return None
        return weights / (weights.sum() / n_present)

    @property
    def is_plain(self) -> bool:
        """Whether the rows are independent, and count alike."""
        return self.relative_weights is None and self.groups is None

    @cached_property
    def n_groups(self) -> int:
        return 0 if self.groups is None else int(np.count_nonzero(np.bincount(self.groups)))

    @property
    def group_hashes(self) -> Array:
        """A row for each group that is present, and is not a blank. 7 and 7.0 hash alike."""
        assert self.groups is not None
        is_present = np.bincount(self.groups, minlength=len(self.group_values)) > 0
        values = np.asarray(self.group_values)[is_present[: len(self.group_values)]]
        values = values.astype(np.float64 if values.dtype.kind in "iuf" else object)
        hashes = pd.util.hash_array(values, categorize=False) >> np.uint64(11)
        return hashes.astype(np.float64)[:, np.newaxis]

    def n_draws(self, n_rows: int) -> float:
        """The effective number of rows, if those of a group were all alike."""
        sizes = self.relative_weights
        if self.groups is not None:
            sizes = np.bincount(self.groups, sizes)
        return n_rows if sizes is None else float(sizes.sum() ** 2 / (sizes @ sizes))

    def row_weights(self, n_rows: int) -> Array:
        return np.ones(n_rows) if self.weights is None else self.weights

    def weighting(self, n_rows: int) -> Weighting:
        return Weighting.of_rows(n_rows, self.relative_weights, self.groups)

    def take(self, rows: Array) -> Self:
        if self is PLAIN:
            return self
        arrays = {
            name: getattr(self, name) for name in ("weights", "groups", "exposure", "amounts")
        }
        taken = {name: each[rows] for name, each in arrays.items() if each is not None}
        return replace(self, times=None if self.times is None else self.times.iloc[rows], **taken)


PLAIN = Design()
