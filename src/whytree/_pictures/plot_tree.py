"""`plot_tree`: Graphviz's drawing, replayed on matplotlib axes as vector shapes and text."""

import json
from collections.abc import Sequence
from typing import Any

from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text

from whytree._pictures.charts import axes_or_current
from whytree._pictures.fonts import show_as_typed
from whytree._pictures.graphviz import render
from whytree._pictures.picture import check_size, export_graphviz
from whytree._words import Language

_BOLD = 1  # among xdot's font flags
_BACKSLASH = "\uf05c"  # a private-use stand-in: Graphviz's JSON loses the text after a real one
_ALIGNMENTS = {"l": 0.5, "c": 0.0, "r": -0.5}


def plot_tree(
    decision_tree: Any,
    *,
    max_depth: int | None = None,
    feature_names: Sequence[str] | None = None,
    class_names: Sequence[str] | None = None,
    label: str = "all",
    filled: bool = True,
    impurity: bool = False,
    node_ids: bool = False,
    proportion: bool = False,
    rounded: bool = True,
    precision: int | None = None,
    ax: Any = None,
    fontsize: float | None = None,
    lang: Language = "en",
) -> list[Text]:
    """Put the picture of `draw` on matplotlib axes, and return its texts.

    The arguments are scikit-learn's, as in `export_graphviz`. Text scales with the axes so that
    it always fits its node, and `fontsize` has no effect.
    """
    dot = export_graphviz(
        decision_tree,
        max_depth=max_depth,
        feature_names=feature_names,
        class_names=class_names,
        filled=filled,
        impurity=impurity,
        node_ids=node_ids,
        proportion=proportion,
        precision=precision,
        lang=lang,
    )
    assert dot is not None
    check_size(dot.count(" -> "))
    graph = json.loads(render(dot.replace("\\\\", _BACKSLASH), "json"))
    ax = axes_or_current(ax)
    ax.clear()
    _, _, width, height = map(float, graph["bb"].split(","))
    ax.set(xlim=(-4, width + 4), ylim=(-4, height + 4), aspect="equal")
    ax.set_axis_off()
    _replay(ax, graph["_ldraw_"])
    for part in [*graph.get("edges", []), *graph["objects"]]:
        _replay(ax, part["_draw_"] + part.get("_ldraw_", []))
    show_as_typed(ax)
    return list(ax.texts)


def _replay(ax: Any, operations: list[dict[str, Any]]) -> None:
    """Carry out xdot drawing operations."""
    pen = fill = "none"
    size, flags, line = 10.0, 0, {"width": 1.0, "style": "solid"}
    for step in operations:
        match step["op"]:
            case "c":
                pen = step["color"]
            case "C":
                fill = step["color"]
            case "F":
                size = step["size"]
            case "t":
                flags = step["fontchar"]
            case "S" if step["style"].startswith("setlinewidth"):
                line["width"] = float(step["style"][len("setlinewidth(") : -1])
            case "S" if step["style"] in ("solid", "dashed"):
                line["style"] = step["style"]
            case "T":
                x, y = step["pt"]
                x += _ALIGNMENTS[step["align"]] * step["width"]
                weight = "bold" if flags & _BOLD else "normal"
                words = step["text"].replace(_BACKSLASH, "\\")
                text = _FittedText(x, y, words, color=pen, weight=weight, ha="center")
                text.room = size, step["width"]
                ax.add_artist(text)
            case "b" | "B" | "p" | "P" as shape:
                onward = Path.CURVE4 if shape in "bB" else Path.LINETO
                path = Path(step["points"], [Path.MOVETO] + [onward] * (len(step["points"]) - 1))
                face = fill if shape.isupper() else "none"
                patch = _ScaledPatch(path, facecolor=face, edgecolor=pen, linestyle=line["style"])
                patch.line_width = 0.0 if shape == "P" else line["width"]
                ax.add_artist(patch)


def _points_per_unit(ax: Any) -> float:
    (left, _), (right, _) = ax.transData.transform([(0, 0), (1, 0)])
    return float(abs(right - left) * 72 / ax.figure.dpi)


class _ScaledPatch(PathPatch):
    line_width: Any

    def draw(self, renderer: Any) -> None:
        self.set_linewidth(self.line_width * _points_per_unit(self.axes))
        super().draw(renderer)


class _FittedText(Text):
    room: tuple[float, float]  # the size and width that the layout gave it

    def draw(self, renderer: Any) -> None:
        size, width = (length * _points_per_unit(self.axes) for length in self.room)
        if size < 1:  # which matplotlib would enlarge into a smear
            return
        self.set_fontsize(size)
        # matplotlib's font may be wider than the one that Graphviz measured.
        needed = self.get_window_extent(renderer).width * 72 / self.figure.dpi
        self.set_fontsize(max(1, size * min(1, 1.04 * width / max(needed, 1e-9))))
        super().draw(renderer)
