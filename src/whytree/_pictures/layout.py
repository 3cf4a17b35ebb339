"""The one layout of trees, for pictures and pages: each parent is centred over its children, and
subtrees are as close as they can be (Reingold and Tilford 1981).

"Across" is the direction in which siblings lie, and "along" that of depth.
"""

from collections.abc import Sequence
from itertools import pairwise, zip_longest

from msgspec import Struct

from whytree._pictures.boxes import Box
from whytree._pictures.shapes import Curve, Drawing, Point

_SIBLING_GAP, _STUB = 10, 6
_CURVE_DOWN, _CURVE_SIDEWAYS = 30, 56  # the room for an edge to bend in


class Place(Struct, frozen=True, array_like=True):
    node: int
    face: Point  # the top left of each
    label: Point
    edge: Curve | None


class Layout(Struct, frozen=True):
    places: list[Place]
    width: float
    height: float


def lay_out(boxes: Sequence[Box], is_sideways: bool = False) -> Layout:
    """The boxes are in preorder, and the first is the top."""

    def turned(first: float, second: float) -> Point:
        return (round(second), round(first)) if is_sideways else (round(first), round(second))

    def extent(drawing: Drawing) -> Point:
        return turned(drawing.width, drawing.height)

    top = boxes[0].card.node
    face = {box.card.node: extent(box.face) for box in boxes}
    label = {box.card.node: extent(box.label) for box in boxes} | {top: (0, 0)}
    children: dict[int, list[int]] = {node: [] for node in face}
    depth = {top: 0}
    for card, *_ in boxes[1:]:
        children[card.parent].append(card.node)
        depth[card.node] = depth[card.parent] + 1
    across, breadth = _across(children, {n: max(face[n][0], label[n][0]) for n in face})

    longest = [(0.0, 0.0)] * (max(depth.values()) + 1)  # label and face, by depth
    for node, level in depth.items():
        longest[level] = (
            max(longest[level][0], label[node][1]),
            max(longest[level][1], face[node][1]),
        )
    starts, bends, room = [0.0], [0.0], _CURVE_SIDEWAYS if is_sideways else _CURVE_DOWN
    for (_, above), (label_room, _) in pairwise(longest):
        bends.append(starts[-1] + above + room)
        starts.append(bends[-1] + label_room + _STUB)

    places = []
    for card, *_ in boxes:
        node, edge = card.node, None
        here, start, bend = across[node], starts[depth[node]], bends[depth[node]]
        if node != top:
            source = across[card.parent], starts[depth[card.parent]] + face[card.parent][1] - 2
            shift, drop, end = here - source[0], bend - source[1], start + 2 - source[1]
            turn = drop - room / 2  # below any longer face beside the parent
            steps = (
                (0, turn),
                (shift, turn),
                (shift, drop),
                (shift, drop),
                (shift, end),
                (shift, end),
            )
            weight = round(1.2 + 15 * card.share, 1)
            curve = tuple(turned(*step) for step in steps)
            edge = Curve(turned(*source), curve, card.colour, weight, opacity=0.4)
        label_at = turned(here - label[node][0] / 2, (bend + start - _STUB - label[node][1]) / 2)
        places.append(Place(node, turned(here - face[node][0] / 2, start), label_at, edge))
    return Layout(places, *turned(breadth, starts[-1] + longest[-1][1]))


def _across(
    children: dict[int, list[int]], width: dict[int, float]
) -> tuple[dict[int, float], float]:
    """The middle of each node, and the breadth of the whole."""
    outlines: dict[int, list[tuple[float, float]]] = {}  # a subtree's two edges at each depth
    offset = dict.fromkeys(children, 0.0)  # from the parent
    for node in reversed(children):
        merged: list[tuple[float, float]] = []
        for child in children[node]:
            outline = outlines.pop(child)
            overlaps = [old[1] - new[0] for old, new in zip(merged, outline, strict=False)]
            shift = offset[child] = max(overlaps, default=-_SIBLING_GAP) + _SIBLING_GAP
            moved = [(low + shift, high + shift) for low, high in outline]
            merged = [((a or b)[0], (b or a)[1]) for a, b in zip_longest(merged, moved)]
        centre = offset[children[node][-1]] / 2 if merged else 0.0
        for child in children[node]:
            offset[child] -= centre
        below = [(low - centre, high - centre) for low, high in merged]
        outlines[node] = [(-width[node] / 2, width[node] / 2), *below]
    ((top, outline),) = outlines.items()
    offset[top] = -min(low for low, _ in outline)
    for node, own in children.items():
        for child in own:
            offset[child] += offset[node]
    return offset, offset[top] + max(high for _, high in outline)
