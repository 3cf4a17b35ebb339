"""Giving a column its type: from what it holds, or from the model that will read it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from whytree._files.column_cells import ColumnCells, warn_of_letter_case
from whytree._files.dates import MONTH_AND_YEAR, Moment, parse_duration, parse_moment
from whytree._files.grid import Grid
from whytree._files.numbers import Number, parse_number
from whytree._files.options import ReadOptions
from whytree._files.text import BLANK_MARKS, cell_text, normalized
from whytree._table.identity import Plain, plain
from whytree._table.schema import Column, Spelling
from whytree._table.values import DESCRIPTIONS, whole_if_possible
from whytree._wording.findings import WhytreeError, notify, warn
from whytree._wording.phrases import Message

_Parsed = TypeVar("_Parsed")
_BOOLEANS = {"true": True, "false": False}
_EXACT_DIGITS = 15
_TRIED_FIRST = 300  # distinct cells, which spares a column of names from being parsed whole
_FEW_QUANTITIES = 8  # so few different numbers beside a word, as in 0, 1, 2, 3+, are categories


def infer_column(
    grid: Grid, name: str, options: ReadOptions, is_categorical: bool = False
) -> tuple[pd.Series, Spelling]:
    """`is_categorical` lets words stand among numbers, and leaves dates as they are written."""
    raw, spelling = grid.cells[name], Spelling(blanks=tuple(options.missing))
    if isinstance(raw.dtype, pd.CategoricalDtype):
        raw = raw.cat.remove_categories([c for c in raw.cat.categories if c in options.missing])
    if not _needs_reading(raw, options):
        has_points = grid.has_decimal_points and raw.dtype.kind == "f"
        return whole_if_possible(raw.reset_index(drop=True)), replace(
            spelling, decimal="." if has_points else None
        )

    column = ColumnCells(grid, name, options, spelling)
    known, words = column.known_quantities(), column.known(BLANK_MARKS)
    cells = [column.cells[index] for index in known]
    if not words:
        warn("blank_column", "Column {column!r} is {share:.0%} missing.", column=name, share=1)
        series = column.expand([], [], np.float64)
    elif not known:
        series = column.as_words(words)
    elif len(cells) <= 8 and all(cell_text(cell).lower() in _BOOLEANS for cell in cells):
        series = column.expand(known, [_BOOLEANS[cell_text(c).lower()] for c in cells], bool)
    elif _are_durations(cells) and not is_categorical:
        series = column.expand(known, list(map(parse_duration, cells)), "m8[us]")
    elif not _are_months(cells) and (
        numbers := _all_parsed(column, known, parse_number, Message("numbers"), is_categorical)
    ):
        is_code = _are_codes(cells, numbers, is_categorical)
        series = column.as_words(known) if is_code else column.as_numbers(known, numbers)
    elif not is_categorical and (
        moments := _all_parsed(column, known, parse_moment, Message("dates"))
    ):
        series = column.as_moments(known, moments)
    else:
        series = column.as_words(words)
    return series, column.spelling


def _are_durations(cells: list[Any]) -> bool:
    """Some cell must be no time of day, and more than a score or a ratio such as 25:10."""
    return all(parse_duration(cell) is not None for cell in cells) and any(
        str(cell).count(":") == 2 and parse_moment(cell) is None for cell in cells
    )


def _are_months(cells: list[Any]) -> bool:
    """01.2019 could be read as a number, but nobody writes one so."""
    is_month = all(isinstance(cell, str) and MONTH_AND_YEAR.fullmatch(cell) for cell in cells)
    return is_month and any(cell.startswith("0") for cell in cells)


def _are_codes(cells: list[Any], numbers: list[Number], is_categorical: bool) -> bool:
    """Whether reading these cells as numbers would lose part of what they say."""
    if is_categorical:
        texts = {cell_text(cell) for cell in cells}
        is_inexact = any(len(text) > _EXACT_DIGITS or "e" in text.lower() for text in texts)
        if is_inexact or len({number[:2] for number in numbers}) < len(texts):
            return True
    return any(number.is_padded for number in numbers) and all(
        cell_text(cell).isdigit() for cell in cells
    )


def read_column_as(grid: Grid, name: str, options: ReadOptions, model: Column) -> pd.Series:
    """Read with the model's type, so that a row reads the same alone as in any batch."""
    raw = grid.cells[name]
    is_plain = not (model.is_categorical or model.spelling.blanks or model.spelling.percent)
    if is_plain and not _needs_reading(raw, options):
        return raw.reset_index(drop=True)
    column = ColumnCells(grid, name, options, model.spelling)
    if model.is_categorical:
        holds_text = any(isinstance(value, str) for value in model.categories)
        holds_text |= not (model.categories or model.had_numbers)  # its words were not saved
        known = (
            column.known(BLANK_MARKS, model.known.codes)
            if holds_text
            else column.known_quantities()
        )
        return column.as_words(known, _category_matcher(model))

    known = column.known_quantities()
    parsers: dict[str, Any] = {"number": parse_number, "duration": parse_duration}
    parse = parsers.get(model.kind, _parse_expected_moment)
    parsed = [parse(column.cells[index]) for index in known]
    if None in parsed:
        raise WhytreeError(
            "wrong_type",
            "Row {row}, column {column!r}, holds {cell!r}, but the model needs {expected} there. "
            "If it means a missing value, pass --missing {cell!r}.",
            **column.cell_at(known[parsed.index(None)]),
            expected=DESCRIPTIONS[model.kind],
        )
    if model.kind == "duration":
        return column.expand(known, parsed, "m8[us]")
    return (column.as_numbers if model.kind == "number" else column.as_moments)(known, parsed)


