"""`split_scores`: the working behind one node."""

from math import inf, isnan
from typing import Any

import numpy as np
import pandas as pd

from whytree._description.tree_wording import TreeWording
from whytree._estimators.unwrap import tree_model_of
from whytree._model.conditions import Interval, rule_of
from whytree._model.given_rows import rows_given
from whytree._model.limits import StopReason
from whytree._model.node_scores import ColumnScore, Deviation
from whytree._model.split import SPREAD, Split
from whytree._model.widening import with_unused_values
from whytree._split_scores.searched_node import SearchedNode
from whytree._table.categories import looks_like_identifier
from whytree._wording.docstrings import documented
from whytree._wording.formats import shown
from whytree._wording.phrases import Language, Translator

_MOST_VALUES_NAMED = 12


@documented
def split_scores(
    model: Any,
    X: Any,
    y: Any,
    node: int = 0,
    *,
    column: str | int | None = None,
    sample_weight: Any = None,
    exposure: Any = None,
    lang: Language = "en",
) -> pd.DataFrame:
    """Show the calculation at one node: each column's best split, which was chosen, and why.

    The node is searched again by the code that grew it, so pass the training rows.

    Parameters
    ----------
    node : int
        The node's number.
    column : name, position or None
        Give this column's detail instead: a row for each category, or for each candidate threshold.
        For regression, that detail is in squared error whatever the criterion.

    Returns
    -------
    DataFrame
        A row for each column, with its best `split`, any `threshold`, and the `known_share` of the
        node that has a value in it. For classes it has `entropy`, `conditional_entropy`, `gain`,
        `intrinsic_value` and `gain_ratio`, in bits, and `gini`, `gini_index` and `gini_gain`. For
        regression it has `error` and `gain`. A conditional tree and CHAID add `statistic`, `df` and
        the adjusted `p_value`. `chosen` marks the winner, and `note` tells why a column was ruled
        out, or why the node is a leaf.

    Notes
    -----
    In a random, constrained, binned, lookahead or distilled tree, the node's own split need not be
    the best on these rows. The chosen column then shows that split with its gain here, and a note.

    Examples
    --------
    >>> import whytree
    >>> X, y = {"sky": ["sun", "sun", "rain", "rain"], "wind": [1, 9, 1, 9]}, ["a", "a", "b", "b"]
    >>> whytree.split_scores(whytree.ID3Classifier().fit(X, y), X, y)[["gain", "chosen"]]
            gain  chosen
    column
    sky      1.0    True
    wind     0.0   False
    """
    rows = rows_given(fitted := tree_model_of(model), X, y, sample_weight, exposure=exposure)[0]
    fitted = with_unused_values(fitted, rows.X)
    searched = SearchedNode(fitted, fitted.training_sample(*rows), node)
    say = Translator(lang)
    if column is None:
        return scores_table(searched, say)
    index = fitted.schema.position(column)
    detail, own = searched.detail(index), fitted.schema[index]
    if own.is_categorical:
        names = [say("missing") if isnan(c) else own.label(own.decode(c)) for c in detail.index]
        detail.index = pd.Index(names, name=own.name)
    return detail


def scores_table(searched: SearchedNode, say: Translator) -> pd.DataFrame:
    """The node's figures, between each column's split and the notes on it."""
    table = searched.figures().set_axis(pd.Index(searched.model.schema.names, name="column"))
    if searched.scores is None:
        table.insert(0, "split", np.nan)
        return table.assign(note=choice_note(searched, say))
    scores = searched.scores.columns
    table.insert(0, "split", [_split(searched, s.split, say) if s.split else "" for s in scores])
    notes = (_notes(searched, index, score, say) for index, score in enumerate(scores))
    return table.assign(note=[say("; ").join(each) for each in notes])


def without_leaf_note(table: pd.DataFrame, searched: SearchedNode, say: Translator) -> pd.DataFrame:
    """For text that says once why the node is a leaf, and not again for each column."""
    if searched.chosen >= 0:
        return table
    notes = table["note"].str.removeprefix(choice_note(searched, say))
    return table.assign(note=notes.str.removeprefix(say("; ")))


