"""Dataclasses as groups of flags: one argument to the command, and one section of its help."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Any

from typer import Typer
from typer.core import TyperCommand


def add_command(app: Typer, command: Callable[..., None]) -> None:
    """Show Typer each field of a dataclass argument as a flag, and pass the command the class.

    A group's `sections` give each heading under the name of the field with which it begins.
    """
    own = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {
        p.name: p.annotation for p in own if dataclasses.is_dataclass(p.annotation)
    }

    @functools.wraps(command)
    def run(**flags: Any) -> None:
        for name, group in groups.items():
            flags[name] = group(**{f.name: flags.pop(f.name) for f in dataclasses.fields(group)})
        command(**flags)

    flat = [
        parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for p in own
        for parameter in (
            inspect.signature(groups[p.name]).parameters.values() if p.name in groups else [p]
        )
    ]
    run.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    app.command(cls=_with_sections(_headings(list(groups.values()))))(run)


def _headings(groups: list[Any]) -> dict[str, str]:
    headings, heading = {}, ""
    for group in groups:
        for field in dataclasses.fields(group):
            headings[field.name] = heading = group.sections.get(field.name, heading)
    return headings


def _with_sections(headings: dict[str, str]) -> type[TyperCommand]:
    class Command(TyperCommand):
        def format_options(self, ctx: Any, formatter: Any) -> None:
            sections: dict[str, list[tuple[str, str]]] = {}
            for flag in self.get_params(ctx):
                usual = "Arguments" if flag.param_type_name == "argument" else "Options"
                if record := flag.get_help_record(ctx):
                    sections.setdefault(headings.get(flag.name or "", usual), []).append(record)
            for heading, records in sections.items():
                with formatter.section(heading):
                    formatter.write_dl(records)

    return Command
