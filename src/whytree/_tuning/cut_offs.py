"""From what a decision is for to the probability above which a row is flagged."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from whytree._model.cut_off import CLASS_TIE, CutOff, CutOffGoal, GoalKind, roundest_between
from whytree._model.model import Model
from whytree._model.sample import Sample
from whytree._model.tree_model import TreeModel
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._statistics.weighting import Weighting
from whytree._tuning.out_of_fold import out_of_fold
from whytree._tuning.promises import hits_needed, rows_needed
from whytree._wording.findings import WhytreeError, warn
from whytree._wording.phrases import Message

PROMISES = {"min_sensitivity": Message("sensitivity"), "min_specificity": Message("specificity")}
_ROUNDING = 1e-11  # of a share
_APART = 4 * CLASS_TIE  # closer probabilities leave no room for a cut-off between them


def goal_from(
    given: dict[GoalKind, float | None], confidence: float, name_of: Callable[[str], str] = str
) -> CutOffGoal:
    """The one way of setting the cut-off that has a value. With none, it is at a half."""
    kinds = [kind for kind, value in given.items() if value is not None]
    if len(kinds) > 1:
        raise WhytreeError(
            "conflicting_settings",
            "Set the cut-off in one way only, not by {names:and} at once.",
            names=list(map(name_of, kinds)),
        )
    if not 0 < arguments.number("confidence", confidence, 0, 1) < 1:
        arguments.refuse("confidence", confidence, Message("a share between 0 and 1, such as 0.9"))
    if not kinds:
        return CutOffGoal("threshold", 0.5)
    (kind,) = kinds
    if kind == "cost":
        return CutOffGoal(kind, arguments.positive(name_of(kind), given[kind]))
    if kind == "threshold":
        return CutOffGoal(kind, arguments.number(name_of(kind), given[kind], 0, 1))
    value = arguments.share(name_of(kind), given[kind])
    if kind in PROMISES and value == 1:
        raise WhytreeError(
            "promise_not_met",
            "A {score} of 1 cannot be met: no number of rows can promise that none will ever be "
            "wrong. Ask for less, such as 0.99.",
            score=PROMISES[kind],
        )
    return CutOffGoal(kind, value, float(confidence) if kind in PROMISES else None)


def threshold_of(goal: CutOffGoal) -> float | None:
    """Where the goal alone settles it."""
    return {"threshold": goal.value, "cost": 1 / (1 + goal.value)}.get(goal.kind)


@dataclass(frozen=True)
class _Risks:
    """Probabilities of the positive class, in ascending order, and the weight of each."""

    levels: Array
    rows: Array

    @classmethod
    def of(cls, probabilities: Array, rows: Array | None = None) -> "_Risks":
        levels, positions = np.unique(probabilities, return_inverse=True)
        return cls(levels, np.bincount(positions, rows))

    def reaching(self, share: float) -> float:
        """The lowest probability at or below which that share of the weight lies."""
        running = self.rows.cumsum()
        return float(self.levels[np.searchsorted(running[:-1], (share - _ROUNDING) * running[-1])])


def cut_off_for(model: Model, positive: int, goal: CutOffGoal, sample: Sample | None) -> CutOff:
    """`sample` holds the user's rows, if there are any. Its y is empty if they have no target."""
    threshold, has_target = threshold_of(goal), sample is not None and len(sample.y) > 0
    if goal.kind in PROMISES and not has_target:
        raise WhytreeError(
            "needs_rows", "{goal} needs rows with their classes. Pass X and y.", goal=goal.kind
        )
    if sample is None:
        if threshold is None:
            risks = _leaf_risks(model, positive)
            threshold = _for_share(goal, risks, risks.levels)
        return CutOff(positive, threshold, goal)

    levels = own = model.outputs(sample.matrix)[:, positive]
    is_training, is_tree = has_target and model.was_grown_on(sample), isinstance(model, TreeModel)
    if isinstance(model, TreeModel):
        levels = np.append(own, model.tree.value[model.tree.is_leaf, positive])
    # A tree's leaves get the same shares of new rows. An ensemble is surer of its own.
    is_flattering = is_training and (goal.kind in PROMISES or (threshold is None and not is_tree))
    rows, unseen = np.arange(len(own)), own
    if is_flattering:
        rows, outputs = _out_of_fold(model, sample)
        unseen = outputs[:, positive]
    is_present = sample.design.row_weights(len(own))[rows] > 0
    rows, unseen = rows[is_present], unseen[is_present]
    weighting = sample.design.take(rows).weighting(len(rows))
    if goal.kind in PROMISES:
        threshold = _for_promise(
            model, positive, goal, sample.y[rows], weighting, (own[rows], unseen), levels
        )
    elif threshold is None:
        threshold = _for_share(
            goal, _Risks.of(unseen, weighting.amounts), np.append(levels, unseen)
        )
    is_known = is_flattering or is_tree or not is_training
    share = (
        min(weighting.mean(CutOff(positive, threshold).flags(unseen)), 1.0) if is_known else None
    )
    return CutOff(positive, threshold, goal, share)


