"""From a dataset to a scored model: training it on some rows, and testing it on others."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from whytree._estimators.unwrap import with_model
from whytree._evaluation.evaluate import Evaluation, evaluate_sample, joined
from whytree._evaluation.held_out import of_other_groups, unseen_rows
from whytree._evaluation.resampled import Resampled, Resampling
from whytree._files.reading import TableFile
from whytree._fit.dataset import Dataset
from whytree._fit.model_rows import scored_rows
from whytree._fit.procedure import Procedure, Trained
from whytree._fit.settings import FitSettings, TimedSampleSettings
from whytree._fit.validation import (
    is_small,
    method_for,
    resampling_for,
    share_for,
    tell_of_division,
    warn_of_earlier_rows,
)
from whytree._model.cut_off import CutOffGoal
from whytree._model.folds import Division, hold_out
from whytree._model.model import Model
from whytree._model.predictions import Predictions
from whytree._model.row_sketch import RowSketch
from whytree._model.rows import Rows
from whytree._model.sample import Sample
from whytree._runtime.arrays import Array
from whytree._runtime.progress import stage
from whytree._screening.columns import warn_of_blanks, warn_of_leaks, warn_of_repeats
from whytree._screening.proxies import warn_of_proxies
from whytree._wording.findings import collect_findings
from whytree._wording.phrases import Translator


@dataclass
class ScoredModel:
    trained: Trained
    n_rows: int
    n_blanks: list[int]  # by column
    left_out: list[str]
    scores: dict[str, Any]
    held_out: Rows | None = None
    evaluation: Evaluation | None = None
    teaching: pd.Series | None = None  # a distilled tree beside its teacher, on held-out rows
    test_index: Array = field(default_factory=lambda: np.empty(0, np.int64))
    resampled: Resampled | None = None
    is_small: bool = False
    by_target: list["ScoredModel"] = field(default_factory=list)  # if there are several

    @property
    def parts(self) -> list["ScoredModel"]:
        return self.by_target or [self]

    @property
    def score_table(self) -> pd.DataFrame:
        """A cluster makes no evaluation, so its scores have no intervals."""
        if self.evaluation:
            return self.evaluation.scores
        both = {"value": self.scores["scores"], "baseline": self.scores["baseline"]}
        return pd.DataFrame(both).rename_axis("score")


def rows_scored(n_train: int, n_test: int, n_repeated: int | None) -> dict[str, Any]:
    return {
        "train_rows": n_train,
        "test_rows": n_test,
        "scored_on": "test" if n_test else "train",
        "repeated_test_rows": n_repeated,
    }


def train_and_score(
    procedure: Procedure, settings: FitSettings, test: TableFile | None
) -> ScoredModel:
    data, seed = procedure.data, settings.learner.seed
    n_rows, n_blanks, method = len(data.y), data.X.isna().sum(), method_for(data, settings)
    warn_of_blanks(n_blanks / n_rows)
    share = share_for(data, settings) if method == "holdout" else 0.0
    division = hold_out(data.y, share, data.kind, seed, data.design)
    tell_of_division(data.design, division, share)
    procedure = replace(procedure, n_rows=len(division.train))
    with stage(Translator(settings.lang)("Growing")):
        trained = procedure.train(data.rows.take(division.train))
        trained.model = _with_origin(trained.model, data, division, (share, seed))
        warn_of_leaks(trained.rows, data.kind, data.categorical)

    model, scored = (
        trained.model,
        ScoredModel(trained, n_rows, n_blanks.tolist(), data.left_out, {}),
    )
    scored.test_index, scored.is_small = data.y.index[division.test].to_numpy(), is_small(data)
    train = model.sample(*trained.rows)
    for _, column in data.ignored.loc[trained.rows.X.index].items():
        warn_of_proxies(model.parts[0], train.matrix, column)
    if len(division.test):
        scored.held_out = data.rows.take(division.test)
    elif test is not None:
        rows = unseen_rows(model, data.X, scored_rows(model, test, TimedSampleSettings()))
        scored.held_out = rows and of_other_groups(rows, data.design)
        if scored.held_out:
            warn_of_earlier_rows(data.design, scored.held_out.design)
    if model.target.is_several:
        _score_each_target(scored, train, Translator(settings.lang))
    elif method == "holdout":
        _score_on_rows(scored, train, Translator(settings.lang), _counts(scored, train))
    else:
        _score_by_resampling(
            scored, procedure, resampling_for(method, settings.learner, procedure.is_tuned)
        )
    return scored


def _score_each_target(scored: ScoredModel, train: Sample, say: Translator) -> None:
    model, held, counts = scored.trained.model, scored.held_out, _counts(scored, train)
    for part, sample in zip(model.parts, train.parts, strict=True):
        trained = replace(scored.trained, model=part, estimator=None)
        rows = held and held._replace(y=held.y[part.target.name])
        scored.by_target.append(
            own := replace(scored, trained=trained, held_out=rows, by_target=[])
        )
        _score_on_rows(own, sample, say, counts)
    scored.evaluation = joined(model, [each.evaluation for each in scored.parts if each.evaluation])
    scored.scores = counts | {
        "targets": {each.trained.model.target.name: each.scores for each in scored.parts}
    }


def _counts(scored: ScoredModel, train: Sample) -> dict[str, Any]:
    if not scored.held_out:
        return rows_scored(len(train.y), 0, 0)
    tested = scored.trained.model.sample(*scored.held_out)
    return rows_scored(len(train.y), len(tested.y), warn_of_repeats((train, tested)))


def _score_on_rows(
    scored: ScoredModel, train: Sample, say: Translator, counts: dict[str, Any]
) -> None:
    """On the held-out rows, or else on the training rows."""
    trained = scored.trained
    with collect_findings():  # which counting the rows has made
        tested = trained.model.sample(*scored.held_out) if scored.held_out else train
    predictions, scored.evaluation = evaluate_sample(trained.model, tested, say)
    scored.scores = counts | trained.model.scoring.summary(predictions)
    if scored.held_out:
        trained.model = _with_flagged_share(predictions)
        if hasattr(trained.estimator, "compare_with_teacher"):
            scored.teaching = with_model(trained.estimator, trained.model).compare_with_teacher(
                *scored.held_out
            )


def _score_by_resampling(scored: ScoredModel, procedure: Procedure, how: Resampling) -> None:
    model, rows, say = scored.trained.model, procedure.data.rows, Translator(procedure.lang)
    if procedure.decision and (cut := model.target.cut_off):
        fallback = replace(procedure.decision, goal=CutOffGoal("threshold", cut.threshold))
        procedure = replace(procedure, fallback=fallback)
    with stage(say("Validating")):
        scored.resampled = how.run(lambda part: procedure.train(part).model, rows, model)
    each_row_once = Resampling("cv", how.n_folds, 1, how.seed).divisions(rows, model)
    whole = model.sample(*rows)
    warn_of_repeats(*((whole.take(own), whole.take(held)) for own, held in each_row_once))

    scored.evaluation = scored.resampled.evaluation(say)
    counts = rows_scored(len(scored.trained.rows.y), 0, None) | {"scored_on": how.method}
    scored.scores = counts | scored.resampled.summary()
    scored.trained.model = _with_flagged_share(scored.resampled.predictions)


def _with_origin(
    model: Model, data: Dataset, division: Division, split: tuple[float, int]
) -> Model:
    """Rows that only pruned the tree count among its training rows."""
    with collect_findings():
        whole = model.sample(*data.rows)
    sketch = RowSketch.of(whole.only(division.train), model.is_used)
    return replace(model, sketch=sketch).drawn_from(
        whole.matrix, split if len(division.test) else None
    )


def _with_flagged_share(predictions: Predictions) -> Model:
    """An ensemble has no leaves from which monitoring could tell that share."""
    model = predictions.model
    if (cut := model.target.cut_off) is None or cut.flagged_share is not None:
        return model
    share = min(predictions.weighting.mean(predictions.predicted == cut.positive), 1.0)
    return model.with_cut_off(replace(cut, flagged_share=share))
