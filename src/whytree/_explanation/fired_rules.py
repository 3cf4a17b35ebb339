"""Reasons for a rule set: the rules that fired."""

from typing import TYPE_CHECKING

import numpy as np

from whytree._description.rule_list import rule_texts, rule_wording
from whytree._explanation.reason import Reason, Step
from whytree._runtime.arrays import Array
from whytree._table.identity import UNSEEN
from whytree._wording.formats import shown
from whytree._wording.phrases import Translator

if TYPE_CHECKING:
    from whytree._model.rule_set import RuleSet


def rule_reasons(model: "RuleSet", matrix: Array, say: Translator) -> list[Reason]:
    texts, wording, reasons = rule_texts(model, say), rule_wording(model, say), []
    for row, code, is_hit in zip(
        matrix, model.predict_codes(matrix), model.fired(matrix).T, strict=True
    ):
        fired, prediction, steps = np.flatnonzero(is_hit).tolist(), model.target.decode(code), []
        for condition in (each for at in fired for each in model.rules[at]):
            column, number = model.schema[condition.column], row[condition.column]
            is_known = not (np.isnan(number) or (column.is_categorical and number == UNSEEN))
            text = wording.condition(condition)
            steps.append(Step(column.name, column.decode(number) if is_known else None, text, text))
        named = (say("rule {n}: {rule}", n=at + 1, rule=texts[at]) for at in fired)
        sentence = say(
            "Predicted {prediction} because {why}.",
            prediction=shown(model.target, prediction),
            why=say("; ").join(named) or say("no rule fired"),
        )
        reasons.append(Reason(prediction, steps, -1, {}, sentence))
    return reasons


def fired_columns(model: "RuleSet", matrix: Array, n_reasons: int, say: Translator) -> list[Array]:
    """The numbers of each row's rules, and then the words of the first few."""
    fired, found = model.fired(matrix), np.full((1 + n_reasons, len(matrix)), "", object)
    for number, (text, is_hit) in enumerate(zip(rule_texts(model, say), fired, strict=True), 1):
        rows = np.flatnonzero(is_hit)
        places = fired[:number, rows].sum(axis=0)
        found[0, rows] += np.where(places > 1, f"; {number}", str(number)).astype(object)
        found[places[places <= n_reasons], rows[places <= n_reasons]] = text
    return list(found)
