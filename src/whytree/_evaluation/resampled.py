"""Scoring a way of fitting by doing it again on parts of the rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from whytree._evaluation.evaluate import Evaluation, evaluation_of
from whytree._model.folds import Division, folds, resamples
from whytree._model.model import Model
from whytree._model.predictions import Predictions
from whytree._model.rows import Rows
from whytree._runtime.arrays import Array
from whytree._runtime.progress import progress_to, report_progress
from whytree._wording.findings import WhytreeError, collect_findings, warn
from whytree._wording.phrases import Translator


@dataclass(frozen=True)
class Resampling:
    method: Literal["cv", "bootstrap"]
    n_folds: int
    n_repeats: int  # of all the folds; or the number of bootstrap samples
    seed: int

    def divisions(self, rows: Rows, model: Model) -> Iterator[Division]:
        if self.method == "bootstrap":
            for times in islice(resamples(len(rows.y), self.seed, rows.design), self.n_repeats):
                yield Division(np.repeat(np.arange(len(times)), times), np.flatnonzero(times == 0))
            return
        for seed in np.random.SeedSequence(self.seed).generate_state(self.n_repeats).tolist():
            yield from folds(rows.y, self.n_folds, model.learner.kind, seed, rows.design)

    def name(self, say: Translator) -> str:
        if self.method == "bootstrap":
            return say("the rows left out of {n} bootstrap samples", n=self.n_repeats)
        return say(
            "the held-out rows of {folds}-fold cross-validation, done {n} {n:time/times}",
            folds=self.n_folds,
            n=self.n_repeats,
        )

    def predictions(self, fit: Callable[[Rows], Model], rows: Rows, model: Model) -> Predictions:
        """Each row counts once, however often it is left out. `model` was fitted on them all."""
        divisions = [each for each in self.divisions(rows, model) if len(each.test)]
        found, error, pool = [], None, rows
        if self.method == "bootstrap" and rows.design.groups is None:  # or tuning would test copies
            pool = rows._replace(design=rows.design.with_groups(np.arange(len(rows.y))))
        for done, (train, test) in enumerate(divisions):
            try:
                with progress_to(None), collect_findings():
                    found.append((test, *_answers(fit(pool.take(train)), rows.take(test), model)))
            except WhytreeError as refusal:  # which all the rows passed: a class is lacking, say
                error = refusal
            report_progress((done + 1) / len(divisions))
        if not found:
            raise WhytreeError("cannot_score", "No fold could be scored: {why}", why=error or "-")
        if error:
            warn(
                "folds_left_out",
                "{n} of the {folds} folds could not be scored, as when a class is too rare, and "
                "were left out.",
                n=len(divisions) - len(found),
                folds=len(divisions),
            )
        tested, outputs, answers = map(np.concatenate, zip(*found, strict=True))
        sample = model.sample(*rows)
        return Predictions(
            model, sample.y[tested], outputs, sample.weighting.take(tested), answers=answers
        )


class Resampled(NamedTuple):
    how: Resampling
    rows: Rows
    predictions: Predictions

    def evaluation(self, say: Translator) -> Evaluation:
        model, rows = self.predictions.model, self.rows
        note = say(
            "The whole fit, tuning included, was done again each time. The model itself was grown "
            "on all {n:,} rows. Counts are means over the repeats.",
            n=len(rows.y),
        )
        cost = cut.cost if (cut := model.target.cut_off) else None
        found = evaluation_of(self.predictions, rows.design, model.positive_class(), cost, say)
        title = say("Scores on {rows}", rows=self.how.name(say))
        return replace(
            found,
            _sections=[
                replace(each, title=title, notes=[note, *each.notes])
                if each.name == "scores"
                else each
                for each in found._sections
            ],
        )


def _answers(own: Model, test: Rows, model: Model) -> tuple[Array, Array]:
    """The outputs and answers of `own`, in the classes of `model`."""
    matrix, target = own.encode(test.X), model.target
    return target.outputs_among(own.target, own.outputs(matrix)), target.encode(
        pd.Series(own.predict(matrix))
    )
