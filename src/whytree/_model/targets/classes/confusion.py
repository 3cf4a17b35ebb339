"""The confusion matrix, and each class's precision, recall and F1."""

from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from whytree._model.targets.scoring import as_summary
from whytree._runtime.arrays import Array
from whytree._statistics.intervals import Score, rate_interval
from whytree._wording.findings import warn

if TYPE_CHECKING:
    from whytree._model.predictions import Predictions

_FEWEST_ROWS, _RARE_SHARE = 5, 0.05
_RATES = "precision", "recall", "f1"


def confusion_summary(predictions: "Predictions", scores: dict[str, Score]) -> dict[str, Any]:
    """With the means of those rates over the classes that occur or are predicted. The baseline
    always gives the commonest class of training."""
    model, n_classes = predictions.model, predictions.model.target.n_outputs
    actual = np.where(predictions.actual < 0, n_classes, predictions.actual)  # last: any it lacks
    size, weighting, predicted = n_classes + 1, predictions.weighting, predictions.predicted
    confusion = weighting.counts(actual * size + predicted, size**2).reshape(size, -1)
    class_rows, weights = confusion.sum(axis=1), weighting.sums(actual, size)
    is_right, is_commonest = actual == predicted, np.arange(size) == model.training_tally.argmax()
    rates = _rates(weighting.sums(actual, size, is_right), weighting.sums(predicted, size), weights)
    trivial = _rates(weights * is_commonest, weighting.total * is_commonest, weights)
    by_side = (
        weighting.effective_rows(is_right, e, size, e is actual) for e in (predicted, actual)
    )
    means = {
        name: Score(float(np.nanmean(own)), *ends, float(np.nanmean(other)))
        for name, own, ends, other in zip(
            _RATES, rates, _intervals(rates, *by_side), trivial, strict=True
        )
    }
    means["auc"] = scores["auc"]
    is_unjudged = _lack_evidence(predictions, class_rows[:-1])
    if n_classes - is_unjudged.sum() < min(n_classes, 2):  # so no class is set against another
        means = dict.fromkeys(means, Score(np.nan))
    order = model.target.in_order
    by_class = np.where(is_unjudged, np.nan, rates[:, :-1])[:, order]
    return as_summary({"accuracy": scores["accuracy"], **means}) | {
        "classes": model.target.decode_all(np.array(order)),
        "by_class": dict(zip(_RATES, by_class, strict=True)) | {"rows": class_rows[order]},
        "confusion_matrix": confusion[np.ix_(order + [n_classes] * bool(class_rows[-1]), order)],
    }


def _rates(hits: Array, predicted: Array, actual: Array) -> Array:
    """[rate, class]. NaN for a class that neither occurs nor is predicted."""
    rates = hits / np.maximum([predicted, actual, (predicted + actual) / 2], 1e-300)
    return np.where(predicted + actual > 0, rates, np.nan)


def _intervals(rates: Array, predicted: Array, actual: Array) -> list[tuple[float, float]]:
    """Of each rate's mean over the classes, from the effective rows that are given or have each.

    Classes share no rows in precision and recall, so their errors partly cancel. F1 rises with the
    hits' share of the rows that are given the class or have it, which is a plain rate.
    """
    is_used = ~np.isnan(rates[0])
    (precision, recall, f1), predicted, actual = (
        rates[:, is_used],
        predicted[is_used],
        actual[is_used],
    )
    found = []
    for own, rows in (precision, predicted), (recall, actual):
        ends = np.where(rows > 0, rate_interval(own, rows), [[0], [1]])
        errors = (ends - own) / len(own)
        found.append(own.mean() + np.linalg.norm(errors, axis=1) * [-1, 1])
    ends = np.array(rate_interval(f1 / (2 - f1), (predicted + actual) * (1 - f1 / 2)))
    found.append(np.mean(2 * ends / (1 + ends), axis=1))
    return list(map(tuple, np.clip(found, 0, 1).tolist()))


def _lack_evidence(predictions: "Predictions", class_rows: Array) -> Array:
    """By class: whether the rows hold none of it or, of two classes, only a stray few."""
    target, is_lacking = predictions.model.target, class_rows == 0
    if target.n_outputs == 2:
        is_lacking = class_rows < min(_FEWEST_ROWS, _RARE_SHARE * predictions.n_rows)
    if is_lacking.any():
        warn(
            "too_few_of_a_class",
            "The class {labels:some} has {n} of the {total:,} scored rows: too few to tell how "
            "well the model finds it.",
            n=int(class_rows[is_lacking].sum()),
            total=predictions.n_rows,
            labels=[target.label(each) for each in compress(target.categories, is_lacking)],
        )
    return is_lacking
