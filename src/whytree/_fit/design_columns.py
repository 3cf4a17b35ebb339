"""Which of a file's columns tell how its rows were sampled, and reading them."""

from dataclasses import replace
from typing import Any

import pandas as pd
from pandas.api.types import is_hashable

from whytree._files.reading import Header, TableFile
from whytree._fit.flags import flag_of
from whytree._fit.settings import SampleSettings
from whytree._model.design import DesignColumns
from whytree._model.given_rows import notify_of_lacking
from whytree._model.model import Model
from whytree._model.rows import Rows, designed_rows
from whytree._runtime import arguments
from whytree._screening.people import holds_repeated_people
from whytree._table.names import key_of
from whytree._wording.findings import WhytreeError, notify
from whytree._wording.phrases import Message


def named_in(flags: SampleSettings, file: Header) -> dict[str, Any]:
    """By role, for the flags that are given: the file's column, or None for `none`."""
    found = {}
    for role, name in vars(flags).items():
        if not is_hashable(name):
            arguments.refuse(role, type(name).__name__, Message("the name of a column"))
        if name is not None:
            is_none = key_of(name) == "none" and not file.has("none")
            found[role] = None if is_none else file.find(key_of(name))
    if found.get("weight") and found.get("count"):
        raise WhytreeError("conflicting_settings", "Pass --weight or --count, not both.")
    return found


def check_one_role_each(names: dict[str, str], target: str, features: list[str]) -> None:
    roles = dict.fromkeys(features, "features") | {target: "target"}
    for role, name in names.items():
        if role == "amount" and name != target:  # which can be learnt from too
            continue
        if roles.setdefault(name, role) != role:
            raise WhytreeError(
                "column_in_two_roles",
                "Column {column!r} cannot be both {first} and {second}.",
                column=name,
                first=flag_of(roles[name]),
                second=flag_of(role),
            )


def remembered_design(
    model: Model, file: TableFile, flags: SampleSettings, needs_weights: bool = True
) -> DesignColumns:
    """The columns that the model was fitted with, where the flags name no others."""
    own, named = model.design.columns, named_in(flags, file)
    names: dict[str, Any] = {
        role: file.find(name)
        for role, name in own.names.items()
        if file.has(name) and hasattr(flags, role)
    }
    names |= ({"weight": None, "count": None} if named.keys() & {"weight", "count"} else {}) | named
    if model.is_weighted and needs_weights and not names.keys() & {"weight", "count"}:
        raise WhytreeError(
            "needs_weights",
            "The model was fitted with unequal row weights, but {file} has no column {column!r}. "
            "Name its weights with --weight. If its rows need none, pass --weight none, or add "
            "that column with 1 in each row.",
            file=file.label,
            column=own.weight or "sample_weight",
        )
    notify_of_lacking(own, list(names))
    return DesignColumns(**names, is_group_guessed=own.is_group_guessed and "group" not in named)


def with_guessed_group(
    design: DesignColumns, file: TableFile, named: list[str]
) -> tuple[DesignColumns, list[str]]:
    """Of columns that are `named` for a person, those that repeat are returned too. The one with
    the fewest values is taken for the group: a household, and not its members."""
    columns = {name: any_column(file, name) for name in named}
    people = [name for name in named if holds_repeated_people(columns[name])]
    if not people or design.group is not None:
        return design, people
    group = min(people, key=lambda name: columns[name].nunique())
    notify(
        "group_assumed",
        "Column {column!r} repeats, and looks like a person's identifier. So it is not learnt "
        "from, and each of its {n:,} values is taken as a group of rows. --group none turns "
        "that off.",
        column=group,
        n=columns[group].nunique(),
    )
    return replace(design, group=group, is_group_guessed=True), people


def with_design(X: Any, y: Any, file: TableFile, design: DesignColumns) -> Rows:
    """X is indexed by the positions of its rows in the file."""
    numbers = file.grid.cells.index[X.index]
    columns = {
        role: any_column(file, name).loc[X.index].set_axis(numbers)
        for role, name in design.names.items()
        if role not in ("exposure", "amount") or y is not None
    }
    if "group" in columns and (n_blanks := int(columns["group"].isna().sum())):
        notify(
            "blank_groups",
            "Column {column!r} is missing in {n:,} {n:row/rows}. Each is a group of its own.",
            column=design.group,
            n=n_blanks,
        )
    rows = designed_rows(X, y, columns, design)[0]
    if "weight" in columns and (n_absent := len(X) - len(rows.X)):
        notify(
            "weightless_rows",
            "Column {column!r} is 0 in {n:,} {n:row/rows}, which {n:was/were} left out.",
            column=design.weight,
            n=n_absent,
        )
    return rows


def any_column(file: TableFile, name: str) -> pd.Series:
    try:
        return file.infer([name])[0][name]
    except WhytreeError:  # such as codes that mix numbers and words
        return file.infer([name], [name])[0][name]
