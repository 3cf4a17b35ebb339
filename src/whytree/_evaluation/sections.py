"""The words around an evaluation's tables."""

from dataclasses import dataclass, replace

import pandas as pd

from whytree._decision.sentences import decision_sentences, effect_sentences
from whytree._evaluation.score_tables import score_names, scores_section
from whytree._model.design import Design
from whytree._model.predictions import Predictions
from whytree._model.targets.classes.scores import FlagCounts
from whytree._model.tree_model import TreeModel
from whytree._statistics.weighting import kish_rows
from whytree._wording.formats import class_name, printable, rounded
from whytree._wording.phrases import Translator
from whytree._wording.sections import (
    AMOUNT,
    COUNT,
    RATIO,
    SCORE,
    SHARE,
    WORDS,
    Form,
    Section,
    money_columns,
)

Shown = dict[str, tuple[str, Form]]


@dataclass
class EvaluationSections:
    predictions: Predictions
    design: Design
    positive: int | None
    cost: float | None
    say: Translator

    def __post_init__(self) -> None:
        self.model = self.predictions.model
        self.target, self.words = self.model.target, self.model.words(self.say)
        self.label = "" if self.positive is None else class_name(self.target, self.positive)

    def of(
        self,
        scores: pd.DataFrame,
        gains: pd.DataFrame,
        calibration: pd.DataFrame,
        groups: pd.DataFrame,
        swaps: pd.DataFrame,
        periods: pd.DataFrame,
        horizons: pd.DataFrame,
        by: pd.Series | None,
    ) -> list[Section]:
        sections = [] if self.positive is None else [self._decision(self.positive)]
        section = scores_section(
            scores, self.model, self.positive, self.predictions.n_rows, self.say
        )
        sections.append(replace(section, notes=[*section.notes, *self._design_notes()]))
        sections += [] if horizons.empty else [self._horizons(horizons)]
        sections += [] if periods.empty else [self._periods(periods)]
        sections += [] if gains.empty else [self._gains(gains)]
        sections += [] if calibration.index.name == "node" else [self._calibration(calibration)]
        sections += [] if by is None else [self._groups(groups, str(by.name))]
        return sections + ([] if swaps.empty else [self._swaps(swaps)])

    def _design_notes(self) -> list[str]:
        say, design, notes = self.say, self.design, []
        if (weights := design.relative_weights) is not None:
            notes.append(
                say(
                    "Scores, rates and shares are weighted by {name!r}, and counts are of real "
                    "rows. With these weights, they are worth {n:,.0f} plain rows.",
                    name=design.columns.weight or "sample_weight",
                    n=kish_rows(weights.sum(), weights @ weights),
                )
            )
        if design.groups is not None:
            notes.append(
                say(
                    "The intervals allow for the {n:,} {n:group/groups} of {name!r}.",
                    n=design.n_groups,
                    name=design.columns.group or "groups",
                )
            )
        return notes

    def _horizons(self, table: pd.DataFrame) -> Section:
        say = self.say
        shown = {
            "time": (say("time"), AMOUNT),
            "at_risk": (say("at risk"), COUNT),
            "predicted": (say("predicted survival"), SHARE),
            "actual": (say("observed"), SHARE),
            "brier": ("Brier", SCORE),
            "low": (say("95% interval"), SCORE),
            "baseline": (say("baseline"), SCORE),
        }
        return Section("horizons", say("Over time"), [], table, shown)

    def _periods(self, table: pd.DataFrame) -> Section:
        say, main = self.say, self.model.scoring.period_score
        names, name = score_names(say), printable(str(getattr(self.design.times, "name", "")))
        shown = {
            "period": (name, WORDS),
            **self._levels(),
            main: (names[main], self.words.score),
            "low": (say("95% interval"), self.words.score),
            **{key: (names[key], SCORE) for key in ("sensitivity", "ppv")},
            "psi": ("PSI", SCORE),
            "verdict": (say("drift"), WORDS),
        }
        note = say("PSI measures how far the shares of the leaves have moved since training.")
        return Section("periods", say("By period"), [note], table, shown)

    def _levels(self) -> Shown:
        say, own = self.say, self.words.observed_columns()
        return {
            "rows": (say("rows"), COUNT),
            "predicted": own.get("predicted", (say("predicted"), self.words.level)),
            "rate": (say("{label} rate", label=self.label), SHARE),
            "actual": own.get("actual", ("", AMOUNT)),
            "flag_rate": (say("flagged"), SHARE),
        }

    def _decision(self, positive: int) -> Section:
        say, cut = self.say, self.target.cut_off
        if cut and cut.positive == self.positive:
            rule = decision_sentences(self.model, say)
        else:
            rule = [say("A row counts as flagged when it is predicted {label}.", label=self.label)]
        effects = effect_sentences(self.predictions, positive, self.cost, say)
        return Section("decision", say("Decision"), rule + effects)

    def _by_risk(self) -> Shown:
        say = self.say
        own = self.words.observed_columns()
        return {
            "node": (say("node"), COUNT._replace(text=str)),
            "band": (say("band"), COUNT),
            "flagged": (say("flag"), Form({True: "*", False: ""}.__getitem__, side="<")),
            "predicted": (say("predicted"), self.words.level),
            "rows": (say("rows"), COUNT),
            "share": (say("share"), SHARE),
            "positives": (self.label or say("right"), COUNT),
            "rate": (say("rate"), SHARE),
            "actual": own.get("actual", ("", AMOUNT)),
            "low": (say("95% interval"), self.words.level),
            **own,
            **money_columns(self.label, say),
        }

    def _gains(self, table: pd.DataFrame) -> Section:
        say, model = self.say, self.predictions.model
        shown = self._by_risk() | {
            "cumulative_share": (say("rows so far"), SHARE),
            "caught": (say("caught so far"), SHARE),
            "cumulative_amount": (say("amount so far"), SHARE),
            "amount_caught": (say("{label} amount so far", label=self.label), SHARE),
            "lift": (say("lift"), RATIO),
            "ks": ("KS", SCORE),
            "cost": (say("cost"), SCORE),
            "rule": (say("rule"), WORDS),
        }
        title, notes = self.words.gains_heading(self.positive, self.cost or 1)
        if isinstance(model, TreeModel) and model.tree.spreads_blanks:
            notes.append(
                say(
                    "A row that a missing value spreads over several leaves is counted in its "
                    "heaviest leaf."
                )
            )
        return Section("gains", title, notes, table, shown)

    def _calibration(self, table: pd.DataFrame) -> Section:
        say = self.say
        notes = [
            say("If the model is calibrated, about 19 in 20 intervals hold what it predicted.")
        ]
        notes += self.words.calibration_notes(self.positive)
        shown = {name: each for name, each in self._by_risk().items() if "amount" not in name}
        return Section("calibration", say("Calibration"), notes, table, shown)

    def _groups(self, table: pd.DataFrame, name: str) -> Section:
        say, names, own = self.say, score_names(self.say), self.words.observed_columns()
        shown: Shown = {
            "group": (name, WORDS),
            **self._levels(),
            "low": (say("95% interval"), SHARE),
            "flag_ratio": (say("flag ratio"), RATIO),
            "pass_ratio": (say("pass ratio"), RATIO),
            "missed": (say("missed"), COUNT),
            "false_alarms": (say("false alarms"), COUNT),
            **{
                key: (names[key], SCORE)
                for key in ("accuracy", "sensitivity", "specificity", "auc")
            },
            **{key: (names[key], self.words.score) for key in self.model.scoring.judged_by},
            **own,
        }

        notes = []
        if "flag_rate" in table:
            notes.append(
                say(
                    "The ratios are of the share that is flagged, and of the share that is not, to "
                    "that of the group where it is highest."
                )
            )
        return Section("groups", say("By {name}", name=printable(name)), notes, table, shown)

    def _swaps(self, table: pd.DataFrame) -> Section:
        say = self.say
        words = [say("both"), say("model only"), say("existing only"), say("neither")]
        by_key = dict(zip(table.index, words, strict=True))
        shown = {"flagged_by": (say("flagged by"), WORDS._replace(text=by_key.__getitem__))}
        shown |= {"rows": (say("rows"), COUNT), "share": (say("share"), SHARE)} | self._by_risk()
        own, other = _flags_by_each(table["rows"].tolist(), table["positives"].tolist())
        notes = [
            say(
                "The model flags {flagged:,} and catches {caught:,}. The existing decision flags "
                "{other_flagged:,} and catches {other_caught:,}.",
                flagged=own.flagged,
                caught=own.caught,
                other_flagged=other.flagged,
                other_caught=other.caught,
            )
        ]
        if self.cost is not None and own.rows:
            both = _flags_by_each(
                table["share"].tolist(), (table["share"] * table["rate"]).fillna(0).tolist()
            )
            ours, theirs = (rounded(each.costs(self.cost)[0], 3) for each in both)
            notes.append(
                say("Their costs per row are {ours} and {theirs}.", ours=ours, theirs=theirs)
            )
        return Section("swaps", say("Swap sets against the existing decision"), notes, table, shown)


def _flags_by_each(rows: list[float], caught: list[float]) -> list[FlagCounts]:
    """Of the model and of the existing decision, from the four swap sets."""
    return [
        FlagCounts(sum(rows), sum(caught), rows[0] + rows[at], caught[0] + caught[at])
        for at in (1, 2)
    ]
