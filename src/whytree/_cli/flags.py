"""Arguments and groups of flags that several commands share."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from typer import Argument, Option

Data = Annotated[
    str,
    Argument(
        metavar="DATA",
        help="A table: text, a spreadsheet, Parquet, JSON, ARFF, Stata, SPSS or SAS; - is stdin.",
    ),
]
ModelFile = Annotated[
    Path, Argument(metavar="MODEL", help="A model saved by `whytree fit --save`.")
]
Lang = Annotated[Literal["en", "zh"], Option(help="The language of results and notices.")]
Labels = Annotated[
    Path | None, Option(metavar="FILE", help="JSON names for codes: {column: {code: label}}.")
]
PictureFile = Annotated[
    Path | None, Option(metavar="FILE", help="Draw the tree: .svg, .png or .pdf.")
]
ReportFile = Annotated[Path | None, Option(metavar="FILE", help="Write a review as HTML.")]
TestFile = Annotated[str | None, Option(metavar="FILE", help="Score on these rows.")]
AsJson = Annotated[bool, Option("--json", help="Print the results as JSON.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="Seeds splits and folds.")]
Jobs = Annotated[int | None, Option(metavar="N", help="Threads, or -1 for one per core.")]
Scoring = Annotated[
    str | None, Option(metavar="NAME", help="A scikit-learn score, such as roc_auc or f1_macro.")
]
ClassWeight = Annotated[
    str | None, Option(metavar="SPEC", help="`balanced`, or weights such as bad=5,good=1.")
]
TargetOfData = Annotated[
    str | None, Option(metavar="COL", help="DATA's target column, if it has another name.")
]
Cost = Annotated[
    float | None, Option(metavar="N", help="How many false alarms a missed positive costs.")
]
FindingsFile = Annotated[
    Path | None, Option("--output", "-o", metavar="FILE", help="An .xlsx, .json or .txt file.")
]


def _names(purpose: str) -> Any:
    return Option(metavar="COLS", help=f"{purpose} Separate names with commas.")


@dataclass
class ColumnFlags:
    sections: ClassVar = {"target": "Columns"}

    target: Annotated[
        str | None, Option(metavar="COL", help="The column to predict.  [default: the last]")
    ] = None
    task: Annotated[
        Literal["auto", "classification", "regression"], Option(help="What kind of target it is.")
    ] = "auto"
    features: Annotated[list[str] | None, _names("Use just these columns.")] = None
    ignore: Annotated[list[str] | None, _names("Leave these columns out.")] = None
    categorical: Annotated[list[str] | None, _names("Columns of codes, or `all`.")] = None
    ordered: Annotated[
        list[str] | None,
        Option(metavar="COL[=A,B,C]", help="Grades, to be cut in this order or in their own."),
    ] = None
    labels: Labels = None

    @property
    def has_codes(self) -> bool:
        """Codes must be seen as they were written: 3.1 and 3.10 may be two of them."""
        return bool(
            self.categorical or self.ordered or self.labels or self.task == "classification"
        )


@dataclass
class NoteFlags:
    sections: ClassVar = {"leaf": "Notes on each row"}

    leaf: Annotated[bool, Option("--leaf", help="Add the leaf's id and its real rate.")] = False
    reasons: Annotated[
        int, Option(min=0, metavar="N", help="Add the N facts that spoke most for the answer.")
    ] = 0
    unfamiliar: Annotated[
        bool, Option("--unfamiliar", help="Add what a row holds that training never showed.")
    ] = False


@dataclass
class ReadFlags:
    sections: ClassVar = {"sheet": "Reading the file, where it is ambiguous"}

    sheet: Annotated[str | None, Option(metavar="NAME", help="A sheet's name or number.")] = None
    encoding: Annotated[str | None, Option(metavar="NAME", help="Such as gbk or cp1252.")] = None
    delimiter: Annotated[str | None, Option(metavar="CHAR", help="Or `tab`, or `whitespace`.")] = (
        None
    )
    header_row: Annotated[
        int | None, Option(min=0, metavar="N", help="The row of column names; 0 for none.")
    ] = None
    skip_rows: Annotated[
        list[str] | None, Option(metavar="ROWS", help="Rows that are not data, such as 2,16.")
    ] = None
    keep_rows: Annotated[
        list[str] | None, Option(metavar="ROWS", help="Doubtful rows that are data.")
    ] = None
    decimal: Annotated[Literal[".", ","] | None, Option(help="The decimal mark.")] = None
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None, Option(help="The order of day, month and year.")
    ] = None
    missing: Annotated[
        list[str] | None, Option(metavar="TEXT", help="Another mark for a blank; repeatable.")
    ] = None
    not_missing: Annotated[
        list[str] | None, Option(metavar="TEXT", help="A mark such as N/A that is a real value.")
    ] = None
    rename_duplicates: Annotated[
        bool, Option("--rename-duplicates", help="Add its number to a repeated column name.")
    ] = False

    def for_other_file(self) -> "ReadFlags":
        """For --test and --validation. Row numbers belong to the main file alone."""
        return dataclasses.replace(self, skip_rows=None, keep_rows=None)


@dataclass
class PageFlags:
    sections: ClassVar = {"port": "The page"}

    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="The page's port; 0 picks a free one.")
    ] = 0
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True


@dataclass
class ClusterFlags:
    sections: ClassVar = {"dask": "Tables larger than memory"}

    dask: Annotated[
        bool, Option("--dask", help="Work on a local Dask cluster, as for any Parquet folder.")
    ] = False
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Work on the Dask cluster at this address.")
    ] = None

    def apply_to(self, path: str) -> bool:
        files = Path(path).rglob("*") if Path(path).is_dir() else ()
        is_folder = any(file.suffix in (".parquet", ".parq", ".pq") for file in files)
        return self.dask or self.scheduler is not None or is_folder


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def first_given(values: dict[str, Any]) -> str | None:
    """The flag of the first of these arguments that the user set."""
    given = (name for name, value in values.items() if value is not None and value is not False)
    return next(map(flag_of, given), None)
