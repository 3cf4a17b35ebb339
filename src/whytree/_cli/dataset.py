"""From a file and the column flags to a table that is ready to learn from."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import get_scorer_names

from whytree._analysis.screening import is_identifier
from whytree._cli.flags import ColumnFlags, ReadFlags
from whytree._cli.inputs import open_table, read_labels, without_blank_targets
from whytree._estimators.unwrap import model_of
from whytree._files.reading import Header
from whytree._model.labels import labelled
from whytree._model.model import Model
from whytree._model.target_encoding import looks_like_classes
from whytree._table.categories import looks_like_identifier
from whytree._table.encoding import digest
from whytree._table.identity import plain
from whytree._table.names import position_of, some_of
from whytree._table.schema import Spelling
from whytree._table.values import factorize, kind_of
from whytree._words import notify

_RARE_SHARE = 0.2  # of all rows outside the commonest class, or of a class's even share


@dataclass
class Dataset:
    X: pd.DataFrame
    y: pd.Series
    is_classes: bool
    categorical: list[str]
    left_out: list[str]  # as identifiers
    labels: dict[str, dict[str, str]]
    spellings: dict[str, Spelling]

    def annotate(self, estimator: Any) -> Model:
        """The estimator's model with the labels, and with how the file wrote each column."""
        fitted = model_of(estimator)
        *columns, target = (
            replace(column, spelling=self.spellings[column.name])
            for column in (*fitted.schema, fitted.target)
        )
        schema = replace(fitted.schema, columns=tuple(columns))
        spelt = replace(fitted, schema=schema, target=target, source=digest(fitted.encode(self.X)))
        return labelled(spelt, self.labels)

    def class_weight(self, spec: str | None) -> Any:
        if spec is None or spec == "balanced":
            return spec
        labels = self.labels.get(str(self.y.name), {})
        classes = {str(plain(value)): plain(value) for value in self.y.unique()}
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

    def scoring(self, given: str | None, y: pd.Series, has_class_weights: bool) -> str:
        """The given score, or one that suits. With rare classes, accuracy favours one leaf."""
        if given is not None:
            position_of(
                given,
                [n for n in get_scorer_names() if _is_for_numbers(n) != self.is_classes],
                "score for this task",
            )
            return given
        if not self.is_classes:
            return "r2"
        if has_class_weights:  # which state the costs, and would cancel out of the other scores
            return "accuracy"
        shares = y.value_counts(normalize=True)
        shares = shares[shares > 0]
        if shares.max() < 1 - _RARE_SHARE and shares.min() > _RARE_SHARE / len(shares):
            return "accuracy"
        can_rank = len(shares) == 2 and shares.min() * len(y) >= 5
        chosen = "roc_auc" if can_rank else "balanced_accuracy"
        notify(
            "The class {label} is rare ({share:.1%} of the rows), so trees are judged by {score} "
            "and not by accuracy. --scoring picks another score; --class-weight balanced makes "
            "the tree predict rare classes more often.",
            label=repr(plain(shares.idxmin())),
            share=shares.min(),
            score=chosen,
        )
        return chosen


def _is_for_numbers(score: str) -> bool:
    return score in ("r2", "explained_variance") or score.endswith(
        ("_error", "_deviance", "absolute_error_score")
    )


@dataclass
class Roles:
    """What the column flags make of a table's columns."""

    target: str
    features: list[str]
    codes: set[str]  # the columns, the target too, that are categorical whatever they hold
    suspects: list[str]  # the features that may be left out as identifiers
    labels: dict[str, dict[str, str]]
    task: str

    @classmethod
    def of(cls, file: Header, flags: ColumnFlags) -> "Roles":
        target = file.find(flags.target) if flags.target is not None else file.last_named
        labels = {file.find(name): each for name, each in read_labels(flags.labels).items()}
        asked, ignored = _columns(file, flags.features), _columns(file, flags.ignore)
        if target in asked:
            raise ValueError(f"The target {target!r} cannot also be in --features.")
        is_all = flags.categorical == ["all"] and not file.has("all")
        named = {*labels, *([] if is_all else _columns(file, flags.categorical))}
        names = [name for name in asked or file.names if name != target and name not in ignored]
        if not names:
            raise ValueError(
                f"{file.label} has no column to learn from besides the target {target!r}. "
                "If it has more columns, pass --delimiter."
            )
        codes = named | set(names if is_all else ())
        codes |= {target} if flags.task == "classification" else set()
        suspects = [] if asked else [name for name in names if name not in named]
        return cls(target, names, codes, suspects, labels, flags.task)

    def dataset(
        self, X: pd.DataFrame, y: pd.Series, identifiers: list[str], spellings: dict[str, Spelling]
    ) -> Dataset:
        left_out = identifiers if len(identifiers) < len(self.features) else []
        if left_out:
            notify(
                "Left out, as they look like identifiers or free text: {names}. "
                "To keep one, list it in --features.",
                names=some_of(left_out),
            )
            X = X.drop(columns=left_out)
        is_classes = self.task == "classification" or (
            self.task == "auto" and (self.target in self.codes or looks_like_classes(y))
        )
        y = _checked_target(y, is_classes, is_chosen=self.task != "auto")
        labels = {name: each for name, each in self.labels.items() if name in [*X, self.target]}
        categorical = [name for name in X if name in self.codes]
        return Dataset(X, y, is_classes, categorical, left_out, labels, spellings)


def load_dataset(path: str, flags: ColumnFlags, reading: ReadFlags) -> Dataset:
    # Codes must be seen as they were written: 3.1 and 3.10 may be two of them.
    has_codes = bool(flags.categorical or flags.labels or flags.task == "classification")
    file = open_table(path, reading, as_written=has_codes)
    roles = Roles.of(file, flags)
    X, spellings = file.infer([*roles.features, roles.target], roles.codes)
    y = X.pop(roles.target)
    identifiers = [name for name in roles.suspects if is_identifier(X[name])]
    return roles.dataset(*without_blank_targets(X, y, file), identifiers, spellings)


def _columns(file: Header, given: list[str] | None) -> list[str]:
    """Names may be repeated flags or a list with commas, unless a name itself has one."""
    names = [
        name
        for text in given or ()
        for name in ([text] if file.has(text) else text.replace("，", ",").split(","))
    ]
    return list(dict.fromkeys(file.find(name) for name in names if name.strip()))


def _checked_target(y: pd.Series, is_classes: bool, is_chosen: bool) -> pd.Series:
    kind, n_distinct = kind_of(y), y.nunique()
    if n_distinct == 1:
        raise ValueError(
            f"The target {y.name!r} has only one class or value, {plain(y.iloc[0])!r}, so there is "
            "nothing to learn. Is --target right?"
        )
    if not is_classes:
        if kind != "number":
            raise ValueError(
                f"Regression needs numbers, but the target {y.name!r} holds {plain(y.iloc[0])!r}."
            )
        return y
    if not is_chosen and looks_like_identifier(n_distinct, len(y)):
        raise ValueError(
            f"The target {y.name!r} has {n_distinct:,} classes in {len(y):,} rows, like an "
            "identifier. Name another with --target, or pass --task classification."
        )
    has_fractions = y.dtype.kind == "f" and not np.array_equal(y, np.rint(y))
    if has_fractions or kind not in ("number", "category", "ordered"):
        return as_text(y)
    return y


def as_text(y: pd.Series) -> pd.Series:
    positions, distinct = factorize(y)
    return pd.Series(
        np.array([str(plain(value)) for value in distinct], object)[positions],
        y.index,
        object,
        y.name,
    )
