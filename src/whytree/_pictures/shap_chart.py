"""`plot_shap`: how much each column moves the output, and which way."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.lines import Line2D

from whytree._explanation.shap_values import ShapValues
from whytree._pictures.charts import axes_or_current, finish
from whytree._pictures.palette import INK, LINE, MUTED, scale_colour
from whytree._runtime import arguments
from whytree._wording.docstrings import documented
from whytree._wording.formats import printable, rounded
from whytree._wording.phrases import Language, Translator

_MOST_POINTS = 1000


@documented
def plot_shap(
    found: ShapValues,
    *,
    output: int = -1,
    top: int | None = 15,
    ax: Any = None,
    lang: Language = "en",
) -> Any:
    """Plot Shapley values, with a dot for each row and column.

    Parameters
    ----------
    found : ShapValues
        The result of `shap_values`.
    output : int
        Of several classes or targets, the position of the one to show.
    top : int or None
        The most columns to show.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.DecisionTreeRegressor().fit({"x": [1, 9]}, [10, 4])
    >>> ax = whytree.plot_shap(whytree.shap_values(tree, {"x": [2, 8]}))
    """
    if not isinstance(found, ShapValues):
        raise TypeError("plot_shap needs the result of shap_values(model, X).")
    arguments.limit("top", top)
    ax, say, rng = axes_or_current(ax), Translator(lang), np.random.default_rng(0)
    values = found.values if found.values.ndim == 2 else found.values[..., output]
    sizes = abs(values).mean(axis=0)
    ranked = np.argsort(-sizes, kind="stable")[:top][::-1].tolist()
    rows = rng.permutation(len(values))[:_MOST_POINTS]
    ax.axvline(0, color=LINE, linewidth=1)
    for place, at in enumerate(ranked):
        cells = pd.Series(found.display_data[rows, at]).infer_objects()
        ranks = cells.rank(pct=True) if cells.dtype.kind in "iufbmM" else np.full(len(rows), np.nan)
        colours = [MUTED if np.isnan(rank) else scale_colour(rank) for rank in ranks]
        heights = place + rng.uniform(-0.28, 0.28, len(rows))
        ax.scatter(values[rows, at], heights, s=9, c=colours, linewidths=0, alpha=0.8)
    names = (f"{printable(found.feature_names[at])} ({rounded(sizes[at], 2)})" for at in ranked)
    ax.set_yticks(range(len(ranked)), list(names))
    keys = {say("low value"): scale_colour(0), say("high value"): scale_colour(1)}
    keys[say("category or missing value")] = MUTED
    dots = [Line2D([], [], marker="o", linestyle="", color=colour) for colour in keys.values()]
    ax.legend(dots, list(keys), frameon=False, loc="best")
    if (name := found.output_names) is not None:
        name = printable(name if isinstance(name, str) else name[output])
        ax.set_title(say("To the right speaks for {name}", name=name), color=INK)
    return finish(ax, say("SHAP value; in brackets, its mean size"), "")
