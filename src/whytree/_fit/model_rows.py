"""Reading a file's rows as a fitted model needs them."""

from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from whytree._files.reading import TableFile
from whytree._files.text import normalized
from whytree._fit.design_columns import (
    any_column,
    check_one_role_each,
    remembered_design,
    with_design,
)
from whytree._fit.settings import SampleSettings
from whytree._model.lost_columns import check_for_lost_columns
from whytree._model.model import Model
from whytree._model.rows import Rows, exposures
from whytree._model.targets.rate.target import Rate
from whytree._model.targets.several.target import Several
from whytree._model.targets.target import Target, needless_exposure, one_target_only
from whytree._runtime.arrays import Array
from whytree._table.encoding import has_unknown_type
from whytree._table.identity import plain
from whytree._table.values import factorize, whole_if_possible
from whytree._wording.findings import WhytreeError, notify, warn


def read_features(model: Model, file: TableFile) -> pd.DataFrame:
    """The model's columns in the file."""
    schema, names = model.schema, None
    if schema.keys and all(map(file.has, schema.keys)):
        names = list(map(file.find, schema.keys))
    elif not schema.is_named and not file.has(schema.names[0]) and len(file.names) >= len(schema):
        notify(
            "columns_by_position",
            "The model has no column names, so the first {n} columns are used.",
            n=len(schema),
        )
        names = file.names[: len(schema)]
    untyped = list(map(has_unknown_type, schema, model.is_used))
    X = file.read_as(schema.columns, names, list(compress(schema.names, untyped)))
    return X if schema.is_named else X.set_axis(schema.keys or range(len(schema)), axis=1)


def features_for(model: Model, file: TableFile) -> pd.DataFrame:
    """`read_features`, with a notice of how many rows meet a category that is new to the model."""
    X, schema = read_features(model, file), model.schema
    check_for_lost_columns(model, matrix := model.encode(X))
    unseen = model.unseen(matrix)
    if unseen.any():
        row, column = divmod(int(unseen.argmax()), len(schema))
        warn(
            "unseen_category",
            "{n:,} {n:row/rows} of {file} met a category unseen at that split in training, such as "
            "{values:some} in {column!r}, and took the split's default branch.",
            n=int(unseen.any(axis=1).sum()),
            file=file.label,
            values=X.iloc[[row], column].tolist(),
            column=schema[column].name,
        )
    return X


def rows_for(
    model: Model, file: TableFile, flags: SampleSettings, target: str | None = None
) -> Rows:
    """For a fitted model. `target` names the file's own target column, if it differs."""
    column, X = model.target, features_for(model, file)
    if target is None and _is_last_column_the_target(model, file):
        target = file.last_named
        notify(
            "target_assumed",
            "The model's target has no name, so it is taken to be {column!r}. --target names "
            "another.",
            column=target,
        )
    if target is not None and column.is_several:
        raise one_target_only()
    y = file.read_as(column.parts, None if target is None else [file.find(target)])
    y = y if column.is_several else y.iloc[:, 0]
    if event := column.event:
        y = pd.DataFrame({column.name: y, event.name: any_column(file, file.find(event.name))})
    design = remembered_design(model, file, flags)
    check_one_role_each(design.names, column.name if target is None else file.find(target), [])
    return with_design(*without_blank_targets(X, y, file), file, design)


def _is_last_column_the_target(model: Model, file: TableFile) -> bool:
    """A target that came as an array is called y. One that `fit` read has its real name."""
    if model.target.name != "y" or model.source is not None or file.has("y"):
        return False
    features = [*model.schema.names, *(model.schema.keys or ())]
    is_feature = any(file.has(name) and file.find(name) == file.last_named for name in features)
    return not is_feature and len(file.names) > len(model.schema)


def scored_rows(
    model: Model, file: TableFile, flags: SampleSettings, target: str | None = None
) -> Rows:
    """`rows_for`, with a notice of any target that looks mistyped."""
    return screened(rows_for(model, file, flags, target), type(model.target), file, False)


def unlabelled_rows(
    model: Model, file: TableFile, flags: SampleSettings, needs_weights: bool
) -> Rows:
    design = remembered_design(model, file, flags, needs_weights)
    return with_design(read_features(model, file), None, file, design)


