"""`plot_comparison`: what a tree that can be read costs in quality."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import FuncFormatter, NullFormatter

from whytree._pictures.charts import axes_or_current, finish
from whytree._pictures.palette import ACCENT, INK, LINE, MUTED
from whytree._words import Language, Translator

_LINE_OF_TEXT = 0.055  # as a share of the chart's height


def plot_comparison(results: pd.DataFrame, *, ax: Any = None, lang: Language = "en") -> Any:
    """Each learner's skill against its leaves, from the result of `compare`. Returns the axes.

    A line joins the learners that no smaller one beats.
    """
    if not isinstance(results, pd.DataFrame) or not {"leaves", "skill"} <= set(results):
        raise TypeError("plot_comparison needs the table that compare(X, y) returns.")
    ax, say = axes_or_current(ax), Translator(lang)
    points = results.dropna(subset="skill").sort_values(
        ["leaves", "skill"], ascending=[True, False]
    )
    is_best = points["skill"] >= points["skill"].cummax()
    ax.plot(points["leaves"][is_best], points["skill"][is_best], color=ACCENT, linewidth=1)
    ax.scatter(points["leaves"], points["skill"], c=np.where(is_best, ACCENT, MUTED), zorder=3)
    ax.set_xscale("log")
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}"))
    ax.xaxis.set_minor_formatter(NullFormatter())

    # Learners crowd together, so their names stand in a column at the side, in their order.
    low, high = ax.get_ylim()
    height = 1.0 + _LINE_OF_TEXT
    ranked = points.sort_values("skill", ascending=False)
    for rank, (name, leaves, skill) in enumerate(ranked[["leaves", "skill"]].itertuples()):
        floor = (len(ranked) - 1 - rank) * _LINE_OF_TEXT
        height = max(floor, min(height - _LINE_OF_TEXT, (skill - low) / (high - low)))
        ax.annotate(
            str(name),
            (leaves, skill),
            (1.06, height),
            textcoords="axes fraction",
            color=INK,
            va="center",
            arrowprops={"arrowstyle": "-", "color": LINE, "linewidth": 0.6, "relpos": (0, 0.5)},
        )
    return finish(ax, say("leaves"), say("skill in validation"))
