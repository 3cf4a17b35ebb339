"""The tree as the nested dict that tutorials print."""

from collections.abc import Sequence
from math import inf
from typing import Any

from whytree._description.tree_wording import TreeWording
from whytree._estimators.unwrap import tree_model_of
from whytree._model.conditions import Interval, WalkedNode, walk
from whytree._model.labels import renamed
from whytree._wording.docstrings import documented
from whytree._wording.formats import shown
from whytree._wording.phrases import Language, Translator


@documented
def export_dict(
    model: Any, *, lang: Language = "en", feature_names: Sequence[str] | None = None
) -> Any:
    """Give a tree as nested dicts, as tutorials print it.

    Returns
    -------
    dict or label
        `{column: {value: subtree or label}}`, or just the label for a tree of one leaf. A cut has
        the keys "<=t" and ">t", a band ">s, <=t", and a subset of categories "{a, b}".

    Examples
    --------
    >>> import whytree
    >>> whytree.export_dict(whytree.DecisionTreeClassifier().fit({"x": [1, 9]}, ["ok", "ill"]))
    {'x': {'<=5': 'ok', '>5': 'ill'}}
    """
    fitted = renamed(tree_model_of(model), feature_names, None)
    tree, wording = fitted.tree, TreeWording(fitted, Translator(lang))
    built: dict[int, Any] = {}
    branches_of: dict[int, dict[Any, Any]] = {}
    for walked in walk(tree):
        if tree.is_leaf[walked.node]:
            built[walked.node] = fitted.target.label(fitted.node_prediction(walked.node))
        else:
            name = fitted.schema[tree.feature[walked.node]].name
            built[walked.node] = {name: branches_of.setdefault(walked.node, {})}
        for key in _keys(wording, walked):
            branches_of[tree.parent[walked.node]][key] = built[walked.node]
    return built[0]


def _keys(wording: TreeWording, walked: WalkedNode) -> list[Any]:
    if walked.condition is None:
        return []
    model, say, condition = wording.model, wording.say, walked.condition
    column, merged = model.schema[condition.column], walked.rule[condition.column]
    takes_blanks = column.has_blanks and merged.blank == 1
    if isinstance(condition, Interval):
        if condition.admits_none or condition.admits_all:
            return [say("missing") if condition.admits_none else say("not missing")]
        if condition.low is None:
            key = f"<={wording.threshold(column, condition.high)}"
        else:
            key = f">{wording.threshold(column, condition.low)}"
            key += (
                f", <={wording.threshold(column, condition.high)}" if condition.high < inf else ""
            )
        key += wording.labels_within(column, condition)
    else:
        assert not isinstance(merged, Interval)
        values = [column.categories[code] for code in wording.reaching(merged)]
        if model.learner.is_multiway or (len(values) == 1 and not takes_blanks):
            return [column.label(value) for value in values]
        key = "{" + ", ".join(shown(column, value) for value in values) + "}"
        if not values:
            return ["{" + say("missing") + "}"]
    return [key + say(" or missing") if takes_blanks else key]
