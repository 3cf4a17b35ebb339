"""Scores and drift for each period of time."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from whytree._evaluation.bands import groups_of
from whytree._model.model import Model
from whytree._model.sample import Sample
from whytree._monitoring.drift import Drift
from whytree._monitoring.monitor import verdict_words
from whytree._wording.phrases import Translator
from whytree._wording.sections import COUNT, RATIO, SHARE, WORDS, Section

if TYPE_CHECKING:
    from whytree._model.rule_set import RuleSet


def period_table(
    model: Model, sample: Sample, positive: int | None, say: Translator
) -> pd.DataFrame:
    """`low` and `high` are of the `period_score`. The drift is from the training rows."""
    if sample.design.times is None:
        return pd.DataFrame()
    periods, names = groups_of(sample.design.times)
    scoring, words, rows = model.scoring, verdict_words(say), {}
    for period in np.unique(periods).tolist():
        part = sample.take(np.flatnonzero(periods == period))
        scores = scoring.scores(predictions := model.predictions(part), positive)
        figures = scoring.group_figures(predictions, positive)
        main, (_, psi, verdict) = scores[scoring.period_score], Drift(model, part, None).leaves()
        rows[names[period]] = {
            "rows": len(part.y),
            **{name: each for name, each in figures.items() if name not in ("low", "high")},
            **{name: score.value for name, score in scores.items()},
            **{"low": main.low, "high": main.high, "psi": psi, "verdict": words[verdict]},
        }
    return pd.DataFrame(rows.values(), pd.Index(list(rows), object, name="period"))


def rule_periods(model: "RuleSet", sample: Sample, say: Translator) -> Section:
    """What each rule hits in each period."""
    table = pd.DataFrame()
    if sample.design.times is not None and model.rule_trees:
        periods, names = groups_of(sample.design.times)
        tables = {}
        for period in np.unique(periods).tolist():
            part = sample.take(np.flatnonzero(periods == period))
            tables[names[period]] = model.as_table(model.figures_on(part))
        table = pd.concat(tables, names=["period"]).swaplevel()
        table = table.iloc[table.index.get_level_values(0).argsort(kind="stable")]
        table = table.rename(columns={"rate_low": "low", "rate_high": "high"})
    shown = {
        "number": (say("rule"), COUNT),
        "period": (say("period"), WORDS),
        "rows": (say("rows"), COUNT),
        "share": (say("share"), SHARE),
        "rate": (say("rate"), SHARE),
        "low": (say("95% interval"), SHARE),
        "lift": (say("lift"), RATIO),
    }
    return Section("rule_periods", say("Each rule by period"), [], table, shown)
