"""How a text table parts, quotes and escapes its cells."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import clevercsv

from whytree._files.source import KNOWN_FORMATS, Source

MAX_LINE_CHARACTERS = 16 << 20

DELIMITERS = [",", ";", "\t", "|"]

DIALECT_LINES, _DIALECT_CHARACTERS = 60, 20_000


class Dialect(NamedTuple):
    """Under the names that both `csv` and pandas use."""

    delimiter: str
    quotechar: str = '"'
    escapechar: str | None = None
    skipinitialspace: bool = False


def lines_of(stream: Any) -> Iterator[str]:
    while line := stream.readline(MAX_LINE_CHARACTERS):
        if len(line) == MAX_LINE_CHARACTERS:
            raise ValueError(f"A line is longer than the limit of {len(line):,} characters.")
        if "\0" in line:
            raise ValueError(
                "It holds NUL bytes, so it is binary or damaged, or needs --encoding. "
                + KNOWN_FORMATS
            )
        yield line


def detect_dialect(lines: list[str], delimiter: str | None) -> Dialect:
    # Separator-only lines would mislead.
    lines = [line for line in lines if line.strip(",;| \t\r\n")]
    sample = io.StringIO()
    for line in lines:
        sample.write(line.rstrip("\r\n")[: _DIALECT_CHARACTERS // 4] + "\n")
        if sample.tell() > _DIALECT_CHARACTERS:
            break
    text = sample.getvalue()
    candidates = [delimiter] if delimiter else DELIMITERS
    for mark in (";", "\t") if not delimiter and '"' not in text else ():
        counts = {line.count(mark) for line in text.splitlines()}
        if len(counts) == 1 and 0 not in counts:  # beside these, commas belong to the cells
            candidates = [mark]
    if escaped := _with_escaped_quotes(text, candidates):
        return escaped
    dialect = clevercsv.Detector().detect(text, delimiters=candidates) if text else None
    if dialect is None:
        if text and not delimiter and any(candidate in text for candidate in candidates):
            raise ValueError("Its delimiter is not clear. Pass --delimiter.")
        return Dialect(delimiter or ",")
    is_escaped = dialect.escapechar == "\\" and '\\"' in text
    return Dialect(
        delimiter or dialect.delimiter or "\x1f",  # none: one column, parted by what no text holds
        "'" if dialect.quotechar == "'" and '"' not in text else '"',
        "\\" if is_escaped else None,
        skipinitialspace=f'{delimiter or dialect.delimiter} "' in text,
    )


def _with_escaped_quotes(text: str, delimiters: list[str]) -> Dialect | None:
    r"""The dialect, if the text parses only with \" as a quote. Paths mislead the detector."""
    if '\\"' not in text:
        return None
    doubled = re.sub(r'\\([\\"])?', lambda match: '""' * (match[1] == '"'), text)
    found = clevercsv.Detector().detect(doubled, delimiters=delimiters)
    if not found or not found.delimiter:
        return None
    dialect = Dialect(found.delimiter, skipinitialspace=f'{found.delimiter} "' in text)
    is_escaped = _parses(doubled, dialect) and not _parses(text, dialect)
    return dialect._replace(escapechar="\\") if is_escaped else None


def _parses(text: str, dialect: Dialect) -> bool:
    try:
        list(csv.reader(io.StringIO(text), strict=True, **dialect._asdict()))
    except csv.Error:
        return False
    return True


def escapes_later(source: Source, encoding: str, delimiter: str, first_lines: list[str]) -> bool:
    """Whether quotes are escaped by a backslash, though none is among the first lines."""
    if not any(b"\\" in chunk for chunk in source.chunks()):
        return False
    with source.open_text(encoding) as stream:
        later = islice(lines_of(stream), DIALECT_LINES, None)
        telling = list(islice((line for line in later if '\\"' in line), DIALECT_LINES))
    return bool(telling and detect_dialect(telling + first_lines, delimiter).escapechar)


def with_only_escapes(source: Source, encoding: str, delimiter: str) -> Source:
    r"""The text in UTF-8, with each backslash that escapes nothing doubled, or it would be dropped.

    MySQL escapes every backslash, and writes \N for a blank. Others escape only quotes, which shows
    in a lone backslash, as in C:\new; there a double one is two.
    """
    with source.open_text(encoding) as stream:
        text = stream.read()
    escapable = re.escape(f'"\\\r\n{delimiter}')
    is_all_escaped = re.search(rf"\\[^{escapable}N0]", text.replace("\\\\", "")) is None
    pattern = rf"(\\[{escapable}])|\\" if is_all_escaped else r'(\\")|\\'
    return Source("text", re.sub(pattern, lambda match: match[1] or "\\\\", text).encode())
