"""Finding system fonts for text that matplotlib's own font cannot draw."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from whytree._words import notify

_LIKELY = ("notosanscjk-regular", "pingfang", "msyh", "sourcehansans", "notosans", "hei", "wqy")


def warn_of_missing_font() -> None:
    notify(
        "No installed font has all the characters of this picture, so some are drawn as boxes. "
        "For Chinese, install Noto Sans CJK: on Debian or Ubuntu, apt install fonts-noto-cjk."
    )


def show_as_typed(artist: Any) -> None:
    """Give every text under a matplotlib artist fonts that cover it, and no $math$."""
    from matplotlib.text import Text

    texts = artist.findobj(Text)
    letters = frozenset(
        c for text in texts for c in text.get_text() if not c.isascii() and c.isprintable()
    )
    fallbacks, is_covered = _fallback_families(letters)
    if not is_covered:
        warn_of_missing_font()
    for text in texts:
        if "$\\math" not in text.get_text():  # matplotlib's own tick labels
            text.set_parse_math(False)
        text.set_fontfamily([*text.get_fontfamily(), *fallbacks])


@lru_cache(maxsize=64)
def _fallback_families(letters: frozenset[str]) -> tuple[tuple[str, ...], bool]:
    from matplotlib import font_manager

    def lacking(path: str, wanted: set[str]) -> set[str]:
        font = font_manager.get_font(path)
        return {letter for letter in wanted if not font.get_char_index(ord(letter))}

    def likelihood(path: str) -> list[bool]:
        return [hint not in Path(path).name.lower() for hint in _LIKELY]

    missing = lacking(font_manager.findfont(font_manager.FontProperties()), set(letters))
    families = []
    # The folders are searched afresh: matplotlib's list misses fonts installed after it was made.
    for path in sorted(sorted(font_manager.findSystemFonts()), key=likelihood) if missing else ():
        try:
            rest = lacking(path, missing)
            if rest != missing:
                font_manager.fontManager.addfont(path)
                families.append(font_manager.get_font(path).family_name)
        except (OSError, RuntimeError):  # a font that matplotlib cannot scale, such as bitmaps
            continue
        if not (missing := rest):
            break
    return tuple(families), not missing
