"""The report on bins: the columns by information value, and each one's bins."""

from collections.abc import Sequence
from dataclasses import replace

from whytree._description.bins import Bins
from whytree._pages.templates import render_page
from whytree._wording.formats import figure, printable
from whytree._wording.phrases import Translator
from whytree._wording.sections import WORDS


def bins_page(bins: Bins, say: Translator, notes: Sequence[str] = (), command: str = "") -> str:
    every, columns = bins._section("bins"), []
    shown = {**every.shown, "values": (every.shown["values"][0], WORDS)}  # whole, however long
    for name, table in bins.bins.groupby("column", sort=False):
        ivs = {key: figure(bins.columns.loc[name, key]) for key in ("iv", "test_iv")}
        title = say("{name}: IV {iv}, held out {test_iv}", name=printable(name), **ivs)
        section = replace(every, title=title, table=table.droplevel("column"), shown=shown)
        columns.append((section, (table["rate"] / bins.bins["rate"].max()).fillna(0).tolist()))
    return render_page(
        "bins.html",
        say,
        target=printable(bins._target),
        label=bins._label,
        ranking=bins._section("columns"),
        woe_notes=every.notes,
        columns=columns,
        warnings=notes,
        command=command,
    )
