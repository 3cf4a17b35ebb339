"""The pages' templates, scripts and style sheet."""

import re
from functools import cache
from typing import Any

import jinja2
import msgspec
from markupsafe import Markup

from whytree._pictures.fonts import FONTS
from whytree._pictures.palette import THEMED
from whytree._wording.phrases import Translator, chinese

_CODE = re.compile("`([^`]+)`")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("whytree._pages", "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_function"] = lambda data, **_: as_json(data).decode()
    environment.filters["quoting_code"] = quoting_code
    return environment


def quoting_code(message: str) -> str:
    """With quotation marks for the backticks of our own phrases. A user's text keeps its own."""
    return _CODE.sub(lambda found: f"“{found[1]}”" if _is_ours(found[1]) else found[0], message)


def _is_ours(code: str) -> bool:
    return code.startswith("whytree ") or any(f"`{code}`" in phrase for phrase in chinese())


def as_json(data: Any) -> bytes:
    return msgspec.json.encode(data, enc_hook=lambda number: number.item())  # one of NumPy's


def asset(name: str) -> str:
    environment = _environment()
    assert environment.loader is not None
    return environment.loader.get_source(environment, name)[0]


def render_page(name: str, say: Translator, **fields: Any) -> str:
    shared = {"say": say, "inline": lambda n: Markup(asset(n)), "themed": THEMED, "fonts": FONTS}
    return _environment().get_template(name).render(**shared, **fields)
