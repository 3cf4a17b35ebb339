"""What `fit` returns, and how that prints."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from html import escape
from typing import Any

import whytree
from whytree._description import overview
from whytree._description.tree_text import export_text
from whytree._description.tree_wording import TreeWording
from whytree._editing.history import words_of
from whytree._estimators.unwrap import model_of, tree_model_of
from whytree._evaluation.evaluate import Evaluation
from whytree._evaluation.score_tables import confusion_table, scores_section
from whytree._evaluation.stability import stability_section
from whytree._fit.choice_text import choice_as_data, choice_text, teaching_text
from whytree._fit.settings import FitSettings
from whytree._fit.training import ScoredModel
from whytree._model.design import ROLES
from whytree._model.tree_model import TreeModel
from whytree._rules.flagged import flagged_rules
from whytree._runtime.arrays import Array
from whytree._runtime.progress import stage
from whytree._split_scores.steps import steps_as_data, steps_text
from whytree._wording.docstrings import documented
from whytree._wording.findings import (
    Finding,
    WhytreeError,
    as_note,
    collect_findings,
    findings_as_data,
)
from whytree._wording.formats import as_plain_data, class_name, printable
from whytree._wording.phrases import Translator
from whytree._wording.sections import Section, for_notebook
from whytree._wording.tables import lined_up, paragraphs

_MOST_FLAGGED_SHOWN = 12


@documented
@dataclass(frozen=True, repr=False, eq=False)
class FitResult:
    """What `fit` returns: a model with its evidence. It prints as the command `whytree fit` does.

    In a notebook it also draws the tree. Any function that takes a model takes it. It holds the
    table's rows, so share its `model` and not the result.

    Attributes
    ----------
    model : estimator
        Fitted on the rows that were not held out.
    evaluation : Evaluation or None
        Of the held-out rows, or by resampling, or else of the training rows. A cluster makes none.
    findings : list of Finding
        The command's notes. They are not also raised as warnings.
    test_index : ndarray of int
        The positions of the held-out rows in the table as read. It is empty with resampling, and
        with `test`. With a `count`, a line comes once for each of its held-out rows.

    Examples
    --------
    >>> import whytree
    >>> table = {"sky": ["sun", "rain"] * 50, "plan": ["go", "stay"] * 50}
    >>> result = whytree.fit(table, max_depth=1)
    >>> result.to_dict()["leaves"]
    2
    """

    model: Any
    evaluation: Evaluation | None
    findings: list[Finding]
    test_index: Array
    _scored: ScoredModel
    _settings: FitSettings
    _command: str  # that made it, if any

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file.

        Returns
        -------
        None
        """
        whytree.save(self.model, path)

    def draw(self, path: str | os.PathLike[str] | None = None, **options: Any) -> Any:
        """Draw the tree.

        Parameters
        ----------
        path : str, path or None
            A file to write.
        **options : dict
            The other arguments of `whytree.draw`.

        Returns
        -------
        Picture
        """
        usual = {"lang": self._settings.lang, **vars(self._settings.printing)}
        return whytree.draw(self.model, path, **usual | options)

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write the review, as one HTML file.

        Returns
        -------
        None
        """
        from whytree._report.report import write_report  # which most fits never load
        from whytree._report.review import Review

        model_of(self.model)  # which refuses several targets
        if self.evaluation is None:
            raise WhytreeError(
                "report_needs_rows", "A report needs the rows, which stayed on the cluster."
            )
        trained, say = self._scored.trained, self._say
        notes = [each.text(say.lang) for each in self.findings]
        test, resampled = self._scored.held_out, self._scored.resampled
        with stage(say("Writing the report")), collect_findings():  # which the page has
            review = Review(trained.model, trained.rows, test, None, say, resampled)
            review.search = trained.search
            write_report(review, path, notes, self._command)

    def to_dict(self) -> dict[str, Any]:
        """Give what `whytree fit --json` prints.

        Returns
        -------
        dict
        """
        scored, trained, say = self._scored, self._scored.trained, self._say
        model, evaluation = trained.model, self.evaluation
        results = {
            "task": model.target.task,
            "target": model.target.name,
            "event": model.target.event and model.target.event.name,
            "estimator": model.learner.name,
            "parameters": model.learner.arguments,
            "columns": {column.name: column.kind for column in model.schema},
            "left_out": scored.left_out,
            "design": {role: getattr(model.design.columns, role) for role in ROLES},
            **choice_as_data(scored),
            **overview.size_of(model),
            "tree": export_text(model, lang=say.lang) if isinstance(model, TreeModel) else None,
            "importances": dict(zip(model.schema.names, model.importances(), strict=True)),
            **scored.scores,
            "decision": evaluation._decision if evaluation and model.target.cut_off else None,
            "horizons": _records(evaluation.horizons if evaluation else None),
            "periods": _records(evaluation.periods if evaluation else None),
            "rules": _records(self._rules),
            "stability": _records(self._stability and self._stability.table),
        }
        if self._settings.steps:
            results["steps"] = self._working(steps_as_data)
        return as_plain_data(results | findings_as_data(self.findings, say.lang))

    def __repr__(self) -> str:
        notes = "\n".join(as_note(each, self._say) for each in self.findings)
        return paragraphs(notes, self._text())

    def _repr_html_(self) -> str:
        notes = "".join(f"<p>{escape(as_note(each, self._say))}</p>" for each in self.findings)
        is_tree = isinstance(self._scored.trained.model, TreeModel)
        picture = self.draw()._repr_svg_() if is_tree else ""
        return for_notebook(f"{notes}{picture}<pre>{escape(self._text())}</pre>")

    @property
    def _say(self) -> Translator:
        return Translator(self._settings.lang)

    @property
    def _rules(self) -> Any:
        """Of a rule set."""
        if not self._scored.trained.model.learner.is_rule_set:
            return None
        tested = self._scored.held_out and self.evaluation
        return tested.rules if tested else whytree.rules(self.model, lang=self._settings.lang)

    @cached_property
    def _stability(self) -> Section | None:
        """For one tree of a small table."""
        scored, model = self._scored, self._scored.trained.model
        if not (scored.is_small or scored.resampled) or not isinstance(model, TreeModel):
            return None
        if model.target.is_several:
            return None
        with collect_findings():
            sample = model.training_sample(*scored.trained.rows).for_many_fits()
            section = stability_section(TreeWording(model, self._say), sample)
        return None if section.table.empty else section

    def _working(self, write: Callable[..., Any]) -> Any:
        trained = self._scored.trained
        with collect_findings():  # as the fit has made them all
            return write(tree_model_of(trained.model), trained.rows, self._say)

    def _text(self) -> str:
        scored, say, saved = self._scored, self._say, self._settings.save
        model = scored.trained.model
        rows = say(
            "Rows: {n:,}, of which {train:,} grew the tree",
            n=scored.n_rows,
            train=scored.scores["train_rows"],
        )
        if n_calibrating := scored.trained.n_calibrating:
            rows += say(", and {n:,} set its intervals", n=n_calibrating)
        return paragraphs(
            f"{model.words(say).task()}\n{rows}",
            overview.columns_text(model, scored.n_blanks, say),
            choice_text(scored.trained, say),
            "\n".join(printable(words_of(entry, say)) for entry in getattr(model, "history", ())),
            self._working(steps_text) if self._settings.steps else "",
            overview.trees_text(model, None, say),
            overview.importances_text(model, say),
            str(self._stability or ""),
            *(
                f"{printable(part.trained.model.target.name)}: " * model.target.is_several
                + _scores_text(part, say)
                for part in scored.parts
            ),
            *_further_sections(scored),
            teaching_text(scored.teaching, say),
            _decision_text(scored, say),
            say("Saved the model that was scored to {path}", path=saved) if saved else "",
        )


def _scores_text(scored: ScoredModel, say: Translator) -> str:
    model, n_rows = scored.trained.model, scored.scores["test_rows"]
    title = say("Scores on {n:,} held-out {n:row/rows}", n=n_rows)
    if not n_rows:
        title = say("Scores on the training rows, as none were held out. New rows will do worse.")
    positive = model.positive_class() if scored.evaluation else None
    section = scores_section(scored.score_table, model, positive, n_rows, say)
    if scored.evaluation:  # which also tells of the design
        section = scored.evaluation._section("scores")
    if positive is not None:
        named = say("The positive class is {label}.", label=class_name(model.target, positive))
        section = replace(section, notes=[named, *section.notes])
    scores = str(section if scored.resampled else replace(section, title=title))
    if not (confusion := confusion_table(scored.scores, model, say)):
        return scores
    return f"{scores}\n\n{confusion.title}\n" + lined_up(confusion.cells, confusion.align)


def _further_sections(scored: ScoredModel) -> list[str]:
    names = ["horizons", "periods", *["rules", "rule_periods"] * bool(scored.held_out)]
    names += ["gains"] * bool(scored.trained.model.design.columns.amount)
    sections = scored.evaluation._sections if scored.evaluation else []
    return [str(each) for each in sections if each.name in names]


def _records(table: Any) -> list[Any] | None:
    return None if table is None or table.empty else table.reset_index().to_dict("records")


def _decision_text(scored: ScoredModel, say: Translator) -> str:
    model, cut = scored.trained.model, scored.trained.model.target.cut_off
    if cut is None or scored.evaluation is None:
        return ""
    lines = [str(scored.evaluation._section("decision"))]
    tops = (
        flagged_rules(TreeWording(model, say), cut.positive) if isinstance(model, TreeModel) else []
    )
    lines += ["  " + say("It flags these rows, with their figures in training:")] * bool(tops)
    lines += (f"    {rule}  [{figures}]" for _, rule, figures in tops[:_MOST_FLAGGED_SHOWN])
    if (n_more := len(tops) - _MOST_FLAGGED_SHOWN) > 0:
        lines.append("    " + say("and {n:,} more; `whytree evaluate` lists them", n=n_more))
    return "\n".join(lines)
