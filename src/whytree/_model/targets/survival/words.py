"""Risks, medians and survival in words."""

from math import isinf, isnan
from typing import TYPE_CHECKING, Any

from whytree._model.targets.number.words import NumberWords
from whytree._model.targets.words import WriteNumber
from whytree._wording.formats import figure, percent, printable, rounded, shown
from whytree._wording.sections import COUNT, SCORE, SHARE, Form

if TYPE_CHECKING:
    from whytree._model.targets.survival.target import Survival


def _signed(risk: float) -> str:
    return f"{risk:+.3f}".replace("-0.000", "+0.000")


RISK = Form(_signed, "0.000")


class SurvivalWords(NumberWords):
    level, score, level_key, has_intervals = RISK, SCORE, "risk", True
    target: "Survival"

    def task(self) -> str:
        event = self.target.event
        return self.say(
            "Task: survival, with {name} as the time until {event} = {value}",
            name=printable(self.target.name),
            event=printable(event.name),
            value=shown(event, event.categories[-1]),
        )

    def answer(self, value: Any, write: WriteNumber) -> str:
        return self.say("risk {risk}", risk=_signed(value))

    def brief(self, value: Any, digits: int = 6) -> str:
        return _signed(value)

    def leaf(self, node: int, answer: str, evidence: str, weights: str | None) -> str:
        return f"{answer} ({evidence})"

    def _facts(self, node: int) -> list[str]:
        own = self.figures_of(node)
        median, interval = self.level_of(own, "")
        return [
            self.say("{n:,} {n:event/events}", n=own["events"]),
            self.say("median {median} ({interval})", median=median, interval=interval),
        ]

    def beside_rows(self, node: int, rated: int | None, write: WriteNumber) -> str:
        facts, share = self._facts(node), self.figures_of(node)["survival"]
        if not isnan(share):
            facts.append(
                self.say("{share} survive {time}", share=percent(share), time=self._horizon)
            )
        return "".join(self.say(", {text}", text=each) for each in facts)

    def says_why(self, node: int) -> bool:
        return False

    def card(self, node: int, rows: str, is_leaf: bool, rated: int | None) -> list[str]:
        events, median = self._facts(node)
        return [rows + self.say(", {text}", text=events), *[median] * is_leaf]

    def note(self) -> str:
        return self.say(
            "Risk is the events beyond those expected, per row. A median time has its 95% "
            "interval, and NR means not reached."
        )

    @property
    def _horizon(self) -> str:
        return rounded(self.target.horizon)

    def level_name(self, rated: int) -> str:
        return self.say("risk")

    def level_heading(self, label: str | None) -> str:
        return self.say("median time")

    def level_of(self, rule: dict[str, Any], prefix: str) -> tuple[str, str]:
        times = (rule[f"{prefix}median{end}"] for end in ("", "_low", "_high"))
        median, low, high = ("NR" if isinf(each) else rounded(each, 4) for each in times)
        return median, f"{low}–{high}"

    def level_order(self, rule: dict[str, Any], prefix: str) -> float:
        return min(rule[f"{prefix}median"], 1e300)

    def rule_columns(self) -> dict[str, tuple[str, Form]]:
        survival = self.say("survival at {time}", time=self._horizon)
        return {"events": (self.say("events"), COUNT), "survival": (survival, SHARE)}

    def plain_score(self, value: float) -> tuple[str, str]:
        return self.say("R² of the log-rank scores"), figure(value)

    def baseline_note(self, positive: int | None) -> str:
        horizons = self.target.horizons
        return self.say(
            "The concordance is Harrell's. The Brier score is averaged over the times from {first} "
            "to {last}, as far as these rows were followed. The baseline gives every row the curve "
            "of all training rows.",
            first=rounded(horizons[0]),
            last=rounded(horizons[-1]),
        )

    def against_baseline(
        self, rows: str, scores: dict[str, float], baseline: dict[str, float]
    ) -> str:
        return self.say(
            "On {rows}, of two whose order is known, it gives the earlier event the higher risk "
            "{score} of the time, against 50% for a coin.",
            rows=rows,
            score="-" if isnan(scores["concordance"]) else percent(scores["concordance"]),
        )

    def observed_columns(self) -> dict[str, tuple[str, Form]]:
        say = self.say
        return {
            "predicted": (say("predicted survival at {time}", time=self._horizon), SHARE),
            "actual": (say("observed"), SHARE),
            "low": (say("95% interval"), SHARE),
            "events": (say("events"), COUNT),
            "risk": (say("risk"), RISK),
        }

    def gains_heading(self, positive: int | None, cost: float) -> tuple[str, list[str]]:
        note = self.say("The observed survival is Kaplan and Meier's, of these rows.")
        return self.say("Predicted against observed survival, riskiest first"), [note]
