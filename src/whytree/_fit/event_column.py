"""`--event`: the column that makes the target a censored time."""

from typing import NamedTuple

import pandas as pd

from whytree._files.reading import TableFile
from whytree._files.text import normalized
from whytree._fit.design_columns import any_column
from whytree._model.targets.survival import events
from whytree._table.identity import plain
from whytree._wording.findings import WhytreeError, collect_findings
from whytree._wording.shell import shell_line


class Event(NamedTuple):
    column: str
    value: str | None  # that means it happened, if the user named one

    def beside(self, times: pd.Series, file: TableFile) -> pd.DataFrame:
        return pd.DataFrame({times.name: times, self.column: any_column(file, self.column)})

    def settled(self, y: pd.DataFrame) -> pd.DataFrame:
        column = y[self.column].astype(object)
        if self.value is None:
            order = list(events.event_column(column).categories)
        else:
            values = map(plain, column.unique())
            order = sorted(values, key=lambda each: (self._is_named(each), str(each)))
            if not self._is_named(order[-1]):
                raise WhytreeError(
                    "no_events",
                    "Column {column!r} never holds {value!r}. It holds {values:some}.",
                    column=self.column,
                    value=self.value,
                    values=order,
                )
        return y.assign(**{self.column: events.settled(column, order, self.value is not None)})

    def _is_named(self, value: object) -> bool:
        texts = (
            normalized(str(each)).removesuffix(".0").casefold() for each in (value, self.value)
        )
        return next(texts) == next(texts)


def refuse_forgotten_event(X: pd.DataFrame, y: pd.Series) -> None:
    """A regression would split on the event, and take censored times for true ones."""
    if not events.is_named_for_a_time(y.name) or y.min() < 0:
        return
    for name in filter(events.is_named_for_an_event, X):
        if _could_be_an_event(X[name].dropna()):
            raise WhytreeError(
                "needs_event",
                "The target {target!r} looks like a time to an event, and {column!r} like whether "
                "it happened. If so, pass --event {flag}. If not, name the columns to learn from "
                "with --features, or leave that one out with --ignore.",
                target=y.name,
                column=name,
                flag=shell_line(name),
            )


def _could_be_an_event(column: pd.Series) -> bool:
    if column.dtype.kind in "iuf":  # with 2 or 3 for another cause
        return column.nunique() > 1 and bool(column.isin([0, 1, 2, 3]).all())
    try:
        with collect_findings():
            return column.nunique() == 2 and bool(events.event_column(column.rename("event")))
    except WhytreeError:
        return False
