"""`report`: one offline HTML file that a reviewer can read or print unaided."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from whytree._description.bins import bins_result
from whytree._description.rule_list import rule_section, training_table
from whytree._editing.history import words_of
from whytree._estimators.unwrap import is_binner, model_of
from whytree._evaluation.permutation import permutation_importances
from whytree._evaluation.score_tables import confusion_table
from whytree._evaluation.stability import stability_section
from whytree._export.sql import export_sql
from whytree._files.atomic import replacing
from whytree._model.given_rows import for_other_rows, rows_given
from whytree._model.model import is_rule_set
from whytree._pages.templates import render_page
from whytree._report import charts
from whytree._report.bins import bins_page
from whytree._report.drawn_tree import MOST_RULES, drawn_tree
from whytree._report.path import check_report_path
from whytree._report.review import Review
from whytree._report.rule_table import RuleTable
from whytree._report.settings import settings_of
from whytree._report.size_chart import size_chart
from whytree._report.summary import Summary, summary_of_review, warnings_of
from whytree._wording.docstrings import documented
from whytree._wording.findings import WhytreeError
from whytree._wording.formats import fine_figure, printable
from whytree._wording.phrases import Language, Translator
from whytree._wording.sections import Section

# These keep the file small, and quick to make and to print, however large the tree is.
_MOST_SQL, _MOST_COLUMNS, _MOST_PRINTED_ROWS = 300_000, 30, 100


@documented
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
    """Write a review of a model as one HTML file, which works offline and prints.

    It holds counts and figures, but no rows. It does show category names and thresholds. Where
    `sample_weight`, `groups` or `exposure` names a column, that holds for `X_test` too.

    Parameters
    ----------
    model : estimator
        A fitted model, or a `TreeBinner`, whose report is of the bins that it holds.
    X : table
        The training rows.
    y : array-like
        Their target.
    path : str or path
        The file, whose name ends in .html. For a PDF, print the page from a browser.
    X_test : table or None
        Held-out rows. Without them, the scores flatter the model and the rules have no verdicts.
    y_test : array-like or None
        Their target.
    sample_weight_test : column name, array-like, 1 or None
        Their weights.
    groups_test : column name, array-like or None
        Their groups.
    exposure_test : column name, array-like or None
        Their exposures.
    time : column name, array-like or None
        The date or period of each scored row.

    Returns
    -------
    None

    Examples
    --------
    >>> import whytree
    >>> X, y = {"x": [1, 2, 8, 9]}, ["ok", "ok", "ill", "ill"]
    >>> whytree.report(whytree.DecisionTreeClassifier().fit(X, y), X, y, "review.html")
    """
    check_report_path(Path(path))
    if (X_test is None) != (y_test is None):
        raise WhytreeError("needs_rows", "Pass both X_test and y_test, or neither.")
    if is_binner(model):
        if X_test is not None:
            raise WhytreeError(
                "bins_have_own_test", "Bins keep their own held-out figures. Pass no X_test."
            )
        bins = bins_result(model._fitted(), str(getattr(y, "name", None) or "y"), Translator(lang))
        write_page(bins_page(bins, Translator(lang)), path)
        return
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
    write_page(report_page(review, notes, command), path)


def write_page(page: str, path: str | os.PathLike[str]) -> None:
    check_report_path(Path(path))
    with replacing(path) as stream:
        stream.write(page.encode())


def report_page(review: Review, notes: Sequence[str] = (), command: str = "") -> str:
    model, say = review.model, review.say
    grave, lesser = warnings_of(review)
    summary = summary_of_review(review)
    return render_page(
        "report.html",
        say,
        target=printable(model.target.name),
        warnings=list(dict.fromkeys([*grave, *lesser, *notes])),
        is_grave=bool(grave),
        summary=summary,
        scores=review.evaluation._section("scores"),
        is_tree=review.is_tree,
        **_of_one_tree(review, summary) if review.is_tree else {"data": None},
        most_listed=MOST_RULES,
        most_printed=_MOST_PRINTED_ROWS,
        evidence=_evidence(review),
        confusion=confusion_table(review.results, model, say),
        is_weighted=review.predictions.weighting.weights is not None,
        error_chart=charts.error_chart(review),
        **_importances(review),
        sql=_sql(review),
        settings=settings_of(review),
        command=command,
    )


def _of_one_tree(review: Review, summary: Summary) -> dict[str, Any]:
    rules = RuleTable(review, MOST_RULES)
    flagged = [each.node for each in summary.flagged]
    return drawn_tree(review, [*flagged, *rules.nodes]) | {
        "edits": [words_of(entry, review.say) for entry in review.model.history],
        "rules": rules,
        "size_chart": size_chart(review),
        "stability": stability_section(review.wording, review.train),
    }


def _evidence(review: Review) -> list[tuple[Section, charts.Drawn | None]]:
    """The rules are left out of the gains, as they stand just above."""
    found: list[tuple[Section, charts.Drawn | None]] = []
    for section in review.evaluation._sections:
        if section.name == "gains":
            found.append((_gains_of_reached_leaves(section, review.say), None))
        elif section.name == "horizons":
            found.insert(0, (section, charts.survival_chart(review)))
        elif section.name in ("periods", "rule_periods"):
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
        section = rule_section(model, table, review.say)
        first = {name: section.shown[name] for name in ("number", "rule")}
        found.insert(0, (replace(section, shown=first | dict(section.shown)), None))
    return found


def _gains_of_reached_leaves(section: Section, say: Translator) -> Section:
    table, notes = section.table.drop(columns="rule", errors="ignore"), [*section.notes]
    if n_empty := int((table["rows"] == 0).sum()):
        notes.append(
            say(
                "{n:,} {n:leaf/leaves} that none of these rows reached {n:is/are} left out.",
                n=n_empty,
            )
        )
    return replace(section, table=table[table["rows"] > 0], notes=notes)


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


def _sql(review: Review) -> str | None:
    """None for an ensemble, and empty where it is too long."""
    if not (review.is_tree or is_rule_set(review.model)):
        return None
    n_leaves = sum(tree.n_leaves for tree in review.model.all_trees)
    try:
        sql = export_sql(review.model) if n_leaves <= 4 * MOST_RULES else ""
    except WhytreeError as refusal:
        return f"-- {refusal.text(review.say.lang)}"
    return sql if len(sql) <= _MOST_SQL else ""