def _leaf_risks(model: Model, positive: int) -> _Risks:
    if not isinstance(model, TreeModel):
        raise WhytreeError("needs_rows", "flag_share needs rows for an ensemble. Pass X.")
    tree = model.tree
    return _Risks.of(tree.value[tree.is_leaf, positive], tree.weighted_rows[tree.is_leaf])


def _out_of_fold(model: Model, sample: Sample) -> tuple[Array, Array]:
    if isinstance(model, TreeModel) and (model.pruning_steps is not None or model.history):
        raise WhytreeError(
            "needs_other_rows",
            "These rows grew the tree, and its {step} cannot be repeated without them. Choose the "
            "cut-off on other rows.",
            step=Message("editing") if model.history else Message("pruning"),
        )
    return out_of_fold(model.learner, sample)


def _for_share(goal: CutOffGoal, risks: _Risks, levels: Array) -> float:
    """Flag as many rows as the share allows."""
    threshold = _just_above(risks.reaching(1 - goal.value), levels) if goal.value < 1 else 0.0
    share = risks.rows[risks.levels > threshold].sum() / risks.rows.sum()
    if share < goal.value / 2:
        warn(
            "few_rows_flagged",
            "Only {share:.1%} of the rows are flagged, since rows of the same probability go "
            "together, and the next of them would make it more than {asked:.1%}.",
            share=share,
            asked=goal.value,
        )
    return threshold


def _for_promise(
    model: Model,
    positive: int,
    goal: CutOffGoal,
    y: Array,
    weighting: Weighting,
    risks: tuple[Array, Array],
    levels: Array,
) -> float:
    """`risks` are the model's own and those of models that did not see the row. Both must keep the
    promise: the second can be trusted, but only the first have the levels of the model itself."""
    is_sensitivity = goal.kind == "min_sensitivity"
    counted, confidence = np.flatnonzero((y == positive) == is_sensitivity), goal.confidence or 0.0
    label, weighting = (
        model.target.label(model.target.categories[positive]),
        weighting.take(counted),
    )
    n_rows = _effective_rows(
        weighting, risks[1][counted], 1 - goal.value if is_sensitivity else goal.value
    )
    asked = {"score": PROMISES[goal.kind], "value": goal.value, "n": len(counted)}
    if n_rows < (n_needed := rows_needed(goal.value, confidence)):
        # Weighted or grouped rows are each worth less.
        n_needed = math.ceil(n_needed * max(len(counted), 1) / max(n_rows, 1))
        raise WhytreeError(
            "promise_not_met",
            "A {score} of {value:g} cannot be met: to promise it with a confidence of "
            "{confidence:g} takes at least {needed:,} {rows}, but there are {n:,}. Bring more "
            "rows, or ask for less.",
            confidence=confidence,
            needed=n_needed,
            rows=Message("rows that are {label!r}", label=label)
            if is_sensitivity
            else Message("rows that are not {label!r}", label=label),
            **asked,
        )
    share = hits_needed(n_rows, goal.value, confidence) / n_rows
    both = [_Risks.of(each[counted], weighting.amounts) for each in risks]
    if not is_sensitivity:
        return _just_above(max(each.reaching(share) for each in both), levels)
    lowest = min(each.reaching(1 - share + 2 * _ROUNDING) for each in both)
    if lowest < _APART:
        n_lost = max(np.count_nonzero(each[counted] < _APART) for each in risks)
        raise WhytreeError(
            "promise_not_met",
            "A {score} of {value:g} cannot be met: the model gives {lost:,} of the {n:,} rows that "
            "are {label!r} a probability of 0, which no cut-off flags. Grow larger leaves, or ask "
            "for less.",
            lost=n_lost,
            label=label,
            **asked,
        )
    return _just_below(lowest, levels)


def _effective_rows(weighting: Weighting, risks: Array, share: float) -> int:
    """For the rate on either side of a cut-off with about that share below it."""
    if not len(risks):
        return 0
    is_below = risks <= _Risks.of(risks, weighting.amounts).reaching(share)
    return int(weighting.effective_rows_in_all(is_below) + 1e-6)


def _just_above(level: float, levels: Array) -> float:
    return roundest_between(level, levels[levels > level + _APART].min(initial=1.0))


def _just_below(level: float, levels: Array) -> float:
    return roundest_between(levels[levels < level - _APART].max(initial=0.0), level)
