"""The tree as indented text."""

from collections.abc import Sequence
from math import inf
from typing import Any

from whytree._description.rule_list import rule_texts
from whytree._description.tree_wording import TreeWording
from whytree._estimators.unwrap import model_of, tree_model_of
from whytree._model.conditions import walk
from whytree._model.labels import renamed
from whytree._model.model import is_rule_set
from whytree._runtime import arguments
from whytree._wording.docstrings import documented
from whytree._wording.phrases import Language, Translator


@documented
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
    """Give a tree, or a rule set, as text.

    The arguments are scikit-learn's, but nothing is rounded or cut short unless you ask.

    Parameters
    ----------
    max_depth : int or None
        Show only this many levels below the first split. None shows all.
    spacing : int
        The width of each indent.
    decimals : int or None
        Round thresholds and means to this many decimals. None leaves thresholds exact.
    show_weights : bool
        Whether to show each class's weight in a leaf.

    Returns
    -------
    str
        A line for each branch, and each leaf with its training rows.

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.DecisionTreeClassifier().fit({"x": [1, 9]}, ["ok", "ill"])
    >>> print(whytree.export_text(tree))
    |--- x <= 5
    |   |--- class: ok (1 row, 100% ok)
    |--- x > 5
    |   |--- class: ill (1 row, 100% ill)
    """
    if is_rule_set(listed := model_of(decision_tree, takes_several=True)):
        texts = rule_texts(renamed(listed, feature_names, class_names), Translator(lang))
        return "".join(f"{number}. {text}\n" for number, text in enumerate(texts, 1))
    model = renamed(tree_model_of(decision_tree, takes_several=True), feature_names, class_names)
    arguments.limit("decimals", decimals, low=0)
    arguments.limit("spacing", spacing)
    depth = arguments.limit("max_depth", max_depth, low=0) + 1
    return tree_text(TreeWording(model, Translator(lang), decimals), depth, spacing, show_weights)


def tree_text(
    wording: TreeWording,
    max_depth: float = inf,
    spacing: int = 3,
    show_weights: bool = False,
    shows_nodes: bool = False,
) -> str:
    tree = wording.model.tree
    indent, twig = "|" + " " * spacing, "|" + "-" * spacing + " "
    lines = ["[0]"] if shows_nodes else []
    for walked in walk(tree, max_depth):
        if walked.condition is not None:
            if wording.is_only_for_unseen(walked):
                continue
            number = f"[{walked.node}] " if shows_nodes else ""
            lines.append(indent * (walked.depth - 1) + twig + number + wording.step(walked))
            if walked.node == (parent := tree.parent[walked.node]) + 1 and (
                test := wording.test(parent)
            ):
                lines[-1] += f"  [{', '.join(test)}]"
        if tree.is_leaf[walked.node]:
            lines.append(indent * walked.depth + twig + _leaf(wording, walked.node, show_weights))
        elif walked.depth >= max_depth:
            folded = wording.say(
                "truncated branch of {n:,} leaves ({evidence})",
                n=tree.leaves_below[walked.node],
                evidence=wording.evidence(walked.node),
            )
            lines.append(indent * walked.depth + twig + folded)
    return "\n".join(lines) + "\n"


def _leaf(wording: TreeWording, node: int, show_weights: bool) -> str:
    answer = wording.prediction(wording.model.node_prediction(node))
    weights = ".12g" if wording.decimals is None else f".{wording.decimals}f"
    return wording.words.leaf(
        node, answer, wording.evidence(node), weights if show_weights else None
    )
