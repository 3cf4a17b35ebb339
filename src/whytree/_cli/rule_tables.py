"""The table of rules, laid out for a terminal, Markdown, CSV or Excel."""

from math import isnan
from typing import Any

import pandas as pd

from whytree._cli.terminal import figure, print_table
from whytree._files.writing import is_formula
from whytree._tree.model import Model
from whytree._tree.wording import percent, rounded
from whytree._words import Speaker

_EXCEL_FORMATS = dict.fromkeys(["share", "rate", "rate_low", "rate_high"], "0.0%")
_EXCEL_FORMATS |= {"rows": "#,##0", "spread_rows": "#,##0", "lift": "0.00"}


def excel_formats(table: pd.DataFrame) -> dict[str, str]:
    names = {name: name.removeprefix("test_") for name in table}
    return {name: _EXCEL_FORMATS[plain] for name, plain in names.items() if plain in _EXCEL_FORMATS}


def for_format(table: pd.DataFrame, kind: str) -> pd.DataFrame:
    table = table.reset_index()
    if kind == "markdown":
        return table.map(lambda cell: float(rounded(cell, 4)) if isinstance(cell, float) else cell)
    if kind in ("csv", "tsv"):  # a leading apostrophe makes a spreadsheet take a cell as text
        return table.map(
            lambda cell: f"'{cell}" if isinstance(cell, str) and is_formula(cell) else cell
        )
    return table


def print_rules(table: pd.DataFrame, model: Model, positive: str | None, say: Speaker) -> None:
    is_checked = "verdict" in table
    if model.classes is None:
        headings = [say("rows"), say("mean ± spread")]
    else:
        rate = say("rate") if positive is None else say("{label} rate", label=positive)
        headings = [say("rows"), say("{rate} (95% interval)", rate=rate), say("lift")]
    if is_checked:
        headings += [say("test {heading}", heading=heading) for heading in headings[:2]]
    rows = [
        [say("node"), say("prediction"), *headings, *[say("verdict")] * is_checked, say("rule")]
    ]
    for node, rule in zip(table.index, table.to_dict("records"), strict=True):
        prediction = rule["prediction"]
        cells = [str(node), rounded(prediction) if model.classes is None else str(prediction)]
        cells += _evidence(rule, "") + ([figure(rule["lift"], 2)] if "lift" in rule else [])
        cells += [*_evidence(rule, "test_"), rule["verdict"]] if is_checked else []
        rows.append([*cells, rule["rule"] + (f"  [{rule['note']}]" if rule.get("note") else "")])
    print_table(rows, "><" + ">" * len(headings) + "<" * (1 + is_checked))

    for prefix, which in ("", say("training")), ("test_", say("test")):
        if n_spread := int(sum(table.get(f"{prefix}spread_rows", []))):
            print(
                say(
                    "{n:,} {which} {n:row was/rows were} spread over several leaves by blanks. "
                    "Each is counted in its heaviest leaf.",
                    n=n_spread,
                    which=which,
                )
            )
    if is_checked:
        counts = table["verdict"].value_counts().items()
        print("\n" + say("; ").join(f"{verdict}: {count:,}" for verdict, count in counts))


def _evidence(rule: dict[str, Any], prefix: str) -> list[str]:
    rows = f"{rule[f'{prefix}rows']:,}"
    if "mean" in rule:
        mean, std = rule[f"{prefix}mean"], rule[f"{prefix}std"]
        return [rows, "-" if isnan(mean) else f"{rounded(mean)} ± {rounded(std, 3)}"]
    rate, low, high = (rule[f"{prefix}rate{end}"] for end in ("", "_low", "_high"))
    return [rows, "-" if isnan(rate) else f"{percent(rate)} ({100 * low:.1f}-{100 * high:.1f})"]
