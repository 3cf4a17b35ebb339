"""A model's scores as tables of text."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from whytree._model.model import Model
from whytree._runtime.arrays import Array
from whytree._wording.formats import class_name, figure, percent
from whytree._wording.phrases import Translator
from whytree._wording.sections import WORDS, Section

_MOST_CLASSES_IN_MATRIX, _MOST_CONFUSIONS = 25, 15


def scores_section(
    table: pd.DataFrame, model: Model, positive: int | None, n_rows: int, say: Translator
) -> Section:
    """`table` has a row for each score, with the fields of a `Score`."""
    words, names = model.words(say), score_names(say)
    columns = {
        "score": ("", WORDS._replace(text=names.__getitem__)),
        "value": (say("value"), words.score),
        "low": (say("95% interval"), words.score),
        "baseline": (say("baseline"), words.score),
    }
    title = say("Scores on {n:,} {n:row/rows}", n=n_rows)
    known = table.index.intersection(list(names))  # a cluster has fewer, and the class means
    table = table.loc[[name for name in model.scoring.shown(known) if name in known]]
    return Section("scores", title, [words.baseline_note(positive)], table, columns)


class Confusions(NamedTuple):
    title: str
    cells: list[list[str]]
    align: str


def confusion_table(results: dict[str, Any], model: Model, say: Translator) -> Confusions | None:
    """The matrix or, where that is too large to read, its largest errors."""
    if not model.target.categories:
        return None
    labels = [class_name(model.target, code) for code in model.target.in_order]
    if len(labels) > _MOST_CLASSES_IN_MATRIX:
        return _commonest_confusions(np.asarray(results["confusion_matrix"]), labels, say)
    title = say("Confusion matrix: a row for each actual class, a column for each predicted")
    return Confusions(title, _matrix(results, labels, say), "<" + ">" * (len(labels) + 3))


def _commonest_confusions(matrix: Array, labels: list[str], say: Translator) -> Confusions | None:
    names, (actual, predicted) = [*labels, say("(not in training)")], matrix.nonzero()
    actual, predicted = actual[actual != predicted], predicted[actual != predicted]
    if not len(actual):
        return None
    counts, totals = matrix[actual, predicted], matrix.sum(axis=1)
    rows = [[say("actual"), say("predicted"), say("rows"), say("share of the actual class")]]
    for at in np.argsort(-counts, kind="stable")[:_MOST_CONFUSIONS]:
        share = percent(counts[at] / totals[actual[at]])
        rows.append([names[actual[at]], names[predicted[at]], f"{counts[at]:,}", share])
    title = say(
        "The commonest confusions among the {n:,} classes: {listed:,} of the {total:,} errors",
        n=len(labels),
        listed=np.sort(counts)[::-1][:_MOST_CONFUSIONS].sum(),
        total=counts.sum(),
    )
    return Confusions(title, rows, "<<>>")


def _matrix(results: dict[str, Any], labels: list[str], say: Translator) -> list[list[str]]:
    headings = labels
    if sum(map(len, labels)) > 60:
        headings = [str(number + 1) for number in range(len(labels))]
        labels = [" ".join(pair) for pair in zip(headings, labels, strict=True)]
    rows = [["", *headings, say("precision"), say("recall"), "F1"]]
    by_class = zip(
        *(results["by_class"][key] for key in ("precision", "recall", "f1")), strict=True
    )
    for label, counts, rates in zip(
        [*labels, say("(not in training)")],
        results["confusion_matrix"],
        [*by_class, [None] * 3],
        strict=False,
    ):
        rows.append([label, *(f"{count:,}" for count in counts), *map(figure, rates)])
    return rows


def score_names(say: Translator) -> dict[str, str]:
    return {
        "accuracy": say("accuracy"),
        "sensitivity": say("sensitivity"),
        "specificity": say("specificity"),
        **{name: name.upper() for name in ("ppv", "npv", "auc", "ks", "rmse", "mae")},
        "brier": "Brier",
        "r2": "R²",
        "pinball": say("pinball loss"),
        "coverage": say("coverage"),
        "interval_coverage": say("share within their interval"),
        "cost": say("cost"),
        "rps": say("ranked probability"),
        "deviance": say("deviance"),
        "d2": "D²",
        "concordance": say("concordance"),
        "integrated_brier": say("integrated Brier"),
    }
