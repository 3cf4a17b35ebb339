"""The three shapes of which trees are drawn. `paint.py` paints them, and so does the pages' script.

Lengths are in points, or a page's pixels, and y runs downwards.
"""

from collections.abc import Iterable
from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

Point: TypeAlias = tuple[float, float]


class _Shape(Struct, frozen=True, tag=True, omit_defaults=True, kw_only=True):
    opacity: float = 1.0


class Rect(_Shape, frozen=True):
    at: Point  # its top left
    size: Point
    fill: str = "none"
    stroke: str = "none"
    weight: float = 1.2
    radius: float = 0.0
    is_dashed: bool = False


class Words(_Shape, frozen=True):
    at: Point  # on the baseline
    text: str
    size: float
    fill: str
    is_bold: bool = False
    anchor: Literal["start", "middle", "end"] = "middle"


class Curve(_Shape, frozen=True):
    at: Point
    steps: tuple[Point, ...]  # from `at`: two control points and an end, for each cubic piece
    stroke: str
    weight: float
    is_dashed: bool = False


Shape: TypeAlias = Rect | Words | Curve


class Drawing(Struct, frozen=True):
    shapes: list[Shape]  # the later over the earlier, with the origin at the top left
    width: float
    height: float

    def moved(self, x: float, y: float) -> list[Shape]:
        return [
            replace(each, at=(round(each.at[0] + x, 1), round(each.at[1] + y, 1)))
            for each in self.shapes
        ]


EMPTY = Drawing([], 0, 0)


def line(start: Point, end: Point, stroke: str, weight: float, is_dashed: bool = False) -> Curve:
    step = round(end[0] - start[0], 1), round(end[1] - start[1], 1)
    return Curve(start, ((0, 0), step, step), stroke, weight, is_dashed)


def stacked(parts: Iterable[Drawing], gap: float = 0, side: float = 0.5) -> Drawing:
    """One below the other. `side` is 0 to line them up on the left, and 0.5 to centre them."""
    parts = [part for part in parts if part.height]
    width, y, shapes = max((part.width for part in parts), default=0), 0.0, []
    for part in parts:
        shapes += part.moved(side * (width - part.width), y)
        y += part.height + gap
    return Drawing(shapes, width, max(0, y - gap))


def in_a_row(parts: Iterable[Drawing], gap: float = 0) -> Drawing:
    parts = [part for part in parts if part.width]
    height, x, shapes = max((part.height for part in parts), default=0), 0.0, []
    for part in parts:
        shapes += part.moved(x, (height - part.height) / 2)
        x += part.width + gap
    return Drawing(shapes, max(0, x - gap), height)


def padded(drawing: Drawing, x: float, y: float) -> Drawing:
    return Drawing(drawing.moved(x, y), drawing.width + 2 * x, drawing.height + 2 * y)
