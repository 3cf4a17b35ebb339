"""Builds the manual with Sphinx. The reference comes from the docstrings and from `--help`."""

import inspect
import os
import re
from operator import attrgetter
from pathlib import Path
from typing import Any

import whytree
from whytree._cli.help import help_of
from whytree._cli.main import COMMANDS
from whytree._wording.phrases import Translator

project, version = "whytree", whytree.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme, html_title, html_show_copyright, html_copy_source = "furo", project, False, False
# The source is the whole repository, so that a link works both there and on the site.
root_doc, include_patterns = "docs/index", ["*.md", "docs/**", "examples/README.md"]
folders = [each.name for each in Path(__file__).parents[1].iterdir() if each.is_dir()]
exclude_patterns = sorted({*folders} - {"docs", "examples"})  # or Sphinx would walk through them
myst_heading_anchors, default_role, smartquotes = 3, "code", False
autodoc_typehints, napoleon_use_ivar, napoleon_use_rtype = "none", True, False
strip_signature_backslash = True  # or the last underscore of `classes_` is lost

NAMES = [*whytree.__all__, "dask.fit", "dask.predict"]
os.environ["COLUMNS"] = "100"


def write_reference(_: Any) -> None:
    (folder := Path(__file__).with_name("api")).mkdir(exist_ok=True)
    for old in folder.iterdir():
        old.unlink()
    for name in NAMES:
        thing, page = attrgetter(name)(whytree), f"{name}\n{'=' * len(name)}\n\n"
        if not inspect.isclass(thing):
            page += f".. autofunction:: whytree.{name}\n"
        else:
            is_made_by_users = hasattr(thing, "fit")
            page += f".. autoclass:: whytree.{name}{'' if is_made_by_users else '()'}\n\n"
            page += "".join(f"   .. automethod:: {each}\n" for each in methods_of(thing))
        (folder / f"{name}.rst").write_text(page, "utf-8")


def methods_of(public: type) -> list[str]:
    methods = inspect.getmembers(public, inspect.isfunction)
    return [n for n, each in methods if n[0] != "_" and each.__module__.startswith("whytree")]


def complete_page(_: Any, name: str, source: list[str]) -> None:
    if name == "docs/index":  # whose lists are also the site's menu
        for title, links in re.findall(r"^## (.*)\n\n((?:- .*\n)+)", source[0], re.MULTILINE):
            pages = (f"{text} <{path}>" for text, path in re.findall(r"\[(.*?)\]\((.*?)\)", links))
            source[0] += toctree(":hidden:", f":caption: {title}", *pages)
    elif name == "docs/library":
        source[0] += "\n## Every name\n" + toctree(*(f"api/{each}" for each in NAMES))
    elif name == "docs/command-line":
        for command in COMMANDS:
            text = help_of(command, Translator("en"))
            source[0] += f"\n## whytree {command.__name__}\n\n```text\n{text}\n```\n"


def toctree(*lines: str) -> str:
    return "\n```{toctree}\n" + "\n".join(lines) + "\n```\n"


def setup(app: Any) -> None:
    app.connect("builder-inited", write_reference)
    app.connect("source-read", complete_page)
