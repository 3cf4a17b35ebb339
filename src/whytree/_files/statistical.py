"""Stata, SPSS and SAS files, with their value labels and missing values."""

import re
from collections import Counter
from typing import Any

import pandas as pd

from whytree._files.cell_values import text_of, values_of
from whytree._files.grid import Grid
from whytree._files.options import ReadOptions
from whytree._files.records import MAX_CELLS, check_size, numbered_grid
from whytree._files.source import Source
from whytree._table.names import some_of
from whytree._words import notify

# Under the names of pyreadstat's functions.
_STARTS = {
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00",
    "sav": rb"\$FL[23]",
    "por": rb".{0,200}SPSS PORT FILE",
    "sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
}


def statistical_format(head: bytes) -> str | None:
    return next((name for name, start in _STARTS.items() if re.match(start, head, re.DOTALL)), None)


def read_statistical(source: Source, kind: str, options: ReadOptions) -> Grid:
    try:
        import pyreadstat
    except ImportError:
        raise ValueError(
            "Stata, SPSS and SAS files need pyreadstat, from whytree's `stats` extra. "
            "Run: pip install pyreadstat"
        ) from None

    def read(**settings: Any) -> Any:
        settings |= {"encoding": options.encoding} if options.encoding and kind != "por" else {}
        with source.seekable() as stream:
            return getattr(pyreadstat, f"read_{kind}")(stream, **settings)

    try:
        about = read(metadataonly=True)[1]
        check_size(about.number_rows or 0, about.number_columns, source.size)
        most_rows = MAX_CELLS // max(about.number_columns, 1) + 1  # some files state no count
        cells, about = read(dates_as_pandas_datetime=True, row_limit=most_rows)
        labels = about.variable_value_labels
        if kind == "sas7bdat" and (catalog := _catalog_beside(source)):
            formats = pyreadstat.read_sas7bcat(catalog, encoding=options.encoding)[1].value_labels
            labels = {name: formats.get(own) for name, own in about.variable_to_label.items()}
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, OverflowError) as error:
        raise ValueError(f"It is damaged, or needs --encoding ({error}).") from None
    check_size(len(cells), cells.shape[1], source.size)
    for name in cells:
        if about.readstat_variable_types[name] == "float" and cells[name].dtype.kind == "f":
            cells[name] = pd.Series(values_of(cells[name].astype("float32")), dtype=float)
        if labels.get(name):
            cells[name] = _labelled(cells[name], labels[name], about.variable_measure.get(name))
    return numbered_grid(cells, list(cells), options)


def _catalog_beside(source: Source) -> str | None:
    """SAS keeps value labels in a file of their own."""
    if (path := source.plain_path) is None:
        return None
    candidates = path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")
    return next((str(each) for each in candidates if each.is_file()), None)


def _labelled(codes: pd.Series, labels: dict[Any, str], measure: str | None) -> pd.Series:
    """Categories, unless the column is a quantity in which only some values are named."""
    codes = codes.where(codes != "")
    present = sorted(codes.dropna().unique().tolist())
    named = [code for code in present if code in labels]
    is_text = any(isinstance(code, str) for code in present)
    if len(named) < len(present) and not is_text and (measure != "nominal" or not named):
        if named:
            notify(
                "Column {name} is read as numbers, since only some have labels: {labels}. If one "
                "means a blank, pass --missing with its number.",
                name=repr(codes.name),
                labels=some_of([f"{text_of(code)} = {labels[code]}" for code in named]),
            )
        return codes
    texts = [labels.get(code, "").strip() or text_of(code) for code in present]
    counts = Counter(texts)
    texts = [
        text if counts[text] == 1 else f"{text} ({text_of(code)})"
        for code, text in zip(present, texts, strict=True)
    ]
    positions = pd.Index(present).get_indexer(codes)
    return pd.Series(pd.Categorical.from_codes(positions, texts, ordered=measure == "ordinal"))
