"""Phrases in English and Chinese.

Code holds the English, which is also the key to the one catalogue in `chinese.toml`. Besides the
usual format fields, `{n:row/rows}` picks the singular or the plural.
"""

import string
import tomllib
import warnings
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, Literal, TypeAlias

Language: TypeAlias = Literal["en", "zh"]


@cache
def chinese() -> dict[str, str]:
    return tomllib.loads(files(__name__).joinpath("chinese.toml").read_text("utf-8"))


@lru_cache(maxsize=1024)
def _parse(template: str) -> list[tuple[str, str | None, str | None, str | None]]:
    return list(string.Formatter().parse(template))


class Translator:
    """Called with an English template and its fields, gives the phrase in one language."""

    def __init__(self, lang: str) -> None:
        if lang not in ("en", "zh"):
            raise ValueError(f"lang must be 'en' or 'zh', not {lang!r}.")
        self.lang: Language = "zh" if lang == "zh" else "en"

    def __call__(self, template: str, /, **fields: Any) -> str:
        parts = []
        for text, name, spec, _ in _parse(chinese()[template] if self.lang == "zh" else template):
            parts.append(text)
            if name and spec and "/" in spec:
                parts.append(spec.split("/")[0 if fields[name] == 1 else 1])
            elif name:
                parts.append(format(fields[name], spec or ""))
        return "".join(parts)


class Notice(UserWarning):
    """Something about the data that its owner should know, kept so it can be said in Chinese."""

    def __init__(self, template: str, fields: dict[str, Any] | None = None) -> None:
        super().__init__(template, fields)
        self.template, self.fields = template, fields

    def in_words(self, say: Translator) -> str:
        # Warning filters and process pools rebuild a warning from its text alone.
        return self.template if self.fields is None else say(self.template, **self.fields)

    def __str__(self) -> str:
        return self.in_words(Translator("en"))


def notify(template: str, /, **fields: Any) -> None:
    warnings.warn(Notice(template, fields), stacklevel=2)
