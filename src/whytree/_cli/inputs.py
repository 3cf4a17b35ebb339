"""From flags to files, models and rows for a fitted model."""

import json
import re
from collections.abc import Collection
from dataclasses import asdict
from itertools import compress
from pathlib import Path
from typing import Any

import pandas as pd

from whytree._cli.flags import ReadFlags
from whytree._estimators.model_file import load
from whytree._estimators.unwrap import model_of
from whytree._files.atomic import check_writable
from whytree._files.options import ReadOptions
from whytree._files.reading import TableFile
from whytree._files.source import Source
from whytree._model.labels import labelled
from whytree._model.model import Model
from whytree._table.encoding import has_unknown_type
from whytree._table.names import some_of
from whytree._table.values import whole_if_possible
from whytree._words import notify

_MOST_LISTED_ROWS = 1_000_000


def open_table(path: str, flags: ReadFlags, as_written: bool = False) -> TableFile:
    options: dict[str, Any] = asdict(flags) | {
        "delimiter": "\t" if flags.delimiter in ("tab", "\\t") else flags.delimiter,
        "skip_rows": _row_numbers("--skip-rows", flags.skip_rows),
        "keep_rows": _row_numbers("--keep-rows", flags.keep_rows),
        "missing": flags.missing or (),
        "not_missing": flags.not_missing or (),
    }
    return TableFile(path, ReadOptions(**options), as_written)


def _row_numbers(flag: str, given: list[str] | None) -> frozenset[int]:
    numbers: set[int] = set()
    for part in ",".join(given).split(",") if given else ():
        match = re.fullmatch(r"\s*(\d{1,10})(?:-(\d{1,10}))?\s*", part)
        span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
        if not 0 < len(span) <= _MOST_LISTED_ROWS:
            raise ValueError(f"{flag} takes row numbers and ranges, such as 2,10-12, not {part!r}.")
        numbers.update(span)
    return frozenset(numbers)


def check_outputs(outputs: Collection[Path | None], inputs: Collection[str | Path | None]) -> None:
    """Fail before any work if an output cannot be written, or would overwrite a file in use."""
    in_use = {Path(source).resolve() for source in inputs if source}
    for path in filter(None, outputs):
        check_writable(path)
        if path.resolve() in in_use:
            raise ValueError(f"{path} is named twice, and would be overwritten. Pick another name.")
        in_use.add(path.resolve())


def read_labels(path: Path | None) -> dict[str, dict[str, str]]:
    if path is None:
        return {}
    try:
        source = Source(path)
        with source.open_text(source.encoding(None)) as stream:
            labels = json.load(stream)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"Cannot read the labels in {path} as JSON: {error}") from None
    if not isinstance(labels, dict) or not all(isinstance(each, dict) for each in labels.values()):
        raise ValueError(f'{path} must have the form {{"column": {{"code": "label"}}}}.')
    return labels


def open_model(path: Path, labels: Path | None) -> Model:
    model = model_of(load(path))
    return model if labels is None else labelled(model, read_labels(labels))


def read_features(model: Model, file: TableFile) -> pd.DataFrame:
    """The model's columns in the file."""
    schema, names = model.schema, None
    if schema.keys and all(map(file.has, schema.keys)):
        names = list(map(file.find, schema.keys))
    elif not schema.is_named and not file.has(schema.names[0]) and len(file.names) >= len(schema):
        notify("The model has no column names, so the first {n} columns are used.", n=len(schema))
        names = file.names[: len(schema)]
    untyped = list(map(has_unknown_type, schema, model.is_used))
    X = file.read_as(schema.columns, names, list(compress(schema.names, untyped)))
    return X if schema.is_named else X.set_axis(schema.keys or range(len(schema)), axis=1)


def features_for(model: Model, file: TableFile) -> pd.DataFrame:
    """`read_features`, with a notice of how many rows meet a category that is new to the model."""
    X, schema = read_features(model, file), model.schema
    unseen = model.unseen(model.encode(X))
    if unseen.any():
        row, column = divmod(int(unseen.argmax()), len(schema))
        notify(
            "{n:,} {n:row/rows} of {file} met a category unseen at that split in training, such "
            "as {value} in {name}, and took the split's default branch.",
            n=int(unseen.any(axis=1).sum()),
            file=file.label,
            value=some_of(X.iloc[[row], column].tolist()),
            name=repr(schema[column].name),
        )
    return X


def rows_for(model: Model, file: TableFile, target: str | None = None) -> tuple[Any, pd.Series]:
    """X and y for a fitted model. `target` names the file's own target column, if it differs."""
    column = model.target
    if target is None and column.name == "y" and not file.has("y"):
        target = file.last_named  # the model was given an array, which has no name
    X = features_for(model, file)
    y = file.read_as([column], None if target is None else [file.find(target)]).iloc[:, 0]
    return without_blank_targets(X, y, file)


def report_blank_targets(name: str, n_blanks: int, n_rows: int, label: str) -> None:
    if n_blanks == n_rows:
        raise ValueError(f"The target {name!r} is blank in every row of {label}.")
    if n_blanks:
        notify(
            "{n:,} {n:row/rows} of {file} {n:was/were} dropped for a missing target {name}.",
            n=n_blanks,
            file=label,
            name=repr(name),
        )


def without_blank_targets(X: Any, y: pd.Series, file: TableFile) -> tuple[Any, pd.Series]:
    is_blank = y.isna().to_numpy()
    report_blank_targets(y.name, int(is_blank.sum()), len(y), file.label)
    if not is_blank.any():
        return X, y
    return X[~is_blank], whole_if_possible(y[~is_blank].infer_objects())
