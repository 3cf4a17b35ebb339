"""The learners of conditional inference trees and of CHAID, in which a weight counts as cases."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import numpy as np

from whytree._engine import TIE
from whytree._growth.tested.cases import Cases
from whytree._growth.tested.chaid import ChaidSearch, Rules, into_bands
from whytree._growth.tested.conditional import ConditionalSearch, levels_of, tame
from whytree._growth.tested.grower import grow_tested
from whytree._growth.tested.search import NodeSearch
from whytree._model.learner import TreeLearner
from whytree._model.limits import Limits, StopReason, check_room
from whytree._model.measures import Measure
from whytree._model.node_scores import ColumnScore, NodeScores
from whytree._model.prefix import OPEN, Prefix
from whytree._model.sample import Sample
from whytree._model.tree import Tree
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._statistics.scores import spread_of

_LEVELS = [0.001, 0.01, 0.05, 0.2]


class _Tested(TreeLearner):
    prunes_itself = True
    level_name: ClassVar[str]  # the argument that a split's p-value must be below

    def __init__(self, name: str, given: Any) -> None:
        super().__init__(name, given)
        self.criterion = self.kind.criteria[0]

    @property
    def measure(self) -> Measure:
        return super().measure._replace(is_tested=True)

    @property
    def level(self) -> float:
        return float(getattr(self, self.level_name))

    def check(self) -> None:
        super().check()
        arguments.share(self.level_name, getattr(self, self.level_name))

    def weigh(self, sample: Sample) -> Sample:
        return sample if sample.design.exposure is not None else sample.as_cases()

    @abstractmethod
    def searcher(
        self, sample: Sample, cases: Cases, limits: Limits
    ) -> Callable[[Cases], NodeSearch]:
        """It first prepares the columns of all the `cases`, in place."""

    def _limits(self, cases: Cases) -> Limits:
        limits = self.limits(float(cases.sizes.sum())).for_two_branches()
        return replace(limits, min_split_size=limits.min_split_size - TIE)

    def grow(self, sample: Sample, prefix: Prefix = OPEN) -> Tree:
        limits = self._limits(cases := Cases.of(sample))
        check_room(2 * limits.most_leaves(sample.n_rows), sample.n_classes)
        return grow_tested(
            sample, cases, self.searcher(sample, cases, limits), limits, self.level, prefix
        )

    def search_node(
        self, sample: Sample, shares: Array, depth: int, only: int | None = None
    ) -> NodeScores:
        limits = self._limits(cases := Cases.of(sample))
        searcher = self.searcher(sample, cases, limits)
        search = searcher(here := cases.take(np.flatnonzero(shares[cases.rows])))
        rows = here.rows
        columns = [
            _score(search, column) if only in (None, column) else ColumnScore()
            for column in range(len(sample.schema))
        ]
        best, weights = search.best(self.level), sample.weights[rows]
        limit = limits.stop_reason(depth, here.sizes.sum(), here.y.min() == here.y.max())
        error = spread_of(1.0 * sample.y[rows], weights)
        return NodeScores(rows, weights, columns, best.column if best else -1, limit, error=error)


def _score(search: NodeSearch, column: int) -> ColumnScore:
    test, values = search.test(column), search.values(column)
    if split := search.split(column) if test else None:
        return ColumnScore(None, split, test=test)
    is_constant = len(np.unique(values[~np.isnan(values)])) < 2
    if not is_constant and np.ptp(search.cases.y[~np.isnan(values)]) == 0:
        return ColumnScore(StopReason.PURE)
    return ColumnScore(
        StopReason.ONE_VALUE if is_constant else StopReason.SMALL_BRANCHES, test=test
    )


class Conditional(_Tested):
    tuning_grid: ClassVar = {"alpha": _LEVELS}
    level_name = "alpha"

    def searcher(
        self, sample: Sample, cases: Cases, limits: Limits
    ) -> Callable[[Cases], NodeSearch]:
        tame(cases.columns)
        return partial(
            ConditionalSearch,
            sample.matrix,
            schema=sample.schema,
            levels=levels_of(sample.schema),
            least_size=limits.min_leaf_size,
        )


class Chaid(_Tested):
    tuning_grid: ClassVar = {"alpha_split": _LEVELS}
    level_name = "alpha_split"
    alpha_merge: float

    def check(self) -> None:
        super().check()
        arguments.share("alpha_merge", self.alpha_merge)

    def searcher(
        self, sample: Sample, cases: Cases, limits: Limits
    ) -> Callable[[Cases], NodeSearch]:
        edges = [
            None if column.is_categorical else into_bands(values, cases.weights, is_time)
            for column, values, is_time in zip(
                sample.schema, cases.columns, sample.schema.is_time, strict=True
            )
        ]
        has_classes = sample.n_classes > 0 and (
            sample.target.ranks is None or sample.n_classes == 2
        )
        rules = Rules(sample.schema, edges, has_classes, self.alpha_merge, limits.min_leaf_size)
        return partial(ChaidSearch, sample.matrix, rules=rules)
