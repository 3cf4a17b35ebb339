"""Setting rows beside each other: group against group, and the model against another decision."""

from typing import Any

import numpy as np
import pandas as pd

from whytree._model.predictions import Predictions
from whytree._model.targets.target import Target
from whytree._runtime.arrays import Array
from whytree._statistics.intervals import rate_columns
from whytree._table.identity import UNSEEN, plain
from whytree._table.values import factorize
from whytree._wording.findings import WhytreeError, notify

PASSED, FLAGGED, UNDECIDED = range(3)  # what an existing decision did with a row


def group_table(
    predictions: Predictions, positive: int | None, groups: Array, names: pd.Index
) -> pd.DataFrame:
    parts = list(predictions.split(groups, len(names)))
    rows = [_group_figures(part, positive) for part in parts if part.n_rows]
    table = pd.DataFrame(rows, names[[part.n_rows > 0 for part in parts]])
    if "flag_rate" in table:
        flagged, after = table["flag_rate"], table.columns.get_loc("high") + 1
        table.insert(after, "flag_ratio", flagged / flagged.max())
        table.insert(after + 1, "pass_ratio", (1 - flagged) / (1 - flagged).max())
    elif "rmse" in table:
        table["rmse_ratio"] = table["rmse"] / table["rmse"].min()
    return table


def _group_figures(predictions: Predictions, positive: int | None) -> dict[str, float]:
    scoring = predictions.model.scoring
    scores = {name: score.value for name, score in scoring.scores(predictions, positive).items()}
    return {"rows": predictions.n_rows, **scoring.group_figures(predictions, positive), **scores}


def decisions_of(column: pd.Series, target: Target, positive: int) -> Array:
    """PASSED, FLAGGED or UNDECIDED, from the model's classes or from true and false."""
    positions, values = factorize(column)
    values = list(map(plain, values))
    codes = [_class_of(value, target) for value in values]
    are_truths = all(isinstance(value, bool) for value in values)
    if UNSEEN in codes or (are_truths and target.class_dtype != "bool"):
        if not all(value in (0, 1) for value in values):
            raise WhytreeError(
                "bad_existing_decision",
                "The existing decision holds {values:some4}, but must hold the model's classes, "
                "{classes:some4}, or true for a flag and false for none. On the command line, name "
                "the value that is a flag: --against COLUMN=VALUE.",
                values=values,
                classes=target.categories,
            )
        codes = [positive if value else UNSEEN for value in values]
    decided = np.array([*(code == positive for code in codes), UNDECIDED], np.int64)[positions]
    if n_blanks := int(np.count_nonzero(positions < 0)):
        notify(
            "blank_existing_decision",
            "The swap sets leave out {n:,} {n:row/rows} with no existing decision.",
            n=n_blanks,
        )
    return decided


def _class_of(value: Any, target: Target) -> int:
    try:
        return target.index_of(value)
    except WhytreeError:
        return UNSEEN


def swap_table(predictions: Predictions, positive: int, existing: Array) -> pd.DataFrame:
    """The rows by who flags them."""
    sets = (
        2 * (predictions.predicted != positive) + (existing == PASSED) + 4 * (existing == UNDECIDED)
    )
    weights = predictions.weighting.sums(sets, 8)[:4]
    figures = rate_columns(predictions.weighting, predictions.actual == positive, sets, 8)
    figures |= predictions.money(positive, sets, 8)
    index = pd.Index(["both", "model only", "existing only", "neither"], name="flagged_by")
    table = pd.DataFrame({name: each[:4] for name, each in figures.items()}, index)
    table.insert(1, "share", weights / (weights.sum() or 1))
    return table
