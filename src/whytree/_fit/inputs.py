"""From settings to tables, models and the roles of columns."""

import csv
import json
import os
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeGuard

import pandas as pd

from whytree._estimators.model_file import load
from whytree._estimators.unwrap import model_of
from whytree._files.archive import file_of
from whytree._files.atomic import check_writable
from whytree._files.in_memory import TableInMemory
from whytree._files.options import ReadOptions
from whytree._files.reading import Header, TableFile
from whytree._files.source import Source
from whytree._fit.dataset import Dataset, Roles
from whytree._fit.design_columns import named_in
from whytree._fit.event_column import Event
from whytree._fit.flags import first_given
from whytree._fit.settings import ColumnSettings, ReadSettings, SampleSettings
from whytree._model.labels import labelled
from whytree._model.model import Model
from whytree._model.targets.survival.events import is_named_for_a_time
from whytree._runtime import arguments
from whytree._table.identity import plain
from whytree._table.names import key_of
from whytree._wording.findings import WhytreeError
from whytree._wording.phrases import Message

_MOST_LISTED_ROWS = 1_000_000


def open_table(
    data: Any, flags: ReadSettings, as_written: bool = False, label: str = "data"
) -> TableFile:
    """`data` is a path, or a table in memory, which messages call by `label`."""
    options: dict[str, Any] = asdict(flags) | {
        "delimiter": "\t" if flags.delimiter in ("tab", "\\t") else flags.delimiter,
        "skip_rows": _row_numbers("--skip-rows", flags.skip_rows),
        "keep_rows": _row_numbers("--keep-rows", flags.keep_rows),
        "missing": flags.missing or (),
        "not_missing": flags.not_missing or (),
    }
    if is_path(data):
        return TableFile(data, ReadOptions(**options), as_written)
    return TableInMemory(data, label, ReadOptions(**options))


def is_path(data: Any) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(data, str | os.PathLike)


def _row_numbers(flag: str, given: list[str] | None) -> frozenset[int]:
    numbers: set[int] = set()
    for part in ",".join(given).split(",") if given else ():
        match = re.fullmatch(r"\s*(\d{1,10})(?:-(\d{1,10}))?\s*", part)
        span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
        if not 0 < len(span) <= _MOST_LISTED_ROWS:
            raise WhytreeError(
                "bad_flag_value",
                "{flag} takes row numbers and ranges, such as 2,10-12, not {value!r}.",
                flag=flag,
                value=part,
            )
        numbers.update(span)
    return frozenset(numbers)


def check_outputs(outputs: Collection[Path | None], inputs: Collection[Any]) -> None:
    """Fail before any work if an output cannot be written, or would overwrite a file in use."""
    in_use = {file_of(source).resolve() for source in inputs if is_path(source)}
    for path in filter(None, outputs):
        check_writable(path)
        if path.resolve() in in_use:
            raise WhytreeError(
                "would_overwrite",
                "{path} is named twice, and would be overwritten. Pick another name.",
                path=path,
            )
        in_use.add(path.resolve())


def read_labels(given: Path | Mapping[Any, Any] | None) -> dict[str, dict[str, str]]:
    labels = _json_in(given) if isinstance(given, Path) else given or {}
    if not isinstance(labels, Mapping) or not all(isinstance(e, Mapping) for e in labels.values()):
        raise WhytreeError(
            "bad_labels", 'The labels must have the form {{"column": {{"code": "label"}}}}.'
        )
    return {
        key_of(name): {key_of(code): label for code, label in each.items()}
        for name, each in labels.items()
    }


def _json_in(path: Path) -> Any:
    source = Source(path)
    with source.open_text(source.encoding(None)) as stream:
        try:
            return json.load(stream)
        except (ValueError, RecursionError) as error:
            raise WhytreeError(
                "bad_labels",
                "Cannot read the labels in {path} as JSON: {why}",
                path=path,
                why=str(error),
            ) from None


def open_model(path: Path, labels: Path | Mapping[Any, Any] | None) -> Model:
    model = model_of(load(path), takes_several=True)
    return model if labels is None else labelled(model, read_labels(labels))


def load_dataset(
    path: str, flags: ColumnSettings, sample: SampleSettings, reading: ReadSettings
) -> Dataset:
    file = open_table(path, reading, as_written=flags.has_codes)
    return roles_from(flags, sample, file).of_one_target().read(file)


