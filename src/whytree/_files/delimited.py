"""CSV, TSV and other text tables.

The first rows show the dialect, the header, and which columns are plain numbers. pandas then
parses everything. It pads a short row without a word, so the delimiters are counted as a check.
"""

import csv
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from whytree._files.dialect import (
    DIALECT_LINES,
    MAX_LINE_CHARACTERS,
    detect_dialect,
    escapes_quotes,
    has_spaced_quotes,
    later_quoted_lines,
    lines_of,
    with_only_escapes,
)
from whytree._files.formula_guard import unguarded
from whytree._files.grid import Grid, tidy
from whytree._files.header import find_header
from whytree._files.numbers import PLAIN_NUMBER, marks_proven, parse_number
from whytree._files.options import ReadOptions
from whytree._files.parsed_numbers import are_whole, count_padded, count_padded_cells, proves_point
from whytree._files.r_text import ROW_LABELS, has_row_labels, quotes_every_word, with_na_told_apart
from whytree._files.separators import find_separator, with_tabs
from whytree._files.source import Source
from whytree._files.text import HAS_TEXT_DTYPE
from whytree._wording.findings import WhytreeError, notify
from whytree._wording.phrases import Message

_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*$', re.IGNORECASE)
# Anything that pandas could not take for a number or a boolean.
_NOT_A_VALUE = re.compile(r"^(?!(?:true|false|[-+]?inf(?:inity)?|[-+\d.e\s]*)$)|\d-", re.IGNORECASE)
_SAMPLE_ROWS, _SAMPLE_CELLS = 300, 50_000
# Before 3.1, pandas' default parser can miss a float's last digit, and so a threshold.
_IS_OLD_PANDAS = pd.__version__.startswith(("2.", "3.0."))
_EXACT_FLOATS = {"float_precision": "round_trip"} if _IS_OLD_PANDAS else {}


def read_delimited(source: Source, encoding: str, options: ReadOptions, as_text: bool) -> Grid:
    """With `as_text`, even plain numbers are left as they were written."""
    usual_limit = csv.field_size_limit(MAX_LINE_CHARACTERS)
    try:
        return _Parser(source, encoding, options).read(as_text)
    except csv.Error as error:
        raise WhytreeError(
            "unclosed_quote",
            "It is not a text table, or a quote is never closed ({reason}).",
            reason=str(error),
        ) from None
    finally:
        csv.field_size_limit(usual_limit)


