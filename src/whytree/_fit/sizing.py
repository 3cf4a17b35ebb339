"""How `fit` is to pick a tree's size."""

from dataclasses import dataclass
from typing import Any, Literal

from whytree._estimators.tuning import TunedTreeCV
from whytree._model.targets.classes.target import Classes
from whytree._model.targets.number.target import Number
from whytree._model.targets.rate.target import Rate
from whytree._model.targets.target import Target

# A textbook's table is left as a student would grow it. No textbook has one of rates or times.
_FEWEST_TO_TUNE = {Classes.task: 100, Number.task: 100}
_FEWEST_TO_FOLD = 20


def can_tune(kind: type[Target], n_rows: int) -> bool:
    return n_rows >= _FEWEST_TO_TUNE.get(kind.task, _FEWEST_TO_FOLD)


@dataclass(frozen=True)
class Sizing:
    """With the method "given", the estimator's arguments stand. "none" also turns C4.5's own
    pruning off, and "auto" tunes unless the rows are few."""

    method: Literal["auto", "given", "none", "cv", "pre", "post"]
    is_automatic: bool  # whether the user has left the learner to whytree
    scoring: str | None
    rule: Literal["one_se", "best"]
    max_leaves: int | None
    folds: int
    seed: int
    n_jobs: int | None
    may_shrink: bool  # unless the user has set the shrinkage


def tuned(estimator: Any, kind: type[Target], may_shrink: bool = True) -> TunedTreeCV:
    """How every tree is tuned: by a proper score, which unlike accuracy sees a split that finds a
    rare class. CART's shrinkage is tuned too, unless its leaves are medians or plain rates."""
    learner = estimator._learner()
    can_shrink = learner.can_shrink and learner.estimated_quantile is None and kind is not Rate
    grid = dict.fromkeys(["min_samples_leaf", "ccp_alpha", "shrinkage"], "auto")
    return TunedTreeCV(
        estimator, scoring=kind.proper_score, param_grid=grid if may_shrink and can_shrink else None
    )
