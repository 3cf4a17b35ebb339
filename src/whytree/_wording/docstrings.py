"""Completing numpydoc docstrings, so that a parameter which many names share is described once."""

import inspect
import re
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

from whytree._wording import parameters

_Public = TypeVar("_Public", bound=Callable[..., Any])
_HEADING = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)
_ENTRY = re.compile(r"^(\S+) : (.*)\n((?:(?: .*)?\n)*)", re.MULTILINE)
_ORDER = "Parameters", "Attributes", "Returns", "Yields", "Raises", "See Also", "Notes", "Examples"

Entries = dict[str, tuple[str, str]]  # the type and the description, by name


def documented(public: _Public) -> _Public:
    """Lists every parameter with its default, in the signature's order. One that the docstring
    does not describe gets its entry in `parameters.py`. An estimator's methods are done too."""
    if not inspect.isclass(public):
        _complete(public, _entries(parameters.OF_FUNCTIONS))
        return public
    if hasattr(public, "fit"):
        _complete(public, _entries(parameters.OF_ESTIMATORS), _fitted_attributes(public))
    for owner in inspect.getmro(cast(type, public)):
        for name, method in vars(owner).items() if owner.__module__.startswith("whytree") else ():
            if inspect.isfunction(method) and name[0] != "_":
                _complete(method, _entries(parameters.OF_METHODS))
    return public


def documented_like(other: type) -> Callable[[_Public], _Public]:
    """`documented`, for a class that takes the descriptions which it lacks from another."""

    def complete(public: _Public) -> _Public:
        _complete(public, _entries(_sections(other)[1].get("Parameters", "")))
        return documented(public)

    return complete


def _complete(public: Any, shared: Entries, attributes: Entries | None = None) -> None:
    if not public.__doc__:  # as under python -OO
        return
    summary, sections = _sections(public)
    known, listed = shared | _entries(sections.get("Parameters", "")), {}
    for each in inspect.signature(public).parameters.values():
        name = "**" * (each.kind is each.VAR_KEYWORD) + each.name
        if name in known:
            kind, text = known[name]
            default = "" if each.default is each.empty else f", default={each.default!r}"
            listed[name] = kind.partition(", default=")[0] + default, text
    sections["Parameters"] = _as_text(listed)
    sections["Attributes"] = _as_text((attributes or {}) | _entries(sections.get("Attributes", "")))
    parts = (f"{n}\n{'-' * len(n)}\n{sections[n].strip()}" for n in _ORDER if sections.get(n))
    public.__doc__ = "\n\n".join([summary.strip(), *parts]) + "\n"


def _fitted_attributes(estimator: Any) -> Entries:
    is_classifier = hasattr(estimator, "predict_proba")
    return {
        name: entry
        for name, entry in _entries(parameters.FITTED).items()
        if hasattr(estimator, name)
        or name.endswith("_in_")
        or (name == "classes_" and is_classifier)
    }


def _sections(public: Any) -> tuple[str, dict[str, str]]:
    summary, *rest = _HEADING.split(inspect.cleandoc(public.__doc__ or "") + "\n")
    return summary, dict(zip(rest[::2], rest[1::2], strict=True))


@cache
def _entries(section: str) -> Entries:
    return {name: (kind, text.rstrip()) for name, kind, text in _ENTRY.findall(section)}


def _as_text(entries: Entries) -> str:
    return "\n".join(f"{name} : {kind}\n{text}" for name, (kind, text) in entries.items())
