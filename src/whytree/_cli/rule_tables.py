"""The table of rules, laid out for a terminal, Markdown, CSV or Excel."""

import re
from typing import Any

import pandas as pd

from whytree._cli.terminal import print_table
from whytree._decision.sentences import decision_sentences
from whytree._description.rule_list import rule_section
from whytree._description.tree_wording import TreeWording
from whytree._model.model import is_rule_set
from whytree._rules.leaf_figures import VERDICT_COLUMNS
from whytree._rules.table import rules_as_text, rules_summary
from whytree._wording.formats import rounded
from whytree._wording.phrases import Translator

_EXCEL_FORMATS = dict.fromkeys(["share", "rate", "rate_low", "rate_high", "estimate"], "0.0%")
_EXCEL_FORMATS |= {"caught": "0.0%", "amount_rate": "0.0%"}
_EXCEL_FORMATS |= dict.fromkeys(["amount", "positive_amount"], "#,##0.00")
_EXCEL_FORMATS |= dict.fromkeys(["survival", "survival_low", "survival_high"], "0.0%")
_EXCEL_FORMATS |= {
    "rows": "#,##0",
    "effective_rows": "#,##0",
    "spread_rows": "#,##0",
    "lift": "0.00",
}


def excel_formats(table: pd.DataFrame) -> dict[str, str]:
    names = {name: re.sub("^(test_)?(added_|only_)?", "", name) for name in table}
    if "lift" not in table:  # so a rate is one per unit of exposure, and no share
        names = {name: plain for name, plain in names.items() if not plain.startswith("rate")}
    return {name: _EXCEL_FORMATS[plain] for name, plain in names.items() if plain in _EXCEL_FORMATS}


def for_format(table: pd.DataFrame, kind: str) -> pd.DataFrame:
    table = table.reset_index()
    if kind == "markdown":
        return table.map(lambda cell: float(rounded(cell, 4)) if isinstance(cell, float) else cell)
    return table


def print_rules(table: pd.DataFrame, model: Any, positive: str | None, say: Translator) -> None:
    if is_rule_set(model):
        print(rule_section(model, table, say))
        return
    if model.target.is_several:
        for part in model.parts:
            print("\n" * (part is not model.parts[0]) + part.words(say).task())
            own = table[table["target"] == part.target.name]
            print_rules(own.fillna({"note": ""}), part, positive, say)
        return
    rows = rules_as_text(table, model, positive, say)
    n_words = 1 + len(table.columns.intersection(VERDICT_COLUMNS))
    print_table(rows, "><" + ">" * (len(rows[0]) - 2 - n_words) + "<" * n_words)
    decision = " ".join(decision_sentences(model, say))
    for line in filter(
        None, [TreeWording(model, say).estimates_note(), decision, *rules_summary(table, say)]
    ):
        print("\n" + line)
