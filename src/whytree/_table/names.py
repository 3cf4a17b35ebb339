"""Finding columns by name, with a suggestion when there is none."""

from collections.abc import Sequence
from difflib import get_close_matches

_MOST_SHOWN = 12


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
