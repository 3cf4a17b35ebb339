"""A file's cells, before they are given types, and the rows among them that are not data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from whytree._files.header import is_quantity, name_columns
from whytree._files.numbers import marks_proven, parse_number
from whytree._files.options import DecimalMark, ReadOptions
from whytree._files.text import BLANK_MARKS, DOUBTFUL_MARKS, cell_text, shortened
from whytree._wording.findings import WhytreeError, notify
from whytree._wording.phrases import Message

_AVERAGE = re.compile(r"average|mean|平均值?", re.IGNORECASE)  # which can be a rating, too
_TOTAL = re.compile(
    r"(?:grand |sub-?)?totals?|sum|summe|gesamt|[合总小共] ?计|总和|汇总",
    re.IGNORECASE,
)
_SUBTOTAL = re.compile(r"sub-?totals?|小 ?计", re.IGNORECASE)
# What is looked for beyond the last rows, where a pattern would be slow.
_TOTAL_LABELS = [
    spell(word)
    for word in ("total", "grand total", "subtotal", "sub-total", "合计", "总计", "小计")
    for spell in (str.lower, str.upper, str.title, str.capitalize)
]
_EITHER_MARK = re.compile(r"[^.,]*|[^\d.,]*[1-9]\d{0,2}[.,]\d{3}[^\d.,]*")  # as in 12 and 1,234
_SUM_BEYOND_CHANCE = 100
_SAMPLE_ROWS = 200
_LAST_ROWS = 5
_FEWEST_TO_JUDGE = 5  # rows, before one can be said to be unlike the others


@dataclass
class Grid:
    cells: pd.DataFrame  # under clean names, and indexed by the file's own row numbers
    header: list[str]  # as written, and so empty where a column has no name
    delimiter: str | None = None
    has_decimal_points: bool = False  # in the columns that the parser already made numbers
    blanks: tuple[str, ...] = ()  # marks that this file proves to be no words
    has_row_labels: bool = False  # as a first column for which the header has no cell

    @cached_property
    def decimal_marks(self) -> set[DecimalMark]:
        """The marks that the file's numeric columns prove it to use."""
        marks: set[DecimalMark] = {"."} if self.has_decimal_points else set()
        for _, cells in self.cells.select_dtypes(exclude="number").items():
            first = [c.strip() for c in cells.dropna().head(_SAMPLE_ROWS) if isinstance(c, str)]
            if sum(parse_number(text) is not None for text in first) > len(first) / 2:
                texts = (cell for cell in cells.unique() if isinstance(cell, str))
                telling = (parse_number(t.strip()) for t in texts if not _EITHER_MARK.fullmatch(t))
                marks |= next(filter(None, (marks_proven([n]) for n in telling)), set())
        return marks


def tidy(cells: pd.DataFrame, header: Sequence[Any], options: ReadOptions) -> Grid:
    """Drop blank rows and columns, name the columns, and refuse rows that are not data."""
    if options.skip_rows:
        cells = cells[~cells.index.isin(options.skip_rows)]
    cells = _without_blank_rows(cells, options)
    names = [cell_text(cell) for cell in header]
    names += [""] * (cells.shape[1] - len(names))
    used = [at for at in range(cells.shape[1]) if names[at] or not _equals(cells[at], "").all()]
    if len(used) < cells.shape[1]:
        cells = cells[used]
    if len(used) > 1 and len(repeats := _rows_reading(cells, [names[at] for at in used])):
        notify(
            "repeated_header",
            "Row {row} repeats the header, and is skipped, as is any other.",
            row=int(repeats[0]),
        )
        cells = cells.drop(index=repeats)
    cells.columns = name_columns(header, used, options)
    cells = _without_footnotes(cells, options)
    if cells.empty:
        raise WhytreeError("empty_table", "It has a header but no rows.")
    if cells.index[0] not in options.keep_rows and options.header_row != 0:
        _check_first_row(cells)
    _check_totals(cells, options)
    written = [
        header[at] if names[at] and isinstance(header[at], str) else names[at] for at in used
    ]
    return Grid(cells, written)


def _equals(cells: pd.Series, text: str) -> np.ndarray:
    if cells.dtype.kind != "O":
        return cells.isna().to_numpy() & (text == "")
    positions, distinct = cells.array.factorize()
    return np.array([*(cell_text(cell) == text for cell in distinct), text == ""])[positions]


def _rows_reading(cells: pd.DataFrame, texts: Sequence[str]) -> pd.Index:
    """The rows whose cells are these texts. Numeric columns go first, as they are quickest."""
    rows = np.arange(len(cells))
    for at in np.argsort([dtype.kind == "O" for dtype in cells.dtypes], kind="stable"):
        if not len(rows := rows[_equals(cells.iloc[:, at].take(rows), texts[at])]):
            break
    return cells.index[rows]


