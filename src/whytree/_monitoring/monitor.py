"""`monitor`: whether new rows are still like those that a model learnt from."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from whytree._description.tree_wording import TreeWording
from whytree._estimators.unwrap import model_of
from whytree._model.conditions import leaf_rules
from whytree._model.given_rows import for_other_rows, rows_given
from whytree._model.model import Model
from whytree._model.profile import profiles_of
from whytree._model.tree_model import TreeModel
from whytree._monitoring import drift
from whytree._runtime.arrays import Array
from whytree._table.frames import Table
from whytree._table.identity import UNSEEN, plain
from whytree._table.values import factorize
from whytree._wording.docstrings import documented
from whytree._wording.findings import WhytreeError
from whytree._wording.formats import class_name, figure, percent, printable, shown
from whytree._wording.phrases import Language, Translator
from whytree._wording.sections import (
    COUNT,
    SCORE,
    SHARE,
    WORDS,
    Section,
    SectionedResult,
    keeping_findings,
)

_MOST_NEW_NAMED, _MOST_ROWS_SEARCHED = 5, 10_000
_BLANKS_MOVED = 0.05  # as a share of all rows


@dataclass(frozen=True, repr=False, eq=False)
class Monitoring(SectionedResult):
    """What `monitor` returns. It prints as text, and shows itself in a notebook.

    Attributes
    ----------
    psi : float
        The population stability index over the leaves.
    verdict : str
        What that index means: stable, a moderate or large shift, or too few rows.
    leaves : DataFrame
        Each leaf's `reference_share` and `share`, its part of `psi`, and its `rule`.
    columns : DataFrame
        For each column in use: `psi`, `verdict`, the missing shares `reference_blanks` and
        `blanks`, the share that is `unfamiliar`, and the commonest `new_categories`.
    predictions : DataFrame
        The share that is given each class, or the mean prediction: `reference` and `now`.
    findings : list of Finding
        What was also raised as warnings.

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.DecisionTreeClassifier().fit({"x": [1, 9] * 50}, ["ok", "ill"] * 50)
    >>> whytree.monitor(tree, {"x": [1] * 90 + [9] * 10}).leaves["share"].tolist()
    [0.9, 0.1]
    """

    psi: float
    verdict: str
    leaves: pd.DataFrame
    columns: pd.DataFrame
    predictions: pd.DataFrame


@documented
@keeping_findings
def monitor(
    model: Any,
    X: Any,
    reference: Any = None,
    *,
    sample_weight: Any = None,
    frequency: bool = False,
    groups: Any = None,
    sample_weight_reference: Any = None,
    groups_reference: Any = None,
    lang: Language = "en",
) -> Monitoring:
    """Check whether new rows are still like those that a model learnt from. No target is needed.

    Parameters
    ----------
    reference : table or None
        The rows to compare with. By default, the model's profile of its training rows is used. A
        model from a cluster, a sparse matrix, scikit-learn or a file of version 3 or older has
        none.
    sample_weight : column name, array-like or None
        The weights of X. New rows are seldom sampled, so they need none even if training had them.
    sample_weight_reference : column name, array-like, 1 or None
        The weights of `reference`.
    groups_reference : column name, array-like or None
        Its groups.

    Returns
    -------
    Monitoring
        The stability index, by leaf and by column.

    Notes
    -----
    A profile has the counts in about ten bins between rounded edges, and a common value has a bin
    to itself. In a column of over 12 categories, those with under 5 rows share a bin with unseen
    ones.

    An ensemble gets the median index of the top three levels of its first ten trees. Its reference
    share of flags is that of the rows which `decide` was given, or which `fit` held out. Without
    those or a `reference`, it is not known.

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.DecisionTreeClassifier().fit({"x": [1, 9] * 50}, ["ok", "ill"] * 50)
    >>> whytree.monitor(tree, {"x": [1] * 90 + [9] * 10}).verdict
    'large shift'
    """
    fitted, say, earlier = model_of(model), Translator(lang), None
    rows = rows_given(fitted, X, None, sample_weight, frequency, groups, needs_weights=False)[0]
    table, profiles = fitted.table(rows.X), fitted.profiles
    matrix = (sample := fitted.unlabelled_sample(table, rows.design)).matrix
    if reference is not None:
        weights, old_groups = (
            for_other_rows(sample_weight, sample_weight_reference),
            for_other_rows(groups, groups_reference),
        )
        is_counted = frequency and weights is not None
        old = rows_given(fitted, reference, None, weights, is_counted, old_groups)[0]
        profiles = profiles_of(
            earlier := fitted.unlabelled_sample(old.X, old.design), fitted.is_used
        )
    elif not fitted.has_profiles:
        raise WhytreeError(
            "needs_reference",
            "This model does not hold a summary of its training rows, as it comes from an older "
            "whytree, a cluster, a sparse table or scikit-learn. Pass those rows as reference, or "
            "--reference FILE.",
        )
    found, words = drift.Drift(fitted, sample, earlier), verdict_words(say)
    leaves, psi, verdict = found.leaves()
    if isinstance(fitted, TreeModel):
        wording, rules = TreeWording(fitted, say), dict(leaf_rules(fitted.tree))
        leaves["rule"] = [wording.rule(rules[leaf]) for leaf in leaves.index]
    columns, predictions = found.columns(profiles), found.predictions()
    columns["new_categories"] = _new_categories(fitted, table, matrix, columns["unfamiliar"])
    notes = [
        say(
            "The stability index (PSI) over the leaves is {psi}: {verdict}.",
            psi=figure(psi),
            verdict=words[verdict],
        ),
        *_flag_notes(fitted, predictions, say),
        *_column_notes(columns, say),
    ]
    columns["verdict"] = [words[code] for code in columns["verdict"]]
    if earlier is None:
        title = say("{n:,} {n:row/rows} against the training rows", n=len(matrix))
    else:
        title = say(
            "{n:,} {n:row/rows} against {other:,} of the reference",
            n=len(matrix),
            other=len(earlier.matrix),
        )
    sections = [
        Section("summary", title, notes),
        *_tables(fitted, leaves, columns, predictions, say),
    ]
    return Monitoring(sections, psi, words[verdict], leaves, columns, predictions)


def verdict_words(say: Translator) -> dict[int, str]:
    return {
        drift.STABLE: say("stable"),
        drift.MODERATE: say("moderate shift"),
        drift.LARGE: say("large shift"),
        drift.TOO_FEW: say("too few rows"),
    }


def _new_categories(model: Model, table: Table, matrix: Array, shares: pd.Series) -> list[str]:
    """For each column in use, the commonest of its values that training lacked."""
    frame, texts = pd.DataFrame(table, copy=False), []
    for at, share in zip(np.flatnonzero(model.is_used).tolist(), shares, strict=True):
        column, named = model.schema[at], []
        if share and column.is_categorical:
            rows = np.flatnonzero(matrix[:, at] == UNSEEN)
            rows = rows[:: -(-len(rows) // _MOST_ROWS_SEARCHED)]
            positions, values = factorize(frame.iloc[rows, at])
            counts = np.bincount(positions)
            order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
            named = [shown(column, plain(values[each])) for each in order[:_MOST_NEW_NAMED]]
            named += ["..."] * (len(order) > _MOST_NEW_NAMED)
        texts.append(", ".join(named))
    return texts


def _flag_notes(model: Model, predictions: pd.DataFrame, say: Translator) -> list[str]:
    if (cut := model.target.cut_off) is None:
        return []
    before, now = predictions.iloc[cut.positive]
    fields = {"now": percent(now), "label": class_name(model.target, cut.positive)}
    if np.isnan(before):
        return [say("{now} of the rows are flagged as {label}.", **fields)]
    return [
        say(
            "{now} of the rows are flagged as {label}, against {before} before.",
            before=percent(before),
            **fields,
        )
    ]


def _column_notes(columns: pd.DataFrame, say: Translator) -> list[str]:
    notes = []
    shifted = columns[columns["verdict"].isin([drift.MODERATE, drift.LARGE])]
    if len(shifted):
        names = shifted.sort_values("psi", ascending=False, kind="stable").index
        notes.append(say("These columns have shifted: {names}.", names=say(", ").join(names)))
    for column in columns.itertuples():
        name = printable(column.Index)
        if column.new_categories:
            notes.append(
                say(
                    "{name} has new categories in {share} of the rows: {values}.",
                    name=name,
                    share=percent(column.unfamiliar),
                    values=column.new_categories,
                )
            )
        before, now = column.reference_blanks, column.blanks
        if abs(now - before) >= _BLANKS_MOVED or now > before == 0:
            notes.append(
                say(
                    "{name} is missing in {now} of the rows, against {before} before.",
                    name=name,
                    now=percent(now),
                    before=percent(before),
                )
            )
    return notes


def _tables(
    model: Model,
    leaves: pd.DataFrame,
    columns: pd.DataFrame,
    predictions: pd.DataFrame,
    say: Translator,
) -> list[Section]:
    level = model.words(say).level
    shown = {
        "node": (say("node"), COUNT._replace(text=str)),
        "column": (say("column"), WORDS),
        "prediction": (say("prediction"), WORDS),
        "reference": (say("before"), level),
        "now": (say("now"), level),
        "reference_share": (say("before"), SHARE),
        "share": (say("now"), SHARE),
        "rows": (say("rows"), COUNT),
        "psi": ("PSI", SCORE),
        "verdict": (say("verdict"), WORDS),
        "reference_blanks": (say("missing before"), SHARE),
        "blanks": (say("missing now"), SHARE),
        "unfamiliar": (say("unseen or far out"), SHARE),
        "rule": (say("rule"), WORDS),
    }
    scale = say("A PSI under 0.1 is stable, and one of 0.25 or more is a large shift.")
    by_shift = {"by": "psi", "ascending": False, "kind": "stable"}
    sections = [
        Section("columns", say("Columns"), [scale], columns.sort_values(**by_shift), shown),
        Section("predictions", say("Predictions"), [], predictions, shown),
    ]
    if isinstance(model, TreeModel):
        sections.append(Section("leaves", say("Leaves"), [], leaves.sort_values(**by_shift), shown))
    return sections
