"""The result of `rules` as text, for the terminal."""

from math import isnan
from typing import Any

import pandas as pd

from whytree._model.tree_model import TreeModel
from whytree._wording.formats import class_name, figure, percent, rounded
from whytree._wording.phrases import Translator


def rules_as_text(
    table: pd.DataFrame, model: TreeModel, positive: str | None, say: Translator
) -> list[list[str]]:
    """Under a row of headings: node, prediction, the figures, any verdicts, and the rule."""
    is_checked = "verdict" in table
    checks = {
        "rate_check": say("its rate is"),
        "mean_check": say("its mean is"),
        "decision_check": say("its decision is"),
        "verdict": say("verdict"),
    }
    checks = {name: heading for name, heading in checks.items() if name in table}
    if positive is None and model.target.cut_off:
        positive = class_name(model.target, model.target.cut_off.positive)
    if "mean" in table:
        headings = [say("rows"), say("mean ± spread")]
    else:
        rate = say("rate") if positive is None else say("{label} rate", label=positive)
        headings = [say("rows"), say("{rate} (95% interval)", rate=rate), say("lift")]
    headings += [say("estimate")] if "estimate" in table else []
    if is_checked:
        headings += [say("test {heading}", heading=heading) for heading in headings[:2]]
    rows = [[say("node"), say("prediction"), *headings, *checks.values(), say("rule")]]
    for node, rule in zip(table.index, table.to_dict("records"), strict=True):
        prediction = rule["prediction"]
        cells = [str(node), rounded(prediction) if "mean" in rule else str(prediction)]
        cells += _evidence(rule, "") + ([figure(rule["lift"], 2)] if "lift" in rule else [])
        cells += [percent(rule["estimate"])] if "estimate" in rule else []
        cells += [*_evidence(rule, "test_"), *map(rule.get, checks)] if is_checked else []
        also = rule["also_takes"] and say("also takes {values}", values=rule["also_takes"])
        remarks = say("; ").join(filter(None, [rule.get("note"), also]))
        rows.append([*cells, rule["rule"] + (f"  [{remarks}]" if remarks else "")])
    return rows


def rules_summary(table: pd.DataFrame, say: Translator) -> list[str]:
    """Sentences on how many rows were spread, and how many rules hold."""
    lines = []
    for prefix, which in ("", say("training")), ("test_", say("test")):
        if n_spread := int(sum(table.get(f"{prefix}spread_rows", []))):
            lines.append(
                say(
                    "{n:,} {which} {n:row was/rows were} spread over several leaves by blanks. "
                    "Each is counted in its heaviest leaf.",
                    n=n_spread,
                    which=which,
                )
            )
    if "verdict" in table:
        counts = table["verdict"].value_counts().items()
        lines.append(say("; ").join(f"{verdict}: {count:,}" for verdict, count in counts))
    return lines


def _evidence(rule: dict[str, Any], prefix: str) -> list[str]:
    return [f"{rule[f'{prefix}rows']:,}", level_with_spread(rule, prefix)]


def level_with_spread(rule: dict[str, Any], prefix: str) -> str:
    """A mean with its standard deviation, or a rate with its interval in brackets."""
    if "mean" in rule:
        mean, std = rule[f"{prefix}mean"], rule[f"{prefix}std"]
        return "-" if isnan(mean) else f"{rounded(mean)} ± {rounded(std, 3)}"
    rate, low, high = (rule[f"{prefix}rate{end}"] for end in ("", "_low", "_high"))
    return "-" if isnan(rate) else f"{percent(rate)} ({100 * low:.1f}-{100 * high:.1f})"