def exposure_in(model: Model, file: TableFile, given: str | None) -> Array | None:
    """Of rows to be predicted, for which it may be blank."""
    if not isinstance(model.target, Rate):
        if given is not None:
            raise needless_exposure()
        return None
    name = given or model.design.columns.exposure
    if name is None or not (given or file.has(name)):
        notify(
            "no_expected_counts",
            "The predictions are rates. For each row's expected count, name its exposure with "
            "--exposure.",
        )
        return None
    column = any_column(file, file.find(name)).set_axis(file.grid.cells.index)
    known = column.dropna()
    if len(known) and known.astype(bool).any():
        exposures(known, np.zeros(len(known)))  # which refuses what is no amount
    return column.to_numpy(np.float64, na_value=np.nan)


def other_column(model: Model, file: TableFile, name: str) -> pd.Series:
    """Any of the file's columns, read as the model does if it knows that one."""
    name = file.find(name)
    own = [
        c
        for c in (*model.schema, *model.target.parts)
        if file.has(c.name) and file.find(c.name) == name
    ]
    if own:
        return file.read_as(own[:1]).iloc[:, 0]
    return any_column(file, name)


def existing_decision(file: TableFile, name: str, flag: str | None) -> pd.Series:
    """The column as it is or, given the value that is a `flag`, as true and false."""
    name = file.find(name)
    column = file.infer([name], [name])[0][name]
    if flag is None:
        return column
    positions, values = factorize(column)
    texts = [normalized(str(plain(value))) for value in values]
    if normalized(flag) not in texts:
        raise WhytreeError(
            "no_such_value",
            "Column {column!r} never holds {value!r}. It holds {values:some}.",
            column=name,
            value=flag,
            values=list(map(plain, values)),
        )
    return pd.Series(positions == texts.index(normalized(flag)), dtype="boolean").mask(
        positions < 0
    )


def report_blank_targets(name: str, n_blanks: int, n_rows: int, label: str) -> None:
    if n_blanks == n_rows:
        raise WhytreeError(
            "blank_target",
            "The target {column!r} is missing in every row of {file}.",
            column=name,
            file=label,
        )
    if n_blanks:
        notify(
            "blank_targets_dropped",
            "{n:,} {n:row/rows} of {file} {n:was/were} dropped for a missing target {column!r}.",
            n=n_blanks,
            file=label,
            column=name,
        )


def without_blank_targets(X: Any, y: Any, file: TableFile) -> tuple[Any, Any]:
    if y.ndim == 2:
        for name in y:
            X, kept = without_blank_targets(X, y[name], file)
            y = y.loc[kept.index].assign(**{name: kept})
        return X, y
    is_blank = y.isna().to_numpy()
    if y.dtype.kind == "O":  # a table in memory may write a blank as empty text
        positions, values = factorize(y)
        is_blank = np.array([*(not str(each).strip() for each in values), True])[positions]
    report_blank_targets(y.name, int(is_blank.sum()), len(y), file.label)
    if not is_blank.any():
        return X, y
    return X[~is_blank], whole_if_possible(y[~is_blank].infer_objects())


def screened(given: Rows, kind: type[Target], file: TableFile, drops_mistyped: bool) -> Rows:
    """Name the rows whose target looks mistyped, by their numbers in the file."""
    if issubclass(kind, Several):
        for name in given.y:  # a row is only named, as its other targets may be sound
            screened(given._replace(y=given.y[name]), kind.each, file, False)
    rows = kind.mistyped_rows(y := given.y)
    numbers = file.grid.cells.index[y.index[rows]]
    is_doubted = ~numbers.isin(list(file.options.keep_rows))
    rows, numbers = rows[is_doubted], numbers[is_doubted]
    if not len(rows):
        return given
    fields = {
        "column": y.name,
        "values": list(map(plain, y.iloc[rows].unique())),
        "n": numbers.nunique(),
        "rows": numbers.unique().tolist(),
        "file": file.label,
    }
    if not drops_mistyped:
        warn(
            "mistyped_target",
            "The target {column!r} is {values:some} in {n:row/rows} {rows:some} of {file}, which "
            "is unlike all its other values, and sways the results. If that is a slip, correct it.",
            **fields,
        )
        return given
    notify(
        "mistyped_target",
        "The target {column!r} is {values:some} in {n:row/rows} {rows:some} of {file}, which is "
        "unlike all its other values. That looks like a slip, so {n:it was/they were} left out. If "
        "it is true, pass --keep-rows.",
        **fields,
    )
    return given.take(np.delete(np.arange(len(y)), rows))
