"""A number: a node keeps its mean and variance, and answers with its estimate."""

from dataclasses import dataclass, field, replace
from math import inf
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd

from whytree._model.damage import require
from whytree._model.design import PLAIN, Design
from whytree._model.targets.number.scoring import MeanScoring, QuantileScoring
from whytree._model.targets.number.words import NumberWords, QuantileWords
from whytree._model.targets.target import CodeWriter, Colours, Target, name_of
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._statistics.outliers import far_numbers
from whytree._statistics.scores import r2, spread_of
from whytree._table.identity import plain
from whytree._table.values import kind_of, to_floats
from whytree._wording.findings import WhytreeError
from whytree._wording.phrases import Translator

if TYPE_CHECKING:
    from whytree._model.learner import Learner
    from whytree._model.model import Model
    from whytree._model.sample import Sample

MAX_MAGNITUDE = 1e150  # so that a square cannot overflow


@dataclass(frozen=True)
class Number(Target):
    has_log_link: bool = field(default=False, kw_only=True)
    quantile: float | None = field(default=None, kw_only=True)  # if it is not the mean

    task = "regression"
    estimators: ClassVar = {
        "cart": "DecisionTreeRegressor",
        "lookahead": "LookaheadTreeRegressor",
        "conditional": "ConditionalTreeRegressor",
        "chaid": "CHAIDRegressor",
        "distilled": "DistilledTreeRegressor",
        "forest": "RandomForestRegressor",
        "boosting": "BoostedTreesRegressor",
    }
    criteria: ClassVar[tuple[str, ...]] = (
        "squared_error",
        "friedman_mse",
        "absolute_error",
        "poisson",
    )
    likelihood_criterion = "squared_error"
    proper_score = "neg_mean_squared_error"
    small_tree_leaves = 32
    colours: ClassVar[Colours] = "scale"

    @classmethod
    def suits(cls, y: pd.Series) -> bool:
        return kind_of(y) == "number"

    @classmethod
    def checked(cls, y: pd.Series, is_named: bool) -> pd.Series:
        if kind_of(y) != "number":
            raise WhytreeError(
                "target_not_numbers",
                "Regression needs numbers, but the target {column!r} holds {value!r}.",
                column=y.name,
                value=plain(y.iloc[0]),
            )
        return y

    @classmethod
    def mistyped_rows(cls, y: pd.Series) -> Array:
        return far_numbers(y.to_numpy(np.float64))

    @classmethod
    def learn(cls, y: pd.Series, design: Design = PLAIN) -> tuple[Self, Array]:
        target = cls(name_of(y), "number")
        return target, target.encode(y)

    @classmethod
    def restore(cls, column: dict[str, Any], class_dtype: str | None, details: Any) -> Self:
        require(column["kind"] == "number", "target")
        return cls(**column)

    def encode(self, y: pd.Series) -> Array:
        values = np.array(to_floats(y, "number", self.name))
        if not np.isfinite(values).all():
            raise WhytreeError("target_out_of_range", "Input y contains NaN or infinity.")
        if abs(values).max() > MAX_MAGNITUDE:
            raise WhytreeError(
                "target_out_of_range",
                "y holds a value beyond {limit:g}, the limit. Rescale it.",
                limit=MAX_MAGNITUDE,
            )
        return values

    def as_estimated_by(self, learner: "Learner") -> Self:
        estimated = learner.predicts_logs, learner.estimated_quantile
        if estimated == (self.has_log_link, self.quantile):
            return self
        return replace(self, has_log_link=estimated[0], quantile=estimated[1])

    @property
    def output_names(self) -> list[Any]:
        return ["mean"]

    @property
    def n_codes(self) -> float:
        return inf

    @property
    def tally_width(self) -> int:
        return 2

    def tally(self, y: Array, weights: Array | None = None, follow_up: Any = None) -> Array:
        mean = np.average(y, weights=weights)
        return np.array([mean, np.average((y - mean) ** 2, weights=weights)])

    def leaf_sums(
        self, tree: Tree, leaves: Array, sample: "Sample", weights: Array | None
    ) -> Array:
        """Of the distances from the leaf's prediction, which keeps digits, and their squares."""
        distances = sample.y - tree.value[leaves, 0]
        weighted = distances if weights is None else distances * weights
        powers = weighted, weighted * distances
        return np.column_stack([np.bincount(leaves, each, len(tree)) for each in powers])

    def tally_nodes(self, tree: Tree, sums: Array, weights: Array, rows: Array) -> Array:
        """A node's variance is that within its children, and that between their means."""
        centres, divisors = tree.value[:, 0], np.where(weights > 0, weights, 1)
        steps = (centres - centres[tree.parent]) * weights
        means = centres + tree.sum_upwards(sums[:, 0] + tree.sum_children(steps)) / divisors
        within = (sums[:, 1] - sums[:, 0] * (sums[:, 0] / divisors)).clip(0)
        between = tree.sum_children(weights * (means - means[tree.parent]) ** 2)
        return np.column_stack([means, tree.sum_upwards(within + between) / divisors])

    def observed(self, tally: Array, rows: Any) -> Array:
        return tally[..., :1] + 0 * np.expand_dims(rows, -1)

    def mean_squared_error(self, tally: Array, rows: Array, outputs: Array) -> Array:
        return tally[:, 1] + (tally[:, 0] - outputs[:, 0]) ** 2

    def as_outputs(self, y: Array) -> Array:
        return y[:, np.newaxis]

    def output_of(self, y: Array, rated: Any) -> Array:
        return y

    def mean_outputs(self, y: Array, weights: Array | None) -> Array:
        return np.array([np.average(y, weights=weights)])

    def outputs_to_score(self, model: "Model", matrix: Array, outputs: Array) -> Array:
        """With each row's margin, if the model has intervals."""
        return np.column_stack([outputs, model.margins(matrix)]) if model.intervals else outputs

    def check_figures(self, tree: Tree) -> None:
        require(not tree.spreads_blanks, "blank_branch")
        require(tree.tally[:, 1] >= 0, "tally")
        require(all(tree.value[node, 0] == each for node, each in tree.decided.items()), "marks")

    def outputs_of_scores(self, scores: Array) -> Array:
        return np.exp(scores) if self.has_log_link else scores

    def outputs_of_estimator(self, estimator: Any, table: Any) -> Array:
        return np.asarray(estimator.predict(table), np.float64).reshape(len(table), -1)

    def choose(self, outputs: Array) -> Any:
        return outputs[..., 0]

    def decode_all(self, encoded: Array) -> Array:
        return encoded

    def expression(self, writer: CodeWriter) -> str:
        return writer.exp(writer.output()) if self.has_log_link else writer.output()

    def output_behind(self, answers: Any) -> Any:
        return np.zeros(np.shape(answers), np.int64)

    def direction(self, change: Any) -> Any:
        """Steps speak for a number if they move it to its side of the average."""
        return np.where(change < 0, -1, 1)

    def departs(self, answer: Any, tally: Array, rows: int) -> bool:
        if self.quantile is not None:  # of which the tally cannot tell
            return False
        return bool(abs(tally[0] - answer) > 1e-9 * (abs(tally[0]) + np.sqrt(tally[1])))

    def with_set_answers(self, tree: Tree) -> Tree:
        tree = replace(tree, value=tree.value.copy())
        tree.value[list(tree.decided), 0] = list(tree.decided.values())
        return tree

    @property
    def quick_scores(self) -> tuple[str, ...]:
        return "r2", "neg_mean_squared_error", "neg_root_mean_squared_error"

    def points(self, y: Array, answers: Array) -> Array:
        return -((answers - y) ** 2)

    def plain_score(self, y: Array, answers: Array, weights: Array | None = None) -> float:
        error = np.average((y - answers) ** 2, weights=weights)
        return float(r2(error, spread_of(y, weights), len(y)))

    def scoring(self, model: "Model") -> MeanScoring:
        if self.quantile is None:
            return MeanScoring(model)
        return QuantileScoring(model, self.quantile)

    def words(self, model: "Model", say: Translator) -> NumberWords:
        if self.quantile is None:
            return NumberWords(model, say)
        return QuantileWords(model, say, self.quantile)
