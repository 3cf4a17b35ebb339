"""A drawing as a paper needs it: in greys, with no transparency, and at a given width."""

from typing import Any

from msgspec.structs import replace

from whytree._pictures.palette import in_grey, tint
from whytree._pictures.shapes import Drawing, Shape, Words
from whytree._wording.findings import warn

POINTS_PER_MM = 72 / 25.4
_LEAST_POINTS = 5  # of the smallest text that journals take


def for_print(drawing: Drawing, is_grey: bool, is_opaque: bool) -> Drawing:
    """An opaque shape has the colour that it had over the paper."""

    def printed(shape: Shape) -> Shape:
        changes: dict[str, Any] = {"opacity": 1.0} if is_opaque else {}
        for name in "fill", "stroke":
            if (colour := getattr(shape, name, "none")) != "none":
                colour = tint(colour, min(shape.opacity, 1)) if is_opaque else colour
                changes[name] = in_grey(colour) if is_grey else colour
        return replace(shape, **changes)

    return replace(drawing, shapes=list(map(printed, drawing.shapes)))


def scale_for(drawing: Drawing, width_mm: float | None) -> float:
    if width_mm is None:
        return 1.0
    scale = width_mm * POINTS_PER_MM / drawing.width
    smallest = scale * min(each.size for each in drawing.shapes if isinstance(each, Words))
    if smallest < _LEAST_POINTS:
        warn(
            "text_too_small",
            "At {width:g} mm, the smallest text is {size:.1f} points, which is too small to print. "
            "It needs {needed:.0f} mm. Or draw the tree from left to right, or with fewer levels.",
            width=width_mm,
            size=smallest,
            needed=width_mm * _LEAST_POINTS / smallest + 0.5,
        )
    return scale
