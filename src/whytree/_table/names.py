"""Finding columns by name, with a suggestion when there is none."""

from collections.abc import Sequence
from difflib import get_close_matches

from whytree._table.identity import plain

_MOST_SHOWN = 12


def key_of(name: object) -> str:
    """A column's name of any type, as the text that a CSV or Parquet file would make of it."""
    if type(name) is str:
        return name
    return str(tuple(map(key_of, name)) if isinstance(name, tuple | list) else plain(name))


def column_named(name: object, names: Sequence[str], keys: Sequence[str] | None) -> int:
    """A column's position, by the name that the model shows or by the table's own."""
    key = key_of(name)
    return keys.index(key) if keys and key in keys and key not in names else position_of(key, names)


def position_of(name: str, names: Sequence[str], what: str = "column") -> int:
    if name not in names:
        raise ValueError(f"There is no {what} {name!r}. {suggestion(name, names)}")
    return names.index(name)


def suggestion(name: str, names: Sequence[str]) -> str:
    folded = {other.casefold(): other for other in names}
    if nearest := get_close_matches(name.casefold(), folded, n=1, cutoff=0.5):
        return f"Did you mean {folded[nearest[0]]!r}?"
    return f"There {'is' if len(names) == 1 else 'are'}: {some_of(names) or 'none'}."


def some_of(values: Sequence[object], most: int = _MOST_SHOWN) -> str:
    shown = [
        repr(value if len(str(value)) <= 60 else f"{value}"[:57] + "...") for value in values[:most]
    ]
    return ", ".join(shown) + (", ..." if len(values) > most else "")
