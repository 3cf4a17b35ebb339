"""A model's scores as tables of text."""

from typing import Any

import pandas as pd

from whytree._model.model import Model
from whytree._wording.formats import class_name, figure
from whytree._wording.phrases import Translator
from whytree._wording.sections import WORDS, Section

MOST_CLASSES_SHOWN = 25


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


def confusion_table(results: dict[str, Any], model: Model, say: Translator) -> list[list[str]]:
    """Empty for regression, and where there are too many classes to read."""
    if not 0 < len(model.target.categories) <= MOST_CLASSES_SHOWN:
        return []
    headings = labels = [class_name(model.target, code) for code in model.target.in_order]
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
