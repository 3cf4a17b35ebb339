"""The first pass: agreeing on each column's type, categories and bins, and on the classes."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from whytree._growth.binned.bins import Summary, category_edges, choose_edges, merge, summarise
from whytree._model.inputs import as_target, check_weights
from whytree._model.targets.classes.encoding import check_class_count
from whytree._runtime.arrays import Array
from whytree._table.categories import learn_categories
from whytree._table.schema import Column, Kind
from whytree._table.values import are_whole_days, kind_of, to_floats
from whytree._wording.findings import WhytreeError

MAX_CATEGORIES = 100_000  # each is a line of every histogram that is sent


@dataclass(frozen=True)
class Request:
    """Which of the frame's columns play which part."""

    features: list[Hashable]
    is_forced: Array  # by feature: whether it is categorical whatever it holds
    target: Hashable
    weight: Hashable | None
    counts_classes: bool
    max_bins: int

    def weights_in(self, partition: pd.DataFrame) -> Array:
        if self.weight is None:
            return np.ones(len(partition))
        weights = to_floats(partition[self.weight], "number", str(self.weight))
        return check_weights(weights, len(weights)) if weights.any() else weights


@dataclass(frozen=True)
class ColumnSurvey:
    name: Hashable
    kind: Kind | None  # None while only blanks have been seen
    n_blanks: int
    distinct: pd.Series | None = None  # of a categorical column
    summary: Summary | None = None  # of an ordered one, over the rows that have weight


@dataclass(frozen=True)
class Survey:
    n_rows: int
    columns: list[ColumnSurvey]
    class_rows: pd.Series | None  # by class: its rows that have weight


def survey_partition(partition: pd.DataFrame, request: Request) -> Survey | None:
    if not len(partition):
        return None
    if partition[request.target].isna().any():
        raise WhytreeError(
            "blank_target",
            "The target {column!r} is missing in some rows. Drop them, as with "
            "frame.dropna(subset=[{column!r}]), or fill them in.",
            column=request.target,
        )
    y = as_target(partition[request.target], len(partition))
    is_present = request.weights_in(partition) > 0
    columns = [
        _survey_column(partition[name], is_forced, is_present, request.max_bins)
        for name, is_forced in zip(request.features, request.is_forced, strict=True)
    ]
    class_rows = None
    if request.counts_classes:
        positions, classes = y.array.factorize()
        check_class_count(len(classes))
        class_rows = pd.Series(np.bincount(positions, is_present), pd.Index(np.asarray(classes)))
    return Survey(len(partition), columns, class_rows)


def _survey_column(
    series: pd.Series, is_forced: bool, is_present: Array, max_bins: int
) -> ColumnSurvey:
    name, kind, n_blanks = series.name, kind_of(series), int(series.isna().sum())
    if n_blanks == len(series):
        return ColumnSurvey(name, None, n_blanks)
    distinct = summary = None
    if kind in ("category", "ordered") or is_forced:
        distinct = series.dropna().drop_duplicates().reset_index(drop=True)
        _check_count(name, len(distinct))
    if kind == "ordered":
        summary = summarise(
            series.cat.codes.where(series.notna()).to_numpy(float)[is_present], max_bins
        )
    elif distinct is None:
        values = to_floats(series, kind, str(name))
        kind = "date" if kind == "datetime" and are_whole_days(values) else kind
        summary = summarise(values[is_present], max_bins)
    return ColumnSurvey(name, "category" if summary is None else kind, n_blanks, distinct, summary)


def merge_surveys(max_bins: int, surveys: list[Survey | None]) -> Survey | None:
    if not (found := [survey for survey in surveys if survey]):
        return None
    by_column = zip(*(survey.columns for survey in found), strict=True)
    class_rows = None
    if found[0].class_rows is not None:
        class_rows = (
            pd.concat([each.class_rows for each in found]).groupby(level=0, sort=False).sum()
        )
        check_class_count(len(class_rows))
    columns = [_merge_columns(parts, max_bins) for parts in by_column]
    return Survey(sum(survey.n_rows for survey in found), columns, class_rows)


def _merge_columns(parts: tuple[ColumnSurvey, ...], max_bins: int) -> ColumnSurvey:
    n_blanks, known = sum(part.n_blanks for part in parts), [part for part in parts if part.kind]
    if not known:
        return replace(parts[0], n_blanks=n_blanks)
    name, kinds = known[0].name, {part.kind for part in known}
    kinds -= {"date"} if "datetime" in kinds else set()
    if len(kinds) > 1:
        raise WhytreeError(
            "partitions_differ",
            "Column {column!r} holds {kinds:and} values in different partitions. Give it one type.",
            column=name,
            kinds=sorted(map(str, kinds)),
        )
    kind, distinct, summary = kinds.pop(), None, None
    if known[0].distinct is not None:
        distinct = pd.concat([part.distinct for part in known]).drop_duplicates(ignore_index=True)
        _check_count(name, len(distinct))
        if kind == "ordered" and kind_of(distinct) != "ordered":
            raise WhytreeError(
                "partitions_differ",
                "The ordered column {column!r} lists different levels in different partitions. "
                "Give it one categorical dtype.",
                column=name,
            )
    if kind != "category":
        summary = merge([part.summary for part in known if part.summary], max_bins)
    return ColumnSurvey(name, kind, n_blanks, distinct, summary)


def _check_count(name: Hashable, n_distinct: int) -> None:
    if n_distinct > MAX_CATEGORIES:
        raise WhytreeError(
            "too_many_categories",
            "Column {column!r} has more than {limit:,} categories, the limit on a cluster. If it "
            "is an identifier, leave it out.",
            column=name,
            limit=MAX_CATEGORIES,
        )


def agree(
    survey: ColumnSurvey, name: str, is_forced: bool, n_rows: int, max_bins: int
) -> tuple[Column, Array]:
    """The column that the model will have, and the edges of its bins."""
    column = Column(name, survey.kind or ("category" if is_forced else "number"))
    if survey.distinct is not None:
        n_known = n_rows - survey.n_blanks
        column = learn_categories(survey.distinct, name, column.kind, is_forced, n_known)[0]
    edges = category_edges(len(column.categories))
    edges = edges if survey.summary is None else choose_edges(survey.summary, max_bins)
    return replace(column, has_blanks=survey.n_blanks > 0), edges
