"""The scores that `fit` and the report lead with: of all classes alike, beside the baseline's."""

from typing import Any

import numpy as np
from sklearn import metrics

from whytree._analysis.outcomes import Outcomes
from whytree._analysis.scores import scores_of
from whytree._runtime.arrays import Array


def summary_of(outcomes: Outcomes) -> dict[str, Any]:
    """The baseline always gives the commonest class, or the mean, of the real training rows."""
    target, scores = outcomes.model.target, scores_of(outcomes, None)
    own = {name: score.value for name, score in scores.items()}
    baseline = {name: score.baseline for name, score in scores.items()}
    if not target.is_classes:
        return {"scores": own, "baseline": baseline}

    n_classes, rows = target.n_classes, outcomes.rows
    actual = np.where(outcomes.actual < 0, n_classes, outcomes.actual)  # last: those it lacks

    def with_class_means(given: dict[str, float], predicted: Array) -> dict[str, float]:
        *means, _ = metrics.precision_recall_fscore_support(
            actual, predicted, average="macro", sample_weight=rows, zero_division=0
        )
        named = dict(zip(("precision", "recall", "f1"), means, strict=True))
        return {"accuracy": given["accuracy"], **named, "auc": given["auc"]}

    confusion = metrics.confusion_matrix(
        actual, outcomes.predicted, labels=range(n_classes + 1), sample_weight=rows
    )
    *rates, _ = metrics.precision_recall_fscore_support(
        actual,
        outcomes.predicted,
        labels=range(n_classes),
        average=None,
        sample_weight=rows,
        zero_division=0,
    )
    by_class = *rates, confusion[:n_classes].sum(axis=1)
    commonest = np.full(len(actual), outcomes.model.training_tally.argmax())
    return {
        "scores": with_class_means(own, outcomes.predicted),
        "baseline": with_class_means(baseline, commonest),
        "classes": target.classes,
        "by_class": dict(zip(("precision", "recall", "f1", "rows"), by_class, strict=True)),
        "confusion_matrix": confusion[: n_classes + confusion[-1].any(), :n_classes],
    }
