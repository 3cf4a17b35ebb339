"""Editing a saved model on a file: which rows do the counting, and which judge the result."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from whytree._editing.editor import Editor, edit
from whytree._estimators.unwrap import tree_model_of
from whytree._evaluation.evaluate import Evaluation, evaluate_sample
from whytree._evaluation.held_out import of_other_groups, unseen_rows
from whytree._files.reading import TableFile
from whytree._fit.model_rows import scored_rows
from whytree._fit.settings import SampleSettings
from whytree._fit.validation import held_out_share
from whytree._model.folds import Division, hold_out
from whytree._model.model import Model
from whytree._model.rows import Rows
from whytree._model.sample import Sample
from whytree._model.tree_model import TreeModel
from whytree._model.widening import widened_for
from whytree._wording.findings import collect_findings, notify, warn
from whytree._wording.phrases import Translator

_COMPARED = (
    *("accuracy", "sensitivity", "specificity", "auc", "brier", "rmse", "mae", "r2"),
    *("rps", "deviance", "d2", "concordance", "integrated_brier"),
)

Scores = dict[str, dict[str, float]]  # of the training rows and of any held-out ones, by name


@dataclass
class EditSession:
    original: TreeModel
    start: Editor
    train: Rows
    held_out: Rows | None
    unused: list[int]  # the positions of the file's rows that do none of the counting

    @classmethod
    def of(cls, given: Model, rows: Rows, test: TableFile | float | None, seed: int | None) -> Self:
        """`test` is a file or a share. By default, the same rows are held out as in `fit`."""
        model = tree_model_of(given)
        lines, rows = rows.y.index, _without_mistyped(model, rows)
        whole = model.sample(*rows)
        share, own_seed = model.held_out or (None, 0)
        if isinstance(test, TableFile) or (test is None and model.has_counts_of(whole)):
            share = 0.0
        elif test is not None:
            share = test
        share, seed = held_out_share(share, len(rows.y)), own_seed if seed is None else seed
        division = hold_out(rows.y, share, model.learner.kind, seed, rows.design)
        is_as_in_fit = (share, seed) == model.held_out
        if len(division.test) and not _are_unseen(model, whole, division, is_as_in_fit):
            warn(
                "cannot_hold_out",
                "No rows are held out, as it cannot be told which of these grew the tree. Pass the "
                "file just as `fit` had it, with no --test-size or --seed; or pass --test FILE.",
            )
            division = Division.by(np.zeros(len(rows.y), bool))
        train = rows.take(division.train)
        held_out = rows.take(division.test) if len(division.test) else None
        if not model.has_counts_of(model.sample(*train)):
            notify(
                "counted_anew",
                "The tree was grown on other rows than these, so its figures are counted anew.",
            )
        original, start = widened_for(model, train.X), edit(model, *train)
        if isinstance(test, TableFile):
            tested = scored_rows(
                replace(original, design=start._model.design), test, SampleSettings()
            )
            held_out = unseen_rows(original, train.X, tested)
            held_out = held_out and of_other_groups(held_out, train.design)
        with collect_findings():
            matrix = start._model.encode(rows.X)
        placed = start._model.drawn_from(matrix, (share, seed) if len(division.test) else None)
        unused = lines.difference(train.y.index).tolist()
        return cls(original, replace(start, _model=placed), train, held_out, unused)

    @cached_property
    def samples(self) -> dict[str, Sample]:
        parts = {"training": self.train, "held_out": self.held_out}
        return {name: self.original.sample(*rows) for name, rows in parts.items() if rows}

    def scores(self, model: TreeModel, positive: int | None) -> Scores:
        """Two trees can be compared only by their scores for the same `positive` class."""
        label, say = None if positive is None else model.target.decode(positive), Translator("en")
        return {
            name: _compared(evaluate_sample(model, rows, say, label)[1])
            for name, rows in self.samples.items()
        }

    def edits_of(self, editor: Editor) -> list[dict[str, Any]]:
        """Those that were made at this session."""
        return editor.history[len(self.original.history) :]


def _without_mistyped(model: TreeModel, rows: Rows) -> Rows:
    """If `fit` left them out."""
    if not len(mistyped := model.target.mistyped_rows(rows.y)):
        return rows
    others = rows.take(np.delete(np.arange(len(rows.y)), mistyped))
    return others if model.is_drawn_from(model.encode(others.X)) else rows


def _are_unseen(
    model: TreeModel, whole: Sample, division: Division, is_split_as_in_fit: bool
) -> bool:
    """Whether the rows are those that `fit` held out, or are of a table that is new to the tree."""
    overlap = model.overlap(whole.matrix[division.test])
    if is_split_as_in_fit and model.has_counts_of(whole.take(division.train)):
        return not overlap.is_proven
    if is_split_as_in_fit and model.is_drawn_from(whole.matrix):  # some rows only pruned it
        return overlap.is_ruled_out
    return model.overlap(whole.matrix).is_ruled_out and not model.was_grown_on(whole)


def _compared(evaluation: Evaluation) -> dict[str, float]:
    values, decision = evaluation.scores["value"], evaluation._decision or {}
    scores = {name: float(values[name]) for name in _COMPARED if name in values}
    return scores | ({"cost": decision["cost_per_row"]} if decision.get("cost") else {})
