"""The report's table of rules, which can be sorted and explains its verdicts."""

from math import isnan
from typing import Any, NamedTuple

from whytree._report.review import Review
from whytree._rules.table import level_in, other_columns, rules_summary
from whytree._statistics.verdicts import ROWS_TO_AGREE
from whytree._wording.formats import class_name

_FEWEST_TO_RANK = 20  # rows; a rate of fewer would top the list by luck


class Cell(NamedTuple):
    text: str
    order: float | None = None  # by which it sorts, if not by its text
    note: str = ""
    look: str = ""  # a class of the style sheet


class RuleTable:
    worded = "prediction", "verdict", "rule"

    def __init__(self, review: Review, most_rules: int) -> None:
        self.review, self.say, table = review, review.say, review.rules
        self.words, self.has_classes = review.wording.words, review.model.target.is_categorical
        self.level, self.others = self.words.level_key, other_columns(table, self.words)
        self.sorted_by = "rows" if self.has_classes and review.positive is None else self.level
        self.sorted_by = "prediction" if "median" in table else self.sorted_by
        listed = table.nlargest(most_rules, "rows").reset_index().to_dict("records")
        self.nodes = [rule["node"] for rule in listed]
        self.rows = sorted(map(self._cells, listed), key=self._rank)
        self.headings = {name: self._headings()[name] for name in self.rows[0]}
        self.notes = self._notes(len(table) - len(listed))

    def choices(self, name: str) -> list[str]:
        """The words in one column, by which the rules can be picked."""
        is_worded = name in self.headings and (name != "prediction" or self.has_classes)
        return sorted({row[name].text for row in self.rows}) if is_worded else []

    def _rank(self, row: dict[str, Cell]) -> tuple[bool, float]:
        return row[self.sorted_by].look == "few", -(row[self.sorted_by].order or 0)

    def _headings(self) -> dict[str, str]:
        say, positive, target = self.say, self.review.positive, self.review.model.target
        level = self.words.level_heading(None if positive is None else class_name(target, positive))
        if self.has_classes and positive is None:
            level = say("share predicted rightly")
        return {
            "node": say("no."),
            "rule": say("rule"),
            "prediction": say("prediction"),
            "rows": say("rows"),
            self.level: level,
            **{name: heading for name, (heading, _) in self.others.items()},
            "test_rows": say("test {heading}", heading=say("rows")),
            f"test_{self.level}": say("test {heading}", heading=level),
            "verdict": say("verdict"),
        }

    def _cells(self, rule: dict[Any, Any]) -> dict[str, Cell]:
        say, prediction, node = self.say, rule["prediction"], rule["node"]
        also = rule["also_takes"] and say("also takes {values}", values=rule["also_takes"])
        fallback = say("fallback") if self.review.model.tree.is_other[node] else ""
        remarks = say("; ").join(filter(None, [fallback, also]))
        cells = {
            "node": Cell(str(node), node),
            "rule": Cell(rule["rule"], note=remarks),
            "prediction": Cell(str(prediction), note=rule.get("note", ""))
            if self.has_classes
            else Cell(self.words.brief(prediction, 4), prediction, rule.get("note", "")),
            **self._evidence(rule, ""),
        }
        look = cells[self.level].look
        for name, (_, form) in self.others.items():
            text = "-" if isnan(rule[name]) else form.text(rule[name])
            cells[name] = Cell(text, _order(rule[name]), look=look)
        if "verdict" in rule:
            cells |= self._evidence(rule, "test_") | {"verdict": self._verdict(rule)}
        return cells

    def _evidence(self, rule: dict[str, Any], prefix: str) -> dict[str, Cell]:
        rows, name = rule[f"{prefix}rows"], prefix + self.level
        text, interval = level_in(rule, prefix, self.words)
        look = "few" if rows < _FEWEST_TO_RANK else ""
        level = Cell(text, _order(self.words.level_order(rule, prefix)), interval, look)
        return {f"{prefix}rows": Cell(f"{rows:,}", rows), name: level}

    def _verdict(self, rule: dict[str, Any]) -> Cell:
        say, claim, too_few = self.say, rule[f"{self.level}_check"], self.say("too few rows")
        if claim == too_few and rule.get("test_effective_rows", rule["test_rows"]) >= ROWS_TO_AGREE:
            why = say("In the test, its figure is far from the claim, but that may be chance.")
        elif claim == too_few:
            why = say("The test rows are too few to check its figure.")
        else:
            why = {
                "rate": say("In the test, its rate is {check}.", check=claim),
                "mean": say("In the test, its mean is {check}.", check=claim),
                "risk": say("In the test, its risk is {check}.", check=claim),
            }[self.level]
        if rule.get("decision_check", too_few) != too_few:
            why += say(" ") + say("Its decision is {check}.", check=rule["decision_check"])
        elif rule["verdict"] == too_few != claim:
            why += say(" ") + say("It may not differ from that of all rows.")
        if rule["verdict"] == too_few != claim:
            why += say(" ") + say("It takes more rows to be sure.")
        look = {say("holds"): "holds", say("does not hold"): "fails"}.get(rule["verdict"], "")
        return Cell(rule["verdict"], note=why, look=look)

    def _notes(self, n_left_out: int) -> list[str]:
        say = self.say
        first = [say("One for each leaf. All counts and rates are of real rows.")]
        if self.review.model.is_weighted:
            first = [say("One for each leaf. Counts are of real rows, and rates are weighted.")]
        if self.words.has_intervals:
            first.append(say("Under a figure is its 95% interval."))
        first += filter(None, [self.words.note()])
        if any(cell.look == "few" for row in self.rows for cell in row.values()):
            first.append(
                say("A figure of under {n} rows is in italics, and sorts last.", n=_FEWEST_TO_RANK)
            )
        notes = [say(" ").join(first)]
        if self.review.held_out and not self.has_classes:
            notes.append(
                say(
                    "A rule holds if the held-out rows bear out its figure, and that figure "
                    "differs from the one of all rows."
                )
            )
        elif self.review.held_out:
            notes.append(
                say(
                    "The held-out rows answer two questions: is a rule's figure as training "
                    "claimed, and is its decision still right? It holds if both are."
                )
            )
        elif self.review.resampled:
            notes.append(
                say(
                    "Every row grew the tree, so its rules flatter it and have no verdicts. For "
                    "those, pass --validate holdout."
                )
            )
        if n_left_out:
            notes.append(
                say(
                    "The {n:,} smallest rules are left out; `whytree rules` lists them all.",
                    n=n_left_out,
                )
            )
        return notes + rules_summary(self.review.rules, say)


def _order(number: float) -> float:
    return 0.0 if isnan(number) else number
