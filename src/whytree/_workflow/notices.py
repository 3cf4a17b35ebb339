"""What `whytree fit` says of a model that may not be what its user wanted."""

from typing import Any

import numpy as np

from whytree._model.model import Model, TreeModel
from whytree._table.names import some_of
from whytree._words import notify


def review_fit(model: Model, scores: dict[str, Any]) -> None:
    if isinstance(model, TreeModel):
        _warn_of_trivial_tree(model)
    if directions := model.learner.arguments.get("monotonic_cst"):
        _report_directions(model, directions)
    _warn_of_poor_scores(scores, model.learner.class_weight is not None)


def _warn_of_trivial_tree(model: TreeModel) -> None:
    tree = model.tree
    if len(tree) == 1:
        notify("The tree is a single leaf: no split was worth making or keeping.")
    if model.target.is_classes and len(set(model.node_classes[tree.is_leaf])) == 1:
        notify(
            "The tree always predicts the same class (`whytree rules` gives each leaf's rate). "
            "--class-weight balanced makes the tree predict rare classes too."
        )


def _warn_of_poor_scores(results: dict[str, Any], has_class_weights: bool) -> None:
    if not results["test_rows"]:
        return
    name = "accuracy" if "classes" in results else "rmse"
    score, baseline = results["scores"][name], results["baseline"][name]
    if name == "rmse" and score > baseline * (1 + 1e-9):
        notify(
            "The held-out RMSE, {score:.4g}, is above the {baseline:.4g} of always predicting the "
            "mean. Do not rely on this model.",
            score=score,
            baseline=baseline,
        )
    elif name == "accuracy" and score < baseline and has_class_weights:
        notify(
            "The held-out accuracy, {score:.3f}, is below the baseline's {baseline:.3f}. Class "
            "weights trade accuracy for the heavier class, so judge by the confusion matrix.",
            score=score,
            baseline=baseline,
        )
    elif name == "accuracy" and score < baseline:
        notify(
            "The held-out accuracy, {score:.3f}, is below the baseline's {baseline:.3f}: always "
            "predicting the commonest class is right more often.",
            score=score,
            baseline=baseline,
        )


def _report_directions(model: Model, directions: dict[str, int]) -> None:
    """Say what each sign of --monotonic means, and whether the signs shut their columns out."""
    target = model.target
    label = repr(target.label(target.categories[-1]) if target.categories else target.name)
    rising, falling = ([n for n, given in directions.items() if given == sign] for sign in (1, -1))
    if rising and target.categories:
        notify(
            "--monotonic: the probability of {label} can only rise with {names}.",
            label=label,
            names=some_of(rising),
        )
    if falling and target.categories:
        notify(
            "--monotonic: the probability of {label} can only fall with {names}.",
            label=label,
            names=some_of(falling),
        )
    constrained = np.isin(model.schema.names, rising + falling)
    if constrained.any() and not model.is_used[constrained].any():
        notify(
            "None of the --monotonic columns is used, as happens when their signs are reversed. "
            "1 means that the prediction of {label} rises with a column, and -1 that it falls.",
            label=label,
        )
