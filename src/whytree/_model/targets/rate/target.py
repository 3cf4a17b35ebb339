"""A rate: it is grown as each row's count over its exposure, weighed by that exposure."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd

from whytree._model.damage import require
from whytree._model.design import Design
from whytree._model.targets.number.target import Number
from whytree._model.targets.rate.scoring import RateScoring
from whytree._model.targets.rate.words import RateWords
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._statistics.scores import deviances, r2
from whytree._wording.findings import WhytreeError
from whytree._wording.phrases import Translator

if TYPE_CHECKING:
    from whytree._model.learner import Learner
    from whytree._model.model import Model
    from whytree._model.sample import Sample

_LEAST_RATE = 1e-300


@dataclass(frozen=True)
class Rate(Number):
    """A tally is the rate; and, per row, the squared error of the count, and the exposure."""

    power: float = field(default=1.0, kw_only=True)  # of the deviance

    task = saved_as = "rate"
    estimators: ClassVar = {
        name: Number.estimators[name] for name in ("cart", "conditional", "boosting")
    }
    criteria = "poisson", "squared_error", "friedman_mse"
    proper_score = "neg_mean_poisson_deviance"
    colours = "rates"

    @classmethod
    def refines(cls, y: Any, design: Design) -> bool:
        return design.exposure is not None

    @classmethod
    def mistyped_rows(cls, y: pd.Series) -> Array:
        """A large count may only have had a large exposure."""
        return np.empty(0, np.int64)

    def encode(self, y: pd.Series) -> Array:
        """The counts, which `followed` makes into rates."""
        if (counts := super().encode(y)).min() < 0:
            raise WhytreeError(
                "target_out_of_range",
                "With an exposure, the target is a count, but {column!r} holds {value:g}.",
                column=self.name,
                value=counts.min(),
            )
        return counts

    def followed(self, sample: "Sample", y: Any) -> "Sample":
        if (exposure := sample.design.exposure) is None:
            raise needs_exposure()
        return replace(
            sample,
            y=sample.y / np.where(exposure > 0, exposure, 1),
            weights=sample.weights * exposure,
            follow_up=np.column_stack([exposure, sample.y]),
        )

    def as_scored(self, y: Any) -> Any:
        raise needs_exposure()

    def as_estimated_by(self, learner: "Learner") -> Self:
        is_suited = learner.criterion in self.criteria or learner.deviance_power < 2
        if not (is_suited and learner.name in self.estimators.values()):
            raise WhytreeError(
                "conflicting_settings",
                "An exposure goes with a tree by Poisson deviance or squared error, a conditional "
                "tree, or boosting with the loss 'poisson' or 'tweedie'.",
            )
        power = learner.deviance_power if learner.is_boosted else 1.0
        return replace(super().as_estimated_by(learner), power=power)

    @property
    def output_names(self) -> list[Any]:
        return ["rate"]

    @property
    def tally_width(self) -> int:
        return 3

    def tally(self, y: Array, weights: Array | None = None, follow_up: Any = None) -> Array:
        exposure, count = np.average(follow_up, 0, weights)
        errors = follow_up @ [-count / exposure, 1]
        return np.array([count / exposure, np.average(errors**2, weights=weights), exposure])

    def leaf_sums(
        self, tree: Tree, leaves: Array, sample: "Sample", weights: Array | None
    ) -> Array:
        assert sample.follow_up is not None
        exposure, count = sample.follow_up.T
        terms = np.array([exposure, count, exposure**2, exposure * count, count**2])
        terms = terms if weights is None else terms * weights
        return np.column_stack([np.bincount(leaves, each, len(tree)) for each in terms])

    def tally_nodes(self, tree: Tree, sums: Array, weights: Array, rows: Array) -> Array:
        means = tree.sum_upwards(sums).T / np.where(weights > 0, weights, 1)
        exposure, count, exposure_squared, product, count_squared = means
        rate = count / np.where(exposure > 0, exposure, 1)
        error = count_squared - 2 * rate * product + rate**2 * exposure_squared
        return np.column_stack([rate, error.clip(0), exposure])

    def mean_squared_error(self, tally: Array, rows: Array, outputs: Array) -> Array:
        return tally[:, 1]

    def check_figures(self, tree: Tree) -> None:
        super().check_figures(tree)
        require(tree.tally >= 0, "tally")

    def with_set_answers(self, tree: Tree) -> Tree:
        if min(tree.decided.values()) < 0:
            raise WhytreeError("target_out_of_range", "A rate cannot be below 0.")
        return super().with_set_answers(tree)

    def departs(self, answer: Any, tally: Array, rows: int) -> bool:
        return bool(abs(tally[0] - answer) > 1e-9 * tally[0])

    @property
    def quick_scores(self) -> tuple[str, ...]:
        return self.proper_score, *super().quick_scores

    def points(self, y: Array, answers: Array) -> Array:
        return -deviances(y, answers.clip(_LEAST_RATE), self.power)

    def plain_score(self, y: Array, answers: Array, weights: Array | None = None) -> float:
        """D², the share of the deviance that is explained."""
        usual = np.full(len(y), np.average(y, weights=weights))
        own, whole = (np.average(-self.points(y, e), weights=weights) for e in (answers, usual))
        return float(r2(own, float(whole), len(y)))

    def scoring(self, model: "Model") -> RateScoring:
        return RateScoring(model, self.power)

    def words(self, model: "Model", say: Translator) -> RateWords:
        return RateWords(model, say)


def needs_exposure() -> WhytreeError:
    return WhytreeError(
        "needs_exposure",
        "The model predicts rates, so these counts need their exposure. Pass exposure, or name "
        "its column with --exposure.",
    )
