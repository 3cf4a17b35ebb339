"""Painting shapes on matplotlib axes. Lines and text scale with the axes, so they always fit."""

from typing import Any

import numpy as np
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import BoxStyle
from matplotlib.path import Path
from matplotlib.text import Text

from whytree._pictures.fonts import main_family, show_as_typed
from whytree._pictures.palette import PAPER
from whytree._pictures.shapes import Curve, Drawing, Rect, Words

_SIDES = {"start": "left", "middle": "center", "end": "right"}


def as_figure(drawing: Drawing, needs_fonts: bool, scale: float = 1) -> Figure:
    figure = Figure((scale * drawing.width / 72, scale * drawing.height / 72), facecolor=PAPER)
    figure.set_layout_engine("none")
    paint(drawing, figure.add_axes((0, 0, 1, 1)), needs_fonts)
    return figure


def paint(drawing: Drawing, ax: Any, needs_fonts: bool = True) -> list[Text]:
    ax.set(xlim=(0, drawing.width), ylim=(drawing.height, 0), aspect="equal")
    ax.set_axis_off()
    outlines = _Outlines([each for each in drawing.shapes if not isinstance(each, Words)])
    ax.add_collection(outlines, autolim=False)
    texts = [ax.add_artist(_Text(each)) for each in drawing.shapes if isinstance(each, Words)]
    show_as_typed(ax, needs_fonts)
    return texts


def _points_per_unit(ax: Any) -> float:
    (left, _), (right, _) = ax.transData.transform([(0, 0), (1, 0)])
    return round(float(abs(right - left) * 72 / ax.figure.dpi), 3)


def _path(shape: Rect | Curve) -> Path:
    if isinstance(shape, Rect):
        style: Any = BoxStyle("round", pad=0, rounding_size=shape.radius)
        return style(*shape.at, *shape.size, 1)
    points = np.add(shape.at, [(0, 0), *shape.steps])
    return Path(points, [Path.MOVETO, *[Path.CURVE4] * len(shape.steps)])


class _Outlines(PathCollection):
    def __init__(self, shapes: list[Rect | Curve]) -> None:
        super().__init__(
            list(map(_path, shapes)),
            facecolors=[to_rgba(getattr(each, "fill", "none"), each.opacity) for each in shapes],
            edgecolors=[to_rgba(each.stroke, each.opacity) for each in shapes],
            linestyles=[(0, (3, 2)) if each.is_dashed else "solid" for each in shapes],
            capstyle="butt",
            snap=False,
        )
        self.weights = np.array([each.weight for each in shapes])

    def draw(self, renderer: Any) -> None:
        self.set_linewidth((self.weights * _points_per_unit(self.axes)).tolist())
        super().draw(renderer)


class _Text(Text):
    def __init__(self, words: Words) -> None:
        super().__init__(
            *words.at,
            words.text,
            color=words.fill,
            alpha=words.opacity,
            family=main_family(),
            weight="bold" if words.is_bold else "normal",
            ha=_SIDES[words.anchor],
            va="baseline",
            parse_math=False,
            usetex=False,
        )
        self.natural_size = words.size

    def draw(self, renderer: Any) -> None:
        size = self.natural_size * _points_per_unit(self.axes)
        if size >= 1:  # as matplotlib would enlarge less into a smear
            self.set_fontsize(size)
            super().draw(renderer)
