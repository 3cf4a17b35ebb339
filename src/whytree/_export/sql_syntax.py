"""How a database writes names and literals. sqlglot does the quoting."""

import math
import re
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from typing import Any, Literal

from sqlglot import exp

_CLOCK = "([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?"
_DAY = "[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
_PATTERNS = {
    "time": _CLOCK,
    "datetime": f"{_DAY}([ T]{_CLOCK})?",
    "utc_datetime": f"{_DAY}([ T]{_CLOCK}(Z|[-+][0-9:]+)?)?",
}


@dataclass(frozen=True)
class Dialect:
    name: str  # sqlglot's
    as_text: str = "CAST({0} AS STRING)"
    bytes_as_text: str | None = "CAST({0} AS STRING)"
    number_as_text: str = ""  # where that differs: without the zeros that a decimal type adds
    trimmed: str = "RTRIM({0})"  # of spaces only
    exact: str = "{0}"  # text that is compared code point by code point
    bits: tuple[str, ...] = ()  # false and true, where a bit as text is not a digit
    double: str = "{0}"  # a literal with an exponent is already a double in most databases
    double_type: str = "DOUBLE"
    time_types: dict[str, str] = field(default_factory=dict)
    try_cast: str = "CAST({0} AS {1})"  # NULL or an error for other text, but never a value
    try_time: str = ""  # where that differs for times. {2} is the pattern of one as text.
    # By kind of column: the cell in a form that compares as it does in `predict`, NULL for a blank.
    ordered: dict[str, str] = field(default_factory=dict)
    # By kind, where any text converts without an error: a test for text that should not.
    unreadable: dict[str, str] = field(default_factory=dict)
    has_booleans: bool = True
    greatest: str = "GREATEST"
    concatenation: tuple[str, str] = "CONCAT", ","  # a function, and what stands between its texts
    text_from: str = "SUBSTRING({0}, {1}, 1000000)"
    folds_to: Literal["lower", "upper"] | None = None  # else a name's case does not matter
    max_name_bytes: int = 1 << 16
    not_in_names: str = "\0"  # as in the brackets of a regular expression
    max_bytes: float = math.inf
    max_nesting: int = 12  # of the CASEs of one tree, inside up to four others
    max_terms: float = math.inf  # names and constants in one expression

    def identifier(self, name: str) -> str:
        return exp.to_identifier(_without_nul(name), quoted=True).sql(self.name)

    def column(self, table: str, name: str) -> str:
        return self.identifier(name)

    def folded(self, name: str) -> str:
        """The name that the database keeps of one that is given without quotes."""
        if self.folds_to == "upper" and re.fullmatch(r"[A-Za-z_][\w$]*", name, re.ASCII):
            return name.upper()
        if self.folds_to == "lower" and re.fullmatch(r"[^\W\d][\w$]*", name):
            return name.encode().lower().decode()  # only A to Z
        return name

    def new_names(self, wanted: list[str]) -> list[str]:
        """Names for added columns, as close to these as is valid, and distinct."""
        valid = [self._valid_name(name, "") for name in wanted]
        same = str if self.folds_to else str.casefold
        names: list[str] = []
        taken: set[str] = set()
        as_asked = {same(name) for name, own in zip(wanted, valid, strict=True) if name == own}
        for asked, name in zip(wanted, valid, strict=True):
            number = len(names)
            while same(name) in taken or (name != asked and same(name) in as_asked):
                number += 1
                name = self._valid_name(asked, f"_{number}")
            names.append(name)
            taken.add(same(name))
        return names

    def _valid_name(self, name: str, ending: str) -> str:
        name = re.sub(f"[{self.not_in_names}]", "_", name)
        name = name.encode()[: self.max_name_bytes - len(ending)].decode(errors="ignore") + ending
        return name if self.folds_to else re.sub(r" $", "_", name)

    def literal(self, value: Any) -> str:
        if isinstance(value, bool):
            return str(value).upper() if self.has_booleans else str(int(value))
        if isinstance(value, int):
            return str(value)
        if isinstance(value, float):
            return self.number(value)
        return self.text(_without_nul(value))

    def text(self, value: str) -> str:
        return exp.Literal.string(value).sql(self.name)

    def number(self, value: float) -> str:
        text = repr(value).removesuffix(".0")
        return self.double.format(text if "e" in text else f"{text}e0")

    def moment(self, value: date | time, kind: str) -> str:
        return f"CAST('{value}' AS {self.time_types[kind]})"

    def as_kind(self, cell: str, kind: str) -> str:
        """A cell of any type as a number or a time. Other text gives NULL or an error."""
        if kind in self.unreadable:
            value = self.ordered.get(kind, "{0}").format(cell)
            return f"CASE WHEN NOT ({self.unreadable[kind].format(cell)}) THEN {value} END"
        if kind == "number":
            return self.try_cast.format(cell, self.double_type)
        return (self.try_time or self.try_cast).format(cell, self.time_types[kind], _PATTERNS[kind])


class Sqlite(Dialect):
    def column(self, table: str, name: str) -> str:
        # Unqualified, a quoted name that matches no column is silently taken as a string.
        return f"{table}.{self.identifier(name)}"

    def number(self, value: float) -> str:
        """SQLite reads about one decimal in a thousand as the neighbouring double."""
        text = super().number(value)
        with closing(sqlite3.connect(":memory:")) as connection:
            if connection.execute(f"SELECT {text}").fetchone()[0] == value:
                return text
        mantissa, power = math.frexp(value)
        text, power = f"CAST({int(mantissa * 2**53)} AS REAL)", power - 53
        while power:  # scaling by powers of two is exact
            step = min(abs(power), 62)
            text += f" {'*' if power > 0 else '/'} {2**step}"
            power -= step if power > 0 else -step
        return f"({text})"

    def moment(self, value: date | time, kind: str) -> str:
        if isinstance(value, time):
            return f"'{value.isoformat('microseconds')}'"
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        return f"'{_in_utc(moment).isoformat(' ', 'microseconds')}'"


class MySql(Dialect):
    def moment(self, value: date | time, kind: str) -> str:
        return super().moment(_in_utc(value) if isinstance(value, datetime) else value, kind)


class SqlServer(Dialect):
    def text(self, value: str) -> str:
        if value.endswith(" ") or "\\\n" in value or "\\\r" in value:
            raise ValueError(
                f"SQL Server cannot match {value!r} exactly: it ignores trailing spaces, and drops "
                "a backslash before a line break. Clean the values and fit again."
            )
        return exp.National(this=value).sql(self.name)


class Substituting(Dialect):
    """Spark and Hive replace ${name} by a variable before they parse a query, even in quotes."""

    def text(self, value: str) -> str:
        return super().text(value).replace("${", "$\\{")

    def identifier(self, name: str) -> str:
        if "${" in name:
            raise ValueError(f"{self.name} takes the ${{ in {name!r} for a variable. Rename it.")
        return super().identifier(name)

    def _valid_name(self, name: str, ending: str) -> str:
        return super()._valid_name(name.replace("${", "_{"), ending)


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError(f"{text!r} holds a NUL character, which SQL cannot. Remove it and refit.")
    return text


def _in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
