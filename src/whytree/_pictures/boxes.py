"""A card as shapes: its face, and the label on the edge that leads to it."""

from typing import NamedTuple

from whytree._pictures.cards import Card
from whytree._pictures.lettering import lettered
from whytree._pictures.palette import FAINT, INK, LINE, MUTED, PAPER
from whytree._pictures.shapes import EMPTY, Drawing, Rect, Shape, padded, stacked

_LEAST_WIDTH, _BAR_HEIGHT, _RADIUS = 56, 7, 9
_TITLE_CELLS, _LINE_CELLS, _ANSWER_CELLS = 20, 20, 22


class Box(NamedTuple):
    card: Card
    face: Drawing
    label: Drawing


def box_of(
    card: Card, chart: Drawing = EMPTY, is_filled: bool = True, is_marked: bool = False
) -> Box:
    chart = chart if chart.height else card.chart
    cells = max(_LINE_CELLS, int(card.chart.width / 5.5))
    title = lettered(card.title, 14 if card.is_leaf else 13, INK, _TITLE_CELLS, is_bold=True)
    words = stacked([title, *(lettered(line, 12, MUTED, cells) for line in card.lines)])
    tag = lettered(card.tag, 11, MUTED, _LINE_CELLS)
    bar = _bar(card, max(_LEAST_WIDTH, words.width, tag.width))
    inside = padded(stacked([words, chart if chart.height else bar, tag], gap=3), 8, 6)
    size, corner = (inside.width, inside.height), (0, 0)
    border = (
        card.colour if card.is_leaf else INK if is_marked else MUTED if card.is_folded else LINE
    )
    behind: list[Shape] = [Rect(corner, size, PAPER, radius=_RADIUS)]
    if card.is_leaf and is_filled and not card.chart.height:
        behind.append(Rect(corner, size, card.colour, radius=_RADIUS, opacity=0.14))
    behind.append(
        Rect(corner, size, "none", border, 2.6 if is_marked else 1.3, _RADIUS, card.is_folded)
    )
    return Box(card, Drawing(behind + inside.shapes, *size), _label(card.answer))


def _label(answer: str) -> Drawing:
    if not answer:
        return EMPTY
    words = padded(lettered(answer, 12, INK, _ANSWER_CELLS), 2, 1)
    behind = Rect((0, 0), (words.width, words.height), PAPER)
    return Drawing([behind, *words.shapes], words.width, words.height)


def _bar(card: Card, width: float) -> Drawing:
    parts: list[Shape] = []
    x = 0.0
    for share, colour in card.bar:
        parts.append(Rect((x, 0), (round(share * width, 1), _BAR_HEIGHT), colour or FAINT))
        x += share * width
    return Drawing(parts, width, _BAR_HEIGHT)
