"""Typer parses the flags. What is wrong with them is worded here, and their help in `help`."""

import inspect
import sys
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

import whytree
from whytree._cli.help import Command, help_of
from whytree._fit.flags import Flag, Setting, called, flag_of, settings_of
from whytree._fit.settings import Lang
from whytree._wording.findings import WhytreeError
from whytree._wording.formats import printable
from whytree._wording.phrases import Translator


def start(version: Annotated[bool, Flag("Print the version.")] = False, lang: Lang = "en") -> None:
    """Decision trees that you can check. Start with: whytree fit DATA.csv"""
    if version:
        print(f"whytree {whytree.__version__}")
        raise typer.Exit


def program(commands: Sequence[Command], say: Translator) -> typer.Typer:
    class Group(TyperGroup):
        taker = staticmethod(start)

        def get_help(self, context: Any) -> str:
            return help_of(start, say, commands)

        def resolve_command(self, context: Any, words: list[str]) -> Any:
            if words[0] not in (names := self.list_commands(context)):
                raise WhytreeError(
                    "no_such_command",
                    "No such command {name!r}. Try {nearest:or}.",
                    name=words[0],
                    nearest=get_close_matches(words[0], names) or ["--help"],
                )
            return super().resolve_command(context, words)

        def invoke(self, context: Any) -> Any:
            super().invoke(context)
            if context.invoked_subcommand is None:
                print(self.get_help(context), file=sys.stderr)
                raise typer.Exit(2)

    app = typer.Typer(
        cls=Group,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(invoke_without_command=True)(_flattened(start, say))
    for command in commands:
        app.command(command.__name__, cls=_worded(command, say))(_flattened(command, say))
    return app


def _worded(command: Command, say: Translator) -> type[TyperCommand]:
    class Worded(TyperCommand):
        taker = staticmethod(command)
        allow_extra_args = True  # to refuse them in either language

        def get_help(self, context: Any) -> str:
            return help_of(command, say)

        def invoke(self, context: Any) -> Any:
            if context.args:
                raise WhytreeError(
                    "extra_argument",
                    "Unexpected extra {n:argument/arguments}: {words:some}.",
                    n=len(context.args),
                    words=context.args,
                )
            return super().invoke(context)

    return Worded


def _flattened(command: Command, say: Translator) -> Callable[..., None]:
    """The command as Typer takes it, with a parameter for each flag of each group."""

    def run(**values: Any) -> None:
        called(command, values | {"lang": say.lang})  # which may have come from the locale

    flat = list(map(_parameter, settings_of(command)))
    run.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in flat}
    return run


def _parameter(setting: Setting) -> inspect.Parameter:
    flag, kind = setting.flag, setting.types[0]
    info: Any
    if flag.is_argument:
        info = typer.Argument(
            readable=False
        )  # a file is refused when it is opened, with the reason
    else:  # one that is on by default gets Typer's own pair, --name and --no-name
        names = flag.names or ([] if setting.default is True else [flag_of(setting.name)])
        info = typer.Option(
            *names, min=flag.low, max=flag.high, readable=False, case_sensitive=False
        )
    return inspect.Parameter(
        setting.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=setting.default,
        annotation=Annotated[kind if setting.default is not None else kind | None, info],
    )


def usage_error(error: Any) -> WhytreeError:
    """For one of Typer's. Their classes are private, so they are told apart by what they hold."""
    if parameter := getattr(error, "param", None):
        setting = next(s for s in settings_of(error.ctx.command.taker) if s.name == parameter.name)
        name = (setting.flag.names or [flag_of(setting.name)])[0]
        if hasattr(error, "param_type"):
            return WhytreeError("missing_flag", "Missing {name}.", name=name)
        return WhytreeError(
            "bad_flag_value",
            "Invalid value for {name}: it must be {expected}.",
            name=name,
            expected=setting.expected,
        )
    if not (name := getattr(error, "option_name", "")):
        return WhytreeError("bad_command_line", "{why}.", why=str(error).rstrip("."))
    if hasattr(error, "possibilities"):
        nearest = sorted(error.possibilities or ["--help"])
        return WhytreeError(
            "no_such_flag",
            "No such option: {name}. Try {nearest:or}.",
            name=printable(name),
            nearest=nearest,
        )
    if sys.argv[-1] == name:
        return WhytreeError("bad_flag_value", "Option {name} requires an argument.", name=name)
    return WhytreeError("bad_flag_value", "Option {name} does not take a value.", name=name)
