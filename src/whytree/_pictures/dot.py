"""Cards as a Graphviz graph. Users' text appears only inside HTML-like labels, escaped."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from rich.cells import cell_len

from whytree._pictures.cards import Card
from whytree._pictures.colouring import Key
from whytree._pictures.lettering import wrap_lines
from whytree._pictures.palette import FAINT, INK, LINE, MUTED, PAPER, tint
from whytree._pictures.poster import Heading

_BAR_POINTS = 96
_TITLE_CELLS, _ANSWER_CELLS, _NOTE_CELLS = 22, 24, 90
_LEGEND_COLUMNS = 6


@dataclass(frozen=True)
class Style:
    left_to_right: bool
    filled: bool
    leaves_parallel: bool
    fontname: str


def to_dot(cards: Sequence[Card], heading: Heading, style: Style) -> str:
    font = 'fontname="{}"'.format(re.sub(r'["\\\n]', "", style.fontname))
    direction = "LR" if style.left_to_right else "TB"
    lines = [
        "digraph tree {",
        f"  graph [rankdir={direction}, ordering=out, nodesep=0.22, ranksep=0.28, pad=0.25,"
        f' outputorder=edgesfirst, bgcolor="{PAPER}", {font}, labelloc=t, labeljust=l,'
        f" label=<{_heading(*heading)}>];",
        f'  node [shape=box, style="rounded,filled", {font}];',
        f'  edge [arrowhead=none, {font}, fontsize=11, fontcolor="{INK}"];',
    ]
    for card in cards:
        lines.append(f"  {card.node} [{_node(card, style)}];")
        if card.parent >= 0:
            lines.append(f"  {card.parent} -> {card.node} [{_edge(card)}];")
    if style.leaves_parallel:
        ends = "; ".join(str(card.node) for card in cards if card.tag)
        lines.append(f"  {{rank=same; {ends}}}")
    return "\n".join([*lines, "}"]) + "\n"


def _node(card: Card, style: Style) -> str:
    rows = [_cell(f"<B>{_wrap(card.title, _TITLE_CELLS)}</B>", 14 if card.is_leaf else 13, INK)]
    rows += [_cell(_wrap(line, _ANSWER_CELLS + 4), 10, MUTED) for line in card.lines]
    rows.append(f"<TD>{_bar(card)}</TD>")
    rows += [_cell(_wrap(card.tag, _ANSWER_CELLS), 9, MUTED)] if card.tag else []
    fill = tint(card.colour, 0.13) if card.is_leaf and style.filled else PAPER
    border = card.colour if card.is_leaf else MUTED if card.is_folded else LINE
    dashes = ', style="rounded,filled,dashed"' if card.is_folded else ""
    # A browser sets the title a little wider than Graphviz measured it, so a long one needs slack.
    margin = max(0.1, 0.009 * min(cell_len(card.title), _TITLE_CELLS))
    return (
        f'label=<{_table(rows, 1)}>, margin="{margin:.2f},0.06", fillcolor="{fill}",'
        f' color="{border}", penwidth=1.2{dashes}'
    )


def _edge(card: Card) -> str:
    colour, width = tint(card.colour, 0.38), 1.2 + 15 * card.share
    text = _cell(_wrap(card.answer, _ANSWER_CELLS), 11, INK)
    label = _table([text], 2, f'BGCOLOR="{PAPER}" ')
    return f'label=<{label}>, penwidth={width:.1f}, color="{colour}"'


def _bar(card: Card) -> str:
    cells, drawn, reached = [], 0, 0.0
    for share, colour in card.bar:
        reached += share
        if points := round(reached * _BAR_POINTS) - drawn:
            drawn += points
            fill = colour or FAINT
            cells.append(f'<TD WIDTH="{points}" HEIGHT="7" FIXEDSIZE="TRUE" BGCOLOR="{fill}"></TD>')
    size = f'WIDTH="{drawn}" HEIGHT="7" FIXEDSIZE="TRUE" '
    return _table(["".join(cells)], 0, size)


def _key(key: Key) -> str:
    swatches = "".join(f'<FONT COLOR="{colour}">■</FONT>' for colour in key.colours)
    before, after = (text and _wrap(text, _NOTE_CELLS) for text in (key.before, key.after))
    return "&#160;".join(filter(None, [before, swatches, after])) + "&#160;" * 4


def _heading(title: str, legend: Sequence[Key], notes: Sequence[str]) -> str:
    keys = list(map(_key, legend))
    key_lines = [
        "".join(keys[at : at + _LEGEND_COLUMNS]) for at in range(0, len(keys), _LEGEND_COLUMNS)
    ]
    rows = [
        _cell(f"<B>{_wrap(title, _NOTE_CELLS)}</B>", 15, INK, "LEFT"),
        *(_cell(line, 11, INK, "LEFT") for line in key_lines),
        *(_cell(_wrap(note, _NOTE_CELLS), 10, MUTED, "LEFT") for note in notes),
    ]
    return _table(rows, 2)


def _table(rows: Sequence[str], padding: int, attributes: str = "") -> str:
    body = "".join(f"<TR>{row}</TR>" for row in rows)
    return f'<TABLE {attributes}BORDER="0" CELLSPACING="0" CELLPADDING="{padding}">{body}</TABLE>'


def _cell(markup: str, points: int, colour: str, align: str = "CENTER") -> str:
    font = f'<FONT POINT-SIZE="{points}" COLOR="{colour}">{markup}</FONT>'
    return f'<TD ALIGN="{align}" BALIGN="{align}">{font}</TD>'


def _wrap(text: str, width: int) -> str:
    # Graphviz expands \N and the like even here, and then a doubled backslash.
    lines = (escape(line, quote=False).replace("\\", "\\\\") for line in wrap_lines(text, width))
    return "<BR/>".join(line or "&#160;" for line in lines)