def roles_from(flags: ColumnSettings, sample: SampleSettings, file: Header) -> Roles:
    design = named_in(sample, file)
    target, *more = _targets(file, flags.target)
    event = None
    if flags.event is not None:
        name, value = column_and_value(file, key_of(flags.event))
        event = Event(file.find(name), value)
    taken = [*design.values(), event and event.column]
    if flags.target is None and (event or target in taken):
        target = _usual_target(
            [name for name in file.names if name not in taken] or [target], event
        )
    labels = {file.find(name): each for name, each in read_labels(flags.labels).items()}
    features, ignored = _columns(file, flags.features), _columns(file, flags.ignore)
    is_all = flags.categorical == ["all"] and not file.has("all")
    categorical: Any = "all" if is_all else _columns(file, flags.categorical)
    return Roles.of(
        file,
        [target, *more],
        flags.task,
        features,
        ignored,
        categorical,
        labels,
        _orders(file, flags.ordered),
        design,
        event,
    )


def _targets(file: Header, given: Any) -> list[str]:
    if given is None:
        return [file.last_named]
    names = list(map(key_of, given if isinstance(given, list) else [given]))
    return _columns(file, names) or [file.find("".join(names))]


def _usual_target(names: list[str], event: Event | None) -> str:
    """The last. A time to an event must be named like one, as any other number would pass."""
    times = [e for e in names if e.lower() == "time"] or list(filter(is_named_for_a_time, names))
    if event and len(times) != 1:
        raise WhytreeError("no_target", "With --event, name the column of times with --target.")
    return times[0] if event else names[-1]


def _orders(file: Header, given: list[str] | Mapping[Any, Any] | None) -> dict[str, Any]:
    if isinstance(given, Mapping):
        return {file.find(key_of(name)): _order(order) for name, order in given.items()}
    orders: dict[str, list[str] | None] = {}
    for text in given or ():
        name, values = column_and_value(file, text)
        names = _columns(file, [name]) if values is None else [file.find(name)]
        orders |= dict.fromkeys(names, _order(values))
    return orders


def _order(given: Any) -> list[str] | None:
    if isinstance(given, str):  # as a line of CSV, so that a value with a comma can be quoted
        line = given if "," in given else given.replace("，", ",")
        return [value.strip() for value in next(csv.reader([line], skipinitialspace=True), [])]
    if not isinstance(given, Iterable | None):
        arguments.refuse("ordered", given, Message("a list of the column's values"))
    return None if given is None else list(map(key_of, given))


def column_and_value(file: Header, text: str) -> tuple[str, str | None]:
    """The two sides of COL=VALUE, either of which may hold an equals sign too."""
    if file.has(text) or "=" not in text:
        return text, None
    signs = [at for at, character in enumerate(text) if character == "="]
    at = next((at for at in signs if file.has(text[:at])), signs[0])
    return text[:at], text[at + 1 :]


def _columns(file: Header, given: list[str] | None) -> list[str]:
    """Names may be repeated flags or a list with commas, unless a name itself has one."""
    names = [
        name
        for text in given or ()
        for name in ([text] if file.has(text) else text.replace("，", ",").split(","))
    ]
    return list(dict.fromkeys(file.find(name) for name in names if name.strip()))


def class_weight_from(spec: Any, data: Dataset) -> Any:

    if spec == "balanced" and (by_row := data.design.relative_weights) is not None:
        totals = pd.Series(by_row).groupby(data.y.to_numpy()).sum()  # an estimator counts rows
        return {plain(label): float(totals.mean() / total) for label, total in totals.items()}
    if spec is None or spec == "balanced":
        return spec
    labels = data.labels.get(str(data.y.name), {})
    classes = {str(plain(value)): plain(value) for value in data.y.unique()}
    classes |= {labels[text]: value for text, value in classes.items() if text in labels}
    if isinstance(spec, Mapping):
        return {
            classes.get(key_of(label), plain(label)): arguments.number("class_weight", weight)
            for label, weight in spec.items()
        }
    weights = {}
    for part in spec.split(","):
        name, _, weight = part.rpartition("=")
        try:
            weights[classes[name.strip()]] = float(weight)
        except (KeyError, ValueError):
            raise WhytreeError(
                "bad_flag_value",
                "--class-weight takes `balanced` or CLASS=WEIGHT pairs, not {value!r}. The classes "
                "are {classes:some}.",
                value=part,
                classes=sorted(classes),
            ) from None
    return weights


def refuse_reading_flags(reading: ReadSettings) -> None:
    if flag := first_given(vars(reading)):
        raise WhytreeError(
            "not_on_a_cluster",
            "{flag} does not apply on a cluster, which takes Parquet as it is typed.",
            flag=flag,
        )


def check_one_test(test: Any, test_size: float | None) -> None:
    if test is not None and test_size:
        raise WhytreeError("two_tests", "Pass --test or --test-size, not both.")