class _Parser:
    def __init__(self, source: Source, encoding: str, options: ReadOptions) -> None:
        self.source, self.encoding, self.options = source, encoding, options
        lines = self._first_lines()
        declared = _SEP_LINE.match(lines[0]) if lines else None
        self.n_preamble = 1 if declared else 0  # Excel hides this line, and does not number it
        self._settle_dialect(lines, options.delimiter or (declared[1] if declared else None))

        rows, n_cells = [], 0
        with self._rows() as (reader, _):
            for row in islice(reader, _SAMPLE_ROWS + (options.header_row or 0)):
                rows.append(list(map(unguarded, row)))
                n_cells += len(row)
                if n_cells > _SAMPLE_CELLS and len(rows) > 10 + (options.header_row or 0):
                    break
        self.header_row = find_header(rows, options)
        self.header = rows[self.header_row - 1] if self.header_row else []
        self.sample = rows[self.header_row :]
        is_bare_csv = self.format.delimiter == "," and not self.quotes_every_word
        self.has_labels = bool(self.header) and has_row_labels(
            self.header, self.sample, is_bare_csv
        )
        if self.has_labels:
            self.header = [ROW_LABELS, *self.header]
            notify(
                "row_labels",
                "Each row has one cell more than the header. The first is taken as its label.",
            )
        self.width = len(self.header) or len(next(filter(None, self.sample), []))
        if not self.width:
            raise WhytreeError("empty_table", "It is empty.")
        # Given a path and not a stream, pandas reads on several threads.
        first = lines[0]
        is_simple = self.header_row == 1 and not declared and first.endswith("\n")
        self.path = self.source.plain_path if is_simple and first.count('"') % 2 == 0 else None
        self.n_delimiters_above = sum(
            max(len(row) - 1, 0) + "".join(row).count(self.format.delimiter)
            for row in rows[: self.header_row]
        )

    def _first_lines(self) -> list[str]:
        with self.source.open_text(self.encoding) as stream:
            return list(islice(lines_of(stream), DIALECT_LINES))

    def _settle_dialect(self, lines: list[str], given: str | None) -> None:
        """Whatever the parsers cannot take as it is, is first rewritten."""
        lines = lines[self.n_preamble :]
        if separator := find_separator(lines, replace(self.options, delimiter=given)):
            if not given and separator.shown == " ":
                notify(
                    "delimiter_assumed",
                    "The columns are taken to be parted by spaces; --delimiter overrides that.",
                )
            self._rewrite(with_tabs(self.source, self.encoding, separator, self.n_preamble))
            lines, given = self._first_lines()[self.n_preamble :], "\t"
        self.format = detect_dialect(lines, given)
        delimiter = self.format.delimiter
        if not any('"' in line for line in lines[1:]):  # so they do not show how cells are quoted
            lines = lines + later_quoted_lines(self.source, self.encoding)
        is_spaced = has_spaced_quotes("".join(lines), delimiter)
        self.format = self.format._replace(skipinitialspace=is_spaced)
        self.shown_delimiter = separator.shown if separator else delimiter
        self.quotes_every_word = quotes_every_word(lines)
        is_na_special = self.quotes_every_word and "NA" not in self.options.not_missing
        self.blanks = ("NA",) if is_na_special else ()
        if is_na_special and (apart := with_na_told_apart(self.source, self.encoding)):
            self._rewrite(apart)
            self.blanks = ("<NA>",)
        is_escaped = escapes_quotes(self.source, self.encoding, self.format)
        self.format = self.format._replace(escapechar="\\" if is_escaped else None)
        if is_escaped:
            self._rewrite(with_only_escapes(self.source, self.encoding, delimiter))

    def _rewrite(self, text: Source) -> None:
        self.source, self.encoding = text, "utf-8"

    @contextmanager
    def _rows(self) -> Iterator[tuple[Iterator[list[str]], Any]]:
        with self.source.open_text(self.encoding) as stream:
            lines = islice(lines_of(stream), self.n_preamble, None)
            yield csv.reader(lines, **self.format._asdict()), stream

    def read(self, as_text: bool) -> Grid:
        numeric, has_points = ([], False) if as_text else self._plain_columns()
        # pandas is quickest when it finds the types itself. It may do so where the first rows show
        # plain numbers or words, and a column in which it finds anything else is read again.
        wordy = self._wordy_columns()
        trusted = [*numeric, *wordy]
        cells, widest = self._parse(trusted, self.width), self.width
        if cells is None or not self._delimiters_add_up(cells):
            widest, last_row = self._check_widths()
            if cells is None and (cells := self._parse(trusted, widest)) is None:
                raise WhytreeError(
                    "unclosed_quote", "Row {row} opens a quote that is never closed.", row=last_row
                )
        sound = [at for at in numeric if self._holds_plain_numbers(at, cells[at])]
        has_points = has_points or any(proves_point(cells[at]) for at in sound)
        sound = sorted(set(sound) - self._padded_columns(cells, sound, widest))
        sound += [at for at in wordy if isinstance(cells[at].dtype, pd.StringDtype)]
        if len(sound) < len(trusted):
            del cells
            cells = self._parse(sound, widest)
        assert cells is not None
        if self.source.holds("'"):
            for at, column in cells.select_dtypes(exclude="number").items():
                if any(text != unguarded(text) for text in column.dropna().unique().tolist()):
                    cells[at] = column.map(unguarded, na_action="ignore")
        grid = tidy(cells, self.header, self.options)
        grid.delimiter, grid.has_decimal_points = self.format.delimiter, has_points
        grid.blanks, grid.has_row_labels = self.blanks, self.has_labels
        return grid

    def _plain_columns(self) -> tuple[list[int], bool]:
        """The columns that pandas may read as numbers, and whether any has a decimal point."""
        if self.options.decimal == "," or self.options.missing:
            return [], False
        plain, has_points = [], False
        for at in range(self.width):
            texts = self._sampled(at)
            if not texts or not all(map(PLAIN_NUMBER.fullmatch, texts)):
                continue
            dotted = [text for text in texts if "." in text]
            is_proven = any(marks_proven([parse_number(text)]) for text in dotted)
            # Where semicolons hint at decimal commas, a later 1.234 must not slip through.
            if is_proven or (not dotted and self.format.delimiter == ","):
                plain.append(at)
                has_points |= is_proven
        return plain, has_points

    def _holds_plain_numbers(self, at: int, parsed: pd.Series) -> bool:
        if parsed.dtype.kind not in "if":
            return False
        if parsed.dtype.kind == "i" or any("." in text for text in self._sampled(at)):
            return True
        # A later 1.200 or 1.000 among whole numbers may have been a thousand or more.
        return proves_point(parsed) or (parsed.hasnans and are_whole(parsed))

    def _padded_columns(self, cells: pd.DataFrame, numeric: list[int], widest: int) -> set[int]:
        """The columns of whole numbers in which some cell, however late, was a code such as 007."""
        whole = [at for at in numeric if cells[at].min() >= 0 and are_whole(cells[at])]
        if not whole:
            return set()
        delimiter = self.format.delimiter
        found = count_padded(self.source.chunks(), delimiter)
        # They may all be in columns that are text anyway. Those that start so are counted first.
        columns = [column for _, column in cells.select_dtypes(exclude="number").items()]
        columns.sort(key=lambda column: -count_padded_cells(column.head(_SAMPLE_ROWS), delimiter))
        for column in columns:
            if found > 0:
                found -= count_padded_cells(column, delimiter)
        if not found:
            return set()
        texts = self._parse([], widest, whole)  # None if rows lack the header's empty last cells
        return {at for at in whole if texts is None or count_padded_cells(texts[at], delimiter)}

    def _wordy_columns(self) -> list[int]:
        """The columns that pandas will find to be text, where it has a type for text."""
        return [
            at
            for at in range(self.width if HAS_TEXT_DTYPE else 0)
            if any(_NOT_A_VALUE.search(text) for text in self._sampled(at))
        ]

    def _parse(
        self, trusted: list[int], widest: int, only: list[int] | None = None
    ) -> pd.DataFrame | None:
        """None if a row is wider than `widest`, or a quote runs to the end of the file."""
        with self._rows() as (reader, stream), warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # such columns are read again
            warnings.simplefilter("error", pd.errors.ParserWarning)
            for _ in islice(reader, self.header_row):
                pass
            if not self.header_row and self.n_preamble:
                stream.readline()
            try:
                cells = pd.read_csv(
                    self.path or stream,
                    skiprows=1 if self.path else 0,
                    encoding=self.encoding,
                    compression=None,
                    header=None,
                    names=range(widest),
                    usecols=only,
                    index_col=False,
                    dtype=dict.fromkeys(set(range(widest)) - set(trusted), object),
                    keep_default_na=False,
                    na_values=[""],
                    skip_blank_lines=False,  # so that rows keep their numbers
                    **self.format._asdict(),
                    **_EXACT_FLOATS,
                )
            except (pd.errors.ParserError, pd.errors.ParserWarning):
                return None
        cells.index += self.header_row + 1
        return cells if widest == self.width or only else cells.iloc[:, : self.width]

    def _sampled(self, at: int) -> list[str]:
        return [row[at].strip(" ") for row in self.sample if at < len(row) and row[at]]

    def _delimiters_add_up(self, cells: pd.DataFrame) -> bool:
        delimiter = self.format.delimiter
        found = 0
        for chunk in self.source.chunks():
            if b"\0" in chunk:  # at which pandas would cut a cell short
                return False
            found += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord(delimiter)))
        n_rows = len(cells)
        while n_rows > max(0, len(cells) - 5) and cells.iloc[n_rows - 1].isna().all():
            n_rows -= 1
        found -= self.n_delimiters_above + n_rows * (self.width - 1)
        for _, column in cells.select_dtypes(exclude="number").items():
            if found > 0:  # the rest may be inside quoted cells
                counts = column.value_counts(sort=False).items()
                found -= sum(str(text).count(delimiter) * count for text, count in counts)
        return found == 0

    def _check_widths(self) -> tuple[int, int]:
        """Refuse a ragged row, or give the greatest width and the last row's number.

        Empty cells past the header's end do no harm.
        """
        needed = max(
            (at + 1 for at, name in enumerate(self.header) if name.strip()), default=self.width
        )
        widest, number, lone = self.width, 0, []
        with self._rows() as (reader, _):
            for number, row in islice(enumerate(reader, 1), self.header_row, None):
                widest = max(widest, len(row))
                if number in self.options.skip_rows or not "".join(row).strip():
                    continue
                is_short = len(row) < needed and number not in self.options.keep_rows
                if is_short and len(row) == 1:
                    lone.append((number, row))  # at the very end, this may be a footnote
                elif lone:
                    raise self._ragged(*lone[0])
                elif is_short or "".join(row[self.width :]).strip():
                    raise self._ragged(number, row)
        if lone and (
            len(lone) > 5 or lone[0][0] == self.header_row + 1 or not self._follows_gap(lone[0][0])
        ):
            raise self._ragged(*lone[0])
        return widest, number

    def _follows_gap(self, number: int) -> bool:
        with self._rows() as (reader, _):
            return not "".join(next(islice(reader, number - 2, None))).strip()

    def _ragged(self, number: int, row: list[str]) -> WhytreeError:
        has_lines = any("\n" in cell for cell in row)
        if len(row) > self.width:
            remedy = Message(
                "Put quotes around any cell that holds {mark!r}", mark=self.shown_delimiter
            )
        else:
            remedy = Message("Pass --keep-rows {row} to take the rest as missing", row=number)
        return WhytreeError(
            "ragged_row",
            "Row {row} has {n} cells, but the header has {width}{quote}. {remedy}, or pass "
            "--skip-rows {row} to leave it out. If the header or the delimiter is wrong, pass "
            "--header-row or --delimiter.",
            row=number,
            n=len(row),
            width=self.width,
            quote=Message("; a quote in it may never be closed") if has_lines else "",
            remedy=remedy,
        )
