"""A whole picture: the heading, and under it the tree."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from whytree._decision.sentences import cut_off_sentence
from whytree._pictures.boxes import box_of
from whytree._pictures.cards import Card, CardMaker
from whytree._pictures.colouring import Key
from whytree._pictures.layout import lay_out
from whytree._pictures.lettering import lettered
from whytree._pictures.palette import INK, MUTED, PAPER
from whytree._pictures.shapes import EMPTY, Drawing, Rect, Shape, in_a_row, padded, stacked
from whytree._wording.findings import WhytreeError
from whytree._wording.formats import printable

MOST_NODES = 5000  # in one picture; more could not be read at any size
_MOST_KEYS, _SWATCH, _LEAST_HEADING_WIDTH, _FADED = 36, 11, 420, 0.5


class Heading(NamedTuple):
    title: str
    keys: list[Key]
    notes: list[str]


def heading_of(maker: CardMaker, cards: Sequence[Card], title: str | None = None) -> Heading:
    model, say = maker.model, maker.say
    keys, notes = maker.colouring.legend(say), []
    if (n_more := len(keys) - _MOST_KEYS) > 0:
        keys = [*keys[:_MOST_KEYS], Key("", [], say(" and {n:,} more", n=n_more))]
    if model.target.is_several:
        notes.append(say("Colours are of {name}.", name=printable(model.target.parts[0].name)))
    notes += maker.colouring.notes(say)
    if model.target.cut_off:
        notes.append(cut_off_sentence(model.target, say))
    notes += filter(None, [maker.wording.estimates_note()])
    if cards[0].node:
        notes.append(say("Only the rows where {rule}.", rule=cards[0].rule))
    if n_folded := sum(card.n_leaves for card in cards if card.is_folded):
        notes.append(
            say(
                "{n:,} of the {total:,} leaves are folded into the dashed nodes.",
                n=n_folded,
                total=cards[0].n_leaves,
            )
        )
    return Heading(printable(model.target.name if title is None else title), keys, notes)


def poster(
    cards: Sequence[Card],
    heading: Heading,
    is_sideways: bool = False,
    is_filled: bool = True,
    route: frozenset[int] = frozenset(),
    chart_of: Callable[[int], Drawing] | None = None,
) -> Drawing:
    """With a `route`, the nodes off it are faded."""
    if len(cards) > MOST_NODES:
        raise WhytreeError(
            "picture_too_large",
            "The picture would have {n:,} nodes; the limit is {limit:,}. Pass max_depth, or draw "
            "one subtree.",
            n=len(cards),
            limit=MOST_NODES,
        )
    charts = (chart_of(c.node) if chart_of and not c.is_leaf else EMPTY for c in cards)
    boxes = [
        box_of(card, chart, is_filled, card.node in route)
        for card, chart in zip(cards, charts, strict=True)
    ]
    layout = lay_out(boxes, is_sideways)
    edges: list[Shape] = []
    nodes: list[Shape] = []
    for box, place in zip(boxes, layout.places, strict=True):
        strength = _FADED if route and place.node not in route else 1
        if place.edge:
            edges.append(_faded(place.edge, 2 if place.node in route else strength))
        shapes = box.label.moved(*place.label) + box.face.moved(*place.face)
        nodes += shapes if strength == 1 else (_faded(each, strength) for each in shapes)
    tree = Drawing(edges + nodes, layout.width, layout.height)
    above = _heading(heading, max(tree.width, _LEAST_HEADING_WIDTH))
    tree = padded(tree, max(0, above.width - tree.width) / 2, 0)
    return padded(stacked([above, tree], gap=16, side=0), 18, 18)


def _faded(shape: Shape, strength: float) -> Shape:
    is_backing = isinstance(shape, Rect) and shape.fill == PAPER
    return shape if is_backing else replace(shape, opacity=shape.opacity * strength)


def _heading(heading: Heading, width: float) -> Drawing:
    rows: list[list[Drawing]] = [[]]
    for key in map(_key, heading.keys):
        if rows[-1] and in_a_row([*rows[-1], key], 14).width > width:
            rows.append([])
        rows[-1].append(key)
    title = lettered(heading.title, 17, INK, int(width / 9.5), is_bold=True, side=0)
    notes = (lettered(note, 12, MUTED, int(width / 6), side=0) for note in heading.notes)
    return stacked([title, *(in_a_row(row, 14) for row in rows), *notes], gap=4, side=0)


def _key(key: Key) -> Drawing:
    size = _SWATCH, _SWATCH
    colours = in_a_row(Drawing([Rect((0, 0), size, each)], *size) for each in key.colours)
    before, after = (lettered(text, 12, INK, 60, side=0) for text in (key.before, key.after))
    return in_a_row([before, colours, after], gap=5)
