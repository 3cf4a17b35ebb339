"""`class_weight`, as a factor on each row's weight."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from whytree._model.sample import Sample
from whytree._model.target import Target
from whytree._model.target_encoding import check_weights
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._table.identity import UNSEEN
from whytree._table.names import some_of
from whytree._words import notify


def weigh_classes(sample: Sample, class_weight: Any) -> Sample:
    if class_weight is None:
        return sample
    counted = sample.y[(sample.weights > 0) & (sample.y >= 0)]
    counts = np.bincount(counted, minlength=sample.n_classes)
    factors = np.append(class_factors(class_weight, counts, sample.target), 1.0)  # lastly, UNSEEN
    weights = check_weights(sample.weights * factors[sample.y], len(sample.weights))
    return replace(sample, weights=weights)


def class_factors(class_weight: Any, counts: Array, target: Target) -> Array:
    if isinstance(class_weight, str) and class_weight == "balanced":
        return counts.sum() / max(np.count_nonzero(counts), 1) / np.maximum(counts, 1)
    if not isinstance(class_weight, Mapping):
        arguments.refuse("class_weight", class_weight, "None, 'balanced' or a dict")
    factors, spare = {}, []
    for label, weight in class_weight.items():
        if (code := target.known.find(label)) == UNSEEN:
            spare.append(label)
        elif code not in factors or label in target.known.codes:
            factors[code] = arguments.number(f"class_weight[{label!r}]", weight)
    unweighed = [label for code, label in enumerate(target.categories) if code not in factors]
    if spare and unweighed:
        _report_spare(spare, unweighed, target)
    return np.array([factors.get(code, 1.0) for code in range(target.n_classes)])


def _report_spare(spare: list[Any], unweighed: list[Any], target: Target) -> None:
    """A fold can lack a class, so a key that names none is an error only if it is a clear slip."""
    names, classes = some_of(spare), some_of(target.categories)
    is_text = isinstance(unweighed[0], str)
    has_other_type = any(isinstance(label, str) != is_text for label in spare)
    if has_other_type or _letters(spare) & _letters(unweighed):
        raise ValueError(f"class_weight names {names}, but the classes are {classes}.")
    notify(
        "class_weight names {names}, but the classes of these rows are {classes}. Unless they "
        "merely lack that class, as a fold can, check its spelling.",
        names=names,
        classes=classes,
    )


def _letters(labels: list[Any]) -> set[str]:
    """Each word's letters, whatever their case, order or doubling. Grades like AA are no words."""
    words = (str(label).strip().casefold() for label in labels)
    letters = ([letter for letter, _ in groupby(word)] for word in words if word.isalpha())
    return {"".join(sorted(each)) for each in letters if len(each) > 1}
