"""A chart of each column's bins."""

import math
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from whytree._pictures.fonts import show_as_typed
from whytree._pictures.palette import ACCENT, INK, LINE, MUTED, tint
from whytree._wording.formats import figure, percent, shortened
from whytree._wording.phrases import Translator

MOST_CHARTS, _ACROSS, _MOST_LETTERS = 60, 3, 30


def bins_figure(
    summary: pd.DataFrame, tables: dict[str, pd.DataFrame], label: str, say: Translator
) -> Figure:
    """In the order of the summary, and all on one scale."""
    names = list(summary.index[:MOST_CHARTS])
    across = min(_ACROSS, len(names))
    down, tallest = math.ceil(len(names) / across), max(len(tables[name]) for name in names)
    size = max(6.4 * across, 7), down * (1.0 + 0.27 * tallest) + 0.5
    drawn = Figure(size)
    drawn.set_layout_engine("constrained", w_pad=0.25, h_pad=0.08)
    highest = max(tables[name]["rate"].max() for name in names)
    for at, name in enumerate(names, 1):
        ax = drawn.add_subplot(down, across, at)
        _chart(ax, tables[name], highest, tallest, say)
        ivs = {key: figure(summary.loc[name, key]) for key in ("iv", "test_iv")}
        title = say(
            "{name}: IV {iv}, held out {test_iv}", name=shortened(name, _MOST_LETTERS), **ivs
        )
        ax.set_title(title, loc="left", color=INK, fontsize=11)
    drawn.suptitle(
        say(
            "Each bar is a bin's {label} rate. The dashed line is the rate of all rows.",
            label=label,
        ),
        color=MUTED,
        fontsize=10,
    )
    show_as_typed(drawn)
    return drawn


def _chart(ax: Any, table: pd.DataFrame, highest: float, tallest: int, say: Translator) -> None:
    ax.barh(table.index, table["rate"], color=tint(ACCENT, 0.7), height=0.65)
    ax.axvline(table["rate"] @ table["share"], color=MUTED, linestyle="--", linewidth=0.8)
    labels = [shortened(own, _MOST_LETTERS) for own in table["values"]]
    ax.set_yticks(table.index, labels, fontsize=9)
    ax.set(xlim=(0, 1.03 * highest), ylim=(tallest - 0.5, -0.6))
    for own in table.itertuples():
        note = say(
            "{share} of rows, WOE {woe}",
            share=percent(own.share),
            woe=figure(round(own.woe, 2) + 0.0, 2),
        )
        ax.text(1.05 * highest, own.Index, note, va="center", color=MUTED, fontsize=8)
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(LINE)
    ax.tick_params(color=LINE, labelcolor=MUTED)
