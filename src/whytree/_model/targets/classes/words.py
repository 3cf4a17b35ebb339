"""Classes and their shares in words."""

import re
from typing import Any

from whytree._model.targets.words import Words, WriteNumber
from whytree._wording.formats import class_name, percent, printable, rounded, shown
from whytree._wording.sections import RATIO, SCORE, SHARE, Form

_MOST_NAMED = 8
_NUMBER = re.compile(r"-?[\d.]+")


class ClassWords(Words):
    level, score, level_key, has_intervals = SHARE, SCORE, "rate", True

    def task(self) -> str:
        order = self.target.in_order
        names = [class_name(self.target, code) for code in order[:_MOST_NAMED]]
        names += [f"... ({len(order):,})"] * (len(order) > _MOST_NAMED)
        return self.say(
            "Task: classification of {name} into {classes}",
            name=printable(self.target.name),
            classes=(", " if self.target.ranks is None else " < ").join(names),
        )

    def answer(self, value: Any, write: WriteNumber) -> str:
        return shown(self.target, value)

    def leaf(self, node: int, answer: str, evidence: str, weights: str | None) -> str:
        text = self.say("class: {value} ({evidence})", value=answer, evidence=evidence)
        if weights is None:
            return text
        tree = self.model.tree
        listed = ", ".join(format(each, weights) for each in tree.value[node] * tree.weight[node])
        return self.say("weights: [{weights}] ", weights=listed) + text

    def beside_rows(self, node: int, rated: int | None, write: WriteNumber) -> str:
        parts = [self.stated_rate(node, self._rated(node, rated)), self.estimate(node, rated)]
        return "".join(self.say(", {text}", text=part) for part in parts if part)

    def stated_rate(self, node: int, code: int) -> str:
        """For text that has no heading to say that it is weighted."""
        rate = self.rate(node, code)
        return self.say("{rate} by weight", rate=rate) if self.model.is_weighted else rate

    def rate(self, node: int, code: int) -> str:
        """A class that is a number needs a word before it, or "100% 0" would be read as one."""
        tree, label = self.model.tree, class_name(self.target, code)
        label = self.say("class {label}", label=label) if _NUMBER.fullmatch(label) else label
        share = percent(tree.tally[node, code] / tree.rows[node])
        return self.say("{share} {label}", share=share, label=label)

    def estimate(self, node: int, rated: int | None) -> str:
        if not self.model.learner.estimates_by:
            return ""
        share = percent(self.model.tree.value[node, self._rated(node, rated)])
        return self.say("estimate {share}", share=share)

    def _rated(self, node: int, given: int | None) -> int:
        return self.target.rated(self.model.node_answers[node]) if given is None else given

    def card(self, node: int, rows: str, is_leaf: bool, rated: int | None) -> list[str]:
        if rated is not None:
            return [rows, self.rate(node, rated)]
        tree = self.model.tree
        share = percent(tree.tally[node, self.model.node_answers[node]] / tree.rows[node])
        return [f"{rows} · {share}" if is_leaf else rows]

    def level_name(self, rated: int) -> str:
        return self.say("{label} rate", label=class_name(self.target, rated))

    def level_heading(self, label: str | None) -> str:
        return self.say("rate") if label is None else self.say("{label} rate", label=label)

    def level_of(self, rule: dict[str, Any], prefix: str) -> tuple[str, str]:
        rate, low, high = (rule[f"{prefix}rate{end}"] for end in ("", "_low", "_high"))
        return percent(rate), f"{100 * low:.1f}-{100 * high:.1f}"

    def rule_columns(self) -> dict[str, tuple[str, Form]]:
        return {"lift": (self.say("lift"), RATIO), "estimate": (self.say("estimate"), SHARE)}

    def plain_score(self, value: float) -> tuple[str, str]:
        return self.say("accuracy"), percent(value)

    def ensemble_reason(
        self, answer: Any, output: float, start: float, end: float, how: str
    ) -> str:
        sums = {"start": rounded(start, 3), "end": rounded(end, 3)}
        fields = {"label": shown(self.target, answer), "how": how, **sums}
        if not self.model.learner.is_boosted:
            return self.say(
                "Predicted {label} with a probability of {end}, from an average of {start}: {how}.",
                **fields,
            )
        return self.say(
            "Predicted {label} with a probability of {share}. Its score is {end}, from an average "
            "of {start}: {how}.",
            share=percent(output),
            **fields,
        )

    def baseline_note(self, positive: int | None) -> str:
        if positive is None:
            return self.say(
                "AUC is the mean over the classes. Name a positive class for more figures."
            )
        return self.say(
            "The baseline knows only the training rate. For sensitivity to NPV, it flags as many "
            "rows at random."
        )

    def against_baseline(
        self, rows: str, scores: dict[str, float], baseline: dict[str, float]
    ) -> str:
        return self.say(
            "On {rows} it is right {score} of the time, against {baseline} for always predicting "
            "the commonest class.",
            rows=rows,
            score=percent(scores["accuracy"]),
            baseline=percent(baseline["accuracy"]),
        )

    def gains_heading(self, positive: int | None, cost: float) -> tuple[str, list[str]]:
        assert positive is not None
        note = self.say(
            "KS and the cost per row are those of flagging down to that line, with a missed "
            "{label} costing {cost}.",
            label=class_name(self.target, positive),
            cost=rounded(cost),
        )
        return self.say("Gains, riskiest first"), [note]

    def calibration_notes(self, positive: int | None) -> list[str]:
        note = self.say("The probability is that of each row's predicted class.")
        return [note] if positive is None else []
