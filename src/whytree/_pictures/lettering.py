"""Breaking text into lines, and measuring them."""

import re
from functools import cache, lru_cache
from math import ceil
from typing import Any

from rich.cells import cell_len, chop_cells

from whytree._pictures.fonts import main_font
from whytree._pictures.shapes import EMPTY, Drawing, Words, stacked

_LINE_HEIGHT, _BASELINE = 1.25, 0.97  # in ems
_MOST_LINES = 12
_NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")
_NUMBER = re.compile(r"[-+.,e\d]{0,30}")  # stays whole, so that a threshold can be searched for
_JOINT = re.compile(r"(?<=[_/\\-])|(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z]\.)(?=[A-Za-z])")
_LONGEST_WORD = 32  # letters; a word may stick out of its line, but a longer one is broken


def wrap_lines(text: str, width: int) -> list[str]:
    """Break at spaces, or else at the joints of a name. A Chinese character is two cells wide."""
    lines: list[str] = []
    for paragraph in _NOT_XML.sub("\ufffd", text).replace("\t", " ").split("\n"):
        lines.append("")
        for word in paragraph.split(" "):
            for number, piece in enumerate(_pieces(word, width)):
                glue = " " if lines[-1] and not number else ""
                if cell_len(lines[-1]) > 1 and cell_len(lines[-1] + glue + piece) > width:
                    lines.append(piece)
                else:
                    lines[-1] += glue + piece
    return lines


def _pieces(word: str, width: int) -> list[str]:
    if cell_len(word) <= width or _NUMBER.fullmatch(word):
        return [word]
    parts = _JOINT.split(word)
    return [piece for part in parts for piece in chop_cells(part, _room(part, width))]


def _room(word: str, width: int) -> int:
    """Chinese can be broken anywhere."""
    is_kept_whole = cell_len(word) == len(word) <= _LONGEST_WORD
    return _LONGEST_WORD if is_kept_whole else width


@lru_cache(maxsize=4096)
def lettered(
    text: str, size: float, colour: str, cells: int = 24, is_bold: bool = False, side: float = 0.5
) -> Drawing:
    """Lines of at most so many `cells`. Only a text of a great many lines ends in an ellipsis."""
    if not text:
        return EMPTY
    lines = wrap_lines(text, cells)
    if len(lines) > _MOST_LINES:
        lines = [*lines[: _MOST_LINES - 1], "…"]
    return stacked((_line(each, size, colour, is_bold, side) for each in lines), side=side)


def _line(text: str, size: float, colour: str, is_bold: bool, side: float) -> Drawing:
    """It is anchored as it is lined up, so that a reader's other font keeps to the same place."""
    width = ceil(size * sum(_advance(letter, is_bold) for letter in text))
    anchor: Any = {0: "start", 0.5: "middle", 1: "end"}[side]
    words = Words((side * width, _BASELINE * size), text, size, colour, is_bold, anchor)
    return Drawing([words], width, round(_LINE_HEIGHT * size))


@cache
def _advance(letter: str, is_bold: bool) -> float:
    """In ems."""
    font = main_font(is_bold)
    if not font.get_char_index(ord(letter)):
        return (0.0, 0.65, 1.0)[cell_len(letter)]
    return font.load_char(ord(letter)).linearHoriAdvance / 65536 / 100
