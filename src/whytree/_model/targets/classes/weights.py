"""`class_weight`, as a factor on each row's weight."""

from collections.abc import Mapping
from itertools import groupby
from typing import Any

import numpy as np

from whytree._model.targets.target import Target
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._table.identity import UNSEEN
from whytree._wording.findings import WhytreeError, warn
from whytree._wording.phrases import Message


def for_each_target(class_weight: Any, n_targets: int) -> list[Any]:
    if n_targets == 1 or isinstance(class_weight, str):
        return [class_weight] * n_targets
    if not isinstance(class_weight, list) or len(class_weight) != n_targets:
        wanted = Message(
            "None, 'balanced' or a list of {n} dicts, one for each target", n=n_targets
        )
        arguments.refuse("class_weight", class_weight, wanted)
    return class_weight


def class_factors(class_weight: Any, counts: Array, target: Target) -> Array:
    if isinstance(class_weight, str) and class_weight == "balanced":
        return counts.sum() / max(np.count_nonzero(counts), 1) / np.maximum(counts, 1)
    if not isinstance(class_weight, Mapping):
        arguments.refuse("class_weight", class_weight, Message("None, 'balanced' or a dict"))
    factors, spare = {}, []
    for label, weight in class_weight.items():
        if (code := target.known.find(label)) == UNSEEN:
            spare.append(label)
        elif code not in factors or label in target.known.codes:
            factors[code] = arguments.number(f"class_weight[{label!r}]", weight)
    unweighed = [label for code, label in enumerate(target.categories) if code not in factors]
    if spare and unweighed:
        _report_spare(spare, unweighed, target)
    return np.array([factors.get(code, 1.0) for code in range(len(target.categories))])


def _report_spare(spare: list[Any], unweighed: list[Any], target: Target) -> None:
    """A fold can lack a class, so a key that names none is an error only if it is a clear typo."""
    facts = {"names": spare, "classes": target.categories}
    is_text = isinstance(unweighed[0], str)
    has_other_type = any(isinstance(label, str) != is_text for label in spare)
    if has_other_type or _letters(spare) & _letters(unweighed):
        raise WhytreeError(
            "no_such_class",
            "class_weight names {names:some}, but the classes are {classes:some}.",
            **facts,
        )
    warn(
        "no_such_class",
        "class_weight names {names:some}, but the classes of these rows are {classes:some}. Unless "
        "they merely lack that class, as a fold can, check its spelling.",
        **facts,
    )


def _letters(labels: list[Any]) -> set[str]:
    """Each word's letters, whatever their case, order or doubling. Grades like AA are no words."""
    words = (str(label).strip().casefold() for label in labels)
    letters = ([letter for letter, _ in groupby(word)] for word in words if word.isalpha())
    return {"".join(sorted(each)) for each in letters if len(each) > 1}
