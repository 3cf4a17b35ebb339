"""`plot_comparison`: what a tree that can be read costs in quality."""

from typing import Any

import pandas as pd
from matplotlib.ticker import FuncFormatter, NullFormatter

from whytree._pictures.charts import axes_or_current, finish
from whytree._pictures.palette import LINE, class_colour
from whytree._wording.docstrings import documented
from whytree._wording.phrases import Language, Translator

_MARKERS = "osD^vPX"


@documented
def plot_comparison(results: pd.DataFrame, *, ax: Any = None, lang: Language = "en") -> Any:
    """Plot each learner's skill against its leaves, which shows what a readable tree costs.

    A line joins the learners that no smaller one beats.

    Parameters
    ----------
    results : DataFrame
        The result of `compare`.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import whytree
    >>> results = whytree.compare({"x": range(60)}, [x >= 30 for x in range(60)], cv=2)
    >>> ax = whytree.plot_comparison(results)
    """
    if not isinstance(results, pd.DataFrame) or not {"leaves", "skill"} <= set(results):
        raise TypeError("plot_comparison needs the table that compare(X, y) returns.")
    ax, say = axes_or_current(ax), Translator(lang)
    points = results.dropna(subset="skill").sort_values(
        ["leaves", "skill"], ascending=[True, False]
    )
    is_best = points["skill"] >= points["skill"].cummax()
    ax.plot(points["leaves"][is_best], points["skill"][is_best], color=LINE, zorder=1)
    ranked = points.sort_values("skill", ascending=False)[["leaves", "skill"]]
    for rank, (name, leaves, skill) in enumerate(ranked.itertuples()):
        marker = _MARKERS[rank % len(_MARKERS)]
        ax.plot(leaves, skill, marker, color=class_colour(rank), label=f"{name}  {skill:.3f}")
    ax.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    ax.set_xscale("log")
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}"))
    ax.xaxis.set_minor_formatter(NullFormatter())
    return finish(ax, say("leaves"), say("skill in validation"))
