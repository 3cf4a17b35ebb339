"""Arguments and groups of flags that several commands share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from whytree._fit.flags import Flag
from whytree._fit.settings import Horizons

Data = Annotated[
    str,
    Flag(
        "A table: text, a spreadsheet, Parquet, JSON, ARFF, Stata, SPSS or SAS; - is stdin.",
        "DATA",
        names=("DATA",),
    ),
]
ModelFile = Annotated[
    Path, Flag("A model saved by `whytree fit --save`.", "MODEL", names=("MODEL",))
]
AsJson = Annotated[bool, Flag("Print the results as JSON.", names=("--json",))]
TargetOfData = Annotated[str | None, Flag("DATA's target column, if it has another name.", "COL")]
ResultFile = Annotated[
    Path | None, Flag("An .xlsx, .json or .txt file.", "FILE", names=("--output", "-o"))
]


@dataclass
class NoteFlags:
    leaf: Annotated[
        bool,
        Flag("Add the leaf's number and its observed rate or mean.", section="Notes on each row"),
    ] = False
    reasons: Annotated[
        int, Flag("Add the N conditions that contributed most to the prediction.", "N", low=0)
    ] = 0
    unfamiliar: Annotated[
        bool, Flag("Name the columns whose values are unlike any in training.")
    ] = False
    horizons: Horizons = None


@dataclass
class PageFlags:
    port: Annotated[
        int,
        Flag("The page's port; 0 picks a free one.", "N", low=0, high=65535, section="The page"),
    ] = 0
    browser: Annotated[bool, Flag("Open the page in a browser.")] = True
