"""Display names for coded values."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from whytree._model.model import AnyModel
from whytree._model.targets.target import Target
from whytree._table.identity import UNSEEN, Plain, plain
from whytree._table.names import column_named
from whytree._table.schema import Column
from whytree._wording.findings import WhytreeError


def labelled(model: AnyModel, labels: Mapping[str, Mapping[Any, str]]) -> AnyModel:
    columns: list[Any] = [*model.schema, *model.target.parts]
    names = [column.name for column in columns]
    for name, column_labels in labels.items():
        is_target = model.target.name == "y" and _names_the_classes(column_labels, model.target)
        index = (
            -1 if is_target and name not in names else column_named(name, names, model.schema.keys)
        )
        columns[index] = labelled_column(columns[index], column_labels)
    return with_columns(model, columns)


def with_columns(model: AnyModel, columns: Sequence[Any]) -> AnyModel:
    """In place of its features, and then of its targets."""
    features, targets = columns[: len(model.schema)], tuple(columns[len(model.schema) :])
    several: Any = model.target
    target = replace(several, members=targets) if several.is_several else targets[0]
    return replace(model, schema=replace(model.schema, columns=tuple(features)), target=target)


def _names_the_classes(labels: Any, target: Target) -> bool:
    """A target that came without a name can be recognised only by its codes."""
    classes = set(map(str, target.categories))
    return isinstance(labels, Mapping) and {str(plain(code)) for code in labels} == classes


def _category(column: Column, code: Any) -> Plain:
    found = column.known.find(code)
    return plain(code) if found is None or found == UNSEEN else column.categories[found]


def labelled_column(column: Column, labels: Any) -> Column:
    if not isinstance(labels, Mapping):
        raise WhytreeError(
            "bad_labels",
            "The labels of {column!r} must be a mapping of code to label.",
            column=column.name,
        )
    by_code = {str(_category(column, code)): str(label) for code, label in labels.items()}
    if column.is_categorical:
        codes = [str(value) for value in column.categories]
        if by_code and codes and by_code.keys().isdisjoint(codes):
            raise WhytreeError(
                "bad_labels",
                "The labels of {column!r} are for {labelled:some}, but its values are "
                "{values:some}.",
                column=column.name,
                labelled=list(by_code),
                values=codes,
            )
    else:
        codes = list(by_code)
        if column.kind != "number" or not all(c.lstrip("-").isdecimal() for c in codes):
            raise WhytreeError(
                "bad_labels",
                "Column {column!r} is ordered; only whole numbers take labels.",
                column=column.name,
            )
    merged = {**column.labels, **by_code}
    if len({merged.get(code, code) for code in codes}) < len(set(codes)):
        raise WhytreeError(
            "bad_labels",
            "The labels of {column!r} give two values the same name.",
            column=column.name,
        )
    return replace(column, labels=merged)


def renamed(
    model: AnyModel, feature_names: Sequence[str] | None, class_names: Sequence[str] | None
) -> AnyModel:
    """The model under scikit-learn's two arguments for names."""
    if feature_names is not None:
        _check_count("feature_names", feature_names, len(model.schema))
        pairs = zip(model.schema, feature_names, strict=True)
        columns = tuple(replace(column, name=str(name)) for column, name in pairs)
        model = replace(model, schema=replace(model.schema, columns=columns))
    if class_names is not None and not isinstance(class_names, bool) and model.target.categories:
        _check_count("class_names", class_names, model.target.n_outputs)
        labels = dict(zip(map(str, model.target.categories), map(str, class_names), strict=True))
        model = replace(model, target=replace(model.target, labels=labels))
    return model


def _check_count(name: str, given: Sequence[str], expected: int) -> None:
    if len(given) != expected:
        raise WhytreeError(
            "bad_labels",
            "{name} must contain {expected} elements, not {n}.",
            name=name,
            expected=expected,
            n=len(given),
        )
