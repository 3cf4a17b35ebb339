"""Phrases in English and Chinese.

Code holds the English, which is also the key to the catalogue in `chinese/`. Besides the usual
format fields, `{n:row/rows}` picks the singular or the plural, `{values:some}` lists the first few
values in quotes (`some4`, at most four), and `{values:list}`, `:and` and `:or` join them all.
"""

import locale
import math
import os
import string
import tomllib
from collections.abc import Callable
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, Literal, TypeAlias

from whytree._wording.formats import some_of

Language: TypeAlias = Literal["en", "zh"]
_JOINTS = {"list": (", ", "、"), "and": (" and ", " 和 "), "or": (" or ", " 或 ")}


def locale_language() -> Language:
    """The variables are gettext's, in its order. Windows has none, and names its locale in full."""
    names = map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, names), None) or locale.getlocale()[0] or ""
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"


@cache
def chinese() -> dict[str, str]:
    parts = files(__package__).joinpath("chinese").iterdir()
    return {k: v for part in parts for k, v in tomllib.loads(part.read_text("utf-8")).items()}


@lru_cache(maxsize=1024)
def _parse(template: str) -> list[tuple[str, str | None, str | None, str | None]]:
    return list(string.Formatter().parse(template))


class Translator:
    """Called with an English template and its fields, gives the phrase in one language."""

    def __init__(self, lang: str) -> None:
        if lang not in ("en", "zh"):
            raise ValueError(f"lang must be 'en' or 'zh', not {lang!r}.")  # in no known language
        self.lang: Language = "zh" if lang == "zh" else "en"

    def __call__(self, template: str, /, **fields: Any) -> str:
        parts = []
        for text, name, spec, quotes in _parse(
            chinese()[template] if self.lang == "zh" else template
        ):
            parts.append(text)
            if name:
                parts.append(self._field(fields[name], spec or "", bool(quotes)))
        return "".join(parts)

    def _field(self, value: Any, spec: str, is_quoted: bool) -> str:
        if isinstance(value, Message):
            return value.text(self.lang)
        if spec in _JOINTS:
            joint = _JOINTS[spec][self.lang == "zh"]
            return joint.join(self._field(each, "", is_quoted) for each in value)
        if spec.startswith("some"):
            return some_of(value, int(spec[4:] or 12))
        if "/" in spec:
            return spec.split("/")[0 if value == 1 else 1]
        return repr(value) if is_quoted else format(value, spec)


class Message:
    """A phrase and its facts, to be put into a language later. A fact can be a message too."""

    def __init__(self, template: str, /, **facts: Any) -> None:
        self._template, self.facts = template, facts

    def text(self, lang: Language = "en") -> str:
        """Put it into words.

        Returns
        -------
        str
        """
        return Translator(lang)(self._template, **self.facts)

    def __str__(self) -> str:
        return self.text()


class Worded(Message):
    """A fact that code puts into words, such as a rule. It is kept in each language."""

    def __init__(self, words: Callable[[Translator], str]) -> None:
        self.facts = {lang: words(Translator(lang)) for lang in ("en", "zh")}

    def text(self, lang: Language = "en") -> str:
        return self.facts[lang]


def in_range(kind: Message, low: float, high: float) -> Message:
    if high < math.inf:
        return Message("{kind} from {low} to {high:,}", kind=kind, low=low, high=high)
    return Message("{kind} of at least {low}", kind=kind, low=low)
