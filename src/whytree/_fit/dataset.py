"""From a file and the roles of its columns to a table that is ready to learn from."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from whytree._estimators.unwrap import model_of
from whytree._files.reading import Header, TableFile
from whytree._files.text import normalized
from whytree._fit.design_columns import check_one_role_each, with_design, with_guessed_group
from whytree._fit.event_column import Event, refuse_forgotten_event
from whytree._fit.flags import flag_of
from whytree._fit.model_rows import screened, without_blank_targets
from whytree._model.design import PLAIN, Design, DesignColumns
from whytree._model.labels import labelled, with_columns
from whytree._model.model import Model
from whytree._model.rows import Rows
from whytree._model.targets.classes.target import Classes
from whytree._model.targets.kinds import SEVERAL, kind_for, refined
from whytree._model.targets.number.target import Number
from whytree._model.targets.survival.target import Survival
from whytree._model.targets.target import Target
from whytree._screening.columns import is_identifier
from whytree._screening.people import is_named_for_a_person
from whytree._table.identity import plain
from whytree._table.ordering import in_natural_order
from whytree._table.schema import Spelling
from whytree._table.values import factorize, kind_of
from whytree._wording.findings import WhytreeError, collect_findings, notify


@dataclass
class Dataset:
    X: pd.DataFrame
    y: Any  # a series; a frame of several targets, or of a time and its event
    kind: type[Target]
    categorical: list[str]
    left_out: list[str]  # as identifiers
    labels: dict[str, dict[str, str]]
    spellings: dict[str, Spelling]
    ignored: pd.DataFrame = field(default_factory=pd.DataFrame)  # to look for their proxies
    design: Design = PLAIN
    horizons: Any = None

    @property
    def rows(self) -> Rows:
        return Rows(self.X, self.y, self.design)

    @property
    def target_name(self) -> str:
        return str(self.y.columns[0] if self.y.ndim == 2 else self.y.name)

    def annotate(self, estimator: Any) -> Model:
        """The estimator's model with the labels, and with how the file wrote each column."""
        fitted = model_of(estimator, takes_several=True)
        columns = *fitted.schema, *fitted.target.parts
        spelt = with_columns(fitted, [replace(c, spelling=self.spellings[c.name]) for c in columns])
        return labelled(spelt, self.labels).with_horizons(self.horizons)


@dataclass
class Roles:
    """The part that each of a table's columns plays."""

    targets: list[str]
    features: list[str]
    codes: set[str]  # the columns, the target too, that are categorical whatever they hold
    suspects: list[str]  # the features that may be left out as identifiers
    labels: dict[str, dict[str, str]]
    task: str
    ignored: list[str]
    orders: dict[str, list[str] | None]  # of the values of a column, or None for the natural one
    design: DesignColumns
    people: list[str]  # the columns that are named as a person's identifier is
    event: Event | None = None
    are_features_named: bool = False

    @classmethod
    def of(
        cls,
        file: Header,
        targets: list[str],
        task: str,
        features: list[str],
        ignored: list[str],
        categorical: list[str] | Literal["all"],
        labels: dict[str, dict[str, str]],
        orders: dict[str, list[str] | None],
        design: dict[str, Any],
        event: Event | None = None,
    ) -> "Roles":
        """Names are the file's own. With no `features`, all other columns are.

        `design` has the column in each role that was named, which may be None.
        """
        target = targets[0]
        if repeated := [name for name in targets if name in features]:
            raise WhytreeError(
                "target_among_features",
                "The target {column!r} cannot also be in --features.",
                column=repeated[0],
            )
        columns = DesignColumns(**design)
        roles = columns.names | ({"event": event.column} if event else {})
        for name in targets:
            check_one_role_each(roles, name, features)
        _check_task(task, roles, targets)
        taken = [*targets, *(name for role, name in roles.items() if role != "amount")]
        others = [name for name in file.names if name not in taken]
        names = [name for name in features or others if name not in ignored]
        if not names:
            raise WhytreeError(
                "no_features",
                "{file} has no column to learn from besides the target {column!r}. If it has more "
                "columns, pass --delimiter.",
                file=file.label,
                column=target,
            )
        if unused := [name for name in orders if name not in (*names, *targets)]:
            raise WhytreeError(
                "bad_order",
                "--ordered names {columns:some}, which is neither the target nor a feature.",
                columns=unused,
            )
        if targets[1:] and orders.keys() & {*targets}:
            raise WhytreeError("bad_order", "One of several targets cannot be --ordered.")
        named = {*labels, *orders, *([] if categorical == "all" else categorical)}
        codes = named | set(names if categorical == "all" else ())
        codes |= set(targets) if task == "classification" else set()
        suspects = [] if features else [name for name in names if name not in named]
        people = [n for n in others if is_named_for_a_person(n) and n not in (*features, *orders)]
        if design.get("group", "") is None or set(names) <= set(people):
            people = []
        parts = targets, names, codes, suspects, labels, task, ignored, orders, columns, people
        return cls(*parts, event, bool(features))

    @property
    def target(self) -> str:
        return self.targets[0]

    def of_one_target(self) -> "Roles":
        if self.targets[1:]:
            raise WhytreeError(
                "several_targets",
                "This takes one --target. Only `fit` on one machine takes several.",
            )
        return self

    def read(self, file: TableFile, drops_mistyped: bool = True) -> Dataset:
        """Rows whose target looks mistyped are named, and with `drops_mistyped` left out."""
        design, people = with_guessed_group(self.design, file, self.people)
        features = [name for name in self.features if name not in people]
        X, spellings = file.infer([*features, *self.targets], self.codes)
        for name, order in self.orders.items():
            X[name] = _ordered(X[name], order, self.labels.get(name, {}))
        y, row_labels = X[self.targets if self.targets[1:] else self.target], file.row_labels
        X = X.drop(columns=self.targets)
        y = self.event.beside(y, file) if self.event else y
        rows = with_design(*without_blank_targets(X, y, file), file, design)
        rows = rows._replace(y=self.event.settled(rows.y)) if self.event else rows
        screened_on = rows.X if design.count else X  # as a count makes a line's values repeat
        identifiers = [
            name
            for name in self.suspects
            if name in X and (name == row_labels or is_identifier(screened_on[name]))
        ]
        spare = [name for name in people if name in self.features and name != design.group]
        data = self.dataset(rows.X, rows.y, identifiers, spellings, spare)
        data.kind = refined(data.kind, data.y, rows.design)
        rows = Rows(data.X, data.y, rows.design)
        data.X, data.y, data.design = screened(rows, data.kind, file, drops_mistyped)
        data.ignored = pd.DataFrame(index=X.index)
        for name in self.ignored:
            # That a column is a mess may be just why it is ignored.
            with suppress(WhytreeError), collect_findings():
                data.ignored[name] = file.infer([name])[0][name]
        return data

    def dataset(
        self,
        X: pd.DataFrame,
        y: pd.Series,
        identifiers: list[str],
        spellings: dict[str, Spelling],
        people: Sequence[str] = (),
    ) -> Dataset:
        """`people` are identifiers that X lacks already."""
        dropped = identifiers if len(identifiers) < X.shape[1] else []
        if left_out := [*dropped, *people]:
            notify(
                "identifiers_left_out",
                "Left out, as they look like identifiers or free text: {columns:some}. To keep "
                "one, list it in --features.",
                columns=left_out,
            )
            X = X.drop(columns=dropped)
        kind = self._kind(y)
        for _, column in () if self.event else pd.DataFrame(y).items():
            _check_variety(column)
        y = kind.checked(y, is_named=self.task != "auto")
        is_plain = not (self.event or self.design.exposure or self.are_features_named)
        if is_plain and y.ndim == 1 and kind_of(y) == "number" and self.target not in self.codes:
            refuse_forgotten_event(X, y)
        labels = {name: each for name, each in self.labels.items() if name in [*X, *self.targets]}
        categorical = [name for name in X if name in self.codes]
        return Dataset(X, y, kind, categorical, left_out, labels, spellings)

    def _kind(self, y: Any) -> type[Target]:
        if self.event or self.design.exposure:
            return Survival if self.event else Number
        if y.ndim == 1:
            is_coded = self.task == "auto" and y.name in self.codes
            return kind_for(Classes.task if is_coded else self.task, y)
        kinds = {name: self._kind(y[name]) for name in y}
        if len(set(kinds.values())) == 1 and kinds[self.target] in SEVERAL:
            return SEVERAL[kinds[self.target]]
        if all(kind_of(y[name]) == "number" and name not in self.codes for name in y):
            return SEVERAL[Number]  # of which some have few values
        raise WhytreeError(
            "mixed_targets",
            "Several targets must be all numbers or all classes, but only {columns:some} "
            "{n:is/are} numbers. Fit them apart, or pass --task classification.",
            columns=(numbers := [name for name in y if kinds[name] is Number]),
            n=len(numbers),
        )


