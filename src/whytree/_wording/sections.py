"""Results of sentences and tables, which show themselves in a terminal, a notebook or a page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, wraps
from html import escape
from typing import Any, NamedTuple, ParamSpec, TypeVar

import pandas as pd

from whytree._wording.findings import Finding, collect_findings
from whytree._wording.formats import figure, percent, printable, rounded
from whytree._wording.phrases import Translator
from whytree._wording.tables import lined_up

_MOST_ROWS_SHOWN = 60
_LOWS = "low", "rate_low", "test_rate_low"


class Form(NamedTuple):
    """How a column's cells are written."""

    text: Callable[[Any], str]
    excel: str = "General"
    side: str = ">"


WORDS = Form(str, side="<")
COUNT = Form("{:,}".format, "#,##0")
SHARE = Form(percent, "0.0%")
RATIO = Form(partial(figure, places=2), "0.00")
SCORE = Form(figure, "0.000")
AMOUNT = Form(partial(rounded, digits=4))


def _money(total: float) -> str:
    return f"{total:,.0f}" if total >= 100 else rounded(total, 3)


MONEY = Form(_money, "#,##0.00")


def money_columns(label: str, say: Translator, prefix: str = "") -> dict[str, tuple[str, Form]]:
    return {
        f"{prefix}amount": (say("amount"), MONEY),
        f"{prefix}positive_amount": (say("{label} amount", label=label), MONEY),
        f"{prefix}amount_rate": (say("rate by amount"), SHARE),
    }


@dataclass(frozen=True)
class Section:
    """`shown` has the heading and the form of the table's index and of the columns that people
    read. The columns `low` and `high` come as one, under the heading of `low`."""

    name: str
    title: str
    notes: Sequence[str] = ()
    table: pd.DataFrame = field(default_factory=pd.DataFrame)
    shown: Mapping[str, tuple[str, Form]] = field(default_factory=dict)

    def cells(self, most_rows: int = _MOST_ROWS_SHOWN) -> list[list[str]]:
        """The table as text under a row of headings, or nothing. A long one is cut short."""
        if self.table.empty:
            return []
        rows = [[heading for heading, _ in self._columns.values()]]
        for record in self.table.head(most_rows).reset_index().to_dict("records"):
            rows.append([_cell(record, name, form) for name, (_, form) in self._columns.items()])
        if (n_more := len(self.table) - most_rows) > 0:
            rows.append([f"+{n_more:,}", *["…"] * (len(rows[0]) - 1)])
        return rows

    @property
    def align(self) -> str:
        return "".join(form.side for _, form in self._columns.values())

    @property
    def _columns(self) -> dict[str, tuple[str, Form]]:
        present = {*self.table.index.names, *self.table.columns}
        return {name: each for name, each in self.shown.items() if name in present}

    @property
    def excel_formats(self) -> dict[str, str]:
        formats = {name: form.excel for name, (_, form) in self._columns.items()}
        formats |= {"high": formats["low"]} if "low" in formats else {}
        return {name: each for name, each in formats.items() if each != "General"}

    def __str__(self) -> str:
        table = [lined_up(cells, self.align)] if (cells := self.cells()) else []
        return "\n".join([self.title, *(f"  {printable(note)}" for note in self.notes), *table])

    def as_html(self) -> str:
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        sides = ["left" if side == "<" else "right" for side in self.align]
        rows = [
            "".join(
                f'<{tag} style="text-align: {side}">{escape(cell)}</{tag}>'
                for cell, side in zip(row, sides, strict=True)
            )
            for number, row in enumerate(self.cells())
            for tag in ["td" if number else "th"]
        ]
        table = f"<table><tr>{'</tr><tr>'.join(rows)}</tr></table>" if rows else ""
        return f"<h4>{escape(self.title)}</h4>{notes}{table}"


def _cell(record: dict[Any, Any], name: str, form: Form) -> str:
    if pd.isna(record[name]):
        return "-"
    text = form.text(record[name])
    high = record.get(name.removesuffix("low") + "high") if name in _LOWS else None
    return text if high is None else f"{text} – {form.text(high)}"


@dataclass(frozen=True, repr=False, eq=False)
class SectionedResult:
    _sections: list[Section]
    findings: list[Finding] = field(default_factory=list, kw_only=True)

    def _section(self, name: str) -> Section:
        return next(section for section in self._sections if section.name == name)

    def __repr__(self) -> str:
        return "\n\n".join(map(str, self._sections))

    def _repr_html_(self) -> str:
        return for_notebook("".join(section.as_html() for section in self._sections))


def for_notebook(html: str) -> str:
    """The classes keep a notebook from reading users' dollar signs as mathematics."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result", bound=SectionedResult)


def keeping_findings(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Its result keeps the findings that it raises."""

    @wraps(function)
    def run(*given: _Arguments.args, **named: _Arguments.kwargs) -> _Result:
        with collect_findings(passes_on=True) as found:
            return replace(function(*given, **named), findings=found)

    return run
