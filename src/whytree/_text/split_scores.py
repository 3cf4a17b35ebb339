"""`split_scores`: the working behind one node."""

from functools import cached_property
from math import inf, isnan
from typing import Any

import numpy as np
import pandas as pd

from whytree._analysis.split_figures import class_figures, split_figures, sums_by_group
from whytree._estimators.unwrap import tree_model_of
from whytree._growth.criteria import ENTROPY, VARIANCE, impurities
from whytree._growth.thresholds import midpoints
from whytree._model.conditions import Interval, rule_of, shares_passing
from whytree._model.limits import Obstacle
from whytree._model.model import TreeModel
from whytree._model.node_scores import ColumnScore, Departure
from whytree._model.sample import Sample
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._table.categories import looks_like_identifier
from whytree._text.wording import Wording, shown
from whytree._words import Language, Translator

_CLASS_FIGURES = [
    "entropy",
    "conditional_entropy",
    "gain",
    "intrinsic_value",
    "gain_ratio",
    "gini",
    "gini_index",
    "gini_gain",
]
GINI_CRITERIA = "gini", "errors"  # those whose working is shown by Gini impurity
_MOST_VALUES_NAMED = 12


def split_scores(
    model: Any,
    X: Any,
    y: Any,
    node: int = 0,
    *,
    column: str | int | None = None,
    sample_weight: Any = None,
    lang: Language = "en",
) -> pd.DataFrame:
    """Every column's best split at a node, which was chosen, and why. Pass the training rows.

    With `column`, the result is that column's detail: a row per category, or per threshold.
    """
    fitted = tree_model_of(model)
    working = Working(fitted, fitted.training_sample(X, y, sample_weight), node, Translator(lang))
    if column is None:
        return working.table()
    return working.detail(fitted.schema.position(column))


