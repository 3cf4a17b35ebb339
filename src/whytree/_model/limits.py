"""When growth stops, for every learner, and the codes for why it did."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from math import inf
from typing import Self

from whytree._runtime.arrays import Array
from whytree._wording.findings import WhytreeError

MANY_CLASSES, MAX_CLASS_FIGURES = 1000, 64_000_000  # for which growth needs about 3 GB


class StopReason(Enum):
    """Why a column is out of the running, or why a node is not split."""

    ONE_VALUE = auto()
    MERGED = auto()  # into one group
    SMALL_BRANCHES = auto()
    NOT_ALLOWED = auto()
    BELOW_MDL_COST = auto()
    BELOW_AVERAGE = auto()
    PURE = auto()
    MAX_DEPTH = auto()
    SMALL_NODE = auto()
    NO_CANDIDATE = auto()
    SMALL_GAIN = auto()
    NOT_SIGNIFICANT = auto()


@dataclass(frozen=True)
class Limits:
    """A size counts rows or, in ID3 and C4.5, cases."""

    max_depth: float = inf
    max_leaves: float = inf
    min_split_size: float = 2
    min_leaf_size: float = 1
    min_leaf_share: float = 0.0  # of the whole weight
    min_gain: float = 0.0

    def for_two_branches(self) -> Self:
        """A node that cannot fill two leaves need not be searched."""
        return replace(self, min_split_size=max(self.min_split_size, 2 * self.min_leaf_size))

    def allow_split(self, depth: int, size: Array) -> Array:
        return (size >= self.min_split_size) & (depth < self.max_depth)

    def stop_reason(self, depth: int, size: float, is_pure: bool) -> StopReason | None:
        """Why a node is a leaf before any column is searched, if it is."""
        if is_pure:
            return StopReason.PURE
        if depth >= self.max_depth:
            return StopReason.MAX_DEPTH
        return StopReason.SMALL_NODE if size < self.min_split_size else None

    def most_leaves(self, n_rows: int, n_branches: float = 2.0) -> float:
        by_depth = n_branches ** min(self.max_depth, 32)
        return min(n_rows / max(self.min_leaf_size, 1), self.max_leaves, by_depth)


def check_room(most_nodes: float, n_classes: int, n_trees: int = 1) -> None:
    """Every node keeps figures for every class, so thousands of classes can fill any memory."""
    n_figures = most_nodes * n_classes * max(1, n_trees / 10)
    if n_classes > MANY_CLASSES and n_figures > MAX_CLASS_FIGURES:
        raise WhytreeError(
            "too_many_classes",
            "With {n_classes:,} classes, the limit is {limit:,} nodes in a tree, and ten times "
            "that in an ensemble, but this could grow {n_nodes:,.0f}. Raise min_samples_leaf, or "
            "merge rare classes. If y is a quantity, use a regressor.",
            n_classes=n_classes,
            limit=MAX_CLASS_FIGURES // n_classes,
            n_nodes=most_nodes * n_trees,
        )
