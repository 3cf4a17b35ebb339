"""Conditions, values and leaves in words."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf
from typing import Any

from whytree._model.conditions import Choice, Condition, Interval, WalkedNode
from whytree._model.targets.words import Words
from whytree._model.tree_model import TreeModel
from whytree._table.schema import Column
from whytree._wording.formats import (
    exact,
    fine_percent,
    p_value,
    percent,
    printable,
    rounded,
    shown,
)
from whytree._wording.phrases import Translator

_LONG_LIST = 20  # of values; past this, the values left out are named if they are fewer


@dataclass
class TreeWording:
    """Words for one model. A column's blanks are mentioned if training had any there."""

    model: TreeModel
    say: Translator
    decimals: int | None = None  # rounds thresholds and means
    mean_digits: int = 15
    also_blank: Collection[int] = ()  # more columns whose blanks to mention
    also_unseen: Collection[int] = ()  # columns whose unseen values to mention
    unnamed: Collection[int] = ()  # columns whose values are only counted
    _parts: dict[Condition, str] = field(default_factory=dict, init=False)

    def rule(self, conditions: Iterable[Condition]) -> str:
        parts = []
        for condition in conditions:
            if condition not in self._parts:  # rules share most of their conditions
                text, extras = self._known(condition), self._extras(condition)
                self._parts[condition] = f"({text}{extras})" if extras else text
            parts.append(self._parts[condition])
        return self.say(" and ").join(parts) or self.say("all rows")

    def step(self, walked: WalkedNode) -> str:
        """The last step to a node, naming only what can come that far."""
        assert walked.condition is not None
        merged = walked.rule[walked.condition.column]
        if isinstance(merged, Choice):
            is_other = self.model.tree.is_other[walked.node]
            text = self.other_value(merged) if is_other else self._known(merged)
        else:
            text = self._known(walked.condition)
        return text + self._step_extras(walked)

    def answer(self, walked: WalkedNode, most_values: float = inf) -> str:
        """The last step without its column's name, for an edge of a picture."""
        assert walked.condition is not None
        say, condition = self.say, walked.condition
        column, merged = self.model.schema[condition.column], walked.rule[condition.column]
        if merged.admits_none or (
            self.is_blanks_only(merged) and not self.model.tree.spreads_blanks
        ):
            return say("missing")
        if isinstance(merged, Choice):
            codes = self.reaching(merged)
            n_named = len(codes) if len(codes) <= most_values else int(most_values) - 1
            text = self._list(column, codes[:n_named])
            if n_named < len(codes):
                text += say(" and {n:,} more", n=len(codes) - n_named)
            if self.model.tree.is_other[walked.node]:
                text = say("other: {values}", values=text) if codes else say("any other value")
        elif condition.admits_all:
            text = say("not missing")
        else:
            assert isinstance(condition, Interval)
            sign, cut = ("≤", condition.high) if condition.low is None else (">", condition.low)
            text = f"{sign} {self.threshold(column, cut)}"
            if condition.low is not None and condition.high < inf:
                text += f", ≤ {self.threshold(column, condition.high)}"
            text += self.labels_within(column, condition)
        return text + self._step_extras(walked)

    def _step_extras(self, walked: WalkedNode) -> str:
        assert walked.condition is not None
        tree, merged = self.model.tree, walked.rule[walked.condition.column]
        # That a blank is spread goes without saying, except where it shaped the counts.
        is_routine = self.model.tree.spreads_blanks and not tree.saw_blank[tree.parent[walked.node]]
        if not merged.blank or is_routine:
            return ""
        return self._extras(replace(merged, blank=walked.condition.blank))

    def condition(self, condition: Condition) -> str:
        return self._known(condition) + self._extras(condition)

    def other_value(self, choice: Choice) -> str:
        column = self.model.schema[choice.column]
        text = self.say("{name} is any other value", name=printable(column.name))
        if 0 < self.count_reaching(choice) <= _LONG_LIST:
            text += f" ({self._list(column, self.reaching(choice))})"
        return text

    def is_only_for_unseen(self, walked: WalkedNode) -> bool:
        """Whether this is an "any other value" leaf to which no training value leads."""
        if not self.model.tree.is_other[walked.node] or not isinstance(walked.condition, Choice):
            return False
        return not self.count_reaching(walked.condition)

    def count_reaching(self, choice: Choice) -> int:
        n_categories = len(self.model.schema[choice.column].categories)
        return n_categories - len(choice.codes) if choice.negated else len(choice.codes)

    def reaching(self, choice: Choice) -> list[int]:
        """The codes of the training values that pass."""
        if not choice.negated:
            return sorted(choice.codes)
        n_categories = len(self.model.schema[choice.column].categories)
        return [code for code in range(n_categories) if code not in choice.codes]

    def threshold(self, column: Column, number: float) -> str:
        if column.kind != "number":
            return str(column.decode(number))
        return exact(number) if self.decimals is None else f"{number:.{self.decimals}f}"

    @cached_property
    def words(self) -> Words:
        return self.model.words(self.say)

    def prediction(self, value: Any) -> str:
        return self.words.answer(value, self._number)

    def _number(self, value: float) -> str:
        if self.decimals is None:
            return rounded(value, self.mean_digits)
        return f"{value:.{self.decimals}f}"

    def evidence(self, node: int, rated: int | None = None) -> str:
        """The node's real training rows, and how many agree with it or are of the class `rated`."""
        model, say = self.model, self.say
        rows = int(model.tree.rows[node])
        if not rows:
            if model.tree.is_other[node]:
                return say("no training rows")
            return say("only parts of rows with missing values")
        text = say("{n:,} {n:row/rows}", n=rows) + self.words.beside_rows(node, rated, self._number)
        why = "" if self.words.says_why(node) else self.why_not_plain(node)
        return text + say("; ") + why if why else text

    def test(self, node: int, is_brief: bool = False) -> list[str]:
        """Its statistic and its adjusted p-value, if the node's split has them."""
        if (test := self.model.tree.test(node)) is None:
            return []
        name = (
            f"F({test.df:.0f}, {test.residual_df:.0f})"
            if test.residual_df
            else f"χ²({test.df:.0f})"
        )
        is_tiny = is_brief and test.p_value < 0.001  # as journals print it
        return [
            f"{name} = {rounded(test.statistic, 4)}",
            "p < 0.001" if is_tiny else f"p = {p_value(test.log_p)}",
        ]

    def by_hand(self, node: int) -> str:
        """What was done to the node by hand, other than setting its answer."""
        mark, say = self.model.tree.marks.get(node), self.say
        words = {
            "split": say("split by hand"),
            "rounded": say("cut rounded"),
            "collapsed": say("collapsed by hand"),
        }
        return words.get(mark.how, "") if mark else ""

    def estimates_note(self) -> str:
        """What the figures are of, and why the estimates differ from them, unless all is plain."""
        say, name = self.say, self.model.design.columns.weight
        why = {
            None: "",
            "shrinkage": say(
                "Each estimate is shrunk towards those above it, the more so the fewer its rows."
            ),
            "teacher": say("The splits and estimates were learnt from a teacher model."),
        }[self.model.learner.estimates_by]
        figures = why and say("Counts, rates and means are of real rows.")
        if self.model.is_weighted:
            figures = say(
                "Counts are of real rows. Rates, means and shares are weighted by {name!r}.",
                name=name or "sample_weight",
            )
        tests = ""
        if any(map(self.model.tree.test, range(len(self.model.tree)))):
            tests = say("Each p-value is adjusted for the choices that were made at its node.")
        return say(" ").join(filter(None, [figures, why, tests, self.words.note()]))

    def why_not_plain(self, node: int) -> str:
        """Why the node predicts other than its real rows would, if it does."""
        if node in self.model.tree.decided:
            return self.say("set by hand")
        learner = self.model.learner
        is_plain_estimate = learner.estimates_by and learner.class_weight is None
        if is_plain_estimate or not self.model.departs_from_rows(node):
            return self.by_cut_off(node)
        if self.model.is_resampled:
            if self.model.learner.is_constrained:
                return self.say("constrained, or some drawn more than once")
            return self.say("some drawn more than once")
        if self.model.learner.is_constrained:
            return self.say("decided by a constraint or by weights")
        if self.model.tree.spreads_blanks and any(c.has_blanks for c in self.model.schema):
            return self.say("decided by spread rows or by weights")
        return self.say("decided by weights")

    def by_cut_off(self, node: int) -> str:
        """Words for a node that the cut-off keeps from predicting its commonest class."""
        model, cut = self.model, self.model.target.cut_off
        if cut is None or not model.tree.rows[node] or node in model.tree.decided:
            return ""
        answer, tally = model.node_answers[node], model.tree.tally[node]
        if tally[answer] == tally.max():
            return ""
        if answer == cut.positive:
            return self.say("above the cut-off of {share}", share=fine_percent(cut.threshold))
        return self.say("not above the cut-off of {share}", share=fine_percent(cut.threshold))

    def also_taken(self, conditions: Iterable[Condition]) -> str:
        """The blanks and unseen values that a rule takes, and that its own words leave out."""
        say, blanks, unseen = self.say, [], []
        for condition in conditions:
            at, name = condition.column, printable(self.model.schema[condition.column].name)
            is_named = self.model.schema[at].has_blanks or at in self.also_blank
            if condition.blank and not is_named and not condition.admits_none:
                blanks.append(
                    name if condition.blank == 1 else f"{name} ({percent(condition.blank)})"
                )
            if isinstance(condition, Choice) and condition.negated and at not in self.also_unseen:
                unseen.append(name)
        parts = [
            blanks and say("missing {names}", names=say(", ").join(blanks)),
            unseen and say("unseen {names}", names=say(", ").join(unseen)),
        ]
        return say("; ").join(part for part in parts if isinstance(part, str))

    def _known(self, condition: Condition) -> str:
        column = self.model.schema[condition.column]
        name = printable(column.name)
        if condition.admits_none:
            if condition.blank:
                return self.say("{name} is missing", name=name)
            return self.say("{name} has no possible value", name=name)
        if condition.admits_all:
            return self.say("{name} is not missing", name=name)
        if isinstance(condition, Interval):
            return self._interval(column, name, condition)

        count = self.count_reaching(condition)
        if condition.column in self.unnamed:
            return self.say("{name} is one of {n:,} values", name=name, n=count)
        if count == 0:
            if self.is_blanks_only(condition):
                return self.say("{name} is missing or unseen", name=name)
            return self.other_value(condition)
        is_every_value = count == len(column.categories) and not condition.blank
        if is_every_value and condition.column not in self.also_unseen:
            return self.say("{name} is not missing", name=name)
        if condition.negated and count > max(_LONG_LIST, len(condition.codes)):
            values = self._list(column, sorted(condition.codes))
            return self.say("{name} not in {{{values}}}", name=name, values=values)
        values = self._list(column, self.reaching(condition))
        if count == 1:
            return f"{name} = {values}"
        return self.say("{name} in {{{values}}}", name=name, values=values)

    def _interval(self, column: Column, name: str, interval: Interval) -> str:
        low, high = interval.low, interval.high
        if low is None:
            text = f"{name} <= {self.threshold(column, high)}"
        elif high == inf:
            text = f"{name} > {self.threshold(column, low)}"
        else:
            text = f"{self.threshold(column, low)} < {name} <= {self.threshold(column, high)}"
        return text + self.labels_within(column, interval)

    def labels_within(self, column: Column, interval: Interval) -> str:
        """For coded values that were cut as numbers: the labels of those that pass."""
        low, high = interval.low, interval.high
        labels = [
            shown(column, code)
            for code in column.labels
            if (low is None or low < float(code)) and float(code) <= high
        ]
        return f" ({', '.join(labels)})" if labels else ""

    def _extras(self, condition: Condition) -> str:
        """What passes besides the known values."""
        if condition.admits_none or self.is_blanks_only(condition):
            return ""
        text, index = "", condition.column
        if index in self.also_unseen and isinstance(condition, Choice):
            takes_unseen = condition.negated and condition.codes and self.count_reaching(condition)
            text += self.say(" or unseen") if takes_unseen else ""
        if condition.blank and (self.model.schema[index].has_blanks or index in self.also_blank):
            if condition.blank == 1:
                text += self.say(" or missing")
            else:
                text += self.say(" or {share} of missing", share=percent(condition.blank))
        return text

    def is_blanks_only(self, condition: Condition) -> bool:
        """Whether blanks pass but no training value does."""
        if isinstance(condition, Interval):
            return False
        return condition.blank > 0 and not self.count_reaching(condition)

    def _list(self, column: Column, codes: list[int]) -> str:
        return ", ".join(shown(column, column.categories[code]) for code in codes)