class Working:
    """The search at one node, run again by the grower and put into words."""

    def __init__(self, model: TreeModel, sample: Sample, node: int, say: Translator) -> None:
        self.model, self.sample, self.node, self.say = model, sample, node, say
        self.wording = Wording(self.model, say)
        tree = self.model.tree
        arguments.node_id(node, len(tree))
        self.rule = rule_of(tree, node)
        shares = shares_passing(self.rule, sample.matrix)
        self.scores = None
        if np.any(shares * sample.weights):
            self.scores = model.learner.search_node(sample, shares, int(tree.layout.depth[node]))
        self.rows = self.scores.rows if self.scores else np.empty(0, np.int64)
        self.weights = self.scores.weights if self.scores else np.empty(0)
        self.chosen = int(tree.feature[node])
        self.departure = _departure(model.learner.departure(tree, node, len(model.schema)), say)
        self.is_best = self.scores is not None and self.scores.winner == self.chosen
        if self.scores and self.departure and self.chosen >= 0:
            self._show_own_split(self.scores.columns)

    def _show_own_split(self, columns: list[ColumnScore]) -> None:
        """Put the node's own split in place of its column's best, which it need not be."""
        tree, node = self.model.tree, self.node
        leaves = self.model.router.arrive(self.sample.matrix[self.rows]).leaves
        branch = (leaves >= tree.children(node)[1]).astype(np.int64)
        self.is_best &= np.array_equal(branch, columns[self.chosen].branch)  # type: ignore[arg-type]
        gain = tree.local_gain(node)
        columns[self.chosen] = ColumnScore(None, branch, tree.threshold[node], gain=gain)

    @cached_property
    def target(self) -> Array:
        target = self.sample.y[self.rows]
        if self.sample.n_classes:
            return target
        return target - target[0] - np.average(target - target[0], weights=self.weights)

    def table(self) -> pd.DataFrame:
        figures = _CLASS_FIGURES if self.sample.n_classes else ["error", "gain"]
        if self.scores is None:
            rows = [{"chosen": False, "note": self.outcome()}] * len(self.model.schema)
        else:
            at_node = {"error": self.scores.error}
            if self.sample.n_classes:
                at_node = class_figures(self.target, self.weights)
            rows = [at_node | self._row(*scored) for scored in enumerate(self.scores.columns)]
        return pd.DataFrame(
            rows,
            index=pd.Index(self.model.schema.names, name="column"),
            columns=["split", "threshold", *figures, "known_share", "chosen", "note"],
        )

    def outcome(self) -> str:
        """Why the node is a leaf, or why its split is not the search's winner; else nothing."""
        say, scores = self.say, self.scores
        if scores is None:
            return say("leaf: no rows come here")
        if self.chosen >= 0:
            if self.is_best:
                return ""
            if self.departure:
                return say("not the best here: {why}", why=self.departure)
            return say("not the best on these rows: pruning raised it, or it was grown on others")
        if scores.stop is None and self.departure:
            return say("leaf: {why}, or its split was pruned away", why=self.departure)
        return {
            None: say("leaf: its split was pruned away"),
            Obstacle.PURE: say("leaf: all rows have the same target"),
            Obstacle.MAX_DEPTH: say("leaf: max_depth is reached"),
            Obstacle.SMALL_NODE: say("leaf: too few rows to split"),
            Obstacle.NO_CANDIDATE: say("leaf: no column can be split"),
            Obstacle.SMALL_GAIN: say("leaf: no split gains enough"),
        }[scores.stop]

    def _row(self, index: int, score: ColumnScore) -> dict[str, Any]:
        values = self.sample.matrix[self.rows, index]
        row = {
            "known_share": np.average(~np.isnan(values), weights=self.weights),
            "chosen": index == self.chosen,
            "note": self.say("; ").join(self._notes(index, score)),
            "split": "",
        }
        if score.branch is None:
            return row
        is_placed = score.branch >= 0
        sums = self._sums(np.unique(score.branch[is_placed], return_inverse=True)[1], is_placed)
        figures = split_figures(sums[np.newaxis], self.weights.sum(), self.sample.n_classes)
        row |= {name: float(figure[0]) for name, figure in figures.items()}
        row |= {"split": self._split(index, score, values), "threshold": score.threshold}
        if self.sample.n_classes:
            row["gain"] -= score.mdl_cost
            info = row["intrinsic_value"] = score.split_info or row["intrinsic_value"]
            row["gain_ratio"] = row["gain"] / info if info else 0.0
        else:
            row["gain"] = score.gain
        return row

    def _sums(self, groups: Array, among: Array) -> Array:
        target, weights = self.target[among], self.weights[among]
        n_groups = groups.max(initial=0) + 1
        return sums_by_group(groups, n_groups, target, weights, self.sample.n_classes)

    def _notes(self, index: int, score: ColumnScore) -> list[str]:
        assert self.scores is not None
        say, notes = self.say, []
        if (self.chosen < 0 or index == self.chosen) and (outcome := self.outcome()):
            notes.append(outcome)
        if score.obstacle is Obstacle.ONE_VALUE:
            is_used = any(condition.column == index for condition in self.rule)
            notes.append(say("already used above") if is_used else say("only one value here"))
        elif score.obstacle is Obstacle.SMALL_BRANCHES:
            notes.append(say("its branches would be too small"))
        elif score.obstacle is Obstacle.NOT_ALLOWED:
            notes.append(say("each split breaks a limit or a constraint"))
        elif score.obstacle is Obstacle.BELOW_MDL_COST:
            notes.append(say("no cut gains more than the MDL cost"))
        elif score.obstacle is Obstacle.BELOW_AVERAGE and self.scores.average_gain != inf:
            notes.append(say("gain below the average, {gain:.4f}", gain=self.scores.average_gain))
        if score.mdl_cost:
            notes.append(say("gain is after an MDL cost of {cost:.4f}", cost=score.mdl_cost))
        if score.many_valued:
            notes.append(say("too many values to count in the average gain"))
        return notes

    def _split(self, index: int, score: ColumnScore, values: Array) -> str:
        assert score.branch is not None
        column, is_blank = self.model.schema[index], np.isnan(values)
        if not column.is_categorical:
            blanks_go_left = bool(np.any(score.branch[is_blank] == 0))
            return self.wording.condition(Interval(index, None, score.threshold, blanks_go_left))
        if looks_like_identifier(len(column.categories), int(self.model.tree.rows[0])):
            return self.say("{n:,} values", n=len(np.unique(values[~is_blank])))  # and no names
        branches: dict[int, list[str]] = {}
        codes, first_rows = np.unique(values, return_index=True)
        for code, branch in zip(codes.tolist(), score.branch[first_rows].tolist(), strict=True):
            if branch >= 0:
                text = self.say("missing") if isnan(code) else shown(column, column.decode(code))
                branches.setdefault(branch, []).append(text)
        return _shortened([_shortened(texts, ", ") for texts in branches.values()], " | ")

    def detail(self, index: int) -> pd.DataFrame:
        if self.scores is None:
            raise ValueError(f"None of these rows reaches node {self.node}.")
        values = self.sample.matrix[self.rows, index].astype(np.float64)
        distinct, groups = np.unique(values, return_inverse=True)  # with NaN, if any, last
        sums = self._sums(groups, np.ones(len(values), bool))
        if self.model.schema[index].is_categorical:
            return self._categories(index, distinct, groups, sums)
        return self._thresholds(index, distinct, sums, self.scores.columns[index])

    def _categories(self, index: int, codes: Array, groups: Array, sums: Array) -> pd.DataFrame:
        column, target = self.model.schema[index], self.model.target
        table: dict[str, Array] = {"rows": np.bincount(groups)}
        table["weight"] = np.bincount(groups, self.weights)
        if self.sample.n_classes:
            for label, counts in zip(target.categories, sums.T, strict=True):
                table[f"count_{target.label(label)}"] = counts
            table |= {"entropy": impurities(sums, ENTROPY), "gini": impurities(sums, VARIANCE)}
        else:
            weighted = self.weights * self.sample.y[self.rows]
            table["mean"] = np.bincount(groups, weighted) / table["weight"]
            distance = self.target - (sums[:, 1] / sums[:, 0])[groups]
            table["error"] = np.bincount(groups, self.weights * distance**2) / table["weight"]
        names = [self.say("missing") if isnan(c) else column.label(column.decode(c)) for c in codes]
        return pd.DataFrame(table, index=pd.Index(names, name=column.name))

    def _thresholds(
        self, index: int, values: Array, sums: Array, best: ColumnScore
    ) -> pd.DataFrame:
        n_classes, weight = self.sample.n_classes, self.weights.sum()
        blanks = sums[np.isnan(values)].sum(axis=0)
        values, sums = values[~np.isnan(values)], sums[~np.isnan(values)]
        low, high = values[:-1], values[1:]
        left = np.cumsum(sums, axis=0)[:-1]
        sides = np.stack([left, np.cumsum(sums[::-1], axis=0)[-2::-1][: len(left)]], axis=1)
        thresholds = midpoints(low, high, np.full(len(low), self.model.schema.is_time[index]))
        is_best = (low <= best.threshold) & (best.threshold < high)
        table: dict[str, Any] = {"threshold": np.where(is_best, best.threshold, thresholds)}

        if blanks.any() and best.split_info is None:  # CART tries the blanks on each side
            options = [sides + np.outer(side, blanks) for side in np.eye(2)]
            is_gini = self.model.learner.criterion in GINI_CRITERIA
            gains = [
                split_figures(o, weight, n_classes)["gini_gain" if is_gini else "gain"]
                for o in options
            ]
            goes_right = gains[1] > gains[0] * (1 + 1e-10)
            sides = np.where(goes_right[:, np.newaxis, np.newaxis], options[1], options[0])
            table["blanks"] = np.where(goes_right, "right", "left")
        side_weights = sides.sum(axis=2) if n_classes else sides[..., 0]
        table |= {"left_weight": side_weights[:, 0], "right_weight": side_weights[:, 1]}
        return pd.DataFrame(table | split_figures(sides, weight, n_classes) | {"chosen": is_best})


def _shortened(texts: list[str], separator: str) -> str:
    extra = ["..."] if len(texts) > _MOST_VALUES_NAMED else []
    return separator.join(texts[:_MOST_VALUES_NAMED] + extra)


def _departure(departure: Departure | None, say: Translator) -> str:
    return {
        None: "",
        Departure.RANDOM_DRAW: say("the search was a random draw"),
        Departure.LEAF_BUDGET: say("max_leaf_nodes went to better splits"),
        Departure.CONSTRAINTS: say("constraints above ruled out better splits"),
        Departure.BINS: say("only cuts between bins were tried"),
        Departure.HALVED: say("after many splits without gain, nodes are halved"),
        Departure.NOT_WORTH_A_LEAF: say("the search found no split worth another leaf"),
        Departure.FEWER_ERRORS: say("it makes fewer errors"),
        Departure.FOR_LATER_SPLITS: say("it was chosen for the splits that follow it"),
    }[departure]
