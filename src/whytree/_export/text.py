"""The tree as indented text."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf
from typing import Any

from whytree._estimators import parameters
from whytree._estimators.base import unwrap
from whytree._tree.conditions import walk
from whytree._tree.model import Model
from whytree._tree.wording import Wording
from whytree._words import Language, Speaker


def export_text(
    decision_tree: Any,
    *,
    feature_names: Sequence[str] | None = None,
    class_names: Sequence[str] | None = None,
    max_depth: int | None = None,
    spacing: int = 3,
    decimals: int | None = None,
    show_weights: bool = False,
    lang: Language = "en",
) -> str:
    """The tree as text, with each leaf's real rows.

    The arguments are scikit-learn's, but nothing is rounded or cut short unless you ask.
    As there, `max_depth=0` shows the root's split alone.
    """
    model = _renamed(unwrap(decision_tree)._model, feature_names, class_names)
    parameters.limit("decimals", decimals, low=0)
    parameters.limit("spacing", spacing)
    depth = parameters.limit("max_depth", max_depth, low=0) + 1
    return tree_text(Wording(model, Speaker(lang), decimals), depth, spacing, show_weights)


def tree_text(
    wording: Wording, max_depth: float = inf, spacing: int = 3, show_weights: bool = False
) -> str:
    tree = wording.model.tree
    leaves_below = tree.sum_subtrees((tree.is_leaf & ~tree.is_other).astype(int))
    indent, twig = "|" + " " * spacing, "|" + "-" * spacing + " "
    lines = []
    for stop in walk(tree, max_depth):
        if stop.condition is not None:
            if wording.is_only_for_unseen(stop):
                continue
            lines.append(indent * (stop.depth - 1) + twig + wording.step(stop))
        if tree.is_leaf[stop.node]:
            lines.append(indent * stop.depth + twig + _leaf(wording, stop.node, show_weights))
        elif stop.depth >= max_depth:
            folded = wording.say(
                "truncated branch of {n:,} leaves ({evidence})",
                n=leaves_below[stop.node],
                evidence=wording.evidence(stop.node),
            )
            lines.append(indent * stop.depth + twig + folded)
    return "\n".join(lines) + "\n"


def _leaf(wording: Wording, node: int, show_weights: bool) -> str:
    model, say = wording.model, wording.say
    value, evidence = wording.prediction(model.node_prediction(node)), wording.evidence(node)
    if model.classes is None:
        return say("value: {value} ({evidence})", value=value, evidence=evidence)
    text = say("class: {value} ({evidence})", value=value, evidence=evidence)
    if show_weights:
        weights = model.tree.value[node] * model.tree.weight[node]
        spec = ".12g" if wording.decimals is None else f".{wording.decimals}f"
        listed = ", ".join(format(weight, spec) for weight in weights)
        text = say("weights: [{weights}] ", weights=listed) + text
    return text


def _renamed(
    model: Model, feature_names: Sequence[str] | None, class_names: Sequence[str] | None
) -> Model:
    if feature_names is not None:
        _check_count("feature_names", feature_names, len(model.schema))
        pairs = zip(model.schema, feature_names, strict=True)
        columns = tuple(replace(column, name=str(name)) for column, name in pairs)
        model = replace(model, schema=replace(model.schema, columns=columns))
    if class_names is not None and model.classes is not None:
        _check_count("class_names", class_names, len(model.classes))
        labels = dict(zip(map(str, model.target.categories), map(str, class_names), strict=True))
        model = replace(model, target=replace(model.target, labels=labels))
    return model


def _check_count(name: str, given: Sequence[str], expected: int) -> None:
    if len(given) != expected:
        raise ValueError(f"{name} must contain {expected} elements, not {len(given)}.")
