"""Every kind of target that a user can ask for."""

from typing import Any

import pandas as pd

from whytree._model.damage import damaged
from whytree._model.design import Design
from whytree._model.targets.classes.ordered import OrderedClasses
from whytree._model.targets.classes.target import Classes
from whytree._model.targets.number.target import Number
from whytree._model.targets.rate.target import Rate
from whytree._model.targets.several.target import Several, SeveralClasses, SeveralNumbers
from whytree._model.targets.survival.target import Survival
from whytree._model.targets.target import Target
from whytree._runtime import arguments

# With no task named, the first that suits y is taken.
KINDS: list[type[Target]] = [Classes, Number, Survival]
# These share the estimators of their base classes, and are told by the rows.
VARIANTS: list[type[Target]] = [OrderedClasses, Rate]


# These take the place of their kind where y has several columns.
SEVERAL: dict[type[Target], type[Several]] = {Classes: SeveralClasses, Number: SeveralNumbers}


def kind_for(task: str, y: pd.Series) -> type[Target]:
    arguments.one_of("task", task, ["auto", *(kind.task for kind in KINDS)])
    return next(kind for kind in KINDS if kind.task == task or (task == "auto" and kind.suits(y)))


def kind_of_estimator(name: str) -> type[Target]:
    """Raises KeyError for a name that is not one of ours."""
    for kind in KINDS:
        if name in kind.estimators.values():
            return kind
    raise KeyError(name)


def widened(kind: type[Target], y: Any) -> type[Target]:
    return SEVERAL[kind] if kind in SEVERAL and y is not None and Several.suits(y) else kind


def refined(kind: type[Target], y: Any, design: Design) -> type[Target]:
    return next((e for e in VARIANTS if e.__base__ is kind and e.refines(y, design)), kind)


def saved_kind(kind: type[Target], saved_as: str | None) -> type[Target]:
    for each in kind, *VARIANTS:
        if issubclass(each, kind) and each.saved_as == saved_as:
            return each
    raise damaged("target_kind")
