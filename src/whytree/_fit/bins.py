"""What `whytree bins` finds, as a result that prints and is written like any other."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from whytree._estimators.bin_tables import bins_table, summary_table
from whytree._estimators.binner import TreeBinner
from whytree._fit.dataset import Dataset
from whytree._fit.decision import Decision
from whytree._model.cut_off import CutOffGoal
from whytree._model.labels import labelled_column
from whytree._wording.findings import WhytreeError
from whytree._wording.formats import printable, shortened
from whytree._wording.phrases import Translator
from whytree._wording.sections import COUNT, SCORE, SHARE, WORDS, Section, SectionedResult


@dataclass(frozen=True, repr=False, eq=False)
class Bins(SectionedResult):
    positive: Any
    _label: str  # of that class
    columns: pd.DataFrame
    bins: pd.DataFrame  # by column and bin


def binned(data: Dataset, binner: TreeBinner, say: Translator) -> Bins:
    """It fits the binner, and gives its columns their labels and spellings."""
    if data.design.amounts is not None:
        raise WhytreeError(
            "flag_does_not_apply", "{flag} does not apply to {what}.", flag="--amount", what="bins"
        )
    positive = Decision.about(data, binner.positive, CutOffGoal("threshold", 0.5)).positive
    binner.set_params(positive=positive, categorical_features=data.categorical or "from_dtype")
    binning = binner.fit(*data.rows)._fitted()
    columns = (replace(each, spelling=data.spellings[each.name]) for each in binning.schema)
    named = tuple(
        replace(each, labels=labelled_column(each, data.labels.get(each.name, {})).labels)
        if each.categories
        else each
        for each in columns
    )
    binner._adopt(binning := replace(binning, schema=replace(binning.schema, columns=named)))

    summary, by_name = (
        summary_table(binning, say),
        dict(zip(binning.schema.names, zip(named, binning.columns, strict=True), strict=True)),
    )
    tables = pd.concat({n: bins_table(*by_name[n], say) for n in summary.index}, names=["column"])
    held = say("by cross-validation") if data.design.times is None else say("from later rows")
    notes = [
        say(
            "The held-out IV and the PSI are found {how}. An IV below 0.02 is of no use, and one "
            "above 0.3 is strong.",
            how=held,
        ),
    ]
    text, label = WORDS._replace(text=shortened), _label(data, positive)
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
    return Bins(sections, positive, label, summary, tables)


def _label(data: Dataset, positive: Any) -> str:
    return printable(data.labels.get(data.target_name, {}).get(str(positive), str(positive)))
