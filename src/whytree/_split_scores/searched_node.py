"""The working at one node: its search, run again by the learner, as numbers."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from whytree._engine import midpoints
from whytree._model.limits import StopReason
from whytree._model.measures import TEST_FIGURES
from whytree._model.node_scores import ColumnScore
from whytree._model.router import shares_reaching
from whytree._model.sample import Sample
from whytree._model.split import SPREAD
from whytree._model.tree_model import TreeModel
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._split_scores.working import WORKINGS
from whytree._wording.findings import WhytreeError


class SearchedNode:
    def __init__(self, model: TreeModel, sample: Sample, node: int) -> None:
        tree, learner = model.tree, model.learner
        arguments.node_id(node, len(tree))
        self.model = model
        self.sample = sample
        self.node = node
        self.chosen = int(tree.feature[node])
        self.deviation = learner.deviation(tree, node, len(model.schema))
        self.scores, self.is_best = None, False  # as they stay if no row comes here
        self.rows, self.weights = np.empty(0, np.int64), np.empty(0)
        shares = shares_reaching(tree, node, sample.matrix)
        if not np.any(shares * sample.weights):
            return
        self.scores = scores = learner.search_node(sample, shares, int(tree.layout.depth[node]))
        self.rows, self.weights = scores.rows, scores.weights
        here = replace(sample.take(self.rows), target=model.target, weights=self.weights)
        self.working = WORKINGS[learner.measure.working](here)
        self.is_best = scores.winner == self.chosen
        if (self.deviation or node in tree.marks) and self.chosen >= 0:
            # The node's own split takes the place of its column's best, which it need not be.
            own = tree.split(node)
            best = scores.columns[self.chosen].split
            values = self.values(self.chosen)
            self.is_best &= best is not None and np.array_equal(
                own.route(values), best.route(values)
            )
            scores.columns[self.chosen] = replace(
                self.working.score(own, learner), test=tree.test(node)
            )

    def values(self, column: int) -> Array:
        return self.sample.matrix[self.rows, column].astype(np.float64)

    def figures(self) -> pd.DataFrame:
        """A row for each column, with the figures of its best split."""
        rows: list[dict[str, Any]] = [{"chosen": False}] * len(self.model.schema)
        if self.scores is not None:
            at_node = self.working.of_node(self.scores)
            rows = [at_node | self._row(*scored) for scored in enumerate(self.scores.columns)]
        measure = self.model.learner.measure
        names = [*WORKINGS[measure.working].names, *TEST_FIGURES * measure.is_tested]
        return pd.DataFrame(rows, columns=["threshold", *names, "known_share", "chosen"])

    def ranking(self, figures: pd.DataFrame) -> list[int]:
        """The columns by the learner's own figure, the best first."""
        measure = self.model.learner.measure
        demerits = -figures[measure.figures[-1]].to_numpy(np.float64)
        if measure.is_tested and self.scores:
            demerits = np.array([e.test.log_p if e.test else np.nan for e in self.scores.columns])
        return demerits.argsort(kind="stable").tolist()

    @property
    def has_rejected_split(self) -> bool:
        """Whether it is a leaf that some column could have split."""
        if self.chosen >= 0 or self.scores is None or self.scores.stop is StopReason.PURE:
            return False
        return any(column.split or column.test for column in self.scores.columns)

    @property
    def leads(self) -> bool:
        """Whether the node's own split scores higher than the best of every other column."""
        return self.ranking(self.figures())[0] == self.chosen

    def _row(self, index: int, score: ColumnScore) -> dict[str, Any]:
        values = self.values(index)
        known_share = np.average(~np.isnan(values), weights=self.weights)
        row = {"known_share": known_share, "chosen": index == self.chosen}
        if score.test:
            row |= {name: getattr(score.test, name) for name in TEST_FIGURES}
        if score.split is None:
            return row
        branches = score.split.route(values)
        is_placed = branches != SPREAD
        sums = self.working.sums(np.unique(branches[is_placed], return_inverse=True)[1], is_placed)
        return row | {"threshold": score.split.threshold, **self.working.of_best(sums, score)}

    def detail(self, index: int) -> pd.DataFrame:
        """One column's figures: by the code of each category, or for each threshold."""
        if self.scores is None:
            raise WhytreeError(
                "empty_node", "None of these rows reaches node {node}.", node=self.node
            )
        distinct, groups = np.unique(self.values(index), return_inverse=True)  # with any NaN last
        sums = self.working.sums(groups, np.ones(len(groups), bool))
        if self.model.schema[index].is_categorical:
            sizes = {"rows": np.bincount(groups), "weight": np.bincount(groups, self.weights)}
            return pd.DataFrame(sizes | self.working.of_categories(groups, sums), distinct)
        return self._thresholds(index, distinct, sums, self.scores.columns[index])

    def _thresholds(
        self, index: int, values: Array, sums: Array, best: ColumnScore
    ) -> pd.DataFrame:

        blanks = sums[np.isnan(values)].sum(axis=0)
        values, sums = values[~np.isnan(values)], sums[~np.isnan(values)]
        low, high = values[:-1], values[1:]
        left = np.cumsum(sums, axis=0)[:-1]
        sides = np.stack([left, np.cumsum(sums[::-1], axis=0)[-2::-1][: len(left)]], axis=1)
        thresholds = midpoints(low, high, np.full(len(low), self.model.schema.is_time[index]))
        cut = best.split.threshold if best.split else np.nan
        is_best = (low <= cut) & (cut < high)
        table: dict[str, Any] = {"threshold": np.where(is_best, cut, thresholds)}

        if blanks.any() and best.split_info is None:  # CART tries the blanks on each side
            options = [sides + np.outer(side, blanks) for side in np.eye(2)]
            merit = self.model.learner.measure.figures[-1]
            gains = [self.working.of_splits(each)[merit] for each in options]
            goes_right = gains[1] > gains[0] * (1 + 1e-10)
            sides = np.where(goes_right[:, np.newaxis, np.newaxis], options[1], options[0])
            table["blanks"] = np.where(goes_right, "right", "left")
        side_weights = self.working.weight_in(sides)
        table |= {"left_weight": side_weights[:, 0], "right_weight": side_weights[:, 1]}
        return pd.DataFrame(table | self.working.of_splits(sides) | {"chosen": is_best})
