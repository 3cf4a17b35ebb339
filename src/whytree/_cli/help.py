"""The text of `--help`. Typer's own is English only, and can break a line only at a space."""

import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, get_args, get_origin

from whytree._fit.flags import Setting, flag_of, settings_of
from whytree._wording.phrases import Translator

Command = Callable[..., None]

_WIDE = "\u2e80-\u9fff\uff00-\uffef"
# What a line cannot break: a word or one Chinese character, with the marks that cling to it.
_UNBROKEN = re.compile(
    rf"\[[^\]]{{,20}}\]|[\[（]?(?:[{_WIDE}]|[^\s\[{_WIDE}]+)[，。、；：）\]]*\s*"
)
_WIDEST_LINE, _WIDEST_NAME = 100, 26


def help_of(command: Command, say: Translator, commands: Sequence[Command] = ()) -> str:
    """With `commands`, it is the help of the program itself."""
    settings = list(settings_of(command))
    arguments = [str(each.flag.metavar) for each in settings if each.flag.is_argument]
    usage = [say("COMMAND"), "..."] if commands else [command.__name__, say("[OPTIONS]")]
    sections = {say("Commands"): [(c.__name__, say(paragraphs_of(c)[0])) for c in commands]}
    sections |= {say("Arguments"): [], say("Options"): []}
    for each in settings:
        own = say("Arguments") if each.flag.is_argument else say("Options")
        text = say(each.flag.help)
        if type(each.default) in (int, str) and each.default and "[" not in text:
            text += say("  [default: {value}]", value=each.default)
        sections.setdefault(say(each.section) if each.section else own, []).append(
            (_usage(each), text)
        )
    sections[say("Options")].append(("-h, --help", say("Show this help.")))

    blocks = [say("Usage: {line}", line=" ".join(["whytree", *usage, *arguments]))]
    blocks += ["\n".join(_wrapped("  ", say(each))) for each in paragraphs_of(command)]
    width = max(len(n) for rows in sections.values() for n, _ in rows if len(n) <= _WIDEST_NAME)
    blocks += [
        "\n".join([say("{heading}:", heading=name), *_listed(rows, width)])
        for name, rows in sections.items()
        if rows
    ]
    return "\n\n".join(blocks)


def paragraphs_of(command: Command) -> list[str]:
    return [" ".join(each.split()) for each in (command.__doc__ or "").split("\n\n")]


def _usage(setting: Setting) -> str:
    flag, own = setting.flag, flag_of(setting.name)
    if flag.is_argument:
        return flag.names[0]
    if setting.default is True:
        return f"{own} / --no-{own[2:]}"
    is_choice = get_origin(setting.types[0]) is Literal
    value = flag.metavar or ("|".join(get_args(setting.types[0])) if is_choice else None)
    return " ".join(filter(None, [", ".join(reversed(flag.names)) or own, value]))


def _listed(rows: list[tuple[str, str]], width: int) -> Iterator[str]:
    for name, text in rows:
        if len(name) > width:
            yield f"  {name}"
        yield from _wrapped(f"  {name if len(name) <= width else '':{width}}  ", text)


def _wrapped(start: str, text: str) -> Iterator[str]:
    line, room = start, min(max(shutil.get_terminal_size().columns, 50), _WIDEST_LINE)
    for word in _UNBROKEN.findall(text):
        longer = line + word.rstrip()
        if len(longer) + len(re.findall(f"[{_WIDE}]", longer)) >= room and len(line) > len(start):
            yield line.rstrip()
            line = " " * len(start)
        line += word
    yield line