def _without_blank_rows(cells: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    blank = _rows_reading(cells, [""] * cells.shape[1]).difference(list(options.keep_rows))
    if not len(blank):
        return cells
    n_last = int(np.sum(blank == cells.index[-len(blank) :]))
    if n_last == len(blank) or cells.shape[1] == 1:  # in a single column, a gap is a blank value
        return cells.iloc[: len(cells) - n_last]
    notify(
        "blank_rows_skipped",
        "{n:,} empty {n:row was/rows were} skipped, first row {row}.",
        n=len(blank),
        row=int(blank[0]),
    )
    return cells.drop(index=blank)


def _without_footnotes(cells: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    """A footnote is a last row with words in its first cell alone, unlike those above it."""
    if cells.shape[1] < 2 or cells.dtypes.iloc[0].kind != "O":
        return cells
    notes = []
    for number in cells.index[:0:-1][:_LAST_ROWS]:
        first, *rest = map(cell_text, cells.loc[number])
        if any(rest) or number in options.keep_rows or is_quantity(first):
            break
        if _equals(cells.iloc[:, 0], first).sum() > 1:
            break
        notes.append((number, first))
    if not notes:
        return cells
    number, text = notes[-1]
    if number - 1 not in cells.index:  # set apart by a blank row
        notify(
            "footnote_skipped",
            "Row {row} is skipped as a footnote: {text!r}.",
            row=int(number),
            text=shortened(text),
        )
        return cells.iloc[: -len(notes)]
    is_long = len(cells) > _FEWEST_TO_JUDGE
    if (
        is_long and cells.shape[1] > 2 and not re.fullmatch(r"[\w-]*\d[\w-]*", text, re.ASCII)
    ):  # not an id
        raise _doubtful(
            number, Message("holds only {cell!r}, like a footnote", cell=shortened(text))
        )
    return cells


def _check_first_row(cells: pd.DataFrame) -> None:
    """A row of units or a second header has words that belong in none of the columns."""
    head = cells.head(_SAMPLE_ROWS)
    if cells.shape[1] > 1 and not "".join(map(cell_text, head.iloc[0])).strip("-–—=:"):
        raise _doubtful(cells.index[0], Message("holds only dashes, like a row of units"))
    odd, n_fitting, over_quantities = [], 0, False
    for name, column in head.items():
        first, *rest = map(cell_text, column.tolist())
        rest = [text for text in rest if text.lower() not in BLANK_MARKS]
        if first.lower() in BLANK_MARKS | DOUBTFUL_MARKS or len(rest) < _FEWEST_TO_JUDGE:
            continue
        if all(map(is_quantity, rest[:20])):
            is_odd = not is_quantity(first)
            over_quantities |= is_odd
        elif len(set(rest)) <= len(rest) / 3:
            is_odd = first not in rest
        else:
            continue  # in a column of names, any word fits
        n_fitting += not is_odd
        odd += [(name, first)] if is_odd else []
    if odd and not n_fitting and len(odd) >= (1 if over_quantities else 3):
        name, text = odd[0]
        problem = Message(
            "looks like units or a second header: column {column!r} holds {cell!r}",
            column=name,
            cell=shortened(text),
        )
        raise _doubtful(cells.index[0], problem)


def _check_totals(cells: pd.DataFrame, options: ReadOptions) -> None:
    """A row of totals is known by its label, or by being the sum of the rows above it."""
    last_rows = cells.index[1:][-_LAST_ROWS:]
    labelled = cells.index[:0]
    if cells.shape[1] > 1 and cells.dtypes.iloc[0].kind == "O":
        labels = cells.iloc[:, 0][cells.iloc[:, 0].isin(_TOTAL_LABELS)]
        labelled = labels.drop(list(options.keep_rows), errors="ignore").drop_duplicates().index
    for number in last_rows.union(labelled).difference(list(options.keep_rows)):
        texts = {
            name: text for name, cell in cells.loc[number].items() if (text := cell_text(cell))
        }
        for name, text in list(texts.items())[:1]:
            word, has_gaps = text.rstrip(":： "), len(texts) < cells.shape[1]
            is_summary = _TOTAL.fullmatch(word) or (has_gaps and _AVERAGE.fullmatch(word))
            # A label that recurs is a category, such as a total loss.
            if _SUBTOTAL.fullmatch(word) or (is_summary and _equals(cells[name], text).sum() == 1):
                problem = Message(
                    "looks like a totals row: column {column!r} holds {cell!r}",
                    column=name,
                    cell=text,
                )
                raise _doubtful(number, problem)

    last = cells.index[-1]
    if len(cells) <= _FEWEST_TO_JUDGE or last in options.keep_rows:
        return
    texts = {name: cell_text(cell) for name, cell in cells.iloc[-1].items()}
    sums = [
        name for name, text in texts.items() if is_quantity(text) and _ends_with_sum(cells[name])
    ]
    is_odd = any(not text or _TOTAL.search(text) for text in texts.values())
    # One small sum in an ordinary row may be chance.
    if sums and (is_odd or len(sums) > 1 or float(texts[sums[0]]) >= _SUM_BEYOND_CHANCE):
        problem = Message(
            "looks like a totals row: it has the sum of column {column!r}", column=sums[0]
        )
        raise _doubtful(last, problem)


def _ends_with_sum(cells: pd.Series) -> bool:
    if len(cells) > 2 * _SAMPLE_ROWS:  # a sum is as large as any row, which a few rows can disprove
        few = pd.to_numeric(cells.take([*range(_SAMPLE_ROWS), -1]).to_numpy(), errors="coerce")
        if pd.isna(few[-1]) or np.any(few[:-1] >= few[-1]):
            return False
    values = pd.Series(pd.to_numeric(cells.to_numpy(), errors="coerce"), dtype=np.float64)
    above = values.iloc[:-1].dropna()
    if (
        np.count_nonzero(above) < 5
        or not np.isfinite(above).all()
        or values.iloc[-1] <= above.max()
    ):
        return False
    return bool(np.isclose(values.iloc[-1], above.sum(), rtol=1e-6, atol=0))


def _doubtful(row: int, problem: Message) -> WhytreeError:
    return WhytreeError(
        "doubtful_row",
        "Row {row} {problem}. Pass --skip-rows {row} to leave it out, or --keep-rows {row} if it "
        "is data.",
        row=int(row),
        problem=problem,
        **problem.facts,
    )
