"""The score by which trees are judged."""

import pandas as pd
from sklearn.metrics import get_scorer_names

from whytree._model.targets.target import Target
from whytree._table.identity import plain
from whytree._table.names import position_of
from whytree._wording.findings import notify
from whytree._wording.phrases import Message

_RARE_SHARE = 0.2  # of all rows outside the commonest class, or of a class's even share


def choose_score(
    given: str | None, y: pd.Series, kind: type[Target], has_class_weights: bool
) -> str:
    """For `whytree compare`: the given score, or one that suits. Accuracy misses a rare class."""
    if given is not None:
        return checked_score(given, kind)
    if kind.strata(y) is None:
        return "r2"
    if has_class_weights:  # which state the costs, and would cancel out of the other scores
        return "accuracy"
    shares = y.value_counts(normalize=True)
    shares = shares[shares > 0]
    if shares.max() < 1 - _RARE_SHARE and shares.min() > _RARE_SHARE / len(shares):
        return "accuracy"
    can_rank = len(shares) == 2 and shares.min() * len(y) >= 5
    chosen = "roc_auc" if can_rank else "balanced_accuracy"
    notify(
        "rare_class",
        "The class {label!r} is rare ({share:.1%} of the rows), so trees are judged by {score} and "
        "not by accuracy. --scoring picks another score. To catch more of that class, set a "
        "cut-off with --cost or --min-sensitivity.",
        label=plain(shares.idxmin()),
        share=shares.min(),
        score=chosen,
    )
    return chosen


def checked_score(given: str, kind: type[Target]) -> str:
    like = _is_for_numbers(kind.proper_score)
    suited = [name for name in get_scorer_names() if _is_for_numbers(name) == like]
    position_of(given, suited, Message("suitable score"))
    return given


def _is_for_numbers(score: str) -> bool:
    return score in ("r2", "explained_variance") or score.endswith(
        ("_error", "_deviance", "absolute_error_score")
    )
