"""Which rows of a test count as held out, and whether their scores put the model in doubt."""

from typing import Any

import numpy as np
import pandas as pd

from whytree._model.design import Design
from whytree._model.model import Model
from whytree._model.rows import Rows
from whytree._screening.columns import repeated_rows
from whytree._statistics.intervals import Score
from whytree._table.identity import meaning, plain
from whytree._wording.findings import WhytreeError, notify, warn


def unseen_rows(model: Model, X_train: Any, test: Rows) -> Rows | None:
    """The rows of a test; but if those include training rows, only the others, if any."""
    if not model.was_grown_on(sample := model.sample(*test)):
        return test
    rows = np.flatnonzero(~repeated_rows(sample.matrix, model.encode(X_train)))
    if n_seen := len(sample.y) - len(rows):
        warn(
            "test_rows_seen",
            "The model was grown from these very rows: {n:,} of the {total:,} in the test. They do "
            "not count as held out.",
            n=n_seen,
            total=len(sample.y),
        )
    return test.take(rows) if len(rows) else None


def of_other_groups(test: Rows, trained: Design) -> Rows:
    """The rows of another table, without those of the groups that training has."""
    design = test.design
    if design.groups is None or trained.groups is None:
        return test
    seen = trained.group_values[np.isin(np.arange(len(trained.group_values)), trained.groups)]
    known = set(map(meaning, map(plain, seen)))
    codes = [at for at, each in enumerate(design.group_values) if meaning(plain(each)) in known]
    if not (is_seen := np.isin(design.groups, codes)).any():
        return test
    facts = {"n": int(is_seen.sum()), "total": len(is_seen), "column": design.columns.group}
    if trained.columns.is_group_guessed:
        warn_of_shared_groups(**facts)
        return test
    if is_seen.all():
        raise WhytreeError(
            "no_new_groups",
            "Every {column!r} in the other file also has training rows, so none can test the "
            "model. To score the later rows of the same groups, leave out --group.",
            **facts,
        )
    notify(
        "seen_groups_left_out",
        "{n:,} of the {total:,} rows in the other file were left out, as their {column!r} also has "
        "training rows.",
        **facts,
    )
    return test.take(np.flatnonzero(~is_seen))


def warn_of_shared_groups(**facts: Any) -> None:
    warn(
        "groups_on_both_sides",
        "In {n:,} of the {total:,} held-out rows, the {column!r} also has training rows. So the "
        "scores hold for that mix, and new groups may do worse. To keep each on one side, name it "
        "with --group.",
        **facts,
    )


def warn_of_poor_scores(model: Model, scores: pd.DataFrame) -> None:
    """A cut-off trades accuracy away on purpose. A cluster's scores are of so many rows that they
    have no intervals."""
    if not model.target.cut_off:
        main = scores.loc[model.scoring.judged_by[0]]
        low, high = (main.get(end, main["value"]) for end in ("low", "high"))
        model.scoring.warn_if_poor(Score(main["value"], low, high, main["baseline"]))
