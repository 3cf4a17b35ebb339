"""How well a tree does on some rows, beside the trivial baseline."""

from typing import Any

import numpy as np
from sklearn import metrics

from whytree._engine.jit import Array
from whytree._growth.sample import Sample
from whytree._tree.model import Model, Predictor
from whytree._tree.tree import best_classes
from whytree._tree.wording import figure, rounded, shown
from whytree._words import Speaker

MOST_CLASSES_SHOWN = 25


def evaluate(model: Predictor, sample: Sample) -> dict[str, Any]:
    """The baseline always gives the commonest class, or the mean, of the real training rows."""
    outputs, overall = model.outputs(sample.matrix), model.training_tally
    if model.classes is None:
        return {
            "scores": _number_scores(sample.target, outputs[:, 0]),
            "baseline": _number_scores(sample.target, np.full(len(outputs), overall[0])),
        }
    n_classes = len(model.classes)
    actual = np.where(sample.target < 0, n_classes, sample.target)  # last: classes new to it
    constant = np.broadcast_to(overall / overall.sum(), outputs.shape)
    predicted = best_classes(outputs)
    confusion = metrics.confusion_matrix(actual, predicted, labels=range(n_classes + 1))
    by_class = metrics.precision_recall_fscore_support(
        actual, predicted, labels=range(n_classes), zero_division=0
    )
    return {
        "scores": _class_scores(actual, outputs),
        "baseline": _class_scores(actual, constant),
        "classes": model.classes,
        "by_class": dict(zip(("precision", "recall", "f1", "rows"), by_class, strict=True)),
        "confusion_matrix": confusion[: n_classes + confusion[-1].any(), :n_classes],
    }


def _number_scores(actual: Array, predicted: Array) -> dict[str, float]:
    return {
        "rmse": metrics.root_mean_squared_error(actual, predicted),
        "mae": metrics.mean_absolute_error(actual, predicted),
        "r2": metrics.r2_score(actual, predicted),
    }


def _class_scores(actual: Array, shares: Array) -> dict[str, float]:
    predicted = best_classes(shares)
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        actual, predicted, average="macro", zero_division=0
    )
    ranked = [k for k in range(shares.shape[1]) if 0 < np.sum(actual == k) < len(actual)]
    areas = [metrics.roc_auc_score(actual == k, shares[:, k]) for k in ranked]
    return {
        "accuracy": float(np.mean(actual == predicted)),
        "precision": precision,
        "recall": recall,
        "f1": f1,
        "auc": float(np.mean(areas)) if areas else np.nan,
    }


def score_table(results: dict[str, Any], model: Predictor, say: Speaker) -> list[list[str]]:
    """The results of `evaluate` as text, under a row of headings."""
    names = {
        "accuracy": say("accuracy"),
        "precision": say("precision (class mean)"),
        "recall": say("recall (class mean)"),
        "f1": say("F1 (class mean)"),
        "r2": "R²",
    }
    baseline = say("baseline (commonest class)") if "classes" in results else say("baseline (mean)")
    rows = [["", say("tree") if isinstance(model, Model) else say("trees"), baseline]]
    for key, score in results["scores"].items():
        write = rounded if key in ("rmse", "mae") else figure
        rows.append([names.get(key, key.upper()), write(score), write(results["baseline"][key])])
    return rows


def confusion_table(results: dict[str, Any], model: Predictor, say: Speaker) -> list[list[str]]:
    """Empty for regression, and where there are too many classes to read."""
    if not 0 < len(model.target.categories) <= MOST_CLASSES_SHOWN:
        return []
    headings = labels = [shown(model.target, value) for value in model.target.categories]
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
