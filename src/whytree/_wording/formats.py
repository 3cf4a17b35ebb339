"""Numbers and users' values as text."""

import math
import re
from collections.abc import Sequence
from math import isnan
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from whytree._table.schema import Column

IN_TARGET_UNITS = "rmse", "mae", "pinball", "deviance"
_NEEDS_QUOTES = re.compile(r"^$|^\s|\s$|[,{}\n]")
# Control characters that could steer a terminal or reorder a line. Tab and line feed may stay.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def shortened(text: str, most: int = 60) -> str:
    text = printable(text)
    return text if len(text) <= most else text[: most - 1] + "…"


def exact(number: float) -> str:
    """The shortest text that reads back as the same float."""
    return repr(float(number)).removesuffix(".0")


def rounded(number: float, digits: int = 6) -> str:
    """`digits` significant digits, but never fewer than the whole part has."""
    return f"{number:.0f}" if 10**digits <= abs(number) < 1e15 else f"{number:.{digits}g}"


def figure(number: float | None, places: int = 3) -> str:
    return "-" if number is None or isnan(number) else f"{number:,.{places}f}"


def fine_figure(number: float, places: int = 3) -> str:
    """As `figure`, but a tiny one keeps three digits, and a large one sheds decimals."""
    if 0 < abs(number) < 0.001 or abs(number) >= 1e15:
        return rounded(number, 3)
    return figure(number, max(0, min(places, 5 - len(f"{abs(number):.0f}"))))


def percent(share: float) -> str:
    """One decimal, except that only none is 0% and only all is 100%."""
    if 0 < share < 0.0005 or 0.9995 <= share < 1 - 1e-12:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def shown(column: "Column", value: Any) -> str:
    """A value under its label, as typed. Quotes mark where one with a comma ends."""
    value = column.label(value)
    text = exact(value) if isinstance(value, float) else printable(str(value))
    return f'"{text}"' if _NEEDS_QUOTES.search(text) else text


def examples(column: "Column", most: int) -> str:
    text = ", ".join(shown(column, value) for value in column.categories[:most])
    return text + (f", ... ({len(column.categories):,})" if len(column.categories) > most else "")


def fine_percent(share: float) -> str:
    """Three significant digits, for a cut-off, which may be tiny."""
    return f"{100 * share:.3g}%" if share < 0.99 else f"{100 * share:.6g}%"


def score(name: str, value: float, is_change: bool = False) -> str:
    """Errors are in the target's units, and all other scores are near 1."""
    text = (
        rounded(value, 4) if name in IN_TARGET_UNITS else figure(value).replace("-0.000", "0.000")
    )
    return f"+{text}" if is_change and text[0] != "-" and text.strip("0.") else text


def some_of(values: Sequence[object], most: int = 12) -> str:
    shown = [
        repr(value if len(str(value)) <= 60 else f"{value}"[:57] + "...") for value in values[:most]
    ]
    return ", ".join(shown) + (", ..." if len(values) > most else "")


def as_plain_data(value: Any) -> Any:
    """In JSON's own types, which include no NaN, no date and nothing of NumPy's."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, dict):
        return {str(key): as_plain_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_plain_data(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, str | int | None) else str(value)


def class_name(target: "Column", code: int) -> str:
    return shown(target, target.categories[code])


def p_value(log_p: float) -> str:
    """Three significant digits, also of one that is too small for a float."""
    if log_p > -600:
        return f"{math.exp(log_p):.3g}"
    exponent, rest = divmod(round(log_p / math.log(10), 3), 1)
    return f"{10**rest:.3g}e{exponent:.0f}"
