"""What the report and the playground share: templates, and data for their scripts."""

from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup

from whytree._analysis.searched_node import SearchedNode
from whytree._text.candidates_table import candidates_table
from whytree._text.split_scores import outcome, scores_table
from whytree._words import Translator


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("whytree._pages", "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def asset(name: str) -> str:
    environment = _environment()
    assert environment.loader is not None
    return environment.loader.get_source(environment, name)[0]


def render_page(name: str, say: Translator, **fields: Any) -> str:
    environment = _environment()
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment.get_template(name).render(
        say=say, inline=lambda n: Markup(asset(n)), **fields
    )


def working_as_data(searched: SearchedNode, say: Translator) -> dict[str, Any]:
    """A node's candidate splits as rows of text, or else why it is a leaf."""
    table = []
    if searched.chosen >= 0:
        table = candidates_table(searched.model.learner, scores_table(searched, say), say)
    return {"table": table, "outcome": outcome(searched, say)}