def _needs_reading(raw: pd.Series, options: ReadOptions) -> bool:
    """Whether the column is text or a mixture, and not one that its format has already typed."""
    if isinstance(raw.dtype, pd.CategoricalDtype):
        return False
    return raw.dtype.kind not in "iufbMm" or (bool(options.missing) and raw.dtype.kind in "iuf")


def _all_parsed(
    column: ColumnCells,
    known: list[int],
    parse: Callable[[Any], _Parsed | None],
    what: Message,
    allows_words: bool = False,
) -> list[_Parsed] | None:
    """Every known cell parsed, or None for a column of words. A few stray words are an error."""
    tried = known[:: 1 + len(known) // _TRIED_FIRST]
    if sum(parse(column.cells[index]) is not None for index in tried) < len(tried) / 2:
        return None
    parsed = [parse(column.cells[index]) for index in known]
    strays = [index for index, value in zip(known, parsed, strict=True) if value is None]
    if not strays:
        return [value for value in parsed if value is not None]
    stray_share = column.counts[strays].sum() / column.counts[known].sum()
    n_parsed = len(known) - len(strays)
    has_few_words = n_parsed > 20 and len(strays) <= max(5, n_parsed / 10)
    if allows_words or not (stray_share <= 0.2 or has_few_words):
        return None
    is_slip = n_parsed > 2 and column.counts[strays].max() == 1 and stray_share < 0.05
    if n_parsed > _FEW_QUANTITIES or is_slip:
        raise WhytreeError(
            "stray_word",
            "Row {row}, column {column!r}, holds {cell!r} among {what} ({n:,} such). Pass "
            "--missing {cell!r} if it means a missing value, --skip-rows {row} if the row is not "
            "data, or --categorical {column!r} if the column holds codes.",
            **column.cell_at(strays[0]),
            what=what,
            n=int(column.counts[strays].sum()),
        )
    notify(
        "read_as_categories",
        "Column {column!r} is read as categories, because row {row} holds {cell!r}.",
        **column.cell_at(strays[0]),
    )
    return None


def _parse_expected_moment(cell: Any) -> Moment | None:
    """Where a date is expected, 20240305 is one too."""
    text = cell_text(cell)
    if len(text) == 8 and text.isdecimal():
        return parse_moment(f"{text[:4]}-{text[4:6]}-{text[6:]}")
    return parse_moment(cell)


def _category_matcher(model: Column) -> Callable[[str], Plain]:
    """Text to the model's category, however a person typed it. The rest is left for encoding."""
    by_form = {normalized(str(value)): value for value in reversed(model.categories)}
    by_letters = {form.casefold(): value for form, value in by_form.items()}
    # A spreadsheet that saves the file again turns the code 007 into 7.
    unpadded = {form: form.lstrip("0") or "0" for form in by_form if form.isdecimal()}
    counts = Counter(unpadded.values())
    by_digits = {short: by_form[form] for form, short in unpadded.items() if counts[short] == 1}
    has_numbers = any(not isinstance(value, str | bool) for value in model.categories)
    has_booleans = any(isinstance(value, bool) for value in model.categories)

    def match(text: str) -> Plain:
        if text in model.known.codes:
            return text
        if has_booleans and text.lower() in (truths := {**_BOOLEANS, "1": True, "0": False}):
            return truths[text.lower()]
        if has_numbers and (number := parse_number(text)):
            readings = number.under(model.spelling.decimal or "."), number.point, number.comma
            return plain(next(value for value in readings if value is not None))
        if (form := normalized(text)) not in by_form and form.casefold() in by_letters:
            warn_of_letter_case(model.name, by_letters[form.casefold()], text)
        return by_form.get(form, by_digits.get(form, text))

    return match
