"""A time to an event: it is grown as each row's log-rank score, and each leaf keeps a life table.

That score is 1 if the event happened, less the Nelson-Aalen hazard that all training rows had run
up by then. So a node's mean, its *risk*, is its events beyond those expected, per row.
"""

import math
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import msgspec
import numpy as np
import pandas as pd

from whytree._model.damage import as_type, require
from whytree._model.design import PLAIN, Design
from whytree._model.targets.number.target import Number
from whytree._model.targets.survival import events
from whytree._model.targets.survival.curves import checked_horizons, survival_at
from whytree._model.targets.survival.scoring import SurvivalScoring
from whytree._model.targets.survival.words import SurvivalWords
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._statistics.life_table import KaplanMeier, life_tables
from whytree._table.identity import Plain
from whytree._table.schema import Column
from whytree._wording.findings import WhytreeError
from whytree._wording.phrases import Translator

if TYPE_CHECKING:
    from whytree._model.model import Model
    from whytree._model.sample import Sample

_FOLLOWED_SHARE, _MOST_STEPS = 0.1, 5  # of the rows, to the last horizon; and steps up to there


class Course(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What is kept of the training rows as a whole."""

    event: str  # the column
    values: tuple[Plain, ...]  # of which the last is the event
    is_named: bool  # that value, by the user
    times: tuple[float, ...]  # of events
    hazards: tuple[float, ...]  # at each of those
    horizons: tuple[float, ...]


@dataclass(frozen=True)
class Survival(Number):
    course: Course = field(kw_only=True, repr=False)

    task = "survival"
    estimators: ClassVar = {
        **dict.fromkeys(["cart", "conditional", "distilled"], "SurvivalTree"),
        "forest": "RandomSurvivalForest",
    }
    criteria = ("squared_error",)
    small_tree_leaves = 8
    colours = "curves"

    @classmethod
    def read(cls, y: Any, n_rows: int) -> pd.DataFrame:
        return events.as_two_columns(y, n_rows)

    @classmethod
    def checked(cls, y: Any, is_named: bool) -> pd.DataFrame:
        return cls.read(y, len(y))

    @classmethod
    def mistyped_rows(cls, y: Any) -> Array:
        """A far time has no more sway than its rank."""
        return np.empty(0, np.int64)

    @classmethod
    def strata(cls, y: Any) -> Array | None:
        return pd.factorize(events.time_and_event(y)[1])[0] if np.ndim(y) == 2 else None

    @classmethod
    def learn(cls, y: Any, design: Design = PLAIN) -> tuple[Self, Array]:
        time, event = events.time_and_event(y)
        column, weights = events.event_column(event), design.row_weights(len(y))
        happened = events.happened(event, column, is_named := events.is_named(event))
        follow_up = np.column_stack([events.checked_times(time), happened])
        curve = KaplanMeier.of_rows(follow_up[weights > 0], weights[weights > 0])
        if not curve.n_events:
            raise WhytreeError(
                "no_events",
                "No row had the event: {column!r} is never {value!r}.",
                column=column.name,
                value=column.categories[-1],
            )
        steps = (tuple(each[curve.hazards > 0].tolist()) for each in (curve.times, curve.hazards))
        horizons = round_times(np.quantile(follow_up[weights > 0, 0], 1 - _FOLLOWED_SHARE))
        course = Course(
            column.name, column.categories, is_named, next(steps), next(steps), horizons
        )
        target = cls(time.name if isinstance(time.name, str) else "time", "number", course=course)
        return target, target._scores(follow_up)

    @classmethod
    def restore(cls, column: dict[str, Any], class_dtype: str | None, details: Any) -> Self:
        course = as_type(details, Course, "target_details")
        hazards, has_values = (
            np.array(course.hazards),
            len(set(course.values)) == len(course.values) > 0,
        )
        require(has_values and len(course.times) == len(hazards) > 0, "target_details")
        require((hazards > 0) & (hazards <= 1), "target_details")
        for times in course.times, course.horizons:
            require(len(times) and np.all(np.diff([-1e-300, *times]) > 0), "target_details")
        return super().restore(column | {"course": course}, class_dtype, None)

    @property
    def details(self) -> Course:
        return self.course

    @property
    def event(self) -> Column:
        return Column(self.course.event, "category", self.course.values)

    @property
    def horizons(self) -> tuple[float, ...]:
        return self.course.horizons

    @property
    def horizon(self) -> float:
        """The middle one, which is shown where there is room for only one."""
        return self.course.horizons[(len(self.course.horizons) - 1) // 2]

    def with_horizons(self, horizons: Any) -> Self:
        chosen = tuple(np.unique(checked_horizons(horizons)).tolist())
        return replace(self, course=msgspec.structs.replace(self.course, horizons=chosen))

    def _follow_up(self, y: pd.DataFrame) -> Array:
        time, event = events.time_and_event(y, self.event)
        happened = events.happened(event, self.event, self.course.is_named)
        return np.column_stack([events.checked_times(time), happened])

    def _scores(self, follow_up: Array) -> Array:
        run_up = np.cumsum([0, *self.course.hazards])
        return (
            follow_up[:, 1] - run_up[np.searchsorted(self.course.times, follow_up[:, 0], "right")]
        )

    def encode(self, y: Any) -> Array:
        return self._scores(self._follow_up(y))

    def encode_answers(self, predicted: Array) -> Array:
        return predicted

    def as_scored(self, y: Any) -> Array:
        return self.encode(self.read(y, len(y)))

    def followed(self, sample: "Sample", y: Any) -> "Sample":
        return replace(super().followed(sample, y), follow_up=self._follow_up(y))

    @property
    def plain(self) -> Number:
        return Number(self.name, "number")

    @property
    def output_names(self) -> list[Any]:
        return ["risk"]

    def life_table(self, sample: "Sample", leaves: Array, weights: Array | None) -> Array:
        assert sample.follow_up is not None
        return life_tables(sample.follow_up, leaves, weights)

    def outputs_to_score(self, model: "Model", matrix: Array, outputs: Array) -> Array:
        """The risk, and then the survival at each horizon."""
        return np.column_stack(
            [outputs, survival_at(model, matrix, np.array(self.course.horizons))]
        )

    def check_figures(self, tree: Tree) -> None:
        super().check_figures(tree)
        require(tree.life_table is not None, "life_table")

    def with_set_answers(self, tree: Tree) -> Tree:
        raise WhytreeError(
            "cannot_set_risk",
            "A leaf's risk cannot be set by hand, as its curve would still be that of its rows.",
        )

    def scoring(self, model: "Model") -> SurvivalScoring:
        return SurvivalScoring(model)

    def words(self, model: "Model", say: Translator) -> SurvivalWords:
        return SurvivalWords(model, say)


def round_times(last: float) -> tuple[float, ...]:
    """Two to five even, round steps, up to `last`."""
    if last <= 0:
        return (0.0,)
    unit = 10.0 ** math.floor(math.log10(last / _MOST_STEPS))
    step = next(unit * each for each in (1, 2, 5, 10) if last / (unit * each) < _MOST_STEPS + 1)
    return tuple(float(f"{step * n:.12g}") for n in range(1, int(last / step * (1 + 1e-9)) + 1))
