"""Cards as a Graphviz graph. Users' text appears only inside HTML-like labels, escaped."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from rich.cells import cell_len, chop_cells

from whytree._pictures.cards import Card
from whytree._pictures.palette import INK, LINE, MUTED, PAPER, tint

FONTS = "Arial,Helvetica,Noto Sans CJK SC,PingFang SC,Microsoft YaHei,sans-serif"

_BAR_POINTS = 96
_TITLE_CELLS, _ANSWER_CELLS, _NOTE_CELLS = 22, 24, 90
_LEGEND_COLUMNS, _MOST_IN_LEGEND = 6, 36
_TRACK = "#E4E8EC"
_NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Style:
    left_to_right: bool = False
    filled: bool = True
    leaves_parallel: bool = False
    fontname: str = FONTS
    highlighted: frozenset[int] = frozenset()


def to_dot(
    cards: Sequence[Card],
    title: str,
    legend: Sequence[tuple[str, str]],
    notes: Sequence[str],
    style: Style,
) -> str:
    font = 'fontname="{}"'.format(re.sub(r'["\\\n]', "", style.fontname))
    direction = "LR" if style.left_to_right else "TB"
    lines = [
        "digraph tree {",
        f"  graph [rankdir={direction}, ordering=out, nodesep=0.22, ranksep=0.28, pad=0.25,"
        f' outputorder=edgesfirst, bgcolor="{PAPER}", {font}, labelloc=t, labeljust=l,'
        f" label=<{_heading(title, legend, notes)}>];",
        f'  node [shape=box, style="rounded,filled", {font}];',
        f'  edge [arrowhead=none, {font}, fontsize=11, fontcolor="{INK}"];',
    ]
    for card in cards:
        is_faded = bool(style.highlighted) and card.node not in style.highlighted
        lines.append(f"  {card.node} [{_node(card, style, is_faded)}];")
        if card.parent >= 0:
            lines.append(f"  {card.parent} -> {card.node} [{_edge(card, style, is_faded)}];")
    if style.leaves_parallel:
        ends = "; ".join(str(card.node) for card in cards if card.tag)
        lines.append(f"  {{rank=same; {ends}}}")
    return "\n".join([*lines, "}"]) + "\n"


def _node(card: Card, style: Style, is_faded: bool) -> str:
    strength = 0.35 if is_faded else 1.0
    ink, muted = tint(INK, max(strength, 0.5)), tint(MUTED, max(strength, 0.6))
    rows = [_cell(f"<B>{_wrap(card.title, _TITLE_CELLS)}</B>", 14 if card.is_leaf else 13, ink)]
    rows += [_cell(_wrap(line, _ANSWER_CELLS + 4), 10, muted) for line in card.lines]
    rows.append(f"<TD>{_bar(card, strength)}</TD>")
    rows += [_cell(_wrap(card.tag, _ANSWER_CELLS), 9, muted)] if card.tag else []
    fill = tint(card.colour, 0.13 * strength) if card.is_leaf and style.filled else PAPER
    border = tint(card.colour if card.is_leaf else MUTED if card.is_folded else LINE, strength)
    width = 1.2
    if card.node in style.highlighted:
        border, width = border if card.is_leaf else INK, 2.4
    dashes = ', style="rounded,filled,dashed"' if card.is_folded else ""
    # A browser sets the title a little wider than Graphviz measured it, so a long one needs slack.
    margin = max(0.1, 0.009 * min(cell_len(card.title), _TITLE_CELLS))
    return (
        f'label=<{_table(rows, 1)}>, margin="{margin:.2f},0.06", fillcolor="{fill}",'
        f' color="{border}", penwidth={width}{dashes}'
    )


def _edge(card: Card, style: Style, is_faded: bool) -> str:
    colour = tint(card.colour, 0.12 if is_faded else 0.75 if style.highlighted else 0.38)
    width = 1.2 + 15 * card.share
    text = _cell(_wrap(card.answer, _ANSWER_CELLS), 11, tint(INK, 0.5 if is_faded else 1))
    label = _table([text], 2, f'BGCOLOR="{PAPER}" ')
    return f'label=<{label}>, penwidth={width:.1f}, color="{colour}"'


def _bar(card: Card, strength: float) -> str:
    cells, drawn, reached = [], 0, 0.0
    for share, colour in card.bar:
        reached += share
        if points := round(reached * _BAR_POINTS) - drawn:
            drawn += points
            fill = _TRACK if colour is None else tint(colour, strength)
            cells.append(f'<TD WIDTH="{points}" HEIGHT="7" FIXEDSIZE="TRUE" BGCOLOR="{fill}"></TD>')
    size = f'WIDTH="{drawn}" HEIGHT="7" FIXEDSIZE="TRUE" '
    return _table(["".join(cells)], 0, size)


def _heading(title: str, legend: Sequence[tuple[str, str]], notes: Sequence[str]) -> str:
    keys = [
        f'<FONT COLOR="{colour}">■</FONT>&#160;{_wrap(meaning, _NOTE_CELLS)}' + "&#160;" * 4
        for colour, meaning in legend[:_MOST_IN_LEGEND]
    ]
    keys += ["…"] if len(legend) > _MOST_IN_LEGEND else []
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


def wrap_lines(text: str, width: int) -> list[str]:
    """Break at spaces where there are any. A Chinese character is two cells wide."""
    lines: list[str] = []
    for paragraph in text.replace("\t", " ").split("\n"):
        lines.append("")
        for word in paragraph.split(" "):
            # A number stays whole, so that a threshold can be read and searched for.
            pieces = [word] if re.fullmatch(r"[-+.e\d]{0,30}", word) else chop_cells(word, width)
            for piece in pieces:
                if cell_len(lines[-1]) > 1 and cell_len(lines[-1]) + 1 + cell_len(piece) > width:
                    lines.append("")
                lines[-1] += f" {piece}" if lines[-1] else piece
    return lines


def _wrap(text: str, width: int) -> str:
    # Graphviz expands \N and the like even here, and then a doubled backslash.
    lines = (escape(line, quote=False).replace("\\", "\\\\") for line in wrap_lines(text, width))
    return "<BR/>".join(_NOT_XML.sub("\ufffd", line) or "&#160;" for line in lines)
