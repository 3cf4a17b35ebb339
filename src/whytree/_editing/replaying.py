"""Edits as data, as the flags of `whytree edit`, and as Python."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from whytree._editing.cuts import Cut
from whytree._editing.editor import Editor
from whytree._editing.rule_text import rule_as_text
from whytree._table.schema import Schema
from whytree._wording.findings import WhytreeError
from whytree._wording.phrases import Message

Edit = Mapping[str, Any]  # the name of an editor's method as `edit`, and its `arguments`

_FORMS = {
    "--split": Message("NODE:RULE, such as '0:income <= 30000', or NODE:COLUMN for its best split"),
    "--move": Message("NODE:RULE, such as '0:income <= 30000'"),
    "--collapse": Message("a node's number"),
    "--grow": Message(
        "a node's number or `all`, and any limits, such as 2:max_depth=4,ccp_alpha=0"
    ),
    "--round": Message("`auto`, or steps such as income=1000,since=month"),
    "--predict-as": Message("NODE:CLASS, such as 4:bad"),
}
FLAGS = tuple(_FORMS)


def applied(editor: Editor, edit: Edit) -> Editor:
    return getattr(editor, edit["edit"])(**edit["arguments"])


def from_flag(flag: str, text: str) -> Edit:
    wrong = WhytreeError(
        "bad_flag_value",
        "{flag} takes {expected}; not {value!r}.",
        flag=flag,
        expected=_FORMS[flag],
        value=text,
    )
    if flag == "--round":
        steps = None if text.strip() == "auto" else _settings(text, wrong)
        return {"edit": "round", "arguments": {"steps": steps}}
    cut_at = min((text.find(colon) for colon in ":：" if colon in text), default=len(text))
    number, rest = text[:cut_at].strip(), text[cut_at + 1 :].strip()
    is_all = flag == "--grow" and number == "all"
    if not (is_all or (number.isdecimal() and len(number) < 12)):
        raise wrong
    node = None if is_all else int(number)
    if flag == "--grow":
        return {"edit": "grow", "arguments": {**_settings(rest, wrong), "node": node}}
    if bool(rest) == (flag == "--collapse"):
        raise wrong
    meanings: dict[str, tuple[str, dict[str, Any]]] = {
        "--split": ("split", {"column": rest}),
        "--move": ("split", {"column": rest, "keep_below": True}),
        "--collapse": ("collapse", {}),
        "--predict-as": ("predict_as", {"label": rest}),
    }
    edit, arguments = meanings[flag]
    return {"edit": edit, "arguments": {"node": node, **arguments}}


def _settings(text: str, wrong: WhytreeError) -> dict[str, Any]:
    """A part with no equals sign is the start of a name that has a comma in it."""
    found, start = {}, ""
    for part in text.replace("，", ",").split(",") if text else ():
        name, sign, value = (start + part).rpartition("=")
        start = "" if sign else f"{value},"
        if sign:
            found[name.strip()] = _plain_value(value.strip())
    if start:
        raise wrong
    return found


def _plain_value(text: str) -> Any:
    for kind in int, float:
        with suppress(ValueError):
            return kind(text)
    return {"none": None, "true": True, "false": False}.get(text.lower(), text)


def as_flags(edit: Edit, schema: Schema) -> list[str]:
    given = dict(edit["arguments"])
    node = given.pop("node", None)
    match edit["edit"]:
        case "split":
            rule = given["column"]
            if "at" in given:
                cut = Cut.of(schema, schema.names.index(rule), given["at"], given.get("blanks"))
                rule = rule_as_text(cut, schema)
            return ["--move" if given.get("keep_below") else "--split", f"{node}:{rule}"]
        case "collapse":
            return ["--collapse", str(node)]
        case "grow":
            return ["--grow", f"{'all' if node is None else node}:{_joined(given)}".rstrip(":")]
        case "round":
            return ["--round", "auto" if given["steps"] is None else _joined(given["steps"])]
        case "predict_as":
            return ["--predict-as", f"{node}:{given['label']}"]
    return [f"--positive={given['positive']}", "--threshold", str(given["threshold"])]


def _joined(settings: Mapping[str, Any]) -> str:
    return ",".join(f"{name}={value}" for name, value in settings.items())


def as_python(edits: Iterable[Edit], sampling: Mapping[str, Any]) -> str:
    """A function, which gives `edit` the `sampling`. Users' text enters it only through `repr`."""

    def written(arguments: Mapping[str, Any]) -> list[str]:
        return [f"{name}={value!r}" for name, value in arguments.items()]

    given = ", ".join(["model", "X", "y", *written(sampling)])
    lines = ["def edited(model, X, y):", f"    editor = whytree.edit({given})"]
    for edit in edits:
        lines.append(f"    editor = editor.{edit['edit']}({', '.join(written(edit['arguments']))})")
    return "\n".join([*lines, "    return editor.model\n"])
