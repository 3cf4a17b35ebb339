"""What can be said of a row beside its prediction: its leaf, its reasons, and what is unfamiliar.

`predict`, SQL and Python all take their words and their conditions from here.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from whytree._description.tree_wording import TreeWording
from whytree._estimators.unwrap import tree_model_of
from whytree._explanation.familiarity import Doubt, blank_in, doubts, is_met, unseen_in
from whytree._explanation.fired_rules import fired_columns
from whytree._explanation.leading_facts import LeadingFacts
from whytree._model.conditions import Choice, Condition
from whytree._model.model import Model, is_rule_set
from whytree._model.targets.survival.curves import survival_at, survival_by_leaf
from whytree._model.targets.target import one_target_only
from whytree._model.tree_model import TreeModel
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._wording.findings import WhytreeError, warn
from whytree._wording.formats import exact, printable
from whytree._wording.phrases import Translator

MAX_REASONS = 100
SEPARATOR = "; "  # between the doubts about one row


class RowText(NamedTuple):
    """Words for the rows whose value in one column meets any of the conditions."""

    column: int
    conditions: list[Condition]
    text: str


class Fact(NamedTuple):
    text: str
    exceptions: list[RowText]  # for a row that came the same way with a blank or an unseen value


@dataclass(frozen=True)
class RowNotes:
    """The notes that were asked for."""

    model: Model
    leaf: bool
    n_reasons: int
    unfamiliar: bool
    say: Translator
    horizons: Any = None  # at which to give the survival

    def __post_init__(self) -> None:
        arguments.count("reasons", self.n_reasons, 0, MAX_REASONS)
        if self.leaf:
            tree_model_of(self.model, takes_several=True)
        if self.model.target.is_several and (self.n_reasons or self.unfamiliar):
            raise one_target_only()
        if self.unfamiliar and not self.model.has_profiles:
            warn(
                "no_training_ranges",
                "This model does not hold its training ranges, so numbers are not checked for "
                "being unfamiliar. Fit it again to have them.",
            )

    @cached_property
    def times(self) -> Array:
        if self.horizons is None:
            return np.empty(0)
        return np.array(self.model.target.with_horizons(self.horizons).horizons)

    def for_code(self) -> "RowNotes":
        if len(self.times):
            tree_model_of(self.model)
        if self.n_reasons and not (isinstance(self.model, TreeModel) or is_rule_set(self.model)):
            raise WhytreeError(
                "cannot_export_reasons",
                "An ensemble's reasons are Shapley values, which exported code does not work out. "
                "`whytree predict --reasons` gives them.",
            )
        return self

    @property
    def names(self) -> list[str]:
        ends = ["prediction_low", "prediction_high"] * bool(self.model.intervals)
        leaf = ["leaf"] * self.leaf
        leaf += [f"leaf_{self.model.words(self.say).level_key}"] if self.has_leaf_rate else []
        reasons = [f"reason_{number + 1}" for number in range(self.n_reasons)]
        survival = [f"survival_{exact(time).replace('.', '_')}" for time in self.times.tolist()]
        reasons = ["rules_fired"] * is_rule_set(self.model) + reasons
        return ends + survival + leaf + reasons + ["unfamiliar"] * self.unfamiliar

    @property
    def has_leaf_rate(self) -> bool:
        return self.leaf and not self.model.target.is_several

    def leaf_rates(self) -> Array:
        """By node: the real training rate of the positive class or else its own, or its mean."""
        model = tree_model_of(self.model)
        tree, rows = model.tree, np.where(model.tree.rows > 0, model.tree.rows, np.nan)
        observed = model.target.observed(tree.tally, rows)
        return observed[np.arange(len(tree)), model.target.rated(model.node_answers)]

    def leaf_survival(self) -> Array:
        """[node, time]"""
        return survival_by_leaf(tree_model_of(self.model).tree, self.times)

    def doubts(self) -> list[RowText]:
        return [
            RowText(at, conditions, _doubt_text(self.model.schema[at].name, doubt, self.say))
            for at, doubt, conditions in doubts(self.model)
        ]

    def columns(self, X: Any, matrix: Array) -> list[Array]:
        """One for each of `names`. `matrix` is X, encoded."""
        model = self.model
        found = list(model.predict_interval(matrix).T) if model.intervals else []
        found += list(survival_at(model, matrix, self.times).T) if len(self.times) else []
        if self.leaf:
            found += [leaves := tree_model_of(model, takes_several=True).router.leaves(matrix)[0]]
            found += [self.leaf_rates()[leaves]] if self.has_leaf_rate else []
        if is_rule_set(model):
            found += fired_columns(model, matrix, self.n_reasons, self.say)
        elif self.n_reasons and isinstance(model, TreeModel):
            found += list(TreeReasons(model, self.n_reasons, self.say).of_rows(matrix).T)
        elif self.n_reasons:
            from whytree._explanation.ensemble_reasons import (
                leading_facts,  # which one tree never loads
            )

            found += list(leading_facts(model, model.table(X), self.n_reasons, self.say).T)
        if self.unfamiliar:
            texts = np.full(len(matrix), "", object)
            for column, conditions, text in self.doubts():
                rows = np.flatnonzero(is_met(conditions, matrix[:, column]))
                texts[rows] = [SEPARATOR.join(filter(None, [old, text])) for old in texts[rows]]
            found.append(texts)
        return found


def _doubt_text(name: str, doubt: Doubt, say: Translator) -> str:
    if doubt is Doubt.BLANK:
        return say("{name} is missing, as it never was in training", name=printable(name))
    if doubt is Doubt.UNSEEN:
        return say("{name} is a value unseen in training", name=printable(name))
    return say("{name} is far outside the training range", name=printable(name))


class TreeReasons:
    """A row that blanks spread has only the facts above the split that spread it."""

    def __init__(self, model: TreeModel, most: int, say: Translator) -> None:
        self.model, self.most, self.say = model, most, say
        self.leading, self.wording = LeadingFacts(model), TreeWording(model, say)

    def at(self, node: int, answer: int) -> list[Fact]:
        return list(map(self._fact, self.leading.at(node, answer)[: self.most]))

    def answers_at(self, node: int) -> Iterator[int]:
        """What a row that stops at this node can be predicted, as `at` takes it."""
        if not self.model.tree.is_leaf[node]:
            return iter(range(self.model.target.n_outputs))
        return iter([int(self.model.target.output_behind(self.model.node_answers[node]))])

    def of_rows(self, matrix: Array) -> Array:
        """[row, reason], with empty text where there are fewer."""
        model, texts = self.model, np.full((len(matrix), self.most), "", object)
        n_answers = model.target.n_outputs
        kinds = model.router.stops(matrix)[0] * n_answers
        kinds += model.target.output_behind(model.predict_codes(matrix))
        order = np.argsort(kinds, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(kinds[order])) + 1):
            for place, fact in enumerate(self.at(*divmod(int(kinds[rows[0]]), n_answers))):
                texts[rows, place] = fact.text
                for column, conditions, text in fact.exceptions:
                    texts[rows[is_met(conditions, matrix[rows, column])], place] = text
        return texts

    def _fact(self, condition: Condition) -> Fact:
        at, column = condition.column, self.model.schema[condition.column]
        missing = self.say("{name} is missing", name=printable(column.name))
        if condition.admits_none:
            return Fact(missing, [])
        exceptions = []
        if condition.blank and not self.model.tree.spreads_blanks:
            exceptions.append(RowText(at, [blank_in(column, at)], missing))
        if isinstance(condition, Choice) and condition.negated:
            text = _doubt_text(column.name, Doubt.UNSEEN, self.say)
            exceptions.append(RowText(at, [unseen_in(column, at)], text))
        return Fact(self.wording.condition(replace(condition, blank=0.0)), exceptions)
