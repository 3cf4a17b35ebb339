"""`plot_boundary`: two columns' regions, or one column's regression steps."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.collections import PatchCollection
from matplotlib.legend_handler import HandlerTuple
from matplotlib.patches import Patch, Rectangle

from whytree._estimators.unwrap import tree_model_of
from whytree._model.tree_model import TreeModel
from whytree._pictures.charts import axes_or_current, finish
from whytree._pictures.colouring import colouring_of
from whytree._pictures.palette import ACCENT, LINE, MUTED, PAPER, tint
from whytree._pictures.regions import Axis, Region, regions, typical_row
from whytree._runtime import arguments
from whytree._runtime.arrays import Array
from whytree._wording.docstrings import documented
from whytree._wording.formats import printable
from whytree._wording.phrases import Language, Message, Translator

_MOST_POINTS = 3000


@documented
def plot_boundary(
    model: Any,
    X: Any,
    y: Any = None,
    columns: Sequence[str | int] | str | None = None,
    *,
    ax: Any = None,
    lang: Language = "en",
) -> Any:
    """Plot a tree's regions over two columns, or its steps over one, with the rows on top.

    Every other column is held at its median or its commonest value.

    Parameters
    ----------
    y : array-like or None
        The target, which colours the rows.
    columns : list of names or positions, or None
        The one or two columns. By default, the two most important.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import whytree
    >>> X, y = {"a": [1, 1, 9, 9], "b": [1, 9, 1, 9]}, ["ok", "ok", "ok", "ill"]
    >>> ax = whytree.plot_boundary(whytree.DecisionTreeClassifier().fit(X, y), X, y, ["a", "b"])
    """
    fitted, say = tree_model_of(model), Translator(lang)
    sample = None if y is None else fitted.sample(X, y)
    matrix = fitted.encode(X) if sample is None else sample.matrix
    axes = {at: Axis.over(fitted.schema[at], matrix[:, at]) for at in _chosen(fitted, columns)}
    found = list(regions(fitted, axes, typical_row(fitted.schema, matrix)))
    rows = np.random.default_rng(0).permutation(len(matrix))[:_MOST_POINTS]
    places = [axis.spread(matrix[rows, at]) for at, axis in axes.items()]
    target = None if sample is None else sample.y[rows]

    ax, is_steps = axes_or_current(ax), len(axes) == 1 and colouring_of(fitted).draws_steps
    if is_steps:
        _draw_steps(ax, fitted, found, places[0], target)
    else:
        _draw_regions(ax, fitted, found, places, target, say)
    for axis, name in zip(axes.values(), "xy", strict=False):
        getattr(ax, f"set_{name}ticks")(*zip(*axis.ticks(), strict=True))
        getattr(ax, f"set_{name}lim")(axis.low, axis.high)
    if set(fitted.tree.feature[~fitted.tree.is_leaf].tolist()) - set(axes):
        note = say("Other columns are held at their median or commonest value.")
        ax.set_title(note, loc="left", fontsize="small", color=MUTED)
    names = [axis.column.name for axis in axes.values()]
    return finish(ax, *[*names, fitted.target.name if is_steps else ""][:2])


def _chosen(model: TreeModel, columns: Sequence[str | int] | str | None) -> list[int]:
    if columns is None:
        return sorted(np.argsort(-model.importances(), kind="stable")[:2].tolist())
    given = [columns] if isinstance(columns, str | int) else list(columns)
    chosen = [model.schema.position(column) for column in given]
    if len(chosen) not in (1, 2) or len(set(chosen)) < len(chosen):
        arguments.refuse("columns", columns, Message("one or two different columns"))
    return chosen


def _draw_steps(
    ax: Any, model: TreeModel, found: list[Region], x: Array, target: Array | None
) -> None:
    if target is not None:
        ax.scatter(x, target, s=14, color=LINE, linewidths=0)
    found = sorted(found, key=lambda region: region.spans)
    heights = np.repeat([model.tree.value[region.leaf, 0] for region in found], 2)
    ax.plot(np.ravel([region.spans[0] for region in found]), heights, color=ACCENT, linewidth=2)


def _draw_regions(
    ax: Any,
    model: TreeModel,
    found: list[Region],
    places: list[Array],
    target: Array | None,
    say: Translator,
) -> None:
    boxes, colouring = [], colouring_of(model)
    for leaf, spans in found:
        (left, right), (bottom, top) = (*spans, (0.0, 1.0))[:2]
        colour = tint(colouring.of_node(leaf), 0.25)
        boxes.append(Rectangle((left, bottom), right - left, top - bottom, fc=colour, ec=PAPER))
    ax.add_collection(PatchCollection(boxes, match_original=True))
    if len(places) == 1:  # one column's classes: a band, with the rows scattered over its height
        places = [*places, np.random.default_rng(0).uniform(0.1, 0.9, len(places[0]))]
        ax.set(ylim=(0, 1), yticks=[])
    colours: Any = MUTED
    if target is not None:
        colours = list(map(colouring.of_value, target.tolist()))
    ax.scatter(*places, s=20, c=colours, edgecolors=PAPER, linewidths=0.5)
    keys = colouring.legend(say)
    ax.legend(
        [tuple(Patch(color=colour) for colour in key.colours) for key in keys],
        [" → ".join(filter(None, [key.before, key.after])) for key in keys],
        handler_map={tuple: HandlerTuple(ndivide=None, pad=0)},
        title=printable(model.target.name),
        frameon=True,
        edgecolor="none",
    )
