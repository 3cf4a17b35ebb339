"""A rate, with its events and exposure, in words."""

from typing import Any

from whytree._model.targets.number.words import NumberWords
from whytree._model.targets.words import WriteNumber
from whytree._wording.formats import figure, printable, rounded
from whytree._wording.sections import AMOUNT, Form


def _total(total: float) -> str:
    return f"{float(rounded(total, 5)):,.15g}"


_TOTAL = Form(_total)


class RateWords(NumberWords):
    level_key, has_intervals = "rate", True

    def task(self) -> str:
        return self.say("Task: the rate of {name} per unit of {exposure}", **self._names)

    @property
    def _names(self) -> dict[str, str]:
        exposure = self.model.design.columns.exposure or self.say("exposure")
        return {"name": printable(self.target.name), "exposure": printable(exposure)}

    def leaf(self, node: int, answer: str, evidence: str, weights: str | None) -> str:
        return self.say("rate: {value} ({evidence})", value=answer, evidence=evidence)

    def _facts(self, node: int, shows_rate: bool) -> list[str]:
        own, facts = self.figures_of(node), []
        if "events" in own:
            totals = {name: _TOTAL.text(own[name]) for name in ("events", "exposure")}
            facts.append(self.say("{events} events in an exposure of {exposure}", **totals))
        rate, interval = self.level_of(own, "")
        if shows_rate:
            return [*facts, self.say("rate {rate} ({interval})", rate=rate, interval=interval)]
        return [*facts, self.say("95% interval {interval}", interval=interval)]

    def beside_rows(self, node: int, rated: int | None, write: WriteNumber) -> str:
        shows_rate = not self.model.tree.is_leaf[node] or self.model.departs_from_rows(node)
        return "".join(self.say(", {text}", text=each) for each in self._facts(node, shows_rate))

    def says_why(self, node: int) -> bool:
        return False

    def card(self, node: int, rows: str, is_leaf: bool, rated: int | None) -> list[str]:
        return [rows, *self._facts(node, not is_leaf or self.model.departs_from_rows(node))]

    def note(self) -> str:
        return self.say("A rate is {name} ÷ {exposure}, and its interval is of 95%.", **self._names)

    def level_name(self, rated: int) -> str:
        return self.say("event rate")

    def level_heading(self, label: str | None) -> str:
        return self.say("event rate")

    def level_of(self, rule: dict[str, Any], prefix: str) -> tuple[str, str]:
        rate, low, high = (rounded(rule[f"{prefix}rate{e}"], 3) for e in ("", "_low", "_high"))
        return rate, f"{low}–{high}"

    def rule_columns(self) -> dict[str, tuple[str, Form]]:
        return {"events": (self.say("events"), _TOTAL), "exposure": (self.say("exposure"), _TOTAL)}

    def plain_score(self, value: float) -> tuple[str, str]:
        return "D²", figure(value)

    def baseline_note(self, positive: int | None) -> str:
        return self.say(
            "The baseline gives every row the training rate. The deviance is per unit of exposure, "
            "and D² is the share of it that is explained."
        )

    def against_baseline(
        self, rows: str, scores: dict[str, float], baseline: dict[str, float]
    ) -> str:
        return self.say(
            "On {rows} its deviance is {score}, against {baseline} for one rate for all.",
            rows=rows,
            score=rounded(scores["deviance"], 4),
            baseline=rounded(baseline["deviance"], 4),
        )

    def observed_columns(self) -> dict[str, tuple[str, Form]]:
        return {"actual": (self.say("actual rate"), AMOUNT), **self.rule_columns()}
