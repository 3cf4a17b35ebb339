"""From flags to files, models and the roles of columns."""

import csv
import json
import re
from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path
from typing import Any

from whytree._cli.flags import ColumnFlags, ReadFlags
from whytree._estimators.model_file import load
from whytree._estimators.unwrap import model_of
from whytree._files.archive import file_of
from whytree._files.atomic import check_writable
from whytree._files.options import ReadOptions
from whytree._files.reading import Header, TableFile
from whytree._files.source import Source
from whytree._model.labels import labelled
from whytree._model.model import Model
from whytree._table.identity import plain
from whytree._table.names import some_of
from whytree._workflow.dataset import Dataset, Roles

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
    in_use = {file_of(source).resolve() for source in inputs if source}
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


def load_dataset(path: str, flags: ColumnFlags, reading: ReadFlags) -> Dataset:
    file = open_table(path, reading, as_written=flags.has_codes)
    return roles_from(flags, file).read(file)


def roles_from(flags: ColumnFlags, file: Header) -> Roles:
    target = file.find(flags.target) if flags.target is not None else file.last_named
    labels = {file.find(name): each for name, each in read_labels(flags.labels).items()}
    features, ignored = _columns(file, flags.features), _columns(file, flags.ignore)
    is_all = flags.categorical == ["all"] and not file.has("all")
    categorical: Any = "all" if is_all else _columns(file, flags.categorical)
    return Roles.of(
        file,
        target,
        flags.task,
        features,
        ignored,
        categorical,
        labels,
        _orders(file, flags.ordered),
    )


def _orders(file: Header, given: list[str] | None) -> dict[str, list[str] | None]:
    orders: dict[str, list[str] | None] = {}
    for text in given or ():
        name, values = column_and_value(file, text)
        if values is None:
            orders |= dict.fromkeys(_columns(file, [name]))
        else:  # as a line of CSV, so that a value with a comma can be quoted
            line = values if "," in values else values.replace("，", ",")
            listed = next(csv.reader([line], skipinitialspace=True), [])
            orders[file.find(name)] = [value.strip() for value in listed]
    return orders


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


def class_weight_from(spec: str | None, data: Dataset) -> Any:
    if spec is None or spec == "balanced":
        return spec
    labels = data.labels.get(str(data.y.name), {})
    classes = {str(plain(value)): plain(value) for value in data.y.unique()}
    classes |= {labels[text]: value for text, value in classes.items() if text in labels}
    weights = {}
    for part in spec.split(","):
        name, _, weight = part.rpartition("=")
        try:
            weights[classes[name.strip()]] = float(weight)
        except (KeyError, ValueError):
            raise ValueError(
                f"--class-weight takes `balanced` or CLASS=WEIGHT pairs, not {part!r}. "
                f"The classes are {some_of(sorted(classes))}."
            ) from None
    return weights
