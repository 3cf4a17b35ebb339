"""`read_table`: from any supported file to a typed data frame."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

import pandas as pd

from whytree._files.archive import ZIP, open_source
from whytree._files.arff import ARFF_START, read_arff
from whytree._files.column_types import infer_column, read_column_as
from whytree._files.delimited import read_delimited
from whytree._files.grid import Grid
from whytree._files.json_rows import read_json
from whytree._files.options import DateOrder, DecimalMark, ReadOptions
from whytree._files.records import read_parquet
from whytree._files.sheets import read_sheet
from whytree._files.source import KNOWN_FORMATS, Source
from whytree._files.statistical import read_statistical, statistical_format
from whytree._files.text import normalized, shortened
from whytree._table.names import suggestion
from whytree._table.schema import Column, Spelling
from whytree._wording.docstrings import documented
from whytree._wording.findings import WhytreeError, notify
from whytree._wording.phrases import Message

_OLD_EXCEL, _PARQUET, _PDF = b"\xd0\xcf\x11\xe0", b"PAR1\x15", b"%PDF-"
_JSON_START = re.compile(r'\s*[\[{][\s\[{]*"|\s*\[\s*(?:\]\s*$|\[\s*-?\d)')
_LABEL_NAMES = {"rownames", "row.names", "row_names", "Unnamed: 0"}
_START_CHARACTERS = 200_000  # an ARFF file can open with a long comment


@documented
def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | int | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    header_row: int | None = None,
    skip_rows: Collection[int] = (),
    keep_rows: Collection[int] = (),
    decimal: DecimalMark | None = None,
    date_order: DateOrder | None = None,
    missing: Collection[str] = (),
    not_missing: Collection[str] = (),
    rename_duplicates: bool = False,
    categorical: Collection[str] = (),
) -> pd.DataFrame:
    r"""Read a text table, a spreadsheet, Parquet, JSON, ARFF, or a Stata, SPSS or SAS file.

    The format, encoding, delimiter, header and column types are found from the content. What was
    assumed comes as a warning. Rows and sheets are numbered from 1, as a spreadsheet shows them.

    Parameters
    ----------
    path : str or path
        "-" is standard input, and "data.zip/train.csv" is a file in a zip.
    sheet : str, int or None
        A sheet's name or number.
    encoding : str or None
        For text that is not UTF-8, UTF-16, GB18030 or cp1252, such as "big5".
    delimiter : str or None
        A character, or "whitespace" for any run of spaces and tabs.
    header_row : int or None
        The row of column names, as under two header rows; or 0 for none.
    skip_rows : list of int
        Rows that are not data, such as units, totals, footnotes or a ragged row.
    keep_rows : list of int
        Rows that look like those, but are data.
    decimal : {".", ","} or None
        The decimal mark, which settles whether 1,234 is above a thousand or near one.
    date_order : {"dmy", "mdy", "ymd"} or None
        The order of day, month and year, which settles 05/03/2024.
    missing : list of str
        More text that means a missing value. "-999" also matches -999.00.
    not_missing : list of str
        Usual marks, such as "N/A", that are real values here.
    rename_duplicates : bool
        Whether to add the column's number to a repeated name.
    categorical : list of str
        Columns of codes, which may mix numbers and words.

    Returns
    -------
    DataFrame

    Raises
    ------
    WhytreeError
        If the file is ambiguous. The message names the row, the column and the option to pass.

    Examples
    --------
    >>> import whytree
    >>> import pathlib
    >>> _ = pathlib.Path("sales.csv").write_text("shop;amount\na;1.234,50\nb;N/A\n")
    >>> whytree.read_table("sales.csv")["amount"].tolist()
    [1234.5, nan]
    """
    options = ReadOptions(
        sheet,
        encoding,
        delimiter,
        header_row,
        _listed(skip_rows),
        _listed(keep_rows),
        decimal,
        date_order,
        _listed(missing),
        _listed(not_missing),
        rename_duplicates,
    )
    try:
        file = TableFile(path, options, as_written=bool(categorical))
        codes = [file.find(name) for name in _listed(categorical)]
        frame = file.infer(file.names, codes)[0]
    except WhytreeError as error:
        if " --" in str(error):
            error.add_note("In Python, options are arguments: --skip-rows 2 is skip_rows=[2].")
        raise
    if len(file.names) == 1:  # the commands need no notice: they miss their other columns
        notify(
            "one_column",
            "The file was read as one column, {column!r}. If it is text with more, pass "
            "--delimiter.",
            column=shortened(file.names[0]),
        )
    frame = frame.astype(dict.fromkeys(codes, "category")) if codes else frame
    return frame.set_index(file.names[0]).rename_axis(None) if file.grid.has_row_labels else frame


def _listed(given: Collection) -> list:
    return [given] if isinstance(given, str | int) else list(given)


class Header:
    """A table's column names, which are found however a user types them."""

    def __init__(self, label: str, names: list[str]) -> None:
        self.label, self.names = label, names
        self._by_form = {normalized(name): name for name in names}

    @property
    def last_named(self) -> str:
        return self.names[-1]

    def has(self, name: str) -> bool:
        return normalized(name) in self._by_form

    def find(self, name: str, others: Collection[str] = ()) -> str:
        """The file's own form of a column name. `others` are not offered as the nearest name."""
        if not self.has(name):
            spare = [own for own in self.names if own not in others] or self.names
            raise WhytreeError(
                "no_such_column",
                "{file} has no column {column!r}. {hint}",
                file=self.label,
                column=name,
                hint=suggestion(name, spare),
            )
        return name if name in self.names else self._by_form[normalized(name)]


