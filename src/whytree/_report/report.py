"""`report`: one offline HTML file that a reviewer can read or print unaided."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from whytree._description.rule_list import rule_section, training_table
from whytree._editing.history import words_of
from whytree._estimators.unwrap import model_of
from whytree._evaluation.permutation import permutation_importances
from whytree._evaluation.score_tables import confusion_table
from whytree._evaluation.stability import stability_section
from whytree._export.sql import export_sql
from whytree._files.atomic import check_writable, replacing
from whytree._model.given_rows import for_other_rows, rows_given
from whytree._model.model import is_rule_set
from whytree._pages.node_detail import NodeDetails
from whytree._pages.templates import render_page
from whytree._pages.tree_data import TreeData
from whytree._pictures.cards import Card, CardMaker
from whytree._pictures.poster import heading_of
from whytree._report import charts
from whytree._report.review import Review
from whytree._report.rule_table import RuleTable
from whytree._report.settings import settings_of
from whytree._report.size_chart import size_chart
from whytree._report.summary import summary_of_review, warnings_of
from whytree._runtime.progress import report_progress
from whytree._wording.findings import WhytreeError
from whytree._wording.formats import fine_figure, printable
from whytree._wording.phrases import Language, Translator
from whytree._wording.sections import Section

# These keep the file small, and quick to make and to print, however large the tree is.
_MOST_LEAVES, _MOST_LEVELS, _MOST_SQL, _MOST_COLUMNS = 500, 60, 300_000, 30
_MOST_SEARCHES, _FEWEST_WORKINGS = 40_000, 60  # a search is of one column at one node
_MOST_PRINTED_ROWS, _MOST_SHEETS = 100, 10
_MOST_VALUES, _TREE_WIDTH = 12, 1400


def report(
    model: Any,
    X: Any,
    y: Any,
    path: str | os.PathLike[str],
    X_test: Any = None,
    y_test: Any = None,
    *,
    positive: Any = None,
    sample_weight: Any = None,
    frequency: bool = False,
    groups: Any = None,
    sample_weight_test: Any = None,
    groups_test: Any = None,
    time: Any = None,
    exposure: Any = None,
    exposure_test: Any = None,
    lang: Language = "en",
) -> None:
    """Write a review of the model, given its training rows and, ideally, held-out ones.

    The file holds counts and figures, but no rows.
    Rates are of the `positive` class, as in `draw`. `sample_weight`, `frequency` and `groups` tell
    how X was sampled, as for `evaluate`. One that names a column holds for `X_test` too; or else
    pass `sample_weight_test` and `groups_test`. The same goes for `exposure`. `time` is that of the
    scored rows.
    """
    check_writable(Path(path))
    if (X_test is None) != (y_test is None):
        raise WhytreeError("needs_rows", "Pass both X_test and y_test, or neither.")
    fitted, test = model_of(model), None
    own_time = time if X_test is None else for_other_rows(time, None)
    rows = rows_given(
        fitted, X, y, sample_weight, frequency, groups, time=own_time, exposure=exposure
    )[0]
    if X_test is not None:
        weights = for_other_rows(sample_weight, sample_weight_test)
        if weights is None and sample_weight is not None:
            fitted.refuse_if_weighted("sample_weight_test")
        design = weights, frequency and weights is not None, for_other_rows(groups, groups_test)
        exposure = for_other_rows(exposure, exposure_test)
        test = rows_given(fitted, X_test, y_test, *design, time=time, exposure=exposure)[0]
    write_report(Review(model, rows, test, positive, Translator(lang)), path)


def write_report(
    review: Review, path: str | os.PathLike[str], notes: Sequence[str] = (), command: str = ""
) -> None:
    """`notes` are more warnings, and `command` is the one that made the model."""
    with replacing(path) as stream:
        stream.write(report_page(review, notes, command).encode())


def report_page(review: Review, notes: Sequence[str] = (), command: str = "") -> str:
    model, say = review.model, review.say
    grave, lesser = warnings_of(review)
    return render_page(
        "report.html",
        say,
        target=printable(model.target.name),
        warnings=list(dict.fromkeys([*grave, *lesser, *notes])),
        is_grave=bool(grave),
        summary=summary_of_review(review),
        scores=review.evaluation._section("scores"),
        is_tree=review.is_tree,
        **_of_one_tree(review) if review.is_tree else {"data": None},
        most_listed=_MOST_LEAVES,
        most_printed=_MOST_PRINTED_ROWS,
        evidence=_evidence(review),
        confusion=confusion_table(review.results, model, say),
        error_chart=charts.error_chart(review),
        **_importances(review),
        settings=settings_of(review),
        command=command,
    )


def _of_one_tree(review: Review) -> dict[str, Any]:
    return _tree(review) | {
        "edits": [words_of(entry, review.say) for entry in review.model.history],
        "rules": RuleTable(review, _MOST_LEAVES),
        "size_chart": size_chart(review),
        "stability": stability_section(review.wording, review.train),
        "sql": _sql(review),
    }


def _tree(review: Review) -> dict[str, Any]:
    tree = review.model.tree
    say = review.say
    maker = CardMaker(review.wording, review.colouring, _MOST_VALUES)
    cards = maker.cards(0, min(tree.readable_depth(_MOST_LEAVES), _MOST_LEVELS))
    drawn, rules = TreeData(cards), {card.node: card.rule for card in cards}
    sheets, n_printed = drawn.for_paper(_MOST_SHEETS)
    titles = [
        say("Part {n}: {rule}", n=number, rule=rules[sheet["top"]]) if len(sheets) > 1 else ""
        for number, sheet in enumerate(sheets, 1)
    ]
    shown_as = np.arange(len(tree))  # a node that has no card is shown by the nearest one above
    for node in np.setdiff1d(shown_as, list(rules)).tolist():
        shown_as[node] = shown_as[tree.parent[node]]
    linked = {*review.rules.nlargest(_MOST_LEAVES, "rows").index}
    linked |= {flagged.node for flagged in summary_of_review(review).flagged}
    data = {
        "tree": drawn.for_screen(_TREE_WIDTH),
        "details": _details(review, maker, cards),
        "shownAs": {int(node): int(shown_as[node]) for node in linked if node not in rules},
        "legend": review.colouring.legend(say),
        "sheets": sheets,
        "mostPrinted": _MOST_PRINTED_ROWS,
    }
    return {
        "data": data,
        "tree_notes": heading_of(maker, cards).notes,
        "sheet_titles": titles,
        "n_unprinted_leaves": max(0, tree.n_leaves - n_printed),
    }


def _details(review: Review, maker: CardMaker, cards: list[Card]) -> dict[int, Any]:
    tree, details = review.model.tree, NodeDetails(maker, review.train)
    nodes = sorted((card.node for card in cards), key=lambda n: (tree.is_leaf[n], -tree.rows[n]))
    n_worked = min(len(nodes), max(_FEWEST_WORKINGS, _MOST_SEARCHES // len(review.model.schema)))
    found = {}
    for done, node in enumerate(nodes[:n_worked]):
        found[node] = details.working(node)
        report_progress(done / n_worked)
    for node in nodes[n_worked:]:
        found[node] = details.facts(node)
        found[node]["notes"].append(
            review.say("With so many columns, the working is given for the larger nodes only.")
        )
    return found


def _evidence(review: Review) -> list[tuple[Section, charts.Drawn | None]]:
    """The rules are left out of the gains, as they stand just above."""
    found: list[tuple[Section, charts.Drawn | None]] = []
    for section in review.evaluation._sections:
        if section.name == "gains":
            found.append(
                (replace(section, table=section.table.drop(columns="rule", errors="ignore")), None)
            )
        elif section.name in ("periods", "horizons", "rule_periods"):
            found.insert(0, (section, None))
        elif section.name == "calibration":
            found.append(
                (
                    section,
                    charts.calibration_chart(review) if "rate" in section.table else None,
                )
            )
    if is_rule_set(model := review.model):  # resampling tests other lists than this one
        table = review.evaluation.rules
        table = table if len(table.columns) else training_table(model, review.say)
        found.insert(0, (rule_section(model, table, review.say), None))
    return found


def _importances(review: Review) -> dict[str, Any]:
    by_impurity = review.model.importances()
    by_shuffling = permutation_importances(review.model, review.scored)
    ranked = np.argsort(-by_impurity, kind="stable")[: np.count_nonzero(by_impurity)].tolist()
    listed = [
        {
            "name": printable(review.model.schema[at].name),
            "figures": [
                (fine_figure(each[at]), max(each[at], 0) / max(each.max(), 1e-12))
                for each in (by_impurity, by_shuffling.round(12))
            ],
        }
        for at in ranked[:_MOST_COLUMNS]
    ]
    return {"importances": listed, "n_unlisted_columns": len(ranked) - len(listed)}


def _sql(review: Review) -> str:
    try:
        sql = export_sql(review.model) if review.model.tree.n_leaves <= 4 * _MOST_LEAVES else ""
    except WhytreeError as refusal:
        return f"-- {refusal.text(review.say.lang)}"
    return sql if len(sql) <= _MOST_SQL else ""
