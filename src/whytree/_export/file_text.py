"""How `whytree predict` reads a file's text, which no export may silently contradict."""

from contextlib import suppress
from dataclasses import replace
from math import isnan
from typing import NamedTuple

from whytree._files.text import BLANK_MARKS, DOUBTFUL_MARKS
from whytree._model.bins import Binning
from whytree._model.model import Model
from whytree._table.identity import meaning
from whytree._table.schema import Column
from whytree._table.values import to_float
from whytree._wording.findings import WhytreeError


class Blanks(NamedTuple):
    """Texts are without the spaces around them."""

    usual: list[str]  # in lower case, and matched in any
    real: list[str]  # the categories that look like one of those
    own: list[str]  # further marks, from the training file or from a cast to text
    sentinels: list[float]  # those that are also values of an ordered column, like -999; encoded


def columns_in_use(model: Model | Binning) -> dict[int, Column]:
    """As in the reader, one column's decimal comma speaks for those that showed no mark."""
    has_commas = any(column.spelling.decimal == "," for column in model.schema)
    return {
        at: replace(column, spelling=replace(column.spelling, decimal=","))
        if has_commas and column.kind == "number" and column.spelling.decimal is None
        else column
        for at, column in enumerate(model.schema)
        if model.is_used[at]
    }


def blanks_of(column: Column) -> Blanks:
    words = [value.strip() for value in column.categories if isinstance(value, str)]
    usual = BLANK_MARKS if words else BLANK_MARKS | DOUBTFUL_MARKS
    own, sentinels = {*column.spelling.blanks, *column.known.blank_texts}, set()
    for mark in column.spelling.blanks:
        if not column.is_categorical:
            with suppress(WhytreeError):
                sentinels.add(to_float(mark, column.kind, column.name))
        elif isinstance(number := meaning(mark), int | float) and number % 1 == 0:
            whole = mark.partition(".")[0]
            own |= {whole + zeros for zeros in ("", ".0", ".00", ".0000")} - {*words}
    return Blanks(
        sorted(usual),
        sorted({word for word in words if word.lower() in usual}),
        sorted(mark for mark in own if mark.lower() not in usual),
        sorted(value for value in sentinels if not isnan(value)),
    )


def strips(column: Column) -> bool:
    """Whether spaces at either end of a cell can go, as they tell no categories apart."""
    return column.known.trims and not any(str(value).startswith(" ") for value in column.categories)