def _check_task(task: str, roles: dict[str, str], targets: list[str]) -> None:
    flags = [flag_of(role) for role in ("event", "exposure") if role in roles]
    flags += [f"--target {','.join(targets)}"] * bool(flags and targets[1:])
    flags += [f"--task {task}"] * (
        task not in ("auto", Survival.task if "event" in roles else Number.task)
    )
    if len(flags) > 1:
        raise WhytreeError(
            "conflicting_settings", "Pass {one} or {other}, not both.", one=flags[0], other=flags[1]
        )


def _ordered(column: pd.Series, given: list[str] | None, labels: dict[str, str]) -> pd.Series:
    """The user may name a value by its label, and may list values that these rows lack."""
    positions, distinct = factorize(column)
    values = list(map(plain, distinct))
    if given is None:
        order = in_natural_order(values)
        shown = order if len(order) <= 12 else [*order[:6], "...", *order[-3:]]
        notify(
            "order_assumed",
            "Column {column!r} is taken in the order {values:list}. For another, pass --ordered "
            "COL=A,B,C.",
            column=column.name,
            values=shown,
        )
    else:
        by_text = {normalized(labels.get(str(value), "")): value for value in values if labels}
        by_text |= {normalized(str(value)): value for value in values}
        by_text |= {str(value): value for value in values}
        is_text = all(isinstance(value, str) for value in values)
        order = [by_text.get(text, by_text.get(normalized(text), text)) for text in given]
        order = [value for value in order if is_text or value in values]
        if len(set(order)) < len(order):
            raise WhytreeError(
                "bad_order", "--ordered lists a value of {column!r} twice.", column=column.name
            )
        if lacking := [value for value in values if value not in order]:
            raise WhytreeError(
                "bad_order",
                "Column {column!r} also holds {values:some}. Give each value its place in "
                "--ordered, or mark it as missing with --missing.",
                column=column.name,
                values=lacking,
            )
    place = {value: at for at, value in enumerate(order)}
    codes = np.array([*map(place.__getitem__, values), -1])[positions]
    return pd.Series(
        pd.Categorical.from_codes(codes, order, ordered=True), column.index, name=column.name
    )


def _check_variety(y: pd.Series) -> None:
    if y.nunique() == 1:
        raise WhytreeError(
            "constant_target",
            "The target {column!r} has only one class or value, {value!r}, so there is nothing to "
            "learn. Is --target right?",
            column=y.name,
            value=plain(y.iloc[0]),
        )
