"""The learners of ID3 and C4.5, in which a weight counts as cases."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from whytree._engine import ENTROPY, J48_EPSILON, TIE, VARIANCE
from whytree._growth.multiway.given import follow
from whytree._growth.multiway.grower import MultiwayOptions, grow_multiway
from whytree._growth.multiway.node_search import search_multiway_node
from whytree._model.learner import TreeLearner
from whytree._model.limits import Limits, check_room
from whytree._model.node_scores import NodeScores
from whytree._model.prefix import OPEN, Prefix
from whytree._model.sample import Sample
from whytree._model.tree import Tree
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._wording.findings import notify

_FEW_VALUES = 10
_BY_HAND_CASES = 100


def _at_least(cases: float, total: float) -> float:
    """The weight that counts as so many cases, in a table of `total` cases.

    In a table small enough to work by hand, a part of a case counts as a whole one, as textbooks
    split nodes of 1.5 cases. In a large table, that would grow several leaves for every row.
    """
    return cases - 1 + J48_EPSILON if total < _BY_HAND_CASES else cases - J48_EPSILON


class _Multiway(TreeLearner):
    is_multiway = spreads_blanks = True

    @abstractmethod
    def options(self, total: float) -> MultiwayOptions:
        """The options for a table of so many cases."""

    def check(self) -> None:
        super().check()
        self.options(1.0)

    def limits(self, total: float) -> Limits:
        limits = super().limits(total)
        by_cases = _at_least(limits.min_leaf_size, total) if limits.min_leaf_size > 1 else 0.0
        return replace(
            limits,
            min_split_size=_at_least(limits.min_split_size, total),
            min_leaf_size=max(by_cases, limits.min_leaf_share * total * (1 - TIE)),
        )

    def weigh(self, sample: Sample) -> Sample:
        return super().weigh(sample.as_cases()).as_cases()

    def grow(self, sample: Sample, prefix: Prefix = OPEN) -> Tree:
        options = self.options(float(sample.weights.sum()))
        n_branches = max(2.0, float(sample.schema.n_categories.max()))
        # Each leaf can bring a split and a leaf for any other value, and blanks bring more.
        check_room(4 * options.limits.most_leaves(sample.n_rows, n_branches), sample.n_classes)
        if prefix is OPEN:
            return grow_multiway(sample, options)

        def grow_at(weights: Array, depth: int) -> Tree:
            limits = replace(options.limits, max_depth=options.limits.max_depth - depth)
            return grow_multiway(replace(sample, weights=weights), replace(options, limits=limits))

        return follow(sample, prefix, options.criterion, grow_at)

    def search_node(
        self, sample: Sample, shares: Array, depth: int, only: int | None = None
    ) -> NodeScores:
        return search_multiway_node(
            sample, self.options(float(sample.weights.sum())), shares, depth
        )


class ID3(_Multiway):
    min_gain: float

    def options(self, total: float) -> MultiwayOptions:
        arguments.one_of("criterion", self.criterion, ("entropy", "gini"))
        limits = replace(self.limits(total), min_gain=arguments.number("min_gain", self.min_gain))
        criterion = ENTROPY if self.criterion == "entropy" else VARIANCE
        return MultiwayOptions(criterion, limits, two_branches=_at_least(1, total))

    def prepare(self, X: Any, y: Any, sample_weight: Any = None) -> Sample:
        sample = super().prepare(X, y, sample_weight)
        if isinstance(self.categorical_features, str) and (codes := _code_columns(sample)):
            notify(
                "codes_cut_as_numbers",
                "These columns hold a few whole numbers, and are cut as quantities: "
                '{columns:some}. If they are codes for categories, pass categorical_features="all" '
                "or their names (--categorical on the command line).",
                columns=codes,
            )
        return sample


def _code_columns(sample: Sample) -> list[str]:
    found = []
    for index in np.flatnonzero(sample.schema.is_kind("number")).tolist():
        values = sample.matrix[:, index]
        if len(np.unique(values[:200])) > _FEW_VALUES + 1:  # spares most columns a full sort
            continue
        values = values[~np.isnan(values)]
        distinct = np.unique(values)
        is_few = 2 <= len(distinct) <= min(_FEW_VALUES, len(values) - 1)
        if is_few and np.array_equal(distinct, np.rint(distinct)):
            found.append(sample.schema[index].name)
    return found


class C45(_Multiway):
    tuning_grid: ClassVar = {"confidence": [0.01, 0.05, 0.25, 0.5], "min_cases": [2, 5, 20]}
    prunes_itself = True
    criterion = "gain_ratio"

    variant: str
    pruned: bool
    confidence: float
    min_cases: int
    subtree_raising: bool

    def options(self, total: float) -> MultiwayOptions:
        arguments.one_of("variant", self.variant, ("j48", "textbook"))
        arguments.one_of("pruned", self.pruned, (True, False))
        arguments.one_of("subtree_raising", self.subtree_raising, (True, False))
        confidence = arguments.number("confidence", self.confidence, low=1e-12, high=0.5)
        cases = arguments.number("min_cases", self.min_cases, low=1)
        limits, j48 = self.limits(total), self.variant == "j48"
        if j48:
            fewest = max(limits.min_split_size, 2 * cases - J48_EPSILON)
            limits = replace(limits, min_split_size=fewest)
        return MultiwayOptions(
            ENTROPY,
            limits,
            two_branches=cases - J48_EPSILON if j48 else _at_least(cases, total),
            by_ratio=True,
            j48=j48,
            confidence=confidence if self.pruned else None,
            raising=bool(self.subtree_raising),
        )
