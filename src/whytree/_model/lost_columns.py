"""Refusing a table in which a column has lost its values, as after a failed join or a renaming."""

from typing import TYPE_CHECKING

import numpy as np

from whytree._runtime.arrays import Array
from whytree._wording.findings import WhytreeError, warn

if TYPE_CHECKING:
    from whytree._model.model import Model

_FEWEST_ROWS = 20
_BY_CHANCE = 1e-9


def check_for_lost_columns(model: "Model", matrix: Array, may_be_chosen: bool = False) -> None:
    """A column in use that is blank in every row, as it would not be by chance in training's.

    A program may have chosen just the rows with a blank. With `may_be_chosen`, those are let
    through where training showed what to do with them.
    """
    if len(matrix) < _FEWEST_ROWS or not isinstance(matrix, np.ndarray):
        return
    for at in np.flatnonzero(np.isnan(matrix[0]) & np.isnan(matrix[-1]) & model.is_used).tolist():
        column, profile = model.schema[at], model.profiles.get(at)
        share = profile.rows[-1] / sum(profile.rows) if profile else float(column.has_blanks)
        if share >= 0.5 or share ** len(matrix) > _BY_CHANCE or not np.isnan(matrix[:, at]).all():
            continue
        if not (may_be_chosen and share):
            raise WhytreeError(
                "lost_column",
                "Column {column!r} is missing in all {n:,} rows, but the model uses it, and it "
                "had a value in {known_share:.0%} of the training rows. Check that it was not "
                "lost. If it is truly missing, pass these rows among others that have it.",
                column=column.name,
                n=len(matrix),
                known_share=1 - share,
            )
        warn(
            "lost_column",
            "Column {column!r} is missing in all {n:,} rows, against {share:.0%} in training, and "
            "the model uses it. Check that it was not lost.",
            column=column.name,
            n=len(matrix),
            share=share,
        )
