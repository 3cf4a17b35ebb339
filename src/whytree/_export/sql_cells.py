"""One column's tests in SQL, which read its cells as `predict` does."""

import sys
from abc import ABC, abstractmethod
from datetime import datetime
from functools import cache
from math import inf, nextafter
from typing import Any, NoReturn

from whytree._export.sql_syntax import Dialect
from whytree._table.identity import meaning, roundings
from whytree._table.schema import EPOCH, Column
from whytree._tree.conditions import Choice, Condition, Interval


class Cells(ABC):
    """The column's tests. All but `is_blank` may be NULL where they do not hold."""

    is_blank: str
    is_known: str
    unreadable: str | None = None  # true of a cell that `predict` would refuse

    def __init__(self, column: Column, cell: str, sql: Dialect) -> None:
        self.column, self.cell, self.sql = column, cell, sql

    @abstractmethod
    def _admits(self, condition: Any, blanks_matter: bool) -> str: ...

    def test(self, condition: Condition) -> str:
        """For a condition that a blank passes whole, or not at all."""
        if condition.admits_none:
            return f"({self.is_blank})" if condition.blank else "1 = 0"
        if condition.admits_all:
            return "1 = 1" if condition.blank else self.is_known
        known = self._admits(condition, not condition.blank)
        return f"({known} OR {self.is_blank})" if condition.blank else known

    def share(self, condition: Condition) -> str:
        """The share of the row that passes."""
        blank = f"CASE WHEN {self.is_blank} THEN {self.sql.number(condition.blank)}"
        if condition.admits_all or condition.admits_none:
            return f"{blank} ELSE {int(condition.admits_all)} END"
        return f"{blank} WHEN {self._admits(condition, False)} THEN 1 ELSE 0 END"

    def _refuse(self, what: str, remedy: str) -> NoReturn:
        raise ValueError(
            f"Column {self.column.name!r} holds {what}, which cannot be exported to "
            f"{self.sql.name}. {remedy}, and fit again."
        )


def cells_of(column: Column, cell: str, sql: Dialect) -> Cells:
    return (_Categories if column.is_categorical else _Ordered)(column, cell, sql)


class _Ordered(Cells):
    def __init__(self, column: Column, cell: str, sql: Dialect) -> None:
        super().__init__(column, cell, sql)
        self.value = sql.ordered.get(column.kind, "{0}").format(cell)
        self.is_blank, self.is_known = f"{self.value} IS NULL", f"{self.value} IS NOT NULL"
        if column.kind in sql.unreadable:
            self.unreadable = sql.unreadable[column.kind].format(cell)
        self.comparison = cache(self._comparison)

    def _admits(self, condition: Interval, blanks_matter: bool) -> str:
        bounds = [(">", condition.low), ("<=", condition.high)]
        return " AND ".join(self.comparison(s, b) for s, b in bounds if b is not None and b < inf)

    def _comparison(self, sign: str, bound: float) -> str:
        if bound == -inf:  # for which SQL has no literal
            sign, bound = ">=" if sign == ">" else "<", -sys.float_info.max
        kind: str = self.column.kind
        if kind == "number":
            return f"{self.value} {sign} {self.sql.number(bound)}"
        if kind not in self.sql.time_types:
            self._refuse(f"a {kind}", "Convert it to a number, such as seconds")
        value: Any = self.column.last_below(bound)
        kind = "datetime" if kind == "date" and isinstance(value, datetime) else kind
        return f"{self.value} {sign} {self.sql.moment(value, kind)}"