def choice_note(searched: SearchedNode, say: Translator) -> str:
    """Why the node is a leaf, or why its split is not the search's winner; else nothing."""
    scores = searched.scores
    if scores is None:
        return say("leaf: no rows come here")
    if searched.node in searched.model.tree.marks:
        return TreeWording(searched.model, say).by_hand(searched.node) or say("set by hand")
    if searched.chosen >= 0:
        if searched.is_best:
            return ""
        if searched.deviation:
            why = _deviation(searched.deviation, say)
            if searched.leads:
                return say("the highest gain in this table; {why}", why=why)
            return say("not the best here: {why}", why=why)
        return say("not the best on these rows: pruning raised it, or it was grown on others")
    if scores.stop is None and searched.deviation is Deviation.TAUGHT:
        return say("leaf: a split would add too little to the fit to the teacher's predictions")
    if scores.stop is None and searched.deviation:
        return say(
            "leaf: {why}, or its split was pruned away", why=_deviation(searched.deviation, say)
        )
    return {
        None: say("leaf: its split was pruned away"),
        StopReason.PURE: say("leaf: all rows have the same target"),
        StopReason.MAX_DEPTH: say("leaf: max_depth is reached"),
        StopReason.SMALL_NODE: say("leaf: too few rows to split"),
        StopReason.NO_CANDIDATE: say("leaf: no column can be split"),
        StopReason.SMALL_GAIN: say("leaf: no split gains enough"),
        StopReason.NOT_SIGNIFICANT: say("leaf: no column that can be split is significant"),
    }[scores.stop]


def _notes(searched: SearchedNode, index: int, score: ColumnScore, say: Translator) -> list[str]:
    assert searched.scores is not None
    notes = []
    if (searched.chosen < 0 or index == searched.chosen) and (text := choice_note(searched, say)):
        notes.append(text)
    if score.stop_reason is StopReason.ONE_VALUE:
        is_used = any(
            condition.column == index for condition in rule_of(searched.model.tree, searched.node)
        )
        notes.append(say("already used above") if is_used else say("only one value here"))
    elif score.stop_reason is StopReason.MERGED:
        notes.append(say("its values here are merged, as they may differ only by chance"))
    elif score.stop_reason is StopReason.SMALL_BRANCHES:
        notes.append(say("its branches would be too small"))
    elif score.stop_reason is StopReason.NOT_ALLOWED:
        notes.append(say("each split breaks a limit or a constraint"))
    elif score.stop_reason is StopReason.BELOW_MDL_COST:
        notes.append(say("no cut gains more than the MDL cost"))
    elif score.stop_reason is StopReason.BELOW_AVERAGE and searched.scores.average_gain != inf:
        notes.append(say("gain below the average, {gain:.4f}", gain=searched.scores.average_gain))
    if score.mdl_cost:
        notes.append(say("gain is after an MDL cost of {cost:.4f}", cost=score.mdl_cost))
    if score.many_valued:
        notes.append(say("too many values to count in the average gain"))
    return notes


def _split(searched: SearchedNode, split: Split, say: Translator) -> str:
    model, values = searched.model, np.unique(searched.values(split.column))
    column, is_blank = model.schema[split.column], np.isnan(values)
    if not column.is_categorical:
        if split.later_cuts:
            wording = TreeWording(model, say)
            cuts = [wording.threshold(column, cut) for cut in split.cuts if cut < inf]
            text = say("cut at {thresholds}", thresholds=", ".join(cuts))
            return text + f" | {say('missing')}" * (split.cuts[-1] == inf)
        blanks_go_left = bool(is_blank.any()) and split.blank_branch == 0
        first = Interval(split.column, None, split.threshold, blanks_go_left)
        return TreeWording(model, say).condition(first)
    is_private = model.has_private_values(split.column)
    if is_private or looks_like_identifier(len(column.categories), int(model.tree.rows[0])):
        return say("{n:,} values", n=np.count_nonzero(~is_blank))  # and no names
    branches: dict[int, list[str]] = {}
    for code, branch in zip(values.tolist(), split.route(values).tolist(), strict=True):
        if branch != SPREAD:
            text = say("missing") if isnan(code) else shown(column, column.decode(code))
            branches.setdefault(branch, []).append(text)
    return _shortened([_shortened(texts, ", ") for texts in branches.values()], " | ")


def _shortened(texts: list[str], separator: str) -> str:
    extra = ["..."] if len(texts) > _MOST_VALUES_NAMED else []
    return separator.join(texts[:_MOST_VALUES_NAMED] + extra)


def _deviation(deviation: Deviation, say: Translator) -> str:
    return {
        Deviation.RANDOM_DRAW: say("the search was a random draw"),
        Deviation.LEAF_BUDGET: say("max_leaf_nodes went to better splits"),
        Deviation.CONSTRAINTS: say("constraints above ruled out better splits"),
        Deviation.BINS: say("only cuts between bins were tried"),
        Deviation.HALVED: say("after many splits without gain, nodes are halved"),
        Deviation.NOT_WORTH_A_LEAF: say("the search found no split worth another leaf"),
        Deviation.FEWER_ERRORS: say("it makes fewer errors"),
        Deviation.FOR_LATER_SPLITS: say("it was chosen for the splits that follow it"),
        Deviation.TAUGHT: say(
            "splits are chosen to follow the teacher's predictions, not these rows"
        ),
    }[deviation]
