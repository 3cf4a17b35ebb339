"""One column's distinct cells, and their reading as numbers, dates or words.

Each distinct cell is examined once. Anything ambiguous raises an error that names a row.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import datetime, time
from typing import Any

import numpy as np
import pandas as pd

from whytree._files.dates import Moment
from whytree._files.grid import Grid
from whytree._files.numbers import Number, could_be_one_currency, marks_proven
from whytree._files.options import DateOrder, DecimalMark, ReadOptions
from whytree._files.text import (
    BLANK_MARKS,
    DOUBTFUL_MARKS,
    HAS_TEXT_DTYPE,
    cell_text,
    clean,
    normalized,
    shortened,
)
from whytree._table.schema import Spelling
from whytree._wording.findings import WhytreeError, notify, warn

_LONGEST_MARK = 8
_ZERO_DECIMALS = re.compile(r"(-?\d+)[.,](?:00?|0{4,})")  # three zeros might be a thousand


def _without_zero_decimals(text: str) -> str:
    """So that the mark -999 also finds -999.00."""
    return match[1] if (match := _ZERO_DECIMALS.fullmatch(text)) else text


class ColumnCells:
    def __init__(self, grid: Grid, name: str, options: ReadOptions, learnt: Spelling) -> None:
        self.grid, self.name, self.options = grid, name, options
        self.spelling = learnt  # updated with what this file shows
        self.positions, distinct = grid.cells[name].array.factorize()  # -1 for an empty cell
        self.written = distinct.tolist()
        self.cells = [clean(cell) if isinstance(cell, str) else cell for cell in self.written]
        self.counts = np.bincount(self.positions + 1, minlength=len(self.cells) + 1)[1:]

    def row_of(self, index: int) -> int:
        return int(self.grid.cells.index[np.argmax(self.positions == index)])

    def cell_at(self, index: int) -> dict[str, Any]:
        """The facts by which a message points at a cell."""
        cell = shortened(cell_text(self.cells[index]))
        return {"row": self.row_of(index), "column": self.name, "cell": cell}

    def known(self, marks: Collection[str], real: Collection[Any] = ()) -> list[int]:
        """The distinct cells that are not blank. Those in `real` never are."""
        given = {*map(clean, self.options.missing), *self.spelling.blanks}
        given = set(map(_without_zero_decimals, given - {*self.options.not_missing}))
        real = {*self.options.not_missing, *real}
        known = []
        for index, cell in enumerate(self.cells):
            is_mark = (
                isinstance(cell, str)
                and len(cell) <= _LONGEST_MARK
                and (normalized(cell).lower() in marks or cell in self.grid.blanks)
            )
            is_given = given and _without_zero_decimals(cell_text(cell)) in given
            if (not is_mark or cell in real) and not is_given:
                known.append(index)
        return known

    def known_quantities(self) -> list[int]:
        return self.known(BLANK_MARKS | DOUBTFUL_MARKS)

    def expand(self, known: Sequence[int], values: Sequence[Any], dtype: Any) -> pd.Series:
        """A value for every row, from one for each known distinct cell."""
        if len(known) < len(self.cells):
            self._report_marks(np.setdiff1d(np.arange(len(self.cells)), known))
        place = np.full(len(self.cells) + 1, -1)
        place[known] = np.arange(len(known))
        array = pd.Series(values, dtype=dtype).array
        return pd.Series(array.take(place[self.positions], allow_fill=True), name=self.name)

    def _report_marks(self, blank: np.ndarray) -> None:
        marks = [index for index in blank if self.cells[index] != ""]
        if marks:
            found = (cell_text(self.cells[index]) for index in marks)
            self.spelling = replace(
                self.spelling, blanks=tuple(sorted({*self.spelling.blanks, *found}))
            )
            notify(
                "blank_marks",
                "Column {column!r}: {marks:some} is read as a missing value, in {n:,} "
                "{n:row/rows}.",
                column=self.name,
                marks=[self.cells[index] for index in marks],
                n=int(self.counts[marks].sum()),
            )

    def as_numbers(self, known: list[int], numbers: list[Number]) -> pd.Series:
        mark = self._decimal_mark(known, numbers)
        self._check_units(known, numbers, mark)
        values: list[Any] = [number.under(mark) for number in numbers]
        if None in values:
            raise WhytreeError(
                "mixed_decimal_marks",
                "Row {row}, column {column!r}, holds {cell!r}, which is not a number with the "
                "decimal mark {mark!r}. Write the column one way, or pass --decimal.",
                mark=mark,
                **self.cell_at(known[values.index(None)]),
            )
        is_whole = all(value % 1 == 0 and abs(value) < 2**63 for value in values)
        return self.expand(known, values, np.int64 if is_whole and values else np.float64)

    def _decimal_mark(self, known: list[int], numbers: list[Number]) -> DecimalMark:
        proven = marks_proven(numbers)
        differ = next((at for at, n in enumerate(numbers) if n.point != n.comma), None)
        if differ is None:
            return "."
        mark = self.options.decimal
        if mark is None and proven:
            n_commas = sum(n.point is None for n in numbers)
            mark = "," if n_commas > sum(n.comma is None for n in numbers) else "."
        if mark is None:
            has_hundreds = any(n.point == n.comma and abs(n.point or 0) >= 100 for n in numbers)
            mark = self._settle_decimal_mark(known[differ], numbers[differ], has_hundreds)
        elif mark == "," == self.grid.delimiter and self.options.decimal is None:
            self._report_reading(known[differ], numbers[differ].comma)  # it might be a list
        self.spelling = replace(self.spelling, decimal=mark)
        return mark

    def _settle_decimal_mark(self, index: int, number: Number, has_hundreds: bool) -> DecimalMark:
        """For a column in which every mark is followed by just three digits, like 1,234."""
        in_file, has_comma = self.grid.decimal_marks, "," in normalized(self.cells[index])
        mark = self.spelling.decimal or (next(iter(in_file)) if len(in_file) == 1 else None)
        is_evident = mark is not None and in_file <= {mark}
        is_usual = self.grid.delimiter == "," if has_comma else self.grid.delimiter != ";"
        # Money seldom has three decimals, and 1.200 beside 950 is seldom near one.
        is_usual &= has_comma or (number.unit in ("", "%") and not has_hundreds)
        if mark is None and is_usual and "," not in in_file:
            mark = "."
        if mark is None:
            raise WhytreeError(
                "ambiguous_number",
                "Row {row}, column {column!r}, holds {cell!r}, which could be {with_point} or "
                "{with_comma}. Pass --decimal . or --decimal , to say which mark is the decimal "
                "one.",
                with_point=number.point,
                with_comma=number.comma,
                **self.cell_at(index),
            )
        if has_comma or mark == "," or not is_evident:
            self._report_reading(index, number.under(mark))
        return mark

    def _report_reading(self, index: int, value: float | None) -> None:
        notify(
            "decimal_mark_assumed",
            "Column {column!r}: {cell!r} is read as {value}; --decimal overrides that.",
            column=self.name,
            cell=self.cells[index],
            value=value,
        )

    def _check_units(self, known: list[int], numbers: list[Number], mark: DecimalMark) -> None:
        first_with = {n.unit: at for at, n in reversed(list(enumerate(numbers))) if n.point != 0}
        if len(first_with.keys() - {""}) > 1 or ("%" in first_with and len(first_with) > 1):
            one, other = (known[at] for at in sorted(first_with.values())[-2:])
            raise WhytreeError(
                "mixed_units",
                "Row {row}, column {column!r}, holds {cell!r}, but row {other_row} holds "
                "{other_cell!r}. Write the whole column in one unit.",
                other_row=self.row_of(one),
                other_cell=self.cells[one],
                **self.cell_at(other),
            )
        if "%" in first_with and not self.spelling.percent:
            notify(
                "percentages",
                "Column {column!r} holds percentages: 12% is read as 0.12.",
                column=self.name,
            )
        elif "" in first_with and self.spelling.percent:
            self._check_are_fractions(known, numbers, mark)
        currency, then = (
            next((u for u in first_with if u not in ("", "%")), ""),
            self.spelling.currency,
        )
        if currency and then and not could_be_one_currency(currency, then):
            raise WhytreeError(
                "other_currency",
                "Row {row}, column {column!r}, holds {cell!r}, but the column was in {currency} "
                "in training. Convert its amounts.",
                currency=then,
                **self.cell_at(known[first_with[currency]]),
            )
        self.spelling = replace(self.spelling, percent="%" in first_with, currency=currency)

    def _check_are_fractions(
        self, known: list[int], numbers: list[Number], mark: DecimalMark
    ) -> None:
        """For a column that has lost the % that it had in training."""
        large = [at for at, n in enumerate(numbers) if abs(n.under(mark) or 0) > 1]
        if len(large) > len(numbers) / 2:
            raise WhytreeError(
                "percent_sign_lost",
                "Row {row}, column {column!r}, holds {cell!r}, but the column held percentages in "
                "training. Write each with its %, so that 12% is not taken for 1200%.",
                **self.cell_at(known[large[0]]),
            )
        notify(
            "fractions_for_percentages",
            "Column {column!r} held percentages in training, but has no % here: 0.12 means 12%.",
            column=self.name,
        )

    def as_moments(self, known: list[int], moments: list[Moment]) -> pd.Series:
        order = self._date_order(known, moments)
        values = [moment.readings[order] for moment in moments]
        sorts = [(isinstance(value, time), value.tzinfo is None) for value in values]
        if len(set(sorts)) > 1:
            odd = known[sorts.index(Counter(sorts).most_common()[-1][0])]
            raise WhytreeError(
                "mixed_times",
                "Row {row}, column {column!r}, holds {cell!r}. Write every cell of the column "
                "with a date, or none, and with a time zone, or none.",
                **self.cell_at(odd),
            )
        short = next((at for at, moment in enumerate(moments) if moment.has_short_year), None)
        if short is not None:
            notify(
                "two_digit_years",
                "Column {column!r} has two-digit years, taken as 1950 to 2049: {cell!r} is "
                "{value}. If the year comes first, pass --date-order ymd.",
                column=self.name,
                cell=self.cells[known[short]],
                value=cell_text(values[short]),
            )
        if not values or not isinstance(values[0], datetime):
            return self.expand(known, values, object)
        return self.expand(known, values, "datetime64[us, UTC]" if values[0].tzinfo else "M8[us]")

    def _date_order(self, known: list[int], moments: list[Moment]) -> DateOrder:
        given = self.options.date_order
        orders: list[DateOrder] = [given] if given else ["dmy", "mdy", "ymd"]
        for index, moment in zip(known, moments, strict=True):
            if not (possible := [order for order in orders if order in moment.readings]):
                raise WhytreeError(
                    "mixed_date_orders",
                    "Row {row}, column {column!r}, holds {cell!r}, which is not a date in the "
                    "order {orders:or} of the other rows. Write the column one way.",
                    orders=orders,
                    **self.cell_at(index),
                )
            orders = possible
        if len(orders) > 1 and self.spelling.date_order != "ymd":
            orders = [order for order in orders if order != "ymd"]  # rare, with a two-digit year
        differ = [at for at, m in enumerate(moments) if len({m.readings[o] for o in orders}) > 1]
        if differ and self.spelling.date_order not in orders:
            raise WhytreeError(
                "ambiguous_date",
                "Row {row}, column {column!r}, holds {cell!r}, which could have the day or the "
                "month first. Pass --date-order dmy or --date-order mdy.",
                **self.cell_at(known[differ[0]]),
            )
        if differ:
            assert self.spelling.date_order is not None
            notify(
                "date_order_assumed",
                "Column {column!r}: dates such as {cell!r} are read in the order {order}, as in "
                "training; --date-order overrides that.",
                column=self.name,
                cell=self.cells[known[differ[0]]],
                order=self.spelling.date_order,
            )
            return self.spelling.date_order
        if len(orders) == 1 and any(
            len(set(m.readings.values())) > 1 or len(m.readings) < 3 for m in moments
        ):
            self.spelling = replace(self.spelling, date_order=orders[0])
        return orders[0]

    def as_words(
        self, known: list[int], translate: Callable[[str], Any] | None = None
    ) -> pd.Series:
        """Forms of one text become its commonest form, unless `translate` decides."""
        texts = [cell if isinstance(cell := self.cells[i], str) else cell_text(cell) for i in known]
        if translate is not None:
            return self.expand(known, [translate(text) for text in texts], object)
        keys = [normalized(text) for text in texts]
        if len(set(keys)) < len(set(texts)):
            counts: Counter[str] = Counter()
            for text, count in zip(texts, self.counts[known].tolist(), strict=True):
                counts[text] += count
            commonest = {normalized(text): text for text, _ in reversed(counts.most_common())}
            texts = [commonest[key] for key in keys]
        self._report_lookalikes(texts)
        self._report_swallowed_rows(known)
        cells = self.grid.cells[self.name]
        if texts == self.written and cells.dtype == "str":  # already clean
            return cells.reset_index(drop=True)
        return self.expand(known, texts, "str" if HAS_TEXT_DTYPE else object)

    def _report_swallowed_rows(self, known: list[int]) -> None:
        """Two stray quotes, such as ditto marks, make one cell of all that lies between them."""
        delimiter, least = self.grid.delimiter, max(len(self.grid.header) - 1, 1)
        for index in known:
            text = str(self.written[index])
            if delimiter and "\n" in text and text.count(delimiter) >= least:
                self._refuse_ditto_marks(index, delimiter)
                warn(
                    "stray_quote",
                    "Row {row}, column {column!r}, holds several lines that look like rows. Check "
                    "it for a stray quote.",
                    row=self.row_of(index),
                    column=self.name,
                )
                return

    def _refuse_ditto_marks(self, index: int, delimiter: str) -> None:
        """They are plain to see where the cell, with a mark at each end, is just whole rows."""
        at, width = self.grid.cells.columns.get_loc(self.name), len(self.grid.header)
        lines = re.split(r"\r?\n", self.written[index])
        ends = lines[0].split(delimiter)[0], lines[-1].split(delimiter)[-1]
        lines[0], lines[-1] = delimiter * at + lines[0], lines[-1] + delimiter * (width - 1 - at)
        are_rows = width > 2 and {line.count(delimiter) for line in lines} == {width - 1}
        if are_rows and not any(ends) and (row := self.row_of(index)) not in self.options.keep_rows:
            raise WhytreeError(
                "ditto_mark",
                'Row {row}, column {column!r}, holds a lone ", which joins it to later rows. '
                "Write the value in its place, or pass --keep-rows {row} if they are one cell.",
                row=row,
                column=self.name,
            )

    def _report_lookalikes(self, texts: list[str]) -> None:
        distinct = dict.fromkeys(texts)
        if len(set(map(str.casefold, distinct))) < len(distinct):
            first_form: dict[str, str] = {}
            twin = next(t for t in distinct if first_form.setdefault(t.casefold(), t) != t)
            warn_of_letter_case(self.name, first_form[twin.casefold()], twin)
        for mark in ("NA", "None", "-"):
            if mark in distinct and mark not in self.options.not_missing:
                notify(
                    "mark_kept_as_category",
                    "Column {column!r}: {mark!r} is kept as a category. If it means a missing "
                    "value, pass --missing={mark}.",
                    column=self.name,
                    mark=mark,
                )


def warn_of_letter_case(name: str, one: Any, other: str) -> None:
    warn(
        "letter_case",
        "Column {column!r} has values that differ only in letter case, such as {one!r} and "
        "{other!r}. They are kept apart.",
        column=name,
        one=one,
        other=other,
    )
