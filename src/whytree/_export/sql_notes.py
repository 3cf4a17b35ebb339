"""A row's leaf, its reasons and what is unfamiliar in it, as SQL expressions."""

from collections.abc import Iterator
from math import isnan
from typing import Any, cast

import numpy as np

from whytree._explanation.row_notes import SEPARATOR, Fact, RowNotes, RowText, TreeReasons
from whytree._export.sql_syntax import joined
from whytree._export.sql_tree import TreeWriter


def note_columns(notes: RowNotes, writer: TreeWriter) -> Iterator[str]:
    """One for each of the notes' names. Where there is nothing to say, text is empty."""
    if (intervals := notes.model.intervals) and isinstance(writer, TreeWriter):
        for sign in -1, 1:
            ends = writer.model.tree.value[:, 0] + sign * np.array(intervals.margins)
            yield writer.by_leaf(list(map(writer.number, ends.tolist())).__getitem__)
    elif intervals:
        centre, margin = notes.model.target.expression(writer), writer.number(intervals.margins[0])
        yield from (f"{centre} - {margin}", f"{centre} + {margin}")
    for shares in notes.leaf_survival().T.tolist() if len(notes.times) else ():
        yield writer.by_leaf(list(map(writer.number, shares)).__getitem__)
    if notes.leaf:
        yield writer.by_leaf(str)
    if notes.has_leaf_rate:
        rates = notes.leaf_rates().tolist()
        yield writer.by_leaf(lambda at: "NULL" if isnan(rates[at]) else writer.number(rates[at]))
    if notes.model.learner.is_rule_set:
        yield from cast(Any, writer).fired(notes.n_reasons, notes.say)
    elif notes.n_reasons:
        yield from _reasons(TreeReasons(writer.model, notes.n_reasons, notes.say), writer)
    if notes.unfamiliar:
        yield _unfamiliar(notes.doubts(), writer)


def _reasons(reasons: TreeReasons, writer: TreeWriter) -> Iterator[str]:
    stops = []
    for node, rule in reasons.leading.stops():
        test = joined([writer.cells[each.column].test(each) for each in rule], " AND ") or "1 = 1"
        writer.spend(test)
        stops.append(
            (test, {answer: reasons.at(node, answer) for answer in reasons.answers_at(node)})
        )

    def for_answer(place: int, answer: int | None) -> str:
        whens = [
            f"\n    WHEN {test} THEN {_fact(facts[place], writer)}"
            for test, by_answer in stops
            for own, facts in by_answer.items()
            if answer in (None, own) and place < len(facts)
        ]
        writer.spend(*whens)
        return f"CASE{''.join(whens)}\n    ELSE ''\n  END" if whens else "''"

    for place in range(reasons.most):
        if not writer.model.tree.spreads_blanks:
            yield for_answer(place, None)
            continue
        answers = range(writer.model.target.n_outputs)  # which a spread row's stop does not settle
        whens = [f"\n  WHEN {answer} THEN {for_answer(place, answer)}" for answer in answers]
        yield f"CASE {writer.class_among(list(map(str, answers)))}{''.join(whens)}\n  END"


def _fact(fact: Fact, writer: TreeWriter) -> str:
    whens = [_when(each, each.text, writer) for each in fact.exceptions]
    usual = writer.sql.literal(fact.text)
    return f"CASE {' '.join(whens)} ELSE {usual} END" if whens else usual


def _unfamiliar(doubts: list[RowText], writer: TreeWriter) -> str:
    parts = [f"CASE {_when(each, SEPARATOR + each.text, writer)} ELSE '' END" for each in doubts]
    # CONCAT takes at least two arguments in some databases. SQL Server's cuts its result short
    # unless one of them has a type without a length.
    whole = writer.sql.concatenated([writer.sql.as_text.format("''"), "''", *parts], "\n    ")
    writer.spend(whole)
    return writer.sql.text_from.format(whole, len(SEPARATOR) + 1)


def _when(phrase: RowText, text: str, writer: TreeWriter) -> str:
    tests = map(writer.cells[phrase.column].test, phrase.conditions)
    return f"WHEN {' OR '.join(tests)} THEN {writer.sql.literal(text)}"
