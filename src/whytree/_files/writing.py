"""Writing a table as CSV, TSV, Markdown, xlsx or Parquet. Users' text stays text in each."""

import csv
import gzip
import io
import re
from datetime import date, datetime, time, timedelta
from math import isfinite, nan
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

import pandas as pd

from whytree._files.atomic import check_writable, replacing
from whytree._files.numbers import parse_number
from whytree._files.records import parquet_module
from whytree._table.identity import plain
from whytree._table.names import some_of
from whytree._words import notify

_SUFFIXES = {".csv": "csv", ".txt": "csv", "": "csv", ".tsv": "tsv", ".md": "markdown"}
_SUFFIXES |= {".xlsx": "xlsx", ".parquet": "parquet"}
_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CHARACTERS, _EXCEL_DIGITS = 1_048_576, 16_384, 32_767, 15
_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]|~$]|&(?=#?\w+;)|<(?![ =])|(?<![^\W_])_|_(?![^\W_])")


def output_format(path: Path) -> str:
    """The format that a file's name asks for. Call it early: it also checks the folder."""
    check_writable(path)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in _SUFFIXES:
        raise ValueError(
            f"Cannot write {path}. Its name must end in {some_of([s for s in _SUFFIXES if s])}."
        )
    if suffix == ".parquet":
        parquet_module()
    return _SUFFIXES[suffix]


def write_table(
    table: pd.DataFrame, path: Path, number_formats: dict[str, str] | None = None
) -> None:
    kind = output_format(path)
    with replacing(path) as file:
        is_packed = path.name.lower().endswith(".gz")
        # xlsxwriter builds the file in memory anyway, and would disguise a failure to write it.
        stream: Any = io.BytesIO() if is_packed or kind == "xlsx" else file
        if kind == "xlsx":
            _write_xlsx(table, stream, number_formats or {})
        elif kind == "parquet":
            _write_parquet(table, stream)
        else:
            text = as_text(table, kind)
            # Without a byte-order mark, Excel opens UTF-8 in the local code page.
            needs_mark = kind != "markdown" and not text.isascii()
            stream.write(text.encode("utf-8-sig" if needs_mark else "utf-8"))
        if stream is not file:
            file.write(gzip.compress(stream.getvalue(), 6) if is_packed else stream.getvalue())


def as_text(table: pd.DataFrame, kind: str) -> str:
    columns = [[str(name), *_texts(cells)] for name, cells in table.items()]
    if kind == "markdown":
        header, *rows = ([_markdown(text) for text in row] for row in zip(*columns, strict=True))
        rule = ["---:" if dtype.kind in "iuf" else "---" for dtype in table.dtypes]
        return "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *rows])
    formula = next((text for texts in columns for text in set(texts) if is_formula(text)), None)
    if formula is not None:
        notify(
            "A spreadsheet may run a cell such as {cell} as a formula. To open the result in one, "
            "write it as .xlsx, where text stays text.",
            cell=some_of([formula]),
        )
    # Before Python 3.13, a cell with a carriage return is quoted only if rows end in one too.
    lines: list[str] = []
    writer = csv.writer(
        SimpleNamespace(write=lines.append), "excel-tab" if kind == "tsv" else "excel"
    )
    writer.writerows(zip(*columns, strict=True))
    return "".join(line[:-2] + "\n" for line in lines)


def is_formula(text: str) -> bool:
    text = text.lstrip()
    return text[:1] in ("=", "+", "-", "@") and len(text) > 1 and parse_number(text) is None


def _values(cells: pd.Series) -> list[Any]:
    if cells.dtype.kind == "f" and cells.dtype.itemsize < 8:
        # By way of its shortest text, so that a float32 0.1 does not become 0.10000000149.
        narrow = cells.to_numpy(f"f{cells.dtype.itemsize}", na_value=nan)
        cells = pd.Series(narrow.astype(str).astype(float))
    return cells.astype(object).where(cells.notna(), None).tolist()


def _texts(cells: pd.Series) -> list[str]:
    if cells.dtype == "float32":
        return cells.astype(str).where(cells.notna(), "").tolist()
    return [v if type(v) is str else "" if v is None else _text(v) for v in _values(cells)]


def _text(value: Any) -> str:
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(plain(value))


def _markdown(text: str) -> str:
    return re.sub(r"\r\n|[\r\n]", "<br>", _MARKDOWN_SPECIAL.sub(lambda m: "\\" + m[0], text))


def with_numbers(cells: pd.Series) -> pd.Series:
    """A text column as numbers, if every cell is just how its number would be written."""
    positions, distinct = cells.array.factorize()
    numbers = []
    for text in distinct:
        number = (
            parse_number(text) if isinstance(text, str) and len(text) <= _EXCEL_DIGITS else None
        )
        if number is None or number.point is None or _text(number.point) != text:
            return cells
        numbers.append(number.point)
    return (
        pd.Series(pd.array(numbers).take(positions, allow_fill=True), cells.index)
        if numbers
        else cells
    )


def _write_parquet(table: pd.DataFrame, stream: IO[bytes]) -> None:
    import pyarrow

    arrays = []
    for _, cells in table.items():
        try:
            arrays.append(pyarrow.array(cells))
        except (pyarrow.ArrowException, OverflowError):  # a spreadsheet's column can mix types
            arrays.append(pyarrow.array([text or None for text in _texts(cells)]))
    parquet_module().write_table(pyarrow.table(arrays, names=list(table.columns)), stream)


def _write_xlsx(table: pd.DataFrame, stream: IO[bytes], number_formats: dict[str, str]) -> None:
    import xlsxwriter

    if len(table) >= _EXCEL_ROWS or table.shape[1] > _EXCEL_COLUMNS:
        raise ValueError(
            f"An Excel sheet holds {_EXCEL_ROWS:,} rows and {_EXCEL_COLUMNS:,} columns. "
            "Write CSV or Parquet instead."
        )
    book = xlsxwriter.Workbook(stream, {"in_memory": True})
    sheet = book.add_worksheet()
    heading = book.add_format({"bold": True, "bg_color": "#E8EEF4", "bottom": 1})
    layouts = {
        datetime: "yyyy-mm-dd hh:mm:ss",
        date: "yyyy-mm-dd",
        time: "hh:mm:ss",
        timedelta: "[h]:mm:ss",
    }
    time_styles = {
        kind: book.add_format({"num_format": layout}) for kind, layout in layouts.items()
    }
    for at, (name, cells) in enumerate(table.items()):
        texts = [str(name), *_texts(cells.head(200))]
        width = max(len(text.encode("gb18030", "replace")) for text in texts)  # Chinese is wide
        style = {
            "valign": "top",
            "text_wrap": width > 80,
            "num_format": number_formats.get(str(name), "General"),
        }
        width = len(texts[0]) + 2 if name in number_formats else width
        sheet.set_column(at, at, min(max(width + 3, 10), 80), book.add_format(style))
        _write_string(sheet, 0, at, str(name), heading)
        for row, value in enumerate(_values(cells), 1):
            _write_cell(sheet, row, at, value, time_styles)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table), table.shape[1] - 1)
    book.close()


