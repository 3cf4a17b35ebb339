"""Weka's ARFF, by the parser with which scikit-learn reads OpenML."""

import re
from typing import Any

import numpy as np
import pandas as pd

from whytree._files.grid import Grid
from whytree._files.options import ReadOptions
from whytree._files.records import check_size, numbered_grid
from whytree._files.source import Source

ARFF_START = re.compile(r"(?:\s|%[^\r\n]*+)*+@relation\s", re.IGNORECASE)

_RELATION = re.compile(r"^[ \t]*@relation\s.*", re.IGNORECASE | re.MULTILINE)
_ATTRIBUTE = re.compile(
    r"""^[ \t]*@attribute[ \t]+('.*?(?<!\\)'|".*?"|[^\s{]+)[ \t]*(\{.*\}|\w*)[ \t]*(.*)""",
    re.IGNORECASE | re.MULTILINE,
)
_JAVA_TIME = re.compile(r"yyyy|yy|MMMM|MMM|MM?|dd?|HH?|hh?|mm|ss|SSS|'(.*?)'|[aXZ]+")
_PYTHON_TIME = {"yyyy": "Y", "MMMM": "B", "MMM": "b", "M": "m", "m": "M", "y": "y", "d": "d"}
_PYTHON_TIME |= {"H": "H", "h": "I", "s": "S", "S": "f", "a": "p", "X": "z", "Z": "z"}


def read_arff(source: Source, encoding: str, options: ReadOptions) -> Grid:
    from sklearn.externals import _arff

    with source.open_text(encoding) as stream:
        text = re.sub(r"\r\n?", "\n", stream.read())
    declared = _ATTRIBUTE.findall(text)
    check_size(text.count("\n") - len(declared), len(declared), source.size)
    text = _ATTRIBUTE.sub(_plainly_declared, _RELATION.sub("@relation table", text, count=1))
    try:
        file = _arff.load(text.split("\n"))
    except _arff.ArffException as error:
        # Its message is a template, into which it has put the user's text.
        problem = str(error.message).replace("%d", str(error.line))[:300]
        raise ValueError(f"It is not valid ARFF. {problem}") from None
    cells = pd.DataFrame(file["data"], columns=range(len(declared)), dtype=object)
    for at, (name, kind) in enumerate(file["attributes"]):
        _, written, pattern = declared[at]
        cells[at] = _typed(cells[at], name, kind, pattern if written.lower() == "date" else None)
    return numbered_grid(cells, [name for name, _ in file["attributes"]], options)


def _plainly_declared(match: re.Match[str]) -> str:
    """The parser has no dates, ranges or remarks, and would cut an "integer" of 1.5 to 1."""
    name, kind, _ = match.groups()
    kind = {"date": "string", "integer": "numeric"}.get(kind.lower(), kind)
    return f"@attribute {name} {kind}"


def _typed(cells: pd.Series, name: str, kind: Any, time_pattern: str | None) -> pd.Series:
    if time_pattern is not None:
        return _dates(cells, name, time_pattern.partition("%")[0].strip())
    if kind in ("NUMERIC", "REAL"):
        return cells.astype(np.float64)
    # Categories, so that the value 1 stays a word. Those that are declared keep their order.
    declared = None if kind == "STRING" else list(dict.fromkeys(filter(None, kind)))
    return cells.astype(pd.CategoricalDtype(declared)).cat.remove_unused_categories()


def _dates(cells: pd.Series, name: str, pattern: str) -> pd.Series:
    def in_python(match: re.Match[str]) -> str:
        if match[1] is not None:  # text in quotes
            return match[1]
        return "%" + (_PYTHON_TIME.get(match[0]) or _PYTHON_TIME[match[0][0]])

    bare = pattern[1:-1].replace("\\'", "'") if pattern.startswith(("'", '"')) else pattern
    form = _JAVA_TIME.sub(in_python, bare) or "ISO8601"
    dates = pd.to_datetime(cells, format=form, errors="coerce", utc="%z" in form)
    if len(wrong := cells[dates.isna() & cells.notna()]):
        raise ValueError(
            f"Column {name!r} holds {wrong.iloc[0]!r}, which is not a date in its declared form, "
            f"{bare or 'ISO 8601'}."
        )
    return dates
