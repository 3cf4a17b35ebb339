"""The result of `rules` as text, for the terminal."""

from math import isnan
from typing import Any

import pandas as pd

from whytree._model.targets.words import Words
from whytree._model.tree_model import TreeModel
from whytree._wording.formats import class_name
from whytree._wording.phrases import Translator
from whytree._wording.sections import Form, money_columns


def rules_as_text(
    table: pd.DataFrame, model: TreeModel, positive: str | None, say: Translator
) -> list[list[str]]:
    """Under a row of headings: node, prediction, the figures, any verdicts, and the rule."""
    is_checked, words = "verdict" in table, model.words(say)
    checks = {
        "rate_check": say("its rate is"),
        "mean_check": say("its mean is"),
        "risk_check": say("its risk is"),
        "decision_check": say("its decision is"),
        "verdict": say("verdict"),
    }
    checks = {name: heading for name, heading in checks.items() if name in table}
    if positive is None and model.target.cut_off:
        positive = class_name(model.target, model.target.cut_off.positive)
    level, others = words.level_heading(positive), other_columns(table, words)
    headings = [
        say("rows"),
        say("{rate} (95% interval)", rate=level) if words.has_intervals else level,
    ]
    tested = [say("test {heading}", heading=heading) for heading in headings] * is_checked
    headings += [heading for heading, _ in others.values()] + tested
    money = (
        money_columns(_flagged_label(model, positive), say, "test_")
        if "test_amount" in table
        else {}
    )
    headings += [heading for heading, _ in money.values()]
    rows = [[say("node"), say("prediction"), *headings, *checks.values(), say("rule")]]
    for node, rule in zip(table.index, table.to_dict("records"), strict=True):
        prediction = rule["prediction"]
        cells = [
            str(node),
            str(prediction) if model.target.is_categorical else words.brief(prediction),
        ]
        cells += _evidence(rule, "", words)
        cells += _cells(rule, others)
        if is_checked:
            cells += [
                *_evidence(rule, "test_", words),
                *_cells(rule, money),
                *map(rule.get, checks),
            ]
        also = rule["also_takes"] and say("also takes {values}", values=rule["also_takes"])
        remarks = say("; ").join(filter(None, [rule.get("note"), also]))
        rows.append([*cells, rule["rule"] + (f"  [{remarks}]" if remarks else "")])
    return rows


def _cells(rule: dict[str, Any], shown: dict[str, tuple[str, Form]]) -> list[str]:
    return [
        "-" if isnan(rule[name]) else form.text(rule[name]) for name, (_, form) in shown.items()
    ]


def _flagged_label(model: TreeModel, positive: str | None) -> str:
    return positive or class_name(model.target, model.positive_class() or 0)


def other_columns(table: pd.DataFrame, words: Words) -> dict[str, tuple[str, Form]]:
    return {name: each for name, each in words.rule_columns().items() if name in table}


def rules_summary(table: pd.DataFrame, say: Translator) -> list[str]:
    """Sentences on how many rows were spread, and how many rules hold."""
    lines = []
    for prefix, which in ("", say("training")), ("test_", say("test")):
        if n_spread := int(sum(table.get(f"{prefix}spread_rows", []))):
            lines.append(
                say(
                    "{n:,} {which} {n:row was/rows were} spread over several leaves by missing "
                    "values. Each is counted in its heaviest leaf.",
                    n=n_spread,
                    which=which,
                )
            )
    if "verdict" in table:
        counts = table["verdict"].value_counts().items()
        lines.append(say("; ").join(f"{verdict}: {count:,}" for verdict, count in counts))
    return lines


def _evidence(rule: dict[str, Any], prefix: str, words: Words) -> list[str]:
    level, interval = level_in(rule, prefix, words)
    return [f"{rule[f'{prefix}rows']:,}", f"{level} ({interval})" if interval else level]


def level_in(rule: dict[str, Any], prefix: str, words: Words) -> tuple[str, str]:
    """A leaf's figure, and any interval."""
    return ("-", "") if isnan(rule[prefix + words.level_key]) else words.level_of(rule, prefix)