class _Categories(Cells):
    """Numbers and times are compared as such, and all else by the texts that stand for it."""

    def __init__(self, column: Column, cell: str, sql: Dialect) -> None:
        super().__init__(column, cell, sql)
        self.known = column.known
        self.kind = self._kind()
        text = self._as_text().format(cell)
        self.text = text = sql.exact.format(sql.trimmed.format(text) if self.known.trims else text)
        self.value = text if self.kind == "text" else sql.as_kind(cell, self.kind)

        self.blanks = list(map(sql.literal, self.known.blank_texts))
        self.is_blank, self.is_known = f"{cell} IS NULL", f"{cell} IS NOT NULL"
        if self.blanks:
            self.is_blank += f" OR {_is_in(text, self.blanks)}"
            self.is_known = _is_in(text, self.blanks, negated=True)
        self.literals = cache(self._literals)

    def _kind(self) -> str:
        kind = self.known.kind
        values: Any = self.column.categories
        if kind == "duration":
            self._refuse("a duration", "Convert it to a number, such as seconds")
        if kind == "text" and self._has_fine_times():
            self._refuse("times less than a microsecond apart", "Round them")
        if kind in ("number", "truth"):
            if kind == "number" and any(isinstance(value, str) for value in values):
                self._refuse("infinity as a category", "Make it text, or take it as a number")
            # A double would round a long code, so that goes by its digits.
            are_doubles = all(
                type(v) in (int, float) and abs(v) < 1e308 and float(v) == v for v in values
            )
            return "number" if are_doubles else "text"
        return kind if kind in self.sql.time_types else "text"

    def _as_text(self) -> str:
        sql, values = self.sql, self.column.categories
        if self.column.holds_bytes:
            if sql.bytes_as_text is None or any(str(v).startswith(("b'", 'b"')) for v in values):
                self._refuse("bytes", "Decode them to text")
            return sql.bytes_as_text
        has_numbers = any(type(meaning(value)) in (int, float) for value in values)
        return (self.kind == "text" and has_numbers and sql.number_as_text) or sql.as_text

    def _has_fine_times(self) -> bool:
        texts = [str(value) for value in self.column.categories]
        has_nanoseconds = any(text[19:20] == "." and text[20:27].isdigit() for text in texts)
        return has_nanoseconds and all(isinstance(meaning(text), datetime) for text in texts)

    def _admits(self, condition: Choice, blanks_matter: bool) -> str:
        literals = [each for code in sorted(condition.codes) for each in self.literals(code)]
        if self.kind == "text":
            blanks = self.blanks * (condition.negated and blanks_matter)
            return _is_in(self.value, literals + blanks, condition.negated)
        test = _is_in(self.value, literals)
        if (
            self.kind != "number"
        ):  # a time that was learnt as text may be in a form that no cast reads
            own = [
                str(self.column.categories[code]).rstrip(" ") for code in sorted(condition.codes)
            ]
            test = f"({test} OR {_is_in(self.text, list(map(self.sql.literal, own)))})"
        if not condition.negated:
            return test
        others = f"CASE WHEN {test} THEN 1 ELSE 0 END = 0"
        return f"{others} AND {self.is_known}" if blanks_matter else others

    def _literals(self, code: int) -> list[str]:
        sql, value = self.sql, meaning(self.column.categories[code])
        if self.kind == "time":
            return [sql.moment((EPOCH + value).time(), "time")]
        if self.kind == "number":
            beside = [nextafter(value, end) for end in (-inf, inf) if isinstance(value, float)]
            forms = [form for form in roundings(value) + beside if self.known.is_spelt(form, code)]
            return [sql.literal(form if abs(form) < 2**53 else float(form)) for form in forms]
        if self.kind != "text":
            forms = [form for form in roundings(value) if self.known.is_spelt(form, code)]
            return [sql.moment(form, self.kind) for form in forms]
        if not (texts := self.known.texts_of(code)):
            self._refuse(f"{self.column.categories[code]!r} both as text and not", "Make it text")
        bits = [sql.bits[bool(value)]] if sql.bits and self.known.kind == "truth" else []
        return [*map(sql.literal, texts), *bits]


def _is_in(value: str, literals: list[str], negated: bool = False) -> str:
    if len(literals) == 1:
        return f"{value} {'<>' if negated else '='} {literals[0]}"
    return f"{value} {'NOT IN' if negated else 'IN'} ({', '.join(literals)})"
