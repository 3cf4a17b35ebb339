"""Editing a saved model on a file: which rows do the counting, and which judge the result."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from whytree._editing.editor import Editor, edit
from whytree._editing.new_rows import widened_for
from whytree._estimators.unwrap import tree_model_of
from whytree._files.reading import TableFile
from whytree._model.folds import hold_out
from whytree._model.model import Model, TreeModel
from whytree._model.sample import Sample
from whytree._table.encoding import digest
from whytree._text.evaluate import Evaluation, evaluate_sample
from whytree._words import Translator, notify
from whytree._workflow.model_rows import rows_for
from whytree._workflow.training import held_out_share

_COMPARED = "accuracy", "sensitivity", "specificity", "auc", "brier", "rmse", "mae", "r2"

Rows = tuple[pd.DataFrame, pd.Series]


@dataclass
class Desk:
    original: TreeModel
    start: Editor
    train: Rows
    held_out: Rows | None

    @classmethod
    def of(
        cls, given: Model, rows: Rows, test: TableFile | float | None, seed: int | None
    ) -> "Desk":
        """`test` is a file or a share. By default, the same rows are held out as in `fit`."""
        model, (X, y) = tree_model_of(given), rows
        whole = model.sample(X, y)
        is_its_file = model.was_grown_on(whole)
        share, own_seed = model.held_out if model.held_out and is_its_file else (None, 0)
        if isinstance(test, TableFile) or (test is None and model.has_counts_of(whole)):
            share = 0.0
        elif test is not None:
            share = test
        share, seed = held_out_share(share, len(y)), own_seed if seed is None else seed
        is_held = hold_out(y, share, model.target.is_classes, seed)
        train, held_out = (
            (X[~is_held], y[~is_held]),
            (X[is_held], y[is_held]) if is_held.any() else None,
        )

        if not model.has_counts_of(model.sample(*train)):
            notify("The tree was grown on other rows than these, so its figures are counted anew.")
            if is_its_file and held_out and (share, seed) != model.held_out:
                notify("Some of the held-out rows may have grown the tree, which flatters it.")
        if isinstance(test, TableFile):
            held_out = rows_for(model, test)
        start = edit(model, *train)
        source = digest(start._model.encode(X))
        placed = replace(start._model, source=source, held_out=(share, seed) if share else None)
        return cls(widened_for(model, train[0]), replace(start, _model=placed), train, held_out)

    @cached_property
    def samples(self) -> dict[str, Sample]:
        parts = {"training": self.train, "held_out": self.held_out}
        return {name: self.original.sample(*rows) for name, rows in parts.items() if rows}

    def evaluations(self, model: TreeModel, say: Translator) -> dict[str, Evaluation]:
        return {name: evaluate_sample(model, rows, say)[1] for name, rows in self.samples.items()}

    def edits_of(self, editor: Editor) -> list[dict[str, Any]]:
        """Those that were made at this desk."""
        return editor.history[len(self.original.history) :]


def compared_scores(evaluation: Evaluation) -> dict[str, float]:
    values, decision = evaluation.scores["value"], evaluation._decision or {}
    scores = {name: float(values[name]) for name in _COMPARED if name in values}
    return scores | ({"cost": decision["cost_per_row"]} if decision.get("cost") else {})
