"""The record of an edit. It can be saved, read by people, and made again."""

from collections.abc import Callable, Mapping
from typing import Any

from whytree._wording.phrases import Translator, Worded


def record(
    edit: str, arguments: dict[str, Any], words: Callable[[Translator], str], **findings: Any
) -> dict[str, Any]:
    """The words are kept, since they name rules that later edits may take away."""
    return {"edit": edit, "arguments": arguments, "words": Worded(words).facts, **findings}


def words_of(entry: Mapping[str, Any], say: Translator) -> str:
    """An entry from a file may hold anything."""
    words = entry.get("words")
    return str(words.get(say.lang, "") if isinstance(words, dict) else entry)
