"""A rule set in words."""

from typing import TYPE_CHECKING

import pandas as pd

from whytree._description.tree_wording import TreeWording
from whytree._wording.formats import class_name, percent
from whytree._wording.phrases import Translator
from whytree._wording.sections import COUNT, RATIO, SHARE, WORDS, Section, money_columns

if TYPE_CHECKING:
    from whytree._model.rule_set import RuleSet


def rule_wording(model: "RuleSet", say: Translator) -> TreeWording:
    return TreeWording(model.members()[0], say)


def rule_texts(model: "RuleSet", say: Translator) -> list[str]:
    return list(map(rule_wording(model, say).rule, model.rules))


def training_table(model: "RuleSet", say: Translator) -> pd.DataFrame:
    table = model.as_table(model.figures)
    table.insert(0, "rule", rule_texts(model, say))
    return table


def rule_section(model: "RuleSet", table: pd.DataFrame, say: Translator) -> Section:
    """Of the held-out rows, if the table has their figures."""
    label, own = class_name(model.target, model.positive), "test_" * ("test_rows" in table)
    shown = {
        "number": ("", COUNT),
        f"{own}rows": (say("rows"), COUNT),
        f"{own}rate": (say("{label} rate", label=label), SHARE),
        f"{own}rate_low": (say("95% interval"), SHARE),
        **(
            {"rate": (say("in training"), SHARE), "verdict": (say("verdict"), WORDS)} if own else {}
        ),
        f"{own}lift": (say("lift"), RATIO),
        f"{own}added_rows": (say("adds"), COUNT),
        f"{own}added_rate": (say("rate of those"), SHARE),
        f"{own}only_rows": (say("alone"), COUNT),
        f"{own}only_rate": (say("rate alone"), SHARE),
        **money_columns(label, say, own),
        "rule": (say("rule"), WORDS),
    }
    notes = [
        say(
            "Together they flag {flagged} of the rows, and catch {caught} of the {label} ones.",
            flagged=percent(table[f"{own}added_share"].sum()),
            caught=percent(table[f"{own}added_caught"].sum()),
            label=label,
        ),
        say("A rule adds the rows that no earlier one hits. It is alone where no other does."),
    ]
    title = say("The rules on these rows") if own else say("Rules, on the training rows")
    return Section(
        "rules", title, notes if len(table) else [say("The list is empty.")], table, shown
    )
