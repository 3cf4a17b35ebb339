"""From the arguments of `evaluate` and its kin to rows. Each can name a column of X."""

from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_scalar

from whytree._model.design import ROLES, Design, DesignColumns
from whytree._model.inputs import as_target
from whytree._model.model import Model
from whytree._model.rows import Rows, designed_rows, exposures
from whytree._runtime import arguments
from whytree._table.frames import Table, as_series, as_table
from whytree._table.names import column_named, key_of
from whytree._table.schema import Schema
from whytree._wording.findings import WhytreeError, notify, warn
from whytree._wording.phrases import Message

_ROLE_OF = {
    "sample_weight": "weight",
    "groups": "group",
} | {role: role for role in ("time", "exposure", "amount")}


def rows_given(
    model: Model | None,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    frequency: bool = False,
    groups: Any = None,
    *,
    needs_weights: bool = True,
    **others: Any,
) -> tuple[Rows, dict[str, pd.Series]]:
    """With the column for each of the `others` that is given, unless it joins the design.

    A column of X that had a role in training has it again, unless another is given.
    """
    schema = model.schema if model else None
    remembered = model.design.columns if model else DesignColumns()
    table, given = as_table(X, schema), {"sample_weight": sample_weight, "groups": groups, **others}
    y = None if y is None else (model.target.read if model else as_target)(y, len(table))
    if isinstance(sample_weight, Design):
        return Rows(table, y, sample_weight), {k: v for k, v in others.items() if v is not None}
    if frequency and sample_weight is None:
        raise WhytreeError("needs_weights", "frequency=True needs the counts as sample_weight.")
    at_hand = {role: name for role, name in remembered.names.items() if name in _keys(table)}
    if sample_weight is None and "count" in at_hand:
        given["sample_weight"], frequency = at_hand["count"], True
    for argument, role in _ROLE_OF.items():
        given[argument] = at_hand.get(role) if given.get(argument) is None else given[argument]
    if given["sample_weight"] is None and model and needs_weights:
        model.refuse_if_weighted()
    spare = [name for name in at_hand.values() if not is_own_column(schema, name)]
    table, columns = _set_apart(schema, table, given, spare)
    roles = _ROLE_OF | ({"sample_weight": "count"} if frequency else {})
    by_role = {
        roles[name]: columns.pop(name).reset_index(drop=True) for name in roles if name in columns
    }
    notify_of_lacking(remembered, list(by_role))
    lacking: Any = dict.fromkeys(set(ROLES) - by_role.keys())
    rows, lines = designed_rows(table, y, by_role, replace(remembered, **lacking))
    return rows, columns if lines is None else {k: v.iloc[lines] for k, v in columns.items()}


def with_exposure(sample_weight: Any, y: Any, exposure: Any) -> Any:
    """An estimator's two arguments, as one that takes the place of `sample_weight`."""
    if exposure is None:
        return sample_weight
    if isinstance(exposure, str):
        arguments.refuse("exposure", exposure, Message("a value for each row"))
    counts = as_target(y, len(y))
    name = getattr(exposure, "name", None)
    design = Design.of(sample_weight, len(counts))
    column = _one_per_row("exposure", exposure, len(counts)).reset_index(drop=True)
    columns = replace(design.columns, exposure=name if isinstance(name, str) and name else None)
    return replace(design, exposure=exposures(column, counts), columns=columns)


def for_other_rows(first: Any, given: Any) -> Any:
    """A column's name, or one weight for all, also holds for a second table."""
    return first if given is None and is_scalar(first) else given


def notify_of_lacking(remembered: DesignColumns, given: list[str]) -> None:
    """`given` are the roles that the user has spoken for."""
    is_unspoken = not {"weight", "count"} & {*given}
    if remembered.weight and is_unspoken:
        notify(
            "rows_taken_as_unweighted",
            "These rows lack the column {column!r} that weighed the training rows, so each counts "
            "once.",
            column=remembered.weight,
        )
    if remembered.count and is_unspoken:
        warn(
            "rows_taken_as_unweighted",
            "These lines lack the column {column!r} that counted the training rows, so each is one "
            "row. If they have counts, name those with --count, or pass frequency=True.",
            column=remembered.count,
        )
    if remembered.group and "group" not in given:
        notify(
            "rows_taken_as_independent",
            "These rows lack the column {column!r} that grouped the training rows, so they are "
            "taken as independent.",
            column=remembered.group,
        )


def is_own_column(schema: Schema | None, name: Any) -> bool:
    return schema is not None and key_of(name) in (
        schema.given_names or map(str, range(len(schema)))
    )


def _keys(table: Table) -> list[str]:
    return list(map(key_of, table.columns)) if isinstance(table, pd.DataFrame) else []


def _set_apart(
    schema: Schema | None, table: Table, wanted: dict[str, Any], spare: list[str]
) -> tuple[Table, dict[str, pd.Series]]:
    """The table without the columns that are there only to be named, and each argument's column."""
    columns, spare = {}, list(spare)
    for argument, given in wanted.items():
        if argument == "sample_weight" and isinstance(given, Real):
            columns[argument] = pd.Series(np.full(len(table), given), name=argument)
        elif given is None:
            continue
        elif is_scalar(given) or (isinstance(given, tuple) and key_of(given) in _keys(table)):
            frame = pd.DataFrame(table, copy=False)
            names = _keys(table) or (schema.names if schema else _keys(frame))
            columns[argument] = frame.iloc[:, column_named(given, names, _keys(frame))]
            name = key_of(columns[argument].name)
            spare += [] if is_own_column(schema, columns[argument].name) else [name]
        else:
            columns[argument] = _one_per_row(argument, given, len(table))
    if spare:
        frame = pd.DataFrame(table, copy=False)
        table = frame.loc[:, [key not in spare for key in _keys(frame)]]
    return table, columns


def _one_per_row(argument: str, given: Any, n_rows: int) -> pd.Series:
    given = as_series(given)
    if np.ndim(given) != 1 or len(given) != n_rows:
        raise WhytreeError(
            "bad_argument",
            "{name} must name a column of X, or hold a value for each of its {n:,} rows.",
            name=argument,
            n=n_rows,
        )
    column = given if isinstance(given, pd.Series) else pd.Series(given)
    return column.rename(argument) if column.name is None else column