class TableFile(Header):
    """A file's cells. A column is typed only on request, so an unused one raises no error."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        options: ReadOptions,
        as_written: bool = False,
        grid: Grid | None = None,
    ) -> None:
        """With a `grid`, the cells are already read, and `path` only names them."""
        self.label, self.options = "standard input" if path == "-" else str(path), options
        self.matched: dict[str, str] = {}  # its own name for each model's column that was read
        with self._naming_the_file():
            self.grid = grid or _read_grid(open_source(path), options, as_written)
        super().__init__(self.label, list(self.grid.cells.columns))

    @property
    def row_labels(self) -> str | None:
        """The first column, if it has no name or a program's own, and tells every row apart."""
        written, cells = self.grid.header[0].strip(), self.grid.cells.iloc[:, 0]
        is_unnamed = not written and any(self.grid.header)
        is_like_labels = cells.dtype.kind in "iO" and cells.is_unique
        return self.names[0] if (is_unnamed or written in _LABEL_NAMES) and is_like_labels else None

    @property
    def last_named(self) -> str:
        """The last column, passing over notes that were typed beside the table."""
        named = [name for name, cell in zip(self.names, self.grid.header, strict=True) if cell]
        return (named or self.names)[-1]

    def infer(
        self, names: Sequence[str], categorical: Collection[str] = ()
    ) -> tuple[pd.DataFrame, dict[str, Spelling]]:
        with self._naming_the_file():
            read = {n: infer_column(self.grid, n, self.options, n in categorical) for n in names}
        frame = pd.DataFrame({name: series for name, (series, _) in read.items()}, copy=False)
        return frame, {name: spelling for name, (_, spelling) in read.items()}

    def read_as(
        self,
        columns: Sequence[Column],
        names: Sequence[str] | None = None,
        untyped: Collection[str] = (),
    ) -> pd.DataFrame:
        """A model's columns, read with its types. They are matched by name, or else by `names`.

        An `untyped` column that cannot be read so is left as it is.
        """
        expected, read = {column.name for column in columns}, {}
        names = names or [self.find(column.name, expected) for column in columns]
        self.matched |= {column.name: name for column, name in zip(columns, names, strict=True)}
        with self._naming_the_file():
            for name, column in zip(names, columns, strict=True):
                try:
                    read[column.name] = read_column_as(self.grid, name, self.options, column)
                except WhytreeError:
                    if column.name not in untyped:
                        raise
                    read[column.name] = self.grid.cells[name].reset_index(drop=True)
        return pd.DataFrame(read, copy=False)

    @contextmanager
    def _naming_the_file(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError:
            raise WhytreeError(
                "wrong_encoding",
                "Cannot read {file}. It is binary, or mixes encodings, or its encoding is not the "
                "one assumed. Save it as UTF-8, or pass --encoding.",
                file=self.label,
            ) from None
        except WhytreeError as error:
            # As a bare message, or the error's columns would be listed twice.
            facts = error.facts | {"file": self.label, "cause": Message("{text}", text=error)}
            raise WhytreeError(error.code, "Cannot read {file}. {cause}", **facts) from None


def _read_grid(source: Source, options: ReadOptions, as_written: bool) -> Grid:
    """The content decides the format: a file's name is often wrong, and a pipe has none."""
    if not source.head:
        raise WhytreeError("empty_table", "It is empty.")
    if source.head.startswith((ZIP, _OLD_EXCEL)):
        return read_sheet(source, options)
    if options.sheet is not None:
        raise WhytreeError("invalid_setting", "--sheet was given, but it is not a spreadsheet.")
    if source.head.startswith(_PARQUET):
        return read_parquet(source, options)
    if kind := statistical_format(source.head):
        return read_statistical(source, kind, options)
    if source.head.startswith(_PDF):
        raise WhytreeError("unsupported_format", "It is a PDF. {formats}", formats=KNOWN_FORMATS)
    source = source.without_end_mark()
    encoding = source.encoding(options.encoding)
    with source.open_text(encoding) as stream:
        start = stream.read(_START_CHARACTERS).lstrip()
    if _JSON_START.match(start):
        return read_json(source, encoding, options)
    if ARFF_START.match(start):
        return read_arff(source, encoding, options)
    if start[:20].lower().startswith(("<!doctype", "<html", "<?xml", "<table")):
        raise WhytreeError(
            "unsupported_format",
            "It is a web page or XML. Open it in a spreadsheet and save it as xlsx.",
        )
    return read_delimited(source, encoding, options, as_written)
