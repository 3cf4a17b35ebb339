"""How well a tree does on some rows, beside the trivial baseline."""

import math
from typing import Any

import numpy as np
from sklearn import metrics

from whytree._growth.criteria import TIE
from whytree._model.model import Model
from whytree._model.sample import Sample
from whytree._model.scores import area_under_roc, r2
from whytree._runtime.arrays import Array


def score_rows(model: Model, sample: Sample) -> dict[str, Any]:
    """The baseline always gives the commonest class, or the mean, of the real training rows."""
    outputs = model.outputs(sample.matrix)
    if not model.target.is_classes:
        return number_results(error_sums(model, sample.y, outputs[:, 0]))
    return class_results(model, sample.y, outputs, np.ones(len(outputs), np.int64))


def error_sums(model: Model, actual: Array, predicted: Array) -> Array:
    """For the model and the baseline: the errors' count, sum, sum of squares and sum of sizes."""
    errors = actual - predicted, actual - model.training_tally[0]
    return np.array([[len(each), each.sum(), each @ each, abs(each).sum()] for each in errors])


def number_results(sums: Array) -> dict[str, Any]:
    n_rows, total, baseline_squares, _ = sums[1].tolist()
    spread = baseline_squares - total**2 / n_rows
    spread *= spread > TIE * baseline_squares  # less is left over from rounding
    results = {}
    for name, (*_, squares, sizes) in zip(("scores", "baseline"), sums.tolist(), strict=True):
        rmse, mae = math.sqrt(squares / n_rows), sizes / n_rows
        results[name] = {"rmse": rmse, "mae": mae, "r2": r2(squares, spread, n_rows)}
    return results


def class_results(model: Model, target: Array, outputs: Array, counts: Array) -> dict[str, Any]:
    """Scores of groups of rows, each with one class, one set of outputs and its count."""
    n_classes, overall = outputs.shape[1], model.training_tally
    actual = np.where(target < 0, n_classes, target)  # last: classes new to the model
    constant = np.broadcast_to(overall / overall.sum(), outputs.shape)
    predicted = model.target.choose(outputs)
    confusion = metrics.confusion_matrix(
        actual, predicted, labels=range(n_classes + 1), sample_weight=counts
    )
    *rates, _ = metrics.precision_recall_fscore_support(
        actual, predicted, labels=range(n_classes), sample_weight=counts, zero_division=0
    )
    by_class = *rates, confusion[:n_classes].sum(axis=1)
    return {
        "scores": _class_scores(model, actual, outputs, counts),
        "baseline": _class_scores(model, actual, constant, counts),
        "classes": model.target.classes,
        "by_class": dict(zip(("precision", "recall", "f1", "rows"), by_class, strict=True)),
        "confusion_matrix": confusion[: n_classes + confusion[-1].any(), :n_classes],
    }


def _class_scores(model: Model, actual: Array, shares: Array, counts: Array) -> dict[str, float]:
    predicted = model.target.choose(shares)
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        actual, predicted, average="macro", sample_weight=counts, zero_division=0
    )
    ranked = [k for k in range(shares.shape[1]) if 0 < np.sum(actual == k) < len(actual)]
    areas = [
        area_under_roc(shares[:, k], counts * (actual != k), counts * (actual == k)) for k in ranked
    ]
    return {
        "accuracy": float(np.average(actual == predicted, weights=counts)),
        "precision": precision,
        "recall": recall,
        "f1": f1,
        "auc": float(np.mean(areas)) if areas else np.nan,
    }
