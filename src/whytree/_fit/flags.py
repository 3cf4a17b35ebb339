"""A setting is declared once, as a typed field with a `Flag`, for Python and the command line.

Of a field's union, the first type is the one that is typed as a flag. Only Python can pass the
others. A field that is a dataclass is a group of settings, and a section of the help.
"""

import dataclasses
import inspect
import math
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, cast, get_args, get_origin

from whytree._wording.phrases import Message, in_range


@dataclass(frozen=True)
class Flag:
    help: str
    metavar: str | None = None
    low: float | None = None
    high: float | None = None
    names: tuple[str, ...] = ()  # if not the field's own; with no dashes, it is an argument
    section: str | None = None  # the heading of the help that begins here

    @property
    def is_argument(self) -> bool:
        return any(not name.startswith("-") for name in self.names)


class Setting(NamedTuple):
    name: str
    types: tuple[Any, ...]
    flag: Flag
    default: Any
    section: str | None

    @property
    def expected(self) -> Message:
        """What its flag takes."""
        own, low, high = self.types[0], self.flag.low, self.flag.high
        if get_origin(own) is Literal:
            return Message("one of {choices:some}", choices=get_args(own))
        if own not in (int, float):
            return {bool: Message("True or False"), Path: Message("a path")}.get(
                own, Message("text")
            )
        kind = Message("a whole number") if own is int else Message("a number")
        return kind if low is None else in_range(kind, low, high or math.inf)

    def checked(self, value: Any) -> Any:
        """A value from Python, as its flag would give it."""
        import msgspec  # both of which `--help` does without

        from whytree._runtime import arguments

        own, *others = self.types
        also = tuple(get_origin(each) or each for each in others)
        if isinstance(value, also):
            return value
        value = value.tolist() if hasattr(value, "tolist") else value
        if own == list[str]:
            is_many = isinstance(value, Collection) and not isinstance(value, str)
            return [str(each) for each in (value if is_many else [value])]
        if get_origin(own) is Literal and isinstance(value, str):
            value = value.lower()
        if own is Path and isinstance(value, str | os.PathLike):
            return Path(value)
        bounds = msgspec.Meta(ge=self.flag.low, le=self.flag.high)
        try:
            return msgspec.convert(value, Annotated[own, bounds])
        except msgspec.ValidationError:
            or_dict = Message("{kind} or a dict", kind=self.expected)
            arguments.refuse(self.name, value, or_dict if Mapping in also else self.expected)


def settings_of(taker: Callable[..., Any]) -> Iterator[Setting]:
    """Of a function or a dataclass, with those of its groups in their places."""
    section = None
    for each in inspect.signature(taker).parameters.values():
        if dataclasses.is_dataclass(each.annotation):
            yield from settings_of(cast(Any, each.annotation))
            continue
        kind, flag = get_args(each.annotation)
        types = get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)
        types, section = tuple(t for t in types if t is not NoneType), flag.section or section
        yield Setting(each.name, types, flag, each.default, section)


def called(taker: Callable[..., Any], values: Mapping[str, Any]) -> Any:
    """Call it with those of the values that are its own, after making its groups in that way."""
    given = {}
    for each in inspect.signature(taker).parameters.values():
        if dataclasses.is_dataclass(each.annotation):
            given[each.name] = called(cast(Any, each.annotation), values)
        elif each.name in values:
            given[each.name] = values[each.name]
    return taker(**given)


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def first_given(values: dict[str, Any]) -> str | None:
    """The flag of the first of these arguments that the user set."""
    given = (name for name, value in values.items() if value is not None and value is not False)
    return next(map(flag_of, given), None)
