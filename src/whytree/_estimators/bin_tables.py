"""A binning as tables."""

from itertools import pairwise

import numpy as np
import pandas as pd

from whytree._model.bins import Binning, ColumnBins
from whytree._table.schema import Column
from whytree._wording.formats import exact, shown
from whytree._wording.phrases import Translator


def summary_table(binning: Binning, say: Translator) -> pd.DataFrame:
    rows = [
        (len(own), own.evidence[1].sum(), own.test_iv, own.psi, _trend(column, own, say))
        for column, own in zip(binning.schema, binning.columns, strict=True)
    ]
    index = pd.Index(binning.schema.names, name="column")
    table = pd.DataFrame(rows, index, ["bins", "iv", "test_iv", "psi", "trend"])
    table = table.astype({"test_iv": float, "psi": float})
    return table.sort_values(["test_iv", "iv"], ascending=False, kind="stable")


def _trend(column: Column, bins: ColumnBins, say: Translator) -> str:
    falls = np.diff(bins.evidence[0][: bins.n_ordinary])
    if column.kind == "category" or not len(falls):
        return ""
    return say("rises") if falls.max() < 0 else say("falls") if falls.min() > 0 else say("mixed")


def bins_table(column: Column, bins: ColumnBins, say: Translator) -> pd.DataFrame:
    counts, (woe, iv) = np.array(bins.counts), bins.evidence
    table = {
        "values": _labels(column, bins, say),
        "rows": bins.rows,
        "share": counts.sum(axis=1) / counts.sum(),
        "rate": counts[:, 1] / counts.sum(axis=1),
        "woe": woe,
        "iv": iv,
    }
    return pd.DataFrame(table).rename_axis("bin")


def _labels(column: Column, bins: ColumnBins, say: Translator) -> list[str]:
    def text(number: float) -> str:
        return exact(number) if column.kind == "number" else shown(column, column.decode(number))

    if column.is_categorical:
        members: list[list[str]] = [[] for _ in range(len(bins))]
        for code, number in enumerate(bins.of(np.arange(len(bins.groups), dtype=float), True)):
            members[number] += [text(code)] * int(number >= 0)
        members[bins.other] += [say("any other value")] * (bins.other >= 0)
        labels = [", ".join(own) for own in members[: bins.n_ordinary]]
    else:
        cuts = list(map(text, bins.cuts))
        inner = [f"> {low}, <= {high}" for low, high in pairwise(cuts)]
        labels = (
            [f"<= {cuts[0]}", *inner, f"> {cuts[-1]}"]
            if cuts
            else [say("any value")] * bins.n_ordinary
        )
    return [*labels, *map(text, bins.specials), *[say("missing")] * bins.has_blanks]
