"""Bins as a result that prints and is written like any other."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from whytree._estimators.bin_tables import bins_table, summary_table
from whytree._model.bins import Binning
from whytree._wording.formats import printable, shortened
from whytree._wording.phrases import Translator
from whytree._wording.sections import COUNT, SCORE, SHARE, WORDS, Section, SectionedResult


@dataclass(frozen=True, repr=False, eq=False)
class Bins(SectionedResult):
    positive: Any
    _label: str  # of that class
    _target: str
    columns: pd.DataFrame
    bins: pd.DataFrame  # by column and bin


def bins_result(
    binning: Binning, target: str, say: Translator, label: str = "", is_forward: bool = False
) -> Bins:
    """`is_forward` tells that later rows were held out, and not random ones."""
    label = printable(label or str(binning.positive))
    summary = summary_table(binning, say)
    by_name = {c.name: (c, own) for c, own in zip(binning.schema, binning.columns, strict=True)}
    tables = pd.concat({n: bins_table(*by_name[n], say) for n in summary.index}, names=["column"])
    held = say("from later rows") if is_forward else say("by cross-validation")
    notes = [
        say(
            "The held-out IV and the PSI are found {how}. An IV below 0.02 is of no use, and one "
            "above 0.3 is strong.",
            how=held,
        ),
    ]
    text = WORDS._replace(text=shortened)
    ranked = {
        "column": (say("column"), text),
        "bins": (say("bins"), COUNT),
        "iv": ("IV", SCORE),
        "test_iv": (say("held-out IV"), SCORE),
        "psi": ("PSI", SCORE),
        "trend": (say("its rate"), WORDS),
    }
    shown = {
        "column": (say("column"), text),
        "values": (say("values"), text),
        "rows": (say("rows"), COUNT),
        "share": (say("share"), SHARE),
        "rate": (say("{label} rate", label=label), SHARE),
        "woe": ("WOE", SCORE),
        "iv": ("IV", SCORE),
    }
    sign = say(
        "WOE is ln(share of the others ÷ share of {label}), so a higher one has fewer {label}.",
        label=label,
    )
    sections = [
        Section("columns", say("Columns, by held-out information value"), notes, summary, ranked),
        Section("bins", say("Bins"), [sign], tables, shown),
    ]
    return Bins(sections, binning.positive, label, target, summary, tables)
