"""Writing a table as CSV, TSV, Markdown, xlsx or Parquet. Users' text stays text in each."""

import gzip
import io
import re
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import IO, Any

import pandas as pd

from whytree._files.atomic import check_writable, replacing
from whytree._files.cell_values import text_of, texts_of
from whytree._files.formula_guard import guarded
from whytree._files.numbers import parse_number
from whytree._files.r_text import BARE_NA, is_word
from whytree._files.reading import TableFile
from whytree._files.records import parquet_module
from whytree._files.xlsx import EXCEL_DIGITS, Sheet, write_xlsx
from whytree._wording.findings import WhytreeError

_SUFFIXES = {".csv": "csv", ".txt": "csv", "": "csv", ".tsv": "tsv", ".md": "markdown"}
_SUFFIXES |= {".xlsx": "xlsx", ".parquet": "parquet"}
# Beyond what the csv module would quote: what looks like the end of a cell in single quotes, and a
# formula that a spreadsheet would set free by splitting at another delimiter.
_NEEDS_QUOTES = re.compile(r"""["\r\n]|' *(?:$|[,;|\t])|[,;\t]\s*[-=+@]""")
_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]|~$]|&(?=#?\w+;)|<(?![ =])|(?<![^\W_])_|_(?![^\W_])")


def output_format(path: Path) -> str:
    """The format that a file's name asks for. Call it early: it also checks the folder."""
    check_writable(path)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in _SUFFIXES:
        raise WhytreeError(
            "unsupported_format",
            "Cannot write {file}. Its name must end in {suffixes:some}.",
            file=str(path),
            suffixes=[s for s in _SUFFIXES if s],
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
            write_xlsx([Sheet(None, table, number_formats or {})], stream)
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
    if kind == "markdown":
        columns = [[str(name), *texts_of(cells)] for name, cells in table.items()]
        names, *body = ([_markdown(text) for text in row] for row in zip(*columns, strict=True))
        rule = ["---:" if dtype.kind in "iuf" else "---" for dtype in table.dtypes]
        return "".join(f"| {' | '.join(row)} |\n" for row in [names, rule, *body])
    # A bare NA stays a blank only if every word has quotes, as in the file that it came from.
    like_r = any(c.dtype == object and c.isin([BARE_NA]).any() for _, c in table.items())
    delimiter = "\t" if kind == "tsv" else ","
    header = [_field(str(name), delimiter, like_r) for name in table]
    rows = zip(*(_fields(cells, delimiter, like_r) for _, cells in table.items()), strict=True)
    return "".join((delimiter.join(row) or '""') + "\n" for row in chain([header], rows))


def _fields(cells: pd.Series, delimiter: str, like_r: bool) -> list[str]:
    texts = texts_of(cells)
    if cells.dtype.kind in "iuf":
        return texts
    fields = {text: _field(text, delimiter, like_r and is_word(text)) for text in set(texts)}
    if not like_r:
        return [fields[text] for text in texts]
    return ["NA" if c is BARE_NA else fields[text] for c, text in zip(cells, texts, strict=True)]


def _field(text: str, delimiter: str, is_quoted: bool) -> str:
    text = guarded(text)
    if is_quoted or delimiter in text or _NEEDS_QUOTES.search(text):
        return '"' + text.replace('"', '""') + '"'
    return text


def _markdown(text: str) -> str:
    return re.sub(r"\r\n|[\r\n]", "<br>", _MARKDOWN_SPECIAL.sub(lambda m: "\\" + m[0], text))


def as_written(file: TableFile, kind: str, added: Mapping[str, Any] | None = None) -> pd.DataFrame:
    """A file's own cells and headings, with any added columns, to be written in some format."""
    table, added = file.grid.cells, added or {}
    if blanks := file.grid.blanks:
        blank = BARE_NA if kind in ("csv", "tsv") else None
        table = table.astype(object).where(~table.isin(blanks), blank)
    if kind in ("xlsx", "parquet") and file.grid.delimiter is not None:
        table = table.apply(_with_numbers)
    header = [cell or name for cell, name in zip(file.grid.header, file.names, strict=True)]
    table, header = table.assign(**added), [*header, *added]
    return table.set_axis(header, axis=1) if len(set(header)) == len(header) else table


def _with_numbers(cells: pd.Series) -> pd.Series:
    """A text column as numbers, if every cell is just how its number would be written."""
    positions, distinct = cells.array.factorize()
    numbers = []
    for text in distinct:
        number = parse_number(text) if isinstance(text, str) and len(text) <= EXCEL_DIGITS else None
        if number is None or number.point is None or text_of(number.point) != text:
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
            arrays.append(pyarrow.array([text or None for text in texts_of(cells)]))
    parquet_module().write_table(pyarrow.table(arrays, names=list(table.columns)), stream)
