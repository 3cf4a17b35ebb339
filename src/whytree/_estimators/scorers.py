"""Scikit-learn's scorers, made to work on any labels and with class weights."""

import inspect
from typing import Any

import numpy as np
from sklearn import metrics

from whytree._engine.jit import Array
from whytree._table.identity import Plain, plain
from whytree._words import notify

# The scores of one class against the other. Scikit-learn takes that class to be the number 1.
_OF_ONE_CLASS = {
    "precision": "predict",
    "recall": "predict",
    "f1": "predict",
    "jaccard": "predict",
    "average_precision": ("decision_function", "predict_proba"),
}


def scored_class(scoring: Any, y: Array) -> Plain | None:
    """The rarer class, where the score needs one and there is no class 1."""
    if not isinstance(scoring, str) or scoring not in _OF_ONE_CLASS:
        return None
    classes, counts = np.unique(y, return_counts=True)
    if len(classes) > 2 and scoring != "average_precision":
        raise ValueError(
            f"The score {scoring!r} is for two classes, but there are {len(classes)}. "
            f"Use {scoring + '_macro'!r}, which is the mean over the classes."
        )
    if len(classes) != 2 or 1 in classes.tolist():
        return None
    rarer = plain(classes[int(counts[1] <= counts[0])])
    notify(
        "The score {score} is that of {label}, the rarer class.", score=scoring, label=repr(rarer)
    )
    return rarer


def scorer_for(estimator: Any, scoring: Any, label: Plain | None) -> Any:
    if label is None:
        return metrics.check_scoring(estimator, scoring)
    method = _OF_ONE_CLASS[scoring]
    options = {"zero_division": 0} if method == "predict" else {}
    metric = getattr(metrics, f"{scoring}_score")
    return metrics.make_scorer(metric, response_method=method, pos_label=label, **options)


def takes_weights(scorer: Any) -> bool:
    """A user's own scorer may not, and is then taken to hold its own costs."""
    function = getattr(scorer, "_score_func", scorer)  # what `make_scorer` was given
    is_own_score = type(scorer).__module__.startswith("sklearn.") and function is scorer
    return is_own_score or "sample_weight" in inspect.signature(function).parameters
