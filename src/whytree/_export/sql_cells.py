"""One column's tests in SQL, which read its cells as `predict` does."""

import re
import sys
from abc import ABC, abstractmethod
from datetime import datetime
from functools import cache
from math import inf, nextafter
from typing import Any, NoReturn

from whytree._export.sql_syntax import Dialect
from whytree._model.conditions import Choice, Condition, Interval
from whytree._table.identity import meaning, roundings
from whytree._table.schema import EPOCH, Column


class Cells(ABC):
    """The column's tests. All but `is_blank` may be NULL where they do not hold."""

    is_blank: str
    is_known: str
    unreadable: str | None = None  # true of a cell that `predict` would refuse

    def __init__(self, column: Column, cell: str, sql: Dialect) -> None:
        self.column, self.cell, self.sql = column, cell, sql

    @abstractmethod
    def _admits(self, condition: Any, blanks_matter: bool) -> str:
        """The test for a known value. Unless `blanks_matter`, it may hold for a blank too."""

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
    if not column.is_categorical:
        return _Ordered(column, cell, sql)
    kind = column.known.kind
    # A double would round a long code, so that goes by its digits.
    if kind in ("number", "truth") and all(map(_is_double, column.categories)):
        return _ByNumber(column, cell, sql)
    return (_ByTime if kind in sql.time_types else _ByText)(column, cell, sql)


def _is_double(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e308 and float(value) == value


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
    def __init__(self, column: Column, cell: str, sql: Dialect) -> None:
        super().__init__(column, cell, sql)
        self.known, text = column.known, self._as_text().format(cell)
        self.text = sql.exact.format(sql.trimmed.format(text) if self.known.trims else text)
        self.blanks = list(map(sql.literal, self.known.blank_texts))
        self.is_blank, self.is_known = f"{cell} IS NULL", f"{cell} IS NOT NULL"
        if self.blanks:
            self.is_blank += f" OR {_is_in(self.text, self.blanks)}"
            self.is_known = _is_in(self.text, self.blanks, negated=True)
        self.literals = cache(self._literals)

    @abstractmethod
    def _literals(self, code: int) -> list[str]:
        """Every form of the category."""

    def _as_text(self) -> str:
        return self.sql.as_text

    def _listed(self, choice: Choice) -> list[str]:
        return [literal for code in sorted(choice.codes) for literal in self.literals(code)]

    def _by_test(self, is_listed: str, choice: Choice, blanks_matter: bool) -> str:
        """For a test that is NULL not only for a blank, but also for a cell of another type."""
        if not choice.negated:
            return is_listed
        others = f"CASE WHEN {is_listed} THEN 1 ELSE 0 END = 0"
        return f"{others} AND {self.is_known}" if blanks_matter else others


class _ByNumber(_Categories):
    def _admits(self, condition: Choice, blanks_matter: bool) -> str:
        is_listed = _is_in(self.sql.as_kind(self.cell, "number"), self._listed(condition))
        return self._by_test(is_listed, condition, blanks_matter)

    def _literals(self, code: int) -> list[str]:
        value = self.column.categories[code]
        forms = roundings(value)
        if isinstance(value, float):  # as a quick parser may have read it
            forms += [nextafter(value, -inf), nextafter(value, inf)]
        forms = [form for form in forms if self.known.is_spelt(form, code)]
        return [self.sql.literal(form if abs(form) < 2**53 else float(form)) for form in forms]


class _ByTime(_Categories):
    def _admits(self, condition: Choice, blanks_matter: bool) -> str:
        as_time = _is_in(self.sql.as_kind(self.cell, self.known.kind), self._listed(condition))
        # One that was learnt as text may be in a form that no cast reads.
        own = (str(self.column.categories[code]).rstrip(" ") for code in sorted(condition.codes))
        as_text = _is_in(self.text, list(map(self.sql.literal, own)))
        return self._by_test(f"({as_time} OR {as_text})", condition, blanks_matter)

    def _literals(self, code: int) -> list[str]:
        kind, value = self.known.kind, meaning(self.column.categories[code])
        if kind == "time":
            return [self.sql.moment((EPOCH + value).time(), kind)]
        return [self.sql.moment(v, kind) for v in roundings(value) if self.known.is_spelt(v, code)]


class _ByText(_Categories):
    def __init__(self, column: Column, cell: str, sql: Dialect) -> None:
        super().__init__(column, cell, sql)
        texts = [value for value in column.categories if isinstance(value, str)]
        if self.known.kind == "duration":
            self._refuse("a duration", "Convert it to a number, such as seconds")
        if self.known.kind == "number" and texts:
            self._refuse("infinity as a category", "Make it text, or take it as a number")
        has_nanoseconds = any(re.match(r".{19}\.\d{7}", text) for text in texts)
        are_times = all(isinstance(meaning(value), datetime) for value in column.categories)
        if has_nanoseconds and are_times:
            self._refuse("times less than a microsecond apart", "Round them")

    def _as_text(self) -> str:
        sql, values = self.sql, self.column.categories
        if self.column.holds_bytes:
            if sql.bytes_as_text is None or any(str(v).startswith(("b'", 'b"')) for v in values):
                self._refuse("bytes", "Decode them to text")
            return sql.bytes_as_text
        has_numbers = any(type(meaning(value)) in (int, float) for value in values)
        return (has_numbers and sql.number_as_text) or sql.as_text

    def _admits(self, condition: Choice, blanks_matter: bool) -> str:
        blanks = self.blanks if condition.negated and blanks_matter else []
        return _is_in(self.text, self._listed(condition) + blanks, condition.negated)

    def _literals(self, code: int) -> list[str]:
        value = self.column.categories[code]
        if not (texts := self.known.texts_of(code)):
            self._refuse(f"{value!r} both as text and not", "Make it text")
        bits = self.sql.bits if self.known.kind == "truth" else ()
        return [*map(self.sql.literal, texts), *([bits[bool(meaning(value))]] if bits else [])]


def _is_in(value: str, literals: list[str], negated: bool = False) -> str:
    if len(literals) == 1:
        return f"{value} {'<>' if negated else '='} {literals[0]}"
    return f"{value} {'NOT IN' if negated else 'IN'} ({', '.join(literals)})"
