"""The decision that a user asks of `fit`, and what it means for the size of the tree."""

from dataclasses import dataclass, replace
from typing import Any

from whytree._fit.dataset import Dataset
from whytree._model.cut_off import CutOffGoal
from whytree._model.model import Model
from whytree._model.rows import Rows
from whytree._model.targets.classes.target import Classes
from whytree._tuning.cost_score import CostScore
from whytree._tuning.cut_offs import threshold_of
from whytree._tuning.deciding import decided
from whytree._wording.findings import WhytreeError, notify


@dataclass(frozen=True)
class Decision:
    positive: Any
    goal: CutOffGoal

    @property
    def score(self) -> CostScore | None:
        """A threshold implies a cost too: the one at which it breaks even."""
        if self.goal.kind == "cost":
            return CostScore(self.positive, self.goal.value)
        if self.goal.kind == "threshold" and self.goal.value not in (0, 0.5, 1):
            return CostScore(self.positive, 1 / self.goal.value - 1)
        return None

    @property
    def needs_rows(self) -> bool:
        return threshold_of(self.goal) is None

    def apply(self, model: Model, rows: Rows | None = None) -> Model:
        return decided(model, self.positive, self.goal, rows if self.needs_rows else None)


def positive_in(data: Dataset, positive: Any) -> Any:
    """The class to flag, checked against the target before any work is done."""
    if data.kind.task in ("survival", "rate"):
        raise WhytreeError(
            "needs_classes", "A decision needs classes, so it takes no --event or --exposure."
        )
    if not issubclass(data.kind, Classes):
        raise WhytreeError(
            "needs_classes",
            "A decision needs classes, but the target {column!r} is a quantity, which makes "
            "this a regression. If its values are classes, pass --task classification.",
            column=data.target_name,
        )
    target, codes = data.kind.learn(data.y)
    target = replace(target, labels=data.labels.get(str(data.y.name), {}))
    if positive is not None:
        return target.decode(target.index_of(positive))
    if (code := target.usual_positive(target.tally(codes))) is None:
        raise WhytreeError(
            "needs_positive_class",
            "With more than two classes, name the one to flag with --positive.",
        )
    chosen = target.decode(code)
    notify(
        "positive_class_assumed",
        "The positive class is {label!r}. --positive names another.",
        label=chosen,
    )
    return chosen
