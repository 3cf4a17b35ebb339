"""Scoring a way of fitting by doing it again on parts of the rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from whytree._evaluation.evaluate import Evaluation, evaluation_of
from whytree._model.folds import Division, check_scored_folds, folds, resamples
from whytree._model.model import Model
from whytree._model.predictions import Predictions
from whytree._model.rows import Rows
from whytree._model.targets.scoring import as_summary
from whytree._runtime.arrays import Array
from whytree._runtime.progress import progress_to, report_progress
from whytree._statistics.intervals import Score, Z
from whytree._wording.findings import WhytreeError, collect_findings
from whytree._wording.formats import IN_TARGET_UNITS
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

    def run(self, fit: Callable[[Rows], Model], rows: Rows, model: Model) -> "Resampled":
        """Each row counts once, however often it is left out. `model` was fitted on them all."""
        divisions = [each for each in self.divisions(rows, model) if len(each.test)]
        found, on_all_rows, error, pool = [], [], None, rows
        sample = model.sample(*rows)
        weighting, follow_up = sample.weighting, sample.follow_up
        if self.method == "bootstrap" and rows.design.groups is None:  # or tuning would test copies
            pool = rows._replace(design=rows.design.with_groups(np.arange(len(rows.y))))
        for done, (train, test) in enumerate(divisions):
            try:
                with progress_to(None), collect_findings():
                    outputs, answers = _answers(fit(pool.take(train)), rows.X, model)
                    found.append((test, outputs[test], answers[test]))
                    whole = model, sample.y, outputs, weighting.independent()
                    on_all_rows.append(
                        _values(Predictions(*whole, answers=answers, follow_up=follow_up))
                    )
            except WhytreeError as refusal:  # which all the rows passed: a class is lacking, say
                error = refusal
            report_progress((done + 1) / len(divisions))
        check_scored_folds(len(found), len(divisions), error or "-")
        tested, outputs, answers = map(np.concatenate, zip(*found, strict=True))
        parts = model, sample.y[tested], outputs, weighting.take(tested)
        follow_up = None if follow_up is None else follow_up[tested]
        amounts = sample.design.take(tested).amounts
        pooled = Predictions(*parts, answers=answers, follow_up=follow_up, amounts=amounts)
        return Resampled(self, rows, pooled, pd.DataFrame(on_all_rows).std().fillna(0).to_dict())


class Resampled(NamedTuple):
    how: Resampling
    rows: Rows
    predictions: Predictions
    spreads: dict[str, float]  # by score: how much the models differ on the same rows

    def summary(self) -> dict[str, Any]:
        found = self.predictions.model.scoring.summary(self.predictions)
        ends = found["intervals"].items()
        scores = {
            name: self._widened(name, Score(found["scores"][name], *own)) for name, own in ends
        }
        return found | {"intervals": as_summary(scores)["intervals"]}

    def _widened(self, name: str, score: Score) -> Score:
        """The pooled score is that of an average model, and the final one is only one of them."""
        value, low, high, baseline = score
        below, above = np.hypot([value - low, high - value], Z * self.spreads[name]).tolist()
        floor, ceiling = (
            -np.inf if name in ("r2", "d2") else 0.0,
            np.inf if name in IN_TARGET_UNITS else max(high, 1.0),
        )
        return Score(value, max(value - below, floor), min(value + above, ceiling), baseline)

    def evaluation(self, say: Translator) -> Evaluation:
        model, rows = self.predictions.model, self.rows
        note = say(
            "The whole fit, tuning included, was done again each time. The model itself was grown "
            "on all {n:,} rows. Counts are means over the repeats.",
            n=len(rows.y),
        )
        cost = cut.cost if (cut := model.target.cut_off) else None
        found = evaluation_of(self.predictions, rows.design, model.positive_class(), cost, say)
        widened = [self._widened(name, Score(*own)) for name, *own in found.scores.itertuples()]
        scores = pd.DataFrame(widened, found.scores.index)
        title = say("Scores on {rows}", rows=self.how.name(say))
        sections = {each.name: each for each in found._sections}
        own = sections["scores"]
        table = scores.loc[own.table.index]
        sections["scores"] = replace(own, title=title, notes=[note, *own.notes], table=table)
        if own_decision := sections.get("decision"):
            whose = say(
                "Those counts are of the models that validation fitted. This one may flag more "
                "rows, or fewer."
            )
            sections["decision"] = replace(own_decision, notes=[*own_decision.notes, whose])
        return replace(found, _sections=list(sections.values()), scores=scores)


def _answers(own: Model, X: Any, model: Model) -> tuple[Array, Array]:
    """The outputs and answers of `own`, in the classes of `model`."""
    matrix, target = own.encode(X), model.target
    outputs = target.outputs_among(own.target, own.outputs(matrix))
    return target.outputs_to_score(own, matrix, outputs), target.encode_answers(own.predict(matrix))


def _values(predictions: Predictions) -> dict[str, float]:
    scoring, positive = predictions.model.scoring, predictions.model.positive_class()
    values = {name: score.value for name, score in scoring.scores(predictions, positive).items()}
    return scoring.summary(predictions)["scores"] | values
