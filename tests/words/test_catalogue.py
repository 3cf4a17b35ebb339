import ast
import re
import string
from pathlib import Path

import pytest

import whytree
from whytree._words import Translator, chinese


def spoken_templates():
    """The first argument of every call of `say` or `notify` in the source and the pages."""
    found = {}
    for path in sorted(Path(whytree.__file__).parent.rglob("*.py")):
        for call in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            function = getattr(call, "func", None)
            name = getattr(function, "id", None) or getattr(function, "attr", None)
            if name in ("say", "notify") and path.parent.name != "_words":
                assert isinstance(call.args[0], ast.Constant), f"{path}:{call.lineno}"
                found[call.args[0].value] = path
    for path in sorted(Path(whytree.__file__).parent.rglob("*.html")):
        found |= dict.fromkeys(
            re.findall(r'say\("([^"]*)"', path.read_text(encoding="utf-8")), path
        )
    return found


def fields(template):
    return {name for _, name, _, _ in string.Formatter().parse(template) if name}


def test_the_catalogue_has_exactly_the_phrases_that_are_used():
    assert set(spoken_templates()) == set(chinese())


def test_translations_keep_their_fields():
    assert [key for key, text in chinese().items() if fields(text) != fields(key)] == []


def test_plurals():
    say = Translator("en")
    assert [say("{n:,} {n:row/rows}", n=n) for n in (1, 1200)] == ["1 row", "1,200 rows"]


def test_an_unknown_language_is_refused():
    with pytest.raises(ValueError, match="'en' or 'zh'"):
        Translator("fr")