def _write_cell(sheet: Any, row: int, at: int, value: Any, time_styles: dict[Any, Any]) -> None:
    if value is None or value == "":
        return
    if isinstance(value, bool):
        sheet.write_boolean(row, at, value)
    elif (isinstance(value, float) and isfinite(value)) or (
        isinstance(value, int) and abs(value) < 10**_EXCEL_DIGITS
    ):
        sheet.write_number(row, at, value)
    elif _is_excel_time(value):
        is_day = isinstance(value, datetime) and value.time() == time()
        kind = date if is_day else next(kind for kind in time_styles if isinstance(value, kind))
        if isinstance(value, date) and (value.year, value.month, value.day) == (1900, 1, 1):
            # Excel's day 1, which xlsxwriter would take for a time without a date.
            clock = value - datetime(1900, 1, 1) if kind is datetime else timedelta()
            sheet.write_number(row, at, 1 + clock / timedelta(days=1), time_styles[kind])
        else:
            sheet.write_datetime(row, at, value, time_styles[kind])
    else:
        _write_string(sheet, row, at, _text(value))


def _is_excel_time(value: Any) -> bool:
    """Excel has no time zones, no year before 1900, no negative duration and no microseconds."""
    if isinstance(value, timedelta):
        return value >= timedelta() and value.microseconds % 1000 == 0
    return (
        isinstance(value, date | time)
        and getattr(value, "tzinfo", None) is None
        and getattr(value, "year", 1900) >= 1900
        and getattr(value, "microsecond", 0) % 1000 == 0
    )


def _write_string(sheet: Any, row: int, at: int, text: str, *style: Any) -> None:
    if len(text) > _EXCEL_CHARACTERS:
        raise ValueError(
            f"Row {row + 1} has a cell longer than Excel's {_EXCEL_CHARACTERS:,} characters. "
            "Write CSV or Parquet instead."
        )
    if text.startswith("<r>") and text.endswith("</r>"):  # which xlsxwriter would take as markup
        sheet.write_rich_string(row, at, text[:1], text[1:2], text[2:], *style)
    else:
        sheet.write_string(row, at, text, *style)
